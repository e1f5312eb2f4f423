//! The context of an agent's reasoning cycle, and the effects that it requests.

pub(super) mod census;
pub(super) mod directory;
pub(super) mod effect;
pub(super) mod metrics;
pub(super) mod services;
pub(super) mod society;

use super::{AgentId, Counts, Effect, Intention, Intervention, Profile, Society, Waiting};
use crate::logic::Bindings;
use crate::plan::Plan;
use crate::term::{Compound, SpareNodes, Term};

/// One thread's effects in a round, and scratch space that its agents borrow for a cycle.
#[derive(Default)]
pub(crate) struct Outbox {
    pub effects: Vec<(AgentId, Effect)>,
    /// Present while the run is profiled.
    pub profile: Option<Box<Profile>>,
    /// Set by an action that makes its intention wait.
    pub(super) waiting: Option<Box<Waiting>>,
    pub(super) interventions: Vec<Intervention>,
    /// The nesting depth of queries started from outside plans.
    pub(super) open_queries: u32,
    /// Whether a figure over the population is being worked out.
    pub(super) is_measuring: bool,
    /// Ended intentions, kept to reuse their buffers.
    #[expect(clippy::vec_box, reason = "the boxes are what is reused")]
    pub(super) spare_intentions: Vec<Box<Intention>>,
    pub(super) spare_nodes: SpareNodes,
    pub(super) stretch: super::cycle::StretchBuffers,
    /// The content that was last signed while it was shared, and its signed copy, which the other
    /// receivers of a broadcast share too.
    pub(super) signed: Option<(Term, Compound)>,
    /// Cells for a query that belongs to no intention. Empty between uses.
    pub(super) scratch: Bindings,
}

impl Outbox {
    /// Invariant: every path that can run an action ends in [`super::Agent::apply_interventions`].
    /// The next agent borrows the same outbox, so nothing may be left pending in it.
    pub(super) fn assert_nothing_pending(&self) {
        assert!(self.interventions.is_empty() && self.waiting.is_none() && self.open_queries == 0);
    }
}

pub(crate) struct CycleContext<'t> {
    pub society: &'t Society,
    pub outbox: &'t mut Outbox,
    pub me: AgentId,
    /// Microseconds since the run began.
    pub now: u64,
}

impl CycleContext<'_> {
    /// Whether plans run in their lowered form. A trace or a profile needs the numbered steps.
    #[inline(always)]
    pub(super) fn is_lowered(&self) -> bool {
        self.outbox.profile.is_none() && !super::observe::trace::is_observing()
    }

    #[inline]
    pub(crate) fn emit(&mut self, effect: Effect) {
        if super::observe::trace::is_observing() {
            self.trace_effect(&effect);
        }
        self.outbox.effects.push((self.me, effect));
    }

    #[inline(always)]
    pub(super) fn count(&mut self, plan: &Plan, work: impl FnOnce(&mut Counts) -> &mut u64) {
        if let Some(profile) = &mut self.outbox.profile {
            let mut counts = Counts::default();
            *work(&mut counts) = 1;
            profile.plan(self.me, plan, counts);
        }
    }

    /// Reads something outside the run. During a replay, returns the recorded result instead.
    pub(crate) fn read_outside<E>(
        &self,
        question: Term,
        read: impl FnOnce() -> Result<Term, E>,
    ) -> Result<Term, E> {
        let Some(mut readings) = self.society.readings.as_ref().and_then(|it| it.lock().ok())
        else {
            return read();
        };
        let key = (self.me, self.now, question);
        match readings.get(&key).filter(|_| self.society.replaying) {
            Some(answer) => Ok(answer.clone()),
            None => read().inspect(|answer| drop(readings.insert(key, answer.clone()))),
        }
    }

    /// Writes `[agent] line` to the program's output.
    pub(crate) fn print(&mut self, line: String) {
        self.emit(Effect::Print(line));
    }

    /// Changes an intention, the running one included, as soon as the current step is over.
    pub(crate) fn intervene(&mut self, intervention: Intervention) {
        self.outbox.interventions.push(intervention);
    }
}
