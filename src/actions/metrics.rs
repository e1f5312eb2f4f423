//! Metrics and rows that a program records about its own run.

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
    Action::new(
        ".metric",
        &["(Name, Value)"],
        2..=2,
        "The value of a metric as the last round left it; false if it has none.",
        |call| match call.cx.society.metric(metric_name(call)?, call.cx.now) {
            Some(value) => call.give(1, value),
            None => Ok(Answer::No),
        },
    ),
    Action::new(
        ".record",
        &["(Table, [Name(Value), ...])"],
        2..=2,
        "Adds a row to a [table](data.md#records).",
        record_row,
    ),
];

fn metric_name(call: &Call) -> Result<Symbol, Fault> {
    name(&call.args[0]).ok_or_else(|| call.wrong(0, "an atom, a string or a ground literal"))
}

fn record_row(call: &mut Call) -> Result<Answer, Fault> {
    // The name becomes that of a file.
    let is_plain = |name: &Symbol| {
        let is_allowed = |it: char| it.is_alphanumeric() || it == '_';
        (1..=200).contains(&name.as_str().len()) && name.as_str().chars().all(is_allowed)
    };
    let table = call.args[0].as_atom().or_else(|| call.args[0].as_str().map(Symbol::new));
    let table = table
        .filter(is_plain)
        .filter(|name| name.as_str() != "series")
        .ok_or_else(|| call.wrong(0, "a name of letters, digits and `_`, other than `series`"))?;
    let row = call.with_lists(call.list(1)?.clone());
    if !row.is_ground() {
        return Err(call.wrong(1, "a list with no free variable"));
    }
    for (index, cell) in row.items().enumerate() {
        let problem = match (cell.functor().filter(|_| cell.is_literal()), cell.args()) {
            (Some(name), [_]) if ["time", "agent"].contains(&name.as_str()) => {
                "names a column that every table has already"
            }
            (name @ Some(_), [_]) if row.items().take(index).any(|it| it.functor() == name) => {
                "names a column for the second time"
            }
            (Some(_), [_]) => continue,
            _ => "is not of the form `Name(Value)`",
        };
        return Err(Fault::wrong_arguments(format!("in `.record`, `{}` {problem}", cell.brief())));
    }
    let place = call.place();
    call.cx.emit(Effect::Record(table, row, place));
    Ok(Answer::Yes)
}

fn record(call: &mut Call, measure: Measure) -> Result<Answer, Fault> {
    let name = metric_name(call)?;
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
