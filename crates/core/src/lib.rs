//! Linear regression, from columns of numbers and words to weights. No files, no printing.
//!
//! - [`preprocessing`] turns columns into [`Samples`]: missing rows, one-hot, powers, splits.
//! - [`Summary`] holds all that a least-squares loss needs to know about the rows.
//! - [`regression`] states the losses and minimizes them in closed form.
//! - [`optimizers`] minimizes them step by step.
//! - [`textbook`] has the same algorithms as a lecture writes them.
//! - [`hypotheses`] is the geometry of consistent rectangles and circles.
//!
//! Everywhere, weights list the bias first: ŷ = w₀ + w₁x₁ + … + wₚxₚ.
//!
//! ```
//! use fitlab_core::{Samples, regression::LeastSquares};
//! use ndarray::array;
//!
//! let (x, y) = (array![[0.0], [1.0], [2.0]], array![1.0, 3.0, 5.0]);
//! let fit = LeastSquares::ordinary().fit(&Samples::new(x, y)?)?;
//! assert_eq!(fit.weights(), array![1.0, 2.0]);
//! # Ok::<(), fitlab_core::Error>(())
//! ```
#![warn(missing_docs)]

mod design;
mod error;
pub mod hypotheses;
mod kernels;
pub mod optimizers;
pub mod preprocessing;
pub mod regression;
mod samples;
mod summary;
pub mod textbook;

pub use design::Design;
pub use error::{Error, Result};
pub use samples::{Batches, Samples};
pub use summary::Summary;

/// A vector of weights, targets or predictions.
pub type Vector = ndarray::Array1<f64>;
/// A matrix with one row per sample.
pub type Matrix = ndarray::Array2<f64>;
