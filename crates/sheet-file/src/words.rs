//! A recipe in words and formulas, so exact that a student who follows them gets its numbers.

use fitlab_core::preprocessing::Values;
use recipe::{Bias, Encoding, Loss, Method, Recipe, Scaling, Split, Splitter, Start, Step, Table, Test};
use report::{Block, code, listed, percent};

use crate::choices::Experiment;

/// A topic, what is said of it, and perhaps a formula.
#[derive(PartialEq)]
pub struct Statement(&'static str, String, Option<String>);

impl Statement {
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        [Block::Text(format!("{}. {}", self.0, self.1))].into_iter().chain(self.2.clone().map(Block::Formula))
    }
}

/// The setting that is `swept` is spoken of by its symbol.
pub fn describe(experiment: &Experiment, table: &Table, swept: Option<&str>) -> Vec<Statement> {
    let recipe = &experiment.recipe;
    let value =
        |name: &str, value: f64| if swept == Some(name) { "each of the values below".into() } else { exactly(value) };
    let statements = [
        Some(rows(recipe, &value)),
        Some(columns(recipe, table, &value)),
        scaling(recipe, table),
        Some(loss(experiment, &value)),
        Some(method(recipe, &value)),
        stopping(recipe, &value),
    ];
    statements.into_iter().flatten().collect()
}

/// With every digit, as a student types it.
pub fn exactly(value: f64) -> String {
    if value == 0.0 || (1e-4..1e15).contains(&value) { value.to_string() } else { format!("{value:e}") }
}

type Value<'a> = dyn Fn(&str, f64) -> String + 'a;

fn rows(recipe: &Recipe, value: &Value) -> Statement {
    let how = match recipe.split {
        Split::Share { by, test_fraction, seed } => {
            let share = percent(1.0 - test_fraction);
            let (numbers, fraction) =
                (format!("s = {}", value("seed", seed.into())), value("test_fraction", test_fraction));
            let call = match by {
                Splitter::ScikitLearn => {
                    "Split them with scikit-learn's `train_test_split(test_size=f, random_state=s)`".into()
                }
                Splitter::Permutation => {
                    "After `np.random.seed(s)`, the first ⌊(1 − f)n⌋ rows of `np.random.permutation(n)` train".into()
                }
                Splitter::Sample => "The rows of `DataFrame.sample(frac=1 - f, random_state=s)` train".into(),
                Splitter::Mask => "After `np.random.seed(s)`, the rows where `np.random.rand(n) < 1 - f` train".into(),
                Splitter::InOrder => format!("The first {share} of them, rounded down, train"),
            };
            if by == Splitter::InOrder {
                format!("{call}, and the rest are for testing.")
            } else {
                format!("{call}, with f = {fraction} and {numbers}. The other rows are for testing.")
            }
        }
        Split::Given => "Those of the first file train, and those of the second are for testing.".into(),
        _ => "All of them train.".into(),
    };
    Statement("Rows", format!("Leave out any row with a missing value. {how}"), None)
}

fn columns(recipe: &Recipe, table: &Table, value: &Value) -> Statement {
    const NAMED: usize = 30;
    let all = table.rows.features.columns().iter();
    let (words, numbers): (Vec<_>, Vec<_>) =
        all.clone().partition(|column| matches!(column.values, Values::Words { .. }));
    let is_coded = recipe.encoding == Encoding::IntegerCodes;
    let names = |columns: Vec<&fitlab_core::preprocessing::Column>| {
        let more = (columns.len() > NAMED).then(|| format!("the {} that follow", columns.len() - NAMED));
        listed(columns.iter().take(NAMED).map(|column| code(&column.name)).chain(more))
    };
    let mut parts = Vec::from_iter((recipe.bias != Bias::None).then(|| "a column of ones for the bias".to_owned()));
    let degree = value("degree", recipe.degree as f64);
    let powers = if degree == "1" { String::new() } else { format!(", each as its powers from 1 up to {degree}") };
    let plain = if is_coded { all.collect() } else { numbers };
    parts.extend((!plain.is_empty()).then(|| names(plain) + &powers));
    let levels = match recipe.encoding {
        _ if words.is_empty() => String::new(),
        Encoding::IntegerCodes => format!(" In {}, number the levels from 0, in sorted order.", names(words)),
        encoding => {
            let which = if encoding == Encoding::DroppedLevel { "each level but the first" } else { "each level" };
            parts.push(format!("for {}, a column of zeros and ones for {which}, in sorted order", names(words)));
            String::new()
        }
    };
    Statement(
        "Columns",
        format!("y is {}. X holds, in this order: {}.{levels}", code(&table.target), parts.join("; ")),
        None,
    )
}

