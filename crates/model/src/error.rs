//! Why there is no model. The command line adds hints in its own flags.

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Data(#[from] data::Error),
    #[error(transparent)]
    Core(#[from] fitlab_core::Error),
    #[error("{0}")]
    Spec(&'static str),
    #[error("in the formula, at character {character}: {reason}\n{excerpt}")]
    Formula { character: usize, reason: String, excerpt: String },
    #[error("`{column}` has no levels in this model, so none can be its reference")]
    NoLevels { column: String },
    #[error("`{column}` has no level {level:?} to be its reference; its levels are {known}")]
    NoSuchLevel { column: String, level: String, known: String },
    #[error("with {terms} terms, the limit is {most} folds")]
    TooManyFolds { terms: usize, most: usize },
    #[error("a coefficient is too large for a 64-bit number; rescale the columns or lower the degree")]
    Overflow,
    #[error(
        "the descent {ending}, so there is no fit. The stability limit of a fixed step on this objective is \
         {limit:.4e}."
    )]
    Diverged { ending: String, limit: f64 },
    #[error(
        "the descent has not converged, so there is no fit. It {ending}; its predictions are still {distance:.1e} of \
         the target's spread from the optimum's, against a tolerance of {tolerance:e}. The condition number is \
          {condition:.3e}."
    )]
    NotConverged { ending: String, distance: f64, tolerance: f64, condition: f64 },
    #[error("this model has no intervals: they need a fit with no penalty, and more rows than terms")]
    NoIntervals,
    #[error("{file}: {reason}")]
    ModelFile { file: String, reason: String },
}
