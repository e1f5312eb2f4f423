//! Delayed and lost messages.
//!
//! Invariant: the messages from one agent to another arrive in the order in which they were sent.
//! So one that follows a delayed message waits for it.

use super::{Departure, Schedule, ScheduleState, time_text};
use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::{AgentId, AuctionMessage, Message};
use crate::index::Idx;
use crate::runtime::{Alarm, RunState};

#[derive(Clone)]
pub(in crate::runtime) enum Payload {
    Message(Message),
    Auction(AuctionMessage),
}

/// The messages from one agent to another.
#[derive(Clone)]
pub(super) struct Channel {
    pub sent: u64,
    pub in_transit: u64,
    /// When the latest of those in transit arrives.
    pub last_due: u64,
    /// Whether the schedule has a departure for any of them.
    has_departures: bool,
}

impl Channel {
    pub(super) fn new(schedule: &Schedule, ends: (AgentId, AgentId)) -> Channel {
        let is_own = |it: &Departure| matches!(*it, Departure::Message { from, to, .. } if (from, to) == ends);
        let has_departures = schedule.departures.iter().any(is_own);
        Channel { sent: 0, in_transit: 0, last_due: 0, has_departures }
    }
}

impl Schedule {
    /// The delay of each departure for this message, which is `None` for a loss.
    fn delays(&self, ends: (AgentId, AgentId), wanted: u64) -> impl Iterator<Item = Option<u64>> {
        self.departures.iter().filter_map(move |departure| match *departure {
            Departure::Message { from, to, number, delay } if (from, to) == ends => {
                (number == wanted).then_some(delay)
            }
            _ => None,
        })
    }
}

impl Payload {
    fn in_words(&self) -> String {
        match self {
            Payload::Message(it) => format!("`{} {}`", it.performative, it.content.brief()),
            Payload::Auction(AuctionMessage::Call { .. }) => "a call for bids".to_owned(),
            Payload::Auction(AuctionMessage::Bid { .. }) => "a bid".to_owned(),
        }
    }
}

impl ScheduleState {
    pub(super) fn take_arrival(&mut self, now: u64) -> Option<(AgentId, Payload)> {
        let first = self.in_transit.first_entry().filter(|first| first.key().0 <= now)?;
        let (from, to, payload) = first.remove();
        self.channels.entry((from, to)).and_modify(|channel| channel.in_transit -= 1);
        Some((to, payload))
    }
}

impl RunState {
    /// Passes a message on, now or later or never, as the run's schedule says.
    #[inline(never)]
    pub(in crate::runtime) fn send_scheduled(
        &mut self,
        from: AgentId,
        to: AgentId,
        payload: Payload,
    ) {
        let Some(state) = self.schedule.as_deref_mut().filter(|_| from != to) else {
            return self.receive(to, payload);
        };
        let ends = (from, to);
        let channel =
            state.channels.entry(ends).or_insert_with(|| Channel::new(&state.schedule, ends));
        channel.sent += 1;
        if !channel.has_departures {
            return self.receive(to, payload);
        }
        let mut due = self.now;
        for delay in state.schedule.delays(ends, channel.sent - 1) {
            state.taken += 1;
            observe(self.members[from.index()].name, || {
                let fate = match delay {
                    Some(delay) => format!("takes {} to arrive", time_text(delay)),
                    None => "is lost".to_owned(),
                };
                let receiver = self.members[to.index()].name;
                TraceEvent::Departure(format!(
                    "sends {} to {receiver}, which {fate}",
                    payload.in_words()
                ))
            });
            let Some(delay) = delay else { return };
            due = due.saturating_add(delay);
        }
        if due == self.now && channel.in_transit == 0 {
            return self.receive(to, payload);
        }
        channel.last_due = channel.last_due.max(due);
        channel.in_transit += 1;
        state.delayed += 1;
        state.in_transit.insert((channel.last_due, state.delayed), (from, to, payload));
        self.alarms.insert((channel.last_due, Alarm::Schedule));
    }

    pub(super) fn receive(&mut self, receiver: AgentId, payload: Payload) {
        match payload {
            Payload::Message(message) => self.put_in_mailbox(receiver, message),
            Payload::Auction(message) => self.deliver_auction_message(receiver, message),
        }
    }
}
