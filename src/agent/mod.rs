//! One agent: its beliefs, events and intentions, and the reasoning cycle.
//!
//! An agent is plain data. It reads the [`Society`] and writes [`Effect`]s, and touches nothing else.

mod action;
mod collections;
mod context;
mod cycle;
mod event_queue;
mod events;
mod goal_states;
mod intention;
mod load;
mod message;
pub(crate) mod observe;
mod prompt;
mod report;
mod store;
mod wait;

use std::collections::{BTreeMap, VecDeque};

use triomphe::Arc;

pub(crate) use action::{Action, Call, Registry, Running};
pub(crate) use collections::Collection;
pub(crate) use context::census::{COLOURS, Column, Probe, Statistic};
pub(crate) use context::directory::{AgentId, Directory};
pub(crate) use context::effect::{Effect, Measure};
pub(crate) use context::metrics::Metrics;
pub(crate) use context::services::{Listing, Services};
pub(crate) use context::society::Society;
pub(crate) use context::{CycleContext, Outbox};
pub(crate) use cycle::Lookahead;
pub(crate) use event_queue::Event;
pub(crate) use intention::control::Intervention;
pub(crate) use intention::{
    Frame, FrameIndex, Intention, IntentionRef, IntentionSlot, IntentionState, Posted,
};
pub(crate) use message::auction::{AuctionMessage, ResultTarget};
pub(crate) use message::{Message, MessageRole};
pub(crate) use observe::profile::{Clause, Counts, Profile};
pub(crate) use wait::{Timer, Wait, WaitId, Waiting, microseconds};

use crate::diagnostic::Place;
use crate::logic::BeliefBase;
use crate::plan::Library;
use crate::random::Random;
use crate::term::{Symbol, Term};

#[derive(Clone)]
pub(crate) struct Agent {
    pub name: Symbol,
    pub beliefs: BeliefBase,
    /// Shared by all agents that run the same source, until one changes its plans.
    pub library: Arc<Library>,
    pub random: Random,
    pub mailbox: message::Mailbox,
    pub events: event_queue::EventQueue,
    intentions: intention::IntentionSet,
    /// The last number given to an intention, a wait, a timer or a message.
    serial: u32,
    /// Whether the conditions that intentions wait for must be tested again.
    ///
    /// Invariant: whatever can make a condition true sets this. That is any event, a change to a
    /// rule or plan, and a goal that starts, waits, resumes or ends.
    conditions_dirty: bool,
    sleep: cycle::SleepState,
    cold: Option<Box<AgentCold>>,
}

/// State that most agents in a large population never need.
#[derive(Clone, Default)]
pub(crate) struct AgentCold {
    waits: wait::Waits,
    /// `^!goal` events, which go ahead of the others.
    goal_states: VecDeque<Event>,
    /// Whether any intention may have a goal condition or sub-plans.
    has_scopes: bool,
    /// The places already warned about, so that a loop does not flood the terminal.
    warned: Vec<Option<Place>>,
    auctions: message::auction::Auctions,
    pub collections: collections::Collections,
    /// The properties of each namespace, as stored terms.
    pub namespaces: BTreeMap<Symbol, im::OrdMap<Symbol, Term>>,
    /// What `.verbose` or the project has set.
    pub verbosity: Option<u8>,
    tags: intention::Tags,
    /// Only a cache.
    observed_goals: Option<Box<intention::ObservedGoals>>,
    /// Answers from Java that wait for the next cycle. Such a run is never stored.
    feedback: Vec<(WaitId, wait::Feedback)>,
}

// These sizes are multiplied by the number of agents, and each cycle copies some of these types.
// Increase them only deliberately.
#[cfg(target_pointer_width = "64")]
const _: () = {
    assert!(size_of::<Agent>() <= 128);
    assert!(size_of::<Frame>() <= 40);
    assert!(size_of::<Intention>() <= 160);
    assert!(size_of::<Message>() <= 48);
    assert!(size_of::<Effect>() <= 56);
};

