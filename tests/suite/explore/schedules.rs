//! Runs under `--schedule`: tokens, checkpoints and going back.

use std::fs;
use std::path::{Path, PathBuf};

use tertulia::Random;

use crate::debugger::repl_in;
use crate::support::{Run, folder_with, tertulia};

/// Has a departure of every kind.
const TOKEN: &str = "v1-p0.3.70-y1.0.2.40-s2.1.4.30-p3.2.60-k3.6-d0.1.1.120-d0.2.4.300-l2.0.1";

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/schedules-1")
}

fn run(options: &[&str]) -> Run {
    tertulia(&fixtures(), &[&["run", "."], options].concat())
}

fn random_token(random: &mut Random) -> String {
    let mut departure = || {
        let [kind, a, b, n, size] = [11, 4, 4, 12, 30].map(|bound| random.below(bound));
        match kind {
            0..=2 => format!("-p{a}.{n}.{}", size * 7),
            3..=4 => format!("-y{a}.{n}.{b}.{size}"),
            5 => format!("-s{a}.{n}.{}.{size}", b + 1),
            6..=8 => format!("-d{a}.{b}.{}.{}", n / 2, size * 7),
            9 => format!("-l{a}.{b}.{}", n / 2),
            _ => format!("-k3.{n}"),
        }
    };
    (0..6).fold("v1".to_owned(), |token, _| token + &departure())
}

/// With `UPDATE_FIXTURES=1`, the files that are missing are written first.
#[test]
fn a_stored_token_and_its_checkpoint_give_the_run_that_they_gave() {
    let [whole, rest, saved] =
        ["whole.out", "rest.out", "paused.bin"].map(|it| fixtures().join(it));
    let resume =
        || tertulia(folder_with(&[]).path(), &["run", "--resume", saved.to_str().unwrap()]);
    if std::env::var_os("UPDATE_FIXTURES").is_some() && !saved.exists() {
        fs::write(&whole, run(&["--schedule", TOKEN]).stdout).unwrap();
        run(&["--schedule", TOKEN, "--max-cycles", "10", "--save", "paused.bin"]);
        fs::write(&rest, resume().stdout).unwrap();
    }
    let scheduled = run(&["--schedule", TOKEN]);
    assert!(!scheduled.stderr.contains("did not apply"), "{scheduled:#?}");
    assert_eq!(scheduled.stdout, fs::read_to_string(whole).unwrap());
    assert_ne!(scheduled.stdout, run(&[]).stdout);
    assert_eq!(resume().stdout, fs::read_to_string(rest).unwrap());
}

#[test]
fn a_schedule_with_no_departures_is_the_usual_run() {
    assert_eq!(run(&["--schedule", "v1"]), run(&[]));
    for example in ["lunch", "miners", "workshop"] {
        let usual = ["run", "--example", example, "--metrics", "/dev/stdout"];
        let scheduled = tertulia(&fixtures(), &[&usual[..], &["--schedule", "v1"]].concat());
        assert_eq!(scheduled, tertulia(&fixtures(), &usual));
    }
}

#[test]
fn a_run_is_the_same_when_traced_saved_or_taken_back() {
    let (mut random, folder) = (Random::new(0, "schedules"), folder_with(&[]));
    let [saved, trace] = ["saved", "trace"].map(|it| folder.path().join(it).display().to_string());
    for _ in 0..25 {
        let (token, round) = (random_token(&mut random), (1 + random.below(40)).to_string());
        let whole = run(&["--schedule", &token]).stdout;
        assert_eq!(run(&["--schedule", &token, "--trace", &trace]).stdout, whole, "{token}");
        let first = run(&["--schedule", &token, "--max-cycles", &round, "--save", &saved]).stdout;
        let rest = tertulia(folder.path(), &["run", "--resume", &saved]).stdout;
        assert_eq!(first.clone() + &rest, whole, "{token} {round}");

        let script = format!(":run\n:goto {round}\n:step 3\n:goto {round}\n:save {saved}\n");
        let debugged = repl_in(&fixtures(), &[".", "--schedule", &token], &script);
        assert!(debugged.stdout.starts_with(&whole), "{token}: {debugged:#?}");
        let again = tertulia(folder.path(), &["run", "--resume", &saved]).stdout;
        assert_eq!(again, rest, "{token} {round}");
    }
}

#[test]
fn a_crowd_follows_a_schedule_on_any_number_of_threads() {
    let member = "!go. +!go <- for (.range(N, 1, 3)) { .send(host, tell, n(N)) }.";
    let manifest = "agents = [{ name = 'host' }, { name = 'member', count = 600 }]";
    let host = "+n(N)[source(S)] <- .print(S, N).";
    let folder =
        folder_with(&[("tertulia.toml", manifest), ("host.asl", host), ("member.asl", member)]);
    let token = "v1-p5.1.50-y9.0.1.4-s400.0.2.9-d300.0.1.90";
    let run =
        |threads| tertulia(folder.path(), &["run", ".", "--schedule", token, "--threads", threads]);
    assert_eq!(run("1"), run("4"));
}

#[test]
fn the_debugger_tells_the_departures_and_follows_a_message_that_was_overtaken() {
    let files = [
        ("a.asl", "!go. +!go <- .send(c, tell, one)."),
        ("b.asl", "!go. +!go <- .send(c, tell, two)."),
        ("c.asl", "+one <- .print(one)."),
    ];
    let args = ["a.asl", "b.asl", "c.asl", "--schedule", "v1-d0.2.0.50"];
    let run = repl_in(folder_with(&files).path(), &args, ":run\n:why .print in c\n:log\n");
    let (why, log) = run.stdout.split_once("as an initial goal").unwrap();
    assert!(why.contains("a does .send(c,tell,one)"), "{run:#?}");
    assert!(log.contains("a sends `tell one` to c, which takes 50µs to arrive"), "{run:#?}");
}

#[test]
fn a_bad_token_is_refused_and_one_for_another_program_is_noticed() {
    for (token, cause) in [
        ("12", "that `tertulia explore` has printed"),
        ("v2-p0.0.1", "from a newer Tertulia"),
        ("v1-p0.1", "`p0.1` is not part"),
        ("v1-s0.0.0.5", "`s0.0.0.5` is not part"),
        ("v1-é", "`é` is not part"),
        ("v1-p0.0.18446744073709551615", "is not part"),
    ] {
        let run = run(&["--schedule", token]);
        assert!(run.status == 2 && run.stderr.contains(cause), "{run:#?}");
    }
    let run = run(&["--schedule", "v1-p4000000000.0.10"]);
    assert!(run.stderr.contains("1 departure of the schedule did not apply"), "{run:#?}");
}
