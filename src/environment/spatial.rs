//! What the built-in spaces can do beyond [`Environment`](super::Environment): find neighbours on
//! demand, and carry out actions that take no time.

use smallvec::SmallVec;

use super::QueryError;
use super::space::Point;
use crate::random::Random;
use crate::term::{Symbol, Term};

/// Another body, as seen from an agent's own.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour {
    /// Its agent's id.
    pub id: u32,
    /// The shortest way to it, which on a torus may cross an edge.
    pub offset: [f64; 2],
}

pub(crate) type Neighbours = SmallVec<[Neighbour; 32]>;

/// The instant actions that every space has. The runtime itself carries out `catch`.
pub(crate) const SHARED_ACTIONS: [&str; 4] = ["jump/0", "jump/2", "shift/2", "catch/2"];

pub(crate) trait Spatial {
    /// `None` for an agent with no body.
    fn position(&self, agent: Symbol) -> Option<Point>;

    /// Adds the other bodies within the radius, in an order that a checkpoint keeps. False if the
    /// agent has no body.
    fn near(&self, agent: Symbol, radius: f64, found: &mut Neighbours) -> bool;

    /// The radius beyond which no message between two bodies arrives.
    fn hearing(&self) -> Option<f64> {
        None
    }

    /// A value of the cell at a position. `None` if there is no floor there.
    fn cell_value(&self, _name: Symbol, _at: Point) -> Result<Option<f64>, String> {
        Err("only the `grid` world has cells".to_owned())
    }

    /// Whether the action is for [`Spatial::perform`], and not for an update.
    fn is_instant(&self, action: &Term) -> bool;

    /// Returns the value of the action's last argument, if it gives one.
    fn perform(&mut self, agent: Symbol, action: &Term) -> Result<Option<Term>, QueryError>;

    /// Gives a new agent a body where its parent stands, if the parent has one.
    fn place_offspring(&mut self, child: Symbol, parent: Symbol) -> Result<(), String>;

    /// Tells the bodies that are new, or were just restored, the ids of their agents.
    fn identify(&mut self, id_of: &dyn Fn(Symbol) -> Option<u32>);

    /// The stream that orders simultaneous actions.
    fn random(&mut self) -> &mut Random;

    /// Lets the cells change, at the end of a step.
    fn end_step(&mut self) {}

    /// Whether instant actions have changed what agents perceive.
    fn needs_update(&self) -> bool {
        false
    }
}

/// An agent's name without its number: the name of its group.
pub(crate) fn group_of(agent: &str) -> &str {
    agent.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_')
}

/// Whether a list of agents and groups has this agent. With no list, every agent counts.
pub(crate) fn is_among(names: Option<&[String]>, agent: &str) -> bool {
    names.is_none_or(|names| names.iter().any(|name| name == agent || name == group_of(agent)))
}
