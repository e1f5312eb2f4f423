//! Applying the effects of a round, on one thread and in agent order.

use tracing::{debug, trace};

use super::nodes::Parcel;
use super::schedule::Payload;
use super::{Alarm, Ending, Listener, Member, Output, RunState, Simulation};
use crate::agent::observe::trace::{Delivery, TraceEvent, observe};
use crate::agent::{Agent, AgentId, AuctionMessage, Effect, Frame, Listing, Measure, Message};
use crate::diagnostic::{Diagnostic, Place};
use crate::index::Idx;
use crate::logic::Limit;
use crate::term::{Symbol, Term, TriggerKind, sym};

impl Simulation {
    #[inline]
    pub(super) fn commit(&mut self, effects: &mut Vec<(AgentId, Effect)>, listener: Listener) {
        observe(sym::SELF, || TraceEvent::Committing);
        for (author, effect) in effects.drain(..) {
            match effect {
                Effect::Send(receiver, message) => {
                    self.state.deliver(Some(author), receiver, message)
                }
                other => self.carry_out(author, other, listener),
            }
        }
    }

    fn carry_out(&mut self, author: AgentId, effect: Effect, listener: Listener) {
        let state = &mut self.state;
        match effect {
            Effect::Send(receiver, message) => state.deliver(Some(author), receiver, message),
            Effect::Broadcast(message) => {
                let audience = Delivery::Audience(state.members.len());
                observe(message.sender, || TraceEvent::Delivery(message.role, audience));
                let hearers = state.hearers(message.sender);
                let everybody = 0..if hearers.is_none() { state.members.len() } else { 0 };
                let receivers = hearers.into_iter().flatten().chain(everybody.map(AgentId::new));
                for receiver in receivers.filter(|id| *id != author) {
                    if state.nodes.is_none() || state.agent(receiver).is_some() {
                        state.deliver(Some(author), receiver, message.clone());
                    }
                }
                state.tell_nodes(|| Parcel::Broadcast(message));
            }
            Effect::Auction(receiver, message) => {
                if state.carries(state.members[author.index()].name, receiver) {
                    match state.schedule {
                        None => state.deliver_auction_message(receiver, message),
                        Some(_) => {
                            state.send_scheduled(author, receiver, Payload::Auction(message))
                        }
                    }
                }
            }
            Effect::Decided(record) => {
                debug!(auctioneer = %record.auctioneer, id = record.id, winner = %record.winner(), "decided");
            }
            Effect::Blame(culprit, warning) => {
                if state.society.blamed.insert(culprit).is_none() {
                    state.warn(author, warning, listener);
                }
            }
            Effect::Print(text) => listener(Output::Line(state.members[author.index()].name, text)),
            Effect::Write(text) => listener(Output::Text(state.members[author.index()].name, text)),
            Effect::Metric(name, Measure::Add | Measure::Set, _)
                if state.steps.is_some() && name.as_str() == "step" =>
            {
                let agent = state.members[author.index()].name;
                let error = Diagnostic::error(format!(
                    "{agent}: the metric `step` counts the project's steps"
                ));
                state.halt(error.help("record yours under another name"))
            }
            Effect::Metric(name, measure, value) => {
                if let Some(metric) = state.society.clashing_metric(name, measure) {
                    let agent = state.members[author.index()].name;
                    let message = format!(
                        "{agent}: the metric `{metric}` has two meanings, and only one is reported"
                    );
                    let warning = Diagnostic::warning(message)
                        .help(format!("record `{name}` under another name"));
                    state.warn(author, warning, listener);
                }
                state.society.metrics.record(name, measure, value)
            }
            Effect::Record(table, row, place) => self.record(author, (table, row, place), listener),
            // An agent that was killed earlier in the commit must stay out of both.
            Effect::Census(column, value) => {
                if state.agent(author).is_some() {
                    state.society.census[column as usize].set(author, value);
                }
            }
            Effect::Link(one, other, is_linked) => {
                let are_living = state.agent(one).and(state.agent(other)).is_some();
                match &mut state.society.network {
                    Some(network) if is_linked && are_living => _ = network.link(one.0, other.0),
                    Some(network) => network.unlink(one.0, other.0),
                    None => {}
                }
            }
            Effect::Warn(warning) => state.warn(author, warning, listener),
            Effect::Failed(intention, warning) => {
                state.failures += 1;
                match &mut self.withheld_failures {
                    Some(failures) => failures.push((author, intention, warning)),
                    None => state.warn(author, warning.into_warning(), listener),
                }
            }
            Effect::RequestFailed(intention, warning, goal) => {
                let is_wanted = self.names_senders || state.schedule.is_some();
                let note = is_wanted.then(|| state.origin_of(&goal, author)).flatten();
                let warning = note.into_iter().fold(warning, Diagnostic::note);
                self.carry_out(author, Effect::Failed(intention, warning), listener);
            }
            Effect::List(listing, service) => state.list_service(author, listing, &service),
            Effect::Halt(error) => state.halt(error),
            Effect::HaltInBid(error, auctioneer, decision) => {
                let agent = state.society.directory.find(auctioneer).and_then(|id| state.agent(id));
                let place = agent.and_then(|agent| agent.place_of_decision(decision));
                state.halt(error.at(place).note(format!("{auctioneer} had asked for the bid")))
            }
            Effect::HaltInFlood(error, sender) => state.halt(state.at_step_of(sender, error)),
            Effect::Act(wait_id, action) => self.act(author, wait_id, action, listener),
            Effect::Cancel(wait_id) => {
                state.cancel_action(author, wait_id);
                self.instant_actions.retain(|it| (it.author, it.wait_id) != (author, wait_id));
            }
            Effect::WakeWorld(delay) => {
                let time = state.now.saturating_add(delay);
                state.tell_world(|host| host.wake_at(time));
            }
            Effect::Create { name, source, place } => {
                if let Err(error) = self.create(name, source.as_ref().and_then(Term::as_str), place)
                {
                    self.state.warn(author, error, listener);
                }
            }
            Effect::Adopt(name, mut agent, place) => {
                state.remove_private_percepts(author, &mut agent);
                if let Some(id) = state.admit(name, *agent, place) {
                    state.enter_in_census(id);
                }
            }
            Effect::Hatch(name, child, place) => state.hatch(author, name, *child, place),
            Effect::Kill { victim, delay } if state.is_on_another_node(victim) => {
                state.tell_nodes(|| Parcel::Kill(victim, delay))
            }
            Effect::Kill { victim, delay } => self.kill_after(victim, delay),
            Effect::Stop { delay, status } => {
                state.tell_nodes(|| Parcel::Stop(delay, status));
                state.stop_after(delay, status);
            }
        }
    }

