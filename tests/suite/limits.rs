//! Big programs work, and runaway ones end with the limit and the culprit named.

use crate::support::{Run, run_agent, run_with};

fn run_limited(source: &str, limit: &str) -> Run {
    run_with(&[("a.asl", source)], &["run", "a.asl", "--limit", limit])
}

#[track_caller]
fn assert_names(source: &str, limit: &str, culprit: &str) {
    let run = run_limited(source, limit);
    let (name, _) = limit.split_once('=').unwrap();
    assert_eq!(run.status, 1, "{}", run.stderr);
    assert!(run.stderr.contains(&format!("the limit `{name}` was hit")), "{}", run.stderr);
    assert!(run.stderr.contains(culprit), "{}", run.stderr);
}

#[test]
fn each_limit_names_itself_and_the_culprit() {
    assert_names(
        "p(X) :- p(Y) & X = Y + 1.\n!g. +!g <- ?p(_).",
        "rule_depth=1000",
        "the rule `p(X)` at a.asl:1",
    );
    assert_names(
        "p :- .range(_, 1, 1e9) & false.\n!g. +!g <- ?p.",
        "query_steps=1000",
        "the rule `p`",
    );
    assert_names("!g. +!g <- .findall(X, .range(X, 1, 1e9), _).", "variables=1000", ".findall");
    assert_names("!g. +!g <- !g; .print(back).", "goal_depth=1000", "+!g at a.asl:1");
    assert_names("!g. +!g <- !!g; .wait(never).", "intentions=1000", "+!g");
    assert_names("!g. +!g <- .send(a, achieve, [g, g, g]).", "events=1000", "+!g");
    assert_names("!g. +!g <- .send([a, a, a], tell, hi(1)); !g.", "mailbox=1000", "`hi(1)` from a");
    assert_names("!g(0). +!g(N) <- +seen(N); !g(N + 1).", "beliefs=1000", "seen/1");
    assert_names("!g. +!g <- .create_agent(kid); !g.", "agents=100", "kid");
    assert_names("!g. +!g <- while (true) { .clone(\"c\") }.", "agents=100", "a.asl:1:27");
    assert_names(
        "!g. +!g <- .create_agent(_, \"a.asl\").",
        "agents=100",
        "creating a_ag_2_by_99\n",
    );
    assert_names("!g(\"x\"). +!g(S) <- .concat(S, S, T); !g(T).", "size=1000", ".concat");
    assert_names(
        "!g. +!g <- .madem_allocations(t, [slot(a, [1,2,3]), slot(b, [1,2,3])], _).",
        "allocations=8",
        ".madem_allocations",
    );
}

#[test]
fn a_flood_of_events_points_at_its_sender() {
    let files = [
        ("a.asl", "!g. +!g <- while (true) { .send(b, achieve, x) }."),
        ("b.asl", "!g. @[atomic] +!g <- .wait(never). +!x."),
    ];
    let run = run_with(&files, &["run", "a.asl", "b.asl", "--limit", "events=50"]);
    assert!(run.stderr.contains("a sent it") && run.stderr.contains("--> a.asl:1"), "{run:?}");
}

