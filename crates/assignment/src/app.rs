//! The one command line of every sheet.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use cli::{FontFlags, ReadFlags, RoleFlags, Shell};
use data::course::Store;
use grading::Settings;
use report::{Detail, Section, Table};
use serde_json::json;

use crate::check::{self, CheckFlags};
use crate::sheet::Typed;
use crate::{Definition, Sheet, Sources, solve};

#[derive(Args)]
pub(crate) struct Flags {
    /// Run only these exercises; `1` selects all of 1.* [default: all]
    #[arg(value_name = "EXERCISE")]
    pub ids: Vec<String>,
    /// List the exercises
    #[arg(long)]
    list: bool,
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
    offline: bool,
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
    completions: Option<Shell>,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    pub check: CheckFlags,
}

#[derive(Args)]
struct DataFlags {
    /// Use this file in place of the course's
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    #[command(flatten)]
    roles: RoleFlags,
    #[command(flatten)]
    read: ReadFlags,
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

/// The `main` of an assignment.
pub fn run<S: Sheet>() -> ExitCode {
    run_definition(&Typed::<S>::new(), S::NAME, std::env::args_os().skip(1).collect())
}

/// The same for any sheet, as the command `name`.
pub fn run_definition(sheet: &dyn Definition, name: &str, arguments: Vec<OsString>) -> ExitCode {
    let common = Flags::augment_args(Command::new(name.to_owned()).no_binary_name(true));
    let command = sheet.with_flags(common.next_help_heading("Settings of the sheet"));
    let command = command.about(sheet.script().title.clone()).long_about(None);
    let mut command = command.version(env!("CARGO_PKG_VERSION")).allow_negative_numbers(true);
    let matches = command.try_get_matches_from_mut(arguments).unwrap_or_else(|error| error.exit());
    cli::exit(dispatch(sheet, &matches, command))
}

fn dispatch(sheet: &dyn Definition, matches: &ArgMatches, command: Command) -> Result<ExitCode> {
    let mut flags = Flags::from_arg_matches(matches)?;
    flags.ids.extend(flags.check.take_exercise_ids(sheet.script()));
    let ids = sheet.script().select(&flags.ids)?;
    let settings = sheet.settings(matches)?;
    if let Some(shell) = flags.completions {
        return cli::print_completions(shell, command);
    } else if flags.list {
        return list(sheet, &settings, &ids, flags.json).map(|()| ExitCode::SUCCESS);
    }

    let DataFlags { data: own_file, roles, read } = &flags.data;
    let store = Store::from_environment(flags.offline || flags.check.template);
    let mut sources = Sources::new(own_file.clone(), read.options(), roles.roles(), store);
    let tables = sheet.load(&settings, &mut sources, &ids)?.into();
    sources.notes.iter().for_each(|note| cli::warn("note", note));
    let is_given = |key: &&String| matches.value_source(key) == Some(ValueSource::CommandLine);
    let fixed = settings.keys().filter(is_given).cloned().collect();
    let job = Job { sheet, flags, ids, settings, fixed, data_flags: given_data_flags(matches), sources, tables };
    if job.flags.check.template || job.flags.check.check.is_some() {
        check::run(&job)
    } else {
        solve::run(&job).map(|()| ExitCode::SUCCESS)
    }
}

fn list(sheet: &dyn Definition, settings: &Settings, ids: &[String], as_json: bool) -> Result<()> {
    let script = sheet.script();
    let exercises = sheet.exercises(settings, &[], &|path| Ok(data::Input::open(path)?))?;
    let listed: Vec<_> =
        exercises.iter().filter(|it| ids.contains(&it.id)).map(|it| check::question(script, it)).collect();
    if as_json {
        return cli::print_json(&Vec::from_iter(
            listed.iter().map(|it| json!({"id": it.id, "title": it.title, "points": it.points})),
        ));
    }
    let columns = if listed.iter().any(|exercise| exercise.points.is_some()) { 3 } else { 2 };
    let rows = listed
        .into_iter()
        .map(|it| [it.id + " ", it.title, it.points.map(|points| points.to_string()).unwrap_or_default()]);
    let table = Table::new(&script.subtitle, &["Id", "Title", "Points"][..columns]).rows(rows);
    cli::print(&report::terminal(&[Section::new(&script.title).table(table)], Detail::Answers))
}

/// Each data flag of the command line with each of its values, as typed.
fn given_data_flags(matches: &ArgMatches) -> Vec<(String, String)> {
    let mut given = Vec::new();
    for key in DataFlags::augment_args(Command::new("")).get_arguments().map(|flag| flag.get_id().as_str()) {
        given.extend(
            matches.get_raw(key).into_iter().flatten().map(|value| (key.to_owned(), value.to_string_lossy().into())),
        );
    }
    given
}
