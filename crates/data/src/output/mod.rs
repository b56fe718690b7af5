//! Writing files so that nothing is lost: never over an input, and never half-way.

mod folder;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use file_id::get_file_id;
use tempfile::TempPath;

use crate::input::is_protected;
use crate::{Error, Problem, Result};
pub(crate) use folder::checksum;
pub use folder::{Folder, Named};

/// Writes the file that the user named as the output.
pub fn write_atomically(path: &Path, mut content: impl Read) -> Result<()> {
    Staged::new(path, &mut content)?.commit()
}

/// Fails if `path` must not be written, which is worth knowing before the work that would fill it.
pub fn check_output(path: &Path) -> Result<()> {
    let target = resolved(path);
    match target.metadata() {
        Ok(found) if found.is_file() && is_protected(&target) => Err(cannot_write(path, Problem::OutputIsInput)),
        Ok(found) if found.is_file() && found.permissions().readonly() => Err(cannot_write(path, Problem::ReadOnly)),
        Ok(found) if found.is_dir() => Err(cannot_write(path, io::Error::from(io::ErrorKind::IsADirectory))),
        _ => Ok(()),
    }
}

/// Where `path` leads once its missing folders are made, with every link followed.
pub fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        match part {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(part),
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    resolved
}

/// A file that is written in full beside its place, and has yet to take that place.
struct Staged(Option<(TempPath, PathBuf)>);

impl Staged {
    fn new(path: &Path, content: &mut dyn Read) -> Result<Self> {
        check_output(path)?;
        Self::write(path, content).map_err(|error| cannot_write(path, error))
    }

    fn write(path: &Path, content: &mut dyn Read) -> io::Result<Self> {
        if let Some(mut stream) = stream_at(path)? {
            io::copy(content, &mut stream)?;
            return stream.flush().map(|()| Self(None));
        }
        let path = resolved(path);
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(earlier) = path.metadata() {
            file.as_file().set_permissions(earlier.permissions())?;
        }
        io::copy(content, &mut file)?;
        Ok(Self(Some((file.into_temp_path(), path))))
    }

    /// Replaces the earlier file in one step.
    fn commit(self) -> Result<()> {
        self.0.map_or(Ok(()), |(file, path)| file.persist(&path).map_err(|error| cannot_write(&path, error.error)))
    }
}

/// A device, a pipe, or a file that the shell opened for us. A rename would replace it, or wipe what `>>` keeps.
fn stream_at(path: &Path) -> io::Result<Option<Box<dyn Write>>> {
    let is = |stream: &str| get_file_id(path).is_ok_and(|id| get_file_id(stream).is_ok_and(|other| id == other));
    let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc");
    Ok(if is("/dev/stdout") {
        Some(Box::new(io::stdout()))
    } else if is("/dev/stderr") {
        Some(Box::new(io::stderr()))
    } else if path.exists() && (is_descriptor || !path.is_file()) {
        Some(Box::new(File::options().append(true).open(path)?))
    } else {
        None
    })
}

fn cannot_write(path: &Path, problem: impl Into<Error>) -> Error {
    problem.into().in_file(format_args!("cannot write {}", path.display()))
}
