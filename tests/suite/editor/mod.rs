//! `tertulia lsp` and `tertulia dap`, over their standard input and output.

mod adapter;
mod diagnostics;
mod navigation;
mod server;

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use crate::support::command;

/// Only a test that fails waits so long.
const PATIENCE: Duration = Duration::from_secs(300);

/// A running command that exchanges framed messages.
struct Peer {
    child: Child,
    incoming: Receiver<Value>,
    /// What has come and has not been asked for.
    backlog: Vec<Value>,
}

impl Peer {
    fn start(folder: &Path, name: &str) -> Peer {
        let mut command = command(folder);
        command.arg(name).env("XDG_CACHE_HOME", folder.join(".cache"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, incoming)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            while let Some(Ok(header)) = output.by_ref().lines().next() {
                let length: usize =
                    header.strip_prefix("Content-Length: ").unwrap().parse().unwrap();
                let mut body = vec![0; length + 2];
                output.read_exact(&mut body).unwrap();
                drop(sender.send(serde_json::from_slice(&body).unwrap()));
            }
        });
        Peer { child, incoming, backlog: Vec::new() }
    }

    fn write(&mut self, bytes: &str) {
        self.child.stdin.as_mut().unwrap().write_all(bytes.as_bytes()).unwrap();
    }

    fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        self.write(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    /// Takes the first message that fits.
    #[track_caller]
    fn receive(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.backlog.iter().position(&fits) {
                return self.backlog.remove(at);
            }
            let Ok(next) = self.incoming.recv_timeout(PATIENCE) else {
                panic!("only {:#?}", self.backlog)
            };
            self.backlog.push(next);
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        drop((self.child.kill(), self.child.wait()));
    }
}

/// One field of each item of a list, as text.
fn each(list: &Value, field: &str) -> Vec<String> {
    let items = list.as_array().unwrap_or_else(|| panic!("{list} is no list"));
    items.iter().map(|it| it[field].as_str().unwrap().to_owned()).collect()
}
