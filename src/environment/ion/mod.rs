//! The ION framework (Vala and others, "ION Framework: A Simulation Environment for Worlds with
//! Virtual Agents"): elements that change only through requests, in a two-phase update.
//!
//! Nothing depends on the order in which different senders made their requests, and an element
//! that gets no request costs nothing.

pub(super) mod stored;

use std::collections::BTreeMap;
use std::time::Duration;

use im::shared_ptr::DefaultSharedPtr;
use im::{GenericHashMap, OrdMap, OrdSet};
use rustc_hash::FxBuildHasher;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::term::Symbol;

/// Anything that can go into snapshots and checkpoints.
pub trait Data: Clone + Serialize + DeserializeOwned {}

impl<T: Clone + Serialize + DeserializeOwned> Data for T {}

/// The behaviours that elements can have, usually as an enum. Being data, they can be replaced
/// during a run and saved with it.
pub trait Handler: Data {
    /// What an element is.
    type State: Data;
    /// A requested change.
    type Request: Data;
    /// A change that took place.
    type Event: Data;

    /// Whether this handler accepts the request. It goes to the element's first handler that does.
    fn accepts(&self, _request: &Self::Request) -> bool {
        true
    }

    /// Mediates among all of one update's requests to this handler, sorted by sender.
    fn on_requests(
        &self,
        state: &mut Self::State,
        requests: &[Request<Self::Request>],
        scope: &mut Scope<Self>,
    );

    /// Reacts to an event that this handler subscribes to, typically with requests.
    fn on_event(&self, _event: &Event<Self::Event>, _scope: &mut Scope<Self>) {}
}

/// A request on its way to an element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request<R> {
    /// The agent or element that asks.
    pub from: Symbol,
    /// The element that is to change.
    pub to: Symbol,
    /// What is asked.
    pub body: R,
}

/// An event that an element raised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event<E> {
    /// The element.
    pub source: Symbol,
    /// What happened.
    pub body: E,
}

/// What an update did, for the world to turn into percepts and answers.
#[non_exhaustive]
pub struct Outcome<H: Handler> {
    /// Every event, in the order in which subscribers got them.
    pub events: Vec<Event<H::Event>>,
    /// Requests to a missing element, or that none of its handlers accepts.
    pub unhandled: Vec<Request<H::Request>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
struct Element<H: Handler> {
    state: H::State,
    handlers: Vec<(Symbol, H)>,
    sources: Vec<Option<Symbol>>,
}

/// The elements of a world, by name.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Elements<H: Handler> {
    /// Hashed, so that finding an element takes much the same time among any number.
    elements: GenericHashMap<Symbol, Element<H>, FxBuildHasher, DefaultSharedPtr>,
    names: OrdSet<Symbol>,
    /// By source, where `None` is any, and then by subscriber.
    subscriptions: OrdMap<Option<Symbol>, OrdMap<Symbol, H>>,
    requests: Vec<Request<H::Request>>,
    events: Vec<Event<H::Event>>,
}

impl<H: Handler> Default for Elements<H> {
    fn default() -> Self {
        let (elements, names, subscriptions, requests, events) = Default::default();
        Elements { elements, names, subscriptions, requests, events }
    }
}

/// More consecutive updates than this means that the handlers are in an endless loop.
const MOST_UPDATES: usize = 10_000;

impl<H: Handler> Elements<H> {
    /// Adds an element with no handlers, replacing any with that name.
    pub fn add(&mut self, name: Symbol, state: H::State) {
        self.remove(name);
        self.names.insert(name);
        self.elements.insert(name, Element { state, handlers: Vec::new(), sources: Vec::new() });
    }

    /// Removes an element with its handlers and its subscriptions.
    pub fn remove(&mut self, name: Symbol) -> Option<H::State> {
        let element = self.elements.remove(&name)?;
        self.names.remove(&name);
        element.sources.iter().for_each(|source| self.unsubscribe(name, *source));
        Some(element.state)
    }

