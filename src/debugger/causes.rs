//! Linking each trace event to the one that caused it.

use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Observed;
use crate::agent::Agent;
use crate::agent::observe::trace::{Route, TraceEvent};
use crate::runtime::RunState;
use crate::term::{Symbol, Term, sym};

/// A longer chain drops its middle, so that an endless loop uses bounded memory.
const LONGEST_CHAIN: u32 = 160;
const KEPT_LATEST: usize = 48;
const KEPT_EARLIEST: usize = 24;

/// A trace event with its position in the run.
pub(crate) struct TraceRecord {
    /// From 1, in the order of the run.
    pub id: u64,
    pub round: u64,
    pub time: u64,
    pub agent: Symbol,
    pub event: TraceEvent,
}

/// Where a chain of causes begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// An initial belief or goal.
    Program,
    World,
    /// The interpreter itself, as with `+jag_sleeping`.
    Runtime,
    /// Another node, or a client.
    Outside,
    /// The user of the debugger.
    Prompt,
    /// Something from before the first traced round.
    Earlier,
}

#[derive(Clone)]
pub(crate) enum Cause {
    Origin(Origin),
    /// An earlier trace event, and how many between the two have been dropped.
    After(Rc<Link>, u64),
}

/// A trace event with its chain of causes.
pub(crate) struct Link {
    pub record: Rc<TraceRecord>,
    pub cause: Cause,
    length: u32,
}

impl Link {
    fn new(record: Rc<TraceRecord>, cause: Cause) -> Rc<Link> {
        let length = cause.link().map_or(1, |link| link.length + 1);
        Rc::new(Link { record, cause, length })
    }

    /// This link and its causes, latest first.
    pub(crate) fn chain(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(Some(self), |link| link.cause.link().map(|link| &**link))
    }

    pub(crate) fn origin(&self) -> Origin {
        match self.chain().last().map(|link| &link.cause) {
            Some(Cause::Origin(origin)) => *origin,
            _ => Origin::Earlier,
        }
    }

    pub(super) fn left_out(&self) -> u64 {
        if let Cause::After(_, left_out) = self.cause { left_out } else { 0 }
    }

    fn abridged(self: Rc<Link>) -> Rc<Link> {
        if self.length <= LONGEST_CHAIN {
            return self;
        }
        let chain: Vec<&Link> = self.chain().collect();
        let middle = &chain[KEPT_LATEST - 1..chain.len() - KEPT_EARLIEST];
        let Some(earliest) = middle[middle.len() - 1].cause.link() else { return self };
        let gap = middle.iter().map(|link| link.left_out() + 1).sum::<u64>() - 1;
        let below = Link::new(middle[0].record.clone(), Cause::After(earliest.clone(), gap));
        chain[..KEPT_LATEST - 1].iter().rfold(below, |below, link| {
            Link::new(link.record.clone(), Cause::After(below, link.left_out()))
        })
    }
}

impl Cause {
    pub(crate) fn link(&self) -> Option<&Rc<Link>> {
        match self {
            Cause::Origin(_) => None,
            Cause::After(link, _) => Some(link),
        }
    }
}

#[derive(Clone, Default)]
struct Thread {
    /// For each frame, the selection of its plan.
    frames: Vec<Option<Rc<Link>>>,
    /// The event that the intention has raised and has no plan for yet.
    raised: Option<Rc<Link>>,
    latest: Option<Rc<Link>>,
}

/// The work in progress in one agent.
#[derive(Default)]
struct Pending {
    mail: VecDeque<Rc<Link>>,
    events: VecDeque<Rc<Link>>,
    threads: FxHashMap<u32, Thread>,
    /// The steps that launched the open decisions.
    decisions: FxHashMap<u32, Rc<Link>>,
}

pub(crate) struct Causes {
    agents: FxHashMap<Symbol, Pending>,
    /// The step, message or timer that is being processed.
    activity: Option<Rc<Link>>,
    /// The requests for new agents in this round.
    requests: VecDeque<Rc<Link>>,
    /// The origin to report when the cause was not traced.
    unseen: Origin,
    /// Whether a message can overtake one from another sender.
    reorders: bool,
    count: u64,
    round: u64,
    time: u64,
}

type Reader<'a> = &'a mut dyn FnMut(&Rc<Link>);

