//! The grid as agents perceive it, and as it is drawn.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::settings::group_of;
use super::terrain::Cell;
use super::{Changed, Grid, Pile};
use crate::environment::scene::{Colour, Object, Scene, Shape};
use crate::environment::space::{Motion, Point, Space};
use crate::environment::{Audience, Context};
use crate::{Symbol, Term};

fn counts(name: &str, pile: &Pile) -> impl Iterator<Item = Term> {
    pile.iter().map(move |(kind, count)| Term::compound(name, [(*kind).into(), (*count).into()]))
}

impl Grid {
    pub(super) fn is_visible(&self, from: Cell, to: Cell) -> bool {
        !self.settings.opaque_walls || self.terrain.is_clear(from, to)
    }

    pub(super) fn show_stock(&self, context: &mut Context) {
        let stored = self.stored.iter().map(|((place, kind), count)| {
            Term::compound("stored", [(*place).into(), (*kind).into(), (*count).into()])
        });
        context.set_percepts(Audience::All, "stored", stored);
        context.set_percepts(Audience::All, "remaining", counts("remaining", &self.remaining));
    }

    /// Updates the percepts of only those agents that could see a change.
    pub(super) fn show_surroundings(&self, changed: &Changed, context: &mut Context) {
        let rows = changed.iter().flat_map(|cell| self.terrain.around(*cell, self.settings.view));
        let witnesses: BTreeSet<Cell> =
            rows.flat_map(|row| self.occupants.range(row)).map(|(cell, _)| *cell).collect();
        for here in witnesses {
            self.occupants[&here].iter().for_each(|agent| self.show_to(*agent, here, context));
        }
    }

    fn show_to(&self, me: Symbol, here: Cell, context: &mut Context) {
        let rows = || self.terrain.around(here, self.settings.view);
        let seen = |cell: &Cell| self.is_visible(here, *cell);
        let piles = rows().flat_map(|row| self.items.range(row)).filter(|(cell, _)| seen(cell));
        let items = piles
            .flat_map(|(cell, pile)| pile.keys().map(|kind| cell.fact("item", [(*kind).into()])));
        let crowds =
            rows().flat_map(|row| self.occupants.range(row)).filter(|(cell, _)| seen(cell));
        let others = crowds.flat_map(|(cell, agents)| {
            let others = agents.iter().filter(|agent| **agent != me);
            others.map(|agent| cell.fact("agent", [(*agent).into()]))
        });
        let walls = rows().flat_map(|row| self.terrain.walls.range(row)).filter(|cell| seen(cell));
        context.set_percept(me, here.fact("at", []));
        context.set_percepts(me, "carrying", counts("carrying", &self.bodies[&me].load));
        context.set_percepts(me, "item", items);
        context.set_percepts(me, "agent", others);
        context.set_percepts(me, "wall", walls.map(|cell| cell.fact("wall", [])));
    }

    pub(super) fn draw(&self) -> Scene {
        let mut space = Space::default();
        let far = Point::new(self.terrain.width.into(), self.terrain.height.into());
        space.add_room("grid", Point::default(), far);
        let mut scene = Scene::new(&space);
        let id = |what: &str, Cell { x, y }: Cell| Symbol::new(&format!("{what}@{x},{y}"));
        for &cell in &self.terrain.walls {
            let wall = Object::new("wall", Shape::Box).size(1.0, 1.0, 0.8).colour(Colour::Solid);
            scene.put(id("wall", cell), wall.at(cell.centre()));
        }
        for (&cell, name) in self.places.iter() {
            let place = Object::new("place", Shape::Tile).colour(Colour::Good).label(name.as_str());
            scene.put(id("place", cell), place.at(cell.centre()));
        }
        for (&cell, pile) in &self.items {
            for (kind, count) in pile {
                scene.put(id(kind.as_str(), cell), self.item(*kind, *count).at(cell.centre()));
            }
        }
        let mut groups = IndexSet::new();
        for (&agent, body) in &self.bodies {
            let (index, _) = groups.insert_full(group_of(agent));
            let figure = Object::new(group_of(agent), Shape::Person).size(0.6, 0.6, 1.2);
            let figure = figure.colour(Colour::Group(index as u8)).label(agent.as_str());
            let figure = match body.last_move {
                Some((from, time)) => {
                    let path = vec![from.centre(), body.cell.centre()];
                    figure.moving(Motion::new(path, time, self.turns.action_time()))
                }
                None => figure.at(body.cell.centre()),
            };
            scene.put(agent, figure);
            for (kind, count) in &body.load {
                scene.put(&*format!("{kind}@{agent}"), self.item(*kind, *count).carried_by(agent));
            }
        }
        scene
    }

    fn item(&self, kind: Symbol, count: usize) -> Object {
        let colour = match self.remaining.keys().position(|known| *known == kind) {
            None | Some(0) => Colour::Accent,
            Some(index) => Colour::Group(index as u8),
        };
        let item = Object::new(kind.as_str(), Shape::Sphere).size(0.45, 0.45, 0.45).colour(colour);
        if count > 1 { item.label(count.to_string()) } else { item }
    }
}
