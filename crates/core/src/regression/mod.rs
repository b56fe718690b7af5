//! Least squares and ridge regression: the losses, their exact minimum, and how sure one can be of it.
//!
//! Start at [`LeastSquares`], the problem. `route` decides how it is solved: by `double`, `extended`, `by_rows` or
//! `elastic_net`.

mod by_rows;
mod double;
mod elastic_net;
mod extended;
mod fit;
mod inference;
mod loss;
mod polynomial_fit;
mod predictor;
mod problem;
mod route;
mod spectrum;
mod validation;

pub use fit::Fit;
pub use inference::{
    Coefficient, Covariance, FTest, Influence, Meat, Scores, Significance, Uncertainty, breusch_pagan, normal_quantile,
};
pub use loss::{Loss, RowLoss, SummaryLoss};
pub use polynomial_fit::PolynomialFit;
pub use predictor::Predictor;
pub use problem::LeastSquares;
pub use spectrum::Spectrum;
pub use validation::{CrossValidation, Folds, cross_validate, log_spaced};
