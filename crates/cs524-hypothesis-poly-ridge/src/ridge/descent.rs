//! Exercise 3.3: the two functions that the sheet names.

use fitlab_core::optimizers::{Fixed, Outcome, Stopping, minimize};
use fitlab_core::regression::{LeastSquares, Loss, Spectrum, SummaryLoss};
use fitlab_core::{Design, Result, Samples, Summary, Vector};
use ndarray::ArrayView1;

const MAX_ITERATIONS: usize = 5000;

/// The weights that minimize SSE + λ‖w‖², with the bias first and unpenalized, by gradient descent.
pub fn ridgereg(x: Design, y: ArrayView1<f64>, lambda: f64) -> Result<Outcome> {
    ridgereg_on(&Summary::of(&Samples::new(x, y.to_owned())?)?, Loss::SSE, lambda)
}

/// ŷ = w₀ + Xw.
pub fn predridgereg(x: &Design, weights: &Vector) -> Vector {
    x.predict(weights)
}

/// All of [`ridgereg`] but its pass over the rows, so that the fits of one fold share that pass.
pub fn ridgereg_on(summary: &Summary, loss: Loss, lambda: f64) -> Result<Outcome> {
    let loss = loss.ridge(lambda)?;
    let spectrum = loss.spectrum(summary)?;
    let w0 = match is_too_slow(&spectrum) {
        true => LeastSquares::ordinary().path(summary, &[lambda])?.remove(0),
        false => Vector::zeros(summary.features() + 1),
    };
    let size_of_y = (summary.total_squares(false) / summary.rows() as f64).sqrt();
    let until = Stopping::max_weight_change(1e-13 * size_of_y, MAX_ITERATIONS)?;
    Ok(minimize(&SummaryLoss::new(summary, loss), w0, &mut Fixed::new(spectrum.best_step())?, &until, &mut |_| {}))
}

/// Whether the columns are so nearly collinear that descent from zero could not converge. It then starts from the closed form.
pub fn is_too_slow(spectrum: &Spectrum) -> bool {
    spectrum.steps_to_shrink(spectrum.best_step(), 1e13) > MAX_ITERATIONS as f64
}
