//! The report's text, tables and figures.

use assignment::explain::{against, divergence, ending, relative_distance, weight_name, with_refused_step};
use fitlab_core::optimizers::Stop;
use fitlab_core::regression::{Fit, Spectrum};
use report::{Colour, Figure, Plot, Scale, Section, Series, Table, code, count, digits, number, percent};

use crate::sheet::Settings;
use crate::solve::{Data, Descent, Results, first, largest_change};

pub struct Story<'a> {
    pub settings: &'a Settings,
    pub data: &'a Data,
    pub descent: &'a Descent,
    pub found: &'a Results,
    /// There for every section that speaks of it.
    pub spectrum: Option<Spectrum>,
}

impl Story<'_> {
    fn why_diverged(&self) -> Option<String> {
        divergence(&self.descent.run, "η", self.settings.eta, &self.spectrum?)
    }

    /// For sections that may be read alone.
    fn caveat(&self) -> Option<String> {
        let limit = self.spectrum.filter(|_| self.descent.run.stop == Stop::Diverged)?.stability_limit();
        Some(format!(
            "The run diverged, as η is above the stability limit {}: these values are no solution.",
            digits(limit, 4)
        ))
    }

    fn name(&self, j: usize) -> String {
        weight_name(&self.data.names, j)
    }

    pub fn exit(&self, section: Section) -> Section {
        let (run, Settings { eta, epsilon, .. }) = (&self.descent.run, self.settings);
        let pace = self.spectrum.filter(|spectrum| *eta < spectrum.stability_limit()).map(|spectrum| {
            let limit = spectrum.stability_limit();
            format!(
                " η is {} of the stability limit 2/λmax = {}, where λmax is the largest eigenvalue of XᵀX.",
                percent(eta / limit),
                digits(limit, 4)
            )
        });
        section
            .text(format!(
                "X holds a column of ones and {} for each of {}, and t is {}. The function `minimize` repeats",
                count(self.data.names.len(), "feature"),
                count(self.data.train.rows(), "training row"),
                code(&self.data.target)
            ))
            .formula(r"w ← w − η\,∇E(w), \quad E(w) = \frac{1}{2}‖Xw − t‖^2, \quad ∇E(w) = X^\top(Xw − t)")
            .text(format!(
                "with η = {} and ε = {}. The run {}.{}",
                number(*eta),
                number(*epsilon),
                ending(run, "iteration"),
                pace.unwrap_or_default()
            ))
            .table(
                Table::new("How the run ended.", ["Exit iteration", "Reason"])
                    .row([run.steps.to_string(), run.stop.to_string()]),
            )
            .alerts(self.why_diverged())
    }

    pub fn errors(&self, section: Section) -> Section {
        let (Results { train_mse, test_mse, .. }, Data { train, test, .. }) = (self.found, self.data);
        let mean = train.y().mean().unwrap_or_default();
        let baseline = (&test.y() - mean).pow2().mean().unwrap_or_default();
        let reason =
            if test_mse > train_mse { ", as is usual for rows that the weights were not fitted to" } else { "" };
        section
            .table(
                Table::new("Mean squared error at the exit.", ["Rows", "Count", "MSE"])
                    .row(["training".into(), train.rows().to_string(), digits(*train_mse, 7)])
                    .row(["test".into(), test.rows().to_string(), digits(*test_mse, 7)]),
            )
            .text(format!(
                "The test error is {} the training error{reason}. It is {} the {} that always predicting the training mean would give.",
                against(*test_mse, *train_mse),
                against(*test_mse, baseline),
                digits(baseline, 4)
            ))
            .alerts(self.caveat())
    }

    pub fn weights(&self, section: Section) -> Section {
        let rows = self.found.weights.iter().enumerate().map(|(j, &w)| [j.to_string(), self.name(j), number(w)]);
        section.table(Table::new("The first weights.", ["j", "Column", "wⱼ"]).rows(rows)).alerts(self.caveat())
    }

    pub fn predictions(&self, section: Section) -> Section {
        let rows = self.found.predictions.iter().zip(1..).map(|(&predicted, row)| [row.to_string(), number(predicted)]);
        section.table(Table::new("The first predictions.", ["Test row", "Prediction"]).rows(rows)).alerts(self.caveat())
    }

    pub fn comparison(&self, section: Section, best: &Results, fit: &Fit) -> Section {
        let found = self.found;
        let row = |name: String, ours: f64, exact: f64| [name, number(ours), number(exact), digits(ours - exact, 3)];
        let weights = found
            .weights
            .iter()
            .zip(&best.weights)
            .enumerate()
            .map(|(j, (&a, &b))| row(format!("weight {j}: {}", self.name(j)), a, b));
        let predictions = found
            .predictions
            .iter()
            .zip(&best.predictions)
            .zip(1..)
            .map(|((&a, &b), i)| row(format!("prediction {i}"), a, b));
        let table = Table::new(
            "Gradient descent beside the closed form.",
            ["Quantity", "Descent", "Closed form", "Difference"],
        )
        .row(row("training MSE".into(), found.train_mse, best.train_mse))
        .row(row("test MSE".into(), found.test_mse, best.test_mse));
        section
            .text("The closed form, `LeastSquares::fit`, sets the gradient to zero and so finds the exact minimum of E:")
            .formula(r"X^\top X\,w^* = X^\top t")
            .table(table.rows(weights).rows(predictions))
            .text(format!(
                "The training error of descent is {} that of the closed form, which no weights can beat. Its test error is {} the closed form's{}.",
                against(found.train_mse, best.train_mse),
                against(found.test_mse, best.test_mse),
                if found.test_mse < best.test_mse * (1.0 - 1e-9) { ": stopping short keeps the weights small, much as a penalty would" } else { "" }
            ))
            .text(self.why_they_differ(fit))
            .alerts(self.caveat())
    }

    fn why_they_differ(&self, fit: &Fit) -> String {
        let (run, exact, eta) = (&self.descent.run, fit.weights(), self.settings.eta);
        let Some(spectrum) = self.spectrum.filter(|spectrum| eta < spectrum.stability_limit()) else {
            return "They differ because η is above the stability limit, so descent cannot reach the minimum.".into();
        };
        let distance = relative_distance(&run.end.x, &exact);
        if distance < 1e-3 {
            return format!(
                "The two weight vectors agree to within {} of their length: descent has reached the minimum.",
                percent(distance)
            );
        }
        let cause = match run.stop {
            Stop::Converged => {
                "The stopping test looks at how little the weights move, not at how far they still have to go, so it ends the run early."
            }
            _ => "The run ended long before that.",
        };
        let ambiguity = if spectrum.flat_directions > 0 {
            " Some columns are also collinear, so different weights can fit equally well."
        } else {
            ""
        };
        format!(
            "The weight vectors differ by {} of the closed form's length. The reason is the shape of E: XᵀX has condition number \
             κ = {}, so E is a valley that is far flatter in some directions than in others. Along the flattest, each step removes only \
             the share ηλmin = {} of the remaining error, and shrinking it tenfold takes {} iterations, against the {} taken. {cause} \
             Flat directions are those that barely change a prediction, which is why errors and predictions are less affected than weights.{ambiguity}",
            percent(distance),
            digits(spectrum.condition_number(), 3),
            digits(eta * spectrum.smallest, 2),
            digits(spectrum.steps_to_shrink(eta, 10.0), 2),
            run.steps
        )
    }

    pub fn curve(&self, section: Section, minimum: f64) -> Section {
        let errors = &self.descent.errors;
        let (start, end) = (errors[0], errors[errors.len() - 1]);
        let drawn = with_refused_step(errors, &self.descent.run);
        let excess: Vec<f64> = drawn.iter().map(|error| error - minimum).collect();
        let curve = |y_label: &str, values: &[f64]| {
            Plot::new("iteration", y_label).with([Series::steps("gradient descent", Colour::Blue, 0, values)])
        };
        let panels = [
            curve("training error E", &drawn).scales(Scale::Linear, Scale::Auto).with([Series::level(
                "minimum E* (closed form)",
                Colour::Red,
                minimum,
            )]),
            curve("E − E*", &excess).scales(Scale::Linear, Scale::Log),
        ];
        let shape = match errors.iter().position(|&error| start - error >= 0.9 * (start - end)) {
            _ if drawn.windows(2).any(|pair| pair[1] > pair[0] * (1.0 + 1e-12)) => {
                "E turns upward: the steps overshoot in the steepest direction, and that error grows.".into()
            }
            _ if errors.len() == 1 => "No step was taken, so the curve is a single point.".into(),
            Some(i) if 4 * i < errors.len() => format!(
                "E falls at every step, as it must for a stable η on a convex quadratic. 90% of the drop takes only {} of {}. The steep \
                 directions of E are settled first; the long tail is the slow progress along the flat ones, which the log scale shows \
                 still going on after the left curve looks level.",
                i,
                count(errors.len() - 1, "iteration")
            ),
            _ => {
                "E falls at every step and has not yet levelled off: the run is still in its first, steep phase.".into()
            }
        };
        section
            .table(
                Table::new("The training error E.", ["At the start", "At the exit", "Minimum E*"])
                    .row([start, end, minimum].map(number)),
            )
            .figure(Figure::new(
                "error",
                "The training error against the iteration (left), and its distance from the minimum (right).",
                panels,
            ))
            .text(format!("{shape} At the exit, E is {} its minimum.", against(end, minimum)))
            .alerts(self.caveat())
    }

    pub fn demo(&self, section: Section) -> Section {
        let Settings { eta, epsilon, iteration, .. } = *self.settings;
        let Some((before, after)) = &self.descent.demo else {
            return section
                .alerts([format!(
                    "Iteration {iteration} was never taken: the run {}.",
                    ending(&self.descent.run, "iteration")
                )])
                .alerts(self.caveat());
        };
        let (train, (moved_most, change)) = (&self.data.train, largest_change(before, after));
        let (error_sum, sse) = (train.errors(&before.x).sum(), train.mse(&after.x) * train.rows() as f64);
        let row = |j: usize| {
            [
                self.name(j),
                number(before.x[j]),
                number(before.gradient[j]),
                number(-eta * before.gradient[j]),
                number(after.x[j]),
            ]
        };
        let verdict = if change < epsilon {
            "below ε, so the run stops"
        } else {
            "not below ε, so the test does not stop the run"
        };
        section
            .heading(format!("1. The gradient at iteration {iteration}"))
            .formula(r"∇E(w) = X^\top(Xw − t) = (X^\top X)\,w − X^\top t")
            .text(format!(
                "`SummaryLoss::at` uses the second form, whose two sums over the rows are computed once. The bias's column is all ones, so \
                 its entry is the sum of the {} errors ŷ − t, which is {}.",
                train.rows(),
                number(error_sum)
            ))
            .heading("2. The weight update")
            .formula(r"w_{\text{new}} = w − η\,∇E(w)")
            .text(format!(
                "`minimize` takes this step, with η from `Fixed::step_length`. For the bias: {} − {} × ({}) = {}.",
                number(before.x[0]), number(eta), number(before.gradient[0]), number(after.x[0])
            ))
            .table(Table::new(format!("Iteration {iteration}, for the first weights."), ["Column", "w", "∇E(w)", "−η∇E(w)", "new w"]).rows((0..first(&after.x).len()).map(row)))
            .heading("3. The error value")
            .formula(r"E(w_{\text{new}}) = \frac{1}{2}\sum_n (w_{\text{new}}^\top x_n − t_n)^2")
            .text(format!("The same call of `SummaryLoss::at` returns E = ½ × {} = {}. Before the step it was {}.", number(sse), number(after.value), number(before.value)))
            .heading("4. The stopping test")
            .formula(r"\max_j |w_{\text{new},j} − w_j| < ε")
            .text(format!(
                "`Stopping::max_weight_change` sets this test. The weight of {} moved most, by {}. With ε = {} that is {verdict}.",
                code(&self.name(moved_most)), number(change), number(epsilon)
            ))
    }
}
