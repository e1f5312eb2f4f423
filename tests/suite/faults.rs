//! A full disk, an unwritable path, a closed pipe and a kill lose nothing that was finished.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::support::{Run, command, folder_with, tertulia};

const COUNTER: &str = "!g(0). +!g(N) : N < 9 <- .print(N); .metric_set(m, N); !g(N + 1). +!g(_).
    @[test] +!fails <- .fail.";

fn folder() -> TempDir {
    let saver = r#"!g. +!g <- .save_agent("old")."#;
    folder_with(&[("a.asl", COUNTER), ("saver.asl", saver), ("old", "finished work")])
}

/// Runs a shell script in which `t` is the command.
pub fn shell(folder: &Path, script: &str) -> Run {
    let script = format!("t() {{ \"$0\" \"$@\"; }}; {script}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_tertulia")]).current_dir(folder);
    shell.stdin(Stdio::null()).output().unwrap().into()
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

/// The script must end with this status and message, and leave the folder as it was.
#[track_caller]
fn assert_harmless(folder: &Path, script: &str, status: i32, message: &str) {
    let before = contents(folder);
    let run = shell(folder, script);
    assert!(run.status == status && run.stderr.contains(message), "{script}: {run:#?}");
    assert_eq!(contents(folder), before, "{script}");
}

#[test]
fn a_file_that_cannot_grow_leaves_the_old_one_and_no_draft() {
    for (script, status, file) in [
        ("t run a.asl --save old", 1, "old"),
        ("t run a.asl --metrics old", 1, "old"),
        ("t repl a.asl --metrics old", 1, "old"),
        ("echo :save old | t repl a.asl", 1, "old"),
        ("t run saver.asl --strict", 1, "old"),
        ("t new fresh/project", 2, "fresh/project/tertulia.toml"),
    ] {
        let message = format!("cannot write `{file}`: File too large");
        assert_harmless(folder().path(), &format!("ulimit -f 0; {script}"), status, &message);
    }
}

#[test]
fn a_full_disk_ends_every_command_with_its_cause() {
    let folder = folder();
    fs::write(folder.path().join("endless.asl"), "!g. +!g <- .print(again); !g.").unwrap();
    for script in [
        "t run endless.asl > /dev/full",
        "t run endless.asl --trace /dev/full",
        "t run endless.asl --scene /dev/full",
        "t run a.asl --metrics /dev/full",
        "echo :run | t repl endless.asl > /dev/full",
        "t repl a.asl --trace /dev/full",
        "t check a.asl --format json > /dev/full",
        "t test a.asl > /dev/full",
        "t actions > /dev/full",
        "t completions bash > /dev/full",
    ] {
        assert_harmless(folder.path(), script, 1, "No space left on device");
    }
}

#[test]
fn an_unwritable_path_is_refused_before_any_file_is_touched() {
    let folder = folder();
    for option in ["--save", "--metrics", "--scene"] {
        for (path, cause) in [
            ("no/x", "No such file or directory"),
            (".", "it is not a plain file"),
            ("./a.asl", "it is one of the program's own files"),
            ("./old", "two options name it"),
        ] {
            let script = format!("t run a.asl --trace old {option} {path}");
            assert_harmless(folder.path(), &script, 2, cause);
        }
    }
    assert_harmless(folder.path(), "t repl a.asl --metrics a.asl", 2, "program's own files");
    assert_eq!(tertulia(folder.path(), &["run", "a.asl", "--save", "c"]).status, 0);
    assert_harmless(folder.path(), "t run --resume c --metrics ./c", 2, "two options name it");
}

#[test]
fn figures_can_follow_the_output_on_one_stream() {
    let run = shell(folder().path(), "t run a.asl --metrics /dev/stdout >> old; cat old");
    assert!(run.stdout.starts_with("finished work[a] 0") && run.stdout.contains("\"m\": 8"));
}

#[test]
fn a_replaced_file_keeps_its_permissions() {
    let run = shell(folder().path(), "chmod 600 old; t run a.asl --save old >&2; ls -l old");
    assert!(run.stdout.starts_with("-rw-------"), "{run:#?}");
}

#[test]
fn a_closed_pipe_changes_no_exit_status_and_loses_no_file() {
    let folder = folder();
    for (args, status) in [
        ("run a.asl --save c --metrics m", 0),
        ("sweep a.asl --seeds 2", 0),
        ("test a.asl", 1),
        ("check a.asl --format json", 0),
        ("actions", 0),
        ("completions zsh", 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = command(folder.path()).args(args.split(' ')).stdout(closed).output();
        let run = Run::from(output.unwrap());
        assert!(run.status == status && !run.stderr.contains("error"), "{args}: {run:#?}");
    }
    assert!(["c", "m", "results/runs.csv"].iter().all(|file| folder.path().join(file).exists()));
}
