//! Writes a report into its folder.

use anyhow::Result;
use data::output::Folder;
use report::{Document, File};

use crate::cli;

/// Writes `document` and `more` files, and removes our figures of an earlier report that this one lacks.
pub fn write_report(folder: Folder, document: &Document, with_pdf: bool, more: Vec<File>) -> Result<()> {
    let rendered = report::files(document, with_pdf)?;
    rendered.warnings.iter().for_each(|warning| cli::warn("warning", warning));
    Ok(folder.write(&[rendered.files, more].concat(), "figures/")?)
}
