//! What a student wrote, from TOML or JSON, keeping the digits of each number as typed.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::Value;
use serde_json::value::RawValue;
use toml::de::{DeTable, DeValue};

#[derive(Clone, Debug)]
pub(super) enum Given {
    /// A number, a word, or `null`.
    Text(String),
    List(Vec<Given>),
    Table(BTreeMap<String, Given>),
}

impl Given {
    pub fn parse(text: &str) -> Result<Self> {
        if text.trim_start().starts_with('{') {
            return Self::from_json(serde_json::from_str(text)?, 0);
        }
        let table = DeTable::parse(text).map_err(|error| {
            let line = 1 + text[..error.span().map_or(0, |span| span.start)].matches('\n').count();
            anyhow::anyhow!("line {line}: {}", error.message())
        })?;
        Ok(Self::from_toml(&DeValue::Table(table.into_inner())))
    }

    fn from_json(json: &RawValue, depth: usize) -> Result<Self> {
        ensure!(depth < 12, "the JSON is nested too deeply");
        let (text, inner) = (json.get(), |json| Self::from_json(json, depth + 1));
        Ok(match text.as_bytes()[0] {
            b'{' => {
                let entries: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
                Self::Table(entries.into_iter().map(|(key, json)| Ok((key, inner(json)?))).collect::<Result<_>>()?)
            }
            b'[' => {
                Self::List(serde_json::from_str::<Vec<&RawValue>>(text)?.into_iter().map(inner).collect::<Result<_>>()?)
            }
            b'"' => Self::Text(serde_json::from_str(text)?),
            _ => Self::Text(text.into()),
        })
    }

    fn from_toml(value: &DeValue) -> Self {
        match value {
            DeValue::String(text) => Self::Text(text.to_string()),
            DeValue::Integer(number) => Self::Text(number.to_string()),
            DeValue::Float(number) => Self::Text(number.as_str().into()),
            DeValue::Boolean(truth) => Self::Text(truth.to_string()),
            DeValue::Datetime(date) => Self::Text(date.to_string()),
            DeValue::Array(items) => Self::List(items.iter().map(|item| Self::from_toml(item.get_ref())).collect()),
            DeValue::Table(table) => Self::Table(
                table
                    .iter()
                    .map(|(key, value)| (key.get_ref().to_string(), Self::from_toml(value.get_ref())))
                    .collect(),
            ),
        }
    }

    /// The entry under `key`, in any letter case, unless it was left blank. `1.a` also finds `a` inside `1`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let found = match self {
            Self::Table(table) => table
                .get(key)
                .or_else(|| table.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|entry| entry.1)),
            Self::List(items) => items.get(key.parse::<usize>().ok()?),
            Self::Text(_) => None,
        };
        let nested = || key.split_once('.').and_then(|(outer, inner)| self.get(outer)?.get(inner));
        found.or_else(nested).filter(|found| !matches!(found, Self::Text(text) if text.trim().is_empty()))
    }

    /// As the value of a setting.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Text(text) => serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Table(table) => table.iter().map(|(key, value)| (key.clone(), value.to_json())).collect(),
        }
    }

    /// Short enough for a table.
    pub fn shown(&self) -> String {
        match self {
            Self::Text(text) => text.chars().take(30).collect(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Table(_) => "a table".into(),
        }
    }
}

/// A number as written, which claims no more precision than its digits show.
#[derive(Clone, Copy, Debug)]
pub(super) struct Written {
    pub value: f64,
    /// The power of ten of the last significant digit.
    last_place: i32,
}

impl Written {
    /// Full-precision answers still differ by the order of their sums.
    const ROUNDING_NOISE: f64 = 1e-6;

    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace('−', "-").to_lowercase();
        let value = text.parse().ok()?;
        let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        let place = match mantissa.split_once('.').unwrap_or((mantissa, "")) {
            // Programs print 3.78e7 as 37800000.0, so such zeros claim nothing.
            (whole, "" | "0") => (whole.len() - whole.trim_end_matches('0').len()) as i32,
            (_, fraction) => -(fraction.len() as i32),
        };
        Some(Self { value, last_place: place.saturating_add(exponent.parse().unwrap_or(0)) })
    }

    /// Whether `expected` rounds to this.
    pub fn is_rounded(&self, expected: f64) -> bool {
        self.is_within(expected, self.last_place)
    }

    /// Whether `expected` rounds to this, in at least three significant digits.
    pub fn agrees_with(&self, expected: f64) -> bool {
        let third_digit = (expected.abs().log10().floor() as i32).saturating_sub(2);
        self.is_within(expected, self.last_place.min(third_digit))
    }

    fn is_within(&self, expected: f64, place: i32) -> bool {
        (self.value - expected).abs() <= 0.5 * 10f64.powi(place) + Self::ROUNDING_NOISE * expected.abs()
    }
}
