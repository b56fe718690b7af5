//! A run as a template sees it. Each fact is computed when the text asks for it.

use std::sync::Arc;

use fitlab_core::optimizers::Stop;
use minijinja::Value;
use minijinja::value::{Object, Serde};
use recipe::{Quantity, Run};

struct Facts(Run);

/// The facts of `run`, under the names below.
pub fn facts(run: &Run) -> Value {
    Value::from_object(Facts(run.clone()))
}

impl Object for Facts {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let run = &self.0;
        let prepared = run.prepared();
        let spectrum = || run.spectrum().ok();
        let steps_to_shrink = |factor: f64| Some(spectrum()?.steps_to_shrink(run.rate()?, factor));
        Some(match key.as_str()? {
            "names" => ["bias".to_owned()].into_iter().chain(prepared.encoder().names()).collect::<Vec<_>>().into(),
            "train_rows" => prepared.train_rows().len().into(),
            "test_rows" => prepared.test_rows().len().into(),
            "mean" => prepared.scaler.mean.to_vec().into(),
            "std" => prepared.scaler.std.to_vec().into(),

            "stop" => Serde(run.stop()).into(),
            "end" => run.stop().to_string().into(),
            "diverged" => (run.stop() == Stop::Diverged).into(),
            "ending" => run.outcome().ending("iteration").into(),
            "ending_in_epochs" => run.outcome().ending("epoch").into(),
            "steps" => run.outcome().steps.into(),
            "trials" => run.trials().into(),
            "rate" => run.rate().into(),

            "weights" => run.end().to_vec().into(),
            "raw_weights" => run.raw_weights().to_vec().into(),
            "loss" => run.outcome().end.value.into(),
            "train_error" => run.train_error().into(),
            "test_error" => run.test_error().into(),

            "losses" => run.history().loss.clone().into(),
            "train_curve" => run.curve(Quantity::TrainError).values().into(),
            "test_curve" => run.curve(Quantity::TestError).values().into(),
            "changes" => run.history().changes.clone().into(),
            "step_lengths" => run.history().step_lengths.clone().into(),

            "limit" => spectrum()?.stability_limit().into(),
            "condition" => spectrum()?.condition_number().into(),
            "largest" => spectrum()?.largest.into(),
            "smallest" => spectrum()?.smallest.into(),
            "flat_directions" => spectrum()?.flat_directions.into(),
            "tenfold" => steps_to_shrink(10.0).into(),
            "thousandfold" => steps_to_shrink(1000.0).into(),
            _ => return None,
        })
    }
}

impl std::fmt::Debug for Facts {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.recipe.fmt(f)
    }
}
