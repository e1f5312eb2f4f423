//! A domain-independent STRIPS planner: a real-time lookahead and a complete search.
//!
//! Operators are grounded against the facts once, and the searches then work on bit sets. All work
//! is charged to one [`Budget`].

mod goal;
mod grounding;
mod heuristic;
mod lookahead;
mod operator;
mod problem;
mod search;

pub(crate) use goal::{Goal, Kinship};
pub(crate) use heuristic::Heuristic;
pub(crate) use operator::{Operator, plain_fact};
pub(crate) use problem::{Problem, Request};

use crate::logic::Fault;

/// Why the planner returned no task.
#[derive(Debug)]
pub(crate) enum Failure {
    /// It is certain that no sequence of tasks reaches the goal.
    NoPlan,
    /// A plan may exist, but none was found within the budget.
    OutOfBudget,
    /// An operator or a user-supplied heuristic raised an error.
    Fault(Fault),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Failure {
        Failure::Fault(fault)
    }
}

/// The steps that are left. A step is about as much work as testing one task in one state.
pub(crate) struct Budget(pub usize);

impl Budget {
    /// Enough for some tens of thousands of states of a small domain.
    pub(crate) const DEFAULT: usize = 20_000_000;

    /// The steps charged for each item kept until the call ends, so the budget also bounds memory.
    const STORED: usize = 40;

    fn spend(&mut self, steps: usize) -> Result<(), Failure> {
        self.0 = self.0.checked_sub(steps).ok_or(Failure::OutOfBudget)?;
        Ok(())
    }
}
