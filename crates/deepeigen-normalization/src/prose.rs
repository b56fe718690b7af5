//! The report's text, tables and figures.

use assignment::explain::{against, divergence, ending, relative_distance, with_refused_step};
use fitlab_core::Vector;
use fitlab_core::optimizers::Stop;
use fitlab_core::regression::Fit;
use report::{Colour, Figure, Plot, Scale, Section, Series, Table, code, count, digits, number, percent};

use crate::hand_in::Names;
use crate::solve::{self, Data, Descent, Problem};

const TERMS: [&str; 4] = ["1", "x", "x²", "x³"];
const LOSS: &str = "loss, SSE / 2";

fn row(label: &str, values: impl IntoIterator<Item = f64>) -> Vec<String> {
    [label.to_owned()].into_iter().chain(values.into_iter().map(number)).collect()
}

fn weights_table(caption: &str) -> Table {
    Table::new(caption, ["Weights"].into_iter().chain(TERMS).chain(["MSE"]))
}

fn weights_row(label: &str, weights: &Vector, mse: f64) -> Vec<String> {
    row(label, weights.iter().copied().chain([mse]))
}

/// The data under some cubics, each given by its raw weights.
fn fit_plot(data: &Data, cubics: &[(&str, Colour, &Vector)]) -> Plot {
    let (low, high) = report::extent(data.x.iter().copied());
    let grid = Vector::linspace(low, high, 200).to_vec();
    let curve = |&(label, colour, weights): &(&str, Colour, &Vector)| {
        let series = Series::line(label, colour, grid.iter().copied().zip(solve::features(&grid).predict(weights)));
        if colour == Colour::Red { series.dashed() } else { series }
    };
    let points = Series::input("data", Colour::Grey, data.x.iter().copied().zip(data.raw.y().to_owned()));
    Plot::new(&data.names[0], &data.names[1]).with([points]).with(cubics.iter().map(curve))
}

pub fn features(section: Section, data: &Data, best: &Fit) -> Section {
    let sizes = data
        .raw
        .x()
        .numbers()
        .columns()
        .into_iter()
        .map(|column| column.iter().fold(0.0, |max, x| x.abs().max(max)))
        .collect::<Vec<_>>();
    section
        .text(format!("Each of the {} becomes one row φ(x)ᵀ of the feature matrix Φ, and the loss is", count(data.x.len(), "point")))
        .formula(r"φ(x) = [1,\,x,\,x^2,\,x^3]^\top, \quad L(w) = \frac{1}{2}‖Φw − y‖^2, \quad ∇L(w) = Φ^\top(Φw − y)")
        .text(format!(
            "The largest entries of the four columns are 1, {}, {} and {} in size. The normal equations ΦᵀΦw = Φᵀy give the exact optimum, \
             against which we judge both descents. What it leaves unexplained has a standard deviation of {}.",
            digits(sizes[0], 3), digits(sizes[1], 3), digits(sizes[2], 3), digits(best.mse().sqrt(), 3)
        ))
        .table(weights_table("The least-squares optimum.").row(weights_row("optimum", &best.weights(), best.mse())))
        .figure(Figure::new("optimum", "The data and the least-squares cubic.", [fit_plot(data, &[("least squares", Colour::Blue, &best.weights())])]))
}

pub struct Story<'a> {
    pub data: &'a Data,
    pub best: &'a Fit,
    pub raw: &'a Problem,
    pub epochs: usize,
}

