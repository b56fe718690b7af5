//! Stochastic gradient descent on the housing data. `solve` computes, `prose` explains, `sheet` declares.

mod prose;
mod sheet;
mod solve;
mod tuning;

fn main() -> std::process::ExitCode {
    assignment::run::<sheet::Settings>()
}
