//! The debug adapter. `editors/vscode/test` has the run of the debugging tutorial.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Peer, each};
use crate::support::{folder_with, tertulia};

const COUNTER: &str = "n(0).
!count.
+!count : n(N) & N < 3
   <- -+n(N + 1);
      .print(N, \" \", math.random);
      !count.
+!count <- !missing.
";

struct Session {
    peer: Peer,
    folder: TempDir,
    count: u64,
}

impl Session {
    fn new(source: &str) -> Session {
        let folder = folder_with(&[("a.asl", source)]);
        let mut session = Session { peer: Peer::start(folder.path(), "dap"), folder, count: 0 };
        session.ask("initialize", json!({ "adapterID": "tertulia" }));
        session.event("initialized");
        session
    }

    /// The body, or else the error's text.
    fn ask(&mut self, command: &str, arguments: Value) -> Value {
        self.count += 1;
        let seq = self.count;
        self.peer.send(
            json!({ "seq": seq, "type": "request", "command": command, "arguments": arguments }),
        );
        let mut response = self.peer.receive(|it| it["request_seq"] == seq);
        let part = if response["success"] == true { "body" } else { "message" };
        response[part].take()
    }

    fn event(&mut self, name: &str) -> Value {
        self.peer.receive(|it| it["event"] == name)["body"].take()
    }

    fn launch(&mut self, mut arguments: Value) {
        arguments["program"] = json!("a.asl");
        assert_eq!(self.ask("launch", arguments), json!({}));
        self.ask("configurationDone", json!({}));
    }

    fn break_at(&mut self, breakpoints: Value) -> Value {
        let source = json!({ "path": self.folder.path().join("a.asl") });
        self.ask("setBreakpoints", json!({ "source": source, "breakpoints": breakpoints }))["breakpoints"].take()
    }

    /// The reason and the line of the next stop.
    fn stop(&mut self) -> String {
        let stop = self.event("stopped");
        let stack = self.ask("stackTrace", json!({ "threadId": stop["threadId"] }));
        format!("{} {}", stop["reason"].as_str().unwrap(), stack["stackFrames"][0]["line"])
    }

    fn go(&mut self, command: &str) -> String {
        self.ask(command, json!({ "threadId": 1 }));
        self.stop()
    }

    fn evaluate(&mut self, context: &str, expression: &str) -> String {
        let answer = self
            .ask("evaluate", json!({ "expression": expression, "context": context, "frameId": 1 }));
        answer.get("result").unwrap_or(&answer).as_str().unwrap().to_owned()
    }
}

#[test]
fn a_seed_gives_the_output_of_run_however_one_moves() {
    let mut session = Session::new(COUNTER);
    assert_eq!(
        session.break_at(json!([{ "line": 5, "condition": "N == 1" }]))[0]["verified"],
        false
    );
    session.launch(json!({ "seed": 7, "stopOnEntry": true, "stopAtEnd": true }));
    assert_eq!(session.event("breakpoint")["breakpoint"]["verified"], true);
    assert_eq!(session.stop(), "entry 0");
    let moves = ["next", "next", "continue", "stepBack", "stepBack", "stepIn", "reverseContinue"];
    let stops = ["step 4", "step 5", "breakpoint 5", "step 4", "step 6", "step 4", "entry 0"];
    assert_eq!(moves.map(|it| session.go(it)), stops);
    assert_eq!(
        ["continue", "continue", "stepBack"].map(|it| session.go(it)),
        ["breakpoint 5", "end 0", "step 7"]
    );
    assert_eq!(session.go("continue"), "end 0");
    session.ask("continue", json!({ "threadId": 1 }));
    session.event("terminated");
    let bodies = session.peer.backlog.iter().map(|it| &it["body"]);
    let printed =
        each(&bodies.filter(|it| it["category"] == "stdout").cloned().collect(), "output");
    assert_eq!(
        printed.concat(),
        tertulia(session.folder.path(), &["run", "a.asl", "--seed", "7"]).stdout
    );
    session.ask("disconnect", json!({}));
    assert!(session.peer.child.wait().unwrap().success());
}

#[test]
fn events_and_failures_stop_the_run_and_the_console_is_the_repl() {
    let mut session = Session::new(COUNTER);
    session.ask(
        "setFunctionBreakpoints",
        json!({ "breakpoints": [{ "name": "+n(X)", "condition": "X > 1" }] }),
    );
    session.ask("setExceptionBreakpoints", json!({ "filters": ["failure"] }));
    session.launch(json!({}));
    assert_eq!(session.stop(), "function breakpoint 4");
    assert_eq!(session.evaluate("hover", "N"), "1");
    assert_eq!(session.evaluate("watch", "n(X)"), "X = 2");
    assert_eq!(session.evaluate("watch", "n(X) & X == N + 1"), "X = 2");
    assert_eq!(session.evaluate("repl", "N > 5"), "false");
    assert!(session.evaluate("repl", ":why n(2)").contains("a.asl:4"));
    assert!(session.evaluate("repl", ":wyh").contains("did you mean `:why`?"));
    session.evaluate("repl", ":goto 0");
    assert_eq!(session.stop(), "goto 0");
    session.ask("setFunctionBreakpoints", json!({ "breakpoints": [] }));
    session.evaluate("repl", ":run");
    assert!(session.stop().starts_with("exception"));
}

#[test]
fn an_endless_run_answers_requests_and_can_be_paused() {
    let mut session = Session::new("!spin.\n+!spin <- !spin.\nloop :- .range(_, 1, 1e15) & false.");
    session.launch(json!({ "args": ["--limit", "query_steps=1000000000000000"] }));
    assert_eq!(each(&session.ask("threads", json!({}))["threads"], "name"), ["a"]);
    assert_eq!(session.break_at(json!([{ "line": 1 }]))[0]["line"], 2);
    assert_eq!(session.stop(), "breakpoint 2");
    session.break_at(json!([]));
    session.ask("continue", json!({ "threadId": 1 }));
    assert!(session.go("pause").starts_with("pause"));
    session
        .peer
        .send(json!({ "seq": 99, "command": "evaluate", "arguments": { "expression": "?loop" } }));
    session.ask("pause", json!({ "threadId": 1 }));
    assert_eq!(session.peer.receive(|it| it["request_seq"] == 99)["success"], false);
}

#[test]
fn a_run_that_sleeps_on_the_real_clock_answers_requests() {
    let mut session = Session::new("!g. +!g <- .print(asleep); .wait(3600000).");
    session.launch(json!({ "args": ["--clock", "real"] }));
    session.peer.receive(|it| it["body"]["category"] == "stdout");
    for _ in 0..20 {
        assert_eq!(each(&session.ask("threads", json!({}))["threads"], "name"), ["a"]);
    }
    assert_eq!(session.go("pause"), "pause 1");
}

#[test]
fn bad_requests_are_refused_with_a_reason() {
    let mut session = Session::new(COUNTER);
    std::fs::write(session.folder.path().join("bad.asl"), "+!g <- (.").unwrap();
    session.peer.send("{ not json");
    for (command, arguments, reason) in [
        ("next", json!({}), "needs a launched program"),
        ("launch", json!({}), "missing field `program`"),
        ("launch", json!({ "program": "absent.asl" }), "cannot find `absent.asl`"),
        ("launch", json!({ "program": "bad.asl" }), "bad.asl:1:"),
        ("launch", json!({ "program": "a.asl", "args": ["--fly"] }), "--fly"),
        ("launch", json!({ "program": "a.asl" }), ""),
        ("stackTrace", json!({ "threadId": 0 }), "there is no thread 0"),
        ("variables", json!({ "variablesReference": 77 }), "there is no frame"),
        ("levitate", Value::Null, "there is no request"),
    ] {
        let answer = session.ask(command, arguments);
        assert!(answer.to_string().contains(reason), "{command}: {answer}");
    }
    let refused = session.break_at(json!([{ "line": 99 }, { "line": 4, "condition": "(" }]));
    assert!(each(&refused, "message")[0].contains("no step on line 99"), "{refused}");
    assert_eq!(refused[1]["verified"], false);
}
