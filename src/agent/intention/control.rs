//! Changing an intention from outside its plan: dropping, ending, failing and suspending goals.

use super::Posted;
use crate::agent::goal_states::GoalState;
use crate::agent::{
    Agent, CycleContext, Effect, Event, FrameIndex, Intention, IntentionRef, IntentionSlot,
    IntentionState, Wait,
};
use crate::index::Idx;
use crate::logic::Fault;

pub(crate) enum Intervention {
    /// Ends the whole intention, with no failure event.
    Drop(IntentionRef),
    /// Ends the goal of this frame as achieved. One past the top frame is the goal just posted.
    Succeed(IntentionRef, FrameIndex),
    /// Like `Succeed`, for the frame that calls `.done`, unless it runs for an enclosing goal.
    Done(IntentionRef, FrameIndex),
    /// Fails the goal of this frame. One past the top frame is the goal just posted.
    Fail(IntentionRef, FrameIndex, Fault),
    /// With the frame of the goal that was named, if one was.
    Suspend(IntentionRef, Option<FrameIndex>),
    Resume(IntentionRef),
}

impl Agent {
    #[inline(always)]
    pub(crate) fn apply_interventions(&mut self, cx: &mut CycleContext) {
        if !cx.outbox.interventions.is_empty() {
            self.apply_each_intervention(cx);
        }
    }

    fn apply_each_intervention(&mut self, cx: &mut CycleContext) {
        for intervention in std::mem::take(&mut cx.outbox.interventions) {
            let (Intervention::Drop(name)
            | Intervention::Succeed(name, _)
            | Intervention::Done(name, _)
            | Intervention::Fail(name, ..)
            | Intervention::Suspend(name, _)
            | Intervention::Resume(name)) = intervention;
            let Some(target) = self.intention(name) else { continue };
            let goals = target.frames.len()
                + usize::from(matches!(target.state, IntentionState::Posted(_)));
            match intervention {
                Intervention::Drop(_) => self.drop_intention(name.slot, cx),
                Intervention::Succeed(_, frame) if frame.index() < goals => {
                    self.succeed(name.slot, frame, cx)
                }
                Intervention::Done(_, frame) if frame.index() < goals => self.done(name, frame, cx),
                // The intention that owns the goal handles its failure, and a sub-plan just ends.
                Intervention::Fail(_, frame, _) if frame.index() < target.inherited as usize => {
                    self.drop_intention(name.slot, cx)
                }
                Intervention::Fail(_, frame, fault) if frame.index() < goals => {
                    self.fail_goal(name.slot, frame, fault, cx)
                }
                Intervention::Suspend(_, frame) => self.suspend(name.slot, frame, cx),
                Intervention::Resume(_) if target.suspended => self.resume(name.slot, cx),
                _ => {}
            }
            self.conditions_dirty = true;
        }
    }

    /// Keeps the running intention at its completed step until interventions have been applied.
    pub(in crate::agent) fn proceed_after_interventions(
        &mut self,
        mut intention: Box<Intention>,
        cx: &mut CycleContext,
    ) {
        let name = intention.name;
        intention.state = IntentionState::Stepped;
        self.intentions.put(intention);
        self.apply_interventions(cx);
        let untouched = |intention: &Intention| {
            matches!(intention.state, IntentionState::Stepped) && !intention.suspended
        };
        if self.intention(name).is_some_and(untouched)
            && let Some(intention) = self.withdraw(name.slot)
        {
            self.proceed(intention, cx);
        }
    }

    /// Removes an intention from the set and cancels its wait.
    pub(in crate::agent) fn interrupt(
        &mut self,
        slot: IntentionSlot,
        cx: &mut CycleContext,
    ) -> Option<Box<Intention>> {
        let mut intention = self.withdraw(slot)?;
        if let Some(waiting) = self.stop_waiting(&mut intention)
            && let Wait::Action(_) = waiting.wait
        {
            cx.emit(Effect::Cancel(waiting.wait_id));
        }
        Some(intention)
    }

    fn drop_intention(&mut self, slot: IntentionSlot, cx: &mut CycleContext) {
        if let Some(intention) = self.interrupt(slot, cx) {
            self.report_dropped_test(&intention, cx);
            self.raise_dropped(&intention, FrameIndex(0));
            self.retire(intention, cx);
        }
    }

    /// Drops the intentions that run sub-plans for the goals from `frame` up.
    fn drop_dependents(&mut self, owner: &Intention, frame: FrameIndex, cx: &mut CycleContext) {
        if owner.scopes().is_empty() {
            return;
        }
        let depends = |other: &&Intention| {
            other.enclosing_goal().is_some_and(|(name, index)| name == owner.name && index >= frame)
        };
        let slots: Vec<_> =
            self.intentions().into_iter().filter(depends).map(|it| it.name.slot).collect();
        slots.into_iter().for_each(|slot| self.drop_intention(slot, cx));
    }

