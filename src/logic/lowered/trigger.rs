//! A plan's trigger, with the tests that can rule the plan out before it has any cells.

use super::{Comparison, Parameters};
use crate::index::Idx;
use crate::logic::query::Instruction;
use crate::logic::unify::clash;
use crate::logic::{Bindings, Parts, Query};
use crate::term::{Symbol, Term, VarSlot};

pub(crate) struct Trigger {
    literal: Term,
    parameters: Parameters,
    guards: Box<[Guard]>,
    /// How many of the guards are the context's first instructions. They come last.
    comparisons: usize,
}

/// A test of an event's argument, by its position.
#[repr(u8)]
enum Guard {
    /// The trigger has this here.
    Number(usize, f64),
    Atom(usize, Symbol),
    Other(usize, Term),
    /// The context compares the argument with a number, as in `+!count(I) : I < 10`.
    Bound(usize, f64, Comparison),
    /// It makes some other comparison that reads only arguments, as in `+!count(I, N) : I < N`.
    Comparison(Comparison),
}

impl Trigger {
    pub(crate) fn new(literal: &Term, context: &Query) -> Trigger {
        let position = |slot| {
            let is_it = |arg: &Term| matches!(arg, Term::Variable(other, _) if *other == slot);
            literal.args().iter().position(is_it).map(VarSlot::new)
        };
        let constant = |(at, arg): (usize, &Term)| match arg {
            Term::Variable(..) => None,
            Term::Number(value) => Some(Guard::Number(at, *value)),
            Term::Atom(name) => Some(Guard::Atom(at, *name)),
            other => Some(Guard::Other(at, other.clone())),
        };
        let comparison = |instruction: &Instruction| match instruction {
            // A guard must not hide a fault in the trigger.
            Instruction::Relation(relation, left, right, _) if !literal.awaits_calculation() => {
                let comparison = Comparison::of((*relation, left, right), &position)?;
                Some(match (left, right) {
                    (Term::Variable(slot, _), Term::Number(bound)) => {
                        Guard::Bound(position(*slot)?.index(), *bound, comparison)
                    }
                    _ => Guard::Comparison(comparison),
                })
            }
            _ => None,
        };
        let mut guards = Vec::from_iter(literal.args().iter().enumerate().filter_map(constant));
        let constants = guards.len();
        guards.extend(context.instructions.iter().map_while(comparison));
        Trigger {
            literal: literal.clone(),
            parameters: Parameters::of(literal),
            comparisons: guards.len() - constants,
            guards: guards.into(),
        }
    }

    /// `None` if the plan cannot apply to an event with these arguments, which are resolved and await
    /// no calculation. Otherwise, how many of the context's first instructions are known to hold.
    #[inline(always)]
    pub(crate) fn screen(&self, arguments: &[Term]) -> Option<usize> {
        let mut guards = self.guards.iter();
        while let Some(guard) = guards.next() {
            let holds = match guard {
                Guard::Number(at, own) => {
                    Some(!matches!(arguments.get(*at), Some(Term::Number(it)) if it != own))
                }
                Guard::Atom(at, own) => {
                    Some(!matches!(arguments.get(*at), Some(Term::Atom(it)) if it != own))
                }
                Guard::Other(at, own) => Some(!arguments.get(*at).is_some_and(|it| clash(own, it))),
                Guard::Bound(at, bound, comparison) => match arguments.get(*at) {
                    Some(Term::Number(value)) => Some(comparison.verdict(*value, *bound)),
                    _ => None,
                },
                Guard::Comparison(comparison) => comparison.holds(arguments),
            };
            match holds {
                Some(true) => {}
                Some(false) => return None,
                None => return Some(self.comparisons - guards.len() - 1),
            }
        }
        Some(self.comparisons)
    }

    /// Allocates the plan's cells, and unifies the trigger with an event of its predicate.
    #[inline(always)]
    pub(crate) fn matches(
        &self,
        bindings: &mut Bindings,
        slots: u32,
        event: Parts,
    ) -> Option<bool> {
        let head = (&self.parameters, &self.literal, slots);
        bindings.match_head::<true>(head, event).ok()
    }
}
