//! Which rows are held out and which fold the others are in, and the summary of each fold.

use fitlab_core::Summary;
use fitlab_core::preprocessing::{Encoder, k_fold, train_test_split};

use super::rows::{Rows, merged};
use crate::{Error, Lambda, Result, Spec};

const HELD_OUT: u16 = u16::MAX;

pub struct Partition {
    /// For each complete row, its fold or [`HELD_OUT`]. Empty if all rows train and there are no folds.
    groups: Vec<u16>,
    /// 1 without cross-validation.
    pub folds: usize,
}

impl Partition {
    pub fn is_wanted(spec: &Spec) -> bool {
        spec.test_fraction.is_some() || spec.folds.is_some() || spec.lambda == Lambda::Auto
    }

    pub fn new(rows: usize, spec: &Spec) -> Result<Self> {
        if !Self::is_wanted(spec) {
            return Ok(Self { groups: Vec::new(), folds: 1 });
        }
        let split = spec.test_fraction.map(|fraction| train_test_split(rows, fraction, spec.seed)).transpose()?;
        let train: Vec<usize> = split.map_or_else(|| (0..rows).collect(), |split| split.train);
        let folds = spec.folds.or((spec.lambda == Lambda::Auto).then(|| train.len().clamp(2, 10)));
        let mut groups = vec![HELD_OUT; rows];
        train.iter().for_each(|&row| groups[row] = 0);
        for (members, fold) in
            folds.map(|folds| k_fold(train.len(), folds, spec.seed)).transpose()?.iter().flatten().zip(0..)
        {
            members.iter().for_each(|&i| groups[train[i]] = fold);
        }
        Ok(Self { groups, folds: folds.unwrap_or(1) })
    }

    fn group(&self, row: usize) -> u16 {
        self.groups.get(row).copied().unwrap_or(0)
    }

    /// The training rows and the held-out rows among the `rows` from `start` on, counted from there.
    pub fn sides(&self, start: usize, rows: usize) -> (Vec<usize>, Vec<usize>) {
        (0..rows).partition(|row| self.group(start + row) != HELD_OUT)
    }

    /// The rows of each fold among them.
    pub fn members(&self, start: usize, rows: usize) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.folds];
        self.sides(start, rows).0.into_iter().for_each(|row| members[usize::from(self.group(start + row))].push(row));
        members
    }

    /// One pass that summarizes every fold.
    pub fn summarize(&self, rows: &Rows, encoder: &Encoder) -> Result<Vec<Summary>> {
        const MAX_CELLS: usize = 1 << 27;
        let most = MAX_CELLS / (encoder.features() + 1).pow(2);
        if self.folds > most {
            return Err(Error::TooManyFolds { terms: encoder.features(), most });
        }
        let of_batch = |batch: &data::Labelled, start: usize| {
            let summary = |rows: &Vec<usize>| Summary::of(&batch.select(rows).encode(encoder)?);
            let members = self.members(start, batch.rows());
            Ok(members
                .iter()
                .map(|rows| (!rows.is_empty()).then(|| summary(rows)).transpose())
                .collect::<Result<Vec<_>, _>>()?)
        };
        let mut totals: Vec<Option<Summary>> = vec![None; self.folds];
        rows.scan(of_batch, |parts| {
            for (total, part) in totals.iter_mut().zip(parts).filter_map(|(total, part)| Some((total, part?))) {
                *total = Some(merged(total.take(), part));
            }
            Ok(())
        })?;
        Ok(totals.into_iter().flatten().collect())
    }
}
