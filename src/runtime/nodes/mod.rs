//! A run as one node of a society. This knows the lines that nodes exchange, and not how they travel.
//!
//! An agent on another node is a member with a name and no [`Agent`](crate::agent::Agent), so the
//! actions treat it as any other. What is delivered to it waits in an outbox until the round is over.

#![cfg_attr(
    not(feature = "nats"),
    allow(dead_code, unused_imports, reason = "only a replay has nodes then")
)]

mod receive;
mod send;
mod wire;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use wire::{LONGEST_LINE, VERSION, is_plain_name};

use super::{Listener, Member, RunState, Simulation};
use crate::agent::{AgentId, AuctionMessage, Listing, Message, WaitId};
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
use crate::madem::CallForBids;
use crate::platform::queue::Queue;
use crate::term::Symbol;

/// How a node treats the others. It is part of the input log's format.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct NodeSettings {
    pub name: Symbol,
    pub refuses_plans: bool,
    /// The clients that agents may send to before they have heard from them.
    pub clients: Vec<Symbol>,
}

/// What a transport tells the run. It is part of the input log's format.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum News {
    /// A line that this node sent.
    Line(Symbol, String),
    /// What a client sent.
    Client(String),
    /// The node has named all its agents.
    Joined(Symbol),
    /// All nodes have joined.
    Started,
    /// The node has gone, with a farewell or without.
    Left(Symbol, bool),
    Warning(String),
    /// The transport has failed: the message and the help.
    Broken(String, String),
}

/// An agent of this node, or one of the services that it offers.
pub(crate) type Topic = (u32, Option<String>);

/// A line for a transport to deliver.
pub(crate) enum Departure {
    Node(Symbol, String),
    Client(Symbol, String),
    /// For all other nodes.
    All(String),
    /// For all, and for any node that joins until it is retracted.
    Standing(Topic, String),
    /// For all. To retract an agent is to retract its services too.
    Retraction(Topic, String),
}

/// Delivers lines, each once and in order.
pub(crate) trait Transport: Send {
    fn news(&self) -> &Queue<News>;
    fn send(&self, lines: Vec<Departure>);
    /// Whether the run must wait before it sends more. The taker of the news is woken afterwards.
    fn is_congested(&self) -> bool;
    /// Delivers what is left, and says farewell.
    fn leave(&self) -> Result<(), Diagnostic>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Node(Symbol),
    /// A program that is not a node.
    Client,
}

/// Something that the other nodes have yet to be told.
#[derive(Clone)]
pub(super) enum Parcel {
    Message(AgentId, Message),
    Broadcast(Message),
    Auction(AgentId, AuctionMessage),
    Created(AgentId),
    Killed(AgentId),
    Listed(AgentId, Listing, String),
    Kill(AgentId, u64),
    Stop(u64, i32),
    /// For this node, in answer to something that could not be delivered.
    Answer(Symbol, Arc<wire::Line>),
}

#[derive(Clone)]
pub(crate) struct Nodes {
    pub(super) settings: NodeSettings,
    homes: im::OrdMap<AgentId, Home>,
    /// The ids that agents get back if they turn up under these names. The order of a project's
    /// agents is thus the same on every node as in one process.
    vacant: im::OrdMap<Symbol, AgentId>,
    /// The open asks: who is asked, who asks, and its wait.
    asks: im::OrdSet<(AgentId, AgentId, WaitId)>,
    /// When there are this many, those that have timed out are dropped.
    most_asks: usize,
    /// The unanswered calls for bids, by auctioneer, decision and position of the voter.
    calls: im::OrdMap<(AgentId, u32, u32), (AgentId, Arc<CallForBids>)>,
    clients: usize,
    has_started: bool,
    outbox: Vec<Parcel>,
}

impl RunState {
    /// Tells the other nodes, if there are any.
    #[inline]
    pub(super) fn tell_nodes(&mut self, parcel: impl FnOnce() -> Parcel) {
        if let Some(nodes) = &mut self.nodes {
            nodes.outbox.push(parcel());
        }
    }

