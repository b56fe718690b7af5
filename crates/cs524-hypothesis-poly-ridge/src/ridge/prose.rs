//! The text, tables and figures of problem 3.

use assignment::explain::{against, lowest, over_lambdas, validation_plot, weight_name};
use fitlab_core::regression::CrossValidation;
use report::{Colour, Figure, Plot, Scale, Section, Series, Table, code, digits, listed, number, percent};

use super::descent::is_too_slow;
use super::{DescentCheck, Standardized, TradeOff};

const ROWS_SHOWN: usize = 40;
const MSE: &str = "MSE (target’s unit, squared)";

pub fn standardization(section: Section, data: &Standardized) -> Section {
    let (means, variances) = (data.after.means(), data.after.variances());
    let row = |j: usize| {
        let mean = format!("{:.6}", (means[j] * 1e6).round() / 1e6 + 0.0);
        [
            data.names[j].clone(),
            number(data.scaler.mean[j]),
            number(data.scaler.std[j]),
            mean,
            format!("{:.6}", variances[j]),
        ]
    };
    let (constant, varying): (Vec<usize>, Vec<usize>) = (0..means.len()).partition(|&j| data.scaler.std[j] == 0.0);
    let worst = |miss: &dyn Fn(usize) -> f64| digits(varying.iter().map(|&j| miss(j).abs()).fold(0.0, f64::max), 2);
    let constant = Some(listed(constant.iter().map(|&j| code(&data.names[j])))).filter(|names| !names.is_empty());
    section
        .text("A column of words becomes one-hot columns, without its first level in sorted order, which the bias absorbs. Then every column is standardized:")
        .formula(r"z_j = \frac{x_j − μ_j}{σ_j}, \quad μ_j = \frac{1}{n}\sum_i x_{ij}, \quad σ_j^2 = \frac{1}{n}\sum_i (x_{ij} − μ_j)^2")
        .table(Table::new("The features on the training rows, before and after.", ["Feature", "μ", "σ", "Mean of z", "Variance of z"]).rows((0..means.len().min(ROWS_SHOWN)).map(row)))
        .text(format!(
            "The means are within {} of 0 and the variances within {} of 1{}. This matters for ridge regression, whose penalty treats all weights alike.",
            worst(&|j| means[j]),
            worst(&|j| variances[j] - 1.0),
            constant.map(|names| format!(", except for the constant {names}, set to 0")).unwrap_or_default()
        ))
        .text(
            "The sheet standardizes before it splits; we split first. Otherwise μ and σ would carry information from the test rows into training, \
             and the test error would no longer be that of unseen data. For the same reason they are computed again inside each fold.",
        )
}

pub fn partition(section: Section, train: usize, test: usize, fold_sizes: &[usize], seed: u32) -> Section {
    let mut sizes = fold_sizes.to_vec();
    sizes.dedup();
    section
        .table(Table::new("The partition.", ["Test rows", "Training rows", "Folds", "Rows in a fold"]).row([test.to_string(), train.to_string(), fold_sizes.len().to_string(), listed(sizes)]))
        .text(format!(
            "Each fold in turn is the validation set, while the others train the model. The rows are those that scikit-learn's `train_test_split` \
             and shuffled `KFold` pick with random_state = {seed}."
        ))
}

