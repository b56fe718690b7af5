//! The steps of the Makefile that need Rust.

mod chart;
mod gallery;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use data::course::{Store, manifest};

#[derive(Parser)]
enum Task {
    /// Download and verify every file of the manifest
    Datasets,
    /// Write README.md in a folder of reports, as a gallery of those named
    Gallery { folder: PathBuf, names: Vec<String> },
    /// Run one library workload of the benchmark for each line on standard input
    Worker(worker::Workload),
    /// Draw the benchmark's results
    Chart { results: PathBuf, svg: PathBuf },
}

fn main() -> ExitCode {
    let done = match Task::parse() {
        Task::Datasets => datasets(),
        Task::Gallery { folder, names } => gallery::write(&folder, &names),
        Task::Worker(workload) => workload.serve(),
        Task::Chart { results, svg } => chart::draw(&results, &svg),
    };
    cli::exit(done.map(|()| ExitCode::SUCCESS))
}

fn datasets() -> Result<()> {
    let store = Store::from_environment(false);
    let paths: Vec<String> =
        manifest().iter().flat_map(|set| set.files.iter().map(|file| format!("{}/{}", set.name, file.name))).collect();
    paths.iter().try_for_each(|path| store.fetch(path).map(drop))?;
    cli::print(&format!("All {} files are in {}, with the right checksums.\n", paths.len(), store.folder.display()))
}
