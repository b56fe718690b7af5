//! Least squares and ridge regression: the losses, their exact minimum, and how sure one can be of it.

mod centred;
mod coefficients;
mod conjugate_gradients;
mod cross_validation;
mod elimination;
mod extended_solver;
mod fit;
mod least_squares;
mod loss;
mod minimum_norm;
mod normal_equations;
mod path;
mod predictor;
mod refinement;
mod spectrum;
mod suspects;
mod uncertainty;
mod wide;

pub use coefficients::{Coefficient, Significance};
pub use cross_validation::{CrossValidation, cross_validate, log_spaced};
pub use fit::Fit;
pub use least_squares::LeastSquares;
pub use loss::{Loss, RowLoss, SummaryLoss};
pub use predictor::Predictor;
pub use spectrum::Spectrum;
pub use uncertainty::Uncertainty;
