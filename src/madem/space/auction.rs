//! The auctions of a decision over an option space.
//!
//! A search finds each view's winner. Those few are then decided among like any list, so that the
//! choice between views and the report are the same for both.

use std::sync::Arc;

use super::Space;
use crate::madem::search::{self, Choice, Found, Steps, Valuation, precedes};
use crate::madem::{Ballot, Bids, Welfare, WelfareChoice};
use crate::term::{Symbol, Term};

/// Everything that the winner depends on but the welfare function.
#[derive(Debug)]
pub(crate) struct Auctions {
    pub(in crate::madem) space: Arc<Space>,
    /// By voter. That of a silent voter is empty.
    pub(in crate::madem) ballots: Vec<Ballot>,
    /// No bids, only the weights and directions.
    pub(in crate::madem) weights: Bids,
    /// The limit on the search in each view.
    pub(in crate::madem) steps: usize,
}

/// How a decision over an option space was reached.
#[derive(Clone, Debug)]
pub(crate) struct Searched {
    auctions: Arc<Auctions>,
    /// For each view, whether its winner is certain.
    pub proven: Vec<bool>,
}

/// A record is only ever compared with a copy of itself or with another decision's.
impl PartialEq for Searched {
    fn eq(&self, other: &Searched) -> bool {
        self.proven == other.proven && self.auctions.space.term == other.auctions.space.term
    }
}

/// What would have won under another welfare function.
pub(crate) struct Alternative {
    pub welfare: Welfare,
    pub allocation: Term,
    pub view: usize,
    pub proven: bool,
}

impl Auctions {
    fn valuation(&self, voter: usize, view: usize, weight: f64) -> Valuation {
        let (cells, count) = (self.space.cells(), self.space.assignments.len());
        let own = self.ballots[voter].0.iter().filter(|(cell, _)| cell / cells == view);
        let (mut singles, mut pairs) = (Vec::new(), Vec::new());
        for &(cell, value) in own {
            match (cell % cells).checked_sub(count) {
                None => singles.push((cell % cells, value)),
                Some(pair) => pairs.push((pair / count, pair % count, value)),
            }
        }
        Valuation::new(singles, pairs, weight)
    }

    fn search(&self, view: usize, welfare: Welfare, steps: usize) -> Found {
        let (weights, is_cost) = (self.weights.weights().0, self.weights.is_cost(view));
        // Powers of two bring the numbers near 1 without rounding, so that no sum overflows.
        let scale = |greatest: f64| libm::scalbn(1.0, -libm::frexp(greatest).1.clamp(-1000, 1000));
        let cells = self.space.cells();
        let greatest = |ballot: &Ballot| {
            ballot.0.iter().filter(|it| it.0 / cells == view).map(|it| it.1).fold(0.0, f64::max)
        };
        let for_all = scale(self.ballots.iter().map(greatest).fold(0.0, f64::max));
        let for_weights = scale(weights.iter().copied().fold(0.0, f64::max));
        let voters = weights.iter().enumerate().map(|(voter, weight)| {
            let factor = match welfare {
                // A weight scales every product alike.
                Welfare::Nash if *weight > 0.0 => scale(greatest(&self.ballots[voter])),
                _ => weight * for_weights * for_all,
            };
            self.valuation(voter, view, if is_cost { -factor } else { factor })
        });
        search::winner(&self.space.shape, voters.collect(), welfare, is_cost, &mut Steps(steps))
    }

    /// The distinct winners in the order of the space, and the bids for them.
    fn shortlist(&self, found: &[Found]) -> (Vec<Term>, Bids) {
        let mut choices: Vec<&Choice> = found.iter().map(|it| &it.choice).collect();
        choices.sort_by(|a, b| precedes(b, a).cmp(&precedes(a, b)));
        choices.dedup();
        let mut bids = self.weights.for_allocations(choices.len());
        for view in 0..found.len() {
            for voter in 0..self.ballots.len() {
                let valuation = self.valuation(voter, view, 1.0);
                for (at, choice) in choices.iter().enumerate() {
                    let utility = valuation.of(choice).min(f64::MAX);
                    bids.bid_in_cell(voter, view * choices.len() + at, utility);
                }
            }
        }
        (choices.into_iter().map(|choice| self.space.allocation(choice)).collect(), bids)
    }

    /// `rule` gives the welfare that the auctioneer's rule finds for some weighted utilities.
    pub(in crate::madem) fn hold<E>(
        self,
        welfare: WelfareChoice,
        rule: &mut impl FnMut(Symbol, &[f64]) -> Result<f64, E>,
    ) -> Result<(Vec<Term>, Bids, Searched), E> {
        let (voter_weights, view_weights) = self.weights.weights();
        let mut auction = |view| match welfare {
            WelfareChoice::BuiltIn(welfare) => Ok(self.search(view, welfare, self.steps)),
            WelfareChoice::Rule(name) => {
                let weights = voter_weights.iter().enumerate();
                let voters: Vec<_> =
                    weights.map(|(at, it)| self.valuation(at, view, *it)).collect();
                let sign = if self.weights.is_cost(view) { -1.0 } else { 1.0 };
                let steps = &mut Steps(self.steps);
                search::by_rule(&self.space.shape, &voters, steps, |it| Ok(sign * rule(name, it)?))
            }
        };
        let found = (0..view_weights.len()).map(&mut auction).collect::<Result<Vec<_>, E>>()?;
        let (allocations, bids) = self.shortlist(&found);
        let proven = found.iter().map(|it| it.proven).collect();
        Ok((allocations, bids, Searched { auctions: Arc::new(self), proven }))
    }
}

impl Searched {
    pub(crate) fn is_proven(&self) -> bool {
        !self.proven.contains(&false)
    }

    /// What the options were.
    pub(crate) fn space(&self) -> String {
        self.auctions.space.in_words()
    }

    /// How many values the bidders sent.
    #[cfg(feature = "viewer")]
    pub(crate) fn values(&self) -> usize {
        self.auctions.ballots.iter().map(|ballot| ballot.0.len()).sum()
    }

    /// Searches again under each other welfare function. Somebody is waiting for the explanation,
    /// so each search gets a tenth of the steps.
    pub(crate) fn alternatives(&self, used: WelfareChoice) -> impl Iterator<Item = Alternative> {
        let others = Welfare::ALL.iter().filter(move |it| WelfareChoice::BuiltIn(**it) != used);
        others.map(|&welfare| {
            let search = |view| self.auctions.search(view, welfare, self.auctions.steps / 10);
            let found: Vec<Found> = (0..self.proven.len()).map(search).collect();
            let (mut allocations, bids) = self.auctions.shortlist(&found);
            let won = bids.decide(welfare).winner();
            let proven = found.iter().all(|it| it.proven);
            let allocation = allocations.swap_remove(won.allocation);
            Alternative { welfare, allocation, view: won.view, proven }
        })
    }
}
