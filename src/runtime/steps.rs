//! Models that go in steps, and the condition that stops a run.
//!
//! Step `n` begins at `n` times its length. Each of its phases is an event for the agents that have
//! a plan for it, and lasts until all agents are idle.

use super::{Alarm, Ending, Listener, RunState, Simulation};
use crate::actions::Filter;
use crate::agent::{AgentId, Measure};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, ensure, v2};
use crate::diagnostic::Diagnostic;
use crate::index::Idx;
use crate::logic::Limit;
use crate::project::StepPlan;
use crate::term::{Form, Predicate, Symbol, Term, TriggerKind, sym};

/// While agents stay busy, the run is looked at after every so many rounds.
pub(super) const ROUNDS_BETWEEN_CHECKS: u64 = 1000;

#[derive(Clone)]
pub(super) struct Steps {
    count: Option<u64>,
    length: u64,
    phases: Vec<Symbol>,
    /// How many steps have begun.
    begun: u64,
    /// How many phases of the latest step have begun, until that step is over.
    phase: Option<usize>,
    /// The latest round after which all agents were idle.
    idle_round: u64,
    /// A cache: among the first `listed` agents, those that lived when last looked at.
    living: Vec<AgentId>,
    listed: usize,
}

impl RunState {
    pub(super) fn install_steps(&mut self, plan: &StepPlan) {
        self.steps = Some(Box::new(Steps {
            count: plan.count,
            length: plan.length,
            phases: plan.phases.iter().map(|(name, _)| *name).collect(),
            begun: 0,
            phase: None,
            idle_round: 0,
            living: Vec::new(),
            listed: 0,
        }));
        self.society.metrics.record(Symbol::new("step"), Measure::Set, 0.0);
        self.alarms.extend((plan.count != Some(0)).then_some((plan.length, Alarm::Step)));
    }

    /// Whether [`Simulation::after_round`] has anything to do.
    #[inline]
    pub(super) fn is_model(&self) -> bool {
        self.steps.is_some()
            || self.stop.is_some()
            || self.society.network.is_some()
            || !self.society.census.is_empty()
    }

    pub(super) fn begin_step(&mut self) {
        let Some(steps) = &mut self.steps else { return };
        (steps.begun, steps.phase) = (steps.begun + 1, Some(0));
        self.society.metrics.record(Symbol::new("step"), Measure::Set, steps.begun as f64);
        self.begin_phase();
    }

    /// Begins the next phase that any agent has a plan for. False if the step has none left.
    fn begin_phase(&mut self) -> bool {
        let Some(mut steps) = self.steps.take() else { return false };
        let mut is_begun = false;
        while !is_begun && let Some(&name) = steps.phase.and_then(|next| steps.phases.get(next)) {
            steps.phase = steps.phase.map(|begun| begun + 1);
            steps.living.extend((steps.listed..self.members.len()).map(AgentId::new));
            steps.listed = self.members.len();
            steps.living.retain(|id| self.members[id.index()].agent.is_some());
            let numbered = Term::compound(name, [Term::Number(steps.begun as f64)]);
            let events = [Term::Atom(name), numbered].map(|it| it.or_source(sym::PERCEPT));
            // Runs of agents share a library, which is then asked only once.
            let (mut library, mut wanted) = (std::ptr::null(), [false; 2]);
            for &id in &steps.living {
                let Some(agent) = self.agent(id) else { continue };
                if !std::ptr::eq(library, &*agent.library) {
                    library = &*agent.library;
                    let has = |arity| {
                        agent.library.has_relevant(TriggerKind::Added, &Predicate::new(name, arity))
                    };
                    wanted = [has(0), has(1)];
                }
                for (event, _) in events.iter().zip(wanted).filter(|(_, is_wanted)| *is_wanted) {
                    if let Some(agent) = self.wake(id) {
                        agent.post(TriggerKind::Added, event.clone(), None);
                        is_begun = true;
                    }
                }
            }
        }
        self.steps = Some(steps);
        is_begun
    }

