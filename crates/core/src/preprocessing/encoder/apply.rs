//! Applies an encoder to rows.

use std::collections::{HashMap, HashSet};

use ndarray::ShapeBuilder;

use super::{Encoder, Encoding, product};
use crate::kernels::sparse::{Put, Sparse};
use crate::preprocessing::{Column, Frame, Values};
use crate::{Design, Error, Matrix, Result};

impl Encoder {
    /// The design matrix of `frame`, whose columns are found by name.
    pub fn encode(&self, frame: &Frame) -> Result<Design<'static>> {
        let by_name: HashMap<&str, &Column> = frame.columns().iter().map(|column| (&*column.name, column)).collect();
        let is_dense = |it: &&Encoding| by_name.get(it.name()).is_some_and(|column| column.as_numbers().is_some());
        let widths = || self.columns().iter().filter(is_dense).map(Encoding::width);
        let cells = frame.rows() * widths().sum::<usize>();
        let mut numbers = Vec::with_capacity(cells);
        let mut remainders = Vec::with_capacity(if widths().any(|width| width > 1) { cells } else { 0 });
        let mut positions = Vec::new();
        let mut sparse_positions = Vec::new();
        let mut blocks = Vec::new();
        for (encoding, range) in self.layout() {
            let mismatch = || Error::ColumnMismatch { column: encoding.name().into() };
            if let Encoding::Product { factors, .. } = encoding {
                let entries = product::entries(factors, &by_name, frame.rows()).ok_or_else(mismatch)?;
                blocks.push((sparse_positions.len(), Block::Product(entries)));
                sparse_positions.extend(range);
                continue;
            }
            let column = by_name.get(encoding.name()).ok_or_else(mismatch)?;
            let block = match (encoding, &column.values) {
                // A sparse column is measured from 0, which costs digits unless most of its values are there.
                (Encoding::Numeric { .. }, Values::Sparse { rows, entries })
                    if range.len() == 1 && 2 * entries.len() <= *rows =>
                {
                    Block::Column(entries)
                }
                (Encoding::Numeric { polynomial, .. }, _) => {
                    polynomial.append_columns(
                        &column.to_numbers().ok_or_else(mismatch)?,
                        &mut numbers,
                        &mut remainders,
                    );
                    positions.extend(range);
                    continue;
                }
                (Encoding::Categorical { levels: encoded, .. }, Values::Words { levels, codes }) => {
                    Block::OneHot(codes, product::places(encoded, levels))
                }
                _ => return Err(mismatch()),
            };
            blocks.push((sparse_positions.len(), block));
            sparse_positions.extend(range);
        }
        let matrix = |mut values: Vec<f64>| {
            values.resize(frame.rows() * positions.len(), 0.0);
            Matrix::from_shape_vec((frame.rows(), positions.len()).f(), values).expect("one value per row and column")
        };
        let list = |put: &mut Put| blocks.iter().for_each(|(first, block)| block.list(*first, put));
        Ok(Design {
            numbers: matrix(numbers).into(),
            remainders: (!remainders.is_empty()).then(|| matrix(remainders)),
            sparse: Sparse::new(frame.rows(), sparse_positions.len(), list),
            positions: [positions, sparse_positions].concat(),
        })
    }

    /// The cells of `frame` whose word the training rows did not have, as (row, column, word), by row.
    pub fn unseen<'a>(&self, frame: &'a Frame) -> Vec<(usize, &'a str, &'a str)> {
        let mut cells = Vec::new();
        for column in frame.columns() {
            if let Values::Words { levels: words, codes } = &column.values
                && let Some(Encoding::Categorical { reference, levels, .. }) =
                    self.columns.iter().flat_map(Encoding::inputs).find(|e| e.name() == column.name)
            {
                let known: HashSet<&String> = levels.iter().chain(reference).collect();
                let is_new: Vec<bool> = words.iter().map(|word| !known.contains(word)).collect();
                let coded = codes.iter().enumerate().filter_map(|(row, code)| Some((row, (*code)? as usize)));
                cells.extend(
                    coded.filter(|&(_, code)| is_new[code]).map(|(row, code)| (row, &*column.name, &*words[code])),
                );
            }
        }
        cells.sort_by_key(|cell| cell.0);
        cells
    }
}

/// The sparse columns that come from one input column.
enum Block<'a> {
    Column(&'a [(usize, f64)]),
    /// Each row's word, and each word's column, if it has one.
    OneHot(&'a [Option<u32>], Vec<Option<usize>>),
    /// Each row's column, if it has one, and its value there.
    Product(Vec<(Option<usize>, f64)>),
}

impl Block<'_> {
    /// Gives `put` the entries, with the columns counted from `first`.
    fn list(&self, first: usize, put: &mut Put) {
        match self {
            Self::Column(entries) => entries.iter().for_each(|&(row, value)| put(row, first, value)),
            Self::Product(entries) => {
                let hot = entries.iter().enumerate().filter_map(|(row, &(column, value))| Some((row, column?, value)));
                hot.for_each(|(row, column, value)| put(row, first + column, value));
            }
            Self::OneHot(codes, columns) => {
                let hot = codes.iter().enumerate().filter_map(|(row, code)| Some((row, columns[(*code)? as usize]?)));
                hot.for_each(|(row, column)| put(row, first + column, 1.0));
            }
        }
    }
}