    fn succeed(&mut self, slot: IntentionSlot, frame: FrameIndex, cx: &mut CycleContext) {
        if let (FrameIndex(0), Some(intention)) = (frame, self.intentions.get(slot)) {
            self.report_achieved_test(intention, cx);
        }
        let was_stopped = self.intentions.get(slot).is_some_and(|intention| {
            intention.suspended || matches!(intention.state, IntentionState::Waiting(_))
        });
        let Some(mut intention) = self.interrupt(slot, cx) else { return };
        self.drop_dependents(&intention, frame, cx);
        self.raise_achieved(&intention, frame);
        let replaces =
            matches!(intention.state, IntentionState::Posted(Posted { replaces: true, .. }));
        let frame = frame.min(FrameIndex::new(intention.frames.len() - usize::from(replaces)));
        self.leave_forks(&mut intention, frame, cx);
        while intention.next_frame() > frame {
            self.leave_plan(&mut intention);
        }
        intention.suspended = false;
        self.proceed(intention, cx);
        if was_stopped && let Some(intention) = self.intentions.take(slot) {
            self.raise_progress(&intention, |_| GoalState::Released);
            self.intentions.put(intention);
        }
    }

    fn done(&mut self, name: IntentionRef, frame: FrameIndex, cx: &mut CycleContext) {
        let Some(caller) = self.intention(name) else { return };
        let Some((owner, index)) = caller.enclosing_goal() else {
            return self.succeed(name.slot, frame, cx);
        };
        let (copy, first_own) = (&caller.frames[index.index()], FrameIndex(caller.inherited));
        let original = self.intention(owner).and_then(|owner| owner.frames.get(index.index()));
        let is_active = original.is_some_and(|frame| frame.plan.source == copy.plan.source);
        self.succeed(name.slot, first_own, cx);
        if is_active {
            self.succeed(owner.slot, index, cx);
        }
    }

    pub(in crate::agent) fn fail_goal(
        &mut self,
        slot: IntentionSlot,
        frame: FrameIndex,
        fault: Fault,
        cx: &mut CycleContext,
    ) {
        let Some(mut intention) = self.interrupt(slot, cx) else { return };
        intention.suspended = false;
        self.leave_forks(&mut intention, frame, cx);
        match std::mem::take(&mut intention.state) {
            IntentionState::Posted(event) if frame == intention.next_frame() => {
                self.fail_posted(intention, event, fault, cx)
            }
            _ => self.fail_frames(intention, Some(frame), fault, cx),
        }
    }

    fn suspend(&mut self, slot: IntentionSlot, frame: Option<FrameIndex>, cx: &mut CycleContext) {
        let Some(mut intention) = self.withdraw(slot) else { return };
        let was_suspended = std::mem::replace(&mut intention.suspended, true);
        match frame {
            Some(frame) => self.raise_states_at(&intention, frame, &[GoalState::Suspended]),
            None => self.raise_progress(&intention, |_| GoalState::Suspended),
        }
        // A deadline or another atomic intention can still end the suspension.
        let has_deadline = intention.cold.as_ref().is_some_and(|cold| !cold.deadlines.is_empty());
        let can_end = has_deadline || self.intentions.has_atomic();
        if intention.atomic_frames > 0 && !was_suspended && !can_end {
            self.warn_of_deadlock(&intention, cx);
        }
        self.park(intention);
    }

    fn resume(&mut self, slot: IntentionSlot, cx: &mut CycleContext) {
        let Some(mut intention) = self.withdraw(slot) else { return };
        intention.suspended = false;
        self.raise_progress(&intention, |_| GoalState::Resumed);
        if let IntentionState::Stepped = intention.state {
            return self.proceed_after_pause(intention, true, cx);
        }
        self.raise_progress(&intention, Intention::goal_state);
        self.park(intention);
    }

    /// Gives the queued external event at `index` an intention, so that an intervention can refer
    /// to it.
    pub(crate) fn promote_event(
        &mut self,
        index: usize,
        cx: &mut CycleContext,
    ) -> Option<IntentionRef> {
        let Event::External { kind, literal, place } = self.events.get_mut(index)?.clone() else {
            return None;
        };
        let (mut intention, event) = self.intention_for(kind, literal, place, cx);
        intention.state = IntentionState::Posted(event);
        let name = intention.name;
        *self.events.get_mut(index)? = Event::Internal(name.slot);
        self.intentions.put(intention);
        Some(name)
    }
}
