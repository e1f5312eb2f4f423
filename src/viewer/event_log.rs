//! A log of messages, output, warnings, decisions and metrics, in bounded memory.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use triomphe::Arc;

use super::decision_detail::DecisionDetail;
use super::metric_log::{MetricLog, Sample};
use super::{clipped, in_brief};
use crate::agent::MessageRole;
use crate::agent::observe::trace::{Delivery, TraceEvent};
use crate::debugger::Observed;
use crate::madem::Record;
use crate::runtime::{RunState, Simulation};
use crate::term::{Symbol, abridged};

/// The limit for each kind of event, so that a flood of messages does not evict the decisions.
const MOST_EVENTS: usize = 10_000;
/// An event counts as one more for this many bids, or agents that its message did not reach.
const PARTS_PER_EVENT: usize = 500;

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
    /// A broadcast went to the agents whose numbers are below this.
    #[serde(skip_serializing_if = "Option::is_none")]
    audience: Option<usize>,
    /// The receivers that the world kept the message from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blocked: Vec<Symbol>,
    #[serde(skip)]
    record: Option<Arc<Record>>,
}

impl Event {
    fn follow(&mut self, delivery: Delivery) {
        match delivery {
            Delivery::Audience(count) => self.audience = Some(count),
            Delivery::Blocked(name) if self.to.is_none_or(|to| to == name) => {
                self.blocked.push(name);
            }
            Delivery::Blocked(_) => {}
        }
    }

    fn weight(&self) -> usize {
        let bids = |it: &Arc<Record>| {
            let searched = it.search.as_ref().map_or(0, |search| search.values());
            searched + it.allocations.len() * it.voters.len() * it.views.len()
        };
        1 + (self.record.as_ref().map_or(0, bids) + self.blocked.len()) / PARTS_PER_EVENT
    }
}

/// The earliest events of a kind, which are no longer kept.
#[derive(Clone, Copy, Serialize)]
struct Evicted {
    /// Unknown if the run was changed in the middle of them.
    count: Option<u64>,
    first_round: u64,
    /// Of the last of them.
    id: u64,
    round: u64,
    time: u64,
}

/// The latest events of one kind.
#[derive(Default)]
struct Log {
    events: VecDeque<Event>,
    weight: usize,
    evicted: Option<Evicted>,
}

impl Log {
    fn push(&mut self, event: Event) {
        self.weight += event.weight();
        while self.weight > MOST_EVENTS
            && let Some(oldest) = self.events.pop_front()
        {
            self.weight -= oldest.weight();
            let Event { id, round, time, .. } = oldest;
            let (count, first_round) =
                self.evicted.map_or((Some(0), round), |it| (it.count, it.first_round));
            let count = count.map(|count| count + 1);
            self.evicted = Some(Evicted { count, first_round, id, round, time });
        }
        self.events.push_back(event);
    }

    fn forget_after(&mut self, round: u64) {
        self.events.retain(|event| event.round <= round);
        self.weight = self.events.iter().map(Event::weight).sum();
        self.evicted = self.evicted.filter(|it| it.first_round <= round);
        if let Some(evicted) = self.evicted.as_mut().filter(|it| it.round > round) {
            (evicted.count, evicted.round) = (None, round);
        }
    }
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
    /// By [`Kind`].
    evicted: [Option<Evicted>; 4],
    /// These replace the page's samples from `first_sample` on.
    samples: Vec<Sample>,
    first_sample: usize,
    /// Changes in the metrics that are closer in time than this may not have been kept.
    resolution: u64,
}

#[derive(Default)]
pub(super) struct EventLog {
    /// The last round that has been logged.
    pub round: u64,
    /// Counts the changes other than additions.
    edition: u64,
    next_id: u64,
    /// By [`Kind`].
    logs: [Log; 4],
    metrics: MetricLog,
    /// Whether an alarm ended the run after its last round.
    ended_by_alarm: bool,
}