impl Causes {
    /// Starts tracing a run from this state. At round 0, `reader` receives the initial events.
    pub(crate) fn new(state: &RunState, reader: Reader) -> Causes {
        let mut causes = Causes {
            agents: FxHashMap::default(),
            activity: None,
            requests: VecDeque::new(),
            unseen: if state.round == 0 { Origin::Runtime } else { Origin::Earlier },
            reorders: state.schedule.is_some(),
            count: 0,
            round: state.round,
            time: state.now,
        };
        for (_, agent) in state.agents() {
            match state.round {
                0 => causes.enter(agent, &Cause::Origin(Origin::Program), reader),
                _ => causes.enter(agent, &Cause::Origin(Origin::Earlier), &mut |_| {}),
            }
        }
        if state.round > 0 {
            causes.count = 0;
        }
        causes
    }

    /// The number of trace events so far.
    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    /// Passes each trace event of a round to `reader`. `state` is the state after that round.
    pub(crate) fn follow(&mut self, seen: &Observed, state: &RunState, reader: Reader) {
        (self.round, self.time, self.activity) = (seen.round, seen.time, None);
        self.requests.clear();
        for (agent, event) in &seen.events {
            match event {
                TraceEvent::Committing => self.activity = None,
                TraceEvent::AgentSnapshot(_)
                | TraceEvent::Narrated(_)
                | TraceEvent::Warned(_)
                | TraceEvent::Delivery(..) => {}
                TraceEvent::Ended(intention) => {
                    drop(self.pending(*agent).threads.remove(intention))
                }
                TraceEvent::Launched(id) => {
                    let step = self.activity.clone().map(|step| (*id, step));
                    self.pending(*agent).decisions.extend(step);
                }
                TraceEvent::Forked { from, to } => {
                    let copy = self.thread(*agent, *from).clone();
                    *self.thread(*agent, *to) = copy;
                }
                // These are not in the trace file, so they must not use up one of its ids.
                TraceEvent::Departure(_) | TraceEvent::AlreadyBelieved(_) => {
                    let cause = self.cause_of(*agent, event);
                    reader(&self.link(*agent, event.clone(), cause));
                    self.count -= 1;
                }
                _ => {
                    let cause = self.cause_of(*agent, event);
                    let link = self.link(*agent, event.clone(), cause);
                    reader(&link);
                    self.file(link, state, reader);
                }
            }
        }
    }

    fn link(&mut self, agent: Symbol, event: TraceEvent, cause: Cause) -> Rc<Link> {
        self.count += 1;
        let (id, round, time) = (self.count, self.round, self.time);
        Link::new(Rc::new(TraceRecord { id, round, time, agent, event }), cause)
    }

    fn enter(&mut self, agent: &Agent, cause: &Cause, reader: Reader) {
        for event in queued_events(agent) {
            let link = self.link(agent.name, event, cause.clone());
            reader(&link);
            self.pending(agent.name).events.push_back(link);
        }
    }

    fn pending(&mut self, agent: Symbol) -> &mut Pending {
        self.agents.entry(agent).or_default()
    }

    fn thread(&mut self, agent: Symbol, intention: u32) -> &mut Thread {
        self.pending(agent).threads.entry(intention).or_default()
    }

    fn cause_of(&mut self, agent: Symbol, event: &TraceEvent) -> Cause {
        let activity = self.activity.clone().filter(|link| link.record.agent == agent);
        let (link, otherwise) = match event {
            TraceEvent::Typed(_) => (None, Origin::Prompt),
            TraceEvent::Due(_) | TraceEvent::Killed | TraceEvent::Departure(_) => {
                (None, Origin::Runtime)
            }
            TraceEvent::Created(_) => (self.request_for(agent), Origin::World),
            TraceEvent::Read(message) => {
                let reorders = self.reorders;
                let mail = &mut self.pending(agent).mail;
                let at = mail.iter().position(|link| {
                    matches!(&link.record.event, TraceEvent::Sent(_, sent)
                        if sent.sender == message.sender && sent.role == message.role)
                });
                // In the usual order, the earlier messages that are still pending were dropped by
                // the world.
                let take =
                    |at| if reorders { mail.remove(at) } else { mail.drain(..=at).next_back() };
                (at.and_then(take).map(Link::abridged), self.unseen)
            }
            TraceEvent::Selected { intention, depth, kind, literal, .. } => {
                let event = self.thread(agent, *intention).raised.take().or_else(|| {
                    let events = &mut self.pending(agent).events;
                    let at = events.iter().position(|link| {
                        matches!(&link.record.event, TraceEvent::Raised { kind: own, literal: raised, .. }
                            if own == kind && raised == literal)
                    })?;
                    // Sub-plans handle an event before the agent's own plans do.
                    if *depth > 1 { events.get(at).cloned() } else { events.remove(at) }
                });
                let is_seed =
                    |link: &Rc<Link>| matches!(link.cause, Cause::Origin(Origin::Earlier));
                (event.filter(|link| !is_seed(link)).map(Link::abridged), self.unseen)
            }
            TraceEvent::Step { intention, depth, .. } => {
                let frames = &self.thread(agent, *intention).frames;
                match frames.get(depth - 1).or(frames.last()) {
                    Some(choice) => (choice.clone(), self.unseen),
                    None => (activity.filter(is_typed), self.unseen),
                }
            }
            TraceEvent::Decided(record) => {
                (self.pending(agent).decisions.remove(&record.id), self.unseen)
            }
            TraceEvent::Failed { intention, .. } => {
                (self.thread(agent, *intention).latest.clone(), self.unseen)
            }
            TraceEvent::Raised { literal, .. } if activity.is_none() && is_percept(literal) => {
                (None, Origin::World)
            }
            TraceEvent::Sent(..) => (activity, Origin::Outside),
            _ => (activity, Origin::Runtime),
        };
        link.map_or(Cause::Origin(otherwise), |link| Cause::After(link, 0))
    }

