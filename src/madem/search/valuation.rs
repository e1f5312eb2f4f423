//! One voter's weighted utility function (equations 1 and 4).

use std::cmp::Ordering;
use std::collections::BTreeMap;

/// All values have the same sign, and none is 0.
#[derive(Clone, Debug)]
pub(in crate::madem) struct Valuation {
    /// By ascending assignment.
    pub(super) singles: Vec<(usize, f64)>,
    /// By ascending pair, each with the earlier assignment first.
    pub(super) pairs: Vec<(usize, usize, f64)>,
    /// How many voters have this valuation.
    pub(super) count: usize,
    /// Every utility is a multiple of this. It is 0 if no useful divisor is known.
    pub(super) grain: f64,
    /// The smallest magnitude of a value.
    pub(super) least: f64,
}

/// A finer grain than this fraction of the greatest value would be lost in rounding.
const FINEST_GRAIN: f64 = 1e-8;

impl Valuation {
    pub(in crate::madem) fn new(
        mut singles: Vec<(usize, f64)>,
        mut pairs: Vec<(usize, usize, f64)>,
        weight: f64,
    ) -> Valuation {
        let values = singles.iter().map(|it| it.1.abs()).chain(pairs.iter().map(|it| it.2.abs()));
        let finest = FINEST_GRAIN * values.clone().fold(0.0, f64::max);
        let divisor = values.clone().try_fold(0.0, |mut divisor, mut value| {
            while divisor > 0.0 {
                (value, divisor) = (divisor, value % divisor);
            }
            (value >= finest).then_some(value)
        });
        let least = values.fold(f64::MAX, f64::min) * weight.abs();
        singles.retain_mut(|(_, value)| weigh(value, weight));
        pairs.retain_mut(|(_, _, value)| weigh(value, weight));
        Valuation { singles, pairs, count: 1, grain: divisor.unwrap_or(0.0) * weight.abs(), least }
    }

    /// The voters, with those that are alike counted together.
    pub(super) fn distinct(mut voters: Vec<Valuation>) -> Vec<Valuation> {
        let order = |a: &Valuation, b: &Valuation| {
            (&a.singles, &a.pairs).partial_cmp(&(&b.singles, &b.pairs)).unwrap_or(Ordering::Equal)
        };
        voters.sort_by(order);
        voters.dedup_by(|next, kept| {
            let is_alike = order(next, kept).is_eq();
            kept.count += if is_alike { next.count } else { 0 };
            is_alike
        });
        voters
    }

    /// The voter whose utility is the sum of these voters'.
    pub(super) fn sum(voters: &[Valuation], assignments: usize) -> Valuation {
        let (mut singles, mut pairs) = (vec![0.0; assignments], BTreeMap::new());
        for voter in voters {
            let count = voter.count as f64;
            voter.singles.iter().for_each(|(at, value)| singles[*at] += count * value);
            for &(first, second, value) in &voter.pairs {
                *pairs.entry((first, second)).or_insert(0.0) += count * value;
            }
        }
        let pairs = pairs.into_iter().map(|((first, second), value)| (first, second, value));
        let singles = singles.into_iter().enumerate().filter(|(_, value)| *value != 0.0);
        Valuation::new(singles.collect(), pairs.collect(), 1.0)
    }

    /// How many values there are.
    pub(super) fn len(&self) -> usize {
        self.singles.len() + self.pairs.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(super) fn is_cost(&self) -> bool {
        self.singles.first().is_some_and(|it| it.1 < 0.0)
            || self.pairs.first().is_some_and(|it| it.2 < 0.0)
    }

    /// The pairs whose earlier assignment is this one.
    pub(super) fn pairs_from(&self, first: usize) -> &[(usize, usize, f64)] {
        let end = self.pairs.partition_point(|pair| pair.0 <= first);
        &self.pairs[self.pairs.partition_point(|pair| pair.0 < first)..end]
    }

    /// The utility of the option with the assignments for which `has` is true.
    pub(super) fn of_those(&self, has: impl Fn(usize) -> bool) -> f64 {
        let singles = self.singles.iter().filter(|it| has(it.0)).map(|it| it.1);
        let pairs = self.pairs.iter().filter(|it| has(it.0) && has(it.1)).map(|it| it.2);
        singles.fold(0.0, |sum, it| sum + it) + pairs.fold(0.0, |sum, it| sum + it)
    }

    pub(in crate::madem) fn of(&self, choice: &[usize]) -> f64 {
        self.of_those(|at| choice.binary_search(&at).is_ok())
    }

    /// A utility that this voter must have in order to have `level` or more.
    pub(super) fn at_least(&self, level: f64) -> f64 {
        let level = if level > 0.0 { level.max(self.least * (1.0 - 1e-13)) } else { level };
        if self.grain == 0.0 {
            return level;
        }
        let multiple = (level / self.grain).ceil() * self.grain;
        level.max(multiple - 1e-13 * multiple.abs())
    }

    /// The most that this voter can have without having more than `level`.
    pub(super) fn at_most(&self, level: f64) -> f64 {
        match self.grain > 0.0 {
            true => (level / self.grain + 1e-4).floor() * self.grain,
            false => level,
        }
    }
}

fn weigh(value: &mut f64, weight: f64) -> bool {
    *value *= weight;
    *value != 0.0
}
