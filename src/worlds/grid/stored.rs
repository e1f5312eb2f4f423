//! The grid in a checkpoint. These types are frozen: see [`Named`](crate::environment::stored::Named).

use std::sync::Arc;
use std::time::Duration;

use super::settings::MOST_CELLS;
use super::{Bodies, layers, settings, terrain, turns};
use crate::Symbol;
use crate::checkpoint::{cbor, ensure};
use crate::environment::stored::{
    Action, Format, Map, Named, Ontology, Random, Stored, WorldBytes, stored, unknown_version,
};

type Pile = Map<Symbol, usize>;

// Versions 1 and 2.
stored!(@declare struct Grid {
    settings: Settings,
    terrain: Terrain,
    places: Map<Cell, Symbol>,
    starts: Vec<Cell>,
    bodies: Map<Symbol, Body>,
    occupants: Map<Cell, Vec<Symbol>>,
    items: Map<Cell, Pile>,
    stored: Map<Stock, usize>,
    remaining: Pile,
    turns: Turns,
    moves: u64,
    failures: u64,
    random: Random,
    ontology: Option<Ontology>,
});

// Version 3.
stored!(@declare struct ExtendedGrid {
    grid: Grid,
    torus: bool,
    diagonals: bool,
    percepts: Option<Vec<String>>,
    layers: Vec<Layer>,
    changed: Vec<Cell>,
});

stored! {
    struct Layer for layers::Layer {
        name: Symbol,
        regrow: f64,
        max: Option<f64>,
        decay: f64,
        diffuse: f64,
        values: Vec<f64>,
    }
    struct Settings for part of settings::Settings {
        map: Option<String>,
        map_file: Option<String>,
        size: Option<[u16; 2]>,
        items: Map<String, Symbol>,
        places: Map<String, Symbol>,
        scatter: Map<Symbol, u32>,
        bodies: Option<Vec<String>>,
        view: u32,
        hearing: Option<u32>,
        opaque_walls: bool,
        collisions: bool,
        capacity: u32,
        action_time: u32,
        lock_step: bool,
        ontology: Option<String>,
    }
    struct Terrain for part of terrain::Terrain { width: i32, height: i32, walls: Vec<Cell> }
    struct Cell for terrain::Cell { y: i32, x: i32 }
    struct Body for super::Body { cell: Cell, last_move: Option<Move>, load: Pile, route: Vec<Cell> }
    struct Move for (terrain::Cell, Duration) { from: Cell, time: Duration }
    struct Stock for (Symbol, Symbol) { place: Symbol, kind: Symbol }
    struct Turns for turns::Turns {
        action_time: Duration,
        phase: Option<Phase>,
        steps: usize,
        queues: Map<Symbol, Vec<Action>>,
        ready: Vec<Symbol>,
    }
    enum Phase for turns::Phase { Quiet, Gathering, Stepping }
}

/// A grid that version 2 can hold is written as that, so that older builds can open it.
pub(crate) struct Versions;

impl Format<super::Grid> for Versions {
    fn store(live: &super::Grid) -> Result<WorldBytes, String> {
        let all = ExtendedGrid {
            grid: Stored::of(live),
            torus: live.terrain.torus,
            diagonals: live.terrain.diagonals,
            percepts: live.settings.percepts.clone(),
            layers: Stored::of(&live.layers),
            changed: Stored::of(&live.changed),
        };
        let is_plain = !(all.torus || all.diagonals || all.percepts.is_some())
            && all.layers.is_empty()
            && all.changed.is_empty();
        let mut bytes = Vec::new();
        match is_plain {
            true => cbor::write(&all.grid, &mut bytes).map(|()| WorldBytes { version: 2, bytes }),
            false => cbor::write(&all, &mut bytes).map(|()| WorldBytes { version: 3, bytes }),
        }
    }

