//! The metrics that agents record and read.

use std::collections::BTreeMap;

use im::OrdMap;

use crate::agent::{Measure, Society};
use crate::checkpoint::stored_struct;
use crate::term::Symbol;

/// What the agents have recorded.
#[derive(Clone, Default)]
pub(crate) struct Metrics {
    pub values: OrdMap<Symbol, f64>,
    pub samples: OrdMap<Symbol, Sample>,
}

/// Running statistics of observations, by Welford's method.
#[derive(Clone, Default)]
pub(crate) struct Sample {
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
    /// The figure of a sample that a name such as `wait_mean` stands for.
    fn sampled(&self, name: Symbol) -> Option<f64> {
        let (name, wanted) = name.as_str().rsplit_once('_')?;
        let figures = self.samples.get(&Symbol::existing(name)?)?.figures();
        figures.iter().find(|(figure, _)| *figure == wanted).map(|(_, value)| *value)
    }

    pub(crate) fn record(&mut self, name: Symbol, measure: Measure, value: f64) {
        match measure {
            Measure::Add => *self.values.entry(name).or_default() += value,
            Measure::Set => *self.values.entry(name).or_default() = value,
            Measure::Sample => self.samples.entry(name).or_default().add(value),
        }
    }
}

impl Society {
    /// Adds all metrics but those of the world and the clock. A later one replaces its namesake.
    pub(crate) fn list_metrics(&self, all: &mut BTreeMap<String, f64>) {
        all.extend(self.network.as_ref().map(|it| ("links".to_owned(), it.size() as f64)));
        let Metrics { values, samples } = &self.metrics;
        for (name, sample) in samples {
            all.extend(sample.figures().map(|(figure, value)| (format!("{name}_{figure}"), value)));
        }
        all.extend(values.iter().map(|(name, value)| (name.to_string(), *value)));
        all.extend(self.census.iter().filter_map(|it| Some((it.name.to_string(), it.figure()?))));
    }

    /// A metric that would have two sources, if this is the first time that `name` is so recorded.
    pub(crate) fn clashing_metric(&self, name: Symbol, measure: Measure) -> Option<String> {
        let Metrics { values, samples } = &self.metrics;
        let is_figure = |name| self.census.iter().any(|it| it.name == name);
        if let Measure::Sample = measure {
            let figures = (!samples.contains_key(&name)).then(Sample::default)?;
            let is_taken = |name| values.contains_key(&name) || is_figure(name);
            let names = figures.figures().map(|(figure, _)| format!("{name}_{figure}"));
            return names.into_iter().find(|name| Symbol::existing(name).is_some_and(is_taken));
        }
        let is_taken = || match name.as_str() {
            "rounds" | "simulated_seconds" => true,
            "links" if self.network.is_some() => true,
            _ => is_figure(name) || self.metrics.sampled(name).is_some(),
        };
        (!values.contains_key(&name) && is_taken()).then(|| name.to_string())
    }

    /// One metric, as the whole list would give it.
    pub(crate) fn metric(&self, name: Symbol, now: u64) -> Option<f64> {
        let figure = || self.census.iter().filter(|it| it.name == name).find_map(|it| it.figure());
        let kept = || match (name.as_str(), &self.network) {
            ("simulated_seconds", _) => Some(now as f64 / 1e6),
            ("links", Some(network)) => Some(network.size() as f64),
            (wanted, _) => {
                let of_world = self.world.as_ref()?.metrics(now).ok()?;
                of_world.iter().rfind(|(name, _)| name == wanted).map(|(_, value)| *value)
            }
        };
        let value = figure().or_else(|| self.metrics.values.get(&name).copied());
        value.or_else(|| self.metrics.sampled(name)).or_else(kept).filter(|value| value.is_finite())
    }
}

stored_struct!(Sample as Sample { count, sum, mean, squared_deviations, min, max });
