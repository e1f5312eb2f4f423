//! The input of a decision: weights, and the utilities that are not 0.

use serde::{Deserialize, Serialize};

use super::{Decision, Score, Welfare};
use crate::random::Random;

/// The limit on views times allocations, since a decision keeps a score for each pair.
const MAX_CELLS: usize = 10_000_000;

/// Why bids were refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A decision needs at least one allocation and one view.
    #[error("there are no {0}")]
    Empty(&'static str),
    /// A weight or utility is negative, infinite or NaN.
    #[error("a {0} must be a finite number, 0 or more, not {1}")]
    BadValue(&'static str, f64),
    /// A voter, view or allocation number is out of range.
    #[error("there is no {0} number {1}")]
    OutOfRange(&'static str, usize),
    /// Views times allocations is more than 10,000,000.
    #[error("views times allocations must not exceed {MAX_CELLS}")]
    TooLarge,
}

/// Whether a number can be a weight or a utility.
pub(crate) fn is_amount(value: f64) -> bool {
    value.is_finite() && value >= 0.0
}

/// The bids for one decision. A utility that is never given is 0 and costs nothing.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bids {
    allocations: usize,
    voter_weights: Vec<f64>,
    view_weights: Vec<f64>,
    /// The views whose bids are costs.
    #[serde(default)]
    cost_views: Vec<usize>,
    /// Each bid with its cell, in order of arrival.
    received: Vec<(usize, Bid)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Bid {
    pub voter: usize,
    pub utility: f64,
}

impl Bids {
    /// An empty set of bids on this many allocations, with one weight for each voter and each view.
    pub fn new(
        allocations: usize,
        voter_weights: Vec<f64>,
        view_weights: Vec<f64>,
    ) -> Result<Bids, Error> {
        if allocations == 0 {
            return Err(Error::Empty("allocations"));
        }
        if view_weights.is_empty() {
            return Err(Error::Empty("views"));
        }
        if allocations.saturating_mul(view_weights.len()) > MAX_CELLS {
            return Err(Error::TooLarge);
        }
        match voter_weights.iter().chain(&view_weights).find(|weight| !is_amount(**weight)) {
            Some(weight) => Err(Error::BadValue("weight", *weight)),
            None => {
                let (cost_views, received) = Default::default();
                Ok(Bids { allocations, voter_weights, view_weights, cost_views, received })
            }
        }
    }

    /// Makes the bids in a view costs, so that the allocation with the least wins its auction.
    pub fn minimise(&mut self, view: usize) -> Result<(), Error> {
        if view >= self.view_weights.len() {
            return Err(Error::OutOfRange("view", view));
        }
        self.cost_views.push(view);
        Ok(())
    }

    pub(super) fn is_cost(&self, view: usize) -> bool {
        self.cost_views.contains(&view)
    }

    /// The same voters and views, with no bids yet on this many allocations.
    pub(super) fn for_allocations(&self, allocations: usize) -> Bids {
        Bids { allocations, received: Vec::new(), ..self.clone() }
    }

    /// Sets what an allocation is worth to a voter from one point of view. The last value counts.
    pub fn bid(
        &mut self,
        voter: usize,
        view: usize,
        allocation: usize,
        utility: f64,
    ) -> Result<(), Error> {
        for (what, number, count) in [
            ("voter", voter, self.voter_weights.len()),
            ("view", view, self.view_weights.len()),
            ("allocation", allocation, self.allocations),
        ] {
            if number >= count {
                return Err(Error::OutOfRange(what, number));
            }
        }
        if !is_amount(utility) {
            return Err(Error::BadValue("utility", utility));
        }
        self.bid_in_cell(voter, view * self.allocations + allocation, utility);
        Ok(())
    }

    /// The weights of the voters and of the views.
    pub(super) fn weights(&self) -> (&[f64], &[f64]) {
        (&self.voter_weights, &self.view_weights)
    }

    pub(super) fn bid_in_cell(&mut self, voter: usize, cell: usize, utility: f64) {
        self.received.push((cell, Bid { voter, utility }));
    }

    /// Holds an auction for each view and takes the best of their winners (equations 7 and 11).
    pub fn decide(self, welfare: Welfare) -> Decision {
        let table = self.into_table();
        let scores = table.scores(welfare);
        Decision::new(table, scores, Some(welfare))
    }

    /// Decides by a welfare function of your own, which gets the weighted utilities in the
    /// voters' order. A NaN counts as 0. The first error ends the decision.
    ///
    /// ```
    /// use std::convert::Infallible;
    /// use tertulia::madem::Bids;
    ///
    /// let mut bids = Bids::new(2, vec![1.0, 1.0], vec![1.0])?;
    /// bids.bid(0, 0, 0, 9.0)?;
    /// bids.bid(0, 0, 1, 1.0)?;
    /// bids.bid(1, 0, 1, 1.0)?;
    /// let Ok(decision) = bids.decide_with(|utilities| {
    ///     let content = utilities.iter().filter(|utility| **utility > 0.0).count();
    ///     Ok::<_, Infallible>(content as f64)
    /// });
    /// assert_eq!(decision.winner().allocation, 1);
    /// # Ok::<(), tertulia::madem::Error>(())
    /// ```
    pub fn decide_with<E>(
        self,
        mut welfare: impl FnMut(&[f64]) -> Result<f64, E>,
    ) -> Result<Decision, E> {
        let table = self.into_table();
        let scores = (0..table.cells())
            .map(|cell| welfare(&table.weighted_utilities(cell)).map(Score::new))
            .collect::<Result<_, E>>()?;
        Ok(Decision::new(table, scores, None))
    }

    /// A counting sort by cell. Each cell ends up in voter order, so no sum depends on arrival
    /// order.
    fn into_table(self) -> Table {
        let Bids { allocations, voter_weights, view_weights, cost_views, mut received } = self;
        received.sort_by_key(|(_, bid)| bid.voter);
        let cells = allocations * view_weights.len();

        let mut ends = vec![0; cells];
        let mut last_voter = vec![usize::MAX; cells];
        for (cell, bid) in received.iter_mut().rev() {
            if std::mem::replace(&mut last_voter[*cell], bid.voter) == bid.voter {
                bid.utility = 0.0;
            }
            ends[*cell] += usize::from(bid.utility > 0.0);
        }
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut bids = vec![Bid::default(); total];
        for (cell, bid) in received.into_iter().filter(|(_, bid)| bid.utility > 0.0) {
            bids[ends[cell]] = bid;
            ends[cell] += 1;
        }
        Table { allocations, voter_weights, view_weights, cost_views, ends, bids }
    }
}

/// The positive bids by cell, where a cell is `view * allocations + allocation`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Table {
    pub allocations: usize,
    pub voter_weights: Vec<f64>,
    pub view_weights: Vec<f64>,
    #[serde(default)]
    cost_views: Vec<usize>,
    /// Where each cell's bids end.
    ends: Vec<usize>,
    bids: Vec<Bid>,
}

impl Table {
    pub(super) fn cells(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn is_cost(&self, cell: usize) -> bool {
        self.cost_views.iter().any(|view| *view == cell / self.allocations)
    }

    pub(super) fn bids(&self, cell: usize) -> &[Bid] {
        let start = cell.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.bids[start..self.ends[cell]]
    }

    /// The weight and utility of each voter who bid in the cell.
    pub(super) fn weighed(&self, cell: usize) -> impl ExactSizeIterator<Item = (f64, f64)> {
        self.bids(cell).iter().map(|bid| (self.voter_weights[bid.voter], bid.utility))
    }

    /// Equation 4, with the zeros.
    pub(super) fn weighted_utilities(&self, cell: usize) -> Vec<f64> {
        let mut utilities = vec![0.0; self.voter_weights.len()];
        for bid in self.bids(cell) {
            utilities[bid.voter] = self.voter_weights[bid.voter] * bid.utility;
        }
        utilities
    }

    pub(super) fn scores(&self, welfare: Welfare) -> Vec<Score> {
        let voters = self.voter_weights.len();
        let function = |cell| if self.is_cost(cell) { welfare.for_costs() } else { welfare };
        (0..self.cells()).map(|cell| function(cell).of(self.weighed(cell), voters)).collect()
    }
}

/// Probabilistic selection: draws a view with probability proportional to its weight, or the first
/// view if no weight is positive. The caller then holds only that view's auction.
///
/// ```
/// use tertulia::{Random, madem::draw_view};
///
/// assert_eq!(draw_view(&[0.0, 2.0, 0.0], &mut Random::new(7, "views")), 1);
/// ```
pub fn draw_view(weights: &[f64], random: &mut Random) -> usize {
    let usable = weights.iter().copied().enumerate().filter(|(_, w)| is_amount(*w) && *w > 0.0);
    // Divide by the greatest weight, so that the total cannot overflow.
    let greatest = usable.clone().map(|(_, weight)| weight).fold(0.0, f64::max);
    let shares = usable.map(|(view, weight)| (view, weight / greatest));
    let mut left = random.unit() * shares.clone().map(|(_, share)| share).sum::<f64>();
    let mut drawn = 0;
    for (view, share) in shares {
        drawn = view;
        left -= share;
        if left < 0.0 {
            break;
        }
    }
    drawn
}
