//! What is known of a class. It is kept in the output folder, so that checking one student updates one row.

mod feedback;
mod overview;
mod programs;
mod review;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use data::output::{Folder, Named, resolved};
use serde::{Deserialize, Serialize};

use crate::class::Outline;
use crate::compare::Entry;
use crate::given::Written;
use crate::hand_in::{Account, HandIn};
use review::{Mark, Review};

/// It holds the expected values, so it is for the grader alone.
const RECORD: &str = "class.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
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

/// Who else could come to the same numbers by themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Origin {
    /// Anyone who follows the sheet.
    #[default]
    Common,
    /// Whoever picks the same rare seed, rows or start.
    Unusual,
    /// No one: they come from random draws, from no known recipe, or from other settings than those stated.
    Personal,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub id: String,
    pub title: String,
    pub status: Status,
    /// The mistakes, or of a correct answer the free choices, in one phrase.
    pub cause: Option<String>,
    /// Every departure found.
    pub causes: Vec<String>,
    pub percentile: Option<f64>,
    pub score: f64,
    pub max_score: f64,
    /// Whether its points are undecided until a person has looked.
    pub needs_review: bool,
    pub feedback: Vec<String>,
    /// Where in the hand-in its numbers stand.
    pub places: Vec<String>,
    pub values: Vec<Entry>,
    pub origin: Origin,
    #[serde(skip_deserializing)]
    pub mark: Option<Mark>,
}

impl Verdict {
    pub fn new(exercise: &Outline, status: Status, max_score: f64) -> Self {
        Self {
            id: exercise.id.clone(),
            title: exercise.title.clone(),
            status,
            cause: None,
            causes: Vec::new(),
            percentile: None,
            score: 0.0,
            max_score,
            needs_review: false,
            feedback: Vec::new(),
            places: Vec::new(),
            values: Vec::new(),
            origin: Origin::Common,
            mark: None,
        }
    }

    /// The grader's own points, if given.
    pub fn points(&self) -> f64 {
        self.mark.as_ref().and_then(|mark| mark.points).unwrap_or(self.score)
    }

    pub fn is_undecided(&self) -> bool {
        self.needs_review && self.mark.as_ref().is_none_or(|mark| mark.points.is_none())
    }

    pub fn is_explained(&self) -> bool {
        self.status == Status::Correct || self.cause.is_some() || self.score > 0.0
    }

    pub fn given_numbers(&self) -> Vec<f64> {
        let given =
            self.values.iter().filter_map(|entry| Written::parse(entry.given.as_ref()?.trim_end_matches(", …")));
        given.map(|written| written.value).collect()
    }
}

/// An exercise that has no numbers to check.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ByHand {
    pub id: String,
    pub title: String,
    pub points: Option<f64>,
    #[serde(skip)]
    pub mark: Option<Mark>,
}

impl ByHand {
    /// Its points and their maximum, once it is marked.
    pub fn marked(&self) -> Option<(f64, f64)> {
        self.mark.as_ref().and_then(|mark| Some((mark.points?, mark.out_of)))
    }
}

/// One student.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Graded {
    pub(crate) name: String,
    pub(crate) account: Option<Account>,
    /// The id on the roster, where each student has a variant, and that of the variant whose numbers these are.
    pub(crate) variant: Option<String>,
    pub(crate) copied_variant: Option<String>,
    pub(crate) is_our_output: bool,
    /// All that it states or prints as results.
    #[serde(skip)]
    pub(crate) numbers: Vec<Written>,
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) files: Vec<String>,
    /// Files beside the hand-in that it names.
    #[serde(skip)]
    pub(crate) neighbours: Vec<PathBuf>,
    /// Why nothing could be read. Every verdict is then `missing`.
    pub(crate) error: Option<String>,
    pub(crate) verdicts: Vec<Verdict>,
    pub(crate) by_hand: Vec<ByHand>,
    pub(crate) remarks: Vec<String>,
}

impl Graded {
    pub(crate) fn of(hand_in: &HandIn) -> Self {
        let paths = hand_in.paths.iter().map(|path| resolved(path)).collect();
        Self { name: hand_in.name.clone(), account: hand_in.account.clone(), paths, ..Self::default() }
    }

    pub(crate) fn is_undecided(&self) -> bool {
        self.verdicts.iter().any(Verdict::is_undecided)
    }

    pub(crate) fn score(&self) -> f64 {
        let by_hand = self.by_hand.iter().filter_map(ByHand::marked).map(|(points, _)| points);
        total(self.verdicts.iter().map(Verdict::points).chain(by_hand))
    }

    /// An exercise that is left to the grader counts once it is marked.
    pub(crate) fn max_score(&self) -> f64 {
        let by_hand = self.by_hand.iter().filter_map(ByHand::marked).map(|(_, out_of)| out_of);
        total(self.verdicts.iter().map(|verdict| verdict.max_score).chain(by_hand))
    }

    pub fn is_all_correct(&self) -> bool {
        self.error.is_none() && self.verdicts.iter().all(|verdict| verdict.status == Status::Correct)
    }
}

