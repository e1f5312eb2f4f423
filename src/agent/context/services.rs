//! Who offers which service, and who wants to hear of it.

use serde::{Deserialize, Serialize};

use crate::agent::{Message, MessageRole};
use crate::term::{Symbol, Term, sym};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Listing {
    Offer,
    Withdraw,
    Subscribe,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Service {
    providers: im::OrdSet<Symbol>,
    subscribers: im::OrdSet<Symbol>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Services {
    by_name: im::OrdMap<String, Service>,
    /// The services that each agent has offered or subscribed to.
    by_agent: im::OrdMap<Symbol, im::OrdSet<String>>,
}

impl Services {
    pub(crate) fn providers(&self, service: &str) -> impl Iterator<Item = Symbol> + use<'_> {
        self.by_name.get(service).into_iter().flat_map(|service| service.providers.iter().copied())
    }

    /// Records an agent's listing, and gives the notices that are now due, with their receivers.
    pub(crate) fn list(
        &mut self,
        agent: Symbol,
        listing: Listing,
        name: &str,
    ) -> Vec<(Symbol, Message)> {
        self.by_agent.entry(agent).or_default().insert(name.to_owned());
        let Service { providers, subscribers } = self.by_name.entry(name.to_owned()).or_default();
        let notice = |provider: Symbol| Message {
            sender: Symbol::new("df"),
            performative: sym::TELL,
            content: Term::compound("provider", [provider.into(), Term::string(name)]),
            role: MessageRole::Notice(0),
        };
        match listing {
            Listing::Offer => {
                providers.insert(agent);
                subscribers.iter().map(|subscriber| (*subscriber, notice(agent))).collect()
            }
            Listing::Withdraw => {
                providers.remove(&agent);
                Vec::new()
            }
            Listing::Subscribe => {
                subscribers.insert(agent);
                providers.iter().map(|provider| (agent, notice(*provider))).collect()
            }
        }
    }

    /// Forgets an agent that has gone.
    pub(crate) fn remove(&mut self, agent: Symbol) {
        for name in self.by_agent.remove(&agent).into_iter().flatten() {
            if let Some(service) = self.by_name.get_mut(&name) {
                service.providers.remove(&agent);
                service.subscribers.remove(&agent);
            }
        }
    }
}
