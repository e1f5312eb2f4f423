//! The adapter between the runtime and a world. It is plain state: effects go in, changes come out.

mod agenda;
mod percepts;
mod recorded;
mod slot;
mod space;
mod store;
mod tape;

use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use im::OrdMap;

use super::context::WorldEffect;
use super::scene::{Scene, Speech};
use super::{
    Action, Audience, Directive, Environment, NewAgent, Ontology, QueryError, Round, Setup,
    Vocabulary, WorldKind,
};
use crate::diagnostic::{Diagnostic, Place, catch_panic};
use crate::platform::queue::Supplier;
use crate::term::{Form, Symbol, Term};
use agenda::{Agenda, Alarm};
use percepts::{Percepts, Touched};
pub(super) use recorded::Recorded;
use slot::WorldSlot;
pub(crate) use tape::{Call, Playback};

/// What the runtime must do after an update, in this order.
#[derive(Debug)]
pub(crate) enum Change {
    Percept(Symbol, Term),
    PerceptGone(Symbol, Term),
    Signal(Symbol, Term),
    /// The term to unify the action with, if any, or why it failed.
    Answer {
        agent: Symbol,
        wait_id: u64,
        result: Result<Option<Term>, String>,
    },
    Create(NewAgent),
    Remove(Symbol),
    Print(Symbol, String),
    Stop,
    Direct(Directive),
}

/// A world with its percepts, open actions and timers. Times are in microseconds.
#[derive(Clone)]
pub(crate) struct WorldHost {
    name: Symbol,
    world: WorldSlot,
    storable: bool,
    is_java: bool,
    vocabulary: Arc<Vocabulary>,
    percepts: Percepts,
    agenda: Agenda,
    speech: OrdMap<Symbol, Speech>,
    /// What has happened since the last update.
    news: Round,
    /// In a space with a range of hearing, the agents that have joined and have no body.
    bodiless: im::OrdSet<Symbol>,
    wants_idle: bool,
    /// Whether the next update takes changes from the feed.
    is_fed: bool,
    updates: u64,
}

impl WorldHost {
    /// Builds the world. The runtime then reports each agent with [`WorldHost::join`], and updates.
    pub(crate) fn new(kind: WorldKind, setup: &Setup) -> Result<WorldHost, Diagnostic> {
        let built =
            catch_panic(|| Ok(((kind.vocabulary)(setup)?.checked()?, (kind.build)(setup)?)));
        let name = Symbol::new(kind.name);
        let built = built.unwrap_or_else(|cause| Err(panicked(name, &cause)));
        let (vocabulary, world) = built.map_err(|error| setup.locate(error))?;
        Ok(WorldHost { storable: kind.restore.is_some(), ..WorldHost::of(name, world, vocabulary) })
    }

    /// Hosts the world of a project's Java, which has no `[world]` table to be built from.
    pub(crate) fn for_java(world: impl Environment, vocabulary: Vocabulary) -> WorldHost {
        let world = Box::new(Recorded::new(world));
        WorldHost { is_java: true, ..WorldHost::of("java".into(), world, vocabulary) }
    }

    /// Hosts the answers that an external world gave in a logged run.
    pub(crate) fn replayed(name: Symbol, vocabulary: Vocabulary, answers: Playback) -> WorldHost {
        WorldHost::of(name, Box::new(Recorded::new(tape::Replayed::new(answers))), vocabulary)
    }

    fn of(name: Symbol, world: Box<dyn super::kind::World>, vocabulary: Vocabulary) -> WorldHost {
        WorldHost {
            name,
            world: WorldSlot::Live(world),
            storable: false,
            is_java: false,
            vocabulary: Arc::new(vocabulary),
            percepts: Percepts::default(),
            agenda: Agenda::default(),
            speech: OrdMap::new(),
            news: Round::default(),
            bodiless: im::OrdSet::new(),
            wants_idle: false,
            is_fed: false,
            updates: 0,
        }
    }

