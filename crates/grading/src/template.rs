//! The answer file that students fill in. Its shape comes from a run, so it always matches `--json`.

use std::fmt::Write;

use anyhow::Result;
use recipe::{Bench, Edits, Engine, Lab};
use serde_json::Value;

use crate::answer::Role;
use crate::{Class, Free, Key, Part, Question, Step};

/// An exercise with numbers to give, and the keys of each of its parts.
pub(crate) type Asked = (Question, Vec<(Part, Vec<&'static Key>)>);

pub(crate) fn asked(class: &Class) -> Result<Vec<Asked>> {
    let bench = Bench::new(class.tables.clone(), Engine::Checking);
    let edits = Edits::default();
    let keyed = |part: &Part| {
        let answer = (part.answer)(&Lab::new(&bench, &edits))?;
        anyhow::Ok((part.clone(), answer.fields().iter().map(|(key, _)| *key).collect::<Vec<_>>()))
    };
    let mut asked = Vec::new();
    for question in class.questions()?.into_iter().filter(|question| class.ids.contains(&question.id)) {
        let parts = question.parts.iter().filter(|part| part.is_checked).map(keyed).collect::<Result<Vec<_>>>()?;
        if parts.iter().any(|(_, keys)| keys.iter().any(|key| key.is_required())) {
            asked.push((question, parts));
        }
    }
    Ok(asked)
}

/// The keys to fill in: those that are asked for, the first of those that stand for one another, and any claim.
pub(crate) fn blanks(keys: &[&'static Key]) -> Vec<&'static Key> {
    let first_either = keys.iter().find(|key| key.role == Role::Either).map(|key| key.name);
    keys.iter()
        .copied()
        .filter(|key| key.role == Role::Asked || key.is_claim || Some(key.name) == first_either)
        .collect()
}

/// What a free setting means, and an example of it.
pub(crate) fn described(class: &Class, free: &Free) -> (String, String) {
    let by_set = if class.tables.len() > 1 { "; as a table by data set, such as { airfare = […] }" } else { "" };
    match free.key {
        "train_rows" => {
            (format!("The positions of your training rows in the file, from 0, in the order used{by_set}"), "[]".into())
        }
        "start" => ("Your starting weights, bias first, if they are not zeros or ones".into(), "[]".into()),
        "target" => (
            "The numeric column that you predict, by name or by position from 0".into(),
            Value::from(class.tables.first().map(|table| &*table.target)).to_string(),
        ),
        key => (
            class.assignment.help(key),
            Some(&class.settings[key]).filter(|value| !value.is_null()).map_or("\"\"".into(), Value::to_string),
        ),
    }
}

/// As TOML. No value of the run is printed.
pub fn template(class: &Class) -> Result<String> {
    let mut text = format!(
        "# {}: {}\n#\n\
         # Replace each \"\" with your answer, pasted as your program prints it, with at least three \
          significant digits.\n\
         # Write a list as [1.23, 4.56], and an unbounded side as inf or -inf. Weights start with the bias.\n\
         # Leave blank what you did not do: every part earns its own points.\n{}\n[settings]\n",
        class.assignment.name(),
        class.assignment.title().replace('\n', " "),
        class.variant.as_ref().map(|code| format!("\nvariant = \"{code}\"\n")).unwrap_or_default()
    );
    let is_fixed = class.free_settings().next().is_none();
    text += if is_fixed {
        "# Every setting is fixed.\n"
    } else {
        "# Uncomment and state what you chose. Your answers are recomputed under it.\n"
    };
    for free in class.free_settings() {
        let (help, example) = described(class, free);
        writeln!(text, "#\n# {help}\n# {} = {example}", free.key)?;
    }
    for (question, parts) in asked(class)? {
        writeln!(text, "\n# {}", question.title.replace('\n', " "))?;
        let is_optional =
            |key: &&&Key| key.role != Role::Shown && blanks(&parts[0].1).iter().all(|blank| blank.name != key.name);
        let optional: Vec<&str> = parts[0].1.iter().filter(is_optional).map(|key| key.name).collect();
        if !optional.is_empty() {
            writeln!(text, "# Also checked if you add them: {}.", optional.join(", "))?;
        }
        for (part, keys) in &parts {
            let names = part.path.iter().filter_map(|step| if let Step::Key(key) = step { Some(key) } else { None });
            let path: String =
                [&question.id].into_iter().chain(names).map(|key| format!(".{}", Value::from(&**key))).collect();
            let is_in_list = matches!(part.path.last(), Some(Step::Index(_)));
            writeln!(text, "{}", if is_in_list { format!("[[answers{path}]]") } else { format!("[answers{path}]") })?;
            for key in blanks(keys) {
                writeln!(text, "{} = \"\"  # {}", key.name, key.hint)?;
            }
        }
    }
    Ok(text)
}

/// A cell for the end of a notebook, which prints the answers on one line.
pub fn python_template(class: &Class) -> Result<String> {
    let name = class.assignment.name();
    let mut text = format!(
        "# {name}: paste this cell at the end of your notebook. Put your own variable in place of each None,\n\
         # leave None what you did not do, run the cell, and save the notebook with its output.\n\
         import json\n\nfitlab_settings = {{\n"
    );
    for free in class.free_settings() {
        let example = if free.key == "train_rows" { ", such as X_train.index" } else { "" };
        writeln!(text, "    \"{}\": None,  # {}{example}", free.key, described(class, free).0)?;
    }
    text += "}\nfitlab_answers = {}\n";
    for (question, parts) in asked(class)? {
        writeln!(text, "\n# {}", question.title.replace('\n', " "))?;
        for (part, keys) in &parts {
            let steps = [question.id.clone()].into_iter().chain(part.path.iter().map(Step::to_string));
            writeln!(
                text,
                "fitlab_answers[{},] = {{",
                steps.map(|step| Value::from(step).to_string()).collect::<Vec<_>>().join(", ")
            )?;
            for key in blanks(keys) {
                writeln!(text, "    \"{}\": None,  # {}", key.name, key.hint)?;
            }
            text += "}\n";
        }
    }
    let variant = class.variant.as_deref().unwrap_or_default();
    Ok(text + &PYTHON_ENDING.replace("MARKER", crate::printed::MARKER).replace("VARIANT", variant))
}

const PYTHON_ENDING: &str = r#"

def fitlab_plain(value):
    value = value.to_numpy() if hasattr(value, "to_numpy") else value
    return value.tolist() if hasattr(value, "tolist") else list(value)


fitlab_all = {"variant": "VARIANT", "settings": fitlab_settings, "answers": {}}
for fitlab_path, fitlab_values in fitlab_answers.items():
    fitlab_place = fitlab_all["answers"]
    for fitlab_key in fitlab_path:
        fitlab_place = fitlab_place.setdefault(fitlab_key, {})
    fitlab_place.update({key: value for key, value in fitlab_values.items() if value is not None})
print("MARKER", json.dumps(fitlab_all, default=fitlab_plain))
"#;
