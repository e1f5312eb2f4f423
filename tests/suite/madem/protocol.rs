//! Auctions between agents: who votes, when a decision closes, and what it survives.

use super::{printed, society};
use crate::support::run_with;

const LIKES_B: &str = "utility(v, _, b, 1).";

/// `!timed(Goal)` prints the whole milliseconds that a goal took.
const TIMED: &str = r#"
    +!timed(Goal) <- .nano_time(From); !Goal; .nano_time(To); .print(math.floor((To - From) / 1e6), " ms").
    +!ask(Targets) <- .madem_decide([a, b], Targets, [v], W, report(_, Sw, _, Silent)); .print(W, " ", Sw, " ", Silent).
"#;

fn chair(plans: &str, bidders: &[&'static str]) -> Vec<String> {
    let source = format!("utility(v, _, a, 1.5). !main. {plans} {TIMED}");
    let others = bidders.iter().map(|name| (*name, LIKES_B));
    printed(&std::iter::once(("chair", &*source)).chain(others).collect::<Vec<_>>())
}

#[test]
fn the_voters_are_exactly_the_targets_each_once() {
    let plans = r#"+!main <- !ask(all); !ask(typed); !ask([bo]); !ask([bo, "bo", bo, chair, self]); !ask([])."#;
    assert_eq!(chair(plans, &["bo", "cy"]), ["b 2 []", "b 2 []", "b 1 []", "a 1.5 []", "a 0 []"]);
}

#[test]
fn a_missing_target_is_silent_at_once_and_counts_0_under_every_welfare() {
    let plans = "+!main <- for (.member(W, [utilitarian, egalitarian, elitist, nash, leximin])) {
        .set_welfare(W); !timed(ask([ghost, bo])) }.";
    let outcomes = ["b 1", "a 0", "b 1", "a 0", "b 0"];
    let expected = outcomes.map(|outcome| [format!("{outcome} [ghost]"), "0 ms".into()]);
    assert_eq!(chair(plans, &["bo"]), expected.concat());
}

#[test]
fn a_bidder_killed_at_any_moment_of_an_auction_does_not_hold_it_up() {
    let chair =
        format!("!main. +!main <- true; true; true; true; !timed(ask([early, late])). {TIMED}");
    for victim in ["early", "late"] {
        let mut outcomes = Vec::new();
        for delay in 0..14 {
            let killer =
                format!("!main. +!main <- {} .kill_agent({victim}).", "X = 1; ".repeat(delay));
            let chair = chair.replace("true", "X = 1");
            let lines = printed(&[
                ("early", LIKES_B),
                ("killer", &killer),
                ("chair", &chair),
                ("late", LIKES_B),
            ]);
            assert_eq!(lines[1], "0 ms", "{victim} killed after {delay} steps");
            outcomes.push(lines[0].clone());
        }
        outcomes.dedup();
        assert_eq!(outcomes, [format!("b 1 [{victim}]"), "b 2 []".into()]);
    }
}

