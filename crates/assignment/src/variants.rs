//! Each student's own problem, derived from the instructor's key and the student's id.
//!
//! Hand-outs that are out cannot be called back, so nothing that decides a variant may ever change. A test pins it.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use grading::Class;
use hmac::{Hmac, KeyInit, Mac};
use rand_mt::Mt64;
use recipe::Table;
use serde_json::Value;
use sha2::Sha256;

pub struct Ranges {
    /// The share of each table's rows that a student gets.
    pub rows: f64,
    /// Settings, each with its lowest and its highest value, and whether it is a whole number.
    pub constants: Vec<(&'static str, [f64; 2], bool)>,
}

impl Default for Ranges {
    fn default() -> Self {
        Self { rows: 0.8, constants: Vec::new() }
    }
}

pub(crate) struct Key(String);

impl Key {
    pub fn read(path: &Path) -> Result<Self> {
        const SHORTEST: usize = 16;
        ensure!(path.exists(), "{}: there is no such key; it must be the one that --variants used", path.display());
        let text = data::Input::open(path)?.read_to_string(1 << 16)?;
        ensure!(
            text.trim().len() >= SHORTEST,
            "{}: a key needs {SHORTEST} characters, or it can be guessed",
            path.display()
        );
        Ok(Self(text.trim().into()))
    }

    /// Creates the file, for its owner's eyes only, unless it is there.
    pub fn read_or_create(path: &Path) -> Result<Self> {
        if path.symlink_metadata().is_err() {
            let mut bytes = [0; 32];
            getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot draw a key: {error}"))?;
            let create = || {
                let path = data::output::resolved(path);
                let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
                writeln!(file, "{}", hex::encode(bytes))?;
                file.as_file().sync_all()?;
                anyhow::Ok(file.persist_noclobber(path)?)
            };
            create().with_context(|| format!("cannot write {}", path.display()))?;
            cli::warn(
                "note",
                &format!("created the key {}. Keep it, and keep it from students: --check needs it", path.display()),
            );
        }
        Self::read(path)
    }

    /// The first 64 bits of HMAC-SHA-256 over the id, a zero byte and the `purpose`.
    fn draw(&self, id: &str, purpose: &str) -> u64 {
        let mac = Hmac::<Sha256>::new_from_slice(self.0.as_bytes()).expect("HMAC takes a key of any length");
        let digest = mac.chain_update(format!("{id}\0{purpose}")).finalize().into_bytes();
        digest[..8].iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    /// The student's rows of the `number`-th table, in the order of the file. Given test rows are everyone's.
    pub fn rows(&self, id: &str, number: usize, table: &Table, share: f64) -> Vec<usize> {
        let count = table.rows.rows() - table.given_test_rows;
        let mut generator = Mt64::new(self.draw(id, &format!("rows {number}")));
        let mut lots: Vec<(u64, usize)> = (0..count).map(|row| (generator.next_u64(), row)).collect();
        lots.sort_unstable();
        let mut rows: Vec<usize> = lots.iter().take((share * count as f64).round() as usize).map(|lot| lot.1).collect();
        rows.sort_unstable();
        rows.into_iter().chain(count..table.rows.rows()).collect()
    }

    /// A whole number of the range, or one of a hundred even steps through it, to three digits.
    fn constant(&self, id: &str, name: &str, [low, high]: [f64; 2], is_whole: bool) -> Value {
        let drawn = self.draw(id, name);
        if is_whole {
            return (low as u64 + drawn % ((high - low) as u64 + 1)).into();
        }
        let value = low + (high - low) * (drawn % 101) as f64 / 100.0;
        format!("{value:.2e}").parse().unwrap_or(value).clamp(low, high).into()
    }

    pub fn variant<'a>(&self, id: &str, class: &Class<'a>, ranges: &Ranges) -> Class<'a> {
        let own = |(number, table): (usize, &Table)| table.only(&self.rows(id, number, table, ranges.rows));
        let mut variant = Class { tables: class.tables.iter().enumerate().map(own).collect(), ..class.clone() };
        for &(name, range, is_whole) in
            ranges.constants.iter().filter(|(name, ..)| !class.fixed.iter().any(|fixed| fixed == name))
        {
            variant.settings.insert(name.into(), self.constant(id, name, range, is_whole));
            variant.fixed.push(name.into());
        }
        Class { variant: Some(format!("v{:06x}", self.draw(id, "code") >> 40)), ..variant }
    }
}
