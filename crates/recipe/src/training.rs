//! From prepared rows to weights.

use std::sync::{Arc, OnceLock};

use fitlab_core::Vector;
use fitlab_core::optimizers::{
    self, Advance, Armijo, BoldDriver, EpochMap, Fixed, Objective, Order, Outcome, Point, Sgd, StepRule, Stop, iterate,
    minimize, minimize_stochastic, round_step,
};
use fitlab_core::regression::{self, LeastSquares, SummaryLoss};
use ndarray::Array;
use ndarray_rand::RandomExt;
use ndarray_rand::rand::{SeedableRng, rngs::StdRng};
use ndarray_rand::rand_distr::{StandardNormal, StandardUniform};

use crate::recipe::key;
use crate::{Bias, Divisor, Error, History, Loss, Method, Prepared, Recipe, Result, Start, Step, Test, textbook};

/// [`Method::ToConvergence`] stops when no weight moves by this share of the target's size, or after so many steps.
const CONVERGED: f64 = 1e-11;
const MOST_STEPS_TO_CONVERGE: usize = 20_000;
/// How many step lengths a run remembers without its history.
const FIRST_STEPS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Engine {
    /// Steps on the summary of the rows.
    Fast,
    /// The plain versions of `fitlab_core::textbook`, on the rows.
    Textbook,
    /// As `Fast`, but goes straight to the minimum where only that matters.
    Checking,
}

/// Sees the step length and the new weights of each step.
pub(crate) type Observer<'a> = dyn FnMut(f64, &Vector) + 'a;

/// A recipe on its rows.
pub(crate) struct Trainer {
    pub recipe: Recipe,
    pub prepared: Arc<Prepared>,
    pub engine: Engine,
}

pub(crate) struct Trained {
    pub trainer: Trainer,
    pub outcome: Outcome,
    pub first_steps: Vec<f64>,
    /// The step lengths that a line search tried.
    pub trials: usize,
    pub history: OnceLock<History>,
}

impl Trainer {
    /// Another recipe on the same rows.
    pub fn with(&self, recipe: Recipe) -> Self {
        Self { recipe, prepared: self.prepared.clone(), engine: self.engine }
    }

    pub fn finish(self) -> Result<Trained> {
        let mut first_steps = Vec::new();
        let (outcome, trials) = self.train(&mut |alpha, _| {
            if first_steps.len() < FIRST_STEPS {
                first_steps.push(alpha);
            }
        })?;
        Ok(Trained { trainer: self, outcome, first_steps, trials, history: OnceLock::new() })
    }

    /// The outcome, and the trials of a line search.
    pub fn train(&self, observe: &mut Observer) -> Result<(Outcome, usize)> {
        let (mut outcome, trials) = self.take_steps(observe)?;
        // Rounding decides when a fixed step stops moving the weights. A loop with no test would go on unchanged.
        let Recipe { stop, method, .. } = self.recipe;
        if stop.test == Test::Never && method.step().is_some() && outcome.stop == Stop::NoDescentStep {
            let alpha = self.step_length()?;
            (outcome.steps..stop.max_iterations).for_each(|_| observe(alpha, &outcome.end.x));
            outcome = Outcome { stop: Stop::MaxIterations, steps: stop.max_iterations, ..outcome };
        }
        Ok((outcome, trials))
    }

    fn take_steps(&self, observe: &mut Observer) -> Result<(Outcome, usize)> {
        let Recipe { method, gradient, .. } = self.recipe;
        if matches!((method, self.engine), (Method::Exact, _) | (Method::ToConvergence, Engine::Checking)) {
            return Ok((self.ended(self.minimum()?, Stop::Converged, 0)?, 0));
        } else if self.stopping().max_iterations == 0 {
            return Ok((self.ended(self.start()?, Stop::MaxIterations, 0)?, 0));
        } else if self.engine == Engine::Textbook {
            return textbook::train(self, observe);
        }
        let f = &*self.objective()?;
        let until = &self.until()?;
        let observe = &mut |step: &optimizers::Step| observe(step.alpha, &step.to.x);
        let mut rule: Box<dyn StepRule> = match method {
            Method::Armijo { delta, shrink } => Box::new(Armijo::new(delta)?.shrinking_by(shrink)?),
            Method::BoldDriver { first, growth } => Box::new(BoldDriver::new(first, growth)?),
            Method::Sgd { shuffle, .. } if gradient.is_sequential || (shuffle.is_none() && self.repays_a_map()) => {
                return Ok((iterate(f, self.start()?, &mut *self.epoch_as_a_map()?, until, observe), 0));
            }
            _ if gradient.is_sequential => {
                return Ok((iterate(f, self.start()?, &mut *self.one_weight_at_a_time()?, until, observe), 0));
            }
            Method::Sgd { .. } => {
                return Ok((minimize_stochastic(f, self.start()?, &mut self.sgd()?, until, observe), 0));
            }
            _ => Box::new(Fixed::new(self.step_length()?)?),
        };
        Ok((minimize(f, self.start()?, &mut *rule, until, observe), rule.trials()))
    }

