//! Compiled plans, and the library that holds an agent's plans. This layer does not depend on
//! agents.

mod candidates;
mod compile;
mod library;
#[cfg(feature = "cli")]
mod listing;
mod lower;

pub(crate) use candidates::Selection;
pub(crate) use compile::{END, Op, Plan, Step, StepIndex};
pub(crate) use library::{KQML_RECEIVED, Library, Seal};
pub(crate) use lower::{Operation, Sending};
