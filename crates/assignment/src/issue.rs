//! What an instructor does before a sheet goes out: `--audit`, `--handout` and `--variants`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Args;
use data::output::{Folder, Named, resolved};
use grading::{Class, Roster, Student};
use recipe::Table;
use report::{Block, Detail, Document, Section, code, count, listed, number, spreadsheet_text};

use crate::check::ForGrading;
use crate::cover;
use crate::job::Job;
use crate::variants::Key;

#[derive(Args)]
#[command(next_help_heading = "Setting the sheet")]
pub(crate) struct IssueFlags {
    /// Say which mistakes the answers would hide, which answers are unstable, and which runs diverge or hardly move
    #[arg(long, conflicts_with_all = ["check", "template", "handout", "variants"])]
    pub audit: bool,
    /// The significant digits that students will write
    #[arg(long, default_value_t = 3, value_parser = cli::parse::count(3, 15), requires = "audit")]
    digits: usize,
    /// Write the students' PDF, with no answers, beside the template and the data
    #[arg(long, conflicts_with_all = ["check", "template"])]
    pub handout: bool,
    /// Write such a hand-out for each student, with their own rows and constants
    #[arg(long, requires = "key_file", conflicts_with_all = ["check", "template"])]
    pub variants: bool,
    /// The secret from which variants derive; --variants creates it if it is absent
    #[arg(long, value_name = "FILE", requires = "roster")]
    pub key_file: Option<PathBuf>,
}

