//! What a plot shows: its series, axes and words.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::results::{Group, Results};
use super::statistics::Estimate;

/// How an experiment wants its plots.
#[derive(Clone, Debug, Default)]
pub(crate) struct Presentation {
    /// The parameter on the horizontal axis.
    pub axis: Option<String>,
    /// By the name of a parameter or a metric.
    pub labels: BTreeMap<String, String>,
    pub units: BTreeMap<String, String>,
}

impl Presentation {
    fn label(&self, name: &str) -> String {
        legible(&self.labels.get(name).cloned().unwrap_or_else(|| name.replace('_', " ")))
    }

    fn axis_label(&self, name: &str) -> String {
        let unit = self.units.get(name).map(|unit| format!(" ({})", legible(unit)));
        self.label(name) + &unit.unwrap_or_default()
    }
}

pub(super) enum Style {
    Points,
    Lines,
    /// Lines in bands of confidence.
    Curves,
    /// With the names of the positions 0, 1 and so on.
    Bars(Vec<String>),
}

/// The estimates, by series and by position along the horizontal axis.
pub(super) struct Figure {
    pub style: Style,
    pub across: String,
    pub up: String,
    pub caption: String,
    pub series: IndexMap<String, Vec<(f64, Estimate)>>,
}

/// Short enough for a label, and with nothing that XML forbids.
pub(super) fn legible(text: &str) -> String {
    text.replace(char::is_control, " ").chars().take(110).collect()
}

fn runs(count: usize) -> String {
    format!("{count} run{}", if count == 1 { "" } else { "s" })
}

fn caption(results: &Results, metric: &str, uncertainty: Option<&str>) -> String {
    let groups = || results.groups.iter();
    let all: usize = groups().map(|group| group.size()).sum();
    let count: usize = groups().filter_map(|group| group.estimate(metric)).map(|it| it.count).sum();
    let each = all / results.groups.len().max(1);
    let said = match uncertainty {
        None => format!("{}, one for each seed", runs(all)),
        Some(_) if each == 1 => "1 run each".to_owned(),
        Some(shown) => format!("means of {} each, with 95% confidence {shown}", runs(each)),
    };
    if count < all { format!("{said}; only {count} of {all} runs have a value") } else { said }
}

/// A group's values of the varied parameters that `is_named` accepts.
fn series_name(results: &Results, group: &Group, is_named: impl Fn(&String) -> bool) -> String {
    let named = results.varied.iter().zip(&group.labels).filter(|(key, _)| is_named(key));
    let parts = named.map(|(key, value)| {
        let unit = results.presentation.units.get(key).map(|unit| format!(" {unit}"));
        format!("{} = {value}{}", results.presentation.label(key), unit.unwrap_or_default())
    });
    legible(&Vec::from_iter(parts).join(", "))
}

/// A metric at the end of the runs, against a parameter or else the seed.
pub(super) fn at_the_end(results: &Results, metric: &str) -> Figure {
    let words = &results.presentation;
    let up = words.axis_label(metric);
    let Some((at, axis)) =
        results.varied.iter().enumerate().find(|(_, it)| Some(*it) == words.axis.as_ref())
    else {
        let point = |run: &super::SweepRun| {
            Some((run.seed as f64, Estimate::of(&[*run.metrics.get(metric)?])?))
        };
        let series = [(String::new(), results.runs().filter_map(point).collect())].into();
        let (across, caption) = (words.axis_label("seed"), caption(results, metric, None));
        return Figure { style: Style::Points, across, up, caption, series };
    };
    let values: IndexSet<&String> = results.groups.iter().map(|group| &group.labels[at]).collect();
    let numbers: Option<Vec<f64>> =
        values.iter().map(|it| it.parse().ok().filter(|it: &f64| it.is_finite())).collect();
    // The points of a sample all differ, and make one cloud.
    let is_sampled = |key: &String| results.sampled.contains(key);
    let mut series: IndexMap<String, Vec<_>> = IndexMap::new();
    for group in &results.groups {
        let index = values.get_index_of(&group.labels[at]).unwrap_or(0);
        let across = numbers.as_ref().map_or(index as f64, |numbers| numbers[index]);
        let name = series_name(results, group, |key| key != axis && !is_sampled(key));
        series.entry(name).or_default().extend(group.estimate(metric).map(|it| (across, it)));
    }
    series.values_mut().for_each(|points| points.sort_by(|a, b| a.0.total_cmp(&b.0)));
    let style = match numbers {
        _ if !results.sampled.is_empty() => Style::Points,
        Some(_) => Style::Lines,
        None => Style::Bars(values.iter().map(|value| legible(value)).collect()),
    };
    let caption = caption(results, metric, Some("intervals"));
    Figure { style, across: words.axis_label(axis), up, caption, series }
}

/// A metric over time, with one curve for each group. `interval` is that of the samples.
pub(super) fn over_time(
    results: &Results,
    metric: &str,
    curves: Vec<Vec<(f64, Estimate)>>,
    interval: u64,
) -> Figure {
    let units = [("days", 86_400), ("hours", 3600), ("minutes", 60)];
    let whole = units.into_iter().find(|(_, seconds)| interval.is_multiple_of(seconds * 1_000_000));
    let (unit, seconds) = whole.unwrap_or(("seconds", 1));
    let scaled = |points: Vec<(f64, Estimate)>| {
        Vec::from_iter(points.into_iter().map(|(time, it)| (time / seconds as f64, it)))
    };
    let names = results.groups.iter().map(|group| series_name(results, group, |_| true));
    let words = &results.presentation;
    Figure {
        style: Style::Curves,
        across: format!(
            "{} ({})",
            words.label("time"),
            words.units.get("time").map_or(unit.to_owned(), |it| legible(it))
        ),
        up: words.axis_label(metric),
        caption: caption(results, metric, Some("bands")),
        series: names.zip(curves.into_iter().map(scaled)).collect(),
    }
}
