//! The rows around and between a table's rows that are no data: units, repeated headers, totals and notes.

use std::ops::Range;

use super::records::Row;
use crate::kind::is_quantity;
use crate::number::{is_number, means_missing};

/// The most rows of totals and notes under a table.
pub(super) const LONGEST_FOOTER: usize = 200;

const TOTALS: [&str; 13] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "summe",
    "gesamt",
    "insgesamt",
    "totale",
    "totaal",
    "somme",
    "suma",
    "合计",
    "合計",
];
const STATISTICS: [&str; 17] = [
    "mean",
    "average",
    "avg",
    "median",
    "count",
    "std",
    "stdev",
    "sd",
    "variance",
    "minimum",
    "maximum",
    "mittelwert",
    "durchschnitt",
    "moyenne",
    "promedio",
    "std dev",
    "standard deviation",
];

/// What the table's own rows look like.
pub(super) struct Margins {
    pub width: usize,
    /// The columns that hold numbers.
    pub numeric: Vec<usize>,
    /// The title, the header and the units, which come again where files were joined.
    pub above: Vec<Row>,
    /// The user's marks for a missing value.
    pub missing: Vec<String>,
}

impl Margins {
    /// The cells of the numeric columns that are not missing.
    pub fn values<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = &'a str> + Clone {
        let is_value = |cell: &&str| !means_missing(cell) && !self.missing.iter().any(|marker| marker == cell);
        self.numeric.iter().map(|&j| row.text(j)).filter(is_value)
    }

    /// Whether a row right under the header describes the columns, with text where numbers belong.
    pub fn is_units(&self, row: &Row) -> bool {
        let is_short = |cell: &str| cell.chars().count() <= 5 || cell.starts_with(['(', '[', '-', '=']);
        let Some(first) = self.values(row).next() else { return false };
        !self.values(row).any(is_number)
            && !self.values(row).all(is_quantity)
            && (is_short(first) || self.values(row).any(|cell| cell != first))
    }

    /// What a row between the table's rows is, if it is no data.
    #[inline]
    pub fn inside(&self, row: &Row) -> Option<&'static str> {
        let first = row.cell(0);
        if first.first().is_some_and(u8::is_ascii_digit) && self.above.iter().all(|known| known.cell(0) != first) {
            return None;
        }
        let is_repeat = |known: &Row| (0..row.len().max(known.len())).all(|j| known.text(j) == row.text(j));
        if self.above.iter().any(is_repeat) {
            Some("a repeated header")
        } else if first.starts_with(b"#") && !self.is_data(row) {
            Some("a comment")
        } else {
            None
        }
    }

    /// Whether a word that marks a total stands where a number belongs, so that the row cannot be data.
    pub fn is_total_among_numbers(&self, row: &Row) -> bool {
        self.values(row).any(|cell| is_summary_label(cell) || has_total(cell))
    }

    /// Whether the first text of the row has such a word, as `East Total` does, but also `Total Recall`.
    pub fn may_be_total(&self, row: &Row) -> bool {
        let is_text = |&j: &usize| row.cell(j).first().is_some_and(|byte| !byte.is_ascii_digit() && *byte != b'-');
        (0..row.len().min(3)).find(is_text).is_some_and(|j| has_total(row.text(j)))
    }

    /// Whether the `j`-th cell of a row alone shows that the row may be a header or a total.
    #[inline]
    pub fn draws_attention(&self, j: usize, cell: &[u8]) -> bool {
        let may_be_label = j < 3 && cell.len() >= 3 && !cell[0].is_ascii_digit();
        let is_above = j == 0 && self.above.iter().any(|known| known.cell(0) == cell && !cell.is_empty());
        is_above || (may_be_label && str::from_utf8(cell).is_ok_and(|text| has_total(text.trim())))
    }

    pub fn is_data(&self, row: &Row) -> bool {
        row.fits(self.width) && self.values(row).all(is_quantity) && self.values(row).next().is_some()
    }

    /// For the last rows of a file, what those under the table are. `text` holds them and the rows before.
    pub fn footer(&self, last: &[Row], text: &[u8]) -> Vec<&'static str> {
        let label = |row: &Row| row.filled().find(|cell| !is_number(cell)).unwrap_or_default().to_lowercase();
        let has_summary = last.iter().rev().take(10).any(|row| is_summary_label(&label(row)));
        let what = |i: usize| {
            let row = &last[i];
            let is_new = |cell: &str| !occurs(cell, text, 0..row.offset);
            let is_extreme = has_summary && ["min", "max"].contains(&label(row).as_str());
            let label = row.filled().find(|cell| !is_number(cell)).unwrap_or_default();
            if self.inside(row).is_some() {
                self.inside(row)
            } else if (is_summary_label(label) || is_extreme) && is_new(label) {
                Some("a summary under the table")
            } else {
                let follows_gap = i > 0 && last[i - 1].next_line < row.line;
                self.is_note(row, follows_gap, is_new).then_some("a note under the table")
            }
        };
        let mut footer: Vec<&str> = (0..last.len()).rev().map_while(what).collect();
        footer.reverse();
        footer
    }

    /// A row that is cut off, or has a typo, still looks like data: its numbers outweigh its unknown words.
    fn is_note(&self, row: &Row, follows_gap: bool, is_new: impl Fn(&str) -> bool) -> bool {
        if self.is_data(row) {
            return false;
        }
        let is_prose = |cell: &str| cell.contains(':') || cell.split_whitespace().count() >= 3;
        let numbers = row.filled().filter(|cell| is_number(cell)).count();
        let words = || row.filled().filter(|cell| !is_number(cell) && !means_missing(cell) && is_new(cell));
        if !row.fits(self.width) {
            return words().count() + usize::from(words().any(is_prose)) > numbers;
        }
        let is_lone = row.filled().count() == 1 && words().any(|cell| follows_gap || is_prose(cell));
        let misplaced = self.values(row).filter(|cell| !is_quantity(cell));
        let weight: usize = misplaced.map(|cell| if is_prose(cell) { 2 } else { 1 }).sum();
        let stands_out = follows_gap || row.filled().count() < self.width || words().any(is_prose);
        !self.numeric.is_empty() && (is_lone || (weight > numbers && stands_out))
    }
}

/// Whether `cell` stands as a whole cell in that part of `text`.
fn occurs(cell: &str, text: &[u8], part: Range<usize>) -> bool {
    let ends_cell = |byte: Option<&u8>| byte.is_none_or(|byte| !byte.is_ascii_alphanumeric());
    let text = &text[part];
    memchr::memmem::find_iter(text, cell).any(|at| ends_cell(text[..at].last()) && ends_cell(text.get(at + cell.len())))
}

/// Such as `Total`, `Grand total:`, `Average` or `Total (n = 24)`.
fn is_summary_label(cell: &str) -> bool {
    let lower = cell.to_lowercase().replace('.', "");
    let name = lower.split([':', '(']).next().unwrap_or_default().trim();
    let name = ["grand ", "overall ", "column "].iter().find_map(|word| name.strip_prefix(word)).unwrap_or(name);
    TOTALS.contains(&name) || STATISTICS.contains(&name)
}

fn has_total(cell: &str) -> bool {
    cell.split([' ', ':', '-']).any(|word| TOTALS.iter().any(|known| known.eq_ignore_ascii_case(word)))
}
