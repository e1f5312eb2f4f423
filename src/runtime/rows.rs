//! The data of a run: rows that agents record, and the metrics sampled over time.

use std::time::Duration;

use super::{Ending, Listener, Output, Simulation, microseconds};
use crate::agent::AgentId;
use crate::checkpoint::stored_struct;
use crate::diagnostic::{Diagnostic, Place};
use crate::index::Idx;
use crate::term::{Symbol, Term};

/// The table that holds the samples of the metrics.
pub(crate) const SERIES: &str = "series";

/// One row of a run's data, after [`Simulation::watch_rows`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The table that `.record` named, or `series` for a sample of the metrics.
    pub table: Symbol,
    /// The time on the run's clock.
    pub time: Duration,
    /// Who recorded it. A sample has no agent.
    pub agent: Option<Symbol>,
    /// Each column's name and value. The rows of an agents' table all have the same columns, in
    /// the same order. A sample has the metrics that have a value.
    pub cells: Vec<(Symbol, Term)>,
}

/// What a run knows of a table that agents record.
#[derive(Clone)]
pub(crate) struct Table {
    pub columns: Vec<Symbol>,
    pub rows: u64,
    /// The step that recorded its first row.
    place: Option<Place>,
}

stored_struct!(Table as RecordedTable { columns, rows, place });

/// Who wants rows. It does not affect the run.
pub(super) struct RowWatch {
    interval: u64,
    /// The time of the next sample; `u64::MAX` if there will be none.
    next: u64,
}

impl Simulation {
    /// Makes the run also emit [`Output::Row`] from now on: for each `.record` and, with an
    /// interval, for the metrics at every multiple of it. A sample shows the run as it is when all
    /// rounds that begin by then are done.
    pub fn watch_rows(&mut self, interval: Option<Duration>) {
        let interval = interval.map(microseconds).filter(|it| *it > 0 && !self.state.is_over());
        let next = interval.and_then(|it| self.state.now.checked_next_multiple_of(it));
        self.row_watch =
            Some(RowWatch { interval: interval.unwrap_or(0), next: next.unwrap_or(u64::MAX) });
    }

    #[inline]
    pub(super) fn next_sample(&self) -> u64 {
        self.row_watch.as_ref().map_or(u64::MAX, |watch| watch.next)
    }

    /// Takes the samples that are due before this time.
    #[inline]
    pub(super) fn sample_before(&mut self, time: u64, listener: Listener) {
        while self.next_sample() < time {
            self.sample(listener);
        }
    }

    /// No round will follow, so the present moment is complete too.
    pub(super) fn sample_to_the_end(&mut self, listener: Listener) {
        let is_broken = matches!(self.state.ending, Some(Ending::Broken(_)));
        self.sample_before(self.state.now.saturating_add(u64::from(!is_broken)), listener);
    }

    #[cold]
    fn sample(&mut self, listener: Listener) {
        let Some(watch) = &mut self.row_watch else { return };
        let time = watch.next;
        watch.next = time.saturating_add(watch.interval);
        let metrics = self.metrics_until(Some(time)).into_iter();
        let cells =
            metrics.map(|(name, value)| (Symbol::new(&name), Term::Number(value))).collect();
        let (table, time) = (Symbol::new(SERIES), Duration::from_micros(time));
        listener(Output::Row(Row { table, time, agent: None, cells }));
    }

    /// `row` is a list of `Name(Value)` with distinct names.
    pub(super) fn record(
        &mut self,
        author: AgentId,
        (name, row, place): (Symbol, Term, Option<Place>),
        listener: Listener,
    ) {
        let state = &mut self.state;
        let names = || row.items().filter_map(Term::functor);
        let new = || Table { columns: names().collect(), rows: 0, place };
        let table = state.tables.entry(name).or_insert_with(new);
        if names().count() != table.columns.len() || !names().all(|it| table.columns.contains(&it))
        {
            let list =
                |names: &[Symbol]| Vec::from_iter(names.iter().map(|it| it.as_str())).join(", ");
            let (had, has) = (list(&table.columns), list(&Vec::from_iter(names())));
            let first = table.place.map(|place| format!(", at {place},")).unwrap_or_default();
            let error =
                Diagnostic::error(format!("the columns of the table `{name}` have changed"))
                    .note(format!("its first row{first} has [{had}], and this one has [{has}]"))
                    .help("give every row the same columns, or use two tables");
            return state.halt(error.at(place));
        }
        table.rows += 1;
        if self.row_watch.is_some() {
            let cell = |name: &Symbol| row.items().find(|cell| cell.functor() == Some(*name));
            let values = table.columns.iter().filter_map(cell).map(|cell| cell.args()[0].clone());
            let cells = table.columns.iter().copied().zip(values).collect();
            let (time, agent) =
                (Duration::from_micros(state.now), Some(state.members[author.index()].name));
            listener(Output::Row(Row { table: name, time, agent, cells }));
        }
    }
}
