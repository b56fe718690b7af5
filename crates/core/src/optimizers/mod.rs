//! Gradient descent and stochastic gradient descent.
//!
//! What is minimized ([`Objective`]), how far to step ([`StepRule`]), when to stop ([`Stopping`]) and
//! what to record (an observer) are separate parts, which [`minimize`] puts together.

mod descent;
mod epoch_map;
mod objective;
mod sgd;
mod step_rules;
mod stopping;

pub use descent::{Advance, Outcome, Step, iterate, minimize};
pub use epoch_map::EpochMap;
pub use objective::{Downhill, Objective, Point};
pub use sgd::{Order, Sgd, minimize_stochastic};
pub use step_rules::{Armijo, BoldDriver, Fixed, StepRule, round_step};
pub use stopping::{Stop, Stopping};
