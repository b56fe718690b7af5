//! A finished run, and the numbers that are read from it.

use std::sync::{Arc, OnceLock};

use fitlab_core::optimizers::{Objective, Outcome, Point, Stop};
use fitlab_core::preprocessing::Frame;
use fitlab_core::regression::{self, Spectrum, SummaryLoss};
use fitlab_core::{Samples, Summary, Vector};

use crate::training::Trained;
use crate::{Bias, History, Loss, Measure, Prepared, Recipe, Result, Sides};

/// Below this share of the target's own squares, an SSE from a summary is short of digits.
const NEARLY_PERFECT: f64 = 1e-5;

#[derive(Clone)]
pub struct Run {
    /// With the lab's departures.
    pub recipe: Recipe,
    pub(crate) trained: Arc<Trained>,
}

/// Weights in the order in which the recipe lists them.
#[derive(Clone, Debug)]
pub struct Weights {
    pub values: Vec<f64>,
    /// Whether a bias of zero in front is as right.
    pub may_start_with_zero: bool,
}

impl Weights {
    #[must_use]
    pub fn first(mut self, count: usize) -> Self {
        self.values.truncate(count);
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    TrainError,
    TestError,
    Loss,
    /// |f(wᵢ₋₁) − f(wᵢ)|.
    LossChange,
}

/// A number at the end of a run, and behind it its value after each step.
#[derive(Clone)]
pub struct Curve {
    run: Run,
    pub quantity: Quantity,
    last: OnceLock<f64>,
}

impl Curve {
    pub fn last(&self) -> f64 {
        let run = &self.run;
        *self.last.get_or_init(|| match self.quantity {
            Quantity::TrainError => run.train_error(),
            Quantity::TestError => run.test_error(),
            Quantity::Loss if run.has_overflowed() => f64::NAN,
            Quantity::Loss => run.outcome().end.value,
            Quantity::LossChange => run.history().changes.last().copied().unwrap_or(0.0),
        })
    }

    /// From i = 0, or for a change from i = 1. Empty for a measure that the squared errors do not give.
    pub fn values(&self) -> Vec<f64> {
        let run = &self.run;
        match self.quantity {
            Quantity::TrainError | Quantity::TestError => {
                run.error_curve(run.side(self.quantity == Quantity::TestError))
            }
            Quantity::Loss => run.history().loss.clone(),
            Quantity::LossChange => run.history().changes.clone(),
        }
    }

    /// The values of its first `steps`, at the cost of only those.
    pub fn start(&self, steps: usize) -> Vec<f64> {
        let Trained { trainer, history, .. } = &*self.run.trained;
        if history.get().is_some() || steps >= trainer.recipe.stop.max_iterations {
            return self.values();
        }
        let mut recipe = trainer.recipe.clone();
        recipe.stop.max_iterations = steps;
        let short = trainer.with(recipe).finish();
        let run = short.map(|trained| Run { recipe: self.run.recipe.clone(), trained: Arc::new(trained) });
        run.map(|run| run.curve(self.quantity).values()).unwrap_or_default()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Train,
    Test,
}

impl Run {
    pub fn prepared(&self) -> &Prepared {
        &self.trained.trainer.prepared
    }

    pub fn outcome(&self) -> &Outcome {
        &self.trained.outcome
    }

    pub fn stop(&self) -> Stop {
        self.outcome().stop
    }

    /// The iteration at which it exits.
    pub fn iterations(&self) -> usize {
        let is_idle = self.recipe.reading.counts_idle_steps && self.stop() != Stop::Diverged;
        let steps = if is_idle { self.recipe.stop.max_iterations } else { self.outcome().steps };
        steps.saturating_sub(self.recipe.reading.counts_from_zero.into())
    }

    /// The fixed step, if it has one.
    pub fn rate(&self) -> Option<f64> {
        self.trained.trainer.rate().ok().flatten()
    }

    pub fn first_steps(&self) -> &[f64] {
        &self.trained.first_steps
    }

    /// The step lengths that its line search tried.
    pub fn trials(&self) -> usize {
        self.trained.trials
    }

    pub fn start(&self) -> Vector {
        self.trained.trainer.start().expect("the run started from it")
    }

    /// The final weights with the bias first, in the units of the scaled columns.
    pub fn end(&self) -> &Vector {
        &self.outcome().end.x
    }

