//! The slots that hold an agent's intentions, and the queues of those slots.
//!
//! Most agents have one intention at a time, so the first slot and the head of each queue are inline.

use std::collections::VecDeque;

use super::Intention;
use crate::index::{Idx, index_type};

index_type! {
    /// A position in an agent's set of intentions. It is reused after its intention has ended.
    pub(crate) struct IntentionSlot;
}

impl IntentionSlot {
    /// Stands for no slot where an `Option` would take too much room.
    pub(in crate::agent) const NONE: IntentionSlot = IntentionSlot(u32::MAX);

    #[inline(always)]
    pub(in crate::agent) fn some(self) -> Option<IntentionSlot> {
        (self != IntentionSlot::NONE).then_some(self)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Queue {
    /// The intentions that can execute a step, in round-robin order.
    Ready,
    /// The atomic intentions. While there is one, no other runs.
    Atomic,
    /// The slots that can be reused, the last to be vacated first.
    Vacant,
}

#[derive(Clone)]
pub(super) struct Slots {
    first: Option<Box<Intention>>,
    count: u32,
    /// By [`Queue`]. A queue with no head has no tail.
    heads: [IntentionSlot; 3],
    rest: Option<Box<Rest>>,
}

#[derive(Clone, Default)]
struct Rest {
    slots: Vec<Option<Box<Intention>>>,
    tails: [VecDeque<IntentionSlot>; 3],
}

impl Default for Slots {
    fn default() -> Slots {
        Slots { first: None, count: 0, heads: [IntentionSlot::NONE; 3], rest: None }
    }
}

impl Slots {
    pub(super) fn count(&self) -> usize {
        self.count as usize
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = Option<&Intention>> {
        let first = (self.count > 0).then_some(&self.first).into_iter();
        first.chain(self.rest.iter().flat_map(|rest| &rest.slots)).map(Option::as_deref)
    }

    pub(super) fn add(&mut self, intention: Option<Box<Intention>>) -> IntentionSlot {
        match self.count {
            0 => self.first = intention,
            _ => self.rest.get_or_insert_default().slots.push(intention),
        }
        self.count += 1;
        IntentionSlot(self.count - 1)
    }

    #[inline(always)]
    pub(super) fn get(&self, slot: IntentionSlot) -> Option<&Intention> {
        match slot.index() {
            0 => self.first.as_deref(),
            later => self.rest.as_ref()?.slots.get(later - 1)?.as_deref(),
        }
    }

    #[inline(always)]
    pub(super) fn get_mut(&mut self, slot: IntentionSlot) -> Option<&mut Option<Box<Intention>>> {
        match slot.index() {
            0 => Some(&mut self.first),
            later => self.rest.as_mut()?.slots.get_mut(later - 1),
        }
    }

    #[inline(always)]
    pub(super) fn head(&self, queue: Queue) -> Option<IntentionSlot> {
        self.heads[queue as usize].some()
    }

    fn tail(&self, queue: Queue) -> Option<&VecDeque<IntentionSlot>> {
        self.rest.as_ref().map(|rest| &rest.tails[queue as usize])
    }

    #[inline(always)]
    fn tail_mut(&mut self, queue: Queue) -> &mut VecDeque<IntentionSlot> {
        &mut self.rest.get_or_insert_default().tails[queue as usize]
    }

    pub(super) fn len(&self, queue: Queue) -> usize {
        usize::from(self.head(queue).is_some()) + self.tail(queue).map_or(0, VecDeque::len)
    }

    pub(super) fn queued(&self, queue: Queue) -> impl DoubleEndedIterator<Item = IntentionSlot> {
        self.head(queue).into_iter().chain(self.tail(queue).into_iter().flatten().copied())
    }

    #[inline(always)]
    pub(super) fn push_back(&mut self, queue: Queue, slot: IntentionSlot) {
        match self.head(queue) {
            None => self.heads[queue as usize] = slot,
            Some(_) => self.tail_mut(queue).push_back(slot),
        }
    }

    #[inline(always)]
    pub(super) fn push_front(&mut self, queue: Queue, slot: IntentionSlot) {
        if let Some(head) = std::mem::replace(&mut self.heads[queue as usize], slot).some() {
            self.tail_mut(queue).push_front(head);
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self, queue: Queue) -> Option<IntentionSlot> {
        let head = self.head(queue)?;
        let next = self.rest.as_mut().and_then(|rest| rest.tails[queue as usize].pop_front());
        self.heads[queue as usize] = next.unwrap_or(IntentionSlot::NONE);
        Some(head)
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, queue: Queue, slot: IntentionSlot) {
        if self.head(queue) == Some(slot) {
            self.pop(queue);
        } else if let Some(rest) = &mut self.rest {
            rest.tails[queue as usize].retain(|other| *other != slot);
        }
    }
}
