//! Named columns of numbers or words, some of them missing.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::HashMap;

use crate::kernels::sparse::Sparse;

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NaN marks a missing cell.
    Numbers(Vec<f64>),
    /// Numbers of which most are 0.
    Sparse {
        /// The number of cells.
        rows: usize,
        /// The row and value of the others, each row at most once. NaN marks a missing cell.
        entries: Vec<(usize, f64)>,
    },
    /// Each different word once, and for each row its position among them.
    Words {
        /// The different words.
        levels: Vec<String>,
        /// `None` marks a missing cell.
        codes: Vec<Option<u32>>,
    },
}

/// A named column.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name.
    pub name: String,
    /// Its cells.
    pub values: Values,
}

impl Column {
    /// A numeric column.
    pub fn numbers(name: &str, values: Vec<f64>) -> Self {
        Self { name: name.into(), values: Values::Numbers(values) }
    }

    /// A column of words.
    pub fn words<'a>(name: &str, cells: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let mut levels = Vec::new();
        let mut positions = HashMap::with_hasher(foldhash::fast::FixedState::default());
        let mut code = |word: &'a str| {
            *positions.entry(word).or_insert_with(|| {
                levels.push(word.to_owned());
                levels.len() as u32 - 1
            })
        };
        let codes = cells.into_iter().map(|cell| cell.map(&mut code)).collect();
        Self { name: name.into(), values: Values::Words { levels, codes } }
    }

    /// The cells, if they are numbers and not sparse.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        if let Values::Numbers(values) = &self.values { Some(values) } else { None }
    }

    /// The cells, if they are numbers, with any zeros written out.
    pub fn to_numbers(&self) -> Option<Cow<'_, [f64]>> {
        match &self.values {
            Values::Numbers(values) => Some(values.into()),
            Values::Sparse { rows, entries } => {
                let mut values = vec![0.0; *rows];
                entries.iter().for_each(|&(row, value)| values[row] = value);
                Some(values.into())
            }
            Values::Words { .. } => None,
        }
    }

    /// The cells, if they are words, and otherwise none.
    pub fn as_words(&self) -> impl Iterator<Item = Option<&str>> {
        let (levels, codes): (&[String], &[Option<u32>]) = match &self.values {
            Values::Words { levels, codes } => (levels, codes),
            _ => (&[], &[]),
        };
        codes.iter().map(|code| code.map(|code| levels[code as usize].as_str()))
    }

    /// The rows whose cell is missing.
    pub fn missing_rows(&self) -> Vec<usize> {
        match &self.values {
            // A test with no early exit is vectorized, and most columns pass it.
            Values::Numbers(values) if !values.iter().fold(false, |any, x| any | x.is_nan()) => Vec::new(),
            Values::Numbers(values) => (0..values.len()).filter(|&row| values[row].is_nan()).collect(),
            Values::Sparse { entries, .. } => {
                entries.iter().filter(|(_, value)| value.is_nan()).map(|&(row, _)| row).collect()
            }
            Values::Words { codes, .. } => (0..codes.len()).filter(|&row| codes[row].is_none()).collect(),
        }
    }

    fn len(&self) -> usize {
        match &self.values {
            Values::Numbers(values) => values.len(),
            Values::Sparse { rows, .. } => *rows,
            Values::Words { codes, .. } => codes.len(),
        }
    }

    /// `parts`, one below the other. They must be all numbers or all words.
    fn concatenate(parts: &[&Self]) -> Self {
        let name = &parts[0].name;
        if let Values::Words { .. } = parts[0].values {
            return Self::words(name, parts.iter().flat_map(|part| part.as_words()));
        }
        let mut rows = 0;
        let mut all = Vec::new();
        for part in parts {
            let Values::Sparse { entries, .. } = &part.values else {
                return Self::numbers(
                    name,
                    parts.iter().filter_map(|part| part.to_numbers()).collect::<Vec<_>>().concat(),
                );
            };
            all.extend(entries.iter().map(|&(row, value)| (rows + row, value)));
            rows += part.len();
        }
        Self { name: name.clone(), values: Values::Sparse { rows, entries: all } }
    }
}

/// Columns of equal length.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    rows: usize,
    columns: Vec<Column>,
}

impl Frame {
    /// Panics unless every column has `rows` cells.
    pub fn new(rows: usize, columns: Vec<Column>) -> Self {
        assert!(columns.iter().all(|column| column.len() == rows), "columns of equal length");
        Self { rows, columns }
    }

    /// The rows of all `parts`, of which there must be at least one, all with the same columns.
    pub fn concatenate(parts: &[&Self]) -> Self {
        let column = |j: usize| Column::concatenate(&parts.iter().map(|part| &part.columns[j]).collect::<Vec<_>>());
        Self::new(parts.iter().map(|part| part.rows).sum(), (0..parts[0].columns.len()).map(column).collect())
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The cells that take up memory: all but the zeros of sparse columns.
    pub fn stored_cells(&self) -> usize {
        let stored = |column: &Column| match &column.values {
            Values::Sparse { entries, .. } => entries.len(),
            _ => self.rows,
        };
        self.columns.iter().map(stored).sum()
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The same, to keep.
    pub fn into_columns(self) -> Vec<Column> {
        self.columns
    }

    /// Puts `column` in the place of the `j`-th. Panics unless it is as long.
    pub fn replace(&mut self, j: usize, column: Column) {
        assert_eq!(column.len(), self.rows, "columns of equal length");
        self.columns[j] = column;
    }

    /// Takes the column of that name out.
    pub fn remove(&mut self, name: &str) -> Option<Column> {
        let position = self.columns.iter().position(|column| column.name == name)?;
        Some(self.columns.remove(position))
    }

    /// The rows in which no cell is missing, apart from those of the `spared` columns.
    pub fn complete_rows(&self, spared: &[String]) -> Vec<usize> {
        let mut complete = vec![true; self.rows];
        self.columns
            .iter()
            .filter(|column| !spared.contains(&column.name))
            .flat_map(Column::missing_rows)
            .for_each(|row| complete[row] = false);
        (0..self.rows).filter(|&row| complete[row]).collect()
    }

    /// The listed rows, in that order.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let new_rows = LazyCell::new(|| {
            Sparse::new(self.rows, rows.len(), |put| rows.iter().enumerate().for_each(|(new, &old)| put(old, new, 1.0)))
        });
        let select = |column: &Column| {
            let values = match &column.values {
                Values::Numbers(values) => Values::Numbers(rows.iter().map(|&row| values[row]).collect()),
                Values::Sparse { entries, .. } => {
                    let moved =
                        |&(old, value): &(usize, f64)| new_rows.row(old).iter().map(move |&(new, _)| (new, value));
                    Values::Sparse { rows: rows.len(), entries: entries.iter().flat_map(moved).collect() }
                }
                Values::Words { levels, codes } => {
                    Values::Words { levels: levels.clone(), codes: rows.iter().map(|&row| codes[row]).collect() }
                }
            };
            Column { name: column.name.clone(), values }
        };
        Self { rows: rows.len(), columns: self.columns.iter().map(select).collect() }
    }
}
