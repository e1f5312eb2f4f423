//! The internal actions: one file per family, and one registry.

mod arguments;
mod assertions;
mod beliefs;
mod clock;
mod collections;
mod directory;
mod distributions;
mod files;
mod filter;
mod format;
mod goals;
mod intentions;
mod java;
mod lists;
mod madem;
mod messages;
mod metrics;
mod native;
mod neighbours;
mod planner;
mod plans;
mod printing;
mod random;
#[cfg(feature = "cli")]
mod reference;
mod regex;
mod regex_dialect;
mod strings;
mod subsequences;
mod system;
mod terms;
mod waiting;
mod world;

use std::sync::{Arc, LazyLock};

use crate::agent::{Action, Registry};
pub(crate) use filter::Filter;
pub(crate) use java::with_java;
pub use native::Invocation;
pub(crate) use native::Native;
#[cfg(feature = "cli")]
pub(crate) use reference::reference;
pub(crate) use world::with_queries;

/// Each family with its heading, in the order of the reference page.
const FAMILIES: &[(&str, &[Action])] = &[
    ("Lists", lists::ACTIONS),
    ("Parts of lists and strings", subsequences::ACTIONS),
    ("Strings", strings::ACTIONS),
    ("Terms", terms::ACTIONS),
    ("Sets, maps and queues", collections::ACTIONS),
    ("Beliefs and queries", beliefs::ACTIONS),
    ("Plans", plans::ACTIONS),
    ("Goals", goals::ACTIONS),
    ("Intentions", intentions::ACTIONS),
    ("Waiting and events", waiting::ACTIONS),
    ("Messages", messages::ACTIONS),
    ("The directory", directory::ACTIONS),
    ("Agents and the run", system::ACTIONS),
    ("Formats and logs", printing::ACTIONS),
    ("Chance", random::ACTIONS),
    ("Distributions, as functions", distributions::ACTIONS),
    ("The clock", clock::ACTIONS),
    ("Files", files::ACTIONS),
    ("Group decisions", madem::ACTIONS),
    ("Planning", planner::ACTIONS),
    ("Worlds", world::ACTIONS),
    ("Neighbours", neighbours::ACTIONS),
    ("Metrics and records", metrics::ACTIONS),
    ("Tests", assertions::ACTIONS),
];

/// The actions that every program has.
pub(crate) fn registry() -> Arc<Registry> {
    static BUILT_IN: LazyLock<Arc<Registry>> = LazyLock::new(|| {
        let mut registry = Registry::default();
        FAMILIES
            .iter()
            .flat_map(|(_, family)| *family)
            .for_each(|action| registry.add(action.clone()));
        Arc::new(registry)
    });
    BUILT_IN.clone()
}
