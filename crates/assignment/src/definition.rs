//! A sheet as the command line sees it, whether it is written in Rust or read from a file.

use anyhow::Result;
use clap::{ArgMatches, Command};
use grading::{File, Inspection, Open, Rules, Settings};
use recipe::{Lab, Table};

use crate::{Exercise, Ranges, Script, Sources};

/// The methods are those of [`Sheet`](crate::Sheet), with the settings as JSON.
pub trait Definition: Sync {
    fn name(&self) -> &str;

    /// The command that runs it, up to its arguments.
    fn invocation(&self) -> String;

    fn script(&self) -> &Script;

    fn rules(&self) -> Rules;

    /// What differs between the variants of students.
    fn ranges(&self) -> Ranges {
        Ranges::default()
    }

    /// Adds a flag for each setting.
    fn with_flags(&self, command: Command) -> Command;

    fn settings(&self, matches: &ArgMatches) -> Result<Settings>;

    fn load(&self, settings: &Settings, sources: &mut Sources, ids: &[String]) -> Result<Vec<Table>>;

    fn exercises(&self, settings: &Settings, tables: &[Table], open: Open) -> Result<Vec<Exercise>>;

    fn inspect(&self, _settings: &Settings, _lab: &Lab, _files: &[File]) -> Result<Option<Inspection>> {
        Ok(None)
    }
}
