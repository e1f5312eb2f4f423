//! Listings of the past, messages from their receiver's side, and questions to all agents.

use super::{assert_in_order, debug};
use crate::support::run_with;

const PARCELS: [(&str, &str); 2] = [
    ("ana.asl", "!g.\n+!g <- .send(bob, tell, parcel); .wait(10);\n.send(bob, tell, parcel)."),
    ("bob.asl", "+parcel <- .print(thanks)."),
];

#[test]
fn a_tell_that_raises_no_event_is_told_by_every_command() {
    let no_event =
        "parcel[source(ana)] raised no event in round 4, because bob already believed it";
    for (command, parts) in [
        (":why message parcel in bob", &[no_event, "bob reads the message", "ana.asl:3"][..]),
        (":why +parcel in bob", &[no_event, "the latest event was in round 2", "ana.asl:2"]),
        (":why parcel in bob", &["since round 2", no_event]),
        (":log 99 in bob", &["ana sends tell parcel to bob", "bob already believes parcel"]),
        (":history parcel in bob", &["from ana at ana.asl:2", "ana.asl:3, with no event"]),
    ] {
        assert_in_order(&debug(&PARCELS, &format!(":run\n{command}")).stdout, parts);
    }
    let typed = debug(&[("a.asl", "open.")], "+open");
    assert!(typed.stderr.contains("a already believes open[source(self)]"), "{typed:#?}");
}

#[test]
fn a_message_is_in_its_receiver_too() {
    let run = debug(
        &PARCELS,
        ":break message parcel in bob\n:run\n:why message in bob\n:step\n:why message in bob",
    );
    assert!(run.stderr.contains("breakpoint 1: ana sends tell parcel to bob"), "{run:#?}");
    assert_in_order(
        &run.stdout,
        &["ana sends tell parcel to bob", "bob reads the message tell parcel"],
    );
}

#[test]
fn an_answer_about_another_agent_says_so() {
    for question in [":why .print", ":why +parcel", ":why parcel"] {
        let run = debug(&PARCELS, &format!(":run\n{question}"));
        assert!(run.stdout.contains("nothing in ana matches, so this is about bob"), "{run:#?}");
    }
    assert!(!debug(&PARCELS, ":run\n:why .send").stdout.contains("nothing in"));
}

const SHOP: (&str, &str) = (
    "shop.asl",
    "stock(tea, 2). price(3). !sell(tea).
     +!sell(Item) : stock(Item, N) <- ?price(P);
        -+stock(Item, N - 1); .metric_add(sales, P); .signal({ +stock(none, 0) }).",
);

#[test]
fn the_history_of_a_belief_has_each_change_and_its_cause() {
    let run = debug(&[SHOP], ":run\n:history stock\n:history other");
    let lines = run.stdout.lines().map(|it| Vec::from_iter(it.split_whitespace()).join(" "));
    let expected = [
        "round 0 +stock(tea,2)[source(self)] as an initial belief",
        "round 2 -stock(tea,2)[source(self)] by intention 1 at shop.asl:3",
        "round 2 +stock(tea,1)[source(self)] by intention 1 at shop.asl:3",
        "shop has had no belief other",
    ];
    assert_eq!(Vec::from_iter(lines), expected);
}

#[test]
fn the_log_has_intention_numbers_and_what_was_bound() {
    let parts =
        ["intention 1  shop takes up", "binds Item = tea, N = 2", "?price(P), which binds P = 3"];
    assert_in_order(&debug(&[SHOP], ":run\n:log").stdout, &parts);
}

#[test]
fn all_agents_can_be_asked_and_the_metrics_shown() {
    let files = [SHOP, ("depot.asl", "stock(tea, 9). stock(jam, 0)."), ("guest.asl", "")];
    let run = debug(&files, ":run\n:all stock(X, N) & N > 0\n:all price(3)\n:all no\n:metrics sal");
    assert_eq!(
        run.stdout,
        "shop: X = tea, N = 1\ndepot: X = tea, N = 9\nshop: true\nfalse\nsales  3\n"
    );
}

#[test]
fn a_goal_that_came_by_message_and_fails_names_its_sender_and_line() {
    let ana = "!g. +!g <- .send(bob, achieve, fetch(tea));\n.send(bob, achieve, fetch(jam));\n\
               .send(bob, achieve, rest).";
    let files = [("ana.asl", ana), ("bob.asl", "+!fetch(X) <- !look(X). +!look(X) <- X = tea.")];
    let run = debug(&files, ":run\n:why failure constraint_failed");
    for note in
        ["ana sent the goal `fetch(jam)` at ana.asl:2\n", "ana sent the goal `rest` at ana.asl:3\n"]
    {
        assert!(run.stderr.contains(note), "{run:#?}");
    }
    assert!(run.stdout.contains("the goal fetch(jam), which ana sent at ana.asl:2"), "{run:#?}");
    assert!(!run_with(&files, &["run", "ana.asl", "bob.asl"]).stderr.contains("ana sent"));
}
