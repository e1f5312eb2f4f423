//! The default plans for messages. The counts of rounds are those of the first release, and must
//! not change.

use crate::support::said_and_rounds;

/// Each case is the steps of `a`, the program of `b`, what they say, and how many rounds it takes.
fn assert_exchanges(cases: &[(&str, &str, &str, u64)]) {
    for &(steps, receiver, said, rounds) in cases {
        let sender = format!("!m. +!m <- {steps}.");
        let outcome = said_and_rounds(&[("a.asl", &sender), ("b.asl", receiver)]);
        assert_eq!(outcome, (said.into(), rounds), "{steps} to {receiver}");
    }
}

#[test]
fn ask_one_is_answered_from_the_beliefs() {
    assert_exchanges(&[
        (".send(b, askOne, v(_), N::A); .print(N::A)", "v(1)[k]. v(2).", "v(1)[k,source(b)]", 3),
        (
            ".send(b, askOne, v(_)[k], N::A); .print(N::A)",
            "v(1). v(2)[j, k].",
            "v(2)[j,k,source(b)]",
            3,
        ),
        (
            ".send(b, askOne, n::v(_), N::A); .print(N::A)",
            "v(1). n::v(2).",
            "n::v(2)[source(b)]",
            3,
        ),
        (".send(b, askOne, v(_), N::A); .print(N::A)", "v(X) :- X = 3.", "v(3)[source(b)]", 3),
    ]);
}

#[test]
fn ask_one_falls_back_on_a_test_goal() {
    assert_exchanges(&[
        (".send(b, askOne, v(_), N::A); .print(N::A)", "+?v(S)[source(S)].", "v(a)[source(b)]", 6),
        (".send(b, askOne, n::v(_), N::A); .print(N::A)", "+?n::v(1).", "n::v(1)[source(b)]", 6),
        (
            ".send(b, askOne, v(_), N::A); .print(N::A)",
            "+?v(_) <- .fail. -?v(2).",
            "v(2)[source(b)]",
            7,
        ),
        (
            "+u(7); .send(b, askOne, v(_), N::A); .print(N::A)",
            "+?v(X) <- .send(a, askOne, u(X), u(X)).",
            "v(7)[source(b)]",
            8,
        ),
    ]);
}

#[test]
fn ask_one_without_an_answer_gives_false() {
    assert_exchanges(&[
        (".send(b, askOne, v(_), N::A); .print(N::A)", "", "false", 5),
        (".send(b, askOne, n::v(_), N::A); .print(N::A)", "v(1).", "false", 5),
        (".send(b, askOne, v(_), N::A); .print(N::A)", "+?v(_) <- .fail.", "false", 6),
        (".send(b, askOne, 3, N::A); .print(N::A)", "", "false", 5),
    ]);
}

#[test]
fn ask_all_lists_beliefs_and_runs_no_plan() {
    assert_exchanges(&[
        (
            ".send(b, askAll, v(_), N::A); .print(N::A)",
            "v(1)[k]. v(2).",
            "[v(1)[k,source(b)],v(2)[source(b)]]",
            4,
        ),
        (
            ".send(b, askAll, n::v(_), N::A); .print(N::A)",
            "v(1). n::v(2).",
            "[n::v(2)[source(b)]]",
            4,
        ),
        (".send(b, askAll, v(_), N::A); .print(N::A)", "+?v(1).", "[]", 4),
    ]);
}

#[test]
fn know_how_belongs_to_its_teacher() {
    assert_exchanges(&[
        (
            ".send(b, askHow, { +!g }, N::A); .print(N::A)",
            "@l +!g. +!h.",
            "[{ @l[source(b)] +!g }]",
            4,
        ),
        (".send(b, askHow, { +!g }, N::A); .print(N::A)", "", "[]", 4),
        (
            ".send(b, tellHow, { @l[source(z)] +!g }); .send(b, askHow, { +!g }, N::A); .print(N::A)",
            "",
            "[{ @l[source(b)] +!g }]",
            5,
        ),
        (
            ".send(b, tellHow, { @l[source(z)] +!g }); .send(b, achieve, show)",
            "+!show <- .plan_label(Plan, l); .print(Plan).",
            "{ @l[source(a)] +!g }",
            4,
        ),
        (
            ".send(b, tellHow, { @l +!g }); .send(b, untellHow, [l, own]); .send(b, askHow, { +!g }, N::A); .print(N::A)",
            "@own +!g <- .print(own).",
            "[{ @own[source(b)] +!g <- .print(own) }]",
            6,
        ),
    ]);
}

#[test]
fn a_busy_agent_learns_a_plan_before_it_reads_the_next_message() {
    assert_exchanges(&[(
        ".send(b, tellHow, { +!g <- .print(used) }); .send(b, achieve, g)",
        "!t. !t. !t. +!t <- +a; -a; +a; -a.",
        "used",
        16,
    )]);
}

#[test]
fn unachieve_drops_the_goal_in_its_namespace() {
    assert_exchanges(&[
        (
            ".wait(1); .send(b, unachieve, g)",
            "!g. !n::g. +!g <- .wait(9); .print(plain). +!n::g <- .wait(9); .print(spaced).",
            "spaced",
            5,
        ),
        (
            ".wait(1); .send(b, unachieve, n::g)",
            "!g. !n::g. +!g <- .wait(9); .print(plain). +!n::g <- .wait(9); .print(spaced).",
            "plain",
            5,
        ),
    ]);
}
