//! Recomputes answers for a class. Each combination of settings and variants is solved once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use serde_json::Value;

use super::compare::{Entry, compare};
use super::given::Given;
use super::plausibility::{DRAWS, Spread};
use crate::{Exercise, Job, Sheet};

/// Positions in the sheet's list of causes. Empty for the reference.
pub(super) type Hypothesis = Vec<usize>;

/// Values by key, each computed by the first thread to ask while any others wait.
struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<T>>>>);

impl<T: Clone> Memo<T> {
    fn get(&self, key: String, compute: impl FnOnce() -> T) -> T {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(compute).clone()
    }
}

pub(super) struct Solver<S: Sheet> {
    pub data: S::Data,
    parts: Vec<Option<String>>,
    answers: Memo<Result<Arc<Value>, String>>,
    spreads: Memo<Arc<Spread>>,
}

impl<S: Sheet> Solver<S> {
    pub fn new(data: S::Data) -> Self {
        let named: Vec<Option<String>> = S::parts(&data).into_iter().map(Some).collect();
        let parts = if named.is_empty() { vec![None] } else { named };
        Self { data, parts, answers: Memo(Mutex::default()), spreads: Memo(Mutex::default()) }
    }

    fn solve(
        &self,
        sheet: &S,
        exercise: &'static Exercise,
        hypothesis: &[usize],
        part: Option<String>,
    ) -> Result<Value> {
        let mut job = Job::check(vec![exercise], hypothesis.iter().map(|&i| S::CAUSES[i].variant).collect(), part);
        sheet.solve(&self.data, &mut job)?;
        Ok(job.answers.remove(exercise.id).unwrap_or_default())
    }

    /// `given` beside the answer under `hypothesis`, one part at a time, each solved only when it is reached.
    pub fn compare<'a>(
        &'a self,
        sheet: &'a S,
        exercise: &'static Exercise,
        hypothesis: &'a [usize],
        given: Option<&'a Given>,
    ) -> impl Iterator<Item = Result<Vec<Entry>>> + 'a {
        let is_needed = move |part: &&Option<String>| {
            hypothesis.is_empty() || part.as_ref().is_none_or(|part| given.is_some_and(|g| g.get(part).is_some()))
        };
        self.parts.iter().filter(is_needed).map(move |part| {
            let key = format!("{} {hypothesis:?} {part:?} {}", exercise.id, settings_key(sheet));
            let solve = || {
                self.solve(sheet, exercise, hypothesis, part.clone())
                    .map(Arc::new)
                    .map_err(|error| format!("{error:#}"))
            };
            let answer = self.answers.get(key, solve).map_err(|message| anyhow!(message))?;
            Ok(compare(exercise.asks, &answer, given))
        })
    }

    /// How the answer varies over the randomness that a student did not record. `None` if there is none.
    pub fn spread(&self, sheet: &S, exercise: &'static Exercise, seed_is_known: bool) -> Option<Arc<Spread>> {
        let key =
            format!("{} {seed_is_known} {}", exercise.id, settings_key(&sheet.redrawn(exercise.id, seed_is_known, 0)?));
        let draw = |seed: u32| self.solve(&sheet.redrawn(exercise.id, seed_is_known, seed)?, exercise, &[], None).ok();
        Some(self.spreads.get(key, || Arc::new(Spread((0..DRAWS).into_par_iter().filter_map(draw).collect()))))
    }
}

fn settings_key<S: Sheet>(sheet: &S) -> String {
    serde_json::to_string(sheet).unwrap_or_default()
}
