//! Records and series, across threads and checkpoints.

use std::path::Path;

use super::{assert_refused, column, model, read};
use crate::support::{folder_with, tertulia};

#[track_caller]
fn run(folder: &Path, line: &str) {
    let run = tertulia(folder, &Vec::from_iter(["run"].into_iter().chain(line.split(' '))));
    assert!(run.status == 0 && !run.stderr.contains("warning"), "{line}: {run:#?}");
}

#[test]
fn rows_are_tidy_and_text_stays_text() {
    let source = r#"!go.
        +!go <- .record(t, [a("=1+1"), b(-2)]); .wait(1500); .metric_add(late);
                .record(t, [b(f(x, 1)), a("say \"hi\"")]); .wait(600)."#;
    let folder = folder_with(&[("a.asl", source)]);
    run(folder.path(), "a.asl --records out --sample 1s");
    let table = read(folder.path(), "out/t.csv");
    let rows = Vec::from_iter(table.lines().map(|row| row.split_once(',').unwrap().1));
    assert_eq!(rows[..2], ["agent,a,b", "a,'=1+1,-2"]);
    assert!(rows[2].ends_with(",\"f(x,1)\""), "{table}");
    let series = read(folder.path(), "out/series.csv");
    assert_eq!(
        (column(&series, "time"), column(&series, "late")),
        (vec!["0", "1", "2"], vec!["", "", "1"])
    );
}

#[test]
fn a_bad_row_is_an_error_at_its_step() {
    for (row, cause) in [
        ("t, [b(1)]", "columns of the table `t` have changed"),
        ("t, [a(1), a(2)]", "for the second time"),
        ("t, [time(1)]", "has already"),
        ("t, [a(_)]", "no free variable"),
        ("\"../t\", [a(1)]", "a name of letters"),
    ] {
        let source = format!("!go.\n+!go <- .record(t, [a(1)]);\n.record({row}).");
        assert_refused(&model("", 1, &source), cause, "a.asl:3:");
    }
}

#[test]
fn a_table_never_replaces_a_source() {
    let project = "[[agents]]\nsource = 'a.asl'\ntable = 'people.csv'";
    let files = [
        ("tertulia.toml", project),
        ("people.csv", "name\nana\n"),
        ("a.asl", "!go.\n+!go <- .record(people, [])."),
    ];
    let folder = folder_with(&files);
    assert_refused(
        &tertulia(folder.path(), &["run", ".", "--records", "."]),
        "own files",
        "people.csv",
    );
    assert_eq!(read(folder.path(), "people.csv"), "name\nana\n");
}

#[test]
fn records_are_the_same_on_any_threads_and_across_a_checkpoint() {
    let project = "steps.count = 3\nworld = { kind = 'grid', size = [30, 30] }\n[[agents]]\nsource = 'a.asl'\ncount = 520";
    let source = "+step(N) <- jump; .count_near(1, true, C); .metric_add(seen(N), C); .record(t, [c(C), x(math.normal(0, 1))]).";
    let folder = folder_with(&[("tertulia.toml", project), ("a.asl", source)]);
    let here = folder.path();
    run(here, ". --sample 1s --records whole --threads 1");
    run(here, ". --sample 1s --records parts --threads 3 --max-cycles 8 --save c");
    for _twice in 0..2 {
        run(here, "--resume c --sample 1s --records parts --threads 2");
        for file in ["t.csv", "series.csv"] {
            assert_eq!(read(here, &format!("parts/{file}")), read(here, &format!("whole/{file}")));
        }
    }
}

#[test]
fn the_examples_go_on_from_a_checkpoint_as_if_unbroken() {
    for (example, interval) in [
        ("schelling --set agents=60 --set side=9 --set steps=8", "1s"),
        ("wolf_sheep --set steps=6", "1s"),
        ("flocking --set birds=30 --set side=20 --set steps=12", "1s"),
        ("epidemic --set people=100 --set infected=0.2 --set wardens=0.1 --set days=16", "1d"),
    ] {
        let folder = folder_with(&[]);
        let (here, sample) = (folder.path(), format!("--strict --sample {interval}"));
        run(here, &format!("--example {example} {sample} --records whole"));
        run(here, &format!("--example {example} {sample} --records parts --max-cycles 7 --save c"));
        run(here, &format!("--resume c {sample} --records parts --max-cycles 16 --save c"));
        run(here, &format!("--resume c {sample} --records parts"));
        assert_eq!(read(here, "parts/series.csv"), read(here, "whole/series.csv"), "{example}");
    }
}

/// Each was saved in the middle of a step. Beside it is the rest of its series.
#[test]
fn stored_models_go_on_as_they_did() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/models");
    for (name, interval) in [("wolf_sheep", "1s"), ("flocking", "1s"), ("epidemic", "1d")] {
        let (folder, file) = (folder_with(&[]), fixtures.join(name).with_extension("bin"));
        let args =
            ["run", "--records", ".", "--sample", interval, "--resume", file.to_str().unwrap()];
        assert_eq!(tertulia(folder.path(), &args).status, 0);
        assert_eq!(read(folder.path(), "series.csv"), read(&fixtures, &format!("{name}.csv")));
    }
}

#[test]
fn the_scene_has_links_and_colours() {
    let folder = folder_with(&[]);
    run(
        folder.path(),
        "--example epidemic --set people=20 --set infected=0.5 --set days=1 --scene s",
    );
    let scene = read(folder.path(), "s");
    assert_eq!(scene.matches("{\"link\":").count(), 60);
    assert!(scene.contains("\"state(ill)\"") && scene.contains("{\"group\":1}"), "{scene}");
}
