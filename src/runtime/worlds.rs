//! Running the world. It is updated between rounds, when its alarm is due.

use super::space::InstantAction;
use super::{Alarm, Ending, Listener, Output, RunState, Simulation};
use crate::agent::observe::trace::{TraceEvent, observe};
use crate::agent::{AgentId, IntentionSlot, WaitId};
use crate::diagnostic::Diagnostic;
use crate::environment::scene::SceneStream;
use crate::environment::{Change, NewAgent, WorldHost, WorldKind};
use crate::index::Idx;
use crate::logic::{End, Fault};
use crate::project::{AgentGroup, ResolvedProject};
use crate::term::{Symbol, Term, TriggerKind, sym};
use crate::{actions, environment, project};

/// Roughly what the debugger keeps of an external world's update.
const BYTES_PER_UPDATE: usize = 1024;
const BYTES_PER_CHANGE: usize = 256;

pub(super) fn packed(WaitId { slot, serial }: WaitId) -> u64 {
    u64::from(slot.0) << 32 | u64::from(serial)
}

pub(super) fn unpacked(wait_id: u64) -> WaitId {
    WaitId { slot: IntentionSlot((wait_id >> 32) as u32), serial: wait_id as u32 }
}

/// The project's world, if it has one, built and not yet started.
pub(crate) fn build_world(
    setup: &ResolvedProject,
    seed: u64,
) -> Result<Option<WorldHost>, Diagnostic> {
    // Too many agents is reported when they are created. Cap the count so memory does not fill
    // first.
    let names = || -> Result<Vec<Symbol>, Diagnostic> {
        let most = super::start::limits(setup)?[crate::logic::Limit::Agents];
        Ok(setup.agents.iter().flat_map(AgentGroup::names).take(most).collect())
    };
    if let Some(project) = &setup.java {
        return Ok(Some(crate::java::host(project, seed, names()?)));
    }
    let Some(spec) = &setup.world else { return Ok(None) };
    let kinds: Vec<WorldKind> = setup.extensions.worlds();
    let kind = kinds.iter().find(|kind| kind.name == spec.kind).ok_or_else(|| {
        let known: Vec<&str> = kinds.iter().map(|kind| kind.name).collect();
        setup.files.quote(project::unknown("world", &spec.kind, &known).at(spec.place))
    })?;
    let agents = names()?;
    let (settings, place, places) = (&spec.settings, spec.place, &spec.places);
    let (agents, files, has_steps) = (&agents[..], &*setup.files, setup.model.steps.is_some());
    let provided = setup.extensions.provided.get(kind.name).map(|value| &**value);
    WorldHost::new(
        *kind,
        &environment::Setup { settings, place, places, seed, agents, files, has_steps, provided },
    )
    .map(Some)
}

impl RunState {
    /// Puts the world in place, before any agent is made.
    pub(super) fn install_world(&mut self, host: WorldHost) {
        let extended = if host.is_java() { actions::with_java } else { actions::with_queries };
        self.society.actions = extended(&self.society.actions, host.vocabulary());
        self.society.world = Some(Box::new(host));
        self.refile_world(self.now);
    }

    /// Notifies the world, if there is one.
    #[inline]
    pub(super) fn tell_world<T>(&mut self, tell: impl FnOnce(&mut WorldHost) -> T) -> Option<T> {
        let result = tell(self.society.world.as_mut()?);
        self.refile_world(self.now);
        Some(result)
    }

    fn refile_world(&mut self, earliest: u64) {
        let next = self.society.world.as_ref().and_then(|host| host.next_update());
        let next = next.map(|time| time.max(earliest));
        let old = std::mem::replace(&mut self.world_alarm, next);
        if old != next {
            if let Some(old) = old {
                self.alarms.remove(&(old, Alarm::World));
            }
            self.alarms.extend(next.map(|time| (time, Alarm::World)));
        }
    }

    /// Called when all agents are asleep. They do not count as idle while an alarm is about to
    /// fire.
    #[inline]
    pub(super) fn note_idleness(&mut self) {
        if self.society.world.as_ref().is_some_and(|host| host.awaits_idleness())
            && self.next_alarm().is_none_or(|time| time > self.now)
            && !self.schedule.as_ref().is_some_and(|it| it.holds_work_back())
        {
            self.tell_world(WorldHost::all_idle);
        }
    }

