//! Random societies, written as AgentSpeak, against the equations.

use std::fmt::Write;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::subsequence;
use tertulia::madem::Welfare;

use super::equations::{self, Stance, amount, close, seeded, stance};
use super::printed;

const ASSIGNMENTS: usize = 4;
const VIEWS: usize = 2;

/// One voter's u(p), and its u(p1, p2) for p1 < p2, in one view.
type Tastes = (Vec<f64>, Vec<Vec<f64>>);

fn tastes() -> impl Strategy<Value = Tastes> {
    (vec(amount(), ASSIGNMENTS), vec(vec(amount(), ASSIGNMENTS), ASSIGNMENTS))
}

fn allocation() -> impl Strategy<Value = Vec<usize>> {
    subsequence((0..ASSIGNMENTS).collect::<Vec<_>>(), 0..=3).prop_shuffle()
}

fn equation_1((singles, pairs): &Tastes, allocation: &[usize]) -> f64 {
    let together =
        |p: &usize| allocation.iter().filter(|q| p < q).map(|q| pairs[*p][*q]).sum::<f64>();
    allocation.iter().map(|p| singles[*p] + together(p)).sum()
}

fn beliefs(views: &[Tastes]) -> String {
    let mut text = String::new();
    for (view, (singles, pairs)) in views.iter().enumerate() {
        for (p, (single, pairs)) in singles.iter().zip(pairs).enumerate() {
            writeln!(text, "utility(v{view}, ag0, {p}, {single}).").unwrap();
            for (q, pair) in pairs.iter().enumerate().skip(p + 1) {
                writeln!(text, "pair_utility(v{view}, _, {p}, {q}, {pair}).").unwrap();
            }
        }
    }
    text
}

fn weights(prefix: &str, weights: &[f64]) -> String {
    let items: Vec<_> =
        weights.iter().enumerate().map(|(i, w)| format!("{prefix}{i}({w})")).collect();
    format!("[{}]", items.join(", "))
}

fn set_attitude(stance: &Stance) -> String {
    let mut steps = String::new();
    let attitude = match stance {
        Stance::Indifference => "indifference".into(),
        Stance::Egoism => "egoism".into(),
        Stance::Altruism => "altruism".into(),
        Stance::Concern(p) => format!("attitude({p})"),
        Stance::Listed(listed) => weights("ag", listed),
        Stance::Reciprocity(favours) => {
            for (i, (from, to)) in favours.iter().enumerate() {
                steps += &format!(".add_favour(from, ag{i}); ").repeat(*from as usize);
                steps += &format!(".add_favour(to, ag{i}); ").repeat(*to as usize);
            }
            "reciprocity".into()
        }
    };
    format!("{steps}.set_weights(personal, {attitude})")
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn agents_decide_as_the_equations_say(
        (voters, stance) in (1..5_usize).prop_flat_map(|n| (vec(vec(tastes(), VIEWS), n), stance(n))),
        allocations in vec(allocation(), 1..6),
        view_weights in vec(amount(), VIEWS),
    ) {
        let mut sources: Vec<String> = voters.iter().map(|views| beliefs(views)).collect();
        let names: Vec<_> = Welfare::ALL.iter().map(|welfare| welfare.name()).collect();
        sources[0] += &format!(
            r#"!main. +!main <- {}; .set_weights(utility, {});
               for (.member(Welfare, [{}])) {{
                  .set_welfare(Welfare);
                  .madem_decide({allocations:?}, all, [v0, v1], W, report(V, Sw, [auction(v0, W0, S0), auction(v1, W1, S1)], []));
                  .print(V, " ", W, " ", W0, " ", W1, "|", Sw, "|", S0, "|", S1) }}."#,
            set_attitude(&stance), weights("v", &view_weights), names.join(", "),
        );
        let agents: Vec<String> = (0..voters.len()).map(|i| format!("ag{i}")).collect();
        let lines = printed(&agents.iter().zip(&sources).map(|(a, s)| (&**a, &**s)).collect::<Vec<_>>());
        prop_assert_eq!(lines.len(), Welfare::ALL.len());

        let column = |view: usize, p: &[usize]| voters.iter().map(|voter| equation_1(&voter[view], p)).collect();
        let utilities: Vec<Vec<Vec<f64>>> =
            (0..VIEWS).map(|view| allocations.iter().map(|p| column(view, p)).collect()).collect();
        for (line, &welfare) in lines.iter().zip(Welfare::ALL) {
            let expected = equations::decide(&utilities, &stance, &view_weights, welfare);
            let won = [expected.view, 0, 1].map(|view| expected.auctions[view]);
            let winners = won.map(|(j, _)| format!("{:?}", allocations[j]).replace(' ', "")).join(" ");
            let parts: Vec<&str> = line.split('|').collect();
            prop_assert_eq!(parts[0], format!("v{} {winners}", expected.view), "{}", welfare);
            for (reported, (_, sw)) in parts[1..].iter().zip(won) {
                prop_assert!(close(reported.parse().unwrap(), sw), "{}: {}", welfare, line);
            }
        }
    }
}
