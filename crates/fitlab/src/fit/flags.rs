//! The flags of `fitlab fit`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use cli::{FontFlags, Hinted, ReadFlags, RoleFlags, parse};
use fitlab_core::preprocessing::MAX_DEGREE;
use model::{Error, Lambda, Solver, Spec, StepLength};

#[derive(Args)]
pub struct Flags {
    /// Delimited text, an Excel workbook, LIBSVM or Parquet; - for standard input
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
    #[command(flatten)]
    pub fonts: FontFlags,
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

    /// The closed form, gradient descent, or stochastic gradient descent, which holds all rows in memory
    #[arg(long, default_value = "exact", value_parser = parse::one_of(SOLVERS), help_heading = "Solver")]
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

const SOLVERS: &[(&str, Solver)] = &[("exact", Solver::Exact), ("gd", Solver::Gd), ("sgd", Solver::Sgd)];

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
    pub fn spec(&self) -> Result<Spec> {
        let tunes_descent = self.step.is_some() || self.max_iter.is_some() || self.tolerance.is_some();
        ensure!(
            self.solver != Solver::Exact || !tunes_descent,
            "--step, --max-iter and --tolerance need `--solver gd` or `--solver sgd`"
        );
        Ok(Spec {
            read: self.read.options(),
            roles: self.roles.roles(),
            degree: self.degree,
            intercept: !self.no_intercept,
            lambda: self.lambda,
            standardize: !self.no_standardize,
            test_fraction: self.test_fraction,
            folds: self.folds,
            seed: (!self.no_shuffle).then_some(self.seed),
            solver: self.solver,
            step: self.step,
            max_iter: self.max_iter,
            tolerance: self.tolerance,
            keeps_rows_to_plot: self.report.is_some(),
        })
    }

    /// Says what to do in the words of these flags.
    pub fn with_hint(&self, error: Error) -> anyhow::Error {
        let scale = if self.no_standardize { "standardize the columns by leaving out --no-standardize, " } else { "" };
        let hint = match error {
            Error::Diverged { .. } => format!("choose a step well below the limit, {scale}or leave out --step"),
            Error::NotConverged { .. } => format!("raise --max-iter or --tolerance, {scale}or use `--solver exact`"),
            Error::TooManyFolds { most, .. } => format!("pass `--folds {most}`"),
            _ => return error.into(),
        };
        Hinted(error.to_string(), hint).into()
    }
}
