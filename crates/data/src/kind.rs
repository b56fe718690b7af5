//! The one step that decides what a column is, from its name and a sample of its cells.

use std::collections::HashMap;

use crate::number::{is_number, is_price, means_missing, truth, without_sign};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Mostly numbers. Any other cell is then an error, never a reason to one-hot encode.
    Numbers,
    Words,
    /// True and false, or yes and no: two levels as a feature, 1 and 0 as the target.
    Truths,
    /// Digits that name something, as postcodes do.
    Codes,
    /// Words that hardly repeat.
    Ids,
    /// Numbers that only identify a row. They count as numbers where the user names the column.
    Index,
    Dates,
    Nothing,
    /// A Parquet type with no plain reading, such as a list.
    Nested,
}

/// The cells of a column that are not missing, sorted by what they look like, each with its count.
#[derive(Default)]
struct Census<'a> {
    numbers: HashMap<&'a str, usize>,
    /// Such as `$12`, `3+` or `1Fam`.
    quantities: HashMap<&'a str, usize>,
    words: HashMap<&'a str, usize>,
    dates: usize,
}

/// Up to this many different values can be the levels of a category, even if they start with digits.
const FEW_LEVELS: usize = 20;

impl Kind {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Numbers => "numbers",
            Self::Words => "words",
            Self::Truths => "truth values",
            Self::Codes => "codes",
            Self::Ids => "ids (most of its values stand in one row only)",
            Self::Index => "row numbers or ids",
            Self::Dates => "dates or times",
            Self::Nothing => "no values",
            Self::Nested => "neither numbers nor text",
        }
    }

    /// As many of a column's `cells` as it takes to judge it.
    pub(crate) fn enough_of<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Vec<&'a str> {
        plain_start(cells.clone()).unwrap_or_else(|| cells.collect())
    }

    /// `is_whole_column` tells an empty column from one whose values start further down.
    pub(crate) fn of(name: &str, cells: &[&str], is_whole_column: bool) -> Self {
        let filled = || cells.iter().copied().filter(|cell| !means_missing(cell));
        if plain_start(cells.iter().copied()).is_some() {
            return Self::Numbers;
        }
        let census = Census::of(filled());
        let figures = rows(&census.numbers) + rows(&census.quantities);
        match figures + rows(&census.words) + census.dates {
            0 if is_whole_column => Self::Nothing,
            total if 2 * census.dates > total => Self::Dates,
            total if total > 0 && filled().all(|cell| truth(cell).is_some()) => Self::Truths,
            _ if census.has_levels_with_digits() => Self::Words,
            total if 2 * figures >= total || census.figures() > census.words.len().max(2) => {
                Self::of_numbers(name, &census.numbers)
            }
            _ if hardly_repeats(&census.words) => Self::Ids,
            _ => Self::Words,
        }
    }

    /// As [`Kind::of`], where the format says that the cells are text. Whole numbers that repeat are then codes.
    pub(crate) fn of_stored_text(name: &str, cells: &[&str], is_whole_column: bool) -> Self {
        let numbers = Census::of(cells.iter().copied()).numbers;
        let are_codes = !numbers.is_empty() && numbers.keys().all(|cell| is_whole(cell)) && !mostly_single(&numbers);
        match Self::of(name, cells, is_whole_column) {
            Self::Numbers if are_codes => Self::Codes,
            kind => kind,
        }
    }

    /// What the name alone says of a column of whole numbers.
    fn of_whole_numbers(name: &str) -> Self {
        let words = words_of(name);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words[..] {
            [.., "zip" | "zipcode" | "postcode" | "plz" | "fips"] | [.., "zip" | "post" | "postal", "code"] => {
                Self::Codes
            }
            [.., "id"] | ["id", ..] | ["unnamed", ..] | ["level", "0"] | ["#"] | [] => Self::Index,
            _ => Self::Numbers,
        }
    }

    fn of_numbers(name: &str, numbers: &HashMap<&str, usize>) -> Self {
        if numbers.is_empty() || !numbers.keys().all(|cell| is_whole(cell)) {
            return Self::Numbers;
        }
        let has_leading_zero = numbers.keys().any(|cell| cell.len() > 1 && cell.starts_with('0'));
        match Self::of_whole_numbers(name) {
            Self::Numbers if names_a_count_of_rows(name) && counts_up(numbers) => Self::Index,
            Self::Numbers if !has_leading_zero => Self::Numbers,
            Self::Index => Self::Index,
            _ if hardly_repeats(numbers) => Self::Index,
            _ => Self::Codes,
        }
    }
}

