//! The worked solution of an exercise. Its words are in `solution.md.j2`.

use anyhow::Result;
use assignment::{Page, facts, page, plots};
use recipe::{Lab, Method, Quantity, Run};
use report::{Colour, Plot, Scale, Series, number};

use crate::answers::Task;

const CURVES_SHOWN: usize = 7;
const ROWS_PLOTTED: usize = 2000;

/// `tasks` are its one run, or those of its sweep over the setting `swept`.
pub fn solution(id: &str, tasks: &[Task], swept: Option<&str>, lab: &Lab) -> Result<Page> {
    let mut runs = Vec::new();
    let mut panels = Vec::new();
    for task in tasks {
        let (recipe, errors) = task.chosen(lab)?;
        panels
            .extend(errors.filter(|_| swept.is_none()).map(|errors| plots::validation_plot(&errors, "validation MSE")));
        runs.push(lab.run(&recipe)?);
    }
    let exact = lab.run(&runs[0].recipe.exact())?;
    if !runs[0].recipe.method.ends_at_minimum() {
        panels.push(losses(tasks, &runs, swept, &exact));
    }
    panels.push(swept.map_or_else(|| predictions(&runs[0], lab), |name| errors_against(name, tasks, &runs)));
    let source = match runs[0].recipe.method {
        Method::Exact => "",
        Method::ToConvergence => "ridgereg",
        Method::Descent(_) => "gradient, minimize_gd",
        Method::Armijo { .. } => "steplength_armijo",
        Method::BoldDriver { .. } => "steplength_bold_driver",
        Method::Sgd { .. } => "sample_gradient, sgd_epoch",
    };
    let figure = format!("exercise-{id}").replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let page = page! {
        swept, source, figure,
        asks => Vec::from_iter(tasks[0].asks.iter().map(|ask| ask.key().name())),
        runs => Vec::from_iter(runs.iter().map(facts)),
        exact => facts(&exact),
        is_exact => matches!(runs[0].recipe.method, Method::Exact),
        is_sgd => matches!(runs[0].recipe.method, Method::Sgd { .. }),
        has_bias => runs[0].recipe.bias != recipe::Bias::None,
        lambdas => tasks[0].experiment.validation.as_ref().map(|validation| &validation.lambdas),
    };
    Ok(page.figure(figure, panels))
}

fn losses(tasks: &[Task], runs: &[Run], swept: Option<&str>, exact: &Run) -> Plot {
    let curve = |(i, (task, run)): (usize, (&Task, &Run))| {
        let label =
            swept.zip(task.value).map_or("the run".into(), |(name, value)| format!("{name} = {}", number(value)));
        plots::rival(&label, Colour::nth(i), run, Quantity::Loss, 0)
    };
    let minimum = swept.is_none().then(|| Series::level("minimum", Colour::Black, exact.outcome().end.value));
    plots::against("step", "loss L")
        .with(tasks.iter().zip(runs).enumerate().take(CURVES_SHOWN).filter_map(curve))
        .with(minimum)
}

/// The target against its prediction, on the test rows if there are any.
fn predictions(run: &Run, lab: &Lab) -> Plot {
    let test = run.prepared().test(run.recipe.held_out_scaling);
    let rows = test.unwrap_or_else(|| run.prepared().train());
    let points =
        rows.x().predict(run.end()).into_iter().zip(rows.y().to_vec()).step_by(rows.rows().div_ceil(ROWS_PLOTTED));
    let (low, high) = report::extent(rows.y().iter().copied());
    let target = &lab.tables()[0].target;
    Plot::new(format!("predicted {target}"), target).with([
        Series::input(if test.is_some() { "test rows" } else { "training rows" }, Colour::Green, points),
        Series::line("a perfect prediction", Colour::Grey, [(low, low), (high, high)]).dashed(),
    ])
}

fn errors_against(setting: &str, tasks: &[Task], runs: &[Run]) -> Plot {
    let curve = |label: &str, colour: Colour, error: fn(&Run) -> f64| {
        let stable = tasks.iter().zip(runs).filter(|(_, run)| run.gain().is_some());
        let mut points: Vec<(f64, f64)> = stable.filter_map(|(task, run)| Some((task.value?, error(run)))).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Series::line(label, colour, points).dotted()
    };
    let test = (!runs[0].prepared().test_rows().is_empty()).then(|| curve("test MSE", Colour::Grey, Run::test_error));
    Plot::new(setting, "MSE")
        .scales(Scale::Auto, Scale::Auto)
        .with([curve("training MSE", Colour::Black, Run::train_error)])
        .with(test)
}
