//! Fixed and adaptive step lengths on airfare and wine data. The words are in `report.md.j2`.

mod pages;

use std::str::FromStr;

use anyhow::{Result, ensure};
use assignment::{Exercise, Plan, Sheet, Sources, Target};
use cli::parse;
use fitlab_core::optimizers::Stop;
use fitlab_core::regression::LeastSquares;
use grading::Step::{Index, Key};
use grading::{Answer, Free, Open, Rules};
use recipe::{
    Curve, Encoding, Lab, Loss, Measure, Method, Quantity, Reading, Recipe, Run, Scaling, Split, Step, Stopping, Table,
    Test,
};

/// The airfare file has no header.
const AIRFARE_COLUMNS: &str = "city1 city2 average_fare distance weekly_passengers leading_airline leading_share \
                               leading_fare low_price_airline low_price_share price";
const SETS: [(&str, &str, &str); 3] = [
    ("airfare", "airfare/airq402.dat", "price"),
    ("wine-red", "wine/winequality-red.csv", "quality"),
    ("wine-white", "wine/winequality-white.csv", "quality"),
];

pub fn main() -> std::process::ExitCode {
    assignment::run::<Settings>()
}

#[derive(clap::Args, Clone, serde::Serialize)]
struct Settings {
    /// The fixed step lengths: for every data set, or as SET=ALPHA for one [default: each set's round step ÷ 100, ÷ 10
    /// and ÷ 1]
    #[arg(long, value_name = "ALPHA", value_delimiter = ',', allow_hyphen_values = true)]
    alphas: Vec<Alpha>,
    /// The most iterations
    #[arg(long, default_value_t = 1000, value_parser = parse::steps())]
    imax: usize,
    /// Stop when the loss changes by less than this
    #[arg(long, default_value = "1e-6", value_parser = parse::non_negative)]
    epsilon: f64,
    /// The δ of Armijo's rule
    #[arg(long, default_value_t = 0.5, value_parser = parse::fraction)]
    delta: f64,
    /// The share of rows held out for testing
    #[arg(long, default_value_t = 0.2, value_parser = parse::fraction)]
    test_fraction: f64,
    /// Leave the numeric columns raw
    #[arg(long)]
    no_standardize: bool,
    /// Splits the rows as scikit-learn's random_state does
    #[arg(long, default_value_t = 42)]
    seed: u32,
}

/// A step length, and the data set that it is for.
#[derive(Clone)]
struct Alpha(Option<String>, f64);

impl FromStr for Alpha {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (set, alpha) = text.rsplit_once('=').map_or((None, text), |(set, alpha)| (Some(set.into()), alpha));
        Ok(Self(set, parse::positive(alpha)?))
    }
}

impl serde::Serialize for Alpha {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self(None, alpha) => alpha.serialize(serializer),
            Self(Some(set), alpha) => format!("{set}={alpha:e}").serialize(serializer),
        }
    }
}

impl Settings {
    /// The sheet's learn-linregGD: minimize f(β) = Σ(y − Xβ)² from β = 0 until |Δf| < ε.
    fn recipe(&self, table: usize, method: Method) -> Recipe {
        Recipe {
            split: Split::new(self.test_fraction, self.seed),
            encoding: Encoding::FullOneHot,
            scaling: if self.no_standardize { Scaling::Unscaled } else { Scaling::Standard },
            loss: Loss::SSE,
            method,
            stop: Stopping::when(Test::LossChange, self.epsilon, self.imax),
            reading: Reading::of(Measure::Rmse),
            ..Recipe::on(table)
        }
    }

    fn fixed_steps(&self, set: &str) -> Vec<Method> {
        let given = self.alphas.iter().filter(|alpha| alpha.0.as_ref().is_none_or(|name| name == set));
        let steps: Vec<Step> = given.map(|alpha| Step::Fixed(alpha.1)).collect();
        let round = [2, 1, 0].map(|decades| Step::Round { of: Loss::SSE, decades });
        if steps.is_empty() { &round[..] } else { &steps }.iter().copied().map(Method::Descent).collect()
    }

