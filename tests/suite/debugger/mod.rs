//! `tertulia repl`, checkpoints and traces.

mod commands;
mod format;
mod history;
mod numbering;
mod properties;
mod records;
#[cfg(unix)]
mod stored;
mod terminal;
mod tutorial;
mod why;

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::support::{Run, command, folder_with};

/// Runs `tertulia repl ARGS...` in `folder` on a script.
pub fn repl_in(folder: &Path, args: &[&str], script: &str) -> Run {
    let mut input: File = tempfile::tempfile().unwrap();
    input.write_all(script.as_bytes()).unwrap();
    input.rewind().unwrap();
    command(folder).arg("repl").args(args).stdin(input).output().unwrap().into()
}

/// Debugs these agents, each given by the name of its file and its source.
fn debug(files: &[(&str, &str)], script: &str) -> Run {
    let names: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
    let run = repl_in(folder_with(files).path(), &names, script);
    assert_eq!(run.status, 0, "{}", run.stderr);
    run
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else {
            panic!("no `{part}` in its place in:\n{text}")
        };
        rest = after;
    }
}

#[track_caller]
fn wait_until(is_ready: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_ready() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
