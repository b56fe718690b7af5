//! An instructor's sheet from one TOML file. It runs on the same code as the sheets that are written in Rust.
//!
//! `file` reads it, `choices` makes recipes of it, `words` tells them to students, and `answers` and `pages` solve it.

mod answers;
mod choices;
mod file;
mod freedom;
mod pages;
mod sheet;
mod starter;
mod words;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

/// `fitlab sheet` with these `arguments`: a file and the flags of any sheet, or those of `--new`.
pub fn run(mut arguments: Vec<OsString>) -> ExitCode {
    if arguments.first().is_none_or(|first| first.to_string_lossy().starts_with('-')) {
        return cli::exit(starter::run(arguments).map(|()| ExitCode::SUCCESS));
    }
    match sheet::FileSheet::read(Path::new(&arguments.remove(0))) {
        Ok(sheet) => assignment::run_definition(&sheet, "fitlab sheet FILE", arguments),
        Err(error) => cli::exit(Err(error)),
    }
}
