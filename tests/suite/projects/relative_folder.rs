//! A run finds the same files from whichever folder it is started.

use crate::support::{folder_with, tertulia};

#[test]
fn files_named_during_a_run_are_found_from_any_folder() {
    let creator = r#"!main. +!main <- .create_agent(x, "b.asl"); .create_agent(y, "c.asl");
        .create_agent(z, "../lib/d.asl"); .include("sub/e.asl"); .wait(1);
        .save_agent("saved.asl", [again]); .create_agent(w, "saved.asl").
        +!again <- .print(saved)."#;
    let folder = folder_with(&[
        ("soc/main.mas2j", r#"MAS m { agents: a; aslSourcePath: "src"; }"#),
        ("soc/a.asl", creator),
        ("soc/b.asl", "!main. +!main <- .print(beside)."),
        ("soc/soc/b.asl", "!main. +!main <- .print(wrong)."),
        ("soc/src/c.asl", "!main. +!main <- .print(searched)."),
        ("lib/d.asl", "!main. +!main <- .print(outside)."),
        ("soc/sub/e.asl", r#"!more. +!more <- .create_agent(v, "b.asl")."#),
        ("soc/sub/b.asl", "!main. +!main <- .print(nested)."),
    ]);
    let whole = folder.path().join("soc").to_string_lossy().into_owned();
    for (start, project) in
        [("soc", "."), ("", "soc"), ("", "soc/main.mas2j"), ("lib", "../soc"), ("lib", &whole)]
    {
        let run = tertulia(&folder.path().join(start), &["run", project]);
        let expected = ["beside", "searched", "outside", "nested", "saved"];
        assert_eq!(run.said(), expected, "{project} from {start}: {}", run.stderr);
    }
}
