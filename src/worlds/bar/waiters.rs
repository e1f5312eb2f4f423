//! A waiter's physical state: where it is, what it is doing, and how it has spent its time.

use super::figures::Record;
use super::plan::Skills;
use super::{Bar, Refusal};
use crate::environment::ActionId;
use crate::{Symbol, Term};

#[derive(Clone)]
pub(super) struct Waiter {
    /// Its position in the plan's list of waiters.
    pub index: usize,
    /// Where it stands, or where it is walking to.
    pub place: Symbol,
    pub job: Option<Job>,
    /// The dispenser in whose line it is.
    pub queue: Option<Symbol>,
    pub operating: bool,
    /// The customers whose products it holds.
    pub hands: Vec<Symbol>,
    pub chat: Option<Chat>,
    /// The last waiter whom it asked a favour, and when.
    pub asked: Option<(Symbol, u64)>,
    pub record: Record,
    /// The second up to which the record's times are counted.
    pub counted: u64,
}

/// An action in progress.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub action: ActionId,
    pub step: WaiterStep,
    /// `None` while it waits for somebody else.
    pub ends: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) enum WaiterStep {
    Walk(Walk),
    /// Asking the desk for the next customer.
    Request,
    /// On the way to the desk, to take this customer's order.
    Approach(Walk, Symbol),
    TakeOrder(Symbol),
    WaitTurn,
    PickUp(Symbol),
    HandOver(Symbol),
}

#[derive(Clone, Copy)]
pub(super) struct Walk {
    pub from: Symbol,
    pub start: u64,
    pub seconds: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Chat {
    pub partner: Symbol,
    pub ends: u64,
}

impl Waiter {
    pub(super) fn new(index: usize, place: Symbol) -> Waiter {
        let (job, queue, operating, hands, chat, asked, record, counted) = Default::default();
        Waiter { index, place, job, queue, operating, hands, chat, asked, record, counted }
    }

    pub(super) fn step(&self) -> Option<WaiterStep> {
        self.job.map(|job| job.step)
    }

    pub(super) fn walk(&self) -> Option<Walk> {
        match self.step()? {
            WaiterStep::Walk(walk) | WaiterStep::Approach(walk, _) => Some(walk),
            _ => None,
        }
    }

    /// When its job and its chat will both be over, if it has either.
    pub(super) fn busy_until(&self) -> Option<u64> {
        self.job.and_then(|job| job.ends).max(self.chat.map(|chat| chat.ends))
    }

    /// Its record, with the time since its last change attributed to its current activity.
    pub(super) fn record_at(&self, second: u64) -> Record {
        let mut record = self.record;
        let elapsed = second.saturating_sub(self.counted);
        match self.step() {
            _ if self.chat.is_some() => record.chatting += elapsed,
            _ if self.operating => record.using += elapsed,
            Some(WaiterStep::WaitTurn) => record.waiting += elapsed,
            Some(WaiterStep::PickUp(_) | WaiterStep::HandOver(_)) => record.giving += elapsed,
            Some(WaiterStep::Walk(_)) if self.queue.is_none() => record.giving += elapsed,
            _ => {}
        }
        record
    }
}

impl Bar {
    /// The only way to change a waiter, so that its times are counted first.
    pub(super) fn waiter_mut(&mut self, name: Symbol) -> &mut Waiter {
        let waiter = &mut self.waiters[&name];
        waiter.record = waiter.record_at(self.second);
        waiter.counted = self.second;
        waiter
    }

    pub(super) fn waiter_named(&self, name: &Term) -> Result<Symbol, Refusal> {
        let waiter = name.as_atom().filter(|name| self.waiters.contains_key(name));
        waiter.ok_or_else(|| format!("`{name}` is not a waiter"))
    }

    pub(super) fn skills(&self, waiter: Symbol) -> &Skills {
        &self.plan.waiters[self.waiters[&waiter].index]
    }
}