    /// Whether the world lets a message through. An agent always hears itself.
    #[inline]
    pub(super) fn carries(&mut self, sender: Symbol, receiver: AgentId) -> bool {
        let Some(host) = &self.society.world else { return true };
        let member = &self.members[receiver.index()];
        if member.name == sender || member.agent.is_none() {
            return true;
        }
        host.delivers(sender, member.name, self.now).unwrap_or_else(|error| {
            self.world_broke(error);
            false
        })
    }

    pub(super) fn cancel_action(&mut self, author: AgentId, wait_id: WaitId) {
        let name = self.members[author.index()].name;
        self.tell_world(|host| host.cancel(name, packed(wait_id)));
    }

    /// A clone does not inherit percepts that were private to the original.
    pub(super) fn remove_private_percepts(
        &self,
        original: AgentId,
        clone: &mut crate::agent::Agent,
    ) {
        let name = self.members[original.index()].name;
        for percept in self.society.world.iter().flat_map(|host| host.percepts(name.into())) {
            // The world accepts only ground percepts, and matching one cannot raise an error.
            let _ = clone.remove_belief(&percept.clone().or_source(sym::PERCEPT));
        }
    }

    fn world_broke(&mut self, error: Diagnostic) {
        let (round, time) = (self.round, std::time::Duration::from_micros(self.now));
        self.halt(
            error.note(format!("this was after {round} rounds, at {time:?} on the run's clock")),
        );
    }

    fn wake_named(&mut self, name: Symbol) -> Option<&mut crate::agent::Agent> {
        self.wake(self.society.directory.find(name)?)
    }
}

impl Simulation {
    /// Hands an agent's action to the world, or fails it at once.
    pub(super) fn act(
        &mut self,
        author: AgentId,
        wait_id: WaitId,
        action: Term,
        listener: Listener,
    ) {
        if self.state.space().is_some_and(|space| space.is_instant(&action)) {
            return self.instant_actions.push(InstantAction { author, wait_id, action });
        }
        let Some(name) = self.state.agent(author).map(|agent| agent.name) else { return };
        let fault =
            match self.state.tell_world(|host| host.act(name, packed(wait_id), action.clone())) {
                Some(Ok(())) => return,
                Some(Err(reason)) => reason,
                None => format!(
                    "`{}` is an environment action, and there is no environment",
                    action.brief()
                ),
            };
        let fault = Fault::new("action_failed", fault)
            .with_help("a goal starts with `!`, and an internal action with `.`");
        self.with_agent(author, listener, |agent, cx| agent.complete(wait_id, Err(fault), cx));
    }

    pub(super) fn update_world(&mut self, listener: Listener) {
        self.state.world_alarm = None;
        // Agents that the world has just made must perceive it before they first reason.
        if self.update_world_once(listener) {
            self.update_world_once(listener);
        }
        // However soon the world wants its next update, the clock must advance first.
        self.state.refile_world(self.state.now.saturating_add(1));
        self.show_scene(listener);
    }

    /// Returns whether the world created an agent.
    fn update_world_once(&mut self, listener: Listener) -> bool {
        let RunState { society, members, now, ending: None, .. } = &mut self.state else {
            return false;
        };
        let Some(host) = &mut society.world else { return false };
        let place_of = |name, wait_id| {
            let member = &members[(society.directory.find(name)?).index()];
            member.agent.as_ref()?.place_of(unpacked(wait_id))
        };
        let is_recorded = host.feed().is_some();
        let changes = host.update(*now, place_of).unwrap_or_else(|error| {
            self.state.world_broke(error);
            Vec::new()
        });
        if is_recorded {
            self.state.log.bytes += BYTES_PER_UPDATE + changes.len() * BYTES_PER_CHANGE;
        }
        self.state.identify_bodies();
        let creates = changes.iter().any(|change| matches!(change, Change::Create(_)));
        changes.into_iter().for_each(|change| self.follow_world(change, listener));
        creates
    }

