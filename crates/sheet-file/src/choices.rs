//! From the keys of a file to recipes.

use cli::parse;
use recipe::{Loss, Method, Penalty, Recipe, Scaling, Split, Splitter, Start, Step, Stopping, Test};
use serde::{Deserialize, Serialize};

use crate::file::{self, Choices, Count, Kind, NotNegative, Positive, Share, SplitKind, Sweep};

const SEED: u32 = 42;

/// The numbers of `[recipe]` that a flag, a student, a sweep or a variant can change.
#[derive(clap::Args, Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    /// The share of rows held out for testing
    #[arg(long, value_parser = parse::fraction)]
    pub test_fraction: Option<f64>,
    /// The seed of the split
    #[arg(long)]
    pub seed: Option<u32>,
    /// The highest power of each numeric column
    #[arg(long, value_parser = parse::count(1, 30))]
    pub degree: Option<usize>,
    /// The ridge penalty λ
    #[arg(long, value_parser = parse::non_negative)]
    pub lambda: Option<f64>,
    /// The step length
    #[arg(long, value_parser = parse::positive)]
    pub step: Option<f64>,
    /// The most iterations or epochs
    #[arg(long, value_parser = parse::steps())]
    pub max_iterations: Option<usize>,
    /// The ε of the stopping test
    #[arg(long, value_parser = parse::non_negative)]
    pub epsilon: Option<f64>,
}

impl Settings {
    pub fn of(choices: &Choices) -> Self {
        let stop = choices.stop.unwrap_or_default();
        Self {
            test_fraction: choices.split.and_then(|split| Some(split.test_fraction?.0)),
            seed: choices.split.and_then(|split| split.seed),
            degree: choices.degree.map(|degree| degree.0),
            lambda: choices.lambda.map(|lambda| lambda.0),
            step: choices.method.and_then(|method| Some(method.step?.0)),
            max_iterations: stop.max_iterations.map(|count| count.0),
            epsilon: stop.epsilon.map(|epsilon| epsilon.0),
        }
    }

    pub fn as_choices(&self) -> Choices {
        let split = file::Split { kind: None, test_fraction: self.test_fraction.map(Share), seed: self.seed };
        let stop = file::Stop {
            max_iterations: self.max_iterations.map(Count),
            test: None,
            epsilon: self.epsilon.map(NotNegative),
        };
        Choices {
            split: (self.test_fraction.is_some() || self.seed.is_some()).then_some(split),
            degree: self.degree.map(Count),
            lambda: self.lambda.map(NotNegative),
            method: self.step.map(|step| file::Method { step: Some(Positive(step)), ..file::Method::default() }),
            stop: Some(stop),
            ..Choices::default()
        }
    }
}

impl Sweep {
    /// The name of the setting, and each of its values with the settings that it stands for.
    pub fn points(&self) -> (&'static str, Vec<(f64, Settings)>) {
        fn each<T: Copy>(values: &[T], point: impl Fn(T, &mut Settings) -> f64) -> Vec<(f64, Settings)> {
            let set = |&value: &T| {
                let mut settings = Settings::default();
                (point(value, &mut settings), settings)
            };
            values.iter().map(set).collect()
        }
        match self {
            Self::Step(all) => ("step", each(all, |it, s| *s.step.insert(it.0))),
            Self::Lambda(all) => ("lambda", each(all, |it, s| *s.lambda.insert(it.0))),
            Self::Degree(all) => ("degree", each(all, |it, s| *s.degree.insert(it.0) as f64)),
            Self::MaxIterations(all) => ("max_iterations", each(all, |it, s| *s.max_iterations.insert(it.0) as f64)),
            Self::Epsilon(all) => ("epsilon", each(all, |it, s| *s.epsilon.insert(it.0))),
            Self::TestFraction(all) => ("test_fraction", each(all, |it, s| *s.test_fraction.insert(it.0))),
            Self::Seed(all) => ("seed", each(all, |it, s| f64::from(*s.seed.insert(it)))),
        }
    }
}

/// A recipe, whose λ may yet have to be chosen.
#[derive(Clone)]
pub struct Experiment {
    pub recipe: Recipe,
    pub validation: Option<Validation>,
}

#[derive(Clone)]
pub struct Validation {
    pub lambdas: Vec<f64>,
    pub folds: usize,
    pub seed: u32,
}

