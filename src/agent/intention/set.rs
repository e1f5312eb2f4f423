//! An agent's intentions, and their scheduling queues.
//!
//! Invariant: between cycles, each intention is in exactly the queue that this table gives.
//!
//! | intention | queue |
//! |---|---|
//! | atomic, in any state, even suspended | `Atomic` |
//! | suspended | none |
//! | `Ready` | `Ready` |
//! | `Posted` or `Stepped` | the [`EventQueue`], as [`Event::Internal`] |
//! | `Waiting` or `AwaitingCondition` | none |
//!
//! A running intention is in no queue. Its slot is empty, but is not listed as vacant.

use super::slots::{Queue, Slots};
use super::{Intention, IntentionRef, IntentionSlot, IntentionState};
use crate::agent::event_queue::{Event, EventQueue};
use crate::checkpoint::{Checked, Exporter, Importer, v2};

#[derive(Clone, Default)]
pub(in crate::agent) struct IntentionSet(Slots);

impl IntentionSet {
    /// Every intention but the running one, by slot.
    pub(in crate::agent) fn iter(&self) -> impl DoubleEndedIterator<Item = &Intention> {
        self.0.iter().flatten()
    }

    pub(in crate::agent) fn ready_count(&self) -> usize {
        self.0.len(Queue::Ready)
    }

    pub(in crate::agent) fn slot_count(&self) -> usize {
        self.0.count()
    }

    #[inline]
    pub(in crate::agent) fn get(&self, slot: IntentionSlot) -> Option<&Intention> {
        self.0.get(slot)
    }

    /// The caller must not give the intention a state that belongs in another queue.
    #[inline]
    pub(in crate::agent) fn get_mut(&mut self, slot: IntentionSlot) -> Option<&mut Intention> {
        self.0.get_mut(slot)?.as_deref_mut()
    }

    pub(in crate::agent) fn find(&self, name: IntentionRef) -> Option<&Intention> {
        self.get(name.slot).filter(|intention| intention.name == name)
    }

    #[inline(always)]
    pub(in crate::agent) fn reuse_slot(&mut self) -> Option<IntentionSlot> {
        self.0.pop(Queue::Vacant)
    }

    #[inline]
    pub(in crate::agent) fn add_slot(&mut self) -> IntentionSlot {
        self.0.add(None)
    }

    #[inline(always)]
    pub(in crate::agent) fn vacate(&mut self, slot: IntentionSlot) {
        self.0.push_front(Queue::Vacant, slot);
    }

    /// Takes an intention out of its slot, and leaves the queues as they are.
    #[inline(always)]
    pub(in crate::agent) fn take(&mut self, slot: IntentionSlot) -> Option<Box<Intention>> {
        self.0.get_mut(slot)?.take()
    }

    /// Puts an intention in its slot, and leaves the queues as they are.
    #[inline(always)]
    pub(in crate::agent) fn put(&mut self, intention: Box<Intention>) {
        let slot = self.0.get_mut(intention.name.slot).expect("an intention has a slot");
        debug_assert!(slot.is_none(), "two intentions share a slot");
        std::mem::forget(slot.replace(intention));
    }

    /// Takes an intention out of its slot, and out of any queue that it is in.
    pub(in crate::agent) fn withdraw(
        &mut self,
        slot: IntentionSlot,
        events: &mut EventQueue,
    ) -> Option<Box<Intention>> {
        let intention = self.take(slot)?;
        self.0.remove(Queue::Atomic, slot);
        match intention.state {
            IntentionState::Ready => self.0.remove(Queue::Ready, slot),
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
            _ if is_atomic => self.0.push_back(Queue::Atomic, slot),
            _ if intention.suspended => {}
            IntentionState::Ready => self.0.push_back(Queue::Ready, slot),
            IntentionState::Posted(_) | IntentionState::Stepped => {
                events.push(Event::Internal(slot))
            }
            IntentionState::Waiting(_) | IntentionState::AwaitingCondition => {}
        }
        self.put(intention);
    }

    #[inline(always)]
    pub(in crate::agent) fn has_ready(&self) -> bool {
        self.0.head(Queue::Ready).is_some()
    }

    #[inline(always)]
    pub(in crate::agent) fn has_atomic(&self) -> bool {
        self.0.head(Queue::Atomic).is_some()
    }

    /// Takes the next intention to run out of its queue.
    #[inline(always)]
    pub(in crate::agent) fn pop_ready(&mut self) -> Option<IntentionSlot> {
        self.0.pop(Queue::Ready)
    }

    pub(in crate::agent) fn atomic(&self) -> impl Iterator<Item = &Intention> {
        self.0.queued(Queue::Atomic).filter_map(|slot| self.get(slot))
    }

    #[inline(always)]
    fn find_atomic(&self, wanted: impl Fn(&IntentionState) -> bool) -> Option<IntentionSlot> {
        let fits = |slot: &IntentionSlot| {
            self.get(*slot).is_some_and(|it| wanted(&it.state) && !it.suspended)
        };
        let head = self.0.head(Queue::Atomic)?;
        match fits(&head) {
            true => Some(head),
            false if self.slot_count() == 1 => None,
            false => self.0.queued(Queue::Atomic).skip(1).find(fits),
        }
    }

    #[inline(always)]
    pub(in crate::agent) fn atomic_can_continue(&self) -> bool {
        self.find_atomic(|state| state.is_ready() || state.has_event()).is_some()
    }

    /// Takes the first atomic intention whose state is `wanted` out of its queue.
    #[inline(always)]
    pub(in crate::agent) fn pop_atomic(
        &mut self,
        wanted: impl Fn(&IntentionState) -> bool,
    ) -> Option<IntentionSlot> {
        self.find_atomic(wanted).inspect(|slot| self.0.remove(Queue::Atomic, *slot))
    }

    /// Panics unless the module's invariant holds. The check is quadratic, so it skips busy agents.
    pub(in crate::agent) fn assert_queues(&self, events: &EventQueue) {
        const MOST_CHECKED: usize = 8;
        if self.slot_count() > MOST_CHECKED || events.len() > MOST_CHECKED {
            return;
        }
        for Intention { name: IntentionRef { slot, .. }, state, suspended, .. } in self.iter() {
            let atomic = self.0.queued(Queue::Atomic).filter(|other| other == slot).count();
            let ready = self.0.queued(Queue::Ready).filter(|other| other == slot).count();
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
        into.intentions = self.0.iter().map(|slot| slot.map(|it| it.export(to))).collect();
        into.vacant = self.0.queued(Queue::Vacant).rev().map(|slot| slot.0).collect();
        into.ready = self.0.queued(Queue::Ready).map(|slot| slot.0).collect();
        into.atomic = self.0.queued(Queue::Atomic).map(|slot| slot.0).collect();
    }

    pub(in crate::agent) fn import(stored: &v2::Agent, from: &Importer) -> Checked<IntentionSet> {
        let mut slots = Slots::default();
        for (slot, intention) in (0..).map(IntentionSlot).zip(&stored.intentions) {
            let import = |intention| Intention::import(slot, intention, from).map(Box::new);
            slots.add(intention.as_ref().map(import).transpose()?);
        }
        stored.vacant.iter().for_each(|slot| slots.push_front(Queue::Vacant, IntentionSlot(*slot)));
        stored.ready.iter().for_each(|slot| slots.push_back(Queue::Ready, IntentionSlot(*slot)));
        stored.atomic.iter().for_each(|slot| slots.push_back(Queue::Atomic, IntentionSlot(*slot)));
        Ok(IntentionSet(slots))
    }
}
