//! Checks students' answers by recomputing them, and names the cause of a difference by recomputing variants.
//! No code of a student's is ever run.

mod compare;
mod diagnosis;
mod feedback;
mod given;
mod gradebook;
mod grading;
mod plausibility;
mod solver;
mod submission;
mod template;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use clap::Args;

pub(crate) use template::template;

use crate::sheet::selects;
use crate::{Exercise, Sheet, cli};
use grading::{Graded, Grader};

#[derive(Args)]
#[command(next_help_heading = "Grading")]
pub(crate) struct CheckFlags {
    /// Print a TOML file for students to fill in
    #[arg(long, conflicts_with = "check")]
    pub template: bool,
    /// Check these answer files, or the folders that hold them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    check: Option<Vec<PathBuf>>,
    /// Points that override the sheet's: a TOML file of "exercise id" = points
    #[arg(long, value_name = "FILE", requires = "check")]
    rubric: Option<PathBuf>,
    /// Also write the result of one submission as Gradescope's results.json
    #[arg(long, value_name = "FILE", requires = "check")]
    gradescope: Option<PathBuf>,
}

impl CheckFlags {
    pub fn is_wanted(&self) -> bool {
        self.check.is_some()
    }

    /// Takes out the exercise ids that follow the paths, which the parser cannot tell apart.
    pub fn take_exercise_ids<S: Sheet>(&mut self) -> Vec<String> {
        let is_id =
            |path: &mut PathBuf| !path.exists() && S::EXERCISES.iter().any(|e| selects(&path.to_string_lossy(), e));
        self.check
            .iter_mut()
            .flat_map(|paths| paths.extract_if(.., is_id))
            .map(|id| id.to_string_lossy().into())
            .collect()
    }
}

/// What the grader has decided for everyone.
pub(crate) struct Class<S: Sheet> {
    pub sheet: S,
    pub data: S::Data,
    pub exercises: Vec<&'static Exercise>,
    /// The settings given on the command line, which no submission can change.
    pub fixed: Vec<String>,
}

pub(crate) fn run<S: Sheet>(class: Class<S>, flags: &CheckFlags, folder: &Path, as_json: bool) -> Result<ExitCode> {
    let (for_gradescope, ours) = (flags.gradescope.is_some(), [flags.rubric.as_deref(), flags.gradescope.as_deref()]);
    let files = submission::find(flags.check.as_deref().unwrap_or_default(), &ours, for_gradescope)?;
    ensure!(!for_gradescope || files.len() == 1, "--gradescope takes one submission, but there are {}", files.len());
    let grader = Grader::new(class, flags.rubric.as_deref())?;
    let results = grade_all(&grader, &files);

    gradebook::write(folder, S::ABOUT.title, &results)?;
    if let Some(path) = &flags.gradescope {
        data::output::write_atomically(path, format!("{:#}\n", gradebook::gradescope(&results[0])).as_bytes())?;
    }
    if as_json {
        cli::print_json(&gradebook::json(&results))?;
    } else {
        cli::print(&format!(
            "{}Wrote grades.csv and feedback/ in {}\n",
            feedback::overview(&results),
            folder.display()
        ))?;
    }
    Ok(if results.iter().all(Graded::is_all_correct) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// On plain threads: these wait for one another's shared results, which a work-stealing thread must not do.
fn grade_all<S: Sheet>(grader: &Grader<S>, files: &[submission::File]) -> Vec<Graded> {
    let (results, next): (Vec<OnceLock<Graded>>, _) =
        (files.iter().map(|_| OnceLock::new()).collect(), AtomicUsize::new(0));
    let bar = cli::progress("Checking", files.len());
    let work = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for i in turns.take_while(|&i| i < files.len()) {
            results[i].get_or_init(|| grader.grade(&files[i]));
            bar.inc(1);
        }
    };
    std::thread::scope(|scope| (0..rayon::current_num_threads()).for_each(|_| _ = scope.spawn(work)));
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
