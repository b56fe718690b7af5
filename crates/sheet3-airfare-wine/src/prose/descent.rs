//! Exercise 2.

use assignment::explain::{against, divergence, ending, lowest, upturn};
use fitlab_core::optimizers::Stop;
use fitlab_core::regression::Spectrum;
use report::{Section, Table, count, digits, listed, number};

use super::figures;
use crate::sheet::Settings;
use crate::solve::{Optimum, Run, Study};

fn table(study: &Study, subject: &str, runs: &[Run]) -> Table {
    let row = |run: &Run| {
        [
            run.label.clone(),
            run.outcome.stop.to_string(),
            run.outcome.steps.to_string(),
            number(run.train_loss),
            number(run.test_rmse),
        ]
    };
    Table::new(
        format!("{subject} on {}.", report::code(&study.data.set.name)),
        ["Run", "End", "Iterations", "Training loss f", "Test RMSE"],
    )
    .rows(runs.iter().map(row))
}

fn stable(runs: &[Run]) -> impl Iterator<Item = &Run> {
    runs.iter().filter(|run| run.outcome.stop != Stop::Diverged && run.outcome.steps > 0)
}

/// How |Δf| went and how the run ended.
fn course(run: &Run) -> String {
    let (first, last) = (run.changes[0], run.changes[run.changes.len() - 1]);
    format!(
        "|Δf| goes from {} to {}, and the run {}",
        digits(first, 2),
        digits(last, 2),
        ending(&run.outcome, "iteration")
    )
}

/// For each run, whether its test error is still falling, has settled, or has turned upward.
fn test_errors(runs: &[Run]) -> String {
    let is_falling = |run: &Run| {
        run.test_rmse < 0.999 * run.test_curve[(run.test_curve.len() - 1) * 9 / 10] || run.outcome.steps == 1
    };
    let (risen, rest): (Vec<&Run>, Vec<&Run>) = stable(runs).partition(|run| upturn(&run.test_curve).is_some());
    let (falling, settled): (Vec<&Run>, Vec<&Run>) = rest.into_iter().partition(|run| is_falling(run));
    let sentence = |runs: &[&Run], finding: &str| {
        (!runs.is_empty())
            .then(|| format!("With {} the test RMSE {finding}.", listed(runs.iter().map(|run| &run.label))))
    };
    let rise = |run: &&Run| {
        let best = lowest(&run.test_curve);
        format!(
            "With {} the test RMSE turns upward: it is lowest at iteration {}, at {}, and ends {} that.",
            run.label,
            best + 1,
            digits(run.test_curve[best], 4),
            against(run.test_rmse, run.test_curve[best])
        )
    };
    let is_marked = risen.iter().any(|run| run.test_rmse > 1.005 * run.test_curve[lowest(&run.test_curve)]);
    let meaning = (!risen.is_empty()).then(|| match is_marked {
        true => "The training loss keeps falling meanwhile, so the later steps fit what is peculiar to the training rows: overfitting.".to_owned(),
        false => "So small a rise only shows that the best weights for the training rows are not quite the best for the test rows.".to_owned(),
    });
    let sentences = [
        sentence(&falling, "is still falling at the end: the model is not yet fully trained"),
        sentence(&settled, "falls and then levels off"),
    ];
    sentences.into_iter().flatten().chain(risen.iter().map(rise)).chain(meaning).collect::<Vec<_>>().join(" ")
}

fn fixed_findings(study: &Study, spectrum: &Spectrum) -> String {
    let flat = Some(spectrum.flat_directions)
        .filter(|&flat| flat > 0)
        .map(|flat| format!(", leaving aside {} in which the loss is constant", count(flat, "direction")));
    let pace = |run: &Run| {
        let needed = run.alpha.map(|alpha| spectrum.steps_to_shrink(alpha, 10.0)).filter(|steps| steps.is_finite());
        let needed = needed.map_or("it is above the limit, and would diverge if it went on".into(), |steps| {
            format!("its slowest error shrinks tenfold every {} iterations", digits(steps, 2))
        });
        format!(" With {}, {}; {needed}.", run.label, course(run))
    };
    format!(
        "The stability limit is {} and the condition number κ = {}{}.{}",
        digits(spectrum.stability_limit(), 3),
        digits(spectrum.condition_number(), 3),
        flat.unwrap_or_default(),
        stable(&study.fixed).map(pace).collect::<String>()
    )
}

