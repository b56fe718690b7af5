//! What the binaries share. A binary implements [`Sheet`] and calls [`run`]; this crate gives it the
//! command line, the data, the output folder and the checking of submissions.

mod app;
pub mod archive;
mod check;
pub mod cli;
mod cover;
pub mod explain;
mod job;
pub mod output;
mod settings;
mod sheet;
mod sources;

pub use app::run;
pub use job::Job;
pub use sheet::{About, Ask, Cause, Exercise, Free, Inspection, Sheet};
pub use sources::{Sources, Target, encode_split};
