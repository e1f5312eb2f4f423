//! The finished runs of a sweep, grouped and summarised.

use std::collections::BTreeSet;
use std::path::Path;

use super::figure::{self, Presentation};
use super::journal::Runs;
use super::statistics::Estimate;
use super::{RunStatus, Shard, Sweep, SweepRun, curves, plot, plot_files, records, tables};
use crate::diagnostic::Diagnostic;
use crate::source::{cannot_write, replace};

/// The runs of one combination of settings, in the order of the seeds.
pub(super) struct Group {
    /// The values of the parameters that vary.
    pub labels: Vec<String>,
    pub runs: Vec<SweepRun>,
    /// How many more the sweep asks for, which no journal has.
    pub missing: usize,
}

impl Group {
    /// How many runs the sweep asks for.
    pub(super) fn size(&self) -> usize {
        self.runs.len() + self.missing
    }

    pub(super) fn estimate(&self, metric: &str) -> Option<Estimate> {
        let good = self.runs.iter().filter(|run| run.status != RunStatus::Failed);
        Estimate::of(&good.filter_map(|run| run.metrics.get(metric).copied()).collect::<Vec<_>>())
    }
}

pub(crate) struct Results {
    /// The parameters that vary.
    pub(super) varied: Vec<String>,
    /// Those of them that were drawn from ranges.
    pub(super) sampled: Vec<String>,
    pub(super) presentation: Presentation,
    /// The interval of the series.
    sample: Option<u64>,
    /// The tables of all runs in the folder.
    tables: BTreeSet<String>,
    pub(super) groups: Vec<Group>,
    pub(super) metrics: Vec<String>,
    /// The metrics to print and plot.
    pub(super) shown: Vec<String>,
    /// How many metrics are not shown only because there are too many.
    pub(super) left_out: usize,
    /// The metrics of all runs in the folder, also those of earlier sweeps.
    ever_recorded: BTreeSet<String>,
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
            .map(|case| Group { labels: labels(case), runs: Vec::new(), missing: 0 })
            .collect();
        for task in sweep.tasks() {
            match sweep.finished(task, finished) {
                Some(run) => groups[task.case].runs.push(run.clone()),
                None => groups[task.case].missing += 1,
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
        let mut left_out = 0;
        if shown.is_empty() {
            left_out = metrics.len().saturating_sub(Results::MOST_SHOWN);
            shown = metrics.iter().take(Results::MOST_SHOWN).cloned().collect();
        }
        let all_runs = finished.values().flat_map(|runs| runs.values());
        let tables = all_runs.clone().flat_map(|run| &run.tables).cloned().collect();
        let ever_recorded = BTreeSet::from_iter(all_runs.flat_map(|run| run.metrics.keys()));
        Results {
            varied: sweep.varied.clone(),
            sampled: sweep.design.ranges.iter().map(|range| range.key.clone()).collect(),
            presentation: sweep.design.presentation.clone(),
            sample: sweep.design.stopping.sample,
            tables,
            missing: groups.iter().map(|group| group.missing).sum(),
            left_out,
            ever_recorded: ever_recorded.into_iter().cloned().collect(),
            groups,
            metrics,
            shown,
            warnings,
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
            return tables::write_runs(self, &folder.join(tables::runs_of(shard)));
        }
        tables::write_runs(self, &folder.join(tables::RUNS))?;
        tables::write_summary(self, &folder.join(tables::SUMMARY))?;
        // An earlier sweep's plot is drawn again from these runs, or else it would contradict them.
        let mut plotted = plot_files::remove(folder, &self.ever_recorded)?;
        plotted.retain(|it| self.metrics.binary_search(it).is_ok() && !self.shown.contains(it));
        let mut taken = BTreeSet::new();
        for metric in self.shown.iter().chain(plotted) {
            let path = plot_files::unused_path(folder, metric, &mut taken);
            let svg = plot::draw(&figure::at_the_end(self, metric), title);
            replace(&path, &[svg.map_err(|error| cannot_write(&path, error))?.as_bytes()])?;
        }
        records::join(folder, &self.tables, &Vec::from_iter(self.runs()))?;
        let Some(interval) = self.sample else { return Ok(()) };
        curves::remove(folder, &self.ever_recorded)?;
        curves::write(self, folder, title, interval)
    }
}
