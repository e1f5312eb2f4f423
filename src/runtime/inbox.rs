//! What other threads tell a driver: inputs for agents, and interrupts.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::platform::clock::sleep_while;

/// A sender that outruns the agents is told so before it fills the memory.
const MOST_WAITING: usize = 100_000;

/// A handle through which any thread can reach a [`Driver`](super::Driver). Clones share one inbox.
#[derive(Clone)]
pub struct Inbox(Arc<Shared>);

#[derive(Default)]
struct Shared {
    contents: Mutex<Contents>,
    /// Notified after every change to the contents that could end a wait.
    waker: Condvar,
}

#[derive(Default)]
struct Contents {
    /// Agents and their texts, oldest first.
    waiting: Vec<(String, String)>,
    open_sources: usize,
    is_interrupted: bool,
    is_closed: bool,
}

/// While this value exists, a run with nothing to do waits for input instead of ending.
#[must_use = "the source closes when this is dropped"]
pub struct InputSource(Inbox);

/// An input as the run took it, between two rounds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// How many rounds were over. The next round is the first to see the input.
    pub round: u64,
    /// The time on the run's clock.
    pub time: Duration,
    /// The agent that it was sent to.
    pub agent: String,
    /// The AgentSpeak text.
    pub source: String,
}

impl Inbox {
    /// Queues AgentSpeak text for an agent, which gets it as from
    /// [`Simulation::load`](super::Simulation::load). Inputs are taken in the order of the calls.
    ///
    /// This fails, and queues nothing, if the inbox is full or the driver has been dropped.
    pub fn load(&self, agent: &str, source: &str) -> Result<(), Diagnostic> {
        self.change(|contents| {
            if contents.is_closed {
                return Err(Diagnostic::error("the run's driver is gone, and takes no input"));
            } else if contents.waiting.len() >= MOST_WAITING {
                let full = format!("the inbox is full: {MOST_WAITING} inputs are waiting");
                return Err(
                    Diagnostic::error(full).help("send it again when the run has caught up")
                );
            }
            contents.waiting.push((agent.to_owned(), source.to_owned()));
            Ok(())
        })
    }

    /// Pauses the run between two rounds. If no run is under way, the next one is paused.
    pub fn interrupt(&self) {
        self.change(|contents| contents.is_interrupted = true);
    }

    /// Announces that more input may come.
    pub fn open_source(&self) -> InputSource {
        self.contents().open_sources += 1;
        InputSource(self.clone())
    }

    pub(super) fn new() -> Inbox {
        Inbox(Arc::default())
    }

    pub(super) fn close(&self) {
        self.contents().is_closed = true;
    }

    pub(super) fn take_inputs(&self) -> Vec<(String, String)> {
        std::mem::take(&mut self.contents().waiting)
    }

    pub(super) fn take_interrupt(&self) -> bool {
        std::mem::take(&mut self.contents().is_interrupted)
    }

    /// Both are read under one lock, so an input sent just before its source closes is not missed.
    pub(super) fn expects_input(&self) -> bool {
        let contents = self.contents();
        contents.open_sources > 0 || !contents.waiting.is_empty()
    }

    /// Sleeps until an input, an interrupt or the timeout. For a run that `is_idle`, the closing
    /// of the last source ends the sleep too.
    pub(super) fn wait(&self, timeout: Option<Duration>, is_idle: bool) {
        sleep_while(&self.0.waker, self.contents(), timeout, |contents| {
            let is_over = is_idle && contents.open_sources == 0;
            contents.waiting.is_empty() && !contents.is_interrupted && !is_over
        });
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut Contents) -> T) -> T {
        let result = change(&mut self.contents());
        self.0.waker.notify_one();
        result
    }
}

impl Drop for InputSource {
    fn drop(&mut self) {
        self.0.change(|contents| contents.open_sources -= 1);
    }
}
