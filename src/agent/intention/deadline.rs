//! Goals with a `hard_deadline`, which fail if they are still running when it passes.

use crate::agent::wait::TimerKey;
use crate::agent::{Agent, CycleContext, Intention, Timer, microseconds};
use crate::logic::Fault;
use crate::term::{Term, sym};

impl Agent {
    #[inline(never)]
    pub(in crate::agent) fn set_deadline(
        &mut self,
        intention: &mut Intention,
        goal: &Term,
        cx: &CycleContext,
    ) {
        let deadline = goal.annotations().find(sym::HARD_DEADLINE, 1);
        if let Some(delay) = deadline.and_then(|deadline| deadline.args()[0].as_number()) {
            let frame = intention.next_frame();
            let timer = self.set_timer(cx.now.saturating_add(microseconds(delay)), Timer::Deadline);
            intention.cold.get_or_insert_default().deadlines.push((frame, timer));
        }
    }

    pub(in crate::agent) fn miss_deadline(&mut self, key: TimerKey, cx: &mut CycleContext) {
        let late = self.intentions().into_iter().find_map(|intention| {
            let (frame, _) =
                intention.cold.as_ref()?.deadlines.iter().find(|(_, timer)| *timer == key)?;
            Some((intention.name.slot, *frame))
        });
        if let Some((slot, frame)) = late {
            self.fail_goal(
                slot,
                frame,
                Fault::new("deadline_reached", "the goal was still running at its deadline"),
                cx,
            );
        }
    }
}
