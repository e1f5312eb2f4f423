//! Results as CSV files and as text.

use std::collections::BTreeSet;
use std::path::Path;

use super::results::{Group, Results};
use super::statistics::Estimate;
use super::{RunStatus, Shard, SweepRun, journal};
use crate::diagnostic::Diagnostic;
use crate::runtime::recorder::inert;
use crate::source::replace;

pub(super) const RUNS: &str = "runs.csv";
pub(super) const SUMMARY: &str = "summary.csv";

const RUN_COLUMNS: [&str; 5] = ["seed", "status", "error", "failed_goals", "format_version"];
const SUMMARY_COLUMNS: [&str; 9] =
    ["metric", "runs", "failed", "mean", "sd", "ci95_low", "ci95_high", "min", "max"];

const PAGE_WIDTH: usize = 100;

/// The name of a shard's table.
pub(super) fn runs_of(shard: Shard) -> String {
    format!("runs-{shard}.csv")
}

fn csv_text(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in std::iter::once(header).chain(rows) {
        table.write_record(row.into_iter().map(inert)).expect("memory takes any row");
    }
    String::from_utf8_lossy(&table.into_inner().expect("memory takes any row")).into_owned()
}

/// The heading for a parameter or a metric, changed if it clashes with a column in `taken`.
pub(super) fn heading(kind: &str, name: &str, taken: &[&str]) -> String {
    if taken.contains(&name) { format!("{kind}.{name}") } else { name.to_owned() }
}

pub(super) fn number(value: Option<f64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub(super) fn write_runs(results: &Results, path: &Path) -> Result<(), Diagnostic> {
    replace(path, &[SweepRun::table(results.runs()).as_bytes()])
}

impl SweepRun {
    /// The runs of one sweep, as the text of `runs.csv`.
    pub fn table<'a>(runs: impl IntoIterator<Item = &'a SweepRun>) -> String {
        runs_table(&Vec::from_iter(runs))
    }
}

fn runs_table(runs: &[&SweepRun]) -> String {
    let metrics = BTreeSet::from_iter(runs.iter().flat_map(|run| run.metrics.keys()));
    let first = runs.first().into_iter();
    let parameters: Vec<&str> =
        first.flat_map(|run| run.settings.keys().map(String::as_str)).collect();
    let taken = [&RUN_COLUMNS[..], &parameters].concat();
    let [seed, status, error, failed_goals, version] = RUN_COLUMNS.map(str::to_owned);
    let mut header = vec![seed];
    header.extend(parameters.iter().map(|name| heading("parameter", name, &RUN_COLUMNS)));
    header.extend([status, error, failed_goals]);
    header.extend(metrics.iter().map(|name| heading("metric", name, &taken)));
    header.push(version);
    let row = |run: &SweepRun| {
        let mut row = vec![run.seed.to_string()];
        row.extend(run.settings.values().cloned());
        row.extend([
            format!("{:?}", run.status).to_lowercase(),
            run.error.clone(),
            run.failed_goals.to_string(),
        ]);
        row.extend(metrics.iter().map(|name| number(run.metrics.get(*name).copied())));
        row.push(journal::VERSION.to_string());
        row
    };
    csv_text(header, runs.iter().copied().map(row))
}

pub(super) fn write_summary(results: &Results, path: &Path) -> Result<(), Diagnostic> {
    let varied = results.varied.iter().map(|name| heading("parameter", name, &SUMMARY_COLUMNS));
    let header = varied.chain(SUMMARY_COLUMNS.map(str::to_owned)).collect();
    let row = |group: &Group, metric: &String| {
        let estimate = group.estimate(metric);
        let failed = group.runs.iter().filter(|run| run.status == RunStatus::Failed).count();
        let figures = estimate.map(|Estimate { mean, deviation, margin, min, max, .. }| {
            [
                Some(mean),
                deviation,
                margin.map(|it| mean - it),
                margin.map(|it| mean + it),
                Some(min),
                Some(max),
            ]
        });
        let mut row = group.labels.clone();
        row.extend([
            metric.clone(),
            estimate.map_or(0, |it| it.count).to_string(),
            failed.to_string(),
        ]);
        row.extend(figures.unwrap_or_default().map(number));
        row
    };
    let rows = results
        .groups
        .iter()
        .flat_map(|group| results.metrics.iter().map(|metric| row(group, metric)));
    replace(path, &[csv_text(header, rows).as_bytes()])
}

