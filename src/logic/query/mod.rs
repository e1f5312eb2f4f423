//! Queries: formulas compiled to instructions, and the machine that finds their answers.

mod compile;
mod hoist;
mod instructions;
#[cfg(feature = "cli")]
mod listing;
mod lookup;
mod machine;

pub(super) use compile::Instruction;
pub(crate) use compile::{Compiler, Query};
pub(crate) use hoist::{DISTRIBUTIONS, Functions};
pub(crate) use machine::{Answer, Machine, QueryHost, Search};
