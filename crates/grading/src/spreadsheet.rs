//! A small CSV file that a person or a course system owns, kept cell for cell.

use std::path::Path;

use anyhow::{Context, Result};

#[derive(Clone, Default)]
pub(crate) struct Spreadsheet {
    pub name: String,
    /// Each with its line, and at least as wide as the first.
    pub rows: Vec<(u64, Vec<String>)>,
    pub separator: u8,
}

impl Spreadsheet {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, &data::Input::open(path)?.read_to_string(64 << 20)?)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self> {
        // The header decides. A title above it has no separator, and a row below it may have any in its text.
        const MARKS: [char; 3] = ['\t', ';', ','];
        let header = text.lines().take(5).find(|line| line.contains(MARKS)).unwrap_or_default();
        let separator = MARKS.into_iter().max_by_key(|&mark| header.matches(mark).count()).unwrap_or(',') as u8;
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(text.as_bytes());
        // A record's position lies before the blank lines above it, and before the LF of a CRLF.
        let line_of = |at: &csv::Position| {
            let breaks = text.as_bytes()[at.byte() as usize..].iter().take_while(|byte| b"\r\n".contains(byte));
            at.line() + breaks.filter(|&&byte| byte == b'\n').count() as u64
        };
        let mut rows: Vec<(u64, Vec<String>)> = Vec::new();
        for record in reader.records() {
            let record = record.with_context(|| path.display().to_string())?;
            let mut cells: Vec<String> = record.iter().map(String::from).collect();
            cells.resize(cells.len().max(rows.first().map_or(0, |first| first.1.len())), String::new());
            if cells.iter().any(|cell| !cell.trim().is_empty()) {
                rows.push((record.position().map_or(0, line_of), cells));
            }
        }
        Ok(Self { name: path.display().to_string(), rows, separator })
    }

    /// Passes over what stands above the first row that has one of these `names`, if there is one.
    pub fn start_at(&mut self, names: &[&str]) {
        let is_name = |cell: &String| names.iter().any(|name| cell.trim().eq_ignore_ascii_case(name));
        self.rows.drain(..self.rows.iter().position(|(_, cells)| cells.iter().any(is_name)).unwrap_or(0));
        let width = self.header().len();
        self.rows.iter_mut().for_each(|(_, cells)| cells.resize(cells.len().max(width), String::new()));
    }

    pub fn header(&self) -> &[String] {
        self.rows.first().map_or(&[], |first| &first.1)
    }

    /// The first of `names` that is a column, in any letter case.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.header().iter().position(|cell| cell.trim().eq_ignore_ascii_case(name)))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut writer = csv::WriterBuilder::new().flexible(true).delimiter(self.separator).from_writer(Vec::new());
        self.rows.iter().try_for_each(|(_, cells)| writer.write_record(cells))?;
        Ok(writer.into_inner()?)
    }
}

/// With a decimal point or a decimal comma.
pub(crate) fn number(cell: &str) -> Option<f64> {
    cell.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}
