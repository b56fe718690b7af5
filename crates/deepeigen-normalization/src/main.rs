//! Fitting a cubic with and without normalization. `solve` computes, `prose` explains, `sheet` declares.

mod hand_in;
mod inspect;
mod prose;
mod sheet;
mod solve;

fn main() -> std::process::ExitCode {
    assignment::run::<sheet::Settings>()
}
