//! Bindings, unification, the belief base and queries.
//!
//! A stored term numbers its variables from 0. It is used in place together with a *base*: its
//! variable `n` is cell `base + n` of the [`Bindings`]. A *run-time term* numbers its
//! variables by their cells, so its base is [`Base::ZERO`].

mod arithmetic;
mod beliefs;
mod bindings;
mod fault;
mod limits;
mod lowered;
mod predicate_map;
mod query;
mod relations;
mod resolve;
mod store;
mod unify;

pub(crate) use arithmetic::{calculate, operate};
pub(crate) use beliefs::belief::{Belief, Rule};
pub(crate) use beliefs::{BeliefBase, Clauses, End, TableSnapshot};
pub(crate) use bindings::{Base, Bindings, CellIndex, Mark};
pub(crate) use fault::Fault;
pub(crate) use limits::{Limit, Limits};
pub(crate) use lowered::{
    Comparison, LiteralTemplate, LoweredQuery, Parameters, Template, Trigger, cold_path,
};
pub(crate) use predicate_map::PredicateMap;
pub(crate) use query::{
    Answer, Compiler, DISTRIBUTIONS, Functions, Machine, Query, QueryHost, Search,
};
pub(crate) use relations::accepts;
pub(crate) use store::load_tables;
pub(crate) use unify::{Parts, clashes};
