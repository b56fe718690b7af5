//! The curves of a run, as several sheets draw them.

use fitlab_core::optimizers::Stop;
use recipe::{Quantity, Run};
use report::{Colour, Plot, Scale, Series};

pub use cli::{over_lambdas, validation_plot};

/// With the steps on a linear axis, and the values on a logarithmic one if they call for it.
pub fn against(step: &str, quantity: impl Into<String>) -> Plot {
    Plot::new(step, quantity).scales(Scale::Linear, Scale::Auto)
}

/// The curve of `run` from step `from` on.
pub fn curve(label: &str, colour: Colour, run: &Run, quantity: Quantity, from: usize) -> Series {
    let first = usize::from(quantity == Quantity::LossChange);
    let values = run.curve(quantity).values();
    Series::steps(label, colour, from.max(first), values.get(from.saturating_sub(first)..).unwrap_or_default())
}

/// One of several runs in a plot. If it diverged, it says so and may leave the frame.
/// `None` if it diverged at once, which leaves no curve to see.
pub fn rival(label: &str, colour: Colour, run: &Run, quantity: Quantity, from: usize) -> Option<Series> {
    let has_diverged = run.stop() == Stop::Diverged;
    let label = format!("{label}{}", if has_diverged { " (diverged)" } else { "" });
    (run.outcome().steps > 0).then(|| curve(&label, colour, run, quantity, from).may_leave_frame(has_diverged))
}