    /// The request that created this agent. A name that was in use has gained a suffix.
    fn request_for(&mut self, agent: Symbol) -> Option<Rc<Link>> {
        let at = self.requests.iter().position(|link| {
            matches!(link.record.event, TraceEvent::Creating(name) if agent.as_str().starts_with(name.as_str()))
        });
        self.requests.remove(at?)
    }

    /// Stores a link where the trace events that it causes can find it.
    fn file(&mut self, link: Rc<Link>, state: &RunState, reader: Reader) {
        let agent = link.record.agent;
        let own = || Some(link.clone());
        match &link.record.event {
            TraceEvent::Created(created) => {
                self.enter(created, &Cause::After(link.clone(), 0), reader);
                self.activity = own();
            }
            TraceEvent::Killed => drop(self.agents.remove(&agent)),
            TraceEvent::Creating(_) => self.requests.push_back(link.clone()),
            TraceEvent::Typed(_) | TraceEvent::Read(_) | TraceEvent::Due(_) => {
                self.activity = own()
            }
            TraceEvent::Raised { route: Route::Queue, .. } => {
                self.pending(agent).events.push_back(link.clone())
            }
            TraceEvent::Raised { route: Route::Within(intention), .. } => {
                self.thread(agent, *intention).raised = own()
            }
            TraceEvent::Selected { intention, depth, .. } => {
                let thread = self.thread(agent, *intention);
                thread.frames.resize(depth - 1, thread.frames.last().cloned().flatten());
                thread.frames.push(own());
                (thread.latest, self.activity) = (own(), own());
            }
            TraceEvent::Step { intention, depth, .. } => {
                let thread = self.thread(agent, *intention);
                thread.frames.resize(*depth, link.cause.link().cloned());
                (thread.raised, thread.latest, self.activity) = (None, own(), own());
            }
            TraceEvent::Failed { .. } | TraceEvent::Decided(..) => self.activity = own(),
            // Nothing here will read a message for another node.
            TraceEvent::Sent(Some(receiver), _) if state.is_elsewhere(*receiver) => {}
            TraceEvent::Sent(Some(receiver), _) => {
                self.pending(*receiver).mail.push_back(link.clone())
            }
            TraceEvent::Sent(None, _) => {
                for other in state.agents().map(|(_, it)| it.name).filter(|name| *name != agent) {
                    self.pending(other).mail.push_back(link.clone());
                }
            }
            _ => {}
        }
    }
}

/// Synthetic trace events for the events that an agent starts with.
pub(super) fn queued_events(agent: &Agent) -> impl Iterator<Item = TraceEvent> {
    let raised = |kind, literal| TraceEvent::Raised { kind, literal, route: Route::Queue };
    agent.external_events().map(move |(kind, literal, _)| raised(kind, literal.clone()))
}

fn is_typed(link: &Rc<Link>) -> bool {
    matches!(link.record.event, TraceEvent::Typed(_))
}

fn is_percept(literal: &Term) -> bool {
    let source = Term::compound(sym::SOURCE, [Term::Atom(sym::PERCEPT)]);
    literal.annotations().to_vec().contains(&source)
}
