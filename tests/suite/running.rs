//! `tertulia run`: its options, its streams and its exit status.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::conformance::cases;
use crate::support::{Run, command, folder_with, run_agent, run_with};

const TICKER: &[(&str, &str)] =
    &[("a.asl", "!tick(0). +!tick(N) <- .print(N); .wait(1000); !tick(N + 1).")];

#[test]
fn a_failed_goal_shows_its_place_cause_and_stack_and_the_rest_goes_on() {
    let source = "!outer. !other.\n+!outer <- !inner(3).\n+!inner(N) <- N < 2.\n+!other <- .wait(10); .print(alive).";
    let run = run_agent(source);
    assert_eq!((run.said(), run.status), (vec!["alive"], 0));
    insta::assert_snapshot!(format!("{source}\n\n{}", run.stderr));
    assert_eq!(run_with(&[("a.asl", source)], &["run", "a.asl", "--strict"]).status, 1);
}

#[test]
fn a_run_that_ends_says_who_is_still_blocked() {
    let asker = |other| format!("!go.\n@[atomic] +!go <- .send({other}, askOne, ready, _).");
    let files = [
        ("a.asl", &*asker("b")),
        ("b.asl", &*asker("a")),
        ("c.asl", "!go.\n+!go <- .wait({+bell})."),
    ];
    let run = run_with(&files, &["run", "a.asl", "b.asl", "c.asl"]);
    assert_eq!(run.status, 0);
    let blocked = &run.stderr[run.stderr.find("warning: a is still blocked").unwrap()..];
    insta::assert_snapshot!(blocked);
}

#[test]
fn waiting_costs_no_real_time_and_a_busy_loop_lets_timers_fire() {
    let run = run_agent(
        "!spin. !sleep. +!spin : done. +!spin <- !spin. +!sleep <- .wait(50); +done; .wait(3600000000); .print(system.time div 1000).",
    );
    assert_eq!(run.said(), ["3600000"]);
}

#[test]
fn a_run_stops_at_a_time_or_a_round() {
    let until = run_with(TICKER, &["run", "a.asl", "--until", "2.5s"]);
    assert_eq!((until.said(), until.status), (vec!["0", "1", "2"], 0));
    assert!(until.stderr.contains("stopped by --until"), "{}", until.stderr);
    let rounds = run_with(TICKER, &["run", "a.asl", "--max-cycles", "1"]);
    assert_eq!((rounds.said(), rounds.status), (vec!["0"], 0));
    assert!(rounds.stderr.contains("after 1 round"), "{}", rounds.stderr);
    assert_eq!(run_with(TICKER, &["run", "a.asl", "--until", "soon"]).status, 2);
}

#[test]
fn the_real_clock_runs_the_same_program() {
    let files = [("a.asl", "!go. +!go <- .wait(2000); .print(woke).")];
    assert_eq!(
        run_with(&files, &["run", "a.asl", "--clock", "real", "--speed", "100"]).said(),
        ["woke"]
    );
}

#[cfg(unix)]
#[test]
fn the_real_clock_counts_the_time_that_the_world_takes() {
    let world = r#"read -r line; echo '{"protocol": 1}'
        while read -r line; do case $line in
            *slow*) sleep 0.3; echo '{"effects": [{"do": "succeed", "id": ID}]}' | sed "s/ID/$(echo "$line" | sed 's/.*"id": *\([0-9]*\).*/\1/')/";;
            *) echo '{}';;
        esac; done"#;
    let source = "!g. +!g <- T = system.time; slow; .print(system.time - T); .wait(200); .print(system.time - T).";
    let manifest =
        "agents = [{ name = 'a' }]\nworld = { kind = 'process', command = ['sh', 'w.sh'] }";
    let files = [("a.asl", source), ("w.sh", world), ("tertulia.toml", manifest)];
    let run = run_with(&files, &["run", ".", "--clock", "real"]);
    let times: Vec<f64> = run.said().iter().map(|time| time.parse().unwrap()).collect();
    // Lower bounds hold however slow the machine is.
    assert!(matches!(times[..], [took, all] if took >= 299.0 && all >= 499.0), "{run:#?}");
}

