//! The steps that add, remove and replace beliefs, rules and plans.

use super::execute::{Execution, Outcome};
use crate::agent::Agent;
use crate::logic::{End, Fault};
use crate::term::{StepKind, Term, TriggerKind, VarSlot, sym};

impl Execution<'_, '_> {
    #[inline(never)]
    pub(super) fn change_belief(
        &mut self,
        kind: StepKind,
        literal: Term,
    ) -> Result<Outcome, Fault> {
        self.query_context.cx.society.limits.check_term(&literal)?;
        let (agent, bindings) = (&mut *self.query_context.agent, &mut self.machine.bindings);
        if kind == StepKind::Replace
            && let Some(predicate) = literal.predicate()
        {
            let removed = match agent.beliefs.remove_first_plain(predicate, literal.annotations()) {
                None if agent.beliefs.has(&predicate) => {
                    let mark = bindings.mark();
                    let first = bindings.allocate(predicate.arity);
                    let blanks = (0..predicate.arity)
                        .map(|slot| (first + VarSlot(slot)).variable(sym::ANONYMOUS));
                    let pattern = literal.head().map(|head| {
                        Term::build(head, blanks.collect(), literal.annotations().clone())
                    });
                    let removed = agent.beliefs.remove(&pattern.unwrap_or_default(), bindings)?;
                    bindings.undo(mark);
                    removed
                }
                removed => removed,
            };
            if let Some(removed) = removed {
                agent.post(TriggerKind::Removed, removed, self.step.place);
            }
        }
        let (event, change) = match kind {
            StepKind::Remove | StepKind::RemoveApart => {
                (TriggerKind::Removed, agent.beliefs.remove(&literal, bindings)?)
            }
            StepKind::AddLast => {
                (TriggerKind::Added, agent.add_traced(literal.into_stored(), End::Back))
            }
            _ => (TriggerKind::Added, agent.add_traced(literal.into_stored(), End::Front)),
        };
        Ok(match change {
            Some(change) if matches!(kind, StepKind::AddApart | StepKind::RemoveApart) => {
                agent.post(event, change, self.step.place);
                Outcome::Go(self.step.next)
            }
            Some(change) => Outcome::Changed(event, change),
            None => Outcome::Go(self.step.next),
        })
    }
}

impl Agent {
    /// `+{...}` and `-{...}` on a stored rule or plan.
    #[inline(never)]
    pub(super) fn change_code(&mut self, kind: StepKind, clause: &Term) -> Result<(), Fault> {
        let end = if kind == StepKind::AddLast { End::Back } else { End::Front };
        let removes = matches!(kind, StepKind::Remove | StepKind::RemoveApart);
        let origin = Term::Atom(sym::SELF);
        self.conditions_dirty = true;
        match clause.as_plan() {
            Some(plan) if removes => {
                plan.label.into_iter().for_each(|label| self.library_mut().remove(&label, &origin))
            }
            Some(_) => self.library_mut().add(clause, &origin, end)?,
            None if removes => self.remove_rule(clause),
            None => self.add_rule(clause, end),
        }
        Ok(())
    }

    /// Adds a stored rule. Its head gets `source(self)` unless it has a source.
    pub(crate) fn add_rule(&mut self, rule: &Term, end: End) {
        self.conditions_dirty = true;
        self.forget_observed_goals();
        self.beliefs.add_rule(&with_own_head(rule), &self.library.functions, end);
    }

    pub(crate) fn remove_rule(&mut self, rule: &Term) {
        self.beliefs.remove_rule(&with_own_head(rule));
    }
}

fn with_own_head(rule: &Term) -> Term {
    match rule.as_rule() {
        Some((head, body)) => {
            Term::rule(head.clone().or_source(sym::SELF), body.clone(), rule.place())
        }
        None => rule.clone(),
    }
}
