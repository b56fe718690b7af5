//! Stochastic gradient descent on the housing data. The words are in `report.md.j2`.

mod pages;

use anyhow::Result;
use assignment::{Exercise, Plan, Sheet, Sources, Target};
use cli::parse;
use fitlab_core::optimizers::Stop;
use fitlab_core::textbook::{sample_gradient, sgd_epoch};
use fitlab_core::{Matrix, Vector};
use grading::{Answer, Free, Open, Rules};
use recipe::{
    Curve, Lab, Loss, Measure, Method, Quantity, Reading, Recipe, Run, Split, Start, Step, Stopping, Table, Weights,
};

pub fn main() -> std::process::ExitCode {
    assignment::run::<Settings>()
}

#[derive(clap::Args, Clone, serde::Serialize)]
struct Settings {
    /// The share of rows held out for validation
    #[arg(long, default_value_t = 0.25, value_parser = parse::fraction)]
    validation_fraction: f64,
    /// The learning rate η
    #[arg(long, default_value_t = 0.005, value_parser = parse::positive)]
    eta: f64,
    /// The passes over the training rows
    #[arg(long, default_value_t = 100, value_parser = parse::steps())]
    epochs: usize,
    /// The starting weights: zeros, uniform on [0, 1) or standard normal
    #[arg(long, default_value = "zeros", value_parser = INITS)]
    init: String,
    /// Visit the rows in the order of the split, and not in a new shuffle each epoch
    #[arg(long)]
    no_shuffle: bool,
    /// Splits the rows as scikit-learn's random_state does
    #[arg(long, default_value_t = 42)]
    seed: u32,
    /// Seeds the shuffles and the starting weights [default: --seed]
    #[arg(long)]
    shuffle_seed: Option<u32>,
}

const INITS: [&str; 3] = ["zeros", "uniform", "normal"];

impl Settings {
    /// One update w ← w + ηD for each sample, on the loss SSE / 2n.
    fn recipe(&self) -> Recipe {
        let seed = self.shuffle_seed.unwrap_or(self.seed);
        Recipe {
            split: Split::new(self.validation_fraction, self.seed),
            start: match self.init.as_str() {
                "uniform" => Start::Uniform { seed },
                "normal" => Start::Normal { seed },
                _ => Start::Zeros,
            },
            loss: Loss::HALF_MSE,
            method: Method::Sgd { step: Step::Fixed(self.eta), shuffle: (!self.no_shuffle).then_some(seed) },
            stop: Stopping::after(self.epochs),
            reading: Reading::of(Measure::Loss),
            ..Recipe::on(0)
        }
    }

    /// The same training under other learning rates, from other starts, and with full batches, each with its label.
    fn trials(&self, lab: &Lab) -> Result<[Vec<(String, Run)>; 3]> {
        let at_rate = |label: &str, recipe: Recipe| {
            let run = lab.run(&recipe)?;
            anyhow::Ok((format!("{label}η = {}", report::number(run.rate().unwrap_or_default())), run))
        };
        let rate = |eta: f64| at_rate("", Self { eta, ..self.clone() }.recipe());
        let start = |init: &str| Ok((init.into(), lab.run(&Self { init: init.into(), ..self.clone() }.recipe())?));
        let batch = |eta| {
            at_rate(
                "full batch, ",
                Recipe { method: Method::Descent(Step::or_round(eta, Loss::HALF_MSE)), ..self.recipe() },
            )
        };
        Ok([
            [self.eta / 100.0, self.eta / 10.0, self.eta, self.eta * 10.0, self.eta * 100.0]
                .map(rate)
                .into_iter()
                .collect::<Result<_>>()?,
            INITS.map(start).into_iter().collect::<Result<_>>()?,
            vec![at_rate("per sample, ", self.recipe())?, batch(Some(self.eta))?, batch(None)?],
        ])
    }
}

impl Sheet for Settings {
    const NAME: &str = "housing-sgd";
    const SCRIPT: &str = include_str!("report.md.j2");

    fn rules() -> Rules {
        Rules {
            free: vec!["unshuffled_split", "ones_start", "unhalved_loss", "summed_loss"],
            named: vec!["double_gradient", "train_validation_swapped"],
            settings: vec![
                Free::SEED,
                Free::TRAIN_ROWS.within(0.3, 0.99),
                Free::START,
                Free::new("validation_fraction").spelt(&["test_size", "val_size", "fraction"]),
                Free::new("eta").spelt(&["eta", "lr", "rate", "alpha", "step"]),
                Free::new("epochs").within(1.0, 5000.0).spelt(&["epoch", "iter"]),
                Free::new("init"),
                Free::new("no_shuffle"),
                Free::new("shuffle_seed"),
            ],
            ..Rules::default()
        }
    }

    fn load(&self, sources: &mut Sources, _: &[String]) -> Result<Vec<Table>> {
        Ok(vec![sources.table("housing/housing_scale", Target::NamedOrLast("y"))?])
    }

    fn exercises(&self, _: &[Table], _: Open) -> Result<Vec<Exercise>> {
        let mut plan = Plan::new(self.clone());
        plan.add("1").answer(size).explain(pages::ranges);
        plan.add("2").answer(split);
        plan.add("3").answer(|s, lab| Ok(Initial { init: s.init.clone(), weights: FirstEpoch::of(s, lab)?.start }));
        plan.add("4").answer(|s, lab| Ok(InitialLoss { initial_loss: FirstEpoch::of(s, lab)?.losses(0)[0][0] }));
        plan.add("5")
            .answer(|s, lab| Ok(Gradient { gradient: FirstEpoch::of(s, lab)?.gradient() }))
            .explain(pages::first_sample);
        plan.add("6")
            .answer(|s, lab| Ok(Direction { direction: -FirstEpoch::of(s, lab)?.gradient() }))
            .explain(pages::first_sample);
        plan.add("7")
            .answer(|s, lab| Ok(Updated { weights: FirstEpoch::of(s, lab)?.updated() }))
            .explain(pages::first_sample);
        plan.add("8").answer(first_epoch).explain(pages::first_epoch);
        plan.add("9").answer(training).explain(pages::epochs);
        plan.add("tuning").answer(tuning).explain(pages::tuning);
        plan.add("conclusion").explain(pages::tuning);
        plan.finish()
    }
}

