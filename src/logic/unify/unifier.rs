//! The unifier: one traversal of two terms that binds as it goes and defers the hard cases.

use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::index::Idx;
use crate::logic::bindings::{Cell, deref, set};
use crate::logic::resolve::{Resolver, SHALLOW, quick_arithmetic};
use crate::logic::{Base, CellIndex, Fault};
use crate::term::{Annotations, Compound, Form, StepKind, Term, sym};

/// A term with its base, kept for use after the traversal.
pub(in crate::logic) type BasedTerm = (Term, Base);

/// Work that needs to undo bindings or build terms, or that is nested too deeply to recurse into.
pub(in crate::logic) enum Deferred {
    Terms(BasedTerm, BasedTerm),
    Open(BasedTerm, BasedTerm),
    Annotations(BasedTerm, BasedTerm),
}

pub(in crate::logic) struct Unifier<'a> {
    pub cells: &'a [Cell],
    pub trail: &'a mut ThinVec<CellIndex>,
    /// Cells from here up were allocated for this unification. A failure discards them, so they are
    /// not trailed.
    ///
    /// Invariant: no older cell refers to a fresh one. So binding a fresh cell to a term of the
    /// older side cannot make a cycle, and skips the occurs check. Any binding that could break
    /// this does the check, and then sets `fresh` to [`NO_FRESH_CELLS`].
    pub fresh: CellIndex,
    pub unfinished: Option<Box<Unfinished>>,
}

/// State that few unifications need, kept out of line so that the others have nothing to drop.
#[derive(Default)]
pub(in crate::logic) struct Unfinished {
    pub deferred: Vec<Deferred>,
    pub fault: Option<Fault>,
}

pub(in crate::logic) const NO_FRESH_CELLS: CellIndex = CellIndex(u32::MAX);

/// The occurs check: whether the unbound `cell` occurs in the run-time term.
fn occurs(cells: &[Cell], cell: CellIndex, term: &Term) -> bool {
    let mut pending: SmallVec<[&Term; 8]> = SmallVec::new();
    pending.push(term);
    while let Some(term) = pending.pop() {
        match deref(cells, term, Base::ZERO).0 {
            Term::Variable(other, _) if Base::ZERO + *other == cell => return true,
            inner => pending.extend(inner.children().filter(|child| !child.is_ground())),
        }
    }
    false
}

/// In `{H; T}`, the last variable stands for the whole rest of a body.
fn rest_variable(term: &Term) -> Option<&Term> {
    let last_bare_step =
        term.form() == Some(Form::Step(StepKind::Do)) && term.args()[1].is_empty_body();
    last_bare_step.then(|| &term.args()[0]).filter(|operand| operand.is_variable())
}

impl<'a> Unifier<'a> {
    #[inline(always)]
    fn set(&mut self, cell: CellIndex, value: Term) -> bool {
        if cell < self.fresh {
            self.trail.push(cell);
        }
        set(&self.cells[cell.index()], value);
        true
    }

    #[cold]
    fn defer(&mut self, work: Deferred) {
        self.unfinished.get_or_insert_default().deferred.push(work);
    }

    #[cold]
    fn stop(&mut self, fault: Fault) -> bool {
        self.unfinished.get_or_insert_default().fault = Some(fault);
        false
    }

    #[inline(always)]
    fn bind(&mut self, cell: CellIndex, term: &'a Term, base: Base) -> bool {
        match term {
            Term::Number(value) => self.set(cell, Term::Number(*value)),
            Term::Atom(name) => self.set(cell, Term::Atom(*name)),
            Term::Cons(list)
                if term.is_evaluated()
                    || base == Base::ZERO && cell >= self.fresh && self.fresh > CellIndex(0) =>
            {
                self.set(cell, Term::Cons(list.clone()))
            }
            Term::Compound(compound) if compound.namespace() != sym::DEFAULT => false,
            _ if term.is_evaluated() => self.set(cell, term.clone()),
            _ => self.bind_unevaluated(cell, term, base),
        }
    }

