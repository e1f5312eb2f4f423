//! The planner, and the libraries and worlds of task-oriented teams.

mod joint;
mod libraries;
mod planner;
mod validity;
mod worlds;

use crate::support::{Run, run_with};

/// Runs one agent for each `(name, source)`, and checks that no goal failed unhandled.
fn run_agents(agents: &[(&str, &str)]) -> Run {
    let names: Vec<String> = agents.iter().map(|(name, _)| format!("{name}.asl")).collect();
    let names = names.iter().map(String::as_str);
    let files: Vec<_> = names.clone().zip(agents.iter().map(|(_, source)| *source)).collect();
    let args: Vec<_> = ["run", "--strict"].into_iter().chain(names).collect();
    let run = run_with(&files, &args);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{}", run.stdout);
    run
}

fn assert_lines(run: &Run, expected: &[&str]) {
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), expected);
}
