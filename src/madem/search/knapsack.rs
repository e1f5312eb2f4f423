//! The 0-1 knapsack problem, by Nemhauser and Ullmann's lists of undominated states, pruned by
//! Dantzig's bound. The work does not depend on the size of the numbers.
//!
//! The lists are built from the last item back. If they outgrow their memory, the items that are
//! left are searched depth first.

use super::{Choice, Exhausted, Found, IMPROVEMENT, Steps, lowest_tie};

/// About 200 MB.
const MOST_STATES: usize = 12_000_000;

#[derive(Clone, Copy)]
struct Item {
    position: usize,
    cost: u64,
    value: f64,
}

/// A cost and a value. In a list, both ascend.
type State = (u64, f64);

/// A level is an index into `items`.
struct Knapsack {
    /// Those that have a value and fit, as listed.
    items: Vec<Item>,
    /// The levels by falling value for money.
    by_ratio: Vec<usize>,
    /// The greatest common divisor of their costs.
    unit: u64,
    /// For each number of last items, the states that can be part of a winner.
    lists: Vec<Vec<State>>,
}

/// Some of `items`, by position, and their value.
struct Packing {
    value: f64,
    choice: Choice,
}

/// The first subset that ties with the most valuable one. No value is negative.
pub(super) fn first_best(
    costs: &[u64],
    budget: u64,
    values: &[(usize, f64)],
    steps: &mut Steps,
) -> Found {
    let mut knapsack = Knapsack::new(costs, budget, values);
    let mut best = knapsack.greedy(budget);
    let proven = knapsack.solve(costs, budget, &mut best, steps).is_ok();
    Found { choice: best.choice, proven }
}

fn best_within(list: &[State], room: u64) -> Option<State> {
    list[..list.partition_point(|state| state.0 <= room)].last().copied()
}

impl Knapsack {
    fn new(costs: &[u64], budget: u64, values: &[(usize, f64)]) -> Knapsack {
        let item = |&(position, value)| Item { position, cost: costs[position], value };
        let items: Vec<Item> = values.iter().map(item).filter(|it| it.cost <= budget).collect();
        let ratio = |level: &usize| items[*level].cost as f64 / items[*level].value;
        let mut by_ratio: Vec<usize> = (0..items.len()).collect();
        by_ratio.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        let unit = items.iter().fold(0, |mut unit, item| {
            let mut cost = item.cost;
            while unit > 0 {
                (cost, unit) = (unit, cost % unit);
            }
            cost
        });
        Knapsack { items, by_ratio, unit: unit.max(1), lists: vec![vec![(0, 0.0)]] }
    }

    fn greedy(&self, mut room: u64) -> Packing {
        let mut packing = Packing { value: 0.0, choice: Vec::new() };
        for item in self.by_ratio.iter().map(|level| self.items[*level]) {
            if item.cost <= room {
                room -= item.cost;
                packing.value += item.value;
                packing.choice.push(item.position);
            }
        }
        packing.choice.sort_unstable();
        packing
    }

    /// `best` holds an option throughout.
    fn solve(
        &mut self,
        costs: &[u64],
        budget: u64,
        best: &mut Packing,
        steps: &mut Steps,
    ) -> Result<(), Exhausted> {
        let reached = self.build_lists(budget - budget % self.unit, best.value, steps)?;
        let floor = reached * (1.0 - IMPROVEMENT);
        self.search(0, budget, floor, steps, &mut |packing| {
            *best = packing;
            Some(best.value * (1.0 + IMPROVEMENT) + f64::MIN_POSITIVE)
        })?;

        // Each item in turn is taken if some option that ties still has room for it.
        let (mut need, mut room, mut level, mut count) = (lowest_tie(best.value), budget, 0, 0);
        for (position, &cost) in costs.iter().enumerate() {
            let item = self.items.get(level).filter(|item| item.position == position);
            let value = item.map_or(0.0, |item| item.value);
            level += usize::from(item.is_some());
            if cost <= room && best.choice.get(count) != Some(&position) {
                self.search(level, room - cost, need - value, steps, &mut |rest| {
                    best.choice.truncate(count);
                    best.choice.push(position);
                    best.choice.extend(rest.choice);
                    None
                })?;
            }
            if best.choice.get(count) == Some(&position) {
                (need, room, count) = (need - value, room - cost, count + 1);
            }
        }
        Ok(())
    }

