//! The first stages: a table as numbers, and its two sides.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use data::Labelled;
use fitlab_core::preprocessing::{
    Basis, Column, Encoder, Frame, Levels, Values, permutation, train_test_split, uniform,
};
use fitlab_core::{Samples, Summary};
use ndarray::{ArrayView2, s};
use ndarray_rand::rand::rngs::StdRng;
use ndarray_rand::rand::{Rng, SeedableRng};

use crate::{Encoding, Error, Recipe, Result, Split, Splitter, Table};

/// So few one-hot columns are gone through faster with their zeros, row by row.
const MOST_WRITTEN_OUT: usize = 24;

/// All rows, with a column for every level. Each split then keeps the columns that its own rows call for.
pub(crate) struct Encoded {
    pub rows: Labelled,
    pub encoder: Encoder,
    pub samples: Samples<'static>,
    /// How many of its columns come before the one-hot ones.
    pub numeric: usize,
    pub summary: Summary,
}

impl Encoded {
    pub fn new(table: &Table, recipe: &Recipe) -> Result<Self> {
        let mut columns = table.rows.features.columns().to_vec();
        let mut target = Column::numbers(&table.target, table.rows.y.to_vec());
        if let Some(other) = columns.iter().position(|column| Some(&column.name) == recipe.target.as_ref()) {
            columns.push(target);
            target = columns.remove(other);
        }
        if recipe.target_in_features {
            columns.insert(0, target.clone());
        }
        let y = target.as_numbers().ok_or(Error::Unsuitable("the target must be numeric"))?.to_vec().into();
        let mut rows = Labelled::new(Frame::new(table.rows.rows(), columns), y);
        if recipe.drops_first_row {
            rows = rows.select(&Vec::from_iter(1..rows.rows()));
        }
        if recipe.encoding == Encoding::IntegerCodes {
            rows.features = Frame::new(rows.rows(), rows.features.columns().iter().map(integer_codes).collect());
        }
        let encoder = Encoder::with_powers(&rows.survey(), Levels::All, recipe.degree, Basis::Powers)?;
        let mut samples = rows.encode(&encoder)?;
        let numeric = samples.x().numbers().ncols();
        if samples.x().features() - numeric <= MOST_WRITTEN_OUT {
            samples = Samples::new(samples.x().to_matrix(), rows.y.clone())?;
        }
        Ok(Self { summary: Summary::of(&samples)?, rows, encoder, samples, numeric })
    }

    /// The numeric columns.
    pub fn numbers(&self) -> ArrayView2<'_, f64> {
        self.samples.x().numbers().slice_move(s![.., ..self.numeric])
    }
}

fn integer_codes(column: &Column) -> Column {
    if !matches!(column.values, Values::Words { .. }) {
        return column.clone();
    }
    let levels = Vec::from_iter(column.as_words().collect::<BTreeSet<_>>());
    Column::numbers(
        &column.name,
        column.as_words().map(|word| levels.partition_point(|&level| level < word) as f64).collect(),
    )
}

/// The rows that train, in the order used, and those that are held out.
pub(crate) struct Sides {
    pub encoded: Arc<Encoded>,
    pub train: Vec<usize>,
    pub test: Vec<usize>,
    pub train_summary: Summary,
    test_summary: OnceLock<Option<Summary>>,
}

impl Sides {
    fn new(encoded: Arc<Encoded>, train: Vec<usize>, test: Vec<usize>) -> Result<Self> {
        let train_summary = Summary::of_rows(&encoded.samples, &train)?;
        Ok(Self { encoded, train, test, train_summary, test_summary: OnceLock::new() })
    }

    pub fn split(encoded: Arc<Encoded>, table: &Table, split: &Split) -> Result<Self> {
        let n = encoded.rows.rows();
        let (train, test) = match *split {
            Split::None => ((0..n).collect(), Vec::new()),
            Split::Given => with_the_rest((0..n - table.given_test_rows).collect(), n),
            Split::Share { by, test_fraction, seed } => share(n, by, test_fraction, seed)?,
            Split::Listed(ref listed) => {
                let complete = listed.values.iter().filter_map(|position| table.positions.binary_search(position).ok());
                with_the_rest(complete.filter(|&row| row < n).collect(), n)
            }
        };
        if test.is_empty() && !matches!(split, Split::None) {
            return Err(Error::Unsuitable("no row is held out"));
        }
        Self::new(encoded, train, test)
    }

    /// With `fold`, a sorted list of positions among the training rows, held out in place of the test rows.
    pub fn holding_out(&self, fold: &[usize]) -> Result<Self> {
        let mut train = Vec::with_capacity(self.train.len() - fold.len());
        let mut next = 0;
        for &position in fold {
            train.extend(&self.train[next..position]);
            next = position + 1;
        }
        train.extend(&self.train[next..]);
        Self::new(self.encoded.clone(), train, fold.iter().map(|&position| self.train[position]).collect())
    }

    pub fn resampled(&self, number: usize, seed: u32) -> Result<Self> {
        let n = self.train.len();
        let mut rng = StdRng::seed_from_u64((number as u64) << 32 | u64::from(seed));
        let train = (0..n).map(|_| self.train[rng.random_range(0..n)]).collect();
        Self::new(self.encoded.clone(), train, self.test.clone())
    }

    pub fn test_summary(&self) -> Option<&Summary> {
        self.test_summary.get_or_init(|| Summary::of_rows(&self.encoded.samples, &self.test).ok()).as_ref()
    }
}

fn share(n: usize, by: Splitter, test_fraction: f64, seed: u32) -> Result<(Vec<usize>, Vec<usize>)> {
    let share = 1.0 - test_fraction;
    // 1 − 0.3 is a little less than the 0.7 that a student types.
    let rounded_down = (share * n as f64 + 1e-9) as usize;
    Ok(match by {
        Splitter::ScikitLearn => {
            train_test_split(n, test_fraction, Some(seed)).map(|split| (split.train, split.test))?
        }
        Splitter::InOrder => with_the_rest((0..rounded_down).collect(), n),
        Splitter::Permutation => {
            let order = permutation(n, Some(seed));
            (order[..rounded_down].to_vec(), order[rounded_down..].to_vec())
        }
        Splitter::Sample => {
            with_the_rest(permutation(n, Some(seed))[..(share * n as f64).round_ties_even() as usize].to_vec(), n)
        }
        Splitter::Mask => {
            let draws = uniform(n, seed);
            (0..n).partition(|&row| draws[row] < share)
        }
    })
}

/// `rows`, and the others below `n` in order.
fn with_the_rest(rows: Vec<usize>, n: usize) -> (Vec<usize>, Vec<usize>) {
    let mut is_taken = vec![false; n];
    rows.iter().for_each(|&row| is_taken[row] = true);
    (rows, (0..n).filter(|&row| !is_taken[row]).collect())
}
