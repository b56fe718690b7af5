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
    /// The names of its columns and its target, in the order of its file.
    pub header: Vec<String>,
}

impl Table {
    pub fn new(name: &str, dataset: Dataset) -> Self {
        Self {
            name: name.into(),
            target: dataset.selection.target().into(),
            header: dataset.header,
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
            rows: Labelled::new(features, y.to_vec().into()),
            positions: (0..x.len()).collect(),
            dropped_rows: 0,
            given_test_rows: 0,
            lacks_header: false,
            header: vec!["x".into(), "y".into()],
        }
    }

    #[must_use]
    pub fn with_test_rows(self, test: Labelled) -> Self {
        Self { given_test_rows: test.rows(), rows: Labelled::concatenate(vec![self.rows, test]), ..self }
    }

    /// Just these rows, as a file of their own with a header. The given test rows must stay last.
    #[must_use]
    pub fn only(&self, rows: &[usize]) -> Self {
        Self {
            name: self.name.clone(),
            target: self.target.clone(),
            rows: self.rows.select(rows),
            positions: (0..rows.len()).collect(),
            dropped_rows: 0,
            given_test_rows: self.given_test_rows,
            lacks_header: false,
            header: self.header.clone(),
        }
    }

    /// With every number rounded to an `f32`.
    #[must_use]
    pub fn in_single_precision(&self) -> Self {
        let round = |value: f64| f64::from(value as f32);
        let column = |column: &Column| match column.as_numbers() {
            Some(values) => Column::numbers(&column.name, values.iter().copied().map(round).collect()),
            None => column.clone(),
        };
        let features = Frame::new(self.rows.rows(), self.rows.features.columns().iter().map(column).collect());
        Self { rows: Labelled::new(features, self.rows.y.mapv(round)), ..self.clone() }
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
