//! The slow paths of unification: annotation sets, and open literals such as `NS::X[a]`.

use super::unifier::BasedTerm;
use crate::logic::{Base, Bindings, Fault};
use crate::term::{Annotations, Form, Term, sym};

/// A literal, open or not, split into the parts that are unified separately.
struct OpenParts {
    namespace: Term,
    negated: bool,
    core: Term,
    annotations: Term,
}

impl OpenParts {
    fn of(term: &Term) -> OpenParts {
        let (namespace, core) = match (term.form(), term.head()) {
            (Some(Form::Open), _) => (term.args()[0].clone(), term.args()[1].clone()),
            (_, Some(head)) => (Term::Atom(head.namespace), term.core()),
            (_, None) => (Term::Atom(sym::DEFAULT), term.clone()),
        };
        OpenParts {
            namespace,
            negated: term.is_negated(),
            core,
            annotations: term.annotations().to_list(),
        }
    }

    /// An unbound variable with no annotations of its own takes those of the other side.
    fn takes_annotations(&self) -> bool {
        self.core.is_variable() && matches!(self.annotations, Term::Nil)
    }

    fn value_for(&self, taker: &OpenParts) -> Term {
        let annotations = match taker.takes_annotations() {
            true => Annotations::from_list(&self.annotations),
            false => Annotations::None,
        };
        Term::open(
            Term::Atom(sym::DEFAULT),
            self.negated && !taker.negated,
            self.core.clone(),
            annotations,
        )
    }
}

impl Bindings {
    pub(in crate::logic) fn unify_open(
        &mut self,
        left: &BasedTerm,
        right: &BasedTerm,
        nesting: u32,
    ) -> Result<bool, Fault> {
        let (left, right) = (self.resolve(&left.0, left.1)?, self.resolve(&right.0, right.1)?);
        let mut unify =
            |a: &Term, b: &Term| self.unify_nested((a, Base::ZERO), (b, Base::ZERO), nesting);
        if left.form() != Some(Form::Open) && right.form() != Some(Form::Open) {
            return unify(&left, &right);
        }
        let (a, b) = (OpenParts::of(&left), OpenParts::of(&right));
        if !unify(&a.namespace, &b.namespace)? {
            return Ok(false);
        }
        let cores_match = match (a.core.is_variable(), b.core.is_variable()) {
            (true, false) => (b.negated || !a.negated) && unify(&a.core, &b.value_for(&a))?,
            (false, true) => (a.negated || !b.negated) && unify(&a.value_for(&b), &b.core)?,
            (true, true) => unify(&a.core, &b.core)?,
            (false, false) => a.negated == b.negated && unify(&a.core, &b.core)?,
        };
        Ok(cores_match
            && (b.takes_annotations()
                || self.unify_annotations(
                    &(a.annotations, Base::ZERO),
                    &(b.annotations, Base::ZERO),
                    nesting,
                )?))
    }

    /// Unifies each wanted annotation with the first available one that matches.
    pub(in crate::logic) fn unify_annotations(
        &mut self,
        wanted: &BasedTerm,
        had: &BasedTerm,
        nesting: u32,
    ) -> Result<bool, Fault> {
        let (wanted, had) = (self.resolve(&wanted.0, wanted.1)?, self.resolve(&had.0, had.1)?);
        let mut unmatched: Vec<&Term> = had.items().collect();
        let mut missing = Vec::new();
        for annotation in wanted.items() {
            match self.first_fit(annotation, unmatched.iter().copied(), nesting)? {
                Some(position) => drop(unmatched.remove(position)),
                None if self.first_fit(annotation, had.items(), nesting)?.is_some() => {}
                None if had.list_end().is_variable() => missing.push(annotation.clone()),
                None => return Ok(false),
            }
        }
        let mut close = |tail: &Term, items: Vec<Term>| match tail.is_variable() {
            true => {
                self.unify_nested((tail, Base::ZERO), (&Term::list(items), Base::ZERO), nesting)
            }
            false => Ok(true),
        };
        let shared_tail = wanted.list_end() == had.list_end();
        Ok(shared_tail && missing.is_empty()
            || close(wanted.list_end(), unmatched.into_iter().cloned().collect())?
                && close(had.list_end(), missing)?)
    }

    fn first_fit<'a>(
        &mut self,
        wanted: &Term,
        candidates: impl Iterator<Item = &'a Term>,
        nesting: u32,
    ) -> Result<Option<usize>, Fault> {
        let mark = self.mark();
        for (position, candidate) in candidates.enumerate() {
            if self.unify_nested((wanted, Base::ZERO), (candidate, Base::ZERO), nesting)? {
                return Ok(Some(position));
            }
            self.undo(mark);
        }
        Ok(None)
    }

    /// Up to `most` ways to match the `wanted` annotations against those in `had`, each as a list
    /// that unifies with `wanted` item by item. All are run-time terms, and nothing is left bound.
    pub(in crate::logic) fn annotation_choices(
        &mut self,
        wanted: &Term,
        had: &[Term],
        most: usize,
    ) -> Result<Vec<Term>, Fault> {
        let patterns: Vec<&Term> = wanted.items().collect();
        let start = self.mark();
        let mut chosen: Vec<(usize, _)> = Vec::new();
        let mut next = 0;
        let mut choices = Vec::new();
        while choices.len() < most {
            if chosen.len() == patterns.len() {
                let taken = |position: &usize| chosen.iter().any(|(other, _)| other == position);
                let rest = match wanted.list_end().is_variable() {
                    true => {
                        Term::list((0..had.len()).filter(|at| !taken(at)).map(|at| had[at].clone()))
                    }
                    false => Term::Nil,
                };
                choices.push(Term::list_with_tail(
                    chosen.iter().map(|(at, _)| had[*at].clone()),
                    rest,
                ));
            } else {
                let mark = self.mark();
                if let Some(offset) =
                    self.first_fit(patterns[chosen.len()], had[next..].iter(), 0)?
                {
                    chosen.push((next + offset, mark));
                    next = 0;
                    continue;
                }
            }
            let Some((position, mark)) = chosen.pop() else { break };
            self.undo(mark);
            next = position + 1;
        }
        self.undo(start);
        Ok(choices)
    }
}
