//! The table of intentions, and the queues in which they await their turn.

use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::{Agent, CycleContext, Event, Intention, IntentionRef, IntentionState};
use crate::logic::Limit;

/// Enough for the intentions that end and begin around each other in a busy round.
const MOST_SPARES: usize = 4096;

impl Agent {
    /// The intentions but the running one, oldest first.
    pub(crate) fn intentions(&self) -> Vec<&Intention> {
        let mut all: Vec<_> =
            self.intentions.iter().flatten().map(|intention| &**intention).collect();
        all.sort_by_key(|intention| intention.name.id);
        all
    }

    pub(crate) fn intention(&self, name: IntentionRef) -> Option<&Intention> {
        self.intentions
            .get(name.slot as usize)?
            .as_deref()
            .filter(|intention| intention.name == name)
    }

    /// The number of the test that an intention runs, under `tertulia test`.
    pub(crate) fn test_of(&self, name: IntentionRef) -> Option<usize> {
        self.cold()?.tests.iter().find(|(own, _)| *own == name).map(|(_, test)| *test)
    }

    #[inline]
    pub(in crate::agent) fn new_intention(&mut self, cx: &mut CycleContext) -> Box<Intention> {
        let mut intention = cx.outbox.spare_intentions.pop().unwrap_or_default();
        intention.name = self.new_name(cx);
        intention
    }

    #[inline]
    pub(in crate::agent) fn new_name(&mut self, cx: &mut CycleContext) -> IntentionRef {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.intentions.push(None);
            if let Err(fault) = cx.society.limits.check(Limit::Intentions, self.intentions.len()) {
                self.halt_for_backlog(&fault, cx);
            }
            self.intentions.len() as u32 - 1
        });
        IntentionRef { slot, id: self.next_serial() }
    }

    /// Takes an intention out of the table, and out of any queue that it is in.
    pub(in crate::agent) fn withdraw(&mut self, slot: u32) -> Option<Box<Intention>> {
        let intention = self.intentions.get_mut(slot as usize)?.take()?;
        self.atomic.retain(|other| *other != slot);
        match intention.state {
            IntentionState::Ready => self.ready.retain(|other| *other != slot),
            IntentionState::Posted(_) | IntentionState::Stepped => {
                self.events
                    .retain(|event| !matches!(event, Event::Internal(other) if *other == slot));
            }
            IntentionState::Waiting(_) | IntentionState::AwaitingCondition => {}
        }
        Some(intention)
    }

    /// Puts an intention back, in the queue that its state calls for.
    #[inline(always)]
    pub(in crate::agent) fn park(&mut self, intention: Box<Intention>) {
        let atomic = intention.atomic_frames > 0;
        self.park_as(intention, atomic);
    }

    #[inline(always)]
    pub(in crate::agent) fn park_as(&mut self, intention: Box<Intention>, is_atomic: bool) {
        let slot = intention.name.slot;
        match intention.state {
            _ if intention.suspended => {}
            _ if is_atomic => self.atomic.push(slot),
            IntentionState::Ready => self.ready.push_back(slot),
            IntentionState::Posted(_) | IntentionState::Stepped => {
                self.events.push_back(Event::Internal(slot))
            }
            IntentionState::Waiting(_) | IntentionState::AwaitingCondition => {}
        }
        self.intentions[slot as usize] = Some(intention);
    }

    /// Ends an intention that is out of the table and waits for nothing.
    #[inline]
    pub(in crate::agent) fn retire(
        &mut self,
        mut intention: Box<Intention>,
        cx: &mut CycleContext,
    ) {
        observe(self.name, || TraceEvent::Ended(intention.name.id));
        self.vacant.push(intention.name.slot);
        self.conditions_dirty = true;
        for (_, timer) in intention.cold.iter().flat_map(|cold| &cold.deadlines) {
            self.cancel_timer(*timer);
        }
        if cx.outbox.spare_intentions.len() < MOST_SPARES && intention.reset() {
            cx.outbox.spare_intentions.push(intention);
        }
    }

    /// Takes out the first atomic intention whose state is `wanted`.
    #[inline]
    pub(in crate::agent) fn take_atomic(
        &mut self,
        wanted: fn(&IntentionState) -> bool,
    ) -> Option<Box<Intention>> {
        let fits = |slot: &u32| {
            self.intentions[*slot as usize].as_ref().is_some_and(|it| wanted(&it.state))
        };
        let at = self.atomic.iter().position(fits)?;
        self.intentions[self.atomic.remove(at) as usize].take()
    }

    /// A copy for `.clone`: all but the running intention, the mail and what waits on the outside.
    pub(crate) fn copy_without(&self, running: IntentionRef) -> Agent {
        let mut copy = self.clone();
        copy.mailbox.clear();
        copy.leave_auctions();
        copy.vacant.push(running.slot);
        let depends_on_others = |intention: &&Intention| matches!(&intention.state, IntentionState::Waiting(waiting) if waiting.needs_others());
        for intention in self.intentions().into_iter().filter(depends_on_others) {
            if let Some(mut intention) = copy.withdraw(intention.name.slot) {
                copy.stop_waiting(&mut intention);
                copy.vacant.push(intention.name.slot);
            }
        }
        copy
    }
}