pub(crate) fn audit(job: &Job) -> Result<ExitCode> {
    job.require_real_data()?;
    let digits = job.flags.issue.digits;
    let findings = grading::audit(&job.class(&ForGrading::new(job.sheet)), digits)?;
    if job.flags.json {
        cli::print_json(&serde_json::json!({"digits": digits, "findings": findings}))?;
    } else if findings.is_empty() {
        cli::print(&format!(
            "At {digits} digits every known mistake shows, every answer is stable, and every run trains.\n"
        ))?;
    } else {
        let of_exercise = findings.chunk_by(|a, b| a.exercise == b.exercise);
        let section = |found: &[grading::Finding]| {
            Section::new(format!("Exercise {}", found[0].exercise)).alerts(found.iter().map(|it| it.text.clone()))
        };
        cli::print(&report::terminal(&Vec::from_iter(of_exercise.map(section)), Detail::Answers))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn hand_out(job: &Job) -> Result<()> {
    job.require_real_data()?;
    let assignment = ForGrading::new(job.sheet);
    let class = job.class(&assignment);
    let place = job.folder(if job.flags.issue.variants { "variants" } else { "handout" });
    let (files, what) = match job.flags.issue.key_file.as_ref().zip(job.flags.check.roster.as_ref()) {
        Some((key, roster)) => {
            ensure!(
                !resolved(key).starts_with(resolved(&place)),
                "keep the key out of {}, which goes to students",
                place.display()
            );
            ensure!(!class.tables.is_empty(), "these exercises read no table, so they have no variants");
            let roster = Roster::read(roster)?;
            (
                variants(job, &class, &roster, &Key::read_or_create(key)?)?,
                format!("a folder for each of {}", count(roster.students.len(), "student")),
            )
        }
        None => {
            let copy = |path: &PathBuf| {
                let bytes = std::fs::read(path).with_context(|| format!("cannot copy {}", path.display()))?;
                Ok((path.file_name().unwrap_or_default().to_string_lossy().into(), bytes))
            };
            let mut data = job.sources.files.iter().map(copy).collect::<Result<Vec<Named>>>()?;
            data.dedup();
            let files = bundle(job, &class, None, data)?;
            let names = listed(files.iter().map(|file| &file.0));
            (files, names)
        }
    };
    Folder::new(&place, job.flags.force).write(&files, if job.flags.issue.variants { &["students/"] } else { &[] })?;
    cli::print(&format!(
        "Wrote {what} in {}\n",
        place.join(if job.flags.issue.variants { "students" } else { "" }).display()
    ))
}

fn variants(job: &Job, class: &Class, roster: &Roster, key: &Key) -> Result<Vec<Named>> {
    let ranges = job.sheet.ranges();
    let lines = class.tables.iter().map(csv_lines).collect::<Result<Vec<_>>>()?;
    let bar = cli::progress("Writing", roster.students.len());
    let of_student = |student: &Student| {
        let mut data = Vec::new();
        for (number, (table, lines)) in class.tables.iter().zip(&lines).enumerate() {
            let rows = key.rows(&student.id, number, table, ranges.rows);
            let (own, test) = rows.split_at(rows.len() - table.given_test_rows);
            let file =
                |rows: &[usize]| lines[0].iter().chain(rows.iter().flat_map(|row| &lines[row + 1])).copied().collect();
            data.push((format!("{}.csv", table.name), file(own)));
            data.extend((!test.is_empty()).then(|| (format!("{}-test.csv", table.name), file(test))));
        }
        let files = bundle(job, &key.variant(&student.id, class, &ranges), Some(student), data)?;
        bar.inc(1);
        let folder = student.id.replace(|c: char| !(c.is_alphanumeric() || "-_@".contains(c)), "_");
        Ok(files.into_iter().map(|(name, bytes)| (format!("students/{folder}/{name}"), bytes)).collect())
    };
    let bundles =
        grading::each_in_turn(&roster.students, of_student).into_iter().collect::<Result<Vec<Vec<Named>>>>()?;
    Ok(bundles.into_iter().flatten().collect())
}

/// The header, and then each row.
fn csv_lines(table: &Table) -> Result<Vec<Vec<u8>>> {
    let cells = |name: &String| -> Vec<String> {
        let column = table.rows.features.columns().iter().find(|column| column.name == *name);
        match column.map(|column| (column, column.to_numbers())) {
            None => table.rows.y.iter().map(f64::to_string).collect(),
            Some((_, Some(numbers))) => numbers.iter().map(f64::to_string).collect(),
            // A level must sort as it did, so it gets no `'` in front, unless a spreadsheet would call it.
            Some((words, None)) => words
                .as_words()
                .flatten()
                .map(|word| if word.contains(['=', '@', '(', '|']) { spreadsheet_text(word) } else { word.into() })
                .collect(),
        }
    };
    let columns: Vec<Vec<String>> = table.header.iter().map(cells).collect();
    let line = |cells: Vec<String>| {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(cells)?;
        Ok(writer.into_inner()?)
    };
    let rows = (0..table.rows.rows()).map(|row| columns.iter().map(|column| column[row].clone()).collect());
    [table.header.iter().map(|name| spreadsheet_text(name)).collect()].into_iter().chain(rows).map(line).collect()
}

/// The hand-out, both templates and the `data`.
fn bundle(job: &Job, class: &Class, student: Option<&Student>, data: Vec<Named>) -> Result<Vec<Named>> {
    let document = handout(job, class, student, &data)?;
    let pages = report::files(&document, true, job.flags.fonts.paths())?.into_iter();
    let templates =
        [("answers.toml", grading::template(class)?), ("answers_cell.py", grading::python_template(class)?)];
    let templates = templates.map(|(name, text)| (name.into(), text.into_bytes()));
    Ok(pages.map(|(name, bytes)| (name.replace("report", "handout"), bytes)).chain(templates).chain(data).collect())
}

fn handout(job: &Job, class: &Class, student: Option<&Student>, data: &[Named]) -> Result<Document> {
    let script = job.sheet.script();
    let exercises = job.sheet.exercises(&class.settings, &class.tables, &|path| Ok(data::Input::open(path)?))?;
    let exercise = |id: &str| exercises.iter().find(|exercise| exercise.id == id);
    let statement =
        |id: &str| exercise(id).map(|exercise| exercise.statement.clone()).filter(|blocks| !blocks.is_empty());

    let files = listed(data.iter().map(|file| code(&file.0)));
    let own = if student.is_some() {
        " These rows are yours alone, so your numbers will differ from everyone else's."
    } else {
        ""
    };
    let targets = match &*class.tables {
        [only] => code(&only.target),
        tables => listed(tables.iter().map(|table| format!("{} in {}", code(&table.target), table.name))),
    };
    let mut fixed = class.settings.clone();
    fixed.retain(|key, _| class.free_settings().all(|free| free.key() != key));
    let settings = || cover::table("The settings.", &fixed, |key| key.replace('_', " ")).into_iter().collect();
    let mut sections = vec![
        Section::new("Data and method")
            .text(if data.is_empty() { String::new() } else { format!("Use {files}. The target is {targets}.{own}") })
            .with(job.sources.credits.iter().filter(|_| job.sources.origin() == "real").cloned().map(Block::Text))
            .with(statement("settings").unwrap_or_else(settings)),
    ];
    for section in script.exercises().filter(|section| class.ids.contains(&section.id)) {
        let points = exercise(&section.id).and_then(|exercise| exercise.points);
        let points =
            points.map(|points| format!(" ({} point{})", number(points), if points == 1.0 { "" } else { "s" }));
        let blocks = section.task_block().into_iter().chain(statement(&section.id).unwrap_or_default());
        sections.push(Section::new(section.heading() + &points.unwrap_or_default()).with(blocks));
    }
    sections.push(Section::new("What to hand in").text(
        "Fill in `answers.toml`, with at least three significant digits in each number, and hand it in with your code. \
         Or paste `answers_cell.py` at the end of your notebook, fill that in, run it, and hand in the notebook \
          with its output.",
    ));
    let author = student.map(|student| {
        if student.name == student.id { student.id.clone() } else { format!("{} ({})", student.name, student.id) }
    });
    Ok(Document {
        title: script.title.clone(),
        subtitle: script.subtitle.clone(),
        author: author.map(|who| format!("For {who}")),
        sections,
        stamp: None,
    })
}
