//! Zips for handing in: packed reproducibly, and looked into within limits and without touching the disk.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipWriter};

const MAX_BYTES: u64 = 5 << 20;
const MAX_ENTRIES: usize = 100;
/// No more of any file is unpacked.
const HEAD_BYTES: u64 = 256;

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

/// The start of each file, by its path. What macOS adds to every zip is left out.
pub fn heads(path: &Path) -> Result<BTreeMap<String, String>> {
    ensure!(path.is_file(), "there is no zip at {}", path.display());
    ensure!(path.metadata()?.len() <= MAX_BYTES, "the zip is larger than {} MiB", MAX_BYTES >> 20);
    let mut zip = zip::ZipArchive::new(Cursor::new(std::fs::read(path)?)).context("this is not a valid zip")?;
    ensure!(zip.len() <= MAX_ENTRIES, "the zip has more than {MAX_ENTRIES} entries");
    let (mut files, mut unpacked) = (BTreeMap::new(), 0u64);
    for i in 0..zip.len() {
        let entry = zip.by_index(i)?;
        unpacked = unpacked.saturating_add(entry.size());
        ensure!(unpacked <= 4 * MAX_BYTES, "the zip unpacks to more than {} MiB", (4 * MAX_BYTES) >> 20);
        let (name, mut head) = (String::from_utf8_lossy(entry.name_raw()).into_owned(), Vec::new());
        if !(entry.is_dir() || name.starts_with("__MACOSX/") || name.ends_with(".DS_Store")) {
            entry.take(HEAD_BYTES).read_to_end(&mut head)?;
            files.insert(name, String::from_utf8_lossy(&head).into_owned());
        }
    }
    Ok(files)
}
