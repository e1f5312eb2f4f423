//! What an intention can wait for, and the timers that end waits.

pub(super) mod conditions;

use serde::{Deserialize, Serialize};
use triomphe::Arc;

use super::action::QueryContext;
use super::observe::trace::{TraceEvent, observe};
use super::{Agent, Call, CycleContext, Intention, IntentionRef, IntentionState, Running};
use crate::diagnostic::Place;
use crate::logic::{Fault, Rule};
use crate::term::{Term, TriggerKind};

/// Names one wait of one intention, so that a late answer cannot end a later wait.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) struct WaitId {
    pub slot: u32,
    pub serial: u32,
}

/// The time, then the order of setting.
pub(in crate::agent) type TimerKey = (u64, u32);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Timer {
    Timeout(WaitId),
    /// A `hard_deadline`. The intentions that run under it hold its key.
    Deadline,
    /// The end of the time for bids on the decision with this id.
    Decision(u32),
    /// An event scheduled by `.at`.
    Post(TriggerKind, Term, Option<Place>),
}

/// Terms in it are run-time terms of the waiting intention.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Wait {
    Time,
    Event(TriggerKind, Term),
    Condition(Term, #[serde(with = "crate::sharing")] Arc<Rule>),
    /// The reply to an ask, or with `replies` those of a list of agents.
    Reply {
        answer: Term,
        missing: usize,
        replies: Option<Vec<Term>>,
    },
    /// An environment action, which the result is unified with.
    Action(Term),
    /// A group decision: its id, and the result's pattern.
    Decision(u32, Term),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Waiting {
    pub wait: Wait,
    pub wait_id: WaitId,
    pub since: u64,
    /// The last argument of `.wait/3`, which takes the milliseconds waited.
    pub elapsed: Option<Term>,
    timer: Option<TimerKey>,
}

/// A delay in milliseconds as the clock's microseconds. A negative one is none.
pub(crate) fn microseconds(milliseconds: f64) -> u64 {
    (milliseconds * 1000.0).round() as u64
}

impl Waiting {
    pub(in crate::agent) fn needs_others(&self) -> bool {
        matches!(self.wait, Wait::Reply { .. } | Wait::Action(_) | Wait::Decision(..))
    }

    fn watches(&self) -> bool {
        matches!(self.wait, Wait::Event(..) | Wait::Condition(..))
    }

    pub(crate) fn until(&self) -> Option<u64> {
        self.timer.map(|(time, _)| time)
    }

    /// A word for what is awaited.
    pub(crate) fn reason(&self) -> &'static str {
        match self.wait {
            Wait::Time | Wait::Event(..) | Wait::Condition(..) => "wait",
            Wait::Reply { .. } => "ask",
            Wait::Action(_) => "action",
            Wait::Decision(..) => "decision",
        }
    }
}

impl Call<'_, '_> {
    /// Makes the running intention wait once this action has answered, for `timeout` at most.
    pub(crate) fn wait(&mut self, wait: Wait, timeout: Option<u64>) -> Result<&mut Waiting, Fault> {
        if !self.is_whole_step() {
            let message = format!("`{}` cannot wait inside a query", self.name);
            return Err(Fault::internal_action(message).with_help("make it a step of its own"));
        }
        let waiting = self.agent.begin_wait(self.running.intention, wait, timeout, self.cx);
        Ok(self.cx.outbox.waiting.insert(waiting))
    }

    /// Compiles a run-time formula for [`Wait::Condition`].
    pub(crate) fn condition(&mut self, formula: &Term) -> Wait {
        let rule = self.bindings.prepare_rule(formula.clone(), &self.agent.library.functions);
        Wait::Condition(formula.clone(), Arc::new(rule))
    }
}

impl Agent {
    pub(crate) fn set_timer(&mut self, time: u64, timer: Timer) -> TimerKey {
        let key = (time, self.next_serial());
        self.cold_mut().timers.insert(key, timer);
        key
    }

    pub(crate) fn cancel_timer(&mut self, key: TimerKey) {
        self.cold_mut().timers.remove(&key);
    }

    /// Cancels the events that `.at` has scheduled.
    pub(crate) fn cancel_scheduled_events(&mut self) {
        self.cold_mut().timers.retain(|_, timer| !matches!(timer, Timer::Post(..)));
    }

    #[inline]
    pub(crate) fn next_timer(&self) -> Option<u64> {
        self.cold()?.timers.first_key_value().map(|((time, _), _)| *time)
    }

