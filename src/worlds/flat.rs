//! The `flat` world: four rooms to tidy. An agent sees only its own room, and walls block speech.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::stacking::{Layout, Site, Table, Timing, fact, name_of, tell_all};
use crate::environment::space::{Point, Space};
use crate::environment::{Context, Setup};
use crate::{Diagnostic, Symbol, Term};

// In metres.
const ROOM_WIDTH: f64 = 6.0;
const ROOM_DEPTH: f64 = 5.0;
const DOOR_WIDTH: f64 = 1.4;
const WALKING_SPEED: f64 = 1.2;

/// The rooms that a door joins. They are numbered from 0, left to right and then downwards.
const DOORS: [[usize; 2]; 4] = [[0, 1], [0, 2], [1, 3], [2, 3]];

#[derive(Clone)]
pub(super) struct Flat;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// What is on each table, bottom first.
    stacks: BTreeMap<String, Vec<String>>,
    /// By agent.
    goals: BTreeMap<String, Vec<String>>,
    starts: BTreeMap<String, String>,
    sofa: Option<Sofa>,
    earshot: f64,
    task_seconds: [u32; 2],
    time_limit: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sofa {
    /// So that a parameter can take it away.
    present: Option<bool>,
    room: String,
    /// The room in which each of these agents wants it.
    #[serde(default)]
    goals: BTreeMap<String, String>,
}

impl Default for Settings {
    fn default() -> Settings {
        let (stacks, goals, starts, sofa) = Default::default();
        Settings {
            stacks,
            goals,
            starts,
            sofa,
            earshot: 5.0,
            task_seconds: [1, 3],
            time_limit: 1200,
        }
    }
}

fn rooms() -> Vec<(Symbol, Point)> {
    let room = |index: u8| {
        let (column, row) = (f64::from(index % 2), f64::from(index / 2));
        let centre = Point::new((column + 0.5) * ROOM_WIDTH, (row + 0.5) * ROOM_DEPTH);
        (Symbol::new(&format!("room{}", index + 1)), centre)
    };
    (0..4).map(room).collect()
}

fn floor_plan(rooms: &[(Symbol, Point)]) -> Space {
    let mut space = Space::default();
    for &(room, Point { x, y }) in rooms {
        let (dx, dy) = (ROOM_WIDTH / 2.0, ROOM_DEPTH / 2.0);
        space.add_room(room, Point::new(x - dx, y - dy), Point::new(x + dx, y + dy));
    }
    let grid = |column: f64, row: f64| Point::new(column * ROOM_WIDTH, row * ROOM_DEPTH);
    let corners = [grid(0.0, 0.0), grid(2.0, 0.0), grid(2.0, 2.0), grid(0.0, 2.0)];
    for (side, corner) in corners.into_iter().enumerate() {
        let next = corners[(side + 1) % corners.len()];
        space.add_wall(corner, next);
        // From the middle of this side to the middle of the flat, with a door half-way.
        let (outer, inner) = (corner.towards(next, corner.distance(next) / 2.0), grid(1.0, 1.0));
        let stretch = (outer.distance(inner) - DOOR_WIDTH) / 2.0;
        space.add_wall(outer, outer.towards(inner, stretch));
        space.add_wall(inner, inner.towards(outer, stretch));
    }
    space
}

/// Two bare tables in each room, along its outer wall.
fn furniture(rooms: &[(Symbol, Point)]) -> Vec<Table> {
    let spots = rooms.iter().flat_map(|&(room, Point { x, y })| {
        let y = if y < ROOM_DEPTH { 0.7 } else { 2.0 * ROOM_DEPTH - 0.7 };
        [x - 1.5, x + 1.5].map(|x| (room, Point::new(x, y)))
    });
    let table = |(number, (room, position))| Table {
        name: Symbol::new(&format!("table{number}")),
        room,
        position,
        things: Vec::new(),
    };
    (1..).zip(spots).map(table).collect()
}

/// The position of `name` among the names of some kind of thing.
fn find(
    name: &str,
    kind: &str,
    known: impl IntoIterator<Item = Symbol>,
) -> Result<usize, Diagnostic> {
    let known: Vec<&str> = known.into_iter().map(Symbol::as_str).collect();
    known.iter().position(|other| *other == name).ok_or_else(|| {
        Diagnostic::error(format!("in `[world]`: there is no {kind} `{name}`"))
            .help(format!("the {kind}s are {}", known.join(", ")))
    })
}

