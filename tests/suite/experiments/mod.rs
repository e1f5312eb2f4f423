//! Metrics and sweeps.

mod files;
mod sweep;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::projects::assert_refused;
use crate::support::{folder_with, run_agent, run_with, tertulia};

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// The cells of one column of a CSV file.
fn column(folder: &Path, name: &str, heading: &str) -> Vec<String> {
    let mut table = csv::Reader::from_path(folder.join(name)).unwrap();
    let index = table.headers().unwrap().iter().position(|it| it == heading).expect(heading);
    table.records().map(|row| row.unwrap()[index].to_owned()).collect()
}

#[test]
fn metrics_are_merged_in_the_order_of_the_agents() {
    let source = |n: u32| {
        format!(
            "!go. +!go <- .metric_set(last, {n}); .metric_add(sold(tea)); .metric_sample(wait, {n}); .wait(5000)."
        )
    };
    let folder =
        folder_with(&[("a.asl", &source(6)), ("b.asl", &source(2)), ("c.asl", &source(4))]);
    tertulia(
        folder.path(),
        &["run", "a.asl", "b.asl", "c.asl", "--until", "2s", "--metrics", "m.json"],
    );
    let mut metrics: Value = serde_json::from_str(&read(folder.path(), "m.json")).unwrap();
    assert!(metrics.as_object_mut().unwrap().remove("rounds").unwrap().is_u64());
    let expected = json!({
        "last": 4, "sold_tea": 3, "simulated_seconds": 2,
        "wait_count": 3, "wait_sum": 12, "wait_mean": 4, "wait_sd": 2, "wait_min": 2, "wait_max": 6,
    });
    assert_eq!(metrics, expected);
}

#[test]
fn a_metric_needs_a_name_and_a_number() {
    for step in [".metric_add(X)", ".metric_set(a, b)", ".metric_sample(1, 1)"] {
        let run = run_agent(&format!("!go. +!go <- {step}. -!go[error(E)] <- .print(E)."));
        assert_eq!(run.said(), ["wrong_arguments"], "{step}");
    }
}

#[test]
fn an_unwritable_metrics_file_is_found_before_the_run() {
    let run = run_with(
        &[("a.asl", "!go. +!go <- .print(ran).")],
        &["run", "a.asl", "--metrics", "no/m.json"],
    );
    assert_refused(&run, &["cannot write `no/m.json`"]);
    let over_a_source = run_with(&[("a.asl", "")], &["run", "a.asl", "--metrics", "a.asl"]);
    assert_refused(&over_a_source, &["the program's own files"]);
}
