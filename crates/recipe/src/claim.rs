//! A run that cannot be replayed, since its shuffles or its start came from someone else's generator.
//! Its final weights stand for it, if their loss is one that the method gives.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use fitlab_core::Vector;
use fitlab_core::optimizers::Stop;
use ndarray_rand::rand::rngs::SmallRng;
use ndarray_rand::rand::{Rng, SeedableRng};

use crate::training::{Trained, Trainer};
use crate::{Bench, Bias, Error, Method, Recipe, Result, Start};

/// Runs of our own that show which losses the method gives.
/// More of them only widen that range, so most claims are settled by the first few.
const DRAWS: [u32; 3] = [4, 8, 24];

#[derive(Clone, Debug)]
pub struct Claim {
    /// As listed, each with how far rounding may have moved it.
    pub weights: Vec<(f64, f64)>,
    /// Whether to refuse a loss that the method does not give. That takes many runs, so it is asked for last.
    pub is_verified: bool,
}

impl Claim {
    /// The weights with the bias first, and their slack.
    pub(crate) fn ordered(&self, trainer: &Trainer) -> Result<(Vector, Vector)> {
        let mut weights = self.weights.clone();
        let size = trainer.prepared.summary.features() + 1;
        match trainer.recipe.bias {
            Bias::Last if !weights.is_empty() => weights.rotate_right(1),
            Bias::None if weights.len() < size => weights.insert(0, (0.0, 0.0)),
            Bias::None if weights[0].0 != 0.0 => weights.clear(),
            _ => {}
        }
        if weights.len() != size {
            return Err(Error::Unsuitable("there is not one value for each weight"));
        }
        Ok((weights.iter().map(|weight| weight.0).collect(), weights.iter().map(|weight| weight.1).collect()))
    }

    pub(crate) fn as_run(&self, trainer: Trainer, bench: &Bench) -> Result<Trained> {
        let outcome =
            trainer.ended(self.ordered(&trainer)?.0, Stop::MaxIterations, trainer.recipe.stop.max_iterations)?;
        let is_within =
            |draws: u32| attainable(&trainer, bench, draws).is_ok_and(|range| range.contains(&outcome.end.value));
        if self.is_verified && !DRAWS.into_iter().any(is_within) {
            return Err(Error::Unsuitable("the method does not give this loss"));
        }
        Ok(Trained {
            trainer,
            outcome,
            first_steps: Vec::new(),
            trials: 0,
            history: OnceLock::from(crate::History::default()),
        })
    }
}

/// The losses that the method gives. Their excess over the minimum spreads evenly on a log scale.
/// Our own runs span a range of it, and as much again is allowed on either side.
fn attainable(trainer: &Trainer, bench: &Bench, draws: u32) -> Result<RangeInclusive<f64>> {
    let minimum = trainer.with(trainer.recipe.exact()).finish()?.outcome.end.value;
    let excesses = (0..draws).map(|seed| Ok(bench.redrawn_loss(trainer, seed)? - minimum));
    let excesses = excesses.collect::<Result<Vec<f64>>>()?;
    let least = excesses.iter().copied().fold(f64::INFINITY, f64::min).max(1e-9 * minimum);
    let most = excesses.iter().copied().fold(least, f64::max);
    let width = 1.05 * most / least;
    let has_converged = least <= 1e-9 * minimum;
    Ok(if has_converged { 0.0 } else { minimum + least / width }..=minimum + most * width)
}

/// The final loss under other draws. Every other seed draws each update's sample anew, as many students have it.
pub(crate) fn redrawn_loss(trainer: &Trainer, seed: u32) -> Result<f64> {
    let trainer = trainer.with(redrawn(&trainer.recipe, seed));
    if seed.is_multiple_of(2) || !matches!(trainer.recipe.method, Method::Sgd { shuffle: Some(_), .. }) {
        return Ok(trainer.finish()?.outcome.end.value);
    }
    let rows = trainer.prepared.summary.rows();
    let sgd = trainer.sgd()?;
    let mut rng = SmallRng::seed_from_u64(seed.into());
    let mut weights = trainer.start()?;
    for _ in 0..trainer.recipe.stop.max_iterations {
        weights = sgd.update(&weights, &(0..rows).map(|_| rng.random_range(0..rows)).collect::<Vec<_>>());
    }
    Ok(trainer.objective()?.at(weights).value)
}

/// With the shuffles and the start drawn from another seed.
pub(crate) fn redrawn(recipe: &Recipe, other: u32) -> Recipe {
    let mut recipe = recipe.clone();
    if let Method::Sgd { shuffle: Some(seed), .. } = &mut recipe.method {
        *seed = other;
    }
    if let Start::Uniform { seed } | Start::Normal { seed } = &mut recipe.start {
        *seed = other;
    }
    recipe
}
