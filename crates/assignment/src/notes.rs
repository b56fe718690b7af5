//! A student's own comments for the report, by exercise.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail};
use report::Span;

use crate::Script;

/// From Markdown with a heading for each exercise, or from TOML.
pub(crate) fn read(path: &Path, script: &Script) -> Result<HashMap<String, Vec<Span>>> {
    let text = data::Input::open(path)?.read_to_string(1 << 20)?;
    let is_markdown = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md") || ending == "markdown");
    if is_markdown || (text.trim_start().starts_with('#') && text.parse::<toml::Table>().is_err()) {
        return from_markdown(path, &text, script);
    }
    let is_known = |id: &str| script.exercises().any(|exercise| exercise.id == id);
    let note = |(id, value): (String, toml::Value)| match value {
        // In double quotes TOML has read the `\f` of `\frac` and the `\b` of `\beta` as control characters.
        toml::Value::String(text) => Ok((id, Span::literal(&text.replace('\u{c}', r"\f").replace('\u{8}', r"\b")))),
        _ => bail!("{}: the note on {id} must be text in quotes", path.display()),
    };
    grading::by_exercise(path, &text, "notes", &is_known)?.into_iter().map(note).collect()
}

/// A heading such as `## 1.e` or `# Exercise 1.e: my view` starts the note on that exercise.
fn from_markdown(path: &Path, text: &str, script: &Script) -> Result<HashMap<String, Vec<Span>>> {
    let mut notes: Vec<(String, String)> = Vec::new();
    let mut is_code = false;
    for (line, number) in text.lines().zip(1..) {
        is_code ^= line.starts_with("```");
        let heading = line.strip_prefix('#').filter(|_| !is_code).map(|rest| rest.trim_start_matches('#'));
        let words = || {
            heading
                .into_iter()
                .flat_map(str::split_whitespace)
                .take(2)
                .map(|word| word.trim_end_matches([':', '.', ')']))
        };
        let exercise =
            words().find_map(|word| script.exercises().find(|exercise| exercise.id.eq_ignore_ascii_case(word)));
        let is_mistyped =
            words().next().is_some_and(|word| word.starts_with(|c: char| c.is_ascii_digit()) && !script.knows(word));
        match (exercise, notes.last_mut()) {
            (Some(exercise), _) => notes.push((exercise.id.clone(), String::new())),
            _ if is_mistyped => bail!("{}: line {number}: this heading names no exercise (see --list)", path.display()),
            (None, Some((_, note))) => *note += &format!("{line}\n"),
            (None, None) if heading.is_some() || line.trim().is_empty() => {}
            (None, None) => {
                bail!("{}: line {number}: put a heading with an exercise's id above this text", path.display())
            }
        }
    }
    let mut joined: HashMap<String, String> = HashMap::new();
    notes.into_iter().for_each(|(id, note)| *joined.entry(id).or_default() += &format!("\n{note}"));
    Ok(joined.into_iter().map(|(id, note)| (id, Span::markdown(&note))).collect())
}
