//! The internal actions, one file a family, in one registry.

mod arguments;
mod assertions;
mod beliefs;
mod chance;
mod clock;
mod collections;
mod directory;
mod files;
mod format;
mod goals;
mod intentions;
mod lists;
mod madem;
mod messages;
mod metrics;
mod native;
mod parts;
mod planner;
mod plans;
mod printing;
mod regex;
mod strings;
mod system;
mod terms;
mod waiting;
mod world;

use std::sync::{Arc, LazyLock};

use crate::agent::{Action, Registry};
pub use native::Invocation;
pub(crate) use native::Native;
pub(crate) use world::with_queries;

const FAMILIES: &[&[Action]] = &[
    assertions::ACTIONS,
    beliefs::ACTIONS,
    chance::ACTIONS,
    clock::ACTIONS,
    collections::ACTIONS,
    directory::ACTIONS,
    files::ACTIONS,
    goals::ACTIONS,
    intentions::ACTIONS,
    lists::ACTIONS,
    madem::ACTIONS,
    messages::ACTIONS,
    metrics::ACTIONS,
    parts::ACTIONS,
    planner::ACTIONS,
    plans::ACTIONS,
    printing::ACTIONS,
    strings::ACTIONS,
    system::ACTIONS,
    terms::ACTIONS,
    waiting::ACTIONS,
    world::ACTIONS,
];

/// The actions that every program has.
pub(crate) fn registry() -> Arc<Registry> {
    static BUILT_IN: LazyLock<Arc<Registry>> = LazyLock::new(|| {
        let mut registry = Registry::default();
        FAMILIES.iter().copied().flatten().for_each(|action| registry.add(action.clone()));
        Arc::new(registry)
    });
    BUILT_IN.clone()
}
