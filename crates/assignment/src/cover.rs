//! Puts a report together: title, data, settings, and the exercises under their chapters.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use data::Input;
use report::{Block, Document, Section, Table, digits};
use serde_json::Value;

use crate::cli::shell_quoted;
use crate::settings::{self, Settings};
use crate::{Job, Sheet, Sources};

const STAND_IN: &str = "Stand-in data: these results come from made-up rows, not from the course’s files.";

/// What a report says besides the answers.
pub(crate) struct Cover<'a> {
    pub sources: &'a Sources,
    pub settings: &'a Settings,
    /// The exercise ids and data flags of the command line.
    pub arguments: Vec<String>,
    pub author: Option<String>,
    pub comments: HashMap<String, String>,
}

impl Cover<'_> {
    pub fn document<S: Sheet>(&self, job: &Job<S::Variant>) -> Result<Document> {
        let mut sections: Vec<Section> = job.opening.iter().cloned().chain([self.data_and_settings::<S>()?]).collect();
        let mut chapter = "";
        for (exercise, section) in &job.sections {
            if exercise.chapter != std::mem::replace(&mut chapter, exercise.chapter) && !chapter.is_empty() {
                sections.push(Section::new(chapter));
            }
            let label = format!("Note by {}", self.author.as_deref().unwrap_or("the author"));
            let comment = self.comments.get(exercise.id).map(|text| Block::Quote { label, text: text.clone() });
            sections.push(Section { is_nested: !chapter.is_empty(), ..section.clone() }.with(comment));
        }
        sections.extend(job.closing.clone());
        Ok(Document {
            title: S::ABOUT.title.into(),
            subtitle: S::ABOUT.subtitle.into(),
            author: self.author.clone(),
            stamp: self.sources.stand_in.as_ref().map(|_| STAND_IN.into()),
            sections,
        })
    }

    fn data_and_settings<S: Sheet>(&self) -> Result<Section> {
        let defaults = settings::defaults::<S>()?;
        let changed: Settings =
            self.settings.clone().into_iter().filter(|(key, value)| defaults.get(key) != Some(value)).collect();
        let arguments: Vec<String> =
            self.arguments.iter().chain(&settings::flags(&changed)).map(|word| shell_quoted(word)).collect();
        let separator = if arguments.is_empty() { "" } else { " -- " };
        let command = format!("cargo run -p {}{separator}{}", S::ABOUT.name, arguments.join(" "));
        let rows = self.settings.iter().filter_map(|(key, value)| Some([settings::flag_name(key), shown(value)?]));
        let paragraphs = self.sources.credits.iter().chain(&self.sources.notes).cloned().map(Block::Text);
        Ok(Section::new("Data and settings")
            .with(paragraphs)
            .text(S::ABOUT.readings)
            .table(Table::new("The settings of this run.", ["Setting", "Value"]).rows(rows))
            .text("Every number and finding below comes from this run, which this command repeats:")
            .with([Block::Code(command)]))
    }
}

fn shown(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null | Value::Bool(false) => return None,
        Value::Bool(true) => "yes".into(),
        Value::Number(number) if number.is_f64() => digits(number.as_f64()?, 6),
        Value::Array(items) if items.len() > 8 => {
            format!("{} values, {} to {}", items.len(), shown(&items[0])?, shown(items.last()?)?)
        }
        Value::Array(items) => {
            Some(items.iter().filter_map(shown).collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())?
        }
        _ => settings::plain(value),
    })
}

/// A TOML file of `"id" = value` lines. TOML reads an unquoted `1.a` as a nested key, which comes to the same here.
pub(crate) fn read_by_exercise<S: Sheet>(path: &Path, optional_table: &str) -> Result<HashMap<String, toml::Value>> {
    fn flatten(prefix: &str, table: toml::Table, into: &mut HashMap<String, toml::Value>) {
        for (key, value) in table {
            match value {
                toml::Value::Table(inner) => flatten(&format!("{prefix}{key}."), inner, into),
                _ => _ = into.insert(format!("{prefix}{key}"), value),
            }
        }
    }
    let text = Input::open(path)?.read_to_string(1 << 20)?;
    let mut table: toml::Table = text
        .parse()
        .with_context(|| format!("{}: expected lines such as \"{}\" = …", path.display(), S::EXERCISES[0].id))?;
    let mut entries = HashMap::new();
    if let Some(toml::Value::Table(inner)) = table.remove(optional_table) {
        table.extend(inner);
    }
    flatten("", table, &mut entries);
    if let Some(unknown) = entries.keys().filter(|id| S::EXERCISES.iter().all(|exercise| exercise.id != *id)).min() {
        bail!("{}: there is no exercise {unknown:?} (see --list)", path.display());
    }
    Ok(entries)
}

/// A student's own comments, by exercise id.
pub(crate) fn read_comments<S: Sheet>(path: &Path) -> Result<HashMap<String, String>> {
    let text = |(id, value): (String, toml::Value)| match value {
        toml::Value::String(text) => Ok((id, text)),
        _ => bail!("{}: the note on {id} must be text in quotes", path.display()),
    };
    read_by_exercise::<S>(path, "notes")?.into_iter().map(text).collect()
}
