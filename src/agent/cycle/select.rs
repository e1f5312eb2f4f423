//! Selecting a plan for an event.

use triomphe::Arc;

use super::Lookahead;
use crate::agent::action::QueryContext;
use crate::agent::intention::Posted;
use crate::agent::message::default_plans;
use crate::agent::observe::trace::is_observing;
use crate::agent::{Agent, CycleContext, Frame, Intention, Running};
use crate::diagnostic::Place;
use crate::logic::{Base, CellIndex, Fault, Limit, Mark, Parts, clashes};
use crate::plan::{KQML_RECEIVED, Plan, Selection, StepIndex};
use crate::term::{Annotations, Predicate, Term, TriggerKind, sym};

const SELECT_OPTION: Predicate = Predicate::new(sym::SELECT_OPTION, 4);

/// An applicable plan, and the base of its cells.
pub(in crate::agent) type Chosen = (Arc<Plan>, Base);

/// What came of an event.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::agent) enum Handled {
    /// It is a belief change that no plan handles, and that belongs to no intention.
    Discarded,
    Yes,
    /// This cycle's step has been taken too.
    WithStep,
}

impl Agent {
    #[inline(always)]
    pub(in crate::agent) fn intention_for(
        &mut self,
        kind: TriggerKind,
        literal: Term,
        place: Option<Place>,
        cx: &mut CycleContext,
    ) -> (Box<Intention>, Posted) {
        let mut intention = self.new_intention(cx);
        intention.machine.bindings.allocate(literal.slot_count());
        (intention, Posted { kind, literal, floor: CellIndex(0), replaces: false, place })
    }

    #[inline(always)]
    pub(super) fn handle_event(
        &mut self,
        (mut intention, mut event): (Box<Intention>, Posted),
        is_lowered: bool,
        cx: &mut CycleContext,
        ahead: Option<&mut Lookahead>,
    ) -> Handled {
        let mut first = 0;
        if is_lowered {
            match self.select_lowered(intention, &mut event, cx, ahead) {
                Err(undecided) => (intention, first) = undecided,
                Ok(handled) => {
                    // Its literal has been taken, and forgetting the rest avoids drop code.
                    std::mem::forget(event);
                    return handled;
                }
            }
        }
        if self.select(intention, event, first, cx) { Handled::Yes } else { Handled::Discarded }
    }

    /// Requeues an intention whose belief change has no plan. As in Jason, a plan that ends with
    /// that change takes one more step to end.
    #[inline]
    fn move_past_event(&mut self, mut intention: Box<Intention>) {
        intention.advance();
        self.park(intention);
    }

    /// Selects a plan, given that none of the library's before position `first` applies. False if
    /// the event is discarded.
    #[inline(never)]
    pub(in crate::agent) fn select(
        &mut self,
        mut intention: Box<Intention>,
        event: Posted,
        first: usize,
        cx: &mut CycleContext,
    ) -> bool {
        let mark = intention.machine.bindings.mark();
        let selected = match self.choose(&mut intention, &event, first, mark, cx) {
            Ok(Some(chosen)) => {
                self.adopt(intention, event, chosen, mark, cx);
                true
            }
            Ok(None) => self.handle_no_plan(intention, event, cx),
            Err(fault) => {
                self.halt(intention, &fault, event.place, cx);
                true
            }
        };
        self.apply_interventions(cx);
        selected
    }

