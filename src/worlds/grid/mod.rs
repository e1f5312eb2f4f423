//! The `grid` world: agents that walk among walls, and pick and drop items.

mod actions;
mod instant;
mod layers;
mod path;
mod percepts;
mod settings;
pub(super) mod stored;
mod terrain;
mod turns;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use im::OrdMap;

use super::bodies::Bodies;
use crate::diagnostic::Place;
use crate::environment::scene::Scene;
use crate::environment::spatial::SHARED_ACTIONS;
use crate::environment::{
    Audience, Context, Environment, Ontology, QueryError, Round, Setup, Vocabulary,
};
use crate::{Diagnostic, Random, Symbol, Term};
use layers::Layer;
pub(crate) use settings::PERCEPTS;
use settings::Settings;
use terrain::{Cell, Terrain};
use turns::Turns;

/// How many items there are of each kind.
type Pile = BTreeMap<Symbol, usize>;

#[derive(Clone)]
struct Body {
    cell: Cell,
    /// Where it last came from, and when.
    last_move: Option<(Cell, Duration)>,
    load: Pile,
    /// The rest of the path that `move_towards` last found, with its goal first.
    route: Vec<Cell>,
}

#[derive(Clone)]
pub(super) struct Grid {
    settings: Arc<Settings>,
    terrain: Arc<Terrain>,
    places: Arc<BTreeMap<Cell, Symbol>>,
    /// The `@` cells that nobody has started on yet.
    starts: im::Vector<Cell>,
    /// A body's bucket is the index of its cell.
    bodies: Bodies<Body>,
    layers: Vec<Layer>,
    /// The cells whose contents have changed since percepts were last given.
    changed: BTreeSet<Cell>,
    items: OrdMap<Cell, Pile>,
    /// By place and kind.
    stored: OrdMap<(Symbol, Symbol), usize>,
    /// The items that are lying about or being carried.
    remaining: Pile,
    turns: Turns,
    moves: u64,
    failures: u64,
    random: Random,
    ontology: Option<Ontology>,
    /// Where the project gives the size, for the error that the grid is full.
    place: Option<Place>,
}

impl Grid {
    /// For a cell that is on the map.
    #[inline(always)]
    fn is_occupied(&self, cell: Cell) -> bool {
        self.bodies.is_occupied(self.terrain.index(cell))
    }

    fn is_taken(&self, cell: Cell) -> bool {
        self.settings.collisions && self.is_occupied(cell)
    }

    fn touch(&mut self, cell: Cell) {
        if self.settings.percepts.as_ref().is_none_or(|chosen| !chosen.is_empty()) {
            self.changed.insert(cell);
        }
    }

    fn embody(&mut self, agent: Symbol, cell: Cell) {
        let body = Body { cell, last_move: None, load: Pile::new(), route: Vec::new() };
        self.bodies.insert(agent, body, self.terrain.index(cell));
        self.touch(cell);
    }

    /// Moves a body from `here` to another cell, if that is open.
    fn step_onto(&mut self, agent: Symbol, here: Cell, next: Cell) -> Result<&mut Body, String> {
        if !self.terrain.is_floor(next) {
            return Err(format!("there is no floor at {next}"));
        }
        if self.is_taken(next) {
            return Err(format!("another agent stands at {next}"));
        }
        self.touch(here);
        self.touch(next);
        self.moves += 1;
        let occupant = self.bodies.find(agent).expect("the agent has a body");
        let body = self.bodies.relocate(occupant, self.terrain.index(next));
        body.cell = next;
        Ok(body)
    }

    fn lay(&mut self, cell: Cell, kind: Symbol, count: usize) {
        *self.items.entry(cell).or_default().entry(kind).or_default() += count;
    }

    fn scatter(&mut self) -> Result<(), Diagnostic> {
        for (&kind, &count) in &Arc::clone(&self.settings).scatter {
            let empty =
                |cell: &Cell| !self.places.contains_key(cell) && !self.items.contains_key(cell);
            let mut free: Vec<Cell> = self.terrain.floor().filter(empty).collect();
            if free.len() < count as usize {
                let free = free.len();
                return Err(Diagnostic::error(format!(
                    "cannot `scatter` {count} of `{kind}` over {free} free cells"
                )));
            }
            for _ in 0..count {
                let cell = free.swap_remove(self.random.below(free.len()));
                self.lay(cell, kind, 1);
            }
            self.remaining.entry(kind).or_default();
        }
        Ok(())
    }

    /// The next `@`, or else a random cell.
    fn starting_cell(&mut self) -> Option<Cell> {
        while let Some(start) = self.starts.pop_front() {
            if !self.is_taken(start) {
                return Some(start);
            }
        }
        let (width, height) = (self.terrain.width as usize, self.terrain.height as usize);
        // Random sampling is quick unless the map is crowded.
        for _ in 0..100 {
            let (x, y) = (self.random.below(width) as i32, self.random.below(height) as i32);
            if self.terrain.is_floor(Cell { x, y }) && !self.is_taken(Cell { x, y }) {
                return Some(Cell { x, y });
            }
        }
        self.terrain.floor().find(|cell| !self.is_taken(*cell))
    }

    fn admit(&mut self, agent: Symbol) -> Result<(), Diagnostic> {
        let cell = self.starting_cell().ok_or_else(|| {
            Diagnostic::error(format!("the grid has no free cell for `{agent}`")).at(self.place)
        })?;
        self.embody(agent, cell);
        Ok(())
    }

    /// What a departing agent carried stays where it stood.
    fn dismiss(&mut self, agent: Symbol) {
        let Some(Body { cell, load, .. }) = self.bodies.remove(agent) else { return };
        self.touch(cell);
        load.into_iter().for_each(|(kind, count)| self.lay(cell, kind, count));
    }
}

