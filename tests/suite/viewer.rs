//! `--view` and `--report` without a browser. tests/browser drives the page itself.

use std::io::{BufRead, BufReader, Read, Write, read_to_string};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{command, folder_with, run_with, tertulia};

/// A watched run.
struct Served {
    child: Child,
    folder: TempDir,
    log: BufReader<ChildStderr>,
    host: String,
    token: String,
}

impl Served {
    fn start(files: &[(&str, &str)], args: &[&str], speed: &str) -> Served {
        let folder = folder_with(files);
        let mut run = command(folder.path());
        run.args(args).args(["--view", "--speed", speed]);
        let mut child = run.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap());
        let mut lines = log.by_ref().lines().map(Result::unwrap);
        let address = lines.find_map(|line| Some(line.split_once("http://")?.1.to_owned()));
        let (host, token) = address.as_ref().unwrap().trim_matches('/').split_once('/').unwrap();
        Served { child, folder, log, host: host.to_owned(), token: token.to_owned() }
    }

    fn await_end(&mut self) {
        assert!(self.log.by_ref().lines().any(|line| line.unwrap().contains("stays up")));
    }

    fn finished(files: &[(&str, &str)], args: &[&str]) -> Served {
        let mut served = Served::start(files, args, "1e6");
        served.await_end();
        served
    }

    fn hello() -> Served {
        Served::finished(&[], &["run", "--example", "hello"])
    }

    /// Sends a request in which `HOST` and `TOKEN` stand for the right ones.
    fn request(&self, head: &str, body: &str) -> TcpStream {
        let head = head.replace("HOST", &self.host).replace("TOKEN", &self.token);
        let mut stream = TcpStream::connect(&self.host).unwrap();
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        stream
    }

    fn pose(&self, question: Value) -> TcpStream {
        let body = question.to_string();
        let head = "POST /TOKEN/ask HTTP/1.1\r\nHost: HOST\r\nContent-Length: ";
        self.request(&format!("{head}{}", body.len()), &body)
    }

    fn ask(&self, question: Value) -> Value {
        let response = read_to_string(self.pose(question)).unwrap();
        serde_json::from_str(response.split_once("\r\n\r\n").unwrap().1).unwrap()
    }

    /// Presses Ctrl-C, and gives standard output and the exit status.
    fn interrupt(&mut self) -> (String, Option<i32>) {
        kill(Pid::from_raw(self.child.id() as i32), Signal::SIGINT).unwrap();
        let output = read_to_string(self.child.stdout.take().unwrap()).unwrap();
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
    let long = format!("GET /TOKEN/ HTTP/1.1\r\nHost: HOST\r\nCookie: {}", "x".repeat(40 << 10));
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
        (405, "POST /TOKEN/main.js HTTP/1.1\r\nHost: HOST"),
        (413, "POST /TOKEN/ask HTTP/1.1\r\nHost: HOST\r\nContent-Length: 99999999999"),
        (413, long.as_str()),
    ] {
        let response = read_to_string(served.request(head, "")).unwrap();
        assert!(response.starts_with(&format!("HTTP/1.1 {status}")), "{head}\n{response}");
        assert!(response.contains("Content-Security-Policy: default-src 'none'"));
    }
}

#[test]
fn what_is_not_http_is_refused_with_no_content() {
    let served = Served::hello();
    let response = read_to_string(served.request("nonsense", "")).unwrap();
    assert!(response.starts_with("HTTP/1.1 400") && response.ends_with("\r\n\r\n"), "{response}");
}

#[test]
fn a_body_of_unstated_length_is_bounded_too() {
    let served = Served::hello();
    let head = "POST /TOKEN/ask HTTP/1.1\r\nHost: HOST\r\nTransfer-Encoding: chunked";
    for (status, spaces) in [(200, 10), (413, 33 << 10)] {
        let body = format!("{:x}\r\n{{}}{}\r\n0\r\n\r\n", spaces + 2, " ".repeat(spaces));
        let line = BufReader::new(served.request(head, &body)).lines().next().unwrap().unwrap();
        assert!(line.starts_with(&format!("HTTP/1.1 {status}")), "{line}");
    }
}