    /// The first applicable plan among the sub-plans, then the program's plans, then the default
    /// ones. Only a fatal fault is returned as an error.
    #[inline(always)]
    fn choose(
        &mut self,
        intention: &mut Intention,
        event: &Posted,
        mut next: usize,
        mark: Mark,
        cx: &mut CycleContext,
    ) -> Result<Option<Chosen>, Fault> {
        let Some(predicate) = event.literal.predicate() else { return Ok(None) };
        if !intention.scopes().is_empty()
            && let Some(chosen) = self.choose_sub_plan(intention, event, &predicate, cx)?
        {
            return Ok(Some(chosen));
        }
        let is_mail = predicate == KQML_RECEIVED;
        let is_lowered = cx.is_lowered()
            && !self.beliefs.may_select_options()
            && !event.literal.awaits_calculation();
        // A context can change the library, so the plans are fetched again after each.
        while self.library.has_any(event.kind) {
            let relevant = self.library.relevant(event.kind, &predicate);
            let bindings = &mut intention.machine.bindings;
            if is_lowered {
                let parts = Parts::of((&event.literal, Base::ZERO));
                next = match relevant.select(next, parts, bindings, &self.beliefs) {
                    Selection::Applicable(plan, base) => return Ok(Some((plan.clone(), base))),
                    Selection::Undecided(position) => position,
                    Selection::None => break,
                };
            }
            let Some(plan) = relevant.plans().get(next) else { break };
            next += 1;
            let ruled_out = match plan.predicate {
                Some(_) => clashes(bindings, event.literal.args(), Base::ZERO, plan.trigger.args()),
                None => is_mail,
            };
            if !ruled_out {
                let (plan, base) = (plan.clone(), bindings.allocate(plan.slots));
                if self.applies(intention, &plan, event, base, mark, cx)? {
                    return Ok(Some((plan, base)));
                }
            }
        }
        if !is_mail {
            return Ok(None);
        }
        if is_lowered
            && let Some(plan) = self.answer_from_facts(event, &mut intention.machine.bindings)
        {
            return Ok(Some((plan.clone(), mark.cells.as_base())));
        }
        self.choose_default(intention, event, mark, cx)
    }

    #[inline(never)]
    fn choose_default(
        &mut self,
        intention: &mut Intention,
        event: &Posted,
        mark: Mark,
        cx: &mut CycleContext,
    ) -> Result<Option<Chosen>, Fault> {
        for plan in default_plans().candidates(event.kind, &KQML_RECEIVED) {
            let (bindings, arguments) = (&intention.machine.bindings, event.literal.args());
            if clashes(bindings, arguments, Base::ZERO, plan.trigger.args()) {
                cx.count(plan, |counts| &mut counts.tried);
                continue;
            }
            let base = intention.machine.bindings.allocate(plan.slots);
            if self.applies(intention, plan, event, base, mark, cx)? {
                return Ok(Some((plan.clone(), base)));
            }
        }
        Ok(None)
    }

    /// Matches the trigger and tests the context. An inapplicable plan leaves nothing bound.
    #[inline(never)]
    pub(in crate::agent) fn applies(
        &mut self,
        intention: &mut Intention,
        plan: &Arc<Plan>,
        event: &Posted,
        base: Base,
        mark: Mark,
        cx: &mut CycleContext,
    ) -> Result<bool, Fault> {
        match self.test(intention, plan, event, base, cx) {
            Ok(true) => return Ok(true),
            Ok(false) => {}
            Err(fault) if fault.is_fatal() => return Err(fault),
            Err(fault) => self.warn_once(&fault, "this plan was skipped", plan.source.place(), cx),
        }
        intention.machine.bindings.undo(mark);
        Ok(false)
    }

    #[inline(always)]
    fn test(
        &mut self,
        intention: &mut Intention,
        plan: &Arc<Plan>,
        event: &Posted,
        base: Base,
        cx: &mut CycleContext,
    ) -> Result<bool, Fault> {
        let Intention { name, frames, machine, .. } = intention;
        cx.count(plan, |counts| &mut counts.tried);
        let matches = match plan.predicate {
            Some(_) => machine.bindings.unify_literals(
                (&plan.trigger, base),
                (&event.literal, Base::ZERO),
                base.first_cell(),
                true,
            )?,
            None => machine.bindings.unify(&plan.trigger, base, &event.literal, Base::ZERO)?,
        };
        if matches && is_observing() {
            self.trace_context(plan, &machine.bindings, base);
        }
        if !matches {
            return Ok(false);
        }
        if self.beliefs.may_select_options() {
            return self.has_acceptable_option(intention, plan, event, base, cx);
        }
        let running = Running { choosing: Some(event), ..Running::new(*name, frames) };
        machine.first(&plan.context, base, &mut QueryContext { agent: self, cx, running })
    }

    /// Each answer of a context is an option. Keeps the bindings of the first that is accepted.
    #[cold]
    fn has_acceptable_option(
        &mut self,
        intention: &mut Intention,
        plan: &Plan,
        event: &Posted,
        base: Base,
        cx: &mut CycleContext,
    ) -> Result<bool, Fault> {
        let search = intention.machine.begin();
        let mut refused = 0;
        let mut find = || loop {
            let Intention { name, frames, machine, .. } = &mut *intention;
            let running = Running { choosing: Some(event), ..Running::new(*name, frames) };
            let host = &mut QueryContext { agent: self, cx, running };
            if !machine.answer(search, &plan.context, base, refused > 0, host)? {
                return Ok(false);
            }
            if self.is_acceptable(intention, plan, event, base, cx)? {
                return Ok(true);
            }
            // A context can have answers without end.
            refused += 1;
            cx.society.limits.check(Limit::QuerySteps, refused)?;
            cx.society.check_interrupt()?;
        };
        let found = find();
        intention.machine.commit(search);
        found
    }

