//! The worlds here are shell scripts, so that the suite needs no Python.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use super::{assert_ends, manifest, run_in};
use crate::support::{Run, command, folder_with, tertulia};

const WORLD: &str = "kind = 'process'\ncommand = ['sh', 'world.sh']";
const GREET: &str = r#"read -r line; echo '{"protocol": 1}'; read -r line"#;

/// A child that was left behind would hold standard error open, and the test would not end.
fn with_script(settings: &str, script: &str) -> Run {
    run_in(&format!("{WORLD}\n{settings}"), &[("a.asl", "!go. +!go <- act."), ("world.sh", script)])
}

#[test]
fn version_1_of_the_protocol_is_still_spoken() {
    let fixture = include_str!("../../fixtures/process-1.txt");
    let side = |mark| -> String {
        fixture.split_inclusive('\n').filter_map(|line| line.strip_prefix(mark)).collect()
    };
    let replay = r#"while read -r asked; do printf '%s\n' "$asked" >> asked
        read -r reply <&3; printf '%s\n' "$reply"; done 3< replies"#;
    let source = r#"!go. +!go : my.twice(2, N) & open <- take([N, "x y"], Got); .print(Got); !jam.
        +!jam <- jam. -!jam[error_msg(M)] <- .print(M). +ring <- .send(b, tell, lost)."#;
    let files = [("a.asl", source), ("b.asl", "+lost <- .print(oops).")];
    let settings = "internal_actions = ['my.twice/2']\nfilter_messages = true\nsettings.n = 1";
    let manifest = manifest(&format!("{WORLD}\n{settings}"), &files);
    let rest = [("world.sh", replay), ("replies", &side("< ")), ("tertulia.toml", &manifest)];
    let folder = folder_with(&[&files[..], &rest].concat());
    let run = tertulia(folder.path(), &["run", ".", "--seed", "7", "--metrics", "m.json"]);
    assert_eq!(run.stdout, "[world] hello\n[a] tea\n[a] stuck\nclosed\n", "{run:#?}");
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(read("asked"), side("> "));
    assert!(read("m.json").contains("taken"));
}

