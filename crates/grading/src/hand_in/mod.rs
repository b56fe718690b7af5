//! One student's files, read into memory within limits.

mod class;
mod systems;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use crate::archive::{self, Archive};
pub(crate) use class::{find, stem};
pub(crate) use systems::{Account, System};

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
    /// Higher for a file that was handed in later.
    pub(crate) attempt: u64,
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

#[derive(Default)]
pub(crate) struct HandIn {
    pub name: String,
    pub account: Option<Account>,
    /// Where its files and folders are. A zip counts as a folder.
    pub paths: Vec<PathBuf>,
    pub pieces: Vec<Piece>,
    /// The folder outside which no link is followed.
    pub bounds: PathBuf,
}

/// A file or a folder of a hand-in.
pub(crate) struct Piece {
    origin: Origin,
    /// In the hand-in. Empty for the folder that is all of it.
    path: String,
    attempt: u64,
}

enum Origin {
    Disk(PathBuf),
    Packed(Archive, usize),
}

impl Piece {
    fn at(path: &Path) -> Self {
        let inside = if path.is_dir() { String::new() } else { class::file_name(path) };
        Self { origin: Origin::Disk(path.into()), path: inside, attempt: 0 }
    }
}

/// Collects files within the limits, and unpacks the zips among them.
#[derive(Default)]
pub(crate) struct Loaded {
    pub files: Vec<File>,
    /// Why some could not be read.
    pub problems: Vec<String>,
    bytes: u64,
    /// That of the piece being read.
    attempt: u64,
}

impl Loaded {
    fn add(&mut self, path: String, content: impl Read, depth: usize) -> Result<()> {
        const DEEPEST_ZIP: usize = 3;
        ensure!(self.files.len() < MOST_FILES, "it has more than {MOST_FILES} files");
        let mut bytes = Vec::new();
        if !has_extension(&path, &UNREAD) {
            self.bytes += content.take(MOST_BYTES + 1 - self.bytes).read_to_end(&mut bytes)? as u64;
            ensure!(self.bytes <= MOST_BYTES, "it holds more than {} MiB", MOST_BYTES >> 20);
        }
        if !has_extension(&path, &["zip"]) || depth == DEEPEST_ZIP {
            self.files.push(File { path, bytes, attempt: self.attempt });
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
        Self { name, account: None, paths: vec![path.into()], pieces: vec![Piece::at(path)], bounds: bounds.into() }
    }

    /// The files that an earlier run found to be this student's.
    pub fn again(name: String, paths: &[PathBuf]) -> Self {
        let one = Self::at(name, &paths[0]);
        let pieces = paths.iter().map(|path| Piece::at(path)).collect();
        let from_system = class::in_folder(paths, &one.bounds).and_then(|mut students| students.pop());
        from_system.filter(|student| student.name == one.name).unwrap_or(Self { paths: paths.into(), pieces, ..one })
    }

    pub fn load(&self) -> Result<Loaded> {
        let mut loaded = Loaded::default();
        for Piece { origin, path, attempt } in &self.pieces {
            loaded.attempt = *attempt;
            match origin {
                Origin::Disk(top) => self.walk(top, path, &mut loaded)?,
                Origin::Packed(archive, index) => {
                    archive.read(*index, &mut |content| loaded.add(path.clone(), content, 0))?
                }
            }
        }
        Ok(loaded)
    }

    fn walk(&self, top: &Path, name_of_top: &str, loaded: &mut Loaded) -> Result<()> {
        let entries = WalkDir::new(top).follow_root_links(self.holds(top)).sort_by_file_name().into_iter();
        for entry in
            entries.filter_entry(|entry| entry.depth() == 0 || !is_clutter(&entry.file_name().to_string_lossy()))
        {
            let entry = match entry {
                Ok(entry) if entry.file_type().is_dir() => continue,
                Ok(entry) => entry,
                Err(error) => {
                    let reason = error.io_error().map(|error| format!(": {error}")).unwrap_or_default();
                    loaded.problems.push(format!("a file or folder cannot be read{reason}"));
                    continue;
                }
            };
            let inside = entry.relative_path().to_string_lossy().replace('\\', "/");
            let name = format!("{name_of_top}/{inside}").trim_matches('/').to_owned();
            match self.open(entry.path()) {
                Ok(file) => loaded.add(name, file, 0)?,
                Err(error) => loaded.problems.push(format!("{}: {error}", entry.file_name().display())),
            }
        }
        Ok(())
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
        let path = self.paths.iter().find(|path| path.is_file() && self.account.is_none())?.with_file_name(name);
        let mut bytes = Vec::new();
        self.open(&path).ok()?.take(MOST_BYTES).read_to_end(&mut bytes).ok()?;
        Some((data::output::resolved(&path), bytes))
    }
}
