//! One agent: its compiled plans, its events and intentions, and the reasoning cycle.
//!
//! An agent is plain data. It reads the [`Society`] and writes [`Effect`]s, and touches nothing else.

mod action;
mod collections;
mod context;
mod cycle;
mod events;
mod intention;
mod load;
mod message;
pub(crate) mod observe;
mod prompt;
mod queue;
mod wait;

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use triomphe::Arc;

pub(crate) use action::{Action, Call, Registry, Running};
pub(crate) use collections::Collection;
pub(crate) use context::services::{Listing, Services};
pub(crate) use context::society::{AgentId, Directory, Society};
pub(crate) use context::{CycleContext, Effect, Measure, Outbox};
pub(crate) use events::Event;
pub(crate) use intention::control::Intervention;
pub(crate) use intention::{Frame, Intention, IntentionRef, IntentionState, Posted};
pub(crate) use message::auction::{AuctionMessage, ResultTarget};
pub(crate) use message::{Message, MessageRole};
pub(crate) use observe::profile::{Clause, Counts, Profile};
pub(crate) use wait::{Timer, Wait, WaitId, Waiting, microseconds};

use crate::diagnostic::Place;
use crate::logic::BeliefBase;
use crate::plan::Library;
use crate::random::Random;
use crate::term::{Symbol, Term};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Agent {
    pub name: Symbol,
    pub beliefs: BeliefBase,
    /// Shared by all agents that run the same source, until one changes its plans.
    #[serde(with = "crate::sharing")]
    pub library: Arc<Library>,
    pub random: Random,
    pub mailbox: VecDeque<Message>,
    pub events: queue::InlineQueue<Event>,
    /// A slot is empty while its intention runs, and after it has ended.
    intentions: Vec<Option<Box<Intention>>>,
    vacant: SmallVec<[u32; 4]>,
    /// The slots of the intentions that can take a step, in turn.
    ready: queue::InlineQueue<u32>,
    /// The slots of atomic intentions. While there is one, no other runs.
    atomic: Vec<u32>,
    /// The last number given to an intention, a wait, a timer or a message.
    serial: u32,
    /// Whether something has happened since waiting conditions were last tested.
    conditions_dirty: bool,
    sleep: cycle::SleepState,
    cold: Option<Box<AgentCold>>,
}

/// What most agents in a crowd never need.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct AgentCold {
    timers: BTreeMap<wait::TimerKey, Timer>,
    watchers: wait::conditions::Watchers,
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
    /// What `.verbose` has set.
    pub verbosity: Option<u8>,
    /// The intentions that run tests, each with the number of its test.
    pub tests: Vec<(IntentionRef, usize)>,
}

impl Agent {
    /// An agent with no beliefs, goals or plans.
    pub(crate) fn new(name: Symbol, seed: u64) -> Agent {
        Agent {
            name,
            beliefs: BeliefBase::default(),
            library: Arc::default(),
            random: Random::new(seed, name.as_str()),
            mailbox: VecDeque::new(),
            events: queue::InlineQueue::EMPTY,
            intentions: Vec::new(),
            vacant: SmallVec::new(),
            ready: queue::InlineQueue::EMPTY,
            atomic: Vec::new(),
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

    pub(crate) fn cold(&self) -> Option<&AgentCold> {
        self.cold.as_deref()
    }

    pub(crate) fn cold_mut(&mut self) -> &mut AgentCold {
        self.cold.get_or_insert_default()
    }

    pub(crate) fn library_mut(&mut self) -> &mut Library {
        Arc::make_mut(&mut self.library)
    }

    /// A number that this agent has not used lately.
    #[inline]
    pub(crate) fn next_serial(&mut self) -> u32 {
        self.serial = self.serial.wrapping_add(1);
        self.serial
    }
}
