//! No run of a sweep, and no file of `tertulia test`, affects another.

use std::fs;

use crate::faults::shell;
use crate::support::{folder_with, run_with, tertulia};

const MANIFEST: &str = "parameters = { x = 1 }
    agents = [{ name = 'a', beliefs = 'x(${x})' }]";

/// One hog fills memory with terms, and the other with names, which are never freed.
const HOGS: &str = r#"
    +!big(0, Text, Text).
    +!big(N, Text, Big) <- .concat(Text, Text, Twice); !big(N - 1, Twice, Big).
    +!hog(Kind) <- !big(18, "x", Big); for (.range(I, 1, 1e9)) { .concat(Big, I, T); !keep(Kind, T) }.
    +!keep(terms, Text) <- +kept(Text).
    +!keep(names, Text) <- .metric_set(Text, 1).
    +!work <- for (.range(_, 1, 100000)) { true }."#;

#[test]
fn only_the_run_that_exhausts_its_memory_fails() {
    let source =
        format!("!m. +!m : x(2) <- !hog(terms). +!m : x(4) <- !hog(names). +!m <- !work. {HOGS}");
    for threads in [1, 3] {
        let folder = folder_with(&[("tertulia.toml", MANIFEST), ("a.asl", &source)]);
        let sweep = "t sweep . --set x=1..6 --seeds 1 --limit memory=70";
        let run = shell(folder.path(), &format!("{sweep} --threads {threads}"));
        let table = fs::read_to_string(folder.path().join("results/runs.csv")).unwrap();
        let failed: Vec<bool> = table.lines().skip(1).map(|row| row.contains("`memory`")).collect();
        assert_eq!(failed, [false, true, false, true, false, false], "{table}{run:#?}");
        assert_eq!(table.matches("finished").count(), 4, "{table}");
    }
}

#[test]
fn only_the_test_file_that_exhausts_its_memory_fails() {
    let file = |goal: &str| format!("@[test] +!t <- .print(begun); !{goal}. {HOGS}");
    let folder = folder_with(&[("a.asl", &file("hog(terms)")), ("b.asl", &file("work"))]);
    let run = shell(folder.path(), "ulimit -v 500000; t test --show-output");
    let verdicts = "[a] begun\ntest a.asl::t ... FAILED\n[b] begun\ntest b.asl::t ... ok\n";
    assert!(run.status == 1 && run.stdout.contains(verdicts), "{run:#?}");
}

#[test]
fn the_limit_on_memory_holds_while_a_project_loads() {
    let manifest = "parameters = { x = 1900000 }\nagents = [{ name = 'a', count = '${x}' }]";
    let folder = folder_with(&[("tertulia.toml", manifest), ("a.asl", "")]);
    for command in ["run .", "repl .", "sweep . --set x=1900000,1 --seeds 1"] {
        let run = shell(folder.path(), &format!("t {command} --limit memory=70"));
        let message = "more than 70 megabytes of memory, while the program was loading";
        assert!(run.status == 1 && run.stderr.contains(message), "{command}: {run:#?}");
    }
    let table = fs::read_to_string(folder.path().join("results/runs.csv")).unwrap();
    assert!(table.contains("0,1,finished"), "{table}");
}

const SAVER: &str = r#"+!save <- .list_files("d", Before); .save_agent("d/kid.asl");
    .list_files("d", After); .include("d/kid.asl", n); ?n::x(X); ?x(X);
    Before = ["d/old"]; After = ["d/kid.asl", "d/old"]."#;

#[test]
fn a_saved_file_belongs_to_its_run_until_the_batch_ends() {
    let source = format!("!save. {SAVER}");
    for threads in ["1", "4"] {
        let folder = folder_with(&[("tertulia.toml", MANIFEST), ("a.asl", &source), ("d/old", "")]);
        let args =
            ["sweep", ".", "--set", "x=1..8", "--seeds", "1", "--strict", "--threads", threads];
        let run = tertulia(folder.path(), &args);
        assert_eq!(run.status, 0, "{run:#?}");
        let saved = folder.path().join("d/kid.asl");
        assert!(fs::read_to_string(&saved).unwrap().contains("x(8)"));
        // A sweep that is killed before it writes the file leaves that to the next one.
        fs::remove_file(&saved).unwrap();
        tertulia(folder.path(), &args);
        assert!(!saved.exists());
        let journal = folder.path().join("results/journal.jsonl");
        let text = fs::read_to_string(&journal).unwrap();
        fs::write(&journal, text.strip_suffix("{\"written\":{}}\n").unwrap()).unwrap();
        assert!(tertulia(folder.path(), &args).stderr.contains("8 of 8 runs were done before"));
        assert!(fs::read_to_string(&saved).unwrap().contains("x(8)"));
    }
    let file = |x: u32| format!("x({x}). @[test] +!t <- !save. {SAVER}");
    let files = [("a.asl", &*file(1)), ("b.asl", &*file(2)), ("d/old", "")];
    let run = run_with(&files, &["test"]);
    assert!(run.stdout.ends_with("2 passed; 0 failed\n"), "{run:#?}");
}
