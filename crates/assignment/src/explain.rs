//! Sentences and plots about a run that several binaries need. Each is true of the run that it is given.

use fitlab_core::Vector;
use fitlab_core::optimizers::{Outcome, Stop};
use fitlab_core::regression::{CrossValidation, Spectrum};
use report::{Colour, Plot, Scale, Series, count, digits};

/// Such as "converged after 161 iterations", where `unit` is "iteration".
pub fn ending(run: &Outcome, unit: &str) -> String {
    let steps = count(run.steps, unit);
    match run.stop {
        Stop::Converged => format!("converged after {steps}"),
        Stop::MaxIterations => format!("reached the limit of {steps}"),
        Stop::Diverged => format!("diverged at {unit} {}", run.steps + 1),
        Stop::NoDescentStep => format!("stopped after {steps}, when no step could lower the loss any further"),
    }
}

/// Why a run with the fixed step `rate` diverged, if it did.
pub fn divergence(run: &Outcome, symbol: &str, rate: f64, spectrum: &Spectrum) -> Option<String> {
    (run.stop == Stop::Diverged).then(|| {
        format!(
            "{symbol} = {} is above the stability limit 2/λmax = {}, where λmax is the largest eigenvalue of the Hessian. \
             Each step multiplies the error along that eigenvector by {}, so the run diverged: step {} would have taken \
             the loss above its starting value. The values shown are those before that step, and are no solution. \
             Choose {symbol} below the limit.",
            digits(rate, 4),
            digits(spectrum.stability_limit(), 4),
            digits((1.0 - rate * spectrum.largest).abs(), 4),
            run.steps + 1
        )
    })
}

/// ‖w − w*‖ / ‖w*‖.
pub fn relative_distance(w: &Vector, optimum: &Vector) -> f64 {
    ((w - optimum).pow2().sum() / optimum.pow2().sum().max(f64::MIN_POSITIVE)).sqrt()
}

/// The `losses` of a run, and then that of the step which revealed divergence, so that a plot shows the rise.
pub fn with_refused_step(losses: &[f64], run: &Outcome) -> Vec<f64> {
    losses.iter().copied().chain(run.refused.iter().map(|point| point.value)).collect()
}

/// The position of the lowest value.
pub fn lowest(values: &[f64]) -> usize {
    (0..values.len()).filter(|&i| !values[i].is_nan()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}

/// Where a curve of held-out error is lowest, if it ends more than 0.1% above that.
pub fn upturn(curve: &[f64]) -> Option<usize> {
    let best = lowest(curve);
    curve.last().filter(|&&last| last > 1.001 * curve[best]).map(|_| best)
}

/// "3.1% above", "0.2% below" or "equal to", for `value` against `reference`.
pub fn against(value: f64, reference: f64) -> String {
    let change = (value - reference) / reference.abs();
    match change {
        _ if value == reference || change.abs() < 1e-9 => "equal to".into(),
        _ if !change.is_finite() => if value > reference { "above" } else { "below" }.into(),
        9.0.. => format!("{} times", digits(value / reference, 3)),
        _ => format!("{} {}", report::percent(change.abs()), if change > 0.0 { "above" } else { "below" }),
    }
}

/// The name of weight `j` in a table: the bias, or its column.
pub fn weight_name(names: &[String], j: usize) -> String {
    j.checked_sub(1).map_or("bias".into(), |column| names[column].clone())
}

/// `values` against `lambdas`, in the order of λ.
pub fn over_lambdas(lambdas: &[f64], label: &str, colour: Colour, values: impl IntoIterator<Item = f64>) -> Series {
    let mut points: Vec<(f64, f64)> = lambdas.iter().copied().zip(values).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    Series::line(label, colour, points)
}

/// Each fold's error and their mean against λ, with the lowest mean marked.
pub fn validation_plot(validation: &CrossValidation, y_label: &str) -> Plot {
    let lambdas = &validation.lambdas;
    let folds = validation
        .fold_mse
        .outer_iter()
        .take(50)
        .map(|fold| over_lambdas(lambdas, "each fold", Colour::Grey, fold.to_vec()));
    let mean = over_lambdas(lambdas, "mean", Colour::Blue, validation.mean_mse());
    let best = Series::mark("lowest mean", Colour::Red, lambdas[validation.best()]);
    Plot::new("λ", y_label).scales(Scale::Log, Scale::Auto).with(folds).with([mean, best])
}
