//! Opening input, and writing output so that a failure leaves the earlier file whole.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::{NamedTempFile, TempPath};

use crate::{Error, Result};

/// Something to read, as often as needed.
#[derive(Debug)]
pub struct Input {
    name: String,
    path: PathBuf,
    _spool: Option<TempPath>,
}

impl Input {
    /// The file at `path`, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Self::spool("standard input", io::stdin().lock());
        }
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| Error::from(error).in_file(&name))?;
        if path.is_file() { Ok(Self { name, path: path.into(), _spool: None }) } else { Self::spool(&name, file) }
    }

    /// Copies what can be read only once to a temporary file.
    pub fn spool(name: &str, mut source: impl Read) -> Result<Self> {
        let copied = NamedTempFile::new().and_then(|mut file| io::copy(&mut source, &mut file).map(|_| file));
        let spool = copied.map_err(|error| Error::from(error).in_file(name))?.into_temp_path();
        Ok(Self { name: name.into(), path: spool.to_path_buf(), _spool: Some(spool) })
    }

    /// The name to use in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn bytes(&self) -> io::Result<File> {
        File::open(&self.path)
    }

    /// The content as UTF-8, decoded by its byte-order mark if it has one.
    pub(crate) fn text(&self) -> io::Result<impl Read + Send + use<>> {
        Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.bytes()?))
    }

    /// The whole of a small text file, such as notes or answers.
    pub fn read_to_string(&self, limit: u64) -> Result<String> {
        let mut text = String::new();
        let read = self.text().and_then(|source| source.take(limit + 1).read_to_string(&mut text));
        let too_large = || io::Error::other(format!("the file is larger than the limit of {} KiB", limit >> 10));
        let checked = read.and_then(|size| if size as u64 > limit { Err(too_large()) } else { Ok(text) });
        checked.map_err(|error| Error::from(error).in_file(&self.name))
    }
}

/// A file that is written in full beside its place, and has yet to take that place.
pub struct Staged(Option<(TempPath, PathBuf)>);

impl Staged {
    pub fn new(path: &Path, content: &mut dyn Read) -> Result<Self> {
        Self::write(path, content).map_err(|error| cannot_write(path, error))
    }

    fn write(path: &Path, content: &mut dyn Read) -> io::Result<Self> {
        // Renaming over a link or a device such as /dev/null would replace it, not write to it.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        if path.exists() && !path.is_file() {
            return io::copy(content, &mut File::options().write(true).open(path)?).map(|_| Self(None));
        }
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Ok(earlier) = path.metadata() {
            file.as_file().set_permissions(earlier.permissions())?;
        }
        io::copy(content, &mut file)?;
        Ok(Self(Some((file.into_temp_path(), path))))
    }

    /// Replaces the earlier file in one step.
    pub fn commit(self) -> Result<()> {
        self.0.map_or(Ok(()), |(file, path)| file.persist(&path).map_err(|error| cannot_write(&path, error.error)))
    }
}

fn cannot_write(path: &Path, error: io::Error) -> Error {
    Error::from(error).in_file(format_args!("cannot write {}", path.display()))
}

pub fn write_atomically(path: &Path, mut content: impl Read) -> Result<()> {
    Staged::new(path, &mut content)?.commit()
}
