//! Hypothesis classes, polynomial regression and ridge regression: one module for each of the sheet's problems.

mod hypotheses;
mod own_file;
mod polynomials;
mod ridge;
mod sheet;

fn main() -> std::process::ExitCode {
    assignment::run::<sheet::Settings>()
}
