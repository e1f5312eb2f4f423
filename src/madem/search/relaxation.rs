//! Lagrangian relaxations: upper bounds on a part of the space, lowered by the subgradient method.
//!
//! Each row replaces a term that is not linear with a linear one that is never smaller. Any
//! multipliers give a true bound, so a poor step costs time but never the right answer.

use std::ops::Range;

use super::oracle::{Optimum, Oracle};
use super::outlook::Outlook;
use super::shape::Fixed;
use super::{Exhausted, Steps, Valuation};

/// A row adds `multiplier * (entries - demand)` to the bound.
struct Row {
    /// The voter or pair that it stands for, by which its multiplier is remembered.
    id: usize,
    entries: Range<usize>,
    /// The usual size of its multiplier.
    scale: f64,
    kind: Kind,
}

enum Kind {
    /// The multiplier is from 0 to `most`.
    Linear { demand: f64, most: f64 },
    /// `scale * ln(utility)`, for a utility of `base` plus the entries, from `least` to 1. All
    /// these are in multiples of `unit`.
    Log { base: f64, least: f64, grain: f64, unit: f64 },
}

/// A condition that every wanted option meets: some function of it is at least `required`.
#[derive(Default)]
pub(super) struct Relaxation {
    required: f64,
    constant: f64,
    profits: Vec<(usize, f64)>,
    rows: Vec<Row>,
    entries: Vec<(usize, f64)>,
    /// Whether the rows must all hold, so that only the ratios of the multipliers matter.
    is_strict: bool,
}

/// The lowest bound that was found, which is not below what is required.
pub(super) struct Bound {
    /// How far above it is.
    pub gap: f64,
    pub optimum: Optimum,
    /// How much each assignment has to do with the gap.
    pub doubts: Vec<f64>,
}

impl Row {
    /// What the row adds besides its entries, and its demand.
    fn terms(&self, multiplier: f64) -> (f64, f64) {
        match self.kind {
            Kind::Linear { demand, .. } => (-multiplier * demand, demand),
            Kind::Log { base, least, grain, .. } => {
                let at = |utility: f64| {
                    let utility = utility.min(1.0).max(least);
                    let value = self.scale * libm::log(utility) - multiplier * (utility - base);
                    (value, utility - base)
                };
                let peak = (self.scale / multiplier).min(1.0);
                if grain == 0.0 {
                    return at(peak);
                }
                let below = (peak / grain).floor() * grain;
                let (lower, upper) = (at(below), at(below + grain));
                if lower.0 > upper.0 { lower } else { upper }
            }
        }
    }

    fn unit(&self) -> f64 {
        match self.kind {
            Kind::Linear { .. } => 1.0,
            Kind::Log { unit, .. } => unit,
        }
    }

    fn most(&self) -> f64 {
        match self.kind {
            Kind::Linear { most, .. } => most,
            Kind::Log { least, .. } => 1e3 * self.scale / least.max(1e-9),
        }
    }
}

impl Relaxation {
    fn add(&mut self, id: usize, scale: f64, kind: Kind, new: impl Iterator<Item = (usize, f64)>) {
        let start = self.entries.len();
        self.entries.extend(new);
        self.rows.push(Row { id, entries: start..self.entries.len(), scale, kind });
    }

    /// One voter's utility. The multiplier of a pair is its first assignment's part of the value.
    pub(super) fn utility(voter: &Valuation, node: &[Fixed], required: f64) -> Relaxation {
        let constant = voter.of_those(|at| node[at] == Fixed::In);
        let mut it = Relaxation { required, constant, ..Relaxation::default() };
        it.profits.extend(voter.singles.iter().filter(|it| node[it.0] == Fixed::Free));
        for (id, &(first, second, value)) in voter.pairs.iter().enumerate() {
            let most = value.abs();
            match (node[first], node[second]) {
                (Fixed::Free, Fixed::In) => it.profits.push((first, value)),
                (Fixed::In, Fixed::Free) => it.profits.push((second, value)),
                (Fixed::Free, Fixed::Free) if value > 0.0 => {
                    it.profits.push((second, value));
                    let entries = [(first, 1.0), (second, -1.0)].into_iter();
                    it.add(id, most, Kind::Linear { demand: 0.0, most }, entries);
                }
                (Fixed::Free, Fixed::Free) => {
                    let entries = [(first, -1.0), (second, -1.0)].into_iter();
                    it.add(id, most, Kind::Linear { demand: -1.0, most }, entries);
                }
                _ => {}
            }
        }
        it
    }

