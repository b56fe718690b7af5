//! Runs a real binary in an empty folder of its own.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox {
    binary: PathBuf,
    folder: TempDir,
    datasets: PathBuf,
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// With no course files, and none to be had.
    pub fn new(binary: &str) -> Self {
        let folder = TempDir::new().unwrap();
        Self { binary: binary.into(), datasets: folder.path().join("datasets"), folder }
    }

    /// With the real files of the data sets `names`. `None` if the test has to be skipped.
    pub fn with_data(binary: &str, names: &[&str]) -> Option<Self> {
        crate::real_data(names).map(|datasets| Self { datasets, ..Self::new(binary) })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn dataset(&self, path: &str) -> String {
        std::fs::read_to_string(self.datasets.join(path)).unwrap()
    }

    /// Copies in the files of `folder`.
    pub fn copy_from(&self, folder: &Path) {
        files_under(folder).into_iter().for_each(|(name, bytes)| self.write(&name, bytes));
    }

    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        files_under(&self.path(folder))
    }

    /// `arguments` are split at spaces. Downloads go to a loopback port on which nothing can listen.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.folder.path())
            .env("FITLAB_DATASETS", &self.datasets);
        command.env("FITLAB_MIRROR", "http://127.0.0.1:0").env("NO_PROXY", "*");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// For arguments with spaces in them.
    pub fn run_words(&self, arguments: &[&str]) -> Run {
        self.command("").args(arguments).output().unwrap().into()
    }

    #[track_caller]
    pub fn succeeds(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.code, Some(0), "{arguments}: {}", run.stderr);
        run
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.succeeds(&format!("{arguments} --json")).json()
    }

    /// The call is refused, with a message that has all of `words`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let run = self.run(arguments);
        assert_eq!((run.code, run.stdout.as_str()), (Some(2), ""), "{arguments}: {}", run.stderr);
        crate::assignments::assert_says(&run.stderr, words, &[]);
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let run = Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) };
        assert!(!run.stderr.contains("panicked"), "{}", run.stderr);
        run
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

fn files_under(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(
                files_under(&entry.path()).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)),
            );
        } else {
            files.insert(name, std::fs::read(entry.path()).unwrap());
        }
    }
    files
}