    /// Goes on with the step, now that all agents are idle. Returns whether no step is under way.
    fn go_on_stepping(&mut self) -> bool {
        if self.begin_phase() {
            return false;
        }
        let Some(steps) = &mut self.steps else { return true };
        let has_ended = steps.phase.take().is_some();
        let (is_last, next) =
            (steps.count == Some(steps.begun), steps.length.checked_mul(steps.begun + 1));
        let is_deserted = steps.count.is_none() && self.society.directory.len() == 0;
        if has_ended {
            self.tell_world(|world| world.space_mut().map(|space| space.end_step()));
            self.test_stop();
            self.alarms
                .extend(next.filter(|_| !is_last && !is_deserted).map(|it| (it, Alarm::Step)));
        }
        if is_last {
            self.end(Ending::Stopped(0));
        }
        true
    }

    fn test_stop(&mut self) {
        let Some(stop) = &self.stop else { return };
        // A metric that has no value yet is NaN, which makes a comparison false.
        let formula = stop.args()[0].replace(|part| {
            let name = part.as_atom().filter(|_| part.form() == Some(Form::Literal))?;
            let rounds = (name.as_str() == "rounds").then_some(self.round as f64);
            Some(rounds.or_else(|| self.society.metric(name, self.now)).unwrap_or(f64::NAN).into())
        });
        match Filter::holds_alone(&formula, &self.society) {
            Ok(true) => self.end(Ending::Stopped(0)),
            Ok(false) => {}
            Err(fault) => self.halt(Diagnostic::error(fault.message()).at(stop.place())),
        }
    }

    #[cold]
    fn halt_endless_step(&mut self) {
        let agent = self.awake.iter().min().and_then(|id| self.agent(*id));
        let culprit = agent.map(|it| format!(", while {} stays busy", it.name)).unwrap_or_default();
        let intentions = agent.map(|agent| agent.intentions()).unwrap_or_default();
        let place = intentions.iter().find_map(|it| it.frames.last()?.place());
        self.exceed(Limit::StepRounds, &culprit, place);
    }
}

impl Simulation {
    #[inline(never)]
    pub(super) fn after_round(&mut self, listener: Listener) {
        let state = &mut self.state;
        let is_idle = state.is_asleep()
            && state.next_alarm().is_none_or(|time| time > state.now)
            && !state.schedule.as_ref().is_some_and(|schedule| schedule.holds_work_back());
        if state.ending.is_some() || !is_idle && !state.round.is_multiple_of(ROUNDS_BETWEEN_CHECKS)
        {
            return;
        }
        match &mut state.steps {
            None => state.test_stop(),
            Some(steps) if is_idle => {
                steps.idle_round = state.round;
                if !state.go_on_stepping() {
                    return;
                }
            }
            Some(steps) => {
                let busy = state.round.saturating_sub(steps.idle_round);
                if busy > state.society.limits[Limit::StepRounds] as u64 {
                    state.halt_endless_step();
                }
            }
        }
        self.show_scene(listener);
    }
}

impl Stored<v2::Steps> for Steps {
    fn to_stored(&self, to: &mut Exporter) -> v2::Steps {
        let Steps { count, length, begun, idle_round, .. } = *self;
        let (phases, phase) = (to.export(&self.phases), to.export(&self.phase));
        v2::Steps { count, length, phases, begun, phase, idle_round }
    }

    fn from_stored(stored: &v2::Steps, from: &Importer) -> Checked<Steps> {
        let v2::Steps { count, length, begun, idle_round, .. } = *stored;
        ensure(length > 0 && begun < u64::MAX / 2, "the steps are impossible")?;
        let (phases, phase) = (from.import(&stored.phases)?, from.import(&stored.phase)?);
        Ok(Steps { count, length, phases, begun, phase, idle_round, living: Vec::new(), listed: 0 })
    }
}
