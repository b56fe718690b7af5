//! What one assignment declares.

use anyhow::Result;
use clap::{ArgMatches, Command};
use grading::{File, Inspection, Open, Rules, Settings};
use recipe::{Lab, Table};
use serde::Serialize;

use crate::{Definition, Exercise, Script, Sources, settings};

/// An assignment sheet. The implementing type holds its settings: each field is a flag and a JSON key.
pub trait Sheet: clap::Args + Serialize + Clone + Send + Sync + 'static {
    /// The binary's name.
    const NAME: &str;
    /// All its words, as [`Script`] describes them.
    const SCRIPT: &str;

    /// What it leaves to the student.
    fn rules() -> Rules;

    /// Reads the tables that the exercises `ids` need.
    fn load(&self, sources: &mut Sources, ids: &[String]) -> Result<Vec<Table>>;

    /// Says how each exercise is answered and explained, and computes nothing yet.
    fn exercises(&self, tables: &[Table], open: Open) -> Result<Vec<Exercise>>;

    /// Judges the exercise that is handed in as files. `None` if they are not among these.
    fn inspect(&self, _lab: &Lab, _files: &[File]) -> Result<Option<Inspection>> {
        Ok(None)
    }
}

/// A [`Sheet`] with its settings as JSON, so that the rest of this crate is compiled once for all sheets.
pub(crate) struct Typed<S> {
    script: Script,
    sheet: std::marker::PhantomData<S>,
}

impl<S: Sheet> Typed<S> {
    pub fn new() -> Self {
        Self { script: Script::parse(S::SCRIPT), sheet: std::marker::PhantomData }
    }

    fn with(&self, settings: &Settings) -> Result<S> {
        Ok(S::from_arg_matches(&settings::parse(self, settings)?)?)
    }
}

impl<S: Sheet> Definition for Typed<S> {
    fn name(&self) -> &str {
        S::NAME
    }

    fn invocation(&self) -> String {
        format!("cargo run -p {} --", S::NAME)
    }

    fn script(&self) -> &Script {
        &self.script
    }

    fn rules(&self) -> Rules {
        S::rules()
    }

    fn with_flags(&self, command: Command) -> Command {
        S::augment_args(command)
    }

    fn settings(&self, matches: &ArgMatches) -> Result<Settings> {
        Ok(serde_json::from_value(serde_json::to_value(S::from_arg_matches(matches)?)?)?)
    }

    fn load(&self, settings: &Settings, sources: &mut Sources, ids: &[String]) -> Result<Vec<Table>> {
        self.with(settings)?.load(sources, ids)
    }

    fn exercises(&self, settings: &Settings, tables: &[Table], open: Open) -> Result<Vec<Exercise>> {
        self.with(settings)?.exercises(tables, open)
    }

    fn inspect(&self, settings: &Settings, lab: &Lab, files: &[File]) -> Result<Option<Inspection>> {
        self.with(settings)?.inspect(lab, files)
    }
}
