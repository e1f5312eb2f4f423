//! The `blocks` world: one room in which every agent wants the same stacks.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::stacking::{Layout, Site, Table, Timing, fact, name_of};
use crate::environment::space::{Point, Space};
use crate::environment::{Context, Setup};
use crate::{Diagnostic, Symbol};

/// The metres between two places.
const SPACING: f64 = 2.5;

#[derive(Clone)]
pub(super) struct Blocks;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// A stack for each place, bottom first.
    start: Vec<Vec<String>>,
    goal: Vec<Vec<String>>,
    task_seconds: [u32; 2],
    time_limit: u32,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { start: Vec::new(), goal: Vec::new(), task_seconds: [3, 6], time_limit: 600 }
    }
}

fn places(stacks: &[Vec<String>], room: Symbol) -> Result<Vec<Table>, Diagnostic> {
    let place = |(index, stack): (usize, &Vec<String>)| {
        let things = stack.iter().map(|block| name_of(block)).collect::<Result<_, _>>()?;
        let position = Point::new(SPACING * (index + 1) as f64, 0.8);
        Ok(Table { name: Symbol::new(&format!("place{}", index + 1)), room, position, things })
    };
    stacks.iter().enumerate().map(place).collect()
}

impl Layout for Blocks {
    const NAME: &str = "blocks";
    const PERCEPTS: &[&str] = &["on/2", "clear/1"];
    const ACTIONS: &[&str] = &[];

    fn site(setup: &Setup) -> Result<Site, Diagnostic> {
        let Settings { start, goal, task_seconds, time_limit } = setup.settings()?;
        if start.is_empty() {
            return Err(Diagnostic::error(
                "in `[world]`: `start` must list the stack on each place",
            )
            .help(r#"for two places, write `start = [["a", "b"], []]`"#));
        }
        let (room, width) = (Symbol::new("floor"), SPACING * (start.len() + 1) as f64);
        let mut space = Space::default();
        space.add_room(room, Point::default(), Point::new(width, 6.0));
        let wishes = places(&goal, room)?
            .iter()
            .flat_map(Table::pairs)
            .map(|pair| fact("on", pair))
            .collect();
        let (starts, doors, fragile) = Default::default();
        Ok(Site {
            space,
            rooms: vec![(room, Point::new(width / 2.0, 4.0))],
            starts,
            doors,
            tables: places(&start, room)?,
            fragile,
            goals: BTreeMap::from([(None, wishes)]),
            earshot: f64::INFINITY,
            timing: Timing { task: task_seconds, speed: None, limit: time_limit },
        })
    }

    fn show(agent: Symbol, tables: &[&Table], _company: &[Symbol], context: &mut Context) {
        let pairs = tables.iter().flat_map(|table| table.pairs());
        context.set_percepts(agent, "on", pairs.map(|pair| fact("on", pair)));
        context.set_percepts(
            agent,
            "clear",
            tables.iter().map(|table| fact("clear", [table.top()])),
        );
    }
}