    fn restore(saved: &WorldBytes) -> Result<super::Grid, String> {
        let all: ExtendedGrid = match saved.version {
            1 | 2 => return <Named<Grid> as Format<super::Grid>>::restore(saved),
            3 => cbor::read(&saved.bytes)?.0,
            version => return Err(unknown_version(version, 3)),
        };
        let mut grid: super::Grid = all.grid.restore()?;
        let fresh = "a grid that was just restored shares nothing";
        let terrain = Arc::get_mut(&mut grid.terrain).expect(fresh);
        (terrain.torus, terrain.diagonals) = (all.torus, all.diagonals);
        Arc::get_mut(&mut grid.settings).expect(fresh).percepts = all.percepts;
        (grid.layers, grid.changed) = (all.layers.restore()?, all.changed.restore()?);
        let fits = grid.layers.iter().all(|layer| layer.values.len() == grid.terrain.area())
            && grid.changed.iter().all(|cell| grid.terrain.is_floor(*cell));
        ensure(fits, "the cells do not fit the map").map(|()| grid)
    }
}

impl Stored<super::Grid> for Grid {
    fn of(live: &super::Grid) -> Grid {
        let bodies = live.bodies.by_name().into_iter();
        let crowds = live.bodies.buckets().into_iter().map(|index| live.terrain.cell_at(index));
        Grid {
            settings: Stored::of(&live.settings),
            terrain: Stored::of(&live.terrain),
            places: Stored::of(&live.places),
            starts: Stored::of(&live.starts),
            bodies: bodies.map(|(agent, body)| (agent, Stored::of(body))).collect(),
            occupants: crowds.map(|it| (Stored::of(&it), live.names_at(it).collect())).collect(),
            items: Stored::of(&live.items),
            stored: Stored::of(&live.stored),
            remaining: Stored::of(&live.remaining),
            turns: Stored::of(&live.turns),
            moves: live.moves,
            failures: live.failures,
            random: Stored::of(&live.random),
            ontology: Stored::of(&live.ontology),
        }
    }

    fn restore(self) -> Result<super::Grid, String> {
        let terrain: terrain::Terrain = self.terrain.restore()?;
        let is_on_map = |cell: &terrain::Cell| {
            (0..terrain.width).contains(&cell.x) && (0..terrain.height).contains(&cell.y)
        };
        let is_sound = terrain.width.min(terrain.height) > 0
            && terrain.width as u64 * terrain.height as u64 <= MOST_CELLS
            && terrain.walls.iter().all(is_on_map);
        ensure(is_sound, "the map has an impossible size")?;
        let mut unplaced: std::collections::BTreeMap<Symbol, super::Body> =
            self.bodies.restore()?;
        let mut bodies = Bodies::new();
        for agent in self.occupants.into_iter().flat_map(|(_, names)| names.into_iter().rev()) {
            let body = unplaced.remove(&agent).filter(|body| is_on_map(&body.cell));
            let body = body.ok_or_else(|| format!("`{agent}` has no body on the map"))?;
            let bucket = terrain.index(body.cell);
            bodies.insert(agent, body, bucket);
        }
        ensure(unplaced.is_empty(), "a body is in no cell")?;
        Ok(super::Grid {
            settings: self.settings.restore()?,
            terrain: Arc::new(terrain),
            places: self.places.restore()?,
            starts: self.starts.restore()?,
            bodies,
            layers: Vec::new(),
            changed: Default::default(),
            items: self.items.restore()?,
            stored: self.stored.restore()?,
            remaining: self.remaining.restore()?,
            turns: self.turns.restore()?,
            moves: self.moves,
            failures: self.failures,
            random: self.random.restore()?,
            ontology: self.ontology.restore()?,
            place: None,
        })
    }
}

#[test]
fn the_schema_is_unchanged() {
    use crate::environment::stored::schema::{Node, Place, assert_schema};
    assert_schema!("grid", Grid, Place, Node, Random, Phase);
    assert_schema!("grid-3", ExtendedGrid, Place, Node, Random, Phase);
}
