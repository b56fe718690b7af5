//! Predicting crime rates by gradient descent. `solve` computes, `prose` explains, `sheet` declares.

mod prose;
mod sheet;
mod solve;

fn main() -> std::process::ExitCode {
    assignment::run::<sheet::Settings>()
}