#[test]
fn watching_and_going_back_do_not_change_the_result() {
    for example in ["lunch", "miners", "bar"] {
        let args = ["run", "--example", example, "--until", "40s", "--metrics", "figures.json"];
        let (mut served, folder) = (Served::finished(&[], &args), folder_with(&[]));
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
fn going_back_in_the_middle_of_a_run_prints_nothing_twice() {
    let args = ["run", "--example", "bar", "--set", "story=full", "--until", "40s"];
    let mut served = Served::start(&[], &args, "0.001");
    let steps = vec![json!({ "step": 1 }); 300];
    let ahead = served.ask(json!({ "orders": steps, "agent": "waiter1", "roster": "" }));
    assert!(ahead["now"]["round"].as_u64() >= Some(300));
    assert_eq!(served.ask(json!({ "orders": [{ "round": 20 }] }))["now"]["round"], 20);
    served.ask(json!({ "orders": [{ "speed": 1e6 }, { "play": true }] }));
    served.await_end();
    let plain = run_with(&[], &args);
    assert_eq!(served.interrupt(), (plain.stdout, Some(plain.status)));
}

#[test]
fn pages_that_read_nothing_or_go_away_do_not_hold_up_the_run() {
    // The messages make an answer larger than a socket's buffers. After them the agent ticks.
    let text = "x".repeat(490);
    let chatty = format!(
        "!go. +!go <- for (.range(I, 1, 10000)) {{ .send(b, signal, {text}) }}; !tick.
        +!tick <- .wait(1000); !!tick."
    );
    let files = [("a.asl", chatty.as_str()), ("b.asl", "")];
    let served = Served::start(&files, &["run", "a.asl", "b.asl"], "1000");
    let known = served.ask(json!({}))["news"]["known"].take();
    let known = json!({ "edition": known["edition"], "events": u64::MAX, "samples": 0 });
    let time = || served.ask(json!({ "known": known }))["now"]["time"].as_u64().unwrap();
    while time() < 2_000_000 {}
    let _unread: Vec<TcpStream> = (0..2).map(|_| served.pose(json!({}))).collect();
    let _unfinished = served.request("POST /TOKEN/ask HTTP/1.1\r\nContent-Length: 9", "{");
    drop(served.pose(json!({})));
    let before = time();
    while time() < before + 10_000_000 {}
    let events = served.ask(json!({}))["news"]["events"].take();
    assert_eq!(events.as_array().unwrap().len(), 10_000);
}

#[test]
fn a_report_shows_what_the_run_read_and_not_what_is_there_afterwards() {
    let program = r#"!go. +!go <- .list_files(".", ".*asl", Files); .length(Files, N);
        .print(found(N)); .save_agent("b.asl")."#;
    let folder = folder_with(&[("a.asl", program)]);
    let run = tertulia(folder.path(), &["run", "a.asl", "--report", "a.html"]);
    assert_eq!(run.said(), ["found(1)"]);
    let page = std::fs::read_to_string(folder.path().join("a.html")).unwrap();
    assert!(page.contains(r#""text":"found(1)""#));
}

#[test]
fn the_page_is_told_every_line_that_agents_or_the_world_print() {
    let mut served = Served::finished(&[], &["run", "--example", "playground"]);
    let events = served.ask(json!({}))["news"]["events"].take();
    let text = |event: &Value, key: &str| event[key].as_str().unwrap().to_owned();
    let lines = events.as_array().unwrap().iter().filter(|event| event["kind"] == "print");
    let lines = lines.map(|event| format!("[{}] {}\n", text(event, "from"), text(event, "text")));
    assert_eq!(lines.collect::<String>(), served.interrupt().0);
}

#[test]
fn a_flood_of_messages_is_remembered_only_in_part() {
    let flood = "!go. +!go <- for (.range(I, 1, 10500)) { .send(nobody_minds, tell, n) }.";
    let files = [("a.asl", flood), ("nobody_minds.asl", "")];
    let served = Served::finished(&files, &["run", "a.asl", "nobody_minds.asl"]);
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
    ] {
        let run = run_with(
            &[("a.asl", "!go. +!go <- .print(ran).")],
            &[&["run", "a.asl"], options].concat(),
        );
        assert_eq!((run.status, run.stdout.as_str()), (2, ""));
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn the_page_is_told_of_failed_goals_and_blocked_intentions() {
    let files = [("a.asl", "!g. !h.\n+!g <- .fail.\n+!h <- .wait(never).")];
    let served = Served::finished(&files, &["run", "a.asl"]);
    let end = served.ask(json!({}));
    let (failed, blocked) = (&end["news"]["events"][0], &end["last_words"][0]);
    assert_eq!([&failed["kind"], &blocked["kind"]], ["warning"; 2]);
    assert!(failed["text"].as_str().unwrap().contains("at a.asl:2"), "{failed}");
    assert!(blocked["text"].as_str().unwrap().contains("a is still blocked"), "{blocked}");
    assert_eq!(served.ask(json!({ "orders": [{ "round": 1 }] }))["last_words"], json!([]));
}

#[test]
fn the_page_is_told_what_a_world_printed_as_it_ended_the_run() {
    let mut served = Served::finished(&[], &["run", "--example", "blocks"]);
    let end = served.ask(json!({}));
    let line = end["news"]["events"].as_array().unwrap().last().unwrap();
    assert_eq!(line["round"], end["position"]);
    let before = served.ask(json!({ "orders": [{ "time": line["time"].as_u64().unwrap() - 2 }] }));
    assert_eq!((&before["position"], &before["verdict"]), (&end["now"]["round"], &Value::Null));
    let again = served.ask(json!({ "orders": [{ "round": u64::MAX }] }));
    assert_eq!((&again["now"], &again["verdict"]), (&end["now"], &end["verdict"]));
    assert!(served.interrupt().0.trim_end().ends_with(line["text"].as_str().unwrap()));
}

#[test]
fn the_page_is_told_the_worlds_report() {
    let mut served = Served::finished(&[], &["run", "--example", "bar", "--until", "5s"]);
    let report = served.ask(json!({}))["last_words"][0].take();
    assert_eq!(report["kind"], "report");
    assert!(served.interrupt().0.contains(report["text"].as_str().unwrap().trim_end()));
}
