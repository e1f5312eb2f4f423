//! The grid as a space: neighbours on demand, and the actions that take no time.

use smallvec::SmallVec;

use super::terrain::Cell;
use super::{Body, Grid};
use crate::environment::QueryError;
use crate::environment::space::Point;
use crate::environment::spatial::{Neighbour, Neighbours, Spatial};
use crate::{Diagnostic, Random, Symbol, Term};

/// Besides those of every space.
pub(super) const ACTIONS: [&str; 4] = ["wander/0", "harvest/3", "deposit/2", "set_cell/2"];

impl Grid {
    /// Calls `visit` for each occupied cell in the square around a cell, row by row.
    #[inline(always)]
    pub(super) fn visit_crowds(&self, centre: Cell, range: u32, mut visit: impl FnMut(Cell)) {
        let (terrain, side) = (&*self.terrain, 2 * u64::from(range.min(1 << 30)) + 1);
        if (side * side).min(terrain.area() as u64) > 64 + 16 * self.bodies.len() as u64 {
            let cells = self.bodies.buckets().into_iter().map(|index| terrain.cell_at(index));
            return cells.filter(|cell| terrain.is_within(centre, range, *cell)).for_each(visit);
        }
        let [columns, rows] = terrain.spans(centre, range);
        for y in rows.into_iter().flatten() {
            for stretch in &columns {
                for x in stretch.clone() {
                    if self.is_occupied(Cell { x, y }) {
                        visit(Cell { x, y });
                    }
                }
            }
        }
    }

    fn is_free(&self, cell: Cell) -> bool {
        self.terrain.is_floor(cell) && !self.is_occupied(cell)
    }

    /// Every free cell is equally likely.
    fn random_free_cell(&mut self) -> Option<Cell> {
        let area = self.terrain.area();
        for _ in 0..area {
            let cell = self.terrain.cell_at(self.random.below(area) as u32);
            if self.is_free(cell) {
                return Some(cell);
            }
        }
        let free = Vec::from_iter(self.terrain.floor().filter(|cell| !self.is_occupied(*cell)));
        free.get(self.random.below(free.len())).copied()
    }

    /// One of the free cells in the smallest square that has any.
    fn free_cell_around(&mut self, centre: Cell) -> Option<Cell> {
        let widest = self.terrain.width.max(self.terrain.height) as u32;
        (1..=widest).find_map(|range| {
            let [columns, rows] = self.terrain.spans(centre, range);
            let row = |y| columns.clone().into_iter().flatten().map(move |x| Cell { x, y });
            let square = rows.into_iter().flatten().flat_map(row);
            let free = Vec::from_iter(square.filter(|cell| self.is_free(*cell)));
            free.get(self.random.below(free.len())).copied()
        })
    }

    fn layer(&self, name: Symbol) -> Result<usize, String> {
        self.layers.iter().position(|layer| layer.name == name).ok_or_else(|| {
            format!("the cells have no value `{name}`; declare it as `[world.cells.{name}]`")
        })
    }

    fn change_cell(&mut self, here: Cell, action: &Term) -> Result<Option<Term>, String> {
        let [Term::Atom(name), Term::Number(amount), ..] = *action.args() else {
            return Err(format!("`{}` needs a name and a number", action.brief()));
        };
        if !amount.is_finite() {
            return Err(format!("`{}` needs a finite number", action.brief()));
        }
        let (layer, index) = (self.layer(name)?, self.terrain.index(here));
        let layer = &mut self.layers[layer];
        let held = layer.values[index as usize];
        let (value, result) = match action.functor().map_or("", Symbol::as_str) {
            "harvest" if held >= amount => (0.0, Some(held)),
            "harvest" => return Ok(Some(0.into())),
            "deposit" => (held + amount, None),
            _ => (amount, None),
        };
        layer.set(index, value);
        Ok(result.map(Term::Number))
    }

