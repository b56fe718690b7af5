//! The course data sets: from the data folder, else downloaded into it, else generated stand-ins.

mod download;
mod stand_in;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::output::{checksum, write_atomically};
use crate::{Error, Input, Problem, Result};

/// One entry of `datasets/manifest.toml`.
#[derive(Debug, Deserialize)]
pub struct DataSet {
    pub name: String,
    pub title: String,
    pub publisher: String,
    pub credit: String,
    #[serde(rename = "file")]
    pub files: Vec<File>,
}

#[derive(Debug, Deserialize)]
pub struct File {
    pub name: String,
    sha256: String,
    urls: Vec<String>,
}

/// Every data set.
pub fn manifest() -> &'static [DataSet] {
    #[derive(Deserialize)]
    struct Manifest {
        dataset: Vec<DataSet>,
    }
    static MANIFEST: LazyLock<Manifest> =
        LazyLock::new(|| toml::from_str(include_str!("../../../../datasets/manifest.toml")).expect("a valid manifest"));
    &MANIFEST.dataset
}

/// The entry for a path such as `crime/crime-test.csv`. Panics if the manifest has none.
pub fn entry(path: &str) -> (&'static DataSet, &'static File) {
    let mut files = manifest().iter().flat_map(|set| set.files.iter().map(move |file| (set, file)));
    files.find(|(set, file)| path.split_once('/') == Some((&set.name, &file.name))).expect("a file of the manifest")
}

/// Where the files are kept, and whether they may be downloaded.
#[derive(Clone, Debug)]
pub struct Store {
    pub folder: PathBuf,
    pub offline: bool,
    /// An address that serves the files as the folder lays them out, used in place of the manifest's.
    pub mirror: Option<String>,
}

impl Store {
    /// `$FITLAB_DATASETS`, else the checkout's `datasets/`, else the user's cache; and `$FITLAB_MIRROR`.
    pub fn from_environment(offline: bool) -> Self {
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
        let checkout =
            |start: PathBuf| start.ancestors().find(|root| is_checkout(root)).map(|root| root.join("datasets"));
        let folder = variable("FITLAB_DATASETS")
            .map(PathBuf::from)
            .or_else(|| [std::env::current_dir(), std::env::current_exe()].into_iter().flatten().find_map(checkout))
            .unwrap_or_else(|| dirs::cache_dir().unwrap_or_else(|| ".".into()).join("fitlab").join("datasets"));
        Self { folder, offline, mirror: variable("FITLAB_MIRROR").and_then(|address| address.into_string().ok()) }
    }

    /// The real file, downloaded if need be, with its checksum verified. Fails with
    /// [`Problem::Unreachable`] where only a [`stand_in`] can be had.
    pub fn fetch(&self, path: &str) -> Result<PathBuf> {
        let file = entry(path).1;
        let local = self.folder.join(path);
        let located = |error: Error| error.in_file(local.display());
        if local.exists() {
            std::fs::read(&local).map_err(Error::from).and_then(|bytes| file.verify(&bytes)).map_err(located)?;
            return Ok(local);
        }
        let mirrored = self.mirror.as_ref().map(|mirror| vec![format!("{}/{path}", mirror.trim_end_matches('/'))]);
        let mut reason = "downloads are switched off".to_owned();
        for url in mirrored.as_ref().unwrap_or(&file.urls).iter().filter(|_| !self.offline) {
            match download::get(url) {
                Ok(bytes) => {
                    file.verify(&bytes).map_err(|error| error.in_file(url))?;
                    write_atomically(&local, &bytes[..])?;
                    return Ok(local);
                }
                Err(error) => reason = error.to_string(),
            }
        }
        Err(located(Problem::Unreachable { reason }.into()))
    }
}

fn is_checkout(root: &Path) -> bool {
    root.join("datasets/manifest.toml").is_file() && root.join("crates/core").is_dir()
}

impl File {
    fn verify(&self, bytes: &[u8]) -> Result<()> {
        let found = checksum(bytes);
        if found == self.sha256 {
            Ok(())
        } else {
            Err(Problem::Checksum { expected: self.sha256.clone(), found }.into())
        }
    }
}

/// Made-up rows in the format and shape of the real file.
pub fn stand_in(path: &str) -> Result<Input> {
    Input::spool(&format!("stand-in for {path}"), stand_in::generate(path).as_bytes())
}