    fn follow_world(&mut self, change: Change, listener: Listener) {
        let state = &mut self.state;
        match change {
            Change::Percept(name, percept) => {
                if let Some(agent) = state.wake_named(name) {
                    agent.add_belief(percept.or_source(sym::PERCEPT), End::Front);
                }
            }
            Change::PerceptGone(name, percept) => {
                let percept = percept.or_source(sym::PERCEPT);
                if let Some(Err(fault)) =
                    state.wake_named(name).map(|agent| agent.remove_belief(&percept))
                {
                    state.world_broke(Diagnostic::error(fault.message()));
                }
            }
            Change::Signal(name, event) => {
                if let Some(agent) = state.wake_named(name) {
                    agent.post(TriggerKind::Added, event.or_source(sym::PERCEPT), None);
                }
            }
            Change::Answer { agent, wait_id, result } => {
                let Some(id) = state.society.directory.find(agent) else { return };
                let result = result.map(|result| result.as_ref().map(Term::renumbered));
                let result = result.map_err(|reason| Fault::new("action_failed", reason));
                if state.society.world.as_ref().is_some_and(|host| host.is_java()) {
                    if let Some(agent) = state.wake(id) {
                        agent.complete_after_event(unpacked(wait_id), result);
                    }
                    return;
                }
                self.with_agent(id, listener, |agent, cx| {
                    agent.complete(unpacked(wait_id), result, cx)
                });
            }
            Change::Create(agent) => {
                let note = format!("the world was creating the agent `{}`", agent.name);
                if let Err(error) = self.create_named(agent) {
                    self.state.world_broke(error.note(note));
                }
            }
            Change::Remove(name) => {
                if let Some(id) = state.society.directory.find(name) {
                    self.kill(id);
                }
            }
            Change::Print(name, text) => {
                observe(name, || TraceEvent::Narrated(text.clone()));
                listener(Output::Line(name, text));
            }
            Change::Stop => state.end(Ending::Stopped(0)),
            Change::Direct(directive) => self.follow_java(directive, listener),
        }
    }

    pub(super) fn create_named(&mut self, agent: NewAgent) -> Result<(), Diagnostic> {
        let NewAgent { name, source, beliefs, goals } = agent;
        if self.state.society.directory.find(name).is_some() {
            return Err(Diagnostic::error(format!("there is already an agent called `{name}`")));
        }
        let (name, source) = (name.to_string(), Some(source));
        let group = AgentGroup {
            facts: Vec::new(),
            name,
            count: 1,
            numbered: false,
            source,
            beliefs,
            goals,
            verbosity: None,
            place: None,
        };
        self.populate(&group).map(drop)
    }

    /// Makes the run also emit [`Output::Scene`] from now on, beginning with the stream's first
    /// line.
    pub fn watch_scene(&mut self, mut listener: impl FnMut(Output)) {
        listener(Output::Scene(SceneStream::HEADER.to_owned()));
        self.scene_stream = Some(SceneStream::default());
        self.show_scene(&mut listener);
    }

    pub(super) fn show_scene(&mut self, listener: Listener) {
        let Some(stream) = &mut self.scene_stream else { return };
        match self.state.scene().map(|scene| stream.line(scene, self.state.now)) {
            Ok(Some(line)) => listener(Output::Scene(line.to_string())),
            Ok(None) => {}
            Err(error) => self.state.world_broke(error),
        }
    }

    /// The world's metrics, or none if the world panics while computing them.
    pub(super) fn world_metrics(&self, now: u64) -> Vec<(String, f64)> {
        let Some(host) = &self.state.society.world else { return Vec::new() };
        host.metrics(now).inspect_err(|error| tracing::error!("{error}")).unwrap_or_default()
    }

    /// Lets a world outside the run close down, after which the run cannot go on. An error means
    /// that the run's results cannot be trusted.
    pub fn finish_world(&self) -> Result<(), Diagnostic> {
        self.state.society.world.as_ref().map_or(Ok(()), |host| host.finish())
    }

    /// The world's final report, if it has one. An error means that the world panicked.
    pub fn world_report(&self) -> Result<Option<String>, Diagnostic> {
        self.state.society.world.as_ref().map_or(Ok(None), |host| host.report(self.state.now))
    }
}
