//! `fitlab sheet --new`: a commented sheet that works at once on the given data.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use cli::RoleFlags;
use data::output::{resolved, write_atomically};
use data::{Input, Options, Reader, Selection};
use recipe::{Bench, Edits, Engine, Lab, Loss, Method, Recipe, Scaling, Split, Step, Table};
use toml::Value;

/// Solve, hand out and check a sheet that is one TOML file. `fitlab sheet FILE --help` lists how
#[derive(Parser)]
#[command(name = "fitlab sheet", no_binary_name = true, arg_required_else_help = true)]
#[command(override_usage = "fitlab sheet FILE [EXERCISE]... [OPTIONS]\n       fitlab sheet --new FILE --data DATA")]
struct Flags {
    /// Write a commented sheet to start from
    #[arg(long, value_name = "FILE")]
    new: PathBuf,
    /// The table that it is about
    #[arg(long, value_name = "DATA")]
    data: PathBuf,
    #[command(flatten)]
    roles: RoleFlags,
}

pub fn run(arguments: Vec<OsString>) -> Result<()> {
    let flags = Flags::parse_from(arguments);
    ensure!(!flags.new.exists(), "{} is there already; choose another name", flags.new.display());
    let reader = Reader::open(Input::open(&flags.data)?, &Options::default())?;
    let roles = flags.roles.roles();
    let dataset = Selection::choose(&reader, &roles)?.load(&reader)?;
    dataset.notes.iter().for_each(|note| cli::warn("note", note));
    let table = Table::new("", dataset);
    let lists = [
        ("features", roles.features),
        ("exclude", roles.exclude),
        ("categorical", roles.categorical),
        ("numeric", roles.numeric),
    ];
    let columns = lists
        .into_iter()
        .filter(|(_, names)| !names.is_empty())
        .map(|(key, names)| format!("{key} = {}\n", Value::from(names)));
    let path = relative(&flags.data, &flags.new).to_string_lossy().replace('\\', "/");
    let data = format!(
        "data = {}  # relative to this file\ntarget = {}\n{}",
        Value::from(path),
        Value::from(&*table.target),
        columns.collect::<String>()
    );

    // The round step of half the limit stays stable on any student's share of the rows.
    let method = Method::Descent(Step::Round { of: Loss::MSE, decades: 0 });
    let recipe = Recipe {
        split: Split::new(0.2, 42),
        scaling: Scaling::Standard,
        method,
        stop: recipe::Stopping::after(1),
        ..Recipe::on(0)
    };
    let step =
        Lab::new(&Bench::new([table].into(), Engine::Fast), &Edits::default()).run(&recipe)?.rate().unwrap_or_default();
    let text = include_str!("starter.toml").replace("0.0123", &format!("{step:?}")).replace("DATA\n", &data);
    write_atomically(&flags.new, text.as_bytes())?;
    let name = cli::shell_quoted(&flags.new.to_string_lossy());
    cli::print(&format!("Wrote {name}. Edit it, and solve it with: fitlab sheet {name}\n"))
}

/// The way to `data` from the folder of `sheet`.
fn relative(data: &Path, sheet: &Path) -> PathBuf {
    let data = resolved(data);
    let sheet = resolved(sheet);
    let from =
        |(ups, folder): (usize, &Path)| Some(PathBuf::from("../".repeat(ups)).join(data.strip_prefix(folder).ok()?));
    sheet.ancestors().skip(1).enumerate().find_map(from).unwrap_or(data.clone())
}
