//! Raising events: new goals, belief changes and goal state changes.

use super::goal_states::GoalState;
use super::observe::trace::{Route, TraceEvent, observe};
use super::{Agent, Event};
use crate::diagnostic::Place;
use crate::logic::{Base, Bindings, End, Fault};
use crate::term::{Term, TriggerKind};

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
