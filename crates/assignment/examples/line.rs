//! The smallest sheet: `cargo run -p assignment --example line -- --data examples/flats.csv`.

use anyhow::Result;
use assignment::{Exercise, Page, Plan, Sheet, Sources, Target, facts, page, plots};
use grading::{Answer, Open, Rules};
use recipe::{Lab, Loss, Method, Quantity, Recipe, Scaling, Split, Step, Stopping, Table};
use report::Colour;

fn main() -> std::process::ExitCode {
    assignment::run::<Settings>()
}

#[derive(clap::Args, Clone, serde::Serialize)]
struct Settings {
    /// The step length
    #[arg(long, default_value_t = 0.1, value_parser = cli::parse::positive)]
    alpha: f64,
}

impl Sheet for Settings {
    const NAME: &str = "line";
    const SCRIPT: &str = include_str!("line.md.j2");

    fn rules() -> Rules {
        Rules { free: vec!["sample_std"], ..Rules::default() }
    }

    fn load(&self, sources: &mut Sources, _: &[String]) -> Result<Vec<Table>> {
        let reader = sources.readers(&["insurance/insurance.csv"])?.remove(0);
        Ok(vec![Table::new("rows", sources.load(&reader, Target::NamedOrLast("charges"))?)])
    }

    fn exercises(&self, _: &[Table], _: Open) -> Result<Vec<Exercise>> {
        let mut plan = Plan::new(Recipe {
            split: Split::new(0.2, 42),
            scaling: Scaling::Standard,
            loss: Loss::HALF_MSE,
            method: Method::Descent(Step::Fixed(self.alpha)),
            stop: Stopping::after(50),
            ..Recipe::on(0)
        });
        plan.add("1").answer(error).explain(curve);
        plan.finish()
    }
}

#[derive(Answer)]
struct TestError {
    /// on the test rows
    #[answer(ask)]
    test_mse: f64,
}

fn error(recipe: &Recipe, lab: &Lab) -> Result<TestError> {
    Ok(TestError { test_mse: lab.run(recipe)?.test_error() })
}

fn curve(recipe: &Recipe, lab: &Lab) -> Result<Page> {
    let run = lab.run(recipe)?;
    let loss = plots::curve("training rows", Colour::Blue, &run, Quantity::Loss, 0);
    Ok(page! { run => facts(&run) }.figure("loss", [plots::against("step", "loss").with([loss])]))
}
