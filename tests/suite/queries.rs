//! An indexed predicate answers as a scanned one does, whatever is added and removed.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tertulia::Random;

use crate::support::run_agent;

const VALUES: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "4",
    "5",
    "2.5",
    "a",
    "b",
    "\"a\"",
    "[1]",
    "[]",
    "f(1)",
    "f(a)",
    "a[k]",
    "g(1,a)",
    "g(2,[1])",
    "g(f(1),b)[k]",
    "[1,2]",
];
const OPEN: &[&str] =
    &["X", "Y", "f(X)", "[X|_]", "1+1", "g(1,_)", "g(X,[1|_])", "g(f(X),b)", "[1|Y]"];

fn arguments(values: impl Strategy<Value = &'static str>) -> impl Strategy<Value = String> {
    prop::collection::vec(values, 3).prop_map(|args| args.join(","))
}

fn fact() -> impl Strategy<Value = String> {
    arguments(
        prop_oneof![30 => prop::sample::select(VALUES), 1 => prop::sample::select(&["_", "g(_,a)", "[1|_]"][..])],
    )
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
        initial in prop_oneof![prop::collection::vec(fact(), 0..40), prop::collection::vec(fact(), 40..400)],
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

/// A table changes its storage several times on the way from empty to hundreds of facts, and back.
#[test]
fn a_table_matches_a_list_as_it_grows_and_shrinks() {
    for seed in 0..4 {
        let mut random = Random::new(seed, "table");
        let (mut facts, mut steps, mut expected) =
            (Vec::<[usize; 3]>::new(), Vec::new(), Vec::new());
        for (goal, most_steps) in [(1, 20), (15, 60), (0, 60), (300, 900), (40, 900), (0, 200)] {
            for _ in 0..most_steps {
                let new @ [key, value, source] =
                    [random.below(9), random.below(200), random.below(3)];
                let literal = format!("p({key}, {value})[source(s{source})]");
                if facts.len() >= goal && random.below(8) > 0 {
                    steps.push(format!("-p({key}, _)[source(s{source})]"));
                    let found = facts.iter().position(|it| (it[0], it[2]) == (key, source));
                    found.map(|at| facts.remove(at));
                } else if !facts.iter().any(|it| it[..2] == new[..2]) {
                    let is_last = random.below(2) == 0;
                    steps.push(format!("+{}{literal}", if is_last { ">" } else { "" }));
                    facts.insert(if is_last { facts.len() } else { 0 }, new);
                }
                if random.below(6) == 0 {
                    steps.push(format!("!show({key}, {value}, s{source})"));
                    let column = |by: usize, shown: usize| {
                        let found = facts.iter().filter(|it| it[by] == new[by]);
                        Vec::from_iter(found.map(|it| it[shown].to_string()))
                    };
                    let lists = [column(0, 1), column(1, 0), column(2, 1)].map(|it| it.join(","));
                    expected.push(format!("[{}] {}", lists.join("]["), column(0, 1).len()));
                }
            }
        }
        let run = run_agent(&format!(
            "!main. +!main <- {}.
             +!show(K, V, S) <- .findall(X, p(K, X), A); .findall(X, p(X, V), B);
                .findall(X, p(_, X)[source(S)], C); .print(A, B, C, \" \", .count(p(K, _))).",
            steps.join(";\n")
        ));
        assert_eq!(run.said(), expected, "seed {seed}: {}", run.stderr);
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

#[test]
fn counts_by_key_follow_additions_removals_and_sources() {
    let run = run_agent(
        "!main.
         +!main <- for (.range(I, 1, 300)) { +bid(I mod 2, I) }; !show;
            +bid(0, 302); +bid(0, 2)[source(ana)]; -bid(1, 1); !show;
            +bid(_, 400); !show; -bid(_, 400); -bid(0, 2)[source(self)]; !show.
         +!show <- .print(.count(bid(0, _)), \" \", .count(bid(0, _)[source(_)]), \" \",
            .count(bid(1, _)), \" \", .count(bid(_, _)[source(_)])).",
    );
    assert_eq!(
        run.said(),
        ["150 150 150 300", "151 152 149 301", "152 153 150 302", "151 151 149 300"]
    );
}

#[test]
fn a_loop_cannot_tell_that_its_emptied_table_was_dropped() {
    let run = run_agent(
        "!main.
         +!main <- for (.range(I, 1, 5)) { +p(I) }; for (.range(I, 1, 9)) { +q(I) };
            for (p(X)) {
                .print(X); .abolish(p(_));
                for (.range(I, 1, 500) & .concat(n, X, x, I, S) & .term2string(A, S)) { +A; -A };
                if (X == 5) { +p(front); +>p(back) }
            }.",
    );
    assert_eq!(run.said(), ["5", "back"]);
}

#[test]
fn each_of_many_waits_ends_for_its_own_fact_or_event_only() {
    let run = run_agent(
        "!main.
         +!main <- for (.range(I, 1, 50)) { !!fact(I); !!event(I) }; .wait(10);
            +ok(7, a); +>ok(9, b); .signal({+go(x, 4)}); .wait(10);
            +{ ok(12, c) :- true }; .wait(10); .signal({+go(y, _)}); .wait(10);
            .print(.count(woke(_, y))); .stopMAS.
         +!fact(I) <- .wait(ok(I, X)); .print(I, X).
         +!event(I) <- .wait({+go(X, I)}); +woke(I, X); if (X == x) { .print(I, X) }.",
    );
    assert_eq!(run.said(), ["7a", "9b", "4x", "12c", "49"]);
}
