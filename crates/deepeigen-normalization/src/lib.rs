//! Fitting a cubic with and without normalization. The words are in `report.md.j2`.

mod hand_in;
mod inspect;
mod pages;

use anyhow::{Result, ensure};
use assignment::{Exercise, Plan, Sheet, Sources, Target};
use cli::parse;
use fitlab_core::Vector;
use fitlab_core::optimizers::Stop;
use fitlab_core::preprocessing::{Column, Frame};
use grading::{Answer, File, Free, Inspection, Open, Rules};
use recipe::{Curve, Lab, Loss, Method, Quantity, Recipe, Run, Scaling, Step, Stopping, Table, Weights};

pub fn main() -> std::process::ExitCode {
    assignment::run::<Settings>()
}

#[derive(clap::Args, Clone, serde::Serialize)]
struct Settings {
    /// The steps of full-batch descent
    #[arg(long, default_value_t = 1000, value_parser = parse::steps())]
    epochs: usize,
    /// The learning rate on raw features [default: the round step]
    #[arg(long, value_parser = parse::positive)]
    raw_rate: Option<f64>,
    /// The learning rate on normalized features [default: the round step]
    #[arg(long, value_parser = parse::positive)]
    normalized_rate: Option<f64>,
    /// The new points x to predict at
    #[arg(long, value_name = "X", default_value = "-7.5,0,2.5,12", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true, value_parser = parse::finite)]
    predict: Vec<f64>,
    /// The name in the zip and its files
    #[arg(long, default_value = "student", value_parser = hand_in::username)]
    username: String,
    /// Accepted as by the other assignments; nothing here is random
    #[arg(long, default_value_t = 42)]
    seed: u32,
}

impl Settings {
    /// Descend on ½‖Φw − y‖² with φ(x) = [1, x, x², x³], for all epochs.
    fn descent(&self, scaling: Scaling, rate: Option<f64>) -> Recipe {
        let method = Method::Descent(Step::or_round(rate, Loss::HALF_SSE));
        Recipe { degree: 3, scaling, loss: Loss::HALF_SSE, method, stop: Stopping::after(self.epochs), ..Recipe::on(0) }
    }

    fn raw(&self) -> Recipe {
        self.descent(Scaling::Unscaled, self.raw_rate)
    }

    fn normalized(&self) -> Recipe {
        self.descent(Scaling::Standard, self.normalized_rate)
    }
}

/// The table's one feature.
fn feature<'a>(lab: &Lab<'a>) -> &'a Column {
    &lab.tables()[0].rows.features.columns()[0]
}

fn predict(run: &Run, lab: &Lab, x: &[f64]) -> Result<Vec<f64>> {
    Ok(run.predict(&Frame::new(x.len(), vec![Column::numbers(&feature(lab).name, x.to_vec())]))?)
}

impl Sheet for Settings {
    const NAME: &str = "deepeigen-normalization";
    const SCRIPT: &str = include_str!("report.md.j2");

    fn rules() -> Rules {
        const RATE: &[&str] = &["lr", "rate", "eta", "alpha", "step"];
        Rules {
            free: vec!["ones_start", "mean_loss", "unhalved_loss", "sample_std", "per_sample"],
            named: vec!["own_mean"],
            settings: vec![
                Free::new("raw_rate").spelt(RATE),
                Free::new("normalized_rate").spelt(RATE),
                Free::new("epochs").within(1.0, 1000.0).spelt(&["epoch", "iter"]),
                Free::new("predict").list(1, 100),
                Free::START,
            ],
            handed_in_as_files: Some("2"),
        }
    }

    fn load(&self, sources: &mut Sources, _: &[String]) -> Result<Vec<Table>> {
        let mut reader = sources.readers(&["deepeigen/data_regress.txt"])?.remove(0);
        reader.name_columns(&["x", "y"]);
        let table = Table::new("points", sources.load(&reader, Target::NamedOrLast("y"))?);
        let is_one_number = table.rows.features.columns().len() == 1 && !table.has_words();
        ensure!(
            is_one_number,
            "{}: a cubic needs one numeric column besides the target; choose it with --features NAME",
            reader.name()
        );
        Ok(vec![table])
    }

    fn exercises(&self, _: &[Table], _: Open) -> Result<Vec<Exercise>> {
        let mut plan = Plan::new(self.clone());
        plan.add("1.1").answer(optimum).explain(pages::features);
        plan.add("1.2").answer(on_raw).explain(pages::raw);
        plan.add("1.3").answer(on_normalized).explain(pages::normalized);
        plan.add("2").answer(|s, _| Ok(hand_in::Names::of(&s.username).listing())).explain(pages::hand_in);
        plan.finish()
    }

    fn inspect(&self, lab: &Lab, files: &[File]) -> Result<Option<Inspection>> {
        inspect::inspect([self.raw(), self.normalized()], lab, files)
    }
}

#[derive(Answer)]
struct Optimum {
    #[answer(check)]
    optimal_weights: Weights,
    #[answer(check)]
    optimal_mse: f64,
}

fn optimum(settings: &Settings, lab: &Lab) -> Result<Optimum> {
    let run = lab.run(&settings.raw().exact())?;
    Ok(Optimum { optimal_weights: run.weights(), optimal_mse: run.train_error() })
}

#[derive(Answer)]
struct Raw {
    #[answer(states = "raw_rate")]
    learning_rate: Option<f64>,
    stability_limit: f64,
    /// of 1, x, x² and x³, after the last epoch
    #[answer(either)]
    weights: Weights,
    #[answer(either, unlisted)]
    loss: Curve,
    #[answer(check)]
    mse: Curve,
    epochs: usize,
    stop: Stop,
    condition_number: f64,
}

fn on_raw(settings: &Settings, lab: &Lab) -> Result<Raw> {
    let run = lab.run(&settings.raw())?;
    Ok(Raw {
        learning_rate: run.rate(),
        stability_limit: run.spectrum()?.stability_limit(),
        weights: run.weights(),
        loss: run.curve(Quantity::Loss),
        mse: run.curve(Quantity::TrainError),
        epochs: run.iterations(),
        stop: run.stop(),
        condition_number: run.spectrum()?.condition_number(),
    })
}

#[derive(Answer)]
struct Normalized {
    #[answer(states = "normalized_rate")]
    learning_rate: Option<f64>,
    stability_limit: f64,
    /// of the normalized columns, after the last epoch
    #[answer(either)]
    weights: Weights,
    #[answer(either, unlisted)]
    loss: Curve,
    #[answer(check)]
    mse: Curve,
    epochs: usize,
    stop: Stop,
    condition_number: f64,
    #[answer(check)]
    mean: Vector,
    #[answer(check)]
    std: Vector,
    raw_weights: Vector,
    #[answer(check)]
    predictions: Vec<f64>,
}

fn on_normalized(settings: &Settings, lab: &Lab) -> Result<Normalized> {
    let run = lab.run(&settings.normalized())?;
    Ok(Normalized {
        learning_rate: run.rate(),
        stability_limit: run.spectrum()?.stability_limit(),
        weights: run.weights(),
        loss: run.curve(Quantity::Loss),
        mse: run.curve(Quantity::TrainError),
        epochs: run.iterations(),
        stop: run.stop(),
        condition_number: run.spectrum()?.condition_number(),
        mean: run.prepared().scaler.mean.clone(),
        std: run.prepared().scaler.std.clone(),
        raw_weights: run.raw_weights(),
        predictions: predict(&run, lab, &settings.predict)?,
    })
}
