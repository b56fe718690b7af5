//! A document as plain data, rendered to the terminal, Markdown, SVG, PNG and PDF.
//!
//! Every string in a document is text. Each renderer escapes it, so a column name or a student's note
//! can never become markup. The one exception is prose, where a pair of backticks marks code.

mod document;
mod figure;
mod fonts;
mod formula;
mod note;
mod numbers;
pub mod prose;
mod render;

pub use document::{Block, Document, Section, Table, code, listed, some_of};
pub use figure::{Colour, Figure, Plot, Scale, Series};
pub use note::Span;
pub use numbers::{against, count, digits, extent, lowest, number, percent};
pub use render::{Detail, Error, File, files, markdown, spreadsheet_text, terminal};