    /// Every voter reaches its floor. No floor is above the voter's `most`.
    pub(super) fn floors(outlook: &Outlook, floors: &[f64]) -> Relaxation {
        let mut it = Relaxation { is_strict: true, ..Relaxation::default() };
        for (id, (prospect, floor)) in outlook.voters.iter().zip(floors).enumerate() {
            let (need, gains) = (floor - prospect.base, outlook.gains(prospect));
            let worst: f64 = gains.iter().map(|it| it.1.min(0.0)).sum();
            if need > worst && need != 0.0 {
                let entries = gains.iter().map(|(at, gain)| (*at, (gain / need.abs()).min(1.0)));
                it.add(id, 1.0, Kind::Linear { demand: need.signum(), most: f64::MAX }, entries);
            }
        }
        it
    }

    /// At least `required` voters reach `level`. The utilities are not costs.
    pub(super) fn count(
        outlook: &Outlook,
        voters: &[Valuation],
        level: f64,
        required: usize,
    ) -> Relaxation {
        let mut it = Relaxation { required: required as f64 - 1e-6, ..Relaxation::default() };
        for (id, (prospect, voter)) in outlook.voters.iter().zip(voters).enumerate() {
            let (floor, most) = (voter.at_least(level), voter.count as f64);
            let need = floor - prospect.base;
            if prospect.most >= floor {
                it.constant += most;
                if need > 0.0 {
                    let gains = outlook.gains(prospect).iter();
                    let entries = gains.map(|(at, gain)| (*at, (gain / need).min(1.0)));
                    it.add(id, most, Kind::Linear { demand: 1.0, most }, entries);
                }
            }
        }
        it
    }

    /// The logarithm of the product. Every voter's `most` is above 0.
    pub(super) fn product(outlook: &Outlook, voters: &[Valuation], required: f64) -> Relaxation {
        let mut it = Relaxation { required, ..Relaxation::default() };
        for (id, (prospect, voter)) in outlook.voters.iter().zip(voters).enumerate() {
            let (unit, count, gains) = (prospect.most, voter.count as f64, outlook.gains(prospect));
            it.constant += count * libm::log(unit);
            if !gains.is_empty() {
                let (base, grain) = (prospect.base / unit, voter.grain / unit);
                let least = base.max(voter.least / unit).min(1.0);
                let entries = gains.iter().map(|(at, gain)| (*at, gain / unit));
                it.add(id, count, Kind::Log { base, least, grain, unit }, entries);
            }
        }
        it
    }

    /// No condition: it only points to an option with a good sum.
    pub(super) fn guide(outlook: &Outlook) -> Relaxation {
        let profits = outlook.voters.iter().flat_map(|it| outlook.gains(it)).copied().collect();
        Relaxation { required: f64::NEG_INFINITY, profits, ..Relaxation::default() }
    }

    pub(super) fn has_rows(&self) -> bool {
        !self.rows.is_empty()
    }

