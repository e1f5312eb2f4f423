//! A STRIPS planner that knows no domain: a real-time lookahead and a complete search.
//!
//! Operators are matched against the facts once, and the searches then work on sets of bits.
//! All work is paid for from one [`Budget`].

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

/// Why the planner has no task to give.
#[derive(Debug)]
pub(crate) enum Failure {
    /// It is certain that no sequence of tasks reaches the goal.
    NoPlan,
    /// There may be a plan, but the work allowed did not find one.
    OutOfBudget,
    /// An operator or a supplied heuristic is in error.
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

    /// The price of whatever is kept until the end of the call, so that steps bound memory too.
    const STORED: usize = 40;

    fn spend(&mut self, steps: usize) -> Result<(), Failure> {
        self.0 = self.0.checked_sub(steps).ok_or(Failure::OutOfBudget)?;
        Ok(())
    }
}
