//! Calling a sub-goal, returning from a plan, and tail calls.

use crate::agent::goal_states::GoalState;
use crate::agent::{Agent, CycleContext, Frame, FrameIndex, Intention, IntentionState, Posted};
use crate::diagnostic::Place;
use crate::index::Idx;
use crate::logic::Base;
use crate::plan::END;
use crate::term::{Term, TriggerKind};

impl Agent {
    /// Posts a sub-goal, and makes the intention wait until a plan is selected for it.
    #[inline(always)]
    pub(in crate::agent) fn post_sub_goal(
        &mut self,
        mut intention: Box<Intention>,
        kind: TriggerKind,
        literal: Term,
        place: Option<Place>,
    ) {
        let floor = intention.machine.bindings.end();
        let mut event = Posted { kind, literal, floor, replaces: false, place };
        self.trace_raised(&intention, kind, &event.literal);
        self.announce(event.kind, &event.literal, Some(&intention.machine.bindings));
        let step = intention.frames.last().and_then(Frame::current_step);
        if step.is_some_and(|step| step.next == END)
            && (intention.ends_in_call_of(&event)
                || event.kind == TriggerKind::Goal && self.can_drop_caller(&intention))
        {
            intention.make_tail_call(&mut event, self.library.watches_goals());
        }
        self.park_with(intention, IntentionState::Posted(event));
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

    /// Moves an intention past a step at which it had stopped.
    ///
    /// In Jason a plan that ends there takes one more step to end. That can be seen only in goal
    /// states, or in its caller's steps if the agent itself `chose_the_moment`, so it is saved
    /// otherwise.
    pub(in crate::agent) fn proceed_after_pause(
        &mut self,
        mut intention: Box<Intention>,
        chose_the_moment: bool,
        cx: &mut CycleContext,
    ) {
        let can_be_seen =
            self.library.watches_goals() || chose_the_moment && intention.frames.len() > 1;
        if !can_be_seen {
            return self.proceed(intention, cx);
        }
        self.raise_progress(&intention, |_| GoalState::Executing);
        intention.advance();
        intention.state = IntentionState::Ready;
        self.park(intention);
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
                    return self.park_with(intention, IntentionState::AwaitingCondition);
                }
                Some(frame) if frame.step == END => {
                    if let Some(goal) = self.return_from_plan(&mut intention) {
                        cx.outbox.spare_nodes.recycle(goal);
                    }
                    intention.advance();
                }
                _ => return self.intentions.park(intention, is_atomic, &mut self.events),
            }
        }
    }

    /// Ends the top frame successfully, keeps the bindings that it made for its caller, and returns
    /// its goal.
    #[inline(always)]
    fn return_from_plan(&mut self, intention: &mut Intention) -> Option<Term> {
        if self.library.watches_goals() {
            let top = FrameIndex::new(intention.frames.len().saturating_sub(1));
            self.raise_achieved(intention, top);
        }
        self.leave_plan(intention)
    }

    /// Like [`Agent::return_from_plan`], but raises no goal states.
    #[inline(always)]
    pub(super) fn leave_plan(&mut self, intention: &mut Intention) -> Option<Term> {
        self.conditions_dirty = true;
        let (frame, callers) = intention.frames.split_last()?;
        let (floor, trail, has_caller) =
            (frame.floor, frame.trail, !frame.is_inline() && !callers.is_empty());
        let goal = self.pop_frame(intention);
        if has_caller {
            intention.machine.bindings.release(floor, trail, None);
        }
        goal
    }

    #[inline(always)]
    pub(in crate::agent) fn pop_frame(&mut self, intention: &mut Intention) -> Option<Term> {
        let goal = intention.pop();
        if let Some(cold) = &mut intention.cold {
            let depth = FrameIndex::new(intention.frames.len());
            while let Some((_, timer)) = cold.deadlines.pop_if(|(index, _)| *index >= depth) {
                self.cancel_timer(timer);
            }
            while cold.atomic_handlers.pop_if(|index| *index >= depth).is_some() {
                intention.atomic_frames -= 1;
            }
        }
        goal
    }
}

impl Intention {
    /// Whether the event of the top plan's last step calls that plan's own goal.
    #[inline(always)]
    fn ends_in_call_of(&self, event: &Posted) -> bool {
        let Some(frame) = self.frames.last() else { return false };
        let index = FrameIndex::new(self.frames.len() - 1);
        frame.plan.kind == event.kind
            && frame.plan.scope.is_none()
            && frame.goal.predicate() == event.literal.predicate()
            && self
                .cold
                .as_ref()
                .is_none_or(|cold| cold.deadlines.last().is_none_or(|(at, _)| *at != index))
    }

    /// Frees the top frame's cells, so that a tail-recursive goal runs in constant space. With
    /// `keeps_goal`, the frame gets a copy of its goal, for the states that are yet to be raised.
    #[inline]
    fn make_tail_call(&mut self, event: &mut Posted, keeps_goal: bool) {
        let Some(frame) = self.frames.last_mut() else { return };
        let bindings = &mut self.machine.bindings;
        let kept = keeps_goal.then(|| bindings.view(&frame.goal, Base::ZERO).renumbered());
        if bindings.release(frame.floor, frame.trail, Some(&mut event.literal)) {
            frame.floor = bindings.end();
        }
        // The old goal stays intended until the new one has a plan, but must not refer to freed
        // cells.
        if let Some(goal) = kept {
            frame.goal = bindings.import(&goal);
        } else if !frame.goal.is_ground() {
            frame.goal = event.literal.clone();
        }
        (frame.base, frame.trail) = (bindings.end().as_base(), bindings.mark().trail);
        (event.floor, event.replaces) = (frame.floor, true);
        // The frame has no cells now, so code that displays it must not read any.
        frame.step = END;
    }
}
