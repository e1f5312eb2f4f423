//! Matching the heads of rules and the triggers of plans.

use rustc_hash::FxHashSet;

use super::Comparison;
use crate::index::Idx;
use crate::logic::bindings::{Cell, copy_into, deref, set};
use crate::logic::query::Instruction;
use crate::logic::unify::clash;
use crate::logic::{Base, Bindings, Fault, Parts, Query};
use crate::term::{Term, VarSlot};

/// What each argument of a head does with the argument that it is given.
#[derive(Default)]
pub(crate) struct Parameters {
    each: Box<[Parameter]>,
    /// The arguments that are no variables, with their positions.
    constants: Box<[(usize, Term)]>,
}

#[repr(u8)]
enum Parameter {
    /// The first occurrence of a variable, whose cell takes the argument.
    Fresh(VarSlot),
    /// `[Head | Tail]`, both fresh.
    Split(VarSlot, VarSlot),
    Unify(Term),
}

impl Parameters {
    pub(crate) fn of(head: &Term) -> Parameters {
        let mut seen = FxHashSet::default();
        let mut parameter = |arg: &Term| {
            let fresh = |term: &Term| match term {
                Term::Variable(slot, _) if !seen.contains(slot) => Some(*slot),
                _ => None,
            };
            let parameter = match arg {
                Term::Cons(list) => (fresh(list.head()).zip(fresh(list.tail())))
                    .filter(|(head, tail)| head != tail)
                    .map(|(head, tail)| Parameter::Split(head, tail)),
                _ => fresh(arg).map(Parameter::Fresh),
            };
            seen.extend(arg.variables().map(|(slot, _)| slot));
            parameter.unwrap_or_else(|| Parameter::Unify(arg.clone()))
        };
        let constants = head.args().iter().cloned().enumerate();
        Parameters {
            each: head.args().iter().map(&mut parameter).collect(),
            constants: constants.filter(|(_, arg)| !arg.is_variable()).collect(),
        }
    }

    /// The same as [`clashes`](crate::logic::clashes) with the head.
    #[inline(always)]
    pub(in crate::logic) fn clash(&self, bindings: &Bindings, args: &[Term], base: Base) -> bool {
        for (position, constant) in &self.constants {
            if args.get(*position).is_some_and(|it| clash(constant, bindings.deref(it, base).0)) {
                return true;
            }
        }
        false
    }
}

/// Gives a fresh cell an older value, unless that takes more than a copy. `own` is the base of the
/// fresh cells.
#[inline(always)]
fn take(cells: &[Cell], own: Base, slot: VarSlot, (value, base): (&Term, Base)) -> bool {
    let cell = &cells[(own + slot).index()];
    if let Term::Number(value) = value {
        set(cell, Term::Number(*value));
    } else if let Term::Variable(slot, name) = value {
        set(cell, (base + *slot).variable(*name));
    } else if let Term::Cons(list) = value
        && (base == Base::ZERO && own != Base::ZERO || value.is_evaluated())
    {
        set(cell, Term::Cons(list.clone()));
    } else {
        return copy_into(cell, value);
    }
    true
}

impl Bindings {
    /// Allocates a clause's cells, and does what [`Bindings::unify_literals`] does with its head.
    /// Unification is not symmetric: a trigger is on its left, and a rule's head on its right.
    #[inline(always)]
    pub(in crate::logic) fn match_head<const IS_TRIGGER: bool>(
        &mut self,
        (parameters, head, slots): (&Parameters, &Term, u32),
        given: Parts,
        annotated: bool,
    ) -> Result<bool, Fault> {
        let own = self.allocate(slots);
        let (cells, trail, mut matched) = (&self.cells[..], &mut self.trail, 0);
        // Only numbers are bound to older cells here, so none comes to refer to a fresh one.
        for (parameter, argument) in parameters.each.iter().zip(given.args) {
            let given = || deref(cells, argument, given.base);
            let is_done = match parameter {
                // An event's arguments are resolved.
                Parameter::Fresh(slot) if IS_TRIGGER => {
                    take(cells, own, *slot, (argument, Base::ZERO))
                }
                Parameter::Fresh(slot) => take(cells, own, *slot, given()),
                Parameter::Split(head, tail) => match given() {
                    (Term::Cons(list), base) => match deref(cells, list.tail(), base) {
                        // The tail goes last, and must be sure to go.
                        rest @ (Term::Nil | Term::Variable(..), _)
                        | rest @ (Term::Cons(_), Base::ZERO)
                            if own != Base::ZERO =>
                        {
                            take(cells, own, *head, deref(cells, list.head(), base))
                                && take(cells, own, *tail, rest)
                        }
                        _ => false,
                    },
                    _ => false,
                },
                Parameter::Unify(term) => match (deref(cells, term, own).0, given()) {
                    (&Term::Number(value), (&Term::Variable(slot, _), base)) => {
                        trail.push(base + slot);
                        set(&cells[(base + slot).index()], Term::Number(value));
                        true
                    }
                    (Term::Number(a), (Term::Number(b), _)) => a == b,
                    (Term::Atom(a), (Term::Atom(b), _)) => a == b,
                    (Term::Nil, (Term::Nil, _)) => true,
                    _ => false,
                },
            };
            if !is_done {
                break;
            }
            matched += 1;
        }
        let wanted = if IS_TRIGGER { head.annotations() } else { given.annotations };
        if matched == given.args.len() && (!annotated || wanted.is_empty()) {
            return Ok(true);
        }
        let head = Parts::of((head, own));
        let (left, right) = if IS_TRIGGER { (head, given) } else { (given, head) };
        self.unify_rest(left, right, matched, own.first_cell(), annotated)
    }
}

/// A plan's trigger, with the tests that can rule the plan out before it has any cells.
pub(crate) struct Trigger {
    literal: Term,
    parameters: Parameters,
    /// The comparisons at the start of the context that read only the event's arguments, as in
    /// `+!count(I, N) : I < N`.
    guards: Box<[Comparison]>,
}

impl Trigger {
    pub(crate) fn new(literal: &Term, context: &Query) -> Trigger {
        let position = |slot| {
            let is_it = |arg: &Term| matches!(arg, Term::Variable(other, _) if *other == slot);
            literal.args().iter().position(is_it).map(VarSlot::new)
        };
        let guard = |instruction: &Instruction| match instruction {
            // A guard must not hide a fault in the trigger.
            Instruction::Relation(relation, left, right, _) if !literal.awaits_calculation() => {
                Comparison::of((*relation, left, right), &position)
            }
            _ => None,
        };
        Trigger {
            literal: literal.clone(),
            parameters: Parameters::of(literal),
            guards: context.instructions.iter().map_while(guard).collect(),
        }
    }

    /// `None` if the plan cannot apply to an event with these arguments, which await no calculation.
    /// Otherwise, how many of the context's first instructions are known to hold.
    #[inline(always)]
    pub(crate) fn screen(&self, bindings: &Bindings, arguments: &[Term]) -> Option<usize> {
        if self.parameters.clash(bindings, arguments, Base::ZERO) {
            return None;
        }
        for (passed, guard) in self.guards.iter().enumerate() {
            match guard.holds(arguments) {
                Some(true) => {}
                Some(false) => return None,
                None => return Some(passed),
            }
        }
        Some(self.guards.len())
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
        bindings.match_head::<true>(head, event, true).ok()
    }
}
