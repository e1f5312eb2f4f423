//! The metrics over time, in bounded memory.
//!
//! Time is cut into equal intervals, and the last state of each is sampled. A sample's values
//! therefore hold until the interval of the next sample, however long the run sleeps in between.

use std::collections::BTreeMap;

use serde::Serialize;

use super::next_change;
use crate::runtime::Simulation;

const MOST_SAMPLES: usize = 1000;

#[derive(Clone, Serialize)]
pub(super) struct Sample {
    round: u64,
    time: u64,
    values: BTreeMap<String, f64>,
}

#[derive(Default)]
pub(super) struct MetricLog {
    samples: Vec<Sample>,
    /// An interval lasts 2 to this power of microseconds.
    scale: u32,
}

impl MetricLog {
    pub(super) fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The length of an interval, or 0 if every round has been sampled.
    pub(super) fn resolution(&self) -> u64 {
        if self.scale == 0 { 0 } else { 1 << self.scale }
    }

    /// Adds a sample, or replaces the last. Returns whether earlier ones were thinned out too.
    pub(super) fn measure(&mut self, simulation: &Simulation, round: u64, limit: u64) -> bool {
        let state = &simulation.state;
        let (time, next) =
            (state.now.min(limit), next_change(state).saturating_add(state.round_length));
        let is_last = next >= limit || next >> self.scale > time >> self.scale;
        let latest = self.samples.last().map(|sample| sample.time);
        if (self.scale > 0 && !is_last) || latest > Some(time) {
            return false;
        }
        if latest.is_some_and(|latest| latest >> self.scale == time >> self.scale) {
            self.samples.pop();
        }
        self.samples.push(Sample { round, time, values: simulation.metrics_until(Some(limit)) });
        let is_full = self.samples.len() > MOST_SAMPLES;
        while is_full && self.samples.len() > MOST_SAMPLES * 3 / 4 {
            self.scale += 1;
            self.samples.reverse();
            self.samples.dedup_by_key(|sample| sample.time >> self.scale);
            self.samples.reverse();
        }
        is_full
    }

    pub(super) fn forget_after(&mut self, round: u64) {
        self.samples.retain(|sample| sample.round <= round);
    }
}
