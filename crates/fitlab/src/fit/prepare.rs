//! Brings the training rows into memory, as they are or as their summary, and cross-validates on that form.

use anyhow::Result;
use fitlab_core::preprocessing::{Encoder, Levels};
use fitlab_core::regression::CrossValidation;
use fitlab_core::{Samples, Summary};

use super::flags::{Flags, Solver};
use super::partition::Partition;
use super::rows::Rows;
use super::validate;

pub enum Held {
    Rows(Samples<'static>),
    Summary(Summary),
}

pub struct Prepared {
    /// Learnt from the training rows.
    pub encoder: Encoder,
    pub train: Held,
    pub validation: Option<CrossValidation>,
}

/// `summary` is that of all rows under every level, if the first pass made it.
pub fn prepare(flags: &Flags, rows: &Rows, partition: &Partition, summary: Option<Summary>) -> Result<Prepared> {
    let every_level = flags.encoder(rows.survey(), Levels::All).map_err(|error| rows.reader.error(error))?;
    // Few or sparse rows are smaller than their summary, and much smaller than one for each fold.
    let (terms, cells) = (every_level.features(), rows.tally.cells * flags.degree);
    let is_small = rows.tally.rows <= terms || (partition.folds > 1 && cells <= terms * terms);
    if is_small && flags.solver == Solver::Exact {
        return as_rows(flags, rows, partition);
    }
    let folds = summary.map_or_else(|| partition.summarize(rows, &every_level), |summary| Ok(vec![summary]))?;
    as_summary(flags, &every_level, folds)
}

fn as_rows(flags: &Flags, rows: &Rows, partition: &Partition) -> Result<Prepared> {
    let all = rows.load(|_, batch| Some(batch.clone()))?;
    let train = all.select(&partition.sides(0, all.rows()).0);
    let encoder = flags.encoder(&train.survey(), flags.levels())?;
    let train = train.encode(&encoder)?;
    let validation = (partition.folds > 1).then(|| validate::on_rows(flags, &all, &train, partition)).transpose()?;
    Ok(Prepared { encoder, train: Held::Rows(train), validation })
}

fn as_summary(flags: &Flags, every_level: &Encoder, mut folds: Vec<Summary>) -> Result<Prepared> {
    let (train, validation) = if let [others @ .., last] = &folds[..]
        && !others.is_empty()
    {
        let train = others.iter().fold(last.clone(), Summary::merged);
        let validation = validate::on_summaries(flags, every_level, &folds, &train)?;
        (train, Some(validation))
    } else {
        (folds.pop().ok_or(fitlab_core::Error::NoRows)?, None)
    };
    let (encoder, columns) = every_level.refit(&train, flags.levels());
    let train = if columns.len() < train.features() { train.select(&columns) } else { train };
    Ok(Prepared { encoder, train: Held::Summary(train), validation })
}
