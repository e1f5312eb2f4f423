//! Raising events: new goals, belief changes and goal state changes.

use super::goal_states::GoalState;
use super::observe::trace::{Route, TraceEvent, observe};
use super::queue::InlineQueue;
use super::{Agent, IntentionSlot};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, stored_enum, v2};
use crate::diagnostic::Place;
use crate::logic::{Base, Bindings, End, Fault};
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
}

/// The events that wait for a plan, oldest first.
#[derive(Clone, Default)]
pub(crate) struct EventQueue(InlineQueue<Event>);

impl EventQueue {
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &Event> {
        self.0.iter()
    }

    #[inline(always)]
    pub(super) fn push(&mut self, event: Event) {
        self.0.push_back(event);
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Event> {
        self.0.pop_front()
    }

    pub(super) fn get_mut(&mut self, index: usize) -> Option<&mut Event> {
        self.0.get_mut(index)
    }

    /// A caller that removes an internal event must also end or requeue its intention.
    pub(crate) fn retain(&mut self, keep: impl FnMut(&Event) -> bool) {
        self.0.retain(keep);
    }

    /// Moves the events from position `from` on to the front, the latest first.
    pub(crate) fn move_to_front(&mut self, from: usize) {
        self.0.rearrange(|events| {
            events.make_contiguous()[from..].reverse();
            events.rotate_left(from);
        });
    }
}

impl Agent {
    /// Queues an event that will start a new intention.
    #[inline]
    pub(crate) fn post(&mut self, kind: TriggerKind, literal: Term, place: Option<Place>) {
        self.announce(kind, &literal, None);
        let matters = kind.is_goal()
            || self.has_scopes()
            || literal.predicate().is_some_and(|key| self.library.has_relevant(kind, &key));
        let route = if matters { Route::Queue } else { Route::Nowhere };
        observe(self.name, || TraceEvent::Raised { kind, literal: literal.clone(), route });
        if matters {
            self.events.push(Event::External { kind, literal, place });
        }
    }

    /// Adds a stored literal that already has its source, and raises the event if anything is new.
    #[inline]
    pub(crate) fn add_belief(&mut self, literal: Term, end: End) {
        if let Some(new) = self.add_traced(literal, end) {
            self.post(TriggerKind::Added, new, None);
        }
    }

    /// Removes a stored literal's annotations from the first matching belief, and raises the event.
    pub(crate) fn remove_belief(&mut self, literal: &Term) -> Result<(), Fault> {
        let mut bindings = Bindings::default();
        bindings.allocate(literal.slot_count());
        if let Some(removed) = self.beliefs.remove(literal, &mut bindings)? {
            self.post(TriggerKind::Removed, removed, None);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn has_scopes(&self) -> bool {
        self.cold().is_some_and(|cold| cold.has_scopes)
    }

    /// Notifies the intentions that wait for this event. If `bindings` is given, the literal is a
    /// run-time term in those bindings.
    #[inline(always)]
    pub(super) fn announce(
        &mut self,
        kind: TriggerKind,
        literal: &Term,
        bindings: Option<&Bindings>,
    ) {
        self.conditions_dirty = true;
        if self.cold.is_some() || self.library.watches_goals() {
            self.announce_to_watchers(kind, literal, bindings);
        }
    }

    #[inline(never)]
    fn announce_to_watchers(
        &mut self,
        kind: TriggerKind,
        literal: &Term,
        bindings: Option<&Bindings>,
    ) {
        let watched = self.cold().is_some_and(|cold| cold.waits.has_watchers());
        if !watched && !self.library.watches_goals() {
            return;
        }
        let stored = bindings.map_or_else(
            || literal.clone(),
            |bindings| bindings.view(literal, Base::ZERO).renumbered(),
        );
        if kind == TriggerKind::Goal {
            self.raise_goal_state(kind, &stored, &GoalState::Pending);
        }
        self.wake_for_event(kind, &stored);
    }
}

impl Stored<Vec<v2::Event>> for EventQueue {
    fn to_stored(&self, to: &mut Exporter) -> Vec<v2::Event> {
        to.export(&self.0)
    }

    fn from_stored(stored: &Vec<v2::Event>, from: &Importer) -> Checked<Self> {
        from.import(stored).map(EventQueue)
    }
}

stored_enum!(Event as Event {
    External { kind, literal, place } => External { kind, literal, place },
    Internal(slot) => Internal(slot),
});
