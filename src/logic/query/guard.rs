//! Guards: rejecting a plan by an event's numeric arguments, before any unification.

use super::compile::Instruction;
use crate::logic::relations::accepts;
use crate::logic::{Base, Bindings, Query};
use crate::term::{Relation, Term};

/// A comparison at the start of a context, between numbers and arguments of the trigger, as in
/// `+!count(I, N) : I < N`. Plans for the same goal are often distinguished this way.
pub(crate) struct Guard(Relation, Operand, Operand);

#[derive(Clone, Copy)]
enum Operand {
    Number(f64),
    Argument(usize),
}

impl Guard {
    pub(crate) fn of(trigger: &Term, context: &Query) -> Option<Guard> {
        let operand = |term: &Term| match term {
            Term::Number(value) => Some(Operand::Number(*value)),
            Term::Variable(slot, _) => {
                let is_it = |arg: &Term| matches!(arg, Term::Variable(other, _) if other == slot);
                trigger.args().iter().position(is_it).map(Operand::Argument)
            }
            _ => None,
        };
        match context.instructions.first()? {
            Instruction::Relation(relation, left, right) if *relation != Relation::Univ => {
                Some(Guard(*relation, operand(left)?, operand(right)?))
            }
            _ => None,
        }
    }

    /// True only if the context must fail for an event with these run-time arguments.
    #[inline(always)]
    pub(crate) fn rules_out(&self, bindings: &Bindings, arguments: &[Term]) -> bool {
        let value = |operand| match operand {
            Operand::Number(value) => Some(value),
            Operand::Argument(index) => {
                bindings.deref(arguments.get(index)?, Base::ZERO).0.as_number()
            }
        };
        match (value(self.1), value(self.2)) {
            (Some(left), Some(right)) => !accepts(self.0, left.partial_cmp(&right)),
            _ => false,
        }
    }
}
