//! Where Jason has a bug or an accident, and Tertulia does the reasonable thing.

use crate::support::run_agent;

/// Runs `body` as a goal whose failure prints its error.
fn outcome(body: &str, plans: &str) -> String {
    let run = run_agent(&format!("!t. +!t <- {body}. -!t[error(E)] <- .print(E). {plans}"));
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.said().join(" / ")
}

#[test]
fn bad_arithmetic_fails_the_step() {
    for body in ["X = 1 div 0", "X = a; Y = X + 1", "X = a; Y = math.abs(X)", "X = math.max([])"] {
        assert_eq!(outcome(body, ""), "arithmetic_error", "{body}");
    }
    assert_eq!(outcome(".print(3000000000 div 1)", ""), "3000000000");
    assert_eq!(outcome("not_a_number", "").as_str(), "action_failed");
    assert_eq!(
        outcome("if (0/0 <= 1 | 0/0 >= 1) { .print(holds) } else { .print(neither) }", ""),
        "neither"
    );
}

#[test]
fn failed_conditions_leave_no_bindings() {
    assert_eq!(
        outcome("if (X = 1 & false) { } ?not (Y = 1 & false); X = 2; Y = 3; .print(X, Y)", ""),
        "23"
    );
}

#[test]
fn variables_keep_their_sharing() {
    assert_eq!(outcome("X = Y; X == Y; .print(same)", ""), "same");
    assert_eq!(outcome("!mk(A, B); B = 1; .print(A)", "+!mk(f(V), V)."), "f(1)");
    assert_eq!(outcome("+b(V); V = 3; ?b(4); .print(fresh)", ""), "fresh");
    assert_eq!(
        outcome(
            "!open(3, L, T); T = [end]; .print(L)",
            "+!open(0, T, T). +!open(N, [N|R], T) <- !open(N-1, R, T)."
        ),
        "[3,2,1,end]"
    );
}

#[test]
fn cyclic_terms_do_not_unify() {
    assert_eq!(outcome("X = f(X)", ""), "constraint_failed");
    assert_eq!(outcome("f(X, Y) = f(g(Y), g(X))", ""), "constraint_failed");
    assert_eq!(outcome("?p(X, X)", "p(Y, f(Y))."), "test_goal_failed");
    assert_eq!(outcome("?p(X, X)", "p(f(Y), Y)."), "test_goal_failed");
    assert_eq!(outcome("!p(X, f(X))", "+!p(Y, Y)."), "no_applicable");
}

#[test]
fn a_failing_handler_goes_to_the_next_goal_down() {
    let plans = "+!mid <- !missing. -!missing <- .fail. -!mid <- .print(mid).";
    assert_eq!(outcome("!mid; .print(on)", plans), "mid / on");
    assert_eq!(
        outcome("!call(_); .print(on)", "+!call(G) <- !G. -!call(_) <- .print(caught)."),
        "caught / on"
    );
}

#[test]
fn an_empty_body_does_nothing() {
    assert_eq!(outcome("B = {}; B; .print(on)", ""), "on");
}

#[test]
fn forks_end_all_their_branches() {
    assert_eq!(outcome(".fail ||| .fail", ""), "ia_failed");
    let slow = "+!slow(N) <- .wait(100); .print(N).";
    assert_eq!(
        outcome("(!slow(a) |&| !slow(b)) ||| .print(c); .print(rest); .wait(500)", slow),
        "c / rest"
    );
}

#[test]
fn a_spawned_goal_can_miss_its_deadline() {
    let plans = "+!g <- .wait(100). -!g[error(E)] <- .print(E).";
    assert_eq!(outcome("!!g[hard_deadline(10)]", plans), "deadline_reached");
}

#[test]
fn the_handler_of_an_atomic_plan_is_atomic_too() {
    let plans = "@[atomic] +!g <- !!other; .fail. -!g <- .print(1); .print(2); .print(3). +!other <- .print(other).";
    assert_eq!(outcome("!g", plans), "1 / 2 / 3 / other");
}

