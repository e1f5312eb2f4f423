//! Unification. It is not symmetric: the left side's annotations must be among the right side's.

mod annotations;
mod unifier;

use super::bindings::Bindings;
use super::{Base, CellIndex, Fault};
use crate::index::Idx;
use crate::term::{Annotations, Form, Symbol, Term};
pub(super) use unifier::NO_FRESH_CELLS;
use unifier::{Deferred, Unfinished, Unifier};

/// Nested annotations are unified to this depth, and below it only compared for equality.
const DEEPEST_ANNOTATION: u32 = 64;

/// What is unified of a literal whose predicate is known to match.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub args: &'a [Term],
    pub annotations: &'a Annotations,
    pub base: Base,
}

impl<'a> Parts<'a> {
    #[inline(always)]
    pub(crate) fn of((literal, base): (&'a Term, Base)) -> Parts<'a> {
        Parts { args: literal.args(), annotations: literal.annotations(), base }
    }
}

impl Bindings {
    #[inline(always)]
    fn unifier(&mut self, fresh: CellIndex) -> Unifier<'_> {
        Unifier { cells: &self.cells, trail: &mut self.trail, fresh, unfinished: None }
    }

    /// Unifies two terms. After a failure the caller must undo the bindings.
    pub(crate) fn unify(
        &mut self,
        left: &Term,
        left_base: Base,
        right: &Term,
        right_base: Base,
    ) -> Result<bool, Fault> {
        if let (Term::Variable(slot, _), base) = self.deref(left, left_base)
            && let cell = base + *slot
            && super::bindings::copy_into(&self.cells[cell.index()], right)
        {
            self.trail.push(cell);
            return Ok(true);
        }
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
        self.unify_rest(Parts::of(left), Parts::of(right), 0, fresh, annotated)
    }

    /// Like `unify_literals`, from argument `from` on.
    #[inline(never)]
    pub(super) fn unify_rest(
        &mut self,
        left: Parts,
        right: Parts,
        from: usize,
        fresh: CellIndex,
        annotated: bool,
    ) -> Result<bool, Fault> {
        let mut unifier = self.unifier(fresh);
        let matched =
            unifier.args(&left.args[from..], left.base, &right.args[from..], right.base, 0)
                && (!annotated
                    || unifier.annotations(
                        left.annotations,
                        left.base,
                        right.annotations,
                        right.base,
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
        if !stored.is_variable() && clash(stored, bindings.deref(asked, base).0) {
            return true;
        }
    }
    false
}

#[inline(always)]
pub(super) fn clash(stored: &Term, asked: &Term) -> bool {
    match (stored, asked) {
        (Term::Number(a), Term::Number(b)) => a != b,
        (Term::Atom(a), Term::Atom(b)) => a != b,
        (Term::Nil, Term::Cons(_)) | (Term::Cons(_), Term::Nil) => true,
        (Term::Compound(a), Term::Compound(b)) => {
            a.functor() != b.functor() && a.form() == Form::Literal && b.form() == Form::Literal
        }
        _ => false,
    }
}

/// The first argument of a literal that is a number or an atom, and its position.
#[derive(Clone, Copy)]
pub(super) enum Key {
    None,
    Number(usize, f64),
    Atom(usize, Symbol),
}

impl Key {
    /// The arguments must be dereferenced.
    #[inline(always)]
    pub(super) fn of<'a>(args: impl Iterator<Item = &'a Term>) -> Key {
        for (at, arg) in args.enumerate() {
            match arg {
                Term::Number(value) => return Key::Number(at, *value),
                Term::Atom(name) => return Key::Atom(at, *name),
                _ => {}
            }
        }
        Key::None
    }

    /// False only if a literal with these arguments [`clashes`] with the key's.
    #[inline(always)]
    pub(super) fn admits(self, args: &[Term]) -> bool {
        match self {
            Key::None => true,
            Key::Number(at, a) => !matches!(args.get(at), Some(Term::Number(b)) if a != *b),
            Key::Atom(at, a) => !matches!(args.get(at), Some(Term::Atom(b)) if a != *b),
        }
    }
}
