//! One request to a sheet: which exercises, under which variants, and what comes back.

use report::{Block, File, Section};
use serde_json::{Map, Value};

use crate::Exercise;

/// A sheet's `solve` asks its job what is wanted, and hands it the answers.
///
/// The same code serves a report and a check: in a check, prose and figures are never built.
pub struct Job<V> {
    exercises: Vec<&'static Exercise>,
    variants: Vec<V>,
    part: Option<String>,
    is_report: bool,
    pub(crate) answers: Map<String, Value>,
    pub(crate) sections: Vec<(&'static Exercise, Section)>,
    pub(crate) opening: Option<Section>,
    pub(crate) closing: Option<Section>,
    pub(crate) files: Vec<File>,
}

impl<V: PartialEq> Job<V> {
    pub(crate) fn report(exercises: Vec<&'static Exercise>) -> Self {
        Self { is_report: true, ..Self::check(exercises, Vec::new(), None) }
    }

    pub(crate) fn check(exercises: Vec<&'static Exercise>, variants: Vec<V>, part: Option<String>) -> Self {
        let (answers, sections, files) = Default::default();
        Self { exercises, variants, part, is_report: false, answers, sections, opening: None, closing: None, files }
    }

    /// Whether any of these exercises is wanted.
    pub fn wants(&self, ids: &[&str]) -> bool {
        self.exercises.iter().any(|exercise| ids.contains(&exercise.id))
    }

    pub fn wants_part(&self, part: &str) -> bool {
        self.part.as_ref().is_none_or(|wanted| wanted == part)
    }

    /// Whether curves and other work that only a report shows are needed.
    pub fn is_report(&self) -> bool {
        self.is_report
    }

    /// Whether to compute as a student with this variant would.
    pub fn has(&self, variant: V) -> bool {
        self.variants.contains(&variant)
    }

    /// Records the answer to `id`, if wanted. For a report, `explain` continues its section after the task.
    pub fn answer(&mut self, id: &str, answer: Value, explain: impl FnOnce(Section) -> Section) {
        let Some(&exercise) = self.exercises.iter().find(|exercise| exercise.id == id) else {
            return;
        };
        self.answers.insert(id.into(), answer);
        if self.is_report {
            let is_numbered = id.starts_with(|c: char| c.is_ascii_digit());
            let title = if is_numbered { format!("{id}  {}", exercise.title) } else { exercise.title.into() };
            self.sections.push((exercise, explain(Section::new(title).with([Block::Task(exercise.task.into())]))));
        }
    }

    /// Sections to stand before and after the exercises of a full report.
    pub fn frame(&mut self, opening: Section, closing: Section) {
        (self.opening, self.closing) = (Some(opening), Some(closing));
    }

    /// Tells the user how a file was read. A check, which reads it many times, stays quiet.
    pub fn warn(&self, notes: &[String]) {
        notes.iter().filter(|_| self.is_report).for_each(|note| crate::cli::warn("note", note));
    }

    /// A further file for the output folder.
    pub fn attach(&mut self, name: String, bytes: Vec<u8>) {
        self.files.push((name, bytes));
    }
}
