//! The choices that make up an experiment.

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Recipe {
    /// Which of the bench's tables.
    pub table: usize,
    pub drops_first_row: bool,
    /// A numeric feature to predict in place of the table's own target.
    pub target: Option<String>,
    pub target_in_features: bool,
    /// The highest power of each numeric column.
    pub degree: usize,

    pub split: Split,
    pub subset: Subset,

    pub encoding: Encoding,
    /// Whether the levels come from all rows, and not from the training rows.
    pub encodes_before_split: bool,
    pub scaling: Scaling,
    pub scales_one_hot: bool,
    pub scaled_on: ScaledOn,
    pub held_out_scaling: HeldOutScaling,

    pub bias: Bias,
    pub start: Start,
    pub loss: Loss,
    pub penalty: Penalty,
    pub method: Method,
    pub gradient: Gradient,
    pub stop: Stopping,

    pub reading: Reading,
}

impl Recipe {
    /// Least squares on all rows of a table, with the columns as they are.
    pub fn on(table: usize) -> Self {
        Self {
            table,
            drops_first_row: false,
            target: None,
            target_in_features: false,
            degree: 1,
            split: Split::None,
            subset: Subset::All,
            encoding: Encoding::DroppedLevel,
            encodes_before_split: false,
            scaling: Scaling::Unscaled,
            scales_one_hot: false,
            scaled_on: ScaledOn::TrainingRows,
            held_out_scaling: HeldOutScaling::AsTraining,
            bias: Bias::First,
            start: Start::Zeros,
            loss: Loss::SSE,
            penalty: Penalty::ridge(0.0),
            method: Method::Exact,
            gradient: Gradient { divisor: None, factor: 1.0, is_per_weight: false, is_sequential: false },
            stop: Stopping::after(1000),
            reading: Reading::of(Measure::Mse),
        }
    }

    /// The same rows and columns, solved in closed form.
    #[must_use]
    pub fn exact(&self) -> Self {
        Self { method: Method::Exact, ..self.clone() }
    }

    /// Whether it draws from a generator that no student shares with us.
    pub fn has_own_draws(&self) -> bool {
        let is_shuffled = matches!(self.method, Method::Sgd { shuffle: Some(_), .. });
        is_shuffled || matches!(self.start, Start::Uniform { .. } | Start::Normal { .. })
    }
}

#[derive(Clone, Debug, Serialize)]
pub enum Split {
    /// All rows train.
    None,
    /// The table's last rows came from a file of their own.
    Given,
    Share {
        by: Splitter,
        test_fraction: f64,
        seed: u32,
    },
    /// The training rows, by their positions among the file's rows.
    Listed(Listed<usize>),
}

