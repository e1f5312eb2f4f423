//! The shared state that agents can read, but not change, during a round.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use crate::agent::{AgentId, Column, Directory, Metrics, Registry};
use crate::environment::WorldHost;
use crate::environment::network::Network;
use crate::logic::{Fault, Limits};
use crate::madem::Utilities;
use crate::source::Files;
use crate::term::{Term, sym};

/// The key of an external read: the agent, the time and the request.
type Reading = (AgentId, u64, Term);

#[derive(Clone)]
pub(crate) struct Society {
    pub directory: Directory,
    pub services: crate::agent::Services,
    pub actions: Arc<Registry>,
    pub utilities: Utilities,
    /// The world as the last round left it.
    pub world: Option<Box<WorldHost>>,
    pub network: Option<Network>,
    pub census: Vec<Column>,
    pub metrics: Metrics,
    pub files: Arc<Files>,
    pub parameters: Arc<BTreeMap<String, Term>>,
    pub limits: Limits,
    /// The clauses and views whose invalid bids have already caused a warning.
    pub blamed: im::OrdSet<Term>,
    pub seed: u64,
    /// The local date and time at which the run's clock showed 0, in milliseconds since 1970.
    pub epoch: u64,
    /// Set from outside to interrupt a query that does not terminate.
    pub abort: Arc<AtomicBool>,
    /// Whether the debugger is replaying these rounds, in which case no file may be written.
    pub replaying: bool,
    /// The recorded results of external reads, if the run may be replayed.
    pub readings: Option<Arc<Mutex<BTreeMap<Reading, Term>>>>,
    /// In a run of a batch, the texts that agents have saved, by path. They are not on disk yet.
    pub withheld_files: Option<Arc<Mutex<BTreeMap<String, String>>>>,
}

impl Society {
    /// The epoch of every run on the simulated clock: the start of 2025.
    pub(crate) const SIMULATED_EPOCH: u64 = 1_735_689_600_000;

    pub(crate) fn withheld_files(&self) -> Option<MutexGuard<'_, BTreeMap<String, String>>> {
        self.withheld_files.as_ref()?.lock().ok()
    }

    /// The living agent that an atom or a string names, for the agent `me`. `None` if the term is neither.
    #[inline(always)]
    pub(crate) fn agent_named(&self, name: &Term, me: AgentId) -> Option<Option<AgentId>> {
        let name = match name {
            Term::Atom(name) => Some(*name),
            Term::String(text) => text.symbol(),
            annotated if annotated.is_literal() && annotated.args().is_empty() => {
                annotated.functor()
            }
            _ => return None,
        };
        Some(match name {
            Some(name) if name == sym::SELF => Some(me),
            Some(name) => self.directory.find(name),
            None => None,
        })
    }

    pub(in crate::agent) fn check_interrupt(&self) -> Result<(), Fault> {
        match self.abort.load(Ordering::Relaxed) {
            true => Err(Fault::fatal("a query was interrupted")),
            false => Ok(()),
        }
    }
}
