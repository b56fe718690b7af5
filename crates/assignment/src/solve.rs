//! Answers the exercises, and writes the report.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
use data::output::Folder;
use minijinja::value::Serde;
use recipe::{Bench, Edits, Engine, Lab};
use report::prose::{self, Insets};
use report::{Block, Detail, Document, File, Section, Span};
use serde_json::{Map, Value, json};

use crate::job::Job;
use crate::{Exercise, check, cover, notes, script, settings};

/// In `results.json`. The digits beyond differ between CPUs, which would change a file that is committed.
const STORED_DIGITS: usize = 9;

/// A report as it grows.
struct Writer<'a> {
    job: &'a Job<'a>,
    lab: &'a Lab<'a>,
    notes: HashMap<String, Vec<Span>>,
    answers: Map<String, Value>,
    files: Vec<File>,
    /// The notes that the user has seen.
    told: HashSet<String>,
}

pub(crate) fn run(job: &Job) -> Result<()> {
    let Job { sheet, flags, sources, .. } = job;
    let script = sheet.script();
    let notes = flags.notes.as_deref().map(|path| notes::read(path, script)).transpose()?.unwrap_or_default();
    let bench = Bench::new(job.tables.clone(), if flags.textbook { Engine::Textbook } else { Engine::Fast });
    let edits = Edits::default();
    let mut writer = Writer {
        job,
        lab: &Lab::new(&bench, &edits),
        notes,
        answers: Map::new(),
        files: Vec::new(),
        told: HashSet::new(),
    };
    let exercises = sheet.exercises(&job.settings, &job.tables, &|path| Ok(data::Input::open(path)?))?;

    let is_full = job.ids.len() == script.exercises().count();
    let mut sections = Vec::new();
    let mut on_terminal = Vec::new();
    let mut chapter = None;
    for section in &script.sections {
        let is_wanted =
            if section.task.is_some() { job.ids.contains(&section.id) } else { is_full || section.id == "settings" };
        if section.id.is_empty() {
            chapter = Some(Section::new(&section.title));
        } else if is_wanted {
            let written = writer.section(section, exercises.iter().find(|exercise| exercise.id == section.id))?;
            on_terminal.extend(section.task.as_ref().map(|_| written.clone()));
            sections.extend(chapter.take().filter(|_| section.is_nested).into_iter().chain([written]));
        }
    }
    let document = Document {
        title: script.title.clone(),
        subtitle: script.subtitle.clone(),
        author: flags.author.clone(),
        stamp: sources.stand_in.as_ref().map(|_| cover::STAND_IN.into()),
        sections,
    };
    let Writer { answers, files, .. } = writer;
    let results = json!({
        "assignment": sheet.name(),
        "data": sources.origin(),
        "settings": job.all_settings(),
        "answers": answers,
    });
    let written = write(job, &document, is_full, &results, files)?;
    if flags.json {
        cli::print_json(&results)?;
    } else {
        let answers = report::terminal(&on_terminal, if is_full { Detail::Answers } else { Detail::Explained });
        cli::print(&format!("{answers}{}{written}", document.stamp.map(|stamp| stamp + "\n").unwrap_or_default()))?;
    }
    if let Some(reason) = &sources.stand_in {
        let advice =
            "For the real files, run `make datasets` with a network, or set FITLAB_DATASETS to a folder that has them.";
        cli::warn("warning", &format!("this run used stand-in data, because {reason}. {advice}"));
    }
    Ok(())
}

/// Returns a line that says what was written.
fn write(job: &Job, document: &Document, is_full: bool, results: &Value, mut files: Vec<File>) -> Result<String> {
    let base = if job.sources.stand_in.is_some() { "output/stand-in" } else { "output" };
    let folder = job.flags.out.clone().unwrap_or_else(|| Path::new(base).join(job.sheet.name()));
    let folder = if is_full { folder } else { folder.join("selection") };
    let mut stored = results.clone();
    round(&mut stored["answers"], 0.0);
    files.push(("results.json".into(), format!("{stored:#}\n").into_bytes()));
    let reports = is_full.then_some("report.pdf").into_iter().chain(["report.md"]);
    let figures = document.figures().next().map(|_| "figures/");
    let names = report::listed(reports.chain(files.iter().map(|file| file.0.as_str())).chain(figures));
    cli::write_report(Folder::new(&folder, job.flags.force), document, is_full, files, &job.flags.fonts)?;
    Ok(format!("Wrote {names} in {}\n", folder.display()))
}

