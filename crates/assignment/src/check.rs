//! `--template` and `--check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, Command};
use data::output::{Folder, check_output, resolved, write_atomically};
use grading::{Assignment, Course, File, Graded, Inspection, Open, Question, Results, Roster, Rubric, Rules, Settings};
use recipe::{Lab, Table};

use crate::job::Job;
use crate::variants::Key;
use crate::{Definition, Exercise, Script};

#[derive(Args)]
#[command(next_help_heading = "Grading")]
pub(crate) struct CheckFlags {
    /// Print a TOML file for students to fill in, or with `python` a cell for the end of their notebook
    #[arg(long, value_name = "toml|python", conflicts_with = "check")]
    pub template: Option<Option<String>>,
    /// Check these hand-ins, the folders that hold them, or a bulk download from Canvas or Moodle
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub check: Option<Vec<PathBuf>>,
    /// Points for exercises and prices for mistakes, as a TOML file
    #[arg(long, value_name = "FILE", requires = "check")]
    rubric: Option<PathBuf>,
    /// The students: Canvas's gradebook export, Moodle's grading worksheet, or a CSV file with a column `id`
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// The roster's column to fill in, where several could be meant
    #[arg(long, value_name = "NAME", requires = "roster", requires = "check")]
    column: Option<String>,
    /// Show students the expected values in their feedback
    #[arg(long, requires = "check")]
    reveal: bool,
    /// Take the path for one student's, and also write Gradescope's results.json
    #[arg(long, value_name = "FILE", requires = "check")]
    gradescope: Option<PathBuf>,
}

impl CheckFlags {
    /// Takes out the exercise ids that follow `--check` or `--template`, which the parser cannot tell from their
    /// values.
    pub fn take_exercise_ids(&mut self, script: &Script) -> Vec<String> {
        let is_id = |path: &mut PathBuf| !path.exists() && script.knows(&path.to_string_lossy());
        let after_paths = self.check.iter_mut().flat_map(|paths| paths.extract_if(.., is_id));
        let after_template =
            self.template.iter_mut().filter_map(|form| form.take_if(|form| form != "toml" && form != "python"));
        after_paths.map(|id| id.to_string_lossy().into()).chain(after_template).collect()
    }
}

pub(crate) fn template(job: &Job) -> Result<()> {
    let is_python = job.flags.check.template == Some(Some("python".into()));
    let write = if is_python { grading::python_template } else { grading::template };
    cli::print(&write(&job.class(&ForGrading::new(job.sheet)))?)
}

