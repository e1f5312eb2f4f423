//! Taking one step of an intention.

use triomphe::Arc;

use crate::agent::action::QueryContext;
use crate::agent::intention::{Loop, Posted};
use crate::agent::observe::trace::{Route, TraceEvent, is_observing, observe};
use crate::agent::{Agent, CycleContext, Effect, Frame, Intention, IntentionState, Running, Wait};
use crate::diagnostic::Place;
use crate::logic::{End, Fault, Limit, Machine, Query};
use crate::plan::{END, Op, Plan, Step};
use crate::term::{Annotations, Compound, Form, Predicate, StepKind, Term, TriggerKind, sym};

/// What a step leads to.
enum Outcome {
    Go(u32),
    /// An internal action has run, and may have asked to wait or to intervene.
    Acted,
    /// A sub-goal that needs no further look. It is kept apart because it fits in a register.
    Achieve(Compound),
    Post(TriggerKind, Term),
    /// A belief changed. The term is the stored literal of the event.
    Changed(TriggerKind, Term),
    Inline(Term),
    Fork,
    Join,
}

/// A step under way: the parts of an intention that it may change, and the agent that it asks.
struct Execution<'a, 't> {
    query_context: QueryContext<'a, 't>,
    machine: &'a mut Machine,
    loops: &'a mut Vec<Loop>,
    frame: &'a Frame,
    step: &'a Step,
}

impl Execution<'_, '_> {
    #[inline(always)]
    fn holds(&mut self, query: &Query) -> Result<bool, Fault> {
        self.machine.first(query, self.frame.base, &mut self.query_context)
    }

    #[inline(always)]
    fn run(&mut self) -> Result<Outcome, Fault> {
        let Step { op, next, .. } = self.step;
        match op {
            Op::Nothing => Ok(Outcome::Go(*next)),
            Op::Check(query) => {
                self.query_context.running.in_body = true;
                if self.holds(query)? { Ok(Outcome::Acted) } else { Err(self.false_step()) }
            }
            Op::Test(query) if self.holds(query)? => Ok(Outcome::Go(*next)),
            Op::Test(_) => self.post_test(),
            Op::Literal(functions, literal) if self.holds(functions)? => {
                let is_plain_goal = self.step.kind == StepKind::Achieve
                    && matches!(literal.annotations(), Annotations::Source(_));
                if is_plain_goal
                    && let Some(goal) = self.machine.bindings.resolve_literal(
                        literal,
                        self.frame.base,
                        &mut self.query_context.cx.outbox.spare_nodes,
                    )?
                {
                    return Ok(Outcome::Achieve(goal));
                }
                self.literal(literal)
            }
            Op::Literal(..) => {
                Err(Fault::new("arithmetic_error", "a function in this step has no value"))
            }
            Op::Dynamic => {
                self.operand(&self.step.operand, |term| term.form().is_some()).map(Outcome::Inline)
            }
            Op::If { condition, then, otherwise } => {
                Ok(Outcome::Go(if self.holds(condition)? { *then } else { *otherwise }))
            }
            Op::Loop { .. } => {
                self.loops.push(Loop {
                    depth: self.query_context.running.frames.len() as u32,
                    search: self.machine.begin(),
                });
                self.pass(op, false)
            }
            Op::Again(start) => self.pass(&self.frame.plan.steps[*start as usize].op, true),
            Op::Fork { .. } => Ok(Outcome::Fork),
            Op::Join => Ok(Outcome::Join),
        }
    }

    /// Starts the next pass of the innermost loop from the bindings outside it, or leaves the loop.
    #[inline]
    fn pass(&mut self, op: &Op, again: bool) -> Result<Outcome, Fault> {
        let (Op::Loop { condition, body, exhaustive }, Some(Loop { search, .. })) =
            (op, self.loops.last().copied())
        else {
            return Ok(Outcome::Go(self.step.next));
        };
        let goes_on = if *exhaustive {
            self.machine.answer(
                search,
                condition,
                self.frame.base,
                again,
                &mut self.query_context,
            )?
        } else {
            self.machine.abandon(search);
            self.holds(condition)?
        };
        if !goes_on {
            self.loops.pop();
        }
        Ok(Outcome::Go(if goes_on { *body } else { self.step.next }))
    }

    #[cold]
    fn false_step(&self) -> Fault {
        let step = self.machine.bindings.view(&self.step.operand, self.frame.base);
        let error = if matches!(step.form(), Some(Form::Relation(_))) {
            "constraint_failed"
        } else {
            "ia_failed"
        };
        Fault::new(error, format!("`{}` is false", self.query_context.agent.freeze(step).brief()))
    }

