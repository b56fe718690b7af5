//! From one submission to a verdict and points for each exercise.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Class;
use super::compare::{Agreement, Entry};
use super::diagnosis::Case;
use super::given::Given;
use super::plausibility::DRAWS;
use super::solver::{Hypothesis, Solver};
use super::submission::{File, Submission};
use crate::cover::read_by_exercise;
use crate::{Exercise, Sheet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    Correct,
    Plausible,
    Wrong,
    Missing,
}

impl Status {
    pub fn name(self) -> &'static str {
        ["correct", "plausible", "wrong", "missing"][self as usize]
    }
}

pub(super) struct Verdict {
    pub exercise: &'static Exercise,
    pub status: Status,
    /// Several where they tie, or where several harmless ones hold at once.
    pub causes: Vec<&'static str>,
    pub is_tie: bool,
    pub percentile: Option<f64>,
    pub feedback: Vec<String>,
    pub entries: Vec<Entry>,
    pub max_score: f64,
}

impl Verdict {
    fn new(exercise: &'static Exercise, status: Status, max_score: f64) -> Self {
        let (causes, feedback, entries) = Default::default();
        Self { exercise, status, causes, is_tie: false, percentile: None, feedback, entries, max_score }
    }

    pub fn score(&self) -> f64 {
        if self.status == Status::Correct { self.max_score } else { 0.0 }
    }

    pub fn cause(&self) -> Option<String> {
        (!self.causes.is_empty()).then(|| self.causes.join(if self.is_tie { " or " } else { " and " }))
    }
}

pub(super) struct Graded {
    pub name: String,
    /// Why the file could not be read. Every verdict is then `missing`.
    pub error: Option<String>,
    pub verdicts: Vec<Verdict>,
    pub remarks: Vec<String>,
    /// The explanations and plots, with their points if any are set.
    pub left_to_grader: Vec<(&'static Exercise, Option<f64>)>,
}

impl Graded {
    pub fn score(&self) -> f64 {
        self.verdicts.iter().fold(0.0, |sum, verdict| sum + verdict.score())
    }

    pub fn max_score(&self) -> f64 {
        self.verdicts.iter().fold(0.0, |sum, verdict| sum + verdict.max_score)
    }

    pub fn is_all_correct(&self) -> bool {
        self.error.is_none() && self.verdicts.iter().all(|verdict| verdict.status == Status::Correct)
    }
}

pub(super) struct Grader<S: Sheet> {
    sheet: S,
    exercises: Vec<&'static Exercise>,
    fixed: Vec<String>,
    rubric: HashMap<String, f64>,
    solver: Solver<S>,
}

impl<S: Sheet> Grader<S> {
    pub fn new(Class { sheet, data, exercises, fixed }: Class<S>, rubric_file: Option<&Path>) -> Result<Self> {
        let mut rubric = HashMap::new();
        for (id, value) in
            rubric_file.map(|path| read_by_exercise::<S>(path, "points")).transpose()?.unwrap_or_default()
        {
            let points = value
                .as_float()
                .or(value.as_integer().map(|whole| whole as f64))
                .filter(|p| p.is_finite() && *p >= 0.0);
            let points =
                points.with_context(|| format!("the rubric's points for {id} must be zero or a positive number"))?;
            rubric.insert(id, points);
        }
        let is_checkable = |exercise: &&Exercise| !exercise.asks.is_empty() || S::ZIP_EXERCISE == Some(exercise.id);
        ensure!(
            exercises.iter().any(is_checkable),
            "these exercises have no numbers to check; they are left to the grader"
        );
        let grader = Self { sheet, exercises, fixed, rubric, solver: Solver::new(data) };
        // A fault in the grader's own settings is a wrong call, and no student's.
        for &exercise in grader.exercises.iter().filter(|exercise| grader.is_scored(exercise)) {
            grader.solver.compare(&grader.sheet, exercise, &[], None).try_for_each(|part| part.map(drop))?;
        }
        Ok(grader)
    }

    fn stated_points(&self, exercise: &Exercise) -> Option<f64> {
        self.rubric.get(exercise.id).copied().or(exercise.points)
    }

    fn is_scored(&self, exercise: &Exercise) -> bool {
        exercise.required().next().is_some()
    }

    pub fn grade(&self, file: &File) -> Graded {
        let is_zip = file.is_zip() && S::ZIP_EXERCISE.is_some();
        let is_scored =
            |exercise: &&Exercise| if is_zip { S::ZIP_EXERCISE == Some(exercise.id) } else { self.is_scored(exercise) };
        let (scored, left): (Vec<&Exercise>, Vec<&Exercise>) = self.exercises.iter().copied().partition(is_scored);
        let unanswered =
            |exercise| Verdict::new(exercise, Status::Missing, self.stated_points(exercise).unwrap_or(1.0));
        let mut graded = Graded {
            name: file.name.clone(),
            error: None,
            verdicts: scored.into_iter().map(unanswered).collect(),
            remarks: Vec::new(),
            left_to_grader: left.into_iter().map(|exercise| (exercise, self.stated_points(exercise))).collect(),
        };
        let outcome = if file.is_zip() {
            self.grade_zip(&file.path, &mut graded)
        } else {
            self.grade_answers(&file.path, &mut graded)
        };
        graded.error = outcome.err().map(|error| format!("{error:#}"));
        graded
    }