impl Experiment {
    /// Each of `layers` overrides those before it, key by key.
    pub fn of(layers: &[&Choices], has_test_file: bool) -> Self {
        fn last<T>(layers: &[&Choices], key: impl Fn(&Choices) -> Option<T>) -> Option<T> {
            layers.iter().rev().find_map(|layer| key(layer))
        }
        let seed = last(layers, |it| it.split?.seed).unwrap_or(SEED);
        let test_fraction = last(layers, |it| it.split?.test_fraction).map_or(0.2, |share| share.0);
        let share = |by: Splitter| Split::Share { by, test_fraction, seed };
        let split = match last(layers, |it| it.split?.kind) {
            _ if has_test_file => Split::Given,
            None if last(layers, |it| it.split).is_none() => Split::None,
            Some(SplitKind::None) => Split::None,
            None | Some(SplitKind::ScikitLearn) => share(Splitter::ScikitLearn),
            Some(SplitKind::Permutation) => share(Splitter::Permutation),
            Some(SplitKind::Sample) => share(Splitter::Sample),
            Some(SplitKind::Mask) => share(Splitter::Mask),
            Some(SplitKind::Unshuffled) => share(Splitter::InOrder),
        };
        let loss = match last(layers, |it| it.loss) {
            None | Some(file::Loss::Sse) => Loss::SSE,
            Some(file::Loss::HalfSse) => Loss::HALF_SSE,
            Some(file::Loss::Mse) => Loss::MSE,
            Some(file::Loss::HalfMse) => Loss::HALF_MSE,
        };
        let given_step = last(layers, |it| it.method?.step).map(|step| step.0);
        let step = Step::or_round(given_step, loss);
        let method = match last(layers, |it| it.method?.kind).unwrap_or(if given_step.is_some() {
            Kind::Gd
        } else {
            Kind::Exact
        }) {
            Kind::Exact => Method::Exact,
            Kind::ToConvergence => Method::ToConvergence,
            Kind::Gd => Method::Descent(step),
            Kind::Armijo => Method::armijo(last(layers, |it| it.method?.delta).map_or(0.5, |delta| delta.0)),
            Kind::BoldDriver => Method::BOLD_DRIVER,
            Kind::Sgd => {
                Method::Sgd { step, shuffle: last(layers, |it| it.method?.shuffle).unwrap_or(false).then_some(seed) }
            }
        };
        let epsilon = last(layers, |it| it.stop?.epsilon).map(|epsilon| epsilon.0);
        let test =
            last(layers, |it| it.stop?.test).unwrap_or(if epsilon.is_some() { Test::LossChange } else { Test::Never });
        let max_iterations = last(layers, |it| it.stop?.max_iterations).map_or(1000, |count| count.0);
        let default = Recipe::on(0);
        let recipe = Recipe {
            split,
            loss,
            method,
            degree: last(layers, |it| it.degree).map_or(1, |degree| degree.0),
            encoding: last(layers, |it| it.encoding).unwrap_or(default.encoding),
            scaling: last(layers, |it| it.scaling).unwrap_or(Scaling::Unscaled),
            scales_one_hot: last(layers, |it| it.scale_one_hot).unwrap_or(false),
            bias: if last(layers, |it| it.bias) == Some(false) { recipe::Bias::None } else { default.bias },
            start: match last(layers, |it| it.start) {
                None | Some(file::Start::Zeros) => Start::Zeros,
                Some(file::Start::Ones) => Start::Ones,
                Some(file::Start::Uniform) => Start::Uniform { seed },
                Some(file::Start::Normal) => Start::Normal { seed },
            },
            penalty: Penalty::ridge(last(layers, |it| it.lambda).map_or(0.0, |lambda| lambda.0)),
            stop: Stopping::when(test, epsilon.unwrap_or(1e-6), max_iterations),
            ..default
        };
        // Whichever comes later decides: a λ, or the search for one.
        let validation = last(layers, |it| it.cross_validation.clone().map(Some).or(it.lambda.map(|_| None))).flatten();
        let validation = validation.map(|it| Validation {
            lambdas: it.lambdas.iter().map(|lambda| lambda.0).collect(),
            folds: it.folds.map_or(5, |folds| folds.0),
            seed: it.seed.unwrap_or(seed),
        });
        Self { recipe, validation }
    }
}
