//! The metrics of a run.

use std::collections::BTreeMap;

use im::OrdMap;

use super::Simulation;
use crate::agent::Measure;
use crate::checkpoint::stored_struct;
use crate::term::Symbol;

/// What the agents have recorded.
#[derive(Clone, Default)]
pub(crate) struct Metrics {
    pub(super) values: OrdMap<Symbol, f64>,
    pub(super) samples: OrdMap<Symbol, Sample>,
}

/// Running statistics of observations, by Welford's method.
#[derive(Clone, Default)]
pub(super) struct Sample {
    count: f64,
    sum: f64,
    mean: f64,
    squared_deviations: f64,
    min: f64,
    max: f64,
}

impl Sample {
    fn add(&mut self, value: f64) {
        if self.count == 0.0 {
            (self.min, self.max) = (value, value);
        }
        let deviation = value - self.mean;
        self.count += 1.0;
        self.sum += value;
        self.mean += deviation / self.count;
        self.squared_deviations += deviation * (value - self.mean);
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
    }

    fn figures(&self) -> [(&str, f64); 6] {
        let Sample { count, sum, mean, squared_deviations, min, max } = *self;
        let sd = (squared_deviations / (count - 1.0).max(1.0)).sqrt();
        [("count", count), ("sum", sum), ("mean", mean), ("sd", sd), ("min", min), ("max", max)]
    }
}

impl Metrics {
    pub(super) fn record(&mut self, name: Symbol, measure: Measure, value: f64) {
        match measure {
            Measure::Add => *self.values.entry(name).or_default() += value,
            Measure::Set => *self.values.entry(name).or_default() = value,
            Measure::Sample => self.samples.entry(name).or_default().add(value),
        }
    }
}

impl Simulation {
    /// The run's metrics so far: those of the agents and the world, `simulated_seconds` and
    /// `rounds`.
    pub fn metrics(&self) -> BTreeMap<String, f64> {
        self.metrics_until(None)
    }

    /// Like `metrics`, for a run with a time bound, whose clock is just past the bound.
    pub(crate) fn metrics_until(&self, bound: Option<u64>) -> BTreeMap<String, f64> {
        let now = self.state.now.min(bound.unwrap_or(u64::MAX));
        let mut all = BTreeMap::from([
            ("simulated_seconds".to_owned(), now as f64 / 1e6),
            ("rounds".to_owned(), self.state.round as f64),
        ]);
        all.extend(self.world_metrics(now));
        let Metrics { values, samples } = &self.state.metrics;
        for (name, sample) in samples {
            all.extend(sample.figures().map(|(figure, value)| (format!("{name}_{figure}"), value)));
        }
        all.extend(values.iter().map(|(name, value)| (name.to_string(), *value)));
        all.retain(|_, value| value.is_finite());
        all
    }
}

stored_struct!(Sample as Sample { count, sum, mean, squared_deviations, min, max });
