//! One small case of each kind of fault that `tests/fuzz` has found.

use std::fs;

use crate::support::{Run, command, folder_with, tertulia};

/// Gives a script to the REPL, whose one agent has this source.
fn repl(source: &str, script: &str, args: &[&str]) -> Run {
    let folder = folder_with(&[("a.asl", source), ("script", script)]);
    let script = fs::File::open(folder.path().join("script")).unwrap();
    command(folder.path()).args(["repl", "a.asl"]).args(args).stdin(script).output().unwrap().into()
}

#[test]
fn a_term_that_prints_larger_than_memory_is_cut_short_for_watchers() {
    let source = "!g(40, x). +!g(0, T) <- +big(T). +!g(N, T) <- !g(N - 1, f(T, T)).";
    let run = repl(source, ":run\n:beliefs\n?big(T)", &["--trace", "t"]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert_eq!(run.stdout.lines().filter(|line| line.ends_with("...")).count(), 2);
}

#[test]
fn a_checkpoint_with_a_false_length_is_refused() {
    let folder = folder_with(&[]);
    let saved = include_bytes!("../fixtures/checkpoints-1/unstarted.bin");
    // The state ends in two empty maps and no ending. Now the first has 2^49 entries.
    let state = saved[36..].strip_suffix(&[0; 3]).unwrap();
    let state = [state, &[0x80; 7], &[1, 0, 0]].concat();
    let (length, checksum) = (state.len() as u64, crc32fast::hash(&state));
    let forged = [&saved[..24], &length.to_le_bytes(), &checksum.to_le_bytes(), &state].concat();
    fs::write(folder.path().join("c"), forged).unwrap();
    let run = tertulia(folder.path(), &["run", "--resume", "c"]);
    assert!(run.status == 2 && run.stderr.contains("`c` holds a state that"), "{run:#?}");
}
