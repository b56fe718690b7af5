//! How sure one can be of a fit.

mod coefficients;
mod uncertainty;

pub use coefficients::{Coefficient, Significance};
pub use uncertainty::Uncertainty;
