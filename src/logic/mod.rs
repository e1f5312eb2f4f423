//! Bindings, unification, the belief base and queries.
//!
//! A stored term numbers its variables from 0. It is used in place together with a *base*: its
//! variable `n` is cell `base + n` of the [`Bindings`]. Terms made at run time have base 0.

mod annotations;
mod arithmetic;
mod beliefs;
mod bindings;
mod clauses;
mod compile;
mod fault;
mod glance;
mod goals;
mod hoist;
mod limits;
mod lookup;
pub(crate) mod memory;
mod pass;
mod relations;
mod resolve;
mod screen;
mod solve;
mod store;
mod table;
mod unify;

pub(crate) use beliefs::{BeliefBase, Edition, End};
pub(crate) use bindings::{Bindings, Mark};
pub(crate) use clauses::Clauses;
pub(crate) use compile::{Compiler, Query};
pub(crate) use fault::Fault;
pub(crate) use glance::Glance;
pub(crate) use hoist::Functions;
pub(crate) use limits::{Limit, Limits};
pub(crate) use screen::Screen;
pub(crate) use solve::{Answer, Host, Machine, Search};
pub(crate) use table::{Belief, Rule};
pub(crate) use unify::clashes;
