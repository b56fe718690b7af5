//! The flags for reading a user's own file.

use clap::Args;
use clap::builder::BoolishValueParser;
use data::{DateOrder, Decimal, Encoding, MissingMarker, Options, Roles, Separator};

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
    /// Pass over this many rows at the end; with 0, every row there is data
    #[arg(long, value_name = "ROWS")]
    skip_footer: Option<usize>,
    /// The character encoding of a file that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// The sheet of a workbook [default: the first that holds a table]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Whether 03/04/2024 has its day or its month first
    #[arg(long, value_name = "dmy|mdy")]
    date_order: Option<DateOrder>,
    /// A text that marks a missing value, in every column or in one; may be repeated
    #[arg(long, value_name = "[COLUMN=]TEXT", allow_hyphen_values = true)]
    missing: Vec<MissingMarker>,
}

impl ReadFlags {
    pub fn options(&self) -> Options {
        let Self { separator, decimal, header, skip, skip_footer, encoding, sheet, date_order, missing } = self.clone();
        Options {
            separator,
            decimal,
            header,
            skip: skip.unwrap_or(0),
            skip_footer,
            encoding,
            sheet,
            date_order,
            missing,
        }
    }
}

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Columns")]
pub struct RoleFlags {
    /// The column to predict [default: the last]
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
    /// Take these columns as plain numbers, even if they look like ids or codes
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    numeric: Vec<String>,
}

impl RoleFlags {
    pub fn roles(&self) -> Roles {
        let Self { target, features, exclude, categorical, numeric } = self.clone();
        Roles { target, features, exclude, categorical, numeric }
    }
}