    pub fn ended(&self, weights: Vector, stop: Stop, steps: usize) -> Result<Outcome> {
        Ok(Outcome { stop, steps, end: self.objective()?.at(weights), refused: None })
    }

    /// The λ of SSE + λ‖w‖², which has the same minimum as the recipe's loss and penalty.
    pub fn lambda(&self) -> f64 {
        let Recipe { loss, penalty, .. } = &self.recipe;
        let rows = self.prepared.summary.rows();
        penalty.lambda / loss.scale(rows) * if penalty.is_per_row { rows as f64 } else { 1.0 }
    }

    pub fn loss(&self) -> Result<regression::Loss> {
        let loss = match self.recipe.loss {
            Loss::SSE => regression::Loss::SSE,
            Loss::HALF_SSE => regression::Loss::HALF_SSE,
            Loss::MSE => regression::Loss::MSE,
            Loss::HALF_MSE => regression::Loss::HALF_MSE,
        };
        let loss = loss.ridge(self.lambda())?.with_penalized_bias(self.recipe.penalty.includes_bias);
        Ok(loss.with_bias(self.recipe.bias != Bias::None))
    }

    pub fn objective(&self) -> Result<Box<dyn Objective>> {
        let summary = &self.prepared.summary;
        let is_tall = summary.features() <= summary.rows();
        Ok(if is_tall {
            Box::new(SummaryLoss::new(summary, self.loss()?))
        } else {
            self.loss()?.over(self.prepared.train(), summary)
        })
    }

    pub fn minimum(&self) -> Result<Vector> {
        let summary = &self.prepared.summary;
        let is_plain_enough = self.engine == Engine::Checking || self.recipe.penalty.includes_bias;
        if let Some(weights) =
            (is_plain_enough && self.lambda() > 0.0).then(|| self.loss().ok()?.minimum(summary).ok()).flatten()
        {
            return Ok(weights);
        }
        let problem = LeastSquares::ridge(self.lambda())?.with_intercept(self.recipe.bias != Bias::None);
        Ok(problem.fit_summary(summary, self.prepared.train())?.weights())
    }

    pub fn start(&self) -> Result<Vector> {
        let size = self.prepared.summary.features() + 1;
        let has_bias = self.recipe.bias != Bias::None;
        let rng = |seed: u32| StdRng::seed_from_u64(seed.into());
        let mut weights = match self.recipe.start {
            Start::Zeros => Vector::zeros(size),
            Start::Ones => Vector::ones(size),
            Start::Uniform { seed } => Array::random_using(size, StandardUniform, &mut rng(seed)),
            Start::Normal { seed } => Array::random_using(size, StandardNormal, &mut rng(seed)),
            Start::Listed(ref listed) => match size.checked_sub(listed.values.len()) {
                Some(0) => listed.values.iter().copied().collect(),
                Some(1) if !has_bias => [0.0].iter().chain(listed.values.iter()).copied().collect(),
                _ => return Err(Error::Unsuitable("the start has not one value for each weight")),
            },
        };
        weights[0] *= f64::from(has_bias);
        Ok(weights)
    }

    /// The fixed step as the recipe states it.
    pub fn rate(&self) -> Result<Option<f64>> {
        Ok(match self.recipe.method.step() {
            Some(Step::Fixed(rate)) => Some(rate),
            Some(Step::Round { of, decades }) => {
                Some(round_step(self.prepared.spectrum(of)?.stability_limit(), decades))
            }
            None => None,
        })
    }

    /// What multiplies the gradient: that of the loss, or for SGD that of ½(wᵀx − y)².
    pub fn step_length(&self) -> Result<f64> {
        let Recipe { method, gradient, loss, bias, .. } = &self.recipe;
        let summary = &self.prepared.summary;
        let Some(rate) = self.rate()? else {
            return Ok(self.loss()?.spectrum(summary)?.best_step());
        };
        let rows = summary.rows();
        let meant =
            Loss { is_mean: gradient.divisor.map_or(loss.is_mean, |divisor| divisor == Divisor::Rows), ..*loss };
        let scale = if matches!(method, Method::Sgd { .. }) {
            2.0 * loss.scale(1)
        } else {
            meant.scale(rows) / loss.scale(rows)
        };
        let weights = summary.features() + usize::from(*bias != Bias::None);
        Ok(rate * gradient.factor * scale / if gradient.is_per_weight { weights as f64 } else { 1.0 })
    }

