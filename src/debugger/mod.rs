//! The debugger, without a user interface: time travel, inspection and explanations.
//!
//! Only sparse snapshots are recorded during a run. Runs are deterministic, so any question about
//! the past is answered by replaying with tracing on.

mod api;
pub(crate) mod ask;
mod breakpoints;
mod causes;
mod control;
mod decision;
mod edits;
pub(crate) mod inspect;
mod log;
mod parse;
mod reasons;
mod reload;
mod session;
mod stepping;
mod steps;
mod subject;
mod tell;
mod timeline;
mod trace;
mod why;

pub use api::Debugger;
pub use breakpoints::Hit;
pub use control::Stop;
pub(crate) use control::{Aim, stride};
pub(crate) use decision::DecisionView;
pub(crate) use parse::qualified;
pub(crate) use session::{Observed, Session};
pub(crate) use stepping::step_into;
pub(crate) use subject::Subject;
pub(crate) use timeline::DEFAULT_BUDGET;
pub(crate) use trace::Tracer;

use crate::agent::observe::trace::TraceEvent;
pub(crate) use crate::runtime::Pause;
use crate::term::Symbol;

/// Trace events in run order, each with its agent.
pub(crate) type TraceEvents = Vec<(Symbol, TraceEvent)>;

/// Rows of cells as lines, with the columns aligned.
pub(crate) fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let padded = |(cell, width): (&String, &usize)| {
            cell.clone() + &" ".repeat(width + 2 - cell.chars().count())
        };
        row.iter().zip(&widths).map(padded).collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
