//! Checkpoint files and traces.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tertulia::Random;

use super::repl_in;
use crate::support::{folder_with, tertulia};

const SOCIETY: [(&str, &str); 2] = [
    (
        "a.asl",
        "utility(fun, pick, X, U) :- .member(X, [tea]) & U = 1. !g.
+!g <- .set.create(S); .create_agent(b, \"b.asl\");
   for (.range(I, 1, 3)) { .set.add(S, I); .send(b, askOne, v(_), v(V)); .print(S, V) };
   .madem_decide([milk, tea], [a, b], [fun], W); .print(W); 1 > 2.
-!g <- .print(failed).",
    ),
    ("b.asl", "v(7)."),
];

/// The path of a fixture. With `UPDATE_FIXTURES=1` it is first written anew.
fn fixture(name: &str, fresh: &[u8]) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name);
    if std::env::var_os("UPDATE_FIXTURES").is_some() {
        fs::write(&path, fresh).unwrap();
    }
    path
}

fn checkpoint_at(round: &str) -> Vec<u8> {
    let folder = folder_with(&SOCIETY);
    let run = tertulia(folder.path(), &["run", "a.asl", "--max-cycles", round, "--save", "c"]);
    assert_eq!((run.status, run.stdout.as_str()), (0, ""));
    fs::read(folder.path().join("c")).unwrap()
}

#[test]
fn a_checkpoint_resumes_without_its_sources() {
    let whole = tertulia(folder_with(&SOCIETY).path(), &["run", "a.asl"]).stdout;
    assert!(whole.contains("{1,2,3}7") && whole.ends_with("failed\n"), "{whole}");
    let elsewhere = folder_with(&[]);
    for round in ["0", "6"] {
        fs::write(elsewhere.path().join("c"), checkpoint_at(round)).unwrap();
        let run = tertulia(elsewhere.path(), &["run", "--resume", "c"]);
        assert_eq!(run.stdout, whole, "{}", run.stderr);
    }
}

#[test]
fn the_trace_equals_its_fixture_and_each_cause_comes_earlier() {
    let folder = folder_with(&SOCIETY);
    tertulia(folder.path(), &["run", "a.asl", "--trace", "t"]);
    repl_in(folder.path(), &["a.asl", "--trace", "r"], ":run\n:back 5\n:run");
    let [trace, replayed] =
        ["t", "r"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert_eq!(trace, fs::read_to_string(fixture("trace-1.jsonl", trace.as_bytes())).unwrap());
    assert_eq!(trace, replayed);
    let entries: Vec<Value> =
        trace.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect();
    for kind in ["event", "plan", "step", "message", "read", "decision", "failure", "created"] {
        assert!(entries.iter().any(|entry| entry["kind"] == kind), "no {kind}");
    }
    for entry in &entries {
        let is_earlier = entry["cause"].as_u64().is_some_and(|id| Some(id) < entry["id"].as_u64());
        assert!(is_earlier || entry["cause"] == "program", "{entry}");
    }
}

#[test]
fn a_truncated_damaged_foreign_or_newer_file_is_refused_by_name() {
    let (folder, good) = (folder_with(&[]), checkpoint_at("6"));
    let changed = |at: usize| [&good[..at], &[good[at] ^ 2], &good[at + 1..]].concat();
    let mut files = vec![
        (Vec::new(), "not a Tertulia checkpoint"),
        (b"!start.".to_vec(), "not a Tertulia checkpoint"),
        (good[..22].to_vec(), "truncated"),
        (good[..good.len() - 1].to_vec(), "truncated"),
        ([&good[..], b"x"].concat(), "damaged"),
        (changed(21), "newer"),
    ];
    let mut random = Random::new(0, "damage");
    files.extend((0..20).map(|_| (changed(32 + random.below(good.len() - 32)), "damaged")));
    for (bytes, reason) in files {
        fs::write(folder.path().join("bad.ck"), bytes).unwrap();
        let run = tertulia(folder.path(), &["run", "--resume", "bad.ck"]);
        assert_eq!(run.status, 2);
        assert!(run.stderr.contains("`bad.ck`") && run.stderr.contains(reason), "{}", run.stderr);
    }
}

#[test]
fn a_file_that_cannot_or_must_not_be_written_is_refused_before_the_run() {
    let folder = folder_with(&SOCIETY);
    for [option, file] in
        [["--save", "none/c"], ["--save", "a.asl"], ["--trace", "a.asl"], ["--save", "."]]
    {
        let run = tertulia(folder.path(), &["run", "a.asl", option, file]);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{option} {file}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("a.asl")).unwrap(), SOCIETY[0].1);
}

#[test]
fn what_is_shared_is_stored_once() {
    let facts: String = (0..200).map(|number| format!("fact({number}). ")).collect();
    let doubling = "!g(40, x). +!g(0, _) <- .wait(9000). +!g(N, T) <- !g(N - 1, f(T, T)); true.";
    let project = "MAS m { agents: a #500; b; }";
    let folder = folder_with(&[("a.asl", &facts), ("b.asl", doubling), ("m.mas2j", project)]);
    tertulia(folder.path(), &["run", "m.mas2j", "--until", "1s", "--save", "c"]);
    let size = fs::metadata(folder.path().join("c")).unwrap().len();
    // A copy of the facts for each agent would take megabytes.
    assert!(size < 100_000, "{size} bytes");
    assert_eq!(tertulia(folder.path(), &["run", "--resume", "c"]).status, 0);
}
