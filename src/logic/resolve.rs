//! Substituting values for variables, and evaluating the arithmetic that becomes ground.

use super::arithmetic::{calculate, operate};
use super::bindings::{Bindings, Cell, deref};
use super::{Base, Fault};
use crate::term::{Annotations, Args, Compound, Form, Rewriter, Term, Visit};

/// How deep the recursive fast paths go before switching to an explicit stack.
pub(super) const SHALLOW: u32 = 24;

/// The value of a number, or of plain arithmetic over bound variables. On `None`, use the slow
/// path.
#[inline(always)]
fn quick_number(cells: &[Cell], term: &Term, base: Base, depth: u32) -> Option<f64> {
    match deref(cells, term, base) {
        (Term::Number(value), _) => Some(*value),
        (Term::Compound(compound), base) => quick_arithmetic(cells, compound, base, depth),
        _ => None,
    }
}

pub(super) fn quick_arithmetic(
    cells: &[Cell],
    compound: &Compound,
    base: Base,
    depth: u32,
) -> Option<f64> {
    match (compound.form(), compound.args()) {
        (Form::Arithmetic(operator), [left, right]) if depth < SHALLOW => {
            let left = quick_number(cells, left, base, depth + 1)?;
            operate(operator, left, quick_number(cells, right, base, depth + 1)?)
        }
        _ => None,
    }
}

#[derive(Clone, Copy)]
pub(super) struct Resolver<'a> {
    pub cells: &'a [Cell],
    /// Whether to resolve inside the values of variables too, or take them as they are.
    pub thorough: bool,
}

impl<'a> Resolver<'a> {
    #[inline(always)]
    pub(super) fn term(self, term: &'a Term, base: Base, depth: u32) -> Result<Term, Fault> {
        let (value, base) = deref(self.cells, term, base);
        match value {
            Term::Variable(slot, name) => Ok((base + *slot).variable(*name)),
            _ if value.is_evaluated() => Ok(value.clone()),
            _ if !self.thorough && term.is_variable() => Ok(value.clone()),
            _ => self.node(value, base, depth),
        }
    }

    fn node(mut self, term: &'a Term, base: Base, depth: u32) -> Result<Term, Fault> {
        match term {
            Term::Cons(cell) if depth < SHALLOW => {
                let head = self.term(cell.head(), base, depth + 1)?;
                Ok(Term::cons(head, self.term(cell.tail(), base, depth + 1)?))
            }
            Term::Compound(compound) if depth < SHALLOW && compound.is_plain() => {
                let mut outcome = Ok(());
                let instance = compound.instance(compound.annotations().clone(), |blanks| {
                    outcome = self.fill(compound.args(), base, depth + 1, blanks)
                });
                outcome.map(|()| Term::Compound(instance))
            }
            Term::Compound(compound)
                if depth < SHALLOW && matches!(compound.form(), Form::Literal | Form::Open) =>
            {
                // The parts of an open literal must be known in full before they are joined.
                self.thorough |= compound.form() == Form::Open;
                let args = self.args(compound.args(), base, depth)?;
                let annotations = match compound.annotations() {
                    Annotations::List(list) if !list.is_evaluated() => {
                        let resolver = Resolver { thorough: true, ..self };
                        Annotations::from_list(&resolver.term(list, base, depth + 1)?)
                    }
                    evaluated => evaluated.clone(),
                };
                Ok(Term::assemble(compound.head(), args, annotations))
            }
            Term::Compound(compound) if depth < SHALLOW && compound.form().is_calculation() => {
                if let Some(value) = quick_arithmetic(self.cells, compound, base, depth) {
                    return Ok(Term::Number(value));
                }
                let args =
                    Resolver { thorough: true, ..self }.args(compound.args(), base, depth)?;
                Ok(match calculate(compound.functor(), &args)? {
                    Some(value) => Term::Number(value),
                    None => Term::build(compound.head(), args, Annotations::None),
                })
            }
            _ => self.rewrite(term, ResolveContext { base, quoted: false }),
        }
    }

    fn args(self, patterns: &[Term], base: Base, depth: u32) -> Result<Args, Fault> {
        let mut args = Term::placeholders(patterns.len());
        self.fill(patterns, base, depth + 1, &mut args)?;
        Ok(args)
    }

    #[inline(always)]
    fn fill(
        self,
        patterns: &[Term],
        base: Base,
        depth: u32,
        blanks: &mut [Term],
    ) -> Result<(), Fault> {
        for (term, blank) in patterns.iter().zip(blanks) {
            match deref(self.cells, term, base) {
                (Term::Number(value), _) => blank.fill(Term::Number(*value)),
                (Term::Atom(name), _) => blank.fill(Term::Atom(*name)),
                (Term::Variable(slot, name), base) => blank.fill((base + *slot).variable(*name)),
                _ => blank.fill(self.term(term, base, depth)?),
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(super) struct ResolveContext {
    base: Base,
    /// Inside a formula or code, an arithmetic error is deferred until that code runs.
    quoted: bool,
}

impl<'a> Rewriter<'a> for Resolver<'a> {
    type Context = ResolveContext;
    type Error = Fault;

    fn enter(&mut self, term: &'a Term, context: ResolveContext) -> Visit<'a, ResolveContext> {
        let (term, base) = deref(self.cells, term, context.base);
        match term {
            Term::Variable(slot, name) => Visit::Replace((base + *slot).variable(*name)),
            _ if term.is_evaluated() => Visit::Replace(term.clone()),
            _ => {
                let is_data = |form: Form| {
                    matches!(form, Form::Literal | Form::Open) || form.is_calculation()
                };
                let quoted = context.quoted || !term.form().is_none_or(is_data);
                Visit::Descend(term, ResolveContext { base, quoted })
            }
        }
    }

    fn leave(&mut self, term: Term, context: ResolveContext) -> Result<Term, Fault> {
        let Term::Compound(compound) = &term else { return Ok(term) };
        match calculate(compound.functor(), compound.args()) {
            Ok(Some(value)) => Ok(Term::Number(value)),
            Err(fault) if !context.quoted => Err(fault),
            _ => Ok(term),
        }
    }
}

impl Bindings {
    /// The run-time term with every bound variable replaced and all ground arithmetic evaluated.
    #[inline]
    pub(crate) fn resolve(&self, term: &Term, base: Base) -> Result<Term, Fault> {
        Resolver { cells: &self.cells, thorough: true }.term(term, base, 0)
    }

    /// Resolves each pattern into one of [`Term::placeholders`].
    pub(crate) fn resolve_into(
        &self,
        patterns: &[Term],
        base: Base,
        blanks: &mut [Term],
    ) -> Result<(), Fault> {
        Resolver { cells: &self.cells, thorough: true }.fill(patterns, base, 0, blanks)
    }

    /// Like [`Bindings::resolve`], but an expression that raises an error is left unevaluated.
    pub(crate) fn view(&self, term: &Term, base: Base) -> Term {
        let mut resolver = Resolver { cells: &self.cells, thorough: true };
        let quoted = |_| resolver.rewrite(term, ResolveContext { base, quoted: true });
        self.resolve(term, base).or_else(quoted).unwrap_or_default()
    }

    /// The resolved term with its variables renumbered, so that it can be stored or sent.
    #[inline]
    pub(crate) fn export(&self, term: &Term, base: Base) -> Result<Term, Fault> {
        self.resolve(term, base).map(Term::into_stored)
    }
}
