//! What an intention can wait for, and how a wait begins and ends.

mod conditions;
mod store;
mod timers;
mod watchers;

use std::collections::BTreeMap;

use triomphe::Arc;

use super::action::QueryContext;
use super::goal_states::GoalState;
use super::{
    Agent, Call, CycleContext, Intention, IntentionRef, IntentionSlot, IntentionState, Running,
};
use crate::diagnostic::Place;
use crate::logic::{Base, Bindings, Fault, Rule};
use crate::term::{Term, TriggerKind};

pub(in crate::agent) use timers::TimerKey;
pub(crate) use timers::{Timer, microseconds};

/// What can end an agent's waits.
#[derive(Clone, Default)]
pub(super) struct Waits {
    timers: BTreeMap<TimerKey, Timer>,
    watchers: watchers::Watchers,
}

impl Waits {
    /// Whether an intention waits for an event or a condition.
    #[inline]
    pub(super) fn has_watchers(&self) -> bool {
        !self.watchers.is_empty()
    }
}

/// The answer to an action: a term to unify it with, if any, or why it failed.
pub(super) type Feedback = Result<Option<Term>, Fault>;

/// Identifies one wait of one intention, so that a late answer cannot end a later wait.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct WaitId {
    pub slot: IntentionSlot,
    pub serial: u32,
}

/// Terms in it are run-time terms of the waiting intention.
#[derive(Clone)]
pub(crate) enum Wait {
    Time,
    Event(TriggerKind, Term),
    Condition(Term, Arc<Rule>),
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

#[derive(Clone)]
pub(crate) struct Waiting {
    pub wait: Wait,
    pub wait_id: WaitId,
    pub since: u64,
    /// The last argument of `.wait/3`, which is unified with the milliseconds waited.
    pub elapsed: Option<Term>,
    timer: Option<TimerKey>,
}

impl Waiting {
    pub(super) fn needs_others(&self) -> bool {
        matches!(self.wait, Wait::Reply { .. } | Wait::Action(_) | Wait::Decision(..))
    }

    fn watches(&self) -> bool {
        matches!(self.wait, Wait::Event(..) | Wait::Condition(..))
    }

    pub(crate) fn until(&self) -> Option<u64> {
        self.timer.map(|(time, _)| time)
    }

    /// The wait as programs see it, in a term of its intention: `wait(Id)[Awaited]` for a `.wait`.
    pub(crate) fn description(&self, intention: IntentionRef, bindings: &Bindings) -> Term {
        let awaited = match &self.wait {
            Wait::Time => {
                let delay = self.until().unwrap_or(self.since) - self.since;
                Term::compound("time", [Term::Number(delay as f64 / 1000.0)])
            }
            Wait::Event(_, term) | Wait::Condition(term, _) => bindings.view(term, Base::ZERO),
            Wait::Action(_) => return Term::atom("act"),
            _ => return Term::atom(self.reason()),
        };
        Term::compound("wait", [Term::Number(intention.id.into())]).annotated(awaited)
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
    /// Makes the running intention wait after this action returns, for at most `timeout`.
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
    pub(super) fn begin_wait(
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

    pub(super) fn wait(
        &mut self,
        mut intention: Box<Intention>,
        waiting: Box<Waiting>,
        cx: &mut CycleContext,
    ) {
        if let Wait::Condition(_, rule) = &waiting.wait {
            let running = Running::new(intention.name, &intention.frames);
            let outcome = intention.machine.first(
                &rule.body,
                Base::ZERO,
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
            self.cold_mut().waits.watchers.add(&waiting);
        }
        self.conditions_dirty = true;
        intention.state = IntentionState::Waiting(waiting);
        self.raise_progress(&intention, Intention::goal_state);
        self.park(intention);
    }

    /// Unregisters the wait, if any, of an intention that is out of the set.
    pub(super) fn stop_waiting(&mut self, intention: &mut Intention) -> Option<Box<Waiting>> {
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
            self.cold_mut().waits.watchers.remove(&waiting);
        }
        Some(waiting)
    }

    /// The wait with this id, unless it has ended.
    pub(crate) fn waiting_mut(&mut self, wait_id: WaitId) -> Option<&mut Waiting> {
        match &mut self.intentions.get_mut(wait_id.slot)?.state {
            IntentionState::Waiting(waiting) if waiting.wait_id == wait_id => Some(waiting),
            _ => None,
        }
    }

    /// The location of the step that waits with this id.
    pub(crate) fn place_of(&self, wait_id: WaitId) -> Option<Place> {
        self.intentions.get(wait_id.slot)?.frames.last()?.place()
    }

    /// Like [`Agent::complete`], but only after the next cycle has taken its event, as in Jason. So
    /// the plan for a percept that an action brings starts before the intention that acted goes on.
    pub(crate) fn complete_after_event(&mut self, wait_id: WaitId, result: Feedback) {
        self.cold_mut().feedback.push((wait_id, result));
    }

    #[inline(never)]
    pub(super) fn take_feedback(&mut self, cx: &mut CycleContext) {
        for (wait_id, result) in std::mem::take(&mut self.cold_mut().feedback) {
            self.complete(wait_id, result, cx);
            self.apply_interventions(cx);
        }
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
            let value = if value.is_ground() { value } else { bindings.import(&value) };
            match bindings.try_unify(pattern, &value)? {
                true => {
                    cx.outbox.spare_nodes.recycle(value);
                    Ok(())
                }
                false => Err(Fault::new(
                    error,
                    format!("the answer `{}` does not match `{}`", value.brief(), pattern.brief()),
                )),
            }
        });
        self.conditions_dirty = true;
        let watches = waiting.watches();
        if let Wait::Reply { answer, .. } = waiting.wait {
            cx.outbox.spare_nodes.recycle(answer);
        }
        match outcome {
            Ok(()) if intention.suspended => {
                self.raise_progress(&intention, |_| GoalState::Suspended);
                self.park(intention)
            }
            Ok(()) => self.proceed_after_pause(intention, watches, cx),
            Err(fault) => self.fail_step(intention, fault, cx),
        }
    }
}
