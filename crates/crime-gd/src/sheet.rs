//! The sheet: its settings, its exercises, and the ways in which students depart from it.

use std::path::PathBuf;

use anyhow::Result;
use assignment::cli::parse;
use assignment::{About, Ask, Cause, Exercise, Job, Sheet, Sources};
use clap::Args;
use serde::Serialize;

use crate::solve::{self, Data};

#[derive(Args, Clone, Serialize)]
pub struct Settings {
    /// The learning rate η
    #[arg(long, default_value = "1e-5", value_parser = parse::positive)]
    pub eta: f64,
    /// The most iterations
    #[arg(long, default_value_t = 10_000, value_parser = parse::steps())]
    pub max_iter: usize,
    /// Stop when no weight moves by this much or more
    #[arg(long, default_value = "1e-5", value_parser = parse::non_negative)]
    pub epsilon: f64,
    /// The iteration that `demo` works through
    #[arg(long, default_value_t = 1, value_parser = parse::steps())]
    pub iteration: usize,
    /// The test rows [default: the course's, or 20% of --data]
    #[arg(long, value_name = "FILE")]
    pub test_data: Option<PathBuf>,
    /// Splits --data as scikit-learn's random_state does, where there is no --test-data
    #[arg(long, default_value_t = 42)]
    pub seed: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    NoBias,
    MeanGradient,
    DoubleGradient,
    L2Stop,
    TargetInFeatures,
    RmseForMse,
    TrainTestSwapped,
    CountsFromZero,
    BiasLast,
}

impl Sheet for Settings {
    type Data = Data;
    type Variant = Variant;

    const ABOUT: About = About {
        name: "crime-gd",
        title: "Predicting crime rates by gradient descent",
        subtitle: "Linear regression with the vector form of gradient descent",
        readings: "We read the sheet as follows. The columns are used as they are. Weights list the bias first and start at \
                   zero. Iterations count from 1, and the error curve starts at 0, before any step. MSE is the sum of squared \
                   errors over the number of rows. “Lab 3, Problem 1” is least squares in closed form.",
    };

    const EXERCISES: &[Exercise] = &[
        Exercise::new("1.a", "Exit iteration", "Fit a linear model by gradient descent from zero weights, until no weight moves by ε. At which iteration does it stop?")
            .asking(&[Ask::required("exit_iteration", "a whole number")]),
        Exercise::new("1.b", "Mean squared errors", "Give the MSE on the training rows and on the test rows at that point.")
            .asking(&[Ask::required("train_mse", "on the training rows"), Ask::required("test_mse", "on the test rows")]),
        Exercise::new("1.c", "The first weights", "Give the first 10 weights.")
            .asking(&[Ask::required("weights", "the first 10, as a list").or_more()]),
        Exercise::new("1.d", "The first predictions", "Give the predictions for the first 10 test rows.")
            .asking(&[Ask::required("predictions", "for the first 10 test rows, as a list").or_more()]),
        Exercise::new("1.e", "Comparison with the closed form", "Compare these results with those of the closed-form solution. What do you observe?")
            .asking(&[Ask::if_given("train_mse"), Ask::if_given("test_mse"), Ask::if_given("weights").or_more(), Ask::if_given("predictions").or_more()]),
        Exercise::new("1.f", "The error curve", "Plot the training error E against the iteration, and comment on it."),
        Exercise::new("demo", "One iteration, worked through", "For one iteration, show the gradient, the weight update, the error value and the stopping test (10% of the marks)."),
    ];

    const CAUSES: &[Cause<Variant>] = &[
        Cause::mistake(
            Variant::NoBias,
            "no_bias",
            "The model has no bias. Put a column of ones in front of the training and test features.",
        ),
        Cause::mistake(
            Variant::MeanGradient,
            "mean_gradient",
            "The gradient was divided by the number of rows. E is a sum, so use Xᵀ(Xw − t) as it is.",
        ),
        Cause::mistake(
            Variant::DoubleGradient,
            "double_gradient",
            "The gradient is twice too large. The ½ in E cancels the 2, which leaves Xᵀ(Xw − t).",
        ),
        Cause::mistake(
            Variant::L2Stop,
            "l2_stop",
            "The stopping test uses the Euclidean length of the change in w. Compare the largest absolute change of any one weight with ε.",
        ),
        Cause::mistake(
            Variant::TargetInFeatures,
            "target_in_features",
            "The target is still among the features, so the model copies it. Drop the first column from X.",
        ),
        Cause::mistake(
            Variant::RmseForMse,
            "rmse_for_mse",
            "These are root mean squared errors. Leave out the square root.",
        ),
        Cause::mistake(
            Variant::TrainTestSwapped,
            "train_test_swapped",
            "The training and test errors are swapped. Check which is printed under which label.",
        ),
        Cause::harmless(
            Variant::CountsFromZero,
            "counts_from_zero",
            "You count iterations from 0 and we from 1, which is fine.",
        ),
        Cause::harmless(
            Variant::BiasLast,
            "bias_last",
            "Your bias is the last weight and ours the first, which is fine.",
        ),
    ];

    fn load(&self, sources: &mut Sources, _: &[&str]) -> Result<Data> {
        Data::load(self, sources)
    }

    fn solve(&self, data: &Data, job: &mut Job<Variant>) -> Result<()> {
        solve::solve(self, data, job)
    }
}
