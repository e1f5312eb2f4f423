//! Preferences, settings and bad arguments, in one agent.

use super::{printed, society};
use crate::support::run_with;

/// What an agent with these beliefs prints when it takes these steps.
fn alone(beliefs: &str, steps: &str) -> Vec<String> {
    let source = format!(
        r#"{beliefs} !main. +!main <- {steps}.
        +!show(Options, Views) <- .madem_decide(Options, all, Views, W, R); .print(W, " ", R).
        +!worth(Option) <- .madem_decide([Option], all, [v], _, report(_, Sw, _, _)); .print(Sw)."#
    );
    printed(&[("ana", &source)])
}

#[test]
fn any_ground_term_is_an_allocation_and_comes_back_as_given() {
    let steps = r#"for (.member(T, [3, "s", f(x)[note], [], [a], [[a]]])) {
        .madem_decide([T, other], all, [v], W); W == T; .print(W) }"#;
    assert_eq!(alone("", steps), ["3", "s", "f(x)[note]", "[]", "[a]", "[[a]]"]);
}

#[test]
fn the_first_answer_counts_and_none_is_0() {
    let beliefs =
        "utility(v, bo, a, 9). utility(w, _, a, 9). utility(v, ana, a, 2). utility(v, _, a, 9).";
    assert_eq!(
        alone(beliefs, "!worth(a); !worth([a]); !worth([a, b, a]); !worth(b)"),
        ["2", "2", "4", "0"]
    );
}

#[test]
fn each_pair_counts_once_and_is_asked_in_list_order_first() {
    let beliefs = "utility(v, _, a, 1000).
        pair_utility(v, _, a, b, 1). pair_utility(v, _, b, a, 10). pair_utility(v, _, c, a, 100).
        pair_utility(v, _, b, c, 0). pair_utility(v, _, c, b, 50).";
    let steps = "!worth([a, b]); !worth([b, a]); !worth([a, c]); !worth([a, b, c]); !worth(b)";
    assert_eq!(alone(beliefs, steps), ["1001", "1010", "1100", "1101", "0"]);
}

#[test]
fn a_bad_value_counts_0_with_one_warning_that_shows_its_rule() {
    let source = "
        utility(v, _, fine, 1).
        utility(v, _, n(N), U) :- U = 0 - N.
        utility(v, _, endless, U) :- U = 1 / 0.
        utility(v, _, word, lots).
        utility(v, _, free, _).
        !main.
        +!main <- for (.range(_, 1, 3)) {
            .madem_decide([[n(1), n(2), endless, word, free, fine]], all, [v], _, report(_, Sw, _, _));
            .print(Sw) }.";
    let run = society(&[("ana", source), ("bo", source)]);
    assert_eq!(run.said(), ["2"; 6]);
    assert_eq!(run.stderr.matches("warning").count(), 4, "{}", run.stderr);
    for rule in ["ana.asl:3:", "ana.asl:4:", "ana.asl:5:", "ana.asl:6:"] {
        assert!(run.stderr.contains(rule), "{}", run.stderr);
    }
}

#[test]
fn an_error_in_a_utility_rule_counts_0_with_a_warning() {
    let source = "utility(v, _, a, U) :- U = 1 div 0. utility(v, _, b, 1).
        !main. +!main <- .madem_decide([a, b], all, [v], W); .madem_decide([a], all, [v], _); .print(W).";
    let run = society(&[("ana", source)]);
    assert_eq!(run.stdout, "[ana] b\n");
    assert_eq!(run.stderr.matches("warning").count(), 1, "{}", run.stderr);
}

#[test]
fn a_utility_rule_that_never_ends_stops_the_run() {
    let source = "utility(v, A, X, U) :- utility(v, A, X, U). !main. +!main <- .madem_decide([a, b], all, [v], _).";
    let run = run_with(&[("a.asl", source)], &["run", "a.asl", "--limit", "rule_depth=100"]);
    assert!(run.status == 1 && run.stderr.contains("a.asl:1:"), "{run:?}");
}

