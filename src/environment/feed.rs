//! How the threads of an external world reach a run while it goes on.

use std::sync::Arc;

use super::Context;
use crate::diagnostic::Diagnostic;
use crate::platform::queue::{InputSource, Queue};

/// How many changes may wait before a sender has to.
const CAPACITY: usize = 10_000;

pub(super) type Push<W> = Box<dyn FnOnce(&mut W, &mut Context) -> Result<(), Diagnostic> + Send>;

/// A handle through which any thread can change the world `W` at any moment: to give percepts, or
/// to answer an action that took a while. Clones share one queue.
///
/// A world gets it in [`Environment::connect`](super::Environment::connect).
pub struct Feed<W>(pub(super) Arc<Queue<Push<W>>>);

impl<W> Clone for Feed<W> {
    fn clone(&self) -> Feed<W> {
        Feed(self.0.clone())
    }
}

impl<W: 'static> Feed<W> {
    pub(super) fn new() -> Feed<W> {
        Feed(Queue::new(CAPACITY))
    }

    /// Has the run call `change` between two rounds, on its own thread, as it would call
    /// [`update`](super::Environment::update). Changes are made in the order of the calls, and the
    /// agents notice each of them.
    ///
    /// While 10,000 changes are waiting, this waits for the run. It fails if the world has finished
    /// or has been dropped.
    pub fn send(
        &self,
        change: impl FnOnce(&mut W, &mut Context) -> Result<(), Diagnostic> + Send + 'static,
    ) -> Result<(), Diagnostic> {
        self.send_large(0, change)
    }

    /// Announces that more changes may come.
    pub fn open_source(&self) -> InputSource {
        self.0.open_source()
    }

    /// For a change that holds this many bytes.
    pub(crate) fn send_large(
        &self,
        bytes: usize,
        change: impl FnOnce(&mut W, &mut Context) -> Result<(), Diagnostic> + Send + 'static,
    ) -> Result<(), Diagnostic> {
        let sent = self.0.send(Box::new(change), 1 + bytes / 1024);
        sent.map_err(|_| Diagnostic::error("the run is over, and its world takes no more changes"))
    }

    /// Waits for an answer that may be queued behind changes, which therefore must not wait.
    pub(crate) fn while_asking<T>(&self, ask: impl FnOnce() -> T) -> T {
        self.0.overfill(true);
        let answer = ask();
        self.0.overfill(false);
        answer
    }
}
