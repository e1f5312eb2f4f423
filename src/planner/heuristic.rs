//! Estimates of how many tasks a state is from the goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::problem::{FactId, PlannerState, TaskId};
use super::{Budget, Failure, Problem};
use crate::logic::Fault;
use crate::term::Term;

/// Where estimates come from.
pub(crate) enum Heuristic<'a> {
    /// The sum of the goal facts' costs, where a task costs 1 plus the sum of its preconditions'
    /// costs and delete effects are ignored.
    Additive,
    /// A user-supplied function of the list of a state's facts.
    Supplied(&'a mut dyn FnMut(Term) -> Result<f64, Fault>),
}

/// The steps charged for a user-supplied estimate, on top of those for the facts passed to it.
const SUPPLIED: usize = 500;

const UNREACHED: u64 = u64::MAX;

pub(super) struct Estimator<'a, 'h> {
    problem: &'a Problem,
    heuristic: Heuristic<'h>,
    /// For each fact, the tasks that need it.
    users: Vec<Vec<TaskId>>,
    /// For each task, the number of preconditions with no cost yet, and the total cost of the rest.
    unstarted: Vec<(usize, u64)>,
    unconditional: Vec<TaskId>,
    is_wanted: Vec<bool>,
}

impl<'a, 'h> Estimator<'a, 'h> {
    pub(super) fn new(problem: &'a Problem, heuristic: Heuristic<'h>) -> Self {
        let mut users = vec![Vec::new(); problem.facts.len()];
        for (id, task) in problem.tasks.iter().enumerate() {
            task.needs.iter().for_each(|fact| users[*fact].push(id));
        }
        let unstarted: Vec<_> = problem.tasks.iter().map(|task| (task.needs.len(), 0)).collect();
        let unconditional = (0..unstarted.len()).filter(|task| unstarted[*task].0 == 0).collect();
        let mut is_wanted = vec![false; problem.facts.len()];
        problem.wanted.iter().for_each(|fact| is_wanted[*fact] = true);
        Estimator { problem, heuristic, users, unstarted, unconditional, is_wanted }
    }

    /// Infinite only if the goal certainly cannot be reached from the state.
    pub(super) fn estimate(
        &mut self,
        state: &PlannerState,
        budget: &mut Budget,
    ) -> Result<f64, Failure> {
        match &mut self.heuristic {
            Heuristic::Additive => {
                budget.spend(self.problem.tasks.len() + self.problem.facts.len())?;
                Ok(self.additive(state))
            }
            Heuristic::Supplied(estimate) => {
                budget.spend(SUPPLIED + Budget::STORED * state.facts().count())?;
                Ok(estimate(Term::list(
                    state.facts().map(|fact| self.problem.facts[fact].clone()),
                ))?)
            }
        }
    }

    /// Dijkstra's algorithm, in which a task is relaxed when its last precondition is settled.
    fn additive(&self, state: &PlannerState) -> f64 {
        let Problem { tasks, wanted, unwanted, .. } = self.problem;
        let mut frontier =
            Frontier { costs: vec![UNREACHED; self.users.len()], queue: BinaryHeap::new() };
        frontier.offer(state.facts(), 0);
        for task in &self.unconditional {
            frontier.offer(tasks[*task].adds.iter().copied(), 1);
        }
        let (mut progress, mut missing) = (self.unstarted.clone(), wanted.len());
        let mut total = unwanted.iter().filter(|fact| state.has(**fact)).count() as f64;
        while missing > 0 {
            let Some((cost, fact)) = frontier.cheapest() else { return f64::INFINITY };
            if self.is_wanted[fact] {
                missing -= 1;
                total += cost as f64;
            }
            for &task in &self.users[fact] {
                let (unsettled, sum) = &mut progress[task];
                (*unsettled, *sum) = (*unsettled - 1, sum.saturating_add(cost).min(UNREACHED - 2));
                if *unsettled == 0 {
                    frontier.offer(tasks[task].adds.iter().copied(), *sum + 1);
                }
            }
        }
        total
    }
}

struct Frontier {
    costs: Vec<u64>,
    queue: BinaryHeap<Reverse<(u64, FactId)>>,
}

impl Frontier {
    fn offer(&mut self, facts: impl Iterator<Item = FactId>, cost: u64) {
        for fact in facts {
            if cost < self.costs[fact] {
                self.costs[fact] = cost;
                self.queue.push(Reverse((cost, fact)));
            }
        }
    }

    fn cheapest(&mut self) -> Option<(u64, FactId)> {
        let mut offers = std::iter::from_fn(|| self.queue.pop()).map(|Reverse(offer)| offer);
        offers.find(|(cost, fact)| *cost == self.costs[*fact])
    }
}