fn scaling(recipe: &Recipe, table: &Table) -> Option<Statement> {
    let formula = match recipe.scaling {
        Scaling::Unscaled => return Some(Statement("Scaling", "Leave the columns as they are.".into(), None)),
        Scaling::Standard => r"z = \frac{x − μ}{σ}, \quad σ^2 = \frac{1}{n}\sum_i (x_i − μ)^2",
        Scaling::SampleStd => r"z = \frac{x − μ}{σ}, \quad σ^2 = \frac{1}{n − 1}\sum_i (x_i − μ)^2",
        Scaling::MinMax => r"z = \frac{x − \min x}{\max x − \min x}",
    };
    let has_one_hot = table.has_words() && recipe.encoding != Encoding::IntegerCodes;
    let which = if has_one_hot && !recipe.scales_one_hot {
        "each numeric column, but not the one-hot columns,"
    } else {
        "each column but that of the bias"
    };
    let text = format!(
        "Scale {which} with the statistics of the training rows. Use the same statistics for any other rows. Do \
         not scale y."
    );
    Some(Statement("Scaling", text, Some(formula.into())))
}

fn loss(Experiment { recipe, validation }: &Experiment, value: &Value) -> Statement {
    let factor = match recipe.loss {
        Loss::SSE => "",
        Loss::HALF_SSE => r"\frac{1}{2}",
        Loss::MSE => r"\frac{1}{n}",
        Loss::HALF_MSE => r"\frac{1}{2n}",
    };
    let lambda = value("lambda", recipe.penalty.lambda);
    let text = match validation {
        Some(it) => format!(
            "Minimize this over the n training rows, with the bias left out of the penalty. Try λ = {}. Take the \
             one with the lowest mean MSE over the folds of `KFold({}, shuffle=True, random_state={})` on the training \
             rows, scaling anew in each fold, and then train on all of them.",
            listed(it.lambdas.iter().map(|&lambda| exactly(lambda))),
            it.folds,
            it.seed
        ),
        None if lambda == "0" => "Minimize this over the n training rows.".into(),
        None => {
            format!("Minimize this over the n training rows, with λ = {lambda} and the bias left out of the penalty.")
        }
    };
    let penalty = if validation.is_some() || lambda != "0" { r" + λ\sum_{j ≥ 1} w_j^2" } else { "" };
    Statement("Loss", text, Some(format!("L(w) = {factor}‖Xw − y‖^2{penalty}")))
}

fn method(recipe: &Recipe, value: &Value) -> Statement {
    let start = match recipe.start {
        Start::Ones => "Start with every weight at one.",
        Start::Uniform { .. } => "Draw the starting weights uniformly from [0, 1).",
        Start::Normal { .. } => "Draw the starting weights from the standard normal distribution.",
        _ => "Start with every weight at zero.",
    };
    let rate = |step: Step| match step {
        Step::Fixed(rate) => format!("α = {}", value("step", rate)),
        Step::Round { .. } => "α the largest of 1, 2 or 5 times a power of ten that is at most 1.8 over the \
         largest eigenvalue of the Hessian of L"
            .into(),
    };
    let descent = Some(r"w ← w − α\,∇L(w)".to_owned());
    let (text, formula) = match recipe.method {
        Method::Exact => ("Find the minimum in closed form, by setting the gradient to zero.".into(), None),
        Method::ToConvergence => {
            (format!("{start} Descend with any stable step, until the weights no longer change."), descent)
        }
        Method::Descent(step) => {
            (format!("{start} In each step move all weights at once, with {}.", rate(step)), descent)
        }
        Method::Armijo { delta, .. } => (
            format!("{start} In each step start at α = 1, and halve α until L falls by at least {delta}·α‖∇L‖²."),
            descent,
        ),
        Method::BoldDriver { .. } => (
            format!(
                "{start} In each step start at 1.1 times the last α, which is 1 before the first step, and \
                 halve α until L falls."
            ),
            descent,
        ),
        Method::Sgd { step, shuffle } => {
            let order =
                if shuffle.is_some() { "in a new random order each time" } else { "in the order that the split gives" };
            let factor = if recipe.loss.is_halved { "" } else { "2" };
            let formula = format!(r"w ← w − {factor}α\,(w^\top x_i − y_i)\,x_i");
            (
                format!("{start} A step is an epoch: one update for each training row, {order}, with {}.", rate(step)),
                Some(formula),
            )
        }
    };
    Statement("Method", text, formula)
}

fn stopping(recipe: &Recipe, value: &Value) -> Option<Statement> {
    let most = value("max_iterations", recipe.stop.max_iterations as f64);
    let change = match recipe.stop.test {
        _ if recipe.method.ends_at_minimum() => return None,
        Test::Never => return Some(Statement("Stopping", format!("The number of steps is {most}."), None)),
        Test::LossChange => "L changes",
        Test::MaxWeightChange => "every weight changes",
        Test::StepNorm => "w moves, in Euclidean length,",
    };
    let epsilon = value("epsilon", recipe.stop.epsilon);
    Some(Statement(
        "Stopping",
        format!("Stop after the first step in which {change} by less than {epsilon}. The limit of steps is {most}."),
        None,
    ))
}
