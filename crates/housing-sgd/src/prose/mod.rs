//! The report's text, tables and figures.

mod experiments;
mod method;

pub use experiments::{conclusion, epochs, first_epoch, tuning};
pub use method::{aim, derivation, direction, gradient, loading, split, start, update};
