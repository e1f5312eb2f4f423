//! The reasoning cycle: one message, one event, one step.

mod execute;
mod failure;
mod select;
mod update;

use super::{Agent, CycleContext, Event, IntentionState};
use crate::logic::Limit;
use crate::term::{Annotations, Symbol, Term, TriggerKind, sym};

pub(in crate::agent) use select::Chosen;

/// Where an agent is between `+jag_sleeping` and `+jag_awaking`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SleepState {
    Awake,
    /// Running the plan for `+jag_sleeping`, which does not count as waking up.
    FallingAsleep,
    Asleep,
}

impl Agent {
    /// Runs one reasoning cycle, and returns whether the agent still has work to do.
    #[inline]
    pub(crate) fn cycle(&mut self, cx: &mut CycleContext) -> bool {
        if self.cold.is_some() {
            self.read_auction_messages(cx);
            self.fire_timers(cx);
        }
        let had_mail = self.mailbox.pop_front().map(|message| self.read(message, cx)).is_some();
        self.retest_conditions(cx);
        if self.sleep == SleepState::Asleep && (had_mail || self.is_busy()) {
            self.sleep = SleepState::Awake;
            self.post_first(sym::JAG_AWAKING);
        }
        self.take_event(cx);
        self.take_step(cx);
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

    #[inline]
    fn follow_belief_changes(&mut self, cx: &mut CycleContext) {
        self.beliefs.changed = false;
        if self.beliefs.gained.max(0) as usize > cx.society.limits[Limit::Beliefs] {
            self.halt_for_beliefs(cx);
        }
        if !cx.society.census.is_empty() {
            self.report_to_census(cx);
        }
    }

    #[inline(always)]
    fn take_event(&mut self, cx: &mut CycleContext) {
        if self.intentions.has_atomic() {
            if let Some(intention) = self.intentions.take_atomic(IntentionState::has_event) {
                self.handle_internal_event(intention, cx);
            }
            return;
        }
        // Testing contexts for discarded events may post new events. Those wait for the next cycle.
        let mut left = None;
        loop {
            let goal_state = self.cold.as_mut().and_then(|cold| cold.goal_states.pop_front());
            match goal_state.or_else(|| self.events.pop()) {
                Some(Event::Internal(slot)) => {
                    if let Some(intention) = self.intentions.take(slot) {
                        self.handle_internal_event(intention, cx);
                    }
                }
                Some(Event::External { kind, literal, place }) => {
                    let is_answered = self.handle_external_event(kind, literal, place, cx);
                    if !is_answered {
                        left = left.unwrap_or_else(|| self.queued_events()).checked_sub(1);
                        if left.is_some() {
                            continue;
                        }
                    }
                }
                None => {}
            }
            return;
        }
    }

    fn queued_events(&self) -> usize {
        self.events.len() + self.cold().map_or(0, |cold| cold.goal_states.len())
    }

    #[inline(always)]
    fn take_step(&mut self, cx: &mut CycleContext) {
        if let Some(cold) = self.cold() {
            if !cold.feedback.is_empty() {
                self.take_feedback(cx);
            }
            if self.has_scopes() {
                self.test_goal_conditions(cx);
            }
        }
        let intention = match self.intentions.has_atomic() {
            true => self.intentions.take_atomic(IntentionState::is_ready),
            false => self.intentions.take_ready(),
        };
        if let Some(intention) = intention {
            self.step(intention, cx);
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
