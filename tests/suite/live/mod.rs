//! Input at any moment, and replays of it. Nothing here depends on how fast the machine is.

mod feed;
mod process;
mod replay;

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use tempfile::TempDir;

use crate::support::{Run, command, folder_with};

/// The start of every script: the greeting, and functions that write replies.
const PRELUDE: &str = r#"read -r line; echo '{"protocol": 2}'
    percept() { echo "{\"effects\": [{\"do\": \"set_percept\", \"percept\": \"$1\"}]}"; }
    field() { echo "$2" | sed "s/.*\"$1\":\([0-9]*\).*/\1/"; }
    succeed() { echo "{\"effects\": [{\"do\": \"succeed\", \"id\": $(field id "$1")}]}"; }
"#;

/// A project of the agents `a` and `b`, in a world that is a shell script.
fn project(a: &str, b: &str, script: &str) -> TempDir {
    let manifest = "agents = [{ name = 'a' }, { name = 'b' }]\n[world]\nkind = 'process'\n\
                    protocol = 2\ncommand = ['sh', 'w.sh']\ninternal_actions = ['my.count/1']\n\
                    timeout = 300\nexit_timeout = 60";
    let script = format!("{PRELUDE}{script}");
    folder_with(&[("a.asl", a), ("b.asl", b), ("w.sh", &script), ("tertulia.toml", manifest)])
}

pub fn repl(folder: &Path, args: &[&str], typed: &str) -> Run {
    let mut repl = command(folder);
    repl.arg("repl").args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut repl = repl.spawn().unwrap();
    repl.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    repl.wait_with_output().unwrap().into()
}
