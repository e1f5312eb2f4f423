//! The assignment problem, by the Hungarian method with shortest augmenting paths.

use super::{Choice, Exhausted, Steps};

pub(super) const FORBIDDEN: f64 = f64::INFINITY;

/// A row for each task and a column for each agent. If there are agents to spare, one more row
/// takes all of those.
pub(super) struct Hungarian {
    tasks: usize,
    agents: usize,
    /// Row by row.
    pub costs: Vec<f64>,
    /// The row that holds each column.
    owners: Vec<Option<usize>>,
    /// Once solved, no reduced cost is below 0, and those of the cells that are held are 0.
    row_prices: Vec<f64>,
    column_prices: Vec<f64>,
}

impl Hungarian {
    /// Every cost is 0.
    pub(super) fn new(tasks: usize, agents: usize) -> Hungarian {
        let rows = tasks + usize::from(agents > tasks);
        Hungarian {
            tasks,
            agents,
            costs: vec![0.0; rows * agents],
            owners: (0..agents).map(|column| Some(column.min(tasks))).collect(),
            row_prices: vec![0.0; rows],
            column_prices: vec![0.0; agents],
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.row_prices.len()
    }

    /// How much more than the least a matching must cost if it has this cell.
    pub(super) fn reduced(&self, row: usize, column: usize) -> f64 {
        self.costs[row * self.agents + column] - self.row_prices[row] - self.column_prices[column]
    }

    pub(super) fn holds(&self, cell: usize) -> bool {
        self.owners[cell % self.agents] == Some(cell / self.agents)
    }

    pub(super) fn total(&self) -> f64 {
        let held = self.owners.iter().enumerate();
        held.filter_map(|(column, row)| Some(self.costs[(*row)? * self.agents + column])).sum()
    }

    /// How far rounding may have put the total from the least.
    pub(super) fn noise(&self) -> f64 {
        let prices = self.row_prices.iter().chain(&self.column_prices);
        2e-14 * prices.map(|price| price.abs()).sum::<f64>()
    }

    /// The matching. If the work was cut short, the tasks that are left get the first free agents.
    pub(super) fn choice(&self) -> Choice {
        let (mut columns, mut spare) = (vec![None; self.tasks], Vec::new());
        for (column, owner) in self.owners.iter().enumerate().rev() {
            match owner.filter(|row| *row < self.tasks) {
                Some(row) => columns[row] = Some(column),
                None => spare.push(column),
            }
        }
        let cell = |(row, column): (usize, Option<usize>)| {
            Some(row * self.agents + column.or_else(|| spare.pop())?)
        };
        columns.into_iter().enumerate().filter_map(cell).collect()
    }

    /// Finds a matching of least cost. False if every matching has a forbidden cell.
    pub(super) fn minimise(&mut self, steps: &mut Steps) -> Result<bool, Exhausted> {
        for (column, price) in self.column_prices.iter_mut().enumerate() {
            let unused = self.costs.get(self.tasks * self.agents + column);
            *price = unused.copied().filter(|cost| cost.is_finite()).unwrap_or(0.0);
        }
        self.minimise_again(steps)
    }

    /// The same from the present prices, which is quicker if the costs have changed little.
    pub(super) fn minimise_again(&mut self, steps: &mut Steps) -> Result<bool, Exhausted> {
        steps.spend(self.costs.len())?;
        for (price, costs) in self.row_prices.iter_mut().zip(self.costs.chunks(self.agents.max(1)))
        {
            let net = costs.iter().zip(&self.column_prices).map(|(cost, price)| cost - price);
            *price = net.fold(FORBIDDEN, f64::min);
            if *price == FORBIDDEN {
                return Ok(false);
            }
        }
        let mut lacking = vec![1; self.tasks];
        lacking.push(self.agents - self.tasks);
        for column in 0..self.agents {
            self.owners[column] = self.owners[column].filter(|row| {
                let size = self.row_prices[*row].abs() + self.column_prices[column].abs();
                self.reduced(*row, column) <= 1e-14 * size
            });
            self.owners[column].iter().for_each(|row| lacking[*row] -= 1);
        }
        for (row, count) in lacking.into_iter().enumerate() {
            for _ in 0..count {
                if !self.augment(row, steps)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Gives a row one more column, along the cheapest path to a free one (Dijkstra's algorithm).
    fn augment(&mut self, start: usize, steps: &mut Steps) -> Result<bool, Exhausted> {
        let mut distances = vec![FORBIDDEN; self.agents];
        let (mut is_done, mut sources) = (vec![false; self.agents], vec![0; self.agents]);
        // Each row that was reached, its distance, and the column that led to it.
        let mut reached = vec![(start, 0.0, 0)];
        let (mut column, length) = loop {
            steps.spend(2 * self.agents)?;
            let (row, base, _) = reached[reached.len() - 1];
            let (mut nearest, mut least) = (0, FORBIDDEN);
            for column in 0..self.agents {
                if is_done[column] {
                    continue;
                }
                if self.owners[column] == Some(row) {
                    (is_done[column], distances[column]) = (true, base);
                    continue;
                }
                let distance = base + self.reduced(row, column);
                if distance < distances[column] {
                    (distances[column], sources[column]) = (distance, reached.len() - 1);
                }
                let ends_sooner =
                    || self.owners[column].is_none() && self.owners[nearest].is_some();
                if distances[column] < least || distances[column] == least && ends_sooner() {
                    (nearest, least) = (column, distances[column]);
                }
            }
            match self.owners[nearest] {
                _ if least == FORBIDDEN => return Ok(false),
                Some(owner) => reached.push((owner, least, nearest)),
                None => break (nearest, least),
            }
        };
        reached.iter().for_each(|(row, distance, _)| self.row_prices[*row] += length - distance);
        for done in (0..self.agents).filter(|column| is_done[*column]) {
            self.column_prices[done] -= length - distances[done];
        }
        loop {
            let (row, _, entry) = reached[sources[column]];
            self.owners[column] = Some(row);
            if row == start {
                return Ok(true);
            }
            column = entry;
        }
    }

    /// Forbids every matching but the cheapest, and makes those cost 0. The costs are whole numbers.
    pub(super) fn keep_cheapest(&mut self) {
        for row in 0..self.rows() {
            for column in 0..self.agents {
                let is_tight = self.reduced(row, column) < 0.5;
                self.costs[row * self.agents + column] = if is_tight { 0.0 } else { FORBIDDEN };
            }
        }
    }

    /// Moves from a cheapest matching to the first that costs at most `slack` more.
    pub(super) fn move_to_first(
        &mut self,
        mut slack: f64,
        steps: &mut Steps,
    ) -> Result<(), Exhausted> {
        for row in 0..self.tasks {
            let Some(own) = self.owners.iter().position(|it| *it == Some(row)) else { continue };
            let mut earlier = None;
            if (0..own).any(|column| self.reduced(row, column) <= slack) {
                let releases = self.release_costs(row, own, slack, steps)?;
                earlier = (0..own).find_map(|column| {
                    let owner = self.owners[column]?;
                    let extra = self.reduced(row, column) + releases[owner];
                    (extra <= slack).then_some((column, owner, extra))
                });
            }
            let column = earlier.map_or(own, |it| it.0);
            for other in (0..self.rows()).filter(|other| *other != row) {
                self.costs[other * self.agents + column] = FORBIDDEN;
            }
            if let Some((_, owner, extra)) = earlier {
                slack = (slack - extra).max(0.0);
                (self.owners[own], self.owners[column]) = (None, Some(row));
                self.augment(owner, steps)?;
            }
        }
        Ok(())
    }

    /// What it costs each row after `row` to give up a column, if `own` becomes free. Costs above
    /// `slack` are not worked out exactly.
    fn release_costs(
        &self,
        row: usize,
        own: usize,
        slack: f64,
        steps: &mut Steps,
    ) -> Result<Vec<f64>, Exhausted> {
        let mut costs = vec![FORBIDDEN; self.rows()];
        let mut open: Vec<usize> = (row + 1..self.rows()).collect();
        open.iter().for_each(|other| costs[*other] = self.reduced(*other, own));
        while let Some(at) =
            (0..open.len()).min_by(|a, b| costs[open[*a]].total_cmp(&costs[open[*b]]))
            && costs[open[at]] <= slack
        {
            let nearest = open.swap_remove(at);
            steps.spend(self.agents + open.len())?;
            for column in (0..self.agents).filter(|it| self.owners[*it] == Some(nearest)) {
                steps.spend(open.len())?;
                for &other in &open {
                    costs[other] = costs[other].min(costs[nearest] + self.reduced(other, column));
                }
            }
        }
        Ok(costs)
    }
}
