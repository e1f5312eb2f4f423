//! `:why`, always after the fact.

use super::{assert_in_order, debug, repl_in};
use crate::support::folder_with;

#[test]
fn a_goal_shows_each_earlier_plan_with_the_condition_that_failed() {
    let source = "open. stock(tea, 0). !serve(tea).
+!serve(coffee).
+!serve(X) : open & stock(X, N) & N > 0 <- true.
+!serve(X) : not open.
+!serve(X) <- -open.
+!serve(_).";
    let expected = [
        "passed over: +!serve(coffee)",
        "trigger does not match",
        "a.asl:3",
        "0 > 0 is false, with X = tea, N = 0",
        "since open holds",
        "chosen: +!serve(X) at a.asl:5",
        "1 later plan",
        "as an initial goal",
    ];
    assert_in_order(&debug(&[("a.asl", source)], ":run\n:why !serve(tea)").stdout, &expected);
}

#[test]
fn a_belief_shows_its_coming_its_going_or_its_proof() {
    let source = "par(a, b). par(b, c). !g.
anc(X, Y) :- par(X, Y).
anc(X, Z) :- par(X, Y) & anc(Y, Z).
+!g <- +lit;
  -par(a, b).";
    let script = ":why anc(a, c)\n:run\n:why lit\n:why par(a, b)\n:why par(b, c)\n:why anc(a, c)";
    let expected = [
        "anc(a,c) follows by the rule at a.asl:3",
        "anc(b,c) follows by the rule at a.asl:2",
        "since round 1",
        "a.asl:4",
        "went from a",
        "a.asl:5",
        "it is an initial belief",
        "par(a,c) is false",
    ];
    assert_in_order(&debug(&[("a.asl", source)], script).stdout, &expected);
}

#[test]
fn an_action_is_traced_across_agents_and_equal_events_are_kept_apart() {
    let files = [
        (
            "a.asl",
            "!first. !second.\n+!first <- .send(b, achieve, go).\n+!second <- .send(b, achieve, go).",
        ),
        ("b.asl", "+!go <- !!work. +!work <- .print(done)."),
    ];
    let stdout = debug(&files, ":run\n:why .print(done)").stdout;
    assert_in_order(
        &stdout,
        &["b does .print(done)", "!!work", "achieve go from a", "a.asl:3", "+!second"],
    );
    assert!(!stdout.contains("+!first"), "{stdout}");
}

#[test]
fn a_decision_shows_bids_welfare_margin_and_the_other_functions() {
    let run = repl_in(
        folder_with(&[]).path(),
        &["--example", "lunch"],
        ":break decision\n:run\n:why decision",
    );
    let expected = [
        "decision 1 of ana",
        "view taste, weight 1",
        "ana",
        "dara",
        "welfare",
        "pizzeria",
        "2.8",
        "canteen   2.95 x 0.5 = 1.475",
        "winner: pizzeria",
        "margin:",
        "ties: none",
        "egalitarian  canteen",
        "elitist",
        "sushi_bar",
        "nash",
        "curry_house",
        ".madem_decide",
    ];
    assert_in_order(&run.stdout, &expected);
}

#[test]
fn a_decision_says_which_rule_broke_a_tie_and_how_a_margin_is_weighted() {
    for (bids, line) in [
        ("bid(a, y, 1). bid(b, x, 1).", "ties: x; the first listed view wins"),
        ("bid(a, y, 1). bid(a, x, 1).", "ties: y; the first listed wins"),
        ("bid(a, x, 1). bid(a, y, 0.75).", "margin: 0.25 x 0.5 = 0.125 over y (view a)"),
    ] {
        let source = format!(
            "{bids} utility(V, _, O, U) :- bid(V, O, U). !go. +!go <-
            .set_weights(utility, [a(0.5), b(0.5)]); .madem_decide([x, y], [me], [a, b], _)."
        );
        let folder = folder_with(&[("me.asl", &source)]);
        let run = repl_in(folder.path(), &["me.asl"], ":run\n:why decision");
        assert!(run.stdout.contains(line), "{}", run.stdout);
    }
}

#[test]
fn a_percept_is_traced_to_the_world() {
    let script = ":run 5s\n:why action\n:world";
    let run = repl_in(folder_with(&[]).path(), &["--example", "bar"], script);
    assert_in_order(
        &run.stdout,
        &["asks the world for", "as a percept from the world", "objects:"],
    );
}

#[test]
fn a_loop_shows_its_first_and_last_turn_even_between_agents() {
    let files = [
        ("a.asl", "!p(0).\n+!p(9) <- .print(end).\n+!p(N) <- .send(b, achieve, q(N + 1))."),
        ("b.asl", "+!q(N) <- .send(a, achieve, p(N))."),
    ];
    let stdout = debug(&files, ":run\n:why .print").stdout;
    assert_in_order(&stdout, &["q(9)", "which repeat those shown", "q(1)", "as an initial goal"]);
    assert!(stdout.lines().count() < 20, "{stdout}");
}

#[test]
fn what_never_happened_is_said_plainly() {
    let stdout =
        debug(&[("a.asl", "!g(1). +!g(_).")], ":run\n:why decision\n:why !h\n:why g(1)").stdout;
    let expected = ["there was no decision between", "no event +!h between", "`:why !g(1)`"];
    assert_in_order(&stdout, &expected);
}
