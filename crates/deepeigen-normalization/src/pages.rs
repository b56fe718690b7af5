//! The figures, and what the text needs to know.

use anyhow::Result;
use assignment::{Page, facts, page, plots};
use fitlab_core::Vector;
use fitlab_core::regression::{LeastSquares, Uncertainty};
use recipe::{Lab, Quantity, Recipe, Run, Scaling, Stopping};
use report::{Colour, Plot, Scale, Series, digits};

use crate::{Settings, feature, hand_in, predict};

const LOSS: &str = "loss, SSE / 2";
/// Rates on both sides of the stability limit, as shares of it.
const SWEEP: [f64; 6] = [0.001, 0.1, 0.99, 1.01, 2.0, 1000.0];

/// The data under the cubics of some runs.
fn cubics(lab: &Lab, runs: &[(&str, Colour, &Run)]) -> Result<Plot> {
    let table = &lab.tables()[0];
    let x = feature(lab).as_numbers().unwrap_or_default();
    let (low, high) = report::extent(x.iter().copied());
    let grid = Vector::linspace(low, high, 200).to_vec();
    let points = Series::input("data", Colour::Grey, x.iter().copied().zip(table.rows.y.clone()));
    let mut plot = Plot::new(&feature(lab).name, &table.target).with([points]);
    for &(label, colour, run) in runs {
        let curve = Series::line(label, colour, grid.iter().copied().zip(predict(run, lab, &grid)?));
        plot = plot.with([if colour == Colour::Red { curve.dashed() } else { curve }]);
    }
    Ok(plot)
}

pub fn features(settings: &Settings, lab: &Lab) -> Result<Page> {
    let exact = lab.run(&settings.raw().exact())?;
    let rows = exact.prepared();
    let fit = LeastSquares::ordinary().fit(rows.train())?;
    let errors: Vec<_> =
        fit.coefficients(rows.encoder(), Uncertainty::of(&fit).as_ref()).iter().map(|it| it.std_error).collect();
    let largest = feature(lab).as_numbers().unwrap_or_default().iter().fold(0.0, |most, x| x.abs().max(most));
    let plot = cubics(lab, &[("least squares", Colour::Blue, &exact)])?;
    Ok(page! { exact => facts(&exact), errors, largest, noise => fit.mse().sqrt() }.figure("optimum", [plot]))
}

/// A descent beside the optimum, with its figure.
fn descent(settings: &Settings, lab: &Lab, name: &str, run: &Run) -> Result<Page> {
    let exact = lab.run(&settings.raw().exact())?;
    let fit = cubics(lab, &[("gradient descent", Colour::Blue, run), ("optimum", Colour::Red, &exact)])?;
    let loss = plots::against("epoch", LOSS).with([
        plots::curve("gradient descent", Colour::Blue, run, Quantity::Loss, 0),
        Series::level("optimum", Colour::Red, exact.outcome().end.value),
    ]);
    Ok(page! { run => facts(run), exact => facts(&exact), raw => facts(&lab.run(&settings.raw())?) }
        .figure(name, [fit, loss]))
}

pub fn raw(settings: &Settings, lab: &Lab) -> Result<Page> {
    let run = lab.run(&settings.raw())?;
    let spectrum = run.spectrum()?;
    let mut panels =
        ["stable", "diverged"].map(|title| Plot::new("epoch", LOSS).titled(title).scales(Scale::Linear, Scale::Log));
    let mut sweep = Vec::new();
    for (i, share) in SWEEP.into_iter().enumerate() {
        let rate = share * spectrum.stability_limit();
        let stop = Stopping { runs_on: true, ..Stopping::after(settings.epochs) };
        let run = lab.run(&Recipe { stop, ..settings.descent(Scaling::Unscaled, Some(rate)) })?;
        let curve = Series::steps(
            format!("η = {}", digits(rate, 3)),
            Colour::nth(i),
            0,
            &run.history().loss[..=run.outcome().steps],
        );
        panels[usize::from(run.gain().is_none())].series.push(curve);
        sweep.push(facts(&run));
    }
    let fewest = spectrum.steps_to_shrink(2.0 / (spectrum.largest + spectrum.smallest), 1000.0);
    Ok(descent(settings, lab, "raw", &run)?.with("sweep", &sweep).with("fewest", &fewest).figure("raw-rates", panels))
}

pub fn normalized(settings: &Settings, lab: &Lab) -> Result<Page> {
    let optimal = predict(&lab.run(&settings.raw().exact())?, lab, &settings.predict)?;
    Ok(descent(settings, lab, "normalized", &lab.run(&settings.normalized())?)?.with("optimal", &optimal))
}

pub fn hand_in(settings: &Settings, lab: &Lab) -> Result<Page> {
    let rates = [lab.run(&settings.raw())?, lab.run(&settings.normalized())?].map(|run| run.rate().unwrap_or_default());
    let names = hand_in::Names::of(&settings.username);
    let zip = hand_in::zip(&names, rates, settings.epochs)?;
    Ok(page! { rates => rates.map(|rate| rate.to_string()) }.file(names.zip, zip))
}