#[test]
fn a_big_table_of_preferences_keeps_its_order() {
    let facts: String = (0..3000).map(|n| format!("utility(v, _, n({n}), {n}). ")).collect();
    let beliefs = format!(
        "utility(v, _, n(N), 5000) :- N == 7. utility(v, bo, n(8), 6000). {facts} utility(_, _, _, 1)."
    );
    let steps =
        ".findall(n(N), .range(N, 0, 3000), All); .madem_decide(All, all, [v], W); .print(W);
        !worth(n(8)); !worth(other)";
    assert_eq!(alone(&beliefs, steps), ["n(7)", "8", "1"]);
}

#[test]
fn ties_go_to_the_first_allocation_and_then_to_the_first_view() {
    let beliefs = "utility(v, _, a, 1). utility(v, _, b, 1). utility(w, _, c, 1).";
    let steps = "!show([c, b, a], [v]); !show([a, c], [w, v, w]); !show([x, y], [v, w])";
    let expected = [
        "b report(v,1,[auction(v,b,1)],[])",
        "c report(w,1,[auction(w,c,1),auction(v,a,1)],[])",
        "x report(v,0,[auction(v,x,0),auction(w,x,0)],[])",
    ];
    assert_eq!(alone(beliefs, steps), expected);
}

#[test]
fn weights_read_back_as_they_were_set() {
    let show = ".get_weights(utility, U); .get_weights(personal, P); .print(U, P)";
    let steps = "!get; .set_weights(utility, [v(0.5)]); .set_weights(personal, egoism); !get;
         .set_weights(personal, [bo(2)]); !get; .set_weights(personal, attitude(0.1)); !get";
    let expected = ["[]indifference", "[v(0.5)]egoism", "[v(0.5)][bo(2)]", "[v(0.5)]attitude(0.1)"];
    assert_eq!(alone(&format!("+!get <- {show}."), steps), expected);
}

#[test]
fn favours_are_counted_in_each_direction() {
    let steps = ".add_favour(to, bo); .add_favour(to, \"bo\"); .add_favour(from, bo); .add_favour(from, cy);
        .favours(bo, F, T); .favours(dee, F0, T0); .print(F, T, F0, T0);
        .findall(f(A, From, To), .favours(A, From, To), All); .print(All)";
    assert_eq!(alone("", steps), ["1200", "[f(bo,1,2),f(cy,1,0)]"]);
}

#[test]
fn a_rule_can_be_the_welfare_function() {
    let ana = r#"
        utility(v, _, a, 1). utility(v, _, b, 5).
        spread([Ghost, Bo, Mine], 0 - math.abs(Bo - Mine)) :- Ghost == 0.
        wordy(_, many).
        !main.
        +!main <- .set_weights(personal, [bo(2)]);
                  for (.member(Name, [spread, missing, wordy])) { !try(Name) }.
        +!try(Name) <- .set_welfare(rule(Name));
                       .madem_decide([a, b], [ghost, bo, ana], [v], W, report(_, Sw, _, _)); .print(W, " ", Sw).
        -!try(Name)[error_msg(Why)] : .substring(Name, Why) <- .print(Name, " failed")."#;
    let lines = printed(&[("ana", ana), ("bo", "utility(v, _, _, 2).")]);
    assert_eq!(lines, ["b -1", "missing failed", "wordy failed"]);
}

#[test]
fn a_launched_decision_whose_welfare_rule_fails_is_reported_at_its_launch() {
    let source = "!main. +!main <- .set_welfare(rule(missing));
        .madem_launch([a], all, [v], _).
        +madem_result(_, _, _) <- .print(decided).";
    let run = society(&[("ana", source)]);
    assert_eq!(run.stdout, "");
    assert!(run.stderr.contains("`missing([0],Welfare)` has no answer"), "{}", run.stderr);
    assert!(run.stderr.contains("ana.asl:2:"), "{}", run.stderr);
}

