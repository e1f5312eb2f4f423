//! Worlds, the parts that they are built from, and embedding.

mod embedding;
mod examples;
mod grid;
mod ion;
mod ontology;
#[cfg(unix)]
mod process;
mod turtle;

use crate::support::{Run, run_with};

/// A project file with these `[world]` settings, and one agent for each `.asl` file of one letter.
fn manifest(world: &str, files: &[(&str, &str)]) -> String {
    let agents = files.iter().filter(|(name, _)| name.len() == "a.asl".len());
    let agents: String =
        agents.map(|(name, _)| format!("[[agents]]\nsource = \"{name}\"\n")).collect();
    format!("{agents}[world]\n{world}\n")
}

fn run_in(world: &str, files: &[(&str, &str)]) -> Run {
    let manifest = manifest(world, files);
    run_with(&[files, &[("tertulia.toml", &manifest)]].concat(), &["run", "."])
}

#[track_caller]
fn assert_ends(run: &Run, status: i32, cause: &str) {
    assert!(run.status == status && run.stderr.contains(cause), "{cause}: {run:#?}");
}

/// Plans for `!try(Action)`, which prints why an action fails.
const TRY: &str = "+!try(A) <- A. -!try(_)[error_msg(M)] <- .print(M).";