    /// Sets an element's request handler for a role, replacing any that it has in that role.
    pub fn set_handler(&mut self, element: Symbol, role: impl Into<Symbol>, handler: H) {
        let Some(Element { handlers, .. }) = self.elements.get_mut(&element) else { return };
        let role = role.into();
        match handlers.iter_mut().find(|(held, _)| *held == role) {
            Some((_, held)) => *held = handler,
            None => handlers.push((role, handler)),
        }
    }

    /// Removes an element's request handler for a role.
    pub fn remove_handler(&mut self, element: Symbol, role: impl Into<Symbol>) {
        let Some(Element { handlers, .. }) = self.elements.get_mut(&element) else { return };
        let role = role.into();
        handlers.retain(|(held, _)| *held != role);
    }

    /// Subscribes an element to the events of `source`, or of all elements for `None`. This
    /// replaces the element's earlier subscription to the same source.
    pub fn subscribe(&mut self, element: Symbol, source: Option<Symbol>, handler: H) {
        let Some(Element { sources, .. }) = self.elements.get_mut(&element) else { return };
        if self.subscriptions.entry(source).or_default().insert(element, handler).is_none() {
            sources.push(source);
        }
    }

    /// Ends a subscription.
    pub fn unsubscribe(&mut self, element: Symbol, source: Option<Symbol>) {
        if let Some(subscriber) = self.elements.get_mut(&element) {
            subscriber.sources.retain(|held| *held != source);
        }
        if let Some(subscribers) = self.subscriptions.get_mut(&source) {
            subscribers.remove(&element);
            if subscribers.is_empty() {
                self.subscriptions.remove(&source);
            }
        }
    }

    /// An element's state as the last update left it.
    pub fn get(&self, name: Symbol) -> Option<&H::State> {
        self.elements.get(&name).map(|element| &element.state)
    }

    /// Every element, in the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (Symbol, &H::State)> {
        self.names.iter().filter_map(|name| Some((*name, self.get(*name)?)))
    }

    /// Schedules a request for the next update.
    pub fn request(&mut self, from: Symbol, to: Symbol, body: H::Request) {
        self.requests.push(Request { from, to, body });
    }

    /// Handles the scheduled requests, and then the events that they raised.
    /// What handlers request waits for the next update.
    pub fn update(&mut self, now: Duration) -> Outcome<H> {
        let unhandled = self.process_requests(now);
        Outcome { events: self.process_events(now), unhandled }
    }

    /// Updates until nothing is scheduled. It is an error if that never happens.
    pub fn settle(&mut self, now: Duration) -> Result<Outcome<H>, Diagnostic> {
        let mut all = Outcome { events: Vec::new(), unhandled: Vec::new() };
        for _ in 0..MOST_UPDATES {
            if self.requests.is_empty() && self.events.is_empty() {
                return Ok(all);
            }
            let outcome = self.update(now);
            all.events.extend(outcome.events);
            all.unhandled.extend(outcome.unhandled);
        }
        let requested = self.requests.first().map(|request| request.to);
        let busy = requested.or(self.events.first().map(|event| event.source));
        let busy = busy.map_or("", Symbol::as_str);
        Err(Diagnostic::error(format!("`{busy}` is still changing after {MOST_UPDATES} updates"))
            .help("look for handlers that answer each other's requests or events without end"))
    }

    fn process_requests(&mut self, now: Duration) -> Vec<Request<H::Request>> {
        let mut requests = std::mem::take(&mut self.requests);
        requests.sort_by_key(|request| (request.to, request.from));
        let mut unhandled = Vec::new();
        let mut batches: BTreeMap<Symbol, BTreeMap<usize, Vec<_>>> = BTreeMap::new();
        for request in requests {
            let handlers = self.elements.get(&request.to).map_or(&[][..], |to| &to.handlers);
            match handlers.iter().position(|(_, handler)| handler.accepts(&request.body)) {
                Some(at) => {
                    batches.entry(request.to).or_default().entry(at).or_default().push(request)
                }
                None => unhandled.push(request),
            }
        }
        let (mut states, mut edits) = (Vec::new(), Vec::new());
        for (me, by_handler) in batches {
            let element = &self.elements[&me];
            let mut state = element.state.clone();
            let mut scope = Scope { me, now, elements: self, edits: &mut edits };
            for (at, requests) in by_handler {
                element.handlers[at].1.on_requests(&mut state, &requests, &mut scope);
            }
            states.push((me, state));
        }
        for (name, state) in states {
            self.elements[&name].state = state;
        }
        edits.into_iter().for_each(|edit| self.apply(edit));
        unhandled
    }

    fn process_events(&mut self, now: Duration) -> Vec<Event<H::Event>> {
        let events = std::mem::take(&mut self.events);
        let mut edits = Vec::new();
        for event in &events {
            let sources = [Some(event.source), None];
            let subscribers = sources.iter().filter_map(|source| self.subscriptions.get(source));
            for (&me, handler) in subscribers.flatten() {
                handler.on_event(event, &mut Scope { me, now, elements: self, edits: &mut edits });
            }
        }
        edits.into_iter().for_each(|edit| self.apply(edit));
        events
    }

    fn apply(&mut self, edit: Edit<H>) {
        match edit {
            Edit::Request(request) => self.requests.push(request),
            Edit::Raise(event) => self.events.push(event),
            Edit::Add(name, state) => self.add(name, state),
            Edit::Remove(name) => drop(self.remove(name)),
            Edit::Handler(name, role, Some(handler)) => self.set_handler(name, role, handler),
            Edit::Handler(name, role, None) => self.remove_handler(name, role),
            Edit::Subscription(name, to, Some(handler)) => self.subscribe(name, to, handler),
            Edit::Subscription(name, to, None) => self.unsubscribe(name, to),
        }
    }
}

