//! What is known of a class. It is kept in the output folder, so that checking one student updates one row.

mod feedback;
mod programs;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use data::output::{Folder, Named, resolved};
use serde::{Deserialize, Serialize};

use crate::class::Outline;
use crate::compare::Entry;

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
        }
    }
}

/// An exercise that has no numbers to check.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ByHand {
    pub id: String,
    pub title: String,
    pub points: Option<f64>,
}

/// One student.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Graded {
    pub(crate) name: String,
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
    pub(crate) fn score(&self) -> f64 {
        self.verdicts.iter().fold(0.0, |sum, verdict| sum + verdict.score)
    }

    pub(crate) fn max_score(&self) -> f64 {
        self.verdicts.iter().fold(0.0, |sum, verdict| sum + verdict.max_score)
    }

    pub fn is_all_correct(&self) -> bool {
        self.error.is_none() && self.verdicts.iter().all(|verdict| verdict.status == Status::Correct)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    version: u32,
    assignment: String,
    title: String,
    /// The ids of all exercises, in the sheet's order.
    exercises: Vec<String>,
    students: Vec<Graded>,
}

impl Results {
    /// What earlier runs left in `folder`.
    pub fn load(folder: &Folder, assignment: &str, title: &str, exercises: Vec<String>) -> Result<Self> {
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
        Ok(Self { version: 1, assignment: assignment.into(), title: title.into(), exercises, students })
    }

    /// The student whose file or folder this is, or lies in.
    pub(crate) fn student_at(&self, path: &Path) -> Option<&Graded> {
        let path = resolved(path);
        let holds = |own: &PathBuf| path.starts_with(own) && path.exists() && own.exists();
        self.students.iter().find(|student| student.paths.iter().any(holds))
    }

    /// Takes in the verdicts on `ids` of students that were just graded. Others stay, unless their hand-ins are gone
    /// from a folder that was `checked`. Returns how many those others are.
    pub fn update(&mut self, graded: &[Graded], ids: &[String], checked: &[PathBuf]) -> usize {
        let checked: Vec<PathBuf> = checked.iter().map(|path| resolved(path)).collect();
        let is_gone = |student: &Graded| {
            student.paths.iter().all(|path| checked.iter().any(|folder| path.parent() == Some(folder)))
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
        self.students.len() - graded.len()
    }

    /// The record, `grades.csv`, and a page for each student, which has the expected values only with `reveal`.
    pub fn files(&self, reveal: bool) -> Result<Vec<Named>> {
        let mut files = vec![(RECORD.into(), serde_json::to_vec(self)?), ("grades.csv".into(), self.grades()?)];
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
            files.push((format!("feedback/{free}.md"), student.page(&self.title, reveal).into_bytes()));
        }
        Ok(files)
    }

    /// The exercises that some student has points or a verdict for.
    fn graded_ids(&self, students: &[Graded]) -> Vec<&String> {
        let is_graded =
            |id: &&String| students.iter().flat_map(|student| &student.verdicts).any(|verdict| verdict.id == **id);
        self.exercises.iter().filter(is_graded).collect()
    }
}
