//! The world's unanswered actions and pending timers.

use std::time::Duration;

use im::OrdMap;

use crate::checkpoint::{Checked, Exporter, Importer, Stored, ensure, stored_enum, v2};
use crate::environment::{Action, ActionId, Round};
use crate::term::{Symbol, Term};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Alarm {
    Timer(Term),
    Deferred(ActionId),
}

/// A time, and a serial number that keeps simultaneous alarms in the order they were set.
type Slot = (Duration, u64);

#[derive(Clone, Default)]
pub(super) struct Agenda {
    /// Each action with its agent's wait id for it.
    open: OrdMap<ActionId, (Action, u64)>,
    by_wait: OrdMap<(Symbol, u64), ActionId>,
    alarms: OrdMap<Slot, Alarm>,
    slots: OrdMap<Alarm, Slot>,
    serial: u64,
}

impl Agenda {
    fn next_serial(&mut self) -> u64 {
        self.serial += 1;
        self.serial
    }

    pub(super) fn open(&mut self, agent: Symbol, wait_id: u64, term: Term) -> Action {
        let action = Action { id: ActionId(self.next_serial()), agent, term };
        self.open.insert(action.id, (action.clone(), wait_id));
        self.by_wait.insert((agent, wait_id), action.id);
        action
    }

    pub(super) fn wait_id(&self, id: ActionId) -> Option<u64> {
        self.open.get(&id).map(|(_, wait_id)| *wait_id)
    }

    /// False for an id that has not been issued yet.
    pub(super) fn has_reached(&self, id: ActionId) -> bool {
        (1..=self.serial).contains(&id.0)
    }

    pub(super) fn close(&mut self, id: ActionId) -> Option<(Action, u64)> {
        let (action, wait_id) = self.open.remove(&id)?;
        self.by_wait.remove(&(action.agent, wait_id));
        self.disarm(&Alarm::Deferred(id));
        Some((action, wait_id))
    }

    /// Closes the agent's open actions whose wait ids are in this range.
    pub(super) fn withdraw(&mut self, agent: Symbol, first: u64, last: u64) -> Vec<Action> {
        let range = self.by_wait.range((agent, first)..=(agent, last));
        let ids: Vec<ActionId> = range.map(|(_, id)| *id).collect();
        ids.into_iter().filter_map(|id| self.close(id)).map(|(action, _)| action).collect()
    }

    pub(super) fn arm(&mut self, alarm: Alarm, time: Duration) {
        if matches!(alarm, Alarm::Deferred(id) if !self.open.contains_key(&id)) {
            return;
        }
        self.disarm(&alarm);
        let slot = (time, self.next_serial());
        self.slots.insert(alarm.clone(), slot);
        self.alarms.insert(slot, alarm);
    }

    pub(super) fn disarm(&mut self, alarm: &Alarm) {
        if let Some(slot) = self.slots.remove(alarm) {
            self.alarms.remove(&slot);
        }
    }

    pub(super) fn next_alarm(&self) -> Option<Duration> {
        self.alarms.get_min().map(|((time, _), _)| *time)
    }

    /// Moves the alarms that are due into the round.
    pub(super) fn ring(&mut self, round: &mut Round) {
        while let Some(((time, _), alarm)) = self.alarms.get_min().cloned()
            && time <= round.now
        {
            self.disarm(&alarm);
            match alarm {
                Alarm::Timer(tag) => round.timers.push(tag),
                Alarm::Deferred(id) => {
                    round.deferred.extend(self.open.get(&id).map(|(action, _)| action.clone()));
                }
            }
        }
    }
}

impl Stored<v2::Agenda> for Agenda {
    fn to_stored(&self, to: &mut Exporter) -> v2::Agenda {
        v2::Agenda {
            open: to.export_all(self.open.values()),
            alarms: to.export(&self.alarms),
            serial: self.serial,
        }
    }

    fn from_stored(stored: &v2::Agenda, from: &Importer) -> Checked<Self> {
        let mut agenda = Agenda { serial: stored.serial, ..Agenda::default() };
        for open in &stored.open {
            let (action, wait_id): (Action, u64) = from.import(open)?;
            agenda.by_wait.insert((action.agent, wait_id), action.id);
            agenda.open.insert(action.id, (action, wait_id));
        }
        for set in &stored.alarms {
            let (slot, alarm): (Slot, Alarm) = from.import(set)?;
            let is_new = agenda.slots.insert(alarm.clone(), slot).is_none()
                && agenda.alarms.insert(slot, alarm).is_none();
            ensure(is_new, "a world has the same alarm twice")?;
        }
        Ok(agenda)
    }
}

stored_enum!(Alarm as WorldAlarm {
    Timer(tag) => Timer(tag),
    Deferred(id) => Deferred(id),
});
