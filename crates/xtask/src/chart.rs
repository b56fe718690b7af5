//! The chart of docs/performance.md.

use std::path::Path;

use anyhow::{Context, Result};
use report::{Colour, Document, Figure, Plot, Section};
use serde::Deserialize;

#[derive(Deserialize)]
struct Timing {
    workload: String,
    ours_ms: f64,
    peer_ms: f64,
}

pub fn draw(results: &Path, svg: &Path) -> Result<()> {
    let timings: Vec<Timing> = serde_json::from_slice(&std::fs::read(results)?)?;
    let ratio = |timing: &Timing| timing.peer_ms / timing.ours_ms;
    let bar = |timing: &Timing| (format!("{} ({}×)", timing.workload, report::digits(ratio(timing), 2)), ratio(timing));
    let plot = Plot::bars("times as fast as the fastest peer", Colour::Blue, timings.iter().map(bar));
    let document =
        Document { sections: vec![Section::new("").figure(Figure::new("speed", "", [plot]))], ..Document::default() };
    let files = report::files(&document, false, &[])?;
    Ok(data::output::write_atomically(
        svg,
        &files.iter().find(|(name, _)| name.ends_with(".svg")).context("no figure")?.1[..],
    )?)
}
