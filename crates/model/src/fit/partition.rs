//! Which rows are held out and which fold the others are in, and the summary of each fold.

use fitlab_core::Summary;
use fitlab_core::preprocessing::{Encoder, k_fold, train_test_split};

use super::rows::Batch;
use crate::{Result, Spec};

const HELD_OUT: u16 = u16::MAX;

pub struct Partition {
    /// For each complete row, its fold or [`HELD_OUT`]. Empty if all rows train and there are no folds.
    groups: Vec<u16>,
    /// 1 without cross-validation.
    pub folds: usize,
    /// How many of the folds, from the first on, are to be held out in turn.
    pub judged: usize,
}

impl Partition {
    pub fn new(rows: usize, spec: &Spec) -> Result<Self> {
        if !spec.divides_rows() {
            return Ok(Self { groups: Vec::new(), folds: 1, judged: 0 });
        }
        let split = spec.test_fraction.map(|fraction| train_test_split(rows, fraction, spec.seed)).transpose()?;
        let train: Vec<usize> = split.map_or_else(|| (0..rows).collect(), |split| split.train);
        let folds = spec.folds.or(spec.lambda.is_chosen().then(|| train.len().clamp(2, 10)));
        let mut groups = vec![HELD_OUT; rows];
        train.iter().for_each(|&row| groups[row] = 0);
        let members = folds.map(|folds| k_fold(train.len(), folds, spec.seed)).transpose()?;
        for (members, fold) in members.iter().flatten().zip(0..) {
            members.iter().for_each(|&i| groups[train[i]] = fold);
        }
        Ok(Self { groups, folds: folds.unwrap_or(1), judged: folds.unwrap_or(0) })
    }

    /// Two folds: the `k`-th of these, and all the others.
    pub fn against_the_rest(&self, k: usize) -> Self {
        let regrouped = |&group: &u16| if group == HELD_OUT { group } else { u16::from(usize::from(group) != k) };
        Self { groups: self.groups.iter().map(regrouped).collect(), folds: 2, judged: 1 }
    }

    fn group(&self, row: usize) -> u16 {
        self.groups.get(row).copied().unwrap_or(0)
    }

    /// The training rows and the held-out rows of `batch`.
    pub fn sides(&self, batch: &Batch) -> (Vec<usize>, Vec<usize>) {
        (0..batch.rows.rows()).partition(|row| self.group(batch.start + row) != HELD_OUT)
    }

    /// The rows of each fold among the `rows` from `start` on, counted from there.
    pub fn members(&self, start: usize, rows: usize) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.folds];
        for row in 0..rows {
            members.get_mut(usize::from(self.group(start + row))).into_iter().for_each(|fold| fold.push(row));
        }
        members
    }

    pub fn summarize(&self, batch: &Batch, encoder: &Encoder) -> fitlab_core::Result<FoldSummaries> {
        if batch.rows.rows() == 0 {
            return Ok(FoldSummaries::default());
        }
        let samples = batch.rows.encode(encoder)?;
        if self.groups.is_empty() {
            return Ok(FoldSummaries(vec![Some(Summary::of(&samples)?)]));
        }
        let summary = |rows: &Vec<usize>| (!rows.is_empty()).then(|| Summary::of_rows(&samples, rows)).transpose();
        Ok(FoldSummaries(self.members(batch.start, samples.rows()).iter().map(summary).collect::<Result<_, _>>()?))
    }
}

/// For each fold, the summary of its rows so far, if it has any.
#[derive(Default)]
pub struct FoldSummaries(Vec<Option<Summary>>);

impl FoldSummaries {
    pub fn map(self, change: impl Fn(Summary) -> Summary) -> Self {
        Self(self.0.into_iter().map(|fold| fold.map(&change)).collect())
    }

    pub fn merged(mut self, next: Self) -> Self {
        self.0.resize(self.0.len().max(next.0.len()), None);
        for (total, part) in self.0.iter_mut().zip(next.0) {
            *total = total.take().into_iter().chain(part).reduce(|total, part| total.merged(&part));
        }
        self
    }

    pub fn into_inner(self) -> Vec<Summary> {
        self.0.into_iter().flatten().collect()
    }
}
