//! Predictions for new rows, in memory or batch by batch from a file.

use data::{Problem, ReadAs, Reader, Table, Wanted};
use fitlab_core::Vector;
use fitlab_core::preprocessing::{Encoding, Frame};
use serde::Serialize;

use crate::{Error, Model, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum OnMissing {
    #[default]
    Error,
    Blank,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum OnUnseen {
    #[default]
    Error,
    Blank,
    Reference,
}

/// What to do with rows that the model cannot place, and what to give besides ŷ.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub on_missing: OnMissing,
    pub on_unseen: OnUnseen,
    /// The coverage of a prediction interval, if one is wanted.
    pub interval: Option<f64>,
}

/// A batch of rows with its predictions.
pub struct Predicted {
    pub table: Table,
    /// NaN for a row that is left blank.
    pub values: Vector,
    /// Half the width of each row's interval.
    pub margins: Option<Vector>,
    /// The cells whose unseen level counts as the reference level.
    pub as_reference: usize,
}

/// How well a model predicts rows whose target is known.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Score {
    pub rows: usize,
    pub rmse: f64,
    pub mae: f64,
    /// 1 − SSE / Σ(y − ȳ)², with the mean of these rows.
    pub r_squared: f64,
}

/// A row, a column, and what is wrong there.
type Refusal = (usize, Option<String>, Problem);

impl Model {
    /// ŷ for each row of `frame`, whose columns are found by name. A missing value or an unseen level is an error.
    pub fn predict(&self, frame: &Frame) -> Result<Vector> {
        let located =
            |(row, column, problem): Refusal| data::Error { column, ..problem.into() }.at(data::Place::Row(row + 1));
        Ok(self.values(frame, &Policy::default()).map_err(located)?.0)
    }

    /// Predicts a file in batches. `map` runs on all threads, and `consume` gets its results in order.
    /// Each table holds the model's columns, and then those of `more`.
    pub fn predict_file<T: Send>(
        &self,
        reader: &Reader,
        policy: &Policy,
        more: &[Wanted],
        map: impl Fn(Predicted) -> T + Sync,
        consume: impl FnMut(T) -> data::Result<()> + Send,
    ) -> Result<()> {
        let uncertainty = || self.uncertainty.as_ref().ok_or(Error::NoIntervals);
        let interval = match policy.interval {
            Some(coverage) => Some((uncertainty()?, uncertainty()?.critical_value(coverage)?)),
            None => None,
        };
        let of_batch = |table: Table| {
            let located =
                |(row, column, problem): Refusal| data::Error { column, ..problem.into() }.at(table.places.of(row));
            let (values, as_reference) = self.values(&table.frame, policy).map_err(located)?;
            let margins = match interval {
                Some((spread, t)) => {
                    Some(t * spread.prediction_errors(&self.predictor, &self.columns.encode(&table.frame)?))
                }
                None => None,
            };
            Ok(map(Predicted { table, values, margins, as_reference }))
        };
        Ok(reader.scan(&[&self.wanted(reader)?, more].concat(), of_batch, consume)?)
    }

    /// Scores the rows of a file that have a target and a prediction.
    pub fn score(&self, reader: &Reader, policy: &Policy) -> Result<Score> {
        let pairs = |Predicted { table, values, .. }| {
            let y = table.frame.columns().last().and_then(|column| column.as_numbers()).unwrap_or_default();
            y.iter().copied().zip(values).filter(|(y, predicted)| !(y - predicted).is_nan()).collect::<Vec<_>>()
        };
        let [mut n, mut mean, mut squares, mut sse, mut absolute] = [0.0; 5];
        self.predict_file(reader, policy, &[reader.want(&self.target, ReadAs::Numbers)?], pairs, |pairs| {
            for (y, predicted) in pairs {
                // Welford's update of the mean and of Σ(y − ȳ)².
                n += 1.0;
                squares += (y - mean).powi(2) * (n - 1.0) / n;
                mean += (y - mean) / n;
                sse += (y - predicted).powi(2);
                absolute += (y - predicted).abs();
            }
            Ok(())
        })?;
        if n == 0.0 {
            return Err(reader.error(Problem::Empty).into());
        }
        Ok(Score { rows: n as usize, rmse: (sse / n).sqrt(), mae: absolute / n, r_squared: 1.0 - sse / squares })
    }

    /// Opens a file to predict from.
    pub fn open(&self, path: &std::path::Path, options: &data::Options) -> Result<Reader> {
        let mut reader = Reader::open(data::Input::open(path)?, options)?;
        reader.expect(&self.columns.columns().iter().map(Encoding::name).collect::<Vec<_>>())?;
        Ok(reader)
    }

    fn wanted(&self, reader: &Reader) -> data::Result<Vec<Wanted>> {
        let want = |column: &Encoding| {
            let read_as = if matches!(column, Encoding::Numeric { .. }) { ReadAs::Numbers } else { ReadAs::Words };
            let mut wanted = reader.want(column.name(), read_as)?;
            wanted.allows_sparse = column.width() == 1;
            wanted.missing.extend(self.missing.get(column.name()).into_iter().flatten().cloned());
            if let Encoding::Categorical { reference, levels, .. } = column {
                wanted.known_levels = reference.iter().chain(levels).cloned().collect();
            }
            Ok(wanted)
        };
        self.columns.columns().iter().map(want).collect()
    }

    /// ŷ, NaN where it is left blank, and the number of cells that count as the reference level.
    fn values(&self, frame: &Frame, policy: &Policy) -> Result<(Vector, usize), Refusal> {
        let names: std::collections::HashSet<&str> = self.columns.columns().iter().map(Encoding::name).collect();
        let used = frame.columns().iter().filter(|column| names.contains(&*column.name));
        let missing: Vec<(usize, &str)> =
            used.flat_map(|column| column.missing_rows().into_iter().map(|row| (row, &*column.name))).collect();
        let unseen = self.columns.unseen(frame);
        if let Some(&(row, column)) = missing.iter().min().filter(|_| policy.on_missing == OnMissing::Error) {
            return Err((row, Some(column.into()), Problem::MissingValue));
        } else if let Some(&(row, column, level)) = unseen.first().filter(|_| policy.on_unseen == OnUnseen::Error) {
            return Err((row, Some(column.into()), Problem::UnseenLevel { found: level.into() }));
        }

        let mut is_blank = vec![false; frame.rows()];
        missing.iter().for_each(|&(row, _)| is_blank[row] = true);
        unseen.iter().for_each(|&(row, ..)| is_blank[row] |= policy.on_unseen == OnUnseen::Blank);
        let mut values = self.predictor.predict(&self.columns.encode(frame).map_err(|error| (0, None, error.into()))?);
        for (row, value) in values.iter_mut().enumerate() {
            if is_blank[row] {
                *value = f64::NAN;
            } else if !value.is_finite() {
                return Err((row, None, fitlab_core::Error::OutOfRange.into()));
            }
        }
        Ok((values, if policy.on_unseen == OnUnseen::Reference { unseen.len() } else { 0 }))
    }
}
