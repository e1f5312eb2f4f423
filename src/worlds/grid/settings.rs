//! The grid's `[world]` table and its text map.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::layers::LayerSettings;
use super::terrain::{Cell, Terrain};
use crate::environment::Setup;
use crate::environment::spatial::is_among;
use crate::{Diagnostic, Symbol};

/// Placing things at random lists the free cells, which must fit in memory.
pub(super) const MOST_CELLS: u64 = 25_000_000;

/// The percepts that `percepts` can choose from. The first five are each body's own.
pub(crate) const PERCEPTS: [(&str, usize); 9] = [
    ("at", 2),
    ("carrying", 2),
    ("item", 3),
    ("agent", 3),
    ("wall", 2),
    ("grid_size", 2),
    ("place", 3),
    ("remaining", 2),
    ("stored", 3),
];

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    pub map: Option<String>,
    pub map_file: Option<String>,
    pub size: Option<[u16; 2]>,
    pub items: BTreeMap<char, Symbol>,
    pub places: BTreeMap<char, Symbol>,
    pub scatter: BTreeMap<Symbol, u32>,
    pub bodies: Option<Vec<String>>,
    pub view: u32,
    pub hearing: Option<u32>,
    pub opaque_walls: bool,
    pub collisions: bool,
    pub capacity: u32,
    /// In milliseconds.
    pub action_time: u32,
    pub lock_step: bool,
    pub ontology: Option<String>,
    pub torus: bool,
    pub directions: u32,
    /// `None` for all.
    pub percepts: Option<Vec<String>>,
    pub cells: BTreeMap<Symbol, LayerSettings>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            map: None,
            map_file: None,
            size: None,
            items: BTreeMap::new(),
            places: BTreeMap::new(),
            scatter: BTreeMap::new(),
            bodies: None,
            view: 2,
            hearing: None,
            opaque_walls: false,
            collisions: false,
            capacity: 1,
            action_time: 200,
            lock_step: false,
            ontology: None,
            torus: false,
            directions: 4,
            percepts: None,
            cells: BTreeMap::new(),
        }
    }
}

/// What the map shows.
pub(super) struct Layout {
    pub terrain: Terrain,
    pub starts: Vec<Cell>,
    pub items: Vec<(Cell, Symbol)>,
    pub places: BTreeMap<Cell, Symbol>,
}

impl Settings {
    pub(super) fn read(setup: &Setup) -> Result<Settings, Diagnostic> {
        let mut settings: Settings = setup.settings()?;
        if ![4, 8].contains(&settings.directions) {
            return Err(Diagnostic::error("a grid has 4 or 8 `directions`"));
        }
        let known = PERCEPTS.map(|(name, _)| name);
        if let Some(name) = settings.percepts.iter().flatten().find(|it| !known.contains(&&***it)) {
            return Err(Diagnostic::error(format!("the grid's `percepts` have no `{name}`"))
                .help(format!("choose from {}", known.join(", "))));
        }
        if setup.has_steps {
            settings.percepts.get_or_insert_default();
        }
        Ok(settings)
    }

    pub(super) fn has_body(&self, agent: Symbol) -> bool {
        is_among(self.bodies.as_deref(), agent.as_str())
    }

    pub(super) fn shows(&self, percept: &str) -> bool {
        self.percepts.as_ref().is_none_or(|chosen| chosen.iter().any(|name| name == percept))
    }

    pub(super) fn layout(&self, setup: &Setup) -> Result<Layout, Diagnostic> {
        let (map, size) = match (&self.map, &self.map_file, self.size) {
            (Some(map), None, None) => (map.clone(), [0, 0]),
            (None, Some(file), None) => (setup.read(file)?, [0, 0]),
            (None, None, Some(size)) => (String::new(), size),
            _ => return Err(Diagnostic::error("a grid needs one of `map`, `map_file` and `size`")),
        };
        let rows: Vec<&str> = map.lines().map(str::trim).filter(|row| !row.is_empty()).collect();
        let width = rows.first().map_or(size[0].into(), |row| row.chars().count());
        let height = rows.len().max(size[1].into());
        if !(1..=MOST_CELLS).contains(&(width as u64 * height as u64)) {
            return Err(Diagnostic::error(format!(
                "a grid has from 1 to {MOST_CELLS} cells, and this one is {width} by {height}"
            )));
        }
        let (torus, diagonals, walls) = (self.torus, self.directions == 8, [].into());
        let terrain =
            Terrain { width: width as i32, height: height as i32, walls, torus, diagonals };
        let mut layout = Layout { terrain, starts: vec![], items: vec![], places: [].into() };
        for (y, row) in (0..).zip(rows) {
            let length = row.chars().count();
            if length != width {
                return Err(Diagnostic::error(format!(
                    "the first row of the `map` has {width} cells, and the row `{row}` has {length}"
                )));
            }
            for (x, mark) in (0..).zip(row.chars()) {
                self.mark(&mut layout, Cell { x, y }, mark)?;
            }
        }
        Ok(layout)
    }

    fn mark(&self, layout: &mut Layout, cell: Cell, mark: char) -> Result<(), Diagnostic> {
        match (mark, self.items.get(&mark), self.places.get(&mark)) {
            (_, Some(kind), None) => layout.items.push((cell, *kind)),
            (_, None, Some(name)) => drop(layout.places.insert(cell, *name)),
            (_, Some(_), Some(_)) => {
                return Err(Diagnostic::error(format!("`{mark}` is both an item and a place")));
            }
            ('#', ..) => drop(layout.terrain.walls.insert(cell)),
            ('@', ..) => layout.starts.push(cell),
            ('.', ..) => {}
            _ => {
                return Err(Diagnostic::error(format!(
                    "the `map` has the unknown mark `{mark}` at {cell}"
                ))
                .help("use `#`, `.` or `@`, or name the mark in `items` or `places`"));
            }
        }
        Ok(())
    }
}
