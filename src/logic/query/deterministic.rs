//! Solving a query without backtracking. Most contexts and steps leave no choice point.

use super::compile::{Instruction, InstructionIndex};
use crate::index::Idx;
use crate::logic::{Base, BeliefBase, Bindings, Query, clashes};
use crate::term::{Predicate, Term};

#[derive(Clone, Copy)]
pub(crate) enum DeterministicResult {
    Holds,
    /// The caller must undo the bindings.
    Fails,
    /// The instructions before this one succeeded and their bindings remain. This one needs the
    /// query machine, if only to report a fault.
    Undecided(InstructionIndex),
}

impl Query {
    /// Whether it has only instructions that `solve_deterministic` can decide.
    pub(crate) fn is_simple(&self) -> bool {
        self.instructions.iter().all(|instruction| {
            matches!(instruction, Instruction::Relation(..) | Instruction::Lookup { .. })
        })
    }
}

impl Bindings {
    /// Looks for the first answer, and reads nothing of the agent but its beliefs.
    #[inline(always)]
    pub(crate) fn solve_deterministic(
        &mut self,
        query: &Query,
        base: Base,
        beliefs: &BeliefBase,
    ) -> DeterministicResult {
        for (index, instruction) in query.instructions.iter().enumerate() {
            let holds = match instruction {
                Instruction::Relation(relation, left, right) => {
                    self.relate_numbers(*relation, left, right, base)
                }
                Instruction::Lookup { predicate, literal, .. } => self.find_fact(
                    beliefs,
                    predicate,
                    literal,
                    base,
                    index + 1 == query.instructions.len(),
                ),
                _ => None,
            };
            match holds {
                Some(true) => {}
                Some(false) => return DeterministicResult::Fails,
                None => return DeterministicResult::Undecided(InstructionIndex::new(index)),
            }
        }
        DeterministicResult::Holds
    }

    /// Decides a look-up among a few plain facts, if it leaves no choice point or one answer is
    /// enough.
    #[inline(never)]
    fn find_fact(
        &mut self,
        beliefs: &BeliefBase,
        predicate: &Predicate,
        literal: &Term,
        base: Base,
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
            match self.unify_literals((literal, base), (&fact.head, Base::ZERO), mark.cells, true) {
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
