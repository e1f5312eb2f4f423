//! Experiment files, and the stored formats of a sweep.

use std::path::Path;

use super::{column, read};
use crate::projects::{assert_mentions, assert_refused};
use crate::support::{folder_with, run_with, tertulia};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/project-1");

#[test]
fn a_file_runs_all_its_experiments_and_options_override_it() {
    let folder = folder_with(&[]);
    let here = folder.path();
    assert_eq!(tertulia(here, &["sweep", &format!("{FIXTURE}/experiments.toml")]).status, 0);
    assert_eq!(column(here, "results/stalls/runs.csv", "income"), ["2.5", "2.5", "7.5", "7.5"]);
    assert_eq!(column(here, "results/extremes/runs.csv", "income"), ["1.5", "22.5"]);
    tertulia(
        here,
        &["sweep", FIXTURE, "--experiment", "stalls", "--set", "mood=calm", "--seeds", "1"],
    );
    assert_eq!(column(here, "results/stalls/runs.csv", "income"), ["1.5", "4.5"]);
    assert!(
        tertulia(here, &["sweep", FIXTURE, "--list"]).stdout.starts_with("stalls    More stalls")
    );
    assert_refused(
        &tertulia(here, &["sweep", FIXTURE, "--experiment", "stall"]),
        &["did you mean `stalls`?"],
    );
}

#[test]
fn a_journal_of_format_1_gives_its_tables() {
    let journal = read(Path::new(FIXTURE), "journal.jsonl");
    let arguments = ["sweep", FIXTURE, "--experiment", "stalls"];
    let folder = folder_with(&[("results/stalls/journal.jsonl", &journal)]);
    assert_mentions(&tertulia(folder.path(), &arguments), &["4 of 4 runs were done before"]);
    for table in ["runs.csv", "summary.csv"] {
        assert_eq!(
            read(&folder.path().join("results/stalls"), table),
            read(Path::new(FIXTURE), table)
        );
    }
    let later = journal.replace("\"version\":1", "\"version\":2");
    assert_refused(
        &run_with(&[("results/stalls/journal.jsonl", &later)], &arguments),
        &["format 2"],
    );
}

#[test]
fn each_mistake_has_its_line() {
    for (line, message) in [
        ("gird = {}", "did you mean `grid`?"),
        ("grid = { m = [1] }", "unknown parameter `m`"),
        ("grid = { n = ['x'] }", "must be a number"),
        ("grid = { n = [] }", "no values"),
        ("seeds = '9..1'", "a range such as"),
        ("until = 'soon'", "a number and a unit"),
        ("[experiments.'../up']", "cannot name an experiment"),
    ] {
        let files = [
            ("tertulia.toml", "parameters.n = 1\nagents = [{ name = 'a' }]"),
            ("a.asl", ""),
            ("experiments/one.toml", &format!("[experiments.e]\n{line}")),
        ];
        assert_refused(
            &run_with(&files, &["sweep", ".", "--all"]),
            &["experiments/one.toml:2:", line, message],
        );
    }
}
