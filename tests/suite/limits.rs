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
    assert_names("!g(\"x\"). +!g(S) <- .concat(S, S, T); !g(T).", "size=1000", ".concat");
    assert_names(
        "!g. +!g <- .madem_allocations(t, [slot(a, [1,2,3]), slot(b, [1,2,3])], _).",
        "allocations=8",
        ".madem_allocations",
    );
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
