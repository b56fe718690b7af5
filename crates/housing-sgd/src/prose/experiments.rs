//! The experiments and the conclusion.

use assignment::explain::{against, ending, upturn, weight_name};
use fitlab_core::Vector;
use fitlab_core::optimizers::Stop;
use report::{Colour, Figure, Plot, Scale, Section, Series, Table, count, digits, listed, number, percent};

use crate::solve::{Curves, Lab, Training};
use crate::tuning::{Trial, Trials};

const LOSS: &str = "loss, SSE / 2n";

fn both(curves: &Curves, x_label: &str, from: usize) -> Plot {
    let series = [("loss_train", Colour::Blue, &curves.train), ("loss_val", Colour::Orange, &curves.validation)];
    Plot::new(x_label, LOSS)
        .scales(Scale::Linear, Scale::Auto)
        .with(series.map(|(label, colour, values)| Series::steps(label, colour, from, &values[from..])))
}

fn last_quarter(curve: &[f64]) -> &[f64] {
    &curve[curve.len() * 3 / 4..]
}

pub fn first_epoch(section: Section, curves: &Curves) -> Section {
    let (updates, start) = (curves.train.len() - 1, curves.train[0]);
    let (end, rises) = (curves.train[updates], curves.train.windows(2).filter(|pair| pair[1] > pair[0]).count());
    let trend = if end < start {
        format!("the training loss falls by {}", percent(1.0 - end / start))
    } else {
        "the training loss does not fall: the steps overshoot".into()
    };
    let noise = if rises > 0 {
        format!("{rises} of them raise it, because a step that suits one sample need not suit the rest")
    } else {
        "None of them raises it".into()
    };
    section
        .table(
            Table::new("Both losses before and after the first epoch.", ["After update", "loss_train", "loss_val"])
                .rows([0, updates].map(|i| [i.to_string(), number(curves.train[i]), number(curves.validation[i])])),
        )
        .figure(Figure::new(
            "first-epoch",
            "Both losses after each update of the first epoch.",
            [both(curves, "update", 0)],
        ))
        .text(format!("Over these {} {trend}. {noise}.", count(updates, "update")))
}

fn divergence(training: &Training, eta: f64, limit: f64) -> Option<String> {
    (training.run.stop == Stop::Diverged).then(|| {
        let reason = if eta > limit { "is above" } else { "adds more noise than the start left room for, although it is below" };
        format!(
            "The run {}: η = {} {reason} the stability limit 2 / max‖x‖² = {}, up to which no update can enlarge its own sample's error. \
             The values shown are those before that epoch, and are no solution.",
            ending(&training.run, "epoch"), number(eta), digits(limit, 4)
        )
    })
}