enum Edit<H: Handler> {
    Request(Request<H::Request>),
    Raise(Event<H::Event>),
    Add(Symbol, H::State),
    Remove(Symbol),
    Handler(Symbol, Symbol, Option<H>),
    Subscription(Symbol, Option<Symbol>, Option<H>),
}

/// What a handler can see and do. All that it does takes effect when the phase ends.
pub struct Scope<'a, H: Handler> {
    me: Symbol,
    now: Duration,
    elements: &'a Elements<H>,
    edits: &'a mut Vec<Edit<H>>,
}

impl<'a, H: Handler> Scope<'a, H> {
    /// The element that the handler belongs to.
    pub fn me(&self) -> Symbol {
        self.me
    }

    /// The time of the update.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// All elements as they were when this phase began.
    pub fn elements(&self) -> &'a Elements<H> {
        self.elements
    }

    /// Schedules a request from this element for the next update.
    pub fn request(&mut self, to: Symbol, body: H::Request) {
        self.edits.push(Edit::Request(Request { from: self.me, to, body }));
    }

    /// Raises an event from this element.
    pub fn raise(&mut self, body: H::Event) {
        self.edits.push(Edit::Raise(Event { source: self.me, body }));
    }

    /// See [`Elements::add`].
    pub fn add(&mut self, name: Symbol, state: H::State) {
        self.edits.push(Edit::Add(name, state));
    }

    /// See [`Elements::remove`].
    pub fn remove(&mut self, name: Symbol) {
        self.edits.push(Edit::Remove(name));
    }

    /// See [`Elements::set_handler`].
    pub fn set_handler(&mut self, element: Symbol, role: impl Into<Symbol>, handler: H) {
        self.edits.push(Edit::Handler(element, role.into(), Some(handler)));
    }

    /// See [`Elements::remove_handler`].
    pub fn remove_handler(&mut self, element: Symbol, role: impl Into<Symbol>) {
        self.edits.push(Edit::Handler(element, role.into(), None));
    }

    /// See [`Elements::subscribe`].
    pub fn subscribe(&mut self, element: Symbol, source: Option<Symbol>, handler: H) {
        self.edits.push(Edit::Subscription(element, source, Some(handler)));
    }

    /// See [`Elements::unsubscribe`].
    pub fn unsubscribe(&mut self, element: Symbol, source: Option<Symbol>) {
        self.edits.push(Edit::Subscription(element, source, None));
    }
}