    fn bind_unevaluated(&mut self, cell: CellIndex, term: &'a Term, base: Base) -> bool {
        let form = term.form();
        if form == Some(Form::Open) {
            let variable = cell.variable(sym::ANONYMOUS);
            self.defer(Deferred::Open((variable, Base::ZERO), (term.clone(), base)));
            return true;
        }
        let value = if base == Base::ZERO && !form.is_some_and(Form::is_calculation) {
            term.clone()
        } else {
            match (Resolver { cells: self.cells, thorough: false }).term(term, base, 0) {
                Ok(value) => value,
                Err(fault) => return self.stop(fault),
            }
        };
        if !value.is_ground() && (cell < self.fresh || base.first_cell() >= self.fresh) {
            if occurs(self.cells, cell, &value) {
                return false;
            }
            self.fresh = NO_FRESH_CELLS;
        }
        self.set(cell, value)
    }

    #[inline(always)]
    pub(in crate::logic) fn terms(
        &mut self,
        left: &'a Term,
        left_base: Base,
        right: &'a Term,
        right_base: Base,
        depth: u32,
    ) -> bool {
        let (left, left_base) = deref(self.cells, left, left_base);
        let (right, right_base) = deref(self.cells, right, right_base);
        match (left, right) {
            (Term::Variable(a, a_name), Term::Variable(b, b_name)) => {
                // Bind the newer cell to the older, so that a plan's cells can be freed.
                let (a, b) = (left_base + *a, right_base + *b);
                let (young, old, name) = if a < b { (b, a, a_name) } else { (a, b, b_name) };
                a == b || self.set(young, old.variable(*name))
            }
            (Term::Variable(slot, _), _) => self.bind(left_base + *slot, right, right_base),
            (_, Term::Variable(slot, _)) => self.bind(right_base + *slot, left, left_base),
            (Term::Number(a), Term::Number(b)) => a == b,
            (Term::Atom(a), Term::Atom(b)) => a == b,
            _ => self.nodes(left, left_base, right, right_base, depth),
        }
    }

    fn nodes(
        &mut self,
        left: &'a Term,
        left_base: Base,
        right: &'a Term,
        right_base: Base,
        depth: u32,
    ) -> bool {
        let held = || ((left.clone(), left_base), (right.clone(), right_base));
        if depth >= SHALLOW {
            let (left, right) = held();
            self.defer(Deferred::Terms(left, right));
            return true;
        }
        match (left, right) {
            (Term::Cons(a), Term::Cons(b)) => {
                self.terms(a.head(), left_base, b.head(), right_base, depth + 1)
                    && self.terms(a.tail(), left_base, b.tail(), right_base, depth + 1)
            }
            (Term::Compound(a), Term::Compound(b))
                if a.form() == Form::Literal && b.form() == Form::Literal =>
            {
                self.compounds(a, left_base, b, right_base, depth)
            }
            _ if left.form() == Some(Form::Open) || right.form() == Some(Form::Open) => {
                let (left, right) = held();
                self.defer(Deferred::Open(left, right));
                true
            }
            _ => self.unusual(left, left_base, right, right_base, depth),
        }
    }

    #[inline(never)]
    fn unusual(
        &mut self,
        left: &'a Term,
        left_base: Base,
        right: &'a Term,
        right_base: Base,
        depth: u32,
    ) -> bool {
        match (self.calculated(left, left_base), self.calculated(right, right_base)) {
            (Err(fault), _) | (_, Err(fault)) => return self.stop(fault),
            (Ok(None), Ok(None)) => {}
            (Ok(a), Ok(b)) => return a == b,
        }
        match (left, right) {
            _ if left.is_body() && right.is_body() => {
                self.bodies(left, left_base, right, right_base, depth)
            }
            (Term::Compound(a), Term::Compound(b)) => {
                self.compounds(a, left_base, b, right_base, depth)
            }
            (Term::Atom(name), Term::Compound(b)) => {
                b.functor() == *name
                    && b.args().is_empty()
                    && !b.is_negated()
                    && b.namespace() == sym::DEFAULT
            }
            (Term::Compound(a), Term::Atom(_))
                if a.args().is_empty() && left.without_annotations() == *right =>
            {
                self.annotations(a.annotations(), left_base, right.annotations(), right_base)
            }
            (Term::String(_) | Term::Nil, _) => left == right,
            _ => false,
        }
    }

