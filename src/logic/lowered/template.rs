//! Building the run-time terms of goals, beliefs and arguments.

use super::expression::Expression;
use super::{HIGHEST, cold_path, decline};
use crate::index::Idx;
use crate::logic::bindings::deref;
use crate::logic::{Base, Bindings};
use crate::term::{
    Annotations, Compound, Contents, Form, Predicate, SpareNodes, Symbol, Term, VarSlot, sym,
};

/// A stored term, prepared for what [`Bindings::resolve`] does to it.
#[derive(Clone)]
pub(crate) struct Template(Shape);

#[derive(Clone)]
#[repr(u8)]
enum Shape {
    Constant(Term),
    Variable(VarSlot, Symbol),
    Arithmetic(Expression, Term),
    Literal(LiteralTemplate),
    /// `Space::Literal[|Annotations]`, as the plans for messages have it.
    Open(Term),
    Other(Term),
}

/// A literal whose only annotation, if any, is a source.
#[derive(Clone)]
pub(crate) struct LiteralTemplate {
    pub literal: Compound,
    pub predicate: Predicate,
    pub args: Box<[Template]>,
}

impl LiteralTemplate {
    pub(crate) fn of(term: &Term) -> Option<LiteralTemplate> {
        let Term::Compound(literal) = term else { return None };
        (literal.is_plain() && term.height() <= HIGHEST).then(|| LiteralTemplate {
            literal: literal.clone(),
            predicate: literal.predicate(),
            args: Template::of_each(literal.args()),
        })
    }
}

impl Template {
    pub(crate) fn of(term: &Term) -> Template {
        Template(match term {
            Term::Variable(slot, name) => Shape::Variable(*slot, *name),
            _ if term.is_evaluated() => Shape::Constant(term.clone()),
            _ if term.form() == Some(Form::Open) && !term.is_negated() => Shape::Open(term.clone()),
            _ => match (LiteralTemplate::of(term), Expression::of(term, &Some)) {
                (Some(literal), _) => Shape::Literal(literal),
                (_, Some(expression)) => Shape::Arithmetic(expression, term.clone()),
                _ => Shape::Other(term.clone()),
            },
        })
    }

    #[inline(always)]
    pub(crate) fn as_literal(&self) -> Option<&LiteralTemplate> {
        if let Shape::Literal(literal) = &self.0 { Some(literal) } else { None }
    }

    pub(crate) fn of_each(terms: &[Term]) -> Box<[Template]> {
        terms.iter().map(Template::of).collect()
    }
}

impl Bindings {
    /// `None` on a fault.
    #[inline(never)]
    pub(crate) fn build_literal(
        &self,
        LiteralTemplate { literal, args, .. }: &LiteralTemplate,
        base: Base,
        spares: &mut SpareNodes,
    ) -> Option<Compound> {
        if literal.is_evaluated() {
            return Some(literal.clone());
        }
        spares.instance(
            literal,
            #[inline(always)]
            |blanks| self.build_into(args, base, blanks),
        )
    }

    /// `None` on a fault.
    pub(crate) fn build(&self, Template(shape): &Template, base: Base) -> Option<Term> {
        let mut term = Term::Nil;
        self.build_other(shape, base, &mut term).map(|_| term)
    }

    #[inline(never)]
    fn build_nested(
        &self,
        LiteralTemplate { literal, args, .. }: &LiteralTemplate,
        base: Base,
    ) -> Option<Compound> {
        let mut built = None;
        let instance = literal.instance(literal.annotations().clone(), |blanks| {
            built = self.build_into(args, base, blanks)
        });
        built.map(|_| instance)
    }

    /// `None` unless the variables hold the default namespace, a bare literal and its annotations.
    #[inline(never)]
    fn build_open(&self, open: &Term, base: Base) -> Option<Compound> {
        let ([namespace, inner], Annotations::List(list)) = (open.args(), open.annotations())
        else {
            return None;
        };
        let (Term::Compound(literal), own) = self.deref(inner, base) else { return None };
        let annotations = self.deref(list, base).0;
        let is_usual = self.deref(namespace, base).0.as_atom() == Some(sym::DEFAULT)
            && literal.is_plain()
            && literal.annotations().is_empty()
            && matches!(annotations, Term::Cons(_))
            && annotations.is_evaluated();
        let mut built = None;
        let instance = is_usual.then(|| {
            literal.instance(Annotations::from_list(annotations), |blanks| {
                built = self.resolve_into(literal.args(), own, blanks).ok()
            })
        });
        built.and(instance)
    }

    /// Builds each term into one of [`Term::placeholders`], and returns their contents if all are
    /// numbers, atoms or variables, or else [`Contents::NODE`]. `None` on a fault.
    #[inline(always)]
    pub(crate) fn build_into(
        &self,
        templates: &[Template],
        base: Base,
        blanks: &mut [Term],
    ) -> Option<Contents> {
        let (cells, mut contents) = (&self.cells[..], Contents::default());
        for (Template(shape), blank) in templates.iter().zip(blanks) {
            if let Shape::Variable(slot, name) = shape {
                match cells[(base + *slot).index()].get() {
                    Some(Term::Number(value)) => {
                        blank.fill(Term::Number(*value));
                        continue;
                    }
                    None => {
                        blank.fill((base + *slot).variable(*name));
                        contents = contents.with(Contents::VARIABLE);
                        continue;
                    }
                    Some(_) => {}
                }
            } else if let Shape::Arithmetic(expression, _) = shape {
                let value = expression.value(cells, base);
                if !value.is_nan() {
                    blank.fill(Term::Number(value));
                    continue;
                }
                cold_path();
            }
            let Some(built) = self.build_other(shape, base, blank) else { return decline() };
            contents = contents.with(built);
        }
        Some(contents)
    }

    #[inline(never)]
    fn build_other(&self, shape: &Shape, base: Base, blank: &mut Term) -> Option<Contents> {
        match shape {
            Shape::Variable(slot, name) => {
                let value = self.cells[(base + *slot).index()].get();
                match value.map(|value| deref(&self.cells, value, Base::ZERO).0) {
                    None => blank.fill((base + *slot).variable(*name)),
                    Some(&Term::Atom(name)) => {
                        blank.fill(Term::Atom(name));
                        return Some(Contents::default());
                    }
                    Some(value) if value.is_variable() || value.is_evaluated() => {
                        blank.fill(value.clone())
                    }
                    Some(value) => self.resolve_one(value, Base::ZERO, blank)?,
                }
            }
            Shape::Constant(term) => blank.fill(term.clone()),
            Shape::Literal(literal) => {
                blank.fill(Term::Compound(self.build_nested(literal, base)?))
            }
            Shape::Open(term) => match self.build_open(term, base) {
                Some(literal) => blank.fill(Term::Compound(literal)),
                None => self.resolve_one(term, base, blank)?,
            },
            Shape::Arithmetic(_, term) | Shape::Other(term) => {
                self.resolve_one(term, base, blank)?
            }
        }
        Some(if blank.owns_memory() { Contents::NODE } else { blank.contents() })
    }

    #[inline(never)]
    fn resolve_one(&self, term: &Term, base: Base, blank: &mut Term) -> Option<()> {
        self.resolve(term, base).ok().map(|value| blank.fill(value))
    }
}