    #[inline(never)]
    fn post_test(&mut self) -> Result<Outcome, Fault> {
        let goal = self.machine.bindings.resolve(&self.step.operand, self.frame.base)?;
        let has_plan = |key: Predicate| {
            let sub_plans = self
                .query_context
                .running
                .frames
                .iter()
                .filter_map(|frame| frame.plan.scope.as_ref());
            self.query_context.agent.library.has_relevant(TriggerKind::Test, &key)
                || sub_plans
                    .flat_map(|scope| &scope.sub_plans)
                    .any(|plan| plan.kind == TriggerKind::Test && plan.is_for(&key))
        };
        match goal.form() == Some(Form::Literal) && goal.predicate().is_some_and(has_plan) {
            true => Ok(Outcome::Post(TriggerKind::Test, goal.or_source(sym::SELF))),
            false => Err(Fault::new(
                "test_goal_failed",
                format!("`{}` does not follow from the beliefs", goal.brief()),
            )),
        }
    }

    #[inline(always)]
    fn operand(&self, pattern: &Term, fits: impl Fn(&Term) -> bool) -> Result<Term, Fault> {
        let term = self.machine.bindings.resolve(pattern, self.frame.base)?;
        match term.form() {
            Some(Form::Literal) => Ok(term),
            Some(Form::Open) => Err(unusable(&term)),
            _ if fits(&term) => Ok(term),
            _ => Err(unusable(&term)),
        }
    }

    #[inline(never)]
    fn literal(&mut self, pattern: &Term) -> Result<Outcome, Fault> {
        match self.step.kind {
            StepKind::Achieve => Ok(Outcome::Post(
                TriggerKind::Goal,
                self.operand(pattern, Term::is_literal)?.or_source(sym::SELF),
            )),
            StepKind::Spawn => {
                let goal = self.operand(pattern, Term::is_literal)?.or_source(sym::SELF);
                self.query_context.agent.post(
                    TriggerKind::Goal,
                    goal.into_stored(),
                    self.step.place,
                );
                Ok(Outcome::Go(self.step.next))
            }
            StepKind::Do | StepKind::Test => {
                let action = self.operand(pattern, |term| term.form().is_some())?;
                let QueryContext { agent, cx, running } = &mut self.query_context;
                let waiting =
                    agent.begin_wait(running.intention, Wait::Action(action.clone()), None, cx);
                cx.emit(Effect::Act(waiting.wait_id, agent.freeze(action.into_stored())));
                cx.outbox.waiting = Some(waiting);
                Ok(Outcome::Acted)
            }
            kind => {
                let is_clause = |term: &Term| {
                    term.is_literal() || matches!(term.form(), Some(Form::Rule | Form::Plan))
                };
                let clause = self.operand(pattern, is_clause)?;
                if clause.is_literal() {
                    return self.change_belief(kind, clause.or_source(sym::SELF));
                }
                self.query_context.agent.change_code(kind, &clause.into_stored())?;
                Ok(Outcome::Go(self.step.next))
            }
        }
    }

