//! Deciding a query without a search. Most contexts and steps hold or fail with no choice left.

use super::compile::Goal;
use crate::logic::{BeliefBase, Bindings, Query, clashes};
use crate::term::{Predicate, Term};

#[derive(Clone, Copy)]
pub(crate) enum Glance {
    Holds,
    /// The caller undoes what was bound.
    Fails,
    /// The goals before this one hold and are bound. It needs the search, if only to report a fault.
    Undecided(u32),
}

impl Query {
    /// Whether it is made of the goals that a glance can decide.
    pub(crate) fn is_simple(&self) -> bool {
        self.goals.iter().all(|goal| matches!(goal, Goal::Relation(..) | Goal::Lookup { .. }))
    }
}

impl Bindings {
    /// Looks for the first answer, and reads nothing of the agent but its beliefs.
    #[inline(always)]
    pub(crate) fn glance(&mut self, query: &Query, base: u32, beliefs: &BeliefBase) -> Glance {
        for (index, goal) in query.goals.iter().enumerate() {
            let holds = match goal {
                Goal::Relation(relation, left, right) => {
                    self.relate_numbers(*relation, left, right, base)
                }
                Goal::Lookup { predicate, literal, .. } => self.find_fact(
                    beliefs,
                    predicate,
                    literal,
                    base,
                    index + 1 == query.goals.len(),
                ),
                _ => None,
            };
            match holds {
                Some(true) => {}
                Some(false) => return Glance::Fails,
                None => return Glance::Undecided(index as u32),
            }
        }
        Glance::Holds
    }

    /// Decides a look-up among a few plain facts, if it leaves no choice or one answer will do.
    #[inline(never)]
    fn find_fact(
        &mut self,
        beliefs: &BeliefBase,
        predicate: &Predicate,
        literal: &Term,
        base: u32,
        one_will_do: bool,
    ) -> Option<bool> {
        let Some(table) = beliefs.table(predicate) else { return Some(false) };
        let facts = table
            .small()
            .filter(|facts| table.holds_only_simple_facts() && (one_will_do || facts.len() < 2))?;
        let mark = self.mark();
        for fact in facts {
            if clashes(self, literal.args(), base, fact.head.args()) {
                continue;
            }
            match self.unify_literals((literal, base), (&fact.head, 0), mark.cells, true) {
                Ok(true) => return Some(true),
                Ok(false) => self.undo(mark),
                Err(_) => {
                    self.undo(mark);
                    return None;
                }
            }
        }
        Some(false)
    }
}
