//! An experiment as data.
//!
//! Every sheet reads, splits, encodes, scales, starts, steps, stops and measures. A [`Recipe`] has one field for each
//! of those choices, and a [`Lab`] turns it into a [`Run`]. A [`Departure`] is a named edit of a recipe: a lab that
//! has some applies them to every recipe that it is given, and so computes as a student with those habits would.
//!
//! ```
//! use recipe::{Bench, Departure, Edits, Engine, Lab, Method, Recipe, Table};
//!
//! let table = Table::of_points("line", &[0.0, 1.0, 2.0, 3.0], &[1.0, 3.0, 5.0, 9.0]);
//! let bench = Bench::new([table].into(), Engine::Fast);
//! let recipe = Recipe { method: Method::Exact, ..Recipe::on(0) };
//! assert!((Lab::new(&bench, &Edits::default()).run(&recipe)?.train_error() - 0.3).abs() < 1e-12);
//!
//! let edits = Edits { departures: vec![Departure::named("sse_for_mse")], ..Edits::default() };
//! assert!((Lab::new(&bench, &edits).run(&recipe)?.train_error() - 1.2).abs() < 1e-12);
//! # Ok::<(), recipe::Error>(())
//! ```

mod bench;
mod catalogue;
mod claim;
mod columns;
mod departure;
mod history;
mod lab;
mod memo;
mod recipe;
mod rounding;
mod rows;
mod run;
mod table;
mod textbook;
mod training;

pub use bench::Bench;
pub use claim::Claim;
pub use columns::Prepared;
pub use departure::{Departure, Field};
pub use history::History;
pub use lab::{Edits, Lab, Stated, Trace};
pub use recipe::*;
pub use run::{Curve, Quantity, Run, Weights};
pub use table::Table;
pub use training::Engine;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Core(#[from] fitlab_core::Error),
    /// The recipe does not suit its table.
    #[error("{0}")]
    Unsuitable(&'static str),
}
