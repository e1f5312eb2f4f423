//! The `grid` world: agents that walk among walls, and pick and drop items.

mod actions;
mod percepts;
mod settings;
pub(super) mod stored;
mod terrain;
mod turns;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use im::{OrdMap, OrdSet};

use crate::environment::scene::Scene;
use crate::environment::{
    Audience, Context, Environment, Ontology, QueryError, Round, Setup, Vocabulary,
};
use crate::{Diagnostic, Random, Symbol, Term};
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
    bodies: OrdMap<Symbol, Body>,
    occupants: OrdMap<Cell, OrdSet<Symbol>>,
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
}

/// The cells whose contents changed in an update.
type Changed = BTreeSet<Cell>;

impl Grid {
    fn is_taken(&self, cell: Cell) -> bool {
        self.settings.collisions && self.occupants.contains_key(&cell)
    }

    fn occupy(&mut self, cell: Cell, agent: Symbol, changed: &mut Changed) {
        self.occupants.entry(cell).or_default().insert(agent);
        changed.insert(cell);
    }

    fn vacate(&mut self, cell: Cell, agent: Symbol, changed: &mut Changed) {
        let others = self.occupants.remove(&cell).unwrap_or_default().without(&agent);
        if !others.is_empty() {
            self.occupants.insert(cell, others);
        }
        changed.insert(cell);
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

    fn admit(&mut self, agent: Symbol, changed: &mut Changed) -> Result<(), Diagnostic> {
        let no_room = || Diagnostic::error(format!("the grid has no free cell for `{agent}`"));
        let cell = self.starting_cell().ok_or_else(no_room)?;
        self.bodies
            .insert(agent, Body { cell, last_move: None, load: Pile::new(), route: Vec::new() });
        self.occupy(cell, agent, changed);
        Ok(())
    }

    /// What a departing agent carried stays where it stood.
    fn dismiss(&mut self, agent: Symbol, changed: &mut Changed) {
        let Some(Body { cell, load, .. }) = self.bodies.remove(&agent) else { return };
        self.vacate(cell, agent, changed);
        load.into_iter().for_each(|(kind, count)| self.lay(cell, kind, count));
    }
}

impl Environment for Grid {
    fn new(setup: &Setup) -> Result<Grid, Diagnostic> {
        let settings: Settings = setup.settings()?;
        let layout = settings.layout(setup)?;
        let mut grid = Grid {
            ontology: settings.ontology.as_ref().map(|file| setup.ontology(file)).transpose()?,
            turns: Turns::new(&settings),
            settings: Arc::new(settings),
            terrain: Arc::new(layout.terrain),
            places: Arc::new(layout.places),
            starts: layout.starts.into(),
            bodies: OrdMap::new(),
            occupants: OrdMap::new(),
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

    fn vocabulary(_: &Setup) -> Result<Vocabulary, Diagnostic> {
        let own = ["at/2", "carrying/2", "item/3", "agent/3", "wall/2"];
        let shared = ["grid_size/2", "place/3", "remaining/2", "stored/3", "step/1"];
        Ok(Vocabulary::default()
            .percepts(own.into_iter().chain(shared))
            .actions(["move/1", "move_towards/2", "pick/0", "pick/1", "drop/0", "drop/1", "skip/0"])
            .queries(["grid.path/5", "grid.distance/5"]))
    }

    fn start(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        let size = [self.terrain.width.into(), self.terrain.height.into()];
        context.add_percept(Audience::All, Term::compound("grid_size", size));
        for (cell, name) in self.places.iter() {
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
        let mut changed = Changed::new();
        round.left.iter().for_each(|agent| self.dismiss(*agent, &mut changed));
        for &agent in &round.joined {
            if self.settings.has_body(agent) {
                self.admit(agent, &mut changed)?;
            }
        }
        let mut due = self.turns.finish(round, context);
        // Agents that compete for a cell or an item are served in random order, not in project
        // order.
        due.sort_by_key(|action| action.agent);
        self.random.shuffle(&mut due);
        self.perform_all(&due, &mut changed, context);
        for action in &round.actions {
            match self.bodies.contains_key(&action.agent) {
                true => self.turns.enqueue(action.clone()),
                false => {
                    context.fail(action, format!("`{}` has no body on the grid", action.agent))
                }
            }
        }
        self.turns.begin(round, self.bodies.len(), context);
        self.show_surroundings(&changed, context);
        Ok(())
    }

    fn query(&self, _: Symbol, call: &Term, _: Duration) -> Result<Vec<Term>, QueryError> {
        let (Some(name), [x, y, to_x, to_y, _]) = (call.functor(), call.args()) else {
            return Ok(Vec::new());
        };
        let (from, to) = (Cell::from_terms(x, y)?, Cell::from_terms(to_x, to_y)?);
        let result = self.terrain.path(from, to, |_| false).map(|path| match name.as_str() {
            "grid.distance" => path.len().into(),
            _ => Term::list(path.iter().map(|(direction, _)| Term::atom(*direction))),
        });
        let answer =
            |result| Term::compound(name, call.args()[..4].iter().cloned().chain([result]));
        Ok(result.map(answer).into_iter().collect())
    }

    fn delivers(&self, from: Symbol, to: Symbol, _: Duration) -> Result<bool, Diagnostic> {
        Ok(match (self.settings.hearing, self.bodies.get(&from), self.bodies.get(&to)) {
            (Some(range), Some(from), Some(to)) => {
                from.cell.is_within(range, to.cell) && self.is_visible(from.cell, to.cell)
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
        figures.map(|(name, value)| (name.to_owned(), value)).into()
    }
}