    fn step_rules(&self) -> [(&'static str, Method); 2] {
        [("armijo", Method::armijo(self.delta)), ("bold_driver", Method::BOLD_DRIVER)]
    }

    /// The fixed steps and then the two rules, each with its label.
    fn runs(&self, lab: &Lab, table: usize) -> Result<Vec<(String, Run)>> {
        let methods =
            self.fixed_steps(&lab.tables()[table].name).into_iter().chain(self.step_rules().map(|rule| rule.1));
        let labelled = |method: Method| {
            let run = lab.run(&self.recipe(table, method))?;
            let rule = if matches!(method, Method::Armijo { .. }) { "Armijo" } else { "bold driver" };
            Ok((run.rate().map_or(rule.into(), |alpha| format!("α = {}", report::number(alpha))), run))
        };
        methods.map(labelled).collect()
    }

    /// The training loss and the test RMSE of the minimum-norm fit, bias included: where descent from zero ends.
    fn optimum(&self, lab: &Lab, table: usize) -> Result<[f64; 2]> {
        let recipe = self.recipe(table, Method::Exact);
        let rows = lab.prepare(&recipe)?;
        let fit = LeastSquares::ordinary().with_intercept(false).fit(&rows.train().with_ones_column())?;
        Ok([
            fit.sse,
            rows.test(recipe.held_out_scaling).map_or(f64::NAN, |test| test.with_ones_column().rmse(&fit.weights())),
        ])
    }
}

impl Sheet for Settings {
    const NAME: &str = "sheet3-airfare-wine";
    const SCRIPT: &str = include_str!("report.md.j2");

    fn rules() -> Rules {
        let splits = ["permutation_split", "sample_split", "mask_split", "unshuffled_split"];
        let columns = [
            "integer_codes",
            "dropped_level",
            "encoded_before_split",
            "min_max",
            "unscaled",
            "standardized",
            "sample_std",
        ];
        let descent =
            ["no_bias", "ones_start", "never_stops", "bold_driver_start", "bold_driver_factors", "armijo_factor"];
        let settings = vec![
            Free::SEED,
            Free::TRAIN_ROWS.within(0.74, 0.86),
            Free::START,
            Free::TARGET,
            Free::new("alphas").list(1, 6).spelt(&["alpha", "step", "rate", "lr"]),
            Free::new("imax").within(100.0, 1000.0).spelt(&["imax", "i_max", "iter", "epoch"]),
            Free::new("epsilon").spelt(&["eps", "tol"]),
            Free::new("delta").spelt(&["delta"]),
            Free::new("no_standardize"),
        ];
        Rules { free: [&splits[..], &columns, &descent].concat(), settings, ..Rules::default() }
    }

    fn load(&self, sources: &mut Sources, _: &[String]) -> Result<Vec<Table>> {
        let own = sources.own_file().map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        let mut readers = sources.readers(&SETS.map(|set| set.1))?;
        readers[0].name_columns(&AIRFARE_COLUMNS.split(' ').collect::<Vec<_>>());
        let mut tables = Vec::new();
        for (reader, (name, _, target)) in readers.iter().zip(SETS) {
            // No column has an empty name, so the target of a user's own file is its last column.
            let rows = sources.load(reader, Target::NamedOrLast(if own.is_some() { "" } else { target }))?;
            tables.push(Table::new(own.as_deref().unwrap_or(name), rows));
        }
        for set in self.alphas.iter().filter_map(|alpha| alpha.0.as_ref()) {
            ensure!(tables.iter().any(|table| table.name == *set), "--alphas names {set:?}, which is no data set");
        }
        Ok(tables)
    }

