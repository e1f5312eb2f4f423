//! The steps that post goals, and that add, remove and replace beliefs, rules and plans.

use crate::agent::observe::trace::{Route, TraceEvent, observe};
use crate::agent::{Agent, CycleContext, Frame, Intention, IntentionState, Posted};
use crate::diagnostic::Place;
use crate::logic::{Bindings, End, Fault};
use crate::term::{StepKind, Term, TriggerKind, VarSlot, sym};

impl Agent {
    /// Carries out a goal or a change to the beliefs, whose literal is resolved and has its source.
    #[inline(never)]
    pub(super) fn carry_out(
        &mut self,
        mut intention: Box<Intention>,
        literal: Term,
        cx: &mut CycleContext,
    ) {
        let step = intention.frames.last().and_then(Frame::current_step);
        let (kind, place) = step.map_or((StepKind::Do, None), |step| (step.kind, step.place));
        let change = match kind {
            StepKind::Achieve => {
                return self.post_sub_goal(intention, TriggerKind::Goal, literal, place);
            }
            StepKind::Spawn => {
                self.post(TriggerKind::Goal, literal.into_stored(), place);
                Ok(None)
            }
            _ => cx.society.limits.check_term(&literal).and_then(|()| {
                self.change_belief(kind, literal, place, &mut intention.machine.bindings)
            }),
        };
        match change {
            Ok(None) => self.proceed(intention, cx),
            Ok(Some((kind, change))) => {
                let state = self.raise_change(&mut intention, kind, &change, place);
                self.park_with(intention, state);
            }
            Err(fault) => {
                self.fail_step(intention, fault, cx);
                self.apply_interventions(cx);
            }
        }
    }

    /// Applies a step to its resolved literal. Returns the event, with a stored literal, that the
    /// intention has to raise.
    #[inline(always)]
    fn change_belief(
        &mut self,
        kind: StepKind,
        literal: Term,
        place: Option<Place>,
        bindings: &mut Bindings,
    ) -> Result<Option<(TriggerKind, Term)>, Fault> {
        if kind == StepKind::Replace
            && let Some(removed) = self.remove_any_like(&literal, bindings)?
        {
            self.post(TriggerKind::Removed, removed, place);
        }
        let (event, change) = match kind {
            StepKind::Remove | StepKind::RemoveApart => {
                (TriggerKind::Removed, self.beliefs.remove(&literal, bindings)?)
            }
            _ => {
                let end = if kind == StepKind::AddLast { End::Back } else { End::Front };
                (TriggerKind::Added, self.add_traced(literal.into_stored(), end))
            }
        };
        Ok(match change {
            Some(change) if matches!(kind, StepKind::AddApart | StepKind::RemoveApart) => {
                self.post(event, change, place);
                None
            }
            change => change.map(|change| (event, change)),
        })
    }

    /// Removes the first belief with the literal's name and annotations, whatever its arguments.
    fn remove_any_like(
        &mut self,
        literal: &Term,
        bindings: &mut Bindings,
    ) -> Result<Option<Term>, Fault> {
        let predicate = literal.predicate().filter(|key| self.beliefs.has(key));
        let Some((predicate, head)) = predicate.zip(literal.head()) else { return Ok(None) };
        if let Some(first) = self.beliefs.remove_first_plain(predicate, literal.annotations()) {
            return Ok(Some(first));
        }
        let (mark, arity) = (bindings.mark(), literal.args().len() as u32);
        let first = bindings.allocate(arity);
        let blanks = (0..arity).map(|slot| (first + VarSlot(slot)).variable(sym::ANONYMOUS));
        let pattern = Term::build(head, blanks.collect(), literal.annotations().clone());
        let removed = self.beliefs.remove(&pattern, bindings)?;
        bindings.undo(mark);
        Ok(removed)
    }

    /// Raises the event of an intention's change to a belief, and returns its next state.
    #[inline(always)]
    fn raise_change(
        &mut self,
        intention: &mut Intention,
        kind: TriggerKind,
        change: &Term,
        place: Option<Place>,
    ) -> IntentionState {
        let route = Route::Within(intention.name.id);
        observe(self.name, || TraceEvent::Raised { kind, literal: change.clone(), route });
        self.announce(kind, change, None);
        let has_plan = |key| {
            self.library.has_relevant(kind, &key)
                || !intention.scopes().is_empty()
                    && intention.has_sub_plan(intention.frames.len(), kind, &key)
        };
        if !change.predicate().is_some_and(has_plan) {
            return IntentionState::Stepped;
        }
        let floor = intention.machine.bindings.end();
        let literal = intention.machine.bindings.import(change);
        IntentionState::Posted(Posted { kind, literal, floor, replaces: false, place })
    }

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
