//! One metric's means and confidence intervals as SVG.

use std::error::Error;
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::results::Results;
use super::statistics::Estimate;

type Drawn<T = ()> = Result<T, Box<dyn Error>>;
type Page<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Area<'a> = DrawingArea<SVGBackend<'a>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(204, 121, 167),
    RGBColor(110, 110, 110),
    RGBColor(240, 228, 66),
];
const INK: RGBColor = RGBColor(40, 40, 40);
const GRID: RGBColor = RGBColor(228, 228, 228);

/// In pixels.
const CHARACTER_WIDTH: usize = 8;
const LEGEND_ROW: usize = 22;

/// The estimates, by series and by position along the horizontal axis.
struct Figure {
    axis: String,
    /// The axis's values, if they are not numbers.
    categories: Option<Vec<String>>,
    series: IndexMap<String, Vec<(f64, Estimate)>>,
}

impl Figure {
    fn new(results: &Results, metric: &str) -> Figure {
        let Some((axis, others)) = results.varied.split_first() else {
            let point = |run: &super::SweepRun| {
                Some((run.seed as f64, Estimate::of(&[*run.metrics.get(metric)?])?))
            };
            let series = [(String::new(), results.runs().filter_map(point).collect())].into();
            return Figure { axis: "seed".into(), categories: None, series };
        };
        let values: IndexSet<&String> =
            results.groups.iter().map(|group| &group.labels[0]).collect();
        let numbers: Option<Vec<f64>> =
            values.iter().map(|it| it.parse().ok().filter(|it: &f64| it.is_finite())).collect();
        let mut series: IndexMap<String, Vec<_>> = IndexMap::new();
        for group in &results.groups {
            let index = values.get_index_of(&group.labels[0]).unwrap_or(0);
            let across = numbers.as_ref().map_or(index as f64, |numbers| numbers[index]);
            let name = others
                .iter()
                .zip(&group.labels[1..])
                .map(|(key, value)| format!("{key} = {value}"));
            let points = series.entry(legible(&name.collect::<Vec<_>>().join(", "))).or_default();
            points.extend(group.estimate(metric).map(|estimate| (across, estimate)));
        }
        series.values_mut().for_each(|points| points.sort_by(|a, b| a.0.total_cmp(&b.0)));
        let categories =
            numbers.is_none().then(|| values.iter().map(|value| legible(value)).collect());
        Figure { axis: axis.clone(), categories, series }
    }

    fn ranges(&self) -> (Range<f64>, Range<f64>) {
        let points = || self.series.values().flatten();
        let ends = points().flat_map(|(_, estimate)| bounds(estimate));
        match &self.categories {
            Some(categories) => {
                let up = padded(ends.chain([0.0]));
                let on_floor = points().all(|(_, estimate)| estimate.mean >= 0.0);
                (-0.5..categories.len() as f64 - 0.5, if on_floor { 0.0..up.end } else { up })
            }
            None => (padded(points().map(|(across, _)| *across)), padded(ends)),
        }
    }
}

fn bounds(estimate: &Estimate) -> [f64; 2] {
    let margin = estimate.margin.unwrap_or(0.0);
    [estimate.mean - margin, estimate.mean + margin]
}

/// A range with room around the values, never empty and never so wide that ticks overflow.
fn padded(values: impl Iterator<Item = f64>) -> Range<f64> {
    let values = values.filter(|value| !value.is_nan()).map(|value| value.clamp(-1e150, 1e150));
    let ends = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = ends.unwrap_or_default();
    let size = low.abs().max(high.abs());
    let room = match high - low {
        _ if size < 1e-150 => 1.0,
        spread if spread < size * 1e-9 => size * 0.1,
        spread => spread * 0.06,
    };
    low - room..high + room
}

/// Short enough for a label, and with nothing that XML forbids.
fn legible(text: &str) -> String {
    text.replace(char::is_control, " ").chars().take(110).collect()
}

fn tick(value: &f64) -> String {
    let rounded: f64 = format!("{value:.9e}").parse().unwrap_or(*value);
    let plain = (rounded + 0.0).to_string();
    if plain.len() > 10 { format!("{rounded:e}") } else { plain }
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn colour(series: usize) -> RGBAColor {
    // When the palette runs out, its colours repeat in paler shades.
    COLOURS[series % COLOURS.len()].mix(1.0 / (1 + series / COLOURS.len()) as f64)
}

fn widest<'a>(labels: impl IntoIterator<Item = &'a String>) -> usize {
    labels.into_iter().map(|label| label.chars().count()).max().unwrap_or(0) * CHARACTER_WIDTH
}

fn caption(results: &Results, metric: &str) -> Option<String> {
    let groups = || results.groups.iter();
    let all: usize = groups().map(|group| group.size()).sum();
    let count: usize = groups().filter_map(|group| group.estimate(metric)).map(|it| it.count).sum();
    let means = "means over the seeds, with 95% confidence intervals";
    let partial = format!("only {count} of {all} runs have a value");
    match (results.varied.is_empty(), count < all) {
        (true, false) => None,
        (true, true) => Some(partial),
        (false, false) => Some(means.to_owned()),
        (false, true) => Some(format!("{means}; {partial}")),
    }
}

