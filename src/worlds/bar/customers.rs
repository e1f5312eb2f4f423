//! A customer's visit: coming in, ordering, being served, sitting and going home.

use super::fixtures::Ask;
use super::{Bar, Cue, Refusal, alarm, fact};
use crate::environment::{Action, ActionId, Context};
use crate::{Diagnostic, Symbol, Term};

pub(super) const ACTIONS: [&str; 4] = ["order/1", "sit/1", "consume/0", "go_home/0"];

#[derive(Clone)]
pub(super) struct Customer {
    /// Its position in the plan's list of visits.
    pub index: usize,
    pub stage: Stage,
    /// Where its product comes from.
    pub dispenser: Symbol,
    /// The waiter who took its order.
    pub owner: Option<Symbol>,
    /// The place that it has taken, and when.
    pub seat: Option<(Symbol, u64)>,
    /// The `order` or `consume` that it waits on.
    pub pending: Option<ActionId>,
}

/// How far a customer's order has got.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Arrived,
    InLine,
    Taken,
    Loaded { by: Symbol, ready: u64 },
    Ready,
    Carried,
    Served,
}

impl Bar {
    /// Admits the customers whose arrival time has passed.
    pub(super) fn open_door(&mut self, context: &mut Context) {
        while let Some(visit) = self.plan.visits.get(self.totals.arrived) {
            if visit.arrival > self.second {
                return alarm(context, visit.arrival, Term::atom("door"));
            }
            let (index, dispenser) = (self.totals.arrived, visit.dispenser);
            let (owner, seat, pending) = Default::default();
            let customer =
                Customer { index, stage: Stage::Arrived, dispenser, owner, seat, pending };
            self.customers.insert(visit.customer, customer);
            let product = self.plan.machines[&dispenser].product;
            context.add_percept(visit.customer, fact("wants", [product]));
            self.totals.arrived += 1;
        }
    }

    pub(super) fn visit(&mut self, action: &Action, context: &mut Context) -> Result<(), Refusal> {
        let me = action.agent;
        let customer = self.customers.get_mut(&me).ok_or("you are not a customer in the bar")?;
        match (action.parts(), customer.stage) {
            (("order", [product]), Stage::Arrived) => {
                let mut machines = self.plan.machines.iter();
                let supplier = machines.find(|(_, m)| Some(m.product) == product.as_atom());
                customer.dispenser = *supplier.ok_or(format!("the bar has no `{product}`"))?.0;
                (customer.stage, customer.pending) = (Stage::InLine, Some(action.id));
                self.fixtures.request(me, self.plan.desk, Ask::Join);
            }
            (("order", _), _) => return Err("you have ordered already".into()),
            (("go_home", _), Stage::Arrived | Stage::Served) => {
                self.send_home(me);
                context.set_percepts(me, "seated", []);
                self.tell_in_full(context, || format!("{me} goes home."));
                context.succeed(action);
            }
            (_, Stage::Served) if customer.pending.is_some() => return Err("you are busy".into()),
            (("sit", [place]), Stage::Served) => {
                let mut places = self.plan.seating.iter().map(|(place, _)| *place);
                let seating = places.find(|seating| Some(*seating) == place.as_atom());
                let seating = seating.ok_or_else(|| format!("`{place}` is not a place to sit"))?;
                if let Some((taken, _)) = customer.seat {
                    return Err(format!("you are at {taken} already"));
                }
                self.fixtures.request(me, seating, Ask::Occupy(action.id, me));
            }
            (("consume", _), Stage::Served) => {
                customer.pending = Some(action.id);
                let stay = self.plan.visits[customer.index].stay;
                alarm(context, self.second + stay, fact("stay", [me]));
            }
            _ => return Err("you have not been served yet".into()),
        }
        Ok(())
    }

    /// The customer and the dispenser of an order that must be at this stage.
    pub(super) fn order_at(&self, name: &Term, stage: Stage) -> Result<(Symbol, Symbol), Refusal> {
        let found = name.as_atom().and_then(|name| Some((name, self.customers.get(&name)?)));
        match found {
            Some((name, customer)) if customer.stage == stage => Ok((name, customer.dispenser)),
            _ if stage == Stage::Ready => Err(format!("nothing is ready for `{name}`")),
            _ => Err(format!("there is nothing to make for `{name}`")),
        }
    }

    pub(super) fn serve(&mut self, waiter: Symbol, name: Symbol, context: &mut Context) {
        let Some(customer) = self.customers.get_mut(&name) else { return };
        customer.stage = Stage::Served;
        self.cues.extend(customer.pending.take().map(Cue::Answer));
        let waited = self.second - self.plan.visits[customer.index].arrival;
        let owner = customer.owner;
        context.set_percepts(name, "wants", []);
        self.count_task(waiter, owner);
        self.waiter_mut(waiter).record.gives += 1;
        self.totals.count_service(self.second, waited);
        self.tell(context, "served", || format!("{waiter} serves {name}."));
        self.tell_progress(context);
    }

    pub(super) fn seat(
        &mut self,
        me: Symbol,
        place: Symbol,
        context: &mut Context,
    ) -> Result<(), Diagnostic> {
        let Some(customer) = self.customers.get_mut(&me).filter(|it| it.seat.is_none()) else {
            // It went home or took another seat in the same round.
            self.fixtures.request(me, place, Ask::Vacate(me));
            return Ok(());
        };
        customer.seat = Some((place, self.second));
        self.ontology.relate("sits_at", me, place)?;
        context.set_percept(me, fact("seated", [place]));
        let friend = self.friends_at(me, place).next();
        self.totals.count_seat(self.plan.distance(self.plan.counter, place), friend.is_some());
        self.tell_in_full(context, || format!("{me} takes a place at {place}."));
        if let Some(friend) = friend {
            self.tell(context, "company", || format!("{me} joins a friend, {friend}, at {place}."));
        }
        Ok(())
    }

    /// A customer's friends at a table. Standing at the bar does not count as company.
    pub(super) fn friends_at(&self, me: Symbol, place: Symbol) -> impl Iterator<Item = Symbol> {
        let (friend, is_table) = (Symbol::new("friend"), self.ontology.is_a(place, "table"));
        let others = self.fixture(place).holders();
        others.filter(move |other| is_table && self.ontology.are_related(friend, me, *other))
    }

    pub(super) fn finish_stay(&mut self, me: Symbol, context: &mut Context) {
        if let Some(action) = self.customers.get_mut(&me).and_then(|it| it.pending.take()) {
            context.succeed(action);
        }
    }

    /// An order that has been taken is still made and served, even if its customer is gone.
    pub(super) fn send_home(&mut self, me: Symbol) {
        let Some(customer) = self.customers.get(&me) else { return };
        if let Some((place, _)) = customer.seat {
            self.ontology.unrelate("sits_at", me, place);
            self.fixtures.request(me, place, Ask::Vacate(me));
        }
        if matches!(customer.stage, Stage::Arrived | Stage::Served) {
            self.customers.remove(&me);
        }
    }
}
