//! Finds each student's files: every entry of a class folder is one student's.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use crate::archive;

/// Of one student, in all folders and zips.
pub(crate) const MOST_FILES: usize = 2000;
pub(crate) const MOST_BYTES: u64 = 64 << 20;
/// The files whose content is of no use here.
const UNREAD: [&str; 16] = [
    "pdf", "png", "jpg", "jpeg", "gif", "svg", "doc", "docx", "odt", "pptx", "xlsx", "html", "npy", "pkl", "rar", "7z",
];

/// One file of a hand-in, in memory.
#[derive(Clone, Debug)]
pub struct File {
    /// From the top of the hand-in, with `/` between folders. A zip counts as a folder.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl File {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or(&self.path)
    }

    pub(crate) fn has_extension(&self, known: &[&str]) -> bool {
        has_extension(&self.path, known)
    }

    pub fn text(&self) -> String {
        let mut decoded = Vec::new();
        let read = data::decoded(&self.bytes[..], None).read_to_end(&mut decoded);
        String::from_utf8_lossy(if read.is_ok() { &decoded } else { &self.bytes }).into_owned()
    }
}

pub(crate) fn has_extension(name: &str, known: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

/// What an operating system or an editor leaves beside a person's files.
pub(crate) fn is_clutter(name: &str) -> bool {
    (name.starts_with('.') && name != "." && name != "..")
        || ["__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"].contains(&name)
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HandIn {
    pub name: String,
    /// Its files and folders.
    pub paths: Vec<PathBuf>,
    /// The folder outside which no link is followed.
    pub bounds: PathBuf,
}

/// Collects files within the limits, and unpacks the zips among them.
#[derive(Default)]
pub(crate) struct Loaded {
    pub files: Vec<File>,
    /// Why some could not be read.
    pub problems: Vec<String>,
    bytes: u64,
}

impl Loaded {
    pub fn add(&mut self, path: String, content: impl Read, depth: usize) -> Result<()> {
        const DEEPEST_ZIP: usize = 3;
        ensure!(self.files.len() < MOST_FILES, "it has more than {MOST_FILES} files");
        let mut bytes = Vec::new();
        if !has_extension(&path, &UNREAD) {
            self.bytes += content.take(MOST_BYTES + 1 - self.bytes).read_to_end(&mut bytes)? as u64;
            ensure!(self.bytes <= MOST_BYTES, "it holds more than {} MiB", MOST_BYTES >> 20);
        }
        if !has_extension(&path, &["zip"]) || depth == DEEPEST_ZIP {
            self.files.push(File { path, bytes });
            return Ok(());
        }
        let unpacked =
            archive::for_each(&bytes, &mut |inner, content| self.add(format!("{path}/{inner}"), content, depth + 1));
        match unpacked {
            Err(error) if self.bytes <= MOST_BYTES && self.files.len() < MOST_FILES => {
                self.problems.push(format!("{path}: {error:#}"))
            }
            other => other?,
        }
        Ok(())
    }
}

impl HandIn {
    pub fn at(name: String, path: &Path) -> Self {
        let resolved = data::output::resolved(path);
        let bounds = if path.is_dir() { &resolved } else { resolved.parent().unwrap_or(&resolved) };
        Self { name, paths: vec![path.into()], bounds: bounds.into() }
    }

    pub fn load(&self) -> Result<Loaded> {
        let mut loaded = Loaded::default();
        for top in &self.paths {
            let is_folder = top.is_dir();
            let entries = WalkDir::new(top).follow_root_links(self.holds(top)).sort_by_file_name().into_iter();
            for entry in
                entries.filter_entry(|entry| entry.depth() == 0 || !is_clutter(&entry.file_name().to_string_lossy()))
            {
                let entry = match entry {
                    Ok(entry) if entry.file_type().is_dir() => continue,
                    Ok(entry) => entry,
                    Err(error) => {
                        loaded.problems.push(error.io_error().map_or("a folder cannot be read".into(), |error| {
                            format!("a file or folder cannot be read: {error}")
                        }));
                        continue;
                    }
                };
                let inside = entry.path().strip_prefix(top).ok().filter(|_| is_folder && entry.depth() > 0);
                let name = inside.unwrap_or(entry.file_name().as_ref()).to_string_lossy().replace('\\', "/");
                match self.open(entry.path()) {
                    Ok(file) => loaded.add(name, file, 0)?,
                    Err(error) => loaded.problems.push(format!("{name}: {error}")),
                }
            }
        }
        Ok(loaded)
    }

    fn holds(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|resolved| resolved.starts_with(&self.bounds))
    }

    fn open(&self, path: &Path) -> Result<std::fs::File> {
        // One message for a link that leads out and for one that leads nowhere, so that it reveals no file's existence.
        ensure!(self.holds(path), "a link out of the folder is not followed");
        ensure!(path.is_file(), "this is no ordinary file");
        data::protect(path);
        Ok(std::fs::File::open(path)?)
    }

    /// A file beside a hand-in that is one file itself, and where it is.
    pub fn neighbour(&self, name: &str) -> Option<(PathBuf, Vec<u8>)> {
        let path = self.paths.iter().find(|path| !path.is_dir())?.with_file_name(name);
        let mut bytes = Vec::new();
        self.open(&path).ok()?.take(MOST_BYTES).read_to_end(&mut bytes).ok()?;
        Some((data::output::resolved(&path), bytes))
    }
}

/// A file is one student's, and a folder a class's. `ours` are the grader's own files and folders.
pub(crate) fn find(paths: &[PathBuf], ours: &[PathBuf]) -> Result<Vec<HandIn>> {
    let mut found = Vec::new();
    for path in paths {
        ensure!(path.exists(), "{}: there is no such file, folder or exercise", path.display());
        if !path.is_dir() {
            found.push(HandIn::at(stem(path), path));
            continue;
        }
        let entries = std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.with_context(|| format!("cannot list {}", path.display()))?;
        entries.retain(|entry| !is_clutter(&file_name(entry)) && !ours.contains(&data::output::resolved(entry)));
        found.extend(by_student(entries, &data::output::resolved(path)));
    }
    if found.is_empty() {
        bail!("found no hand-in to check");
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|hand_in| hand_in.paths[0].is_symlink() || seen.insert(data::output::resolved(&hand_in.paths[0])));
    tell_apart(&mut found);
    Ok(found)
}

/// `ada.pdf` belongs to `ada.toml`, but `ada.json` is another hand-in.
fn by_student(mut entries: Vec<PathBuf>, bounds: &Path) -> Vec<HandIn> {
    entries.sort();
    let mut by_stem: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    entries.into_iter().for_each(|entry| by_stem.entry(stem(&entry)).or_default().push(entry));
    let hand_in = |name: String, paths: Vec<PathBuf>| {
        let is_own_folder = paths.len() == 1 && paths[0].is_dir() && !paths[0].is_symlink();
        HandIn { name, bounds: if is_own_folder { data::output::resolved(&paths[0]) } else { bounds.into() }, paths }
    };
    let split = |(name, paths): (String, Vec<PathBuf>)| {
        if paths.iter().filter(|path| path.is_dir() || has_extension(&file_name(path), &["toml", "json"])).count() < 2 {
            return vec![hand_in(name, paths)];
        }
        paths.into_iter().map(|path| hand_in(file_name(&path), vec![path])).collect()
    };
    by_stem.into_iter().flat_map(split).collect()
}

/// Where names repeat, puts their folders in front.
fn tell_apart(hand_ins: &mut [HandIn]) {
    let with_folder = |hand_in: &HandIn| {
        format!(
            "{}/{}",
            file_name(data::output::resolved(&hand_in.paths[0]).parent().unwrap_or(Path::new(""))),
            hand_in.name
        )
    };
    let with_path = |hand_in: &HandIn| hand_in.paths[0].display().to_string();
    for longer in [&with_folder as &dyn Fn(&HandIn) -> String, &with_path] {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        hand_ins.iter().for_each(|hand_in| *counts.entry(hand_in.name.clone()).or_default() += 1);
        for hand_in in hand_ins.iter_mut().filter(|hand_in| counts[&hand_in.name] > 1) {
            hand_in.name = longer(hand_in);
        }
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

/// A folder's whole name, and a file's without `.toml`, `.toml.txt` or the like.
pub(crate) fn stem(path: &Path) -> String {
    let name = file_name(path);
    let shorter = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    match shorter(&name) {
        _ if path.is_dir() => name,
        stem if has_extension(&stem, &["toml", "json"]) => shorter(&stem),
        stem => stem,
    }
}
