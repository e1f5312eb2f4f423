//! A pseudo-terminal, and Ctrl-C.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};

use nix::pty::{Winsize, openpty};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::wait_until;
use crate::support::{command, folder_with, tertulia};

/// Ends the process if the test fails while it runs.
struct Process(Child);

impl Process {
    /// The terminal is not the process's own, so the signal has to be sent by hand.
    fn interrupt(&self) {
        kill(Pid::from_raw(self.0.id() as i32), Signal::SIGINT).unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[test]
fn a_terminal_has_completion_history_several_lines_and_ctrl_c() {
    let source = "temperature(21). forever :- .range(_, 1, 1e15) & false.
        +!spin <- .print(spinning); while (true) { true }.";
    let folder = folder_with(&[("a.asl", source)]);
    let pty =
        openpty(&Winsize { ws_row: 50, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 }, None).unwrap();
    let end = || Stdio::from(pty.slave.try_clone().unwrap());
    let mut repl = command(folder.path());
    repl.args(["repl", "a.asl"])
        .env("TERM", "xterm")
        .env("NO_COLOR", "1")
        .env("TERTULIA_HISTORY", "history");
    let mut repl = Process(repl.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap());
    drop(pty.slave);

    let (mut keys, screen) = (File::from(pty.master), Arc::new(Mutex::new(String::new())));
    let (mut reader, written) = (keys.try_clone().unwrap(), screen.clone());
    std::thread::spawn(move || {
        let mut bytes = [0; 4096];
        while let Ok(count @ 1..) = reader.read(&mut bytes) {
            *written.lock().unwrap() += &String::from_utf8_lossy(&bytes[..count]);
        }
    });
    let has = |text: &str, then: &str| {
        screen.lock().unwrap().split_once(text).is_some_and(|(_, rest)| rest.contains(then))
    };
    let mut press = |typed: &str, answer: &str, then: &str| {
        screen.lock().unwrap().clear();
        keys.write_all(typed.as_bytes()).unwrap();
        wait_until(|| has(answer, then));
    };
    wait_until(|| has("a @0", "> "));
    press("?temp\t(T)\r", "T = 21", "> ");
    press("\x1b[A\r", "T = 21", "> ");
    press(":beli\t\r", "temperature(21)[source(self)]", "> ");
    press("+!hi <-\r.print(6 * 7).\r", "a @1", "> ");
    press("half a line\x03", "\n", "> ");
    press("!hi\r", "[a] 42", "> ");
    press("!spin\r", "[a] spinning", "");
    repl.interrupt();
    wait_until(|| has("interrupted at round", "> "));
    press(":intentions\r", "while (true)", "> ");
    press("?forever\r", "forever", "\n");
    wait_until(|| {
        repl.interrupt();
        has("a query was interrupted", "")
    });
    wait_until(|| has("a query was interrupted", "> "));
    keys.write_all(b":quit\r").unwrap();
    assert!(repl.0.wait().unwrap().success());
    assert!(
        std::fs::read_to_string(folder.path().join("history")).unwrap().contains("?temperature(T)")
    );
}

#[test]
fn ctrl_c_saves_a_run() {
    let source = "!g(0). +!g(N) <- .print(N); for (.range(_, 1, 500)) { true }; !g(N + 1).";
    let folder = folder_with(&[("a.asl", source)]);
    let mut run = command(folder.path());
    run.args(["run", "a.asl", "--save", "c"]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut run = Process(run.spawn().unwrap());
    let mut lines = BufReader::new(run.0.stdout.take().unwrap()).lines();
    lines.next();
    run.interrupt();
    let printed = lines.count() + 1;
    assert_eq!(run.0.wait().unwrap().code(), Some(130));
    let last_round = (printed * 1100 + 3000).to_string();
    let resumed = tertulia(folder.path(), &["run", "--resume", "c", "--max-cycles", &last_round]);
    assert_eq!(resumed.said()[0], printed.to_string());
}
