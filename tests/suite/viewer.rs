//! `--view` and `--report` without a browser. tests/browser drives the page itself.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{command, folder_with, run_with, tertulia};

/// A watched run that has come to its end.
struct Served {
    child: Child,
    folder: TempDir,
    _log: BufReader<ChildStderr>,
    host: String,
    token: String,
}

impl Served {
    fn start(files: &[(&str, &str)], args: &[&str]) -> Served {
        let folder = folder_with(files);
        let mut run = command(folder.path());
        run.args(args).args(["--view", "--speed", "1e6"]);
        let mut child = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap());
        let mut lines = log.by_ref().lines().map(Result::unwrap);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.to_owned()));
        assert!(lines.any(|line| line.contains("stays up")));
        let (host, token) = address.as_ref().unwrap().trim_matches('/').split_once('/').unwrap();
        Served { child, folder, _log: log, host: host.to_owned(), token: token.to_owned() }
    }

    fn hello() -> Served {
        Served::start(&[], &["run", "--example", "hello"])
    }

    /// The response to a request in which `HOST` and `TOKEN` stand for the right ones.
    fn send(&self, head: &str, body: &str) -> String {
        let head = head.replace("HOST", &self.host).replace("TOKEN", &self.token);
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), String::new());
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    fn ask(&self, question: Value) -> Value {
        let body = question.to_string();
        let head = "POST /TOKEN/ask HTTP/1.1\r\nHost: HOST\r\nContent-Length: ";
        let response = self.send(&format!("{head}{}", body.len()), &body);
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    /// Presses Ctrl-C, and gives standard output and the exit status.
    fn interrupt(&mut self) -> (String, Option<i32>) {
        kill(Pid::from_raw(self.child.id() as i32), Signal::SIGINT).unwrap();
        let output = std::io::read_to_string(self.child.stdout.take().unwrap()).unwrap();
        (output, self.child.wait().unwrap().code())
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn only_the_right_token_host_and_origin_come_in() {
    let served = Served::hello();
    assert!(served.host.starts_with("127.0.0.1:"));
    assert_ne!(served.token, Served::hello().token);
    // A connection that says nothing holds nobody up.
    let _silent = TcpStream::connect(&served.host).unwrap();
    for (status, head) in [
        (200, "GET /TOKEN/ HTTP/1.1\r\nHost: HOST"),
        (200, "GET /TOKEN/main.js HTTP/1.1\r\nHost: HOST\r\nOrigin: http://HOST"),
        (403, "GET / HTTP/1.1\r\nHost: HOST"),
        (403, "GET //main.js HTTP/1.1\r\nHost: HOST"),
        (403, "GET /TOKEN0/ HTTP/1.1\r\nHost: HOST"),
        (403, "GET /00000000000000000000000000000000/ HTTP/1.1\r\nHost: HOST"),
        (403, "GET /TOKEN/ HTTP/1.1"),
        (403, "GET /TOKEN/ HTTP/1.1\r\nHost: elsewhere.example"),
        (403, "POST /TOKEN/ask HTTP/1.1\r\nHost: HOST\r\nOrigin: http://elsewhere.example"),
        (403, "POST /TOKEN/ask HTTP/1.1\r\nHost: HOST\r\nOrigin: null"),
        (404, "GET /TOKEN/../mod.rs HTTP/1.1\r\nHost: HOST"),
        (405, "PUT /TOKEN/ HTTP/1.1\r\nHost: HOST"),
        (400, "GET /TOKEN/ HTTP/1.1\r\nHost: HOST\r\nHost: elsewhere.example"),
        (400, "POST /TOKEN/ask HTTP/1.1\r\nHost: HOST"),
        (400, "nonsense"),
        (413, "POST /TOKEN/ask HTTP/1.1\r\nHost: HOST\r\nContent-Length: 99999999999"),
    ] {
        let response = served.send(head, "");
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{head}\n{response}");
        assert!(response.contains("Content-Security-Policy: default-src 'none'"));
    }
}

#[test]
fn watching_and_going_back_do_not_change_the_result() {
    for example in ["lunch", "miners", "bar"] {
        let args = ["run", "--example", example, "--until", "40s", "--metrics", "figures.json"];
        let (mut served, folder) = (Served::start(&[], &args), folder_with(&[]));
        let plain = tertulia(folder.path(), &args);
        let end = served.ask(json!({}));
        assert_eq!(served.ask(json!({ "orders": [{ "round": 3 }] }))["now"]["round"], 3);
        let again = served.ask(json!({ "orders": [{ "round": u64::MAX }] }));
        assert_eq!(again["scene"]["changes"], end["scene"]["changes"]);
        assert_eq!(served.interrupt(), (plain.stdout, Some(plain.status)));
        let figures =
            |it: &TempDir| std::fs::read_to_string(it.path().join("figures.json")).unwrap();
        assert_eq!(figures(&served.folder), figures(&folder));
    }
}

#[test]
fn a_flood_of_messages_is_remembered_only_in_part() {
    let flood = "!go. +!go <- for (.range(I, 1, 10500)) { .send(nobody_minds, tell, n) }.";
    let files = [("a.asl", flood), ("nobody_minds.asl", "")];
    let served = Served::start(&files, &["run", "a.asl", "nobody_minds.asl"]);
    let news = &served.ask(json!({}))["news"];
    assert_eq!(news["events"].as_array().unwrap().len(), 10_000);
    assert_eq!(served.ask(json!({ "known": news["known"] }))["news"]["events"], json!([]));
}

#[test]
fn a_report_is_one_file_in_which_text_stays_text() {
    let folder = folder_with(&[("a.asl", r#"!go. +!go <- .print("</script><b>bold")."#)]);
    let write = || {
        let run = tertulia(folder.path(), &["run", "a.asl", "--report", "a.html"]);
        assert_eq!((run.said(), run.status), (vec!["</script><b>bold"], 0));
        std::fs::read_to_string(folder.path().join("a.html")).unwrap()
    };
    let page = write();
    assert!(page.contains(r"\u003cb>bold") && !page.contains("<b>bold"));
    assert!(!page.contains("src=\"") && !page.contains("href=\"style"));
    assert_eq!(page, write());
}

#[test]
fn what_cannot_work_is_refused_before_the_run() {
    for (options, cause) in [
        (&["--report", "a.asl"][..], "own files"),
        (&["--report", "no/such/folder.html"], "cannot write"),
        (&["--view", "--clock", "real"], "--speed 1"),
    ] {
        let run = run_with(
            &[("a.asl", "!go. +!go <- .print(ran).")],
            &[&["run", "a.asl"], options].concat(),
        );
        assert_eq!((run.status, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}
