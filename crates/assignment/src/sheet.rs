//! What one assignment declares.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use crate::{Job, Sources};

/// An assignment sheet. The implementing type holds its settings: each field is a flag and a JSON key.
pub trait Sheet: clap::Args + Serialize + Clone + Send + Sync {
    type Data: Sync;
    /// The ways in which students depart from the reference.
    type Variant: Copy + PartialEq + Sync + 'static;

    const ABOUT: About;
    const EXERCISES: &[Exercise];
    const CAUSES: &[Cause<Self::Variant>];
    /// The settings that a submission may choose.
    const FREE: &[Free] = &[];
    /// The exercise that is handed in as a zip, which [`Sheet::inspect_zip`] then judges.
    const ZIP_EXERCISE: Option<&str> = None;

    /// Reads the data that the exercises `ids` need.
    fn load(&self, sources: &mut Sources, ids: &[&str]) -> Result<Self::Data>;

    /// Answers the exercises that `job` wants, under its variants.
    fn solve(&self, data: &Self::Data, job: &mut Job<Self::Variant>) -> Result<()>;

    /// Keys within every answer that can be solved one at a time, cheapest first, to rule variants out early.
    fn parts(_data: &Self::Data) -> Vec<String> {
        Vec::new()
    }

    /// These settings with whatever randomness in exercise `id` a student did not record drawn from `seed`.
    /// `None` if there is none.
    fn redrawn(&self, _id: &str, _seed_is_known: bool, _seed: u32) -> Option<Self> {
        None
    }

    fn inspect_zip(&self, _data: &Self::Data, _path: &Path) -> Result<Inspection> {
        bail!("this sheet is not handed in as a zip")
    }
}

pub struct About {
    /// The binary's name.
    pub name: &'static str,
    pub title: &'static str,
    pub subtitle: &'static str,
    /// How we read the sheet where it is silent or garbled.
    pub readings: &'static str,
}

pub struct Exercise {
    pub id: &'static str,
    pub title: &'static str,
    /// What is asked, in our own words.
    pub task: &'static str,
    /// The heading that it stands under in the report, if any.
    pub chapter: &'static str,
    /// As the sheet gives them.
    pub points: Option<f64>,
    /// The numbers that can be checked. With none required, the exercise is left to the grader.
    pub asks: &'static [Ask],
}

impl Exercise {
    pub const fn new(id: &'static str, title: &'static str, task: &'static str) -> Self {
        Self { id, title, task, chapter: "", points: None, asks: &[] }
    }

    #[must_use]
    pub const fn under(self, chapter: &'static str) -> Self {
        Self { chapter, ..self }
    }

    #[must_use]
    pub const fn worth(self, points: f64) -> Self {
        Self { points: Some(points), ..self }
    }

    #[must_use]
    pub const fn asking(self, asks: &'static [Ask]) -> Self {
        Self { asks, ..self }
    }

    pub(crate) fn required(&self) -> impl Iterator<Item = &Ask> {
        self.asks.iter().filter(|ask| ask.hint.is_some())
    }
}

/// A part of an exercise's answer, as keys joined by `/`, where `*` stands for every key or list entry.
#[derive(Clone, Copy)]
pub struct Ask {
    pub(crate) path: &'static str,
    /// What the template says of it. Only what a submission must give has one.
    pub(crate) hint: Option<&'static str>,
    pub(crate) allows_more: bool,
    pub(crate) any_order: bool,
}

impl Ask {
    pub const fn required(path: &'static str, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..Self::if_given(path) }
    }

    pub const fn if_given(path: &'static str) -> Self {
        Self { path, hint: None, allows_more: false, any_order: false }
    }

    pub(crate) fn key(&self) -> &'static str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }

    /// A list may go on after the entries asked for.
    #[must_use]
    pub const fn or_more(self) -> Self {
        Self { allows_more: true, ..self }
    }

    /// A list's entries may come in any order.
    #[must_use]
    pub const fn in_any_order(self) -> Self {
        Self { any_order: true, ..self }
    }
}

/// A variant as a grader sees it.
pub struct Cause<V> {
    pub(crate) variant: V,
    pub(crate) name: &'static str,
    pub(crate) feedback: &'static str,
    pub(crate) is_harmless: bool,
}

impl<V> Cause<V> {
    pub const fn mistake(variant: V, name: &'static str, feedback: &'static str) -> Self {
        Self { variant, name, feedback, is_harmless: false }
    }

    /// A choice that the sheet allows. Answers that follow from it are correct.
    pub const fn harmless(variant: V, name: &'static str, feedback: &'static str) -> Self {
        Self { variant, name, feedback, is_harmless: true }
    }
}

/// A setting that the sheet leaves to the student.
#[derive(Clone, Copy)]
pub struct Free {
    pub(crate) key: &'static str,
    pub(crate) range: (f64, f64),
    pub(crate) max_values: usize,
    pub(crate) is_file: bool,
    /// An exercise and a key of its answer, where the setting may be stated instead.
    pub(crate) also_at: Option<(&'static str, &'static str)>,
}

impl Free {
    pub const fn new(key: &'static str) -> Self {
        Self { key, range: (f64::MIN, f64::MAX), max_values: 100, is_file: false, also_at: None }
    }

    /// The name of a file beside the submission.
    pub const fn file(key: &'static str) -> Self {
        Self { is_file: true, ..Self::new(key) }
    }

    #[must_use]
    pub const fn within(self, low: f64, high: f64) -> Self {
        Self { range: (low, high), ..self }
    }

    #[must_use]
    pub const fn at_most(self, max_values: usize) -> Self {
        Self { max_values, ..self }
    }

    #[must_use]
    pub const fn also_at(self, id: &'static str, key: &'static str) -> Self {
        Self { also_at: Some((id, key)), ..self }
    }
}

/// What was found in a zip. It is correct if there are no `faults`.
#[derive(Debug, Default)]
pub struct Inspection {
    /// Each as the name of a cause and its feedback.
    pub faults: Vec<(&'static str, String)>,
    pub remarks: Vec<String>,
}

/// The exercises that `ids` name, in the sheet's order: all for none, and `1` for every `1.*`.
pub(crate) fn select<S: Sheet>(ids: &[String]) -> Result<Vec<&'static Exercise>> {
    if let Some(unknown) = ids.iter().find(|id| !S::EXERCISES.iter().any(|exercise| selects(id, exercise))) {
        let known: Vec<&str> = S::EXERCISES.iter().map(|exercise| exercise.id).collect();
        bail!("there is no exercise {unknown:?}; the exercises are {} (see --list)", known.join(", "));
    }
    Ok(S::EXERCISES.iter().filter(|exercise| ids.is_empty() || ids.iter().any(|id| selects(id, exercise))).collect())
}

pub(crate) fn selects(id: &str, exercise: &Exercise) -> bool {
    id.eq_ignore_ascii_case(exercise.id) || exercise.id.split_once('.').is_some_and(|(group, _)| group == id)
}
