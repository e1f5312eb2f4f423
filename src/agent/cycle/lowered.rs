//! Entering and leaving the lowered form, within a cycle.

use super::stepper::{Exit, Stepper};
use super::stretch::{self, Call, Position};
use super::{Handled, Lookahead};
use crate::agent::{Agent, CycleContext, Frame, Intention, IntentionState, Posted};
use crate::logic::{Base, Limit, Parts};
use crate::plan::{END, Operation, Selection, StepIndex};
use crate::term::{Annotations, Term};

impl Agent {
    /// Whether only a plan can notice an event, and a cycle has nothing to do between selecting a
    /// plan and taking a step.
    #[inline(always)]
    pub(super) fn is_quiet(&self) -> bool {
        !self.library.watches_goals()
            && !self.beliefs.may_select_options()
            && match self.cold() {
                None => true,
                Some(cold) => {
                    !self.has_conditions()
                        && cold.goal_states.is_empty()
                        && cold.feedback.is_empty()
                }
            }
    }

    /// Whether a quiet agent's step in this cycle would be that of an intention which has become
    /// ready.
    #[inline(always)]
    pub(super) fn steps_next(&self, is_atomic: bool) -> bool {
        !self.intentions.has_atomic() && (is_atomic || !self.intentions.has_ready())
    }

