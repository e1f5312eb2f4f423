//! Unification. It is not symmetric: the left side's annotations must be among the right side's.

mod annotations;
mod unifier;

use super::bindings::{Bindings, deref, set};
use super::{Base, CellIndex, Fault};
use crate::index::Idx;
use crate::term::{Form, Term};
use unifier::{Deferred, NO_FRESH_CELLS, Unfinished, Unifier};

/// Nested annotations are unified to this depth, and below it only compared for equality.
const DEEPEST_ANNOTATION: u32 = 64;

impl Bindings {
    #[inline(always)]
    fn unifier(&mut self, fresh: CellIndex) -> Unifier<'_> {
        Unifier { cells: &self.cells, trail: &mut self.trail, fresh, unfinished: None }
    }

    /// Unifies two terms. After a failure the caller must undo the bindings.
    #[inline]
    pub(crate) fn unify(
        &mut self,
        left: &Term,
        left_base: Base,
        right: &Term,
        right_base: Base,
    ) -> Result<bool, Fault> {
        self.unify_nested((left, left_base), (right, right_base), 0)
    }

    pub(in crate::logic) fn unify_nested(
        &mut self,
        left: (&Term, Base),
        right: (&Term, Base),
        nesting: u32,
    ) -> Result<bool, Fault> {
        if nesting > DEEPEST_ANNOTATION {
            return Ok(self.resolve(left.0, left.1)? == self.resolve(right.0, right.1)?);
        }
        let mut unifier = self.unifier(NO_FRESH_CELLS);
        let matched = unifier.terms(left.0, left.1, right.0, right.1, 0);
        let unfinished = unifier.unfinished;
        self.finish(matched, unfinished, nesting)
    }

    /// Unifies two run-time terms, and leaves no bindings behind if they do not unify.
    pub(crate) fn try_unify(&mut self, left: &Term, right: &Term) -> Result<bool, Fault> {
        let mark = self.mark();
        let outcome = self.unify(left, Base::ZERO, right, Base::ZERO);
        if !matches!(outcome, Ok(true)) {
            self.undo(mark);
        }
        outcome
    }

    /// Unifies two literals of one predicate. One of them is the head of a rule or plan whose cells,
    /// from `fresh` up, were just allocated. `annotated` is false to leave the annotations out.
    #[inline]
    pub(crate) fn unify_literals(
        &mut self,
        left: (&Term, Base),
        right: (&Term, Base),
        fresh: CellIndex,
        annotated: bool,
    ) -> Result<bool, Fault> {
        self.unify_rest(left, right, 0, fresh, annotated)
    }

    /// Like `unify_literals`, from argument `from` on.
    #[inline(always)]
    fn unify_rest(
        &mut self,
        (left, left_base): (&Term, Base),
        (right, right_base): (&Term, Base),
        from: usize,
        fresh: CellIndex,
        annotated: bool,
    ) -> Result<bool, Fault> {
        let mut unifier = self.unifier(fresh);
        let matched =
            unifier.args(&left.args()[from..], left_base, &right.args()[from..], right_base, 0)
                && (!annotated
                    || unifier.annotations(
                        left.annotations(),
                        left_base,
                        right.annotations(),
                        right_base,
                    ));
        let unfinished = unifier.unfinished;
        self.finish(matched, unfinished, 0)
    }

    /// Unifies run-time terms with the first arguments of a head whose cells were just allocated.
    #[inline]
    pub(in crate::logic) fn unify_leading(
        &mut self,
        given: &[Term],
        head: &[Term],
        base: Base,
    ) -> Result<bool, Fault> {
        let mut unifier = self.unifier(base.first_cell());
        let matched = unifier.args(given, Base::ZERO, head, base, 0);
        let unfinished = unifier.unfinished;
        self.finish(matched, unfinished, 0)
    }

    /// Allocates the `slots` cells of a rule or fact, and unifies a query's literal with its head.
    #[inline(always)]
    pub(in crate::logic) fn ask_head(
        &mut self,
        literal: &Term,
        base: Base,
        head: &Term,
        slots: u32,
        annotated: bool,
    ) -> Result<bool, Fault> {
        let (fresh, taken) = self.take_arguments(head.args(), literal.args(), base, slots);
        self.unify_rest((literal, base), (head, fresh), taken, fresh.first_cell(), annotated)
    }

    /// Allocates the `slots` cells of a plan, and unifies its trigger with an event of its predicate.
    #[inline(always)]
    pub(crate) fn match_trigger(
        &mut self,
        trigger: &Term,
        slots: u32,
        event: &Term,
    ) -> Result<bool, Fault> {
        let (wanted, given) = (trigger.args(), event.args());
        let (fresh, taken) = self.take_arguments(wanted, given, Base::ZERO, slots);
        if taken == wanted.len() && trigger.annotations().is_empty() {
            return Ok(true);
        }
        self.unify_rest((trigger, fresh), (event, Base::ZERO), taken, fresh.first_cell(), true)
    }

    /// Allocates a clause's cells. Variables are numbered by first occurrence, so leading head
    /// arguments that are new variables can be assigned directly. Returns the base and the number
    /// of such arguments.
    #[inline(always)]
    fn take_arguments(
        &mut self,
        head: &[Term],
        given: &[Term],
        base: Base,
        slots: u32,
    ) -> (Base, usize) {
        let fresh = self.allocate(slots);
        let mut taken = 0;
        for ((parameter, argument), cell) in
            head.iter().zip(given).zip(&self.cells[fresh.index()..])
        {
            if !matches!(parameter, Term::Variable(slot, _) if slot.0 == taken) {
                break;
            }
            match deref(&self.cells, argument, base) {
                (&Term::Number(value), _) => set(cell, Term::Number(value)),
                (&Term::Atom(name), _) => set(cell, Term::Atom(name)),
                (&Term::Variable(slot, name), base) => set(cell, (base + slot).variable(name)),
                _ => break,
            }
            taken += 1;
        }
        (fresh, taken as usize)
    }

    #[inline(always)]
    fn finish(
        &mut self,
        matched: bool,
        unfinished: Option<Box<Unfinished>>,
        nesting: u32,
    ) -> Result<bool, Fault> {
        unfinished
            .map_or(Ok(matched), |unfinished| self.run_deferred(matched, *unfinished, nesting))
    }

    #[cold]
    fn run_deferred(
        &mut self,
        mut matched: bool,
        mut unfinished: Unfinished,
        nesting: u32,
    ) -> Result<bool, Fault> {
        let mut pending = Vec::new();
        loop {
            let Unfinished { deferred, fault } = std::mem::take(&mut unfinished);
            fault.map_or(Ok(()), Err)?;
            pending.extend(deferred.into_iter().rev());
            matched = match pending.pop().filter(|_| matched) {
                None => return Ok(matched),
                Some(Deferred::Terms(left, right)) => {
                    let mut unifier = self.unifier(NO_FRESH_CELLS);
                    let matched = unifier.terms(&left.0, left.1, &right.0, right.1, 0);
                    unfinished = unifier.unfinished.map(|more| *more).unwrap_or_default();
                    matched
                }
                Some(Deferred::Open(left, right)) => self.unify_open(&left, &right, nesting + 1)?,
                Some(Deferred::Annotations(wanted, had)) => {
                    self.unify_annotations(&wanted, &had, nesting + 1)?
                }
            };
        }
    }
}

/// A quick pre-check: true only if the stored `head` cannot unify with `literal`.
#[inline(always)]
pub(crate) fn clashes(bindings: &Bindings, literal: &[Term], base: Base, head: &[Term]) -> bool {
    for (stored, asked) in head.iter().zip(literal) {
        if stored.is_variable() {
            continue;
        }
        let clash = match (stored, bindings.deref(asked, base).0) {
            (Term::Number(a), Term::Number(b)) => a != b,
            (Term::Atom(a), Term::Atom(b)) => a != b,
            (Term::Nil, Term::Cons(_)) | (Term::Cons(_), Term::Nil) => true,
            (Term::Compound(a), Term::Compound(b)) => {
                a.functor() != b.functor() && a.form() == Form::Literal && b.form() == Form::Literal
            }
            _ => false,
        };
        if clash {
            return true;
        }
    }
    false
}
