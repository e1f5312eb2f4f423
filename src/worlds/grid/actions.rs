//! What the actions do.

use std::time::Duration;

use super::terrain::Cell;
use super::{Body, Grid, Pile};
use crate::environment::{Action, Context};
use crate::{Symbol, Term};

/// Takes one item that fits the action's argument, if it has one.
fn take(pile: &mut Pile, wanted: &[Term]) -> Option<Symbol> {
    let fits = |kind: &Symbol| wanted.iter().all(|w| w.is_variable() || *w == Term::from(*kind));
    let (&kind, count) = pile.iter_mut().find(|(kind, _)| fits(kind))?;
    *count -= 1;
    if *count == 0 {
        pile.remove(&kind);
    }
    Some(kind)
}

fn described(wanted: &[Term]) -> String {
    let kind = wanted.first().filter(|kind| !kind.is_variable());
    kind.map_or("nothing".to_owned(), |kind| format!("no {kind}"))
}

impl Grid {
    pub(super) fn perform_all(&mut self, actions: &[Action], context: &mut Context) {
        let stored = self.stored.clone();
        for action in actions {
            match self.perform(action, context.now()) {
                Ok(Some(kind)) if !action.term.is_ground() => {
                    context.succeed_with(action, Term::compound(action.parts().0, [kind.into()]));
                }
                Ok(_) => context.succeed(action),
                Err(reason) => {
                    self.failures += 1;
                    context.fail(action, reason);
                }
            }
        }
        if !stored.ptr_eq(&self.stored) {
            self.show_stock(context);
        }
    }

    /// Returns the kind of the item that was handled, if any.
    fn perform(&mut self, action: &Action, now: Duration) -> Result<Option<Symbol>, String> {
        let (agent, here) = (action.agent, self.bodies[&action.agent].cell);
        let next = match action.parts() {
            ("pick", wanted) => return self.pick(agent, wanted).map(Some),
            ("drop", wanted) => return self.drop(agent, wanted).map(Some),
            ("move", [direction]) => {
                let wanted = direction.as_atom().map(Symbol::as_str);
                let next = self.terrain.neighbours(here).find(|(name, _)| wanted == Some(name));
                let rest = if self.terrain.diagonals { ", or one such as northeast" } else { "" };
                next.ok_or_else(|| {
                    format!("`{direction}` is not north, east, south or west{rest}")
                })?
                .1
            }
            ("move_towards", [x, y]) => {
                self.next_towards(agent, self.terrain.wrapped(Cell::from_terms(x, y)?))?
            }
            _ => here,
        };
        if next == here {
            return Ok(None);
        }
        let body = self.step_onto(agent, here, next)?;
        body.last_move = Some((here, now));
        if body.route.pop() != Some(next) {
            body.route.clear();
        }
        Ok(None)
    }

    /// Recomputes the path only for a new goal, or when somebody is in the way.
    fn next_towards(&mut self, agent: Symbol, goal: Cell) -> Result<Cell, String> {
        let Body { cell: here, ref route, .. } = self.bodies[&agent];
        if route.first() != Some(&goal) || route.last().is_some_and(|next| self.is_taken(*next)) {
            let in_the_way = |cell: Cell| cell != goal && self.is_taken(cell);
            let round_others = self.terrain.path(here, goal, in_the_way);
            let path = round_others.or_else(|| self.terrain.path(here, goal, |_| false));
            let path = path.ok_or_else(|| format!("there is no way from {here} to {goal}"))?;
            self.bodies[&agent].route = path.into_iter().rev().map(|(_, cell)| cell).collect();
        }
        Ok(self.bodies[&agent].route.last().copied().unwrap_or(here))
    }

    fn pick(&mut self, agent: Symbol, wanted: &[Term]) -> Result<Symbol, String> {
        let body = &mut self.bodies[&agent];
        if body.load.values().sum::<usize>() >= self.settings.capacity as usize {
            return Err(format!("`{agent}` cannot carry any more"));
        }
        let cell = body.cell;
        let kind = self.items.get_mut(&cell).and_then(|pile| take(pile, wanted));
        let kind = kind.ok_or_else(|| format!("there is {} at {cell}", described(wanted)))?;
        if self.items[&cell].is_empty() {
            self.items.remove(&cell);
        }
        *body.load.entry(kind).or_default() += 1;
        self.touch(cell);
        Ok(kind)
    }

    fn drop(&mut self, agent: Symbol, wanted: &[Term]) -> Result<Symbol, String> {
        let body = &mut self.bodies[&agent];
        let (cell, kind) = (body.cell, take(&mut body.load, wanted));
        let kind = kind.ok_or_else(|| format!("`{agent}` carries {}", described(wanted)))?;
        match self.places.get(&cell) {
            Some(place) => {
                *self.stored.entry((*place, kind)).or_default() += 1;
                self.remaining.entry(kind).and_modify(|count| *count -= 1);
            }
            None => self.lay(cell, kind, 1),
        }
        self.touch(cell);
        Ok(kind)
    }
}
