//! The reasoning cycle: one message, one event, one step.

mod execute;
mod failure;
mod lookahead;
mod lowered;
mod select;
mod stepper;
mod stretch;
mod update;

use super::{Agent, CycleContext, Event, Intention, IntentionState};
use crate::logic::Limit;
use crate::term::{Annotations, Symbol, Term, TriggerKind, sym};

pub(crate) use lookahead::Lookahead;
pub(in crate::agent) use select::Chosen;
use select::Handled;
pub(in crate::agent) use stretch::Buffers as StretchBuffers;

/// Where an agent is between `+jag_sleeping` and `+jag_awaking`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SleepState {
    Awake,
    /// Running the plan for `+jag_sleeping`, which does not count as waking up.
    FallingAsleep,
    Asleep,
}

impl Agent {
    /// Runs one reasoning cycle, and returns whether the agent still has work to do. With a
    /// lookahead, it may run the cycles of some of those rounds too.
    #[inline(always)]
    pub(crate) fn cycle(
        &mut self,
        cx: &mut CycleContext,
        mut ahead: Option<&mut Lookahead>,
    ) -> bool {
        if self.cold.is_some() {
            self.read_auction_messages(cx);
            if self.next_timer().is_some() {
                self.fire_timers(cx);
            }
        }
        let had_mail = !self.mailbox.is_empty();
        let handled = if had_mail && let Some(goal) = self.read_request(cx) {
            let place = goal.head().place;
            let event = self.intention_for(TriggerKind::Goal, Term::Compound(goal), place, cx);
            self.handle_event(event, true, cx, ahead.as_deref_mut())
        } else if had_mail && self.read(cx) {
            Handled::WithStep
        } else {
            self.retest_conditions(cx);
            if self.sleep == SleepState::Asleep && (had_mail || self.is_busy()) {
                self.sleep = SleepState::Awake;
                self.post_first(sym::JAG_AWAKING);
            }
            self.take_event(cx, &mut ahead)
        };
        if handled != Handled::WithStep {
            self.take_step(cx, ahead);
        }
        self.retest_conditions(cx);
        if self.events.len() > cx.society.limits[Limit::Events] {
            self.halt_for_backlog(&cx.society.limits.exceeded(Limit::Events, ""), cx);
        }
        if self.beliefs.changed {
            self.follow_belief_changes(cx);
        }
        if cfg!(debug_assertions) {
            self.intentions.assert_queues(&self.events);
            cx.outbox.assert_nothing_pending();
        }
        self.is_busy() || self.library.watches_sleep && self.fall_asleep()
    }

    /// Whether a new event would be the one that this cycle takes, with nothing else to notice it,
    /// and in the lowered form.
    #[inline(always)]
    pub(super) fn would_take_new_event(&self, cx: &CycleContext) -> bool {
        self.events.is_empty()
            && !self.intentions.has_atomic()
            && self.sleep != SleepState::Asleep
            && self.is_quiet()
            && cx.is_lowered()
            && cx.society.limits.check_memory().is_ok()
    }

    #[inline]
    fn follow_belief_changes(&mut self, cx: &mut CycleContext) {
        self.beliefs.changed = false;
        if self.beliefs.exceed(&cx.society.limits) {
            self.halt_for_beliefs(cx);
        }
        if !cx.society.census.is_empty() {
            self.report_to_census(cx);
        }
    }

    #[inline(always)]
    fn take_event(&mut self, cx: &mut CycleContext, ahead: &mut Option<&mut Lookahead>) -> Handled {
        // Testing contexts for discarded events may post new events. Those wait for the next cycle.
        let mut left = None;
        loop {
            let next = match self.intentions.has_atomic() {
                true => self.intentions.pop_atomic(IntentionState::has_event).map(Event::Internal),
                false => match self.cold.as_mut().and_then(|cold| cold.goal_states.pop_front()) {
                    None => self.events.pop(),
                    goal_state => goal_state,
                },
            };
            let (intention, event) = match next {
                None => return Handled::Yes,
                Some(Event::Internal(slot)) => {
                    let Some(mut intention) = self.intentions.take(slot) else {
                        return Handled::Yes;
                    };
                    match intention.take_posted() {
                        Some(event) => (intention, event),
                        None => return self.handle_stepped(intention, cx, ahead.as_deref_mut()),
                    }
                }
                Some(Event::External { kind, literal, place }) if self.has_scopes() => {
                    match self.handle_in_scopes(kind, literal, place, cx) || self.is_last(&mut left)
                    {
                        true => return Handled::Yes,
                        false => continue,
                    }
                }
                Some(Event::External { kind, literal, place }) => {
                    self.intention_for(kind, literal, place, cx)
                }
            };
            let is_lowered = self.can_select_lowered(&intention, &event, cx);
            match self.handle_event((intention, event), is_lowered, cx, ahead.as_deref_mut()) {
                Handled::Discarded if !self.is_last(&mut left) => {}
                handled => return handled,
            }
        }
    }

    /// Counts a discarded event, and returns whether it was the last of this cycle.
    fn is_last(&self, left: &mut Option<usize>) -> bool {
        *left = left.unwrap_or_else(|| self.queued_events()).checked_sub(1);
        left.is_none()
    }

    /// Moves an intention past a belief change that has no plan.
    #[inline(always)]
    fn handle_stepped(
        &mut self,
        mut intention: Box<Intention>,
        cx: &mut CycleContext,
        ahead: Option<&mut Lookahead>,
    ) -> Handled {
        intention.advance();
        if !self.is_quiet() || !self.steps_next(intention.atomic_frames > 0) {
            self.park(intention);
            return Handled::Yes;
        }
        self.step(intention, cx, ahead);
        Handled::WithStep
    }

    fn queued_events(&self) -> usize {
        self.events.len() + self.cold().map_or(0, |cold| cold.goal_states.len())
    }

    #[inline(always)]
    fn take_step(&mut self, cx: &mut CycleContext, ahead: Option<&mut Lookahead>) {
        if let Some(cold) = self.cold() {
            if !cold.feedback.is_empty() {
                self.take_feedback(cx);
            }
            if self.has_scopes() {
                self.test_goal_conditions(cx);
            }
        }
        let slot = match self.intentions.has_atomic() {
            true => self.intentions.pop_atomic(IntentionState::is_ready),
            false => self.intentions.pop_ready(),
        };
        if let Some(intention) = slot.and_then(|slot| self.intentions.take(slot)) {
            self.step(intention, cx, ahead);
        }
    }

    /// Whether a cycle would do anything.
    #[inline(always)]
    pub(crate) fn is_busy(&self) -> bool {
        let has_work = match self.intentions.has_atomic() {
            true => self.intentions.atomic_can_continue(),
            false => {
                self.intentions.has_ready()
                    || !self.events.is_empty()
                    || self.cold().is_some_and(|cold| !cold.goal_states.is_empty())
            }
        };
        has_work || !self.mailbox.is_empty() || self.conditions_dirty && self.has_conditions()
    }

    /// Advances the sleep state, and returns whether that created work.
    fn fall_asleep(&mut self) -> bool {
        if self.sleep != SleepState::Awake {
            self.sleep = SleepState::Asleep;
            return false;
        }
        self.sleep = SleepState::FallingAsleep;
        self.post_first(sym::JAG_SLEEPING);
        self.is_busy() || self.fall_asleep()
    }

    fn post_first(&mut self, name: Symbol) {
        let queued = self.events.len();
        self.post(TriggerKind::Added, Term::Atom(name).with_annotations(Annotations::SELF), None);
        self.events.move_to_front(queued);
    }
}
