//! `tertulia::madem` as a Rust program uses it, without agents.

use proptest::collection::vec;
use proptest::prelude::*;
use tertulia::Random;
use tertulia::madem::{Attitude, Bids, Decision, Error, Favours, Welfare, draw_view};

use super::equations::{self, Stance, amount, close, seeded, stance};

fn weight(stance: &Stance, voter: usize) -> f64 {
    let (attitude, (from, to)) = match stance {
        Stance::Indifference => (Attitude::Indifference, (0, 0)),
        Stance::Egoism => (Attitude::EGOISM, (0, 0)),
        Stance::Altruism => (Attitude::ALTRUISM, (0, 0)),
        Stance::Concern(p) => (Attitude::Concern(*p), (0, 0)),
        Stance::Reciprocity(favours) => (Attitude::Reciprocity, favours[voter]),
        Stance::Listed(weights) => return weights[voter],
    };
    if voter == 0 { attitude.own_weight() } else { attitude.weight_of_other(Favours { from, to }) }
}

/// Bids of `utilities[view][allocation][voter]`, given in a shuffled order.
fn bids(utilities: &[Vec<Vec<f64>>], stance: &Stance, view_weights: &[f64], seed: u64) -> Bids {
    let (allocations, voters) = (utilities[0].len(), utilities[0][0].len());
    let weights = (0..voters).map(|voter| weight(stance, voter)).collect();
    let mut bids = Bids::new(allocations, weights, view_weights.to_vec()).unwrap();
    let mut order: Vec<usize> = (0..utilities.len() * allocations * voters).collect();
    Random::new(seed, "order").shuffle(&mut order);
    for at in order {
        let (view, allocation, voter) =
            (at / voters / allocations, at / voters % allocations, at % voters);
        bids.bid(voter, view, allocation, utilities[view][allocation][voter]).unwrap();
    }
    bids
}

/// One view, equal weights, `utilities[allocation][voter]`.
fn decide(utilities: &[Vec<f64>], welfare: Welfare) -> Decision {
    bids(&[utilities.to_vec()], &Stance::Indifference, &[1.0], 0).decide(welfare)
}

fn case() -> impl Strategy<Value = (Vec<Vec<Vec<f64>>>, Stance, Vec<f64>)> {
    (1..4_usize, 1..6_usize, 1..6_usize).prop_flat_map(|(views, allocations, voters)| {
        (vec(vec(vec(amount(), voters), allocations), views), stance(voters), vec(amount(), views))
    })
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn decisions_follow_the_equations((utilities, stance, view_weights) in case()) {
        let bids = bids(&utilities, &stance, &view_weights, 0);
        let by_sum = bids.clone().decide(Welfare::Utilitarian);
        for &welfare in Welfare::ALL {
            let expected = equations::decide(&utilities, &stance, &view_weights, welfare);
            let decision = bids.clone().decide(welfare);
            prop_assert_eq!(decision.auctions().len(), expected.auctions.len());
            for (won, (allocation, sw)) in decision.auctions().zip(&expected.auctions) {
                prop_assert_eq!(won.allocation, *allocation, "{}", welfare);
                prop_assert!(close(won.welfare.value(), *sw), "{}", welfare);
            }
            let winner = decision.winner();
            prop_assert_eq!(winner.view, expected.view, "{}", welfare);
            prop_assert_eq!(winner.allocation, expected.auctions[expected.view].0);
            prop_assert_eq!(by_sum.winner_under(welfare), winner);
            if let Some((second, margin)) = decision.runner_up() {
                prop_assert_ne!(second.allocation, winner.allocation);
                prop_assert!(margin.value() >= 0.0);
                prop_assert!(decision.ties().is_empty() || margin.value() == 0.0);
            }
        }
    }

    #[test]
    fn the_order_of_bids_changes_nothing((utilities, stance, view_weights) in case()) {
        let [one, other] = [1, 2].map(|seed| bids(&utilities, &stance, &view_weights, seed));
        let Ok(custom) = one.clone().decide_with(|u| Ok::<_, std::convert::Infallible>(u.iter().sum()));
        let decision = one.decide(Welfare::Utilitarian);
        prop_assert_eq!(custom.winner(), decision.winner());
        prop_assert_eq!(decision, other.decide(Welfare::Utilitarian));
    }
}

#[test]
fn nash_ranks_products_far_outside_the_range_of_a_float() {
    for (utility, reported, printed) in
        [(0.001, 0.0, "1.5e-15000"), (1000.0, f64::INFINITY, "1.5e15000")]
    {
        let mut utilities = vec![vec![utility; 5000]; 3];
        utilities[1][4321] *= 1.5;
        utilities[2][17] *= 1.499;
        let decision = decide(&utilities, Welfare::Nash);
        assert_eq!(decision.winner().allocation, 1);
        assert_eq!(decision.winner().welfare.value(), reported);
        assert_eq!(decision.winner().welfare.to_string(), printed);
        assert_eq!(decision.runner_up().unwrap().0.allocation, 2);

        let views = [vec![utilities[1].clone()], vec![utilities[2].clone()]];
        let across = bids(&views, &Stance::Indifference, &[1.0, 1.01], 0).decide(Welfare::Nash);
        assert_eq!(across.winner().view, 1);
    }
}

