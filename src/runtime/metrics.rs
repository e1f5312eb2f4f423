//! The metrics of a run.

use std::collections::BTreeMap;

use super::Simulation;

impl Simulation {
    /// The run's metrics so far: those of the agents, the project and the world,
    /// `simulated_seconds` and `rounds`.
    pub fn metrics(&self) -> BTreeMap<String, f64> {
        self.metrics_until(None)
    }

    /// The same, for a run that was paused at this time, and whose clock is just past it.
    pub fn metrics_at(&self, until: std::time::Duration) -> BTreeMap<String, f64> {
        self.metrics_until(Some(super::microseconds(until)))
    }

    /// Like `metrics`, for a run with a time bound, whose clock is just past the bound.
    pub(crate) fn metrics_until(&self, bound: Option<u64>) -> BTreeMap<String, f64> {
        let now = self.state.now.min(bound.unwrap_or(u64::MAX));
        let mut all = BTreeMap::from([
            ("simulated_seconds".to_owned(), now as f64 / 1e6),
            ("rounds".to_owned(), self.state.round as f64),
        ]);
        all.extend(self.world_metrics(now));
        self.state.society.list_metrics(&mut all);
        all.retain(|_, value| value.is_finite());
        all
    }
}
