//! Zips: packed reproducibly, and read without touching the disk.

use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipArchive, ZipWriter};

use crate::hand_in::is_clutter;

/// A zip of these paths and contents.
pub fn pack(files: impl IntoIterator<Item = (String, String)>) -> Result<Vec<u8>> {
    // A fixed date, so that two runs give the same bytes.
    let options = SimpleFileOptions::default().last_modified_time(DateTime::default());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        zip.start_file(path, options)?;
        zip.write_all(content.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

/// The path of an entry, with `/` where Windows has `\`. `None` for a folder, and for what macOS adds to every zip.
fn path_of(raw: &[u8], decoded: &str) -> Option<String> {
    // Many programs write UTF-8 without saying so.
    let path = str::from_utf8(raw).unwrap_or(decoded).replace('\\', "/");
    (!path.ends_with('/') && !path.split('/').any(is_clutter)).then_some(path)
}

/// Shows each file's path and content to `visit`.
pub(crate) fn for_each(zip: &[u8], visit: &mut dyn FnMut(String, &mut dyn Read) -> Result<()>) -> Result<()> {
    let mut zip = ZipArchive::new(Cursor::new(zip)).context("this is not a valid zip")?;
    for i in 0..zip.len() {
        let mut entry = zip.by_index(i)?;
        if let Some(path) = path_of(entry.name_raw(), &entry.name()?) {
            visit(path, &mut entry)?;
        }
    }
    Ok(())
}

/// A zip on disk, which may be larger than memory.
#[derive(Clone)]
pub(crate) struct Archive(Arc<Mutex<ZipArchive<File>>>);

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        data::protect(path);
        Ok(Self(Arc::new(Mutex::new(ZipArchive::new(File::open(path)?)?))))
    }

    /// The path and the index of each file, and a number that orders them by their last change.
    pub fn files(&self) -> Vec<(String, usize, u64)> {
        let zip = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let count = zip.len();
        let about = |index: usize| {
            let entry = zip.by_index_raw(index).ok()?;
            let time = entry.last_modified().unwrap_or_default();
            let path = path_of(entry.name_raw(), &entry.name().ok()?)?;
            Some((path, index, u64::from(time.datepart()) << 16 | u64::from(time.timepart())))
        };
        (0..count).filter_map(about).collect()
    }

    pub fn read(&self, index: usize, visit: &mut dyn FnMut(&mut dyn Read) -> Result<()>) -> Result<()> {
        visit(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner).by_index(index)?)
    }
}
