//! Executing one numbered step of an intention.

use thin_vec::ThinVec;
use triomphe::Arc;

use crate::agent::action::QueryContext;
use crate::agent::intention::Loop;
use crate::agent::observe::trace::is_observing;
use crate::agent::{Agent, CycleContext, Effect, Frame, Intention, IntentionState, Running, Wait};
use crate::index::Idx;
use crate::logic::{Base, Fault, Limit, Machine, Query};
use crate::plan::{Op, Plan, Step, StepIndex};
use crate::term::{Form, Predicate, StepKind, Term, TriggerKind, sym};

/// The result of executing a step.
enum Outcome {
    Go(StepIndex),
    /// An internal action has run, and may have requested a wait or an intervention.
    Acted,
    /// A test goal that the beliefs do not answer.
    Test(Term),
    /// The literal of a goal or of a change to the beliefs, with its source.
    Literal(Term),
    Inline(Term),
    Fork,
    Join,
}

/// A step being executed: the parts of the intention that it may change, and the agent to query.
struct Execution<'a, 't> {
    query_context: QueryContext<'a, 't>,
    machine: &'a mut Machine,
    loops: &'a mut ThinVec<Loop>,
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
            Op::Literal(functions, literal) if self.holds(functions)? => self.literal(literal),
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
            Op::Again(start) => self.pass(&self.frame.plan.steps[start.index()].op, true),
            Op::Fork { .. } => Ok(Outcome::Fork),
            Op::Join => Ok(Outcome::Join),
        }
    }

    /// Starts the innermost loop's next iteration from the bindings outside it, or exits the loop.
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
            true => Ok(Outcome::Test(goal.or_source(sym::SELF))),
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
            StepKind::Achieve | StepKind::Spawn => {
                Ok(Outcome::Literal(self.operand(pattern, Term::is_literal)?.or_source(sym::SELF)))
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
                    return Ok(Outcome::Literal(clause.or_source(sym::SELF)));
                }
                self.query_context.agent.change_code(kind, &clause.into_stored())?;
                Ok(Outcome::Go(self.step.next))
            }
        }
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
    #[inline(never)]
    pub(in crate::agent) fn step_numbered(
        &mut self,
        mut intention: Box<Intention>,
        cx: &mut CycleContext,
    ) {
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
            Ok(Outcome::Test(goal)) => {
                self.post_sub_goal(intention, TriggerKind::Test, goal, place)
            }
            Ok(Outcome::Literal(literal)) => self.carry_out(intention, literal, cx),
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
        let plan = Arc::new(Plan::inline(body, mark.cells.0, &self.library.functions, place));
        bindings.allocate(plan.slots - mark.cells.0);
        intention.push(Frame {
            plan,
            goal: Term::Nil,
            step: StepIndex(0),
            base: Base::ZERO,
            floor: mark.cells,
            trail: mark.trail,
        });
        // The body is resolved, so its first step is a variable only if that variable is unbound.
        self.step_numbered(intention, cx);
    }
}