    /// Restores the world after the host was read from a checkpoint.
    fn revive(&mut self, kinds: &[WorldKind]) -> Result<(), Diagnostic> {
        let WorldSlot::Stored(bytes) = &self.world else { return Ok(()) };
        let name = self.name;
        let kind = kinds.iter().find(|kind| kind.name == name.as_str());
        let restore = kind.and_then(|kind| kind.restore).ok_or_else(|| {
            Diagnostic::error(format!("the run was saved with the unknown world `{name}`"))
        })?;
        self.world = WorldSlot::Live(restore(bytes).map_err(|cause| {
            Diagnostic::error(format!(
                "the saved state of the world `{name}` is unreadable: {cause}"
            ))
        })?);
        Ok(())
    }

    /// Fails if the run cannot be saved in a checkpoint.
    pub(crate) fn check_storable(&self) -> Result<(), Diagnostic> {
        if self.storable {
            return Ok(());
        }
        let name = self.name;
        Err(Diagnostic::error(format!("a run with the world `{name}` cannot be saved"))
            .note("the world's state is kept outside Tertulia"))
    }

    pub(crate) fn name(&self) -> Symbol {
        self.name
    }

    pub(crate) fn is_java(&self) -> bool {
        self.is_java
    }

    /// Asks for an update at this time, on behalf of a query that has changed the world.
    pub(crate) fn wake_at(&mut self, time: u64) {
        self.agenda.arm(Alarm::Timer(Term::Nil), Duration::from_micros(time));
    }

    /// Only an external world has one.
    pub(crate) fn feed(&self) -> Option<&dyn Supplier> {
        self.world.get()?.feed()
    }

    /// Asks for an update that begins with up to this many changes from the feed.
    pub(crate) fn take_from_feed(&mut self, most: usize) {
        if let WorldSlot::Live(world) = &mut self.world {
            world.take_from_feed(most);
            self.is_fed = true;
        }
    }

    /// Makes an external world keep its answers for [`WorldHost::take_tape`].
    pub(crate) fn start_tape(&self) {
        self.take_tape();
    }

    pub(crate) fn take_tape(&self) -> Vec<Call> {
        self.world.get().map_or(Vec::new(), |world| world.take_tape())
    }

    pub(crate) fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub(crate) fn join(&mut self, agent: Symbol) {
        self.news.joined.push(agent);
    }

    pub(crate) fn leave(&mut self, agent: Symbol) {
        self.withdraw(agent, 0, u64::MAX);
        self.bodiless.remove(&agent);
        let was_announced = self.percepts.leave(agent);
        if !was_announced {
            self.news.joined.retain(|joined| *joined != agent);
        }
        // An agent that was hatched has a body before it is announced.
        if was_announced || self.space().is_some_and(|space| space.position(agent).is_some()) {
            self.news.left.push(agent);
        }
    }

    /// Queues an action for the world, or says why the world has no such action. No two open
    /// actions of one agent may have the same `wait_id`.
    pub(crate) fn act(&mut self, agent: Symbol, wait_id: u64, term: Term) -> Result<(), String> {
        // An internal action that waits in Java is completed as an action is.
        let is_call = self.is_java && term.form() == Some(Form::Action);
        if let Some(reason) = self.vocabulary.refusal(&term).filter(|_| !is_call) {
            return Err(reason);
        }
        self.news.actions.push(self.agenda.open(agent, wait_id, term));
        Ok(())
    }

    pub(crate) fn cancel(&mut self, agent: Symbol, wait_id: u64) {
        self.withdraw(agent, wait_id, wait_id);
    }

    fn withdraw(&mut self, agent: Symbol, first: u64, last: u64) {
        for action in self.agenda.withdraw(agent, first, last) {
            // The world need not be told about cancelling an action that it never received.
            match self.news.actions.binary_search_by_key(&action.id, |action| action.id) {
                Ok(unannounced) => drop(self.news.actions.remove(unannounced)),
                Err(_) => self.news.cancelled.push(action),
            }
        }
    }

    pub(crate) fn awaits_idleness(&self) -> bool {
        self.wants_idle
    }

    /// Records that all agents are idle.
    pub(crate) fn all_idle(&mut self) {
        self.news.idle |= take(&mut self.wants_idle);
    }

