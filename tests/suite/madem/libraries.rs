//! The contract net and voting libraries.

use super::printed;

const PAINTER: &str = r#"
    { include("contract_net.asl") }
    contract_net::price(paint(_), owner, Price) :- cost(Price).
    +!contract_net::perform(_, _) : clumsy <- .fail.
    +!contract_net::perform(_, _) : doomed & .my_name(Me) <- .kill_agent(Me); .wait(10).
    +!contract_net::perform(_, late) : slow <- .wait(5000); .print("still painting").
    +!contract_net::perform(paint(X), done(X, Manager))[source(Manager)].
    +contract_net::rejected(Task)[source(Manager)] : .my_name(Me) <- .print(Me, " lost ", Task, " of ", Manager).
"#;

fn hire(plans: &str, painters: &[(&'static str, &str)]) -> Vec<String> {
    let owner = format!(r#"{{ include("contract_net.asl") }} !main. {plans}"#);
    let painters = painters.iter().map(|(name, beliefs)| (*name, format!("{beliefs} {PAINTER}")));
    let agents: Vec<_> = std::iter::once(("owner", owner)).chain(painters).collect();
    printed(&agents.iter().map(|(name, source)| (*name, &**source)).collect::<Vec<_>>())
}

#[test]
fn the_cheapest_contractor_that_finishes_gets_the_job() {
    let plans =
        "+!main <- !contract_net::delegate(paint(wall), all, 100, 1000, C); .wait(1); .print(C).";
    let painters = [
        ("dear", "cost(9)."),
        ("fair", "cost(5)."),
        ("slow", "cost(3). slow."),
        ("doomed", "cost(2). doomed."),
        ("clumsy", "cost(1). clumsy."),
        ("unwilling", ""),
    ];
    let expected = ["dear lost paint(wall) of owner", "contract(fair,5,done(wall,owner))"];
    assert_eq!(hire(plans, &painters), expected);
}

#[test]
fn offers_leave_out_the_missing_the_late_and_the_senseless() {
    let plans = "+!main <- !contract_net::offers(paint(x), [b, ghost, late, vague, a, b], 100, L); .print(L).";
    let late = "+?contract_net::price(_, _, 1) <- .wait(200).";
    let painters =
        [("b", "cost(4)."), ("a", "cost(4)."), ("late", late), ("vague", "cost(cheap).")];
    assert_eq!(hire(plans, &painters), ["[offer(4,a),offer(4,b)]"]);
}

#[test]
fn with_no_contractor_the_goal_fails() {
    let plans = "+!main <- !try([]); !try([ghost]); !try([clumsy]).
        +!try(Agents) <- !contract_net::delegate(paint(x), Agents, 100, 100, _).
        -!try(Agents)[error(no_contractor)] <- .print(Agents).";
    assert_eq!(hire(plans, &[("clumsy", "cost(1). clumsy.")]), ["[]", "[ghost]", "[clumsy]"]);
}

#[test]
fn calling_off_one_job_spares_another_for_the_same_task() {
    let plans = "+!main <- !!try(100); !try(9000).
        +!try(Ms) <- !contract_net::delegate(paint(x), all, 100, Ms, C); .print(C).
        -!try(Ms) <- .print(Ms).";
    let lines = hire(plans, &[("slow", "cost(1). slow.")]);
    assert_eq!(lines, ["100", "still painting", "contract(slow,1,late)"]);
}

fn chair(plans: &str) -> String {
    format!(r#"{{ include("voting.asl") }} !main. {plans}"#)
}

#[test]
fn each_method_counts_the_same_ballots_its_own_way() {
    let ballots = [("[a,c]", 4), ("[b,c,d]", 3), ("[d,b,c]", 2)];
    let ballots: Vec<_> =
        ballots.iter().flat_map(|(ballot, times)| vec![*ballot; *times]).collect();
    let source = chair(&format!(
        r#"voting::points(veto, _, Ballots, C, -N) :- .count(.member(B, Ballots) & not .member(C, B), N).
        +!main <- for (.member(Method, [plurality, approval, borda, copeland, runoff, veto])) {{
            !voting::count(Method, [a, b, c, d], [{}], Winner, Scores); .print(Winner, " ", Scores) }}."#,
        ballots.join(", ")
    ));
    let expected = [
        "a [score(a,4),score(b,3),score(d,2),score(c,0)]",
        "c [score(c,9),score(b,5),score(d,5),score(a,4)]",
        "c [score(c,16),score(b,13),score(a,12),score(d,9)]",
        "b [score(b,3),score(c,2),score(d,1),score(a,0)]",
        "b [score(b,5),score(a,4)]",
        "c [score(c,0),score(b,-4),score(d,-4),score(a,-5)]",
    ];
    assert_eq!(printed(&[("chair", &source)]), expected);
}

#[test]
fn an_election_survives_absent_voters_and_spoilt_ballots() {
    let source = chair(
        "+!main <- !voting::hold(t, borda, [a, b], [sloppy, ghost, late, blank, vague, sloppy], 100, R); .print(R);
                   !voting::hold(t, runoff, [a, b], [], 100, Empty); .print(Empty).",
    );
    let lines = printed(&[
        ("chair", &source),
        ("sloppy", "voting::ballot(t, _, [nobody, b, b, a])."),
        ("late", "+?voting::ballot(_, _, [a]) <- .wait(200)."),
        ("blank", ""),
        ("vague", "voting::ballot(_, _, a)."),
    ]);
    assert_eq!(
        lines,
        ["result(b,[score(b,1),score(a,0)],[blank,ghost,late,vague])", "result(a,[score(a,0)],[])"]
    );
}

#[test]
fn an_election_needs_a_method_and_a_candidate() {
    let source = chair(
        "+!main <- !try(lottery, [a]); !try(borda, []).
         +!try(Method, Candidates) <- !voting::hold(t, Method, Candidates, all, 100, _).
         -!try(_, _)[error(wrong_arguments), error_msg(Why)] <- .print(Why).",
    );
    let expected = ["there is no voting method called lottery", "an election needs a candidate"];
    assert_eq!(printed(&[("chair", &source)]), expected);
}

#[test]
fn those_who_are_asked_are_a_list_or_all() {
    let source = chair(
        r#"{ include("contract_net.asl") }
        +!main <- !voting::collect(t, [a], all, 100, _, Absent); .print(Absent); !vote; !hire.
        +!vote <- !voting::hold(t, borda, [a], bob, 100, _).
        +!hire <- !contract_net::delegate(job, bob, 100, 100, _).
        -!vote[error(wrong_arguments), error_msg(Why)] <- .print(Why).
        -!hire[error(wrong_arguments), error_msg(Why)] <- .print(Why)."#,
    );
    let expected = [
        "[chair]",
        "the voters must be a list or `all`, not bob",
        "the agents to ask must be a list or `all`, not bob",
    ];
    assert_eq!(printed(&[("chair", &source)]), expected);
}
