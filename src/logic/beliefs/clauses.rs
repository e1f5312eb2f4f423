//! Evaluates a predicate as a function of its leading arguments, repeatedly and without a query.

use std::ops::ControlFlow;

use triomphe::Arc;

use super::belief::Detail;
use super::table::Table;
use crate::logic::{Base, Belief, Fault, Machine, QueryHost, clashes};
use crate::term::{Args, Symbol, Term, VarSlot, sym};

/// A snapshot of the facts and rules of one predicate.
pub(crate) struct Clauses(pub(in crate::logic) Arc<Table>);

impl Clauses {
    /// The heads of the clauses whose first argument may unify with this atom.
    pub(crate) fn heads_for(&self, first: Symbol, arity: usize) -> Vec<Term> {
        let any = vec![Term::Variable(VarSlot(0), sym::ANONYMOUS); arity];
        let mut heads = Vec::new();
        self.0.scan(i64::MIN, &any, |clause| {
            if clause.head.args()[0].as_atom().is_none_or(|own| own == first) {
                heads.push(clause.head.clone());
            }
            ControlFlow::<()>::Continue(())
        });
        heads
    }

    /// The first clause that holds for these ground leading arguments, and the value of its next
    /// argument. A big table is searched by the arguments from `first_key` on, since an index does
    /// not help on arguments that most clauses leave unbound.
    #[inline]
    pub(crate) fn first_value(
        &self,
        given: &[Term],
        first_key: usize,
        machine: &mut Machine,
        host: &mut impl QueryHost,
    ) -> Option<(&Belief, Result<Term, Fault>)> {
        let mut attempt = |clause| match machine.value_by(clause, given, host).transpose() {
            Some(value) => ControlFlow::Break((clause, value)),
            None => ControlFlow::Continue(()),
        };
        if let Some(clauses) = self.0.small() {
            return clauses.iter().try_for_each(attempt).break_value();
        }
        let mut keys: Args = given.iter().cloned().collect();
        keys[..first_key].fill(Term::Variable(VarSlot(0), sym::ANONYMOUS));
        self.0.scan(i64::MIN, &keys, &mut attempt)
    }
}

impl Machine {
    #[inline]
    fn value_by(
        &mut self,
        clause: &Belief,
        given: &[Term],
        host: &mut impl QueryHost,
    ) -> Result<Option<Term>, Fault> {
        let head = clause.head.args();
        if clashes(&self.bindings, given, Base::ZERO, head) {
            return Ok(None);
        }
        let search = self.begin();
        let base = self.bindings.allocate(clause.slots());
        let holds = match (self.bindings.unify_leading(given, head, base), clause.detail()) {
            (Ok(true), Detail::Rule(rule)) => self.first(&rule.body, base, host),
            (matched, _) => matched,
        };
        let value = holds.and_then(|holds| {
            holds.then(|| self.bindings.export(&head[given.len()], base)).transpose()
        });
        self.abandon(search);
        value
    }
}