pub fn epochs(section: Section, lab: &Lab, training: &Training, best: &Vector, limit: f64) -> Section {
    let (curves, w) = (&training.curves, &training.run.end.x);
    let ([train, validation], optimum) = (lab.losses(w), lab.losses(best));
    let level = || [Series::level("least-squares optimum of loss_train", Colour::Black, optimum[0])];
    let panels = [0, training.run.steps.div_ceil(10)].map(|from| both(curves, "epoch", from).with(level()));
    let pace = match curves.train.iter().position(|&loss| loss <= 1.05 * optimum[0]) {
        Some(epoch) => format!(
            "The training loss first comes within 5% of the optimum in epoch {epoch}, and ends {} it. With a constant η, SGD does not settle \
             exactly: each sample keeps pulling the weights its own way.",
            against(train, optimum[0])
        ),
        None => format!(
            "The training loss never comes within 5% of the optimum, and ends {} it.",
            against(train, optimum[0])
        ),
    };
    let tail = last_quarter(&curves.validation);
    let overfitting = match upturn(&curves.validation)
        .filter(|&best| tail.iter().all(|&loss| loss > 1.01 * curves.validation[best]))
    {
        Some(best) => format!(
            "It is lowest in epoch {best}, at {}, and stays more than 1% above that over the last quarter of the run, so stopping there would have been better.",
            number(curves.validation[best])
        ),
        None => "It shows no lasting rise, so there is no sign of overfitting.".into(),
    };
    let luck =
        if validation < train { " (with so few validation rows, the split can favour them by chance)" } else { "" };
    let weights = (0..w.len().min(16)).map(|j| [weight_name(&lab.names, j), number(w[j]), number(best[j])]);
    section
        .table(
            Table::new("The final losses beside the exact optimum.", ["Weights", "loss_train", "loss_val"])
                .row([format!("SGD after {}", count(training.run.steps, "epoch")), number(train), number(validation)])
                .row(["least squares".into(), number(optimum[0]), number(optimum[1])]),
        )
        .alerts(divergence(training, lab.settings.eta, limit))
        .figure(Figure::new(
            "epochs",
            "Both losses after each epoch: the whole run (left), and without its first tenth (right).",
            panels,
        ))
        .text(if training.run.stop == Stop::Diverged {
            format!("{pace} It then rises above its starting value.")
        } else {
            format!(
                "{pace} The validation loss ends {} the training loss{luck}. {overfitting}",
                against(validation, train)
            )
        })
        .table(Table::new("The final weights.", ["Column", "SGD", "Least squares"]).rows(weights))
}

fn compared(section: Section, name: &str, subject: &str, trials: &[Trial]) -> Section {
    let row = |trial: &Trial| {
        let end = if trial.has_diverged() {
            ending(&trial.training.run, "epoch")
        } else {
            count(trial.training.run.steps, "epoch")
        };
        let [train, validation] = trial.losses.map(|loss| if trial.has_diverged() { "–".into() } else { number(loss) });
        [trial.label.clone(), end, number(trial.training.curves.train[0]), train, validation]
    };
    let panel = |y_label: &str, curve: fn(&Curves) -> &[f64]| {
        let series = |(i, trial): (usize, &Trial)| {
            let label = trial.label.clone() + if trial.has_diverged() { " (diverged)" } else { "" };
            Series::steps(label, Colour::nth(i), 0, curve(&trial.training.curves)).may_leave_frame(trial.has_diverged())
        };
        Plot::new("epoch", y_label).scales(Scale::Linear, Scale::Auto).with(trials.iter().enumerate().map(series))
    };
    let panels = [panel("loss_train", |curves| &curves.train), panel("loss_val", |curves| &curves.validation)];
    section
        .table(
            Table::new(
                format!("The losses for {subject}, at the start and the end."),
                ["Run", "End", "First loss_train", "Last loss_train", "Last loss_val"],
            )
            .rows(trials.iter().map(row)),
        )
        .figure(Figure::new(name, format!("The losses for {subject}."), panels))
}

fn rates_finding(trials: &Trials, optimum: f64, limit: f64) -> String {
    let falls_to_the_end = |trial: &Trial| trial.training.curves.train.windows(2).all(|pair| pair[1] < pair[0]);
    let is_off = |trial: &Trial| {
        let late = last_quarter(&trial.training.curves.train);
        !trial.has_diverged() && late.iter().sum::<f64>() > 1.05 * optimum * late.len() as f64
    };
    let sentence = |test: &dyn Fn(&Trial) -> bool, finding: &str| {
        let labels = listed(trials.rates.iter().filter(|trial| test(trial)).map(|trial| &trial.label));
        if labels.is_empty() { labels } else { format!("With {labels}, {finding} ") }
    };
    [
        sentence(
            &|t| is_off(t) && falls_to_the_end(t),
            "the loss falls in every epoch but averages over 5% above the optimum in the last quarter of the run: too slow.",
        ),
        sentence(&|t| !is_off(t) && !t.has_diverged(), "the last quarter of the run averages within 5% of the optimum."),
        sentence(
            &|t| is_off(t) && !falls_to_the_end(t),
            "the loss jumps about, on average over 5% above the optimum: the noise of single samples grows with η.",
        ),
        sentence(
            &Trial::has_diverged,
            &format!("the run diverges. Stability is guaranteed only below 2 / max‖x‖² = {}.", digits(limit, 3)),
        ),
    ]
    .concat()
}

