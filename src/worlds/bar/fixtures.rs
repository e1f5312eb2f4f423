//! The things that people compete for, as ION elements: the desk, the dispensers and the seats.
//!
//! Each receives all of a round's requests together and decides who gets what.

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use crate::Symbol;
use crate::environment::ActionId;
use crate::environment::ion::{Elements, Handler, Request, Scope};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Fixture {
    /// The queue here, in arrival order. The first at a dispenser is its operator.
    pub line: im::Vector<Symbol>,
    /// Whose product a dispenser is making, or who has a seat, each with the slot that it takes.
    pub slots: Vec<(usize, Symbol)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Ask {
    Join,
    Leave,
    /// Removes the first in the line.
    Call(ActionId),
    /// Takes a slot on behalf of a customer.
    Occupy(ActionId, Symbol),
    Vacate(Symbol),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum News {
    /// The line has a new head, or is now empty.
    First(Option<Symbol>),
    Called {
        action: ActionId,
        waiter: Symbol,
        customer: Option<Symbol>,
    },
    Occupied {
        action: ActionId,
        by: Symbol,
        customer: Symbol,
    },
    Refused(ActionId, String),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Rule {
    /// First come, first served.
    Line,
    /// A fixed number of slots, open to anybody or only to the first in the line.
    Slots { count: usize, exclusive: bool },
}

impl Handler for Rule {
    type State = Fixture;
    type Request = Ask;
    type Event = News;

    fn accepts(&self, ask: &Ask) -> bool {
        matches!(ask, Ask::Occupy(..) | Ask::Vacate(_)) == matches!(self, Rule::Slots { .. })
    }

    fn on_requests(&self, state: &mut Fixture, requests: &[Request<Ask>], scope: &mut Scope<Self>) {
        match *self {
            Rule::Line => state.keep_line(requests, scope),
            Rule::Slots { count, exclusive } => state.share(count, exclusive, requests, scope),
        }
    }
}

impl Fixture {
    fn keep_line(&mut self, requests: &[Request<Ask>], scope: &mut Scope<Rule>) {
        let first = self.line.front().copied();
        for Request { from, body, .. } in requests {
            if matches!(body, Ask::Join) {
                self.line.push_back(*from);
            } else if matches!(body, Ask::Leave)
                && let Some(rank) = self.line.index_of(from)
            {
                self.line.remove(rank);
            }
        }
        for Request { from, body, .. } in requests {
            if let Ask::Call(action) = *body {
                scope.raise(News::Called {
                    action,
                    waiter: *from,
                    customer: self.line.pop_front(),
                });
            }
        }
        if self.line.front().copied() != first {
            scope.raise(News::First(self.line.front().copied()));
        }
    }

    fn share(
        &mut self,
        count: usize,
        exclusive: bool,
        requests: &[Request<Ask>],
        scope: &mut Scope<Rule>,
    ) {
        // A slot that is released in this round can be taken in the same round.
        for request in requests {
            if let Ask::Vacate(customer) = request.body {
                self.slots.retain(|(_, holder)| *holder != customer);
            }
        }
        let me = scope.me();
        for request in requests {
            let Ask::Occupy(action, customer) = request.body else { continue };
            if exclusive && self.line.front() != Some(&request.from) {
                scope.raise(News::Refused(action, format!("it is not your turn at {me}")));
            } else if self.holders().any(|holder| holder == customer) {
                scope.raise(News::Refused(action, format!("{me} has {customer} already")));
            } else if self.slots.len() >= count {
                scope.raise(News::Refused(action, format!("{me} is full")));
            } else {
                let gap = self.slots.iter().enumerate().position(|(at, (slot, _))| at != *slot);
                let slot = gap.unwrap_or(self.slots.len());
                self.slots.insert(slot, (slot, customer));
                scope.raise(News::Occupied { action, by: request.from, customer });
            }
        }
    }

    pub(super) fn holders(&self) -> impl Iterator<Item = Symbol> {
        self.slots.iter().map(|(_, holder)| *holder)
    }
}

pub(super) fn install(plan: &Plan) -> Elements<Rule> {
    let mut fixtures = Elements::default();
    for place in plan.positions.keys() {
        fixtures.add(*place, Fixture::default());
        fixtures.set_handler(*place, "line", Rule::Line);
    }
    let dispensers = plan.machines.iter().map(|(name, machine)| (*name, machine.capacity, true));
    let seating = plan.seating.iter().map(|(name, seats)| (*name, *seats, false));
    for (place, count, exclusive) in dispensers.chain(seating) {
        fixtures.set_handler(place, "slots", Rule::Slots { count, exclusive });
    }
    fixtures
}
