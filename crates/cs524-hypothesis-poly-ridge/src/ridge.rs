//! Problem 3: ridge regression, with λ chosen by cross-validation.

use std::collections::HashSet;

use anyhow::Result;
use assignment::plots::{over_lambdas, validation_plot};
use assignment::{Exercise, Page, Plan, facts, page};
use fitlab_core::Vector;
use fitlab_core::optimizers::Stop;
use fitlab_core::preprocessing::k_fold;
use fitlab_core::regression::CrossValidation;
use grading::{Answer, OneOf};
use recipe::{Lab, Method, Recipe, Run, Scaling, Split};
use report::{Colour, Plot, Scale, Series, lowest};

use crate::Settings;

const MSE: &str = "MSE (target’s unit, squared)";

pub fn exercises(settings: &Settings) -> Result<Vec<Exercise>> {
    let mut plan = Plan::new(settings.clone());
    plan.add("3.1").worth(10.0).answer(standardized).explain(columns);
    plan.add("3.2").worth(10.0).answer(partition).explain(duplicates);
    plan.add("3.3").worth(10.0).answer(descents).explain(conditioning);
    plan.add("3.4").worth(10.0).answer(validation).explain(validation_figure);
    plan.add("3.5").worth(10.0).answer(trade_off).explain(trade_off_figure);
    plan.finish()
}

/// Gradient descent on SSE + λ‖w‖² until it converges, with every column standardized.
fn recipe(settings: &Settings) -> Recipe {
    let split = Split::new(settings.test_fraction, settings.seed);
    Recipe { split, scaling: Scaling::Standard, scales_one_hot: true, method: Method::ToConvergence, ..Recipe::on(0) }
}

fn cross_validate(settings: &Settings, lab: &Lab) -> Result<CrossValidation> {
    Ok(lab.cross_validate(&recipe(settings), settings.folds, settings.seed, &settings.lambdas)?)
}

/// The runs at the first, the middle and the last λ.
fn some_runs(settings: &Settings, lab: &Lab, recipe: &Recipe) -> Result<Vec<Run>> {
    let count = settings.lambdas.len();
    let mut lambdas = [0, count / 2, count - 1].map(|i| settings.lambdas[i]).to_vec();
    lambdas.dedup();
    Ok(lab.path(recipe, &lambdas)?)
}

#[derive(Answer)]
struct Standardized {
    features: Vec<String>,
    mean: Vector,
    variance: Vector,
}

fn standardized(settings: &Settings, lab: &Lab) -> Result<Standardized> {
    let rows = lab.prepare(&recipe(settings))?;
    // Measured on the transformed rows, to twelve decimals: beyond that is rounding.
    let after = fitlab_core::Summary::of(rows.train())?;
    let rounded = |values: Vector| values.mapv(|value| (value * 1e12).round() / 1e12 + 0.0);
    Ok(Standardized {
        features: rows.encoder().names(),
        mean: rounded(after.means()),
        variance: rounded(after.variances()),
    })
}

#[derive(Answer)]
struct Partition {
    #[answer(check)]
    train_rows: usize,
    #[answer(check)]
    test_rows: usize,
    #[answer(check, any_order)]
    fold_sizes: Vec<usize>,
}

fn partition(settings: &Settings, lab: &Lab) -> Result<Partition> {
    let rows = lab.prepare(&recipe(settings))?;
    let train_rows = rows.train_rows().len();
    let fold_sizes = k_fold(train_rows, settings.folds, None)?.iter().map(Vec::len).collect();
    Ok(Partition { train_rows, test_rows: rows.test_rows().len(), fold_sizes })
}

#[derive(Answer)]
struct Descents {
    fits: Vec<Descent>,
}

#[derive(Answer)]
struct Descent {
    lambda: f64,
    weights: Vector,
    iterations: usize,
    stop: Stop,
    /// ‖w − w*‖ / ‖w*‖ for the closed form w*, to two digits.
    distance: f64,
}

fn descents(settings: &Settings, lab: &Lab) -> Result<Descents> {
    let norm = |w: &Vector| w.dot(w).sqrt();
    let descent = |(run, exact): (Run, Run)| {
        let distance = format!("{:.1e}", norm(&(run.end() - exact.end())) / norm(exact.end())).parse()?;
        Ok(Descent {
            lambda: run.recipe.penalty.lambda,
            weights: run.end().clone(),
            iterations: run.iterations(),
            stop: run.stop(),
            distance,
        })
    };
    let pairs = some_runs(settings, lab, &recipe(settings))?.into_iter().zip(some_runs(
        settings,
        lab,
        &recipe(settings).exact(),
    )?);
    Ok(Descents { fits: pairs.map(descent).collect::<Result<_>>()? })
}

#[derive(Answer)]
struct Validation {
    #[answer(states = "lambdas")]
    lambdas: Vec<f64>,
    /// the mean over the folds, for each λ in order
    #[answer(either, by_lambda)]
    mean_mse: Vector,
    #[answer(either, by_lambda)]
    fold_mse: Vec<Vector>,
    /// the λ that you choose
    #[answer(ask)]
    best_lambda: OneOf<f64>,
    one_standard_error_lambda: f64,
}

