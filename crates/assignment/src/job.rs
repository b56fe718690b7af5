//! One call of a sheet's command: its flags, and its data.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use clap::Args;
use cli::{FontFlags, ReadFlags, RoleFlags, Shell};
use grading::{Assignment, Class, Settings};

use crate::check::CheckFlags;
use crate::issue::IssueFlags;
use crate::{Definition, Sources};

#[derive(Args)]
pub(crate) struct Flags {
    /// Run only these exercises; `1` selects all of 1.* [default: all]
    #[arg(value_name = "EXERCISE")]
    pub ids: Vec<String>,
    /// List the exercises
    #[arg(long)]
    pub list: bool,
    /// Print JSON, and nothing else, on standard output
    #[arg(long)]
    pub json: bool,
    /// The folder to write to [default: output/ and this binary's name]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace files in that folder that fitlab did not write, or that were changed since
    #[arg(long)]
    pub force: bool,
    /// Never download; without the course files, run on labelled stand-ins
    #[arg(long)]
    pub offline: bool,
    /// Compute with the plain algorithms that the report prints, and not with their fast forms
    #[arg(long)]
    pub textbook: bool,
    /// The name to put on the report
    #[arg(long, value_name = "NAME")]
    pub author: Option<String>,
    /// Your own comments for the report: Markdown with a heading for each exercise, or TOML
    #[arg(long, value_name = "FILE")]
    pub notes: Option<PathBuf>,
    #[command(flatten)]
    pub fonts: FontFlags,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<Shell>,
    #[command(flatten)]
    pub data: DataFlags,
    #[command(flatten)]
    pub check: CheckFlags,
    #[command(flatten)]
    pub issue: IssueFlags,
}

#[derive(Args)]
pub(crate) struct DataFlags {
    /// Use this file in place of the course's
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,
    #[command(flatten)]
    pub roles: RoleFlags,
    #[command(flatten)]
    pub read: ReadFlags,
}

/// One call, with its data loaded.
pub(crate) struct Job<'a> {
    pub sheet: &'a dyn Definition,
    pub flags: Flags,
    pub ids: Vec<String>,
    pub settings: Settings,
    /// The keys of the settings that the command line gives.
    pub fixed: Vec<String>,
    pub data_flags: Vec<(String, String)>,
    pub sources: Sources,
    pub tables: Arc<[recipe::Table]>,
}

impl Job<'_> {
    pub fn class<'a>(&self, assignment: &'a dyn Assignment) -> Class<'a> {
        Class {
            assignment,
            tables: self.tables.clone(),
            settings: self.settings.clone(),
            fixed: self.fixed.clone(),
            ids: self.ids.clone(),
            variant: None,
        }
    }

    /// `--out`, or else this folder among the sheet's own.
    pub fn folder(&self, name: &str) -> PathBuf {
        self.flags.out.clone().unwrap_or_else(|| Path::new("output").join(self.sheet.name()).join(name))
    }

    pub fn require_real_data(&self) -> Result<()> {
        match &self.sources.stand_in {
            Some(reason) => {
                bail!("{reason}\nstand-in data will not do for a class: run `make datasets`, or set FITLAB_DATASETS")
            }
            None => Ok(()),
        }
    }
}