#[test]
fn the_bid_of_an_agent_killed_before_the_close_does_not_count() {
    let plans = "+!main <- .madem_launch([a, b], all, [v], _); .kill_agent(bo).
        +madem_result(_, W, Report) <- .print(W, \" \", Report).";
    assert_eq!(chair(plans, &["bo", "cy"]), ["a report(v,1.5,[auction(v,a,1.5)],[bo])"]);
}

#[test]
fn killing_the_auctioneer_disturbs_nobody() {
    let run = society(&[
        ("chair", "!main. +!main <- .madem_launch([a], all, [v], _); .kill_agent(chair)."),
        ("bo", "!main. +!main <- .wait(5); .print(alive)."),
    ]);
    assert_eq!((&*run.stdout, &*run.stderr), ("[bo] alive\n", ""));
}

#[test]
fn a_late_bid_is_dropped_and_spoils_no_later_decision() {
    let plans = "+!main <- .set_bid_timeout(0); !ask([bo, cy]); .set_bid_timeout(1); !ask([cy]).";
    assert_eq!(chair(plans, &["bo", "cy"]), ["a 0 [bo,cy]", "b 1 []"]);
}

#[test]
fn two_agents_decide_with_each_other_at_once_inside_atomic_plans() {
    let source = r#"
        utility(v, Asker, Asker, 2). utility(v, _, Me, 1) :- .my_name(Me).
        !main. !other.
        @first[atomic] +!main <- .madem_decide([ana, bo], all, [v], W, R); .print(W, " ", R).
        +!other <- .print(later)."#;
    let [ana, bo] = ["ana", "bo"].map(|who| format!("{who} report(v,4,[auction(v,{who},4)],[])"));
    assert_eq!(printed(&[("ana", source), ("bo", source)]), [&*ana, &*bo, "later", "later"]);
}

#[test]
fn a_bidder_answers_while_its_atomic_plan_waits_and_its_mailbox_is_full() {
    let chair = format!(
        "!main. +!main <- for (.range(I, 1, 200)) {{ .send(bo, tell, n(I)) }} !timed(ask([bo])). {TIMED}"
    );
    let bo = format!("{LIKES_B} !nap. @nap[atomic] +!nap <- .wait(5000).");
    assert_eq!(printed(&[("chair", &chair), ("bo", &bo)]), ["b 1 []", "0 ms"]);
}

#[test]
fn deciding_suspends_only_its_own_intention() {
    let plans = "!other. +!main <- .madem_decide([a], all, [v], _); .print(decided).
        +!other <- .print(meanwhile).";
    assert_eq!(chair(plans, &["bo"]), ["meanwhile", "decided"]);
}

#[test]
fn launched_decisions_keep_their_settings_and_come_back_as_events() {
    let plans = r#"
        +!main <- .madem_launch([a, b], all, [v], First); .set_welfare(elitist);
                  .madem_launch([a, b], all, [v], Second); .set_weights(personal, [chair(0)]);
                  .wait(10); First \== Second; ?won(First, X); ?won(Second, Y); .print(X, Y);
                  .count(madem_result(_, _, _), N); .print(N, " beliefs").
        +madem_result(Id, Winner, report(v, _, _, [])) <- +won(Id, Winner)."#;
    assert_eq!(chair(plans, &["bo", "cy"]), ["ba", "0 beliefs"]);
}

#[test]
fn a_launched_decision_may_be_given_its_id() {
    let plans = "+!main <- .madem_launch([a], all, [v], lunch(2)).
        +madem_result(Id, Winner, _) <- .print(Id, Winner).";
    assert_eq!(chair(plans, &["bo"]), ["lunch(2)a"]);
}

#[test]
fn many_decisions_are_open_at_once() {
    let source = r#"
        utility(v, _, n(N), N).
        !main.
        +!main <- for (.range(I, 1, 200)) { .send([ana, bo], achieve, pick(I)) }
                  .wait(100); .count(picked(N, n(N)), Right); .print(Right).
        +!pick(I) <- .madem_decide([n(0), n(I)], all, [v], W); +picked(I, W)."#;
    assert_eq!(printed(&[("ana", source), ("bo", source)]), ["200", "200"]);
}

#[test]
fn dropping_an_intention_cancels_its_decision() {
    let source = "
        !choose. !drop.
        verdict(_, 1) :- .print(closed).
        +!choose <- .set_welfare(rule(verdict)); .madem_decide([a], all, [v], _); .print(decided).
        +!drop <- .drop_intention(choose); .wait(1); .print(done).";
    let run = society(&[("ana", source)]);
    assert_eq!((&*run.stdout, &*run.stderr), ("[ana] done\n", ""));
}

#[test]
fn a_winner_that_does_not_match_fails_the_step() {
    let plans = "+!main <- .madem_decide([a, b], all, [v], b). -!main[error(E)] <- .print(E).";
    assert_eq!(chair(plans, &[]), ["ia_failed"]);
}

#[test]
fn nash_ranks_among_thousands_of_voters() {
    let chair = r#"
        !main.
        +!main <- for (.range(_, 1, 2000)) { .create_agent(_, "bo.asl") }
                  .wait(1); .all_names(All); .difference(All, [chair], Voters); .set_welfare(nash);
                  .madem_decide([a, b, c], Voters, [v], W, report(_, Sw, _, Silent));
                  .print(W, " ", Sw, " ", Silent)."#;
    let voter = "utility(v, _, a, 0.1). utility(v, _, b, 0.1001). utility(v, _, c, 0.1).";
    assert_eq!(printed(&[("chair", chair), ("bo", voter)]), ["b 0 []"]);
}

#[test]
fn the_ontology_gives_the_candidates_of_a_class_and_the_typed_targets() {
    let ontology = "
        class(waiter, agent). class(seat). class(table, seat).
        instance(bar, seat). instance(table1, table).
        relation(sits_at, agent, seat). related(sits_at, guest, table1).
        task(sit, [slot(place, seat)]). task(serve, [slot(by, waiter)]).";
    let project = r#"
        world = { kind = "ontology", ontology = "ontology.asl" }
        agents = [{ source = "chair.asl" }, { name = "waiter", source = "voter.asl", count = 2 },
                  { name = "guest", source = "voter.asl" }]"#;
    let voter = "utility(v, _, assign(_, _, table1), 1) :- .my_name(guest). utility(v, _, assign(_, _, waiter2), 10).";
    let chair = r#"
        !main.
        +!main <- !ask(sit, place, seat); !ask(serve, by, waiter); !ask(other, by, waiter); !ask(sit, place, sofa).
        +!ask(Task, Slot, Class)
           <- .madem_allocations(Task, [slot(Slot, class(Class))], Options);
              .madem_decide(Options, typed, [v], [assign(_, _, X)], report(_, Sw, _, []));
              .print(X, " of ", .length(Options), " with ", Sw).
        -!ask(_, _, _)[error_msg(Why)] : .substring("class(sofa)", Why) <- .print(refused)."#;
    let files = [
        ("tertulia.toml", project),
        ("ontology.asl", ontology),
        ("voter.asl", voter),
        ("chair.asl", chair),
    ];
    let run = run_with(&files, &["run", "."]);
    let expected =
        ["table1 of 2 with 1", "waiter2 of 2 with 20", "waiter2 of 2 with 30", "refused"];
    assert_eq!(run.said(), expected, "{}", run.stderr);
}

#[test]
fn a_clone_takes_no_part_in_the_open_decisions_of_its_original() {
    let plans = r#"+!main <- .madem_launch([a, b], all, [v], _); .clone("twin").
        +madem_result(_, W, _) : .my_name(Me) <- .print(Me, " ", W)."#;
    assert_eq!(chair(plans, &["bo"]), ["chair a"]);
}
