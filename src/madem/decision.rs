//! A decision, with the data that explains it.

use serde::{Deserialize, Serialize};

use super::bids::Table;
use super::ranking::{Ranking, RankingScope};
use super::{Score, Welfare};

/// An allocation that came first, and the view whose auction it won.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Winner {
    /// The number of the allocation.
    pub allocation: usize,
    /// The number of the view.
    pub view: usize,
    /// Its social welfare, before the weight of the view.
    pub welfare: Score,
}

/// What was decided, with every bid and weight that went into it.
///
/// Scores within one part in 10⁹ of each other are tied. A tie in an auction goes to the first
/// allocation, and a tie between auctions to the first view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    table: Table,
    scores: Vec<Score>,
    function: Option<Welfare>,
    /// The winning cell of each auction, and the best of those.
    auction_winners: Vec<usize>,
    winner: usize,
}

impl Decision {
    pub(super) fn new(table: Table, scores: Vec<Score>, function: Option<Welfare>) -> Decision {
        let ranking = Ranking::new(&table, &scores, function);
        let auction_winners = ranking.auction_winners();
        let winner = ranking.leaders(auction_winners.clone(), RankingScope::AcrossViews)[0];
        Decision { table, scores, function, auction_winners, winner }
    }

    fn ranking(&self) -> Ranking<'_> {
        Ranking::new(&self.table, &self.scores, self.function)
    }

    fn winner_in(&self, cell: usize) -> Winner {
        let count = self.allocations();
        Winner { allocation: cell % count, view: cell / count, welfare: self.scores[cell] }
    }

    fn cell(&self, view: usize, allocation: usize) -> Option<usize> {
        (view < self.view_weights().len() && allocation < self.allocations())
            .then(|| view * self.allocations() + allocation)
    }

    /// The final winner.
    pub fn winner(&self) -> Winner {
        self.winner_in(self.winner)
    }

    /// The winner of each auction, in the order of the views.
    pub fn auctions(&self) -> impl ExactSizeIterator<Item = Winner> {
        self.auction_winners.iter().map(|cell| self.winner_in(*cell))
    }

    /// The welfare function that decided; `None` if it was the caller's own.
    pub fn welfare_function(&self) -> Option<Welfare> {
        self.function
    }

    /// How many allocations there were.
    pub fn allocations(&self) -> usize {
        self.table.allocations
    }

    /// The weight of each voter.
    pub fn voter_weights(&self) -> &[f64] {
        &self.table.voter_weights
    }

    /// The weight of each view.
    pub fn view_weights(&self) -> &[f64] {
        &self.table.view_weights
    }

    /// What a voter bid, before any weight; 0 if it bid nothing or a number is out of range.
    pub fn utility(&self, voter: usize, view: usize, allocation: usize) -> f64 {
        let bids = self.cell(view, allocation).map_or(&[][..], |cell| self.table.bids(cell));
        bids.binary_search_by_key(&voter, |bid| bid.voter).map_or(0.0, |at| bids[at].utility)
    }

    /// An allocation's social welfare in one view, before that view's weight; 0 out of range.
    pub fn welfare(&self, view: usize, allocation: usize) -> Score {
        self.cell(view, allocation).map_or(Score::ZERO, |cell| self.scores[cell])
    }

    /// The allocations that tied with the winner and lost only because they were listed later.
    pub fn ties(&self) -> Vec<usize> {
        let ranking = self.ranking();
        let mut tied: Vec<usize> = ranking
            .leaders(self.auction_winners.clone(), RankingScope::AcrossViews)
            .into_iter()
            .flat_map(|cell| ranking.auction_leaders(self.winner_in(cell).view))
            .map(|cell| self.winner_in(cell).allocation)
            .filter(|allocation| *allocation != self.winner().allocation)
            .collect();
        tied.sort_unstable();
        tied.dedup();
        tied
    }

    /// The best of the other allocations in any view, and the winner's margin over it once the
    /// views are weighted. Under leximin the margin is at the first utility in which they differ.
    pub fn runner_up(&self) -> Option<(Winner, Score)> {
        let ranking = self.ranking();
        let winner = self.winner().allocation;
        let others = (0..self.table.cells()).filter(|cell| cell % self.allocations() != winner);
        let second = *ranking.leaders(others.collect(), RankingScope::AcrossViews).first()?;
        Some((self.winner_in(second), ranking.lead(self.winner, second, RankingScope::AcrossViews)))
    }

    /// The winner's margin before the view's weight, if the runner-up is in the same view.
    pub(crate) fn margin_in_view(&self, second: Winner) -> Option<Score> {
        let cell = self.cell(second.view, second.allocation)?;
        (second.view == self.winner().view)
            .then(|| self.ranking().lead(self.winner, cell, RankingScope::OneAuction))
    }

    /// Those of the [`Decision::ties`] that tied in the winner's own view. The rest are in later
    /// views.
    pub(crate) fn ties_in_view(&self) -> Vec<usize> {
        let leaders = self.ranking().auction_leaders(self.winner().view);
        leaders[1..].iter().map(|cell| self.winner_in(*cell).allocation).collect()
    }

    /// The welfare of an auction's winner times the weight of its view. Views are ranked by this.
    pub(crate) fn weighted(&self, winner: Winner) -> Score {
        let cell = winner.view * self.allocations();
        self.ranking().merit(winner.welfare, cell, RankingScope::AcrossViews)
    }

    /// Whether the bids in a view are costs.
    pub(crate) fn is_cost(&self, view: usize) -> bool {
        self.table.is_cost(view * self.allocations())
    }

    /// What would have won with the same bids and weights under another welfare function.
    pub fn winner_under(&self, welfare: Welfare) -> Winner {
        Decision::new(self.table.clone(), self.table.scores(welfare), Some(welfare)).winner()
    }

    /// What would have won under each built-in welfare function but the one that decided.
    pub fn alternatives(&self) -> impl Iterator<Item = (Welfare, Winner)> {
        let others = Welfare::ALL.iter().filter(|welfare| Some(**welfare) != self.function);
        others.map(|welfare| (*welfare, self.winner_under(*welfare)))
    }
}
