//! The passes over the file. Each holds a few batches at a time, so memory does not grow with the rows.

use std::borrow::Cow;
use std::sync::Arc;

use data::{Labelled, Places, Problem, Reader, Result, Table, Tally};
use fitlab_core::preprocessing::{Column, Encoder, Frame, Survey};
use fitlab_core::{Batches, Samples};

use super::partition::Partition;
use crate::plan::Plan;
use crate::variables::{Means, Refusal, by_name, evaluate, located};

/// A file after its first pass.
#[derive(Clone)]
pub struct Rows<'a> {
    pub reader: &'a Reader,
    pub plan: Plan,
    pub tally: Tally,
    /// For each batch, the number of complete rows before it.
    pub(super) starts: Vec<usize>,
    /// A file of one batch is not read again.
    pub(super) only_batch: Option<Arc<Batch>>,
}

/// Consecutive complete rows, with the variables computed.
pub struct Batch {
    pub rows: Labelled,
    pub places: Places,
    /// The number of complete rows before it.
    pub start: usize,
    /// The places of all rows, complete or not, in order.
    pub all_places: Vec<usize>,
}

impl Batch {
    pub fn places_in(table: &Table) -> Vec<usize> {
        let mut places = [&table.places.numbers[..], &table.empty_lines].concat();
        places.sort();
        places
    }

    pub fn new(plan: &Plan, (rows, places): (Labelled, Places), all_places: Vec<usize>) -> Result<Self> {
        let rows = derive(plan, rows).map_err(|refusal| located(refusal, |row| places.of(row)))?;
        Ok(Self { rows, places, start: 0, all_places })
    }
}

fn derive(plan: &Plan, Labelled { mut features, mut y, .. }: Labelled) -> Result<Labelled, Refusal> {
    let weights = plan.weights.as_ref().and_then(|name| Some(features.remove(name)?.to_numbers()?.into_owned()));
    if let Some(row) = weights.iter().flatten().position(|&weight| weight < 0.0) {
        return Err((row, plan.weights.clone(), Problem::NegativeWeight));
    }
    if let Some((target, _)) = &plan.variables.target {
        let mut columns = features.into_columns();
        columns.push(Column::numbers(plan.selection.target(), y.to_vec()));
        y = evaluate(target, &by_name(&columns), y.len())?.into();
        features = Frame::new(y.len(), columns);
    }
    if !plan.variables.are_plain() {
        features = plan.variables.derive(features)?;
    }
    Ok(Labelled { features, y, weights: weights.map(Into::into) })
}

impl Rows<'_> {
    pub fn survey(&self) -> &Survey {
        self.tally.survey.as_ref().expect("a file that passed its review has rows")
    }

    /// The same file, with these in its gaps.
    pub fn filled_with(&self, means: Means) -> Self {
        let mut filled = Self { only_batch: None, ..self.clone() };
        filled.plan.variables.means = Some(means);
        filled
    }

    /// In memory, what `keep` takes of each batch, which must not be nothing in all.
    pub fn load(&self, keep: impl Fn(&Batch) -> Option<Labelled> + Sync) -> Result<Labelled> {
        let mut parts = Vec::new();
        let collect = |part| {
            parts.extend(part);
            Ok(())
        };
        self.scan(|batch| Ok(keep(batch)), collect)?;
        Ok(Labelled::concatenate(parts))
    }

    /// One more pass. `map` runs on all threads, and `consume` gets its results in order. A batch may be empty.
    pub fn scan<T: Send>(
        &self,
        map: impl Fn(&Batch) -> Result<T> + Sync,
        consume: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        if let Some(batch) = &self.only_batch {
            return map(batch).and_then(consume).map_err(|error| self.reader.error(error));
        }
        let of_batch = |table: Table| {
            let index = table.index;
            let all_places = Batch::places_in(&table);
            let batch = Batch::new(&self.plan, self.plan.selection.complete_rows(table), all_places)?;
            let end = self.starts.get(index + 1).unwrap_or(&self.tally.rows);
            let start = self.starts.get(index).filter(|&start| start + batch.rows.rows() == *end);
            let start = *start.ok_or_else(|| std::io::Error::other("the file changed while it was being read"))?;
            map(&Batch { start, ..batch })
        };
        self.reader.scan(&self.plan.selection.wanted, of_batch, consume)
    }
}

/// The training rows, encoded.
pub struct Training<'a> {
    pub rows: &'a Rows<'a>,
    pub partition: &'a Partition,
    pub encoder: &'a Encoder,
}

impl Training<'_> {
    fn of_batch<'b>(&self, batch: &'b Batch) -> Option<Cow<'b, Labelled>> {
        let (train, test) = self.partition.sides(batch);
        let rows = || if test.is_empty() { Cow::Borrowed(&batch.rows) } else { Cow::Owned(batch.rows.select(&train)) };
        (!train.is_empty()).then(rows)
    }

    /// All of them in memory.
    pub fn load(&self) -> Result<Samples<'static>> {
        Ok(self.rows.load(|batch| self.of_batch(batch).map(Cow::into_owned))?.encode(self.encoder)?)
    }
}

impl Batches for Training<'_> {
    fn for_each(&self, visit: &mut (dyn FnMut(&Samples) + Send)) -> fitlab_core::Result<()> {
        let encode = |batch: &Batch| Ok(self.of_batch(batch).map(|rows| rows.encode(self.encoder)).transpose()?);
        let scanned = self.rows.scan(encode, |samples| {
            samples.iter().for_each(&mut *visit);
            Ok(())
        });
        scanned.map_err(|error| fitlab_core::Error::Source(error.into()))
    }
}