/// Without the noise of adding tenths.
fn total(points: impl Iterator<Item = f64>) -> f64 {
    (points.sum::<f64>() * 1e6).round() / 1e6 + 0.0
}

#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    version: u32,
    assignment: String,
    title: String,
    /// The ids of all exercises, in the sheet's order.
    exercises: Vec<String>,
    pub(crate) students: Vec<Graded>,
    #[serde(skip)]
    review: Review,
}

impl Results {
    /// What earlier runs, and the grader, left in `folder`.
    pub fn load(folder: &mut Folder, assignment: &str, title: &str, exercises: Vec<String>) -> Result<Self> {
        let path = folder.path().join(RECORD);
        let mut students = Vec::new();
        if let Some(bytes) = folder.read_own(RECORD) {
            let earlier: Self =
                serde_json::from_slice(&bytes).with_context(|| format!("{} is damaged", path.display()))?;
            ensure!(
                earlier.assignment == assignment,
                "{} holds the grades of {}; choose another folder",
                folder.path().display(),
                earlier.assignment
            );
            students = earlier.students;
        }
        Ok(Self {
            version: 1,
            assignment: assignment.into(),
            title: title.into(),
            exercises,
            students,
            review: Review::load(folder)?,
        })
    }

    pub fn hand_ins(&self) -> usize {
        self.students.len()
    }

    /// The student whose file or folder this is, or lies in.
    pub(crate) fn student_at(&self, path: &Path) -> Option<&Graded> {
        let path = resolved(path);
        let holds = |own: &PathBuf| path.starts_with(own) && path.exists() && own.exists();
        self.students.iter().find(|student| student.paths.iter().any(holds))
    }

    /// Takes in the verdicts on `ids` of students that were just graded. Others stay, unless their hand-ins are gone
    /// from a folder that was `checked`. Returns the students just graded, with the grader's marks.
    pub fn update(&mut self, graded: &[Graded], ids: &[String], checked: &[PathBuf]) -> Result<Vec<Graded>> {
        let checked: Vec<PathBuf> = checked.iter().map(|path| resolved(path)).collect();
        let is_gone = |student: &Graded| {
            student
                .paths
                .iter()
                .all(|path| checked.iter().any(|folder| path == folder || path.parent() == Some(folder)))
        };
        self.students.retain(|student| graded.iter().any(|new| new.name == student.name) || !is_gone(student));
        let order = |id: &String| self.exercises.iter().position(|known| known == id);
        for mut new in graded.iter().cloned() {
            let Some(old) = self.students.iter_mut().find(|old| old.name == new.name) else {
                self.students.push(new);
                continue;
            };
            new.verdicts.extend(old.verdicts.drain(..).filter(|verdict| !ids.contains(&verdict.id)));
            new.by_hand.extend(old.by_hand.drain(..).filter(|exercise| !ids.contains(&exercise.id)));
            new.verdicts.sort_by_key(|verdict| order(&verdict.id));
            new.by_hand.sort_by_key(|exercise| order(&exercise.id));
            *old = new;
        }
        self.review.apply(&mut self.students)?;
        let just_graded = |new: &Graded| {
            let mut student = self.students.iter().find(|student| student.name == new.name)?.clone();
            student.verdicts.retain(|verdict| ids.contains(&verdict.id));
            student.by_hand.retain(|exercise| ids.contains(&exercise.id));
            Some(student)
        };
        Ok(graded.iter().filter_map(just_graded).collect())
    }

    /// The record, `grades.csv`, `review.csv`, and a page for each student, which has the expected values only with
    /// `reveal`.
    pub fn files(&self, reveal: bool) -> Result<Vec<Named>> {
        let mut files = vec![(RECORD.into(), serde_json::to_vec(self)?), ("grades.csv".into(), self.grades()?)];
        files.push((review::FILE.into(), self.review.updated(&self.students)?));
        let mut for_moodle = Vec::new();
        let mut taken = std::collections::HashSet::new();
        for student in &self.students {
            let stem: String = student
                .name
                .chars()
                .take(50)
                .map(|c| if c.is_alphanumeric() || "-_.".contains(c) { c } else { '_' })
                .collect();
            let mut names = std::iter::once(stem.clone()).chain((2..).map(|i| format!("{stem}-{i}")));
            let free = names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
            let page = student.page(&self.title, reveal);
            for_moodle
                .extend(student.account.as_ref().and_then(Account::feedback_path).map(|path| (path, page.clone())));
            files.push((format!("feedback/{free}.md"), page.into_bytes()));
        }
        if !for_moodle.is_empty() {
            files.push(("feedback.zip".into(), crate::archive::pack(for_moodle)?));
        }
        Ok(files)
    }

    /// The exercises that some student has points or a verdict for.
    fn graded_ids(&self, students: &[Graded]) -> Vec<&String> {
        let is_graded =
            |id: &&String| students.iter().flat_map(|student| &student.verdicts).any(|verdict| verdict.id == **id);
        let is_marked = |id: &&String| {
            students.iter().flat_map(|student| &student.by_hand).any(|it| it.id == **id && it.marked().is_some())
        };
        self.exercises.iter().filter(|id| is_graded(id) || is_marked(id)).collect()
    }
}
