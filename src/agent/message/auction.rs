//! MADeM's protocol: calls and bids as native messages, and the auctioneer's open decisions.
//!
//! Every call gets exactly one answer: the target's ballot, or a notice from the runtime that the
//! target is gone. So a decision closes by counting answers, and its timer only handles late ones.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::wait::TimerKey;
use crate::agent::{Agent, AgentId, CycleContext, Effect, Timer, WaitId, microseconds};
use crate::checkpoint::{stored_enum, stored_struct};
use crate::diagnostic::{Diagnostic, Place};
use crate::logic::{Fault, Limit};
use crate::madem::{Ballot, CallForBids, OpenDecision, Settings};
use crate::term::{Symbol, Term, TriggerKind, VarSlot, sym};

/// A message of the protocol. `voter` is the target's position among the decision's voters.
#[derive(Clone, Debug)]
pub(crate) enum AuctionMessage {
    Call {
        call: Arc<CallForBids>,
        auctioneer: AgentId,
        voter: u32,
    },
    /// No ballot means that the target is gone.
    Bid {
        id: u32,
        voter: u32,
        ballot: Option<Ballot>,
    },
}

/// Who receives the result of a decision.
#[derive(Clone, Debug)]
pub(crate) enum ResultTarget {
    /// An intention, which waits for the winner or for `[Winner, Report]`.
    Intention { wait_id: WaitId, with_report: bool },
    /// The agent, through a `+madem_result` event. `place` is where the decision was launched.
    Event { id: Term, place: Option<Place> },
}

#[derive(Clone, Debug)]
struct Pending {
    decision: OpenDecision,
    target: ResultTarget,
    timer: TimerKey,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Auctions {
    inbox: Vec<AuctionMessage>,
    open: BTreeMap<u32, Pending>,
    /// The number of the latest decision that the agent has launched.
    latest: u32,
    /// `None` for an agent that only bids.
    settings: Option<Box<Settings>>,
}

impl AuctionMessage {
    /// What to send, and to whom, when the receiver of this message is gone.
    pub(crate) fn bounce(&self) -> Option<(AgentId, AuctionMessage)> {
        let AuctionMessage::Call { call, auctioneer, voter } = self else { return None };
        Some((*auctioneer, AuctionMessage::Bid { id: call.id, voter: *voter, ballot: None }))
    }
}

impl Agent {
    pub(crate) fn madem_settings(&mut self) -> &mut Settings {
        self.cold_mut().auctions.settings.get_or_insert_default()
    }

    /// An agent numbers its decisions from 1.
    pub(crate) fn next_decision(&mut self) -> u32 {
        let latest = &mut self.cold_mut().auctions.latest;
        *latest = latest.wrapping_add(1);
        *latest
    }

    pub(crate) fn receive_auction_message(&mut self, message: AuctionMessage) {
        self.cold_mut().auctions.inbox.push(message);
    }

    pub(crate) fn unread_auction_messages(&self) -> &[AuctionMessage] {
        self.cold().map_or(&[], |cold| &cold.auctions.inbox)
    }

    /// Calls for bids from the living voters.
    pub(crate) fn launch(
        &mut self,
        mut decision: OpenDecision,
        target: ResultTarget,
        cx: &mut CycleContext,
    ) {
        for voter in 0..decision.voters.len() {
            match cx.society.directory.find(decision.voters[voter]) {
                Some(target) => {
                    let (call, auctioneer) = (decision.call.clone(), cx.me);
                    cx.emit(Effect::Auction(
                        target,
                        AuctionMessage::Call { call, auctioneer, voter: voter as u32 },
                    ));
                }
                None => decision.receive(voter, None),
            }
        }
        let id = decision.call.id;
        observe(self.name, || TraceEvent::Launched(id));
        let delay =
            if decision.is_complete() { 0 } else { microseconds(self.madem_settings().timeout_ms) };
        let timer = self.set_timer(cx.now.saturating_add(delay), Timer::Decision(id));
        self.cold_mut().auctions.open.insert(id, Pending { decision, target, timer });
    }

    /// Answers all pending calls and records all received bids, independently of the intentions.
    #[inline]
    pub(in crate::agent) fn read_auction_messages(&mut self, cx: &mut CycleContext) {
        if !self.unread_auction_messages().is_empty() {
            self.read_each_auction_message(cx);
        }
    }

    fn read_each_auction_message(&mut self, cx: &mut CycleContext) {
        let mut messages = std::mem::take(&mut self.cold_mut().auctions.inbox);
        for message in messages.drain(..) {
            match message {
                AuctionMessage::Call { call, auctioneer, voter } => {
                    let ballot = Some(self.bid(&call, cx));
                    cx.emit(Effect::Auction(
                        auctioneer,
                        AuctionMessage::Bid { id: call.id, voter, ballot },
                    ));
                }
                AuctionMessage::Bid { id, voter, ballot } => {
                    let Some(pending) = self.cold_mut().auctions.open.get_mut(&id) else {
                        continue;
                    };
                    pending.decision.receive(voter as usize, ballot);
                    if pending.decision.is_complete() {
                        self.close_decision(id, cx);
                    }
                }
            }
        }
        self.cold_mut().auctions.inbox = messages;
        // Interventions requested by a rule must not be left in the outbox for the next agent.
        self.apply_interventions(cx);
    }