#[test]
fn file_actions_give_the_same_output_on_any_number_of_threads() {
    let source = r#"!s.
        +!s : .my_name(M) & .concat("d/", M, ".asl", F) & math.random < 0.05 <- .save_agent(F).
        +!s : math.random < 0.05 <- .save_agent("d/last.asl").
        +!s : math.random < 0.05 <- .include("d/last.asl", n); ?n::mood(M); .print(M).
        +!s : math.random < 0.05 <- .create_agent(_, "d/last.asl"); .print(created).
        +!s : .list_files("d", L) <- .print(.length(L)).
        -!s <- .print(none).
        mood(math.random)."#;
    let files = [("m.mas2j", "MAS m { agents: w #600; }"), ("w.asl", source), ("d/first", "")];
    let run = |threads| run_with(&files, &["run", "m.mas2j", "--threads", threads]);
    let alone = run("1");
    assert!(alone.said().len() > 500 && alone.said().contains(&"20"), "{alone:#?}");
    assert_eq!([&run("2"), &run("7")], [&alone; 2]);
}

#[test]
fn the_program_sets_its_own_exit_status() {
    assert_eq!(run_agent("!go. +!go <- .stopMAS(0, 7); .print(late).").status, 7);
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let folder = folder_with(TICKER);
    let mut child = command(folder.path())
        .args(["run", "a.asl"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!((first.as_str(), run.stderr.as_str(), run.status), ("[a] 0", "", 0));
}

/// Enough agents to be shared among threads, which gossip at random, die and are born.
const GOSSIP: &[(&str, &str)] = &[
    ("main.mas2j", "MAS gossip { agents: p #1500; }"),
    (
        "p.asl",
        "mood(math.random). !talk(4).
         +!talk(0) : mood(M) & M < 0.02 <- .print(M, \" \", .count(heard(_))); .create_agent(child); .kill_agent(self).
         +!talk(0).
         +!talk(N) <- .concat(p, math.floor(math.random(1500)) + 1, To); .send(To, tell, heard(N)); .wait(math.random(0.05)); !talk(N - 1).
         -!talk(_) <- .print(gone).
         +heard(1)[source(S)] : math.random < 0.05 <- .print(S).",
    ),
];

#[test]
fn the_same_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let run = |seed, threads| {
        run_with(GOSSIP, &["run", "main.mas2j", "--seed", seed, "--threads", threads])
    };
    let first = run("5", "1");
    assert!(first.said().len() > 50, "{}", first.stderr);
    for threads in ["1", "2", "7"] {
        assert_eq!(run("5", threads), first);
    }
    assert_ne!(run("6", "1").stdout, first.stdout);
}

#[test]
fn threads_change_no_conformance_case_or_example() {
    for case in cases("core").into_iter().chain(cases("library")) {
        let alone = case.run(&["--threads", "1"]);
        for threads in ["2", "7"] {
            assert_eq!(
                case.run(&["--threads", threads]),
                alone,
                "{:?} {}",
                case.folder,
                case.program
            );
        }
    }
    for example in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/agents")).unwrap() {
        let example = example.unwrap();
        if !example.path().is_dir() {
            continue;
        }
        let name = example.file_name().into_string().unwrap();
        let run = |threads| run_with(&[], &["run", "--example", &name, "--threads", threads]);
        let alone = run("1");
        assert_eq!((alone.status, alone.stderr.as_str()), (0, ""), "{name}");
        assert_eq!(
            [run("2"), run("7")].map(|run| run.stdout),
            [alone.stdout.clone(), alone.stdout],
            "{name}"
        );
    }
}

#[test]
fn random_numbers_are_the_same_on_every_machine() {
    let run = run_with(
        &[("a.asl", "!go. +!go <- .print(math.random); .shuffle([1,2,3,4,5], L); .print(L).")],
        &["run", "a.asl", "--seed", "42"],
    );
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn the_profile_counts_work_by_plan_rule_and_agent() {
    let source = "even(0).\neven(N) :- N > 1 & even(N - 2).\n!count(6).\n+!count(0).\n+!count(N) : even(N) <- .print(N); !count(N - 1).\n+!count(N) <- !count(N - 1).";
    let run = run_with(&[("a.asl", source)], &["run", "a.asl", "--profile"]);
    assert_eq!(run.said(), ["6", "4", "2"]);
    insta::assert_snapshot!(format!("{source}\n\n{}", run.stderr));
}

#[test]
fn completion_offers_the_examples() {
    let script = run_with(&[], &["completions", "bash"]).stdout;
    let (_, after) = script.split_once("--example)").unwrap();
    assert!(after.split(";;").next().unwrap().contains(" lunch "));
}

#[test]
fn a_metric_with_two_meanings_is_warned_of_once() {
    let source = "!g. +!g <- .metric_set(rounds, 7); .metric_set(rounds, 8); .metric_add(w_count);
        .metric_sample(w, 1); .metric_sample(v, 1); .metric_add(v_max); .metric_add(v).";
    let run = crate::support::run_agent(source);
    let warned = run.stderr.lines().filter(|line| line.contains("two meanings"));
    let names: Vec<_> = warned.filter_map(|line| line.split('`').nth(1)).collect();
    assert_eq!(names, ["rounds", "w_count", "v_max"]);
}

#[test]
fn agents_that_share_a_table_of_facts_each_change_their_own() {
    let project = "[[agents]]\nsource = 'a.asl'\ntable = 'people.csv'\nfacts = ['friend.csv']\n";
    let source = "friend(x, y). !g.
        +!g : .my_name(Me) <- -friend(Me, _); .findall(A, friend(A, _), L); .print(L).";
    let files = [
        ("tertulia.toml", project),
        ("a.asl", source),
        ("people.csv", "name,age\nk1,1\nk2,2\nk3,3\n"),
        ("friend.csv", "a,b\nk1,k2\nk2,k3\nk3,k1\n"),
    ];
    let run = crate::support::run_with(&files, &["run", "."]);
    assert_eq!(run.said(), ["[x,k2,k3]", "[x,k1,k3]", "[x,k1,k2]"], "{}", run.stderr);
}

#[test]
fn a_model_cannot_spoil_its_own_figures() {
    for (figure, source, words) in [
        ("rich", "rich :- .metric(step, 1).", "cannot use `.metric`"),
        ("b", "+step <- .metric_add(step).", "counts the project's steps"),
    ] {
        let project = format!(
            "steps.count = 2\nmetrics.n = {{ count = '{figure}' }}\n[[agents]]\nsource = 'a.asl'"
        );
        let files = [("tertulia.toml", &*project), ("a.asl", source)];
        let run = crate::support::run_with(&files, &["run", "."]);
        assert!(run.status != 0 && run.stderr.contains(words), "{}", run.stderr);
    }
}

#[test]
fn a_crowd_is_heard_in_its_order_on_any_number_of_threads() {
    let host = "!ask. +!ask <- +heard(0); .broadcast(achieve, answer).
        @[atomic] +!here[source(Who)] : heard(N) & .concat(m, N + 1, Next) & .term2string(Who, Next)
           <- -+heard(N + 1); if (N + 1 == 40000) { .print(Who) }.";
    let member = "+!answer[source(Host)] <- +asked; .send(Host, achieve, here).";
    let project = "MAS crowd { agents: host; m #40000; }";
    let files = [("main.mas2j", project), ("host.asl", host), ("m.asl", member)];
    for threads in ["1", "2"] {
        let run = run_with(&files, &["run", "main.mas2j", "--threads", threads]);
        assert_eq!((&*run.stdout, &*run.stderr), ("[host] m40000\n", ""));
    }
}