    pub fn weights(&self) -> Weights {
        self.listed(self.end())
    }

    /// The weights that predict the same from the unscaled columns.
    pub fn raw_weights(&self) -> Vector {
        self.prepared().scaler.raw_weights(self.end())
    }

    fn listed(&self, weights: &Vector) -> Weights {
        let mut values = if self.has_overflowed() { vec![f64::NAN; weights.len()] } else { weights.to_vec() };
        match self.recipe.bias {
            Bias::First => {}
            Bias::Last => values.rotate_left(1),
            Bias::None => _ = values.remove(0),
        }
        Weights { values, may_start_with_zero: self.recipe.bias == Bias::None }
    }

    /// For the held-out rows.
    pub fn predictions(&self) -> Vec<f64> {
        self.rows(Side::Test).map(|rows| rows.x().predict(self.end()).to_vec()).unwrap_or_default()
    }

    /// For new rows, which are treated as held-out ones are.
    pub fn predict(&self, frame: &Frame) -> Result<Vec<f64>> {
        Ok(self.prepared().design(frame, self.recipe.held_out_scaling)?.predict(self.end()).to_vec())
    }

    /// In the recipe's measure.
    pub fn train_error(&self) -> f64 {
        self.error(self.side(false))
    }

    /// NaN if no row is held out.
    pub fn test_error(&self) -> f64 {
        self.error(self.side(true))
    }

    /// The training and the held-out error that other weights would have.
    pub fn errors_at(&self, weights: &Vector) -> [f64; 2] {
        let Recipe { reading, loss, .. } = self.recipe;
        let error = |summary: &Summary| reading.measure.of_sse(summary.sse(weights), summary.rows(), loss);
        [Side::Train, Side::Test].map(|side| self.summary(side).and_then(error).unwrap_or(f64::NAN))
    }

    pub fn curve(&self, quantity: Quantity) -> Curve {
        Curve { run: self.clone(), quantity, last: OnceLock::new() }
    }

    pub fn history(&self) -> &History {
        self.trained.history.get_or_init(|| History::record(&self.trained.trainer).unwrap_or_default())
    }

    /// The points before and after iteration `i`, if it was taken.
    pub fn iteration(&self, i: usize) -> Result<Option<[Point; 2]>> {
        let trainer = &self.trained.trainer;
        let mut taken = 0;
        let mut ends = vec![trainer.start()?];
        trainer.train(&mut |_, w| {
            taken += 1;
            if taken < i {
                ends[0].assign(w);
            } else if taken == i {
                ends.push(w.clone());
            }
        })?;
        let f = trainer.objective()?;
        Ok(<[Vector; 2]>::try_from(ends).ok().map(|ends| ends.map(|w| f.at(w))))
    }

    /// Of the Hessian of its loss, the penalty included.
    pub fn spectrum(&self) -> Result<Spectrum> {
        let trainer = &self.trained.trainer;
        if trainer.lambda() == 0.0 {
            return self.prepared().spectrum(self.recipe.loss);
        }
        Ok(trainer.loss()?.spectrum(&self.prepared().summary)?)
    }

    /// For SGD: the training rows in the order of the first epoch, and the rate below which no update can enlarge its
    /// own sample's error.
    pub fn first_epoch(&self) -> Result<(Vec<usize>, f64)> {
        let sgd = self.trained.trainer.sgd()?;
        Ok((sgd.order().to_vec(), sgd.stability_limit() / (2.0 * self.recipe.loss.scale(1))))
    }

    /// The share by which its own steps lowered the training error: of that at its start or at zero, whichever is
    /// less, or, where only the minimum matters, of that of the mean. `None` if it diverged.
    pub fn gain(&self) -> Option<f64> {
        let summary = &self.prepared().summary;
        let is_minimum = self.recipe.method.ends_at_minimum() && self.recipe.bias != Bias::None;
        let whole = summary.total_squares(is_minimum);
        let before = if is_minimum { whole } else { summary.sse(&self.start()) };
        // Without a bias, centred columns cannot remove the target's mean however well they are trained.
        let best = (self.recipe.bias == Bias::None).then(|| self.trained.trainer.minimum().ok()).flatten();
        let removable = whole - best.map_or(0.0, |best| summary.sse(&best));
        let gain = (before - summary.sse(self.end())) / removable.min(before);
        (self.stop() != Stop::Diverged && gain > -1e-9).then_some(gain)
    }

