//! The keys of a sheet file. An error names its line, and the keys or values that are allowed there.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use recipe::{Encoding, Scaling, Test};
use serde::{Deserialize, Serialize};
use toml::Spanned;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub title: String,
    #[serde(default)]
    pub subtitle: String,
    pub recipe: Spanned<Choices>,
    #[serde(default)]
    pub variants: Variants,
    pub exercise: Vec<Spanned<Exercise>>,
}

/// `[recipe]`, or an exercise's `with`. A key that is absent stays as it was.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choices {
    pub data: Option<PathBuf>,
    pub test_data: Option<PathBuf>,
    pub target: Option<String>,
    #[serde(default)]
    pub features: Vec<String>,
    #[serde(default)]
    pub exclude: Vec<String>,
    #[serde(default)]
    pub categorical: Vec<String>,
    #[serde(default)]
    pub numeric: Vec<String>,
    #[serde(default)]
    pub free: Vec<Spanned<String>>,
    pub split: Option<Split>,
    pub encoding: Option<Encoding>,
    pub degree: Option<Count<1, 30>>,
    pub scaling: Option<Scaling>,
    pub scale_one_hot: Option<bool>,
    pub bias: Option<bool>,
    pub start: Option<Start>,
    pub loss: Option<Loss>,
    pub lambda: Option<NotNegative>,
    pub cross_validation: Option<Validation>,
    pub method: Option<Method>,
    pub stop: Option<Stop>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Split {
    pub kind: Option<SplitKind>,
    pub test_fraction: Option<Share>,
    pub seed: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SplitKind {
    ScikitLearn,
    Permutation,
    Sample,
    Mask,
    Unshuffled,
    None,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Start {
    Zeros,
    Ones,
    Uniform,
    Normal,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Loss {
    Sse,
    HalfSse,
    Mse,
    HalfMse,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Validation {
    pub lambdas: Vec<NotNegative>,
    pub folds: Option<Count<2, 100>>,
    pub seed: Option<u32>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Method {
    pub kind: Option<Kind>,
    pub step: Option<Positive>,
    pub delta: Option<Share>,
    pub shuffle: Option<bool>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Exact,
    Gd,
    Armijo,
    BoldDriver,
    Sgd,
    ToConvergence,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    pub max_iterations: Option<Count<1, 1_000_000>>,
    pub test: Option<Test>,
    pub epsilon: Option<NotNegative>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exercise {
    pub id: String,
    pub title: Option<String>,
    pub text: String,
    /// With none, it is marked by hand.
    #[serde(default)]
    pub asks: Vec<Ask>,
    /// How many of the weights and the predictions.
    pub first: Option<Count<1, 1_000_000>>,
    pub points: Option<NotNegative>,
    #[serde(default)]
    pub with: Choices,
    pub sweep: Option<Sweep>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    TrainRmse,
    TestRmse,
    TrainMse,
    TestMse,
    TrainLoss,
    TestLoss,
    Weights,
    Predictions,
    ExitIteration,
    LossCurve,
    CvMse,
    BestLambda,
}

/// The one setting that an exercise tries several values of.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sweep {
    Step(Vec<Positive>),
    Lambda(Vec<NotNegative>),
    Degree(Vec<Count<1, 30>>),
    MaxIterations(Vec<Count<1, 1_000_000>>),
    Epsilon(Vec<NotNegative>),
    TestFraction(Vec<Share>),
    Seed(Vec<u32>),
}

/// The lowest and the highest value of each constant that differs between students.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variants {
    pub rows: Option<Share>,
    pub seed: Option<[u32; 2]>,
    pub step: Option<[Positive; 2]>,
    pub lambda: Option<[NotNegative; 2]>,
    pub max_iterations: Option<[Count<1, 1_000_000>; 2]>,
}

macro_rules! checked_numbers {
    ($($name:ident: $range:expr, $expected:literal;)*) => {$(
        #[derive(Clone, Copy, Deserialize, Serialize)]
        #[serde(try_from = "f64")]
        pub struct $name(pub f64);

        impl TryFrom<f64> for $name {
            type Error = &'static str;

            fn try_from(value: f64) -> Result<Self, Self::Error> {
                $range.contains(&value).then_some(Self(value)).ok_or($expected)
            }
        }
    )*};
}

checked_numbers! {
    Positive: f64::MIN_POSITIVE..=f64::MAX, "expected a positive number";
    NotNegative: 0.0..=f64::MAX, "expected zero or a positive number";
    Share: f64::MIN_POSITIVE..1.0, "expected a number between 0 and 1";
}

#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(try_from = "i64")]
pub struct Count<const LEAST: i64, const MOST: i64>(pub usize);

impl<const LEAST: i64, const MOST: i64> TryFrom<i64> for Count<LEAST, MOST> {
    type Error = String;

    fn try_from(value: i64) -> Result<Self, String> {
        let count = (LEAST..=MOST).contains(&value).then_some(Self(value as usize));
        count.ok_or_else(|| format!("expected a whole number from {LEAST} to {MOST}"))
    }
}

/// A sheet file's text, to say where in it something is wrong.
pub struct Text<'a> {
    pub path: &'a Path,
    pub text: String,
}

impl Text<'_> {
    pub fn parse(&self) -> Result<File> {
        toml::from_str(&self.text)
            .map_err(|error| self.error(error.span().map_or(0, |span| span.start), error.message()))
    }

    pub fn error(&self, offset: usize, message: &str) -> anyhow::Error {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let message = message
            .replace("unknown field", "unknown key")
            .replace("missing field", "missing key")
            .replace("unknown variant", "unknown value");
        anyhow!("{}: line {}, column {column}: {message}", self.path.display(), before.matches('\n').count() + 1)
    }
}
