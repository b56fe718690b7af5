//! Runs recipes as one student would.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fitlab_core::hypotheses::Points;
use fitlab_core::hypotheses::circles::{self, Circle, Circles};
use fitlab_core::optimizers::Stop;
use fitlab_core::regression::CrossValidation;
use fitlab_core::{Matrix, Vector};
use rayon::prelude::*;

use crate::claim::redrawn;
use crate::recipe::key;
use crate::{
    Bench, Claim, Departure, Engine, Listed, Measure, Penalty, Prepared, Reading, Recipe, Result, Run, Split, Start,
    Subset, Table, rounding,
};

/// What a student hands in because it cannot be searched for. A list with no table's name serves every table.
#[derive(Clone, Debug, Default)]
pub struct Stated {
    pub train_rows: Vec<(Option<String>, Listed<usize>)>,
    pub start: Vec<(Option<String>, Listed<f64>)>,
    pub target: Option<String>,
}

/// How a lab differs from the reference.
#[derive(Clone, Debug, Default)]
pub struct Edits {
    pub departures: Vec<&'static Departure>,
    pub stated: Arc<Stated>,
    /// Another seed for the split and the folds.
    pub split_seed: Option<u32>,
    /// Another seed for the draws that no student shares with us.
    pub draw_seed: Option<u32>,
    pub claim: Option<Claim>,
    /// Whether a diverging run goes on until it overflows.
    pub runs_on: bool,
    /// Whether a run with our own shuffles or start is not worth finishing, as no student can have had them.
    pub skips_own_draws: bool,
    /// Whether to find out how much of each result is decided by rounding, which takes more runs.
    pub allows_for_rounding: bool,
    /// Cuts every run short.
    pub most_steps: Option<usize>,
    /// Cuts every list of λ to its first above 0.
    pub first_lambda_only: bool,
}

/// What a lab has been asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trace {
    /// Equal where the same stages were computed.
    pub stages: u64,
    /// About how many multiplications those take.
    pub work: usize,
    pub runs: usize,
    /// Whether any departure could have had an effect.
    pub has_recipes: bool,
    pub has_steps: bool,
    pub has_line_search: bool,
    pub has_diverged: bool,
    pub uses_split_seed: bool,
    pub uses_own_draws: bool,
    /// The share by which an error is uncertain, for coming from rounded weights or a run that rounding steers.
    pub slack: f64,
}

impl Trace {
    fn add(&mut self, other: Self) {
        self.stages = self.stages.wrapping_add(other.stages);
        self.work += other.work;
        self.runs += other.runs;
        self.has_recipes |= other.has_recipes;
        self.has_steps |= other.has_steps;
        self.has_line_search |= other.has_line_search;
        self.has_diverged |= other.has_diverged;
        self.uses_split_seed |= other.uses_split_seed;
        self.uses_own_draws |= other.uses_own_draws;
        self.slack = self.slack.max(other.slack);
    }
}

pub struct Lab<'a> {
    bench: &'a Bench,
    edits: &'a Edits,
    notes: Mutex<(Trace, Vec<Run>)>,
}

impl<'a> Lab<'a> {
    pub fn new(bench: &'a Bench, edits: &'a Edits) -> Self {
        Self { bench, edits, notes: Mutex::default() }
    }

