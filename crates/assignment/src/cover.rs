//! What a report says of its data and its settings.

use anyhow::Result;
use cli::shell_quoted;
use grading::Settings;
use report::{Block, Table, digits};
use serde_json::Value;

use crate::{Definition, Sources, settings};

pub(crate) const STAND_IN: &str = "Stand-in data: these results come from made-up rows, not from the course’s files.";

/// The credits, then `readings`, then the settings and the command that repeats the run, with `arguments` besides.
pub(crate) fn data_and_settings(
    sheet: &dyn Definition,
    sources: &Sources,
    readings: Vec<Block>,
    settings: &Settings,
    arguments: &[String],
) -> Result<Vec<Block>> {
    let defaults = sheet.settings(&settings::parse(sheet, &Settings::new())?)?;
    let changed: Settings =
        settings.clone().into_iter().filter(|(key, value)| defaults.get(key) != Some(value)).collect();
    let arguments: String =
        arguments.iter().chain(&settings::flags(&changed)).map(|word| format!(" {}", shell_quoted(word))).collect();
    let command = sheet.invocation() + &arguments;

    let mut blocks: Vec<Block> =
        sources.credits.iter().chain(&sources.notes).cloned().map(Block::Text).chain(readings).collect();
    blocks.extend(table("The settings of this run.", settings, settings::flag_name));
    blocks.push(Block::Text("Every number and finding below comes from this run, which this command repeats:".into()));
    blocks.push(Block::Code(command.trim_end_matches(" --").into()));
    Ok(blocks)
}

/// `None` if no setting has a value.
pub(crate) fn table(caption: &str, settings: &Settings, name: fn(&str) -> String) -> Option<Block> {
    let rows: Vec<[String; 2]> = settings.iter().filter_map(|(key, value)| Some([name(key), shown(value)?])).collect();
    (!rows.is_empty()).then(|| Block::Table(Table::new(caption, ["Setting", "Value"]).rows(rows)))
}

fn shown(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null | Value::Bool(false) => return None,
        Value::Bool(true) => "yes".into(),
        Value::Number(number) if number.is_f64() => digits(number.as_f64()?, 6),
        Value::Array(items) if items.len() > 9 => {
            format!("{} values, {} to {}", items.len(), shown(&items[0])?, shown(items.last()?)?)
        }
        Value::Array(items) => {
            Some(items.iter().filter_map(shown).collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())?
        }
        _ => settings::plain(value),
    })
}