    pub fn stopping(&self) -> crate::Stopping {
        let summary = &self.prepared.summary;
        let size_of_y = (summary.total_squares(false) / summary.rows() as f64).sqrt();
        match self.recipe.method {
            Method::ToConvergence => {
                crate::Stopping::when(Test::MaxWeightChange, CONVERGED * size_of_y, MOST_STEPS_TO_CONVERGE)
            }
            _ => self.recipe.stop,
        }
    }

    pub fn until(&self) -> Result<optimizers::Stopping> {
        let crate::Stopping { test, epsilon, max_iterations, runs_on } = self.stopping();
        let until = match test {
            Test::Never => optimizers::Stopping::after(max_iterations),
            Test::LossChange => optimizers::Stopping::loss_change(epsilon, max_iterations)?,
            Test::MaxWeightChange => optimizers::Stopping::max_weight_change(epsilon, max_iterations)?,
            Test::StepNorm => optimizers::Stopping::step_norm(epsilon, max_iterations)?,
        };
        Ok(if runs_on { until.even_if_rising() } else { until })
    }

    pub fn sgd(&self) -> Result<Sgd<'_>> {
        let order = match self.recipe.method {
            Method::Sgd { shuffle: Some(seed), .. } => Order::Shuffled { seed: seed.into() },
            _ => Order::Given,
        };
        let sgd = Sgd::new(self.prepared.train(), self.step_length()?, order)?;
        Ok(sgd.with_bias(self.recipe.bias != Bias::None).ridge(self.lambda())?)
    }

    fn repays_a_map(&self) -> bool {
        let has_many_epochs = self.recipe.stop.max_iterations > self.prepared.summary.features();
        self.engine == Engine::Checking && self.lambda() == 0.0 && has_many_epochs
    }

    /// The weights that move, in the order in which the student's loop has them.
    fn weights_in_turn(&self) -> Vec<usize> {
        let size = self.prepared.summary.features() + 1;
        match self.recipe.bias {
            Bias::First => (0..size).collect(),
            Bias::Last => (1..size).chain([0]).collect(),
            Bias::None => (1..size).collect(),
        }
    }

    /// An epoch over the rows as they stand.
    fn epoch_as_a_map(&self) -> Result<Box<Advance<'_>>> {
        let alpha = self.step_length()?;
        let key = key(&(alpha, self.recipe.bias, self.recipe.gradient.is_sequential));
        let size = (self.prepared.summary.features() + 1).pow(2);
        let map = self.prepared.epoch_maps.get(key, || self.epoch_map(alpha), |_| size)?;
        Ok(Box::new(move |here: &Point, w: &mut Vector| {
            map.apply(&here.x, w);
            Some(alpha)
        }))
    }

    fn epoch_map(&self, alpha: f64) -> Result<EpochMap> {
        // Not kept, as a search has thousands of splits.
        let rows = self.prepared.scaled_rows(self.prepared.train_rows(), &self.prepared.scaler)?;
        let x = rows.x().written_out();
        let order = self.weights_in_turn();
        let moves_bias = f64::from(self.recipe.bias != Bias::None);
        Ok(EpochMap::new(x.ncols() + 1, &rows.y().to_vec(), &mut |i, row, gains| {
            row[0] = 1.0;
            row[1..].copy_from_slice(x.row(i).as_slice().expect("a row-major matrix"));
            gains.iter_mut().zip(&*row).for_each(|(gain, x)| *gain = alpha * x);
            gains[0] *= moves_bias;
            // Where each weight sees those before it changed, they have removed a part of the error already.
            let mut error_left = 1.0;
            for &j in if self.recipe.gradient.is_sequential { &order[..] } else { &[] } {
                gains[j] *= error_left;
                error_left *= 1.0 - alpha * row[j] * row[j];
            }
        }))
    }

    /// A step in which each weight's gradient sees the weights before it already changed.
    fn one_weight_at_a_time(&self) -> Result<Box<Advance<'_>>> {
        let alpha = self.step_length()?;
        let order = self.weights_in_turn();
        let hessian = self.loss()?.hessian(&self.prepared.summary);
        let hessian: Vec<Vec<f64>> = hessian.rows().into_iter().map(|row| row.to_vec()).collect();
        Ok(Box::new(move |here: &Point, w: &mut Vector| {
            let mut gradient = here.gradient.to_vec();
            for &j in &order {
                w[j] = here.x[j] - alpha * gradient[j];
                let change = w[j] - here.x[j];
                gradient.iter_mut().zip(&hessian[j]).for_each(|(slope, curvature)| *slope += change * curvature);
            }
            w[0] *= f64::from(order.len() == w.len());
            Some(alpha)
        }))
    }
}