#[test]
fn the_last_of_two_equal_initial_beliefs_keeps_its_place() {
    assert_eq!(outcome(".findall(X, p(X), L); .print(L)", "p(1). p(2). p(1)."), "[2,1]");
}

#[test]
fn failures_that_jason_loses_are_handled() {
    assert_eq!(outcome(".print(a) ||| .wait(10); .fail", ""), "a / ia_failed");
    assert_eq!(outcome("+b", "+b <- .fail. -b <- .print(gone)."), "ia_failed");
}

#[test]
fn a_plan_that_ends_with_an_unanswered_change_takes_a_step_to_end() {
    let run = run_agent(
        "!tick. !work.
         +!tick <- .print(1); .print(2); .print(3); .print(4); .print(5); .print(6); .print(7).
         +!work <- .print(a); !sub; .print(b).
         +!sub <- +x.",
    );
    assert_eq!(run.said().join(" "), "1 2 a 3 4 5 6 b 7");
}

#[test]
fn counting_works_out_the_functions_in_its_query() {
    let clauses = r#"{ register_function("twice", 1, "double") } double(X, 2 * X). p(2). q(a). q(b).
        +!count <- .count(p(twice(1)), N); .count(p(.count(q(_))), M); .print(N, M)."#;
    assert_eq!(outcome("!count", clauses), "11");
}

#[test]
fn a_query_inside_a_step_cannot_wait_or_raise_annotations() {
    for rule in ["r :- .send(self, askOne, p(X), A).", "r :- .wait(p(X)).", "r :- .wait(5)."] {
        assert_eq!(outcome(".count(r, _)", rule), "internal_action", "{rule}");
    }
    assert_eq!(outcome(".count(r, N); .print(N)", "r :- .fail(e(X, Y, Z))."), "0");
    assert_eq!(outcome("Step = { .wait(5) }; Step; .print(waited)", ""), "waited");
}

#[test]
fn a_rule_that_the_planner_reads_cannot_clone_or_plan_for_ever() {
    let cloning = r#"operator(go, [], [there], []) :- .my_name(a) & .clone("c")."#;
    assert_eq!(outcome("planner.solve([there], _)", cloning), "internal_action");
    let run = run_agent(
        "operator(go, [here], [there], []). here :- planner.solve([there], _).
         !g. +!g <- planner.solve([there], _).",
    );
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("more than 32 deep"), "{}", run.stderr);
}

#[test]
fn in_a_context_the_goal_is_desired_and_not_yet_intended() {
    let plans = "+!k(X) : X < 3 & .findall(D, .desire(k(D)), Ds) & .findall(I, .intend(k(I)), Is)
        <- .print(Ds, Is); !k(X + 1). +!k(_).";
    assert_eq!(outcome("!k(1)", plans), "[1][] / [2,1][1]");
}

#[test]
fn a_sub_plan_can_fail_its_own_goal() {
    let run = run_agent(
        "!g. !h. +!h <- .wait(10); ++e. -!g <- .print(handled).
         +!g <- .wait(100). { +e <- .fail_goal(g); .print(after). }",
    );
    assert_eq!((run.said(), &*run.stderr), (vec!["handled"], ""));
}