impl<'a> Census<'a> {
    fn of(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut counts = HashMap::new();
        cells.for_each(|cell| *counts.entry(cell).or_default() += 1);
        let mut census = Self::default();
        for (cell, count) in counts {
            match cell {
                _ if is_number(cell) => _ = census.numbers.insert(cell, count),
                _ if is_date(cell) => census.dates += count,
                _ if is_quantity(cell) => _ = census.quantities.insert(cell, count),
                _ => _ = census.words.insert(cell, count),
            }
        }
        census
    }

    fn figures(&self) -> usize {
        self.numbers.len() + self.quantities.len()
    }

    /// Such as `1`, `2`, `3+`, or `1Fam` and `Duplex`. A typo among numbers stands alone, and prices have a sign.
    fn has_levels_with_digits(&self) -> bool {
        let is_level = |(cell, &count): (&&str, &usize)| {
            !is_price(cell) && (count > 1 || cell.ends_with('+') || self.numbers.is_empty())
        };
        let levels = self.figures() + self.words.len();
        let cells = rows(&self.numbers) + rows(&self.quantities) + rows(&self.words);
        levels <= FEW_LEVELS && 2 * levels <= cells && self.quantities.iter().any(is_level)
    }
}

/// The first values, if they are numbers with fractions. Most columns show at once what they are.
fn plain_start<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Vec<&'a str>> {
    let first: Vec<&str> = cells.filter(|cell| !means_missing(cell)).take(64).collect();
    (first.iter().all(|cell| is_number(cell)) && first.iter().any(|cell| cell.contains(['.', ',']))).then_some(first)
}

fn rows(counts: &HashMap<&str, usize>) -> usize {
    counts.values().sum()
}

fn is_whole(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit())
}

fn mostly_single(counts: &HashMap<&str, usize>) -> bool {
    2 * counts.values().filter(|&&count| count == 1).count() > counts.len()
}

/// As levels, such values would each fit their own row. In a small table nearly all must differ to show that.
fn hardly_repeats(counts: &HashMap<&str, usize>) -> bool {
    match rows(counts) {
        rows @ 20.. => 2 * counts.len() >= rows && mostly_single(counts),
        rows => rows > 3 && 10 * counts.len() > 9 * rows,
    }
}

/// Whether the values are consecutive, in any order.
fn counts_up(numbers: &HashMap<&str, usize>) -> bool {
    let values = || numbers.keys().filter_map(|cell| cell.parse::<usize>().ok());
    numbers.len() > 3 && values().max().zip(values().min()).is_some_and(|(last, first)| last - first < numbers.len())
}

/// Names that can also be those of a quantity, such as a price index or a house number.
fn names_a_count_of_rows(name: &str) -> bool {
    const NAMES: &str = "index idx no nr number num row rowid rownames obs observation key record case serial 1";
    words_of(name).last().is_some_and(|last| NAMES.split(' ').any(|known| known == last))
}

/// The parts of `customer_id`, `CustomerID` or `Customer Id`, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced.split([' ', '_', '-', '.', ':']).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// A number with a currency sign, a bound or a unit, such as `$12`, `<0.5` or `41.2 kg`.
pub(crate) fn is_quantity(cell: &str) -> bool {
    let rest = cell.trim_start_matches(['<', '>', '≤', '≥', '~', '(', '-', '+', '\'', '=', '"', ' ']);
    let number = rest.trim_end_matches(|c: char| !c.is_ascii_digit());
    let unit = rest[number.len()..].trim();
    let is_ordinal = ["st", "nd", "rd", "th"].contains(&unit);
    !is_ordinal && ((is_number(number) && unit.chars().count() <= 4) || without_sign(cell).is_some())
}

/// Such as `2024-03-01`, `1/3/24 9:30`, `2024-03`, `12:05` or `1 March 2024`.
fn is_date(cell: &str) -> bool {
    let is_month = |word: &str| crate::date::month_named(word).is_some();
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