    pub(crate) fn progress(&self) -> Option<f64> {
        let trainer = &self.trained.trainer;
        let f = trainer.objective().ok().filter(|_| self.stop() != Stop::Diverged)?;
        let first = f.at(self.start()).value;
        let whole = first - f.at(trainer.minimum().ok()?).value;
        Some(if whole > 0.0 { (first - self.outcome().end.value) / whole } else { 1.0 })
    }

    fn has_overflowed(&self) -> bool {
        self.recipe.stop.runs_on && self.stop() == Stop::Diverged
    }

    fn side(&self, is_test: bool) -> Side {
        match self.recipe.reading.sides {
            Sides::Own if is_test => Side::Test,
            Sides::Swapped if !is_test && !self.prepared().test_rows().is_empty() => Side::Test,
            _ => Side::Train,
        }
    }

    fn rows(&self, side: Side) -> Option<&Samples<'static>> {
        if side == Side::Train {
            Some(self.prepared().train())
        } else {
            self.prepared().test(self.recipe.held_out_scaling)
        }
    }

    fn summary(&self, side: Side) -> Option<&Summary> {
        let prepared = self.prepared();
        if side == Side::Train { Some(&prepared.summary) } else { prepared.test_summary(self.recipe.held_out_scaling) }
    }

    fn error(&self, side: Side) -> f64 {
        let Some(summary) = self.summary(side).filter(|_| !self.has_overflowed()) else {
            return f64::NAN;
        };
        let reading = self.recipe.reading;
        let loss = self.recipe.loss;
        if reading.takes_lowest && !self.recipe.method.ends_at_minimum() {
            return self.error_curve(side).into_iter().fold(f64::NAN, f64::min);
        }
        let sse = Some(summary.sse(self.end())).filter(|&sse| sse > NEARLY_PERFECT * summary.total_squares(true));
        let from_rows = || self.rows(side).map_or(f64::NAN, |rows| reading.measure.of(&rows.errors(self.end()), loss));
        sse.and_then(|sse| reading.measure.of_sse(sse, summary.rows(), loss)).unwrap_or_else(from_rows)
    }

    fn error_curve(&self, side: Side) -> Vec<f64> {
        let rows = self.summary(side).map_or(0, Summary::rows);
        let mse = if side == Side::Train { &self.history().train_mse } else { &self.history().test_mse };
        mse.iter()
            .filter_map(|mse| self.recipe.reading.measure.of_sse(mse * rows as f64, rows, self.recipe.loss))
            .collect()
    }

    /// The largest share by which an error can change if each weight moves by its entry of `slack`.
    pub(crate) fn sensitivity(&self, slack: &Vector) -> f64 {
        let of_side = |summary: &Summary| {
            let here = SummaryLoss::new(summary, regression::Loss::SSE).at(self.end().clone());
            // To the second order, since the first vanishes at the minimum.
            let sizes = (summary.variances() + summary.means().pow2()).sqrt();
            let moved = slack[0] + slack.slice(ndarray::s![1..]).dot(&sizes);
            (here.gradient.abs().dot(slack) + summary.rows() as f64 * moved * moved) / here.value
        };
        [Side::Train, Side::Test].into_iter().filter_map(|side| self.summary(side)).map(of_side).fold(0.0, f64::max)
    }
}

impl Measure {
    /// Of the errors ŷ − y.
    pub fn of(self, errors: &Vector, loss: Loss) -> f64 {
        self.of_sse(errors.dot(errors), errors.len(), loss).unwrap_or_else(|| errors.abs().sum() / errors.len() as f64)
    }

    /// `None` for the mean absolute error.
    fn of_sse(self, sse: f64, rows: usize, loss: Loss) -> Option<f64> {
        let n = rows as f64;
        match self {
            Self::Mse => Some(sse / n),
            Self::Rmse => Some((sse / n).sqrt()),
            Self::Loss => Some(sse * loss.scale(rows)),
            Self::HalfMse => Some(sse / (2.0 * n)),
            Self::Sse => Some(sse),
            Self::RootSseOverRows => Some(sse.sqrt() / n),
            Self::Mae => None,
        }
    }
}
