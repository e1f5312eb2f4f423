//! Running steps that were typed at a prompt, outside the reasoning cycle.

use super::{Agent, CycleContext, IntentionRef, IntentionState};
use crate::term::Term;

impl Agent {
    /// Starts an intention for a stored body, and executes its first step.
    pub(crate) fn perform(&mut self, body: &Term, cx: &mut CycleContext) -> IntentionRef {
        let mut intention = self.new_intention(cx);
        intention.machine.bindings.allocate(body.slot_count());
        let name = intention.name;
        self.run_inline(intention, body, cx);
        name
    }

    /// Steps an intention outside the normal schedule. False if it has ended, waits or needs a
    /// plan.
    pub(crate) fn step_now(&mut self, name: IntentionRef, cx: &mut CycleContext) -> bool {
        let can_go_on = self.intention(name).is_some_and(|intention| {
            !intention.suspended
                && matches!(intention.state, IntentionState::Ready | IntentionState::Stepped)
        });
        match can_go_on.then(|| self.withdraw(name.slot)).flatten() {
            Some(intention) if matches!(intention.state, IntentionState::Ready) => {
                self.step_numbered(intention, cx)
            }
            Some(intention) => self.proceed(intention, cx),
            None => {}
        }
        can_go_on
    }
}
