//! The plots of exercise 2. A run has the same colour in all of them.

use fitlab_core::optimizers::Stop;
use report::{Colour, Figure, Plot, Scale, Series};

use crate::solve::{Optimum, Run, Study};

const ITERATION: &str = "iteration i";

fn curves(study: &Study, runs: &[Run], values: fn(&Run) -> &[f64]) -> Vec<Series> {
    runs.iter().map(|run| curve(study, run, 0, values(run))).collect()
}

/// `values` from position `from` on. They belong to iterations 1, 2, …
fn curve(study: &Study, run: &Run, from: usize, values: &[f64]) -> Series {
    let colour = match study.fixed.iter().position(|other| std::ptr::eq(other, run)) {
        Some(i) => [Colour::Sky, Colour::Blue, Colour::Green, Colour::Orange, Colour::Grey][i % 5],
        None if std::ptr::eq(&study.adaptive[0], run) => Colour::Red,
        None => Colour::Purple,
    };
    let has_diverged = run.outcome.stop == Stop::Diverged;
    let label = run.label.clone() + if has_diverged { " (diverged)" } else { "" };
    Series::steps(label, colour, 1 + from, &values[from..]).may_leave_frame(has_diverged)
}

fn rmse_plot(study: &Study) -> Plot {
    Plot::new(ITERATION, format!("test RMSE ({})", study.data.set.unit)).scales(Scale::Auto, Scale::Auto)
}

fn progress(study: &Study, runs: &[Run], epsilon: f64) -> [Plot; 2] {
    let has_converged = runs.iter().any(|run| run.outcome.stop == Stop::Converged);
    let threshold = (has_converged && epsilon > 0.0).then(|| Series::level("ε", Colour::Black, epsilon));
    let changes = Plot::new(ITERATION, "change in the loss, |Δf|").scales(Scale::Linear, Scale::Log);
    [
        changes.with(curves(study, runs, |run| &run.changes)).with(threshold),
        rmse_plot(study).with(curves(study, runs, |run| &run.test_curve)),
    ]
}

fn figure(study: &Study, kind: &str, caption: &str, panels: impl IntoIterator<Item = Plot>) -> Figure {
    let name = &study.data.set.name;
    Figure::new(&format!("{kind}-{name}"), format!("{caption} on {}.", report::code(name)), panels)
}

pub fn fixed(study: &Study, epsilon: f64) -> Figure {
    figure(
        study,
        "fixed",
        "The change in the loss and the test RMSE for fixed step lengths",
        progress(study, &study.fixed, epsilon),
    )
}

pub fn adaptive(study: &Study, epsilon: f64) -> Figure {
    let step_lengths = |run: &Run| {
        let limit = study
            .spectrum
            .map(|spectrum| Series::level("stability limit of a fixed step", Colour::Grey, spectrum.stability_limit()));
        let shown = &run.steps[..run.steps.len().min(60)];
        Plot::new(ITERATION, "step length α")
            .scales(Scale::Linear, Scale::Log)
            .with([curve(study, run, 0, shown)])
            .with(limit)
    };
    let panels = progress(study, &study.adaptive, epsilon).into_iter().chain(study.adaptive.iter().map(step_lengths));
    figure(
        study,
        "adaptive",
        "The change in the loss, the test RMSE, and up to 60 of the first step lengths, for both rules",
        panels,
    )
}

pub fn comparison(study: &Study, optimum: &Optimum) -> Figure {
    let line = || [Series::level("least squares", Colour::Black, optimum.test_rmse)];
    let lowest = study.runs().flat_map(|run| &run.test_curve).fold(f64::INFINITY, |lowest, &rmse| rmse.min(lowest));
    let ceiling = (1.03 * lowest).max(optimum.test_rmse.min(1.2 * lowest) * 1.01);
    let close_up = |run: &Run| {
        curve(study, run, run.test_curve.iter().take_while(|&&rmse| rmse > ceiling).count(), &run.test_curve)
    };
    let whole = rmse_plot(study).with(study.runs().map(|run| curve(study, run, 0, &run.test_curve))).with(line());
    let panels =
        [whole.titled("whole runs"), rmse_plot(study).titled("close-up").with(study.runs().map(close_up)).with(line())];
    figure(study, "comparison", "The test RMSE of all runs", panels)
}
