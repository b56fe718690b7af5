//! The sheet: its settings, its exercises, and the ways in which students depart from it.

use anyhow::Result;
use assignment::cli::parse;
use assignment::{About, Ask, Cause, Exercise, Free, Job, Sheet, Sources, Target};
use clap::{Args, ValueEnum};
use data::Dataset;
use serde::Serialize;

#[derive(Args, Clone, Serialize)]
pub struct Settings {
    /// The share of rows held out for validation
    #[arg(long, default_value_t = 0.25, value_parser = parse::fraction)]
    pub validation_fraction: f64,
    /// The learning rate η
    #[arg(long, default_value_t = 0.005, value_parser = parse::positive)]
    pub eta: f64,
    /// The passes over the training rows
    #[arg(long, default_value_t = 100, value_parser = parse::steps())]
    pub epochs: usize,
    /// The starting weights: zeros, uniform on [0, 1) or standard normal
    #[arg(long, value_enum, default_value_t = Init::Zeros)]
    pub init: Init,
    /// Visit the rows in the order of the split, and not in a new shuffle each epoch
    #[arg(long)]
    pub no_shuffle: bool,
    /// Splits the rows as scikit-learn's random_state does
    #[arg(long, default_value_t = 42)]
    pub seed: u32,
    /// Seeds the shuffles and the starting weights [default: --seed]
    #[arg(long)]
    pub shuffle_seed: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Init {
    Zeros,
    Uniform,
    Normal,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    NoBias,
    DoubleGradient,
    MseReported,
    UnhalvedLoss,
    SummedLoss,
    FullBatch,
    TrainValidationSwapped,
    BiasLast,
}

const METHOD: &str = "Method and derivation";
const EXPERIMENTS: &str = "Experiments";

impl Sheet for Settings {
    type Data = Dataset;
    type Variant = Variant;

    const ABOUT: About = About {
        name: "housing-sgd",
        title: "Linear regression and stochastic gradient descent",
        subtitle: "Lab report",
        readings: "The sheet leaves the loss open; we use the sum of squared errors over 2n, and a model with a bias, which \
                   comes first among the weights. Each update uses one sample, and an epoch is one update for every training row. \
                   Loss curves start at 0, before any update.",
    };

    const EXERCISES: &[Exercise] = &[
        Exercise::new("1", "Loading the data", "Load the scaled housing data.")
            .under(METHOD)
            .asking(&[Ask::if_given("rows"), Ask::if_given("features")]),
        Exercise::new("2", "Training and validation rows", "Divide the rows into a training set and a validation set.")
            .under(METHOD)
            .asking(&[Ask::if_given("train_rows"), Ask::if_given("validation_rows")]),
        Exercise::new(
            "3",
            "Starting weights",
            "Initialize the weights: with zeros, at random, or from a normal distribution.",
        )
        .under(METHOD),
        Exercise::new("4", "The loss and its gradient", "Choose a loss function and derive its gradient.")
            .under(METHOD),
        Exercise::new("5", "The gradient G of one sample", "Compute the gradient G of the loss from a single sample.")
            .under(METHOD),
        Exercise::new("6", "The direction D", "Take the direction opposite to G, and call it D.").under(METHOD),
        Exercise::new("7", "The update", "Move the weights by η times D.").under(METHOD),
        Exercise::new(
            "8",
            "The losses during the first epoch",
            "Evaluate the loss on the training set and on the validation set.",
        )
        .under(EXPERIMENTS),
        Exercise::new("9", "The losses over all epochs", "Repeat steps 5 to 8, and report both losses.")
            .under(EXPERIMENTS)
            .asking(&[
                Ask::required("loss_train", "SSE / 2n on the training rows, after the last epoch"),
                Ask::required("loss_val", "the same on the validation rows"),
                Ask::if_given("weights"),
            ]),
        Exercise::new(
            "tuning",
            "Adjusting the parameters",
            "See how the choice of parameters changes the optimization.",
        )
        .under(EXPERIMENTS),
    ];

    const CAUSES: &[Cause<Variant>] = &[
        Cause::mistake(
            Variant::NoBias,
            "no_bias",
            "The model has no bias. Put a column of ones in front of the features.",
        ),
        Cause::mistake(
            Variant::DoubleGradient,
            "double_gradient",
            "G is twice the gradient of the loss that you report. The ½ in the loss cancels the 2, which leaves (wᵀx − y)·x.",
        ),
        Cause::mistake(
            Variant::MseReported,
            "mse_reported",
            "The updates descend on SSE / 2n, but the losses reported are SSE / n. Halve them.",
        ),
        Cause::mistake(
            Variant::UnhalvedLoss,
            "unhalved_loss",
            "You descend on and report SSE / n, which doubles every step and both losses. Use SSE / 2n.",
        ),
        Cause::mistake(
            Variant::SummedLoss,
            "summed_loss",
            "The losses are sums, so sets of different size cannot be compared. Divide each by its number of rows.",
        ),
        Cause::mistake(
            Variant::FullBatch,
            "full_batch",
            "Each epoch takes one step along the mean gradient. Update the weights after every sample.",
        ),
        Cause::mistake(
            Variant::TrainValidationSwapped,
            "train_validation_swapped",
            "The training and validation losses are swapped. Check which is printed under which label.",
        ),
        Cause::harmless(
            Variant::BiasLast,
            "bias_last",
            "Your bias is the last weight and ours the first, which is fine.",
        ),
    ];

    const FREE: &[Free] = &[
        Free::new("seed"),
        Free::new("validation_fraction"),
        Free::new("eta"),
        Free::new("epochs").within(1.0, 5000.0),
        Free::new("init"),
        Free::new("no_shuffle"),
        Free::new("shuffle_seed"),
    ];

    fn load(&self, sources: &mut Sources, _: &[&str]) -> Result<Dataset> {
        sources.table("housing/housing_scale", Target::NamedOrLast("y"))
    }

    fn solve(&self, data: &Dataset, job: &mut Job<Variant>) -> Result<()> {
        crate::solve::solve(self, data, job)
    }

    /// A seed fixes the split, but a student's own generator still shuffles and initializes differently from ours.
    fn redrawn(&self, id: &str, seed_is_known: bool, seed: u32) -> Option<Self> {
        let is_random = !seed_is_known || !self.no_shuffle || self.init != Init::Zeros;
        let split_seed = if seed_is_known { self.seed } else { seed };
        (id == "9" && is_random).then(|| Self { seed: split_seed, shuffle_seed: Some(seed), ..self.clone() })
    }
}
