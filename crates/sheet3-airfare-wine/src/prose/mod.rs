//! The report's text, tables and figures.

mod descent;
mod figures;
mod preprocessing;

pub use descent::{comparison, fixed_steps, step_rules};
pub use preprocessing::preprocessing;