/// How far apart the final training losses of the three starts are. `None` if one diverged.
fn spread_of_starts(trials: &Trials) -> Option<f64> {
    let (least, most) = report::extent(trials.starts.iter().map(|trial| trial.losses[0]));
    (!trials.starts.iter().any(Trial::has_diverged)).then(|| most / least - 1.0)
}

pub fn tuning(section: Section, trials: &Trials, optimum: f64, limit: f64) -> Section {
    let starts = match spread_of_starts(trials) {
        Some(spread) if spread < 0.01 => format!(
            "The final training losses differ by {}. The loss is convex, so the start is forgotten, and the curves come to lie on one another.",
            percent(spread)
        ),
        Some(spread) => format!(
            "The final training losses still differ by {}: the runs are too short to have forgotten their starts.",
            percent(spread)
        ),
        None => "At this η a run diverges, which no choice of starting weights can mend.".into(),
    };
    let end = |trial: &Trial| {
        if trial.has_diverged() {
            "diverges".into()
        } else {
            format!("ends {} the optimum", against(trial.losses[0], optimum))
        }
    };
    let methods = format!(
        "An epoch reads every row once in both methods, but SGD makes one update for each row and full-batch descent only one in all. \
         SGD {}. With the same η, full-batch descent {}. With the largest round step below its own stability limit of {}, it {}. \
         It has no noise, but its pace is set by the condition number of the loss, κ = {}.",
        end(&trials.methods[0]),
        end(&trials.methods[1]),
        digits(trials.spectrum.stability_limit(), 3),
        end(&trials.methods[2]),
        digits(trials.spectrum.condition_number(), 3)
    );
    let section =
        compared(section.heading("The learning rate"), "learning-rates", "five learning rates", &trials.rates)
            .text(rates_finding(trials, optimum, limit));
    let section = compared(
        section.heading("The starting weights"),
        "initializations",
        "three kinds of starting weights",
        &trials.starts,
    )
    .text(starts);
    compared(section.heading("One sample or all"), "batch-size", "per-sample and full-batch descent", &trials.methods)
        .text(methods)
}

pub fn conclusion(lab: &Lab, training: &Training, optimum: [f64; 2], trials: &Trials) -> Section {
    let [train, validation] = lab.losses(&training.run.end.x);
    let outcome = match training.run.stop {
        Stop::Diverged => ending(&training.run, "epoch"),
        _ => format!(
            "reached loss_train = {} and loss_val = {} in {}; the training loss is {} the least-squares optimum",
            digits(train, 4),
            digits(validation, 4),
            count(training.run.steps, "epoch"),
            against(train, optimum[0])
        ),
    };
    let best = trials.best_rate().map_or("None of the five learning rates was stable.".into(), |trial| {
        format!(
            "Of the five learning rates, {} gave the lowest validation loss, {}.",
            trial.label,
            digits(trial.losses[1], 4)
        )
    });
    let start = spread_of_starts(trials)
        .map(|spread| format!(" The starting weights changed the final training loss by {}.", percent(spread)));
    let [per_sample, same_rate, _] = [0, 1, 2].map(|i| &trials.methods[i]);
    let faster =
        if !per_sample.has_diverged() && per_sample.losses[0] < same_rate.losses[0] { "did" } else { "did not do" };
    Section::new("Conclusion").text(format!(
        "SGD with η = {} {outcome}. {best}{} At equal η and equal passes over the data, updating after every sample {faster} better than full-batch descent.",
        number(lab.settings.eta),
        start.unwrap_or_default()
    ))
}
