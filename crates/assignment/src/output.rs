//! Writes a report into its folder.

use std::path::Path;

use anyhow::Result;
use data::Staged;
use report::{Document, File};

use crate::cli;

/// Writes `document` and `more` files. No earlier file is replaced until every new one is on disk.
/// Figures of the earlier report that this one lacks are removed; other files stay.
pub fn write_report(folder: &Path, document: &Document, with_pdf: bool, more: Vec<File>) -> Result<()> {
    let rendered = report::files(document, with_pdf)?;
    rendered.warnings.iter().for_each(|warning| cli::warn("warning", warning));
    let earlier = std::fs::read_to_string(folder.join("report.md")).unwrap_or_default();
    let stage = |(name, bytes): &File| Staged::new(&folder.join(name), &mut &bytes[..]);
    let staged: Vec<Staged> = rendered.files.iter().chain(&more).map(stage).collect::<Result<_, _>>()?;
    staged.into_iter().try_for_each(Staged::commit)?;
    for stale in report::figures_named_in(&earlier).filter(|name| document.figures().all(|figure| figure.name != *name))
    {
        for form in ["svg", "png", "csv"] {
            // Not every figure has every form.
            let _ = std::fs::remove_file(folder.join(format!("figures/{stale}.{form}")));
        }
    }
    Ok(())
}
