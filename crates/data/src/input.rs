//! Opening what is to be read, and remembering it, so that no output can take its place.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytesBuilder;
use file_id::{FileId, get_file_id};

use crate::{Encoding, Error, Result};

/// Every file that this process has read, by identity: a link or another spelling of its path is the same file.
static READ: LazyLock<Mutex<HashSet<FileId>>> = LazyLock::new(Mutex::default);

/// Keeps every output from replacing the file at `path`. [`Input::open`] does this by itself.
pub fn protect(path: &Path) {
    READ.lock().unwrap_or_else(PoisonError::into_inner).extend(get_file_id(path));
}

pub(crate) fn is_protected(path: &Path) -> bool {
    get_file_id(path).is_ok_and(|id| READ.lock().unwrap_or_else(PoisonError::into_inner).contains(&id))
}

/// Something to read, as often as needed, by one reader at a time.
#[derive(Debug)]
pub struct Input {
    name: String,
    source: Source,
    encoding: Option<Encoding>,
}

#[derive(Debug)]
enum Source {
    Path(PathBuf),
    /// A temporary file with no name, which the system removes however the process ends.
    Spool(File),
}

impl Input {
    /// The file or folder at `path`, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            protect(Path::new("/dev/stdin"));
            return Self::spool("standard input", io::stdin().lock());
        }
        protect(path);
        let name = path.display().to_string();
        if !path.is_dir() {
            let file = File::open(path).map_err(|error| Error::from(error).in_file(&name))?;
            if !path.is_file() {
                return Self::spool(&name, file);
            }
        }
        Ok(Self { name, source: Source::Path(path.into()), encoding: None })
    }

    /// Copies what can be read only once to a temporary file.
    pub fn spool(name: &str, mut source: impl Read) -> Result<Self> {
        Self::filled(name, |file| Ok(io::copy(&mut source, file).map(drop)?))
    }

    /// A temporary file with what `fill` writes to it.
    pub(crate) fn filled(name: &str, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<Self> {
        let mut file = tempfile::tempfile().map_err(|error| Error::from(error).in_file(name))?;
        fill(&mut file).map_err(|error| error.in_file(name))?;
        Ok(Self { name: name.into(), source: Source::Spool(file), encoding: None })
    }

    pub(crate) fn encoded_as(self, encoding: Option<Encoding>) -> Self {
        Self { encoding, ..self }
    }

    /// The name to use in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        match &self.source {
            Source::Path(path) if path.is_dir() => Some(path),
            _ => None,
        }
    }

    pub(crate) fn bytes(&self) -> io::Result<File> {
        match &self.source {
            Source::Path(path) => File::open(path),
            Source::Spool(file) => {
                let mut file = file.try_clone()?;
                file.rewind().map(|()| file)
            }
        }
    }

    pub(crate) fn text(&self) -> io::Result<impl Read + Send + use<>> {
        Ok(decoded(self.bytes()?, self.encoding))
    }

    /// The whole of a small text file, such as notes or a model.
    pub fn read_to_string(&self, limit: u64) -> Result<String> {
        let mut text = String::new();
        let read = self.text().and_then(|source| source.take(limit + 1).read_to_string(&mut text));
        let too_large = || io::Error::other(format!("the file is larger than the limit of {} KiB", limit >> 10));
        let checked = read.and_then(|size| if size as u64 > limit { Err(too_large()) } else { Ok(text) });
        checked.map_err(|error| Error::from(error).in_file(&self.name))
    }
}

/// `bytes` as UTF-8: decoded by their byte-order mark, else by `encoding`, else passed on as they are.
pub fn decoded<R: Read>(bytes: R, encoding: Option<Encoding>) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding.map(|encoding| encoding.0))
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}
