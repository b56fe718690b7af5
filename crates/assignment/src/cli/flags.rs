//! The flags for reading a user's own file.

use clap::Args;
use clap::builder::BoolishValueParser;
use data::{Decimal, MissingMarker, Options, Roles, Separator};

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading the file (inferred unless given)")]
pub struct ReadFlags {
    /// What separates cells: comma, semicolon, tab, bar or space
    #[arg(long, value_name = "NAME")]
    separator: Option<Separator>,
    /// The decimal mark: point or comma. The other one may then separate thousands
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// Whether the table starts with the names of its columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// Pass over this many lines at the top
    #[arg(long, value_name = "LINES")]
    skip: Option<usize>,
    /// A text that marks a missing value, in every column or in one; may be repeated
    #[arg(long, value_name = "[COLUMN=]TEXT", allow_hyphen_values = true)]
    missing: Vec<MissingMarker>,
}

impl ReadFlags {
    pub fn options(&self) -> Options {
        let Self { separator, decimal, header, skip, missing } = self.clone();
        Options { separator, decimal, header, skip: skip.unwrap_or(0), missing }
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Columns")]
pub struct RoleFlags {
    /// The column to predict [default: the last, or the sheet's own]
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// Predict from these columns only [default: all others, except ids and dates]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    features: Vec<String>,
    /// Leave out these columns
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    exclude: Vec<String>,
    /// One-hot encode these columns, whatever they hold
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    categorical: Vec<String>,
}

impl RoleFlags {
    pub fn roles(&self) -> Roles {
        let Self { target, features, exclude, categorical } = self.clone();
        Roles { target, features, exclude, categorical }
    }
}