pub(super) fn draw(results: &Results, metric: &str, title: &str) -> Drawn<String> {
    let figure = Figure::new(results, metric);
    let labels_width =
        figure.categories.as_ref().map_or(0, |names| names.len() * (widest(names) + 10));
    let chart_width = (labels_width + 110).clamp(680, 4000);
    let legend_width = if figure.series.len() > 1 { widest(figure.series.keys()) + 40 } else { 0 };
    let height = (figure.series.len() * LEGEND_ROW + 90).max(440);
    let mut svg = String::new();
    {
        let size = ((chart_width + legend_width) as u32, height as u32);
        let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        page.draw_text(&legible(title), &font(20), (20, 14))?;
        if let Some(caption) = caption(results, metric) {
            page.draw_text(&caption, &font(15), (20, 38))?;
        }
        let (left, right) = page.split_horizontally(chart_width as u32);
        draw_chart(&left, &figure, metric, !results.varied.is_empty())?;
        for (index, name) in figure.series.keys().enumerate().filter(|_| legend_width > 0) {
            let top = (72 + index * LEGEND_ROW) as i32;
            right.draw(&Rectangle::new([(0, top), (13, top + 13)], colour(index).filled()))?;
            right.draw_text(name, &font(16), (20, top + 2))?;
        }
        page.present()?;
    }
    Ok(svg)
}

fn draw_chart(page: &Page, figure: &Figure, metric: &str, joined: bool) -> Drawn {
    let (across, up) = figure.ranges();
    let floor = up.start;
    let mut builder = ChartBuilder::on(page);
    builder.margin(16).margin_top(68).x_label_area_size(50).y_label_area_size(80);
    let mut chart = builder.build_cartesian_2d(across, up)?;
    let whole = figure.series.values().flatten().all(|(across, _)| across.fract() == 0.0);
    let across_tick =
        |value: &f64| if whole && value.fract() != 0.0 { String::new() } else { tick(value) };
    let mut mesh = chart.configure_mesh();
    mesh.disable_x_mesh().bold_line_style(GRID).max_light_lines(0).axis_style(INK);
    mesh.x_desc(&figure.axis)
        .y_desc(legible(metric))
        .label_style(font(16))
        .axis_desc_style(font(18));
    mesh.x_labels(if figure.categories.is_some() { 0 } else { 10 }).y_labels(8);
    mesh.x_label_formatter(&across_tick).y_label_formatter(&tick).draw()?;
    let area = chart.plotting_area();
    for (index, name) in figure.categories.iter().flatten().enumerate() {
        let style = font(16).pos(Pos::new(HPos::Center, VPos::Top));
        let (x, y) = area.map_coordinate(&(index as f64, floor));
        page.draw_text(name, &style, (x, y + 10))?;
    }
    let width = 0.8 / figure.series.len() as f64;
    for (index, points) in figure.series.values().enumerate() {
        match figure.categories {
            Some(_) => draw_bars(area, points, width * index as f64 - 0.4, width, colour(index))?,
            None => draw_line(area, points, joined, colour(index))?,
        }
    }
    Ok(())
}

fn draw_bars(
    area: &Area,
    points: &[(f64, Estimate)],
    offset: f64,
    width: f64,
    colour: RGBAColor,
) -> Drawn {
    for (across, estimate) in points {
        let middle = across + offset + width / 2.0;
        let corners = [(middle - width * 0.46, 0.0), (middle + width * 0.46, estimate.mean)];
        area.draw(&Rectangle::new(corners, colour.filled()))?;
        draw_interval(area, middle, estimate, INK.into())?;
    }
    Ok(())
}

fn draw_line(area: &Area, points: &[(f64, Estimate)], joined: bool, colour: RGBAColor) -> Drawn {
    if joined {
        let means: Vec<_> =
            points.iter().map(|(across, estimate)| (*across, estimate.mean)).collect();
        area.draw(&PathElement::new(means, colour.stroke_width(2)))?;
    }
    for (across, estimate) in points {
        draw_interval(area, *across, estimate, colour)?;
        area.draw(&Circle::new((*across, estimate.mean), 4, colour.filled()))?;
    }
    Ok(())
}

fn draw_interval(area: &Area, across: f64, estimate: &Estimate, colour: RGBAColor) -> Drawn {
    let [low, high] = bounds(estimate);
    if low < high {
        area.draw(&PathElement::new([(across, low), (across, high)], colour))?;
        for end in [low, high] {
            area.draw(
                &(EmptyElement::at((across, end)) + PathElement::new([(-4, 0), (4, 0)], colour)),
            )?;
        }
    }
    Ok(())
}
