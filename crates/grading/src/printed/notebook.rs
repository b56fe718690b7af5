//! The code and the saved text output of a Jupyter notebook, in nbformat 4.

use serde::Deserialize;

use super::Output;
use crate::File;

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cell {
    cell_type: String,
    source: Text,
    outputs: Vec<Saved>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Saved {
    /// What was printed, which may end in the middle of a line.
    text: Text,
    data: Shown,
}

/// The value of a cell's last expression, or something displayed.
#[derive(Default, Deserialize)]
struct Shown {
    #[serde(rename = "text/plain")]
    plain: Option<Text>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Text {
    Whole(String),
    Lines(Vec<String>),
}

impl Default for Text {
    fn default() -> Self {
        Self::Lines(Vec::new())
    }
}

impl Text {
    fn joined(self) -> String {
        match self {
            Self::Whole(text) => text,
            Self::Lines(lines) => lines.concat(),
        }
    }
}

/// The source and the output of each code cell. Cells of every kind are counted, from 1.
pub(super) fn cells(file: &File) -> serde_json::Result<Vec<(String, Output)>> {
    let notebook: Notebook = serde_json::from_str(&file.text())?;
    let text = |saved: Saved| saved.data.plain.map_or(saved.text.joined(), |shown| format!("\n{}\n", shown.joined()));
    let read = |(number, cell): (usize, Cell)| {
        let place = format!("{}, cell {number}", file.path);
        (cell.source.joined(), Output { place, has_lines: false, text: cell.outputs.into_iter().map(text).collect() })
    };
    Ok((1..).zip(notebook.cells).filter(|(_, cell)| cell.cell_type == "code").map(read).collect())
}
