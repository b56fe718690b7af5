//! Hypothesis classes, polynomial regression and ridge regression: one module for each of the sheet's problems.
//! The words are in `report.md.j2`.

mod hypotheses;
mod polynomials;
mod ridge;

use std::path::PathBuf;

use anyhow::Result;
use assignment::{Exercise, Sheet, Sources, Target};
use cli::parse;
use fitlab_core::preprocessing::MAX_DEGREE;
use fitlab_core::regression::log_spaced;
use grading::{Free, Open, Rules};
use recipe::Table;

pub fn main() -> std::process::ExitCode {
    assignment::run::<Settings>()
}

#[derive(clap::Args, Clone, serde::Serialize)]
struct Settings {
    /// How many points problem 1 draws
    #[arg(long, default_value_t = 30, value_parser = parse::count(1, 1_000_000))]
    point_count: usize,
    /// Your own points for problem 1: a CSV file with the columns x1,x2,y
    #[arg(long, value_name = "FILE")]
    points: Option<PathBuf>,
    /// How many samples problem 2 draws
    #[arg(long, default_value_t = 20, value_parser = parse::count(2, 100_000))]
    sample_count: usize,
    /// The larger numbers of samples in 2.3
    #[arg(long, value_name = "COUNT", default_value = "100,1000", value_delimiter = ',')]
    #[arg(value_parser = parse::count(2, 100_000))]
    more_samples: Vec<usize>,
    /// Your own samples for problem 2: a CSV file with the columns x,y
    #[arg(long, value_name = "FILE")]
    samples: Option<PathBuf>,
    /// The standard deviation of the noise; the sheet gives its variance, 0.004
    #[arg(long, default_value_t = 0.004f64.sqrt(), value_parser = parse::non_negative)]
    noise_std: f64,
    /// The degrees of the polynomials
    #[arg(long, value_name = "DEGREE", default_value = "1,2,3,5,7,10", value_delimiter = ',')]
    #[arg(value_parser = parse::count(1, MAX_DEGREE))]
    degrees: Vec<usize>,
    /// The share of rows held out for testing
    #[arg(long, default_value_t = 0.2, value_parser = parse::fraction)]
    test_fraction: f64,
    /// The folds of the cross-validation
    #[arg(long, default_value_t = 10, value_parser = parse::count(2, 10_000))]
    folds: usize,
    /// The ridge penalties λ to try [default: 25 values, log-spaced from 0.01 to 10000]
    #[arg(long, value_name = "LAMBDA", default_values_t = log_spaced(-2.0, 4.0, 25), hide_default_value = true)]
    #[arg(value_delimiter = ',', allow_hyphen_values = true, value_parser = parse::non_negative)]
    lambdas: Vec<f64>,
    /// The refits that estimate the variance in 3.5
    #[arg(long, default_value_t = 200, value_parser = parse::count(2, 10_000))]
    bootstraps: usize,
    /// Splits and folds the rows as scikit-learn's random_state does, and seeds all other draws
    #[arg(long, default_value_t = 42)]
    seed: u32,
}

impl Sheet for Settings {
    const NAME: &str = "cs524-hypothesis-poly-ridge";
    const SCRIPT: &str = include_str!("report.md.j2");

    fn rules() -> Rules {
        let rows = ["permutation_split", "sample_split", "mask_split", "unshuffled_folds"];
        let columns = [
            "integer_codes",
            "full_one_hot",
            "encoded_before_split",
            "sample_std",
            "scaled_before_split",
            "scaled_before_folds",
        ];
        let settings = vec![
            Free::SEED,
            Free::TRAIN_ROWS.within(0.74, 0.86),
            Free::file("points"),
            Free::file("samples"),
            Free::new("lambdas").list(2, 100).spelt(&["lam", "lmb", "alpha"]),
            Free::new("folds").within(2.0, 20.0).spelt(&["fold", "n_splits"]),
        ];
        Rules { free: [&rows[..], &columns].concat(), settings, ..Rules::default() }
    }

    fn load(&self, sources: &mut Sources, ids: &[String]) -> Result<Vec<Table>> {
        const MOST_EXPERIMENTS: usize = 10;
        anyhow::ensure!(
            self.more_samples.len() <= MOST_EXPERIMENTS,
            "--more-samples takes up to {MOST_EXPERIMENTS} numbers"
        );
        anyhow::ensure!(self.degrees.len() <= MAX_DEGREE, "--degrees takes up to {MAX_DEGREE} numbers");
        let is_needed = ids.iter().any(|id| id.starts_with('3'));
        is_needed
            .then(|| sources.table("insurance/insurance.csv", Target::NamedOrLast("charges")))
            .into_iter()
            .collect()
    }

    fn exercises(&self, _: &[Table], open: Open) -> Result<Vec<Exercise>> {
        let problems =
            [hypotheses::exercises(self, open)?, polynomials::exercises(self, open)?, ridge::exercises(self)?];
        Ok(problems.into_iter().flatten().collect())
    }
}
