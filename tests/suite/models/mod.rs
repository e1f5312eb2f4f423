//! Agent-based models: steps, spaces, networks, data and their sweeps.

mod data;
mod spaces;
mod steps;
mod sweeps;

use std::fs;
use std::path::Path;

use crate::support::{Run, run_with};

/// Runs a project whose agents all run `a.asl`. `top` comes before them in the project file.
fn model(top: &str, count: usize, source: &str) -> Run {
    let project = format!("{top}\n[[agents]]\nsource = 'a.asl'\ncount = {count}\n");
    run_with(&[("tertulia.toml", &project), ("a.asl", source)], &["run", ".", "--strict"])
}

#[track_caller]
fn says(top: &str, count: usize, source: &str) -> String {
    let run = model(top, count, source);
    assert!(run.status == 0 && run.stderr.is_empty(), "{run:#?}");
    run.said().join("; ")
}

#[track_caller]
fn assert_refused(run: &Run, cause: &str, place: &str) {
    assert!(
        run.status != 0 && run.stderr.contains(cause) && run.stderr.contains(place),
        "{cause}: {run:#?}"
    );
}

fn read(folder: &Path, file: &str) -> String {
    fs::read_to_string(folder.join(file)).unwrap()
}

/// One column of a table that has no quoted cell.
fn column<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    let at = table.lines().next().unwrap().split(',').position(|it| it == name).unwrap();
    table.lines().skip(1).map(|row| row.split(',').nth(at).unwrap()).collect()
}
