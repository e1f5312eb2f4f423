//! The log of what the outside did to a run, in memory.
//!
//! It links forwards only, so each part is freed with the last snapshot that could replay it, and a
//! run without snapshots keeps none.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::runtime::nodes::News;

/// What came from outside at the start of a round. A round with no opening takes nothing, and
/// begins when the run itself is due. The names in these types are part of the log file's format.
#[derive(Serialize, Deserialize)]
pub(super) struct Opening {
    /// How many rounds were over.
    pub round: u64,
    pub time: u64,
    /// How many microseconds the world's update then took.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub later: u64,
    /// A new date for the run's time 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub epoch: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Arrival>,
}

fn is_zero(number: &u64) -> bool {
    *number == 0
}

#[derive(Serialize, Deserialize)]
pub(super) enum Arrival {
    /// From the driver's inbox.
    Text { agent: String, source: String },
    /// The world takes up to this many changes from its feed. Their effects are recorded with its
    /// other answers.
    World(usize),
    /// From other nodes.
    News(News),
}

impl Arrival {
    /// How many inputs it stands for, at most.
    pub(super) fn count(&self) -> usize {
        if let Arrival::World(most) = self { *most } else { 1 }
    }

    fn bytes(&self) -> usize {
        size_of::<Arrival>()
            + match self {
                Arrival::Text { agent, source } => agent.len() + source.len(),
                Arrival::News(News::Line(_, text) | News::Client(text)) => text.len(),
                Arrival::World(_) | Arrival::News(_) => 0,
            }
    }
}

/// The gap after one opening.
#[derive(Default)]
struct Link {
    /// How many rounds are known to have begun.
    reached: AtomicU64,
    next: OnceLock<(Opening, Arc<Link>)>,
}

impl Drop for Link {
    /// A long log would overflow the stack if each link dropped the next.
    fn drop(&mut self) {
        let mut next = self.next.take();
        while let Some((_, link)) = next {
            next = Arc::into_inner(link).and_then(|mut link| link.next.take());
        }
    }
}

/// Where a run's state stands in the log.
#[derive(Clone, Default)]
pub(crate) struct LogPosition {
    link: Arc<Link>,
    /// An estimate of the memory that the log up to here takes, with the answers of the world.
    pub bytes: usize,
    /// How many inputs the run has taken.
    pub inputs: usize,
    /// Whether the run is on the real clock, or was when it was logged.
    pub is_real: bool,
    /// Whether something may still come from outside.
    pub is_open: bool,
}

impl LogPosition {
    pub(super) fn is_in_use(&self) -> bool {
        self.is_real || self.link.next.get().is_some()
    }

    /// Whether a snapshot exists from which the rounds after this could be replayed.
    pub(super) fn is_kept(&self) -> bool {
        Arc::strong_count(&self.link) > 1
    }

    fn next(&self) -> Option<&Opening> {
        self.link.next.get().map(|(opening, _)| opening)
    }

    /// The rounds from here until this many are over have no opening.
    pub(super) fn plain_until(&self) -> u64 {
        self.next().map_or(self.link.reached.load(Ordering::Relaxed), |next| next.round)
    }

    /// Whether the round that follows this many is in the log.
    pub(super) fn has_reached(&self, round: u64) -> bool {
        self.next().is_some() || round < self.plain_until()
    }

    pub(super) fn opening_of(&self, round: u64) -> Option<&Opening> {
        self.next().filter(|opening| opening.round <= round)
    }

    /// Whether input may come at a time that the log does not know yet.
    #[cfg(feature = "viewer")]
    pub(crate) fn is_unforeseeable(&self, round: u64) -> bool {
        self.is_open && !self.has_reached(round)
    }

    /// Moves past the next opening.
    pub(super) fn step(&mut self) {
        if let Some((opening, link)) = self.link.next.get() {
            let inputs: usize = opening.inputs.iter().map(Arrival::bytes).sum();
            self.bytes += size_of::<Link>() + 2 * size_of::<usize>() + inputs;
            self.inputs += opening.inputs.len();
            self.link = link.clone();
        }
    }

    /// Adds to the end of the log, which must be here, and stays here.
    pub(super) fn extend(&self, opening: Option<Opening>, reached: u64) {
        match opening {
            Some(opening) => {
                let link = Link { reached: reached.into(), next: OnceLock::new() };
                drop(self.link.next.set((opening, Arc::new(link))));
            }
            None => _ = self.link.reached.fetch_max(reached, Ordering::Relaxed),
        }
    }

    /// Adds rounds that have just been run.
    pub(super) fn append(&mut self, opening: Option<Opening>, reached: u64) {
        self.extend(opening, reached);
        self.step();
    }

    /// Forgets the log after this position.
    #[cfg(feature = "tools")]
    pub(super) fn branch(&mut self) {
        self.link = Arc::default();
    }
}
