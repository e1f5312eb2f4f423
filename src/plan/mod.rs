//! Compiled plans, and the library that holds an agent's plans. Nothing here knows of agents.

mod compile;
mod library;
#[cfg(feature = "cli")]
mod listing;

pub(crate) use compile::{END, Op, Plan, Step, StepIndex};
pub(crate) use library::{KQML_RECEIVED, Library};
