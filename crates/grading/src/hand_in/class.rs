//! Divides a class among its students: every entry of a folder or a bulk download is someone's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use data::output::resolved;

use super::systems::Download;
use super::{Account, HandIn, Origin, Piece, has_extension, is_clutter};
use crate::archive::Archive;

/// A file is one student's, and a folder or a bulk download a class's. `ours` are the grader's own files and folders.
pub(crate) fn find(paths: &[PathBuf], ours: &[PathBuf]) -> Result<Vec<HandIn>> {
    let mut found = Vec::new();
    for path in paths {
        ensure!(path.exists(), "{}: there is no such file, folder or exercise", path.display());
        let mut entries = vec![path.clone()];
        if path.is_dir() {
            let listed = std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
            entries = listed.with_context(|| format!("cannot list {}", path.display()))?;
            entries.retain(|entry| !is_clutter(&file_name(entry)) && !ours.contains(&resolved(entry)));
            entries.sort();
        }
        entries.retain(|entry| {
            (path.is_dir() && entry.is_symlink()) || in_bulk_zip(entry).map(|class| found.extend(class)).is_none()
        });
        let bounds = HandIn::at(String::new(), path).bounds;
        found.extend(in_folder(&entries, &bounds).unwrap_or_else(|| by_student(entries, &bounds)));
    }
    if found.is_empty() {
        bail!("found no hand-in to check");
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|hand_in| hand_in.paths[0].is_symlink() || seen.insert(resolved(&hand_in.paths[0])));
    let mut found = latest_attempts(found);
    tell_apart(&mut found);
    Ok(found)
}

/// The students of a download that was unpacked.
pub(super) fn in_folder(entries: &[PathBuf], folder: &Path) -> Option<Vec<HandIn>> {
    let named = |entry: &PathBuf| (file_name(entry), Origin::Disk(entry.clone()), modified(entry));
    by_account(entries.iter().map(named).collect(), folder).map(latest_attempts)
}

fn modified(path: &Path) -> u64 {
    let time = path.metadata().and_then(|about| about.modified()).ok();
    time.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok()).map_or(0, |age| age.as_secs())
}

fn in_bulk_zip(path: &Path) -> Option<Vec<HandIn>> {
    let archive = (has_extension(&file_name(path), &["zip"]) && path.is_file()).then(|| Archive::open(path).ok())??;
    let entry = |(name, index, time): (String, usize, u64)| (name, Origin::Packed(archive.clone(), index), time);
    by_account(archive.files().into_iter().map(entry).collect(), &resolved(path))
}

/// The students of a course system's download, if most of these `entries` of `folder` have its names.
/// Each entry comes with the time of its last change.
fn by_account(entries: Vec<(String, Origin, u64)>, folder: &Path) -> Option<Vec<HandIn>> {
    let downloads: Vec<Option<Download>> = entries.iter().map(|entry| Download::parse(&entry.0)).collect();
    // In `ada_2027_11_answers.toml` and `bo_2027_11_answers.toml`, the numbers are a date.
    let mut names = BTreeMap::new();
    let has_one_name =
        |account: &Account| *names.entry(account.id.clone()).or_insert(account.name.clone()) == account.name;
    let accounts = downloads.iter().flatten().map(|download| &download.account);
    if 2 * accounts.clone().count() <= entries.len() || !accounts.into_iter().all(has_one_name) {
        return None;
    }
    let mut students: BTreeMap<String, HandIn> = BTreeMap::new();
    for ((path, origin, time), download) in entries.into_iter().zip(downloads) {
        let top = folder.join(path.split('/').next().unwrap_or_default());
        let name = download.as_ref().map_or_else(|| stem(&top), |download| download.account.label());
        let hand_in =
            students.entry(name.clone()).or_insert_with(|| HandIn { name, bounds: folder.into(), ..HandIn::default() });
        hand_in.paths.push(match &origin {
            Origin::Disk(path) => path.clone(),
            Origin::Packed(..) => folder.join(path.replace('/', "_")),
        });
        let attempt = download.as_ref().and_then(|download| download.number).unwrap_or(time);
        hand_in.pieces.push(Piece { origin, attempt, path: download.as_ref().map_or(path, |it| it.path.clone()) });
        hand_in.account = download.map(|download| download.account);
    }
    Some(students.into_values().collect())
}

/// Of a student who is in several downloads, the latest hand-in, and in that the latest file of each name.
fn latest_attempts(found: Vec<HandIn>) -> Vec<HandIn> {
    let newest = |hand_in: &HandIn| hand_in.pieces.iter().map(|piece| piece.attempt).max();
    let mut kept: Vec<HandIn> = Vec::new();
    for mut hand_in in found {
        hand_in.pieces.sort_by_key(|piece| (piece.path.clone(), std::cmp::Reverse(piece.attempt)));
        hand_in.pieces.dedup_by(|a, b| a.path == b.path && a.attempt != b.attempt);
        match kept.iter_mut().find(|other| other.account.is_some() && other.account == hand_in.account) {
            Some(other) if newest(&hand_in) >= newest(other) => *other = hand_in,
            Some(_) => {}
            None => kept.push(hand_in),
        }
    }
    kept
}

/// `ada.pdf` belongs to `ada.toml`, but `ada.json` is another hand-in.
fn by_student(entries: Vec<PathBuf>, bounds: &Path) -> Vec<HandIn> {
    let mut by_stem: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    entries.into_iter().for_each(|entry| by_stem.entry(stem(&entry)).or_default().push(entry));
    let hand_in = |name: String, paths: Vec<PathBuf>| {
        let is_own_folder = paths.len() == 1 && paths[0].is_dir() && !paths[0].is_symlink();
        let bounds = if is_own_folder { resolved(&paths[0]) } else { bounds.into() };
        HandIn { name, bounds, pieces: paths.iter().map(|path| Piece::at(path)).collect(), paths, account: None }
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
        format!("{}/{}", file_name(resolved(&hand_in.paths[0]).parent().unwrap_or(Path::new(""))), hand_in.name)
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

pub(super) fn file_name(path: &Path) -> String {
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