    /// Asks the program's `select__option` rule about an option.
    fn is_acceptable(
        &mut self,
        intention: &mut Intention,
        plan: &Plan,
        event: &Posted,
        base: Base,
        cx: &mut CycleContext,
    ) -> Result<bool, Fault> {
        let is_default_plan =
            plan.predicate == Some(KQML_RECEIVED) && !self.library.handles_messages;
        let is_sealed = self.library.is_sealed(event.kind, event.literal.predicate());
        if is_default_plan || is_sealed || !self.beliefs.has(&SELECT_OPTION) {
            return Ok(true);
        }
        let bindings = &intention.machine.bindings;
        let question = Term::compound(
            sym::SELECT_OPTION,
            [
                Term::trigger(event.kind, bindings.view(&event.literal, Base::ZERO), None),
                Term::Number(intention.name.id.into()),
                bindings.view(&plan.source, base),
                plan.bound_variables(bindings, base),
            ],
        );
        let search = intention.machine.begin();
        let query = intention.machine.bindings.prepare(&question, &self.library.functions);
        let running = Running::new(intention.name, &intention.frames);
        let accepted = intention.machine.first(
            &query,
            Base::ZERO,
            &mut QueryContext { agent: self, cx, running },
        );
        intention.machine.abandon(search);
        accepted
    }

    #[inline(always)]
    pub(in crate::agent) fn adopt(
        &mut self,
        mut intention: Box<Intention>,
        event: Posted,
        (plan, base): Chosen,
        mark: Mark,
        cx: &mut CycleContext,
    ) {
        if self.library.watches_goals() {
            self.raise_adoption(&intention, &event);
        }
        if event.replaces {
            intention.pop();
        }
        self.trace_selected(&intention, &event, Some(&plan));
        cx.count(&plan, |counts| &mut counts.chosen);
        let depth = intention.frames.len();
        let limits = &cx.society.limits;
        let is_within =
            limits.check(Limit::GoalDepth, depth).and_then(|()| limits.check_term(&event.literal));
        if let Err(fault) = is_within {
            return self.halt(intention, &fault, event.place, cx);
        }
        if depth == 0 && self.cold.is_some() {
            self.report_displaced_test(&intention, &event, &plan, cx);
        }
        if plan.scope.is_some() {
            if let Err(fault) = cx.society.limits.check(Limit::GoalScopes, intention.scopes().len())
            {
                return self.halt(intention, &fault, event.place, cx);
            }
            self.cold_mut().has_scopes = true;
        }
        if let (Annotations::List(_), TriggerKind::Goal) = (event.literal.annotations(), event.kind)
        {
            self.set_deadline(&mut intention, &event.literal, cx);
        }
        let Posted { literal: goal, floor, .. } = event;
        intention.push(Frame { plan, goal, step: StepIndex(0), base, floor, trail: mark.trail });
        self.conditions_dirty = true;
        self.park(intention);
    }

    #[inline(never)]
    fn handle_no_plan(
        &mut self,
        mut intention: Box<Intention>,
        event: Posted,
        cx: &mut CycleContext,
    ) -> bool {
        self.trace_selected(&intention, &event, None);
        match event.kind {
            TriggerKind::Goal if self.receive_by_default(&event.literal, cx) => {
                self.proceed(intention, cx)
            }
            TriggerKind::Goal | TriggerKind::Test => {
                self.fail_for_lack_of_plan(intention, event, cx)
            }
            TriggerKind::GoalFailed | TriggerKind::TestFailed => {
                self.fail_unhandled(intention, &event, cx)
            }
            _ if intention.frames.is_empty() => {
                self.retire(intention, cx);
                return false;
            }
            _ => {
                intention
                    .machine
                    .bindings
                    .undo(Mark { cells: event.floor, ..intention.machine.bindings.mark() });
                self.move_past_event(intention);
            }
        }
        true
    }
}
