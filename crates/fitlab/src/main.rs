//! Linear regression on your own file.

mod fit;
mod model;
mod predict;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use assignment::cli::{self, Shell};
use clap::{CommandFactory, Parser};

/// Linear regression on your own file: delimited text, LIBSVM or Parquet
#[derive(Parser)]
#[command(name = "fitlab", version)]
enum Command {
    /// Fit a model, and print its coefficients
    #[command(allow_negative_numbers = true)]
    Fit(Box<fit::Flags>),
    /// Write a saved model's prediction for each row, as CSV
    Predict(predict::Flags),
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

fn main() -> ExitCode {
    match Command::parse() {
        Command::Fit(flags) => cli::exit(fit::run(&flags).map(|()| ExitCode::SUCCESS)),
        Command::Predict(flags) => cli::exit_without_roles(predict::run(&flags).map(|()| ExitCode::SUCCESS)),
        Command::Completions { shell } => cli::exit(cli::print_completions(shell, Command::command())),
    }
}

/// Refuses an output that would replace one of the inputs.
fn ensure_distinct(output: Option<&Path>, inputs: &[&Path]) -> Result<()> {
    let Some(resolved) = output.and_then(|path| path.canonicalize().ok()) else {
        return Ok(());
    };
    let is_input = inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == resolved));
    ensure!(!is_input, "{} is an input, and would be overwritten; choose another name", resolved.display());
    Ok(())
}