    fn attempt(&mut self, agent: Symbol, action: &Term) -> Result<Option<Term>, QueryError> {
        let body = self.bodies.get(agent);
        let here = body.ok_or_else(|| format!("`{agent}` has no body on the grid"))?.cell;
        let next = match (action.functor().map_or("", Symbol::as_str), action.args()) {
            ("wander", _) => {
                let next = self.terrain.neighbours(here).map(|(_, cell)| cell);
                let open =
                    next.filter(|cell| self.terrain.is_floor(*cell) && !self.is_taken(*cell));
                let open: SmallVec<[Cell; 8]> = open.collect();
                open.get(self.random.below(open.len())).copied().unwrap_or(here)
            }
            ("jump", []) => self.random_free_cell().ok_or_else(|| {
                Diagnostic::error(format!(
                    "the grid is full: `{agent}` has no free cell to jump to"
                ))
                .help("make the grid larger, or the agents fewer")
            })?,
            ("jump", [x, y]) => self.terrain.wrapped(Cell::from_terms(x, y)?),
            ("shift", [x, y]) => {
                let Cell { x, y } = Cell::from_terms(x, y)?;
                self.terrain.shifted(here, x, y)
            }
            _ => return Ok(self.change_cell(here, action)?),
        };
        if next != here {
            let body = self.step_onto(agent, here, next)?;
            body.last_move = None;
            body.route.clear();
        }
        Ok(None)
    }
}

impl Spatial for Grid {
    fn position(&self, agent: Symbol) -> Option<Point> {
        self.bodies.get(agent).map(|body| Point::new(body.cell.x.into(), body.cell.y.into()))
    }

    fn near(&self, agent: Symbol, radius: f64, found: &mut Neighbours) -> bool {
        let Some(me) = self.bodies.find(agent) else { return false };
        let here = self.bodies.entry(me).1.cell;
        self.visit_crowds(here, radius as u32, |cell| {
            if self.is_visible(here, cell) {
                let offset = self.terrain.offset(here, cell).map(f64::from);
                for other in self.bodies.occupants(self.terrain.index(cell)) {
                    if other != me {
                        found.push(Neighbour { id: other.id, offset });
                    }
                }
            }
        });
        true
    }

    fn hearing(&self) -> Option<f64> {
        self.settings.hearing.map(f64::from)
    }

    fn cell_value(&self, name: Symbol, at: Point) -> Result<Option<f64>, String> {
        let layer = (name.as_str() != "bodies").then(|| self.layer(name)).transpose()?;
        let cell = self.terrain.wrapped(Cell::from_terms(&at.x.into(), &at.y.into())?);
        let index = self.terrain.is_floor(cell).then(|| self.terrain.index(cell));
        Ok(index.map(|index| match layer {
            Some(layer) => self.layers[layer].values[index as usize],
            None => self.bodies.occupants(index).count() as f64,
        }))
    }

    fn is_instant(&self, action: &Term) -> bool {
        matches!(
            (action.functor().map_or("", Symbol::as_str), action.args().len()),
            ("wander" | "jump", 0)
                | ("jump" | "shift" | "catch" | "deposit" | "set_cell", 2)
                | ("harvest", 3)
        )
    }

    fn perform(&mut self, agent: Symbol, action: &Term) -> Result<Option<Term>, QueryError> {
        self.attempt(agent, action).inspect_err(|_| self.failures += 1)
    }

    fn place_offspring(&mut self, child: Symbol, parent: Symbol) -> Result<(), String> {
        let Some(&Body { mut cell, .. }) = self.bodies.get(parent) else { return Ok(()) };
        if self.settings.collisions {
            let full =
                || format!("the grid is full: it has no free cell for a child of `{parent}`");
            cell = self.free_cell_around(cell).ok_or_else(full)?;
        }
        self.embody(child, cell);
        Ok(())
    }

    fn identify(&mut self, id_of: &dyn Fn(Symbol) -> Option<u32>) {
        self.bodies.identify(id_of);
    }

    fn random(&mut self) -> &mut Random {
        &mut self.random
    }

    fn end_step(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.step(&self.terrain));
    }

    fn needs_update(&self) -> bool {
        !self.changed.is_empty()
    }
}
