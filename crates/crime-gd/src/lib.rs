//! Predicting crime rates by gradient descent. The words are in `report.md.j2`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use assignment::{Exercise, Page, Plan, Sheet, Sources, Target, facts, page, plots};
use cli::parse;
use fitlab_core::optimizers::{Point, Stop};
use grading::{Answer, Open, Rules};
use recipe::{Curve, Lab, Loss, Method, Quantity, Recipe, Run, Split, Step, Stopping, Table, Test, Weights};
use report::{Colour, Scale, Series};

/// How many weights and predictions the sheet asks for.
const SHOWN: usize = 10;
/// By then the weights have left zero, where half of the arithmetic would vanish.
const DEMO_ITERATION: usize = 100;

pub fn main() -> std::process::ExitCode {
    assignment::run::<Settings>()
}

#[derive(clap::Args, Clone, serde::Serialize)]
struct Settings {
    /// The learning rate η
    #[arg(long, default_value = "1e-5", value_parser = parse::positive)]
    eta: f64,
    /// The most iterations
    #[arg(long, default_value_t = 10_000, value_parser = parse::steps())]
    max_iter: usize,
    /// Stop when no weight moves by this much or more
    #[arg(long, default_value = "1e-5", value_parser = parse::non_negative)]
    epsilon: f64,
    /// The iteration that `demo` works through [default: 100, or the last]
    #[arg(long, value_parser = parse::steps())]
    iteration: Option<usize>,
    /// The test rows [default: the course's, or 20% of --data]
    #[arg(long, value_name = "FILE")]
    test_data: Option<PathBuf>,
    /// Splits --data as scikit-learn's random_state does, where there is no --test-data
    #[arg(long, default_value_t = 42)]
    seed: u32,
}

impl Sheet for Settings {
    const NAME: &str = "crime-gd";
    const SCRIPT: &str = include_str!("report.md.j2");

    fn rules() -> Rules {
        Rules { named: vec!["mean_gradient", "double_gradient"], ..Rules::default() }
    }

    fn load(&self, sources: &mut Sources, _: &[String]) -> Result<Vec<Table>> {
        let mut readers = sources.readers(&["crime/crime-train.csv", "crime/crime-test.csv"])?;
        readers.extend(self.test_data.as_deref().map(|path| sources.open(path)).transpose()?);
        let train = sources.load(&readers[0], Target::NamedOrFirst("ViolentCrimesPerPop"))?;
        let test = readers[1..].last().map(|reader| sources.load_like(reader, &train)).transpose()?;
        Ok(vec![test.into_iter().fold(Table::new("crime", train), |table, test| table.with_test_rows(test.rows))])
    }

    fn exercises(&self, tables: &[Table], _: Open) -> Result<Vec<Exercise>> {
        let has_test_file = tables.iter().any(|table| table.given_test_rows > 0);
        // Descend on E(w) = ½‖Xw − t‖² from w = 0 until no weight moves by ε.
        let mut plan = Plan::new(Recipe {
            split: if has_test_file { Split::Given } else { Split::new(0.2, self.seed) },
            loss: Loss::HALF_SSE,
            method: Method::Descent(Step::Fixed(self.eta)),
            stop: Stopping::when(Test::MaxWeightChange, self.epsilon, self.max_iter),
            ..Recipe::on(0)
        });
        let iteration = self.iteration;
        plan.add("1.a").answer(exit).explain(descent);
        plan.add("1.b").answer(errors).explain(descent).explain(baseline);
        plan.add("1.c").answer(weights).explain(descent);
        plan.add("1.d").answer(predictions).explain(descent);
        plan.add("1.e").answer(closed_form).explain(descent).explain(comparison);
        plan.add("1.f").answer(error_curve).explain(descent).explain(error_figure);
        plan.add("demo").answer(move |recipe, lab| demo(&lab.run(recipe)?, iteration)).explain(descent);
        plan.finish()
    }
}

#[derive(Answer)]
struct Exit {
    /// a whole number
    #[answer(ask)]
    exit_iteration: usize,
    stop: Stop,
    stability_limit: Option<f64>,
}

fn exit(recipe: &Recipe, lab: &Lab) -> Result<Exit> {
    let run = lab.run(recipe)?;
    let stability_limit = lab.shown(|| run.spectrum())?.map(|spectrum| spectrum.stability_limit());
    Ok(Exit { exit_iteration: run.iterations(), stop: run.stop(), stability_limit })
}

#[derive(Answer)]
struct Errors {
    /// on the training rows
    #[answer(ask)]
    train_mse: f64,
    /// on the test rows
    #[answer(ask)]
    test_mse: f64,
    stop: Stop,
}

