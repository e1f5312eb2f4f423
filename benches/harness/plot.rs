//! Time and memory against the number of agents, as an SVG file.

use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::Result;
use crate::measure::Figures;
use crate::modes::Entry;
use crate::program::JASON;

const SYSTEMS: [(&str, RGBColor); 2] =
    [("Tertulia", RGBColor(0, 114, 178)), (JASON, RGBColor(213, 94, 0))];

pub fn draw(points: &[(f64, Entry)], path: &Path) -> Result<()> {
    let page = SVGBackend::new(path, (960, 380)).into_drawing_area();
    page.fill(&WHITE)?;
    let (left, right) = page.split_horizontally(480);
    panel(&left, "wall time (s)", points, |figures| figures.seconds)?;
    panel(&right, "peak memory (MiB)", points, |figures| figures.mebibytes)?;
    Ok(page.present()?)
}

fn panel(
    area: &DrawingArea<SVGBackend, Shift>,
    title: &str,
    points: &[(f64, Entry)],
    value: fn(&Figures) -> f64,
) -> Result<()> {
    let range = |values: Vec<f64>| {
        let least = values.iter().copied().fold(f64::MAX, f64::min);
        (least / 1.5..values.into_iter().fold(least, f64::max) * 1.5).log_scale()
    };
    let across = range(points.iter().map(|(count, _)| *count).collect());
    let up = range(points.iter().map(|(_, entry)| value(&entry.figures)).collect());
    let mut chart = ChartBuilder::on(area)
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(65)
        .build_cartesian_2d(across, up)?;
    let label = |value: &f64| (*value as f32).to_string();
    let mut mesh = chart.configure_mesh();
    mesh.x_desc("agents")
        .y_desc(title)
        .label_style(("sans-serif", 16))
        .light_line_style(TRANSPARENT);
    mesh.x_label_formatter(&label).y_label_formatter(&label).draw()?;
    for (system, colour) in SYSTEMS {
        let own = points.iter().filter(|(_, entry)| entry.system == system);
        let line: Vec<_> = own.map(|(count, entry)| (*count, value(&entry.figures))).collect();
        if !line.is_empty() {
            let series = LineSeries::new(line, colour.filled().stroke_width(2)).point_size(3);
            let key = move |at| Circle::new(at, 4, colour.filled());
            chart.draw_series(series)?.label(system).legend(key);
        }
    }
    let mut legend = chart.configure_series_labels();
    Ok(legend.position(SeriesLabelPosition::LowerRight).label_font(("sans-serif", 16)).draw()?)
}
