//! Files to tables: delimited text, workbooks, LIBSVM and Parquet, and the course data sets.
//!
//! A [`Reader`] finds out how a file is laid out and what its columns hold. A [`Selection`] says which
//! of them a model uses. The rows then come as [`Table`]s, batch by batch or all at once.

mod chunks;
mod column;
pub mod course;
mod date;
mod delimited;
mod error;
mod input;
mod kind;
mod levels;
mod libsvm;
mod missing_codes;
mod number;
mod options;
pub mod output;
mod parquet;
mod plain_number;
mod reader;
mod selection;
mod sums;
mod table;
mod tally;
mod workbook;

pub use date::{DateOrder, calendar};
pub use error::{Error, Place, Problem, Result};
pub use input::{Input, decoded, protect};
pub use kind::Kind;
pub use options::{Decimal, Encoding, MissingMarker, Options, Separator};
pub use reader::{ReadAs, Reader, Wanted};
pub use selection::{Dataset, Labelled, Roles, Selection};
pub use table::{Places, Table};
pub use tally::{Occurrences, PassedOver, Tally};