    pub(super) fn kill_after(&mut self, victim: AgentId, delay: u64) {
        match delay {
            0 => self.kill(victim),
            _ => self.state.give_notice(
                victim.index()..victim.index() + 1,
                delay,
                Alarm::Kill(victim),
            ),
        }
    }

    pub(crate) fn kill(&mut self, victim: AgentId) {
        let state = &mut self.state;
        if let Some(agent) = state.members[victim.index()].agent.take() {
            debug!(agent = %agent.name, "killed");
            observe(agent.name, || TraceEvent::Killed);
            state.members[victim.index()].touched = true;
            state.society.directory.remove(victim);
            state.society.services.remove(agent.name);
            state.society.census.iter_mut().for_each(|column| column.set(victim, None));
            state.society.network.iter_mut().for_each(|network| network.isolate(victim.0));
            state.refile_alarm(victim);
            for (auctioneer, absence) in
                agent.unread_auction_messages().iter().filter_map(AuctionMessage::bounce)
            {
                state.deliver_auction_message(auctioneer, absence);
            }
            state.tell_world(|world| world.leave(agent.name));
            state.tell_nodes(|| Parcel::Killed(victim));
        }
    }
}

impl RunState {
    fn warn(&self, author: AgentId, warning: Diagnostic, listener: Listener) {
        observe(self.members[author.index()].name, || TraceEvent::Warned(warning.clone()));
        listener(Output::Warning(self.society.files.quote(warning)));
    }

    /// Locates an error at the sender's current step, if it has one.
    #[cold]
    fn at_step_of(&self, sender: Symbol, error: Diagnostic) -> Diagnostic {
        let agent = self.society.directory.find(sender).and_then(|id| self.agent(id));
        let intentions = agent.map(Agent::intentions).unwrap_or_default();
        let running = intentions.into_iter().filter(|it| it.obstacle().is_none());
        let mut placed =
            running.filter_map(|it| Some((it, it.frames.last().and_then(Frame::place)?)));
        let Some((intention, place)) = placed.next() else { return error };
        intention
            .with_goal_stack(error.at(place).note(format!("{sender} sent it, and is now here")))
    }

    /// A notice from the directory has no author.
    #[inline(always)]
    pub(super) fn deliver(&mut self, author: Option<AgentId>, receiver: AgentId, message: Message) {
        if !self.carries(message.sender, receiver) {
            let blocked = Delivery::Blocked(self.members[receiver.index()].name);
            return observe(message.sender, || TraceEvent::Delivery(message.role, blocked));
        }
        match author.filter(|_| self.schedule.is_some()) {
            None => self.put_in_mailbox(receiver, message),
            Some(author) => self.send_scheduled(author, receiver, Payload::Message(message)),
        }
    }

