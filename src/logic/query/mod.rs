//! Queries: formulas compiled to instructions, and the machine that finds their answers.

mod compile;
mod deterministic;
mod guard;
mod hoist;
mod instructions;
#[cfg(feature = "cli")]
mod listing;
mod lookup;
mod machine;

pub(crate) use compile::{Compiler, Query};
pub(crate) use deterministic::DeterministicResult;
pub(crate) use guard::Guard;
pub(crate) use hoist::{DISTRIBUTIONS, Functions};
pub(crate) use machine::{Answer, Machine, QueryHost, Search};
