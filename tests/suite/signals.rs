//! SIGTERM and SIGHUP lose no more work than Ctrl-C does.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::sys::termios::tcgetattr;
use nix::unistd::Pid;

use crate::support::{command, folder_with, tertulia};

const TICKER: &str = "!a(0). +!a(N) <- .metric_set(n, N); .print(tick); .wait(10); !a(N + 1).";
const RECORDS: &str = "--save c --metrics m --trace t";

/// Ends the process if the test fails while it runs.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Process {
    fn start(mut command: Command, args: &str) -> Process {
        command.args(args.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped());
        Process(command.stderr(Stdio::piped()).spawn().unwrap())
    }

    fn await_output(&mut self, text: &str) {
        await_text(self.0.stdout.as_mut().unwrap(), text);
    }

    fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.0.id() as i32), signal).unwrap();
    }

    /// The status as a shell shows it. The pipes close only when every descendant has ended too.
    fn status(mut self) -> i32 {
        let _open = self.0.stdin.take();
        self.0.stdout.iter_mut().for_each(|pipe| drop(pipe.read_to_end(&mut Vec::new())));
        self.0.stderr.iter_mut().for_each(|pipe| drop(pipe.read_to_end(&mut Vec::new())));
        let status = self.0.wait().unwrap();
        status.code().or(status.signal().map(|signal| 128 + signal)).unwrap()
    }
}

fn await_text(stream: impl Read, text: &str) {
    let (mut stream, mut seen) = (BufReader::new(stream), Vec::new());
    while !String::from_utf8_lossy(&seen).contains(text) {
        let count = stream.fill_buf().unwrap().iter().map(|byte| seen.push(*byte)).count();
        assert!(count > 0, "no `{text}` in {}", String::from_utf8_lossy(&seen));
        stream.consume(count);
    }
}

#[track_caller]
fn assert_recorded(folder: &Path) {
    let read = |name: &str| fs::read_to_string(folder.join(name)).unwrap();
    assert!(read("m").contains("\"n\"") && read("t").contains("tick") && read("t").ends_with('\n'));
    assert_eq!(tertulia(folder, &["run", "--resume", "c", "--max-cycles", "1"]).status, 0);
}

#[test]
fn a_signal_saves_a_run_or_a_session() {
    let ways = [
        ("run a.asl --speed 1", ""),
        #[cfg(feature = "viewer")]
        ("run a.asl --view", ""),
        ("repl a.asl", ":step 9\n"),
        ("repl a.asl --until 100s", ":run\n"),
    ];
    for (args, typed) in ways {
        for signal in [Signal::SIGTERM, Signal::SIGHUP] {
            let folder = folder_with(&[("a.asl", TICKER)]);
            let mut process = Process::start(command(folder.path()), &format!("{args} {RECORDS}"));
            process.0.stdin.as_mut().unwrap().write_all(typed.as_bytes()).unwrap();
            process.await_output("tick");
            process.signal(signal);
            assert_eq!(process.status(), 128 + signal as i32, "{args}");
            assert_recorded(folder.path());
        }
    }
}

#[test]
fn a_closed_terminal_loses_nothing_and_an_open_one_is_put_back() {
    for (args, typed, signal) in [
        ("run a.asl --speed 1", "", Signal::SIGHUP),
        ("repl a.asl", ":step 9\r", Signal::SIGHUP),
        ("repl a.asl", ":step 9\r", Signal::SIGTERM),
    ] {
        let folder = folder_with(&[("a.asl", TICKER)]);
        let pty = nix::pty::openpty(None, None).unwrap();
        // Unlike the original, a copy is not inherited by the command.
        let mut keys = File::from(pty.master.try_clone().unwrap());
        drop(pty.master);
        let (before, end) = (tcgetattr(&pty.slave).unwrap(), || pty.slave.try_clone().unwrap());
        let mut run = command(folder.path());
        run.args(args.split(' ')).args(RECORDS.split(' '));
        run.env("TERM", "xterm").env("TERTULIA_HISTORY", "history");
        let process = Process(run.stdin(end()).stdout(end()).stderr(end()).spawn().unwrap());
        if !typed.is_empty() {
            await_text(&keys, "@0> ");
            keys.write_all(typed.as_bytes()).unwrap();
        }
        await_text(&keys, if typed.is_empty() { "tick" } else { "@9> " });
        // The terminal is not the process's own, so the signal has to be sent by hand.
        process.signal(signal);
        let keys = (signal == Signal::SIGTERM).then_some(keys);
        let status = process.status();
        assert_recorded(folder.path());
        if keys.is_some() {
            assert_eq!((status, tcgetattr(&pty.slave).unwrap()), (143, before));
        }
    }
}

#[test]
fn a_signal_does_not_wait_for_more_rounds_of_a_slow_world() {
    let world = r#"read -r line; echo '{"protocol": 1}'
        while read -r line; do echo asked >&2; sleep 0.1; echo '{}'; done"#;
    let manifest = "agents = [{ name = 'a' }]
        world = { kind = 'process', command = ['sh', 'w.sh'] }";
    let source = "!g. +!g <- !!act; !g. +!act <- act.";
    let folder = folder_with(&[("a.asl", source), ("w.sh", world), ("tertulia.toml", manifest)]);
    let mut process = Process::start(command(folder.path()), "run . --metrics m");
    await_text(process.0.stderr.as_mut().unwrap(), "asked");
    process.signal(Signal::SIGTERM);
    assert_eq!(process.status(), 143);
    let metrics: serde_json::Value =
        serde_json::from_slice(&fs::read(folder.path().join("m")).unwrap()).unwrap();
    assert!(metrics["rounds"].as_u64().unwrap() < 5000, "{metrics}");
}

#[test]
fn a_signal_ends_a_batch_and_its_workers() {
    let source = "!g. @[test] +!g <- .print(begun); while (true) { true }.";
    let folder = folder_with(&[("a.asl", source)]);
    let mut sweep = Process::start(command(folder.path()), "sweep a.asl --threads 1 -v");
    await_text(sweep.0.stderr.as_mut().unwrap(), "created");
    sweep.signal(Signal::SIGHUP);
    assert_eq!(sweep.status(), 129);
    let journal = fs::read_to_string(folder.path().join("results/journal.jsonl")).unwrap();
    assert!(!journal.contains("failed"), "{journal}");
    let args = "test --show-output --max-cycles 99999999999";
    let mut test = Process::start(command(folder.path()), args);
    test.await_output("begun");
    test.signal(Signal::SIGTERM);
    assert_eq!(test.status(), 143);
}

#[test]
fn under_nohup_a_hangup_is_ignored() {
    let folder = folder_with(&[("a.asl", TICKER)]);
    let mut nohup = Command::new("nohup");
    nohup.arg(env!("CARGO_BIN_EXE_tertulia")).current_dir(folder.path());
    let mut process = Process::start(nohup, "run a.asl --speed 1");
    process.await_output("tick");
    process.signal(Signal::SIGHUP);
    process.signal(Signal::SIGTERM);
    assert_eq!(process.status(), 143);
}
