//! Linear regression on your own file.

mod fit;
mod predict;
mod rows;
mod score;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use cli::Shell;

/// Linear regression on your own file: CSV and other text, Excel, Parquet or LIBSVM
#[derive(Parser)]
#[command(name = "fitlab", version)]
enum Command {
    /// Fit a model, and print its coefficients
    #[command(allow_negative_numbers = true)]
    Fit(Box<fit::Flags>),
    /// Write a saved model's prediction for each row, as CSV
    Predict(predict::Flags),
    /// Measure a saved model's errors on rows whose target is known
    Score(score::Flags),
    /// Solve, hand out and check an instructor's own exercises, from one TOML file
    #[command(disable_help_flag = true)]
    Sheet {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<std::ffi::OsString>,
    },
    /// Print a completion script for a shell
    Completions { shell: Shell },
}

pub fn main() -> ExitCode {
    match Command::parse() {
        Command::Fit(flags) => cli::exit(fit::run(&flags).map_err(unwrapped).map(|()| ExitCode::SUCCESS)),
        Command::Predict(flags) => {
            cli::exit_without_roles(predict::run(&flags).map_err(unwrapped).map(|()| ExitCode::SUCCESS))
        }
        Command::Score(flags) => {
            cli::exit_without_roles(score::run(&flags).map_err(unwrapped).map(|()| ExitCode::SUCCESS))
        }
        Command::Sheet { arguments } => sheet_file::run(arguments),
        Command::Completions { shell } => cli::exit(cli::print_completions(shell, Command::command())),
    }
}

/// The cause inside an error of the library, which is what hints are chosen by.
fn unwrapped(error: anyhow::Error) -> anyhow::Error {
    match error.downcast() {
        Ok(model::Error::Data(cause)) => cause.into(),
        Ok(model::Error::Core(cause)) => cause.into(),
        Ok(other) => other.into(),
        Err(other) => other,
    }
}
