//! The means that fill the gaps, learnt from the training rows alone.

use data::Result;
use fitlab_core::Matrix;
use fitlab_core::preprocessing::Seen;

use super::partition::Partition;
use super::rows::{Batch, Rows};
use crate::variables::{Means, by_name};

/// For each fold and numeric column, the sum and the number of the cells that are there.
pub struct Totals {
    columns: Vec<String>,
    sums: Matrix,
    counts: Matrix,
    /// Whether any of those columns lacks a cell.
    pub has_gaps: bool,
}

impl Totals {
    /// One pass over `rows`, whose gaps must still be open.
    pub fn of(rows: &Rows, partition: &Partition) -> Result<Self> {
        let numeric = rows.survey().columns.iter().filter(|(_, seen)| matches!(seen, Seen::Range(..)));
        let columns: Vec<String> = numeric
            .map(|(name, _)| name.clone())
            .filter(|name| rows.plan.selection.keeps_gaps.contains(name))
            .collect();
        let shape = (partition.folds, columns.len());
        let of_batch = |batch: &Batch| {
            let by_name = by_name(batch.rows.features.columns());
            let members = partition.members(batch.start, batch.rows.rows());
            let present = |(k, j): (usize, usize)| {
                let cells = by_name[&*columns[j]].as_numbers().unwrap_or_default();
                members[k].iter().map(|&row| cells[row]).filter(|cell| !cell.is_nan())
            };
            Ok([
                Matrix::from_shape_fn(shape, |at| present(at).sum()),
                Matrix::from_shape_fn(shape, |at| present(at).count() as f64),
            ])
        };
        let mut sums = Matrix::zeros(shape);
        let mut counts = Matrix::zeros(shape);
        rows.scan(of_batch, |[more_sums, more_counts]| {
            sums += &more_sums;
            counts += &more_counts;
            Ok(())
        })?;
        Ok(Self { has_gaps: columns.iter().any(|name| rows.tally.has_missing(name)), columns, sums, counts })
    }

    /// Over all folds but the one `left_out`. A column with no cell there is constant, at 0.
    pub fn means(&self, left_out: Option<usize>) -> Means {
        let total = |of: &Matrix, j: usize| -> f64 {
            of.column(j).iter().enumerate().filter(|&(k, _)| Some(k) != left_out).map(|(_, part)| part).sum()
        };
        let mean = |(j, name): (usize, &String)| (name.clone(), total(&self.sums, j) / total(&self.counts, j).max(1.0));
        self.columns.iter().enumerate().map(mean).collect()
    }
}
