//! Scheduling of actions. An agent does one at a time, independently or in lock-step with the
//! others.

use std::time::Duration;

use im::{OrdMap, OrdSet};

use super::Settings;
use crate::environment::{Action, Audience, Context, Round};
use crate::{Symbol, Term};

/// How long a step waits for an agent that neither acts nor becomes idle.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    /// Nobody has asked to act.
    Quiet,
    /// Some agents have asked to act, and the step waits for the rest.
    Gathering,
    Stepping,
}

#[derive(Clone)]
pub(super) struct Turns {
    pub action_time: Duration,
    /// `None` unless in lock-step.
    pub phase: Option<Phase>,
    pub steps: usize,
    pub queues: OrdMap<Symbol, Vec<Action>>,
    /// The agents whose first queued action has not begun.
    pub ready: OrdSet<Symbol>,
}

impl Turns {
    pub(super) fn new(settings: &Settings) -> Turns {
        Turns {
            action_time: Duration::from_millis(settings.action_time.into()),
            phase: settings.lock_step.then_some(Phase::Quiet),
            steps: 0,
            queues: OrdMap::new(),
            ready: OrdSet::new(),
        }
    }

    pub(super) fn action_time(&self) -> Duration {
        self.action_time
    }

    pub(super) fn show_step(&self, context: &mut Context) {
        if self.phase.is_some() {
            context.set_percept(Audience::All, Term::compound("step", [self.steps.into()]));
        }
    }

    pub(super) fn enqueue(&mut self, action: Action) {
        let queue = self.queues.entry(action.agent).or_default();
        if queue.is_empty() {
            self.ready.insert(action.agent);
        }
        queue.push(action);
    }

    fn dequeue(&mut self, action: &Action) {
        let Some(mut queue) = self.queues.remove(&action.agent) else { return };
        if queue[0].id == action.id {
            self.ready.insert(action.agent);
        }
        queue.retain(|queued| queued.id != action.id);
        match queue.is_empty() {
            true => drop(self.ready.remove(&action.agent)),
            false => drop(self.queues.insert(action.agent, queue)),
        }
    }

    /// The actions that take effect now.
    pub(super) fn finish(&mut self, round: &Round, context: &mut Context) -> Vec<Action> {
        round.cancelled.iter().chain(&round.deferred).for_each(|action| self.dequeue(action));
        if self.phase == Some(Phase::Stepping) && !round.timers.is_empty() {
            self.phase = Some(Phase::Quiet);
            self.steps += 1;
            self.show_step(context);
        }
        round.deferred.clone()
    }

    /// Begins the actions that can begin, given how many bodies there are.
    pub(super) fn begin(&mut self, round: &Round, bodies: usize, context: &mut Context) {
        let alarm = || Term::atom("step");
        if let Some(phase) = self.phase {
            let waited = phase == Phase::Gathering && (round.idle || !round.timers.is_empty());
            if phase == Phase::Stepping || (phase == Phase::Quiet && self.ready.is_empty()) {
                return;
            }
            if self.ready.len() < bodies && !waited {
                if phase == Phase::Quiet {
                    self.phase = Some(Phase::Gathering);
                    context.set_timer(PATIENCE, alarm());
                    context.wake_when_idle();
                }
                return;
            }
            self.phase = Some(Phase::Stepping);
            context.set_timer(self.action_time, alarm());
        }
        for agent in std::mem::take(&mut self.ready) {
            context.defer(&self.queues[&agent][0], self.action_time);
        }
    }
}