impl Environment for Grid {
    fn new(setup: &Setup) -> Result<Grid, Diagnostic> {
        let settings = Settings::read(setup)?;
        let layout = settings.layout(setup)?;
        let layers = settings.cells.iter().map(|(name, layer)| {
            let random = &mut setup.random(&format!("cells {name}"));
            layer.build(*name, &layout.terrain, setup.has_steps, random)
        });
        let mut grid = Grid {
            layers: layers.collect::<Result<_, _>>()?,
            place: setup.places.get("size").copied().or(setup.place),
            ontology: settings.ontology.as_ref().map(|file| setup.ontology(file)).transpose()?,
            turns: Turns::new(&settings),
            settings: Arc::new(settings),
            terrain: Arc::new(layout.terrain),
            places: Arc::new(layout.places),
            starts: layout.starts.into(),
            bodies: Bodies::new(),
            changed: BTreeSet::new(),
            items: OrdMap::new(),
            stored: OrdMap::new(),
            remaining: Pile::new(),
            moves: 0,
            failures: 0,
            random: setup.random("grid"),
        };
        layout.items.into_iter().for_each(|(cell, kind)| grid.lay(cell, kind, 1));
        grid.scatter()?;
        for (kind, count) in grid.items.values().flatten() {
            *grid.remaining.entry(*kind).or_default() += count;
        }
        Ok(grid)
    }

    fn vocabulary(setup: &Setup) -> Result<Vocabulary, Diagnostic> {
        let settings = Settings::read(setup)?;
        let shown = PERCEPTS.iter().filter(|(name, _)| settings.shows(name));
        let percepts = shown.map(|(name, arity)| format!("{name}/{arity}"));
        let timed = ["move/1", "move_towards/2", "pick/0", "pick/1", "drop/0", "drop/1", "skip/0"];
        Ok(Vocabulary::default()
            .percepts(percepts.chain(["step/1".to_owned()]))
            .actions(timed.into_iter().chain(SHARED_ACTIONS).chain(instant::ACTIONS))
            .queries(["grid.path/5", "grid.distance/5"]))
    }

    fn start(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        if self.settings.shows("grid_size") {
            let size = [self.terrain.width.into(), self.terrain.height.into()];
            context.add_percept(Audience::All, Term::compound("grid_size", size));
        }
        for (cell, name) in self.places.iter().filter(|_| self.settings.shows("place")) {
            context.add_percept(Audience::All, cell.fact("place", [(*name).into()]));
        }
        self.show_stock(context);
        self.turns.show_step(context);
        Ok(())
    }

    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic> {
        if let Some(ontology) = &mut self.ontology {
            ontology.follow_agents(round)?;
        }
        round.left.iter().for_each(|agent| self.dismiss(*agent));
        for &agent in &round.joined {
            // An agent that was hatched has its body already.
            if !self.bodies.contains(agent) && self.settings.has_body(agent) {
                self.admit(agent)?;
            }
        }
        let mut due = self.turns.finish(round, context);
        // Agents that compete for a cell or an item are served in random order, not in project
        // order.
        due.sort_by_key(|action| action.agent);
        self.random.shuffle(&mut due);
        self.perform_all(&due, context);
        for action in &round.actions {
            match self.bodies.contains(action.agent) {
                true => self.turns.enqueue(action.clone()),
                false => {
                    context.fail(action, format!("`{}` has no body on the grid", action.agent))
                }
            }
        }
        self.turns.begin(round, self.bodies.len(), context);
        let changed = std::mem::take(&mut self.changed);
        self.show_surroundings(&changed, context);
        Ok(())
    }

    fn query(&self, _: Symbol, call: &Term, _: Duration) -> Result<Vec<Term>, QueryError> {
        let (Some(name), [x, y, to_x, to_y, _]) = (call.functor(), call.args()) else {
            return Ok(Vec::new());
        };
        let (from, to) = (Cell::from_terms(x, y)?, Cell::from_terms(to_x, to_y)?);
        let (from, to) = (self.terrain.wrapped(from), self.terrain.wrapped(to));
        let result = self.terrain.path(from, to, |_| false).map(|path| match name.as_str() {
            "grid.distance" => path.len().into(),
            _ => Term::list(path.iter().map(|(direction, _)| Term::atom(*direction))),
        });
        let answer =
            |result| Term::compound(name, call.args()[..4].iter().cloned().chain([result]));
        Ok(result.map(answer).into_iter().collect())
    }

    fn delivers(&self, from: Symbol, to: Symbol, _: Duration) -> Result<bool, Diagnostic> {
        Ok(match (self.settings.hearing, self.bodies.get(from), self.bodies.get(to)) {
            (Some(range), Some(from), Some(to)) => {
                self.terrain.is_within(from.cell, range, to.cell)
                    && self.is_visible(from.cell, to.cell)
            }
            _ => true,
        })
    }

    fn ontology(&self) -> Option<&Ontology> {
        self.ontology.as_ref()
    }

    fn scene(&self) -> Scene {
        self.draw()
    }

    fn metrics(&self, _: Duration) -> Vec<(String, f64)> {
        let figures = [
            ("moves", self.moves as f64),
            ("failed_actions", self.failures as f64),
            ("stored", self.stored.values().sum::<usize>() as f64),
            ("remaining", self.remaining.values().sum::<usize>() as f64),
        ];
        let totals = self.layers.iter().map(|it| (it.name.as_str(), it.values.iter().sum()));
        figures.into_iter().chain(totals).map(|(name, value)| (name.to_owned(), value)).collect()
    }
}
