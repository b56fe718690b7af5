//! The rows that recipes work on.

use data::{Dataset, Labelled};
use fitlab_core::preprocessing::{Column, Frame, Values};

#[derive(Clone, Debug)]
pub struct Table {
    pub name: String,
    pub target: String,
    /// The complete rows.
    pub rows: Labelled,
    /// Where each stands among all rows of its file, from 0.
    pub positions: Vec<usize>,
    pub dropped_rows: usize,
    /// How many rows at the end came from a file of test rows.
    pub given_test_rows: usize,
    /// Whether its file starts with data, which a reader may take for a header.
    pub lacks_header: bool,
}

impl Table {
    pub fn new(name: &str, dataset: Dataset) -> Self {
        Self {
            name: name.into(),
            target: dataset.selection.target().into(),
            rows: dataset.rows,
            positions: dataset.positions,
            dropped_rows: dataset.dropped_rows,
            given_test_rows: 0,
            lacks_header: dataset.lacks_header,
        }
    }

    /// With one feature x and the target y.
    pub fn of_points(name: &str, x: &[f64], y: &[f64]) -> Self {
        let features = Frame::new(x.len(), vec![Column::numbers("x", x.to_vec())]);
        Self {
            name: name.into(),
            target: "y".into(),
            rows: Labelled { features, y: y.to_vec().into() },
            positions: (0..x.len()).collect(),
            dropped_rows: 0,
            given_test_rows: 0,
            lacks_header: false,
        }
    }

    #[must_use]
    pub fn with_test_rows(self, test: Labelled) -> Self {
        Self { given_test_rows: test.rows(), rows: Labelled::concatenate(vec![self.rows, test]), ..self }
    }

    pub fn has_words(&self) -> bool {
        self.rows.features.columns().iter().any(|column| matches!(column.values, Values::Words { .. }))
    }

    /// The numeric feature of that name, in any letter case.
    pub fn numeric(&self, name: &str) -> Option<&Column> {
        let mut columns = self.rows.features.columns().iter();
        columns.find(|column| column.name.eq_ignore_ascii_case(name) && column.as_numbers().is_some())
    }
}