    /// Takes the intention's step of this round, and perhaps those of further rounds.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        intention: Box<Intention>,
        cx: &mut CycleContext,
        ahead: Option<&mut Lookahead>,
    ) {
        match intention.frames.last().and_then(Frame::current_step).map(|step| &step.lowered) {
            _ if !cx.is_lowered() => self.step_numbered(intention, cx),
            None => self.continue_intention(intention, cx),
            Some(Operation::Numbered) => self.step_numbered(intention, cx),
            Some(_) if cx.society.limits.check_memory().is_err() => {
                self.step_numbered(intention, cx)
            }
            Some(_) => self.step_lowered(intention, cx, ahead),
        }
    }

    #[inline(never)]
    fn step_lowered(
        &mut self,
        mut intention: Box<Intention>,
        cx: &mut CycleContext,
        ahead: Option<&mut Lookahead>,
    ) {
        let is_quiet = self.is_quiet();
        let granted = match &ahead {
            Some(ahead) if is_quiet => self.rounds_alone(cx, ahead),
            _ => 0,
        };
        let Intention { frames, machine, loops, .. } = &mut *intention;
        let mut stepper = Stepper {
            name: &self.name,
            serial: &mut self.serial,
            library: &self.library,
            beliefs: &mut self.beliefs,
            machine,
            loops,
            cx,
            is_quiet,
            granted,
            left: granted,
        };
        let depth = frames.len();
        let Some(Frame { plan, step, base, .. }) = frames.last_mut() else { return };
        let (exit, used) = if granted > 0 && plan.calls_goals {
            let here = Position { steps: &plan.steps, at: *step, base: *base };
            let (exit, at, used) = stretch::run(stepper, depth, here, None);
            cx.outbox.stretch.hand_over(&mut intention, at);
            (exit, used)
        } else {
            (stepper.run(&plan.steps, step, *base), stepper.used())
        };
        if let (Some(ahead), 1..) = (ahead, used) {
            ahead.skip(used, &mut cx.now);
        }
        self.leave_lowered(intention, exit, cx);
    }

    #[inline(always)]
    pub(super) fn can_select_lowered(
        &self,
        intention: &Intention,
        event: &Posted,
        cx: &CycleContext,
    ) -> bool {
        let limits = &cx.society.limits;
        self.is_quiet()
            && cx.is_lowered()
            && !matches!(event.literal.annotations(), Annotations::List(_))
            && !event.literal.awaits_calculation()
            && self.tag_of(intention.name).is_none()
            && intention.frames.len() <= limits[Limit::GoalDepth]
            && limits.check_term(&event.literal).is_ok()
            && limits.check_memory().is_ok()
    }

    /// Selects a plan, which takes the event's literal, and runs it if it is its turn. A plan gets
    /// a frame only if it outlasts this call.
    ///
    /// If it finds no plan, it gives the intention back, with the position of the first that it could
    /// not rule out.
    #[inline(never)]
    pub(super) fn select_lowered(
        &mut self,
        mut intention: Box<Intention>,
        event: &mut Posted,
        cx: &mut CycleContext,
        ahead: Option<&mut Lookahead>,
    ) -> Result<Handled, (Box<Intention>, usize)> {
        let Some(predicate) = event.literal.predicate() else { return Err((intention, 0)) };
        let bindings = &mut intention.machine.bindings;
        let (mark, parts) = (bindings.mark(), Parts::of((&event.literal, Base::ZERO)));
        let relevant = self.library.relevant(event.kind, &predicate);
        let plan = match relevant.select(0, parts, bindings, &self.beliefs) {
            Selection::Applicable(plan, _) => plan,
            Selection::Undecided(position) => return Err((intention, position)),
            Selection::None => match self.answer_from_facts(event, bindings) {
                Some(plan) => plan,
                None => return Err((intention, usize::MAX)),
            },
        };
        if event.replaces
            && let Some(goal) = intention.pop()
        {
            cx.outbox.spare_nodes.recycle(goal);
        }
        let (base, floor) = (mark.cells.as_base(), event.floor);
        let mut frame = |step| {
            let goal = std::mem::take(&mut event.literal);
            Frame { plan: plan.clone(), goal, step, base, floor, trail: mark.trail }
        };
        if !self.steps_next(plan.atomic || intention.atomic_frames > 0) {
            intention.push(frame(StepIndex(0)));
            self.park(intention);
            return Ok(Handled::Yes);
        }
        // A message ends the rounds in which an agent is alone.
        let granted = match (&ahead, &plan.steps[0].lowered) {
            (None, _) | (_, Operation::Send(_)) => 0,
            (Some(ahead), _) => self.rounds_alone(cx, ahead),
        };
        let Intention { frames, machine, loops, .. } = &mut *intention;
        let mut stepper = Stepper {
            name: &self.name,
            serial: &mut self.serial,
            library: &self.library,
            beliefs: &mut self.beliefs,
            machine,
            loops,
            cx,
            is_quiet: true,
            granted,
            left: granted,
        };
        let (exit, used) = if granted > 0 && plan.calls_goals {
            let caller = frames.last().map_or(Position::NOWHERE, Position::of);
            let call =
                Call { plan, goal: None, arguments: 0, has_nodes: false, floor, mark, caller };
            let here = Position { steps: &plan.steps, at: StepIndex(0), base };
            let begun = Some((call, std::mem::take(&mut event.literal)));
            let (exit, at, used) = stretch::run(stepper, frames.len(), here, begun);
            cx.outbox.stretch.hand_over(&mut intention, at);
            (exit, used)
        } else {
            let mut at = StepIndex(0);
            let (exit, used) = (stepper.run(&plan.steps, &mut at, base), stepper.used());
            if at == END && frames.is_empty() && used == 0 {
                // It is `Moved`, and forgetting it avoids drop code.
                std::mem::forget(exit);
                cx.outbox.spare_nodes.recycle(std::mem::take(&mut event.literal));
                self.retire(intention, cx);
                return Ok(Handled::WithStep);
            }
            // The queue that follows an atomic plan is left to the code for frames.
            if at != END || plan.atomic || frames.is_empty() {
                intention.push(frame(at));
            } else {
                cx.outbox.spare_nodes.recycle(std::mem::take(&mut event.literal));
                machine.bindings.release(floor, mark.trail, None);
                intention.advance();
            }
            (exit, used)
        };
        if let (Some(ahead), 1..) = (ahead, used) {
            ahead.skip(used, &mut cx.now);
        }
        self.leave_lowered(intention, exit, cx);
        Ok(Handled::WithStep)
    }

    #[inline(always)]
    fn leave_lowered(&mut self, intention: Box<Intention>, exit: Exit, cx: &mut CycleContext) {
        match exit {
            Exit::Declined => self.step_numbered(intention, cx),
            Exit::Moved => self.continue_intention(intention, cx),
            Exit::Ask => match self.send_question(&intention, cx) {
                Some(waiting) => self.wait(intention, waiting, cx),
                None => self.step_numbered(intention, cx),
            },
            Exit::Stepped => self.park_with(intention, IntentionState::Stepped),
            Exit::Literal(literal) => self.carry_out(intention, Term::Compound(literal), cx),
            Exit::Failed(fault) => {
                self.fail_step(intention, fault, cx);
                self.apply_interventions(cx);
            }
        }
    }
}