#[test]
fn rounding_is_a_tie_and_tiny_differences_are_not() {
    let rounding = decide(&[vec![0.3, 0.0], vec![0.1, 0.2], vec![0.1, 0.1]], Welfare::Utilitarian);
    assert_eq!((rounding.winner().allocation, rounding.ties()), (0, vec![1]));
    for &welfare in Welfare::ALL {
        let tiny = decide(&[vec![1e-200, 1e-200], vec![2e-200, 2e-200]], welfare);
        assert_eq!((tiny.winner().allocation, tiny.ties()), (1, vec![]), "{welfare}");
    }
}

#[test]
fn a_decision_explains_itself() {
    let utilities =
        [vec![9.0, 0.0, 0.0], vec![1.0, 4.0, 5.0], vec![2.0, 2.0, 2.0], vec![2.0, 2.0, 3.0]];
    let decision = decide(&utilities, Welfare::Utilitarian);
    let (second, margin) = decision.runner_up().unwrap();
    assert_eq!((decision.winner().allocation, second.allocation, margin.value()), (1, 0, 1.0));
    assert_eq!((decision.utility(2, 0, 1), decision.utility(1, 0, 0)), (5.0, 0.0));
    assert_eq!(format!("{:>5.2}|{}", decision.welfare(0, 2), decision.welfare(0, 1)), "    6|10");
    let others: Vec<_> =
        decision.alternatives().map(|(w, won)| (w.name(), won.allocation)).collect();
    assert_eq!(others, [("egalitarian", 2), ("elitist", 0), ("nash", 1), ("leximin", 3)]);

    let (second, margin) = decide(&utilities, Welfare::Leximin).runner_up().unwrap();
    assert_eq!((second.allocation, margin.value()), (2, 1.0));
    let stored = postcard::to_stdvec(&decision).unwrap();
    assert_eq!(postcard::from_bytes::<Decision>(&stored).unwrap(), decision);
}

#[test]
fn sparse_bids_on_a_large_problem_cost_only_their_number() {
    let size = 50_000;
    let mut bids = Bids::new(size, vec![1.0; size], vec![1.0]).unwrap();
    for voter in (0..size).rev() {
        bids.bid(voter, 0, voter, 1.0 + f64::from(voter == 31_416)).unwrap();
    }
    let decision = bids.decide(Welfare::Elitist);
    let others: Vec<_> = decision.alternatives().map(|(_, won)| won.allocation).collect();
    assert_eq!((decision.winner().allocation, others), (31_416, vec![31_416, 0, 0, 31_416]));
}

#[test]
fn with_no_voters_the_first_allocation_wins_with_nothing() {
    for &welfare in Welfare::ALL {
        let winner = Bids::new(3, vec![], vec![1.0, 2.0]).unwrap().decide(welfare).winner();
        assert_eq!((winner.allocation, winner.view, winner.welfare.value()), (0, 0, 0.0));
    }
}

#[test]
fn a_later_bid_replaces_an_earlier_one() {
    let mut bids = Bids::new(2, vec![1.0], vec![1.0]).unwrap();
    for (allocation, utility) in [(0, 5.0), (1, 9.0), (0, 0.0), (1, 1.0)] {
        bids.bid(0, 0, allocation, utility).unwrap();
    }
    let decision = bids.decide(Welfare::Utilitarian);
    assert_eq!([0, 1].map(|allocation| decision.welfare(0, allocation).value()), [0.0, 1.0]);
}

#[test]
fn bad_input_is_refused() {
    assert_eq!(Bids::new(0, vec![], vec![1.0]).unwrap_err(), Error::Empty("allocations"));
    assert_eq!(Bids::new(1, vec![], vec![]).unwrap_err(), Error::Empty("views"));
    assert_eq!(Bids::new(usize::MAX, vec![], vec![1.0; 2]).unwrap_err(), Error::TooLarge);
    assert_eq!(Bids::new(1, vec![-1.0], vec![1.0]).unwrap_err(), Error::BadValue("weight", -1.0));
    let mut bids = Bids::new(1, vec![1.0], vec![1.0]).unwrap();
    assert_eq!(bids.bid(1, 0, 0, 1.0), Err(Error::OutOfRange("voter", 1)));
    assert_eq!(bids.bid(0, 0, 1, 1.0), Err(Error::OutOfRange("allocation", 1)));
    assert!(matches!(bids.bid(0, 0, 0, f64::NAN), Err(Error::BadValue("utility", _))));
    assert_eq!(bids.decide_with(|_| Err("no rule")), Err("no rule"));
}

#[test]
fn views_are_drawn_in_proportion_to_their_weights() {
    let mut random = Random::new(1, "views");
    for unit in [1e-300, 1.0, 2.5e307] {
        let weights = [1.0, 0.0, 6.0, 3.0].map(|weight| weight * unit);
        let mut counts = [0_i32; 4];
        for _ in 0..10_000 {
            counts[draw_view(&weights, &mut random)] += 1;
        }
        assert_eq!(counts[1], 0);
        for (count, expected) in counts.into_iter().zip([1000, 0, 6000, 3000]) {
            assert!((count - expected).abs() < 200, "{counts:?}");
        }
    }
    assert_eq!(draw_view(&[0.0, 0.0], &mut random), 0);
}
