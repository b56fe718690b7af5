//! Where in which file reading failed, and why. The command line adds hints in its own flags.

use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A position in a file, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Line(usize),
    /// In a file that has no lines.
    Row(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Line(line) => write!(f, "line {line}"),
            Self::Row(row) => write!(f, "row {row}"),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("the file holds no rows of data")]
    Empty,
    #[error("no row is complete: each lacks a value, most often in `{column}`")]
    NoCompleteRows { column: String },
    #[error("this is not text, Parquet or an .xlsx workbook; save other spreadsheets as CSV, and unpack archives")]
    Binary,
    #[error("the text {found:?} is not UTF-8")]
    NotUtf8 { found: String },
    #[error("the row is longer than {mebibytes} MiB")]
    RowTooLong { mebibytes: usize },
    #[error("a quote that opens here is never closed; is it a stray one, or is the file cut off?")]
    UnclosedQuote,
    #[error("expected {expected} fields, found {found}")]
    FieldCount { expected: usize, found: usize },
    #[error("the file has {found} columns, and the limit is {limit}")]
    TooManyColumns { found: usize, limit: usize },
    #[error("cannot tell whether this line is a header or a row of data ({found:?})")]
    AmbiguousHeader { found: String },
    #[error("two columns have this name; rename one")]
    DuplicateName,
    #[error("expected a number, found {found:?}")]
    NotANumber { found: String },
    #[error("{found:?} is not a finite number")]
    NotFinite { found: String },
    #[error("cannot tell whether {found:?} has a decimal mark or a thousands separator")]
    AmbiguousNumber { found: String },
    #[error("{found:?} has another decimal mark than most numbers of the file")]
    OtherDecimalMark { found: String },
    #[error("expected a number with {sign:?}, as in the rows above, found {found:?}")]
    OtherSign { found: String, sign: String },
    #[error("{code} seems to be a code for a missing value: all other values lie from {low} to {high}")]
    MissingCode { code: f64, low: f64, high: f64 },
    #[error("{missing} cells are missing, and missing values would cost {lost} rows and leave only {kept}")]
    MostlyMissing { missing: usize, lost: usize, kept: usize },
    #[error("the value could mean either of the model's levels {first:?} and {second:?}; spell it as one of them")]
    EitherLevel { first: String, second: String },
    #[error("it is named as {first} and as {second}")]
    TwoRoles { first: &'static str, second: &'static str },
    #[error("there is no sheet {name:?}; the sheets are {known}")]
    NoSuchSheet { name: String, known: String },
    #[error("a sheet is named, but this is not a workbook")]
    NotAWorkbook,
    #[error("cannot read the workbook: {0}")]
    Workbook(String),
    #[error("it is an input, and would be overwritten; choose another name")]
    OutputIsInput,
    #[error("it is read-only; make it writable, or choose another name")]
    ReadOnly,
    #[error("a file of that name is there, and fitlab did not write it")]
    NotOurs,
    #[error("it has been changed since fitlab wrote it")]
    ChangedSince,
    #[error("most values are numbers, but not {found:?}")]
    MostlyNumbers { found: String },
    #[error("the values {first:?} and {second:?} differ only in letter case, letter form or final punctuation")]
    LookAlike { first: String, second: String },
    #[error("there is no column {name:?}; the columns are {known}")]
    NoSuchColumn { name: String, known: String },
    #[error("it holds {holds}, which cannot be used as {role}")]
    Unusable { holds: &'static str, role: &'static str },
    #[error("the value is missing, so the row cannot be predicted")]
    MissingValue,
    #[error("the model has never seen the level {found:?}")]
    UnseenLevel { found: String },
    #[error("{found:?} could have its day or its month first")]
    AmbiguousDate { found: String },
    #[error("expected a date, found {found:?}")]
    NotADate { found: String },
    #[error("{0}")]
    OutOfDomain(String),
    #[error("a weight cannot be negative")]
    NegativeWeight,
    #[error("no column is left to predict from")]
    NoFeatures,
    #[error("expected index:value, found {found:?}")]
    NotAPair { found: String },
    #[error("index {index} appears twice")]
    DuplicateIndex { index: usize },
    #[error("index {found} is above the limit of {limit}")]
    IndexTooLarge { found: String, limit: usize },
    #[error("cannot read it as Parquet: {0}")]
    Parquet(String),
    #[error("the SHA-256 is {found}, not {expected}: the file is cut off or changed")]
    Checksum { expected: String, found: String },
    #[error("the file is not there, and cannot be downloaded: {reason}")]
    Unreachable { reason: String },
    #[error(transparent)]
    Model(#[from] fitlab_core::Error),
}

/// A [`Problem`] and where it is.
#[derive(Debug)]
pub struct Error {
    pub file: String,
    pub place: Option<Place>,
    pub column: Option<String>,
    pub problem: Box<Problem>,
}

impl Error {
    #[must_use]
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place), ..self }
    }

    #[must_use]
    pub fn in_column(self, name: &str) -> Self {
        Self { column: Some(name.into()), ..self }
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(self, file: impl fmt::Display) -> Self {
        if self.file.is_empty() { Self { file: file.to_string(), ..self } } else { self }
    }
}

impl Problem {
    pub(crate) fn on_line(self, line: usize) -> Error {
        Error::from(self).at(Place::Line(line))
    }
}

impl<P: Into<Problem>> From<P> for Error {
    fn from(problem: P) -> Self {
        Self { file: String::new(), place: None, column: None, problem: Box::new(problem.into()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let column = self.column.as_ref().map(|name| format!("column `{name}`"));
        let position =
            self.place.map(|place| place.to_string()).into_iter().chain(column).collect::<Vec<_>>().join(", ");
        for part in [&self.file, &position].into_iter().filter(|part| !part.is_empty()) {
            write!(f, "{part}: ")?;
        }
        self.problem.fmt(f)
    }
}

impl std::error::Error for Error {}

/// The start of a cell, short enough for a message.
pub(crate) fn excerpt(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(cell);
    text.chars().take(40).chain(text.chars().nth(40).map(|_| '…')).collect()
}
