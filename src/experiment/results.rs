//! The finished runs of a sweep, grouped and summarised.

use std::collections::BTreeSet;
use std::path::Path;

use super::journal::Runs;
use super::statistics::Estimate;
use super::{RunStatus, Shard, Sweep, SweepRun, plot, tables};
use crate::diagnostic::Diagnostic;
use crate::source::{cannot_write, replace};

/// The runs of one combination of settings, in the order of the seeds.
pub(super) struct Group {
    /// The values of the parameters that vary.
    pub labels: Vec<String>,
    pub runs: Vec<SweepRun>,
}

impl Group {
    pub(super) fn estimate(&self, metric: &str) -> Option<Estimate> {
        let good = self.runs.iter().filter(|run| run.status != RunStatus::Failed);
        Estimate::of(&good.filter_map(|run| run.metrics.get(metric).copied()).collect::<Vec<_>>())
    }
}

pub(crate) struct Results {
    /// The parameters that vary.
    pub(super) varied: Vec<String>,
    pub(super) groups: Vec<Group>,
    pub(super) metrics: Vec<String>,
    /// The metrics to print and plot.
    pub(super) shown: Vec<String>,
    /// Metrics that were asked for and that no run recorded.
    pub warnings: Vec<Diagnostic>,
    pub missing: usize,
    shard: Option<Shard>,
}

impl Results {
    /// More plots than this, unless they are asked for by name, would only bury the useful ones.
    const MOST_SHOWN: usize = 48;

    pub(super) fn new(sweep: &Sweep, finished: &Runs) -> Results {
        let labels =
            |case: usize| sweep.varied.iter().map(|key| sweep.cases[case][key].clone()).collect();
        let mut groups: Vec<Group> = (0..sweep.cases.len())
            .map(|case| Group { labels: labels(case), runs: Vec::new() })
            .collect();
        let mut missing = 0;
        for task in sweep.tasks() {
            match sweep.finished(task, finished) {
                Some(run) => groups[task.case].runs.push(run.clone()),
                None => missing += 1,
            }
        }
        let names = groups.iter().flat_map(|group| &group.runs).flat_map(|run| run.metrics.keys());
        let metrics: Vec<&str> =
            BTreeSet::from_iter(names).into_iter().map(String::as_str).collect();
        let (mut shown, absent): (Vec<_>, Vec<_>) =
            sweep.design.metrics.iter().cloned().partition(|name| metrics.contains(&name.as_str()));
        let warning =
            |name: &String| crate::project::unknown("metric", name, &metrics).into_warning();
        let warnings = absent.iter().filter(|_| !metrics.is_empty()).map(warning).collect();
        let metrics: Vec<String> = metrics.into_iter().map(str::to_owned).collect();
        if shown.is_empty() {
            shown = metrics.iter().take(Results::MOST_SHOWN).cloned().collect();
        }
        Results {
            varied: sweep.varied.clone(),
            groups,
            metrics,
            shown,
            warnings,
            missing,
            shard: sweep.shard,
        }
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = &SweepRun> {
        self.groups.iter().flat_map(|group| &group.runs)
    }

    pub(super) fn into_runs(self) -> Vec<SweepRun> {
        self.groups.into_iter().flat_map(|group| group.runs).collect()
    }

    /// The means and intervals, as text for a terminal.
    pub(crate) fn overview(&self) -> String {
        tables::overview(self)
    }

    /// Writes the tables and plots. A shard writes only its runs.
    pub(crate) fn write(&self, folder: &Path, title: &str) -> Result<(), Diagnostic> {
        if let Some(shard) = self.shard {
            return tables::write_runs(self, &folder.join(format!("runs-{shard}.csv")));
        }
        tables::write_runs(self, &folder.join(tables::RUNS))?;
        tables::write_summary(self, &folder.join(tables::SUMMARY))?;
        let mut taken = BTreeSet::new();
        for metric in &self.shown {
            // A metric's name is user input, and must not form a path outside the folder.
            let safe = |it: char| if it.is_alphanumeric() || it == '-' { it } else { '_' };
            let mut stem: String = metric.chars().take(50).map(safe).collect();
            while !taken.insert(stem.to_lowercase()) {
                stem.push('_');
            }
            let path = folder.join(format!("{stem}.svg"));
            let svg =
                plot::draw(self, metric, title).map_err(|error| cannot_write(&path, error))?;
            replace(&path, &[svg.as_bytes()])?;
        }
        Ok(())
    }
}