    fn exercises(&self, tables: &[Table], _: Open) -> Result<Vec<Exercise>> {
        let sets = || tables.iter().enumerate().map(|(i, table)| (i, Key(table.name.clone())));
        let mut plan = Plan::new(self.clone());
        plan.add("1").worth(5.0).explain(pages::preprocessing);
        for (i, set) in sets() {
            plan.part(vec![set], move |s, lab| counts(s, lab, i));
        }
        plan.add("2.a").worth(8.0).explain(pages::fixed);
        for (i, set) in sets() {
            for (k, method) in self.fixed_steps(&tables[i].name).into_iter().enumerate() {
                plan.part(vec![set.clone(), Index(k)], move |s, lab| fixed(&s.recipe(i, method), lab));
            }
        }
        plan.add("2.b").worth(7.0).explain(pages::adaptive);
        for (i, set) in sets() {
            for (rule, method) in self.step_rules() {
                plan.part(vec![set.clone(), Key(rule.into())], move |s, lab| adaptive(&s.recipe(i, method), lab));
            }
        }
        plan.add("2.c").explain(pages::comparison);
        for (i, set) in sets() {
            plan.part(vec![set], move |s, lab| comparison(s, lab, i));
        }
        plan.add("conclusion").explain(pages::comparison);
        plan.finish()
    }
}

#[derive(Answer)]
struct Counts {
    /// a count
    #[answer(ask)]
    train_rows: usize,
    /// a count
    #[answer(ask)]
    test_rows: usize,
    #[answer(check)]
    features: usize,
    #[answer(check)]
    dropped_rows: usize,
    unseen_test_cells: Option<usize>,
}

fn counts(settings: &Settings, lab: &Lab, table: usize) -> Result<Counts> {
    let rows = lab.prepare(&settings.recipe(table, Method::Exact))?;
    Ok(Counts {
        train_rows: rows.train_rows().len(),
        test_rows: rows.test_rows().len(),
        features: rows.encoder().features(),
        dropped_rows: lab.tables()[table].dropped_rows,
        unseen_test_cells: lab
            .shown(|| anyhow::Ok(rows.encoder().unseen(&rows.raw(rows.test_rows()).features).len()))?,
    })
}

#[derive(Answer)]
struct Fixed {
    #[answer(check)]
    iterations: usize,
    stop: Stop,
    #[answer(check)]
    train_loss: Curve,
    /// at the end, or the curve; one table for each step length, in order
    #[answer(ask)]
    test_rmse: Curve,
    #[answer(check, unlisted)]
    loss_change: Curve,
    #[answer(states = "alphas")]
    alpha: Option<f64>,
    stability_limit: Option<f64>,
}

fn fixed(recipe: &Recipe, lab: &Lab) -> Result<Fixed> {
    let run = lab.run(recipe)?;
    Ok(Fixed {
        iterations: run.iterations(),
        stop: run.stop(),
        train_loss: run.curve(Quantity::Loss),
        test_rmse: run.curve(Quantity::TestError),
        loss_change: run.curve(Quantity::LossChange),
        alpha: run.rate(),
        stability_limit: lab.shown(|| run.spectrum())?.map(|spectrum| spectrum.stability_limit()),
    })
}

#[derive(Answer)]
struct Adaptive {
    #[answer(check)]
    iterations: usize,
    stop: Stop,
    #[answer(check)]
    train_loss: Curve,
    /// at the end, or the curve
    #[answer(ask)]
    test_rmse: Curve,
    #[answer(check, unlisted)]
    loss_change: Curve,
    #[answer(check, or_more)]
    first_steps: Vec<f64>,
    loss_evaluations: usize,
}

fn adaptive(recipe: &Recipe, lab: &Lab) -> Result<Adaptive> {
    let run = lab.run(recipe)?;
    Ok(Adaptive {
        iterations: run.iterations(),
        stop: run.stop(),
        train_loss: run.curve(Quantity::Loss),
        test_rmse: run.curve(Quantity::TestError),
        loss_change: run.curve(Quantity::LossChange),
        first_steps: run.first_steps().to_vec(),
        loss_evaluations: run.trials(),
    })
}

#[derive(Answer)]
struct Comparison {
    least_squares_test_rmse: f64,
    runs: Vec<Compared>,
}

#[derive(Answer)]
struct Compared {
    run: String,
    test_rmse: f64,
    stop: Stop,
}

fn comparison(settings: &Settings, lab: &Lab, table: usize) -> Result<Comparison> {
    let compared = |(label, run): (String, Run)| Compared { run: label, test_rmse: run.test_error(), stop: run.stop() };
    let runs = settings.runs(lab, table)?.into_iter().map(compared).collect();
    Ok(Comparison { least_squares_test_rmse: settings.optimum(lab, table)?[1], runs })
}
