//! Files to tables: delimited text, LIBSVM and Parquet, and the course data sets.
//!
//! A [`Reader`] finds out how a file is laid out and what its columns hold. A [`Selection`] says which
//! of them a model uses. The rows then come as [`Table`]s, batch by batch or all at once.

mod chunks;
mod column;
pub mod course;
mod delimited;
mod error;
mod files;
mod kind;
mod libsvm;
mod number;
mod options;
mod parquet;
mod reader;
mod selection;
mod table;
mod tally;

pub use error::{Error, Place, Problem, Result};
pub use files::{Input, Staged, write_atomically};
pub use kind::Kind;
pub use options::{Decimal, MissingMarker, Options, Separator};
pub use reader::{Reader, Wanted};
pub use selection::{Dataset, Labelled, Roles, Selection};
pub use table::Table;
pub use tally::Tally;
