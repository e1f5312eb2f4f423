//! Ending the waits for events and conditions.

use triomphe::Arc;

use super::{Wait, WaitId};
use crate::agent::action::QueryContext;
use crate::agent::{Agent, CycleContext, Intention, IntentionState, Running};
use crate::logic::Base;
use crate::term::{Term, TriggerKind};

impl Agent {
    /// Marks the waits that a stored event satisfies. They end when conditions are next tested.
    pub(in crate::agent) fn wake_for_event(&mut self, kind: TriggerKind, literal: &Term) {
        let Some(cold) = &mut self.cold else { return };
        for wait_id in cold.waits.watchers.of_event(kind, literal) {
            let Some(intention) = self.intentions.get_mut(wait_id.slot) else { continue };
            let IntentionState::Waiting(waiting) = &mut intention.state else { continue };
            let Wait::Event(_, pattern) = &waiting.wait else { continue };
            let bindings = &mut intention.machine.bindings;
            let mark = bindings.mark();
            let event = bindings.import(literal);
            if matches!(bindings.unify(pattern, Base::ZERO, &event, Base::ZERO), Ok(true)) {
                cold.waits.watchers.remove(waiting);
                waiting.wait = Wait::Condition(Term::TRUE, Arc::default());
                cold.waits.watchers.add(waiting);
            } else {
                bindings.undo(mark);
            }
        }
    }

    #[inline]
    pub(in crate::agent) fn has_conditions(&self) -> bool {
        self.cold().is_some_and(|cold| cold.waits.has_watchers() || cold.has_scopes)
    }

    #[inline(always)]
    pub(in crate::agent) fn retest_conditions(&mut self, cx: &mut CycleContext) {
        if std::mem::take(&mut self.conditions_dirty) && self.has_conditions() {
            self.test_each_condition(cx);
        }
    }

    fn test_each_condition(&mut self, cx: &mut CycleContext) {
        let Some(cold) = &mut self.cold else { return };
        // Collections change in place, which belief table snapshots cannot detect.
        let has_collections = !cold.collections.is_empty();
        for WaitId { slot, .. } in cold.waits.watchers.due(&self.beliefs, has_collections) {
            let Some(mut intention) = self.intentions.take(slot) else { continue };
            let Intention { name, frames, machine, state, .. } = &mut *intention;
            let mut outcome = None;
            if let IntentionState::Waiting(waiting) = state
                && let Wait::Condition(_, rule) = &waiting.wait
            {
                let running = Running::new(*name, frames);
                outcome = Some((
                    waiting.wait_id,
                    machine.first(
                        &rule.body,
                        Base::ZERO,
                        &mut QueryContext { agent: self, cx, running },
                    ),
                ));
            }
            self.intentions.put(intention);
            if let Some((wait_id, outcome @ (Ok(true) | Err(_)))) = outcome {
                self.complete(wait_id, outcome.map(|_| None), cx);
            }
        }
        if self.has_scopes() {
            self.test_goal_conditions(cx);
        }
        self.apply_interventions(cx);
    }
}
