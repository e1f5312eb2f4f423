//! The grid as agents perceive it, and as it is drawn.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use smallvec::SmallVec;

use super::terrain::Cell;
use super::{Grid, Pile};
use crate::environment::scene::{Colour, Object, Scene, Shape};
use crate::environment::space::{Motion, Point, Space};
use crate::environment::spatial::group_of;
use crate::environment::{Audience, Context};
use crate::{Symbol, Term};

/// The values of a grid with more cells than this are not drawn.
const MOST_TILES: usize = 90_000;

fn counts(name: &str, pile: &Pile) -> impl Iterator<Item = Term> {
    pile.iter().map(move |(kind, count)| Term::compound(name, [(*kind).into(), (*count).into()]))
}

impl Grid {
    #[inline(always)]
    pub(super) fn is_visible(&self, from: Cell, to: Cell) -> bool {
        !self.settings.opaque_walls || self.terrain.is_clear(from, to)
    }

    pub(super) fn show_stock(&self, context: &mut Context) {
        let stored = self.stored.iter().map(|((place, kind), count)| {
            Term::compound("stored", [(*place).into(), (*kind).into(), (*count).into()])
        });
        self.show(Audience::All, "stored", stored, context);
        self.show(Audience::All, "remaining", counts("remaining", &self.remaining), context);
    }

    fn show(
        &self,
        to: Audience,
        name: &str,
        percepts: impl IntoIterator<Item = Term>,
        context: &mut Context,
    ) {
        if self.settings.shows(name) {
            context.set_percepts(to, name, percepts);
        }
    }

    /// How far away a change can alter what a body perceives.
    fn view(&self) -> u32 {
        let sees = ["item", "agent", "wall"].iter().any(|name| self.settings.shows(name));
        if sees { self.settings.view } else { 0 }
    }

    pub(super) fn names_at(&self, cell: Cell) -> impl Iterator<Item = Symbol> {
        self.bodies.occupants(self.terrain.index(cell)).map(|it| self.bodies.entry(it).0)
    }

    fn sorted_names_at(&self, cell: Cell) -> SmallVec<[Symbol; 4]> {
        let mut names = SmallVec::from_iter(self.names_at(cell));
        names.sort_unstable();
        names
    }

    /// Updates the percepts of only those agents that could see a change.
    pub(super) fn show_surroundings(&self, changed: &BTreeSet<Cell>, context: &mut Context) {
        let (view, mut witnesses) = (self.view(), BTreeSet::new());
        for &cell in changed {
            self.visit_crowds(cell, view, |cell| witnesses.extend([cell]));
        }
        for here in witnesses {
            for agent in self.sorted_names_at(here) {
                self.show_to(agent, here, view, context);
            }
        }
    }

    fn show_to(&self, me: Symbol, here: Cell, view: u32, context: &mut Context) {
        let rows = || self.terrain.around(here, view);
        let seen = |cell: &Cell| self.is_visible(here, *cell);
        let piles = rows().flat_map(|row| self.items.range(row)).filter(|(cell, _)| seen(cell));
        let items = piles
            .flat_map(|(cell, pile)| pile.keys().map(|kind| cell.fact("item", [(*kind).into()])));
        let mut crowds = Vec::new();
        self.visit_crowds(here, view, |cell| crowds.push(cell));
        let others = crowds.into_iter().filter(seen).flat_map(|cell| {
            let others = self.sorted_names_at(cell).into_iter().filter(|agent| *agent != me);
            others.map(move |agent| cell.fact("agent", [agent.into()]))
        });
        let walls = rows().flat_map(|row| self.terrain.walls.range(row)).filter(|cell| seen(cell));
        self.show(me.into(), "at", [here.fact("at", [])], context);
        self.show(me.into(), "carrying", counts("carrying", &self.bodies[&me].load), context);
        self.show(me.into(), "item", items, context);
        self.show(me.into(), "agent", others, context);
        self.show(me.into(), "wall", walls.map(|cell| cell.fact("wall", [])), context);
    }

    /// A tile in each cell that holds some of a value. Its area shows how much, in quarters.
    fn draw_layers(&self, scene: &mut Scene) {
        for (number, layer) in self.layers.iter().enumerate() {
            let full =
                layer.max.unwrap_or_else(|| layer.values.iter().copied().fold(0.0, f64::max));
            let colour = [Colour::Good, Colour::Accent, Colour::Bad][number % 3];
            for (index, value) in (0..).zip(layer.values.iter()) {
                let quarters = (value / full * 4.0).floor().min(4.0);
                if full > 0.0 && quarters >= 1.0 {
                    let (cell, side) = (self.terrain.cell_at(index), (quarters / 4.0).sqrt());
                    let tile = Object::new(layer.name.as_str(), Shape::Tile).size(side, side, 0.0);
                    let id = format!("{}@{},{}", layer.name, cell.x, cell.y);
                    scene.put(&*id, tile.colour(colour).at(cell.centre()));
                }
            }
        }
    }

    pub(super) fn draw(&self) -> Scene {
        let mut space = Space::default();
        let far = Point::new(self.terrain.width.into(), self.terrain.height.into());
        space.add_room("grid", Point::default(), far);
        let mut scene = Scene::new(&space);
        let id = |what: &str, Cell { x, y }: Cell| Symbol::new(&format!("{what}@{x},{y}"));
        if self.terrain.area() <= MOST_TILES {
            self.draw_layers(&mut scene);
        }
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
        for (agent, body) in self.bodies.by_name() {
            let group = group_of(agent.as_str());
            let (index, _) = groups.insert_full(group);
            let figure = Object::new(group, Shape::Person).size(0.6, 0.6, 1.2);
            let figure = figure.colour(Colour::Group(index as u8)).label(agent.as_str());
            // A step across the edge of a torus is not drawn as a walk over the whole map.
            let is_short = |(from, _): &(Cell, _)| {
                from.x.abs_diff(body.cell.x).max(from.y.abs_diff(body.cell.y)) == 1
            };
            let figure = match body.last_move.filter(is_short) {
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
