//! Collects the cells of one column. Every format's text cells go through here.

use std::borrow::Cow;

use fitlab_core::preprocessing::{Column, Values};
use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::error::excerpt;
use crate::number::{is_spreadsheet_error, means_missing};
use crate::plain_number::read_plain;
use crate::{Problem, ReadAs, Wanted, date};

pub(crate) struct ColumnBuilder<'a> {
    pub wanted: &'a Wanted,
    pub takes_plain_numbers: bool,
    pub numbers: Vec<f64>,
    codes: Vec<Option<u32>>,
    levels: HashMap<String, u32>,
    /// The code of each spelling met so far, so that it is cleaned only once.
    spellings: HashMap<Box<[u8]>, Option<u32>>,
}

impl<'a> ColumnBuilder<'a> {
    pub fn new(wanted: &'a Wanted, rows: usize) -> Self {
        Self {
            wanted,
            takes_plain_numbers: wanted.read_as == ReadAs::Numbers && wanted.style.sign.is_none(),
            numbers: Vec::with_capacity(if wanted.as_words() { 0 } else { rows }),
            codes: Vec::with_capacity(if wanted.as_words() { rows } else { 0 }),
            levels: HashMap::default(),
            spellings: HashMap::default(),
        }
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8]) -> Result<(), Problem> {
        if self.takes_plain_numbers
            && let Some(value) = read_plain(cell, self.wanted.style.decimal)
        {
            self.numbers.push(value);
        } else if self.wanted.as_words() {
            let code = self.code_of(cell)?;
            self.codes.push(code);
        } else {
            self.numbers.push(number(clean(cell)?, self.wanted)?);
        }
        Ok(())
    }

    fn code_of(&mut self, cell: &[u8]) -> Result<Option<u32>, Problem> {
        if let Some(&code) = self.spellings.get(cell) {
            return Ok(code);
        }
        if self.wanted.read_as == ReadAs::Text {
            let next = self.levels.len() as u32;
            let text = String::from_utf8(cell.into()).map_err(|_| Problem::NotUtf8 { found: excerpt(cell) })?;
            return Ok(Some(*self.levels.entry(text).or_insert(next)));
        }
        let text = clean(cell)?;
        let is_missing = ["", "?"].contains(&text) || is_spreadsheet_error(text) || self.wanted.is_marked(text);
        let next = self.levels.len() as u32;
        let code = (!is_missing).then(|| *self.levels.entry(level(text)).or_insert(next));
        self.spellings.insert(cell.into(), code);
        Ok(code)
    }

    /// A finite number that was read as such.
    pub fn push_number(&mut self, value: f64) -> Result<(), Problem> {
        if self.wanted.as_words() {
            return self.push(if value.is_nan() { String::new() } else { value.to_string() }.as_bytes());
        }
        self.numbers.push(value);
        Ok(())
    }

    /// For formats that store numbers as such. NaN is a missing value. Stops before one that is infinite.
    pub fn push_numbers(&mut self, mut values: Vec<f64>) -> Result<(), Problem> {
        // A test with no early exit is vectorized.
        let has_infinite = values.iter().fold(false, |any, value| any | value.is_infinite());
        let infinite = has_infinite.then(|| values.iter().position(|value| value.is_infinite())).flatten();
        let refused = infinite.map(|at| values.split_off(at)[0]);
        if self.numbers.is_empty() {
            self.numbers = values
        } else {
            self.numbers.extend(values)
        }
        refused.map_or(Ok(()), |value| Err(Problem::NotFinite { found: value.to_string() }))
    }

    pub fn rows(&self) -> usize {
        self.numbers.len() + self.codes.len()
    }

    /// Takes back the cells after the first `rows`.
    pub fn truncate(&mut self, rows: usize) {
        self.numbers.truncate(rows);
        self.codes.truncate(rows);
    }

    pub fn finish(mut self) -> Column {
        if self.wanted.as_words() {
            let mut levels = vec![String::new(); self.levels.len()];
            self.levels.into_iter().for_each(|(level, code)| levels[code as usize] = level);
            return Column { name: self.wanted.name.clone(), values: Values::Words { levels, codes: self.codes } };
        }
        for marker in missing_numbers(self.wanted) {
            self.numbers.iter_mut().filter(|value| **value == marker).for_each(|value| *value = f64::NAN);
        }
        Column::numbers(&self.wanted.name, self.numbers)
    }
}

/// A finite number, or NaN for a missing one.
pub(crate) fn number(text: &str, wanted: &Wanted) -> Result<f64, Problem> {
    match wanted.read_as {
        _ if wanted.is_marked(text) => Ok(f64::NAN),
        ReadAs::Days if !means_missing(text) && text != "NaT" => date::read(text, wanted.date_order),
        ReadAs::Days => Ok(f64::NAN),
        _ => wanted.style.read(text),
    }
}

/// The user's missing markers that are numbers, so that `-999` also covers `-999.0`.
pub(crate) fn missing_numbers(wanted: &Wanted) -> Vec<f64> {
    wanted.missing.iter().filter_map(|marker| read_plain(marker.as_bytes(), wanted.style.decimal)).collect()
}

/// The cell without padding, and without the quotes that padding hid from the tokenizer.
pub(crate) fn clean(cell: &[u8]) -> Result<&str, Problem> {
    let text = std::str::from_utf8(cell).map_err(|_| Problem::NotUtf8 { found: excerpt(cell) })?;
    let trimmed = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let unquoted = trimmed.strip_circumfix('"', '"').filter(|_| text.starts_with(' '));
    Ok(unquoted.map_or(trimmed, str::trim))
}

/// One spelling for words that look the same: accents composed, and a single space for any run of blanks.
pub(crate) fn tidy(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') && !word.contains("  ") {
        return word.into();
    }
    word.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// pandas writes the level 2 as `2.0` once its column has a gap.
fn level(word: &str) -> String {
    tidy(word.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(word)).into_owned()
}
