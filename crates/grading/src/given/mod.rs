//! What a student wrote, keeping the digits of each number as typed.

mod parse;
mod written;

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use crate::Step;
pub(crate) use parse::{document, value_at};
pub(crate) use written::{NEAR, Written};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Given {
    Number(Written, String),
    /// A word, `null`, or something that could not be read.
    Text(String),
    List(Vec<Given>),
    Table(Vec<(String, Given)>),
}

impl Given {
    pub fn of_text(text: &str) -> Self {
        Written::parse(text)
            .map_or_else(|| Self::Text(text.trim().into()), |written| Self::Number(written, text.trim().into()))
    }

    /// The entry under `key`, in any letter case, unless it was left blank. `1.a` also finds `a` inside `1`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let plain = |byte: u8| if byte == b'_' || byte == b' ' { b'-' } else { byte.to_ascii_lowercase() };
        let is_key = |name: &str| name.bytes().map(plain).eq(key.bytes().map(plain));
        let found = self.entries().iter().rfind(|(name, _)| is_key(name)).map(|(_, value)| value);
        let nested = || key.split_once('.').and_then(|(outer, inner)| self.get(outer)?.get(inner));
        found.or_else(nested).filter(|found| !matches!(found, Self::Text(text) if text.is_empty()))
    }

    pub fn at(&self, path: &[Step]) -> Option<&Self> {
        path.iter().try_fold(self, |given, step| match (given, step) {
            (Self::List(items), Step::Index(index)) => items.get(*index),
            _ => given.get(&step.to_string()),
        })
    }

    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Table(entries) = self { entries } else { &[] }
    }

    /// Without the brackets of a 1 × 1 matrix.
    pub fn scalar(&self) -> &Self {
        match self {
            Self::List(items) if items.len() == 1 => items[0].scalar(),
            _ => self,
        }
    }

    /// The entries of a vector, however it is wrapped: as a row, a column or a lone number.
    pub fn vector(&self) -> &[Self] {
        match self.scalar() {
            Self::List(items) => items,
            lone => std::slice::from_ref(lone),
        }
    }

    pub fn written(&self) -> Option<Written> {
        if let Self::Number(written, _) = self.scalar() { Some(*written) } else { None }
    }

    /// `None` unless it is a vector of numbers.
    pub fn numbers(&self) -> Option<Vec<Written>> {
        self.vector().iter().map(Self::written).collect()
    }

    /// Every number in it, at any depth.
    pub fn all_numbers(&self) -> Vec<Written> {
        match self {
            Self::Number(written, _) => vec![*written],
            Self::Text(_) => Vec::new(),
            Self::List(items) => items.iter().flat_map(Self::all_numbers).collect(),
            Self::Table(entries) => entries.iter().flat_map(|entry| entry.1.all_numbers()).collect(),
        }
    }

    /// As the value of a setting.
    pub fn to_json(&self) -> Value {
        match self {
            Self::Number(written, _) if written.value.fract() == 0.0 && written.value.abs() < 1e15 => {
                (written.value as i64).into()
            }
            Self::Number(written, text) => {
                serde_json::Number::from_f64(written.value).map_or(text.as_str().into(), Value::Number)
            }
            Self::Text(text) => serde_json::from_str(&text.to_lowercase().replace("none", "null"))
                .unwrap_or_else(|_| text.as_str().into()),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Table(entries) => entries.iter().map(|(key, value)| (key.clone(), value.to_json())).collect(),
        }
    }

    /// Short enough for a table.
    pub fn shown(&self) -> String {
        match self {
            Self::Number(_, text) | Self::Text(text) => text.chars().take(30).collect(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Table(_) => "a table".into(),
        }
    }
}

/// A grader's or an author's TOML file of `"id" = value` lines, which may stand under `[optional_table]`.
/// TOML reads an unquoted `1.a` as a nested key, which comes to the same here.
pub fn by_exercise(
    path: &Path,
    text: &str,
    optional_table: &str,
    is_known: &dyn Fn(&str) -> bool,
) -> Result<HashMap<String, toml::Value>> {
    let table: toml::Table =
        text.parse().with_context(|| format!("{}: expected lines such as \"1\" = …", path.display()))?;
    let mut open: Vec<(String, toml::Value)> = table.into_iter().collect();
    let mut entries = HashMap::new();
    while let Some((key, value)) = open.pop() {
        match value {
            toml::Value::Table(inner) if key == optional_table => open.extend(inner),
            toml::Value::Table(inner) => {
                open.extend(inner.into_iter().map(|(name, value)| (format!("{key}.{name}"), value)))
            }
            _ if !is_known(&key) => bail!("{}: there is no exercise or cause {key:?} (see --list)", path.display()),
            _ => _ = entries.insert(key, value),
        }
    }
    Ok(entries)
}
