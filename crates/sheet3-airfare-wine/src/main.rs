//! Fixed and adaptive step lengths on airfare and wine data. `solve` computes, `prose` explains, `sheet` declares.

mod prepare;
mod prose;
mod sheet;
mod solve;

fn main() -> std::process::ExitCode {
    assignment::run::<sheet::Settings>()
}
