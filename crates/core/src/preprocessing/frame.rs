//! Named columns of numbers or words, some of them missing.

use std::collections::HashMap;

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// NaN marks a missing cell.
    Numbers(Vec<f64>),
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
        let (mut levels, mut positions) = (Vec::new(), HashMap::with_hasher(foldhash::fast::FixedState::default()));
        let mut code = |word: &'a str| {
            *positions.entry(word).or_insert_with(|| {
                levels.push(word.to_owned());
                levels.len() as u32 - 1
            })
        };
        let codes = cells.into_iter().map(|cell| cell.map(&mut code)).collect();
        Self { name: name.into(), values: Values::Words { levels, codes } }
    }

    /// The cells, if they are numbers.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        match &self.values {
            Values::Numbers(values) => Some(values),
            Values::Words { .. } => None,
        }
    }

    /// The cells, if they are words, and otherwise none.
    pub fn as_words(&self) -> impl Iterator<Item = Option<&str>> {
        let (levels, codes): (&[String], &[Option<u32>]) = match &self.values {
            Values::Words { levels, codes } => (levels, codes),
            Values::Numbers(_) => (&[], &[]),
        };
        codes.iter().map(|code| code.map(|code| levels[code as usize].as_str()))
    }

    /// The rows whose cell is missing.
    pub fn missing_rows(&self) -> Vec<usize> {
        match &self.values {
            // A test with no early exit is vectorized, and most columns pass it.
            Values::Numbers(values) if !values.iter().fold(false, |any, x| any | x.is_nan()) => Vec::new(),
            Values::Numbers(values) => (0..values.len()).filter(|&row| values[row].is_nan()).collect(),
            Values::Words { codes, .. } => (0..codes.len()).filter(|&row| codes[row].is_none()).collect(),
        }
    }

    fn len(&self) -> usize {
        match &self.values {
            Values::Numbers(values) => values.len(),
            Values::Words { codes, .. } => codes.len(),
        }
    }

    fn select(&self, rows: &[usize]) -> Self {
        let values = match &self.values {
            Values::Numbers(values) => Values::Numbers(rows.iter().map(|&row| values[row]).collect()),
            Values::Words { levels, codes } => {
                Values::Words { levels: levels.clone(), codes: rows.iter().map(|&row| codes[row]).collect() }
            }
        };
        Self { name: self.name.clone(), values }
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

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Takes the column of that name out.
    pub fn remove(&mut self, name: &str) -> Option<Column> {
        let position = self.columns.iter().position(|column| column.name == name)?;
        Some(self.columns.remove(position))
    }

    /// The rows in which no cell is missing.
    pub fn complete_rows(&self) -> Vec<usize> {
        let mut complete = vec![true; self.rows];
        self.columns.iter().flat_map(Column::missing_rows).for_each(|row| complete[row] = false);
        (0..self.rows).filter(|&row| complete[row]).collect()
    }

    /// The listed rows, in that order.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { rows: rows.len(), columns: self.columns.iter().map(|column| column.select(rows)).collect() }
    }
}
