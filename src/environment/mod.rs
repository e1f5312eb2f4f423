//! The world that agents perceive and act in, and parts to build one from.
//!
//! A world is a type that implements [`Environment`]. It is called between rounds, on one thread,
//! and only when something has happened to it.

mod context;
mod directive;
mod feed;
mod host;
pub mod ion;
mod kind;
pub(crate) mod network;
mod ontology;
mod paged;
mod round;
pub mod scene;
mod setup;
pub mod space;
pub(crate) mod spatial;
pub(crate) mod stored;
mod vocabulary;

use std::time::Duration;

pub use context::{Audience, Context, NewAgent};
pub(crate) use directive::{Directive, Revision};
pub use feed::Feed;
pub(crate) use host::{Call, Change, Playback, WorldHost};
pub use kind::WorldKind;
pub use ontology::Ontology;
pub(crate) use paged::Paged;
pub use round::{Action, ActionId, Round};
pub use setup::Setup;
pub(crate) use stored::WorldBytes;
pub(crate) use vocabulary::Signature;
pub use vocabulary::Vocabulary;

use crate::diagnostic::Diagnostic;
use crate::term::{Symbol, Term};
use scene::Scene;

/// A world. Only [`new`](Self::new) and [`update`](Self::update) have to be written.
///
/// Derive `Clone`, `Serialize` and `Deserialize`, and snapshots and checkpoints include it.
pub trait Environment: Sized + Send + Sync + 'static {
    /// Builds the world from the project's settings. An error keeps the project from loading.
    ///
    /// `check` calls this too, so anything with an outside effect belongs in [`start`](Self::start).
    fn new(setup: &Setup) -> Result<Self, Diagnostic>;

    /// The percepts, actions and queries that the world has. It must not start anything.
    fn vocabulary(_setup: &Setup) -> Result<Vocabulary, Diagnostic> {
        Ok(Vocabulary::default())
    }

    /// Gives an [external](WorldKind::external) world the handle through which its own threads can
    /// change it at any moment. It is called once, just before [`start`](Self::start).
    fn connect(&mut self, _feed: Feed<Self>) {}

    /// Called once before the first round, and followed by an update in which the agents join.
    fn start(&mut self, _context: &mut Context) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Responds to all that happened in one round. An error ends the run with exit status 1.
    fn update(&mut self, round: &Round, context: &mut Context) -> Result<(), Diagnostic>;

    /// The solutions of an internal action listed in [`Vocabulary::queries`].
    ///
    /// Each is unified with the call in turn. Agents ask in parallel and in no fixed order.
    fn query(&self, _agent: Symbol, _call: &Term, _now: Duration) -> Result<Vec<Term>, QueryError> {
        Ok(Vec::new())
    }

    /// Whether a message gets from one agent to another. One that does not is lost.
    fn delivers(&self, _from: Symbol, _to: Symbol, _now: Duration) -> Result<bool, Diagnostic> {
        Ok(true)
    }

    /// What `.ontology` and MADeM's `class(C)` and `typed` read.
    fn ontology(&self) -> Option<&Ontology> {
        None
    }

    /// The whole world as it is to be drawn. Called only while somebody watches.
    fn scene(&self) -> Scene {
        Scene::default()
    }

    /// The world's metrics so far, for `--metrics`, sweeps and plots.
    fn metrics(&self, _now: Duration) -> Vec<(String, f64)> {
        Vec::new()
    }

    /// Text for standard output when the run ends.
    fn report(&self, _now: Duration) -> Option<String> {
        None
    }

    /// Lets an [external](WorldKind::external) world close down after its run. An error fails the
    /// run. The debugger, which may always go on, only drops its world.
    fn finish(&mut self) -> Result<(), Diagnostic> {
        Ok(())
    }
}

/// Why a query has no answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum QueryError {
    /// The query is invalid. The agent's action fails with this reason.
    Refused(String),
    /// The world cannot continue, and the run ends.
    Broken(Diagnostic),
}

impl From<&str> for QueryError {
    fn from(reason: &str) -> QueryError {
        QueryError::Refused(reason.to_owned())
    }
}

impl From<String> for QueryError {
    fn from(reason: String) -> QueryError {
        QueryError::Refused(reason)
    }
}

impl From<Diagnostic> for QueryError {
    fn from(cause: Diagnostic) -> QueryError {
        QueryError::Broken(cause)
    }
}