pub fn descent(section: Section, checks: &[DescentCheck], names: &[String]) -> Section {
    let row = |c: &DescentCheck| {
        [
            digits(c.lambda, 4),
            digits(c.spectrum.condition_number(), 3),
            c.run.steps.to_string(),
            digits(c.distance, 2),
            number(c.test_mse),
        ]
    };
    let weights = |j: usize| {
        [weight_name(names, j)].into_iter().chain(checks.iter().map(move |check| number(check.run.end.x[j])))
    };
    let header =
        ["Weight".to_owned()].into_iter().chain(checks.iter().map(|check| format!("λ = {}", digits(check.lambda, 4))));
    let too_slow = checks.iter().any(|check| is_too_slow(&check.spectrum)).then(|| {
        "At some λ the loss is so badly conditioned that descent from zero would not converge within 5000 iterations. There it starts from the closed form.".to_owned()
    });
    section
        .formula(r"J(w) = ‖w_0 + Xw − Y‖^2 + λ‖w‖^2, \quad ∇_w J = 2X^\top(w_0 + Xw − Y) + 2λw, \quad \frac{∂J}{∂w_0} = 2\sum_i (\hat{y}_i − y_i)")
        .text(
            "`ridgereg(X, Y, λ)` starts at zero and steps against this gradient until the weights stop moving. The bias w₀ is not penalized. The step \
             length is close to the best fixed one, 2 over the sum of the Hessian's extreme eigenvalues. `predridgereg(X, weights)` returns w₀ + Xw. \
             Exercises 3.4 and 3.5 use this descent for every fit. We check it against the closed form (XᵀX + λI)w* = Xᵀ(Y − w₀):",
        )
        .table(Table::new("Descent against the closed form, on the training rows.", ["λ", "Condition number", "Iterations", "‖w − w*‖ / ‖w*‖", "Test MSE"]).rows(checks.iter().map(row)))
        .alerts(too_slow)
        .table(Table::new("The weights of the standardized features.", header).rows((0..=names.len().min(ROWS_SHOWN)).map(weights)))
}

fn lambda_plot(y_label: &str) -> Plot {
    Plot::new("λ", y_label).scales(Scale::Log, Scale::Auto)
}

/// The positions of the smallest and the largest λ.
fn ends(lambdas: &[f64]) -> (usize, usize) {
    (lowest(lambdas), lowest(&lambdas.iter().map(|lambda| -lambda).collect::<Vec<_>>()))
}

fn on_the_edge(lambdas: &[f64], best: usize) -> &'static str {
    match ends(lambdas) {
        (first, last) if first == last => " It is the only λ tried.",
        (first, _) if first == best && lambdas[best] > 0.0 => {
            " That is the lower edge of the grid, so the true minimum may lie below it, or at no penalty at all."
        }
        (_, last) if last == best => " That is the upper edge of the grid, so a larger λ may do better still.",
        _ => "",
    }
}

pub fn cross_validation(section: Section, validation: &CrossValidation) -> Section {
    let (lambdas, mean, error) = (&validation.lambdas, validation.mean_mse(), validation.standard_error());
    let (best, simplest, (first, last)) = (validation.best(), validation.one_standard_error(), ends(lambdas));
    let marks = [
        Series::mark("lowest mean", Colour::Red, lambdas[best]),
        Series::mark("one standard error", Colour::Green, lambdas[simplest]),
    ];
    let near = |values: &[f64]| {
        (0..lambdas.len())
            .map(|i| (lambdas[i], values[i]))
            .filter(|point| point.0 <= 4.0 * lambdas[best] || point.1 <= 1.001 * mean[best])
            .unzip()
    };
    let (near_lambdas, near_means): (Vec<f64>, Vec<f64>) = near(&mean.to_vec());
    let panels = [
        validation_plot(validation, MSE).titled("all folds").with([marks[1].clone()]),
        lambda_plot(MSE)
            .titled("the mean near its minimum")
            .with([over_lambdas(&near_lambdas, "mean", Colour::Blue, near_means).dotted(), marks[0].clone()]),
    ];
    let row = |label: &str, i: usize| [label.into(), number(lambdas[i]), number(mean[i])];
    let (best_fold, worst_fold) = report::extent(validation.fold_mse.column(best).iter().copied());
    let gain = if mean[first] - mean[best] < error {
        "The gain over the smallest λ is less than one standard error, so there is little overfitting for a penalty to cure."
    } else {
        "The gain over the smallest λ is more than one standard error, so the penalty cures real overfitting."
    };
    let high_end = if mean[last] > mean[best] + error {
        format!(
            " At the largest λ the mean is {} its minimum: the weights are shrunk so far that the model underfits.",
            against(mean[last], mean[best])
        )
    } else {
        String::new()
    };
    section
        .table(
            Table::new("The mean validation error at notable λ.", ["Choice", "λ", "Mean MSE"])
                .rows([row("smallest λ", first), row("lowest mean", best), row("one standard error", simplest), row("largest λ", last)]),
        )
        .figure(Figure::new("cross-validation", "The validation error against λ.", panels))
        .text(format!(
            "We choose λ = {}, which has the lowest mean error.{} There the folds range from {} to {}, depending on which rows they hold, so the \
             mean has a standard error of {}. {gain}{high_end} The largest λ within one standard error of the minimum is {}; it is the choice for \
             whoever wants the most strongly shrunk model that the folds cannot tell from the best.",
            digits(lambdas[best], 4), on_the_edge(lambdas, best), digits(best_fold, 3), digits(worst_fold, 3),
            digits(error, 2), digits(lambdas[simplest], 4)
        ))
}

