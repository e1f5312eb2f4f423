//! The real-time search, miniMin: look a few tasks ahead, and choose only the first.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::heuristic::Estimator;
use super::problem::{PlannerState, TaskId};
use super::{Budget, Failure, Heuristic, Problem};
use crate::random::Random;
use crate::term::Term;

/// The task to do next.
pub(crate) struct Choice {
    pub task: Term,
    /// The heuristic's estimate for the present state.
    pub estimate: f64,
    /// The weighted estimate minus the task's value. Positive if the task leads to a better state.
    pub gain: f64,
}

struct Node {
    estimate: f64,
    /// The applicable tasks, and the nodes that they lead to.
    edges: Vec<(TaskId, usize)>,
}

/// The states within the horizon, each once, nearest first.
struct Horizon<'a, 'h> {
    problem: &'a Problem,
    estimator: Estimator<'a, 'h>,
    nodes: IndexMap<PlannerState, Node, FxBuildHasher>,
}

impl Problem {
    /// The best first task among those that `allows` accepts; ties are broken by the estimate after
    /// it, then at random. If the budget runs out, the deepest completed lookahead is used.
    pub(crate) fn next_task(
        &self,
        heuristic: Heuristic,
        depth: usize,
        mut allows: impl FnMut(&Term) -> bool,
        random: &mut Random,
        budget: &mut Budget,
    ) -> Result<Choice, Failure> {
        // A user-supplied heuristic may still count the part of the goal that was left out.
        if self.is_goal(&self.start) && matches!(heuristic, Heuristic::Additive) {
            return Err(Failure::NoPlan);
        }
        let mut estimator = Estimator::new(self, heuristic);
        let estimate = estimator.estimate(&self.start, budget)?;
        let mut horizon = Horizon { problem: self, estimator, nodes: IndexMap::default() };
        let mut firsts = Vec::new();
        for (task, state) in self.successors(&self.start, budget)? {
            if allows(&self.tasks[task].name) {
                firsts.push((task, horizon.node(state, budget)?));
            }
        }
        let beyond = horizon.explore(depth - 1, budget)?;
        let values = horizon.values(beyond);
        firsts.retain(|(_, node)| values[*node].is_finite());
        random.shuffle(&mut firsts);
        let best = firsts.into_iter().min_by(|(_, a), (_, b)| {
            let after = |node: &usize| horizon.nodes[*node].estimate;
            values[*a].total_cmp(&values[*b]).then(after(a).total_cmp(&after(b)))
        });
        let (task, node) = best.ok_or(Failure::NoPlan)?;
        let gain = self.weighted(estimate) - (1.0 + values[node]);
        Ok(Choice { task: self.tasks[task].name.clone(), estimate, gain })
    }

    /// A dead end remains a dead end even at weight 0.
    pub(super) fn weighted(&self, estimate: f64) -> f64 {
        if estimate.is_finite() { self.weight * estimate } else { estimate }
    }
}

impl Horizon<'_, '_> {
    /// Expands up to `depth` tasks beyond the first ones, and returns the depth reached.
    fn explore(&mut self, depth: usize, budget: &mut Budget) -> Result<usize, Failure> {
        let mut layer = 0..self.nodes.len();
        for reached in 0..depth {
            match layer.clone().try_for_each(|node| self.expand(node, budget)) {
                Err(Failure::OutOfBudget) => return Ok(reached),
                outcome => outcome?,
            }
            layer = layer.end..self.nodes.len();
        }
        let is_hopeless = layer.is_empty() && self.nodes.values().all(|node| node.estimate > 0.0);
        if is_hopeless && !self.problem.best_effort { Err(Failure::NoPlan) } else { Ok(depth) }
    }

    fn expand(&mut self, node: usize, budget: &mut Budget) -> Result<(), Failure> {
        let Some((state, Node { estimate, .. })) = self.nodes.get_index(node) else {
            return Ok(());
        };
        if *estimate == 0.0 || estimate.is_infinite() {
            return Ok(());
        }
        for (task, state) in self.problem.successors(state, budget)? {
            let next = self.node(state, budget)?;
            self.nodes[node].edges.push((task, next));
        }
        Ok(())
    }

    fn node(&mut self, state: PlannerState, budget: &mut Budget) -> Result<usize, Failure> {
        if let Some(known) = self.nodes.get_index_of(&state) {
            return Ok(known);
        }
        let estimate = match self.problem.is_goal(&state) && !self.problem.is_partial {
            true => 0.0,
            false => self.estimator.estimate(&state, budget)?,
        };
        Ok(self.nodes.insert_full(state, Node { estimate, edges: Vec::new() }).0)
    }

    /// For each node, the minimum of path length plus weighted estimate, `depth` tasks ahead. A
    /// path ends early at an estimate of 0, or where no task is applicable.
    fn values(&self, depth: usize) -> Vec<f64> {
        let leaves: Vec<f64> =
            self.nodes.values().map(|node| self.problem.weighted(node.estimate)).collect();
        (0..depth).fold(leaves.clone(), |values, _| {
            let backed_up = self.nodes.values().zip(&leaves).map(|(node, leaf)| {
                let onward = node.edges.iter().map(|(_, next)| 1.0 + values[*next]);
                onward.reduce(f64::min).unwrap_or(*leaf)
            });
            backed_up.collect()
        })
    }
}
