//! A plan's trigger, with the tests that can rule the plan out before it has any cells.

use std::ops::RangeInclusive;

use super::{Comparison, Parameters, decline};
use crate::index::Idx;
use crate::logic::query::Instruction;
use crate::logic::unify::clash;
use crate::logic::{Bindings, Parts, Query};
use crate::term::{Relation, Symbol, Term, VarSlot};

pub(crate) struct Trigger {
    literal: Term,
    parameters: Parameters,
    guards: Box<[Guard]>,
    /// How many of the context's first instructions the last guards stand for.
    comparisons: usize,
}

/// A test of an event's argument, by its position.
#[repr(u8)]
enum Guard {
    /// The trigger has this here.
    Number(usize, f64),
    Atom(usize, Symbol),
    Other(usize, Term),
    /// So many comparisons keep it between these numbers, as in `+!rate(N) : N >= 0 & N < 10`.
    Range(usize, RangeInclusive<f64>, usize),
    /// It makes some other comparison that reads only arguments, as in `+!count(I, N) : I < N`.
    Comparison(Comparison),
}

impl Guard {
    fn comparisons(&self) -> usize {
        match self {
            Guard::Range(.., count) => *count,
            Guard::Comparison(_) => 1,
            _ => 0,
        }
    }
}

/// The numbers that are in this relation to a bound, if they are a range.
fn range_of(relation: Relation, bound: f64) -> Option<RangeInclusive<f64>> {
    Some(match relation {
        _ if !bound.is_finite() => return None,
        Relation::Less => f64::NEG_INFINITY..=bound.next_down(),
        Relation::LessOrEqual => f64::NEG_INFINITY..=bound,
        Relation::Greater => bound.next_up()..=f64::INFINITY,
        Relation::GreaterOrEqual => bound..=f64::INFINITY,
        Relation::Equal => bound..=bound,
        _ => return None,
    })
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
                if let (Term::Variable(slot, _), Term::Number(bound)) = (left, right)
                    && let Some(range) = range_of(*relation, *bound)
                {
                    return Some(Guard::Range(position(*slot)?.index(), range, 1));
                }
                Comparison::of((*relation, left, right), &position).map(Guard::Comparison)
            }
            _ => None,
        };
        let mut guards = Vec::from_iter(literal.args().iter().enumerate().filter_map(constant));
        let mut comparisons = 0;
        for guard in context.instructions.iter().map_while(comparison) {
            comparisons += 1;
            match (guards.last_mut(), guard) {
                (Some(Guard::Range(last, both, count)), Guard::Range(at, range, _))
                    if *last == at =>
                {
                    *both = both.start().max(*range.start())..=both.end().min(*range.end());
                    *count += 1;
                }
                (_, guard) => guards.push(guard),
            }
        }
        Trigger {
            literal: literal.clone(),
            parameters: Parameters::of(literal),
            comparisons,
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
                Guard::Range(at, range, _) => match arguments.get(*at) {
                    Some(Term::Number(value)) if value < range.start() || value > range.end() => {
                        Some(false)
                    }
                    Some(Term::Number(value)) if !value.is_nan() => Some(true),
                    _ => decline(),
                },
                Guard::Comparison(comparison) => comparison.holds(arguments),
            };
            match holds {
                Some(true) => {}
                Some(false) => return None,
                None => {
                    return Some(
                        self.comparisons
                            - guard.comparisons()
                            - guards.map(Guard::comparisons).sum::<usize>(),
                    );
                }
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
