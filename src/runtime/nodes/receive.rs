//! What the news from other nodes and from clients does to the run.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::wire::{Letter, Line, is_plain_name};
use super::{Home, News, Parcel};
use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::{AgentId, AuctionMessage, Listing, Message, MessageRole};
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
use crate::logic::Limit;
use crate::madem::CallForBids;
use crate::runtime::worlds::unpacked;
use crate::runtime::{Listener, Output, RunState, Simulation};
use crate::term::{Form, Symbol, Term, TriggerKind, sym};

/// Each name takes memory for the rest of the run.
const MOST_CLIENTS: usize = 100_000;
/// How many characters of a line a warning quotes.
const QUOTED: usize = 200;

/// An error says why a line was refused.
type Taken<T = ()> = Result<T, String>;

fn excerpt(text: &str) -> String {
    let start: String = text.trim().chars().take(QUOTED).collect();
    let more = if start.len() < text.trim().len() { "..." } else { "" };
    start.replace(char::is_control, " ") + more
}

/// Whether a message could make its reader run code that the sender wrote. A reply is only data
/// for the plan that asked, and `askHow` only names a trigger.
fn brings_code(message: &Message) -> bool {
    let is_code = |part: &Term| {
        part.form().is_some_and(|form| form.is_code() || form == Form::Action)
            || part.functor() == Some(sym::KQML_RECEIVED)
    };
    match (message.role, message.performative) {
        (MessageRole::Reply(_), _) => false,
        (_, performative) if performative == sym::ASK_HOW => false,
        (_, performative) if [sym::TELL_HOW, sym::UNTELL_HOW].contains(&performative) => true,
        _ => message.content.subterms(|_| true).any(is_code),
    }
}

impl RunState {
    fn local(&self, name: Symbol) -> Option<AgentId> {
        self.society.directory.find(name).filter(|id| self.agent(*id).is_some())
    }

    fn on_node(&self, name: Symbol, node: Symbol) -> Option<AgentId> {
        self.society.directory.find(name).filter(|id| self.home(*id) == Some(Home::Node(node)))
    }

    fn agents_on(&self, node: Symbol) -> BTreeSet<AgentId> {
        let homes = self.nodes.iter().flat_map(|nodes| &nodes.homes);
        homes.filter(|(_, home)| **home == Home::Node(node)).map(|(id, _)| *id).collect()
    }

    /// Raises `+name(Node, Agents)` in every agent here.
    fn announce(&mut self, name: &str, node: Symbol, agents: &BTreeSet<AgentId>) {
        let agents = Term::list(agents.iter().map(|id| self.members[id.index()].name.into()));
        let event = Term::compound(name, [node.into(), agents]).or_source(sym::SELF);
        for id in (0..self.members.len()).map(AgentId::new) {
            if let Some(agent) = self.wake(id) {
                agent.post(TriggerKind::Added, event.clone(), None);
            }
        }
    }

    /// A client may take any name that is no agent's, and that means nothing special as a source.
    fn admit_client(&mut self, name: Symbol) -> Taken {
        let is_special = [sym::SELF, sym::PERCEPT, "df".into()].contains(&name);
        match self.society.directory.find(name) {
            Some(id) if self.home(id) == Some(Home::Client) => Ok(()),
            Some(_) => Err("`from` is the name of an agent".to_owned()),
            None if is_special || !is_plain_name(name.as_str()) => {
                Err("`from` must be a name of its own, of letters, digits, `_` and `-`".to_owned())
            }
            None if self.nodes.iter().any(|nodes| nodes.clients >= MOST_CLIENTS) => {
                Err(format!("this node knows {MOST_CLIENTS} clients already"))
            }
            None => {
                self.enter_remote(name, Home::Client);
                Ok(())
            }
        }
    }

    fn accept(&self, letter: &Letter) -> Taken<Message> {
        let message = letter.message()?;
        if self.nodes.iter().any(|nodes| nodes.settings.refuses_plans) && brings_code(&message) {
            return Err(
                "it holds plans, rules or internal actions, and this node has `--refuse-plans`"
                    .into(),
            );
        }
        Ok(message)
    }

    /// No world has a say in this, since none has the sender.
    fn hand_over(&mut self, receiver: AgentId, message: Message) {
        let name = self.members[receiver.index()].name;
        observe(message.sender, || TraceEvent::Sent(Some(name), message.clone()));
        self.put_in_mailbox(receiver, message);
    }

