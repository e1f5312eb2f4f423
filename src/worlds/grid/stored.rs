//! The grid in a checkpoint. These types are frozen: see [`Named`](crate::environment::stored::Named).

use std::time::Duration;

use super::{settings, terrain, turns};
use crate::Symbol;
use crate::environment::stored::{Action, Map, Ontology, Random, Stored, stored};

type Pile = Map<Symbol, usize>;

stored! {
    struct Grid for super::Grid {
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
    }
    struct Settings for settings::Settings {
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
    struct Terrain for terrain::Terrain { width: i32, height: i32, walls: Vec<Cell> }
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

#[test]
fn the_schema_is_unchanged() {
    use crate::environment::stored::schema::{Node, Place, assert_schema};
    assert_schema!("grid", Grid, Place, Node, Random, Phase);
}
