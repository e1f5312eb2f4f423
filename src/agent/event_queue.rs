//! The events that wait for a plan.

use std::collections::VecDeque;

use super::IntentionSlot;
use crate::checkpoint::{Checked, Exporter, Importer, Stored, stored_enum, v2};
use crate::diagnostic::Place;
use crate::term::{Term, TriggerKind};

#[derive(Clone)]
pub(crate) enum Event {
    /// Starts a new intention. The literal is a stored term.
    External { kind: TriggerKind, literal: Term, place: Option<Place> },
    /// The intention in this slot has posted an event, or has changed a belief that has no plan.
    Internal(IntentionSlot),
}

impl Event {
    #[inline]
    pub(super) fn is_of(&self, slot: IntentionSlot) -> bool {
        matches!(self, Event::Internal(own) if *own == slot)
    }

    pub(crate) fn as_external(&self) -> Option<(TriggerKind, &Term, Option<Place>)> {
        match self {
            Event::External { kind, literal, place } => Some((*kind, literal, *place)),
            Event::Internal(_) => None,
        }
    }
}

/// Oldest first. Most agents have one event at a time, and it takes no heap if it is internal.
#[derive(Clone)]
pub(crate) struct EventQueue {
    /// The intention of the oldest event, or else [`IntentionSlot::NONE`].
    first: IntentionSlot,
    len: u32,
    others: Option<Box<Others>>,
}

#[derive(Clone, Default)]
struct Others {
    next: Option<Event>,
    /// Empty if `next` is `None`.
    #[expect(clippy::box_collection, reason = "it takes a quarter of the room while unused")]
    rest: Option<Box<VecDeque<Event>>>,
}

impl Default for EventQueue {
    fn default() -> EventQueue {
        EventQueue { first: IntentionSlot::NONE, len: 0, others: None }
    }
}

impl EventQueue {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn others(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.others.iter().flat_map(|it| it.next.iter().chain(it.rest.iter().flat_map(|it| &**it)))
    }

    /// Copies of the events.
    pub(super) fn iter(&self) -> impl Iterator<Item = Event> {
        self.first.some().map(Event::Internal).into_iter().chain(self.others().cloned())
    }

    /// The events that will start an intention, with their positions.
    pub(crate) fn external(
        &self,
    ) -> impl Iterator<Item = (usize, (TriggerKind, &Term, Option<Place>))> {
        let others = (usize::from(self.first.some().is_some())..).zip(self.others());
        others.filter_map(|(index, event)| Some((index, event.as_external()?)))
    }

    #[inline(always)]
    pub(super) fn push(&mut self, event: Event) {
        self.len += 1;
        match event {
            Event::Internal(slot) if self.len == 1 => self.first = slot,
            _ => match &mut **self.others.get_or_insert_default() {
                // Forgetting the `None` avoids the drop code for an event.
                Others { next: vacant @ None, .. } => std::mem::forget(vacant.replace(event)),
                Others { rest, .. } => rest.get_or_insert_default().push_back(event),
            },
        }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Event> {
        self.len = self.len.checked_sub(1)?;
        if let Some(slot) = std::mem::replace(&mut self.first, IntentionSlot::NONE).some() {
            return Some(Event::Internal(slot));
        }
        let Others { next, rest } = self.others.as_deref_mut()?;
        std::mem::replace(next, rest.as_mut().and_then(|rest| rest.pop_front()))
    }

    /// The event at this position, unless it is an internal one at the front.
    pub(super) fn get_mut(&mut self, index: usize) -> Option<&mut Event> {
        let index = index.checked_sub(usize::from(self.first.some().is_some()))?;
        let Others { next, rest } = self.others.as_deref_mut()?;
        if index == 0 { next.as_mut() } else { rest.as_mut()?.get_mut(index - 1) }
    }

    /// A caller that removes an internal event must also end or requeue its intention.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&Event) -> bool) {
        if self.first.some().is_some_and(|slot| !keep(&Event::Internal(slot))) {
            self.first = IntentionSlot::NONE;
        }
        self.len = self.first.some().is_some().into();
        let Some(Others { next, rest }) = self.others.as_deref_mut() else { return };
        next.take_if(|event| !keep(event));
        if let Some(rest) = rest {
            rest.retain(keep);
            *next = next.take().or_else(|| rest.pop_front());
            self.len += rest.len() as u32;
        }
        self.len += u32::from(next.is_some());
    }

    /// Moves the events from position `from` on to the front, the latest first.
    pub(crate) fn move_to_front(&mut self, from: usize) {
        let mut events = Vec::from_iter(std::iter::from_fn(|| self.pop()));
        events[from..].reverse();
        events.rotate_left(from);
        events.into_iter().for_each(|event| self.push(event));
    }

    /// Frees the heap memory of a queue that needs none.
    #[inline(always)]
    pub(super) fn shrink(&mut self) {
        self.others.take_if(|others| others.next.is_none());
    }
}

impl Stored<Vec<v2::Event>> for EventQueue {
    fn to_stored(&self, to: &mut Exporter) -> Vec<v2::Event> {
        self.iter().map(|event| to.export(&event)).collect()
    }

    fn from_stored(stored: &Vec<v2::Event>, from: &Importer) -> Checked<Self> {
        let mut queue = EventQueue::default();
        for event in stored {
            queue.push(from.import(event)?);
        }
        Ok(queue)
    }
}

stored_enum!(Event as Event {
    External { kind, literal, place } => External { kind, literal, place },
    Internal(slot) => Internal(slot),
});
