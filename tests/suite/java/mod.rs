//! Projects with Java: against a stand-in for the JDK, and on Jason's jar if `JASON_JAR` is set.

mod real;
mod stand_in;

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::Run;

/// Runs the command with this text as its standard input.
fn typing(mut command: Command, typed: &str) -> Run {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    child.wait_with_output().unwrap().into()
}

#[track_caller]
fn assert_ends(run: &Run, status: i32, mentions: &[&str]) {
    assert_eq!(run.status, status, "{run:?}");
    for text in mentions {
        assert!(run.stderr.contains(text), "no `{text}` in {}", run.stderr);
    }
}
