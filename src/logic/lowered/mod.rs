//! The lowered form of terms and queries: operations that are specialised when they are compiled.
//!
//! Invariant: a lowered operation either does exactly what the numbered instruction does, or it
//! declines and has no effect. It declines whatever would raise a fault. So it is never stored, and
//! a run can change between the two forms at any moment.

mod comparison;
mod expression;
mod parameters;
mod query;
mod template;
mod trigger;

pub(crate) use comparison::Comparison;
pub(crate) use parameters::Parameters;
pub(crate) use query::LoweredQuery;
pub(crate) use template::{LiteralTemplate, Template};
pub(crate) use trigger::Trigger;

/// Lowering recurses, so it leaves any term that is higher than this to the general code.
const HIGHEST: usize = 24;

/// Marks a path that is seldom taken, so that the compiler keeps its registers for the others.
#[cold]
#[inline(never)]
pub(crate) fn cold_path() {}

/// What a lowered operation returns to decline.
#[inline(always)]
fn decline<T>() -> Option<T> {
    cold_path();
    None
}
