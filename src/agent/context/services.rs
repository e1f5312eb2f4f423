//! The service directory: providers and subscribers.

use crate::agent::{Message, MessageRole};
use crate::checkpoint::{Checked, Exporter, Importer, Stored, stored_struct, v2};
use crate::term::{Symbol, Term, sym};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Listing {
    Offer,
    Withdraw,
    Subscribe,
}

#[derive(Clone, Default)]
struct Service {
    providers: im::OrdSet<Symbol>,
    subscribers: im::OrdSet<Symbol>,
}

#[derive(Clone, Default)]
pub(crate) struct Services {
    by_name: im::OrdMap<String, Service>,
    /// The services that each agent has offered or subscribed to.
    by_agent: im::OrdMap<Symbol, im::OrdSet<String>>,
}

impl Services {
    pub(crate) fn providers(&self, service: &str) -> impl Iterator<Item = Symbol> + use<'_> {
        self.by_name.get(service).into_iter().flat_map(|service| service.providers.iter().copied())
    }

    /// Records an agent's listing, and returns the notifications to send, with their receivers.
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

    /// Removes the entries of an agent that no longer exists.
    pub(crate) fn remove(&mut self, agent: Symbol) {
        for name in self.by_agent.remove(&agent).into_iter().flatten() {
            if let Some(service) = self.by_name.get_mut(&name) {
                service.providers.remove(&agent);
                service.subscribers.remove(&agent);
            }
        }
    }
}

impl Stored<Vec<(String, v2::Service)>> for Services {
    fn to_stored(&self, to: &mut Exporter) -> Vec<(String, v2::Service)> {
        to.export(&self.by_name)
    }

    fn from_stored(stored: &Vec<(String, v2::Service)>, from: &Importer) -> Checked<Self> {
        let mut services = Services { by_name: from.import(stored)?, ..Services::default() };
        for (name, Service { providers, subscribers }) in &services.by_name {
            for agent in providers.iter().chain(subscribers) {
                services.by_agent.entry(*agent).or_default().insert(name.clone());
            }
        }
        Ok(services)
    }
}

stored_struct!(Service as Service { providers, subscribers });
