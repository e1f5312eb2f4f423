//! The interface through which a world responds to an update.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{ActionId, Directive};
use crate::term::{Symbol, Term};

/// Who perceives something. An agent's name converts into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Audience {
    /// Every agent, including those that join later.
    All,
    /// One agent.
    Agent(Symbol),
}

impl From<Symbol> for Audience {
    fn from(agent: Symbol) -> Audience {
        Audience::Agent(agent)
    }
}

/// An agent for the world to create.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NewAgent {
    /// Its name, which no living agent may have.
    pub name: Symbol,
    /// Its `.asl` file in the project.
    pub source: String,
    /// Beliefs besides those in the file.
    pub beliefs: Vec<Term>,
    /// Goals besides those in the file.
    pub goals: Vec<Term>,
}

impl NewAgent {
    /// An agent that runs the file `source`.
    pub fn new(name: impl Into<Symbol>, source: impl Into<String>) -> NewAgent {
        let (beliefs, goals) = Default::default();
        NewAgent { name: name.into(), source: source.into(), beliefs, goals }
    }
}

/// One effect that a world requested. It is plain data, so it can be recorded and replayed. Its
/// names are part of the input log's format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum WorldEffect {
    AddPercept(Audience, Term),
    RemovePercept(Audience, Term),
    SetPercepts(Audience, Symbol, Vec<Term>),
    Signal(Audience, Term),
    Answer(ActionId, Result<Option<Term>, String>),
    Defer(ActionId, Duration),
    SetTimer(Duration, Term),
    CancelTimer(Term),
    WakeWhenIdle,
    CreateAgent(NewAgent),
    RemoveAgent(Symbol),
    Print(Symbol, String),
    Say(Symbol, String),
    Stop,
    /// The agents notice the effects before this apart from those after it.
    Boundary,
    #[serde(skip)]
    Direct(Directive),
}

/// Collects a world's effects. They are applied together, when the update returns.
///
/// A percept that is not a ground literal, or a time beyond the clock's 584,000 years, ends the run
/// with an error.
#[derive(Debug)]
pub struct Context {
    now: Duration,
    pub(super) effects: Vec<WorldEffect>,
}

impl Context {
    pub(super) fn new(now: Duration) -> Context {
        Context { now, effects: Vec::new() }
    }

    /// The time on the run's clock.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// Makes a ground literal perceived until it is removed. Adding it again changes nothing.
    pub fn add_percept(&mut self, to: impl Into<Audience>, percept: Term) {
        self.effects.push(WorldEffect::AddPercept(to.into(), percept));
    }

    /// Removes a percept that was added for the same audience.
    pub fn remove_percept(&mut self, from: impl Into<Audience>, percept: Term) {
        self.effects.push(WorldEffect::RemovePercept(from.into(), percept));
    }

    /// Replaces the audience's percepts called `name` with others of that name.
    /// Agents notice only the differences.
    pub fn set_percepts(
        &mut self,
        to: impl Into<Audience>,
        name: impl Into<Symbol>,
        percepts: impl IntoIterator<Item = Term>,
    ) {
        let percepts = percepts.into_iter().collect();
        self.effects.push(WorldEffect::SetPercepts(to.into(), name.into(), percepts));
    }

    /// Replaces the audience's percepts of the same name with this one.
    pub fn set_percept(&mut self, to: impl Into<Audience>, percept: Term) {
        match percept.functor() {
            Some(name) => self.set_percepts(to, name, [percept]),
            None => self.add_percept(to, percept),
        }
    }

    /// Raises the event `+event[source(percept)]`, and leaves no belief.
    pub fn signal(&mut self, to: impl Into<Audience>, event: Term) {
        self.effects.push(WorldEffect::Signal(to.into(), event));
    }

    /// Completes an action successfully. Only an action's first answer counts.
    pub fn succeed(&mut self, action: impl Into<ActionId>) {
        self.effects.push(WorldEffect::Answer(action.into(), Ok(None)));
    }

    /// Ends an action by unifying it with `result`: `take(tea)` binds the `X` of `take(X)`.
    pub fn succeed_with(&mut self, action: impl Into<ActionId>, result: Term) {
        self.effects.push(WorldEffect::Answer(action.into(), Ok(Some(result))));
    }

    /// Fails an action. A `-!goal` plan finds the reason in `error_msg`.
    pub fn fail(&mut self, action: impl Into<ActionId>, reason: impl Into<String>) {
        self.effects.push(WorldEffect::Answer(action.into(), Err(reason.into())));
    }

    /// Returns the action in [`Round::deferred`](super::Round::deferred) after `delay`, unless it
    /// is answered, cancelled or deferred again first.
    pub fn defer(&mut self, action: impl Into<ActionId>, delay: Duration) {
        self.effects.push(WorldEffect::Defer(action.into(), self.now.saturating_add(delay)));
    }

    /// Returns `tag` in [`Round::timers`](super::Round::timers) after `delay`. It replaces a
    /// pending timer with the same tag.
    pub fn set_timer(&mut self, delay: Duration, tag: Term) {
        self.set_timer_at(self.now.saturating_add(delay), tag);
    }

    /// Like [`set_timer`](Self::set_timer), for a time on the run's clock.
    pub fn set_timer_at(&mut self, time: Duration, tag: Term) {
        self.effects.push(WorldEffect::SetTimer(time, tag));
    }

    /// Cancels the pending timer with this tag, if there is one.
    pub fn cancel_timer(&mut self, tag: Term) {
        self.effects.push(WorldEffect::CancelTimer(tag));
    }

    /// Asks for one update as soon as no agent has anything to do, before the clock jumps.
    pub fn wake_when_idle(&mut self) {
        self.effects.push(WorldEffect::WakeWhenIdle);
    }

    /// Creates an agent. It can be given percepts at once, and joins in the next update.
    pub fn create_agent(&mut self, agent: NewAgent) {
        self.effects.push(WorldEffect::CreateAgent(agent));
    }

    /// Kills an agent. It leaves in the next update.
    pub fn remove_agent(&mut self, agent: Symbol) {
        self.effects.push(WorldEffect::RemoveAgent(agent));
    }

    /// Writes `[name] text` to standard output.
    pub fn print(&mut self, name: impl Into<Symbol>, text: impl Into<String>) {
        self.effects.push(WorldEffect::Print(name.into(), text.into()));
    }

    /// Shows `text` as the speech of an object in the scene. Nothing is printed.
    pub fn say(&mut self, object: Symbol, text: impl Into<String>) {
        self.effects.push(WorldEffect::Say(object, text.into()));
    }

    pub(crate) fn direct(&mut self, directive: Directive) {
        self.effects.push(WorldEffect::Direct(directive));
    }

    /// Ends the run, with exit status 0.
    pub fn stop(&mut self) {
        self.effects.push(WorldEffect::Stop);
    }
}
