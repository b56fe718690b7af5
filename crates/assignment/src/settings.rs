//! A sheet's settings as JSON and as flags, which are the same thing under two spellings.

use anyhow::{Result, anyhow};
use clap::Command;
use serde_json::{Map, Value};

use crate::Sheet;

pub(crate) type Settings = Map<String, Value>;

pub(crate) fn to_json<S: Sheet>(sheet: &S) -> Settings {
    serde_json::to_value(sheet).ok().and_then(|json| json.as_object().cloned()).unwrap_or_default()
}

/// Goes through the command-line parser, so that a submission's settings meet the same checks as flags.
pub(crate) fn from_json<S: Sheet>(settings: &Settings) -> Result<S> {
    let command = S::augment_args(Command::new(S::ABOUT.name).no_binary_name(true));
    let parsed = command.try_get_matches_from(flags(settings)).and_then(|matches| S::from_arg_matches(&matches));
    parsed.map_err(|error| {
        anyhow!("{}", error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "))
    })
}

pub(crate) fn defaults<S: Sheet>() -> Result<Settings> {
    Ok(to_json(&from_json::<S>(&Settings::new())?))
}

/// Such as `--max-iter=500`, `--alphas=0.1,0.2` and `--no-shuffle`.
pub(crate) fn flags(settings: &Settings) -> Vec<String> {
    let flag = |(key, value): (&String, &Value)| match value {
        Value::Null | Value::Bool(false) => None,
        Value::Array(items) if items.is_empty() => None,
        Value::Bool(true) => Some(flag_name(key)),
        _ => Some(format!("{}={}", flag_name(key), plain(value))),
    };
    settings.iter().filter_map(flag).collect()
}

pub(crate) fn flag_name(key: &str) -> String {
    format!("--{}", key.replace('_', "-"))
}

/// A value as it is typed after its flag.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        _ => value.to_string(),
    }
}
