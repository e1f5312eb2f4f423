//! An agent's timers, on the run's clock.

use super::{Wait, WaitId};
use crate::agent::message::gather;
use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::{Agent, CycleContext};
use crate::diagnostic::Place;
use crate::logic::Fault;
use crate::term::{Term, TriggerKind, sym};

/// The due time, then the order in which the timers were set.
pub(in crate::agent) type TimerKey = (u64, u32);

#[derive(Clone)]
pub(crate) enum Timer {
    Timeout(WaitId),
    /// A `hard_deadline`. The intentions that run under it hold its key.
    Deadline,
    /// The bidding timeout of the decision with this id.
    Decision(u32),
    /// An event scheduled by `.at`.
    Post(TriggerKind, Term, Option<Place>),
}

/// Converts a delay from milliseconds to microseconds. A negative delay becomes 0.
pub(crate) fn microseconds(milliseconds: f64) -> u64 {
    (milliseconds * 1000.0).round() as u64
}

impl Agent {
    pub(crate) fn set_timer(&mut self, time: u64, timer: Timer) -> TimerKey {
        let key = (time, self.next_serial());
        self.cold_mut().waits.timers.insert(key, timer);
        key
    }

    pub(crate) fn cancel_timer(&mut self, key: TimerKey) {
        self.cold_mut().waits.timers.remove(&key);
    }

    /// Cancels the events that `.at` has scheduled.
    pub(crate) fn cancel_scheduled_events(&mut self) {
        self.cold_mut().waits.timers.retain(|_, timer| !matches!(timer, Timer::Post(..)));
    }

    #[inline(always)]
    pub(crate) fn next_timer(&self) -> Option<u64> {
        let timers =
            self.cold().map(|cold| &cold.waits.timers).filter(|timers| !timers.is_empty())?;
        timers.first_key_value().map(|((time, _), _)| *time)
    }

    #[inline]
    pub(in crate::agent) fn fire_timers(&mut self, cx: &mut CycleContext) {
        while self.next_timer().is_some_and(|time| time <= cx.now) {
            match self.cold_mut().waits.timers.pop_first() {
                Some((_, Timer::Timeout(wait_id))) => self.time_out(wait_id, cx),
                Some((_, Timer::Post(kind, literal, place))) => {
                    observe(self.name, || TraceEvent::Due(place));
                    self.post(kind, literal, place);
                }
                Some((_, Timer::Decision(id))) => {
                    self.close_decision(id, cx);
                    self.apply_interventions(cx);
                }
                Some((key, Timer::Deadline)) => self.miss_deadline(key, cx),
                None => {}
            }
        }
    }

    fn time_out(&mut self, wait_id: WaitId, cx: &mut CycleContext) {
        let Some(waiting) = self.waiting_mut(wait_id) else { return };
        let result = match &mut waiting.wait {
            Wait::Time => Ok(None),
            Wait::Reply { replies, .. } => {
                Ok(Some(replies.take().map_or(Term::Atom(sym::TIMEOUT), gather)))
            }
            _ if waiting.elapsed.is_some() => Ok(None),
            _ => Err(Fault::new("wait_timeout", "the wait timed out")),
        };
        self.complete(wait_id, result, cx);
    }
}
