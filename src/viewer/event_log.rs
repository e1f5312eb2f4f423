//! A log of messages, output, warnings, decisions and metrics, in bounded memory.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use triomphe::Arc;

use super::{clipped, in_brief};
use crate::agent::observe::trace::TraceEvent;
use crate::debugger::{DecisionView, Observed};
use crate::madem::Record;
use crate::runtime::Simulation;
use crate::term::{Symbol, abridged};

/// The limit for each kind of event, so that a flood of messages does not evict the decisions.
const MOST_EVENTS: usize = 10_000;
/// A decision counts as one more event for this many bids.
const BIDS_PER_EVENT: usize = 500;
const MOST_SAMPLES: usize = 300;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Message,
    Print,
    Decision,
    Warning,
}

#[derive(Clone, Serialize)]
struct Event {
    id: u64,
    round: u64,
    time: u64,
    kind: Kind,
    from: Symbol,
    /// A message with no receiver is a broadcast.
    to: Option<Symbol>,
    text: String,
    #[serde(skip)]
    record: Option<Arc<Record>>,
}

impl Event {
    fn weight(&self) -> usize {
        let bids = |it: &Arc<Record>| it.allocations.len() * it.voters.len() * it.views.len();
        1 + self.record.as_ref().map_or(0, bids) / BIDS_PER_EVENT
    }
}

#[derive(Clone, Serialize)]
struct Sample {
    round: u64,
    time: u64,
    values: BTreeMap<String, f64>,
}

/// How much of the event log a page has.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Known {
    edition: u64,
    events: u64,
    samples: usize,
}

/// What a page lacks. If the edition differs from the one it knows, it starts afresh.
#[derive(Serialize)]
pub(super) struct News {
    known: Known,
    events: Vec<Event>,
    samples: Vec<Sample>,
}

#[derive(Default)]
pub(super) struct EventLog {
    /// The last round that has been logged.
    pub round: u64,
    /// Counts the changes other than additions.
    edition: u64,
    next_id: u64,
    /// By [`Kind`], each with its weight.
    logs: [(VecDeque<Event>, usize); 4],
    samples: Vec<Sample>,
    /// The minimum time between two samples.
    spacing: u64,
}

impl EventLog {
    /// Logs the next round.
    pub(super) fn note(&mut self, seen: &Observed) {
        self.round = seen.round;
        for (from, note) in &seen.notes {
            let (kind, to, text, record) = match note {
                TraceEvent::Sent(to, it) => {
                    (Kind::Message, *to, format!("{} {}", it.performative, it.content), None)
                }
                TraceEvent::Printed(text) | TraceEvent::Narrated(text) => {
                    (Kind::Print, None, text.clone(), None)
                }
                TraceEvent::Decided(it) => {
                    (Kind::Decision, None, abridged(it.winner()), Some(it.clone()))
                }
                TraceEvent::Warned(it) => (Kind::Warning, None, in_brief(it), None),
                _ => continue,
            };
            let text = if matches!(kind, Kind::Warning) { text } else { clipped(text) };
            let (id, round, time) = (self.next_id, seen.round, seen.time);
            let event = Event { id, round, time, kind, from: *from, to, text, record };
            let (log, weight) = &mut self.logs[kind as usize];
            *weight += event.weight();
            while *weight > MOST_EVENTS
                && let Some(oldest) = log.pop_front()
            {
                *weight -= oldest.weight();
            }
            log.push_back(event);
            self.next_id += 1;
        }
    }

    /// Samples the metrics if it is time to. The samples grow sparser as the run grows longer.
    pub(super) fn measure(&mut self, simulation: &Simulation) {
        let (round, time) = (simulation.state.round, simulation.state.now);
        if self.samples.last().is_some_and(|last| time <= last.time.saturating_add(self.spacing)) {
            return;
        }
        self.samples.push(Sample { round, time, values: simulation.metrics() });
        if self.samples.len() > MOST_SAMPLES {
            let spacing = (time - self.samples[0].time) / (MOST_SAMPLES as u64 / 2);
            self.samples.dedup_by(|later, kept| later.time - kept.time <= spacing);
            (self.spacing, self.edition) = (spacing, self.edition + 1);
        }
    }

    /// Discards everything after a round, because the run has been changed from there.
    pub(super) fn forget_after(&mut self, round: u64) {
        for (log, weight) in &mut self.logs {
            log.retain(|event| event.round <= round);
            *weight = log.iter().map(Event::weight).sum();
        }
        self.samples.retain(|sample| sample.round <= round);
        (self.round, self.edition) = (self.round.min(round), self.edition + 1);
    }

    /// How many events there were up to a round. An overestimate if some have been evicted.
    pub(super) fn told_by(&self, round: u64) -> u64 {
        let later = |(log, _): &(VecDeque<Event>, _)| {
            log.len() - log.partition_point(|event| event.round <= round)
        };
        self.next_id - self.logs.iter().map(later).sum::<usize>() as u64
    }

    pub(super) fn since(&self, known: Known) -> News {
        let known = if known.edition == self.edition { known } else { Known::default() };
        let new = self.logs.iter().flat_map(|(log, _)| {
            log.range(log.partition_point(|event| event.id < known.events)..).cloned()
        });
        let mut events: Vec<Event> = new.collect();
        events.sort_by_key(|event| event.id);
        News {
            known: Known {
                edition: self.edition,
                events: self.next_id,
                samples: self.samples.len(),
            },
            events,
            samples: self.samples.iter().skip(known.samples).cloned().collect(),
        }
    }

    /// The decisions still in the log, in order, each with the id of its event.
    pub(super) fn decisions(&self) -> impl DoubleEndedIterator<Item = (u64, &Record)> {
        let (log, _) = &self.logs[Kind::Decision as usize];
        log.iter().filter_map(|event| Some((event.id, event.record.as_deref()?)))
    }

    pub(super) fn decision(&self, id: u64) -> Option<DecisionView> {
        self.decisions().find(|(own, _)| *own == id).map(|(_, record)| DecisionView::of(record))
    }
}