    fn grade_zip(&self, path: &Path, graded: &mut Graded) -> Result<()> {
        let inspection = self.sheet.inspect_zip(&self.solver.data, path)?;
        let verdict = graded.verdicts.first_mut().context("the exercises being checked are not handed in as a zip")?;
        verdict.status = if inspection.faults.is_empty() { Status::Correct } else { Status::Wrong };
        (verdict.causes, verdict.feedback) = inspection.faults.into_iter().unzip();
        verdict.causes.dedup();
        verdict.feedback.extend(inspection.remarks);
        Ok(())
    }

    /// Changes `graded` only if all goes well.
    fn grade_answers(&self, path: &Path, graded: &mut Graded) -> Result<()> {
        let submission = Submission::read(path, &self.sheet, &self.fixed)?;
        let given = |exercise: &'static Exercise| {
            Some((exercise, submission.answers.get(exercise.id).filter(|_| !exercise.asks.is_empty())?))
        };
        let case = Case {
            solver: &self.solver,
            sheet: &submission.sheet,
            answers: self.exercises.iter().copied().filter_map(given).collect(),
        };
        let mut explanations: HashMap<&str, Vec<Hypothesis>> =
            case.answers.iter().map(|(e, _)| e.id).zip(case.explain()).collect();

        let mut verdicts = Vec::new();
        for &exercise in &self.exercises {
            let scored = graded.verdicts.iter().find(|verdict| verdict.exercise.id == exercise.id);
            let mut verdict = Verdict::new(exercise, Status::Missing, scored.map_or(0.0, |verdict| verdict.max_score));
            if let Some((_, given)) = given(exercise) {
                self.judge(&mut verdict, &submission, given, explanations.remove(exercise.id).unwrap_or_default())?;
            }
            if scored.is_some() || !verdict.entries.is_empty() {
                verdicts.push(verdict);
            }
        }
        (graded.verdicts, graded.remarks) = (verdicts, submission.remarks);
        Ok(())
    }

    fn judge(
        &self,
        verdict: &mut Verdict,
        submission: &Submission<S>,
        given: &Given,
        mut tied: Vec<Hypothesis>,
    ) -> Result<()> {
        let exercise = verdict.exercise;
        let under = |hypothesis: &[usize]| {
            self.solver.compare(&submission.sheet, exercise, hypothesis, Some(given)).collect::<Result<Vec<_>>>()
        };
        verdict.entries = under(&[])?.concat();
        let has = |entries: &[Entry], agreement: Agreement| entries.iter().any(|entry| entry.agreement == agreement);
        let complete = if has(&verdict.entries, Agreement::Absent) || verdict.entries.is_empty() {
            Status::Missing
        } else {
            Status::Correct
        };
        let is_harmless = |cause: &usize| S::CAUSES[*cause].is_harmless;

        let causes: Vec<usize> = if !verdict.entries.iter().any(Entry::is_wrong) {
            verdict.status = complete;
            Vec::new()
        } else if let Some(allowed) = tied.iter().find(|hypothesis| hypothesis.iter().all(is_harmless)) {
            verdict.status = complete;
            verdict.entries = under(allowed)?.concat();
            allowed.clone()
        } else {
            verdict.status = Status::Wrong;
            tied.iter_mut().for_each(|hypothesis| hypothesis.retain(|cause| !is_harmless(cause)));
            let mistakes: std::collections::BTreeSet<usize> = tied.concat().into_iter().collect();
            verdict.is_tie = mistakes.len() > 1;
            mistakes.into_iter().collect()
        };
        verdict.feedback.extend(verdict.is_tie.then(|| "Each of these mistakes gives the numbers submitted.".into()));
        verdict.feedback.extend(causes.iter().map(|&cause| S::CAUSES[cause].feedback.into()));
        verdict.causes = causes.iter().map(|&cause| S::CAUSES[cause].name).collect();

        if verdict.status != Status::Wrong || !causes.is_empty() {
            return Ok(());
        } else if !has(&verdict.entries, Agreement::Differs) {
            verdict.feedback.push("Write each number with at least three significant digits.".into());
            return Ok(());
        }
        let spread = (complete == Status::Correct)
            .then(|| self.solver.spread(&submission.sheet, exercise, submission.seed_is_known))
            .flatten();
        verdict.percentile = spread.as_ref().and_then(|spread| spread.percentile(exercise.asks, Some(given)));
        verdict.feedback.push(match verdict.percentile {
            Some(percentile) => {
                verdict.status = Status::Plausible;
                format!(
                    "This answer depends on random draws that the submission does not record. It lies within the central 99% of \
                     {DRAWS} seeds, its most extreme number at percentile {percentile:.1}. That range is wide, so it earns no points \
                     until reviewed: please state the seed, or hand in the points or the order of rows that you used."
                )
            }
            None if spread.is_some() => format!("No known variant gives these numbers, and they lie outside the central 99% of {DRAWS} seeds."),
            None => "No known variant gives these numbers.".into(),
        });
        Ok(())
    }
}
