//! Command-line parts that all binaries share.

mod flags;
mod hints;
mod output;
pub mod parse;

use std::io::{ErrorKind, Read, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};

pub use clap_complete::Shell;
pub use flags::{ReadFlags, RoleFlags};
pub use hints::Hinted;
pub use output::{FontFlags, over_lambdas, validation_plot, write_report};

/// A search makes millions of small vectors, and a pass over a file frees its batches on another thread than made them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns an error into a message, a hint and exit code 2.
pub fn exit(result: Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| fail(&error, true))
}

/// The same for a command that has no [`RoleFlags`], which its hints then do not name.
pub fn exit_without_roles(result: Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| fail(&error, false))
}

fn fail(error: &anyhow::Error, has_roles: bool) -> ExitCode {
    let problem = hints::data_error(error).map(|error| &*error.problem);
    if matches!(problem, Some(data::Problem::Io(error)) if error.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    warn("error", &format!("{error:#}"));
    hints::hint(error, has_roles).into_iter().for_each(|hint| warn(" hint", &hint));
    ExitCode::from(2)
}

pub fn print(text: &str) -> Result<()> {
    print_all(text.as_bytes())
}

/// Copies to standard output. A reader that has seen enough, as `head` does, is no error.
pub fn print_all(mut content: impl Read) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match std::io::copy(&mut content, &mut out).and_then(|_| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn print_json(json: &impl serde::Serialize) -> Result<()> {
    print(&(serde_json::to_string_pretty(json)? + "\n"))
}

/// Writes a line to standard error, where a failure has nowhere left to be reported.
pub fn warn(label: &str, text: &str) {
    let _ = writeln!(std::io::stderr(), "{label}: {}", text.replace(|c: char| c.is_control() && c != '\n', " "));
}

pub fn print_completions(shell: Shell, mut command: clap::Command) -> Result<ExitCode> {
    let name = command.get_name().to_owned();
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, name, &mut script);
    print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
}

/// A bar on standard error, shown only on a terminal and cleared when dropped.
pub fn progress(label: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%").expect("a valid template");
    ProgressBar::new(steps as u64).with_style(style).with_message(label)
}

/// A word as a POSIX shell must be given it.
pub fn shell_quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=.,/+:".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Shows a [`progress`] bar during each pass over the file.
pub fn with_progress(reader: data::Reader) -> data::Reader {
    const STEPS: usize = 1000;
    let bar = progress("Reading", STEPS);
    reader.with_progress(move |share| {
        if share >= 1.0 {
            return bar.finish_and_clear();
        } else if bar.is_finished() {
            bar.reset();
        }
        bar.set_position((share * STEPS as f64) as u64);
    })
}
