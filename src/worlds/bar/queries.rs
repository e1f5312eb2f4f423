//! Queries about the visible state of the bar.

use super::customers::Stage;
use super::{Bar, Refusal};
use crate::{Symbol, Term};

pub(super) const QUERIES: [&str; 6] = [
    "bar.clock/1",
    "bar.distance/3",
    "bar.queue/3",
    "bar.next_order/2",
    "bar.tasks/1",
    "bar.free_places/1",
];

impl Bar {
    pub(super) fn answer(&self, call: &Term, second: u64) -> Result<Vec<Term>, Refusal> {
        let Some(name) = call.functor() else { return Ok(Vec::new()) };
        let solution = |args: &[Term]| vec![Term::compound(name, args.iter().cloned())];
        Ok(match (name.as_str(), call.args()) {
            ("bar.clock", _) => solution(&[(second as f64).into()]),
            ("bar.distance", [from, to, _]) => {
                let metres = self.plan.distance(self.place(from)?, self.place(to)?);
                solution(&[from.clone(), to.clone(), metres.into()])
            }
            ("bar.queue", [dispenser, _, _]) => {
                let (running, waiting) = self.queue_at(self.dispenser(dispenser)?, second);
                solution(&[dispenser.clone(), (running as f64).into(), waiting.into()])
            }
            ("bar.next_order", _) => {
                let first = self.fixture(self.plan.desk).line.front();
                let order = first.and_then(|name| Some((*name, self.customers.get(name)?)));
                order.map_or_else(Vec::new, |(name, customer)| {
                    solution(&[self.plan.machines[&customer.dispenser].product.into(), name.into()])
                })
            }
            ("bar.tasks", _) => solution(&[self.totals.tasks_arisen.into()]),
            ("bar.free_places", _) => {
                let places = self.plan.seating.iter();
                let free =
                    places.filter(|(place, seats)| self.fixture(*place).slots.len() < *seats);
                solution(&[Term::list(free.map(|(place, _)| (*place).into()))])
            }
            _ => Vec::new(),
        })
    }

    /// The seconds for which a dispenser will still run, and the waiters who have yet to load it.
    fn queue_at(&self, dispenser: Symbol, second: u64) -> (u64, usize) {
        let fixture = self.fixture(dispenser);
        let ready = fixture.holders().filter_map(|name| match self.customers.get(&name)?.stage {
            Stage::Loaded { ready, .. } => Some(ready),
            _ => None,
        });
        let operating = fixture.line.front().is_some_and(|first| self.waiters[first].operating);
        let running = ready.max().map_or(0, |ready| ready.saturating_sub(second));
        (running, fixture.line.len() - usize::from(operating))
    }
}
