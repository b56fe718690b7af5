//! The aim, the method, and one update worked through.

use assignment::explain::weight_name;
use data::Dataset;
use fitlab_core::Vector;
use report::{Section, Table, code, digits, number, percent};

use crate::sheet::Init;
use crate::solve::{Lab, Update};

pub fn aim() -> Section {
    Section::new("Aim").text(
        "We fit a linear model by stochastic gradient descent (SGD) on a small data set, to see how the method works and how \
         its parameters affect it. We derive the update, follow one update by its numbers, record the training and validation \
         losses, and compare them with the exact least-squares optimum. Then we vary the learning rate, the starting weights and the batch size.",
    )
}

pub fn loading(section: Section, data: &Dataset, lab: &Lab) -> Section {
    let (low, high) =
        report::extent(data.rows.features.columns().iter().filter_map(|column| column.as_numbers()).flatten().copied());
    let (least, most) = report::extent(data.rows.y.iter().copied());
    let scale = match low.abs().max(high.abs()) {
        _ if low > high => "All features are one-hot columns.".into(),
        ..=10.0 => format!(
            "The numeric features lie between {} and {}, so no column dwarfs the others in a step.",
            digits(low, 4),
            digits(high, 4)
        ),
        _ => format!(
            "The numeric features range from {} to {}. They are used unscaled, which calls for a small learning rate.",
            digits(low, 4),
            digits(high, 4)
        ),
    };
    section.table(Table::new("The data.", ["Rows", "Features"]).row([data.rows.rows(), lab.names.len()])).text(format!(
        "The target {} runs from {} to {}. {scale}",
        code(data.selection.target()),
        number(least),
        number(most)
    ))
}

pub fn split(section: Section, lab: &Lab) -> Section {
    section
        .text(format!(
            "`train_test_split` holds out {} of the rows, the same ones as scikit-learn's function with random_state = {}. \
             Only the training rows move the weights; the validation rows tell how the model does on rows that it has not seen.",
            percent(lab.settings.validation_fraction),
            lab.settings.seed
        ))
        .table(Table::new("The split.", ["Training rows", "Validation rows"]).row([lab.train.rows(), lab.validation.rows()]))
}

pub fn start(section: Section, lab: &Lab, w0: &Vector) -> Section {
    let how = match lab.settings.init {
        Init::Zeros => "at zero",
        Init::Uniform => "uniformly at random in [0, 1)",
        Init::Normal => "from the standard normal distribution",
    };
    section.text(format!(
        "The {} weights, one for the bias and one for each feature, start {how}. The loss is convex, so there is no poor local \
         minimum to fall into, and zero is a safe start.",
        w0.len()
    ))
}

pub fn derivation(section: Section, initial_loss: f64) -> Section {
    section
        .text("With x₀ = 1 for the bias, the model predicts ŷ = wᵀx. The loss over n samples is the mean of each sample's own loss:")
        .formula(r"L(w) = \frac{1}{n}\sum_{i=1}^n ℓ_i(w), \quad ℓ_i(w) = \frac{1}{2}(w^\top x_i − y_i)^2")
        .text("By the chain rule, where the ½ cancels the 2 of the square:")
        .formula(r"\frac{∂ℓ_i}{∂w_j} = (w^\top x_i − y_i)\,\frac{∂(w^\top x_i)}{∂w_j} = (w^\top x_i − y_i)\,x_{ij}")
        .formula(r"∇ℓ_i(w) = (w^\top x_i − y_i)\,x_i, \quad ∇L(w) = \frac{1}{n}\sum_{i=1}^n ∇ℓ_i(w)")
        .text(format!(
            "So the gradient of one random sample equals ∇L on average, at 1/n of the cost. That is the idea of SGD. At the starting weights, L = {}.",
            number(initial_loss)
        ))
}

/// One row for each of the first weights.
fn by_weight(caption: &str, lab: &Lab, columns: &[(&str, &Vector)]) -> Table {
    let row = |j: usize| {
        [weight_name(&lab.names, j)].into_iter().chain(columns.iter().map(move |(_, values)| number(values[j])))
    };
    Table::new(caption, ["Column"].into_iter().chain(columns.iter().map(|column| column.0)))
        .rows((0..columns[0].1.len().min(16)).map(row))
}

pub fn gradient(section: Section, lab: &Lab, update: &Update) -> Section {
    let predicted = update.before.dot(&update.x);
    section
        .formula(r"G = (w^\top x − y)\,x")
        .text(format!(
            "The first update uses training row {}, whose target is y = {}. The prediction is wᵀx = {}, so the error is {}. \
             The function `sample_gradient` multiplies each entry of x by it.",
            update.row + 1, number(update.y), number(predicted), number(predicted - update.y)
        ))
        .table(by_weight("The first sample and its gradient.", lab, &[("x", &update.x), ("G", &update.gradient)]))
}

pub fn direction(section: Section, lab: &Lab, update: &Update) -> Section {
    section
        .formula(r"D = −G")
        .text("G points to where this sample's loss grows fastest, so D points to where it falls fastest. `Sgd::update` forms it together with the step.")
        .table(by_weight("The direction of the first update.", lab, &[("G", &update.gradient), ("D", &-&update.gradient)]))
}

pub fn update(section: Section, lab: &Lab, update: &Update) -> Section {
    let (eta, error) = (lab.settings.eta, |w: &Vector| number(w.dot(&update.x) - update.y));
    let step = -eta * &update.gradient;
    section
        .formula(r"w_t = w_{t−1} + η\,D")
        .text(format!(
            "`Sgd::update` takes this step with η = {}. For the bias: {} + {} × ({}) = {}. The error on this sample goes from {} to {}, \
             which is the factor 1 − η‖x‖² = {}.",
            number(eta), number(update.before[0]), number(eta), number(-update.gradient[0]), number(update.after[0]),
            error(&update.before), error(&update.after), digits(1.0 - eta * update.x.dot(&update.x), 4)
        ))
        .table(by_weight("The first update.", lab, &[("old w", &update.before), ("ηD", &step), ("new w", &update.after)]))
}