/// The mean and its margin, to two digits of the margin or else four of the mean.
/// Extremes get an exponent.
fn interval(estimate: Estimate) -> String {
    let decimals = |value: f64, digits: f64| {
        (digits - 1.0 - libm::log10(value.abs()).floor()).clamp(0.0, 12.0) as usize
    };
    let mean = estimate.mean;
    let size = mean.abs().max(estimate.margin.unwrap_or(0.0));
    if size != 0.0 && !(1e-8..1e15).contains(&size) {
        let margin = estimate.margin.filter(|margin| *margin > 0.0);
        return margin.map_or(format!("{mean:.3e}"), |margin| format!("{mean:.3e} ± {margin:.1e}"));
    }
    match estimate.margin.filter(|margin| *margin > 1e-12) {
        Some(margin) => format!("{mean:.0$} ± {margin:.0$}", decimals(margin, 2.0)),
        None => number(format!("{mean:.0$}", decimals(mean, 4.0)).parse().ok()),
    }
}

/// The estimate, and how many runs it rests on if that is not all.
fn cell(group: &Group, metric: &str) -> String {
    match group.estimate(metric) {
        Some(estimate) if estimate.count < group.size() => {
            format!("{} ({} of {} runs)", interval(estimate), estimate.count, group.size())
        }
        estimate => estimate.map_or("-".into(), interval),
    }
}

/// A column of cells that are equally wide.
fn column(heading: &str, cells: impl Iterator<Item = String>, flush_right: bool) -> Vec<String> {
    let cells = std::iter::once(heading.to_owned()).chain(cells);
    let cells: Vec<String> = cells.map(|cell| cell.replace(char::is_control, " ")).collect();
    let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
    let pad = |cell: &String| {
        let padding = " ".repeat(width - cell.chars().count());
        if flush_right { padding + cell } else { cell.clone() + &padding }
    };
    cells.iter().map(pad).collect()
}

/// A row for each combination. Metrics that do not fit the page continue in another table.
pub(super) fn overview(results: &Results) -> String {
    let groups = &results.groups;
    let label = |(index, name): (usize, &String)| {
        column(name, groups.iter().map(|group| group.labels[index].clone()), false)
    };
    let labels: Vec<_> = results.varied.iter().enumerate().map(label).collect();
    let mut tables: Vec<Vec<Vec<String>>> = Vec::new();
    for metric in &results.shown {
        let cells = groups.iter().map(|group| cell(group, metric));
        let next = column(metric, cells, true);
        let width = |table: &[Vec<String>]| {
            table.iter().chain([&next]).map(|it| it[0].chars().count() + 3).sum::<usize>()
        };
        match tables.last_mut().filter(|table| width(table) <= PAGE_WIDTH) {
            Some(table) => table.push(next),
            None => tables.push([&labels[..], &[next]].concat()),
        }
    }
    let line = |table: &[Vec<String>], row: usize| {
        table.iter().map(|it| &*it[row]).collect::<Vec<_>>().join("   ") + "\n"
    };
    let text = |table: &Vec<Vec<String>>| {
        (0..=groups.len()).map(|row| line(table, row)).collect::<String>()
    };
    let rest = (results.left_out > 0).then(|| {
        let (count, all) = (results.left_out, results.metrics.len());
        format!(
            "{count} of {all} metrics are left out here and in the plots: see {SUMMARY}, or \
             choose with `--metric`\n"
        )
    });
    tables.iter().map(text).chain(rest).collect::<Vec<_>>().join("\n")
}
