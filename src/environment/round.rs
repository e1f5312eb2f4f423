//! The input to a world's update.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::term::{Symbol, Term};

/// Identifies an action uniquely within a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ActionId(pub(super) u64);

/// Something that an agent does. Its intention waits until the world answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Action {
    /// What the answer refers to.
    pub id: ActionId,
    /// Who acts.
    pub agent: Symbol,
    /// The action as the plan has it, with its bound variables replaced.
    pub term: Term,
}

impl Action {
    /// The name and the arguments, to match on: `("go", [place])`.
    pub fn parts(&self) -> (&'static str, &[Term]) {
        (self.term.functor().map_or("", Symbol::as_str), self.term.args())
    }
}

impl From<&Action> for ActionId {
    fn from(action: &Action) -> ActionId {
        action.id
    }
}

/// All that happened to the world since its last update.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Round {
    /// The time on the run's clock.
    pub now: Duration,
    /// New agents. In the first update these are the project's.
    pub joined: Vec<Symbol>,
    /// Agents that are gone. One that was replaced by another of the same name is in `joined` too.
    pub left: Vec<Symbol>,
    /// The new actions, in the order of the agents.
    pub actions: Vec<Action>,
    /// Actions postponed with [`Context::defer`](super::Context::defer) that are now due.
    pub deferred: Vec<Action>,
    /// Unanswered actions whose intention was dropped or whose agent left. They need no answer.
    pub cancelled: Vec<Action>,
    /// The tags of the timers that are due, earliest first.
    pub timers: Vec<Term>,
    /// Whether this is the update that
    /// [`Context::wake_when_idle`](super::Context::wake_when_idle) asked for.
    pub idle: bool,
}

impl Round {
    pub(super) fn is_empty(&self) -> bool {
        *self == Round { now: self.now, ..Round::default() }
    }
}
