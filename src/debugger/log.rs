//! Listings of the past: everything that happened, or what happened to one belief.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::ask::{Values, values_text};
use super::causes::{Link, Origin, TraceRecord};
use super::inspect::{fits, line_of};
use super::{Session, columns};
use crate::agent::Agent;
use crate::agent::observe::trace::{Route, SnapshotFilter, TraceEvent};
use crate::diagnostic::Diagnostic;
use crate::term::{Symbol, Term, TriggerKind, sym};

const MOST_ROWS: usize = 10_000;

/// The latest rows of a table.
#[derive(Default)]
struct Rows {
    kept: VecDeque<Vec<String>>,
    dropped: usize,
}

impl Rows {
    /// Returns the row's number.
    fn push(&mut self, row: Vec<String>) -> usize {
        self.kept.push_back(row);
        if self.kept.len() > MOST_ROWS {
            self.kept.pop_front();
            self.dropped += 1;
        }
        self.dropped + self.kept.len() - 1
    }

    fn append_to(&mut self, number: usize, text: &str) {
        let row = number.checked_sub(self.dropped).and_then(|index| self.kept.get_mut(index));
        row.and_then(|row| row.last_mut()).into_iter().for_each(|cell| cell.push_str(text));
    }

    fn into_lines(mut self) -> Vec<String> {
        let gap = (self.dropped > 0).then(|| format!("  ... {} earlier lines", self.dropped));
        gap.into_iter().chain(columns(self.kept.make_contiguous())).collect()
    }
}

impl TraceEvent {
    fn intention(&self) -> Option<u32> {
        match *self {
            TraceEvent::Selected { intention, .. }
            | TraceEvent::Step { intention, .. }
            | TraceEvent::Failed { intention, .. }
            | TraceEvent::Raised { route: Route::Within(intention), .. } => Some(intention),
            _ => None,
        }
    }
}

impl Link {
    /// How a belief was changed, and the line that did it. `None` for a signal, which raises the
    /// same event and changes nothing, and for the beliefs that an agent starts with.
    fn manner_of_change(&self) -> Option<(String, String)> {
        let Some(cause) = self.cause.link() else {
            let is_percept = self.origin() == Origin::World;
            return is_percept.then(|| ("as a percept".to_owned(), String::new()));
        };
        let manner = match &cause.record.event {
            TraceEvent::Read(message) if message.performative == sym::SIGNAL => return None,
            TraceEvent::Step { operand, .. } if operand.functor() == Some(".signal".into()) => {
                return None;
            }
            TraceEvent::Created(_) | TraceEvent::Due(_) | TraceEvent::Decided(_) => return None,
            TraceEvent::Read(message) => {
                format!("by `{}` from {}", message.performative, message.sender)
            }
            TraceEvent::Typed(_) => "at the prompt".to_owned(),
            other => other.intention().map(|it| format!("by intention {it}")).unwrap_or_default(),
        };
        let place = cause.chain().take(3).find_map(|link| link.record.event.place());
        Some((manner, place.map(line_of).unwrap_or_default()))
    }
}

impl Session {
    /// What happened after round `from`, to every agent or to one.
    pub(crate) fn log(
        &mut self,
        from: u64,
        agent: Option<Symbol>,
    ) -> Result<Vec<String>, Diagnostic> {
        let mut rows = Rows::default();
        // For each frame, the row of its latest step or choice, and its values before that. What
        // that row has bound is known when the frame takes its next step.
        let mut frames: FxHashMap<(Symbol, u32), Vec<(usize, Values)>> = FxHashMap::default();
        let filter = SnapshotFilter { wants_values: true, ..SnapshotFilter::default() };
        self.for_each_record(from, self.round(), &filter, |link| {
            let TraceRecord { round, agent: by, event, .. } = &*link.record;
            let is_wanted = agent.is_none_or(|agent| *by == agent || event.is_sent_to(agent));
            let Some(mut row) = event.row(*round, *by).filter(|_| is_wanted) else { return };
            row.insert(
                2,
                event.intention().map(|it| format!("intention {it}")).unwrap_or_default(),
            );
            let number = rows.push(row);
            let (intention, depth, values) = match event {
                TraceEvent::Selected { intention, depth, .. } => (intention, *depth, None),
                TraceEvent::Step { intention, depth, values, .. } => {
                    (intention, *depth, Some(values))
                }
                _ => return,
            };
            let stack = frames.entry((*by, *intention)).or_default();
            if let Some(((earlier, known), values)) = stack.get(depth - 1).zip(values) {
                let new = Vec::from_iter(values.iter().filter(|it| !known.contains(it)).cloned());
                if !new.is_empty() {
                    rows.append_to(*earlier, &format!(", which binds {}", values_text(&new)));
                }
            }
            stack.resize(depth - 1, (usize::MAX, Vec::new()));
            stack.push((number, values.cloned().unwrap_or_default()));
        })?;
        Ok(rows.into_lines())
    }

    /// Each time that one of an agent's beliefs that match the pattern came or went.
    pub(crate) fn history(
        &mut self,
        pattern: &Term,
        agent: Symbol,
    ) -> Result<Vec<String>, Diagnostic> {
        let (mut rows, first) = (Rows::default(), self.first_round());
        let held = |it: &Agent, round: u64, manner: &str| {
            let facts =
                it.beliefs_like(Some(pattern)).into_iter().filter(|it| it.as_rule().is_none());
            let row = |fact: Term| {
                vec![format!("  round {round}"), format!("+{}", fact.brief()), manner.to_owned()]
            };
            Vec::from_iter(facts.map(row))
        };
        let manner = if first == 0 { "as an initial belief" } else { "before the checkpoint" };
        let at_first = |past: &mut Session| {
            past.state()
                .agent_named(agent.as_str())
                .map(|it| held(it, first, manner))
                .unwrap_or_default()
        };
        for row in self.visit(first, at_first).ok_or_else(super::why::interrupted)? {
            rows.push(row);
        }
        self.for_each_record(first, self.round(), &SnapshotFilter::default(), |link| {
            let TraceRecord { round, agent: by, event, .. } = &*link.record;
            let (prefix, literal, remark) = match event {
                _ if *by != agent => return,
                TraceEvent::Created(created) => {
                    return held(created, *round, "as an initial belief")
                        .into_iter()
                        .for_each(|it| _ = rows.push(it));
                }
                TraceEvent::Raised { kind: TriggerKind::Added, literal, .. } => ('+', literal, ""),
                TraceEvent::Raised { kind: TriggerKind::Removed, literal, .. } => {
                    ('-', literal, "")
                }
                TraceEvent::AlreadyBelieved(literal) => {
                    (' ', literal, ", with no event: it was believed already")
                }
                _ => return,
            };
            if let Some((manner, line)) =
                fits(pattern, literal).then(|| link.manner_of_change()).flatten()
            {
                let line = if line.is_empty() { line } else { format!(" at {line}") };
                let change = format!("{prefix}{}", literal.brief());
                rows.push(vec![
                    format!("  round {round}"),
                    change,
                    format!("{manner}{line}{remark}"),
                ]);
            }
        })?;
        Ok(rows.into_lines())
    }
}