    fn hear_client(&mut self, text: &str) -> Taken {
        let letter = Letter::from_client(text)?;
        let message = self.accept(&letter)?;
        let receiver = letter.to.and_then(|to| self.society.directory.find(to));
        let receiver = receiver.filter(|id| self.home(*id) != Some(Home::Client));
        let receiver = receiver.ok_or("`to` is not the name of an agent")?;
        self.admit_client(letter.from)?;
        self.hand_over(receiver, message);
        Ok(())
    }

    fn settle_ask(&mut self, from: Symbol, asker: AgentId, ask: crate::agent::WaitId) {
        if let Some((asked, nodes)) = self.society.directory.find(from).zip(self.nodes.as_mut()) {
            nodes.asks.remove(&(asked, asker, ask));
        }
    }

    fn hear_message(&mut self, node: Symbol, letter: &Letter) -> Taken {
        let accepted = self.accept(letter);
        let Some(to) = letter.to else {
            let message = accepted?;
            observe(message.sender, || TraceEvent::Sent(None, message.clone()));
            for id in Vec::from_iter(self.agents().map(|(id, _)| id)) {
                self.put_in_mailbox(id, message.clone());
            }
            return Ok(());
        };
        let reason = match (&accepted, self.local(to)) {
            (Ok(message), Some(receiver)) => {
                if let MessageRole::Reply(ask) = message.role {
                    self.settle_ask(letter.from, receiver, ask);
                }
                self.hand_over(receiver, accepted?);
                return Ok(());
            }
            (Ok(_), None) => format!("{to} is gone"),
            (Err(cause), _) => format!("the node of {to} refused the ask: {cause}"),
        };
        if let Some(ask) = letter.ask {
            let line = Line::Unanswered { from: to, to: letter.from, ask, reason };
            self.tell_nodes(|| Parcel::Answer(node, Arc::new(line)));
        }
        accepted.map(drop)
    }

    fn hear_bid(
        &mut self,
        to: Symbol,
        id: u32,
        voter: u32,
        cells: Option<Vec<(usize, f64)>>,
    ) -> Taken {
        let Some((auctioneer, nodes)) = self.local(to).zip(self.nodes.as_mut()) else {
            return Ok(());
        };
        let Some((_, call)) = nodes.calls.remove(&(auctioneer, id, voter)) else { return Ok(()) };
        let read = cells.map(|cells| call.ballot(cells).ok_or("the bid does not fit its call"));
        let ballot = read.clone().and_then(Result::ok);
        self.deliver_auction_message(auctioneer, AuctionMessage::Bid { id, voter, ballot });
        Ok(read.transpose().map(drop)?)
    }

    /// Every voter answers, if only by its absence.
    fn hear_call(&mut self, node: Symbol, line: Line) -> Taken {
        let Line::Call { from, decision, views, options, voters } = line else { return Ok(()) };
        let most = self.society.limits[Limit::Allocations];
        let call = options.read().and_then(|options| {
            if self.nodes.iter().any(|nodes| nodes.settings.refuses_plans)
                && options.subterms(|_| true).any(|part| part.form().is_some_and(Form::is_code))
            {
                return Err("its options hold code, and this node has `--refuse-plans`".to_owned());
            }
            CallForBids::about(from, decision, views, &options, most).map(Arc::new)
        });
        for (name, voter) in voters {
            if let (Ok(call), Some(auctioneer), Some(id)) =
                (&call, self.on_node(from, node), self.local(name))
            {
                let call = call.clone();
                self.deliver_auction_message(id, AuctionMessage::Call { call, auctioneer, voter });
            } else {
                let line = Line::Bid { to: from, decision, voter, utilities: None };
                self.tell_nodes(|| Parcel::Answer(node, Arc::new(line)));
            }
        }
        call.map(drop)
    }

    /// Before the start, a name that is taken twice ends the run. Later, the first keeps it.
    fn hear_of_agent(&mut self, node: Symbol, name: Symbol, listener: Listener) {
        let (Some(nodes), Some(other)) = (&self.nodes, self.society.directory.find(name)) else {
            return self.enter_remote(name, Home::Node(node));
        };
        let taken = match self.home(other) {
            Some(Home::Client) => format!("by a client and on the node {node}"),
            Some(Home::Node(first)) => format!("on two nodes, {first} and {node}"),
            None => format!("on two nodes, {} and {node}", nodes.settings.name),
        };
        let error = Diagnostic::error(format!("the name `{name}` is taken {taken}"));
        if nodes.has_started {
            self.failures += 1;
            let note = format!("this node cannot reach the `{name}` of {node}");
            listener(Output::Warning(error.into_warning().note(note)));
        } else {
            self.halt(error.help("rename one, or give the agents of one project each a `node`"));
        }
    }
}

