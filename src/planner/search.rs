//! The complete search: weighted A*, which returns a whole plan or proves that there is none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::heuristic::Estimator;
use super::problem::{PlannerState, TaskId};
use super::{Budget, Failure, Heuristic, Problem};
use crate::term::Term;

/// How a state was first reached.
struct Arrival {
    tasks_done: usize,
    from: Option<(usize, TaskId)>,
}

impl Problem {
    /// The tasks that lead to the goal. At weight 0 the plan is a shortest one.
    pub(crate) fn whole_plan(
        &self,
        heuristic: Heuristic,
        budget: &mut Budget,
    ) -> Result<Vec<Term>, Failure> {
        if self.is_partial && self.is_goal(&self.start) {
            return Err(Failure::NoPlan);
        }
        let mut estimator = Estimator::new(self, heuristic);
        let mut seen: IndexMap<PlannerState, Arrival, FxBuildHasher> = IndexMap::default();
        seen.insert(self.start.clone(), Arrival { tasks_done: 0, from: None });
        // Non-negative floats sort in the same order as their bit patterns.
        let mut open = BinaryHeap::from([Reverse((0, 0, 0))]);
        while let Some(Reverse((_, _, node))) = open.pop() {
            let Some((state, arrival)) = seen.get_index(node) else { continue };
            if self.is_goal(state) {
                let arrivals =
                    std::iter::successors(arrival.from, |(before, _)| seen[*before].from);
                let mut plan: Vec<Term> =
                    arrivals.map(|(_, task)| self.tasks[task].name.clone()).collect();
                plan.reverse();
                return Ok(plan);
            }
            let tasks_done = arrival.tasks_done + 1;
            for (task, next) in self.successors(state, budget)? {
                if seen.contains_key(&next) {
                    continue;
                }
                let estimate =
                    if self.weight > 0.0 { estimator.estimate(&next, budget)? } else { 0.0 };
                if estimate.is_finite() {
                    let value = tasks_done as f64 + self.weighted(estimate);
                    open.push(Reverse((value.to_bits(), estimate.to_bits(), seen.len())));
                }
                seen.insert(next, Arrival { tasks_done, from: Some((node, task)) });
            }
        }
        Err(Failure::NoPlan)
    }
}