    /// When the world next needs an update, if nothing else happens. It may be in the past.
    pub(crate) fn next_update(&self) -> Option<u64> {
        let has_moved = || self.space().is_some_and(|space| space.needs_update());
        if self.updates == 0 || self.is_fed || !self.news.is_empty() || has_moved() {
            return Some(0);
        }
        let micros = self.agenda.next_alarm()?.as_nanos().div_ceil(1000);
        Some(u64::try_from(micros).unwrap_or(u64::MAX))
    }

    /// Updates the world, if anything has happened. `place_of` finds the step at which an agent
    /// waits with a given wait id, for the report of an error.
    pub(crate) fn update(
        &mut self,
        now: u64,
        place_of: impl Fn(Symbol, u64) -> Option<Place>,
    ) -> Result<Vec<Change>, Diagnostic> {
        if self.next_update().is_none_or(|due| due > now) {
            return Ok(Vec::new());
        }
        let mut round = Round { now: Duration::from_micros(now), ..take(&mut self.news) };
        self.agenda.ring(&mut round);
        round.joined.iter().for_each(|agent| self.percepts.join(*agent));
        let WorldSlot::Live(world) = &mut self.world else {
            return Err(Diagnostic::error("the world was not restored from its checkpoint"));
        };
        (self.updates, self.is_fed) = (self.updates + 1, false);
        let effects = catch_panic(|| world.update(&round, self.updates == 1))
            .unwrap_or_else(|cause| Err(panicked(self.name, &cause)))
            .map_err(|error| {
                let acts = round.actions.iter().chain(&round.deferred).take(ACTIONS_SHOWN);
                acts.fold(error, |error, action| {
                    let Action { id, agent, term } = action;
                    let place =
                        self.agenda.wait_id(*id).and_then(|wait_id| place_of(*agent, wait_id));
                    let at = place.map_or(String::new(), |place| format!(" at {place}"));
                    error.note(format!("in this update, {agent} does {term}{at}"))
                })
            })?;
        self.note_bodiless(&round.joined);
        self.apply(effects, &round)
    }

    /// Percepts come first, so that an agent that resumes already sees what its action did.
    fn apply(
        &mut self,
        effects: Vec<WorldEffect>,
        round: &Round,
    ) -> Result<Vec<Change>, Diagnostic> {
        let (mut touched, mut rest) = (Touched::default(), Vec::new());
        let (mut changes, mut newcomers) = (Vec::new(), &round.joined[..]);
        for effect in effects.into_iter().chain([WorldEffect::Boundary]) {
            match effect {
                WorldEffect::AddPercept(to, percept) => {
                    self.check_perceivable(&percept)?;
                    self.percepts.put(to, percept, true, &mut touched);
                }
                WorldEffect::RemovePercept(to, percept) => {
                    self.percepts.put(to, percept, false, &mut touched);
                }
                WorldEffect::SetPercepts(to, name, percepts) => {
                    percepts.iter().try_for_each(|percept| self.check_perceivable(percept))?;
                    if let Some(stray) = percepts.iter().find(|it| it.functor() != Some(name)) {
                        return Err(
                            self.blame(format!("gave `{stray}` as a percept called `{name}`"))
                        );
                    }
                    self.percepts.set(to, name, percepts, &mut touched);
                }
                WorldEffect::Signal(to, event) => {
                    self.check_perceivable(&event)?;
                    let agents = self.percepts.members(to).into_iter();
                    rest.extend(agents.map(|agent| Change::Signal(agent, event.clone())));
                }
                WorldEffect::Answer(id, _) | WorldEffect::Defer(id, _)
                    if !self.agenda.has_reached(id) =>
                {
                    return Err(
                        self.blame(format!("answered action {}, which it was never given", id.0))
                    );
                }
                WorldEffect::Defer(_, time) | WorldEffect::SetTimer(time, _)
                    if time >= END_OF_TIME =>
                {
                    return Err(self
                        .blame("asked for a time beyond the end of the run's clock")
                        .help("the clock runs for about 584,000 years"));
                }
                WorldEffect::Answer(id, result) => {
                    if let Some((action, wait_id)) = self.agenda.close(id) {
                        rest.push(Change::Answer { agent: action.agent, wait_id, result });
                    }
                }
                WorldEffect::Defer(id, time) => self.agenda.arm(Alarm::Deferred(id), time),
                WorldEffect::SetTimer(time, tag) => self.agenda.arm(Alarm::Timer(tag), time),
                WorldEffect::CancelTimer(tag) => self.agenda.disarm(&Alarm::Timer(tag)),
                WorldEffect::WakeWhenIdle => self.wants_idle = true,
                WorldEffect::CreateAgent(agent) => rest.push(Change::Create(agent)),
                WorldEffect::RemoveAgent(agent) => rest.push(Change::Remove(agent)),
                WorldEffect::Print(name, text) => rest.push(Change::Print(name, text)),
                WorldEffect::Say(object, text) => {
                    self.speech.insert(object, Speech { text, time: round.now.as_secs_f64() });
                }
                WorldEffect::Stop => rest.push(Change::Stop),
                WorldEffect::Direct(directive) => rest.push(Change::Direct(directive)),
                WorldEffect::Boundary => {
                    let mut batch =
                        self.percepts.changes(&take(&mut touched), take(&mut newcomers));
                    batch.append(&mut rest);
                    if changes.is_empty() { changes = batch } else { changes.append(&mut batch) }
                }
            }
        }
        Ok(changes)
    }

