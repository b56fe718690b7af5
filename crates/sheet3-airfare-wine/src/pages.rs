//! The figures, and what the text needs to know. A run has the same colour in all of them.

use anyhow::Result;
use assignment::{Page, facts, page, plots};
use fitlab_core::preprocessing::Encoding;
use recipe::{Lab, Method, Quantity, Run};
use report::{Colour, Plot, Scale, Series};

use crate::Settings;

const ITERATION: &str = "iteration i";
const STEPS_SHOWN: usize = 60;

type Labelled = (String, Run);

pub fn preprocessing(settings: &Settings, lab: &Lab) -> Result<Page> {
    let mut words = Vec::new();
    let mut twins = Vec::new();
    for (i, table) in lab.tables().iter().enumerate() {
        let encoder = lab.prepare(&settings.recipe(i, Method::Exact))?.encoder().clone();
        let one_hot = encoder.columns().iter().filter(|column| matches!(column, Encoding::Categorical { .. }));
        words.push(one_hot.map(|column| (column.name().to_owned(), column.width())).collect::<Vec<_>>());
        // A feature that often equals the target flatters every error.
        let equal = |values: &[f64]| values.iter().zip(&table.rows.y).filter(|(x, y)| x == y).count();
        let columns = table.rows.features.columns().iter();
        twins.push(columns.filter_map(|column| Some((equal(column.as_numbers()?), &column.name))).max());
    }
    Ok(page! { words, twins })
}

/// For each data set, the facts of the runs that `pick` keeps, and their figure.
fn by_set(
    settings: &Settings,
    lab: &Lab,
    name: &str,
    pick: fn(&Run) -> bool,
    panels: impl Fn(usize, &[Labelled]) -> Result<Vec<Plot>>,
) -> Result<Page> {
    let mut page = Page::default();
    let mut sets = Vec::new();
    for (i, table) in lab.tables().iter().enumerate() {
        let runs: Vec<Labelled> = settings.runs(lab, i)?.into_iter().filter(|(_, run)| pick(run)).collect();
        page = page.figure(format!("{name}-{}", table.name), panels(i, &runs)?);
        sets.push(runs.iter().map(|(label, run)| (label.clone(), facts(run))).collect::<Vec<_>>());
    }
    Ok(page.with("sets", &sets))
}

pub fn fixed(settings: &Settings, lab: &Lab) -> Result<Page> {
    by_set(settings, lab, "fixed", |run| run.rate().is_some(), |i, runs| Ok(progress(settings, lab, i, runs)))
}

pub fn adaptive(settings: &Settings, lab: &Lab) -> Result<Page> {
    by_set(
        settings,
        lab,
        "adaptive",
        |run| run.rate().is_none(),
        |i, runs| {
            let mut panels = progress(settings, lab, i, runs);
            for (label, run) in runs {
                let steps = &run.history().step_lengths;
                panels.push(Plot::new(ITERATION, "step length α").scales(Scale::Linear, Scale::Log).with([
                    Series::steps(label, colour(0, run), 1, &steps[..steps.len().min(STEPS_SHOWN)]),
                    Series::level("stability limit of a fixed step", Colour::Grey, run.spectrum()?.stability_limit()),
                ]));
            }
            Ok(panels)
        },
    )
}

pub fn comparison(settings: &Settings, lab: &Lab) -> Result<Page> {
    let optima = (0..lab.tables().len()).map(|i| settings.optimum(lab, i)).collect::<Result<Vec<_>>>()?;
    let page = by_set(
        settings,
        lab,
        "comparison",
        |_| true,
        |i, runs| {
            let rmse = |run: &Run| run.curve(Quantity::TestError).values();
            let lowest = runs.iter().flat_map(|(_, run)| rmse(run)).fold(f64::INFINITY, f64::min);
            let ceiling = (1.03 * lowest).max(1.01 * optima[i][1].min(1.2 * lowest));
            let first_near = |run: &Run| rmse(run).iter().take_while(|&&rmse| rmse > ceiling).count().max(1);
            let line = || [Series::level("least squares", Colour::Black, optima[i][1])];
            let whole = rmse_plot(lab, i).with(curves(runs, Quantity::TestError, |_| 1)).with(line());
            let close_up = rmse_plot(lab, i).with(curves(runs, Quantity::TestError, first_near)).with(line());
            Ok(vec![whole.titled("whole runs"), close_up.titled("close-up")])
        },
    )?;
    Ok(page.with("optima", &optima))
}

fn progress(settings: &Settings, lab: &Lab, table: usize, runs: &[Labelled]) -> Vec<Plot> {
    let reaches_it = runs.iter().any(|(_, run)| run.history().changes.iter().any(|&change| change < settings.epsilon));
    let changes = Plot::new(ITERATION, "change in the loss, |Δf|").scales(Scale::Linear, Scale::Log);
    let changes = changes.with(curves(runs, Quantity::LossChange, |_| 1));
    vec![
        changes.with(reaches_it.then(|| Series::level("ε", Colour::Black, settings.epsilon))),
        rmse_plot(lab, table).with(curves(runs, Quantity::TestError, |_| 1)),
    ]
}

fn rmse_plot(lab: &Lab, table: usize) -> Plot {
    Plot::new(ITERATION, format!("test RMSE ({})", lab.tables()[table].target)).scales(Scale::Auto, Scale::Auto)
}

fn curves(runs: &[Labelled], quantity: Quantity, from: impl Fn(&Run) -> usize) -> Vec<Series> {
    let curve = |(i, (label, run)): (usize, &Labelled)| plots::rival(label, colour(i, run), run, quantity, from(run));
    runs.iter().enumerate().filter_map(curve).collect()
}

fn colour(i: usize, run: &Run) -> Colour {
    match run.recipe.method {
        Method::Armijo { .. } => Colour::Red,
        Method::BoldDriver { .. } => Colour::Purple,
        _ => [Colour::Sky, Colour::Blue, Colour::Green, Colour::Orange, Colour::Grey][i % 5],
    }
}