/// Also to zero, where a number is mere rounding beside the `largest` of its list.
fn round(value: &mut Value, largest: f64) {
    match value {
        Value::Object(entries) => entries.values_mut().for_each(|entry| round(entry, 0.0)),
        Value::Array(items) => {
            let largest = items.iter().filter_map(Value::as_f64).fold(0.0, |most, item| item.abs().max(most));
            items.iter_mut().for_each(|item| round(item, largest));
        }
        Value::Number(number) if number.is_f64() => {
            let number = number.as_f64().filter(|number| number.abs() > 1e-14 * largest).unwrap_or(0.0);
            *value = format!("{number:.*e}", STORED_DIGITS - 1).parse::<f64>().unwrap_or(number).into();
        }
        _ => {}
    }
}

impl Writer<'_> {
    fn section(&mut self, section: &script::Section, exercise: Option<&Exercise>) -> Result<Section> {
        let job = self.job;
        let answer =
            exercise.map(|exercise| check::question(job.sheet.script(), exercise).answer(self.lab)).transpose()?;
        let table = |table: &recipe::Table| {
            let recipe::Table { name, target, rows, dropped_rows, .. } = table;
            json!({"name": name, "target": target, "rows": rows.rows(), "dropped_rows": dropped_rows})
        };
        let mut values = vec![
            ("answer", Serde(&answer).into()),
            ("settings", Serde(&job.settings).into()),
            ("tables", Serde(job.tables.iter().map(table).collect::<Value>()).into()),
            ("data", job.sources.origin().into()),
            ("textbook", job.flags.textbook.into()),
        ];
        let mut insets = Insets { figures: Vec::new(), source: &fitlab_core::textbook::source };
        for explain in exercise.iter().flat_map(|exercise| &exercise.pages) {
            let page = explain(self.lab)?;
            page.notes
                .into_iter()
                .filter(|note| self.told.insert(note.clone()))
                .for_each(|note| cli::warn("note", &note));
            values.extend(page.values);
            insets.figures.extend(page.figures);
            self.files.extend(page.files);
        }
        let template = [include_str!("macros.md.j2"), &job.sheet.script().macros, &section.template].concat();
        let mut blocks = prose::fill(&template, values, &insets).with_context(|| format!("section {}", section.id))?;
        if section.id == "settings" {
            blocks.splice(..0, exercise.into_iter().flat_map(|exercise| exercise.statement.clone()));
            blocks = cover::data_and_settings(job.sheet, &job.sources, blocks, &job.settings, &job.arguments())?;
        }
        self.answers.extend(section.task.as_ref().map(|_| (section.id.clone(), answer.unwrap_or_default())));
        let label = format!("Note by {}", job.flags.author.as_deref().unwrap_or("the author"));
        let note = self.notes.remove(&section.id).map(|spans| Block::Quote { label, spans });
        let statement = exercise.map(|exercise| exercise.statement.clone()).filter(|_| section.task.is_some());
        let blocks =
            section.task_block().into_iter().chain(statement.into_iter().flatten()).chain(blocks).chain(note).collect();
        Ok(Section { title: section.heading(), is_nested: section.is_nested, blocks })
    }
}

impl Job<'_> {
    /// What repeats this run, besides the sheet's own settings.
    fn arguments(&self) -> Vec<String> {
        let data_flags = self.data_flags.iter().map(|(key, value)| format!("{}={value}", settings::flag_name(key)));
        self.flags
            .ids
            .iter()
            .cloned()
            .chain(data_flags)
            .chain(self.flags.textbook.then(|| "--textbook".into()))
            .collect()
    }

    fn all_settings(&self) -> grading::Settings {
        let mut all = self.settings.clone();
        for (key, value) in &self.data_flags {
            let earlier = all.get(key).map(|earlier| settings::plain(earlier) + ",").unwrap_or_default();
            all.insert(key.clone(), (earlier + value).into());
        }
        all
    }
}
