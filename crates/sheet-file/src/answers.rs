//! What an exercise asks for, read from its run.

use anyhow::Result;
use fitlab_core::regression::CrossValidation;
use grading::{Answer, Key, Node};
use recipe::{Engine, Lab, Measure, Penalty, Quantity, Reading, Recipe};

use crate::choices::Experiment;
use crate::file::Ask;

/// In the order of [`Ask`]. A hint also says in the hand-out what to give.
static KEYS: [Key; 12] = [
    Key::new("train_rmse", "the root mean squared error on the training rows").ask(),
    Key::new("test_rmse", "the root mean squared error on the test rows").ask(),
    Key::new("train_mse", "the mean squared error on the training rows").ask(),
    Key::new("test_mse", "the mean squared error on the test rows").ask(),
    Key::new("train_loss", "the final loss on the training rows, without any penalty").ask(),
    Key::new("test_loss", "the final loss on the test rows, without any penalty").ask(),
    Key::new("weights", "the weights of the columns as you train on them, as a list").ask().or_more().claim(),
    Key::new("predictions", "the predictions for the test rows, in order, as a list").ask().or_more(),
    Key::new("exit_iteration", "the number of steps taken").ask(),
    Key::new("loss_curve", "the loss after each step, or after some of them, as a list").ask(),
    Key::new("cv_mse", "the mean validation MSE for each λ, in order, as a list").ask(),
    Key::new("best_lambda", "the λ with the lowest mean validation MSE").ask(),
];
static FINAL_WEIGHTS: Key =
    Key::new("weights", "the final weights; without them, a random run cannot be verified").check().claim();
static VALUE: Key = Key::new("value", "");
static STOP: Key = Key::new("stop", "");

impl Ask {
    pub fn key(self) -> &'static Key {
        &KEYS[self as usize]
    }

    pub fn needs_test_rows(self) -> bool {
        matches!(self, Self::TestRmse | Self::TestMse | Self::TestLoss | Self::Predictions)
    }
}

pub struct Asked(pub Vec<(&'static Key, Node)>);

impl Answer for Asked {
    const IS_CHECKED: bool = true;

    fn into_node(self) -> Node {
        Node::Fields(self.0)
    }
}

/// One run of an exercise.
#[derive(Clone)]
pub struct Task {
    pub experiment: Experiment,
    pub asks: Vec<Ask>,
    /// How many weights and predictions.
    pub first: usize,
    /// That of the setting that is swept.
    pub value: Option<f64>,
}

impl Task {
    /// The recipe with its λ, and the errors that chose that.
    pub fn chosen(&self, lab: &Lab) -> Result<(Recipe, Option<CrossValidation>)> {
        let Experiment { recipe, validation } = &self.experiment;
        let errors =
            validation.as_ref().map(|it| lab.cross_validate(recipe, it.folds, it.seed, &it.lambdas)).transpose()?;
        let penalty = errors.as_ref().map_or(recipe.penalty, |errors| Penalty::ridge(errors.lambdas[errors.best()]));
        Ok((Recipe { penalty, ..recipe.clone() }, errors))
    }

    pub fn answer(&self, lab: &Lab) -> Result<Asked> {
        let (recipe, errors) = self.chosen(lab)?;
        let run = lab.run(&recipe)?;
        let error = |measure: Measure, side: Quantity| {
            anyhow::Ok(lab.run(&Recipe { reading: Reading::of(measure), ..recipe.clone() })?.curve(side).into_node())
        };
        let node = |ask: Ask| {
            anyhow::Ok(match ask {
                Ask::TrainRmse => error(Measure::Rmse, Quantity::TrainError)?,
                Ask::TestRmse => error(Measure::Rmse, Quantity::TestError)?,
                Ask::TrainMse => error(Measure::Mse, Quantity::TrainError)?,
                Ask::TestMse => error(Measure::Mse, Quantity::TestError)?,
                Ask::TrainLoss => error(Measure::Loss, Quantity::TrainError)?,
                Ask::TestLoss => error(Measure::Loss, Quantity::TestError)?,
                Ask::Weights => run.weights().first(self.first).into_node(),
                Ask::Predictions => run.predictions().into_iter().take(self.first).collect::<Vec<_>>().into_node(),
                Ask::ExitIteration => run.iterations().into_node(),
                Ask::LossCurve if lab.engine() == Engine::Checking => run.curve(Quantity::Loss).into_node(),
                Ask::LossCurve => run.curve(Quantity::Loss).values().into_node(),
                Ask::CvMse => errors.as_ref().map(CrossValidation::mean_mse).into_node(),
                Ask::BestLambda => recipe.penalty.lambda.into_node(),
            })
        };
        let mut fields = Vec::from_iter(self.value.map(|value| (&VALUE, value.into_node())));
        for &ask in &self.asks {
            fields.push((ask.key(), node(ask)?));
        }
        if recipe.has_own_draws() && !self.asks.contains(&Ask::Weights) {
            fields.push((&FINAL_WEIGHTS, run.weights().into_node()));
        }
        fields.extend((!recipe.method.ends_at_minimum()).then(|| (&STOP, run.stop().into_node())));
        Ok(Asked(fields))
    }
}
