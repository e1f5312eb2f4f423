//! What other threads tell a driver: inputs for agents, and interrupts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::platform::queue::{InputSource, Queue, Refusal, Supplier};

/// A sender that outruns the agents is told so before it fills the memory.
const MOST_WAITING: usize = 100_000;

/// A handle through which any thread can reach a [`Driver`](super::Driver). Clones share one inbox.
#[derive(Clone)]
pub struct Inbox {
    /// Agents and their texts.
    texts: Arc<Queue<(String, String)>>,
    is_interrupted: Arc<AtomicBool>,
}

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
        let sent = self.texts.try_send((agent.to_owned(), source.to_owned()), 1);
        sent.map_err(|refusal| match refusal {
            Refusal::Closed => Diagnostic::error("the run's driver is gone, and takes no input"),
            Refusal::Full => {
                Diagnostic::error(format!("the inbox is full: {MOST_WAITING} inputs are waiting"))
                    .help("send it again when the run has caught up")
            }
        })
    }

    /// Pauses the run between two rounds. If no run is under way, the next one is paused.
    pub fn interrupt(&self) {
        self.is_interrupted.store(true, Ordering::SeqCst);
        self.texts.wake_taker();
    }

    /// Announces that more input may come.
    pub fn open_source(&self) -> InputSource {
        self.texts.open_source()
    }

    pub(super) fn new() -> Inbox {
        Inbox { texts: Queue::new(MOST_WAITING), is_interrupted: Arc::default() }
    }

    pub(super) fn close(&self) {
        self.texts.close();
    }

    pub(super) fn supplier(&self) -> &dyn Supplier {
        &*self.texts
    }

    pub(super) fn take(&self, most: usize) -> Vec<(String, String)> {
        self.texts.take(most)
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(Ordering::SeqCst)
    }

    pub(super) fn take_interrupt(&self) -> bool {
        self.is_interrupted.swap(false, Ordering::SeqCst)
    }
}