fn validation(settings: &Settings, lab: &Lab) -> Result<Validation> {
    let errors = cross_validate(settings, lab)?;
    let [best, simplest] = [errors.best(), errors.one_standard_error()].map(|i| errors.lambdas[i]);
    Ok(Validation {
        mean_mse: errors.mean_mse(),
        fold_mse: errors.fold_mse.outer_iter().map(|fold| fold.to_owned()).collect(),
        best_lambda: OneOf(vec![best, simplest]),
        one_standard_error_lambda: simplest,
        lambdas: errors.lambdas,
    })
}

#[derive(Answer)]
struct TradeOff {
    lambdas: Vec<f64>,
    #[answer(check, by_lambda)]
    train_mse: Vec<f64>,
    /// for each λ in order
    #[answer(ask, by_lambda)]
    test_mse: Vec<f64>,
    variance: Option<Vec<f64>>,
    /// the λ with the lowest test error
    #[answer(ask)]
    best_lambda: f64,
}

fn trade_off(settings: &Settings, lab: &Lab) -> Result<TradeOff> {
    let Settings { lambdas, bootstraps, seed, .. } = settings;
    let runs = lab.path(&recipe(settings), lambdas)?;
    let test_mse: Vec<f64> = runs.iter().map(Run::test_error).collect();
    Ok(TradeOff {
        lambdas: lambdas.clone(),
        train_mse: runs.iter().map(Run::train_error).collect(),
        variance: lab.shown(|| lab.variances(&recipe(settings), *bootstraps, *seed, lambdas))?,
        best_lambda: lambdas[lowest(&test_mse)],
        test_mse,
    })
}

fn columns(settings: &Settings, lab: &Lab) -> Result<Page> {
    let scaler = &lab.prepare(&recipe(settings))?.scaler;
    Ok(page! { mean => scaler.mean.to_vec(), std => scaler.std.to_vec() })
}

/// How many rows repeat an earlier one, and how many test rows have a twin among the training rows.
fn duplicates(settings: &Settings, lab: &Lab) -> Result<Page> {
    let rows = lab.prepare(&recipe(settings))?;
    let text = |row: &usize| format!("{:?}", rows.raw(&[*row]));
    let train: HashSet<String> = rows.train_rows().iter().map(text).collect();
    let test: Vec<String> = rows.test_rows().iter().map(text).collect();
    let repeated = lab.tables()[0].rows.rows() - train.iter().chain(&test).collect::<HashSet<_>>().len();
    Ok(page! { repeated, leaked => test.iter().filter(|row| train.contains(*row)).count() })
}

fn conditioning(settings: &Settings, lab: &Lab) -> Result<Page> {
    Ok(page! { runs => Vec::from_iter(some_runs(settings, lab, &recipe(settings))?.iter().map(facts)) })
}

fn lambda_plot(y_label: &str) -> Plot {
    Plot::new("λ", y_label).scales(Scale::Log, Scale::Auto)
}

fn validation_figure(settings: &Settings, lab: &Lab) -> Result<Page> {
    let errors = cross_validate(settings, lab)?;
    let lambdas = &errors.lambdas;
    let mean = errors.mean_mse();
    let best = errors.best();
    let simplest = errors.one_standard_error();
    let is_near = |&(lambda, error): &(f64, f64)| lambda <= 4.0 * lambdas[best] || error <= 1.001 * mean[best];
    let near: (Vec<f64>, Vec<f64>) = lambdas.iter().copied().zip(mean.clone()).filter(is_near).unzip();
    let all =
        validation_plot(&errors, MSE).with([Series::mark("one standard error", Colour::Green, lambdas[simplest])]);
    let close_up = [
        over_lambdas(&near.0, "mean", Colour::Blue, near.1).dotted(),
        Series::mark("lowest mean", Colour::Red, lambdas[best]),
    ];
    let panels = [all.titled("all folds"), lambda_plot(MSE).titled("the mean near its minimum").with(close_up)];
    Ok(page! { best, simplest, error => errors.standard_error() }.figure("cross-validation", panels))
}

fn trade_off_figure(settings: &Settings, lab: &Lab) -> Result<Page> {
    let TradeOff { lambdas, train_mse, test_mse, variance, best_lambda } = trade_off(settings, lab)?;
    let validation = cross_validate(settings, lab)?;
    let folds = report::extent(validation.fold_mse.column(validation.best()).iter().copied());
    let errors = lambda_plot(MSE).with([
        over_lambdas(&lambdas, "training error", Colour::Blue, train_mse),
        over_lambdas(&lambdas, "test error", Colour::Orange, test_mse),
        Series::mark("lowest test error", Colour::Red, best_lambda),
    ]);
    let variance = lambda_plot("variance of a prediction").with([over_lambdas(
        &lambdas,
        "variance",
        Colour::Green,
        variance.unwrap_or_default(),
    )]);
    Ok(page! { validated => validation.best(), folds }.figure("bias-variance", [errors, variance]))
}