    /// `None` if no option of the part meets the condition. `memory` holds the multipliers of the
    /// last call by id, and NaN for none.
    pub(super) fn bound(
        &self,
        (oracle, node): (&mut Oracle, &[Fixed]),
        memory: &mut [f64],
        rounds: usize,
        steps: &mut Steps,
    ) -> Result<Option<Bound>, Exhausted> {
        let recall = |row: &Row| match memory[row.id] * row.unit() {
            known if known.is_nan() => row.scale / 2.0,
            known => known.min(row.most()),
        };
        let mut multipliers: Vec<f64> = self.rows.iter().map(recall).collect();
        let mut slopes = vec![0.0; self.rows.len()];
        let (mut best, mut pace, mut stalls) = (None::<Bound>, 1.0, 0);
        for _ in 0..rounds {
            steps.spend(self.profits.len() + 2 * self.entries.len() + 20 * self.rows.len())?;
            if self.is_strict {
                normalise(&mut multipliers);
            }
            let mut profits = vec![0.0; node.len()];
            self.profits.iter().for_each(|(at, profit)| profits[*at] += profit);
            let (mut total, mut size) = (self.constant, self.constant.abs());
            for ((row, multiplier), slope) in self.rows.iter().zip(&multipliers).zip(&mut slopes) {
                let (value, demand) = row.terms(*multiplier);
                (total, size, *slope) = (total + value, size + value.abs(), -demand);
                self.of(row).iter().for_each(|(at, entry)| profits[*at] += multiplier * entry);
            }
            let Some(optimum) = oracle.best(node, &profits, steps)? else { return Ok(None) };
            let rounding = 5e-13 * (size + optimum.bound.abs());
            let gap = total + optimum.bound + rounding - self.required;

            let (mut norm, mut all_hold) = (0.0, true);
            for ((row, multiplier), slope) in self.rows.iter().zip(&multipliers).zip(&mut slopes) {
                *slope += self.of(row).iter().map(|it| it.1 * optimum.shares[it.0]).sum::<f64>();
                all_hold &= *slope >= 0.0;
                if *multiplier <= 0.0 && *slope > 0.0 || *multiplier >= row.most() && *slope < 0.0 {
                    *slope = 0.0;
                }
                norm += row.scale * *slope * *slope;
            }
            let is_last = gap < 0.0 || norm < 1e-200 || self.is_strict && all_hold;
            if is_last || best.as_ref().is_none_or(|best| gap < best.gap) {
                for (row, multiplier) in self.rows.iter().zip(&multipliers) {
                    memory[row.id] = multiplier / row.unit();
                }
                let doubts = self.doubts(&multipliers, &slopes, profits);
                (best, stalls) = (Some(Bound { gap, optimum, doubts }), 0);
            } else {
                stalls += 1;
                pace *= if stalls % (2 + rounds / 40) == 0 { 0.5 } else { 1.0 };
            }
            if is_last || pace < 0.01 || !gap.is_finite() {
                break;
            }
            // Polyak's step, aimed a little beyond what would close the gap.
            let step = pace * (1.5 * gap + if self.is_strict { 0.02 } else { 0.0 }) / norm;
            for ((row, multiplier), slope) in self.rows.iter().zip(&mut multipliers).zip(&slopes) {
                *multiplier = (*multiplier - step * row.scale * slope).min(row.most()).max(0.0);
            }
        }
        Ok(best.filter(|best| best.gap >= 0.0 || best.gap.is_nan()))
    }

    fn of(&self, row: &Row) -> &[(usize, f64)] {
        &self.entries[row.entries.clone()]
    }

    /// For one voter's utility, the value of the pairs that are misjudged. Otherwise the profits.
    fn doubts(&self, multipliers: &[f64], slopes: &[f64], mut profits: Vec<f64>) -> Vec<f64> {
        if self.profits.is_empty() {
            profits.iter_mut().for_each(|profit| *profit = profit.abs());
            return profits;
        }
        profits.iter_mut().for_each(|profit| *profit = 1e-6 * profit.abs());
        for ((row, multiplier), slope) in self.rows.iter().zip(multipliers).zip(slopes) {
            let error = if *slope > 0.0 { *multiplier } else { row.scale - multiplier };
            self.of(row).iter().for_each(|(at, _)| profits[*at] += error * slope.abs());
        }
        profits
    }
}

/// Scales multipliers to a sum of 1.
fn normalise(multipliers: &mut [f64]) {
    let (sum, count) = (multipliers.iter().sum::<f64>(), multipliers.len() as f64);
    multipliers.iter_mut().for_each(|it| *it = if sum > 0.0 { *it / sum } else { 1.0 / count });
}
