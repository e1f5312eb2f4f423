//! Starting, queueing and ending intentions.

use super::IntentionSlot;
use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::{Agent, CycleContext, Intention, IntentionRef, IntentionState};
use crate::logic::Limit;

/// The most ended intentions kept for reuse. Enough for the turnover of a busy round.
const MOST_SPARES: usize = 4096;

impl Agent {
    /// Every intention but the running one, oldest first.
    pub(crate) fn intentions(&self) -> Vec<&Intention> {
        let mut all: Vec<_> = self.intentions.iter().collect();
        all.sort_by_key(|intention| intention.name.id);
        all
    }

    pub(crate) fn intention(&self, name: IntentionRef) -> Option<&Intention> {
        self.intentions.find(name)
    }

    #[inline(always)]
    pub(in crate::agent) fn new_name(&mut self, cx: &mut CycleContext) -> IntentionRef {
        let slot = match self.intentions.reuse_slot() {
            Some(slot) => slot,
            None => self.new_slot(cx),
        };
        IntentionRef { slot, id: self.next_serial() }
    }

    #[inline(never)]
    fn new_slot(&mut self, cx: &mut CycleContext) -> IntentionSlot {
        let slot = self.intentions.add_slot();
        let slots = self.intentions.slot_count();
        if let Err(fault) = cx.society.limits.check(Limit::Intentions, slots) {
            self.halt_for_backlog(&fault, cx);
        }
        slot
    }

    /// Takes an intention out of the set, and out of any queue that it is in.
    pub(in crate::agent) fn withdraw(&mut self, slot: IntentionSlot) -> Option<Box<Intention>> {
        self.intentions.withdraw(slot, &mut self.events)
    }

    /// Puts an intention back in the set, and in the queue for its state.
    #[inline(always)]
    pub(in crate::agent) fn park(&mut self, intention: Box<Intention>) {
        let is_atomic = intention.atomic_frames > 0;
        self.intentions.park(intention, is_atomic, &mut self.events);
    }

    /// Parks an intention that was ready, in another state.
    #[inline(always)]
    pub(in crate::agent) fn park_with(
        &mut self,
        mut intention: Box<Intention>,
        state: IntentionState,
    ) {
        // Forgetting the old state avoids drop code.
        debug_assert!(intention.state.is_ready());
        std::mem::forget(std::mem::replace(&mut intention.state, state));
        self.park(intention);
    }

    #[inline(always)]
    pub(in crate::agent) fn new_intention(&mut self, cx: &mut CycleContext) -> Box<Intention> {
        let mut intention = cx.outbox.spare_intentions.pop().unwrap_or_default();
        intention.name = self.new_name(cx);
        intention
    }

    /// Ends an intention that is out of the set and is not waiting.
    #[inline(never)]
    pub(in crate::agent) fn retire(
        &mut self,
        mut intention: Box<Intention>,
        cx: &mut CycleContext,
    ) {
        observe(self.name, || TraceEvent::Ended(intention.name.id));
        self.intentions.vacate(intention.name.slot);
        self.conditions_dirty = true;
        if let Some(cold) = &mut self.cold {
            cold.tags.note_end(intention.name);
        }
        if let Some(cold) = &intention.cold {
            cold.deadlines.iter().for_each(|(_, timer)| self.cancel_timer(*timer));
        }
        if cx.outbox.spare_intentions.len() < MOST_SPARES && intention.reset() {
            cx.outbox.spare_intentions.push(intention);
        }
    }

    /// A copy for `.clone`, without the running intention, the messages, or the intentions that
    /// wait for other agents or the world.
    pub(crate) fn copy_without(&self, running: IntentionRef) -> Agent {
        let mut copy = self.clone();
        copy.mailbox = Default::default();
        copy.leave_auctions();
        copy.intentions.vacate(running.slot);
        let depends_on_others = |intention: &&Intention| matches!(&intention.state, IntentionState::Waiting(waiting) if waiting.needs_others());
        for intention in self.intentions().into_iter().filter(depends_on_others) {
            if let Some(mut intention) = copy.withdraw(intention.name.slot) {
                copy.stop_waiting(&mut intention);
                copy.intentions.vacate(intention.name.slot);
            }
        }
        copy
    }
}
