//! Jason's behaviour that a conformance case cannot hold: whole outputs, warnings and idle ends.

use tertulia::Random;

use crate::support::{run_agent, run_with};

#[test]
fn a_suspended_atomic_intention_blocks_its_agent_and_is_reported() {
    for suspension in [".suspend", ".suspend(count)", "!nap"] {
        let run = run_agent(&format!(
            "!count. !interrupt.
             @[atomic] +!count <- .print(counting); {suspension}; .print(counted).
             +!nap <- .suspend.
             +!interrupt <- .wait(100); .print(interrupting); .resume(count)."
        ));
        assert_eq!(run.said(), ["counting"], "{suspension}");
        assert!(run.stderr.contains("a is deadlocked: an atomic intention is"), "{}", run.stderr);
    }
}

#[test]
fn a_deadline_ends_the_suspension_of_an_atomic_intention() {
    let run = run_agent(
        "!main. !other.
         +!main <- !nap[hard_deadline(100)]; .print(on).
         @[atomic] +!nap <- .suspend.
         -!nap <- .print(late).
         +!other <- .wait(50); .print(other).",
    );
    assert_eq!((run.said(), &*run.stderr), (vec!["late", "on", "other"], ""));
}

#[test]
fn an_agent_with_nothing_to_do_falls_asleep_at_once() {
    let porter = "+jag_sleeping <- .print(asleep). +jag_awaking <- .print(awake).";
    let boss = r#"!main. +!main <- .wait(10); .send(porter, tell, unheeded);
        .wait(10); .create_agent(helper, "porter.asl")."#;
    let files = [("porter.asl", porter), ("boss.asl", boss)];
    assert_eq!(
        run_with(&files, &["run", "porter.asl", "boss.asl"]).stdout,
        "[porter] asleep\n[porter] awake\n[porter] asleep\n[helper] asleep\n"
    );
}

#[test]
fn an_agent_at_verbosity_0_prints_bare_text() {
    let meter = r#"!main. +!main <- .print("A", 1); .print("B"); .println("C"); .printf("D%s", a);
        .puts("hidden"); .log(info, "hidden"); .log(warning, "E"); .verbose(1); .print("F")."#;
    let own = meter.replace("<- ", "<- .verbose(0); ");
    let files = [
        ("meter.asl", meter),
        ("own/meter.asl", &own),
        ("main.mas2j", "MAS m { agents: meter [verbose=0]; }"),
        ("main.jcm", "mas m { agent meter : meter.asl { verbose: 0 } }"),
    ];
    for program in ["main.mas2j", "main.jcm", "own/meter.asl"] {
        let run = run_with(&files, &["run", program]);
        assert_eq!(run.stdout, "A1BC\nDa\n[meter] E\n[meter] F\n", "{program}: {}", run.stderr);
    }
}

#[test]
fn bare_text_comes_back_from_the_tests_of_several_files() {
    let test = "@[test] +!draws <- .verbose(0); .print(sun); .println(rise).";
    let run = run_with(&[("a.asl", test), ("b.asl", test)], &["test", "--show-output", "."]);
    assert_eq!(run.stdout.matches("sun").count(), 2, "{run:?}");
    assert_eq!(run.stdout.matches("rise").count(), 2, "{run:?}");
}

#[test]
fn refusing_endless_options_meets_a_limit() {
    let source = "select__option(_, _, { @_ +!main : _ <- _ }, _). !main.
        +!main <- !choose. +!choose : .random(_, 0).";
    let run = run_with(&[("a.asl", source)], &["run", "a.asl", "--limit", "query_steps=500"]);
    assert!(run.status != 0 && run.stderr.contains("query_steps"), "{run:?}");
}

#[test]
fn a_watched_tail_call_still_runs_in_constant_space() {
    let source = "!main. +!main <- !count(0, R); .print(R).
        +!count(N, R) : N < 300 <- !count(N + 1, R). +!count(N, N).
        ^!count(_, _)[state(dropped)].";
    let limits = ["--limit", "goal_depth=10", "--limit", "variables=100"];
    let run = run_with(&[("a.asl", source)], &[&["run", "a.asl"], &limits[..]].concat());
    assert_eq!(run.said(), ["300"], "{}", run.stderr);
}

#[test]
fn any_regular_expression_matches_in_place_or_is_refused() {
    const PIECES: &str = r"a é ( ) (?i) (?x) (?iu: (?< (?<= [ [^ ] - && ^ $ . * + { {2} } | # > \b \Q
        \E \p \p{ \P{L} \x \x{ \u00 \0 \1 \k< \cé \R \Z \w";
    let pieces: Vec<_> = PIECES.split_whitespace().collect();
    let mut random = Random::new(0, "regex");
    let mut source = String::from(
        r#"+!try(Pattern) <- .replace("aé\n-A", Pattern, "$0", Same); Same == "aé\n-A"; .print(same).
           -!try(_)[error(E)] <- .print(E)."#,
    );
    for _ in 0..400 {
        let pattern: String =
            (0..1 + random.below(5)).map(|_| pieces[random.below(pieces.len())]).collect();
        source += &format!("\n!try(\"{pattern}\").");
    }
    let run = run_agent(&source);
    let count = |outcome| run.said().iter().filter(|line| **line == outcome).count();
    assert!(count("same") > 50, "{run:?}");
    assert_eq!(count("same") + count("wrong_arguments"), 400, "{run:?}");
}
