//! A batch of rows.

use fitlab_core::preprocessing::{Column, Frame};
use polars::prelude::DataFrame;

use crate::Place;
use crate::column::ColumnBuilder;

/// Consecutive rows of a file, in a polars data frame of `Float64` (NaN if missing) and `String` columns.
pub struct Table {
    frame: DataFrame,
    /// The sparse columns, for which polars has no type, each with its position among all.
    pub(crate) sparse: Vec<(usize, Column)>,
    positions: Vec<usize>,
    place: fn(usize) -> Place,
    /// Which batch of the file this is, from 0.
    pub index: usize,
    /// Its share of the file, for showing progress.
    pub share: f64,
}

impl Table {
    pub(crate) fn new(columns: Vec<ColumnBuilder>, positions: Vec<usize>, place: fn(usize) -> Place) -> Self {
        let columns = columns.into_iter().map(ColumnBuilder::finish).collect();
        let frame = DataFrame::new(positions.len(), columns).expect("distinct names, and a cell for every row");
        Self { frame, sparse: Vec::new(), positions, place, index: 0, share: 1.0 }
    }

    /// Where `row` stands in the file.
    pub fn place(&self, row: usize) -> Place {
        (self.place)(self.positions[row])
    }

    /// The columns as `core` takes them.
    pub fn to_frame(&self) -> Frame {
        let convert = |column: &polars::prelude::Column| match column.f64() {
            Ok(numbers) => {
                let values = numbers.downcast_iter().map(|chunk| chunk.values().as_slice()).collect::<Vec<_>>();
                Column::numbers(column.name(), values.concat())
            }
            Err(_) => Column::words(column.name(), column.str().expect("numbers or words").iter()),
        };
        let mut columns: Vec<Column> = self.frame.columns().iter().map(convert).collect();
        self.sparse.iter().for_each(|(position, column)| columns.insert(*position, column.clone()));
        Frame::new(self.frame.height(), columns)
    }
}
