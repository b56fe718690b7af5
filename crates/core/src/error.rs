//! What can go wrong, as typed facts. The command line adds file names and hints.

/// The result of a fallible operation of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A setting or an input that no fit can be made from.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{name} must be {expected}, but is {found}")]
    Setting { name: &'static str, expected: &'static str, found: f64 },
    #[error("there are {rows} rows of features but {targets} targets")]
    Shape { rows: usize, targets: usize },
    #[error("there are no rows to fit")]
    NoRows,
    #[error("a value is NaN or infinite, or a column or its power lies outside 1e-140 to 1e140 in size; rescale it")]
    OutOfRange,
    #[error("the values of column `{column}` reach {size:e} in size, outside 1e-140 to 1e140; rescale it")]
    ColumnOutOfRange { column: String, size: f64 },
    #[error("holding out {fraction} of {rows} rows leaves none to train on")]
    EmptySplit { rows: usize, fraction: f64 },
    #[error("cannot make {folds} folds of {rows} rows: use at least 2 folds, and no more than there are rows")]
    Folds { folds: usize, rows: usize },
    #[error("column `{column}` has more than {limit} different values, too many to one-hot encode; leave it out")]
    TooManyLevels { column: String, limit: usize },
    #[error("the model would have {terms} terms, and the limit is {limit}; use fewer columns or a lower degree")]
    TooManyTerms { terms: usize, limit: usize },
    #[error("column `{column}` is absent, or holds another kind of value than in the training rows")]
    ColumnMismatch { column: String },
    #[error(
        "coordinate descent has not settled at λ = {lambda}; use a larger λ, or leave out columns that repeat others"
    )]
    NotConverged { lambda: f64 },
    #[error("all rows are in one cluster, and clustered errors need at least two")]
    OneCluster,
    #[error("{0}")]
    Geometry(&'static str),
    /// Reading a batch of rows failed.
    #[error(transparent)]
    Source(Box<dyn std::error::Error + Send + Sync>),
}

/// Passes on a setting for which `valid` holds. NaN and infinity are never valid.
pub(crate) fn require(name: &'static str, found: f64, valid: bool, expected: &'static str) -> Result<f64> {
    if valid && found.is_finite() { Ok(found) } else { Err(Error::Setting { name, expected, found }) }
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<f64> {
    require(name, value, value > 0.0, "a positive number")
}

pub(crate) fn non_negative(name: &'static str, value: f64) -> Result<f64> {
    require(name, value, value >= 0.0, "zero or a positive number")
}

pub(crate) fn fraction(name: &'static str, value: f64) -> Result<f64> {
    require(name, value, value > 0.0 && value < 1.0, "between 0 and 1")
}
