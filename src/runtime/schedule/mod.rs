//! Schedules: runs that depart from the usual order of agents and messages.
//!
//! A schedule is only a list of departures, so that it can be shrunk, told and written as a token.
//! A run with no departures is the usual run.

mod agents;
mod messages;
mod store;
mod token;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{RunState, Simulation};
use crate::agent::AgentId;
use agents::Progress;
use messages::Channel;
pub(super) use messages::Payload;

/// One difference from the usual order. Cycles and messages are counted from 0, and times are in
/// microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Departure {
    /// Takes effect just before this reasoning cycle of the agent.
    Agent { agent: AgentId, cycle: u64, change: AgentChange },
    /// One of the messages from one agent to another. With no delay, it is lost.
    Message { from: AgentId, to: AgentId, number: u64, delay: Option<u64> },
}

/// `Yield` and `Slow` lapse once the agent has been passed over in that many `rounds`, so that an
/// agent that waits in a busy loop cannot starve it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum AgentChange {
    Pause(u64),
    /// It runs only while no agent of a lower rank is awake. The usual rank is 0.
    Yield {
        rank: u64,
        rounds: u64,
    },
    /// It runs once for every `period` cycles of an agent at the usual speed.
    Slow {
        period: u64,
        rounds: u64,
    },
    Kill,
}

impl Departure {
    /// By how much it can make something late on the run's clock.
    pub(crate) fn lateness(&self) -> u64 {
        match *self {
            Departure::Agent { change: AgentChange::Pause(time), .. }
            | Departure::Message { delay: Some(time), .. } => time,
            _ => 0,
        }
    }

    /// In how many rounds at most it makes its agent wait for the others.
    pub(crate) fn rounds(&self) -> u64 {
        use AgentChange::{Slow, Yield};
        match *self {
            Departure::Agent { change: Yield { rounds, .. } | Slow { rounds, .. }, .. } => rounds,
            _ => 0,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Schedule {
    /// Sorted.
    departures: Vec<Departure>,
    /// Whether the run begins by starting the plans labelled `@[test]`.
    pub starts_tests: bool,
}

impl Schedule {
    pub(crate) fn new(mut departures: Vec<Departure>, starts_tests: bool) -> Schedule {
        departures.sort();
        Schedule { departures, starts_tests }
    }

    pub(crate) fn departures(&self) -> &[Departure] {
        &self.departures
    }

    /// By how much its departures together can make something late.
    pub(crate) fn lateness(&self) -> u64 {
        self.departures.iter().map(Departure::lateness).fold(0, u64::saturating_add)
    }
}

/// A schedule, and how far a run has got with it.
#[derive(Clone)]
pub(crate) struct ScheduleState {
    schedule: Arc<Schedule>,
    /// By [`AgentId`]. It lacks the agents that have been created since the last round.
    agents: Vec<Progress>,
    channels: FxHashMap<(AgentId, AgentId), Channel>,
    /// Keyed by when each is due, and then by the order in which they were sent.
    in_transit: BTreeMap<(u64, u64), (AgentId, AgentId, Payload)>,
    delayed: u64,
    /// Each with the end of its pause. Invariant: a paused agent is marked as awake, so that
    /// nothing wakes it, but is not in the list of those awake.
    paused: Vec<(u64, AgentId)>,
    /// How many departures have taken effect.
    taken: u64,
    /// The latest round that took no time.
    untimed_round: Option<u64>,
    /// The agents that wait in the current round. Only its capacity outlives the round.
    passed_over: Vec<AgentId>,
}

/// How much each agent did in a run, which is where departures can be placed.
#[derive(Clone, Default)]
pub(crate) struct Activity {
    /// The agents that have reasoned, with their numbers of cycles.
    pub cycles: Vec<(AgentId, u64)>,
    /// Senders and receivers, with their numbers of messages.
    pub messages: Vec<((AgentId, AgentId), u64)>,
}

impl ScheduleState {
    pub(crate) fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// The cycles of all agents together.
    pub(crate) fn cycles(&self) -> u64 {
        self.agents.iter().map(|agent| agent.cycles).sum()
    }

    pub(crate) fn activity(&self) -> Activity {
        let cycles = (0..).map(AgentId).zip(self.agents.iter().map(|agent| agent.cycles));
        let mut messages = Vec::from_iter(self.channels.iter().map(|(ends, it)| (*ends, it.sent)));
        messages.sort();
        Activity { cycles: cycles.filter(|(_, cycles)| *cycles > 0).collect(), messages }
    }

    /// How many departures have not taken effect so far.
    pub(crate) fn unused(&self) -> u64 {
        (self.schedule.departures.len() as u64).saturating_sub(self.taken)
    }

    /// Whether an agent is paused or a message is on its way.
    pub(super) fn holds_work_back(&self) -> bool {
        !self.paused.is_empty() || !self.in_transit.is_empty()
    }
}

impl Simulation {
    /// Makes a run that has not begun follow a schedule.
    pub(crate) fn set_schedule(&mut self, schedule: Schedule) {
        self.state.schedule = Some(Box::new(ScheduleState {
            schedule: Arc::new(schedule),
            agents: Vec::new(),
            channels: FxHashMap::default(),
            in_transit: BTreeMap::new(),
            delayed: 0,
            paused: Vec::new(),
            taken: 0,
            untimed_round: None,
            passed_over: Vec::new(),
        }));
    }
}

impl RunState {
    /// How much time the latest round took.
    pub(crate) fn last_round_length(&self) -> u64 {
        let untimed = self.schedule.as_ref().and_then(|it| it.untimed_round);
        if untimed == Some(self.round) || self.log.is_real { 0 } else { self.round_length }
    }

    /// Ends the pauses and the delays that are over.
    #[cold]
    pub(super) fn release_due(&mut self) {
        let Some(mut schedule) = self.schedule.take() else { return };
        let now = self.now;
        for (_, id) in schedule.paused.extract_if(.., |(end, _)| *end <= now) {
            self.awake.push(id);
        }
        while let Some((receiver, payload)) = schedule.take_arrival(now) {
            self.receive(receiver, payload);
        }
        self.schedule = Some(schedule);
    }
}

/// A time such as `1.5ms`.
fn time_text(microseconds: u64) -> String {
    format!("{:?}", std::time::Duration::from_micros(microseconds))
}
