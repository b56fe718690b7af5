//! `--template` and `--check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Args, Command};
use data::output::{Folder, check_output, resolved, write_atomically};
use grading::{Assignment, Class, File, Graded, Grader, Inspection, Open, Question, Results, Rubric, Rules, Settings};
use recipe::{Lab, Table};

use crate::app::Job;
use crate::{Definition, Exercise, Script};

#[derive(Args)]
#[command(next_help_heading = "Grading")]
pub(crate) struct CheckFlags {
    /// Print a TOML file for students to fill in
    #[arg(long, conflicts_with = "check")]
    pub template: bool,
    /// Check these hand-ins, or the folders that hold them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    pub check: Option<Vec<PathBuf>>,
    /// Points for exercises and prices for mistakes, as a TOML file
    #[arg(long, value_name = "FILE", requires = "check")]
    rubric: Option<PathBuf>,
    /// Show students the expected values in their feedback
    #[arg(long, requires = "check")]
    reveal: bool,
    /// Take the path for one student's, and also write Gradescope's results.json
    #[arg(long, value_name = "FILE", requires = "check")]
    gradescope: Option<PathBuf>,
}

impl CheckFlags {
    /// Takes out the exercise ids that follow the paths, which the parser cannot tell apart.
    pub fn take_exercise_ids(&mut self, script: &Script) -> Vec<String> {
        let is_id = |path: &mut PathBuf| !path.exists() && script.knows(&path.to_string_lossy());
        self.check
            .iter_mut()
            .flat_map(|paths| paths.extract_if(.., is_id))
            .map(|id| id.to_string_lossy().into())
            .collect()
    }
}

pub(crate) fn run(job: &Job) -> Result<ExitCode> {
    let assignment = ForGrading { sheet: job.sheet, rules: job.sheet.rules() };
    let class = Class {
        assignment: &assignment,
        tables: job.tables.clone(),
        settings: job.settings.clone(),
        fixed: job.fixed.clone(),
        ids: job.ids.clone(),
    };
    let Some(paths) = &job.flags.check.check else {
        return cli::print(&grading::template(&class)?).map(|()| ExitCode::SUCCESS);
    };
    if let Some(reason) = &job.sources.stand_in {
        anyhow::bail!(
            "{reason}\nsubmissions cannot be checked against stand-in data: run `make datasets`, or set FITLAB_DATASETS"
        );
    }
    let flags = &job.flags.check;
    let script = job.sheet.script();
    let all_ids: Vec<&str> = script.exercises().map(|exercise| exercise.id.as_str()).collect();
    let rubric = flags.rubric.as_deref().map(|path| Rubric::read(path, &all_ids)).transpose()?.unwrap_or_default();
    let place = job.flags.out.clone().unwrap_or_else(|| Path::new("output").join(job.sheet.name()).join("grading"));
    let folder = Folder::new(&place, job.flags.force);
    let mut results =
        Results::load(&folder, job.sheet.name(), &script.title, all_ids.iter().map(|&id| id.into()).collect())?;

    let grader = Grader::new(&class, rubric)?;
    let graded = if let Some(output) = &flags.gradescope {
        ensure!(paths.len() == 1, "--gradescope takes one submission, but there are {}", paths.len());
        let graded = grader.grade_one(&paths[0]);
        check_output(output)?;
        write_atomically(output, format!("{:#}\n", graded.gradescope(flags.reveal)).as_bytes())?;
        vec![graded]
    } else {
        let ours: Vec<PathBuf> = flags.rubric.iter().chain([&place]).map(|path| resolved(path)).collect();
        let bar = cli::progress("Checking", 1);
        grader.grade_all(paths, &ours, &results, &|all| {
            bar.set_length(all as u64);
            bar.inc(1);
        })?
    };
    let kept = results.update(&graded, &job.ids, paths);
    folder.write(&results.files(flags.reveal)?, "feedback/")?;
    if job.flags.json {
        cli::print_json(&Graded::json(&graded))?;
    } else {
        // Gradescope can be set to show a student what the autograder prints.
        let summary = results.summary(&graded, flags.reveal || flags.gradescope.is_none());
        let kept = if kept > 0 {
            format!(", with {} from earlier runs", report::count(kept, "student"))
        } else {
            String::new()
        };
        cli::print(&format!("{summary}Wrote grades.csv and feedback/ in {}{kept}\n", place.display()))?;
    }
    Ok(if graded.iter().all(Graded::is_all_correct) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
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

struct ForGrading<'a> {
    sheet: &'a dyn Definition,
    rules: Rules,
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
