//! The rooms, the tables with their stacks, and the agents' goals for them.

use std::collections::{BTreeMap, BTreeSet};

use crate::environment::space::{Point, Space};
use crate::{Diagnostic, Symbol, Term};

/// A place for one stack.
#[derive(Clone)]
pub(crate) struct Table {
    pub name: Symbol,
    pub room: Symbol,
    pub position: Point,
    /// Bottom first.
    pub things: Vec<Symbol>,
}

impl Table {
    /// The top thing, or the table itself if it is bare.
    pub(crate) fn top(&self) -> Symbol {
        self.things.last().copied().unwrap_or(self.name)
    }

    /// Each thing with what it rests on.
    pub(crate) fn pairs(&self) -> impl DoubleEndedIterator<Item = [Symbol; 2]> {
        let below =
            |level: usize| level.checked_sub(1).map_or(self.name, |lower| self.things[lower]);
        self.things.iter().enumerate().map(move |(level, thing)| [*thing, below(level)])
    }

    pub(super) fn has(&self, object: Symbol) -> bool {
        self.name == object || self.things.contains(&object)
    }
}

/// In whole seconds.
#[derive(Clone)]
pub(crate) struct Timing {
    /// The minimum and maximum time that picking or dropping takes.
    pub task: [u32; 2],
    /// In metres a second. With none, the walk is part of the task's time.
    pub speed: Option<f64>,
    pub limit: u32,
}

#[derive(Clone)]
pub(crate) struct Site {
    pub space: Space,
    /// With their centres. Agents start in the first, unless `starts` says otherwise.
    pub rooms: Vec<(Symbol, Point)>,
    pub starts: BTreeMap<Symbol, Symbol>,
    /// Each in both directions.
    pub doors: Vec<[Symbol; 2]>,
    pub tables: Vec<Table>,
    /// The things on which nothing can be put.
    pub fragile: BTreeSet<Symbol>,
    /// The facts that an agent wants; under `None`, those of any agent not named.
    pub goals: BTreeMap<Option<Symbol>, Vec<Term>>,
    /// How many metres speech carries.
    pub earshot: f64,
    pub timing: Timing,
}

pub(crate) fn fact(name: &str, objects: impl IntoIterator<Item = Symbol>) -> Term {
    Term::compound(name, objects.into_iter().map(Term::from))
}

/// A name from the settings, which agents must be able to write as an atom.
pub(crate) fn name_of(text: &str) -> Result<Symbol, Diagnostic> {
    text.parse::<Term>().ok().and_then(|term| term.as_atom()).ok_or_else(|| {
        Diagnostic::error(format!("in `[world]`: `{text}` is not a name"))
            .help("a name starts with a small letter, as in `box1`")
    })
}

impl Site {
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        let refuse = |problem: String| Err(Diagnostic::error(format!("in `[world]`: {problem}")));
        let mut objects = BTreeSet::new();
        for object in self.tables.iter().flat_map(|table| table.things.iter().chain([&table.name]))
        {
            if !objects.insert(*object) {
                return refuse(format!("there are two things called `{object}`"));
            }
        }
        let is_object = |term: &Term| term.as_atom().is_some_and(|name| objects.contains(&name));
        let is_room = |term: &Term| term.as_atom().is_some_and(|name| self.centre(name).is_some());
        for wish in self.goals.values().flatten() {
            match (wish.functor().map(Symbol::as_str), wish.args()) {
                (Some("on"), [thing, support]) if is_object(thing) && is_object(support) => {}
                (Some("in"), [thing, room]) if is_object(thing) && is_room(room) => {}
                _ => {
                    return refuse(format!(
                        "the goal `{wish}` is not `on` or `in` of things that are there"
                    ));
                }
            }
        }
        match self.timing.task {
            [least, most] if least == 0 || least > most => {
                refuse("`task_seconds` must be `[least, most]`, from 1 up".to_owned())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn centre(&self, room: Symbol) -> Option<Point> {
        self.rooms.iter().find(|(name, _)| *name == room).map(|(_, centre)| *centre)
    }

    pub(super) fn entrance(&self, agent: Symbol) -> (Symbol, Point) {
        let own = self.rooms.iter().find(|(room, _)| self.starts.get(&agent) == Some(room));
        *own.unwrap_or(&self.rooms[0])
    }

    pub(super) fn goal_of(&self, agent: Symbol) -> &[Term] {
        self.goals.get(&Some(agent)).or(self.goals.get(&None)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn table_of(&self, object: Symbol) -> Option<&Table> {
        self.tables.iter().find(|table| table.has(object))
    }

    /// With no goal at all, the world never counts as solved and the agents keep running.
    pub(super) fn is_solved(&self) -> bool {
        let mut wishes = self.goals.values().flatten().peekable();
        wishes.peek().is_some() && wishes.all(|wish| self.holds(wish).unwrap_or(false))
    }

    /// Whether every wish about this piece of furniture holds.
    pub(super) fn is_placed(&self, piece: &Table) -> bool {
        let wishes = self.goals.values().flatten();
        let mut own = wishes.filter(|wish| wish.args().first() == Some(&piece.name.into()));
        own.all(|wish| self.holds(wish).unwrap_or(false))
    }

    fn holds(&self, wish: &Term) -> Option<bool> {
        let [thing, place] = wish.args() else { return None };
        let (thing, place) = (thing.as_atom()?, place.as_atom()?);
        let table = self.table_of(thing)?;
        Some(match wish.functor()?.as_str() {
            "in" => table.room == place,
            _ => table.pairs().any(|pair| pair == [thing, place]),
        })
    }
}
