//! An agent's view of one round, and the effects that it asks for.

pub(super) mod services;
pub(super) mod society;

use super::{
    Agent, AgentId, AuctionMessage, Counts, Intention, IntentionRef, Intervention, Listing,
    Message, Profile, Society, WaitId, Waiting,
};
use crate::diagnostic::{Diagnostic, Place};
use crate::madem::Record;
use crate::plan::Plan;
use crate::term::{SpareNode, Symbol, Term};

/// What an agent does to the outside. Effects take place when the round is committed.
pub(crate) enum Effect {
    Send(AgentId, Message),
    /// To every other agent.
    Broadcast(Message),
    /// A call for bids, or a bid.
    Auction(AgentId, AuctionMessage),
    /// A group decision was made.
    Decided(Box<Record>),
    /// A warning about a bad bid, unless this clause or view has had one.
    Blame(Term, Diagnostic),
    Print(String),
    Metric(Symbol, Measure, f64),
    Warn(Diagnostic),
    /// A goal of this intention failed and no plan handled it, or an assertion did.
    Failed(IntentionRef, Diagnostic),
    /// A change to the directory of services.
    List(Listing, String),
    /// A limit was hit: the run ends.
    Halt(Diagnostic),
    /// The same in a bid with no source of its own, for this auctioneer's decision of this number.
    HaltInBid(Diagnostic, Symbol, u32),
    /// The same for too many events, the latest of which has no place and came from this agent.
    HaltInFlood(Diagnostic, Symbol),
    /// An action for the environment, which answers by the ticket.
    Act(WaitId, Term),
    /// The intention that waited for this action is gone.
    Cancel(WaitId),
    Create {
        name: Symbol,
        source: Option<Term>,
        place: Option<Place>,
    },
    /// A copy of an agent, to live under this name.
    Adopt(Symbol, Box<Agent>, Option<Place>),
    Kill {
        victim: AgentId,
        delay: u64,
    },
    Stop {
        delay: u64,
        status: i32,
    },
}

/// How a number enters a metric.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    Add,
    Set,
    Sample,
}

/// One thread's effects of a round, and the space that its agents borrow for a cycle.
#[derive(Default)]
pub(crate) struct Outbox {
    pub effects: Vec<(AgentId, Effect)>,
    /// Present while the run is profiled.
    pub profile: Option<Box<Profile>>,
    /// Set by an action that makes its intention wait.
    pub(in crate::agent) waiting: Option<Box<Waiting>>,
    pub(in crate::agent) interventions: Vec<Intervention>,
    /// How many queries from outside the plans are under way, one inside another.
    pub(in crate::agent) open_queries: u32,
    /// Ended intentions, kept for their buffers.
    #[expect(clippy::vec_box, reason = "the boxes are what is reused")]
    pub(in crate::agent) spare_intentions: Vec<Box<Intention>>,
    /// The nodes of achieved goals, to post other goals in.
    pub(in crate::agent) spare_nodes: Vec<SpareNode>,
}

impl Outbox {
    #[inline(always)]
    pub(in crate::agent) fn reuse(&mut self, goal: Term) {
        const MOST_SPARE_NODES: usize = 256;
        if self.spare_nodes.len() < MOST_SPARE_NODES
            && let Some(blank) = goal.into_spare_node()
        {
            self.spare_nodes.push(blank);
        }
    }
}

pub(crate) struct CycleContext<'t> {
    pub society: &'t Society,
    pub outbox: &'t mut Outbox,
    pub me: AgentId,
    /// Microseconds since the run began.
    pub now: u64,
}

impl CycleContext<'_> {
    #[inline]
    pub(crate) fn emit(&mut self, effect: Effect) {
        if super::observe::trace::is_observing() {
            self.trace_effect(&effect);
        }
        self.outbox.effects.push((self.me, effect));
    }

    #[inline(always)]
    pub(in crate::agent) fn count(
        &mut self,
        plan: &Plan,
        work: impl FnOnce(&mut Counts) -> &mut u64,
    ) {
        if let Some(profile) = &mut self.outbox.profile {
            let mut counts = Counts::default();
            *work(&mut counts) = 1;
            profile.plan(self.me, plan, counts);
        }
    }

    /// Reads something outside the run, unless a replay has to get the answer of the first time.
    pub(crate) fn read_outside<E>(
        &self,
        question: Term,
        read: impl FnOnce() -> Result<Term, E>,
    ) -> Result<Term, E> {
        let Some(mut readings) = self.society.readings.as_ref().and_then(|it| it.lock().ok())
        else {
            return read();
        };
        let key = (self.me, self.now, question);
        match readings.get(&key).filter(|_| self.society.replaying) {
            Some(answer) => Ok(answer.clone()),
            None => read().inspect(|answer| drop(readings.insert(key, answer.clone()))),
        }
    }

    /// Writes `[agent] line` to the program's output.
    pub(crate) fn print(&mut self, line: String) {
        self.emit(Effect::Print(line));
    }

    /// Changes an intention, the running one included, as soon as the current step is over.
    pub(crate) fn intervene(&mut self, intervention: Intervention) {
        self.outbox.interventions.push(intervention);
    }
}