    fn home(&self, id: AgentId) -> Option<Home> {
        self.nodes.as_ref()?.homes.get(&id).copied()
    }

    /// Whether this is the name of a client, or of an agent on another node.
    pub(crate) fn is_elsewhere(&self, name: Symbol) -> bool {
        self.nodes.is_some()
            && self.society.directory.find(name).and_then(|id| self.home(id)).is_some()
    }

    pub(super) fn is_on_another_node(&self, id: AgentId) -> bool {
        matches!(self.home(id), Some(Home::Node(_)))
    }

    /// Takes a message for a member that has no agent here. It is lost if that has been killed.
    #[cold]
    pub(super) fn forward(&mut self, receiver: AgentId, message: Message) {
        if self.home(receiver).is_some() {
            self.tell_nodes(|| Parcel::Message(receiver, message));
        }
    }

    /// Registers someone who is elsewhere, under a name that is not in use.
    fn enter_remote(&mut self, name: Symbol, home: Home) {
        let Some(nodes) = &mut self.nodes else { return };
        let id = nodes.vacant.remove(&name).unwrap_or(AgentId::new(self.members.len()));
        if id.index() == self.members.len() {
            self.members.push(Member::asleep(name, None, true));
        }
        self.society.directory.enter_as(id, name, home != Home::Client);
        nodes.homes.insert(id, home);
        nodes.clients += usize::from(home == Home::Client);
    }

    /// Makes the run a node. Its members that have no agent may turn up on other nodes.
    pub(super) fn become_node(&mut self, settings: NodeSettings) -> Result<(), Diagnostic> {
        let absent = (0..).zip(&self.members).filter(|(_, member)| member.agent.is_none());
        let (clients, (homes, asks, calls, outbox)) =
            (settings.clients.clone(), Default::default());
        let vacant = absent.map(|(id, member)| (member.name, AgentId(id))).collect();
        self.nodes = Some(Box::new(Nodes {
            settings,
            homes,
            vacant,
            asks,
            most_asks: 0,
            calls,
            clients: 0,
            has_started: false,
            outbox,
        }));
        for client in clients {
            if self.society.directory.find(client).is_some() {
                return Err(Diagnostic::error(format!("the client's name `{client}` is taken")));
            }
            self.enter_remote(client, Home::Client);
        }
        Ok(())
    }
}

impl Simulation {
    /// Makes a new run a node that has only the agents that `is_here` accepts by their positions.
    /// `connect` gets the first lines, and returns when all the nodes have joined.
    pub(crate) fn join(
        &mut self,
        settings: NodeSettings,
        is_here: impl Fn(usize) -> bool,
        connect: impl FnOnce(Vec<Departure>) -> Result<Box<dyn Transport>, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        for absent in (0..self.state.members.len()).filter(|at| !is_here(*at)) {
            self.kill(AgentId::new(absent));
            self.state.members[absent].awake = false;
        }
        self.state.awake.retain(|id| is_here(id.index()));
        self.state.become_node(settings)?;
        for id in Vec::from_iter(self.state.agents().map(|(id, _)| id)) {
            self.state.tell_nodes(|| Parcel::Created(id));
        }
        self.outside.transport = Some(connect(self.pack(&mut drop))?);
        Ok(())
    }

    /// Leaves the society, if the run is in one. An error means that messages were lost.
    pub(crate) fn leave_society(&self) -> Result<(), Diagnostic> {
        self.outside.transport.as_ref().map_or(Ok(()), |transport| transport.leave())
    }

    /// Learns of the other nodes' agents at once, for a run that may be changed before its first
    /// round. This is not logged.
    pub(crate) fn hear_of_start(&mut self, listener: Listener) {
        self.take_news(0).iter().for_each(|news| self.hear(news, listener));
    }

    /// The agents may reason only when they know all the others, so the first round takes all the
    /// news.
    pub(super) fn take_news(&self, most: usize) -> Vec<News> {
        let has_started = self.state.nodes.as_ref().is_some_and(|nodes| nodes.has_started);
        let most = if has_started { most } else { usize::MAX };
        self.outside.transport.as_ref().map_or(Vec::new(), |it| it.news().take(most))
    }
}
