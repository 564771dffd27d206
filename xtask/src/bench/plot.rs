//! A scatter plot of our times against the best peer's.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use plotters::prelude::*;

use super::table::Comparison;

/// The least time on the axes, in seconds.
const LEAST: f64 = 0.0005;

pub fn scatter<'a>(
    file: &Path,
    title: &str,
    cap: Duration,
    cases: impl Iterator<Item = &'a Comparison>,
) -> Result<()> {
    let area = SVGBackend::new(file, (400, 400)).into_drawing_area();
    area.fill(&WHITE)?;
    let most = 1.3 * cap.as_secs_f64();
    let axis = || (LEAST..most).log_scale();
    let mut chart = ChartBuilder::on(&area)
        .caption(title, ("sans-serif", 20))
        .margin(10)
        .x_label_area_size(40)
        .y_label_area_size(55)
        .build_cartesian_2d(axis(), axis())?;
    let seconds = |time: &f64| format!("{}", (time * 1e4).round() / 1e4);
    chart
        .configure_mesh()
        .max_light_lines(0)
        .x_desc("the fastest peer, in seconds")
        .y_desc("omega, in seconds")
        .x_label_formatter(&seconds)
        .y_label_formatter(&seconds)
        .draw()?;
    // Equal times, and omega ten times as fast.
    for (factor, style) in [(1.0, BLACK.mix(0.8)), (10.0, BLACK.mix(0.3))] {
        chart.draw_series([PathElement::new(
            [(factor * LEAST, LEAST), (most, most / factor)],
            style,
        )])?;
    }
    chart.draw_series(cases.filter_map(|case| {
        let (ours, theirs) = case.times()?;
        let [x, y] = [theirs, ours].map(|time| time.as_secs_f64().max(LEAST));
        Some(Circle::new((x, y), 3, if case.is_lost() { RED } else { BLUE }.mix(0.45).filled()))
    }))?;
    Ok(area.present()?)
}
