//! Plain text for a terminal.

use std::borrow::Cow;

use textwrap::core::display_width;

use crate::document::printable;
use crate::formula::{Notation, translate};
use crate::{Block, Section, Table};

/// Text is wrapped here even on a wider terminal.
const WIDEST_TEXT: usize = 100;
/// To fit a table, a column of words is wrapped, but no narrower than this.
const NARROWEST_WORDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Tables and alerts.
    Answers,
    /// Prose and formulas too.
    Explained,
}

/// Sections with nothing to show at this `detail` are left out.
pub fn terminal(sections: &[Section], detail: Detail) -> String {
    let room = room();
    let wrapped = |text: &str| textwrap::fill(&printable(text), room.min(WIDEST_TEXT));
    let shown = |block: &Block| match block {
        Block::Table(table) => Some(format!("{}\n{}", wrapped(&table.caption), grid(table, room))),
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
        let title = wrapped(&section.title);
        let parts = section.blocks.iter().filter_map(shown).collect::<Vec<_>>();
        if !parts.is_empty() {
            out += &format!("{title}\n{}\n{}\n\n", "═".repeat(display_width(&title).min(room)), parts.join("\n\n"));
        }
    }
    out
}

/// The width of the terminal, or that in `COLUMNS`. A file or a pipe has room for any table.
fn room() -> usize {
    let measured = || terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| usize::from(width.0));
    std::env::var("COLUMNS")
        .ok()
        .and_then(|text| text.parse().ok())
        .or_else(measured)
        .map_or(usize::MAX, |it| it.max(20))
}

/// What does not fit beside the first column goes into another grid below, which repeats that column.
fn grid(table: &Table, room: usize) -> String {
    let rows: Vec<Vec<String>> = [&table.header]
        .into_iter()
        .chain(&table.rows)
        .map(|row| row.iter().map(|cell| printable(cell)).collect())
        .collect();
    let numeric = table.numeric_columns();
    let widest = |j: usize| rows.iter().map(|row| display_width(&row[j])).max().unwrap_or(0);
    let mut widths: Vec<usize> = (0..table.header.len()).map(widest).collect();
    let span = |widths: &[usize], columns: &[usize]| columns.iter().map(|&j| widths[j] + 2).sum::<usize>();
    let all: Vec<usize> = (0..widths.len()).collect();
    let narrowest = |j: usize| if numeric[j] { widths[j] } else { widths[j].min(NARROWEST_WORDS) };
    let can_fit = span(&Vec::from_iter(all.iter().map(|&j| narrowest(j))), &all) <= room;
    let floor = if can_fit { NARROWEST_WORDS } else { room / 2 - 2 };
    while span(&widths, &all) > room
        && let Some(j) = all.iter().copied().filter(|&j| !numeric[j] && widths[j] > floor).max_by_key(|&j| widths[j])
    {
        widths[j] -= 1;
    }
    let mut parts = vec![Vec::new()];
    for j in all {
        match parts.last_mut().filter(|part| part.len() < 2 || span(&widths, part) + widths[j] + 2 <= room) {
            Some(part) => part.push(j),
            None => parts.push(vec![0, j]),
        }
    }
    let line = |row: &[String], columns: &[usize]| {
        let cells: Vec<Vec<Cow<str>>> = columns
            .iter()
            .map(|&j| {
                if display_width(&row[j]) > widths[j] {
                    textwrap::wrap(&row[j], widths[j])
                } else {
                    vec![Cow::from(&row[j])]
                }
            })
            .collect();
        let padded = |i: usize, (cell, &j): (&Vec<Cow<str>>, &usize)| {
            let text = cell.get(i).map_or("", |text| text);
            let padding = " ".repeat(widths[j].saturating_sub(display_width(text)));
            if numeric[j] { format!("  {padding}{text}") } else { format!("  {text}{padding}") }
        };
        let height = cells.iter().map(Vec::len).max().unwrap_or(1);
        let at =
            |i: usize| cells.iter().zip(columns).map(|cell| padded(i, cell)).collect::<String>().trim_end().to_owned();
        (0..height).map(at).collect::<Vec<_>>().join("\n")
    };
    let part = |columns: &Vec<usize>| {
        let mut lines: Vec<String> = rows.iter().map(|row| line(row, columns)).collect();
        lines.insert(1, columns.iter().map(|&j| format!("  {}", "─".repeat(widths[j]))).collect());
        lines.join("\n")
    };
    parts.iter().map(part).collect::<Vec<_>>().join("\n\n")
}
