//! The zip that the sheet asks for.

use anyhow::Result;
use grading::{Answer, archive};

pub fn username(text: &str) -> Result<String, &'static str> {
    let is_valid = (1..=64).contains(&text.len()) && text.chars().all(|c| c.is_alphanumeric() || "._-@+".contains(c));
    if is_valid { Ok(text.into()) } else { Err("expected up to 64 letters, digits or . _ - @ +, with no spaces") }
}

#[derive(Answer)]
pub struct Listing {
    zip: String,
    files: Vec<String>,
}

/// Each pair is for the raw fit, then the normalized one.
pub struct Names {
    pub zip: String,
    pub folder: String,
    pub scripts: [String; 2],
    pub rates: [String; 2],
}

impl Names {
    pub const PREFIX: &str = "Assgn_1_";

    pub fn of(username: &str) -> Self {
        let folder = format!("{}{username}", Self::PREFIX);
        let scripts = [1, 2].map(|part| format!("code_{part}_{username}.py"));
        Self {
            zip: format!("{folder}.zip"),
            folder,
            scripts,
            rates: [1, 2].map(|part| format!("learningRate_{part}_{username}.txt")),
        }
    }

    pub fn listing(self) -> Listing {
        Listing { files: self.paths(), zip: self.zip }
    }

    /// The scripts, then the rate files.
    pub fn paths(&self) -> Vec<String> {
        self.scripts.iter().chain(&self.rates).map(|file| format!("{}/{file}", self.folder)).collect()
    }
}

pub fn zip(names: &Names, rates: [f64; 2], epochs: usize) -> Result<Vec<u8>> {
    let contents =
        [script(rates[0], epochs, false), script(rates[1], epochs, true), rates[0].to_string(), rates[1].to_string()];
    archive::pack(names.paths().into_iter().zip(contents))
}

/// `script.py` with its constants filled in, and with or without the lines between its markers.
fn script(rate: f64, epochs: usize, normalized: bool) -> String {
    let mut text = String::new();
    let mut is_kept = true;
    for line in include_str!("script.py").lines() {
        match line.trim() {
            "# normalized: from here" => is_kept = normalized,
            "# normalized: to here" => is_kept = true,
            "LEARNING_RATE = 0.0" => text += &format!("LEARNING_RATE = {rate:?}\n"),
            "EPOCHS = 0" => text += &format!("EPOCHS = {epochs}\n"),
            _ if is_kept => text += &format!("{line}\n"),
            _ => {}
        }
    }
    text
}
