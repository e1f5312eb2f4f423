//! The goal patterns. The counts of rounds are those of the first release, and must not change.

use crate::support::said_and_rounds;

/// Each case is a program that is asked for `!g`, what it says, and how many rounds it takes.
fn assert_runs(cases: &[(&str, &str, u64)]) {
    for &(plans, said, rounds) in cases {
        let source = format!("!m. +!m <- !g; .print(done). -!m[error(E)] <- .print(E). {plans}");
        assert_eq!(said_and_rounds(&[("a.asl", &source)]), (said.into(), rounds), "{plans}");
    }
}

#[test]
fn a_goal_that_is_believed_needs_no_plan() {
    assert_runs(&[
        ("g. { begin dg(g) } +!g <- .print(no). { end }", "done", 4),
        ("g. { begin ebdg(g) } +!g <- .print(no). { end }", "done", 5),
        ("{ begin mg(g) } +!g <- .print(no). { end }", "done", 4),
    ]);
}

#[test]
fn a_plan_that_ends_without_the_belief_fails_or_is_followed_by_another() {
    assert_runs(&[
        (
            "{ begin dg(g) } +!g : not a <- +a; .print(1). +!g <- .print(2); +g. { end }",
            "1 test_goal_failed",
            5,
        ),
        (
            "{ begin bdg(g) } +!g : not a <- +a; .print(1). +!g <- .print(2); +g. { end }",
            "1 2 done",
            9,
        ),
        (
            "{ begin bc(g) } +!g : not a <- +a; .print(1). +!g <- .print(2); +g. { end }",
            "1 2 done",
            9,
        ),
        (
            "{ begin bc(g, dg(g)) } +!g : not a <- +a; .print(1). +!g <- .print(2); +g. { end }",
            "1 test_goal_failed",
            5,
        ),
        ("{ begin ebdg(g) } +!g <- .print(1). +!g <- .print(2); +g. { end }", "1 2 done", 11),
    ]);
}

#[test]
fn a_goal_that_is_already_intended_succeeds_at_once() {
    assert_runs(&[
        (
            "!o. +!o <- .wait(1); !g; .print(second); +g. { begin dg(g) } +!g <- .wait(never). { end }",
            "second done",
            9,
        ),
        (
            "!o. +!o <- .wait(1); !g; .print(second); +g. { begin bc(g) } +!g <- .wait(never). { end }",
            "second done",
            9,
        ),
    ]);
}

#[test]
fn commitment_waits_for_an_applicable_plan() {
    assert_runs(&[
        (
            "!o. +!o <- .print(1); .print(2); +c. { begin dg(g) } +!g : c <- +g. { end }",
            "1 2 no_applicable",
            6,
        ),
        (
            "!o. +!o <- .print(1); .print(2); +c. { begin bdg(g) } +!g : c <- +g. { end }",
            "1 2 done",
            9,
        ),
        (
            "!o. +!o <- .print(1); .print(2); +c. { begin bc(g, dg(g)) } +!g : c <- +g. { end }",
            "1 2 done",
            10,
        ),
    ]);
}

#[test]
fn commitment_ends_with_the_failure_condition_or_the_motive() {
    assert_runs(&[
        (
            "!o. +!o <- .wait(1); +f. { begin smc(g, f) } +!g <- .wait(never). { end }",
            "ia_failed",
            7,
        ),
        (
            "!o. +!o <- .wait(1); +f. { begin omc(g, f, k) } +!g <- .wait(never). { end }",
            "ia_failed",
            7,
        ),
        ("k. !o. +!o <- .wait(1); -k. { begin rc(g, k) } +!g <- .wait(never). { end }", "done", 6),
        (
            "k. !o. +!o <- .wait(1); -k. { begin omc(g, f, k) } +!g <- .wait(never). { end }",
            "done",
            6,
        ),
        ("f. { begin smc(g, f) } +!g <- .print(once). { end }", "once ia_failed", 6),
    ]);
}

#[test]
fn exclusive_plans_are_fresh_again_once_the_goal_is_reached() {
    assert_runs(&[(
        "!o. +!o <- .wait(1); -g; !g. { begin ebdg(g) } +!g <- .print(1). +!g <- .print(2); +g. { end }",
        "1 2 done 1 2",
        24,
    )]);
}

#[test]
fn a_maintained_goal_is_restored_by_its_base_pattern() {
    assert_runs(&[
        (
            "!o. +!o <- .wait(1); -g; .print(restored). { begin mg(g) } +!g : not a <- +a; .print(1). +!g <- .print(2); +g. { end }",
            "done 1 2 restored",
            15,
        ),
        (
            "!o. +!o <- .wait(1); -g; .print(restored). { begin mg(g, bdg(g)) } +!g : not a <- +a; .print(1). +!g <- .print(2); +g. { end }",
            "done 1 2 restored",
            15,
        ),
    ]);
}

#[test]
fn other_plans_in_the_block_are_unchanged_and_its_handlers_come_first() {
    assert_runs(&[(
        "{ begin bdg(g) } +!g <- !g(1); .fail. +!g(_) <- .print(other). -!g <- .print(handled). { end }",
        "other handled done",
        6,
    )]);
}

#[test]
fn the_goal_shares_named_variables_and_ignores_annotations() {
    assert_runs(&[
        ("h(1). +!g <- !h(2). { begin dg(h(X)) } +!h(N) <- .print(N); +h(N). { end }", "2 done", 7),
        ("h(1). +!g <- !h(2). { begin dg(h(_)) } +!h(N) <- .print(N); +h(N). { end }", "done", 5),
        (
            "h(1). +!g <- !h(2). { begin dg(h(X)[a]) } +!h(N) <- .print(N); +h(N). { end }",
            "2 done",
            7,
        ),
    ]);
}

#[test]
fn a_pattern_works_in_a_namespace() {
    assert_runs(&[
        (
            "+!g <- !n::h. { begin namespace(n) } { begin bc(h) } +!h : not a <- +a; .print(1). +!h <- +h; .print(no). { end } { end }",
            "1 done",
            9,
        ),
        (
            "+!g <- !n::h. { begin namespace(n) } { begin ebdg(h) } +!h : not a <- +a; .print(1). +!h <- +h; .print(no). { end } { end }",
            "1 done",
            12,
        ),
    ]);
}

#[test]
fn sequenced_goals_run_one_at_a_time_even_after_a_failure() {
    assert_runs(&[
        (
            r#"+!g <- ++o(1); .wait(1); ++o(0); ++o(2). { begin sga("+o(N)", "N > 0", c(N)) } { end } +!c(N) <- .print(start(N)); .wait(9); .print(stop(N))."#,
            "start(1) done stop(1) start(2) stop(2)",
            23,
        ),
        (
            r#"+!g <- ++o(1); .wait(1); ++o(0); ++o(2). { begin sga("+o(N)", "N > 0", c(N)) } { end } +!c(N) <- .print(start(N)); .wait(9); .print(stop(N)); .fail."#,
            "start(1) done stop(1) start(2) stop(2)",
            25,
        ),
    ]);
}
