//! Brings the training rows into memory, as they are or as their summary.

use data::Labelled;
use fitlab_core::preprocessing::{Encoder, Levels};
use fitlab_core::regression::Fit;
use fitlab_core::{Samples, Summary};

use super::partition::Partition;
use super::rows::{Rows, Training};
use crate::{Result, Solver, Spec};

pub enum Held {
    /// The complete rows of the file, and its training rows encoded.
    Rows { file: Labelled, train: Samples<'static> },
    /// That of all training rows, and that of each fold under an encoder with every level.
    Summary { all: Summary, folds: Vec<Summary>, every_level: Encoder },
}

pub struct Prepared<'a> {
    pub rows: &'a Rows<'a>,
    pub partition: &'a Partition,
    /// Learnt from the training rows.
    pub encoder: Encoder,
    pub train: Held,
}

impl<'a> Prepared<'a> {
    /// `summary` is that of all rows under every level, if the first pass made it.
    pub fn new(spec: &Spec, rows: &'a Rows, partition: &'a Partition, summary: Option<Summary>) -> Result<Self> {
        let every_level = spec.encoder(rows.survey(), Levels::All).map_err(|error| rows.reader.error(error))?;
        // Few or sparse rows are smaller than their summary, and much smaller than one for each fold.
        let terms = every_level.features();
        let is_sparse = partition.folds > 1 && rows.tally.cells * spec.degree <= terms * terms;
        if (rows.tally.rows <= terms || is_sparse) && spec.solver == Solver::Exact {
            let file = rows.load(|_, batch| Some(batch.clone()))?;
            let train = file.select(&partition.sides(0, file.rows()).0);
            let encoder = spec.encoder(&train.survey(), spec.levels())?;
            return Ok(Self { rows, partition, train: Held::Rows { file, train: train.encode(&encoder)? }, encoder });
        }
        let mut folds = summary.map_or_else(|| partition.summarize(rows, &every_level), |summary| Ok(vec![summary]))?;
        let last = if folds.len() > 1 { folds.last().cloned() } else { folds.pop() };
        let others = &folds[..folds.len().saturating_sub(1)];
        let all = others.iter().fold(last.ok_or(fitlab_core::Error::NoRows)?, Summary::merged);
        let (encoder, columns) = every_level.refit(&all, spec.levels());
        let all = if columns.len() < all.features() { all.select(&columns) } else { all };
        Ok(Self { rows, partition, encoder, train: Held::Summary { all, folds, every_level } })
    }

    pub fn training(&self) -> Training<'_> {
        Training { rows: self.rows, partition: self.partition, encoder: &self.encoder }
    }

    pub fn fit(&self, spec: &Spec, lambda: f64) -> Result<Fit> {
        Ok(match &self.train {
            Held::Rows { train, .. } => spec.problem(lambda)?.fit(train)?,
            Held::Summary { all, .. } => spec.problem(lambda)?.fit_summary(all, &self.training())?,
        })
    }
}
