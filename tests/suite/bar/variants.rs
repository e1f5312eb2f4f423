//! `bar/fitted` and `bar/friendly`.

use super::Day;
use crate::support::run_with;

#[test]
fn the_fitted_waiters_gain_more_from_coordination() {
    let gain = |example| {
        let rate = |kind| {
            let settings = format!("waiter={kind} customer_friends=0");
            Day::of(example, 1, &settings).metric("tasks_per_second")
        };
        rate("coordinated") / rate("self_interested")
    };
    assert!(gain("bar/fitted") > gain("bar"));
}

#[test]
fn waiters_with_no_friends_do_not_go_on_looking_for_a_chat() {
    let settings = "waiter_friendship=0";
    let by_chats = Day::new(1, &format!("{settings} waiter=reciprocal chat_share=0.12"));
    let by_friends = Day::of("bar/friendly", 1, settings);
    assert!(by_friends.metric("animation") > 1.2 * by_chats.metric("animation"));
    assert!(Day::of("bar/friendly", 1, "customers=30").metric("chat_time") > 0.0);
}

#[test]
fn sociability_follows_the_strength_of_friendships() {
    let source = r#"{ include("sociability.asl") }
        sociability::friendship(b, 0.5). sociability::friendship(c, 1).
        !go. +!go <- for (.member(Group, [[a, b, d], [c], [d], []])) {
            !sociability::regulate(Group, 10, 25, 30); ?reciprocity::sociability(S); .print(S) }."#;
    assert_eq!(run_with(&[("a.asl", source)], &["run", "a.asl"]).said(), ["0.25", "0.5", "0", "0"]);
}
