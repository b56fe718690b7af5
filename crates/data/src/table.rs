//! A batch of rows.

use fitlab_core::preprocessing::{Column, Frame};

use crate::Place;

/// Consecutive rows of a file.
pub struct Table {
    /// The wanted columns, in the order in which they were asked for.
    pub frame: Frame,
    /// Where each row stands in the file.
    pub places: Places,
    /// The lines among these rows that have cells, all of them empty.
    pub empty_lines: Vec<usize>,
    /// The lines that are no data, and what each is.
    pub passed_over: Vec<(usize, &'static str)>,
    /// The rows with a label such as "Total", which only their numbers can prove to be sums.
    pub(crate) labelled: Vec<usize>,
    /// Which batch of the file this is, from 0.
    pub index: usize,
    /// Its share of the file, for showing progress.
    pub share: f64,
}

/// Lines, or row numbers in a file that has no lines.
#[derive(Clone)]
pub struct Places {
    pub numbers: Vec<usize>,
    kind: fn(usize) -> Place,
}

impl Places {
    pub fn of(&self, row: usize) -> Place {
        (self.kind)(self.numbers[row])
    }

    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { numbers: rows.iter().map(|&row| self.numbers[row]).collect(), kind: self.kind }
    }
}

impl Table {
    pub(crate) fn new(columns: Vec<Column>, numbers: Vec<usize>, kind: fn(usize) -> Place) -> Self {
        Self {
            frame: Frame::new(numbers.len(), columns),
            places: Places { numbers, kind },
            empty_lines: Vec::new(),
            passed_over: Vec::new(),
            labelled: Vec::new(),
            index: 0,
            share: 1.0,
        }
    }
}
