//! The stored form of ION elements.

use serde::{Deserialize, Serialize};

use super::Handler;
use crate::environment::stored::{Map, Stored};
use crate::term::Symbol;

/// Over the stored forms of the handlers, states, requests and events.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Elements<H, S, R, E> {
    elements: Map<Symbol, Element<H, S>>,
    /// An index that only version 1 has.
    #[serde(default, skip_serializing, rename = "names")]
    _names: Vec<Symbol>,
    /// By source, where `None` is any, and then by subscriber.
    subscriptions: Map<Option<Symbol>, Map<Symbol, H>>,
    requests: Vec<Request<R>>,
    events: Vec<Event<E>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Element<H, S> {
    state: S,
    /// By role.
    handlers: Map<Symbol, H>,
    /// An index that only version 1 has.
    #[serde(default, skip_serializing, rename = "sources")]
    _sources: Vec<Option<Symbol>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Request<R> {
    from: Symbol,
    to: Symbol,
    body: R,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Event<E> {
    source: Symbol,
    body: E,
}

impl<L: Handler, H, S, R, E> Stored<super::Elements<L>> for Elements<H, S, R, E>
where
    H: Stored<L>,
    S: Stored<L::State>,
    R: Stored<L::Request>,
    E: Stored<L::Event>,
{
    fn of(live: &super::Elements<L>) -> Self {
        let super::Elements { elements, names, subscriptions, requests, events } = live;
        let element = |name: &Symbol| {
            let super::Element { state, handlers, sources: _ } = &elements[name];
            let (state, handlers) = (S::of(state), Stored::of(handlers));
            (*name, Element { state, handlers, _sources: Vec::new() })
        };
        let request =
            |&super::Request { from, to, ref body }| Request { from, to, body: R::of(body) };
        let event = |&super::Event { source, ref body }| Event { source, body: E::of(body) };
        Elements {
            elements: names.iter().map(element).collect(),
            _names: Vec::new(),
            subscriptions: Stored::of(subscriptions),
            requests: requests.iter().map(request).collect(),
            events: events.iter().map(event).collect(),
        }
    }

    fn restore(self) -> Result<super::Elements<L>, String> {
        let mut live = super::Elements::<L>::default();
        for (name, Element { state, handlers, .. }) in self.elements {
            live.add(name, state.restore()?);
            for (role, handler) in handlers {
                live.set_handler(name, role, handler.restore()?);
            }
        }
        for (source, subscribers) in self.subscriptions {
            for (name, handler) in subscribers {
                live.subscribe(name, source, handler.restore()?);
            }
        }
        for Request { from, to, body } in self.requests {
            live.request(from, to, body.restore()?);
        }
        for Event { source, body } in self.events {
            live.events.push(super::Event { source, body: body.restore()? });
        }
        Ok(live)
    }
}
