//! `tertulia explore`, and `--schedule`.

mod races;
mod schedules;

use std::path::Path;

use crate::support::{Run, folder_with, tertulia};

fn explore(folder: &Path, args: &[&str]) -> Run {
    tertulia(folder, &[&["explore"], args].concat())
}

#[track_caller]
fn explore_for_finding(folder: &Path, args: &[&str], symptom: &str) -> Run {
    let run = explore(folder, args);
    assert!(run.status == 1 && run.stdout.contains(symptom), "{run:#?}");
    run
}

fn token(run: &Run) -> &str {
    run.stdout.split("--schedule ").nth(1).unwrap().split_whitespace().next().unwrap()
}

/// Explores these agents, and `properties` if that is not empty.
fn explore_agents(agents: &[(&str, &str)], properties: &str, options: &[&str]) -> Run {
    let mut args = Vec::from_iter(agents.iter().map(|(name, _)| *name));
    args.extend(["--properties", "p.asl"].iter().filter(|_| !properties.is_empty()));
    args.extend(options);
    explore(folder_with(&[agents, &[("p.asl", properties)]].concat()).path(), &args)
}

#[track_caller]
fn assert_nothing(agents: &[(&str, &str)]) -> Run {
    let run = explore_agents(agents, "", &["--runs", "400"]);
    assert!(run.status == 0 && run.stdout.contains("not a proof"), "{run:#?}");
    run
}

#[track_caller]
fn assert_finds(agents: &[(&str, &str)], options: &[&str], symptom: &str) -> Run {
    let run = explore_agents(agents, "", options);
    assert!(run.status == 1 && run.stdout.contains(symptom), "{run:#?}");
    run
}

const CLIENT: &str = "!go. +!go : .my_name(Me) <- .send(server, tell, job(Me)); .wait(done).";

#[test]
fn a_server_that_waits_for_work_is_no_finding() {
    for server in [
        "+job(C) <- .send(C, tell, done).",
        "!serve. +!serve <- .wait(job(C)); .abolish(job(C)); .send(C, tell, done); !serve.",
        "!serve. +!serve <- while (true) { .wait(job(C)); .abolish(job(C)); .send(C, tell, done) }.",
        "!spin(2). +!spin(0). +!spin(N) : job(C) <- .abolish(job(C)); .send(C, tell, done); !spin(N - 1).
         +!spin(N) <- .wait(50); !spin(N).",
    ] {
        assert_nothing(&[("server.asl", server), ("a.asl", CLIENT), ("b.asl", CLIENT)]);
    }
}

#[test]
fn a_wait_that_only_some_orders_end_with_can_be_declared() {
    let sender = "!go. +!go <- .send(a, tell, x).";
    let agent = "!go. +!go <- .wait(1); !choose. +!choose : x. LABEL +!choose <- .wait(WHAT).";
    let with = |label, what| agent.replace("LABEL", label).replace("WHAT", what);
    assert_finds(&[("a.asl", &with("", "{+y}")), ("b.asl", sender)], &[], "still blocked");
    assert_nothing(&[("a.asl", &with("@[daemon]", "{+y}")), ("b.asl", sender)]);
    assert_nothing(&[("a.asl", &with("", "never")), ("b.asl", sender)]);
}

#[test]
fn each_senders_order_is_kept_and_a_generous_timeout_is_met() {
    let sender = "!go. +!go <- for (.range(N, 1, 6)) { .send(b, achieve, next(N)) };
        .send(b, askOne, last(_), last(6), 1000).";
    let receiver = "last(0). @[atomic] +!next(N) : last(N - 1) <- -+last(N).";
    let agents = [("a.asl", sender), ("b.asl", receiver)];
    assert_nothing(&agents);
    assert_finds(&agents, &["--max-delay", "2s"], "timeout");
    assert_finds(&agents, &["--lose-messages", "1"], "is lost");
    assert_finds(&agents, &["--kill-agents", "1"], "b crashes");
}

#[test]
fn a_busy_loop_starves_nobody() {
    let spinner = "!spin. +!spin : not go <- !spin. +!spin.";
    let agents = [("a.asl", spinner), ("b.asl", "!go. +!go <- .print(a); .send(a, tell, go).")];
    let run = explore_agents(&agents, "", &["--runs", "100", "--max-delay", "5ms"]);
    assert_eq!(run.status, 0, "{run:#?}");
}

#[test]
fn ranks_and_speeds_find_races_with_no_delay_at_all() {
    let agents = [
        ("a.asl", "!go. +!go <- .send(c, tell, n(1))."),
        ("b.asl", "!go. +!go <- for (.range(_, 1, 20)) { true }; .send(c, tell, n(2))."),
        ("c.asl", "+n(2) <- ?n(1)."),
    ];
    assert_finds(&agents, &["--max-delay", "0"], "after 1 departure");
}

