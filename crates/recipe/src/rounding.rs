//! How much of a run's result is decided by rounding.
//!
//! A line search can cancel a steep direction down to rounding noise, and then take steps so long that this noise
//! grows back. When it does depends on the order of a program's sums, so two right programs can part in the fifth digit.

use crate::recipe::key;
use crate::{Bench, Recipe, Result, Run, Start};

const DRAWS: u32 = 3;
/// So few draws show only the order of size.
const MARGIN: f64 = 10.0;
/// A run that one draw moves by less than this share has not met the effect.
const UNMOVED: f64 = 1e-9;

/// The share by which another program's errors may differ, from runs whose start differs in the last bits.
pub(crate) fn slack(run: &Run, bench: &Bench) -> Result<f64> {
    let last_bit = f64::EPSILON * run.end().fold(0.0, |largest, w| w.abs().max(largest));
    let mut spread: f64 = 0.0;
    for draw in 1..=DRAWS {
        let start = Start::Listed((run.start() + f64::from(draw) * last_bit).to_vec().into());
        let recipe = Recipe { start, ..run.trained.trainer.recipe.clone() };
        let other = Run { trained: bench.trained(key(&recipe), recipe)?, recipe: run.recipe.clone() };
        for error in [Run::train_error, Run::test_error] {
            spread = spread.max((error(&other) / error(run) - 1.0).abs());
        }
        if spread < UNMOVED {
            break;
        }
    }
    Ok(MARGIN * spread)
}
