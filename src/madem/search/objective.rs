//! The welfare functions that need a general search, in a form that can be compared.

use std::cmp::Ordering;

use smallvec::{SmallVec, smallvec};

use super::TOLERANCE;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Objective {
    Least,
    /// Its merit is the logarithm of the product, negated for costs.
    Product {
        is_cost: bool,
    },
    Leximin,
}

/// One number, or under leximin each distinct utility in ascending order, with how many have it.
pub(super) type Merit = SmallVec<[(f64, usize); 1]>;

fn compare(one: f64, other: f64, margin: f64) -> Ordering {
    match (one - other).abs() > margin {
        true => one.total_cmp(&other),
        false => Ordering::Equal,
    }
}

fn compare_relatively(one: f64, other: f64, tolerance: f64) -> Ordering {
    compare(one, other, tolerance * one.abs().max(other.abs()))
}

/// The first rung at which two leximin merits differ, as each one's value there.
pub(super) fn first_difference(one: &Merit, other: &Merit) -> Option<(f64, f64)> {
    let (mut ours, mut theirs) = (one.iter().copied(), other.iter().copied());
    let (mut our, mut their) = (ours.next()?, theirs.next()?);
    while compare_relatively(our.0, their.0, TOLERANCE).is_eq() {
        let shared = our.1.min(their.1);
        our = if our.1 > shared { (our.0, our.1 - shared) } else { ours.next()? };
        their = if their.1 > shared { (their.0, their.1 - shared) } else { theirs.next()? };
    }
    Some((our.0, their.0))
}

impl Objective {
    /// The merit of some utilities, each with the number of voters who have it.
    pub(super) fn merit(self, utilities: impl Iterator<Item = (f64, usize)>) -> Merit {
        let value = match self {
            Objective::Least => utilities.map(|it| it.0).fold(f64::INFINITY, f64::min),
            Objective::Product { is_cost } => {
                let log: f64 = utilities.map(|it| it.1 as f64 * libm::log(it.0.abs())).sum();
                if is_cost { -log } else { log }
            }
            Objective::Leximin => {
                let mut rungs: Merit = utilities.collect();
                rungs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
                rungs.dedup_by(|next, kept| {
                    kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
                    next.0 == kept.0
                });
                return rungs;
            }
        };
        smallvec![(value, 1)]
    }

    /// Leximin always has the tolerance of a tie, since a tie on one rung passes to the next.
    pub(super) fn compare(self, one: &Merit, other: &Merit, tolerance: f64) -> Ordering {
        match self {
            Objective::Least => compare_relatively(one[0].0, other[0].0, tolerance),
            Objective::Product { .. } => compare(one[0].0, other[0].0, tolerance),
            Objective::Leximin => {
                first_difference(one, other).map_or(Ordering::Equal, |(a, b)| a.total_cmp(&b))
            }
        }
    }
}
