//! Predictions for new rows, in memory or batch by batch from a file.

use std::collections::HashSet;

use data::{Occurrences, PassedOver, Problem, Reader, Table, Wanted};
use fitlab_core::preprocessing::{Column, Encoding, Frame, MISSING_LEVEL};
use fitlab_core::{Design, Vector};

use crate::variables::{Refusal, Source, located};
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
    /// The coverage of the intervals, if they are wanted.
    pub interval: Option<f64>,
}

/// A batch of rows with its predictions.
pub struct Predicted {
    /// The model's columns and variables.
    pub table: Table,
    /// The other columns that were asked for.
    pub more: Vec<Column>,
    /// NaN for a row that is left blank.
    pub values: Vector,
    /// Half the width of each row's interval: for a new observation, and for the mean of many.
    pub margins: Option<[Vector; 2]>,
    pub remarks: Remarks,
}

/// What a user should know about some predictions.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    /// The cells whose unseen level counts as the reference level.
    pub as_reference: usize,
    /// The rows with a number outside the range of the training rows.
    pub outside: Occurrences,
    pub passed_over: PassedOver,
}

impl Remarks {
    pub fn add(&mut self, next: Self) {
        self.as_reference += next.as_reference;
        self.outside.add(next.outside);
        self.passed_over.add(next.passed_over);
    }
}

impl Model {
    /// ŷ for each row of `frame`, whose columns are found by name. A missing value or an unseen level is an error.
    pub fn predict(&self, frame: &Frame) -> Result<Vector> {
        let located = |refusal| located(refusal, |row| data::Place::Row(row + 1));
        let derived = (!self.variables.are_plain()).then(|| self.variables.derive(frame.clone())).transpose();
        let derived = derived.map_err(located)?;
        Ok(self.values(derived.as_ref().unwrap_or(frame), &Policy::default()).map_err(located)?.values)
    }

    /// Predicts a file in batches, and reads `more` columns along. `map` runs on all threads, and `consume` gets its
    /// results in order.
    pub fn predict_file<T: Send>(
        &self,
        reader: &Reader,
        policy: &Policy,
        more: &[Wanted],
        map: impl Fn(Predicted) -> data::Result<T> + Sync,
        consume: impl FnMut(T) -> data::Result<()> + Send,
    ) -> Result<()> {
        let uncertainty = || self.uncertainty.as_ref().ok_or(Error::NoIntervals);
        let interval = match policy.interval {
            Some(coverage) => Some((uncertainty()?, uncertainty()?.critical_value(coverage)?)),
            None => None,
        };
        let of_batch = |mut table: Table| {
            let rows = table.frame.rows();
            let mut columns = std::mem::replace(&mut table.frame, Frame::new(0, Vec::new())).into_columns();
            let more = columns.split_off(self.variables.sources.len());
            let located = |refusal| located(refusal, |row| table.places.of(row));
            let frame = self.variables.derive(Frame::new(rows, columns)).map_err(located)?;
            let Placed { x, values, as_reference } = self.values(&frame, policy).map_err(located)?;
            let margins = interval.map(|(spread, t)| {
                let of_mean = spread.prediction_variances(&self.predictor, &x);
                [t * (&of_mean + spread.sigma.powi(2)).sqrt(), t * of_mean.sqrt()]
            });
            let mut remarks = Remarks { as_reference, passed_over: PassedOver::of(&table), ..Remarks::default() };
            let outside = self.variables.lie_outside(&frame);
            remarks.outside.extend((0..rows).filter(|&row| outside[row]).map(|row| table.places.of(row)));
            table.frame = frame;
            map(Predicted { table, more, values, margins, remarks })
        };
        let own = self.variables.sources.iter().map(|source| self.want(reader, source));
        let wanted = own.chain(more.iter().cloned().map(Ok)).collect::<data::Result<Vec<_>>>()?;
        Ok(reader.scan(&wanted, of_batch, consume)?)
    }

    /// Opens a file to predict from.
    pub fn open(&self, path: &std::path::Path, options: &data::Options) -> Result<Reader> {
        let mut reader = Reader::open(data::Input::open(path)?, options)?;
        reader.expect(&self.inputs().map(|(name, _)| name).collect::<Vec<_>>())?;
        Ok(reader)
    }

    /// Asks for a column to be read as it was in training.
    pub(crate) fn want(&self, reader: &Reader, source: &Source) -> data::Result<Wanted> {
        let mut wanted = reader.want(&source.name, source.read_as)?;
        wanted.date_order = wanted.date_order.or(source.date_order);
        wanted.missing.extend(self.missing.get(&source.name).into_iter().flatten().cloned());
        match self.columns.columns().iter().flat_map(Encoding::inputs).find(|it| it.name() == source.name) {
            Some(Encoding::Categorical { reference, levels, .. }) => {
                wanted.known_levels = reference.iter().chain(levels).cloned().collect();
            }
            other => wanted.allows_sparse = other.is_some_and(|it| it.width() == 1),
        }
        Ok(wanted)
    }

    fn values(&self, frame: &Frame, policy: &Policy) -> Result<Placed, Refusal> {
        let names: HashSet<&str> = self.inputs().map(|(name, _)| name).collect();
        let used = frame.columns().iter().filter(|column| names.contains(&*column.name));
        let mut missing: Vec<(usize, &str)> =
            used.flat_map(|column| column.missing_rows().into_iter().map(|row| (row, &*column.name))).collect();
        // A gap is a level only in a column that had gaps in training.
        let (gaps, unseen): (Vec<_>, Vec<_>) =
            self.columns.unseen(frame).into_iter().partition(|cell| cell.2 == MISSING_LEVEL);
        missing.extend(gaps.into_iter().map(|(row, column, _)| (row, column)));
        if let Some(&(row, column)) = missing.iter().min().filter(|_| policy.on_missing == OnMissing::Error) {
            return Err((row, Some(column.into()), Problem::MissingValue));
        } else if let Some(&(row, column, level)) = unseen.first().filter(|_| policy.on_unseen == OnUnseen::Error) {
            return Err((row, Some(column.into()), Problem::UnseenLevel { found: level.into() }));
        }

        let mut is_blank = vec![false; frame.rows()];
        missing.iter().for_each(|&(row, _)| is_blank[row] = true);
        unseen.iter().for_each(|&(row, ..)| is_blank[row] |= policy.on_unseen == OnUnseen::Blank);
        let x = self.columns.encode(frame).map_err(|error| (0, None, error.into()))?;
        let mut values = self.predictor.predict(&x);
        for (row, value) in values.iter_mut().enumerate() {
            if is_blank[row] {
                *value = f64::NAN;
            } else if !value.is_finite() {
                return Err((row, None, fitlab_core::Error::OutOfRange.into()));
            }
        }
        Ok(Placed { x, values, as_reference: if policy.on_unseen == OnUnseen::Reference { unseen.len() } else { 0 } })
    }
}

/// Rows encoded, with ŷ or NaN, and the number of cells that count as the reference level.
struct Placed {
    x: Design<'static>,
    values: Vector,
    as_reference: usize,
}