    fn calculated(&self, term: &'a Term, base: Base) -> Result<Option<f64>, Fault> {
        match term {
            Term::Compound(compound) if compound.form().is_calculation() => {
                if let Some(value) = quick_arithmetic(self.cells, compound, base, 0) {
                    return Ok(Some(value));
                }
                Ok(Resolver { cells: self.cells, thorough: true }.term(term, base, 0)?.as_number())
            }
            _ => Ok(term.as_number()),
        }
    }

    #[inline(never)]
    fn bodies(
        &mut self,
        left: &'a Term,
        left_base: Base,
        right: &'a Term,
        right_base: Base,
        depth: u32,
    ) -> bool {
        let takes_rest = |body: &'a Term, base| {
            rest_variable(body).filter(|variable| {
                let value = deref(self.cells, variable, base).0;
                value.is_variable() || value.is_body()
            })
        };
        match (takes_rest(left, left_base), takes_rest(right, right_base), left, right) {
            (None, None, Term::Compound(a), Term::Compound(b)) if a.functor() == b.functor() => {
                self.compounds(a, left_base, b, right_base, depth)
            }
            (None, None, Term::Compound(a), Term::Compound(b)) => {
                // A bare variable is bound to a step together with its prefix.
                let whole = |step: &Compound, base| {
                    let alone = [step.args()[0].clone(), Term::EMPTY_BODY];
                    let bare = step.form() == Form::Step(StepKind::Do);
                    (
                        if bare { alone[0].clone() } else { Term::compound(step.functor(), alone) },
                        base,
                    )
                };
                let bare_variable = |step: &Compound| {
                    step.functor() == sym::STEP_DO && step.args()[0].is_variable()
                };
                self.defer(Deferred::Terms(whole(a, left_base), whole(b, right_base)));
                (bare_variable(a) || bare_variable(b))
                    && self.terms(&a.args()[1], left_base, &b.args()[1], right_base, depth + 1)
            }
            (None, None, ..) => left == right,
            (a, b, ..) => {
                self.terms(a.unwrap_or(left), left_base, b.unwrap_or(right), right_base, depth + 1)
            }
        }
    }

    #[inline(always)]
    fn compounds(
        &mut self,
        a: &'a Compound,
        a_base: Base,
        b: &'a Compound,
        b_base: Base,
        depth: u32,
    ) -> bool {
        a.same_predicate(b)
            && self.args(a.args(), a_base, b.args(), b_base, depth)
            && self.annotations(a.annotations(), a_base, b.annotations(), b_base)
    }

    #[inline(always)]
    pub(in crate::logic) fn args(
        &mut self,
        left: &'a [Term],
        left_base: Base,
        right: &'a [Term],
        right_base: Base,
        depth: u32,
    ) -> bool {
        for (a, b) in left.iter().zip(right) {
            if !self.terms(a, left_base, b, right_base, depth + 1) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    pub(in crate::logic) fn annotations(
        &mut self,
        wanted: &'a Annotations,
        wanted_base: Base,
        had: &Annotations,
        had_base: Base,
    ) -> bool {
        wanted.is_empty() || self.some_annotations(wanted, wanted_base, had, had_base)
    }

    fn some_annotations(
        &mut self,
        wanted: &'a Annotations,
        wanted_base: Base,
        had: &Annotations,
        had_base: Base,
    ) -> bool {
        match (wanted, had) {
            (Annotations::Source(a), Annotations::Source(b)) => return a == b,
            (Annotations::List(Term::Cons(only)), Annotations::Source(name))
                if matches!(only.tail(), Term::Nil)
                    && only.head().is_source()
                    && only.head().annotations().is_empty() =>
            {
                match deref(self.cells, &only.head().args()[0], wanted_base) {
                    (Term::Variable(slot, _), base) => {
                        return self.set(base + *slot, Term::Atom(*name));
                    }
                    (Term::Atom(other), _) => return other == name,
                    _ => {}
                }
            }
            _ => {}
        }
        self.defer(Deferred::Annotations(
            (wanted.to_list(), wanted_base),
            (had.to_list(), had_base),
        ));
        true
    }
}
