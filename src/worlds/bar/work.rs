//! What waiters can do, and how long it takes.

use std::time::Duration;

use super::customers::Stage;
use super::fixtures::Ask;
use super::waiters::{Job, WaiterStep, Walk};
use super::{Bar, Cue, Refusal, alarm, fact};
use crate::environment::{Action, ActionId, Context};
use crate::{Symbol, Term};

pub(super) const ACTIONS: [&str; 8] = [
    "take_order/1",
    "go/1",
    "join_queue/1",
    "wait_turn/0",
    "load/1",
    "leave_queue/0",
    "pick_up/1",
    "hand_over/1",
];

fn require(holds: bool, otherwise: impl FnOnce() -> Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

impl Bar {
    /// Starts a waiter's action. A waiter does one thing at a time, so the action may have to wait.
    pub(super) fn work(&mut self, action: &Action, context: &mut Context) -> Result<(), Refusal> {
        let (id, me) = (action.id, self.waiter_named(&action.agent.into())?);
        let waiter = &self.waiters[&me];
        if let Some(free) = waiter.busy_until() {
            context.defer(id, Duration::from_secs(free).saturating_sub(context.now()));
            return Ok(());
        }
        require(waiter.job.is_none(), || "you are waiting for something else".into())?;
        let (place, queue, operating) = (waiter.place, waiter.queue, waiter.operating);
        let at = |wanted: Symbol| require(place == wanted, || format!("you are not at {wanted}"));
        let in_queue = || queue.ok_or("you are in no queue");
        let free_to_go = || require(!operating, || format!("you are still operating {place}"));
        match action.parts() {
            ("take_order", _) => {
                free_to_go()?;
                self.start_job(me, id, WaiterStep::Request, None, context);
                self.fixtures.request(me, self.plan.desk, Ask::Call(id));
            }
            ("go", [place]) => {
                free_to_go()?;
                let walk = self.set_off(me, self.place(place)?);
                self.start_job(me, id, WaiterStep::Walk(walk), Some(walk.seconds), context);
            }
            ("join_queue", [dispenser]) => {
                let dispenser = self.dispenser(dispenser)?;
                require(queue.is_none(), || "you are in a queue already".into())?;
                self.waiter_mut(me).queue = Some(dispenser);
                self.fixtures.request(me, dispenser, Ask::Join);
                context.succeed(id);
            }
            ("wait_turn", _) => {
                at(in_queue()?)?;
                self.start_job(me, id, WaiterStep::WaitTurn, None, context);
                self.offer_turn(me, context);
                if let (Some(first), false) = (self.first_at(place), self.waiters[&me].operating) {
                    self.tell(context, "queue", || format!("{me} queues behind {first}."));
                }
            }
            ("load", [customer]) => {
                let (customer, dispenser) = self.order_at(customer, Stage::Taken)?;
                at(dispenser)?;
                require(operating, || format!("it is not your turn at {dispenser}"))?;
                self.fixtures.request(me, dispenser, Ask::Occupy(id, customer));
            }
            ("leave_queue", _) => {
                let dispenser = in_queue()?;
                let idle = !operating || self.fixture(dispenser).slots.is_empty();
                require(idle, || format!("{dispenser} is still running"))?;
                self.leave_queue(me);
                context.set_percepts(me, "operating", []);
                self.tell_in_full(context, || format!("{me} leaves {dispenser}."));
                // The last product's auction ends before the operator looks for more work.
                self.cues.push_back(Cue::Answer(id));
            }
            ("pick_up", [customer]) => {
                let (customer, dispenser) = self.order_at(customer, Stage::Ready)?;
                at(dispenser)?;
                let skills = self.skills(me);
                require(waiter.hands.len() < skills.hands, || "your hands are full".into())?;
                let seconds = skills.pick_up_time;
                self.customers[&customer].stage = Stage::Carried;
                self.start_job(me, id, WaiterStep::PickUp(customer), Some(seconds), context);
            }
            ("hand_over", [customer]) => {
                let held = customer.as_atom().filter(|name| waiter.hands.contains(name));
                let held = held.ok_or_else(|| format!("you hold nothing for `{customer}`"))?;
                at(self.plan.counter)?;
                let seconds = self.skills(me).hand_over_time;
                self.start_job(me, id, WaiterStep::HandOver(held), Some(seconds), context);
            }
            _ => return Err(format!("a waiter cannot do `{}`", action.term)),
        }
        Ok(())
    }

    fn first_at(&self, place: Symbol) -> Option<Symbol> {
        self.fixture(place).line.front().copied()
    }

    fn set_off(&mut self, me: Symbol, to: Symbol) -> Walk {
        let from = std::mem::replace(&mut self.waiter_mut(me).place, to);
        Walk { from, start: self.second, seconds: self.plan.walk_time(self.skills(me), from, to) }
    }

    fn start_job(
        &mut self,
        me: Symbol,
        action: ActionId,
        step: WaiterStep,
        seconds: Option<u64>,
        context: &mut Context,
    ) {
        let ends = seconds.map(|seconds| self.second + seconds);
        self.waiter_mut(me).job = Some(Job { action, step, ends });
        match ends {
            Some(ends) if ends == self.second => self.finish_job(me, context),
            Some(ends) => alarm(context, ends, fact("job", [me])),
            None => {}
        }
    }

    pub(super) fn finish_job(&mut self, me: Symbol, context: &mut Context) {
        let Some(Job { action, step, .. }) = self.waiter_mut(me).job.take() else { return };
        match step {
            WaiterStep::Approach(_, customer) => {
                let seconds = self.skills(me).order_time;
                return self.start_job(
                    me,
                    action,
                    WaiterStep::TakeOrder(customer),
                    Some(seconds),
                    context,
                );
            }
            WaiterStep::TakeOrder(customer) => {
                return self.note_order(action, me, customer, context);
            }
            WaiterStep::PickUp(customer) => {
                self.waiter_mut(me).hands.push(customer);
                self.tell_in_full(context, || format!("{me} picks up the order of {customer}."));
            }
            WaiterStep::HandOver(customer) => {
                self.waiter_mut(me).hands.retain(|held| *held != customer);
                self.serve(me, customer, context);
            }
            WaiterStep::Walk(_) | WaiterStep::Request | WaiterStep::WaitTurn => {}
        }
        context.succeed(action);
    }

    pub(super) fn stop_waiting(&mut self, action: &Action) {
        let job = self.waiters.get(&action.agent).and_then(|waiter| waiter.job);
        if job.is_some_and(|job| job.action == action.id && job.ends.is_none()) {
            self.waiter_mut(action.agent).job = None;
        }
    }

    /// Waiters see whether anybody is in the line at the desk.
    pub(super) fn show_line(&mut self, first: Option<Symbol>, context: &mut Context) {
        if std::mem::replace(&mut self.line_shown, first.is_some()) != first.is_some() {
            let percept = first.map(|_| Term::atom("orders_waiting"));
            for waiter in self.waiters.keys() {
                context.set_percepts(*waiter, "orders_waiting", percept.clone());
            }
        }
    }

    /// The desk has given the waiter the next customer, or another waiter got the last one.
    pub(super) fn attend(
        &mut self,
        action: ActionId,
        me: Symbol,
        customer: Option<Symbol>,
        context: &mut Context,
    ) {
        let Some(customer) = customer else {
            self.waiter_mut(me).job = None;
            return context.succeed_with(action, fact("take_order", ["none".into()]));
        };
        let walk = self.set_off(me, self.plan.desk);
        self.start_job(
            me,
            action,
            WaiterStep::Approach(walk, customer),
            Some(walk.seconds),
            context,
        );
    }

    fn note_order(&mut self, action: ActionId, me: Symbol, name: Symbol, context: &mut Context) {
        let Some(customer) = self.customers.get_mut(&name) else {
            return context.succeed_with(action, fact("take_order", ["none".into()]));
        };
        (customer.stage, customer.owner) = (Stage::Taken, Some(me));
        let product = self.plan.machines[&customer.dispenser].product;
        self.waiter_mut(me).record.orders += 1;
        self.tell(context, "order", || format!("{me} takes the order of {name}: {product}."));
        let order = Term::compound("take_order", [fact("order", [product, name])]);
        self.cues.push_back(Cue::Order(action, order));
    }

    /// A waiter that waits for its turn gets it when it is the first in the line.
    pub(super) fn offer_turn(&mut self, me: Symbol, context: &mut Context) {
        let waiter = &self.waiters[&me];
        let place = waiter.place;
        if matches!(waiter.step(), Some(WaiterStep::WaitTurn)) && self.first_at(place) == Some(me) {
            self.waiter_mut(me).operating = true;
            context.set_percept(me, fact("operating", [place]));
            self.tell_in_full(context, || format!("{me} operates {place}."));
            self.finish_job(me, context);
        }
    }

    pub(super) fn leave_queue(&mut self, me: Symbol) {
        let Some(dispenser) = self.waiters.get(&me).and_then(|waiter| waiter.queue) else { return };
        let waiter = self.waiter_mut(me);
        (waiter.queue, waiter.operating) = (None, false);
        self.fixtures.request(me, dispenser, Ask::Leave);
    }

    pub(super) fn start_product(&mut self, me: Symbol, name: Symbol, context: &mut Context) {
        let Some(customer) = self.customers.get_mut(&name) else { return };
        let dispenser = customer.dispenser;
        let ready = self.second + self.plan.machines[&dispenser].use_time;
        customer.stage = Stage::Loaded { by: me, ready };
        alarm(context, ready, fact("product", [name]));
        self.tell_in_full(context, || format!("{me} loads {dispenser} for {name}."));
        let loaded = self.fixture(dispenser).slots.len();
        if loaded == self.plan.machines[&dispenser].capacity && loaded > 2 {
            self.tell(context, "batch", || format!("{me} has {loaded} orders on at {dispenser}."));
        }
    }

    pub(super) fn finish_product(&mut self, name: Symbol, context: &mut Context) {
        let Some(customer) = self.customers.get_mut(&name) else { return };
        let Stage::Loaded { by, .. } = customer.stage else { return };
        customer.stage = Stage::Ready;
        let (dispenser, owner) = (customer.dispenser, customer.owner);
        self.fixtures.request(by, dispenser, Ask::Vacate(name));
        self.count_task(by, owner);
        self.waiter_mut(by).record.uses += 1;
        self.tell_in_full(context, || format!("{dispenser} has made the order of {name}."));
        self.cues.push_back(Cue::Ready(by, name));
    }
}
