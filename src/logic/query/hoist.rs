//! Functions that need the agent (`.count`, `math.random`, rules) become instructions of their own.
//!
//! `p(.count(q))` runs as `.count(q, N) & p(N)`, so unifying never has to start a query.

use std::convert::Infallible;

use crate::checkpoint::{Checked, Exporter, Importer, Stored, v2};
use crate::term::{Form, Function, Rewriter, Symbol, Term, VarSlot, Visit, sym};

/// The functions that draw from a distribution, with their arities.
pub(crate) const DISTRIBUTIONS: [(&str, usize); 14] = [
    ("math.uniform", 2),
    ("math.integer", 2),
    ("math.bernoulli", 1),
    ("math.binomial", 2),
    ("math.poisson", 1),
    ("math.normal", 2),
    ("math.lognormal", 2),
    ("math.exponential", 1),
    ("math.gamma", 2),
    ("math.beta", 2),
    ("math.weibull", 2),
    ("math.pareto", 2),
    ("math.choice", 1),
    ("math.choice", 2),
];

/// The rules that `register_function` made into functions: name, arity and rule.
#[derive(Clone, Default)]
pub(crate) struct Functions(Vec<(Symbol, u32, Symbol)>);

impl Functions {
    pub(crate) fn register(&mut self, name: Symbol, arity: u32, rule: Symbol) {
        if !self.0.contains(&(name, arity, rule)) {
            self.0.push((name, arity, rule));
        }
    }

    /// The instruction that evaluates this term into an extra last argument, if it is such a
    /// function.
    fn instruction_for(&self, term: &Term) -> Option<Hoisted> {
        let (name, arity) = (term.functor()?, term.args().len() as u32);
        if let Some((.., rule)) = self.0.iter().find(|entry| (entry.0, entry.1) == (name, arity)) {
            return Some(Hoisted::Rule(*rule));
        }
        match (term.form()?, arity) {
            (Form::Function(Function::Length), _) => Some(Hoisted::Length),
            (Form::Action, 1) if name == sym::COUNT => Some(Hoisted::Action),
            (Form::Action, 0 | 1) if name == sym::RANDOM => Some(Hoisted::Action),
            (Form::Action, 0) if name.as_str() == "system.time" => Some(Hoisted::Action),
            (Form::Action, _) if DISTRIBUTIONS.contains(&(name.as_str(), arity as usize)) => {
                Some(Hoisted::Action)
            }
            _ => None,
        }
    }

    /// Whether the term contains a function that only a running agent can evaluate.
    pub(crate) fn are_used_in(&self, term: &Term) -> bool {
        if term.height() == 1 && term.form() == Some(Form::Literal) && self.0.is_empty() {
            return term.args().iter().any(|arg| self.instruction_for(arg).is_some());
        }
        term.subterms(|inner| !is_quoted(inner) || self.instruction_for(inner).is_some())
            .any(|inner| self.instruction_for(inner).is_some())
    }
}

/// Functions inside formulas and code passed as data are not evaluated until that code runs.
fn is_quoted(term: &Term) -> bool {
    term.form()
        .is_some_and(|form| !matches!(form, Form::Literal | Form::Open) && !form.is_calculation())
}

#[derive(Clone, Copy)]
pub(in crate::logic) enum Hoisted {
    /// The internal action of the same name.
    Action,
    /// `.length`, which needs the agent only to measure a set, map or queue.
    Length,
    /// The first answer of a rule.
    Rule(Symbol),
}

/// A function call hoisted out of a term, and the variable that replaces it.
pub(in crate::logic) struct HoistedCall {
    pub kind: Hoisted,
    pub call: Term,
    pub result: Term,
}

pub(in crate::logic) struct Hoister<'a> {
    pub functions: &'a Functions,
    pub slots: &'a mut u32,
    pub calls: Vec<HoistedCall>,
}

impl Hoister<'_> {
    pub(in crate::logic) fn term(&mut self, term: &Term) -> Term {
        if !self.functions.are_used_in(term) {
            return term.clone();
        }
        let Ok(term) = self.rewrite(term, ());
        term
    }

    fn take_out(&mut self, kind: Hoisted, call: Term) -> Term {
        let result = Term::Variable(VarSlot(*self.slots), sym::ANONYMOUS);
        *self.slots += 1;
        self.calls.push(HoistedCall { kind, call, result: result.clone() });
        result
    }
}

impl<'t> Rewriter<'t> for Hoister<'_> {
    type Context = ();
    type Error = Infallible;

    fn enter(&mut self, term: &'t Term, (): ()) -> Visit<'t, ()> {
        match self.functions.instruction_for(term) {
            Some(kind) if term.functor() == Some(sym::COUNT) => {
                Visit::Replace(self.take_out(kind, term.clone()))
            }
            None if is_quoted(term) => Visit::Replace(term.clone()),
            _ => Visit::Descend(term, ()),
        }
    }

    fn leave(&mut self, term: Term, (): ()) -> Result<Term, Infallible> {
        Ok(match self.functions.instruction_for(&term) {
            Some(kind) => self.take_out(kind, term),
            None => term,
        })
    }
}

impl Stored<Vec<v2::Function>> for Functions {
    fn to_stored(&self, to: &mut Exporter) -> Vec<v2::Function> {
        let store = |(name, arity, rule): &(Symbol, u32, Symbol)| v2::Function {
            name: to.export(name),
            arity: *arity,
            rule: to.export(rule),
        };
        self.0.iter().map(store).collect()
    }

    fn from_stored(stored: &Vec<v2::Function>, from: &Importer) -> Checked<Self> {
        let load =
            |it: &v2::Function| Ok((from.import(&it.name)?, it.arity, from.import(&it.rule)?));
        stored.iter().map(load).collect::<Checked<_>>().map(Functions)
    }
}
