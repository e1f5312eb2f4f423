//! A figure as SVG. Its series differ in more than colour, so that it can be printed in grey.

use std::error::Error;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::figure::{Figure, Style, legible};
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

/// The lengths of the dashes and gaps of each series' line.
const DASHES: [&str; 6] = ["none", "9 5", "2 4", "11 4 2 4", "5 3", "16 5"];
/// The corners of each series' marker.
const MARKERS: [&[(i32, i32)]; 5] = [
    &[(-2, -4), (2, -4), (4, -2), (4, 2), (2, 4), (-2, 4), (-4, 2), (-4, -2)],
    &[(0, -6), (6, 4), (-6, 4)],
    &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
    &[(0, -6), (6, 0), (0, 6), (-6, 0)],
    &[(0, 6), (6, -4), (-6, -4)],
];
/// How many markers a curve has.
const MARKERS_ON_CURVE: usize = 8;

impl Figure {
    fn categories(&self) -> Option<&[String]> {
        if let Style::Bars(names) = &self.style { Some(names) } else { None }
    }

    fn ranges(&self) -> (Range<f64>, Range<f64>) {
        let points = || self.series.values().flatten();
        let ends = points().flat_map(|(_, estimate)| bounds(estimate));
        match self.categories() {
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

/// Plotters has no dashes or hatching that stay one element, so they are added to its text. A series
/// is known by its colour.
fn with_textures(mut svg: String, figure: &Figure) -> String {
    let mut patterns = String::new();
    for (index, RGBColor(red, green, blue)) in
        COLOURS.iter().enumerate().take(figure.series.len()).skip(1)
    {
        let colour = format!("#{red:02X}{green:02X}{blue:02X}");
        if figure.categories().is_some() {
            let (angle, gap) = ([0, 45, 135, 90][index % 4], if index < 5 { 7 } else { 4 });
            patterns += &format!(
                "<pattern id=\"hatch{index}\" width=\"{gap}\" height=\"{gap}\" patternUnits=\"userSpaceOnUse\" \
                 patternTransform=\"rotate({angle})\"><path d=\"M0 0H9V9H0z\" fill=\"{colour}\"/>\
                 <path d=\"M1 0V9\" stroke=\"white\" stroke-width=\"2\"/></pattern>\n"
            );
            svg =
                svg.replace(&format!("fill=\"{colour}\""), &format!("fill=\"url(#hatch{index})\""));
        } else {
            let line = format!("stroke=\"{colour}\" stroke-width=\"2\"");
            svg = svg.replace(
                &line,
                &format!("{line} stroke-dasharray=\"{}\"", DASHES[index % DASHES.len()]),
            );
        }
    }
    svg.replace("</svg>", &(patterns + "</svg>"))
}

pub(super) fn draw(figure: &Figure, title: &str) -> Drawn<String> {
    let labels_width = figure.categories().map_or(0, |names| names.len() * (widest(names) + 10));
    let chart_width = (labels_width + 110).clamp(680, 4000);
    let legend_width = if figure.series.len() > 1 { widest(figure.series.keys()) + 70 } else { 0 };
    let height = (figure.series.len() * LEGEND_ROW + 90).max(440);
    let mut svg = String::new();
    {
        let size = ((chart_width + legend_width) as u32, height as u32);
        let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        page.draw_text(&legible(title), &font(20), (20, 14))?;
        page.draw_text(&figure.caption, &font(15), (20, 38))?;
        let (left, right) = page.split_horizontally(chart_width as u32);
        draw_chart(&left, figure)?;
        for (index, name) in figure.series.keys().enumerate().filter(|_| legend_width > 0) {
            draw_key(&right, &figure.style, index, name)?;
        }
        page.present()?;
    }
    Ok(with_textures(svg, figure))
}

fn draw_key(page: &Page, style: &Style, index: usize, name: &str) -> Drawn {
    let middle = (78 + index * LEGEND_ROW) as i32;
    if let Style::Lines | Style::Curves = style {
        page.draw(&PathElement::new([(0, middle), (44, middle)], colour(index).stroke_width(2)))?;
    }
    match style {
        Style::Bars(_) => page
            .draw(&Rectangle::new([(14, middle - 8), (44, middle + 8)], colour(index).filled()))?,
        _ => draw_marker(page, (22, middle), index)?,
    }
    Ok(page.draw_text(name, &font(16), (52, middle - 5))?)
}

fn draw_marker(page: &Page, (x, y): (i32, i32), series: usize) -> Drawn {
    let corners = MARKERS[series % MARKERS.len()].iter().map(|(dx, dy)| (x + dx, y + dy));
    Ok(page.draw(&Polygon::new(Vec::from_iter(corners), colour(series).filled()))?)
}

fn draw_chart(page: &Page, figure: &Figure) -> Drawn {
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
    mesh.x_desc(&figure.across).y_desc(&figure.up).label_style(font(16)).axis_desc_style(font(18));
    mesh.x_labels(if figure.categories().is_some() { 0 } else { 10 }).y_labels(8);
    mesh.x_label_formatter(&across_tick).y_label_formatter(&tick).draw()?;
    let area = chart.plotting_area();
    for (index, name) in figure.categories().into_iter().flatten().enumerate() {
        let style = font(16).pos(Pos::new(HPos::Center, VPos::Top));
        let (x, y) = area.map_coordinate(&(index as f64, floor));
        page.draw_text(name, &style, (x, y + 10))?;
    }
    let width = 0.8 / figure.series.len() as f64;
    for (index, points) in figure.series.values().enumerate() {
        match figure.style {
            Style::Bars(_) => {
                draw_bars(area, points, width * index as f64 - 0.4, width, colour(index))?
            }
            _ => draw_line(page, area, points, &figure.style, index)?,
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

fn draw_line(
    page: &Page,
    area: &Area,
    points: &[(f64, Estimate)],
    style: &Style,
    series: usize,
) -> Drawn {
    let (colour, is_curve) = (colour(series), matches!(style, Style::Curves));
    let along =
        |value: fn(&Estimate) -> f64| points.iter().map(move |(across, it)| (*across, value(it)));
    if is_curve && points.iter().any(|(_, estimate)| estimate.margin.is_some()) {
        let band = along(|it| bounds(it)[0]).chain(along(|it| bounds(it)[1]).rev());
        area.draw(&Polygon::new(Vec::from_iter(band), colour.mix(0.2).filled()))?;
    }
    if !matches!(style, Style::Points) {
        area.draw(&PathElement::new(Vec::from_iter(along(|it| it.mean)), colour.stroke_width(2)))?;
    }
    let stride = if is_curve { points.len().div_ceil(MARKERS_ON_CURVE).max(1) } else { 1 };
    for (across, estimate) in points.iter().step_by(stride) {
        if !is_curve {
            draw_interval(area, *across, estimate, colour)?;
        }
        draw_marker(page, area.map_coordinate(&(*across, estimate.mean)), series)?;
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
