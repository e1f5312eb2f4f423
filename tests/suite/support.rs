//! Running the `tertulia` command on programs given as text.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// What a finished command wrote, and its exit status.
#[derive(Debug, PartialEq)]
pub struct Run {
    pub stdout: String,
    pub stderr: String,
    pub status: i32,
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        Run {
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            status: output.status.code().expect("the command was ended by a signal"),
        }
    }
}

impl Run {
    /// The lines of standard output, without `[agent] `.
    pub fn said(&self) -> Vec<&str> {
        self.stdout
            .lines()
            .map(|line| line.split_once("] ").map_or(line, |(_, text)| text))
            .collect()
    }
}

/// The command, ready to run in `folder`.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tertulia"));
    command.current_dir(folder).stdin(Stdio::null());
    command
}

/// Runs `tertulia ARGS...` in `folder`.
pub fn tertulia(folder: &Path, args: &[&str]) -> Run {
    command(folder).args(args).output().expect("the command starts").into()
}

/// A temporary folder that holds these files.
pub fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().expect("a temporary folder");
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().expect("a folder")).expect("the folder is made");
        fs::write(path, text).expect("the file is written");
    }
    folder
}

/// Runs `tertulia ARGS...` among these files.
pub fn run_with(files: &[(&str, &str)], args: &[&str]) -> Run {
    tertulia(folder_with(files).path(), args)
}

/// What these agents say, joined by spaces, and how many rounds they take.
pub fn said_and_rounds(agents: &[(&str, &str)]) -> (String, u64) {
    let folder = folder_with(agents);
    let mut args = vec!["run", "--max-cycles", "200", "--metrics", "metrics.json"];
    args.extend(agents.iter().map(|(name, _)| name));
    let run = tertulia(folder.path(), &args);
    assert_eq!(run.status, 0, "{}", run.stderr);
    let metrics = fs::read(folder.path().join("metrics.json")).unwrap();
    let metrics: serde_json::Value = serde_json::from_slice(&metrics).unwrap();
    (run.said().join(" "), metrics["rounds"].as_u64().unwrap())
}

/// Runs one agent, called `a`.
pub fn run_agent(source: &str) -> Run {
    run_with(&[("a.asl", source)], &["run", "a.asl"])
}