/// The first epoch, which exercises 3 to 8 take apart with the textbook's functions.
struct FirstEpoch {
    run: Run,
    /// With its column of ones.
    x: Matrix,
    y: Vector,
    order: Vec<usize>,
    start: Vector,
    eta: f64,
}

impl FirstEpoch {
    fn of(settings: &Settings, lab: &Lab) -> Result<Self> {
        let run = lab.run(&Recipe { stop: Stopping::after(1), ..settings.recipe() })?;
        let rows = run.prepared().train().with_ones_column();
        let order = run.first_epoch()?.0;
        Ok(Self { x: rows.x().to_matrix(), y: rows.y().to_owned(), order, start: run.start(), eta: settings.eta, run })
    }

    fn gradient(&self) -> Vector {
        sample_gradient(&self.start, self.x.row(self.order[0]), self.y[self.order[0]])
    }

    fn updated(&self) -> Vector {
        sgd_epoch(&self.x, &self.y, self.start.clone(), self.eta, &self.order[..1])
    }

    /// The training and the validation loss at the start and after each of so many updates, until one overflows.
    fn losses(&self, updates: usize) -> Vec<[f64; 2]> {
        let mut w = self.start.clone();
        let mut losses = vec![self.run.errors_at(&w)];
        for row in self.order.iter().take(updates) {
            w = sgd_epoch(&self.x, &self.y, w, self.eta, &[*row]);
            losses.push(self.run.errors_at(&w));
        }
        losses.into_iter().take_while(|[train, _]| train.is_finite()).collect()
    }
}

#[derive(Answer)]
struct Size {
    #[answer(check)]
    rows: usize,
    #[answer(check)]
    features: usize,
}

fn size(settings: &Settings, lab: &Lab) -> Result<Size> {
    Ok(Size { rows: lab.tables()[0].rows.rows(), features: lab.prepare(&settings.recipe())?.encoder().features() })
}

#[derive(Answer)]
struct Sides {
    #[answer(check)]
    train_rows: usize,
    #[answer(check)]
    validation_rows: usize,
}

fn split(settings: &Settings, lab: &Lab) -> Result<Sides> {
    let rows = lab.prepare(&settings.recipe())?;
    Ok(Sides { train_rows: rows.train_rows().len(), validation_rows: rows.test_rows().len() })
}

#[derive(Answer)]
struct Initial {
    init: String,
    weights: Vector,
}

#[derive(Answer)]
struct InitialLoss {
    initial_loss: f64,
}

#[derive(Answer)]
struct Gradient {
    gradient: Vector,
}

#[derive(Answer)]
struct Direction {
    direction: Vector,
}

#[derive(Answer)]
struct Updated {
    weights: Vector,
}

#[derive(Answer)]
struct AfterFirstEpoch {
    updates: usize,
    loss_train: f64,
    loss_val: f64,
}

fn first_epoch(settings: &Settings, lab: &Lab) -> Result<AfterFirstEpoch> {
    let losses = FirstEpoch::of(settings, lab)?.losses(usize::MAX);
    let [loss_train, loss_val] = losses[losses.len() - 1];
    Ok(AfterFirstEpoch { updates: losses.len() - 1, loss_train, loss_val })
}

#[derive(Answer)]
struct Training {
    /// on the training rows, after the last epoch or after each
    #[answer(ask)]
    loss_train: Curve,
    /// the same on the validation rows
    #[answer(ask)]
    loss_val: Curve,
    /// after the last epoch; without them, a shuffled run cannot be verified
    #[answer(check, claim)]
    weights: Weights,
    optimal_loss_train: Option<f64>,
    optimal_loss_val: Option<f64>,
    epochs: usize,
    stop: Stop,
    stability_limit: Option<f64>,
}

fn training(settings: &Settings, lab: &Lab) -> Result<Training> {
    let run = lab.run(&settings.recipe())?;
    let exact = lab.shown(|| lab.run(&settings.recipe().exact()))?;
    Ok(Training {
        loss_train: run.curve(Quantity::TrainError),
        loss_val: run.curve(Quantity::TestError),
        weights: run.weights(),
        optimal_loss_train: exact.as_ref().map(Run::train_error),
        optimal_loss_val: exact.as_ref().map(Run::test_error),
        epochs: run.iterations(),
        stop: run.stop(),
        stability_limit: lab.shown(|| run.first_epoch())?.map(|(_, limit)| limit),
    })
}

#[derive(Answer)]
struct Tuning {
    rates: Vec<Trial>,
    starts: Vec<Trial>,
    methods: Vec<Trial>,
}

#[derive(Answer)]
struct Trial {
    run: String,
    eta: Option<f64>,
    stop: Stop,
    loss_train: f64,
    loss_val: f64,
}

fn tuning(settings: &Settings, lab: &Lab) -> Result<Tuning> {
    let trial = |(label, run): (String, Run)| Trial {
        run: label,
        eta: run.rate(),
        stop: run.stop(),
        loss_train: run.train_error(),
        loss_val: run.test_error(),
    };
    let [rates, starts, methods] = settings.trials(lab)?.map(|runs| runs.into_iter().map(trial).collect());
    Ok(Tuning { rates, starts, methods })
}
