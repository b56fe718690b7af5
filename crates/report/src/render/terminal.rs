//! Plain text for a terminal.

use textwrap::core::display_width;

use crate::document::printable;
use crate::formula::{Notation, translate};
use crate::{Block, Section, Table};

const WIDTH: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Tables and alerts.
    Answers,
    /// Prose and formulas too.
    Explained,
}

/// Sections with nothing to show at this `detail` are left out.
pub fn terminal(sections: &[Section], detail: Detail) -> String {
    let wrapped = |text: &str| textwrap::fill(&printable(text), WIDTH);
    let shown = |block: &Block| match block {
        Block::Table(table) => Some(format!("{}\n{}", wrapped(&table.caption), grid(table))),
        Block::Alert(text) => Some(wrapped(text)),
        _ if detail == Detail::Answers => None,
        Block::Heading(text) => Some(format!("— {} —", printable(text))),
        Block::Task(text) | Block::Text(text) => Some(wrapped(text)),
        Block::Formula(latex) => Some(format!("    {}", translate(latex, Notation::Plain))),
        Block::Code(text) | Block::Source(text) => {
            Some(text.lines().map(|line| format!("    {}", printable(line))).collect::<Vec<_>>().join("\n"))
        }
        Block::Quote { .. } | Block::Figure(_) => None,
    };
    let mut out = String::new();
    for section in sections {
        let title = printable(&section.title);
        let parts = section.blocks.iter().filter_map(shown).collect::<Vec<_>>();
        if !parts.is_empty() {
            out += &format!("{title}\n{}\n{}\n\n", "═".repeat(display_width(&title)), parts.join("\n\n"));
        }
    }
    out
}

fn grid(table: &Table) -> String {
    let rows: Vec<Vec<String>> = [&table.header]
        .into_iter()
        .chain(&table.rows)
        .map(|row| row.iter().map(|cell| printable(cell)).collect())
        .collect();
    let width = |j: usize| rows.iter().map(|row| display_width(&row[j])).max().unwrap_or(0);
    let columns: Vec<(usize, bool)> = (0..table.header.len()).map(width).zip(table.numeric_columns()).collect();
    let padded = |(cell, &(width, numeric)): (&String, &(usize, bool))| {
        let padding = " ".repeat(width - display_width(cell));
        if numeric { format!("  {padding}{cell}") } else { format!("  {cell}{padding}") }
    };
    let mut lines: Vec<String> =
        rows.iter().map(|row| row.iter().zip(&columns).map(padded).collect::<String>().trim_end().into()).collect();
    lines.insert(1, columns.iter().map(|(width, _)| format!("  {}", "─".repeat(*width))).collect());
    lines.join("\n")
}