fn errors(recipe: &Recipe, lab: &Lab) -> Result<Errors> {
    let run = lab.run(recipe)?;
    Ok(Errors { train_mse: run.train_error(), test_mse: run.test_error(), stop: run.stop() })
}

#[derive(Answer)]
struct FirstWeights {
    /// the first 10, as a list
    #[answer(ask, or_more)]
    weights: Weights,
    stop: Stop,
}

fn weights(recipe: &Recipe, lab: &Lab) -> Result<FirstWeights> {
    let run = lab.run(recipe)?;
    Ok(FirstWeights { weights: run.weights().first(SHOWN), stop: run.stop() })
}

#[derive(Answer)]
struct FirstPredictions {
    /// for the first 10 test rows, as a list
    #[answer(ask, or_more)]
    predictions: Vec<f64>,
    stop: Stop,
}

fn predictions(recipe: &Recipe, lab: &Lab) -> Result<FirstPredictions> {
    let run = lab.run(recipe)?;
    Ok(FirstPredictions { predictions: first(run.predictions()), stop: run.stop() })
}

#[derive(Answer)]
struct ClosedForm {
    #[answer(check)]
    train_mse: f64,
    #[answer(check)]
    test_mse: f64,
    #[answer(check, or_more)]
    weights: Weights,
    #[answer(check, or_more)]
    predictions: Vec<f64>,
}

fn closed_form(recipe: &Recipe, lab: &Lab) -> Result<ClosedForm> {
    let run = lab.run(&recipe.exact())?;
    let train_mse = run.train_error();
    let test_mse = run.test_error();
    Ok(ClosedForm { train_mse, test_mse, weights: run.weights().first(SHOWN), predictions: first(run.predictions()) })
}

#[derive(Answer)]
struct ErrorCurve {
    first_error: Option<f64>,
    last_error: f64,
    #[answer(check, unlisted)]
    error: Curve,
}

fn error_curve(recipe: &Recipe, lab: &Lab) -> Result<ErrorCurve> {
    let error = lab.run(recipe)?.curve(Quantity::Loss);
    Ok(ErrorCurve { first_error: lab.shown(|| anyhow::Ok(error.values()[0]))?, last_error: error.last(), error })
}

#[derive(Answer)]
struct Demo {
    iteration: usize,
    previous_weights: Vec<f64>,
    previous_error: f64,
    gradient: Vec<f64>,
    weights: Vec<f64>,
    error: f64,
    largest_change: f64,
    moved_most: usize,
}

fn demo(run: &Run, wanted: Option<usize>) -> Result<Option<Demo>> {
    let last = run.outcome().steps;
    let iteration = wanted.unwrap_or(DEMO_ITERATION.min(last).max(1));
    if iteration > last && last > 0 && run.stop() != Stop::Diverged {
        bail!("there is no iteration {iteration}: the run exits at iteration {last}");
    }
    Ok(run.iteration(iteration)?.map(|[before, after]: [Point; 2]| {
        let changes = (&after.x - &before.x).abs().into_iter().enumerate();
        let (moved_most, largest_change) = changes.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        Demo {
            iteration,
            previous_weights: first(before.x),
            previous_error: before.value,
            gradient: first(before.gradient),
            weights: first(after.x),
            error: after.value,
            largest_change,
            moved_most,
        }
    }))
}

fn first(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    values.into_iter().take(SHOWN).collect()
}

fn descent(recipe: &Recipe, lab: &Lab) -> Result<Page> {
    Ok(page! { run => facts(&lab.run(recipe)?) })
}

/// The test MSE of always predicting the training mean.
fn baseline(recipe: &Recipe, lab: &Lab) -> Result<Page> {
    let rows = lab.prepare(recipe)?;
    Ok(page! { baseline => (rows.raw(rows.test_rows()).y - rows.summary.target_mean()).pow2().mean() })
}

fn comparison(recipe: &Recipe, lab: &Lab) -> Result<Page> {
    Ok(page! { exact => facts(&lab.run(&recipe.exact())?), predictions => predictions(recipe, lab)?.predictions })
}

fn error_figure(recipe: &Recipe, lab: &Lab) -> Result<Page> {
    let run = lab.run(recipe)?;
    let minimum = lab.run(&recipe.exact())?.outcome().end.value;
    let excess: Vec<f64> = run.history().loss.iter().map(|error| error - minimum).collect();
    let whole = plots::against("iteration", "training error E").with([
        plots::curve("gradient descent", Colour::Blue, &run, Quantity::Loss, 0),
        Series::level("minimum E* (closed form)", Colour::Red, minimum),
    ]);
    let above = plots::against("iteration", "E − E*").scales(Scale::Linear, Scale::Log);
    Ok(page! { minimum }
        .figure("error", [whole, above.with([Series::steps("gradient descent", Colour::Blue, 0, &excess)])]))
}