    fn check_perceivable(&self, percept: &Term) -> Result<(), Diagnostic> {
        if percept.is_literal() && percept.is_ground() {
            return Ok(());
        }
        Err(self
            .blame(format!("gave the percept `{percept}`"))
            .help("a percept is a literal with no variables, such as `at(3, 4)`"))
    }

    fn blame(&self, deed: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("the world `{}` {deed}", self.name))
    }

    /// Makes a read-only call to the world. A panic becomes an error.
    fn read<T: Default>(
        &self,
        ask: impl FnOnce(&dyn super::kind::World) -> T,
    ) -> Result<T, Diagnostic> {
        catch_panic(|| self.world.get().map(ask).unwrap_or_default())
            .map_err(|cause| panicked(self.name, &cause))
    }

    /// The solutions of one of the vocabulary's queries, each to be unified with the call.
    pub(crate) fn query(
        &self,
        agent: Symbol,
        call: &Term,
        now: u64,
    ) -> Result<Vec<Term>, QueryError> {
        let answers = self.read(|world| Some(world.query(agent, call, Duration::from_micros(now))));
        answers?.unwrap_or(Ok(Vec::new()))
    }

    pub(crate) fn delivers(&self, from: Symbol, to: Symbol, now: u64) -> Result<bool, Diagnostic> {
        self.read(|world| Some(world.delivers(from, to, Duration::from_micros(now))))?
            .unwrap_or(Ok(true))
    }

    pub(crate) fn ontology(&self) -> Option<&Ontology> {
        self.world.get()?.ontology()
    }

    /// The percepts given to exactly this audience.
    pub(crate) fn percepts(&self, audience: Audience) -> impl Iterator<Item = &Term> {
        self.percepts.all(audience)
    }

    /// The whole scene as it is now.
    pub(crate) fn scene(&self) -> Result<Scene, Diagnostic> {
        let mut scene = self.read(|world| world.scene())?;
        self.speech.iter().for_each(|(object, speech)| scene.say(*object, speech));
        Ok(scene)
    }

    pub(crate) fn metrics(&self, now: u64) -> Result<Vec<(String, f64)>, Diagnostic> {
        self.read(|world| world.metrics(Duration::from_micros(now)))
    }

    pub(crate) fn finish(&self) -> Result<(), Diagnostic> {
        self.read(|world| world.finish().err())?.map_or(Ok(()), Err)
    }

    pub(crate) fn report(&self, now: u64) -> Result<Option<String>, Diagnostic> {
        self.read(|world| world.report(Duration::from_micros(now)))
    }
}

/// The clock stops here, so a later alarm would never fire.
const END_OF_TIME: Duration = Duration::from_micros(u64::MAX);

/// How many of an update's actions the report of an error lists.
const ACTIONS_SHOWN: usize = 5;

fn panicked(world: Symbol, cause: &str) -> Diagnostic {
    Diagnostic::error(format!("the world `{world}` panicked: {cause}"))
}
