//! What the sheets share. A binary implements [`Sheet`] and calls [`run`]; this crate gives it the command line,
//! the data, the report and the checking of hand-ins. `docs/extending.md` walks through a new sheet.

mod app;
mod check;
mod cover;
mod definition;
mod exercise;
mod facts;
mod issue;
mod job;
mod notes;
pub mod plots;
mod script;
mod settings;
mod sheet;
mod solve;
mod sources;
mod variants;

pub use app::{run, run_definition};
pub use definition::Definition;
pub use exercise::{Exercise, Page, Plan};
pub use facts::facts;
pub use script::{Script, Section};
pub use settings::parse as parse_settings;
pub use sheet::Sheet;
pub use sources::{Sources, Target, read_columns};
pub use variants::Ranges;
