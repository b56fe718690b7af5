//! The one command line of all five binaries.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use data::course::Store;
use data::output::Folder;
use report::{Detail, Section, Table};
use serde_json::json;

use crate::check::{self, CheckFlags};
use crate::cli::{self, ReadFlags, RoleFlags, Shell};
use crate::cover::{Cover, read_comments};
use crate::sheet::select;
use crate::{Exercise, Job, Sheet, Sources, output, settings};

#[derive(Args)]
struct Common {
    /// Run only these exercises; `1` selects all of 1.* [default: all]
    #[arg(value_name = "EXERCISE")]
    ids: Vec<String>,
    /// List the exercises
    #[arg(long)]
    list: bool,
    /// Print JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
    /// The folder to write to [default: output/ and this binary's name]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace files in that folder that fitlab did not write, or that were changed since
    #[arg(long)]
    force: bool,
    /// Never download; without the course files, run on labelled stand-ins
    #[arg(long)]
    offline: bool,
    /// The name to put on the report
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// Your own comments for the report: a TOML file of "exercise id" = "text"
    #[arg(long, value_name = "FILE")]
    notes: Option<PathBuf>,
    /// Print a completion script for a shell
    #[arg(long, value_name = "SHELL")]
    completions: Option<Shell>,
    #[command(flatten)]
    data: DataFlags,
    #[command(flatten)]
    check: CheckFlags,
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

/// The `main` of an assignment.
pub fn run<S: Sheet>() -> ExitCode {
    cli::exit(dispatch::<S>(&command::<S>().get_matches()))
}

fn command<S: Sheet>() -> Command {
    let common = Common::augment_args(Command::new(S::ABOUT.name));
    let all = S::augment_args(common.next_help_heading("Settings of the sheet"));
    all.about(S::ABOUT.title).long_about(None).version(env!("CARGO_PKG_VERSION")).allow_negative_numbers(true)
}

fn dispatch<S: Sheet>(matches: &ArgMatches) -> Result<ExitCode> {
    let (mut common, sheet) = (Common::from_arg_matches(matches)?, S::from_arg_matches(matches)?);
    common.ids.extend(common.check.take_exercise_ids::<S>());
    let exercises = select::<S>(&common.ids)?;
    if let Some(shell) = common.completions {
        return cli::print_completions(shell, command::<S>());
    } else if common.list {
        return list::<S>(&exercises, common.json).map(|()| ExitCode::SUCCESS);
    }

    let DataFlags { data: own_file, roles, read } = &common.data;
    let store = Store::from_environment(common.offline || common.check.template);
    let mut sources = Sources::new(own_file.clone(), read.options(), roles.roles(), store);
    let data = sheet.load(&mut sources, &exercises.iter().map(|exercise| exercise.id).collect::<Vec<_>>())?;
    sources.notes.iter().for_each(|note| cli::warn("note", note));
    let is_given = |key: &&String| matches.value_source(key) == Some(ValueSource::CommandLine);
    let fixed: Vec<String> = settings::to_json(&sheet).keys().filter(is_given).cloned().collect();

    if common.check.template {
        cli::print(&check::template(&sheet, &data, &exercises, &fixed)?).map(|()| ExitCode::SUCCESS)
    } else if common.check.is_wanted() {
        let advice = "submissions cannot be checked against stand-in data: run `make datasets`, or set FITLAB_DATASETS";
        ensure!(sources.stand_in.is_none(), "{}\n{advice}", sources.stand_in.unwrap_or_default());
        let folder = common.out.unwrap_or_else(|| Path::new("output").join(S::ABOUT.name).join("grading"));
        check::run(check::Class { sheet, data, exercises, fixed }, &common.check, &folder, common.json)
    } else {
        solve(&sheet, &data, exercises, &sources, &common, matches).map(|()| ExitCode::SUCCESS)
    }
}

fn list<S: Sheet>(exercises: &[&Exercise], as_json: bool) -> Result<()> {
    if as_json {
        return cli::print_json(
            &exercises.iter().map(|e| json!({"id": e.id, "title": e.title, "points": e.points})).collect(),
        );
    }
    let row = |e: &&Exercise| {
        [format!("{} ", e.id), e.title.into(), e.points.map(|points| points.to_string()).unwrap_or_default()]
    };
    let columns = if exercises.iter().any(|exercise| exercise.points.is_some()) { 3 } else { 2 };
    let table = Table::new(S::ABOUT.subtitle, &["Id", "Title", "Points"][..columns]).rows(exercises.iter().map(row));
    cli::print(&report::terminal(&[Section::new(S::ABOUT.title).table(table)], Detail::Answers))
}

fn solve<S: Sheet>(
    sheet: &S,
    data: &S::Data,
    exercises: Vec<&'static Exercise>,
    sources: &Sources,
    common: &Common,
    matches: &ArgMatches,
) -> Result<()> {
    let comments = common.notes.as_deref().map(read_comments::<S>).transpose()?.unwrap_or_default();
    let is_full = exercises.len() == S::EXERCISES.len();
    let mut job = Job::report(exercises);
    sheet.solve(data, &mut job)?;

    let settings = settings::to_json(sheet);
    let data_flags = given_data_flags(matches);
    let ids = common.ids.iter().filter(|_| !is_full).cloned();
    let flag = |(key, value): &(String, String)| format!("{}={value}", settings::flag_name(key));
    let arguments = ids.chain(data_flags.iter().map(flag)).collect();
    let document = Cover { sources, settings: &settings, arguments, author: common.author.clone(), comments }
        .document::<S>(&job)?;
    let mut all_settings = settings.clone();
    for (key, value) in data_flags {
        all_settings
            .entry(key)
            .and_modify(|earlier| *earlier = format!("{},{value}", settings::plain(earlier)).into())
            .or_insert(value.into());
    }
    let results = json!({"assignment": S::ABOUT.name, "data": sources.origin(), "settings": all_settings, "answers": job.answers});

    let base = if sources.stand_in.is_some() { "output/stand-in" } else { "output" };
    let folder = common.out.clone().unwrap_or_else(|| Path::new(base).join(S::ABOUT.name));
    let folder = if is_full { folder } else { folder.join("selection") };
    let mut names: Vec<String> = is_full.then(|| "report.pdf".into()).into_iter().chain(["report.md".into()]).collect();
    job.files.push(("results.json".into(), format!("{results:#}\n").into_bytes()));
    names.extend(
        job.files.iter().map(|(name, _)| name.clone()).chain(document.figures().next().map(|_| "figures/".into())),
    );
    output::write_report(Folder::new(&folder, common.force), &document, is_full, job.files)?;

    if common.json {
        cli::print_json(&results)?;
    } else {
        let sections: Vec<Section> = job.sections.into_iter().map(|(_, section)| section).collect();
        let answers = report::terminal(&sections, if is_full { Detail::Answers } else { Detail::Explained });
        let stamp = document.stamp.map(|stamp| stamp + "\n").unwrap_or_default();
        cli::print(&format!("{answers}{stamp}Wrote {} in {}\n", report::listed(names), folder.display()))?;
    }
    if let Some(reason) = &sources.stand_in {
        let advice =
            "For the real files, run `make datasets` with a network, or set FITLAB_DATASETS to a folder that has them.";
        cli::warn("warning", &format!("this run used stand-in data, because {reason}. {advice}"));
    }
    Ok(())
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
