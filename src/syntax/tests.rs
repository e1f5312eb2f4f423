//! Properties of the parser that the command line cannot observe.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn seeded() -> Config {
    Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn one_of(choices: &'static [&'static str]) -> impl Strategy<Value = String> {
    proptest::sample::select(choices).prop_map(str::to_owned)
}

/// Fills each `$` of a template with one of `parts`.
fn filled(
    templates: &'static [&'static str],
    parts: impl Strategy<Value = String>,
) -> impl Strategy<Value = String> {
    (one_of(templates), proptest::collection::vec(parts, 4)).prop_map(|(template, parts)| {
        parts.iter().fold(template, |text, part| text.replacen('$', part, 1))
    })
}

fn any_term() -> impl Strategy<Value = String> {
    let leaves = &[
        "a",
        "~b",
        "ns::c",
        "'A b'",
        "año",
        "X",
        "Y",
        "~X",
        "N::X",
        "X[a]",
        "0",
        "-1.5",
        "1e30",
        "1e999",
        "2.5e-9",
        r#""""#,
        r#""q\"\n\\ \t""#,
        "[]",
        "{}",
        "math.pi",
        "true",
        "(X - -1)",
        "(-X ** 2)",
        "(1 + Y * 2 div X)",
        "math.abs(-X)",
    ];
    let templates = &[
        "f($)",
        "g($, $)[$]",
        "N::~h($)[$|T]",
        "[$, $]",
        "[$|T]",
        "($ & $ | $)",
        "(not $)",
        "($ = $)",
        "($ < $)",
        "($ =.. $)",
        ".act($)",
        "{ +!g($) }",
        "{ ^?g($) }",
        "{ -b($) }",
        "{ h($) :- $ }",
        "{ @l[$] +b($) : $ <- !g($) }",
        "{ @[a] -!g <: $ }",
        "{ +!g <- true }",
        "{ +!g : true }",
        "{ !a($); !!b; ?c($) & d; -+e($); ++f; --g; +>h; X; +{ +b <- c($) } }",
        "{ if ($) { a($) } elif ($) {} else { b($) } }",
        "{ for ($) { while ($) { a } } }",
        "{ a($) |&| (b; c($)) ||| d }",
        "{ +!g($) <- a. { +!h : $. { -b. } +c <- d($). } }",
    ];
    one_of(leaves).prop_recursive(4, 32, 4, |inner| filled(templates, inner))
}

/// Text that is often a plain fact, and often a near miss.
fn nearly_a_fact() -> impl Strategy<Value = String> {
    let leaves = &[
        "a", "b_2C", "~c", "'x y'", "1", "-2.50", "3e-2", "007", "\"é s\"", "[ ]", "true", "1.",
        "1-2", "1.e3", "-", "-.5", "e", "mod", "this_ns", "a.b", "X", r#""\n""#, "- 1", "1e", "aé",
    ];
    let templates = &["f($)", "g( $ ,\n$ )", "h ($) [$,$]", "[$,$]", "[$|$]", "k[$]", "~f($)"];
    let term = one_of(leaves).prop_recursive(3, 8, 2, |inner| filled(templates, inner));
    filled(&["p($).", "~p($,$)[$] .\n", "$.", "p($).q."], term)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_printed_term_parses_back(text in any_term()) {
        // Annotations print sorted, so number the variables before any annotation is parsed.
        let term = parse_term(&format!("t(X, Y, N, T, {text})")).unwrap();
        prop_assert_eq!(parse_term(&format!("{term:#}")), Ok(term));
    }

    #[test]
    fn the_fast_path_agrees_with_the_grammar(text in nearly_a_fact()) {
        if let Some((fact, end)) = facts::fact(&text, 0) {
            prop_assert_eq!(Ok(fact), parse_clause(&text[..end]));
        }
    }
}

#[test]
fn operators_group_as_in_jason() {
    for (text, grouped) in [
        ("a | b & not c = 1 & d", "(a | (b & (not ((c = 1)) & d)))"),
        ("1 - X - 3 * -Y ** 2 ** 3", "((1-X)-(3*((-Y)**(2**3))))"),
        ("-2 ** 2 mod X", "((-2**2) mod X)"),
        ("{ true; (X + 1) > 2; (a; b); - + c }", "{ ((X+1) > 2); a; b; -+c }"),
        ("{ a |&| b ||| c }", "{ .fork(or,{ .fork(and,{ a },{ b }) },{ c }) }"),
        ("{ if (a) {b} elif (c) {d} else {e} f }", "{ .if(a,{ b },{ .if(c,{ d },{ e }) }); f }"),
    ] {
        assert_eq!(parse_term(text).unwrap().to_string(), grouped);
    }
}

#[test]
fn variables_are_numbered_as_they_first_occur() {
    let plan = parse_plan("+!g(A, _, B) <- a(_x, _x, A). { +!h(C, B). }").unwrap();
    let numbers: Vec<_> = plan.variables().map(|(number, _)| number.0).collect();
    assert_eq!(numbers, [0, 1, 2, 3, 4, 0, 5, 2]);
}
