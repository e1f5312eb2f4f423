//! Sets, maps and queues. They change in place, so terms hold handles into the agent's table.

use super::Agent;
use crate::term::Term;

#[derive(Clone, Default)]
pub(crate) struct Collections;

impl Agent {
    /// The term with each set, map and queue in it by value.
    #[inline]
    pub(crate) fn freeze(&self, term: Term) -> Term {
        term
    }

    /// The term with each set, map and queue in it as a handle of this agent's.
    #[inline]
    pub(crate) fn thaw(&mut self, term: Term) -> Term {
        term
    }
}
