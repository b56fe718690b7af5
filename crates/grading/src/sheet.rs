//! A sheet as the grader sees it.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use data::Input;
use recipe::{Departure, Field, Lab, Table};
use serde_json::{Map, Value};

use crate::{Answer, File, Node};

/// A sheet's settings by their keys.
pub type Settings = Map<String, Value>;

/// Opens a file that a setting names.
pub type Open<'a> = &'a (dyn Fn(&Path) -> Result<Input> + Sync);

pub trait Assignment: Sync {
    fn name(&self) -> &str;

    fn title(&self) -> &str;

    fn rules(&self) -> &Rules;

    /// What `--help` says of a setting.
    fn help(&self, setting: &str) -> String;

    /// Fails on settings that its command line would refuse.
    fn questions(&self, settings: &Settings, tables: &[Table], open: Open) -> Result<Vec<Question>>;

    /// Judges the files of [`Rules::handed_in_as_files`]. `None` if they are not among these.
    fn inspect(&self, settings: &Settings, lab: &Lab, files: &[File]) -> Result<Option<Inspection>>;
}

#[derive(Clone)]
pub struct Question {
    pub id: String,
    pub title: String,
    /// As the sheet gives them.
    pub points: Option<f64>,
    pub parts: Vec<Part>,
}

/// A piece of an answer that is computed, checked and credited by itself, such as one run on one data set.
#[derive(Clone)]
pub struct Part {
    /// Where it stands in the exercise's answer. Parts that start alike form a group.
    pub path: Vec<Step>,
    pub answer: Arc<Solution>,
    /// Whether its type has a field that a submission can be checked on.
    pub is_checked: bool,
}

pub type Solution = dyn Fn(&Lab) -> Result<Node> + Send + Sync;

impl Part {
    pub fn new<A: Answer>(path: Vec<Step>, answer: impl Fn(&Lab) -> Result<A> + Send + Sync + 'static) -> Self {
        Self { path, answer: Arc::new(move |lab| answer(lab).map(A::into_node)), is_checked: A::IS_CHECKED }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(String),
    Index(usize),
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Key(key) => key.fmt(f),
            Self::Index(index) => index.fmt(f),
        }
    }
}

impl Question {
    /// The answers of its parts, each in its place.
    pub fn answer(&self, lab: &Lab) -> Result<Value> {
        let mut whole = Value::Null;
        for part in &self.parts {
            let place = part.path.iter().fold(&mut whole, |place, step| match step {
                Step::Key(key) => &mut place[key],
                Step::Index(index) => {
                    let mut items = place.as_array_mut().map(std::mem::take).unwrap_or_default();
                    items.resize(items.len().max(index + 1), Value::Null);
                    *place = items.into();
                    &mut place[index]
                }
            });
            *place = serde_json::to_value((part.answer)(lab)?)?;
        }
        Ok(whole)
    }
}

/// What a sheet leaves to the student. Every other departure of the catalogue is a mistake there.
#[derive(Clone, Default)]
pub struct Rules {
    /// Names of departures.
    pub free: Vec<&'static str>,
    /// Departures that are tried only where a sheet names them.
    pub named: Vec<&'static str>,
    pub settings: Vec<Free>,
    /// The exercise that is handed in as files.
    pub handed_in_as_files: Option<&'static str>,
}

impl Rules {
    /// Counting from 0, and listing the bias last, change no model. No sheet forbids them.
    const ALWAYS_FREE: [&str; 3] = ["counts_from_zero", "bias_last", "no_shuffle"];

    pub fn is_free(&self, departure: &Departure) -> bool {
        self.free.contains(&departure.name) || Self::ALWAYS_FREE.contains(&departure.name)
    }

    /// All that can be found on this sheet.
    pub fn departures(&self) -> Vec<&'static Departure> {
        let is_named = |departure: &Departure| self.named.contains(&departure.name) || self.is_free(departure);
        let is_replaced = |name: &str| self.named.iter().any(|&other| Departure::named(other).stands_for == Some(name));
        let is_tried = |departure: &&Departure| {
            is_named(departure) || (departure.stands_for.is_none() && !is_replaced(departure.name))
        };
        Departure::all().iter().filter(is_tried).collect()
    }

    /// Whether a student may choose how to split, so that a seed alone does not say which rows train.
    pub(crate) fn leaves_split_open(&self) -> bool {
        self.free
            .iter()
            .map(|name| Departure::named(name))
            .any(|free| free.field == Field::Split && free.name != "unshuffled_split")
    }
}

/// A setting that a submission may state.
#[derive(Clone, Copy)]
pub struct Free {
    pub(crate) key: &'static str,
    pub(crate) range: (f64, f64),
    pub(crate) values: (usize, usize),
    pub(crate) is_file: bool,
    /// Parts of the names that programs give it.
    pub(crate) spellings: &'static [&'static str],
}

impl Free {
    /// The positions of the training rows. [`Free::within`] bounds their share of all rows.
    pub const TRAIN_ROWS: Self = Self::new("train_rows");
    /// The starting weights, bias first.
    pub const START: Self = Self::new("start");
    /// Another numeric column of the first table to predict.
    pub const TARGET: Self = Self::new("target");
    pub const SEED: Self = Self::new("seed").spelt(&["seed", "random_state", "randomstate"]);

    /// One of the sheet's own settings.
    pub const fn new(key: &'static str) -> Self {
        Self { key, range: (f64::MIN, f64::MAX), values: (1, 1), is_file: false, spellings: &[] }
    }

    pub fn key(&self) -> &'static str {
        self.key
    }

    /// The name of a file that is handed in too.
    pub const fn file(key: &'static str) -> Self {
        Self { is_file: true, ..Self::new(key) }
    }

    #[must_use]
    pub const fn within(self, low: f64, high: f64) -> Self {
        Self { range: (low, high), ..self }
    }

    /// A list of so many values, or a table of such lists by data set.
    #[must_use]
    pub const fn list(self, fewest: usize, most: usize) -> Self {
        Self { values: (fewest, most), ..self }
    }

    #[must_use]
    pub const fn spelt(self, spellings: &'static [&'static str]) -> Self {
        Self { spellings, ..self }
    }
}

/// What was found in the files of an exercise. With no `faults`, a person still has to read them.
#[derive(Debug, Default)]
pub struct Inspection {
    /// Each as the name of a cause and its feedback.
    pub faults: Vec<(&'static str, String)>,
    pub remarks: Vec<String>,
}
