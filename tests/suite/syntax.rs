//! Source text that is odd, long or deep, goal patterns, and plans as terms.

use crate::support::{run_agent, run_with};

const LONG: usize = 5000;

#[test]
fn accented_names_and_odd_spaces_load() {
    let run = run_agent("año(2).\u{a0}!ir.\n+!ir : año(Él)\u{a0}<- .print(Él, 名前).// end");
    assert_eq!((run.said(), run.stderr.as_str()), (vec!["2名前"], ""));
}

#[test]
fn steps_without_semicolons_run() {
    let run = run_agent("!g.\n+!g <- X = 1\n  + 2\n  +b(X)\n  -+b(X + 1)\n  ?b(Y) .print(Y).");
    assert_eq!(run.said(), ["4"]);
    assert_eq!(run.stderr.matches("missing `;`").count(), 4);
}

#[test]
fn long_lists_sums_conjunctions_and_bodies_run() {
    let run = run_agent(&format!(
        "!g(1). +!g(N) : {}true <- {}.print(.length([{}N]), \" \", {}N).",
        "N > 0 & ".repeat(LONG),
        "N = 1; ".repeat(LONG),
        "N, ".repeat(LONG),
        "N + ".repeat(LONG),
    ));
    assert_eq!(run.said(), ["5001 5001"], "{}", run.stderr);
}

#[test]
fn nesting_has_an_adjustable_limit() {
    let source =
        format!("a({}1{}). !g. +!g : a(_) <- .print(ok).", "f(".repeat(3000), ")".repeat(3000));
    let refused = run_agent(&source);
    assert_eq!(refused.status, 2);
    assert!(refused.stderr.contains("nested more than 2000 deep"), "{}", refused.stderr);
    let run = run_with(&[("a.asl", &source)], &["run", "a.asl", "--limit", "source_nesting=3001"]);
    assert_eq!(run.said(), ["ok"], "{}", run.stderr);
}

#[test]
fn nesting_too_deep_for_any_stack_is_an_error() {
    let source = format!("a({}{}).", "[".repeat(300_000), "]".repeat(300_000));
    let run =
        run_with(&[("a.asl", &source)], &["run", "a.asl", "--limit", "source_nesting=400000"]);
    assert_eq!(run.status, 2);
    assert!(run.stderr.contains("no memory for brackets nested 300001 deep"));
}

/// Each of these took twice as long for each further level, when an alternative read it again.
#[test]
fn a_mistake_deep_inside_is_found_at_once() {
    for opening in ["({", "a + {", "f({", "{ +b(", "if (a) {"] {
        let run = run_agent(&format!("+!g <- {} , .", opening.repeat(200)));
        assert_eq!(run.status, 2, "{opening}");
    }
}

#[test]
fn reports_and_includes_are_bounded() {
    let run = run_agent(&"p(1)\n".repeat(LONG));
    assert_eq!(run.stderr.matches("error: ").count(), 100);
    assert!(
        run_agent(&"{ begin dg(g) } +!g.\n".repeat(100)).stderr.contains("blocks nest more than")
    );

    for (length, copies, message) in
        [(70, 1, "nest more than 64"), (40, 2, "more than 10000 files")]
    {
        let file = |n: usize| {
            let include = format!("{{ include(\"f{}.asl\") }}", n + 1);
            (format!("f{n}.asl"), include.repeat(if n < length { copies } else { 0 }))
        };
        let files: Vec<_> = (0..=length).map(file).collect();
        let files: Vec<_> =
            files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        assert!(run_with(&files, &["check", "f0.asl"]).stderr.contains(message), "{message}");
    }
}

#[test]
fn each_inclusion_has_its_own_local_namespace() {
    let counter =
        "{ namespace(own, local) } own::n(0). +!up : own::n(N) <- -+own::n(N + 1); .print(N + 1).";
    let main =
        "{ include(\"c.asl\", a) } { include(\"c.asl\", b) } !g. +!g <- !a::up; !a::up; !b::up.";
    assert_eq!(
        run_with(&[("m.asl", main), ("c.asl", counter)], &["run", "m.asl"]).said(),
        ["1", "2", "1"]
    );
}

#[test]
fn committed_goals_try_their_plans_again() {
    for pattern in ["bdg(open)", "bc(open)", "bc(open, bdg(open))", "rc(open, keen)"] {
        let run = run_agent(&format!(
            "tries(0). keen. !g. +!g <- !open; ?tries(N); .print(N).
             {{ begin {pattern} }}
             +!open : tries(N) <- -+tries(N + 1); N >= 2; +open.
             {{ end }}"
        ));
        assert_eq!(run.said(), ["3"], "{pattern}: {}", run.stderr);
    }
}

#[test]
fn a_single_minded_goal_fails_when_it_becomes_impossible() {
    for pattern in ["smc(open, jammed)", "omc(open, jammed, keen)"] {
        let run = run_agent(&format!(
            "keen. !g. !jam. +!jam <- .wait(50); +jammed.
             +!g <- !open; .print(opened). -!g <- .print(failed).
             {{ begin {pattern} }} +!open <- .wait(20). +!unused <- +open. {{ end }}"
        ));
        assert_eq!(run.said(), ["failed"], "{pattern}: {}", run.stderr);
    }
}

#[test]
fn unlabelled_plans_travel_between_agents() {
    let asker = "!g. +!g <- .send(b, askHow, {+!h}); .send(b, askHow, {+!h}); .wait(50); !h;
                            .relevant_plans({+!h}, Plans); .print(.length(Plans)).";
    let files = [("a.asl", asker), ("b.asl", "+!h <- .print(taught).")];
    let run = run_with(&files, &["run", "a.asl", "b.asl"]);
    assert_eq!((run.said(), run.stderr.as_str()), (vec!["taught", "1"], ""));
}
