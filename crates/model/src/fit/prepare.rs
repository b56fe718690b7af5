//! Brings the training rows into memory, as they are or as their summary.

use data::Labelled;
use fitlab_core::preprocessing::{Encoder, Levels};
use fitlab_core::regression::Fit;
use fitlab_core::{Samples, Summary};

use super::partition::{FoldSummaries, Partition};
use super::rows::{Rows, Training};
use crate::{Error, Result, Solver, Spec};

/// The most numbers in the summaries of all folds: 1 GiB.
const MOST_CELLS: usize = 1 << 27;

#[expect(clippy::large_enum_variant, reason = "a fit has one")]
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
    /// `folds` are their summaries under every level, if the first pass made them.
    pub fn new(spec: &Spec, rows: &'a Rows, partition: &'a Partition, folds: Option<Vec<Summary>>) -> Result<Self> {
        let terms = &rows.plan.terms;
        let every_level =
            terms.encoder(rows.survey(), Levels::All, spec.basis()).map_err(|error| rows.reader.error(error))?;
        // Few or sparse rows are smaller than their summary, and much smaller than one for each fold.
        let width = every_level.features();
        let is_sparse = partition.folds > 1 && rows.tally.cells * spec.degree <= width * width;
        if (rows.tally.rows <= width || is_sparse) && spec.solver == Solver::Exact && spec.weights.is_none() {
            let file = rows.load(|batch| Some(batch.rows.clone()))?;
            let mut train = partition.members(0, file.rows()).concat();
            train.sort_unstable();
            let train = file.select(&train);
            let encoder = terms.encoder(&train.survey(), terms.levels(), spec.basis())?;
            return Ok(Self { rows, partition, train: Held::Rows { file, train: train.encode(&encoder)? }, encoder });
        }
        let mut folds = folds.map_or_else(|| summarize(rows, partition, &every_level), Ok)?;
        let last = if folds.len() > 1 { folds.last().cloned() } else { folds.pop() };
        let others = &folds[..folds.len().saturating_sub(1)];
        let all = others.iter().fold(last.ok_or(fitlab_core::Error::NoRows)?, Summary::merged);
        let (encoder, columns) = every_level.refit(&all, terms.levels());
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

/// One pass that summarizes every fold.
fn summarize(rows: &Rows, partition: &Partition, encoder: &Encoder) -> Result<Vec<Summary>> {
    let most = MOST_CELLS / (encoder.features() + 1).pow(2);
    if partition.folds > most {
        return Err(Error::TooManyFolds { terms: encoder.features(), most });
    }
    let mut totals = FoldSummaries::default();
    let add = |parts| {
        totals = std::mem::take(&mut totals).merged(parts);
        Ok(())
    };
    rows.scan(|batch| Ok(partition.summarize(batch, encoder)?), add)?;
    Ok(totals.into_inner())
}
