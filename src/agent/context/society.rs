//! What every agent may read during a round, and none may change.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::agent::{AgentId, Directory, Registry};
use crate::environment::WorldHost;
use crate::logic::{Fault, Limits};
use crate::madem::Utilities;
use crate::source::Files;
use crate::term::Term;

/// Who asked, when, and what.
type Reading = (AgentId, u64, Term);

#[derive(Clone)]
pub(crate) struct Society {
    pub directory: Directory,
    pub services: crate::agent::Services,
    pub actions: Arc<Registry>,
    pub utilities: Utilities,
    /// The world as the last round left it.
    pub world: Option<Box<WorldHost>>,
    pub files: Arc<Files>,
    pub parameters: Arc<BTreeMap<String, Term>>,
    pub limits: Limits,
    /// The clauses and views whose bad bids have been warned about.
    pub blamed: im::OrdSet<Term>,
    pub seed: u64,
    /// Raised from outside to break off a query that does not end.
    pub abort: Arc<AtomicBool>,
    /// Whether the debugger runs these rounds a second time, so that no file may be written.
    pub replaying: bool,
    /// If the run may be replayed, what agents have read from outside it, to be read again.
    pub readings: Option<Arc<Mutex<BTreeMap<Reading, Term>>>>,
}

impl Society {
    pub(in crate::agent) fn check_interrupt(&self) -> Result<(), Fault> {
        match self.abort.load(Ordering::Relaxed) {
            true => Err(Fault::fatal("a query was interrupted")),
            false => Ok(()),
        }
    }
}