impl Story<'_> {
    fn figure(&self, name: &str, problem: &Problem, descent: &Descent) -> Figure {
        let cubics = [
            ("gradient descent", Colour::Blue, &problem.scaler.raw_weights(&descent.run.end.x)),
            ("optimum", Colour::Red, &self.best.weights()),
        ];
        let drawn = with_refused_step(&descent.losses, &descent.run);
        let loss = Plot::new("epoch", LOSS).scales(Scale::Linear, Scale::Auto);
        let loss = loss.with([
            Series::steps("gradient descent", Colour::Blue, 0, &drawn),
            Series::level("optimum", Colour::Red, self.best.sse / 2.0),
        ]);
        Figure::new(
            name,
            format!("Descent on {name} features at η = {}: the fitted cubic and the loss.", number(descent.rate)),
            [fit_plot(self.data, &cubics), loss],
        )
    }

    /// How the run ended, and how near it came to the optimum.
    fn outcome(&self, problem: &Problem, descent: &Descent) -> String {
        let run = &descent.run;
        let distance = relative_distance(&problem.scaler.raw_weights(&run.end.x), &self.best.weights());
        let end = match run.stop {
            Stop::Diverged => return format!("The run {}.", ending(run, "epoch")),
            Stop::MaxIterations => format!("After {}", count(run.steps, "epoch")),
            _ => format!("From epoch {} on the weights no longer change, and", run.steps),
        };
        let verdict =
            if distance < 1e-3 { "descent has reached the optimum" } else { "descent has not reached the optimum" };
        let near = if distance < 1e-9 {
            "agree with the optimum's to nine digits".into()
        } else {
            format!("are {} of their length away from the optimum's", percent(distance))
        };
        format!(
            "{end} the MSE is {} the optimum's, and the weights {near}: {verdict}.",
            against(problem.rows.mse(&run.end.x), self.best.mse())
        )
    }

    pub fn on_raw(&self, section: Section, descent: &Descent, sweep: &[Descent]) -> Section {
        let (spectrum, w) = (&self.raw.spectrum, &descent.run.end.x);
        let fewest = spectrum.steps_to_shrink(2.0 / (spectrum.largest + spectrum.smallest), 1000.0);
        let prospect = if fewest > self.epochs as f64 {
            format!(
                "So no stable rate reaches the optimum in {}, whatever the sheet's hint suggests.",
                count(self.epochs, "epoch")
            )
        } else {
            format!("So a well-chosen rate can reach the optimum within {}.", count(self.epochs, "epoch"))
        };
        let section = section
            .formula(r"w ← w − η\,Φ^\top(Φw − y), \quad \text{stable only if }\,η < \frac{2}{λ_{\text{max}}(Φ^\top Φ)}")
            .table(
                weights_table(&format!("Raw features at η = {}; the stability limit is {}.", number(descent.rate), digits(spectrum.stability_limit(), 4)))
                    .row(weights_row("descent", w, self.raw.rows.mse(w)))
                    .row(weights_row("optimum", &self.best.weights(), self.best.mse())),
            )
            .alerts(divergence(&descent.run, "η", descent.rate, spectrum))
            .figure(self.figure("raw", self.raw, descent))
            .text(format!(
                "{} The largest column sets the stability limit, and at such a rate the weights of the small columns hardly move. The condition number \
                 of ΦᵀΦ is κ = {}: even the best fixed rate needs {} epochs to shrink the error a thousandfold in every direction. {prospect}",
                self.outcome(self.raw, descent), digits(spectrum.condition_number(), 3), digits(fewest, 2)
            ));
        self.sweep(section, sweep)
    }

    fn sweep(&self, section: Section, sweep: &[Descent]) -> Section {
        let limit = self.raw.spectrum.stability_limit();
        let has_risen =
            |descent: &Descent| descent.run.stop == Stop::Diverged || descent.run.end.value > descent.losses[0];
        let line = |descent: &Descent| {
            let (end, loss) = match descent.run.stop {
                Stop::Diverged => {
                    (format!("diverged: overflows at epoch {}", descent.run.steps + 1), "Inf or NaN".into())
                }
                _ => (
                    (if has_risen(descent) { "diverged: still finite" } else { "stable" }).into(),
                    number(descent.run.end.value),
                ),
            };
            [digits(descent.rate, 3), digits(descent.rate / limit, 3), end, loss]
        };
        let panel = |title: &str, risen: bool| {
            let curves = sweep.iter().enumerate().filter(|(_, descent)| has_risen(descent) == risen);
            let series = curves.map(|(i, descent)| {
                Series::steps(format!("η = {}", digits(descent.rate, 3)), Colour::nth(i), 0, &descent.losses)
            });
            Plot::new("epoch", LOSS).titled(title).scales(Scale::Linear, Scale::Log).with(series)
        };
        section
            .table(Table::new("A sweep of learning rates on raw features.", ["η", "η / limit", "Outcome", "Final loss"]).rows(sweep.iter().map(line)))
            .figure(Figure::new("raw-rates", "The loss for each rate of the sweep. A curve that ends early has overflowed.", [panel("stable", false), panel("diverged", true)]))
            .text(format!(
                "{} of the {} rates diverge. Above the limit, each step overshoots along the steepest direction by more than the error that it set out to \
                 remove, so the error grows by a constant factor, a straight line on the log scale, until it becomes Inf and then NaN.",
                sweep.iter().filter(|descent| has_risen(descent)).count(),
                sweep.len()
            ))
    }

    pub fn on_normalized(
        &self,
        section: Section,
        problem: &Problem,
        descent: &Descent,
        new_x: &[f64],
        predicted: &Vector,
    ) -> Section {
        let (w, scaler, mse) = (&descent.run.end.x, &problem.scaler, problem.rows.mse(&descent.run.end.x));
        let exact = solve::features(new_x).predict(&self.best.weights());
        let conditioning = |label: &str, problem: &Problem| {
            [
                label.into(),
                digits(problem.spectrum.condition_number(), 4),
                digits(problem.spectrum.stability_limit(), 4),
            ]
        };
        let (before, after) = (self.raw.spectrum.condition_number(), problem.spectrum.condition_number());
        let effect = if after < before { "cuts" } else { "does not lower" };
        let needed = Some(problem.spectrum.steps_to_shrink(descent.rate, 1000.0)).filter(|steps| steps.is_finite());
        let needed = needed
            .map(|steps| format!(", and at this rate the error shrinks a thousandfold in {} epochs", digits(steps, 2)));
        section
            .text("`Standardizer` subtracts each column's mean μ and divides by its standard deviation σ. The column of ones stays as it is.")
            .formula(r"\hat{φ}_j(x) = \frac{φ_j(x) − μ_j}{σ_j}, \quad w_j = \frac{\hat{w}_j}{σ_j}, \quad w_0 = \hat{w}_0 − \sum_{j=1}^3 w_j\,μ_j")
            .table(Table::new("The training rows' statistics.", ["Statistic"].iter().chain(&TERMS[1..])).row(row("mean μ", scaler.mean.iter().zip(&scaler.std).map(|(&mean, std)| if mean.abs() < 1e-13 * std { 0.0 } else { mean }))).row(row("std σ", scaler.std.to_vec())))
            .table(
                weights_table(&format!("Normalized features at η = {}.", number(descent.rate)))
                    .row(weights_row("descent, normalized units", w, mse))
                    .row(weights_row("descent, raw units", &scaler.raw_weights(w), mse))
                    .row(weights_row("optimum, raw units", &self.best.weights(), self.best.mse())),
            )
            .alerts(divergence(&descent.run, "η", descent.rate, &problem.spectrum))
            .figure(self.figure("normalized", problem, descent))
            .table(Table::new("What normalization changes.", ["Features", "Condition number", "Stability limit"]).row(conditioning("raw", self.raw)).row(conditioning("normalized", problem)))
            .text(format!(
                "{} Normalization leaves the best cubic unchanged, and changes only the shape of the loss. It {effect} the condition number (from {} to {}){}.",
                self.outcome(problem, descent), digits(before, 3), digits(after, 3), needed.unwrap_or_default()
            ))
            .text("A new point is normalized with the μ and σ of the training rows, never with its own: the weights mean something only in those units.")
            .table(Table::new("Predictions at new points.", ["x", "Descent", "Optimum"]).rows((0..new_x.len()).map(|i| [new_x[i], predicted[i], exact[i]].map(number))))
    }
}

pub fn hand_in(section: Section, names: &Names, rates: [f64; 2]) -> Section {
    let contents = [
        "descent on raw features".into(),
        "descent on normalized features".into(),
        rates[0].to_string(),
        rates[1].to_string(),
    ];
    section
        .table(Table::new(format!("The files in {}.", code(&names.zip)), ["File", "Content"]).rows(names.paths().into_iter().zip(contents).map(<[String; 2]>::from)))
        .text("Each script needs only Python's standard library. It reads the data file named by its first argument, or `data_regress.txt`, and prints its weights as a JSON list.")
}
