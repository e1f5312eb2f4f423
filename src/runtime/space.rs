//! Births, and the actions in a space that take no time.

use super::{Listener, RunState, Simulation};
use crate::agent::observe::trace::is_observing;
use crate::agent::{Agent, AgentId, CycleContext, Effect, Outbox, WaitId};
use crate::diagnostic::{Diagnostic, Place};
use crate::environment::QueryError;
use crate::environment::spatial::Spatial;
use crate::index::Idx;
use crate::logic::Fault;
use crate::term::{Symbol, Term};

/// An instant action that waits for the rest of its round's effects.
pub(super) struct InstantAction {
    pub author: AgentId,
    pub wait_id: WaitId,
    pub action: Term,
}

impl RunState {
    #[inline]
    pub(super) fn space(&self) -> Option<&dyn Spatial> {
        self.society.world.as_ref()?.space()
    }

    fn space_mut(&mut self) -> Option<&mut dyn Spatial> {
        self.society.world.as_mut()?.space_mut()
    }

    /// Invariant: this follows whatever gives a space new bodies, before any agent reasons.
    pub(super) fn identify_bodies(&mut self) {
        let society = &mut self.society;
        if let Some(space) = society.world.as_mut().and_then(|world| world.space_mut()) {
            space.identify(&|name| society.directory.find(name).map(|id| id.0));
        }
    }

    /// Who may hear an agent's broadcast, if the space can tell. An observer must see each message
    /// that is lost.
    pub(super) fn hearers(&self, sender: Symbol) -> Option<Vec<AgentId>> {
        let world = self.society.world.as_ref().filter(|_| !is_observing())?;
        let ids = world.hearers(sender, |name| self.society.directory.find(name).map(|id| id.0))?;
        Some(ids.into_iter().map(AgentId).filter(|id| id.index() < self.members.len()).collect())
    }

    pub(super) fn hatch(
        &mut self,
        parent: AgentId,
        name: Symbol,
        mut child: Agent,
        place: Option<Place>,
    ) {
        self.remove_private_percepts(parent, &mut child);
        let Some(id) = self.admit(name, child, place) else { return };
        self.enter_in_census(id);
        let [child, parent] = [id, parent].map(|id| self.members[id.index()].name);
        if let Some(Err(problem)) =
            self.space_mut().map(|space| space.place_offspring(child, parent))
        {
            self.halt(Diagnostic::error(problem).at(place));
        }
    }

    /// Takes a new agent's values, so that they count before its first cycle.
    pub(super) fn enter_in_census(&mut self, me: AgentId) {
        let (RunState { society, members, now, .. }, outbox) = (&mut *self, &mut Outbox::default());
        let Some(agent) = members[me.index()].agent.as_mut().filter(|_| !society.census.is_empty())
        else {
            return;
        };
        agent.report_to_census(&mut CycleContext { society, outbox, me, now: *now });
        for (_, effect) in outbox.effects.drain(..) {
            match effect {
                Effect::Census(column, value) => {
                    self.society.census[column as usize].set(me, value)
                }
                Effect::Halt(error) => self.halt(error),
                _ => {}
            }
        }
    }
}

impl Simulation {
    /// Carries out the round's instant actions in a random order, so that no agent always wins a
    /// cell or a prey. Their answers go out in the order of the agents.
    #[inline(never)]
    pub(super) fn perform_instant_actions(&mut self, listener: Listener) {
        let actions = std::mem::take(&mut self.instant_actions);
        let mut order = Vec::from_iter(0..actions.len());
        if let Some(space) = self.state.space_mut() {
            space.random().shuffle(&mut order);
        }
        let mut results = vec![Ok(None); actions.len()];
        for index in order {
            results[index] = self.perform_instant(&actions[index]);
        }
        self.state.tell_world(|_| ());
        let mut outbox = std::mem::take(&mut self.pool.workers[0].outbox);
        for (InstantAction { author: me, wait_id, action }, result) in
            actions.into_iter().zip(results)
        {
            let RunState { society, members, now, .. } = &mut self.state;
            let member = &mut members[me.index()];
            let Some(agent) = &mut member.agent else { continue };
            let answer = |last: Term| {
                let given = action.args().split_last().map_or(&[][..], |(_, given)| given);
                action
                    .functor()
                    .map(|name| Term::compound(name, given.iter().cloned().chain([last])))
            };
            let cx = &mut CycleContext { society, outbox: &mut outbox, me, now: *now };
            agent.complete(wait_id, result.map(|last| last.and_then(answer)), cx);
            agent.apply_interventions(cx);
            member.touched = true;
            // An agent whose plan ended with the action needs no further cycle.
            if agent.is_busy() || agent.cold().is_some() || agent.library.watches_sleep {
                self.state.wake(me);
            }
        }
        let mut effects = std::mem::take(&mut outbox.effects);
        self.pool.workers[0].outbox = outbox;
        self.commit(&mut effects, listener);
        self.pool.workers[0].outbox.effects = effects;
    }

    fn perform_instant(&mut self, instant: &InstantAction) -> Result<Option<Term>, Fault> {
        let InstantAction { author, wait_id, action } = instant;
        let member = &self.state.members[author.index()];
        let name = member.name;
        let outcome = match action.args() {
            _ if member.agent.is_none() || self.state.ending.is_some() => Ok(None),
            [prey, _] if action.functor().is_some_and(|it| it.as_str() == "catch") => {
                self.catch(prey)
            }
            _ => self.state.space_mut().map_or(Ok(None), |space| space.perform(name, action)),
        };
        outcome.or_else(|error| match error {
            QueryError::Refused(reason) => Err(Fault::new("action_failed", reason)),
            QueryError::Broken(error) => {
                let place = self.state.agent(*author).and_then(|agent| agent.place_of(*wait_id));
                self.state.halt(error.at(place));
                Ok(None)
            }
        })
    }

    fn catch(&mut self, prey: &Term) -> Result<Option<Term>, QueryError> {
        let name = prey.as_atom().or_else(|| prey.as_str().map(Symbol::new));
        let name =
            name.ok_or_else(|| format!("`catch` needs an agent's name, not `{}`", prey.brief()))?;
        let victim = self.state.society.directory.find(name);
        victim.into_iter().for_each(|victim| self.kill(victim));
        Ok(Some(victim.is_some().into()))
    }
}
