//! Winner determination: which cells of a table rank highest.

use super::bids::Table;
use super::{Score, Welfare};

/// Compares the cells of a table, within an auction or across views.
pub(super) struct Ranking<'a> {
    table: &'a Table,
    scores: &'a [Score],
    leximin: bool,
}

/// Whether the weights of the views count, as they do between auctions (equation 11).
#[derive(Clone, Copy)]
pub(super) enum RankingScope {
    OneAuction,
    AcrossViews,
}

impl<'a> Ranking<'a> {
    pub(super) fn new(table: &'a Table, scores: &'a [Score], welfare: Option<Welfare>) -> Self {
        Ranking { table, scores, leximin: welfare == Some(Welfare::Leximin) }
    }

    /// The cells that share first place in one view's auction, first listed first.
    pub(super) fn auction_leaders(&self, view: usize) -> Vec<usize> {
        let first = view * self.table.allocations;
        self.leaders((first..first + self.table.allocations).collect(), RankingScope::OneAuction)
    }

    /// The winning cell of each auction.
    pub(super) fn auction_winners(&self) -> Vec<usize> {
        (0..self.table.view_weights.len()).map(|view| self.auction_leaders(view)[0]).collect()
    }

    /// Those of the cells that share first place, in the order given.
    pub(super) fn leaders(&self, mut cells: Vec<usize>, scope: RankingScope) -> Vec<usize> {
        if !self.leximin {
            keep_best(&mut cells, |cell| self.merit(self.scores[*cell], *cell, scope));
            return cells;
        }
        // Zeros sort first, so the cells with the fewest zeros win whatever their other values.
        let mut rivals: Vec<_> = cells.iter().map(|c| (*c, self.ladder(*c, scope))).collect();
        let longest = rivals.iter().map(|(_, ladder)| ladder.len()).max().unwrap_or(0);
        rivals.retain(|(_, ladder)| ladder.len() == longest);
        for rung in 0..longest {
            keep_best(&mut rivals, |(_, ladder)| ladder[rung]);
        }
        rivals.into_iter().map(|(cell, _)| cell).collect()
    }

    /// One cell's margin over another, at the first value in which they differ.
    pub(super) fn lead(&self, cell: usize, other: usize, scope: RankingScope) -> Score {
        let values = |cell: usize| {
            if !self.leximin {
                return vec![self.merit(self.scores[cell], cell, scope)];
            }
            let ladder = self.ladder(cell, scope);
            [vec![Score::ZERO; self.table.voter_weights.len() - ladder.len()], ladder].concat()
        };
        let difference =
            values(cell).into_iter().zip(values(other)).find(|(a, b)| !a.ties_with(*b));
        difference.map_or(Score::ZERO, |(mine, theirs)| mine.minus(theirs))
    }

    /// A value in a cell as it is ranked, so that more is better.
    pub(super) fn merit(&self, value: Score, cell: usize, scope: RankingScope) -> Score {
        let weight = || Score::new(self.table.view_weights[cell / self.table.allocations]);
        match (scope, self.table.is_cost(cell)) {
            (RankingScope::OneAuction, false) => value,
            (RankingScope::OneAuction, true) => value.negated(),
            (RankingScope::AcrossViews, false) => value.times(weight()),
            (RankingScope::AcrossViews, true) => value.cheapness().times(weight()),
        }
    }

    /// The merits of the cell's weighted utilities in ascending order, without leading zeros.
    fn ladder(&self, cell: usize, scope: RankingScope) -> Vec<Score> {
        if self.table.is_cost(cell) {
            let mut costs = self.table.weighted_utilities(cell);
            costs.sort_unstable_by(|a, b| b.total_cmp(a));
            let rungs = costs.into_iter().map(|cost| self.merit(Score::new(cost), cell, scope));
            // Within an auction 0 is the best merit of a cost, and not the worst.
            let is_own = matches!(scope, RankingScope::OneAuction);
            return rungs.filter(|rung| is_own || *rung != Score::ZERO).collect();
        }
        let mut utilities: Vec<f64> = self.table.weighed(cell).map(|(w, u)| w * u).collect();
        utilities.sort_unstable_by(f64::total_cmp);
        let rungs = utilities.into_iter().map(|it| self.merit(Score::new(it), cell, scope));
        rungs.filter(|rung| *rung != Score::ZERO).collect()
    }
}

fn keep_best<T>(rivals: &mut Vec<T>, score: impl Fn(&T) -> Score) {
    if rivals.len() > 1
        && let Some(best) = rivals.iter().map(&score).reduce(|a, b| if b > a { b } else { a })
    {
        rivals.retain(|rival| score(rival).ties_with(best));
    }
}
