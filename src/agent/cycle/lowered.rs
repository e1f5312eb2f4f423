//! Entering and leaving a [`Stretch`] of lowered steps.

use super::Lookahead;
use super::stretch::{Call, Exit, Position, Stretch, recycled};
use crate::agent::{Agent, CycleContext, Frame, Intention, IntentionState, Outbox, Posted};
use crate::logic::{Base, Limit, Parts};
use crate::plan::{END, Operation, Selection, StepIndex};
use crate::term::{Annotations, Term};

impl Agent {
    /// Whether only a plan can notice an event, and a cycle has nothing to do between selecting a
    /// plan and taking a step.
    #[inline(always)]
    fn is_quiet(&self) -> bool {
        !self.library.watches_goals()
            && !self.beliefs.may_select_options()
            && self.cold().is_none_or(|cold| {
                !self.has_conditions() && cold.goal_states.is_empty() && cold.feedback.is_empty()
            })
    }

    /// Whether this cycle's step would be that of an intention which has become ready.
    #[inline(always)]
    pub(super) fn steps_next(&self, is_atomic: bool) -> bool {
        !self.intentions.has_atomic()
            && (is_atomic || !self.intentions.has_ready())
            && self.is_quiet()
    }

    /// Takes the intention's step of this round, and perhaps those of further rounds.
    #[inline(always)]
    pub(super) fn step(
        &mut self,
        intention: Box<Intention>,
        cx: &mut CycleContext,
        ahead: Option<&mut Lookahead>,
    ) {
        let step = intention.frames.last().and_then(Frame::current_step);
        let is_numbered = step.is_none_or(|step| matches!(step.lowered, Operation::Numbered));
        match is_numbered || !cx.is_lowered() || cx.society.limits.check_memory().is_err() {
            true => self.step_numbered(intention, cx),
            false => _ = self.stretch(intention, None, cx, ahead),
        }
    }

    /// Whether [`Agent::stretch`] may select the plan for an intention's event.
    #[inline(always)]
    pub(super) fn can_stretch_from(
        &self,
        intention: &Intention,
        event: &Posted,
        cx: &CycleContext,
    ) -> bool {
        let limits = &cx.society.limits;
        self.steps_next(intention.atomic_frames > u32::from(event.replaces))
            && cx.is_lowered()
            && !matches!(event.literal.annotations(), Annotations::List(_))
            && !event.literal.awaits_calculation()
            && self.tag_of(intention.name).is_none()
            && intention.frames.len() <= limits[Limit::GoalDepth]
            && limits.check_term(&event.literal).is_ok()
            && limits.check_memory().is_ok()
    }

    /// Runs lowered steps, after selecting a plan if there is an event. If it finds no plan, it gives
    /// the intention back, with the position of the first that it could not rule out.
    #[inline(never)]
    pub(super) fn stretch(
        &mut self,
        mut intention: Box<Intention>,
        event: Option<&mut Posted>,
        cx: &mut CycleContext,
        ahead: Option<&mut Lookahead>,
    ) -> Option<(Box<Intention>, usize)> {
        let mut selected = None;
        if let Some(event) = event {
            let Some(predicate) = event.literal.predicate() else { return Some((intention, 0)) };
            let bindings = &mut intention.machine.bindings;
            let (mark, parts) = (bindings.mark(), Parts::of((&event.literal, Base::ZERO)));
            let relevant = self.library.relevant(event.kind, &predicate);
            let plan = match relevant.select(0, parts, bindings, &self.beliefs) {
                Selection::Applicable(plan, _) => plan,
                Selection::Undecided(position) => return Some((intention, position)),
                Selection::None => match self.answer_from_facts(event, bindings) {
                    Some(plan) => plan,
                    None => return Some((intention, usize::MAX)),
                },
            };
            if event.replaces {
                intention.pop();
            }
            selected = Some((plan, mark, event));
        }
        let is_quiet = selected.is_some() || self.is_quiet();
        let granted = match &ahead {
            Some(ahead) if is_quiet => self.rounds_alone(cx, ahead),
            _ => 0,
        };
        let Intention { frames, machine, loops, .. } = &mut *intention;
        let mut here = match frames.last() {
            Some(frame) => Position { steps: &frame.plan.steps, at: frame.step, base: frame.base },
            None => Position { steps: &[], at: END, base: Base::ZERO },
        };
        let Outbox { stretch: buffers, effects, .. } = &mut *cx.outbox;
        let mut stretch = Stretch {
            name: self.name,
            serial: &mut self.serial,
            library: &self.library,
            beliefs: &mut self.beliefs,
            machine,
            open_loop: loops.last(),
            society: cx.society,
            me: cx.me,
            effects,
            is_quiet,
            frames: frames.len(),
            calls: recycled(std::mem::take(&mut buffers.calls)),
            arguments: &mut buffers.arguments,
            used_arguments: 0,
            granted,
            used: 0,
        };
        let event = selected.map(|(plan, mark, event)| {
            stretch.calls.push(Call {
                plan,
                literal: None,
                floor: event.floor,
                mark,
                caller: here,
            });
            here = Position { steps: &plan.steps, at: StepIndex(0), base: mark.cells.as_base() };
            &mut event.literal
        });
        let exit = stretch.run(&mut here);
        let at = stretch.make_frames(here.at, event, &mut buffers.frames);
        let Stretch { calls, used, .. } = stretch;
        // What this replaces is empty, and forgetting it avoids drop code.
        std::mem::forget(std::mem::replace(&mut buffers.calls, recycled(calls)));
        if let Some(frame) = intention.frames.last_mut() {
            frame.step = at;
        }
        while let Some(frame) = buffers.frames.pop() {
            intention.push(frame);
        }
        if let (Some(ahead), 1..) = (ahead, used) {
            ahead.skip(used, cx);
        }
        match exit {
            Exit::Declined => self.step_numbered(intention, cx),
            Exit::Moved if intention.frames.is_empty() => self.retire(intention, cx),
            Exit::Moved => self.continue_intention(intention, cx),
            Exit::Stepped => self.park_with(intention, IntentionState::Stepped),
            Exit::Literal(literal) => self.carry_out(intention, Term::Compound(literal), cx),
            Exit::Failed(fault) => {
                self.fail_step(intention, fault, cx);
                self.apply_interventions(cx);
            }
        }
        None
    }
}