pub fn fixed_steps(section: Section, studies: &[Study], settings: &Settings) -> Section {
    let section = section
        .formula(r"f(β) = \sum_n (y_n − x_n^\top β)^2, \quad d = −∇f(β) = 2X^\top(y − Xβ), \quad β_i = β_{i−1} + α\,d")
        .text(format!(
            "The sheet's minimize-GD is our `minimize`, and its learn-linregGD is `learn_linreg_gd`. A run stops when |Δf| = |f(βᵢ₋₁) − f(βᵢ)| \
             falls below ε = {}, or after {}.",
            number(settings.epsilon),
            count(settings.imax, "iteration")
        ))
        .text(
            "One fact explains the graphs. Along an eigenvector of the Hessian 2XᵀX with eigenvalue λ, a step multiplies the error by 1 − αλ. \
             So α must stay below the stability limit 2/λmax. Below it, the steep directions die out first, which is the early plunge of |Δf|. \
             The flattest is left, shrinking by a constant factor, which is a straight line on the log scale. Its slope is proportional to α, \
             and the condition number κ = λmax/λmin bounds how steep it can be made.",
        );
    studies.iter().filter_map(|study| Some((study, study.spectrum?))).fold(section, |section, (study, spectrum)| {
        section
            .heading(&study.data.set.name)
            .table(table(study, "Fixed step lengths", &study.fixed))
            .alerts(study.fixed.iter().filter_map(|run| divergence(&run.outcome, "α", run.alpha?, &spectrum)))
            .figure(figures::fixed(study, settings.epsilon))
            .text(fixed_findings(study, &spectrum))
            .text(test_errors(&study.fixed))
    })
}

fn rule_findings(run: &Run, limit: f64) -> String {
    let (shortest, longest) = report::extent(run.steps.iter().copied());
    let bold = match run.steps.iter().filter(|&&step| step > limit).count() {
        0 => "all within the stability limit".into(),
        steps => format!("and {steps} of {} exceed the stability limit", run.steps.len()),
    };
    format!(
        "With {}, {}. Its steps range from {} to {}, {bold}.",
        run.label,
        course(run),
        digits(shortest, 2),
        digits(longest, 2)
    )
}

pub fn step_rules(section: Section, studies: &[Study], settings: &Settings) -> Section {
    let section = section
        .text(format!("The sheet's steplength-armijo is our `Armijo`, with δ = {}. It starts every iteration at α = 1, and halves α while", number(settings.delta)))
        .formula(r"f(β) − f(β + α\,d) < α\,δ\,d^\top d")
        .text("The sheet's steplength-bolddriver is our `BoldDriver`. It starts at 1.1 times the last step length (1 before the first), and halves α while")
        .formula(r"f(β) − f(β + α\,d) ≤ 0")
        .text(
            "Both lower the loss at every iteration, so neither can diverge, and neither needs a step length from us. Both may exceed the limit \
             of a fixed step for a while, once the steep directions are settled. That stirs those directions up again, and shorter steps have \
             to follow. This is why their |Δf| is jagged where a fixed step's is smooth, and why the bold driver's α forms a sawtooth. A step \
             that barely lowers the loss can also trip the stopping test early.",
        );
    studies.iter().filter_map(|study| Some((study, study.spectrum?))).fold(section, |section, (study, spectrum)| {
        section
            .heading(&study.data.set.name)
            .table(table(study, "Both step rules", &study.adaptive))
            .figure(figures::adaptive(study, settings.epsilon))
            .text(
                stable(&study.adaptive)
                    .map(|run| rule_findings(run, spectrum.stability_limit()))
                    .collect::<Vec<_>>()
                    .join(" "),
            )
            .text(test_errors(&study.adaptive))
    })
}