impl Split {
    /// scikit-learn's rows.
    pub fn new(test_fraction: f64, seed: u32) -> Self {
        Self::Share { by: Splitter::ScikitLearn, test_fraction, seed }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Splitter {
    /// `train_test_split(random_state=seed)`.
    ScikitLearn,
    /// `np.random.seed(seed); permutation(n)`, of which the first ⌊share·n⌋ train.
    Permutation,
    /// `df.sample(frac=share, random_state=seed)` trains.
    Sample,
    /// `np.random.seed(seed); rand(n) < share` trains.
    Mask,
    /// The first ⌊share·n⌋ rows train.
    InOrder,
}

/// Which of the training rows train.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Subset {
    All,
    /// All but this fold of `KFold`, which is held out in place of the test rows.
    Fold {
        number: usize,
        of: usize,
        seed: Option<u32>,
    },
    /// As many as there are, drawn with replacement.
    Resample {
        number: usize,
        seed: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Encoding {
    FullOneHot,
    DroppedLevel,
    /// 0, 1, 2, … for the levels of all rows, in sorted order.
    IntegerCodes,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scaling {
    Unscaled,
    /// (x − μ) / σ, where σ divides by n.
    Standard,
    /// The same with n − 1.
    SampleStd,
    MinMax,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum ScaledOn {
    TrainingRows,
    AllFolds,
    AllRows,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum HeldOutScaling {
    AsTraining,
    Own,
    None,
}

/// Where the bias stands when weights are listed. Inside a run it is always first.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Bias {
    First,
    Last,
    None,
}

#[derive(Clone, Debug, Serialize)]
pub enum Start {
    Zeros,
    Ones,
    Uniform { seed: u32 },
    Normal { seed: u32 },
    Listed(Listed<f64>),
}

/// The sum of squared errors, perhaps halved, perhaps over the number of rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Loss {
    pub is_halved: bool,
    pub is_mean: bool,
}

impl Loss {
    pub const SSE: Self = Self { is_halved: false, is_mean: false };
    pub const HALF_SSE: Self = Self { is_halved: true, is_mean: false };
    pub const MSE: Self = Self { is_halved: false, is_mean: true };
    pub const HALF_MSE: Self = Self { is_halved: true, is_mean: true };

    /// The c of c·SSE.
    pub fn scale(self, rows: usize) -> f64 {
        (if self.is_halved { 0.5 } else { 1.0 }) / if self.is_mean { rows as f64 } else { 1.0 }
    }
}

/// λ‖w‖², added to the loss.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Penalty {
    pub lambda: f64,
    pub is_per_row: bool,
    pub includes_bias: bool,
}

impl Penalty {
    pub fn ridge(lambda: f64) -> Self {
        Self { lambda, is_per_row: false, includes_bias: false }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Method {
    Exact,
    /// Descent with the best fixed step, until the weights stop moving.
    ToConvergence,
    Descent(Step),
    Armijo {
        delta: f64,
        shrink: f64,
    },
    /// With no `growth`, every step starts from the `first` trial.
    BoldDriver {
        first: f64,
        growth: Option<f64>,
    },
    /// One update for each sample. An iteration is an epoch.
    Sgd {
        step: Step,
        shuffle: Option<u32>,
    },
}

impl Method {
    pub const BOLD_DRIVER: Self = Self::BoldDriver { first: 1.1, growth: Some(1.1) };

    pub fn armijo(delta: f64) -> Self {
        Self::Armijo { delta, shrink: 0.5 }
    }

    /// Whether only the minimum matters, and not the way to it.
    pub fn ends_at_minimum(self) -> bool {
        matches!(self, Self::Exact | Self::ToConvergence)
    }

    pub fn step(self) -> Option<Step> {
        match self {
            Self::Descent(step) | Self::Sgd { step, .. } => Some(step),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Step {
    Fixed(f64),
    /// The largest of 1, 2 or 5 × 10ᵏ within 0.9 of the stability limit of this loss, over 10^`decades`.
    Round {
        of: Loss,
        decades: i32,
    },
}

impl Step {
    /// The round step, unless one is `given`.
    pub fn or_round(given: Option<f64>, of: Loss) -> Self {
        given.map_or(Self::Round { of, decades: 0 }, Self::Fixed)
    }
}

/// How the update of a fixed step differs from the gradient of the loss.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Gradient {
    /// `None` divides as the loss does.
    pub divisor: Option<Divisor>,
    pub factor: f64,
    /// Divided by the number of weights.
    pub is_per_weight: bool,
    /// Each weight's gradient sees the weights already changed in that step.
    pub is_sequential: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Divisor {
    One,
    Rows,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Stopping {
    pub test: Test,
    pub epsilon: f64,
    pub max_iterations: usize,
    /// Whether a run goes on after its loss has risen above the start, as a loop with no guard does.
    pub runs_on: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    Never,
    LossChange,
    MaxWeightChange,
    StepNorm,
}

impl Stopping {
    pub fn after(max_iterations: usize) -> Self {
        Self::when(Test::Never, 0.0, max_iterations)
    }

    pub fn when(test: Test, epsilon: f64, max_iterations: usize) -> Self {
        Self { test, epsilon, max_iterations, runs_on: false }
    }
}

/// How numbers are read from a run. None of this changes the run.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Reading {
    pub measure: Measure,
    pub sides: Sides,
    /// Whether an error is the lowest of the run, and not the last.
    pub takes_lowest: bool,
    pub counts_from_zero: bool,
    /// Whether steps that no longer change the weights count up to the limit.
    pub counts_idle_steps: bool,
    /// Whether the most specific circle may hold a negative.
    pub ignores_negatives: bool,
}

impl Reading {
    pub fn of(measure: Measure) -> Self {
        Self {
            measure,
            sides: Sides::Own,
            takes_lowest: false,
            counts_from_zero: false,
            counts_idle_steps: false,
            ignores_negatives: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Measure {
    Mse,
    Rmse,
    /// The recipe's own loss, without its penalty.
    Loss,
    Mae,
    HalfMse,
    Sse,
    /// √SSE / n.
    RootSseOverRows,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Sides {
    Own,
    Swapped,
    BothTraining,
}

/// A list that may be long. A digest stands for it where recipes are compared.
#[derive(Clone, Debug, Serialize)]
pub struct Listed<T> {
    digest: u64,
    #[serde(skip)]
    pub values: Arc<[T]>,
}

impl<T: Serialize> From<Vec<T>> for Listed<T> {
    fn from(values: Vec<T>) -> Self {
        let mut hasher = DefaultHasher::new();
        hasher.write(&key(&values));
        Self { digest: hasher.finish(), values: values.into() }
    }
}

/// Bytes that are equal just where the values are.
pub(crate) fn key(value: &impl Serialize) -> Vec<u8> {
    let mut key = Vec::with_capacity(128);
    postcard::to_extend(value, &mut key).expect("plain data");
    key
}
