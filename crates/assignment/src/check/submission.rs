//! Finds submissions, and reads one: its answers, and the settings that it may and does choose.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use data::Input;
use serde_json::Value;

use super::given::Given;
use crate::settings::{self, plain};
use crate::{Free, Sheet};

const MAX_BYTES: u64 = 1 << 20;

pub(super) struct File {
    /// The stem; where several files share one, with what tells them apart.
    pub name: String,
    pub path: PathBuf,
}

impl File {
    pub fn is_zip(&self) -> bool {
        has_extension(&self.path, &["zip"])
    }
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// The files named, and the answer files in the folders named and in their subfolders, except `ours`.
///
/// With `expect_one`, finding nothing is the student's fault and not the grader's, so it yields an unreadable file.
pub(super) fn find(paths: &[PathBuf], ours: &[Option<&Path>], expect_one: bool) -> Result<Vec<File>> {
    let mut found = Vec::new();
    for path in paths {
        ensure!(expect_one || path.exists(), "{}: there is no such file, folder or exercise", path.display());
        if path.is_dir() { collect(path, 2, &mut found)? } else { found.push(path.clone()) }
    }
    let mut seen: HashSet<PathBuf> = ours.iter().flatten().filter_map(|path| path.canonicalize().ok()).collect();
    found.retain(|path| path.is_symlink() || seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    found.extend(paths.first().filter(|_| expect_one && found.is_empty()).cloned());
    ensure!(!found.is_empty(), "found no .toml, .json or .zip file to check");

    let text = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().into_owned();
    let namings: [&dyn Fn(&PathBuf) -> String; 4] = [
        &|path| text(path.file_stem()),
        &|path| format!("{}/{}", text(path.parent().and_then(Path::file_name)), text(path.file_stem())),
        &|path| text(path.file_name()),
        &|path| path.display().to_string(),
    ];
    let names = namings.map(|naming| found.iter().map(naming).collect::<Vec<_>>());
    let file = |(i, path): (usize, &PathBuf)| {
        let unique = names.iter().find(|names| names.iter().filter(|name| **name == names[i]).count() == 1);
        File { name: unique.unwrap_or(&names[0])[i].clone(), path: path.clone() }
    };
    Ok(found.iter().enumerate().map(file).collect())
}

fn collect(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<()> {
    let entries = std::fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.with_context(|| format!("cannot list {}", folder.display()))?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    for entry in entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.')) {
        if entry.file_type()?.is_dir() && depth > 0 {
            collect(&entry.path(), depth - 1, found)?;
        } else if has_extension(&entry.path(), &["toml", "json", "zip"]) {
            found.push(entry.path());
        }
    }
    Ok(())
}

pub(super) struct Submission<S> {
    pub answers: Given,
    /// The grader's settings, with the student's choices.
    pub sheet: S,
    pub seed_is_known: bool,
    pub remarks: Vec<String>,
}

impl<S: Sheet> Submission<S> {
    pub fn read(path: &Path, graders: &S, fixed: &[String]) -> Result<Self> {
        ensure!(path.is_file(), "there is no answer file at {}", path.display());
        let text =
            Input::open(path)?.read_to_string(MAX_BYTES).map_err(|error| anyhow::anyhow!("{}", error.problem))?;
        let given = Given::parse(&text)?;
        let Some(answers @ Given::Table(_)) = given.get("answers") else {
            bail!("the file has no `answers` table; start from the one that --template prints");
        };
        if let Some(Given::Text(other)) = given.get("assignment") {
            ensure!(other == S::ABOUT.name, "these are answers to another assignment, not to {}", S::ABOUT.name);
        }
        let (mut settings, mut remarks) = (settings::to_json(graders), Vec::new());
        let mut seed_is_known = fixed.iter().any(|key| key == "seed");
        for (key, value) in &mut settings {
            let free = S::FREE.iter().find(|free| free.key == key);
            let stated = |place: Option<&Given>| {
                place.map(Given::to_json).filter(|json| !json.is_null() && *json != Value::Array(Vec::new()))
            };
            let in_answers = || stated(free?.also_at.and_then(|(id, key)| answers.get(id)?.get(key)));
            let Some(choice) = stated(given.get("settings").and_then(|settings| settings.get(key))).or_else(in_answers)
            else {
                continue;
            };
            seed_is_known |= key == "seed";
            match free.filter(|_| !fixed.contains(key)) {
                _ if is_same(&choice, value) => {}
                Some(free) => *value = admitted(free, choice, path).with_context(|| format!("setting `{key}`"))?,
                None => remarks.push(format!(
                    "The setting `{key}` is fixed by the sheet or the grader, so the value stated was not used."
                )),
            }
        }
        if let Some(Given::Table(stated)) = given.get("settings") {
            let unknown = stated.keys().filter(|key| !settings.contains_key(&key.to_lowercase())).take(10);
            remarks.extend(
                unknown.map(|key| format!("A submission cannot set {}, so it was not used.", report::code(key))),
            );
        }
        Ok(Self { answers: answers.clone(), sheet: settings::from_json(&settings)?, seed_is_known, remarks })
    }
}

fn is_same(a: &Value, b: &Value) -> bool {
    a == b || a.as_f64().is_some_and(|a| Some(a) == b.as_f64())
}

fn admitted(free: &Free, choice: Value, submission: &Path) -> Result<Value> {
    if free.is_file {
        let folder = submission
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."))
            .canonicalize()?;
        // Resolved first, so that neither `..` nor a link leads out. One message, so that it reveals no file's existence.
        let path =
            folder.join(plain(&choice)).canonicalize().ok().filter(|path| path.starts_with(&folder) && path.is_file());
        let path = path.context("it must name a file inside the submission's folder")?;
        ensure!(path.metadata()?.len() <= MAX_BYTES, "the file is larger than {} KiB", MAX_BYTES >> 10);
        return Ok(path.to_string_lossy().into());
    }
    let ((low, high), typed) = (free.range, plain(&choice));
    ensure!(typed.split(',').count() <= free.max_values, "it has more than {} values", free.max_values);
    let mut numbers = typed.split(',').filter_map(|item| item.trim().parse::<f64>().ok());
    ensure!(
        numbers.all(|value| value.is_nan() || (low..=high).contains(&value)),
        "it must be from {} to {}",
        report::number(low),
        report::number(high)
    );
    Ok(choice)
}
