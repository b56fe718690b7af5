//! An output folder. The user names the folder and not its files, so a record says which of those are ours.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{Staged, cannot_write, check_output, resolved, write_atomically};
use crate::{Problem, Result};

/// Lists each file that we wrote with its SHA-256, in the format of `sha256sum`.
const RECORD: &str = ".fitlab-files";

/// A path inside an output folder, and what goes there.
pub type Named = (String, Vec<u8>);

/// Pairs of a name and a checksum.
type Record = BTreeSet<(String, String)>;

pub struct Folder {
    path: PathBuf,
    force: bool,
    record: Record,
}

impl Folder {
    /// With `force`, files that are not ours may be replaced too. An input never is.
    pub fn new(path: &Path, force: bool) -> Self {
        let listed = std::fs::read_to_string(resolved(path).join(RECORD)).unwrap_or_default();
        let is_inside = |name: &str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        let entries = listed.lines().filter_map(|line| line.split_once("  ")).filter(|(_, name)| is_inside(name));
        Self { path: path.into(), force, record: entries.map(|(sum, name)| (name.into(), sum.into())).collect() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether we once wrote a file of that name here, whatever it holds now.
    pub fn once_wrote(&self, name: &str) -> bool {
        self.record.iter().any(|(known, _)| known == name)
    }

    /// The content of a file of ours, if it is as we wrote it.
    pub fn read_own(&self, name: &str) -> Option<Vec<u8>> {
        let bytes = std::fs::read(self.path.join(name)).ok()?;
        self.record.contains(&(name.into(), checksum(&bytes))).then_some(bytes)
    }

    /// Lets the file be replaced as it stands: for one that the user is meant to edit, once it has been read.
    pub fn adopt(&mut self, name: &str) {
        self.record.extend(self.checksum_on_disk(name).map(|sum| (name.into(), sum)));
    }

    /// Writes all of `files` or none. Then removes our other unchanged files whose names start as `pruned` do.
    pub fn write(self, files: &[Named], pruned: &[&str]) -> Result<()> {
        let new: BTreeMap<&String, String> = files.iter().map(|(name, bytes)| (name, checksum(bytes))).collect();
        for (name, sum) in &new {
            self.check(name, sum)?;
        }
        let stage = |(name, bytes): &Named| Staged::new(&self.path.join(name), &mut &bytes[..]);
        let staged: Vec<Staged> = files.iter().map(stage).collect::<Result<_>>()?;

        // Until all files are in place, the old and the new content both count as ours.
        let mut record: Record = new.iter().map(|(&name, sum)| (name.clone(), sum.clone())).collect();
        self.save(record.union(&self.record))?;
        staged.into_iter().try_for_each(Staged::commit)?;

        for entry @ (name, sum) in self.record.iter().filter(|(name, _)| !new.contains_key(name)) {
            let path = resolved(&self.path).join(name);
            let is_unchanged = self.checksum_on_disk(name).as_ref() == Some(sum);
            let is_stale =
                pruned.iter().any(|start| name.starts_with(start)) && is_unchanged && check_output(&path).is_ok();
            if is_stale {
                std::fs::remove_file(&path).map_err(|error| cannot_write(&path, error))?;
            } else if path.exists() {
                record.insert(entry.clone());
            }
        }
        self.save(record.iter())
    }

    fn check(&self, name: &str, new_sum: &str) -> Result<()> {
        let path = self.path.join(name);
        check_output(&path)?;
        let is_free = resolved(&path).symlink_metadata().is_err();
        let loses_nothing = |sum: String| sum == new_sum || self.record.contains(&(name.into(), sum));
        if self.force || is_free || self.checksum_on_disk(name).is_some_and(loses_nothing) {
            return Ok(());
        }
        Err(cannot_write(&path, if self.once_wrote(name) { Problem::ChangedSince } else { Problem::NotOurs }))
    }

    fn checksum_on_disk(&self, name: &str) -> Option<String> {
        let path = Some(resolved(&self.path).join(name)).filter(|path| path.is_file())?;
        std::fs::read(path).ok().map(|bytes| checksum(&bytes))
    }

    fn save<'a>(&self, record: impl Iterator<Item = &'a (String, String)>) -> Result<()> {
        let text: String = record.map(|(name, sum)| format!("{sum}  {name}\n")).collect();
        write_atomically(&self.path.join(RECORD), text.as_bytes())
    }
}

pub(crate) fn checksum(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
