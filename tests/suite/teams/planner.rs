use super::run_agents;

const ROADS: &str = "
    operator(go(A, B), [at(A), road(A, B)], [at(B)], [at(A)]).
    at(home). link(home, inn). link(inn, mill). link(mill, port). link(home, farm). link(farm, mill).
    road(A, B) :- link(A, B) | link(B, A).";

/// What an agent prints when it runs the body, and the error that stops it, if any.
fn said(beliefs: &str, body: &str) -> Vec<String> {
    let source = format!(
        r#"{beliefs}
        !main. +!main <- {body}.
        -!main[error(E), error_msg(M)] <- .print(E, ": ", M)."#
    );
    run_agents(&[("a", &source)]).said().into_iter().map(str::to_owned).collect()
}

fn assert_error(beliefs: &str, body: &str, error: &str, mention: &str) {
    let said = said(beliefs, body).join("\n");
    assert!(said.starts_with(&format!("{error}: ")) && said.contains(mention), "{body}: {said}");
}

#[test]
fn water_jugs_are_solved_in_the_fewest_steps() {
    let jugs = r"
        size(small, 3). size(big, 5). level(small, 0). level(big, 0).
        operator(fill(J), [level(J, L), size(J, S)], [level(J, S)], [level(J, L)]).
        operator(empty(J), [level(J, L)], [level(J, 0)], [level(J, L)]).
        operator(pour(A, B),
            [level(A, X), level(B, Y), size(B, S), (A \== B), (M = math.min(X, S - Y))],
            [level(A, X - M), level(B, Y + M)], [level(A, X), level(B, Y)]).";
    let body = "planner.solve(level(big, 4), _, [weight(0), tasks(T)]); .print(T)";
    let plan = "[fill(big),pour(big,small),empty(small),pour(big,small),fill(big),pour(big,small)]";
    assert_eq!(said(jugs, body), [plan]);
}

#[test]
fn a_whole_plan_runs_as_a_body() {
    let beliefs = format!("{ROADS} +!go(_, B) <- -+at(B).");
    let body = "planner.solve([at(port)], Body, [as_goals]); Body; ?at(P); .print(P);
                planner.solve(at(port), Empty); Empty;
                planner.solve(at(mill), Actions); .print(Actions)";
    assert_eq!(said(&beliefs, body), ["port", "{ go(port,mill) }"]);
}

#[test]
fn the_next_task_respects_promises_and_locks() {
    let body = "
        planner.next(at(port), A, [locked([inn]), estimate(H), gain(G)]); .print([A, H, G]);
        planner.next(at(port), B, [after([operator(lift, [], [at(mill)], [at(home)])])]); .print(B);
        planner.next(at(inn), go(home, farm), [gain(Detour)]); .print(Detour);
        planner.next(at(home), _, [outcome(O)]); .print(O)";
    assert_eq!(said(ROADS, body), ["[go(home,farm),3,3]", "go(mill,port)", "-1", "done"]);
}

#[test]
fn a_supplied_heuristic_steers_the_choice() {
    let beliefs = format!(
        "{ROADS} likes_farm(S, _, 1) :- .member(at(farm), S). likes_farm(_, _, 9).
                 likes_inn(S, _, 1) :- .member(at(inn), S). likes_inn(_, _, 9)."
    );
    let body = "for (.member(H, [likes_farm, likes_inn])) {
                    planner.next(at(port), T, [heuristic(H), depth(1)]); .print(T) }";
    assert_eq!(said(&beliefs, body), ["go(home,farm)", "go(home,inn)"]);
}

#[test]
fn no_plan_is_told_from_out_of_budget() {
    for action in ["planner.next", "planner.solve"] {
        assert_error(ROADS, &format!("{action}(at(moon), _)"), "no_plan", "at(moon)");
        assert_error(ROADS, &format!("{action}(at(inn) & at(mill), _)"), "no_plan", "at(inn)");
        assert_error(ROADS, &format!("{action}(at(port), _, [budget(50)])"), "out_of_budget", "50");
    }
}

#[test]
fn domains_without_end_run_out_of_budget() {
    for next in ["X + 1", "s(X)", "s(X, X)"] {
        let beliefs = format!("n(0). operator(grow, [n(X)], [n({next})], [n(X)]).");
        assert_error(
            &beliefs,
            "planner.solve(n(-1), _, [budget(200000)])",
            "out_of_budget",
            "n(-1)",
        );
    }
}

#[test]
fn best_effort_leaves_out_what_cannot_be_had() {
    let body = "planner.next([at(moon), at(inn)], T, [best_effort]); .print(T);
                planner.next([at(moon), at(home)], _, [best_effort, outcome(O)]); .print(O)";
    assert_eq!(said(ROADS, body), ["go(home,inn)", "no_plan"]);
}

#[test]
fn a_malformed_operator_is_named() {
    for (operator, mention) in [
        (
            "operator(hop(A), [at(A)], [at(B)], [])",
            "`hop(A)` is malformed: no precondition gives a value to `B`",
        ),
        ("operator(hop, at(a), [], [])", "`hop` is malformed: its preconditions must be a list"),
        ("operator(hop, [], [3], [])", "`hop` is malformed: it adds `3`"),
        ("operator(hop, [(a | b)], [], [])", "`hop` is malformed: the precondition"),
        ("operator(hop, [at(X), at(X + 1)], [], [])", "calculates"),
        ("operator(hop, [at(X)], [at(X + 1)], [])", "`hop` is malformed"),
        ("operator(hop, [], [])", "`operator(hop,[],[])` is malformed"),
        ("operator(7, [], [], [])", "`7` is malformed"),
        ("nothing", "no operators"),
    ] {
        let beliefs = format!("at(home). {operator}.");
        assert_error(&beliefs, "planner.next(at(port), _)", "malformed_operator", mention);
    }
}

#[test]
fn other_bad_input_is_named() {
    for (arguments, error, mention) in [
        ("at(Where), _", "malformed_goal", "`at(Where)` has a variable"),
        ("[at(inn), 3], _", "malformed_goal", "`3` is not a fact"),
        ("Goal, _", "malformed_goal", "Goal"),
        ("at(inn), _, [state([at(X)])]", "malformed_state", "at(X)"),
        ("at(port), _, [heuristic(guess)]", "malformed_heuristic", "`guess` gave no answer"),
        ("at(inn), _, [dept(3)]", "wrong_arguments", "no option `dept(3)`"),
        ("at(inn), _, [depth(0)]", "wrong_arguments", "from 1 to 100"),
        ("at(inn), _, [depth]", "wrong_arguments", "takes one argument"),
        ("at(inn), _, fast", "wrong_arguments", "a list of options"),
    ] {
        assert_error(ROADS, &format!("planner.next({arguments})"), error, mention);
    }
}

#[test]
fn partitioning_is_closed_transitively() {
    let body = "planner.partition([on(a, b), on(c, d), lit, in(x, y), on(b, c), (not wet(y))], P); .print(P)";
    assert_eq!(said("", body), ["[[on(a,b),on(c,d),on(b,c)],[lit],[in(x,y),not (wet(y))]]"]);
}

#[test]
fn goals_are_fully_partially_or_not_related() {
    let body = "for (.member(Other, [[q, p], [p], [p, q, r], [q, r], [r], [(not p)], []])) {
                    planner.match([p, q], Other, R); .print(R) }";
    let (full, partial, none) = ("fully_related", "partially_related", "not_related");
    assert_eq!(said("", body), [full, full, full, partial, none, none, none]);
}