pub(crate) fn run(job: &Job, paths: &[PathBuf]) -> Result<ExitCode> {
    job.require_real_data()?;
    let flags = &job.flags.check;
    let script = job.sheet.script();
    let all_ids: Vec<&str> = script.exercises().map(|exercise| exercise.id.as_str()).collect();
    let rubric = flags.rubric.as_deref().map(|path| Rubric::read(path, &all_ids)).transpose()?.unwrap_or_default();
    let roster = flags.roster.as_deref().map(Roster::read).transpose()?;
    let gradebook = roster.as_ref().map(|roster| roster.gradebook(flags.column.as_deref())).transpose()?;
    let key = job.flags.issue.key_file.as_deref().map(Key::read).transpose()?;
    let place = job.folder("grading");
    let mut folder = Folder::new(&place, job.flags.force);
    let all_ids = all_ids.into_iter().map(String::from).collect();
    let mut results = Results::load(&mut folder, job.sheet.name(), &script.title, all_ids)?;

    let assignment = ForGrading::new(job.sheet);
    let class = job.class(&assignment);
    let class_of =
        |id: &str| Ok(key.as_ref().map_or_else(|| class.clone(), |key| key.variant(id, &class, &job.sheet.ranges())));
    let variants = roster.as_ref().filter(|_| key.is_some()).map(|roster| (roster, &class_of as _));
    let graded = grade(job, &Course { class: &class, rubric: &rubric, variants }, paths, &place, &results)?;
    let graded = results.update(&graded, &job.ids, paths)?;

    let mut files = results.files(flags.reveal)?;
    let mut notes = Vec::new();
    if let Some(gradebook) = gradebook {
        let filled;
        (filled, notes) = gradebook.filled(&results)?;
        files.push(("gradebook.csv".into(), filled));
    }
    if results.hand_ins() > 1 {
        let overview = report::files(&results.overview(), false, &[])?.into_iter();
        files.extend(overview.map(|(name, bytes)| (name.replace("report.md", "overview.md"), bytes)));
    }
    if let Some(output) = &flags.gradescope {
        check_output(output)?;
        write_atomically(output, format!("{:#}\n", graded[0].gradescope(flags.reveal)).as_bytes())?;
    }
    folder.write(&files, &["feedback", "figures/"])?;

    if job.flags.json {
        cli::print_json(&Graded::json(&graded))?;
    } else {
        // Gradescope can be set to show a student what the autograder prints.
        let summary = results.summary(&graded, flags.reveal || flags.gradescope.is_none());
        let names = files.iter().map(|file| &*file.0).filter(|name| !name.contains('/') && !name.ends_with(".json"));
        let kept = Some(results.hand_ins() - graded.len()).filter(|&kept| kept > 0);
        let kept = kept.map(|kept| format!(", with {} from earlier runs", report::count(kept, "student")));
        let names = report::listed(names.chain(["feedback/"]));
        cli::print(&format!("{summary}Wrote {names} in {}{}\n", place.display(), kept.unwrap_or_default()))?;
    }
    notes.iter().for_each(|note| cli::warn("gradebook", note));
    Ok(if graded.iter().all(Graded::is_all_correct) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn grade(job: &Job, course: &Course, paths: &[PathBuf], place: &Path, earlier: &Results) -> Result<Vec<Graded>> {
    let flags = &job.flags.check;
    if flags.gradescope.is_some() {
        ensure!(paths.len() == 1, "--gradescope takes one submission, but there are {}", paths.len());
        return course.grade_one(&paths[0]);
    }
    let ours = [&flags.rubric, &flags.roster, &job.flags.issue.key_file].into_iter().flatten();
    let ours: Vec<PathBuf> = ours.map(PathBuf::as_path).chain([place]).map(resolved).collect();
    let bar = cli::progress("Checking", 1);
    course.grade_all(paths, &ours, earlier, &|all| {
        bar.set_length(all as u64);
        bar.inc(1);
    })
}

pub(crate) fn question(script: &Script, exercise: &Exercise) -> Question {
    let title = script.sections.iter().find(|section| section.id == exercise.id).map(|section| section.title.clone());
    Question {
        id: exercise.id.clone(),
        title: title.unwrap_or_default(),
        points: exercise.points,
        parts: exercise.parts.clone(),
    }
}

pub(crate) struct ForGrading<'a> {
    sheet: &'a dyn Definition,
    rules: Rules,
}

impl<'a> ForGrading<'a> {
    pub fn new(sheet: &'a dyn Definition) -> Self {
        Self { sheet, rules: sheet.rules() }
    }
}

impl Assignment for ForGrading<'_> {
    fn name(&self) -> &str {
        self.sheet.name()
    }

    fn title(&self) -> &str {
        &self.sheet.script().title
    }

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn help(&self, setting: &str) -> String {
        let flags = self.sheet.with_flags(Command::new(""));
        let help = flags.get_arguments().find(|flag| flag.get_id() == setting).and_then(|flag| flag.get_help());
        help.map(ToString::to_string).unwrap_or_default()
    }

    fn questions(&self, settings: &Settings, tables: &[Table], open: Open) -> Result<Vec<Question>> {
        Ok(self
            .sheet
            .exercises(settings, tables, open)?
            .iter()
            .map(|exercise| question(self.sheet.script(), exercise))
            .collect())
    }

    fn inspect(&self, settings: &Settings, lab: &Lab, files: &[File]) -> Result<Option<Inspection>> {
        self.sheet.inspect(settings, lab, files)
    }
}
