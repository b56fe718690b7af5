//! What the grader has decided for everyone, and the exercises under that.

use std::sync::Arc;

use anyhow::Result;
use recipe::{Bench, Edits, Lab, Table};

use crate::answer::Role;
use crate::verdict::group_of;
use crate::{Assignment, Free, Key, Node, Question, Settings, Step};

#[derive(Clone)]
pub struct Class<'a> {
    pub assignment: &'a dyn Assignment,
    pub tables: Arc<[Table]>,
    pub settings: Settings,
    /// The settings given on the command line, which no submission can change.
    pub fixed: Vec<String>,
    /// The exercises to check.
    pub ids: Vec<String>,
    /// A code for the variant, where this is one student's own problem.
    pub variant: Option<String>,
}

impl Class<'_> {
    pub fn free_settings(&self) -> impl Iterator<Item = &Free> {
        let is_fixed =
            |key: &str| self.fixed.iter().any(|fixed| fixed == key || (fixed == "seed" && key == "train_rows"));
        self.assignment.rules().settings.iter().filter(move |free| !is_fixed(free.key))
    }

    pub(crate) fn questions(&self) -> Result<Vec<Question>> {
        self.assignment.questions(&self.settings, &self.tables, &|path| Ok(data::Input::open(path)?))
    }
}

/// An exercise under the grader's settings.
pub(crate) struct Outline {
    /// Its place among all questions.
    pub question: usize,
    pub id: String,
    pub title: String,
    pub points: Option<f64>,
    /// The keys of its parts.
    pub keys: Vec<&'static Key>,
    /// Whether some of them must be given.
    pub is_scored: bool,
    pub groups: Vec<Group>,
    /// The numbers that are asked for, as the sheet has them.
    pub numbers: Vec<f64>,
    /// How many weights stand for a run that cannot be replayed.
    pub claim_size: Option<usize>,
}

pub(crate) struct Group {
    pub key: Option<Step>,
    pub parts: usize,
    /// How far the best of its runs trains.
    pub gain: Option<f64>,
}

impl Outline {
    pub fn new(question: usize, asked: &Question, bench: &Bench) -> Result<Self> {
        let mut keys = Vec::new();
        let mut groups = Vec::new();
        let mut numbers = Vec::new();
        let mut claim_size = None;
        for parts in asked.parts.chunk_by(|a, b| group_of(&a.path) == group_of(&b.path)) {
            let edits = Edits::default();
            let lab = Lab::new(bench, &edits);
            for part in parts.iter().filter(|part| part.is_checked) {
                let answer = (part.answer)(&lab)?;
                keys = answer.fields().iter().map(|(key, _)| *key).collect();
                numbers.extend(answer.numbers());
                let claimed = answer.fields().iter().find(|(key, _)| key.is_claim);
                claim_size = claimed.map(|(_, weights)| Node::numbers(weights).len());
            }
            groups.push(Group { key: group_of(&parts[0].path).cloned(), parts: parts.len(), gain: lab.gain() });
        }
        let is_scored = keys.iter().any(|key| key.is_required());
        Ok(Self {
            question,
            id: asked.id.clone(),
            title: asked.title.clone(),
            points: asked.points,
            keys,
            is_scored,
            groups,
            numbers,
            claim_size,
        })
    }

    pub fn is_checked(&self) -> bool {
        self.keys.iter().any(|key| key.role != Role::Shown)
    }
}