    /// The location of the step that launched an open decision.
    pub(crate) fn place_of_decision(&self, id: u32) -> Option<Place> {
        self.origin(&self.cold()?.auctions.open.get(&id)?.target)
    }

    fn origin(&self, target: &ResultTarget) -> Option<Place> {
        match *target {
            ResultTarget::Intention { wait_id, .. } => self.place_of(wait_id),
            ResultTarget::Event { place, .. } => place,
        }
    }

    fn take_decision(&mut self, id: u32) -> Option<Pending> {
        let pending = self.cold_mut().auctions.open.remove(&id)?;
        self.cancel_timer(pending.timer);
        Some(pending)
    }

    pub(in crate::agent) fn cancel_decision(&mut self, id: u32) {
        self.take_decision(id);
    }

    /// Clears the auction state of a cloned agent: the pending bids and calls belong to the
    /// original.
    pub(in crate::agent) fn leave_auctions(&mut self) {
        let Some(cold) = &mut self.cold else { return };
        cold.auctions.inbox.clear();
        for pending in std::mem::take(&mut cold.auctions.open).into_values() {
            self.cancel_timer(pending.timer);
        }
    }

    pub(in crate::agent) fn close_decision(&mut self, id: u32, cx: &mut CycleContext) {
        let Some(Pending { decision, target, .. }) = self.take_decision(id) else { return };
        let directory = &cx.society.directory;
        let alive = |name| directory.find(name).is_some();
        let steps = cx.society.limits[Limit::SearchSteps];
        let outcome = decision
            .close(steps, alive, |rule, utilities| self.welfare_by_rule(rule, utilities, cx));
        let result = outcome.map(|record| {
            if !record.is_proven() {
                self.warn_unproven(&target, steps, cx);
            }
            let winner = record.winner().clone();
            let result = match &target {
                ResultTarget::Intention { with_report: false, .. } => winner,
                ResultTarget::Intention { .. } => Term::list([winner, record.report()]),
                ResultTarget::Event { id, .. } => {
                    Term::compound(sym::MADEM_RESULT, [id.clone(), winner, record.report()])
                }
            };
            cx.emit(Effect::Decided(Box::new(record)));
            self.thaw(result)
        });
        match (target, result) {
            (ResultTarget::Intention { wait_id, .. }, result) => {
                self.complete(wait_id, result.map(Some), cx)
            }
            (ResultTarget::Event { place, .. }, Ok(event)) => {
                self.post(TriggerKind::Added, event.or_source(sym::SELF), place)
            }
            (ResultTarget::Event { place, .. }, Err(fault)) if fault.is_fatal() => {
                cx.emit(Effect::Halt(self.error_in_auction(&fault).at(place)))
            }
            (ResultTarget::Event { place, .. }, Err(fault)) => {
                let message = format!("{}: a launched decision failed: {fault}", self.name);
                cx.emit(Effect::Failed(Default::default(), Diagnostic::warning(message).at(place)));
            }
        }
    }

    fn warn_unproven(&mut self, target: &ResultTarget, steps: usize, cx: &mut CycleContext) {
        let fault = Fault::internal_action(format!(
            "the winner is not proven best: the search stopped after {steps} steps"
        ))
        .with_help("allow more with `--limit search_steps=N`");
        self.warn_once(&fault, "the best option that was found wins", self.origin(target), cx);
    }

    fn welfare_by_rule(
        &mut self,
        rule: Symbol,
        utilities: Term,
        cx: &mut CycleContext,
    ) -> Result<f64, Fault> {
        let welfare = Term::Variable(VarSlot(0), Symbol::new("Welfare"));
        let question = Term::compound(rule, [utilities, welfare.clone()]);
        let problem = match self.ask(&question, &welfare, 1, cx)?.pop() {
            Some(Term::Number(value)) if value.is_finite() => return Ok(value),
            Some(other) => format!("gives `{}`, which is not a finite number", other.brief()),
            None => "has no answer".to_owned(),
        };
        Err(Fault::internal_action(format!("the welfare rule `{}` {problem}", question.brief())))
    }

    pub(in crate::agent) fn error_in_auction(&self, fault: &Fault) -> Diagnostic {
        let error = Diagnostic::error(format!("{}, in an auction: {fault}", self.name));
        crate::agent::report::with_help(error, fault)
    }
}

impl Auctions {
    /// Whether there is nothing to store.
    pub(in crate::agent) fn is_unused(&self) -> bool {
        self.inbox.is_empty() && self.open.is_empty() && self.latest == 0 && self.settings.is_none()
    }
}

stored_struct!(Auctions as Auctions { inbox, open, settings; latest: last_decision });
stored_struct!(Pending as Auction { decision, target, timer });

stored_enum!(AuctionMessage as AuctionMessage {
    Call { call, auctioneer, voter } => Call { call, auctioneer, voter },
    Bid { id, voter, ballot } => Bid { id, voter, ballot },
});

stored_enum!(ResultTarget as ResultTarget {
    Intention { wait_id, with_report } => Intention { wait_id, with_report },
    Event { id, place } => Event { id, place },
});
