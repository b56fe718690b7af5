//! The answer file that students fill in.

use std::fmt::Write;

use anyhow::Result;
use clap::Command;
use serde_json::Value;

use super::compare::places;
use crate::{Ask, Exercise, Job, Sheet, settings};

/// The shape comes from a run, so it always matches `--json`. None of its values is printed.
pub(crate) fn template<S: Sheet>(
    sheet: &S,
    data: &S::Data,
    exercises: &[&'static Exercise],
    fixed: &[String],
) -> Result<String> {
    let mut text = format!(
        "# {}: {}\n#\n# Replace each \"\" with your answer. Write numbers with at least three significant digits,\n\
         # lists as [1.23, 4.56], and an unbounded side as inf or -inf. Weights start with the bias.\n\n[settings]\n",
        S::ABOUT.name,
        S::ABOUT.title
    );
    let (flags, values) = (S::augment_args(Command::new("")), settings::to_json(sheet));
    let free: Vec<&str> =
        S::FREE.iter().map(|free| free.key).filter(|key| !fixed.iter().any(|fixed| fixed == key)).collect();
    text += if free.is_empty() {
        "# Every setting is fixed.\n"
    } else {
        "# Uncomment and state what you chose. Your answers are recomputed under it.\n"
    };
    for key in free {
        let help = flags.get_arguments().find(|flag| flag.get_id() == key).and_then(|flag| flag.get_help());
        let example = if values[key].is_null() { "\"\"".into() } else { values[key].to_string() };
        writeln!(text, "#\n# {}\n# {key} = {example}", help.map(ToString::to_string).unwrap_or_default())?;
    }

    let asked: Vec<&Exercise> =
        exercises.iter().copied().filter(|exercise| exercise.required().next().is_some()).collect();
    let mut job = Job::check(asked.clone(), Vec::new(), None);
    sheet.solve(data, &mut job)?;
    for exercise in asked {
        writeln!(text, "\n# {}", exercise.title)?;
        let optional: Vec<&str> = exercise.asks.iter().filter(|ask| ask.hint.is_none()).map(Ask::key).collect();
        if !optional.is_empty() {
            writeln!(text, "# Also checked if you add them: {}.", optional.join(", "))?;
        }
        let answer = job.answers.get(exercise.id).unwrap_or(&Value::Null);
        let mut tables: Vec<(Vec<String>, String)> = Vec::new();
        for ask in exercise.required() {
            for (mut path, _) in places(ask, answer) {
                let line = format!("{} = \"\"  # {}\n", path.pop().unwrap_or_default(), ask.hint.unwrap_or_default());
                match tables.iter_mut().find(|(known, _)| *known == path) {
                    Some((_, lines)) => *lines += &line,
                    None => tables.push((path, line)),
                }
            }
        }
        for (path, lines) in tables {
            let is_list_entry = path.len() > 1 && path.last().is_some_and(|key| key.parse::<usize>().is_ok());
            let keys: String = path[..path.len() - usize::from(is_list_entry)]
                .iter()
                .map(|key| format!(".{}", Value::from(key.as_str())))
                .collect();
            let header = format!("[answers.\"{}\"{keys}]", exercise.id);
            write!(text, "{}\n{lines}", if is_list_entry { format!("[{header}]") } else { header })?;
        }
    }
    Ok(text)
}