impl EventLog {
    /// Logs the next round.
    pub(super) fn note(&mut self, seen: &Observed) {
        let mut events: Vec<Event> = Vec::new();
        let mut sent: FxHashMap<Symbol, Vec<(MessageRole, usize)>> = FxHashMap::default();
        for (from, note) in &seen.events {
            let (kind, to, text, record) = match note {
                TraceEvent::Sent(to, it) => {
                    sent.entry(*from).or_default().push((it.role, events.len()));
                    let text = abridged(format_args!("{} {}", it.performative, it.content));
                    (Kind::Message, *to, text, None)
                }
                TraceEvent::Delivery(role, delivery) => {
                    let messages = sent.get(from).into_iter().flatten();
                    for (_, at) in messages.filter(|(own, _)| own == role) {
                        events[*at].follow(*delivery);
                    }
                    continue;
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
            let (id, round, time, from) = (self.next_id, seen.round, seen.time, *from);
            let (audience, blocked) = Default::default();
            events.push(Event { id, round, time, kind, from, to, text, audience, blocked, record });
            self.next_id += 1;
        }
        events.into_iter().for_each(|event| self.logs[event.kind as usize].push(event));
        self.round = seen.round;
    }

    /// Logs what an alarm did that ended the run, unless that is known already.
    pub(super) fn note_ending(&mut self, state: &RunState, notes: Vec<(Symbol, TraceEvent)>) {
        if state.round == self.round && !std::mem::replace(&mut self.ended_by_alarm, true) {
            self.note(&Observed { round: state.round + 1, time: state.now, events: notes });
            self.round = state.round;
        }
    }

    /// The round by which the state's events and samples are filed. An ending by an alarm comes
    /// after the last round, and counts as one more.
    pub(super) fn position(&self, state: &RunState) -> u64 {
        state.round + u64::from(self.ended_by_alarm && state.ending.is_some())
    }

    /// Samples the metrics of the latest state, in a run that goes on until `limit` at most.
    pub(super) fn measure(&mut self, simulation: &Simulation, limit: u64) {
        let position = self.position(&simulation.state);
        self.edition += u64::from(self.metrics.measure(simulation, position, limit));
    }

    /// Discards everything after a round, because the run has been changed from there.
    pub(super) fn forget_after(&mut self, round: u64) {
        self.logs.iter_mut().for_each(|log| log.forget_after(round));
        self.metrics.forget_after(round);
        self.ended_by_alarm = false;
        (self.round, self.edition) = (self.round.min(round), self.edition + 1);
    }

    /// How many events there were up to a round. An overestimate if some have been evicted.
    pub(super) fn told_by(&self, round: u64) -> u64 {
        let later = |Log { events, .. }: &Log| {
            events.len() - events.partition_point(|event| event.round <= round)
        };
        self.next_id - self.logs.iter().map(later).sum::<usize>() as u64
    }

    pub(super) fn since(&self, known: Known) -> News {
        let known = if known.edition == self.edition { known } else { Known::default() };
        let new = self.logs.iter().flat_map(|Log { events, .. }| {
            events.range(events.partition_point(|event| event.id < known.events)..).cloned()
        });
        let mut events: Vec<Event> = new.collect();
        events.sort_by_key(|event| event.id);
        let samples = self.metrics.samples();
        // The last sample that the page has may have been replaced since.
        let first_sample = known.samples.min(samples.len()).saturating_sub(1);
        News {
            known: Known { edition: self.edition, events: self.next_id, samples: samples.len() },
            events,
            evicted: self.logs.each_ref().map(|log| log.evicted),
            samples: samples[first_sample..].to_vec(),
            first_sample,
            resolution: self.metrics.resolution(),
        }
    }

    /// The ids of the decisions still in the log, in order.
    pub(super) fn decisions(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.logs[Kind::Decision as usize].events.iter().map(|event| event.id)
    }

    pub(super) fn decision(&self, id: u64) -> Option<DecisionDetail> {
        let events = &self.logs[Kind::Decision as usize].events;
        let event = &events[events.binary_search_by_key(&id, |event| event.id).ok()?];
        event.record.as_deref().map(DecisionDetail::of)
    }
}
