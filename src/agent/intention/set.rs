//! An agent's intentions, and their scheduling queues.
//!
//! Invariant: between cycles, each intention is in exactly the queue that this table gives.
//!
//! | intention | queue |
//! |---|---|
//! | atomic, in any state, even suspended | `atomic` |
//! | suspended | none |
//! | `Ready` | `ready` |
//! | `Posted` or `Stepped` | the [`EventQueue`], as [`Event::Internal`] |
//! | `Waiting` or `AwaitingCondition` | none |
//!
//! A running intention is in no queue. Its slot is empty, but is not listed as vacant.

use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::{Intention, IntentionRef, IntentionState};
use crate::agent::events::{Event, EventQueue};
use crate::agent::queue::InlineQueue;
use crate::checkpoint::{Checked, Exporter, Importer, v2};
use crate::index::{Idx, index_type};

index_type! {
    /// A position in an [`IntentionSet`]. It is reused after its intention has ended.
    pub(crate) struct IntentionSlot;
}

#[derive(Clone, Default)]
pub(in crate::agent) struct IntentionSet {
    slots: SmallVec<[Option<Box<Intention>>; 2]>,
    vacant: ThinVec<IntentionSlot>,
    /// The intentions that can execute a step, in round-robin order.
    ready: InlineQueue<IntentionSlot>,
    /// The atomic intentions. While there is one, no other runs.
    atomic: ThinVec<IntentionSlot>,
}

impl IntentionSet {
    /// Every intention but the running one, by slot.
    pub(in crate::agent) fn iter(&self) -> impl DoubleEndedIterator<Item = &Intention> {
        self.slots.iter().flatten().map(|intention| &**intention)
    }

    pub(in crate::agent) fn ready_count(&self) -> usize {
        self.ready.len()
    }

