//! Turning what a round has left for other nodes into lines.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::wire::{Letter, Line, Written, to_json};
use super::{Departure, Home, Parcel};
use crate::agent::{AgentId, AuctionMessage, Listing, Message, MessageRole, WaitId};
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
use crate::logic::Fault;
use crate::madem::CallForBids;
use crate::runtime::worlds::packed;
use crate::runtime::{Listener, Output, RunState, Simulation};
use crate::term::Symbol;

/// Fewer open asks than this are never searched for those that have timed out.
const FEW_ASKS: usize = 1024;

impl RunState {
    fn note_ask(&mut self, asked: AgentId, asker: AgentId, wait_id: WaitId) {
        let Some(nodes) = &mut self.nodes else { return };
        nodes.asks.insert((asked, asker, wait_id));
        if nodes.asks.len() > nodes.most_asks.max(FEW_ASKS) {
            let is_awaited = |(_, asker, wait_id): &(AgentId, AgentId, WaitId)| {
                let asker = self.members[asker.index()].agent.as_mut();
                asker.is_some_and(|asker| asker.waiting_mut(*wait_id).is_some())
            };
            nodes.asks = nodes.asks.iter().copied().filter(is_awaited).collect();
            nodes.most_asks = 2 * nodes.asks.len();
        }
    }
}

impl Simulation {
    /// Empties the outbox. A round that is being repeated has sent its lines already.
    pub(in crate::runtime) fn dispatch(&mut self, is_new: bool, listener: Listener) {
        let lines = self.pack(listener);
        if let Some(transport) =
            self.outside.transport.as_ref().filter(|_| is_new && !lines.is_empty())
        {
            transport.send(lines);
        }
    }

    pub(super) fn pack(&mut self, listener: Listener) -> Vec<Departure> {
        let mut lines = Vec::new();
        // What cannot be sent may be answered with further parcels.
        while let Some(nodes) = self.state.nodes.as_mut().filter(|it| !it.outbox.is_empty()) {
            let mut parcels = std::mem::take(&mut nodes.outbox).into_iter().peekable();
            while let Some(parcel) = parcels.next() {
                let Parcel::Auction(first, AuctionMessage::Call { call, auctioneer, voter }) =
                    parcel
                else {
                    lines.extend(self.pack_one(parcel, listener));
                    continue;
                };
                let mut voters = vec![(first, voter)];
                while let Some(Parcel::Auction(id, AuctionMessage::Call { call: next, voter, .. })) =
                    parcels.peek()
                    && Arc::ptr_eq(next, &call)
                {
                    voters.push((*id, *voter));
                    parcels.next();
                }
                self.pack_call(&call, auctioneer, voters, &mut lines, listener);
            }
        }
        lines
    }

    fn report_unsent(&mut self, what: String, cause: &str, listener: Listener) {
        self.state.failures += 1;
        listener(Output::Warning(Diagnostic::warning(format!("{what} was not sent: {cause}"))));
    }

    fn pack_one(&mut self, parcel: Parcel, listener: Listener) -> Option<Departure> {
        let name = |id: AgentId| self.state.members[id.index()].name;
        let to_home_of = |id, line| match self.state.home(id) {
            Some(Home::Node(node)) => to_json(&line).map(|line| Some(Departure::Node(node, line))),
            _ => Ok(None),
        };
        let standing = |topic, line| to_json(&line).map(|it| Some(Departure::Standing(topic, it)));
        let retract = |topic, line| to_json(&line).map(|it| Some(Departure::Retraction(topic, it)));
        let packed = match parcel {
            Parcel::Message(receiver, message) => {
                return self.pack_message(receiver, message, listener);
            }
            Parcel::Broadcast(message) => Letter::for_node(None, &message)
                .and_then(|letter| to_json(&Line::Message(letter)))
                .map(|line| Some(Departure::All(line)))
                .map_err(|cause| format!("{cause}; it is a broadcast by {}", message.sender)),
            Parcel::Auction(to, AuctionMessage::Bid { id: decision, voter, ballot }) => {
                let bid = |utilities| Line::Bid { to: name(to), decision, voter, utilities };
                match to_home_of(to, bid(ballot.map(|it| it.into_cells()))) {
                    Err(cause) => {
                        let (absence, what) =
                            (to_home_of(to, bid(None)), format!("a bid for {}", name(to)));
                        self.report_unsent(what, &cause, listener);
                        absence
                    }
                    packed => packed,
                }
            }
            Parcel::Created(id) => standing((id.0, None), Line::Created(name(id))),
            Parcel::Killed(id) => retract((id.0, None), Line::Killed(name(id))),
            Parcel::Listed(id, Listing::Offer, service) => {
                standing((id.0, Some(service.clone())), Line::Offer { agent: name(id), service })
            }
            Parcel::Listed(id, Listing::Withdraw, service) => {
                retract((id.0, Some(service.clone())), Line::Withdraw { agent: name(id), service })
            }
            Parcel::Listed(_, Listing::Subscribe, _) | Parcel::Auction(..) => Ok(None),
            Parcel::Kill(id, delay) => to_home_of(id, Line::Kill { agent: name(id), delay }),
            Parcel::Stop(delay, status) => {
                to_json(&Line::Stop { delay, status }).map(|line| Some(Departure::All(line)))
            }
            Parcel::Answer(node, line) => to_json(&*line).map(|it| Some(Departure::Node(node, it))),
        };
        packed.unwrap_or_else(|cause| {
            self.report_unsent("a message to the other nodes".to_owned(), &cause, listener);
            None
        })
    }

