//! The reasoning cycle: one message, one event, one step.

pub(super) mod execute;
pub(super) mod failure;
mod select;

use serde::{Deserialize, Serialize};

use super::{Agent, Event, State, Turn};
use crate::logic::Limit;
use crate::term::{Annotations, Symbol, Term, TriggerKind, sym};

/// Where an agent is between `+jag_sleeping` and `+jag_awaking`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::agent) enum Rest {
    Awake,
    /// Running the plan for `+jag_sleeping`, which does not count as waking up.
    Drowsy,
    Asleep,
}

fn has_event(state: &State) -> bool {
    matches!(state, State::Posted(_) | State::Stepped)
}

fn is_ready(state: &State) -> bool {
    matches!(state, State::Ready)
}

impl Agent {
    /// Reasons once, and tells whether there is more to do without news from outside.
    #[inline]
    pub(crate) fn cycle(&mut self, turn: &mut Turn) -> bool {
        if self.extras.is_some() {
            self.read_letters(turn);
            self.fire_timers(turn);
        }
        if let Some(message) = self.mailbox.pop_front() {
            self.read(message, turn);
        }
        self.retest_conditions(turn);
        if self.rest == Rest::Asleep && self.is_busy() {
            self.rest = Rest::Awake;
            self.post_first(sym::JAG_AWAKING);
        }
        self.take_event(turn);
        self.take_step(turn);
        self.retest_conditions(turn);
        if self.events.len() > turn.society.limits[Limit::Events] {
            self.halt_for_backlog(&turn.society.limits.exceeded(Limit::Events, ""), turn);
        }
        if self.beliefs.gained.max(0) as usize > turn.society.limits[Limit::Beliefs] {
            self.halt_for_beliefs(turn);
        }
        self.is_busy() || self.library.notices_rest && self.doze()
    }

    #[inline(always)]
    fn take_event(&mut self, turn: &mut Turn) {
        if !self.focus.is_empty() {
            if let Some(intention) = self.take_focused(has_event) {
                self.answer_internal(intention, turn);
            }
            return;
        }
        // The contexts that turn events down may post new ones, which wait for the next cycle.
        let mut left = None;
        loop {
            let goal_state = self.extras.as_mut().and_then(|extras| extras.goal_states.pop_front());
            match goal_state.or_else(|| self.events.pop_front()) {
                Some(Event::Internal(slot)) => {
                    if let Some(intention) = self.intentions[slot as usize].take() {
                        self.answer_internal(intention, turn);
                    }
                }
                Some(Event::External { kind, literal, place }) => {
                    let is_answered = self.answer_external(kind, literal, place, turn);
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
        self.events.len() + self.extras().map_or(0, |extras| extras.goal_states.len())
    }

    #[inline(always)]
    fn take_step(&mut self, turn: &mut Turn) {
        if self.has_scopes() {
            self.test_goal_conditions(turn);
        }
        let intention = match self.focus.is_empty() {
            true => self.ready.pop_front().and_then(|slot| self.intentions[slot as usize].take()),
            false => self.take_focused(is_ready),
        };
        if let Some(intention) = intention {
            self.step(intention, turn);
        }
    }

    /// Whether a cycle would do anything.
    #[inline(always)]
    pub(crate) fn is_busy(&self) -> bool {
        let can_go_on = |slot: &u32| {
            let intention = self.intentions[*slot as usize].as_ref();
            intention
                .is_some_and(|intention| is_ready(&intention.state) || has_event(&intention.state))
        };
        let has_work = match self.focus.is_empty() {
            true => {
                !self.ready.is_empty()
                    || !self.events.is_empty()
                    || self.extras().is_some_and(|extras| !extras.goal_states.is_empty())
            }
            false => self.focus.iter().any(can_go_on),
        };
        has_work || !self.mailbox.is_empty() || self.stirred && self.has_conditions()
    }

    /// Moves towards sleep, and tells whether that made work.
    fn doze(&mut self) -> bool {
        if self.rest != Rest::Awake {
            self.rest = Rest::Asleep;
            return false;
        }
        self.rest = Rest::Drowsy;
        self.post_first(sym::JAG_SLEEPING);
        self.is_busy() || self.doze()
    }

    fn post_first(&mut self, name: Symbol) {
        let queued = self.events.len();
        self.post(TriggerKind::Added, Term::Atom(name).with_annotations(Annotations::SELF), None);
        self.events.rearrange(|events| events.rotate_right(events.len() - queued));
    }
}
