//! Metrics that a program records about its own run.

use crate::agent::{Action, Call, Effect, Measure};
use crate::logic::{Answer, Fault};
use crate::term::{Symbol, Term};

pub(super) const ACTIONS: &[Action] = &[
    Action::new(
        ".metric_add",
        &["(Name[, Amount])"],
        1..=2,
        "Adds 1, or the amount, to a metric that all agents share.",
        |call| record(call, Measure::Add),
    ),
    Action::new(
        ".metric_set",
        &["(Name, Value)"],
        2..=2,
        "Sets a metric that all agents share.",
        |call| record(call, Measure::Set),
    ),
    Action::new(
        ".metric_sample",
        &["(Name, Value)"],
        2..=2,
        "Adds an observation to the metrics `Name_count`, `_sum`, `_mean`, `_sd`, `_min` and `_max`.",
        |call| record(call, Measure::Sample),
    ),
];

fn record(call: &mut Call, measure: Measure) -> Result<Answer, Fault> {
    let name = name(&call.args[0])
        .ok_or_else(|| call.wrong(0, "an atom, a string or a ground literal"))?;
    let value = if call.args.len() > 1 { call.number(1)? } else { 1.0 };
    if !value.is_finite() {
        return Err(call.wrong(1, "a finite number"));
    }
    call.cx.emit(Effect::Metric(name, measure, value));
    Ok(true.into())
}

/// `sales(tea)` gives `sales_tea`.
fn name(term: &Term) -> Option<Symbol> {
    if let Some(text) = term.as_str() {
        return Some(Symbol::new(text));
    }
    let functor = term.functor().filter(|_| term.is_literal() && term.is_ground())?;
    if term.args().is_empty() {
        return Some(functor);
    }
    let parts = term.args().iter().map(Term::text);
    Some(Symbol::new(&parts.fold(functor.to_string(), |name, part| name + "_" + &part)))
}
