//! A planning problem with its facts numbered and its operators turned into tasks.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::grounding::{Facts, ground};
use super::{Budget, Failure, Goal, Operator};
use crate::term::Term;

pub(super) type FactId = usize;
pub(super) type TaskId = usize;
type FactIds = SmallVec<[FactId; 4]>;

/// What to plan for.
pub(crate) struct Request<'a> {
    pub operators: &'a [Operator],
    /// The ground facts that hold now.
    pub facts: Vec<Term>,
    pub goal: &'a Goal,
    /// No task may have one of these as an argument.
    pub locked: &'a FxHashSet<Term>,
    /// Whether to plan for the reachable part of the goal when some of it is unreachable.
    pub best_effort: bool,
    /// The weight of the heuristic estimate, relative to the number of tasks already planned.
    pub weight: f64,
}

/// An operator with a value for every variable.
#[derive(Default)]
pub(super) struct Task {
    pub name: Term,
    pub needs: FactIds,
    pub forbids: FactIds,
    pub adds: FactIds,
    pub deletes: FactIds,
}

/// The facts that hold, one bit each.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PlannerState(SmallVec<[u64; 4]>);

impl PlannerState {
    pub(super) fn has(&self, fact: FactId) -> bool {
        self.0[fact / 64] >> (fact % 64) & 1 == 1
    }

    fn satisfies(&self, present: &[FactId], absent: &[FactId]) -> bool {
        present.iter().all(|fact| self.has(*fact)) && !absent.iter().any(|fact| self.has(*fact))
    }

    fn change(
        mut self,
        deletes: &[FactId],
        adds: impl IntoIterator<Item = FactId>,
    ) -> PlannerState {
        deletes.iter().for_each(|fact| self.0[fact / 64] &= !(1 << (fact % 64)));
        adds.into_iter().for_each(|fact| self.0[fact / 64] |= 1 << (fact % 64));
        self
    }

    pub(super) fn facts(&self) -> impl Iterator<Item = FactId> {
        self.0.iter().enumerate().flat_map(|(position, word)| {
            let remainders =
                std::iter::successors(Some(*word), |bits| Some(bits & bits.wrapping_sub(1)));
            remainders
                .take_while(|bits| *bits != 0)
                .map(move |bits| position * 64 + bits.trailing_zeros() as usize)
        })
    }
}

pub(crate) struct Problem {
    pub(super) facts: Facts,
    pub(super) tasks: Vec<Task>,
    pub(super) start: PlannerState,
    pub(super) wanted: Vec<FactId>,
    pub(super) unwanted: Vec<FactId>,
    /// Whether part of the goal was left out because no task achieves it.
    pub(super) is_partial: bool,
    pub(super) best_effort: bool,
    pub(super) weight: f64,
}

impl Problem {
    pub(crate) fn new(request: Request, budget: &mut Budget) -> Result<Problem, Failure> {
        let Request { operators, facts, goal, locked, best_effort, weight } = request;
        let mut facts: Facts = facts.into_iter().collect();
        let initial = facts.len();
        let tasks = ground(operators, &mut facts, locked, budget)?;
        let empty = PlannerState(SmallVec::from_elem(0, facts.len().div_ceil(64)));
        let start = empty.clone().change(&[], 0..initial);
        let deletable =
            empty.change(&[], tasks.iter().flat_map(|task| task.deletes.iter().copied()));
        let (mut wanted, mut unwanted, mut is_partial) = (Vec::new(), Vec::new(), false);
        for wish in &goal.0 {
            match (facts.get_index_of(&wish.fact), wish.holds) {
                (Some(fact), true) => wanted.push(fact),
                (Some(fact), false) if deletable.has(fact) || !start.has(fact) => {
                    unwanted.push(fact)
                }
                (None, false) => {}
                _ => is_partial = true,
            }
        }
        if is_partial && !best_effort {
            return Err(Failure::NoPlan);
        }
        Ok(Problem { facts, tasks, start, wanted, unwanted, is_partial, best_effort, weight })
    }

    /// Whether the whole goal holds already.
    pub(crate) fn is_solved(&self) -> bool {
        !self.is_partial && self.is_goal(&self.start)
    }

    pub(super) fn is_goal(&self, state: &PlannerState) -> bool {
        state.satisfies(&self.wanted, &self.unwanted)
    }

    /// The tasks applicable in a state, and the states that they lead to.
    pub(super) fn successors(
        &self,
        state: &PlannerState,
        budget: &mut Budget,
    ) -> Result<Vec<(TaskId, PlannerState)>, Failure> {
        budget.spend(self.tasks.len())?;
        let tasks = self.tasks.iter().enumerate();
        tasks
            .filter(|(_, task)| state.satisfies(&task.needs, &task.forbids))
            .map(|(id, task)| {
                budget.spend(Budget::STORED + state.0.len())?;
                Ok((id, state.clone().change(&task.deletes, task.adds.iter().copied())))
            })
            .collect()
    }
}