    fn pack_message(
        &mut self,
        receiver: AgentId,
        message: Message,
        listener: Listener,
    ) -> Option<Departure> {
        let state = &mut self.state;
        let (to, from) = (state.members[receiver.index()].name, message.sender);
        let (home, sender) = (state.home(receiver), state.society.directory.find(from));
        let is_relayed = sender.and_then(|id| state.home(id)) == Some(Home::Client);
        let line = match home {
            Some(Home::Node(node)) => Letter::for_node(Some(to), &message)
                .map(if is_relayed { Line::Relayed } else { Line::Message })
                .and_then(|line| to_json(&line))
                .map(|line| Departure::Node(node, line)),
            Some(Home::Client) => Letter::for_client(to, &message)
                .and_then(|letter| to_json(&letter))
                .map(|line| Departure::Client(to, line)),
            None => Err(format!("{to} is gone")),
        };
        let cause = match (line, message.role, sender) {
            (Ok(line), MessageRole::Question(wait_id), Some(asker)) => {
                state.note_ask(receiver, asker, wait_id);
                return Some(line);
            }
            (Ok(line), ..) => return Some(line),
            (Err(cause), MessageRole::Question(wait_id), Some(asker)) => {
                self.fail_ask(asker, wait_id, format!("the ask was not sent: {cause}"), listener);
                return None;
            }
            (Err(cause), ..) => cause,
        };
        if let (MessageRole::Reply(wait_id), Some(Home::Node(node))) = (message.role, home) {
            let reason = format!("the reply of {from} was not sent: {cause}");
            let line = Line::Unanswered { from, to, ask: packed(wait_id), reason };
            state.tell_nodes(|| Parcel::Answer(node, Arc::new(line)));
        }
        let what = format!("`{}` from {from} to {to}", message.content.brief());
        self.report_unsent(what, &cause, listener);
        None
    }

    /// Each node gets the call once, with the names of its own voters.
    fn pack_call(
        &mut self,
        call: &Arc<CallForBids>,
        auctioneer: AgentId,
        voters: Vec<(AgentId, u32)>,
        lines: &mut Vec<Departure>,
        listener: Listener,
    ) {
        const VOTERS_IN_A_LINE: usize = 5000;
        let mut by_node = BTreeMap::<Option<Symbol>, Vec<_>>::new();
        for (id, voter) in voters {
            let node =
                if let Some(Home::Node(node)) = self.state.home(id) { Some(node) } else { None };
            by_node.entry(node).or_default().push((id, voter));
        }
        let (from, decision, options) = (call.auctioneer, call.id, call.options());
        for (node, all) in by_node {
            for voters in all.chunks(VOTERS_IN_A_LINE) {
                let named = |(id, at): &(AgentId, u32)| (self.state.members[id.index()].name, *at);
                let line = Written::exactly(&options).and_then(|options| {
                    let (views, voters) = (call.views.clone(), voters.iter().map(named).collect());
                    to_json(&Line::Call { from, decision, views, options, voters })
                });
                match (node, line, &mut self.state.nodes) {
                    (Some(node), Ok(line), Some(nodes)) => {
                        lines.push(Departure::Node(node, line));
                        let open =
                            |&(id, voter)| ((auctioneer, decision, voter), (id, call.clone()));
                        nodes.calls.extend(voters.iter().map(open));
                        continue;
                    }
                    (Some(node), Err(cause), _) => {
                        let what = format!("{from}'s call for bids to the node {node}");
                        self.report_unsent(what, &cause, listener);
                    }
                    _ => {}
                }
                for &(_, voter) in voters {
                    let absence = AuctionMessage::Bid { id: decision, voter, ballot: None };
                    self.state.deliver_auction_message(auctioneer, absence);
                }
            }
        }
    }

    pub(super) fn fail_ask(
        &mut self,
        asker: AgentId,
        wait_id: WaitId,
        reason: String,
        listener: Listener,
    ) {
        let fault = Fault::new("ask_failed", reason);
        self.with_agent(asker, listener, |agent, cx| agent.complete(wait_id, Err(fault), cx));
    }
}
