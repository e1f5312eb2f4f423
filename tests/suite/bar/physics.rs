//! The world's rules, tried by agents other than the example's.

use crate::support::{Run, run_with};

const ONTOLOGY: &str = include_str!("../../../agents/bar/ontology.asl");

const PROJECT: &str = r#"
    agents = [{ source = "waiter.asl", count = 2 }, { source = "customer.asl", count = 3 }]
    world = { kind = "bar", order_gap = 0, story = "none" }"#;

/// `!try` reports an action's refusal, and `!at` the time.
const TOOLS: &str = "
    +!try(Action) <- Action.
    -!try(_)[error_msg(Why)] <- .print(Why).
    +!at(Label) : bar.clock(Now) <- .print(Label, \" at \", Now).
    !main.
    +!main : .my_name(Me) <- !Me.";

fn run_bar(ontology: &str, waiters: &str, served: &str) -> Run {
    let waiter = format!("{TOOLS} {waiters}");
    let customer = format!("{TOOLS} +wants(_) <- order(snack); {served}. +!_.");
    let files = [
        ("tertulia.toml", PROJECT),
        ("ontology.asl", ontology),
        ("waiter.asl", &waiter),
        ("customer.asl", &customer),
    ];
    run_with(&files, &["run", ".", "--until", "10min"])
}

fn assert_says(run: &Run, parts: &[&str]) {
    let said = run.said();
    let fits = said.len() == parts.len() && said.iter().zip(parts).all(|(a, b)| a.contains(b));
    assert!(fits, "expected {parts:#?}, got {run:#?}");
}

#[test]
fn what_breaks_a_rule_is_refused_with_the_reason() {
    let waiters = "
        +!waiter1
           <- .wait(orders_waiting);
              take_order(order(_, A)); take_order(order(_, B)); take_order(order(_, C));
              !try(go(moon)); !try(load(A)); join_queue(shelf); go(shelf); !try(load(A));
              wait_turn; load(A); load(B); !try(load(C)); !try(pick_up(A));
              !try(leave_queue); !try(go(counter));
              .wait(3000); load(C); .wait(3000); leave_queue;
              pick_up(A); pick_up(B); !try(pick_up(C)); !try(hand_over(A)); !try(hand_over(C)).
        +!waiter2.";
    let expected = [
        "`moon` is not a place",
        "you are not at shelf",
        "it is not your turn",
        "shelf is full",
        "nothing is ready for `customer1`",
        "shelf is still running",
        "you are still operating shelf",
        "your hands are full",
        "you are not at counter",
        "you hold nothing for `customer3`",
    ];
    assert_says(&run_bar(ONTOLOGY, waiters, "true"), &expected);
}

#[test]
fn thinking_adds_no_seconds_and_a_chat_holds_up_both_waiters() {
    let waiters = "
        +!waiter1 <- .wait(orders_waiting); take_order(_); !at(order); go(larder); !at(larder).
        +!waiter2 <- .wait(1000); chat(waiter1, 5); !at(chat); go(counter); !at(counter).";
    let expected = ["chat at 1", "order at 7", "counter at 8", "larder at 14"];
    assert_says(&run_bar(ONTOLOGY, waiters, "true"), &expected);
}

#[test]
fn a_dispenser_passes_on_when_its_operator_is_killed() {
    let waiters = "
        +!waiter1 <- join_queue(grill); go(grill); wait_turn; .wait(9000); .kill_agent(waiter1).
        +!waiter2 <- join_queue(grill); go(grill); wait_turn; !at(turn).";
    assert_says(&run_bar(ONTOLOGY, waiters, "true"), &["turn at 13"]);
}

#[test]
fn an_agent_that_never_stops_thinking_does_not_stop_the_bar() {
    let waiters = "
        +!waiter1 <- .wait(orders_waiting); take_order(_); !at(order); .stopMAS.
        +!waiter2 <- .wait(1990); while (true) { .my_name(_); }.";
    assert_says(&run_bar(ONTOLOGY, waiters, "true"), &["order at 3"]);
}

#[test]
fn the_last_seat_goes_to_one_customer() {
    let ontology = ONTOLOGY.replace("property(table, seats, 4)", "property(table, seats, 1)");
    let waiters = "
        +!waiter1
           <- .wait(orders_waiting);
              for (.range(_, 1, 2)) {
                 take_order(order(_, C)); join_queue(shelf); go(shelf); wait_turn; load(C);
                 .wait({ +ready(C) }); leave_queue; pick_up(C); go(counter); hand_over(C);
              }.
        +!waiter2.";
    let run = run_bar(&ontology, waiters, "!try(sit(table1))");
    assert_says(&run, &["table1 is full"]);
}

#[test]
fn a_faulty_ontology_is_explained() {
    for (from, to, message) in [
        ("property(waiter, speed, 1.2).", "", "a number for the `speed` of `waiter1`"),
        ("capacity, 2", "capacity, 0", "the `capacity` of `shelf` must be from 1"),
        ("related(supplies, grill, sandwich).", "", "one product that `grill` supplies, not 0"),
        ("class(desk, place).", "class(desk).", "a `desk` must be a kind of `place`"),
    ] {
        let run = run_bar(&ONTOLOGY.replace(from, to), "", "true");
        assert_eq!(run.status, 2);
        assert!(run.stderr.contains(message), "{}", run.stderr);
    }
}
