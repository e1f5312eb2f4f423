//! Queries: formulas compiled to instructions, and the machine that finds their answers.

mod compile;
mod deterministic;
mod guard;
mod hoist;
mod instructions;
mod lookup;
mod machine;

pub(crate) use compile::{Compiler, Query};
pub(crate) use deterministic::Glance;
pub(crate) use guard::Screen;
pub(crate) use hoist::Functions;
pub(crate) use machine::{Answer, Host, Machine, Search};