#[test]
fn probabilistic_selection_holds_one_auction_as_often_as_its_weight_says() {
    let steps = ".set_selection(probabilistic); .set_weights(utility, [u(1), v(0), w(3), unused(9)]);
        for (.range(I, 1, 2000)) {
            .madem_decide([u, v, w], all, [u, v, w], V, report(V, 1, [auction(V, V, 1)], [])); +drew(V, I) }
        for (.member(V, [u, v, w])) { .print(.count(drew(V, _))) }";
    let counts: Vec<i32> =
        alone("utility(V, _, V, 1).", steps).iter().map(|n| n.parse().unwrap()).collect();
    assert!(
        (counts[0] - 500).abs() < 70 && counts[1] == 0 && counts[0] + counts[2] == 2000,
        "{counts:?}"
    );
}

#[test]
fn allocations_are_every_combination_with_the_last_slot_fastest() {
    let steps = ".madem_allocations(t, [slot(x, [1, 2]), slot(y, [a, b])], L);
        for (.member(A, L)) { .print(A) }
        .madem_allocations(t, [slot(x, [1]), slot(y, [])], None); .print(None)";
    let all = ["1 a", "1 b", "2 a", "2 b"]
        .map(|pair| format!("[assign(t,x,{})]", pair.replace(' ', "),assign(t,y,")));
    assert_eq!(alone("", steps), [&all[..], &["[]".into()]].concat());
}

#[test]
fn an_option_set_too_large_to_count_hits_the_limit() {
    let huge = format!(".madem_allocations(t, [{}], _)", ["slot(s, [1, 2, 3, 4])"; 40].join(", "));
    let run = crate::support::run_agent(&format!("!g. +!g <- {huge}."));
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("`allocations` was hit: more than 1000000"), "{}", run.stderr);
}

#[test]
fn a_bad_argument_fails_the_action_with_a_message_that_names_it() {
    let cases = [
        (".madem_decide([], all, [v], _)", "Allocations"),
        (".madem_decide(a, all, [v], _)", "Allocations"),
        (".madem_decide([a, f(_)], all, [v], _)", "ground"),
        (".madem_decide([a | _], all, [v], _)", "Allocations"),
        (".madem_launch([a], everybody, [v], _)", "Targets"),
        (".madem_decide([a], [1], [v], _)", "Targets"),
        (".madem_decide([a], [_], [v], _)", "Targets"),
        (".madem_decide([a], all, [], _)", "Views"),
        (".madem_decide([a], all, [_], _)", "Views"),
        (".set_weights(utility, [v(1)]); .madem_decide([a], all, [v, fun], _)", "fun"),
        (".set_weights(utility, [v(-1)])", "v(-1)"),
        (".set_weights(utility, [v(1), v(2)])", "two weights"),
        (".set_weights(utility, [v])", "view(Weight)"),
        (".set_weights(utility, egoism)", "egoism"),
        (".set_weights(personal, [bo(1 / 0)])", "finite"),
        (".set_weights(personal, attitude(1.5))", "attitude(1.5)"),
        (".set_weights(personal, egotism)", "did you mean `egoism`"),
        (".set_weights(social, [])", "social"),
        (".get_weights(social, _)", "social"),
        (".set_welfare(fair)", "fair"),
        (".set_welfare(rule(3))", "rule(3)"),
        (".set_selection(random)", "random"),
        (".set_bid_timeout(-1)", "-1"),
        (".add_favour(for_me, bo)", "for_me"),
        (".add_favour(to, 7)", "Agent"),
        (".madem_allocations(_, [], _)", "Task"),
        (".madem_allocations(t, [slot(x, 3)], _)", "slot(x,3)"),
        (".madem_allocations(t, [slot(x, class(table))], _)", "ontology"),
    ];
    let plans: String = (cases.iter().enumerate())
        .map(|(number, (steps, _))| format!("+!case({number}) <- {steps}; .print(accepted).\n"))
        .collect();
    let plans = plans + "-!case(_)[error(wrong_arguments), error_msg(Why)] <- .print(Why).";
    let lines = alone(&plans, &format!("for (.range(I, 0, {})) {{ !case(I) }}", cases.len() - 1));
    assert_eq!(lines.len(), cases.len(), "{lines:#?}");
    for (line, (steps, named)) in lines.iter().zip(cases) {
        assert!(line.contains("argument") && line.contains(named), "{steps}: {line}");
    }
}
