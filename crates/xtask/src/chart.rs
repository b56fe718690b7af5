//! The chart of docs/performance.md.

use std::path::Path;

use anyhow::{Context, Result};
use report::{Colour, Document, Figure, Plot, Scale, Section, Series};
use serde::Deserialize;

#[derive(Deserialize)]
struct Timing {
    workload: String,
    ours_ms: f64,
    peer_ms: f64,
}

pub fn draw(results: &Path, svg: &Path) -> Result<()> {
    let timings: Vec<Timing> = serde_json::from_slice(&std::fs::read(results)?)?;
    let (low, high) = report::extent(timings.iter().map(|timing| timing.peer_ms));
    let guide = |label: &str, ratio: f64| Series::line(label, Colour::Grey, [low, high].map(|ms| (ms, ms / ratio)));
    let point = |(i, timing): (usize, &Timing)| {
        let label = format!("{} ({}×)", timing.workload, report::digits(timing.peer_ms / timing.ours_ms, 2));
        let series = Series::line(label, Colour::nth(i), [(timing.peer_ms, timing.ours_ms)]);
        if i % 2 == 0 { series.dots() } else { series.triangles() }
    };
    let plot = Plot::new("fastest peer (ms)", "fitlab (ms)").scales(Scale::Log, Scale::Log);
    let plot = plot
        .with([guide("as fast", 1.0), guide("twice as fast", 2.0).dashed()])
        .with(timings.iter().enumerate().map(point));
    let document =
        Document { sections: vec![Section::new("").figure(Figure::new("speed", "", [plot]))], ..Document::default() };
    let files = report::files(&document, false, &[])?;
    Ok(data::output::write_atomically(
        svg,
        &files.iter().find(|(name, _)| name.ends_with(".svg")).context("no figure")?.1[..],
    )?)
}