    #[inline(never)]
    fn change_belief(&mut self, kind: StepKind, literal: Term) -> Result<Outcome, Fault> {
        let (agent, bindings) = (&mut *self.query_context.agent, &mut self.machine.bindings);
        if kind == StepKind::Replace
            && let Some(predicate) = literal.predicate()
        {
            let removed = match agent.beliefs.remove_first_plain(predicate, literal.annotations()) {
                None if agent.beliefs.has(&predicate) => {
                    let mark = bindings.mark();
                    let first = bindings.allocate(predicate.arity);
                    let blanks = (0..predicate.arity)
                        .map(|slot| Term::Variable(first + slot, sym::ANONYMOUS));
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
                (TriggerKind::Added, agent.beliefs.add(literal.into_stored(), End::Back))
            }
            _ => (TriggerKind::Added, agent.beliefs.add(literal.into_stored(), End::Front)),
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

#[cold]
fn unusable(term: &Term) -> Fault {
    match term.variables().next().filter(|_| term.is_variable() || term.form() == Some(Form::Open))
    {
        Some((_, name)) => Fault::new("body_var_without_value", format!("`{name}` has no value")),
        None => Fault::new("body_var_not_literal", format!("`{}` is not a literal", term.brief())),
    }
}

impl Agent {
    #[inline]
    pub(in crate::agent) fn step(&mut self, mut intention: Box<Intention>, cx: &mut CycleContext) {
        if is_observing() {
            self.trace_step(&intention);
        }
        let Intention { name, frames, machine, loops, .. } = &mut *intention;
        let Some((frame, step)) =
            frames.last().and_then(|frame| Some((frame, frame.current_step()?)))
        else {
            return self.continue_intention(intention, cx);
        };
        let place = step.place;
        cx.count(&frame.plan, |counts| &mut counts.steps);
        if let Err(fault) = cx.society.limits.check_memory() {
            return self.halt(intention, &fault, place, cx);
        }
        let query_context = QueryContext { agent: self, cx, running: Running::new(*name, frames) };
        match (Execution { query_context, machine, loops, frame, step }).run() {
            Ok(Outcome::Go(next)) => {
                if let Some(frame) = intention.frames.last_mut() {
                    frame.step = next;
                }
                self.continue_intention(intention, cx);
            }
            Ok(Outcome::Acted) => match cx.outbox.waiting.take() {
                Some(waiting) => self.wait(intention, waiting, cx),
                None if cx.outbox.interventions.is_empty() => self.proceed(intention, cx),
                None => self.proceed_after_interventions(intention, cx),
            },
            Ok(Outcome::Achieve(goal)) => {
                self.post_sub_goal(intention, TriggerKind::Goal, Term::Compound(goal), place)
            }
            Ok(Outcome::Post(kind, goal)) => self.post_sub_goal(intention, kind, goal, place),
            Ok(Outcome::Changed(kind, change)) => {
                let route = Route::Within(intention.name.id);
                observe(self.name, || TraceEvent::Raised { kind, literal: change.clone(), route });
                self.announce(kind, &change, None);
                let has_plan = |key| {
                    self.library.has_relevant(kind, &key)
                        || intention.has_sub_plan(intention.frames.len(), kind, &key)
                };
                intention.state = if change.predicate().is_some_and(has_plan) {
                    let floor = intention.machine.bindings.len();
                    IntentionState::Posted(Posted {
                        kind,
                        literal: intention.machine.bindings.import(&change),
                        floor,
                        replaces: false,
                        place,
                    })
                } else {
                    IntentionState::Stepped
                };
                self.park(intention);
            }
            Ok(Outcome::Inline(body)) => self.run_inline(intention, &body, cx),
            Ok(Outcome::Fork) => self.fork(intention, cx),
            Ok(Outcome::Join) => self.join(intention, cx),
            Err(fault) => {
                if let Some(waiting) = cx.outbox.waiting.take() {
                    intention.state = IntentionState::Waiting(waiting);
                    self.stop_waiting(&mut intention);
                }
                self.fail_step(intention, fault, cx);
            }
        }
        self.apply_interventions(cx);
    }

    /// Has an intention wait for a plan for its sub-goal.
    #[inline(always)]
    fn post_sub_goal(
        &mut self,
        mut intention: Box<Intention>,
        kind: TriggerKind,
        literal: Term,
        place: Option<Place>,
    ) {
        let floor = intention.machine.bindings.len();
        intention.state =
            IntentionState::Posted(Posted { kind, literal, floor, replaces: false, place });
        if let IntentionState::Posted(event) = &intention.state {
            self.trace_raised(&intention, kind, &event.literal);
            self.announce(kind, &event.literal, Some(&intention.machine.bindings));
            if intention.ends_in_call_of(event) && !self.library.watches_goals() {
                intention.make_tail_call();
            }
        }
        self.park(intention);
    }

    #[inline(never)]
    pub(in crate::agent) fn run_inline(
        &mut self,
        mut intention: Box<Intention>,
        body: &Term,
        cx: &mut CycleContext,
    ) {
        let place = intention.frames.last().and_then(Frame::place);
        if let Err(fault) = cx.society.limits.check(Limit::GoalDepth, intention.frames.len()) {
            return self.halt(intention, &fault, place, cx);
        }
        let bindings = &mut intention.machine.bindings;
        let mark = bindings.mark();
        let plan = Arc::new(Plan::inline(body, mark.cells, &self.library.functions, place));
        bindings.allocate(plan.slots - mark.cells);
        intention.push(Frame {
            plan,
            goal: Term::Nil,
            step: 0,
            base: 0,
            floor: mark.cells,
            trail: mark.trail,
        });
        // The first step is never a variable again, since the body is resolved, unless it is free.
        self.step(intention, cx);
    }

    /// `+{...}` and `-{...}` on a stored rule or plan.
    #[inline(never)]
    fn change_code(&mut self, kind: StepKind, clause: &Term) -> Result<(), Fault> {
        let end = if kind == StepKind::AddLast { End::Back } else { End::Front };
        let removes = matches!(kind, StepKind::Remove | StepKind::RemoveApart);
        let origin = Term::Atom(sym::SELF);
        self.conditions_dirty = true;
        match clause.as_plan() {
            Some(plan) if removes => {
                plan.label.into_iter().for_each(|label| self.library_mut().remove(&label, &origin))
            }
            Some(_) => self.library_mut().add(clause, &origin, end)?,
            None if removes => self.beliefs.remove_rule(&with_own_head(clause)),
            None => self.add_rule(clause, end),
        }
        Ok(())
    }

    /// Adds a stored rule. Its head gets `source(self)` unless it names a source.
    pub(crate) fn add_rule(&mut self, rule: &Term, end: End) {
        self.conditions_dirty = true;
        self.beliefs.add_rule(&with_own_head(rule), &self.library.functions, end);
    }

    /// Moves an intention past the step that it has completed.
    #[inline(always)]
    pub(in crate::agent) fn proceed(
        &mut self,
        mut intention: Box<Intention>,
        cx: &mut CycleContext,
    ) {
        intention.advance();
        self.continue_intention(intention, cx);
    }

    /// Pops the plans that have ended, and queues the intention for its next step.
    #[inline]
    pub(in crate::agent) fn continue_intention(
        &mut self,
        mut intention: Box<Intention>,
        cx: &mut CycleContext,
    ) {
        // As in Jason, the step after an atomic plan still comes before any other intention's.
        let is_atomic = intention.atomic_frames > 0;
        if !matches!(intention.state, IntentionState::Ready) {
            intention.state = IntentionState::Ready;
        }
        loop {
            match intention.frames.last() {
                _ if intention.frames.len() <= intention.inherited as usize => {
                    return self.retire(intention, cx);
                }
                Some(frame) if frame.step == END && frame.plan.goal_condition().is_some() => {
                    intention.state = IntentionState::AwaitingCondition;
                    return self.park(intention);
                }
                Some(frame) if frame.step == END => {
                    self.return_from_plan(&mut intention, cx);
                    intention.advance();
                }
                _ => return self.park_as(intention, is_atomic),
            }
        }
    }

    /// Ends the top frame in success, and keeps what it bound for its caller.
    #[inline(always)]
    pub(in crate::agent) fn return_from_plan(
        &mut self,
        intention: &mut Intention,
        cx: &mut CycleContext,
    ) {
        self.raise_goal_states(
            intention,
            intention.frames.len().saturating_sub(1),
            &["achieved", "finished"],
            None,
        );
        self.conditions_dirty = true;
        let Some((frame, callers)) = intention.frames.split_last_mut() else { return };
        let (floor, trail, has_caller) =
            (frame.floor, frame.trail, !frame.is_inline() && !callers.is_empty());
        cx.outbox.reuse(std::mem::take(&mut frame.goal));
        self.pop_frame(intention);
        if has_caller {
            intention.machine.bindings.release(floor, trail, None);
        }
    }

    #[inline(always)]
    pub(in crate::agent) fn pop_frame(&mut self, intention: &mut Intention) {
        intention.pop();
        if let Some(cold) = &mut intention.cold {
            let depth = intention.frames.len() as u32;
            while let Some((_, timer)) = cold.deadlines.pop_if(|(index, _)| *index >= depth) {
                self.cancel_timer(timer);
            }
            while cold.atomic_handlers.pop_if(|index| *index >= depth).is_some() {
                intention.atomic_frames -= 1;
            }
        }
    }
}

pub(in crate::agent) fn with_own_head(rule: &Term) -> Term {
    match rule.as_rule() {
        Some((head, body)) => {
            Term::rule(head.clone().or_source(sym::SELF), body.clone(), rule.place())
        }
        None => rule.clone(),
    }
}

impl Intention {
    /// Whether the event is the top plan's last step, and calls the goal that the plan is for.
    #[inline(always)]
    fn ends_in_call_of(&self, event: &Posted) -> bool {
        let Some(frame) = self.frames.last() else { return false };
        let index = self.frames.len() as u32 - 1;
        frame.current_step().is_some_and(|step| step.next == END)
            && frame.plan.kind == event.kind
            && frame.plan.scope.is_none()
            && frame.goal.predicate() == event.literal.predicate()
            && self
                .cold
                .as_ref()
                .is_none_or(|cold| cold.deadlines.last().is_none_or(|(at, _)| *at != index))
    }

    /// Frees the top frame's cells, so that a goal that calls itself last runs in constant space.
    #[inline]
    fn make_tail_call(&mut self) {
        let (Some(frame), IntentionState::Posted(event)) =
            (self.frames.last_mut(), &mut self.state)
        else {
            return;
        };
        let bindings = &mut self.machine.bindings;
        if bindings.release(frame.floor, frame.trail, Some(&mut event.literal)) {
            frame.floor = bindings.len();
        }
        // The old goal is intended until the new one has a plan, but it cannot outlive its cells.
        if !frame.goal.is_ground() {
            frame.goal = event.literal.clone();
        }
        (frame.base, frame.trail) = (bindings.len(), bindings.mark().trail);
        (event.floor, event.replaces) = (frame.floor, true);
        // The frame keeps no cells, and whoever shows it must not read any.
        frame.step = END;
    }
}
