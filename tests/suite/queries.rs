//! An indexed predicate answers as a scanned one does, whatever is added and removed.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::run_agent;

const VALUES: &[&str] =
    &["0", "1", "2", "3", "4", "5", "2.5", "a", "b", "\"a\"", "[1]", "[]", "f(1)", "f(a)", "a[k]"];
const OPEN: &[&str] = &["X", "Y", "f(X)", "[X|_]", "1+1"];

fn arguments(values: impl Strategy<Value = &'static str>) -> impl Strategy<Value = String> {
    prop::collection::vec(values, 3).prop_map(|args| args.join(","))
}

fn fact() -> impl Strategy<Value = String> {
    arguments(prop_oneof![30 => prop::sample::select(VALUES), 1 => Just("_")])
}

fn pattern() -> impl Strategy<Value = String> {
    arguments(prop_oneof![prop::sample::select(VALUES), prop::sample::select(OPEN), Just("_")])
}

/// `!ask` compares a query with a walk along the whole table that unifies each row.
const PLANS: &str = r#"
+!ask(p(A,B,C))
   <- .findall([A,B,C], p(A,B,C), Indexed);
      .findall([A,B,C], p(U,V,W) & [A,B,C] = [U,V,W], Scanned);
      .print(.count(p(A,B,C)), " ", .length(Scanned));
      !show(Indexed); !show(Scanned).
+!show(Rows) <- .findall(Row, .member(Row, Rows) & .ground(Row), Ground); .print(Ground).
"#;

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn indexed_queries_match_scanned_ones(
        initial in prop::collection::vec(fact(), 0..200),
        rounds in prop::collection::vec((prop::sample::select(&["+", "+>", "-", "-+"][..]), fact(), pattern(), pattern()), 1..40),
    ) {
        let facts: String = initial.iter().map(|args| format!("p({args}).\n")).collect();
        let steps = rounds.iter().enumerate().map(|(at, (change, fact, doomed, asked))| {
            let removal = if at % 3 == 0 { format!("-p({doomed});") } else { String::new() };
            format!("+!step({at}) <- {change}p({fact}); {removal} !asking({at}).\n+!asking({at}) <- !ask(p({asked})).\n")
        });
        let main = format!("!main.\n+!main <- for (.range(I, 0, {})) {{ !step(I) }}.\n", rounds.len() - 1);
        let run = run_agent(&format!("{facts}{main}{}{PLANS}", steps.collect::<String>()));
        let said = run.said();
        prop_assert_eq!(said.len(), 3 * rounds.len(), "{}", run.stderr);
        for lines in said.chunks(3) {
            let (counted, scanned) = lines[0].split_once(' ').unwrap();
            prop_assert_eq!(counted, scanned);
            prop_assert_eq!(lines[1], lines[2]);
        }
    }
}

#[test]
fn a_belief_keeps_each_of_many_sources() {
    let run = run_agent(
        "!main.
         +!main <- for (.range(I, 1, 100)) { +seen[source(I)] }; +seen[late, source(1)];
            .print(.count(seen[source(_)]), \" \", .count(seen[source(S)] & S > 90));
            for (.range(I, 1, 99)) { -seen[source(I)] }; ?seen[|Left]; .print(Left);
            -seen[source(_)]; .print(.count(seen)).",
    );
    assert_eq!(run.said(), ["100 10", "[late,source(100)]", "0"]);
}

#[test]
fn facts_are_found_by_their_sender_as_they_gain_and_lose_sources() {
    let run = run_agent(
        "!main.
         +!main <- for (.range(I, 1, 99) & .concat(s, I, Text) & .term2string(S, Text)) { +bid(I)[source(S)] };
            !show; +bid(9)[source(s7)]; !show; -bid(7)[source(s7)]; !show; -bid(9)[source(s9)]; !show;
            +bid(100)[source(s7), late]; !show; -bid(_)[source(s7)]; !show; .abolish(bid(_)[source(s7)]); !show.
         +!show : Who = s7 <- .findall(N, bid(N)[source(Who)], Bids); .print(Bids).",
    );
    assert_eq!(run.said(), ["[7]", "[9,7]", "[9]", "[9]", "[100,9]", "[9]", "[]"]);
}