fn wish(text: &str) -> Result<Term, Diagnostic> {
    text.parse().map_err(|cause: Diagnostic| {
        Diagnostic::error(format!(
            "in `[world]`: the goal `{text}` is not a term: {}",
            cause.message()
        ))
    })
}

impl Layout for Flat {
    const NAME: &str = "flat";
    const PERCEPTS: &[&str] = &["stack/2", "at/2", "table/2", "door/2", "fragile/1", "sofa/1"];
    const ACTIONS: &[&str] = &["go/2", "reach/1", "carry/3"];

    fn site(setup: &Setup) -> Result<Site, Diagnostic> {
        let settings: Settings = setup.settings()?;
        if settings.earshot.is_nan() || settings.earshot < 0.0 {
            return Err(Diagnostic::error("in `[world]`: `earshot` must be 0 or more metres"));
        }
        let (rooms, agents) = (rooms(), setup.agents());
        let agent =
            |name: &str| find(name, "agent", agents.iter().copied()).map(|index| agents[index]);
        let mut tables = furniture(&rooms);
        for (table, things) in &settings.stacks {
            let index = find(table, "table", tables.iter().map(|table| table.name))?;
            tables[index].things =
                things.iter().map(|thing| name_of(thing)).collect::<Result<_, _>>()?;
        }
        let room = |name: &str| find(name, "room", rooms.iter().map(|it| it.0)).map(|at| rooms[at]);
        let (mut goals, mut starts) = (BTreeMap::<_, Vec<Term>>::new(), BTreeMap::new());
        for (name, wishes) in &settings.goals {
            goals.insert(
                Some(agent(name)?),
                wishes.iter().map(|text| wish(text)).collect::<Result<_, _>>()?,
            );
        }
        for (name, start) in &settings.starts {
            starts.insert(agent(name)?, room(start)?.0);
        }
        let things = tables.iter().flat_map(|table| table.things.iter().copied());
        let mut fragile = BTreeSet::from_iter(things.filter(|it| it.as_str().starts_with("plant")));
        if let Some(settings) = settings.sofa.filter(|sofa| sofa.present != Some(false)) {
            let sofa = room(&settings.room).map(|(room, centre)| Table::sofa(room, centre))?;
            for (name, wanted) in &settings.goals {
                let wish = fact("in", [sofa.name, room(wanted)?.0]);
                goals.entry(Some(agent(name)?)).or_default().push(wish);
            }
            fragile.insert(sofa.name);
            tables.push(sofa);
        }
        Ok(Site {
            space: floor_plan(&rooms),
            doors: DOORS
                .into_iter()
                .flat_map(|[a, b]| [[a, b], [b, a]])
                .map(|door| door.map(|side| rooms[side].0))
                .collect(),
            fragile,
            earshot: settings.earshot,
            timing: Timing {
                task: settings.task_seconds,
                speed: Some(WALKING_SPEED),
                limit: settings.time_limit,
            },
            rooms,
            starts,
            tables,
            goals,
        })
    }

    fn introduce(site: &Site, context: &mut Context) {
        let tables = site.tables.iter().filter(|table| !table.is_sofa());
        tell_all(context, "table", tables.map(|table| [table.name, table.room]));
        site.show_sofa(context);
        tell_all(context, "door", site.doors.iter().copied());
        tell_all(context, "fragile", site.fragile.iter().map(|thing| [*thing]));
    }

    fn show(agent: Symbol, tables: &[&Table], company: &[Symbol], context: &mut Context) {
        let stack = |table: &&Table| {
            let things = Term::list(table.things.iter().map(|thing| Term::from(*thing)));
            Term::compound("stack", [table.name.into(), things])
        };
        context.set_percepts(agent, "stack", tables.iter().map(stack));
        let here = tables.iter().take(1).map(|table| table.room);
        let present = here.flat_map(|room| company.iter().map(move |who| fact("at", [*who, room])));
        context.set_percepts(agent, "at", present);
    }
}
