//! The sheet: its settings, its exercises, and the ways in which students depart from it.

use anyhow::Result;
use assignment::cli::parse;
use assignment::{About, Ask, Cause, Exercise, Free, Job, Sheet, Sources};
use clap::Args;
use serde::Serialize;

use crate::prepare::Set;

#[derive(Args, Clone, Serialize)]
pub struct Settings {
    /// The fixed step lengths, for every data set [default: each set's round step ÷ 100, ÷ 10 and ÷ 1]
    #[arg(long, value_name = "ALPHA", value_delimiter = ',', allow_hyphen_values = true, value_parser = parse::positive)]
    pub alphas: Vec<f64>,
    /// The most iterations
    #[arg(long, default_value_t = 1000, value_parser = parse::steps())]
    pub imax: usize,
    /// Stop when the loss changes by less than this
    #[arg(long, default_value = "1e-6", value_parser = parse::non_negative)]
    pub epsilon: f64,
    /// The δ of Armijo's rule
    #[arg(long, default_value_t = 0.5, value_parser = parse::fraction)]
    pub delta: f64,
    /// The share of rows held out for testing
    #[arg(long, default_value_t = 0.2, value_parser = parse::fraction)]
    pub test_fraction: f64,
    /// Leave the numeric columns raw
    #[arg(long)]
    pub no_standardize: bool,
    /// Splits the rows as scikit-learn's random_state does
    #[arg(long, default_value_t = 42)]
    pub seed: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    MeanLoss,
    HalfLoss,
    ScaledBeforeSplit,
    MseForRmse,
    SampleStd,
    DroppedLevel,
    EncodedBeforeSplit,
    NoBias,
}

const DESCENT: &str = "2  Linear regression with gradient descent";

impl Sheet for Settings {
    type Data = Vec<Set>;
    type Variant = Variant;

    const ABOUT: About = About {
        name: "sheet3-airfare-wine",
        title: "Step lengths for gradient descent",
        subtitle: "Exercise sheet 3: fixed steps, Armijo’s rule and the bold driver",
        readings: "The sheet's model shows no bias; we add one. Weights start at zero. The lecture slides are not available, so the two \
                   step rules have the forms stated in 2.b. Unless step lengths are given, the largest is the round step: the largest \
                   of 1, 2 or 5 times a power of ten that is at most 0.9 times the stability limit. The others are a tenth and a hundredth of it.",
    };

    const EXERCISES: &[Exercise] = &[
        Exercise::new("1", "Data preprocessing", "Turn words into numbers, drop rows with missing values, and split the rows 80 to 20. Explain the solution.")
            .worth(5.0)
            .asking(&[
                Ask::required("*/train_rows", "a count"),
                Ask::required("*/test_rows", "a count"),
                Ask::required("*/features", "columns after encoding, without the bias"),
                Ask::if_given("*/dropped_rows"),
            ]),
        Exercise::new("2.a", "Fixed step lengths", "Minimize the sum of squared errors by gradient descent, with three step lengths. For each, plot the change in the loss and the test RMSE against the iteration, and explain the graphs.")
            .under(DESCENT)
            .worth(8.0)
            .asking(&[Ask::required("*/*/test_rmse", "at the end; one table for each step length, in order"), Ask::if_given("*/*/train_loss"), Ask::if_given("*/*/iterations")]),
        Exercise::new("2.b", "Armijo’s rule and the bold driver", "Implement both rules for choosing the step length, make the same two plots for each, and explain them.")
            .under(DESCENT)
            .worth(7.0)
            .asking(&[
                Ask::required("*/*/test_rmse", "at the end"),
                Ask::if_given("*/*/train_loss"),
                Ask::if_given("*/*/iterations"),
                Ask::if_given("*/*/first_steps").or_more(),
            ]),
        Exercise::new("2.c", "Comparison", "Compare the test RMSE of both rules and of the three fixed step lengths, and explain the graph.").under(DESCENT),
    ];

    const CAUSES: &[Cause<Variant>] = &[
        Cause::mistake(
            Variant::MeanLoss,
            "mean_loss",
            "The loss is divided by the number of rows, which shortens every step. The sheet's loss is the plain sum.",
        ),
        Cause::mistake(
            Variant::HalfLoss,
            "half_loss",
            "The loss or its gradient is half of the sheet's. The gradient of Σ(y − Xβ)² is −2Xᵀ(y − Xβ).",
        ),
        Cause::mistake(
            Variant::ScaledBeforeSplit,
            "scaled_before_split",
            "The columns were standardized before the split, so the test rows leak into training. Take the mean and deviation from the training rows only.",
        ),
        Cause::mistake(Variant::MseForRmse, "mse_for_rmse", "These are mean squared errors. Take the square root."),
        Cause::harmless(
            Variant::SampleStd,
            "sample_std",
            "Your standard deviation divides by n − 1 and ours by n, which is fine.",
        ),
        Cause::harmless(
            Variant::DroppedLevel,
            "dropped_level",
            "You drop each column's first level where we keep all, which is fine.",
        ),
        Cause::harmless(
            Variant::EncodedBeforeSplit,
            "encoded_before_split",
            "You one-hot encode before the split, in the sheet's order, which is fine.",
        ),
        Cause::harmless(
            Variant::NoBias,
            "no_bias",
            "Your model has no bias, as in the sheet's formula. That is accepted, but a column of ones would usually fit far better.",
        ),
    ];

    const FREE: &[Free] = &[
        Free::new("seed"),
        Free::new("alphas").at_most(6),
        Free::new("imax").within(100.0, 1000.0),
        Free::new("epsilon"),
        Free::new("delta"),
        Free::new("no_standardize"),
    ];

    fn load(&self, sources: &mut Sources, _: &[&str]) -> Result<Vec<Set>> {
        Set::load_all(sources)
    }

    fn solve(&self, sets: &Vec<Set>, job: &mut Job<Variant>) -> Result<()> {
        crate::solve::solve(self, sets, job)
    }

    fn parts(sets: &Vec<Set>) -> Vec<String> {
        // Airfare, with its 200 one-hot columns, costs the most.
        let mut names: Vec<String> = sets.iter().map(|set| set.name.clone()).collect();
        names.rotate_left(1);
        names
    }

    fn redrawn(&self, _: &str, seed_is_known: bool, seed: u32) -> Option<Self> {
        (!seed_is_known).then(|| Self { seed, ..self.clone() })
    }
}
