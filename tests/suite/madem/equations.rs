//! The paper's equations, written down directly and densely, and random cases to put to them.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use tertulia::madem::Welfare;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2008), failure_persistence: None, ..Config::default() }
}

/// Few distinct values, so that ties and zeros are common.
pub fn amount() -> impl Strategy<Value = f64> + Clone {
    select(vec![0.0, 0.1, 0.2, 0.3, 0.5, 1.0, 1.0, 2.0, 7.0])
}

/// The attitude of voter 0, the auctioneer.
#[derive(Clone, Debug)]
pub enum Stance {
    Indifference,
    Egoism,
    Altruism,
    Concern(f64),
    /// Favours from and to each voter.
    Reciprocity(Vec<(u64, u64)>),
    Listed(Vec<f64>),
}

pub fn stance(voters: usize) -> impl Strategy<Value = Stance> {
    prop_oneof![
        Just(Stance::Indifference),
        Just(Stance::Egoism),
        Just(Stance::Altruism),
        select(vec![0.0, 0.1, 0.5, 1.0]).prop_map(Stance::Concern),
        vec((0..4_u64, 0..4_u64), voters).prop_map(Stance::Reciprocity),
        vec(amount(), voters).prop_map(Stance::Listed),
    ]
}

/// Equations 3, 5 and 6.
pub fn personal_weight(stance: &Stance, i: usize) -> f64 {
    let equation_5 = |p: f64| if i == 0 { 1.0 - p } else { p };
    match stance {
        Stance::Indifference => 1.0,
        Stance::Egoism => equation_5(0.25),
        Stance::Altruism => equation_5(0.75),
        Stance::Concern(p) => equation_5(*p),
        Stance::Reciprocity(_) if i == 0 => 1.0,
        Stance::Reciprocity(favours) => (1 + favours[i].0) as f64 / (1 + favours[i].1) as f64,
        Stance::Listed(weights) => weights[i],
    }
}

/// Equation 9. Leximin compares the whole sorted vector.
fn cuf(welfare: Welfare, mut u: Vec<f64>) -> Vec<f64> {
    match welfare.name() {
        "utilitarian" => vec![u.iter().sum()],
        "egalitarian" => vec![u.into_iter().fold(f64::INFINITY, f64::min)],
        "elitist" => vec![u.into_iter().fold(0.0, f64::max)],
        "nash" => vec![u.iter().product()],
        "leximin" => {
            u.sort_by(f64::total_cmp);
            u
        }
        other => panic!("no equation for {other}"),
    }
}

pub fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.max(b)
}

fn first_maximum(values: &[Vec<f64>]) -> usize {
    let beats = |a: &[f64], b: &[f64]| {
        a.iter().zip(b).find(|(a, b)| !close(**a, **b)).is_some_and(|(a, b)| a > b)
    };
    (0..values.len()).fold(0, |best, j| if beats(&values[j], &values[best]) { j } else { best })
}

#[derive(Debug)]
pub struct Expected {
    /// The winner and its welfare in each view (equation 10).
    pub auctions: Vec<(usize, f64)>,
    pub view: usize,
}

/// Equations 2, 4, 7, 8, 10 and 11, on `utilities[view][allocation][voter]`.
pub fn decide(
    utilities: &[Vec<Vec<f64>>],
    stance: &Stance,
    view_weights: &[f64],
    welfare: Welfare,
) -> Expected {
    let mut auctions = Vec::new();
    let mut weighted = Vec::new();
    for (view, weight) in utilities.iter().zip(view_weights) {
        let u_w = |u: &Vec<f64>| (0..u.len()).map(|i| u[i] * personal_weight(stance, i)).collect();
        let sw: Vec<Vec<f64>> = view.iter().map(|u| cuf(welfare, u_w(u))).collect();
        let winner = first_maximum(&sw);
        auctions.push((winner, sw[winner][0]));
        weighted.push(sw[winner].iter().map(|value| weight * value).collect());
    }
    Expected { auctions, view: first_maximum(&weighted) }
}
