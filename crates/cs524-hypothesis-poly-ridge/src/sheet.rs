//! The sheet: its settings, its exercises, and the ways in which students depart from it.

use std::path::PathBuf;

use anyhow::Result;
use assignment::cli::parse;
use assignment::{About, Ask, Cause, Exercise, Free, Job, Sheet, Sources, Target};
use clap::Args;
use data::Dataset;
use fitlab_core::preprocessing::MAX_DEGREE;
use fitlab_core::regression::log_spaced;
use serde::Serialize;

use crate::{hypotheses, polynomials, ridge};

#[derive(Args, Clone, Serialize)]
pub struct Settings {
    /// How many points problem 1 draws
    #[arg(long, default_value_t = 30, value_parser = parse::count(1, 1_000_000))]
    pub point_count: usize,
    /// Your own points for problem 1: a CSV file with the columns x1,x2,y
    #[arg(long, value_name = "FILE")]
    pub points: Option<PathBuf>,
    /// How many samples problem 2 draws
    #[arg(long, default_value_t = 20, value_parser = parse::count(2, 100_000))]
    pub sample_count: usize,
    /// The larger numbers of samples in 2.3
    #[arg(long, value_name = "COUNT", default_value = "100,1000", value_delimiter = ',', value_parser = parse::count(2, 100_000))]
    pub more_samples: Vec<usize>,
    /// Your own samples for problem 2: a CSV file with the columns x,y
    #[arg(long, value_name = "FILE")]
    pub samples: Option<PathBuf>,
    /// The standard deviation of the noise; the sheet gives its variance, 0.004
    #[arg(long, default_value_t = 0.004f64.sqrt(), value_parser = parse::non_negative)]
    pub noise_std: f64,
    /// The degrees of the polynomials
    #[arg(long, value_name = "DEGREE", default_value = "1,2,3,5,7,10", value_delimiter = ',', value_parser = parse::count(1, MAX_DEGREE))]
    pub degrees: Vec<usize>,
    /// The share of rows held out for testing
    #[arg(long, default_value_t = 0.2, value_parser = parse::fraction)]
    pub test_fraction: f64,
    /// The folds of the cross-validation
    #[arg(long, default_value_t = 10, value_parser = parse::count(2, 10_000))]
    pub folds: usize,
    /// The ridge penalties λ to try [default: 25 values, log-spaced from 0.01 to 10000]
    #[arg(long, value_name = "LAMBDA", default_values_t = log_spaced(-2.0, 4.0, 25), hide_default_value = true, value_delimiter = ',', allow_hyphen_values = true, value_parser = parse::non_negative)]
    pub lambdas: Vec<f64>,
    /// The refits that estimate the variance in 3.5
    #[arg(long, default_value_t = 200, value_parser = parse::count(2, 10_000))]
    pub bootstraps: usize,
    /// Splits and folds the rows as scikit-learn's random_state does, and seeds all other draws
    #[arg(long, default_value_t = 42)]
    pub seed: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    EnclosingCircle,
    MseForRmse,
    RmseForMse,
    LambdaTimesN,
    LambdaDoubled,
    LambdaHalved,
    PenalizedBias,
    SampleStd,
    FullOneHot,
    ScaledBeforeSplit,
}

const HYPOTHESES: &str = "1  The most specific and the most general hypothesis";
const POLYNOMIALS: &str = "2  Polynomial regression in one dimension";
const RIDGE: &str = "3  Ridge regression in several dimensions";

impl Sheet for Settings {
    /// The table of problem 3, if that is wanted.
    type Data = Option<Dataset>;
    type Variant = Variant;

    const ABOUT: About = About {
        name: "cs524-hypothesis-poly-ridge",
        title: "Hypothesis classes, polynomials and ridge regression",
        subtitle: "CS 524 Data Mining, programming assignment 1",
        readings: "Rectangles are parallel to the axes, and circles may have any centre. A negative point may lie on a boundary, but not inside it. \
                   We read the sheet's function as cos(2πx) + x/2π, and its 0.004 as the variance of the noise. A standard deviation divides by n, \
                   and weights list the bias first. Each problem's marks are shared equally among its parts.",
    };

