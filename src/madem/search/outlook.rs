//! What each voter has, and can still get, in a part of the space.

use std::ops::Range;

use super::shape::{Fixed, room, taken};
use super::{Shape, Valuation};

/// In every option of the part, a voter's utility is at most `base` plus the gains of the option's
/// assignments, and at most `most`.
pub(super) struct Prospect {
    pub base: f64,
    pub most: f64,
    gains: Range<usize>,
}

pub(super) struct Outlook {
    pub voters: Vec<Prospect>,
    /// Free assignments, ascending for each voter.
    gains: Vec<(usize, f64)>,
    /// The steps that this took.
    pub work: usize,
}

impl Outlook {
    pub(super) fn new(shape: &Shape, voters: &[Valuation], node: &[Fixed]) -> Outlook {
        let left = match shape {
            Shape::Subsets { costs, budget } => room(costs, *budget, taken(node)).unwrap_or(0),
            Shape::Matchings { .. } => 0,
        };
        let mut outlook = Outlook { voters: Vec::new(), gains: Vec::new(), work: node.len() };
        let (mut sums, mut scratch) = (vec![0.0; node.len()], Vec::new());
        for voter in voters {
            let start = outlook.gains.len();
            add_gains(voter, node, &mut sums, &mut outlook.gains);
            let gains = &outlook.gains[start..];
            let base = voter.of_those(|at| node[at] == Fixed::In);
            let most = match voter.is_cost() || gains.is_empty() {
                true => base,
                false => voter.at_most(base + most_of(gains, shape, left, &mut scratch)),
            };
            outlook.work += 20 + 4 * voter.len() + 4 * gains.len() + 10 * scratch.len();
            scratch.clear();
            outlook.voters.push(Prospect { base, most, gains: start..outlook.gains.len() });
        }
        outlook
    }

    pub(super) fn gains(&self, prospect: &Prospect) -> &[(usize, f64)] {
        &self.gains[prospect.gains.clone()]
    }
}

/// A pair of two free assignments gives half its value to each, or nothing if it is a cost. `sums`
/// is all 0 before and after.
fn add_gains(voter: &Valuation, node: &[Fixed], sums: &mut [f64], gains: &mut Vec<(usize, f64)>) {
    let start = gains.len();
    gains.extend(voter.singles.iter().filter(|it| node[it.0] == Fixed::Free));
    if voter.pairs.is_empty() {
        return;
    }
    gains[start..].iter().for_each(|(at, value)| sums[*at] = *value);
    for &(first, second, value) in &voter.pairs {
        let shares = match (node[first], node[second]) {
            (Fixed::Free, Fixed::In) => [value, 0.0],
            (Fixed::In, Fixed::Free) => [0.0, value],
            (Fixed::Free, Fixed::Free) if value > 0.0 => [value / 2.0; 2],
            _ => continue,
        };
        for (at, share) in [first, second].into_iter().zip(shares) {
            if sums[at] == 0.0 && share != 0.0 {
                gains.push((at, 0.0));
            }
            sums[at] += share;
        }
    }
    gains[start..].sort_by_key(|it| it.0);
    gains[start..].iter_mut().for_each(|(at, gain)| *gain = std::mem::take(&mut sums[*at]));
}

/// An upper bound on the sum of the gains in one option.
fn most_of(
    gains: &[(usize, f64)],
    shape: &Shape,
    left: u64,
    sorted: &mut Vec<(usize, f64)>,
) -> f64 {
    match shape {
        Shape::Subsets { costs, .. } => {
            if room(costs, left, gains.iter().map(|it| it.0)).is_some() {
                return gains.iter().map(|it| it.1).sum();
            }
            sorted.extend(gains);
            let ratio = |(item, gain): &(usize, f64)| costs[*item] as f64 / gain;
            sorted.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
            let (mut left, mut total) = (left, 0.0);
            for &(item, gain) in sorted.iter() {
                if costs[item] > left {
                    return total + gain * (left as f64 / costs[item] as f64);
                }
                (left, total) = (left - costs[item], total + gain);
            }
            total
        }
        Shape::Matchings { agents, .. } => {
            let best = |line: &[(usize, f64)]| line.iter().map(|it| it.1).fold(0.0, f64::max);
            let by_task: f64 = gains.chunk_by(|a, b| a.0 / agents == b.0 / agents).map(best).sum();
            sorted.extend(gains.iter().map(|(cell, gain)| (cell % agents, *gain)));
            sorted.sort_by_key(|it| it.0);
            by_task.min(sorted.chunk_by(|a, b| a.0 == b.0).map(best).sum())
        }
    }
}