#[test]
fn a_loop_that_polls_for_ever_and_a_deadlock_beside_a_clock_are_found() {
    let poller = "!go. +!go <- .send(b, achieve, work); -ready[source(b)]; !poll.
        +!poll : ready. +!poll <- .wait(10); !poll.";
    let worker = "+!work <- .send(a, tell, ready).";
    assert_finds(&[("a.asl", poller), ("b.asl", worker)], &[], "has not ended");
    let agents = [
        ("a.asl", "!ask. @[atomic] +!ask <- .send(b, askOne, x, _)."),
        ("b.asl", "!go. +!go <- .wait(2); !ask. @[atomic] +!ask <- .send(a, askOne, x, _)."),
        ("clock.asl", "!go. +!go <- .wait(1000); .stopMAS."),
    ];
    assert_finds(&agents, &[], "waits for a reply");
}

#[test]
fn a_bound_is_no_finding_and_is_part_of_the_command() {
    let ticker = ("a.asl", "!tick. +!tick <- .wait(10); .send(b, signal, tick); !tick.");
    let options = ["--until", "200ms", "--runs", "50"];
    let run = explore_agents(&[ticker, ("b.asl", "")], "at_end(false).", &options);
    assert!(run.status == 0 && run.stdout.contains("not checked in 50 unfinished"), "{run:#?}");
    let late = ("b.asl", "!go. +!go <- .wait({+tick}, 15).");
    assert_finds(&[ticker, late], &options[..2], "a.asl b.asl --until 200000us --max-cycles ");
}

#[test]
fn a_failure_of_the_usual_order_is_reported_and_others_can_follow() {
    let agents = [
        ("a.asl", "!bad. !go. +!go <- .wait(1); ?x."),
        ("b.asl", "!go. +!go <- .send(a, tell, x)."),
    ];
    let first = assert_finds(&agents, &[], "in the usual order, by round 1.");
    assert!(
        token(&first) == "v1" && first.stdout.contains("1 finding in 1 schedule"),
        "{first:#?}"
    );
    assert_finds(&agents, &["--keep-going", "--runs", "300"], "2 findings in 300 schedules");
}

#[test]
fn a_failed_test_is_found_and_replays_under_every_command() {
    let test = r#"{ include("tester_agent.asl") }
        @[test] +!hears <- .create_agent(b, "b.asl"); .wait(1); !assert_true(hello)."#;
    let folder = folder_with(&[("t.asl", test), ("b.asl", "!go. +!go <- .send(t, tell, hello).")]);
    assert_eq!(tertulia(folder.path(), &["test", "t.asl"]).status, 0);
    let found = explore_for_finding(folder.path(), &["t.asl"], "expected `hello` to hold");
    let schedule = ["t.asl", "--schedule", token(&found)];
    let run = tertulia(folder.path(), &[&["run"], &schedule[..]].concat());
    assert!(run.stderr.contains("expected `hello` to hold"), "{run:#?}");
    let debugged = crate::debugger::repl_in(folder.path(), &schedule, ":run\n");
    assert!(debugged.stderr.contains("expected `hello` to hold"), "{debugged:#?}");
}

#[test]
fn a_mistake_in_the_properties_is_refused() {
    for (properties, cause) in [
        ("helper.", "states no property"),
        ("always(true). allways(false).", "looks like a property"),
        ("always :- true.", "looks like a property"),
        ("always(true). +!g.", "no plans or goals"),
        ("always(not .believes(anna, x)).", "did you mean `ana`?"),
        ("always(.believes(3, x)).", "an agent's name or a variable"),
        ("always(.beleives(ana, x)).", "did you mean `.believes`?"),
    ] {
        let run = explore_agents(&[("ana.asl", "")], properties, &[]);
        assert!(run.status == 2 && run.stderr.contains(cause), "{properties}: {run:#?}");
    }
}

#[test]
fn exploring_writes_no_file() {
    let folder = folder_with(&[("a.asl", r#"!go. +!go <- .save_agent("copy.asl")."#)]);
    assert_eq!(explore(folder.path(), &["a.asl", "--runs", "9"]).status, 0);
    assert!(!folder.path().join("copy.asl").exists());
}

#[test]
fn a_property_that_fails_is_named_and_one_that_checks_nothing_is_pointed_out() {
    let explore = |properties| {
        let args = ["explore", "a.asl", "--runs", "3", "--properties", "p.asl"];
        let run = crate::support::run_with(&[("a.asl", "b(1)."), ("p.asl", properties)], &args);
        (run.status, run.stdout + &run.stderr)
    };
    for (properties, status, words) in [
        ("at_end(.believes(a, b(1))). at_end(.believes(a, b(2))).", 1, "b(2)"),
        ("at_end(true). finally(.believes(a, b(2))).", 2, "looks like a property"),
        ("leads_to(.believes(a, b(2)), false).", 0, "may check nothing"),
    ] {
        let (found, text) = explore(properties);
        assert!(found == status && text.contains(words), "{properties}: {text}");
    }
}
