//! What the tests share.

pub mod assignments;
pub mod naive;
mod sandbox;

use std::io::Write;
use std::path::PathBuf;

use data::course::Store;
use serde_json::Value;

pub use sandbox::{Run, Sandbox};

/// Whether what a test needs is there. If not, the test says that it is skipped, or fails under `FITLAB_NO_SKIP`.
pub fn available(found: Result<(), String>) -> bool {
    let Err(reason) = found else { return true };
    assert!(std::env::var_os("FITLAB_NO_SKIP").is_none(), "{reason}");
    // Not `eprintln!`, whose output the test runner hides when a test passes.
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {reason}", std::thread::current().name().unwrap_or_default());
    false
}

/// The data folder, once it holds the real files of the data sets `names`.
pub fn real_data(names: &[&str]) -> Option<PathBuf> {
    let store = Store::from_environment(false);
    let sets = data::course::manifest().iter().filter(|set| names.contains(&set.name.as_str()));
    let mut paths = sets.flat_map(|set| set.files.iter().map(move |file| format!("{}/{}", set.name, file.name)));
    let fetched = paths.try_for_each(|path| store.fetch(&path).map(drop).map_err(|error| error.to_string()));
    available(fetched).then(|| store.folder.canonicalize().unwrap())
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance * expected.abs(), "found {found:e}, expected {expected:e}");
}

/// Every key of `expected` is in `found`: floats within the relative `tolerance`, all else equal.
///
/// ```
/// use serde_json::json;
/// testkit::assert_agrees(&json!({"mse": 1.0001, "rows": 3, "extra": 0}), &json!({"mse": 1.0, "rows": 3}), 1e-3);
/// ```
///
/// ```should_panic
/// testkit::assert_agrees(&serde_json::json!([1.01]), &serde_json::json!([1.0]), 1e-3);
/// ```
#[track_caller]
pub fn assert_agrees(found: &Value, expected: &Value, tolerance: f64) {
    fn first_difference(found: &Value, expected: &Value, tolerance: f64) -> Option<String> {
        let inside = |key: String, found: &Value, expected: &Value| {
            Some(format!("/{key}{}", first_difference(found, expected, tolerance)?))
        };
        match (found, expected) {
            (Value::Object(_), Value::Object(entries)) => {
                entries.iter().find_map(|(key, value)| inside(key.clone(), &found[key], value))
            }
            (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
                (0..a.len()).find_map(|i| inside(i.to_string(), &a[i], &b[i]))
            }
            _ => {
                let floats = found.as_f64().zip(expected.as_f64()).filter(|_| expected.is_f64());
                let is_close = |(a, b): (f64, f64)| {
                    (a - b).abs() <= tolerance * b.abs() + if b.abs() < 1e-13 { 1e-12 } else { 0.0 }
                };
                (!floats.map_or(found == expected, is_close)).then(|| format!(": found {found}, expected {expected}"))
            }
        }
    }
    assert_eq!(first_difference(found, expected, tolerance), None);
}

/// A small seeded generator (SplitMix64), so that property tests repeat exactly.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        (self.uniform() * end as f64) as usize
    }

    /// In [0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)]
            .iter()
            .fold(self.0, |z, &(shift, factor)| (z ^ (z >> shift)).wrapping_mul(factor));
        (mixed >> 11) as f64 / (1u64 << 53) as f64
    }

    /// In [−1, 1).
    pub fn signed(&mut self) -> f64 {
        2.0 * self.uniform() - 1.0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// `bytes` with a few cut, repeated or replaced by something that parsers care about.
    pub fn mutate(&mut self, bytes: &[u8]) -> Vec<u8> {
        let tokens: Vec<&[u8]> =
            b",~;~\t~ ~\n~\r~\"~:~#~.~-~e~0~9999999999~1e999~NaN~\xff~\xef\xbb\xbf~\xc3\xa9~[~]~{~}~=~\\~null"
                .split(|&b| b == b'~')
                .collect();
        let mut bytes = bytes.to_vec();
        for _ in 0..1 + self.below(5) {
            let at = self.below(bytes.len() + 1);
            let end = bytes.len().min(at + self.pick(&[0, 1, 1, 3, 20]));
            match self.below(12) {
                0 => bytes.truncate(at),
                1 | 2 => _ = bytes.splice(at..at, bytes[at..end].to_vec()),
                3 | 4 => _ = bytes.drain(at..end),
                _ => _ = bytes.splice(at..end, self.pick(&tokens).iter().copied()),
            }
        }
        bytes
    }
}

/// How many inputs a fuzz test tries: `quick`, or that times `FITLAB_FUZZ`.
pub fn fuzz_rounds(quick: u64) -> u64 {
    quick * std::env::var("FITLAB_FUZZ").map_or(1, |factor| factor.parse().expect("FITLAB_FUZZ is a whole number"))
}

/// A file or folder of the made-up inputs in `cases/`.
pub fn case(name: &str) -> PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("cases").join(name)
}