impl Simulation {
    pub(in crate::runtime) fn hear(&mut self, news: &News, listener: Listener) {
        let state = &mut self.state;
        let Some(nodes) = &mut state.nodes else { return };
        let warning = match news {
            News::Line(node, line) => self.hear_line(*node, line, listener).err().map(|cause| {
                Diagnostic::warning(format!(
                    "refused a message from the node {node}: {}",
                    excerpt(&cause)
                ))
                .note(format!("it is `{}`", excerpt(line)))
            }),
            News::Client(text) => state.hear_client(text).err().map(|cause| {
                Diagnostic::warning(format!("refused a client's message: {}", excerpt(&cause)))
                    .note(format!("it is `{}`", excerpt(text)))
            }),
            News::Started => return nodes.has_started = true,
            News::Joined(node) if nodes.has_started => {
                return state.announce("node_joined", *node, &state.agents_on(*node));
            }
            News::Joined(_) => None,
            // The start has waited for another process with its name.
            News::Left(node, false) if !nodes.has_started => {
                let gone = state.agents_on(*node);
                return self.remove_remote(&gone, true, listener);
            }
            News::Left(node, said_farewell) => {
                let gone = state.agents_on(*node);
                state.announce("node_left", *node, &gone);
                let warning =
                    Diagnostic::warning(format!("the node {node} has gone without notice"))
                        .note("the messages that it had not read or not yet sent are lost");
                self.remove_remote(&gone, true, listener);
                (!said_farewell).then_some(warning)
            }
            News::Warning(message) => Some(Diagnostic::warning(message.clone())),
            News::Broken(message, help) => {
                return state.halt(Diagnostic::error(message.clone()).help(help.clone()));
            }
        };
        warning.into_iter().map(Output::Warning).for_each(listener);
    }

    fn hear_line(&mut self, node: Symbol, line: &str, listener: Listener) -> Taken {
        let state = &mut self.state;
        let mut list = |agent, listing, service: String| {
            if state.on_node(agent, node).is_some() {
                state.list_service_of(agent, listing, &service);
            }
        };
        match serde_json::from_str(line).map_err(|error| error.to_string())? {
            Line::Offer { agent, service } => list(agent, Listing::Offer, service),
            Line::Withdraw { agent, service } => list(agent, Listing::Withdraw, service),
            Line::Message(letter) => state.hear_message(node, &letter)?,
            Line::Relayed(letter) => {
                state.admit_client(letter.from)?;
                state.hear_message(node, &letter)?;
            }
            Line::Unanswered { from, to, ask, reason } => {
                if let Some(asker) = state.local(to) {
                    state.settle_ask(from, asker, unpacked(ask));
                    self.fail_ask(asker, unpacked(ask), reason, listener);
                }
            }
            call @ Line::Call { .. } => state.hear_call(node, call)?,
            Line::Bid { to, decision, voter, utilities } => {
                state.hear_bid(to, decision, voter, utilities)?
            }
            Line::Created(name) => state.hear_of_agent(node, name, listener),
            Line::Killed(name) => {
                let gone = state.on_node(name, node).into_iter().collect();
                self.remove_remote(&gone, false, listener);
            }
            Line::Kill { agent, delay } => {
                if let Some(victim) = state.local(agent) {
                    self.kill_after(victim, delay);
                }
            }
            Line::Stop { delay, status } => state.stop_after(delay, status),
        }
        Ok(())
    }

    /// Fails the asks that these agents have left open, and makes them silent in decisions.
    fn remove_remote(&mut self, gone: &BTreeSet<AgentId>, may_return: bool, listener: Listener) {
        let state = &mut self.state;
        let Some(nodes) = &mut state.nodes else { return };
        for id in gone {
            let name = state.members[id.index()].name;
            state.society.directory.remove(*id);
            state.society.services.remove(name);
            nodes.homes.remove(id);
            nodes.vacant.extend(may_return.then_some((name, *id)));
        }
        let asks = Vec::from_iter(nodes.asks.iter().copied().filter(|it| gone.contains(&it.0)));
        asks.iter().for_each(|ask| _ = nodes.asks.remove(ask));
        let calls = nodes.calls.iter().filter(|(_, (voter, _))| gone.contains(voter));
        let calls = Vec::from_iter(calls.map(|(key, _)| *key));
        calls.iter().for_each(|call| _ = nodes.calls.remove(call));
        for (auctioneer, id, voter) in calls {
            state.deliver_auction_message(
                auctioneer,
                AuctionMessage::Bid { id, voter, ballot: None },
            );
        }
        for (asked, asker, wait_id) in asks {
            let reason = format!("{} is gone", self.state.members[asked.index()].name);
            self.fail_ask(asker, wait_id, reason, listener);
        }
    }
}
