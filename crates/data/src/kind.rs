//! What a column holds, judged from a sample of its cells.

use std::collections::HashSet;

use crate::number::{is_number, means_missing};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Mostly numbers. Any other cell is then an error, never a reason to one-hot encode.
    Numbers,
    Words,
    /// Words that hardly repeat, or an unnamed column of row numbers.
    Ids,
    Dates,
    Nothing,
    /// A Parquet type with no plain reading, such as a list.
    Nested,
}

impl Kind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Numbers => "numbers",
            Self::Words => "words",
            Self::Ids => "ids (a different value in nearly every row)",
            Self::Dates => "dates or times",
            Self::Nothing => "no values",
            Self::Nested => "neither numbers nor text",
        }
    }

    /// `is_whole_column` tells an empty column from one whose values start further down.
    pub(crate) fn of<'a>(cells: impl Iterator<Item = &'a str>, is_whole_column: bool) -> Self {
        const ENOUGH_NUMBERS: usize = 64;
        let (mut numbers, mut words, mut dates) = (Vec::new(), Vec::new(), 0);
        for cell in cells.filter(|cell| !means_missing(cell)) {
            if is_number(cell) {
                numbers.push(cell);
            } else if is_date(cell) {
                dates += 1;
            } else if is_quantity(cell) {
                numbers.push(cell);
            } else {
                words.push(cell);
            }
            if numbers.len() == ENOUGH_NUMBERS && words.is_empty() && dates == 0 {
                return Self::Numbers;
            }
        }
        let distinct = |cells: &[&str]| cells.iter().collect::<HashSet<_>>().len();
        match numbers.len() + words.len() + dates {
            0 if is_whole_column => Self::Nothing,
            total if 2 * dates > total => Self::Dates,
            total if 2 * numbers.len() >= total || distinct(&numbers) > distinct(&words).max(2) => Self::Numbers,
            _ if words.len() > 3 && 10 * distinct(&words) > 9 * words.len() => Self::Ids,
            _ => Self::Words,
        }
    }
}

/// A number with a currency sign, a bound or a unit, such as `$12`, `<0.5` or `41.2 kg`.
pub(crate) fn is_quantity(cell: &str) -> bool {
    let rest = cell.trim_start_matches(['$', '€', '£', '¥', '₹', '<', '>', '~', '(', '-', '+', '\'', '=', '"', ' ']);
    let number = rest.trim_end_matches(|c: char| !c.is_ascii_digit());
    let unit = rest[number.len()..].trim();
    let is_ordinal = ["st", "nd", "rd", "th"].contains(&unit);
    is_number(number) && unit.chars().count() <= 4 && !is_ordinal
}

/// Such as `2024-03-01`, `1/3/24 9:30`, `2024-03`, `12:05` or `1 March 2024`.
fn is_date(cell: &str) -> bool {
    const MONTHS: &str = "january february march april may june july august september october november december";
    let is_month =
        |word: &str| word.len() >= 3 && MONTHS.split(' ').any(|month| month.starts_with(&word.to_lowercase()));
    let runs: Vec<usize> = cell.split(|c: char| !c.is_ascii_digit()).map(str::len).filter(|&len| len > 0).collect();
    let between: Vec<&str> = cell.split(|c: char| c.is_ascii_digit()).filter(|part| !part.is_empty()).collect();
    let starts_with_digit = cell.starts_with(|c: char| c.is_ascii_digit());
    let in_figures = match (&runs[..], &between[..]) {
        ([4, 1 | 2, 1 | 2, ..] | [1 | 2, 1 | 2, 2 | 4, ..], [a @ ("-" | "/" | "." | ". "), b, ..]) => a == b,
        ([4, 2] | [1 | 2, 4], ["-" | "/"]) | ([4, 1], ["Q" | "-Q" | " Q"]) | ([1 | 2, 2, ..], [":", ..]) => true,
        ([4, ..], ["年", ..]) | ([8, 4 | 6, ..], ["T", ..]) => true,
        _ => false,
    };
    (starts_with_digit && in_figures) || (!runs.is_empty() && cell.split(|c: char| !c.is_alphabetic()).any(is_month))
}
