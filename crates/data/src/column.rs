//! Collects the cells of one column into a polars column. Every format's text cells go through here.

use std::borrow::Cow;

use polars::prelude::{Column, Float64Chunked, IntoColumn, StringChunkedBuilder};
use unicode_normalization::UnicodeNormalization;

use crate::error::excerpt;
use crate::number::{NumberStyle, Readings, means_missing, read_plain};
use crate::{Problem, Wanted};

pub(crate) struct ColumnBuilder<'a> {
    pub wanted: &'a Wanted,
    style: NumberStyle,
    missing_numbers: Vec<f64>,
    numbers: Vec<f64>,
    words: Option<Box<StringChunkedBuilder>>,
}

impl<'a> ColumnBuilder<'a> {
    pub fn new(wanted: &'a Wanted, style: NumberStyle, rows: usize) -> Self {
        Self {
            wanted,
            style,
            missing_numbers: missing_numbers(wanted, style),
            numbers: Vec::with_capacity(if wanted.as_words { 0 } else { rows }),
            words: wanted.as_words.then(|| Box::new(StringChunkedBuilder::new(wanted.name.as_str().into(), rows))),
        }
    }

    #[inline]
    pub fn push(&mut self, cell: &[u8]) -> Result<(), Problem> {
        if self.words.is_none()
            && let Some(value) = read_plain(cell, self.style.decimal)
        {
            self.numbers.push(value);
            return Ok(());
        }
        self.push_text(cell)
    }

    fn push_text(&mut self, cell: &[u8]) -> Result<(), Problem> {
        let text = clean(cell)?;
        let is_marked = self.wanted.missing.iter().any(|marker| marker == text);
        match &mut self.words {
            Some(words) => words.append_option((!is_marked && !["", "?"].contains(&text)).then(|| tidy(text))),
            None if is_marked => self.numbers.push(f64::NAN),
            None => self.numbers.push(number(text, self.style)?),
        }
        Ok(())
    }

    /// For formats that store numbers as such. NaN is a missing value.
    pub fn push_number(&mut self, value: f64) -> Result<(), Problem> {
        if self.words.is_some() || value.is_infinite() {
            return self.push_text(if value.is_nan() { String::new() } else { value.to_string() }.as_bytes());
        }
        self.numbers.push(value);
        Ok(())
    }

    pub fn finish(mut self) -> Column {
        if let Some(words) = self.words {
            return words.finish().into_column();
        }
        for marker in self.missing_numbers {
            self.numbers.iter_mut().filter(|value| **value == marker).for_each(|value| *value = f64::NAN);
        }
        Float64Chunked::from_vec(self.wanted.name.as_str().into(), self.numbers).into_column()
    }
}

/// The user's missing markers that are numbers, so that `-999` also covers `-999.0`.
pub(crate) fn missing_numbers(wanted: &Wanted, style: NumberStyle) -> Vec<f64> {
    wanted.missing.iter().filter_map(|marker| read_plain(marker.as_bytes(), style.decimal)).collect()
}

/// The cell without padding, and without the quotes that padding hid from the tokenizer.
pub(crate) fn clean(cell: &[u8]) -> Result<&str, Problem> {
    let text = std::str::from_utf8(cell).map_err(|_| Problem::NotUtf8 { found: excerpt(cell) })?;
    let trimmed = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    let unquoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| text.starts_with(' '));
    Ok(unquoted.map_or(trimmed, str::trim))
}

/// One spelling for words that look the same: accents composed, and a single space for any run of blanks.
pub(crate) fn tidy(word: &str) -> Cow<'_, str> {
    if word.bytes().all(|byte| byte.is_ascii_graphic() || byte == b' ') && !word.contains("  ") {
        return word.into();
    }
    word.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// A finite number, or NaN for a missing one.
pub(crate) fn number(text: &str, style: NumberStyle) -> Result<f64, Problem> {
    if let Some(value) = read_plain(text.as_bytes(), style.decimal) {
        return Ok(value);
    }
    let (readings, found) = (Readings::of(text), || excerpt(text.as_bytes()));
    match readings.under(style.decimal) {
        Some(reading) if reading.grouped && readings.is_ambiguous() && !style.groups => {
            Err(Problem::AmbiguousNumber { found: found() })
        }
        Some(reading) if reading.value.is_finite() => Ok(reading.value),
        None if means_missing(text) => Ok(f64::NAN),
        _ if text.parse::<f64>().is_ok_and(f64::is_infinite) => Err(Problem::NotFinite { found: found() }),
        _ => Err(Problem::NotANumber { found: found() }),
    }
}
