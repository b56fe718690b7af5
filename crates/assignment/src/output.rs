//! Writes a report into its folder.

use std::path::Path;

use anyhow::Result;
use report::{Document, File};

use crate::cli;

pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let failed =
        |error: std::io::Error| data::Error::from(error).in_file(format_args!("cannot write {}", path.display()));
    Ok(data::write_atomically(path, |file| file.write_all(bytes).map_err(failed))?)
}

/// Writes `document` and `more` files. Nothing is touched until all of it has rendered, and each file is
/// replaced atomically. Figures of the earlier report that this one lacks are removed; other files stay.
pub fn write_report(folder: &Path, document: &Document, with_pdf: bool, more: Vec<File>) -> Result<()> {
    let rendered = report::files(document, with_pdf)?;
    rendered.warnings.iter().for_each(|warning| cli::warn("warning", warning));
    let earlier = std::fs::read_to_string(folder.join("report.md")).unwrap_or_default();
    for (name, bytes) in rendered.files.iter().chain(&more) {
        write_file(&folder.join(name), bytes)?;
    }
    for stale in report::figures_named_in(&earlier).filter(|name| document.figures().all(|figure| figure.name != *name))
    {
        for form in ["svg", "png", "csv"] {
            // Not every figure has every form.
            let _ = std::fs::remove_file(folder.join(format!("figures/{stale}.{form}")));
        }
    }
    Ok(())
}
