//! The flags of `fitlab fit`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use assignment::cli::{ReadFlags, RoleFlags, parse};
use clap::{Args, ValueEnum};
use fitlab_core::preprocessing::{Basis, Encoder, Levels, MAX_DEGREE, Survey};
use fitlab_core::regression::LeastSquares;

#[derive(Args)]
pub struct Flags {
    /// Delimited text, LIBSVM or Parquet; - for standard input
    pub data: PathBuf,
    /// Print JSON, and nothing else, on standard output
    #[arg(long)]
    pub json: bool,
    /// Save the model, with all its preprocessing, for `fitlab predict`
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Write a report with plots into this folder
    #[arg(long, value_name = "DIR")]
    pub report: Option<PathBuf>,
    /// Replace files in that folder that fitlab did not write, or that were changed since
    #[arg(long, requires = "report")]
    pub force: bool,
    /// The coverage of the coefficients' intervals
    #[arg(long, default_value_t = 0.95, value_parser = parse::fraction)]
    pub confidence: f64,

    /// Add the powers of each numeric column up to this one
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = parse::count(1, MAX_DEGREE), help_heading = "Model")]
    pub degree: usize,
    /// Fit no intercept
    #[arg(long, help_heading = "Model")]
    pub no_intercept: bool,
    /// The ridge penalty λ in SSE + λ‖w‖², or `auto` to choose it by cross-validation
    #[arg(long, value_name = "L|auto", default_value = "0", value_parser = lambda, help_heading = "Model")]
    pub lambda: Lambda,
    /// Penalize and descend on the raw columns, and not on standardized ones
    #[arg(long, help_heading = "Model")]
    pub no_standardize: bool,

    /// Hold out this share of the rows, and report the error on them
    #[arg(long, value_name = "SHARE", value_parser = parse::fraction, help_heading = "Validation")]
    pub test_fraction: Option<f64>,
    /// Cross-validate with this many folds [default: 10 for `--lambda auto`, else none]
    #[arg(long, value_name = "K", value_parser = parse::count(2, 10_000), help_heading = "Validation")]
    pub folds: Option<usize>,
    /// Splits and folds the rows as scikit-learn's random_state does, and seeds the shuffles of sgd
    #[arg(long, default_value_t = 42, help_heading = "Validation")]
    pub seed: u32,
    /// Keep the rows in order: for the split, the folds and sgd
    #[arg(long, help_heading = "Validation")]
    pub no_shuffle: bool,

    /// How to minimize the objective
    #[arg(long, value_enum, default_value_t = Solver::Exact, help_heading = "Solver")]
    pub solver: Solver,
    /// The step length of gd or sgd [default: one that cannot diverge]
    #[arg(long, value_name = "ALPHA|armijo|bold-driver", value_parser = step, help_heading = "Solver")]
    pub step: Option<StepLength>,
    /// The most steps of gd, or epochs of sgd [default: 1000000 and 10000]
    #[arg(long, value_name = "N", value_parser = parse::count(1, 1_000_000_000), help_heading = "Solver")]
    pub max_iter: Option<usize>,
    /// Stop when the predictions are this near the optimum's, relative to the target's spread [default: 1e-10 for gd, 1e-3 for sgd]
    #[arg(long, value_parser = parse::non_negative, help_heading = "Solver")]
    pub tolerance: Option<f64>,

    #[command(flatten)]
    pub roles: RoleFlags,
    #[command(flatten)]
    pub read: ReadFlags,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lambda {
    Fixed(f64),
    Auto,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Solver {
    /// The closed form, in memory that does not grow with the rows
    Exact,
    /// Gradient descent
    Gd,
    /// Stochastic gradient descent, variance-reduced unless --step is given, which holds all rows in memory
    Sgd,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StepLength {
    Fixed(f64),
    Armijo,
    BoldDriver,
}

fn lambda(text: &str) -> Result<Lambda, &'static str> {
    if text == "auto" {
        Ok(Lambda::Auto)
    } else {
        parse::non_negative(text).map(Lambda::Fixed).or(Err("expected zero, a positive number or `auto`"))
    }
}

fn step(text: &str) -> Result<StepLength, &'static str> {
    match text {
        "armijo" => Ok(StepLength::Armijo),
        "bold-driver" => Ok(StepLength::BoldDriver),
        _ => parse::positive(text)
            .map(StepLength::Fixed)
            .or(Err("expected a positive number, `armijo` or `bold-driver`")),
    }
}

impl Flags {
    /// Refuses flags that would have no effect.
    pub fn check(&self) -> Result<()> {
        let tunes_descent = self.step.is_some() || self.max_iter.is_some() || self.tolerance.is_some();
        ensure!(
            self.solver != Solver::Exact || !tunes_descent,
            "--step, --max-iter and --tolerance need `--solver gd` or `--solver sgd`"
        );
        ensure!(
            self.solver != Solver::Sgd || self.step != Some(StepLength::Armijo),
            "Armijo's rule needs the whole gradient; use it with `--solver gd`"
        );
        Ok(())
    }

    pub fn shuffle_seed(&self) -> Option<u32> {
        (!self.no_shuffle).then_some(self.seed)
    }

    pub fn levels(&self) -> Levels {
        if self.no_intercept { Levels::AllOnce } else { Levels::DropFirst }
    }

    /// A penalty, or a descent on raw columns, refers to the plain powers. Otherwise any basis gives the same fit.
    fn basis(&self) -> Basis {
        match (
            self.lambda != Lambda::Fixed(0.0) || (self.no_standardize && self.solver != Solver::Exact),
            self.no_intercept,
        ) {
            (true, _) => Basis::Powers,
            (false, true) => Basis::ChebyshevThroughOrigin,
            (false, false) => Basis::Chebyshev,
        }
    }

    pub fn encoder(&self, survey: &Survey, levels: Levels) -> fitlab_core::Result<Encoder> {
        Encoder::with_powers(survey, levels, self.degree, self.basis())
    }

    pub fn problem(&self, lambda: f64) -> fitlab_core::Result<LeastSquares> {
        Ok(LeastSquares::ridge(lambda)?.with_intercept(!self.no_intercept).standardized(!self.no_standardize))
    }
}
