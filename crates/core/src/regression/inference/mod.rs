//! How sure one can be of a fit.

mod coefficients;
mod influence;
mod joint;
mod sandwich;
mod uncertainty;

pub use coefficients::{Coefficient, Significance};
pub use influence::{Influence, normal_quantile};
pub use joint::{FTest, breusch_pagan};
pub use sandwich::{Covariance, Meat, Scores};
pub use uncertainty::Uncertainty;