pub fn trade_off(section: Section, curves: &TradeOff, validation: &CrossValidation, bootstraps: usize) -> Section {
    let (lambdas, TradeOff { train_mse, test_mse, variance }) = (&validation.lambdas, curves);
    let (best, validated, (first, last)) = (lowest(test_mse), validation.best(), ends(lambdas));
    let row = |label: &str, i: usize| {
        [label.into(), number(lambdas[i]), number(train_mse[i]), number(test_mse[i]), number(variance[i])]
    };
    let errors = [
        over_lambdas(lambdas, "training error", Colour::Blue, train_mse.clone()),
        over_lambdas(lambdas, "test error", Colour::Orange, test_mse.clone()),
    ];
    let panels = [
        lambda_plot(MSE).with(errors).with([Series::mark("lowest test error", Colour::Red, lambdas[best])]),
        lambda_plot("variance of a prediction").with([over_lambdas(
            lambdas,
            "variance",
            Colour::Green,
            variance.clone(),
        )]),
    ];
    let share = variance[first] / test_mse[first];
    let room = if share < 0.05 {
        "so there is little variance for a penalty to remove, and its bias soon costs more than it saves"
    } else {
        "so a penalty has much to gain before its bias costs more than it saves"
    };
    let agreement = if best == validated {
        "It coincides with the λ of 3.4.".into()
    } else {
        let cost = if test_mse[validated] < 1.01 * test_mse[best] {
            "so the disagreement hardly matters"
        } else {
            "so the two sets of rows do favour different models"
        };
        format!(
            "It does not coincide with the λ = {} of 3.4. The test error there is {} the lowest, {cost}.",
            digits(lambdas[validated], 4),
            against(test_mse[validated], test_mse[best])
        )
    };
    section
        .text(format!(
            "The variance is that of a test row's prediction over {bootstraps} refits on bootstrap resamples of the training rows, averaged over \
             the test rows. Every λ uses the same resamples. The expected error on a new row has three parts:"
        ))
        .formula(r"E[(\hat{y} − y)^2] = \text{bias}^2 + \text{variance} + \text{noise}")
        .table(
            Table::new("Errors and variance at notable λ.", ["Choice", "λ", "Training MSE", "Test MSE", "Variance"])
                .rows([row("smallest λ", first), row("lowest test error", best), row("chosen in 3.4", validated), row("largest λ", last)]),
        )
        .figure(Figure::new("bias-variance", "Training and test error against λ (left), and the variance on a scale of its own (right).", panels))
        .text(format!(
            "A penalty pulls the weights towards zero, which adds bias and makes the fit depend less on the particular rows. At the largest λ the training \
             error is {} that at the smallest, and the variance is {} its value there. At the smallest λ the variance is {} of the test error, {room}.",
            against(train_mse[last], train_mse[first]), against(variance[last], variance[first]), percent(share)
        ))
        .text(format!(
            "The test error is lowest at λ = {}.{} {agreement} Choosing λ on the test rows makes their error an optimistic estimate, since they have then \
             helped to fit the model. So we keep the λ of 3.4, and report its test MSE of {}.",
            digits(lambdas[best], 4), on_the_edge(lambdas, best), digits(test_mse[validated], 4)
        ))
}
