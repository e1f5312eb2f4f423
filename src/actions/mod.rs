//! The internal actions, one file a family, in one registry.

mod madem;
mod messages;
mod metrics;
mod native;
mod planner;
mod system;
mod waiting;
mod world;

use std::sync::{Arc, LazyLock};

use crate::agent::{Action, Registry};
pub use native::Invocation;
pub(crate) use native::Native;
pub(crate) use world::with_queries;

const FAMILIES: &[&[Action]] = &[
    madem::ACTIONS,
    messages::ACTIONS,
    metrics::ACTIONS,
    planner::ACTIONS,
    system::ACTIONS,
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