    pub(in crate::agent) fn slot_count(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(in crate::agent) fn get(&self, slot: IntentionSlot) -> Option<&Intention> {
        self.slots.get(slot.index())?.as_deref()
    }

    /// The caller must not give the intention a state that belongs in another queue.
    #[inline]
    pub(in crate::agent) fn get_mut(&mut self, slot: IntentionSlot) -> Option<&mut Intention> {
        self.slots.get_mut(slot.index())?.as_deref_mut()
    }

    pub(in crate::agent) fn find(&self, name: IntentionRef) -> Option<&Intention> {
        self.get(name.slot).filter(|intention| intention.name == name)
    }

    #[inline]
    pub(in crate::agent) fn reuse_slot(&mut self) -> Option<IntentionSlot> {
        self.vacant.pop()
    }

    #[inline]
    pub(in crate::agent) fn add_slot(&mut self) -> IntentionSlot {
        self.slots.push(None);
        IntentionSlot::new(self.slots.len() - 1)
    }

    #[inline]
    pub(in crate::agent) fn vacate(&mut self, slot: IntentionSlot) {
        self.vacant.push(slot);
    }

    /// Takes an intention out of its slot, and leaves the queues as they are.
    #[inline(always)]
    pub(in crate::agent) fn take(&mut self, slot: IntentionSlot) -> Option<Box<Intention>> {
        self.slots[slot.index()].take()
    }

    /// Puts an intention in its slot, and leaves the queues as they are.
    #[inline(always)]
    pub(in crate::agent) fn put(&mut self, intention: Box<Intention>) {
        let slot = &mut self.slots[intention.name.slot.index()];
        debug_assert!(slot.is_none(), "two intentions share a slot");
        std::mem::forget(slot.replace(intention));
    }

    /// Takes an intention out of its slot, and out of any queue that it is in.
    pub(in crate::agent) fn withdraw(
        &mut self,
        slot: IntentionSlot,
        events: &mut EventQueue,
    ) -> Option<Box<Intention>> {
        let intention = self.slots.get_mut(slot.index())?.take()?;
        self.atomic.retain(|other| *other != slot);
        match intention.state {
            IntentionState::Ready => self.ready.retain(|other| *other != slot),
            IntentionState::Posted(_) | IntentionState::Stepped => {
                events.retain(|event| !event.is_of(slot));
            }
            IntentionState::Waiting(_) | IntentionState::AwaitingCondition => {}
        }
        Some(intention)
    }

    /// Puts an intention in its slot, and in the queue for its state.
    #[inline(always)]
    pub(in crate::agent) fn park(
        &mut self,
        intention: Box<Intention>,
        is_atomic: bool,
        events: &mut EventQueue,
    ) {
        let slot = intention.name.slot;
        match intention.state {
            _ if is_atomic => self.atomic.push(slot),
            _ if intention.suspended => {}
            IntentionState::Ready => self.ready.push_back(slot),
            IntentionState::Posted(_) | IntentionState::Stepped => {
                events.push(Event::Internal(slot))
            }
            IntentionState::Waiting(_) | IntentionState::AwaitingCondition => {}
        }
        self.put(intention);
    }

    #[inline(always)]
    pub(in crate::agent) fn has_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    #[inline(always)]
    pub(in crate::agent) fn has_atomic(&self) -> bool {
        !self.atomic.is_empty()
    }

    /// Takes the next intention to run out of its queue.
    #[inline(always)]
    pub(in crate::agent) fn pop_ready(&mut self) -> Option<IntentionSlot> {
        self.ready.pop_front()
    }

    pub(in crate::agent) fn atomic(&self) -> impl Iterator<Item = &Intention> {
        self.atomic.iter().filter_map(|slot| self.get(*slot))
    }

    #[inline(always)]
    fn position_of_atomic(&self, wanted: impl Fn(&IntentionState) -> bool) -> Option<usize> {
        let fits = |intention: &Intention| wanted(&intention.state) && !intention.suspended;
        self.atomic.iter().position(|slot| self.get(*slot).is_some_and(fits))
    }

    #[inline(always)]
    pub(in crate::agent) fn atomic_can_continue(&self) -> bool {
        self.position_of_atomic(|state| state.is_ready() || state.has_event()).is_some()
    }

    /// Takes the first atomic intention whose state is `wanted` out of its queue.
    #[inline(always)]
    pub(in crate::agent) fn pop_atomic(
        &mut self,
        wanted: impl Fn(&IntentionState) -> bool,
    ) -> Option<IntentionSlot> {
        match self.position_of_atomic(wanted)? {
            last if last + 1 == self.atomic.len() => self.atomic.pop(),
            position => Some(self.atomic.remove(position)),
        }
    }

    /// Panics unless the module's invariant holds. The check is quadratic, so it skips busy agents.
    pub(in crate::agent) fn assert_queues(&self, events: &EventQueue) {
        const MOST_CHECKED: usize = 8;
        if self.slots.len() > MOST_CHECKED || events.len() > MOST_CHECKED {
            return;
        }
        for Intention { name: IntentionRef { slot, .. }, state, suspended, .. } in self.iter() {
            let atomic = self.atomic.iter().filter(|other| *other == slot).count();
            let ready = self.ready.iter().filter(|other| *other == slot).count();
            let posted = events.iter().filter(|event| event.is_of(*slot)).count();
            let expected = match (suspended, atomic) {
                (true, 0) => (0, 0, 0),
                (_, 1..) => (1, 0, 0),
                (false, 0) => (0, state.is_ready().into(), state.has_event().into()),
            };
            assert_eq!((atomic, ready, posted), expected, "an intention is in the wrong queue");
        }
    }
}

impl IntentionSet {
    pub(in crate::agent) fn export(&self, into: &mut v2::Agent, to: &mut Exporter) {
        into.intentions =
            self.slots.iter().map(|slot| slot.as_ref().map(|it| it.export(to))).collect();
        into.vacant = to.export(&self.vacant);
        into.ready = to.export(&self.ready);
        into.atomic = to.export(&self.atomic);
    }

    pub(in crate::agent) fn import(stored: &v2::Agent, from: &Importer) -> Checked<IntentionSet> {
        let mut slots = SmallVec::with_capacity(stored.intentions.len());
        for (slot, intention) in (0..).map(IntentionSlot).zip(&stored.intentions) {
            let import = |intention| Intention::import(slot, intention, from).map(Box::new);
            slots.push(intention.as_ref().map(import).transpose()?);
        }
        Ok(IntentionSet {
            slots,
            vacant: from.import(&stored.vacant)?,
            ready: from.import(&stored.ready)?,
            atomic: from.import(&stored.atomic)?,
        })
    }
}
