//! A sheet's settings as JSON and as flags, which are the same thing under two spellings.

use anyhow::{Result, anyhow};
use clap::{ArgMatches, Command};
use grading::Settings;
use serde_json::Value;

use crate::Definition;

/// Goes through the command-line parser, so that a submission's settings meet the same checks as flags.
pub fn parse(sheet: &dyn Definition, settings: &Settings) -> Result<ArgMatches> {
    let command = sheet.with_flags(Command::new("").no_binary_name(true).disable_help_flag(true));
    command.try_get_matches_from(flags(settings)).map_err(|error| {
        anyhow!("{}", error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "))
    })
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