#[test]
fn a_crash_or_nonsense_stops_the_run_with_its_cause() {
    for (script, cause) in [
        ("exit 3", "ended without answering (exit status: 3)"),
        ("echo hello", "sent `hello`, which is not a JSON object"),
        (r#"echo '{"efects": []}'"#, "unknown field `efects`"),
        (r#"echo '{"error": "no power"}'"#, "gave up: no power"),
        (r#"echo '{"effects": [{"do": "signal", "event": "a("}]}'"#, "`a(` is not a term"),
        (r#"echo '{"effects": [{"do": "add_percept", "percept": "p(X)"}]}'"#, "percept `p(X)`"),
        (r#"echo '{"effects": [{"do": "defer", "id": 1, "delay": -1}]}'"#, "number of seconds"),
        (r#"echo '{"effects": [{"do": "succeed", "id": 99}]}'"#, "action 99, which it was never"),
        (
            r#"echo '{"effects": [{"do": "set_timer", "tag": "t", "delay": 1e19}]}'"#,
            "end of the run's clock",
        ),
        (
            r#"echo '{"effects": [{"do": "set_percepts", "name": "p", "percepts": ["q"]}]}'"#,
            "`q` as a percept called `p`",
        ),
    ] {
        assert_ends(&with_script("", &format!("{GREET}; {script}")), 1, cause);
    }
    let newer = with_script("", r#"read -r line; echo '{"protocol": 2}'"#);
    assert_ends(&newer, 1, "names version 2 of the protocol");
    let shell = run_in("kind = 'process'\ncommand = ['echo a; echo b']", &[]);
    assert_ends(&shell, 1, "could not be started");
    assert_ends(&run_in("kind = 'process'", &[]), 2, "needs a `command`");
    assert_ends(&with_script("internal_actions = ['twice/2']", ""), 2, "`twice/2` has no dot");
    assert_ends(&with_script("actions = ['go(X)']", ""), 2, "`go(X)` is not a name with an arity");
}

#[test]
fn a_stray_line_does_not_break_the_pipe_under_the_child() {
    let run = with_script("", "read -r line; echo hello; read -r line; echo bye && echo whole >&2");
    assert_ends(&run, 1, "sent `hello`");
    assert!(run.stderr.starts_with("whole"), "{run:#?}");
}

#[test]
fn neither_check_nor_a_run_that_cannot_be_saved_starts_the_child() {
    let folder =
        folder_with(&[("world.sh", ": > started"), ("tertulia.toml", &manifest(WORLD, &[]))]);
    assert_eq!(tertulia(folder.path(), &["check", "."]).status, 0);
    assert_ends(&tertulia(folder.path(), &["run", ".", "--save", "state"]), 2, "cannot be saved");
    assert!(!folder.path().join("started").exists());
}

#[test]
fn the_debugger_replays_a_child_instead_of_asking_it_again() {
    let script = r#"read -r line; echo '{"protocol": 1}'; n=0
        while read -r line; do n=$((n + 1)); echo asked >> log; case $line in
            *query*) echo "{\"answers\": [\"my.count($n)\"]}" ;;
            *) echo "{\"effects\": [{\"do\": \"set_percept\", \"percept\": \"n($n)\"}]}" ;;
        esac; done"#;
    let files = [("a.asl", "+n(1) : my.count(N) <- +counted(N). +counted(_) <- act.")];
    let manifest = manifest(&format!("{WORLD}\ninternal_actions = ['my.count/1']"), &files);
    let commands = ":run\n:goto 0\n:run\n?n(X) & counted(Y)\n";
    let rest = [("world.sh", script), ("tertulia.toml", &manifest), ("commands", commands)];
    let folder = folder_with(&[&files[..], &rest].concat());
    let input = fs::File::open(folder.path().join("commands")).unwrap();
    let run = Run::from(command(folder.path()).args(["repl", "."]).stdin(input).output().unwrap());
    assert!(run.stdout.contains("X = 3") && run.stdout.contains("Y = 2"), "{run:#?}");
    assert_eq!(fs::read_to_string(folder.path().join("log")).unwrap().lines().count(), 3);
}

#[test]
fn a_hung_child_is_ended_with_its_children() {
    let run = with_script("timeout = 0.1", "sleep 600 & sleep 600");
    assert_ends(&run, 1, "did not answer within 0.1 s");
}

#[test]
fn a_child_does_not_outlive_a_killed_run() {
    let script = "read -r line; echo started >&2; sleep 600";
    let folder = folder_with(&[("world.sh", script), ("tertulia.toml", &manifest(WORLD, &[]))]);
    let mut run = command(folder.path()).args(["run", "."]).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(run.stderr.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "started");
    run.kill().and_then(|()| run.wait()).unwrap();
    assert!(lines.next().is_none(), "standard error closes once the child is gone");
}

#[test]
fn any_string_crosses_intact_both_ways() {
    let texts = ["tab\t", "crlf\r\n", r"C:\new", r"\frac{1}", "say \"hi\"", "end\\", "\0\u{1b}é😀"];
    let signal = |event: String| json!({ "do": "signal", "event": event });
    let mut effects = Vec::from_iter(texts.map(|text| signal(format!("said({})", json!(text)))));
    // Escaped as by a library that writes only ASCII, and as in a source file.
    effects.extend([r#"said("\u00e9\ud83d\ude00")"#, r#"said("\d+")"#].map(|it| signal(it.into())));
    let greeting = json!({ "protocol": 1, "effects": effects }).to_string() + "\n";
    let script = r#"read -r line; cat greeting
        while read -r line; do printf '%s\n' "$line" >> asked; echo {}; done"#;
    let files = [("a.asl", "+said(S) <- echo(S, f(S)).")];
    let rest = [
        ("world.sh", script),
        ("greeting", &greeting),
        ("tertulia.toml", &manifest(WORLD, &files)),
    ];
    let folder = folder_with(&[&files[..], &rest].concat());
    assert_eq!(tertulia(folder.path(), &["run", "."]).status, 0);
    let asked = fs::read_to_string(folder.path().join("asked")).unwrap();
    let updates = asked.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let actions = updates.flat_map(|update| update["actions"].as_array().unwrap().clone());
    let got: Vec<Value> = actions.map(|action| json!([action["args"], action["text"]])).collect();
    let sent = texts.into_iter().chain(["é😀", r"\d+"]).map(|text| {
        let quoted = json!(text);
        json!([[text, format!("f({quoted})")], format!("echo({quoted},f({quoted}))")])
    });
    assert_eq!(got, Vec::from_iter(sent));
}

const SERVE: &str = r#"read -r line; echo '{"protocol": 1}'; while read -r line; do echo {}; done"#;

#[test]
fn an_extra_line_fails_the_run_whenever_it_comes() {
    for script in [
        SERVE.replace("; while", "; echo {}; while"),
        SERVE.replace("echo {}", "echo {}; echo {}"),
        format!("{SERVE}; echo {{}}"),
    ] {
        assert_ends(&with_script("", &script), 1, "a line that nobody asked for, `{}`");
    }
    assert_ends(&with_script("", &format!("{SERVE}; echo bye")), 0, "nobody asked for, `bye`");
}

#[test]
fn a_numbered_world_cannot_fall_behind() {
    let script = r#"read -r line; echo '{"protocol": 1, "number": 1}'; n=1
        while read -r line; do n=$((n + 1)); case $line in *\"number\":$n,*)
            echo "{\"number\": $n, \"report\": \"last $n\"}" ;; esac; done"#;
    assert_eq!(with_script("numbered = true", script).stdout, "last 3\n");
    let late = with_script("numbered = true", &script.replace(": $n,", ": 2,"));
    assert_ends(&late, 1, "the answer must have `\"number\": 3`");
}

#[test]
fn a_world_that_does_not_finish_well_is_reported() {
    let failing = with_script("", &format!("{SERVE}; exit 3"));
    assert_ends(&failing, 0, "failed while finishing (exit status: 3)");
    let slow = with_script("exit_timeout = 0.1", &format!("{SERVE}; sleep 600"));
    assert_ends(&slow, 0, "was killed while finishing");
    let saving = with_script("exit_timeout = 60", &format!("{SERVE}; sleep 1.2; echo saved >&2"));
    assert!(saving.stderr.ends_with("saved\n"), "{saving:#?}");
}
