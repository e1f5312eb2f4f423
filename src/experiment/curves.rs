//! Each metric over time, averaged over the seeds, from the series of a sweep's runs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::results::{Group, Results};
use super::statistics::{CriticalValues, Estimate, Running};
use super::{RunStatus, SweepRun, figure, plot, plot_files, records, tables};
use crate::diagnostic::Diagnostic;
use crate::platform::files;
use crate::runtime::SERIES;
use crate::runtime::recorder::{CsvResult, csv_reader, csv_writer, inert};
use crate::source::{cannot_write, replace};

const TABLE: &str = "curves.csv";
const PLOTS: &str = "curves";
const COLUMNS: [&str; 7] = ["metric", "time", "runs", "mean", "sd", "ci95_low", "ci95_high"];

/// More curves than this in one plot could not be told apart.
const MOST_CURVES: usize = 16;
/// A longer curve is thinned for its plot.
const MOST_POINTS: usize = 500;

/// Deletes what earlier sweeps with these metrics have written.
pub(super) fn remove(folder: &Path, metrics: &BTreeSet<String>) -> Result<(), Diagnostic> {
    plot_files::remove(&folder.join(PLOTS), metrics)?;
    files::prune(&folder.join(PLOTS));
    records::remove_file(&folder.join(TABLE))
}

/// By metric, the statistics of each sample. A run that has finished keeps its last values, or the
/// end of a curve would show only the runs that last longest.
fn gather(folder: &Path, group: &Group, metrics: &[String]) -> CsvResult<Vec<Vec<Running>>> {
    let mut curves = vec![Vec::<Running>::new(); metrics.len()];
    let mut lengths: Vec<(&SweepRun, usize)> = Vec::new();
    for run in group.runs.iter().filter(|run| run.tables.iter().any(|it| it == SERIES)) {
        let mut rows = csv_reader(&records::part(folder, run, SERIES))?;
        let header: BTreeMap<&str, usize> = rows.headers()?.iter().zip(0..).collect();
        let heading = |name: &String| tables::heading("metric", &inert(name.clone()), &["time"]);
        let columns =
            Vec::from_iter(metrics.iter().map(|name| header.get(&*heading(name)).copied()));
        let mut length = 0;
        for row in rows.into_records() {
            let row = row?;
            for (curve, column) in curves.iter_mut().zip(&columns) {
                curve.resize(curve.len().max(length + 1), Running::default());
                curve[length].add(column.and_then(|at| row.get(at)?.parse().ok()));
            }
            length += 1;
        }
        lengths.push((run, length));
    }
    for (run, length) in lengths.into_iter().filter(|(run, _)| run.status == RunStatus::Finished) {
        for (curve, metric) in curves.iter_mut().zip(metrics) {
            curve[length..].iter_mut().for_each(|it| it.add(run.metrics.get(metric).copied()));
        }
    }
    Ok(curves)
}

/// For each metric that is shown, the points of each group's curve.
type Plotted<'a> = BTreeMap<&'a String, Vec<Vec<(f64, Estimate)>>>;

fn write_table<'a>(results: &'a Results, folder: &Path, interval: u64) -> CsvResult<Plotted<'a>> {
    let mut out = csv_writer(&folder.join(TABLE), 0)?;
    let varied = results.varied.iter().map(|name| tables::heading("parameter", name, &COLUMNS));
    out.write_record(varied.chain(COLUMNS.map(str::to_owned)))?;
    let (mut plotted, mut critical) = (Plotted::new(), CriticalValues::default());
    for group in &results.groups {
        for (metric, curve) in results.metrics.iter().zip(gather(folder, group, &results.metrics)?)
        {
            let times = (0_u64..).map(|index| index.saturating_mul(interval) as f64 / 1e6);
            let points = times
                .zip(&curve)
                .filter_map(|(time, it)| Some((time, it.estimate(&mut critical)?)));
            let points = Vec::from_iter(points);
            for (time, Estimate { count, mean, deviation, margin, .. }) in &points {
                let figures = [
                    Some(*mean),
                    *deviation,
                    margin.map(|it| mean - it),
                    margin.map(|it| mean + it),
                ];
                let names = group.labels.iter().chain([metric]).cloned().map(inert);
                out.write_record(
                    names
                        .chain([time.to_string(), count.to_string()])
                        .chain(figures.map(tables::number)),
                )?;
            }
            let is_clock = ["simulated_seconds", "step"].contains(&&**metric);
            if results.groups.len() <= MOST_CURVES && results.shown.contains(metric) && !is_clock {
                let stride = points.len().div_ceil(MOST_POINTS).max(1);
                plotted
                    .entry(metric)
                    .or_default()
                    .push(points.into_iter().step_by(stride).collect());
            }
        }
    }
    Ok(out.flush().map(|()| plotted)?)
}

pub(super) fn write(
    results: &Results,
    folder: &Path,
    title: &str,
    interval: u64,
) -> Result<(), Diagnostic> {
    let plotted = write_table(results, folder, interval)
        .map_err(|it| cannot_write(&folder.join(TABLE), it))?;
    let (plots, mut taken) = (folder.join(PLOTS), BTreeSet::new());
    for (metric, curves) in plotted {
        let path = plot_files::unused_path(&plots, metric, &mut taken);
        files::create_folder(&plots).map_err(|error| cannot_write(&plots, error))?;
        let svg = plot::draw(&figure::over_time(results, metric, curves, interval), title);
        replace(&path, &[svg.map_err(|error| cannot_write(&path, error))?.as_bytes()])?;
    }
    Ok(())
}
