//! Parsers for flag values, so that a bad one is refused under its flag's name before any work is done.

use clap::builder::{PossibleValuesParser, RangedU64ValueParser, TypedValueParser};

fn number(text: &str, valid: fn(f64) -> bool, expected: &'static str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|&value: &f64| value.is_finite() && valid(value)).ok_or(expected)
}

pub fn finite(text: &str) -> Result<f64, &'static str> {
    number(text, |_| true, "expected a finite number")
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    number(text, |value| value > 0.0, "expected a positive number")
}

pub fn non_negative(text: &str) -> Result<f64, &'static str> {
    number(text, |value| value >= 0.0, "expected zero or a positive number")
}

pub fn fraction(text: &str) -> Result<f64, &'static str> {
    number(text, |value| value > 0.0 && value < 1.0, "expected a number between 0 and 1")
}

pub fn share(text: &str) -> Result<f64, &'static str> {
    number(text, |value| (0.0..=1.0).contains(&value), "expected a number from 0 to 1")
}

pub fn count(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(least as u64..=most as u64)
}

/// A number of steps, each of which a report keeps and plots.
pub fn steps() -> RangedU64ValueParser<usize> {
    count(1, 1_000_000)
}

/// A choice by name, among values of a library's own type.
pub fn one_of<T: Copy + Send + Sync>(choices: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let value = |name: String| choices.iter().find(|choice| choice.0 == name).map_or(choices[0].1, |choice| choice.1);
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).map(value)
}
