//! Properties of the syntax tree and the formatter, on programs with random space and comments.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::format;
use crate::program;
use crate::source::{Files, SourceFile};
use crate::syntax::tree::{Kind, Node, trees};

/// Every construct of the grammar.
const CLAUSES: &[&str] = &[
    r#"{ include("a.asl", ns) } {begin namespace(n, local)} n::a. ::b. {end}"#,
    r#"price(té, -1.5e3, "a \" // b", 'x y', [1, 2 | [3]], [])[source(bob), p(.5)]. ~q. !g(1)."#,
    "r(X, [H | T]) :- not q(X) & (X > - 1 | X \\== H) & not (a & b) & Y = X ** 2 mod 3 - -H.",
    "@l[atomic] +!g(X)[source(S) | R] : p(X) & .member(X, R) <- !h; !!i; ?j(Y); -+k(X + 1); ++m.",
    "@[a] -!g <- if (a) { b } elif (c) { d; } else { e; f }; for (.range(I, 1, 2)) { } +>p; --q.",
    "+b : X =.. L <- while (X < 3) { if (y) { -b; +<c } } (X + 1) > 2; (a; b) |&| c ||| !d.",
    "^!g[state(S)] <- .add_plan({ @p +!h : c <- a; b }); X = { +!e }; Y = { h :- b }; Z = { }.",
    "+!g : c <: done <- !s. { +!s <- a. -e : f <- NS::b[|A]. }",
    "+?t(X) <- X = 1\n+b\n-c(2)\n!d .print(X).",
    "+!long <- .print(\"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\"); \
     if (true) { .print(\"bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb\"); c }.",
];

const FILLERS: &[&str] =
    &[" ", "   ", "\t", "\n", "\n\n\n  ", " // c \n", "/* 😀 */", "\n/* a\n b */ ", "\n  // d\n"];

fn leaves(text: &str, mut visit: impl FnMut(Node)) {
    trees(text).for_each(|tree| {
        tree.root().descendants().filter(|node| node.is_leaf()).for_each(&mut visit);
    });
}

fn comments(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    leaves(text, |leaf| {
        found.extend((leaf.kind() == Kind::Comment).then(|| leaf.text().trim_end().to_owned()));
    });
    found
}

/// Some of the clauses, with fillers between their tokens.
fn programs() -> impl Strategy<Value = String> {
    let clauses = prop::sample::subsequence(CLAUSES, 1..4);
    let fillers = prop::collection::vec(prop::option::weighted(0.2, 0..FILLERS.len()), 200);
    (clauses, fillers).prop_map(|(clauses, fillers)| {
        let (mut text, mut fillers) = (String::new(), fillers.into_iter());
        leaves(&clauses.join("\n"), |leaf| {
            text += leaf.text();
            text += fillers.next().flatten().map_or("", |index| FILLERS[index]);
        });
        text
    })
}

fn file(text: &str) -> SourceFile {
    Files::default().remember("a.asl", text)
}

/// The beliefs, goals and plans, as the interpreter reads them.
fn meaning(text: &str) -> Option<Vec<String>> {
    let program = program::load_alone(&file(text)).ok()?;
    let goals = program.goals.into_iter().map(|(goal, _)| goal);
    let terms = program.beliefs.into_iter().chain(goals).chain(program.plans);
    Some(terms.map(|term| format!("{term:#}")).collect())
}

#[test]
fn the_samples_parse() {
    CLAUSES.iter().for_each(|clause| assert!(meaning(clause).is_some(), "{clause}"));
}

proptest! {
    #![proptest_config(Config {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn formatting_is_idempotent_and_keeps_the_program_and_its_comments(text in programs()) {
        let Some(before) = meaning(&text) else {
            prop_assert!(format(&file(&text)).is_err());
            return Err(TestCaseError::reject("the fillers have made a syntax error"));
        };
        let formatted = format(&file(&text)).unwrap();
        prop_assert_eq!(meaning(&formatted), Some(before));
        prop_assert_eq!(comments(&formatted), comments(&text));
        prop_assert_eq!(format(&file(&formatted)).unwrap(), formatted);
    }

    #[test]
    fn the_leaves_spell_any_text(text in programs(), cut in 0..300_usize, junk in "\\PC{0,3}") {
        let damaged: String =
            text.chars().take(cut).chain(junk.chars()).chain(text.chars().skip(cut + 2)).collect();
        let mut spelt = String::new();
        leaves(&damaged, |leaf| spelt += leaf.text());
        prop_assert_eq!(spelt, damaged);
    }
}