#[test]
fn what_a_utility_rule_drops_is_its_own_agents() {
    let run = run_agent(
        "utility(v, _, _, 1) :- .drop_intention(nap). !nap. !g.
         +!nap <- .wait(50); .print(woke).
         +!g <- .wait(1); .clone(\"b\"); .madem_decide([x], [a], [v], _).",
    );
    assert_eq!(run.stdout, "[b] woke\n", "{}", run.stderr);
}

#[test]
fn a_context_that_posts_its_own_event_does_not_hold_up_the_cycle() {
    let plans = "+b : .signal({ +b }) & false.";
    assert_eq!(outcome(".signal({ +b }); .print(on); .stopMAS", plans), "on");
}

#[test]
fn a_goal_is_intended_until_its_failure_has_been_handled() {
    let plans = "+!outer <- !g(1); .print(after). +!g(_) <- .fail.
        -!g(N) : .intend(g(N)) <- .wait(10); .print(handled).";
    for (steps, said) in [
        (".intend(g(N)[|Marks]); .print(N, Marks)", "1[source(self)] / handled / after"),
        (".drop_desire(g(_)); .print(dropped)", "dropped"),
        (".succeed_goal(g(1))", "after"),
        (".suspend(g(1)); .wait(20); .print(first); .resume(g(1))", "first / handled / after"),
    ] {
        assert_eq!(outcome(&format!("!!outer; .wait(5); {steps}"), plans), said, "{steps}");
    }
    let failed = "+!g <- .fail_goal(g). -!g <- .eval(Is, .desire(g)); .print(Is).";
    assert_eq!(outcome("!g", failed), "false");
    assert_eq!(outcome("!none", "-!none <- .eval(Is, .intend(none)); .print(Is)."), "false");
}

#[test]
fn done_in_a_sub_plan_for_a_belief_ends_the_enclosing_goal() {
    let plans = "+!outer(N) <- !serve(N); .print(served, N).
        +!serve(N) <: false <- true. { +quit(N) <- !leave; .print(never). +!leave <- .done. }";
    let steps =
        "!!outer(1); !!outer(2); .wait(1); ++quit(2); .wait(1); .intend(serve(N)); .print(N)";
    assert_eq!(outcome(steps, plans), "served2 / 1");
}

#[test]
fn a_belief_sub_plan_starts_after_the_outer_plan_and_ends_with_its_goal() {
    let plans = "+ping <- .print(outer).
        +!g <: stop <- true. { +ping <- .print(inner); .wait(10); .print(late). }";
    assert_eq!(outcome("!!g; .wait(1); ++ping; .wait(1); +stop", plans), "outer / inner");
}

#[test]
fn nested_sub_plans_see_every_enclosing_trigger() {
    let plans = "+!g(N) <- !a(2). { +!a(M) <- !b. { +!b <- .print(N, M). } }";
    assert_eq!(outcome("!g(1)", plans), "12");
}

#[test]
fn a_wait_ends_on_any_change_that_bears_on_it() {
    let plans = "n(0). busy. high :- n(N) & N > 1.
        +!w(Name, Condition) <- .wait(Condition); .print(Name).";
    let steps = "!!w(rule, high); !!w(fact, n(N) & N > 0); !!w(gone, not busy); !!w(event, {+n(2)});
        !!w(source, n(_)[source(bo)]); .set.create(S); !!w(set, .member(a, S)); .wait(1);
        -+n(1); .wait(1); -+n(2); .wait(1); +n(2)[source(bo)]; .wait(1); -busy; .wait(1); .set.add(S, a)";
    assert_eq!(outcome(steps, plans), "fact / rule / event / source / gone / set");
    let without_collections = steps.replace(".set.create(S); !!w(set, .member(a, S));", "");
    let steps = without_collections.replace("; .set.add(S, a)", "");
    assert_eq!(outcome(&steps, plans), "fact / rule / event / source / gone");
}

#[test]
fn numbers_sort_by_value_whatever_their_sign() {
    let run = run_agent(
        "!main.
         +!main <- .sort([3, -2.5, 1 / 0, 0, -1 / 0, -7, 0.5, 3], A); .print(A);
            .setof(X, .member(X, [2, -1, 2, -3]), B); .print(B);
            .sort([2, 0 / 0, -1, b, 1], C); .print(C).",
    );
    assert_eq!(
        run.said(),
        ["[-Infinity,-7,-2.5,0,0.5,3,3,Infinity]", "[-3,-1,2]", "[-1,1,2,NaN,b]"]
    );
}