fn compared(study: &Study, optimum: &Optimum) -> String {
    let runs: Vec<&Run> = stable(&study.fixed).chain(stable(&study.adaptive)).collect();
    let Some(best) = runs.iter().min_by(|a, b| a.test_rmse.total_cmp(&b.test_rmse)) else {
        return "No run took a step, so there is nothing to compare.".into();
    };
    let floor = runs.iter().map(|run| run.test_curve[lowest(&run.test_curve)]).fold(f64::MAX, f64::min);
    let mut arrivals: Vec<(usize, &str)> = runs
        .iter()
        .filter_map(|run| Some((1 + run.test_curve.iter().position(|&rmse| rmse <= 1.01 * floor)?, &*run.label)))
        .collect();
    arrivals.sort_unstable();
    let never =
        listed(runs.iter().map(|run| &run.label).filter(|label| arrivals.iter().all(|arrival| arrival.1 != *label)));
    let never = if never.is_empty() { never } else { format!("; with {never}, never") };
    let deepest = runs.iter().min_by(|a, b| a.train_loss.total_cmp(&b.train_loss)).unwrap_or(best);
    let moral = match best.test_rmse / optimum.test_rmse {
        ..0.99 => {
            "Stopping short of the optimum acts as regularization here, so the better optimizer is not the better predictor."
        }
        ..1.01 => {
            "So the step length decides how soon a run arrives, and the best runs predict as well as the exact fit."
        }
        _ => "No run has yet caught up with the exact fit: more iterations are needed, or better scaled columns.",
    };
    format!(
        "The test RMSE first comes within 1% of the lowest value seen at iteration {}{never}. The training loss ends lowest with {}, {} the \
         least-squares minimum. The test RMSE ends lowest with {}, {} that of least squares. {moral}",
        listed(arrivals.iter().map(|(i, label)| format!("{i} with {label}"))),
        deepest.label,
        against(deepest.train_loss, optimum.train_loss),
        best.label,
        against(best.test_rmse, optimum.test_rmse)
    )
}

pub fn comparison(section: Section, studies: &[Study]) -> Section {
    let section = section.text(
        "All stable runs head for the same weights: the least-squares fit of minimum norm, bias included, whose test RMSE is the dashed line. \
         They differ in how fast they get there.",
    );
    studies.iter().filter_map(|study| Some((study, study.optimum.as_ref()?))).fold(
        section,
        |section, (study, optimum)| {
            let row = |run: &Run| {
                let best = Some(lowest(&run.test_curve)).filter(|_| !run.test_curve.is_empty());
                let [rmse, at] = best.map(|i| [number(run.test_curve[i]), (i + 1).to_string()]).unwrap_or_default();
                [
                    run.label.clone(),
                    run.outcome.stop.to_string(),
                    number(run.train_loss),
                    number(run.test_rmse),
                    rmse,
                    at,
                ]
            };
            let table = Table::new(
                format!("All runs on {}.", report::code(&study.data.set.name)),
                ["Run", "End", "Training loss f", "Test RMSE", "Lowest RMSE", "at i"],
            )
            .rows(study.runs().map(row))
            .row([
                "least squares".into(),
                "exact".into(),
                number(optimum.train_loss),
                number(optimum.test_rmse),
            ]);
            let diverged = study.fixed.iter().filter(|run| run.outcome.stop == Stop::Diverged).filter_map(|run| {
                Some(format!(
                    "{} diverged: it is above the stability limit {}.",
                    run.label,
                    digits(study.spectrum?.stability_limit(), 4)
                ))
            });
            section
                .heading(&study.data.set.name)
                .table(table)
                .alerts(diverged)
                .figure(figures::comparison(study, optimum))
                .text(compared(study, optimum))
        },
    )
}