    #[inline(always)]
    pub(super) fn put_in_mailbox(&mut self, receiver: AgentId, message: Message) {
        let most = self.society.limits[Limit::Mailbox];
        let Some(agent) = self.wake(receiver) else { return self.forward(receiver, message) };
        trace!(from = %message.sender, to = %agent.name, performative = %message.performative, content = %message.content, "message");
        if agent.mailbox.len() < most {
            return agent.mailbox.push(message);
        }
        self.overflow(receiver, message)
    }

    #[cold]
    fn overflow(&mut self, receiver: AgentId, message: Message) {
        let culprit = format!(
            ", {}; the latest is `{}` from {}",
            self.members[receiver.index()].name,
            message.content.brief(),
            message.sender
        );
        self.exceed(Limit::Mailbox, &culprit, message.content.place());
    }

    /// A call for bids to an agent that is gone bounces at once, so that no decision waits for it.
    pub(super) fn deliver_auction_message(&mut self, receiver: AgentId, message: AuctionMessage) {
        if let Some(agent) = self.wake(receiver) {
            agent.receive_auction_message(message);
        } else if self.is_on_another_node(receiver) {
            self.tell_nodes(|| Parcel::Auction(receiver, message));
        } else if let Some((auctioneer, absence)) = message.bounce() {
            self.deliver_auction_message(auctioneer, absence);
        }
    }

    #[cold]
    pub(crate) fn exceed(&mut self, limit: Limit, culprit: &str, place: Option<Place>) {
        if self.ending.is_none() {
            let fault = self.society.limits.exceeded(limit, culprit);
            self.halt(
                Diagnostic::error(fault.message()).at(place).help(fault.help().unwrap_or_default()),
            );
        }
    }

    fn list_service(&mut self, author: AgentId, listing: Listing, service: &str) {
        let Some(name) = self.agent(author).map(|agent| agent.name) else { return };
        self.tell_nodes(|| Parcel::Listed(author, listing, service.to_owned()));
        self.list_service_of(name, listing, service);
    }

    pub(super) fn list_service_of(&mut self, name: Symbol, listing: Listing, service: &str) {
        for (receiver, notice) in self.society.services.list(name, listing, service) {
            if let Some(receiver) = self.society.directory.find(receiver) {
                self.deliver(None, receiver, notice);
            }
        }
    }

    /// Prepares for a group of agents.
    pub(super) fn reserve(&mut self, count: usize) {
        // Beyond this, the limits may stop the group before it needs the room.
        const MOST: usize = 1 << 24;
        if (2..=MOST).contains(&count) {
            self.members.reserve(count);
            self.society.directory.reserve(count);
            Symbol::reserve(count);
        }
    }

    /// Adds an agent under an unused name, unless the agent limit is reached.
    pub(super) fn admit(
        &mut self,
        wanted: Symbol,
        agent: Agent,
        place: Option<Place>,
    ) -> Option<AgentId> {
        if self.society.directory.len() >= self.society.limits[Limit::Agents] {
            self.exceed(Limit::Agents, &format!(", on creating {wanted}"), place);
            return None;
        }
        let (id, name) = self.society.directory.enter(wanted);
        debug!(agent = %name, "created");
        let busy = agent.is_busy() || agent.next_timer().is_some() || agent.library.watches_sleep;
        let agent = Box::new(agent.renamed(name, self.society.seed));
        observe(name, || TraceEvent::Created(agent.clone()));
        let agent = Some(agent);
        self.members.push(Member::asleep(name, agent, true));
        self.tell_world(|world| world.join(name));
        self.tell_nodes(|| Parcel::Created(id));
        if busy {
            self.wake(id);
        }
        Some(id)
    }

    pub(super) fn stop_after(&mut self, delay: u64, status: i32) {
        match delay {
            0 => self.end(Ending::Stopped(status)),
            _ => self.give_notice(0..self.members.len(), delay, Alarm::Stop(status)),
        }
    }

    /// Posts `+jag_shutting_down` to some agents, and sets the alarm that ends them.
    fn give_notice(&mut self, agents: std::ops::Range<usize>, delay: u64, alarm: Alarm) {
        let notice = Term::compound(sym::JAG_SHUTTING_DOWN, [Term::Number(delay as f64 / 1000.0)])
            .or_source(sym::SELF);
        for id in agents.map(AgentId::new) {
            if let Some(agent) = self.wake(id) {
                agent.post(TriggerKind::Added, notice.clone(), None);
            }
        }
        self.alarms.insert((self.now.saturating_add(delay), alarm));
    }
}
