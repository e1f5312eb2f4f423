//! Swapping an edited source into a running agent.

use rustc_hash::FxHashSet;

use crate::agent::{Agent, CycleContext};
use crate::diagnostic::Diagnostic;
use crate::logic::End;
use crate::plan::Library;
use crate::program::Program;
use crate::term::{Term, sym};

impl Agent {
    /// Replaces the rules of an old program with those of a new one, and adds the initial beliefs
    /// that are of a new kind. No fact is lost, and no goal is started.
    pub(super) fn replace_beliefs(
        &mut self,
        old: &Program,
        new: &Program,
        cx: &mut CycleContext,
    ) -> Result<(), Diagnostic> {
        let rules = old.beliefs.iter().filter(|belief| belief.as_rule().is_some());
        rules.for_each(|rule| self.remove_rule(rule));
        let known: FxHashSet<_> = old
            .beliefs
            .iter()
            .filter_map(Term::predicate)
            .chain(self.beliefs.predicates())
            .collect();
        let is_wanted = |belief: &&Term| {
            belief.as_rule().is_some()
                || belief.predicate().is_some_and(|key| !known.contains(&key))
        };
        self.load_beliefs(new.beliefs.iter().filter(is_wanted).cloned(), End::Back, cx)
    }
}

impl Library {
    /// Replaces the plans of an old program with those of a new one, which go before all others.
    pub(super) fn replace_plans(&mut self, old: &Program, new: &Program) -> Result<(), Diagnostic> {
        let origin = Term::Atom(sym::SELF);
        let places: FxHashSet<_> = old.plans.iter().map(Term::place).collect();
        let stale = self.plans().iter().filter(|plan| places.contains(&plan.source.place()));
        let labels: Vec<Term> = stale.filter_map(|plan| plan.label().cloned()).collect();
        labels.iter().for_each(|label| self.remove(label, &origin));
        for function in &new.functions {
            self.functions.register(function.name, function.arity, function.rule);
        }
        new.plans.iter().rev().try_for_each(|plan| {
            let added = self.add(plan, &origin, End::Front);
            added.map_err(|fault| Diagnostic::error(fault.message()).at(plan.place()))
        })
    }
}