    #[inline]
    pub(in crate::agent) fn fire_timers(&mut self, cx: &mut CycleContext) {
        while self.next_timer().is_some_and(|time| time <= cx.now) {
            match self.cold_mut().timers.pop_first() {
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

    fn miss_deadline(&mut self, key: TimerKey, cx: &mut CycleContext) {
        let late = self.intentions().into_iter().find_map(|intention| {
            let (frame, _) =
                intention.cold.as_ref()?.deadlines.iter().find(|(_, timer)| *timer == key)?;
            Some((intention.name.slot, *frame as usize))
        });
        if let Some((slot, frame)) = late {
            self.fail_goal(
                slot,
                frame,
                Fault::new("deadline_reached", "the goal was still running at its deadline"),
                cx,
            );
        }
    }

    pub(in crate::agent) fn begin_wait(
        &mut self,
        intention: IntentionRef,
        wait: Wait,
        timeout: Option<u64>,
        cx: &CycleContext,
    ) -> Box<Waiting> {
        let wait_id = WaitId { slot: intention.slot, serial: self.next_serial() };
        let timer = timeout
            .map(|delay| self.set_timer(cx.now.saturating_add(delay), Timer::Timeout(wait_id)));
        Box::new(Waiting { wait, wait_id, since: cx.now, elapsed: None, timer })
    }

    pub(in crate::agent) fn wait(
        &mut self,
        mut intention: Box<Intention>,
        waiting: Box<Waiting>,
        cx: &mut CycleContext,
    ) {
        if let Wait::Condition(_, rule) = &waiting.wait {
            let running = Running::new(intention.name, &intention.frames);
            let outcome = intention.machine.first(
                &rule.body,
                0,
                &mut QueryContext { agent: self, cx, running },
            );
            if !matches!(outcome, Ok(false)) {
                intention.state = IntentionState::Waiting(waiting);
                let elapsed = self.stop_waiting(&mut intention).and_then(|waiting| waiting.elapsed);
                let bindings = &mut intention.machine.bindings;
                return match outcome.and_then(|_| {
                    elapsed.map_or(Ok(true), |time| bindings.try_unify(&time, &0.into()))
                }) {
                    Ok(_) => self.proceed(intention, cx),
                    Err(fault) => self.fail_step(intention, fault, cx),
                };
            }
        }
        if waiting.watches() {
            self.cold_mut().watchers.add(&waiting);
        }
        self.raise_goal_states(&intention, 0, &["waiting"], Some(waiting.reason()));
        self.conditions_dirty = true;
        intention.state = IntentionState::Waiting(waiting);
        self.park(intention);
    }

    /// Unhooks the wait of an intention that is out of the table, if it has one.
    pub(in crate::agent) fn stop_waiting(
        &mut self,
        intention: &mut Intention,
    ) -> Option<Box<Waiting>> {
        let waiting = match std::mem::replace(&mut intention.state, IntentionState::Stepped) {
            IntentionState::Waiting(waiting) => waiting,
            other => {
                intention.state = other;
                return None;
            }
        };
        if let Some(timer) = waiting.timer {
            self.cancel_timer(timer);
        }
        if let Wait::Decision(id, _) = waiting.wait {
            self.cancel_decision(id);
        }
        if waiting.watches() {
            self.cold_mut().watchers.remove(waiting.wait_id);
        }
        Some(waiting)
    }

    /// The wait that a ticket names, unless it is over.
    pub(crate) fn waiting_mut(&mut self, wait_id: WaitId) -> Option<&mut Waiting> {
        match &mut self.intentions.get_mut(wait_id.slot as usize)?.as_mut()?.state {
            IntentionState::Waiting(waiting) if waiting.wait_id == wait_id => Some(waiting),
            _ => None,
        }
    }

    /// Where the step is that waits under a ticket.
    pub(crate) fn place_of(&self, wait_id: WaitId) -> Option<Place> {
        self.intentions.get(wait_id.slot as usize)?.as_ref()?.frames.last()?.place()
    }

    /// Ends a wait. A stored result is unified with what the intention awaited; a fault fails its step.
    pub(crate) fn complete(
        &mut self,
        wait_id: WaitId,
        result: Result<Option<Term>, Fault>,
        cx: &mut CycleContext,
    ) {
        let Some(mut intention) =
            self.waiting_mut(wait_id).is_some().then(|| self.withdraw(wait_id.slot)).flatten()
        else {
            return;
        };
        let Some(waiting) = self.stop_waiting(&mut intention) else { return };
        let bindings = &mut intention.machine.bindings;
        let outcome = result.and_then(|result| {
            let (pattern, value, error) = match (&waiting.wait, &waiting.elapsed, result) {
                (Wait::Reply { answer, .. }, _, Some(reply)) => (answer, reply, "ask_failed"),
                (Wait::Action(action), _, Some(result)) => (action, result, "action_failed"),
                (Wait::Decision(_, pattern), _, Some(result)) => (pattern, result, "ia_failed"),
                (_, Some(elapsed), _) => {
                    (elapsed, Term::Number(((cx.now - waiting.since) / 1000) as f64), "ia_failed")
                }
                _ => return Ok(()),
            };
            let value = bindings.import(&value);
            match bindings.try_unify(pattern, &value)? {
                true => Ok(()),
                false => Err(Fault::new(
                    error,
                    format!("the answer `{}` does not match `{}`", value.brief(), pattern.brief()),
                )),
            }
        });
        self.conditions_dirty = true;
        match outcome {
            Ok(()) if intention.suspended => self.park(intention),
            Ok(()) => {
                self.raise_goal_states(&intention, 0, &["executing"], None);
                self.proceed(intention, cx);
            }
            Err(fault) => self.fail_step(intention, fault, cx),
        }
    }

    fn time_out(&mut self, wait_id: WaitId, cx: &mut CycleContext) {
        let Some(waiting) = self.waiting_mut(wait_id) else { return };
        let result = match &mut waiting.wait {
            Wait::Time => Ok(None),
            Wait::Reply { replies, .. } => Ok(Some(
                replies
                    .take()
                    .map_or(Term::Atom(crate::term::sym::TIMEOUT), super::message::gather),
            )),
            _ if waiting.elapsed.is_some() => Ok(None),
            _ => Err(Fault::new("wait_timeout", "the wait timed out")),
        };
        self.complete(wait_id, result, cx);
    }

    /// Marks the waits that a stored event satisfies. They end when conditions are next tested.
    pub(in crate::agent) fn wake_for_event(&mut self, kind: TriggerKind, literal: &Term) {
        let Some(cold) = &mut self.cold else { return };
        for wait_id in cold.watchers.of_event(kind, literal.predicate()) {
            let Some(intention) = &mut self.intentions[wait_id.slot as usize] else { continue };
            let IntentionState::Waiting(waiting) = &mut intention.state else { continue };
            let Wait::Event(_, pattern) = &waiting.wait else { continue };
            let bindings = &mut intention.machine.bindings;
            let mark = bindings.mark();
            let event = bindings.import(literal);
            if matches!(bindings.unify(pattern, 0, &event, 0), Ok(true)) {
                waiting.wait = Wait::Condition(Term::TRUE, Arc::default());
                cold.watchers.remove(wait_id);
                cold.watchers.add(waiting);
            } else {
                bindings.undo(mark);
            }
        }
    }

    #[inline]
    pub(in crate::agent) fn has_conditions(&self) -> bool {
        self.cold().is_some_and(|cold| !cold.watchers.is_empty() || cold.has_scopes)
    }

    #[inline(always)]
    pub(in crate::agent) fn retest_conditions(&mut self, cx: &mut CycleContext) {
        if std::mem::take(&mut self.conditions_dirty) && self.has_conditions() {
            self.test_each_condition(cx);
        }
    }

    fn test_each_condition(&mut self, cx: &mut CycleContext) {
        let Some(cold) = &mut self.cold else { return };
        // A collection changes in place, where no table of beliefs shows it.
        let all = !cold.collections.is_empty();
        for WaitId { slot, .. } in cold.watchers.due(&self.beliefs, all) {
            let Some(mut intention) = self.intentions[slot as usize].take() else { continue };
            let Intention { name, frames, machine, state, .. } = &mut *intention;
            let mut outcome = None;
            if let IntentionState::Waiting(waiting) = state
                && let Wait::Condition(_, rule) = &waiting.wait
            {
                let running = Running::new(*name, frames);
                outcome = Some((
                    waiting.wait_id,
                    machine.first(&rule.body, 0, &mut QueryContext { agent: self, cx, running }),
                ));
            }
            self.intentions[slot as usize] = Some(intention);
            if let Some((wait_id, outcome @ (Ok(true) | Err(_)))) = outcome {
                self.complete(wait_id, outcome.map(|_| None), cx);
            }
        }
        if self.has_scopes() {
            self.test_goal_conditions(cx);
        }
        self.apply_interventions(cx);
    }
}