    pub fn tables(&self) -> &'a [Table] {
        &self.bench.tables
    }

    pub fn engine(&self) -> Engine {
        self.bench.engine
    }

    pub fn run(&self, recipe: &Recipe) -> Result<Run> {
        let recipe = self.edited(recipe);

        let effective = self.bench.effective(&recipe);
        let key = key(&effective);
        self.note_stage(&key, &recipe);
        let run = match self.edits.claim.as_ref().filter(|_| recipe.has_own_draws()) {
            None => Run { trained: self.bench.trained(key, effective)?, recipe },
            Some(claim) => {
                let trainer = self.bench.trainer(Recipe { bias: recipe.bias, ..effective })?;
                let slack = claim.ordered(&trainer)?.1;
                let run = Run { trained: Arc::new(claim.as_run(trainer, self.bench)?), recipe };
                self.notes().0.slack = run.sensitivity(&slack);
                run
            }
        };
        if self.edits.allows_for_rounding {
            let slack = rounding::slack(&run, self.bench)?;
            self.notes().0.add(Trace { slack, ..Trace::default() });
        }
        let summary = &run.prepared().summary;
        let size = summary.features() + 1;
        let is_sgd = matches!(run.recipe.method, crate::Method::Sgd { .. });
        // By its limit, which like runs share, unless it ends far short of that.
        let allowed = run.recipe.stop.max_iterations.min(4 * (run.outcome().steps + 1));
        let steps = if run.recipe.method.ends_at_minimum() { size } else { allowed };
        let (trace, runs) = &mut *self.notes();
        let epochs = if run.recipe.has_own_draws() { steps } else { steps.min(size + 1) };
        trace.work += steps * (1000 + size * size) + if is_sgd { epochs * size * 8 * summary.rows() } else { 0 };
        trace.runs += 1;
        trace.has_steps |= !run.recipe.method.ends_at_minimum();
        trace.has_line_search |= run.trials() > 0;
        trace.has_diverged |= run.stop() == Stop::Diverged;
        trace.uses_own_draws |= run.recipe.has_own_draws();
        runs.extend((self.engine() == Engine::Checking).then(|| run.clone()));
        Ok(run)
    }

    /// The rows of a recipe, with no training.
    pub fn prepare(&self, recipe: &Recipe) -> Result<Arc<Prepared>> {
        let recipe = self.bench.effective(&self.edited(recipe));
        self.note_stage(&Bench::key_of_columns(&recipe), &recipe);
        let prepared = self.bench.prepared(&recipe)?;
        self.notes().0.work += 20 * prepared.summary.features().pow(2);
        Ok(prepared)
    }

    /// One run for each λ.
    pub fn path(&self, recipe: &Recipe, lambdas: &[f64]) -> Result<Vec<Run>> {
        self.wanted(lambdas)
            .iter()
            .map(|&lambda| self.run(&Recipe { penalty: Penalty::ridge(lambda), ..recipe.clone() }))
            .collect()
    }

    /// The held-out error of each of `KFold`'s folds of the training rows, under each λ.
    pub fn cross_validate(&self, recipe: &Recipe, folds: usize, seed: u32, lambdas: &[f64]) -> Result<CrossValidation> {
        let lambdas = self.wanted(lambdas);
        let fold =
            |number: usize| Recipe { subset: Subset::Fold { number, of: folds, seed: Some(seed) }, ..recipe.clone() };
        let validate = |lab: &Lab| {
            let mut fold_mse = Matrix::zeros((folds, lambdas.len()));
            for (number, mut errors) in fold_mse.rows_mut().into_iter().enumerate() {
                errors.assign(&lab.path(&fold(number), lambdas)?.iter().map(Run::test_error).collect::<Vector>());
            }
            Ok(CrossValidation { lambdas: lambdas.to_vec(), fold_mse })
        };
        let (&[lambda], true) = (lambdas, self.edits.first_lambda_only && !recipe.has_own_draws()) else {
            return validate(self);
        };
        // A search glances at thousands of seeds, and at the same ones for each student.
        let glance = || {
            let lab = Lab::new(self.bench, self.edits);
            Ok((validate(&lab)?, lab.trace()))
        };
        let first = self.edited(&Recipe { penalty: Penalty::ridge(lambda), ..fold(0) });
        let known = self.bench.glances.get(key(&first), glance, |_| 60 + folds)?;
        self.notes().0.add(known.1);
        Ok(known.0.clone())
    }

    /// For each λ, the variance of a held-out row's prediction over refits on resampled rows, averaged over those rows.
    pub fn variances(&self, recipe: &Recipe, refits: usize, seed: u32, lambdas: &[f64]) -> Result<Vec<f64>> {
        let predictions = |number: usize| -> Result<Vec<Vec<f64>>> {
            let runs = self.path(&Recipe { subset: Subset::Resample { number, seed }, ..recipe.clone() }, lambdas)?;
            Ok(runs.iter().map(Run::predictions).collect())
        };
        // Welford's update of each prediction's mean, and of the squares about it.
        let mut means = predictions(0)?;
        let mut squares = vec![0.0; lambdas.len()];
        for some in Vec::from_iter(1..refits).chunks(32) {
            for (refit, &number) in
                some.par_iter().map(|&number| predictions(number)).collect::<Vec<_>>().into_iter().zip(some)
            {
                for ((means, squares), predicted) in means.iter_mut().zip(&mut squares).zip(refit?) {
                    for (mean, y) in means.iter_mut().zip(predicted) {
                        *squares += (y - *mean).powi(2) * number as f64 / (number + 1) as f64;
                        *mean += (y - *mean) / (number + 1) as f64;
                    }
                }
            }
        }
        Ok(squares.iter().zip(&means).map(|(squares, means)| squares / (refits * means.len()) as f64).collect())
    }

    /// The size of `errors` from a fit that is no recipe's.
    pub fn measure(&self, measure: Measure, errors: &Vector) -> f64 {
        let recipe = self.edited(&Recipe { reading: Reading::of(measure), ..Recipe::on(0) });
        recipe.reading.measure.of(errors, recipe.loss)
    }

    /// The most specific of the consistent `circles`.
    pub fn most_specific(&self, points: &Points, circles: Option<Circles>) -> Result<Option<Circle>> {
        if self.edited(&Recipe::on(0)).reading.ignores_negatives {
            return Ok(Some(circles::enclosing(&points.positive)?));
        }
        Ok(circles.map(|circles| circles.specific))
    }

    /// What only a report or the JSON shows. A check, which asks for each answer many times, does not compute it.
    pub fn shown<T, E>(&self, compute: impl FnOnce() -> Result<T, E>) -> Result<Option<T>, E> {
        (self.engine() != Engine::Checking).then(compute).transpose()
    }

    /// The seed for data that a sheet draws itself.
    pub fn draw_seed(&self, seed: u32) -> u32 {
        self.notes().0.uses_own_draws = true;
        self.edits.draw_seed.unwrap_or(seed)
    }

    pub fn trace(&self) -> Trace {
        self.notes().0
    }

    /// The highest [`Run::gain`] of the runs so far. `None` if all diverged.
    pub fn gain(&self) -> Option<f64> {
        self.notes().1.iter().filter_map(Run::gain).reduce(f64::max)
    }

    /// For each run so far, the share of the way from its start to the minimum that it went. `None` if it diverged.
    pub fn progress(&self) -> Vec<Option<f64>> {
        let mut runs = self.notes().1.clone();
        runs.dedup_by(|a, b| Arc::ptr_eq(&a.trained, &b.trained));
        runs.iter().map(Run::progress).collect()
    }

    fn wanted<'l>(&self, lambdas: &'l [f64]) -> &'l [f64] {
        let first = lambdas.iter().find(|&&lambda| lambda > 0.0).filter(|_| self.edits.first_lambda_only);
        first.map_or(lambdas, std::slice::from_ref)
    }

    fn notes(&self) -> MutexGuard<'_, (Trace, Vec<Run>)> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_stage(&self, key: &[u8], recipe: &Recipe) {
        let trace = &mut self.notes().0;
        trace.stages = trace.stages.wrapping_add(foldhash::quality::FixedState::default().hash_one(key));
        trace.uses_split_seed |= matches!(recipe.split, Split::Share { .. });
    }

    fn edited(&self, recipe: &Recipe) -> Recipe {
        let Edits { departures, stated, split_seed, draw_seed, runs_on, .. } = self.edits;
        self.notes().0.has_recipes = true;
        let mut recipe = draw_seed.map_or_else(|| recipe.clone(), |seed| redrawn(recipe, seed));
        if let Some(table) = self.bench.tables.get(recipe.table) {
            if let Some(rows) =
                for_table(&stated.train_rows, table).filter(|_| matches!(recipe.split, Split::Share { .. }))
            {
                recipe.split = Split::Listed(rows);
            }
            recipe.start = for_table(&stated.start, table).map_or(recipe.start, Start::Listed);
            recipe.target =
                stated.target.as_ref().and_then(|name| Some(table.numeric(name)?.name.clone())).or(recipe.target);
        }
        if let Split::Share { seed, .. } = &mut recipe.split {
            *seed = split_seed.unwrap_or(*seed);
        }
        if let Subset::Fold { seed, .. } = &mut recipe.subset {
            *seed = split_seed.or(*seed);
        }
        recipe.stop.runs_on |= runs_on;
        recipe.stop.max_iterations = recipe.stop.max_iterations.min(self.edits.most_steps.unwrap_or(usize::MAX));
        departures.iter().for_each(|departure| (departure.edit)(&mut recipe));
        if self.edits.skips_own_draws && recipe.has_own_draws() {
            recipe.stop.max_iterations = 0;
        }
        recipe
    }
}

fn for_table<T: Clone>(lists: &[(Option<String>, T)], table: &Table) -> Option<T> {
    let suits = |(name, _): &&(Option<String>, T)| name.as_ref().is_none_or(|name| *name == table.name);
    lists.iter().find(suits).map(|(_, list)| list.clone())
}