#[test]
fn the_limits_on_source_hold_for_an_agents_own_file() {
    let fact = "deep(a(b(c))).";
    let manifest = "[[agents]]\nsource = 'a.asl'\n[limits]\nsource_size = 10";
    for (run, cause) in [
        (run_limited(fact, "source_size=10"), "`source_size` of 10 bytes"),
        (run_with(&[("a.asl", fact), ("tertulia.toml", manifest)], &["run", "."]), "of 10 bytes"),
        (run_limited(fact, "source_nesting=2"), "nested more than 2 deep"),
    ] {
        assert!(run.status == 2 && run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(run_limited(fact, "source_size=14").status, 0);
    assert_eq!(run_limited(fact, "source_nesting=3").status, 0);
}

#[test]
fn an_initial_belief_that_cannot_be_worked_out_is_pointed_at() {
    let run = run_agent("fine.\na(1 div 0).");
    assert!(run.status == 2 && run.stderr.contains("a.asl:2:1"), "{run:?}");
}

#[test]
fn a_file_that_includes_itself_as_it_runs_is_stopped() {
    let run = run_agent("!g. +!g <- .include(\"a.asl\").");
    assert!(run.status == 1 && run.stderr.contains("included 10000 times"), "{run:?}");
}

#[test]
fn text_that_is_too_deep_to_read_does_not_become_an_atom() {
    let text = format!("{}x{}", "f(".repeat(2001), ")".repeat(2001));
    let run = run_agent(&format!("!g. +!g <- .term2string(_, \"{text}\"); .print(read)."));
    assert!(run.stdout.is_empty() && run.stderr.contains("more than 2000 deep"), "{run:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_limited_too() {
    assert_names("!g([]). +!g(L) <- !g([f(L), L]).", "memory=100", "+!g");
}

#[test]
fn an_unknown_limit_is_refused_with_the_near_one() {
    let run = run_limited("", "goal_dept=5");
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("did you mean `goal_depth`?"), "{}", run.stderr);
}

#[test]
fn every_limit_is_documented() {
    let run = run_limited("", "no_such_thing_at_all=5");
    let (_, names) = run.stderr.split_once("the limits are ").unwrap();
    for name in names.trim().split(", ") {
        assert!(include_str!("../../docs/limits.md").contains(&format!("| `{name}` |")), "{name}");
    }
}

#[test]
fn rules_and_goals_recurse_deeply() {
    let run = run_agent(
        "depth(0, 0). depth(N, D) :- N > 0 & depth(N - 1, E) & D = E + 1.
         nested(0). nested(N) :- N > 0 & .findall(x, nested(N - 1), [_]) & not (not true).
         sum(0, 0). sum(N, N + S) :- N > 0 & sum(N - 1, S).
         !g.
         +!g <- ?depth(100000, D); ?nested(100000); ?sum(100000, S); !down(1000000, G); .print(D, \" \", S, \" \", G).
         +!down(0, 0).
         +!down(N, D) <- !down(N - 1, E); D = E + 1.",
    );
    assert_eq!(run.said(), ["100000 5000050000 1000000"], "{}", run.stderr);
}

#[test]
fn a_million_items_are_read_built_printed_unified_and_dropped() {
    let items = (1..=1_000_000).map(|item| item.to_string()).collect::<Vec<_>>().join(",");
    let run = run_agent(&format!(
        "big([{items}]). !g. +!g : big(L) <- .findall(X, .range(X, 1, 1000000), M); L = M; -big(_); .print(M)."
    ));
    assert!(run.said() == [format!("[{items}]")], "{}", run.stderr);
}

#[test]
fn deep_terms_need_no_deep_stack() {
    let run = run_agent(
        "!g.
         +!g <- !nest(200000, z, A); !nest(200000, z, B); A = B; A == B; !open(200000, C, End); End = z; C = A;
            +kept(A); ?kept(B); .term2string(C, Text); .print(.length(Text)).
         +!nest(0, T, T). +!nest(N, T, R) <- !nest(N - 1, s(T), R).
         +!open(0, E, E). +!open(N, s(T), E) <- !open(N - 1, T, E).",
    );
    assert_eq!(run.said(), ["600001"], "{}", run.stderr);
}

#[test]
fn a_blocked_agent_takes_many_messages() {
    let files = [
        (
            "a.asl",
            "!g. +!g <- for (.range(I, 1, 200000)) { .send(b, achieve, job(I)) }; .send(b, tell, go).",
        ),
        ("b.asl", "!g. @[atomic] +!g <- .wait(go). +!job(200000) <- .print(last). +!job(_)."),
    ];
    assert_eq!(run_with(&files, &["run", "a.asl", "b.asl"]).said(), ["last"]);
}

#[test]
fn many_intentions_wait_for_one_belief() {
    let run = run_agent(
        "!g. +!g <- for (.range(I, 1, 50000)) { !!job(I); -+sent(I) }; +go.
         +!job(I) <- .wait(go); if (I == 1) { .print(first) }.",
    );
    assert_eq!(run.said(), ["first"], "{}", run.stderr);
}

#[test]
fn tail_recursion_keeps_no_frames() {
    let source = "!g(0, _). +!g(1000, _) <- .print(done). +!g(N, X) <- X = f(_); if (true) { !g(N + 1, _) }.";
    assert_eq!(run_limited(source, "goal_depth=5").said(), ["done"]);
}

#[test]
fn a_term_that_grows_on_each_pass_is_stopped() {
    assert_names("!g([]). +!g(L) <- !g([a | L]).", "term_depth=1000", "a.asl:1");
    assert_names("l([]). !g. +!g : l(L) <- -+l([a | L]); !g.", "term_depth=1000", "a.asl:1");
    assert_names("!g(_). +!g(X) <- !g(f(X, X)).", "open_size=1000", "a.asl:1");
}

#[test]
fn endless_recursion_under_goal_conditions_is_stopped() {
    assert_names("!g. +!g <: false <- !g.", "goal_scopes=100", "+!g");
    assert_names("!g. +!g <: false <- !h. +!h <- !h; .print(back).", "goal_depth=100000", "+!h");
}

const PING_PONG: &str = "!m. +!m <- !a(500, R); .print(R).
    +!a(0, R) <- !last(R). +!a(N, R) <- !b(N, R). +!b(N, R) <- !a(N - 1, R).";

#[test]
fn goals_that_call_each_other_last_keep_few_frames() {
    let run = run_limited(&format!("{PING_PONG} +!last(done)."), "goal_depth=50");
    assert_eq!(run.said(), ["done"], "{}", run.stderr);
}

#[test]
fn a_goal_that_the_program_could_notice_keeps_its_frame() {
    for (rest, said) in [
        ("+!last(C) <- .count(.intend(b(_, _)), C).", "500"),
        ("all(C) :- .count(.intend(b(_, _)), C). +!last(C) : all(C).", "500"),
        ("+!last(_) <- .fail. -!b(N, N).", "1"),
        ("+!last(C) <- .intention(_, _, Stack, current); .length(Stack, C).", "1003"),
    ] {
        let source = format!("{PING_PONG} {rest}");
        assert_eq!(run_agent(&source).said(), [said], "{rest}");
    }
}