    /// Returns the greatest value that some subset was seen to reach.
    fn build_lists(
        &mut self,
        budget: u64,
        mut reached: f64,
        steps: &mut Steps,
    ) -> Result<f64, Exhausted> {
        let mut stored = 0;
        for level in (0..self.items.len()).rev() {
            let (item, later) = (self.items[level], &self.lists[self.lists.len() - 1]);
            if stored + 2 * later.len() > MOST_STATES {
                break;
            }
            steps.spend(self.items.len() + 16 * later.len())?;
            let mut list = merge(later, item, budget);

            // The earlier items fill the rest of the budget greedily. As the states get dearer,
            // fewer of them fit.
            let earlier = self.by_ratio.iter().filter(|it| **it < level);
            let mut fills: Vec<(State, Option<Item>)> = vec![((0, 0.0), None)];
            for item in earlier.map(|it| self.items[*it]) {
                let last = fills.len() - 1;
                let (cost, value) = fills[last].0;
                fills[last].1 = Some(item);
                if cost + item.cost > budget {
                    break;
                }
                fills.push(((cost + item.cost, value + item.value), None));
            }
            let mut fitting = fills.len() - 1;
            list.retain(|&(cost, value)| {
                while fills[fitting].0.0 > budget - cost {
                    fitting -= 1;
                }
                let ((filled, gained), next) = fills[fitting];
                let left = (budget - cost - filled) as f64;
                reached = reached.max(value + gained);
                let fraction = next.map_or(0.0, |item| item.value * (left / item.cost as f64));
                value + gained + fraction >= lowest_tie(lowest_tie(reached))
            });
            list.shrink_to_fit();
            stored += list.len();
            self.lists.push(list);
        }
        Ok(reached)
    }

    /// Dantzig's bound on what the items from `level` on can add.
    fn bound(&self, level: usize, room: u64) -> f64 {
        let (mut left, mut value) = (room - room % self.unit, 0.0);
        for item in self.by_ratio.iter().filter(|it| **it >= level).map(|it| self.items[*it]) {
            if item.cost <= left {
                (left, value) = (left - item.cost, value + item.value);
            } else if item.cost <= room {
                return value + item.value * (left as f64 / item.cost as f64);
            }
        }
        value
    }

    /// Reports packings of the items from `level` on that are worth `floor` or more. `found` gives
    /// the next floor, or ends the search.
    fn search(
        &self,
        level: usize,
        room: u64,
        mut floor: f64,
        steps: &mut Steps,
        found: &mut dyn FnMut(Packing) -> Option<f64>,
    ) -> Result<(), Exhausted> {
        let mut choice = Vec::new();
        let mut open = vec![(level, room, 0.0, 0)];
        while let Some((level, room, value, length)) = open.pop() {
            choice.truncate(length);
            let Some(list) = self.lists.get(self.items.len() - level) else {
                steps.spend(2 * self.items.len())?;
                if value + self.bound(level, room) >= floor {
                    let item = self.items[level];
                    open.push((level + 1, room, value, length));
                    if item.cost <= room {
                        choice.push(item.position);
                        open.push((level + 1, room - item.cost, value + item.value, length + 1));
                    }
                }
                continue;
            };
            steps.spend(60)?;
            if let Some(state) = best_within(list, room).filter(|it| value + it.1 >= floor) {
                steps.spend(10 * (self.items.len() - level))?;
                let choice = choice.iter().copied().chain(self.items_of(level, state)).collect();
                let Some(next) = found(Packing { value: value + state.1, choice }) else { break };
                floor = next;
            }
        }
        Ok(())
    }

    /// The items that make up a state of the list for `level`.
    fn items_of(&self, level: usize, mut state: State) -> impl Iterator<Item = usize> {
        (level..self.items.len()).filter_map(move |level| {
            let (item, later) = (self.items[level], &self.lists[self.items.len() - level - 1]);
            if best_within(later, state.0) == Some(state) {
                return None;
            }
            state = best_within(later, state.0 - item.cost)?;
            Some(item.position)
        })
    }
}

/// The undominated states with and without an item.
fn merge(list: &[State], item: Item, budget: u64) -> Vec<State> {
    let with = list.iter().map(|(cost, value)| (cost + item.cost, value + item.value));
    let mut with = with.take_while(|state| state.0 <= budget).peekable();
    let mut merged: Vec<State> = Vec::with_capacity(2 * list.len());
    let mut add = |state: State| match merged.last_mut() {
        Some(last) if last.1 >= state.1 => {}
        Some(last) if last.0 == state.0 => *last = state,
        _ => merged.push(state),
    };
    for &without in list {
        while let Some(state) = with.next_if(|state| state.0 < without.0) {
            add(state);
        }
        add(without);
    }
    with.for_each(add);
    merged
}
