//! The flags of `fitlab fit`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use cli::{FontFlags, Hinted, ReadFlags, RoleFlags, parse};
use fitlab_core::preprocessing::MAX_DEGREE;
use model::{Error, Lambda, Solver, Spec, StandardErrors, StepLength};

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
    /// Check the residuals for unequal variance, serial correlation, collinearity and influential rows
    #[arg(long)]
    pub diagnostics: bool,
    /// Write each row's prediction, residual and influence to this file, as CSV
    #[arg(long, value_name = "FILE")]
    pub residuals: Option<PathBuf>,

    /// The model in R's notation, such as 'log(price) ~ size * wood + I(age^2)'
    #[arg(long, conflicts_with_all = ["target", "features", "degree", "no_intercept"])]
    #[arg(allow_hyphen_values = true, help_heading = "Model")]
    pub formula: Option<String>,
    /// The level that a column's other levels are measured against; may be repeated [default: the first]
    #[arg(long, value_name = "COLUMN=LEVEL", value_parser = reference, help_heading = "Model")]
    pub reference: Vec<(String, String)>,
    /// The column that says how much each row counts
    #[arg(long, value_name = "COLUMN", help_heading = "Model")]
    pub weights: Option<String>,
    /// Keep rows with gaps: a missing number becomes the training mean, and a missing word a level of its own
    #[arg(long, help_heading = "Model")]
    pub impute: bool,

    /// Add the powers of each numeric column up to this one
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = parse::count(1, MAX_DEGREE))]
    #[arg(help_heading = "Model")]
    pub degree: usize,
    /// Fit no intercept
    #[arg(long, help_heading = "Model")]
    pub no_intercept: bool,
    /// The penalty λ in SSE + λ‖w‖². `auto` takes the best by cross-validation, and `auto-1se` the largest that is
    /// within a standard error of it
    #[arg(long, value_name = "L|auto|auto-1se", default_value = "0", value_parser = lambda, help_heading = "Model")]
    pub lambda: Lambda,
    /// Make the penalty λ(2R‖w‖₁ + (1 − R)‖w‖²): 0 is ridge, 1 the lasso. Needs --lambda
    #[arg(long, value_name = "R", default_value_t = 0.0, value_parser = parse::share, requires = "lambda")]
    #[arg(help_heading = "Model")]
    pub l1_ratio: f64,
    /// Penalize and descend on the raw columns, and not on standardized ones
    #[arg(long, help_heading = "Model")]
    pub no_standardize: bool,

    /// Standard errors that allow for unequal variance, or with newey-west also for serial correlation
    #[arg(long, value_name = "KIND", value_parser = ["hc1", "hc3", "newey-west"], ignore_case = true)]
    #[arg(help_heading = "Tests")]
    pub se: Option<String>,
    /// How many rows apart errors may be correlated, for newey-west [default: 4(n/100)^(2/9), rounded down]
    #[arg(long, value_name = "N", value_parser = parse::count(0, 10_000), help_heading = "Tests")]
    pub lags: Option<usize>,
    /// Standard errors that allow for any correlation between rows with the same value in this column
    #[arg(long, value_name = "COLUMN", help_heading = "Tests")]
    pub cluster: Option<String>,
    /// The coverage of the coefficients' intervals
    #[arg(long, default_value_t = 0.95, value_parser = parse::fraction, help_heading = "Tests")]
    pub confidence: f64,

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
    /// Stop when the predictions are this near the optimum's, relative to the target's spread [default: 1e-10 for gd,
    /// 1e-3 for sgd]
    #[arg(long, value_parser = parse::non_negative, help_heading = "Solver")]
    pub tolerance: Option<f64>,

    #[command(flatten)]
    pub roles: RoleFlags,
    #[command(flatten)]
    pub read: ReadFlags,
}

const SOLVERS: &[(&str, Solver)] = &[("exact", Solver::Exact), ("gd", Solver::Gd), ("sgd", Solver::Sgd)];

fn lambda(text: &str) -> Result<Lambda, &'static str> {
    match text {
        "auto" => Ok(Lambda::Auto),
        "auto-1se" => Ok(Lambda::AutoOneStandardError),
        _ => parse::non_negative(text)
            .map(Lambda::Fixed)
            .or(Err("expected zero, a positive number, `auto` or `auto-1se`")),
    }
}

fn reference(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(column, level)| (column.into(), level.into())).ok_or("expected COLUMN=LEVEL")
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
            formula: self.formula.as_deref().map(str::parse).transpose()?,
            roles: self.roles.roles(),
            references: self.reference.clone(),
            weights: self.weights.clone(),
            impute: self.impute,
            errors: self.errors()?,
            l1_ratio: self.l1_ratio,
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
            diagnostics: self.diagnostics || self.report.is_some(),
        })
    }

    fn errors(&self) -> Result<StandardErrors> {
        let kind = self.se.as_deref().map(str::to_lowercase);
        Ok(match (kind.as_deref(), self.lags, &self.cluster) {
            (None, None, None) => StandardErrors::Plain,
            (Some("hc1"), None, None) => StandardErrors::Hc1,
            (Some("hc3"), None, None) => StandardErrors::Hc3,
            (Some("newey-west"), lags, None) => StandardErrors::NeweyWest(lags),
            (None | Some("hc1"), None, Some(column)) => StandardErrors::Clustered(column.clone()),
            (_, _, Some(_)) => bail!("--cluster has standard errors of its own; leave out --se and --lags"),
            _ => bail!("--lags needs `--se newey-west`"),
        })
    }

    /// Says what to do in the words of these flags.
    pub fn with_hint(&self, error: Error) -> anyhow::Error {
        let scale = if self.no_standardize { "standardize the columns by leaving out --no-standardize, " } else { "" };
        let hint = match error {
            Error::Diverged { .. } => format!("choose a step well below the limit, {scale}or leave out --step"),
            Error::NotConverged { .. } => format!("raise --max-iter or --tolerance, {scale}or use `--solver exact`"),
            Error::TooManyFolds { most, .. } => format!("pass `--folds {most}`"),
            Error::NoLevels { ref column } => {
                format!("if it holds categories, pass `--categorical {}`", cli::shell_quoted(column))
            }
            _ => return error.into(),
        };
        Hinted(error.to_string(), hint).into()
    }
}