    const EXERCISES: &[Exercise] = &[
        Exercise::new("1.1", "The data", "Draw the labelled points, and plot the positive ones red and the negative ones green.").under(HYPOTHESES).worth(5.0),
        Exercise::new("1.2", "Rectangles", "Find and plot the most specific and the most general rectangle.").under(HYPOTHESES).worth(5.0).asking(&[
            Ask::required("most_specific", "[x1 low, x1 high, x2 low, x2 high]"),
            Ask::required("most_general", "a list of all such rectangles, in any order").in_any_order(),
        ]),
        Exercise::new("1.3", "Circles", "Find and plot the most specific and the most general circle.").under(HYPOTHESES).worth(5.0).asking(&[
            Ask::required("most_specific", "{ center = [x1, x2], radius = r }, or \"none\""),
            Ask::required("most_general", "the same, or \"unbounded\""),
        ]),
        Exercise::new("1.4", "Observations", "What do you observe about the rectangles and the circles?").under(HYPOTHESES).worth(5.0),
        Exercise::new("2.1", "The samples", "Generate noisy samples of the function on [0, 2π].").under(POLYNOMIALS).worth(10.0),
        Exercise::new("2.2", "Polynomials of several degrees", "Fit least-squares polynomials of several degrees, plot them over the samples, and explain what you see.")
            .under(POLYNOMIALS)
            .worth(10.0)
            .asking(&[Ask::required("train_rmse", "on the samples, for each degree in order")]),
        Exercise::new("2.3", "More samples", "Repeat the experiment with more samples, and report the findings.").under(POLYNOMIALS).worth(10.0),
        Exercise::new("3.1", "Standardization", "Standardize every feature, and verify that it has mean 0 and variance 1.").under(RIDGE).worth(10.0),
        Exercise::new("3.2", "Test rows and folds", "Set 20% of the rows aside for testing, and divide the rest into K folds.")
            .under(RIDGE)
            .worth(10.0)
            .asking(&[Ask::if_given("train_rows"), Ask::if_given("test_rows"), Ask::if_given("fold_sizes").in_any_order()]),
        Exercise::new("3.3", "Ridge regression by gradient descent", "Implement `ridgereg(X, Y, λ)` by gradient descent, and `predridgereg(X, weights)`.").under(RIDGE).worth(10.0),
        Exercise::new("3.4", "Choosing λ by cross-validation", "Plot each fold's mean squared error against λ. Explain the plot, and choose a λ from it.")
            .under(RIDGE)
            .worth(10.0)
            .asking(&[Ask::required("mean_mse", "the mean over the folds, for each λ in order"), Ask::required("best_lambda", "the λ with the lowest mean"), Ask::if_given("fold_mse")]),
        Exercise::new("3.5", "Bias and variance", "Plot training error, variance and test error against λ, and choose a λ. Explain it by the trade-off of bias and variance. Does it coincide with the λ of 3.4?")
            .under(RIDGE)
            .worth(10.0)
            .asking(&[Ask::required("test_mse", "for each λ in order"), Ask::required("best_lambda", "the λ with the lowest test error"), Ask::if_given("train_mse")]),
    ];

    const CAUSES: &[Cause<Variant>] = &[
        Cause::mistake(
            Variant::EnclosingCircle,
            "enclosing_circle",
            "This is the smallest circle around the positives, but it holds a negative. Search only among circles that leave every negative out.",
        ),
        Cause::mistake(Variant::MseForRmse, "mse_for_rmse", "These are mean squared errors. Take the square root."),
        Cause::mistake(
            Variant::RmseForMse,
            "rmse_for_mse",
            "These are root mean squared errors. Leave out the square root.",
        ),
        Cause::mistake(
            Variant::LambdaTimesN,
            "lambda_times_n",
            "The penalty is added to the mean squared error, so λ acts n times too strongly. Minimize SSE + λ‖w‖², or divide the penalty by n too.",
        ),
        Cause::mistake(
            Variant::LambdaDoubled,
            "lambda_doubled",
            "λ acts twice too strongly: the squared errors are halved, but not the penalty. Halve both or neither.",
        ),
        Cause::mistake(
            Variant::LambdaHalved,
            "lambda_halved",
            "λ acts half as strongly as it should. The gradient of λ‖w‖² is 2λw.",
        ),
        Cause::mistake(
            Variant::PenalizedBias,
            "penalized_bias",
            "The bias is penalized too, which drags every prediction towards zero. Leave w₀ out of the penalty.",
        ),
        Cause::harmless(
            Variant::SampleStd,
            "sample_std",
            "Your standard deviation divides by n − 1 and ours by n, which is fine.",
        ),
        Cause::harmless(
            Variant::FullOneHot,
            "full_one_hot",
            "You keep every level where we drop the first, which is fine under a penalty.",
        ),
        Cause::harmless(
            Variant::ScaledBeforeSplit,
            "scaled_before_split",
            "You standardize before the split, in the sheet's order. That is accepted, but it lets held-out rows leak into training.",
        ),
    ];

    const FREE: &[Free] = &[
        Free::new("seed"),
        Free::file("points"),
        Free::file("samples"),
        Free::new("lambdas"),
        Free::new("folds").within(2.0, 20.0),
    ];

    fn load(&self, sources: &mut Sources, ids: &[&str]) -> Result<Option<Dataset>> {
        let is_needed = ids.iter().any(|id| id.starts_with('3'));
        is_needed.then(|| sources.table("insurance/insurance.csv", Target::NamedOrLast("charges"))).transpose()
    }

    fn solve(&self, table: &Option<Dataset>, job: &mut Job<Variant>) -> Result<()> {
        if job.wants(&["1.1", "1.2", "1.3", "1.4"]) {
            hypotheses::solve(self, job)?;
        }
        if job.wants(&["2.1", "2.2", "2.3"]) {
            polynomials::solve(self, job)?;
        }
        match table {
            Some(table) if job.wants(&["3.1", "3.2", "3.3", "3.4", "3.5"]) => ridge::solve(self, table, job),
            _ => Ok(()),
        }
    }

    /// A seed fixes the split, but only a file can fix the points that a student's own generator drew.
    fn redrawn(&self, id: &str, seed_is_known: bool, seed: u32) -> Option<Self> {
        let is_recorded = match id.as_bytes()[0] {
            b'1' => self.points.is_some(),
            b'2' => self.samples.is_some(),
            _ => seed_is_known,
        };
        (!is_recorded).then(|| Self { seed, ..self.clone() })
    }
}
