//! The best that a linear function can be in a part of the space.

use super::hungarian::{FORBIDDEN, Hungarian};
use super::shape::{Fixed, room, taken};
use super::{Choice, Exhausted, Shape, Steps};

pub(super) struct Optimum {
    /// No option's free assignments have more profit than this.
    pub bound: f64,
    /// How much of each free assignment gives the bound, from 0 to 1.
    pub shares: Vec<f64>,
    /// How much lower the bound is for an option that has the opposite of a share.
    pub penalties: Vec<f64>,
    /// An option close to the shares.
    pub choice: Choice,
}

pub(super) enum Oracle<'a> {
    /// The linear relaxation of the knapsack.
    Subsets {
        costs: &'a [u64],
        budget: u64,
    },
    Matchings {
        table: Hungarian,
        agents: usize,
    },
}

impl<'a> Oracle<'a> {
    pub(super) fn new(shape: &'a Shape) -> Oracle<'a> {
        match *shape {
            Shape::Subsets { ref costs, budget } => Oracle::Subsets { costs, budget },
            Shape::Matchings { tasks, agents } => {
                Oracle::Matchings { table: Hungarian::new(tasks, agents), agents }
            }
        }
    }

    /// `None` if the part has no option. Only free assignments may have a profit.
    pub(super) fn best(
        &mut self,
        node: &[Fixed],
        profits: &[f64],
        steps: &mut Steps,
    ) -> Result<Option<Optimum>, Exhausted> {
        steps.spend(100 + 3 * node.len())?;
        match self {
            Oracle::Subsets { costs, budget } => {
                let Some(left) = room(costs, *budget, taken(node)) else { return Ok(None) };
                Knapsack { costs, left, node, profits }.best(steps).map(Some)
            }
            Oracle::Matchings { table, agents } => {
                for ((cost, fixed), profit) in table.costs.iter_mut().zip(node).zip(profits) {
                    *cost = if *fixed == Fixed::Out { FORBIDDEN } else { -profit };
                }
                if !table.minimise_again(steps)? {
                    return Ok(None);
                }
                let (mut shares, mut penalties) = (vec![0.0; node.len()], vec![0.0; node.len()]);
                for (task, row) in penalties.chunks_mut(*agents).enumerate() {
                    row.iter_mut().enumerate().for_each(|(at, it)| *it = table.reduced(task, at));
                }
                let choice = table.choice();
                choice.iter().for_each(|cell| (shares[*cell], penalties[*cell]) = (1.0, 0.0));
                let bound = table.noise() - table.total();
                Ok(Some(Optimum { bound, shares, penalties, choice }))
            }
        }
    }
}

/// The free items of a part, and what is left of the budget.
struct Knapsack<'a> {
    costs: &'a [u64],
    left: u64,
    node: &'a [Fixed],
    profits: &'a [f64],
}

impl Knapsack<'_> {
    fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.node.len()).filter(|item| self.node[*item] == Fixed::Free)
    }

    /// When profits are much alike, most of the slack in Dantzig's bound is a fraction of one item
    /// too many. A toll on each item, found by bisection, then takes that out (Martello and Toth).
    fn best(&self, steps: &mut Steps) -> Result<Optimum, Exhausted> {
        const BISECTIONS: usize = 10;
        let mut cheapest: Vec<usize> = self.free().collect();
        steps.spend(35 * cheapest.len())?;
        cheapest.sort_unstable_by_key(|item| self.costs[*item]);
        let rooms = cheapest.iter().scan(self.left, |left, item| {
            *left = left.checked_sub(self.costs[*item])?;
            Some(())
        });
        let most = rooms.count() as f64;
        let has_too_many = |optimum: &Optimum| optimum.shares.iter().sum::<f64>() > most;
        let mut best = self.with_toll(0.0, most);
        if has_too_many(&best) {
            steps.spend(BISECTIONS * 25 * self.node.len())?;
            let (mut low, mut high) = (0.0, self.profits.iter().copied().fold(0.0, f64::max));
            for _ in 0..BISECTIONS {
                let toll = f64::midpoint(low, high);
                let optimum = self.with_toll(toll, most);
                *(if has_too_many(&optimum) { &mut low } else { &mut high }) = toll;
                if optimum.bound < best.bound {
                    best = optimum;
                }
            }
        }
        Ok(best)
    }

    /// Dantzig's bound if each item pays a toll, and `most` tolls are paid back.
    fn with_toll(&self, toll: f64, most: f64) -> Optimum {
        let Knapsack { costs, mut left, node, profits } = *self;
        let (mut shares, mut penalties) = (vec![0.0; node.len()], vec![0.0; node.len()]);
        let ratio = |item: usize| (profits[item] - toll) / (costs[item] as f64).max(1e-30);
        let mut order: Vec<_> = self.free().map(|item| (ratio(item), item)).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut choice, mut bound, mut price) = (Vec::from_iter(taken(node)), toll * most, None);
        for &(ratio, item) in &order {
            let fits = costs[item] <= left;
            if price.is_none() && profits[item] > toll {
                shares[item] = if fits { 1.0 } else { left as f64 / costs[item] as f64 };
                bound += shares[item] * (profits[item] - toll);
                price = (!fits).then_some(ratio);
            }
            if fits {
                left -= costs[item];
                choice.push(item);
            }
        }
        for (_, item) in order {
            let price = toll + price.unwrap_or(0.0) * costs[item] as f64;
            penalties[item] = (profits[item] - price).abs() - 1e-14 * price;
        }
        choice.sort_unstable();
        Optimum { bound, shares, penalties, choice }
    }
}
