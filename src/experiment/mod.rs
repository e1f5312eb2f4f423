//! Sweeps: a project run over a grid of settings and seeds, with tables and plots of the metrics.

mod curves;
mod design;
mod figure;
mod file;
mod journal;
mod plot;
mod plot_files;
mod records;
mod remote;
mod results;
mod runner;
mod sampling;
mod single;
mod statistics;
mod tables;

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use design::Experiment;
pub(crate) use design::{Seeds, Setting};
pub(crate) use file::experiments_in_file;
use journal::Journal;
pub use remote::{SweepJob, SweepResult};
pub(crate) use results::Results;
pub use runner::Sweep;
pub(crate) use sampling::{Range, Sampling};
#[cfg(feature = "cli")]
pub(crate) use single::{Job, JobResult, JobRunner, Runner};

/// What became of one run of a sweep. Serde writes it as the journal does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SweepRun {
    /// The run's seed.
    pub seed: u64,
    /// Every parameter, as written after `--set`.
    pub settings: BTreeMap<String, String>,
    /// How the run ended.
    pub status: RunStatus,
    /// Why the run failed. It is empty for any other run.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub error: String,
    /// How many goals failed with no handler.
    pub failed_goals: u64,
    /// The run's metrics. A run that failed has none.
    pub metrics: BTreeMap<String, f64>,
    /// The tables that it has written in the sweep's folder.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tables: Vec<String>,
}

/// How a run of a sweep ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RunStatus {
    /// The program came to its end.
    Finished,
    /// It reached the time or the round that was asked for.
    Stopped,
    /// It did not load, hit a limit, or stopped with a status other than 0.
    Failed,
}

/// When a run ends early, what makes it fail, and how often it is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stopping {
    /// In microseconds.
    pub until: Option<u64>,
    pub max_cycles: Option<u64>,
    pub strict: bool,
    /// The interval of the series, in microseconds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sample: Option<u64>,
}

/// One of several equal parts of a sweep.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    /// From 1.
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, Self::Err> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) if (1..=count).contains(&index) => Ok(Shard { index, count }),
            _ => Err("write I/N with I from 1 to N, as in 2/8"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-of-{}", self.index, self.count)
    }
}