impl Agent {
    /// An agent with no beliefs, goals or plans.
    pub(crate) fn new(name: Symbol, seed: u64) -> Agent {
        Agent {
            name,
            beliefs: BeliefBase::default(),
            library: Arc::default(),
            random: Random::new(seed, name.as_str()),
            mailbox: Default::default(),
            events: Default::default(),
            intentions: Default::default(),
            serial: 0,
            conditions_dirty: false,
            sleep: cycle::SleepState::Awake,
            cold: None,
        }
    }

    /// The same agent under another name, with its own random numbers.
    pub(crate) fn renamed(self, name: Symbol, seed: u64) -> Agent {
        Agent { name, random: Random::new(seed, name.as_str()), ..self }
    }

    /// A copy that has only what a query of its beliefs needs.
    pub(crate) fn belief_view(&self) -> Agent {
        let (beliefs, library) = (self.beliefs.clone(), self.library.clone());
        let mut view = Agent { beliefs, library, ..Agent::new(self.name, 0) };
        if let Some(cold) = self.cold().filter(|cold| !cold.collections.is_empty()) {
            view.cold_mut().collections = cold.collections.clone();
        }
        view
    }

    /// True only if a [`Agent::belief_view`] is certain to be up to date. Collections change in
    /// place.
    pub(crate) fn is_shown_by(&self, view: &Agent) -> bool {
        self.beliefs.is_clone_of(&view.beliefs)
            && self.cold().is_none_or(|cold| cold.collections.is_empty())
    }

    /// An idle agent with the same beliefs and plans. It is named when it is admitted.
    pub(crate) fn offspring(&self) -> Agent {
        let cold = self.cold().map(|cold| AgentCold {
            collections: cold.collections.clone(),
            namespaces: cold.namespaces.clone(),
            ..AgentCold::default()
        });
        Agent {
            name: self.name,
            beliefs: self.beliefs.clone(),
            library: self.library.clone(),
            random: self.random.clone(),
            mailbox: Default::default(),
            events: Default::default(),
            intentions: Default::default(),
            serial: 0,
            conditions_dirty: false,
            sleep: cycle::SleepState::Awake,
            cold: cold.map(Box::new),
        }
    }

    pub(crate) fn cold(&self) -> Option<&AgentCold> {
        self.cold.as_deref()
    }

    pub(crate) fn cold_mut(&mut self) -> &mut AgentCold {
        self.cold.get_or_insert_default()
    }

    pub(crate) fn library_mut(&mut self) -> &mut Library {
        self.forget_observed_goals();
        Arc::make_mut(&mut self.library)
    }

    /// How many messages, events and intentions are waiting for their turn.
    pub(crate) fn backlog(&self) -> usize {
        self.mailbox.len() + self.events.len() + self.intentions.ready_count()
    }

    /// Whether an atomic intention keeps the events waiting, and needs nothing but time to go on.
    pub(crate) fn is_atomically_occupied(&self) -> bool {
        let pauses = |it: &Intention| matches!(&it.state, IntentionState::Waiting(waiting) if matches!(waiting.wait, Wait::Time));
        self.intentions.atomic_can_continue() || self.intentions.atomic().any(pauses)
    }

    /// Frees the memory of empty queues, which an agent otherwise keeps for their next use.
    #[inline]
    pub(crate) fn shrink(&mut self) {
        self.mailbox.shrink();
        self.events.shrink();
    }

    /// For whoever changes beliefs without an event.
    pub(crate) fn retest_conditions_soon(&mut self) {
        self.conditions_dirty = true;
    }

    /// A serial number that this agent has not used recently.
    #[inline]
    pub(crate) fn next_serial(&mut self) -> u32 {
        self.serial = self.serial.wrapping_add(1);
        self.serial
    }
}
