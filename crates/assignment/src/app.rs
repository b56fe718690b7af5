//! The one command line of every sheet.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use data::course::Store;
use grading::Settings;
use report::{Detail, Section, Table};
use serde_json::json;

use crate::job::{DataFlags, Flags, Job};
use crate::sheet::Typed;
use crate::{Definition, Sheet, Sources, check, issue, solve};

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
    let store = Store::from_environment(flags.offline || flags.check.template.is_some());
    let mut sources = Sources::new(own_file.clone(), read.options(), roles.roles(), store);
    let tables = sheet.load(&settings, &mut sources, &ids)?.into();
    sources.notes.iter().for_each(|note| cli::warn("note", note));
    let is_given = |key: &&String| matches.value_source(key) == Some(ValueSource::CommandLine);
    let fixed = settings.keys().filter(is_given).cloned().collect();
    let job = Job { sheet, flags, ids, settings, fixed, data_flags: given_data_flags(matches), sources, tables };
    let Flags { check, issue, .. } = &job.flags;
    if let Some(paths) = &check.check {
        return check::run(&job, paths);
    } else if issue.audit {
        return issue::audit(&job);
    }
    ensure!(issue.variants || check.roster.is_none(), "--roster needs --check or --variants");
    let work = match check.template {
        Some(_) => check::template,
        None if issue.handout || issue.variants => issue::hand_out,
        None => solve::run,
    };
    work(&job).map(|()| ExitCode::SUCCESS)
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
