//! The passes over the file. Each holds a few batches at a time, so memory does not grow with the rows.

use data::{Labelled, Reader, Result, Selection, Tally};
use fitlab_core::preprocessing::{Encoder, Levels, Survey};
use fitlab_core::{Batches, Samples, Summary};

/// A file after its first pass.
pub struct Rows<'a> {
    pub reader: &'a Reader,
    pub selection: Selection,
    pub tally: Tally,
    /// For each batch, the number of complete rows before it.
    starts: Vec<usize>,
    /// A file of one batch is not read again.
    only_batch: Option<Labelled>,
}

impl<'a> Rows<'a> {
    /// Counts and surveys the rows. With `summarize`, also returns their summary with every level encoded,
    /// unless there are so few that they are cheaper to fit directly.
    pub fn first_pass(
        reader: &'a Reader,
        mut selection: Selection,
        summarize: bool,
    ) -> Result<(Self, Option<Summary>)> {
        let (pass, tally) = selection.first_pass(reader, |selection| FirstPass::run(reader, selection, summarize))?;
        let FirstPass { starts, only_batch, total, is_complete } = pass;
        let summary = total.filter(|_| is_complete).map(|(_, summary)| summary);
        Ok((Self { reader, selection, tally, starts, only_batch }, summary))
    }

    pub fn survey(&self) -> &Survey {
        self.tally.survey.as_ref().expect("a file that passed its review has rows")
    }

    /// In memory, what `keep` takes of each batch, which must not be nothing in all.
    pub fn load(&self, keep: impl Fn(usize, &Labelled) -> Option<Labelled> + Sync) -> Result<Labelled> {
        let mut parts = Vec::new();
        self.scan(
            |rows, start| Ok(keep(start, rows)),
            |part| {
                parts.extend(part);
                Ok(())
            },
        )?;
        Ok(Labelled::concatenate(parts))
    }

    /// One more pass. `map` gets each batch of complete rows, and the number of complete rows before it.
    pub fn scan<T: Send>(
        &self,
        map: impl Fn(&Labelled, usize) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        if let Some(rows) = &self.only_batch {
            return map(rows, 0).and_then(consume).map_err(|error| self.reader.error(error));
        }
        let of_batch = |table: data::Table| {
            let index = table.index;
            let (rows, _) = self.selection.complete_rows(table);
            let end = self.starts.get(index + 1).unwrap_or(&self.tally.rows);
            let start = self.starts.get(index).filter(|&start| start + rows.rows() == *end);
            let start = start.ok_or_else(|| std::io::Error::other("the file changed while it was being read"))?;
            (rows.rows() > 0).then(|| map(&rows, *start)).transpose()
        };
        self.reader.scan(&self.selection.wanted, of_batch, |mapped| mapped.map_or(Ok(()), &mut consume))
    }
}

#[derive(Default)]
struct FirstPass {
    starts: Vec<usize>,
    only_batch: Option<Labelled>,
    /// The summary so far, under the levels met so far.
    total: Option<(Encoder, Summary)>,
    /// Whether every batch is in it.
    is_complete: bool,
}

impl FirstPass {
    fn run(reader: &Reader, selection: &Selection, summarize: bool) -> Result<(Self, Tally)> {
        // No batch knows the levels of the others, so each is summarized under its own, and widened afterwards.
        let of_batch = |table: data::Table| {
            let is_first = table.index == 0;
            let is_most_of_file = table.share >= 0.9;
            let (rows, counted) = Tally::count(selection, table);
            let survey = counted.survey.as_ref().filter(|_| summarize);
            let encoder = survey.and_then(|survey| Encoder::new(survey, Levels::All).ok());
            let encoder = encoder.filter(|encoder| !is_most_of_file || rows.rows() > encoder.features());
            let summary = encoder.and_then(|encoder| Some((Summary::of(&rows.encode(&encoder).ok()?).ok()?, encoder)));
            Ok((is_first.then_some(rows), counted, summary))
        };
        let mut tally = Tally::default();
        let mut pass = Self { is_complete: summarize, ..Self::default() };
        reader.scan(&selection.wanted, of_batch, |(first_batch, counted, summary)| {
            pass.starts.push(tally.rows);
            pass.is_complete &= summary.is_some() || counted.rows == 0;
            pass.only_batch = first_batch;
            tally.add(counted)?;
            if let Some(((summary, encoder), survey)) = summary.zip(tally.survey.as_ref()).filter(|_| pass.is_complete)
            {
                let wider = Encoder::new(survey, Levels::All)?;
                let summary = encoder.widen(summary, &wider);
                let earlier = pass.total.take().map(|(encoder, earlier)| encoder.widen(earlier, &wider));
                pass.total = Some((wider, merged(earlier, summary)));
            }
            Ok(())
        })?;
        Ok((pass, tally))
    }
}

pub fn merged(earlier: Option<Summary>, next: Summary) -> Summary {
    match earlier {
        Some(earlier) => earlier.merged(&next),
        None => next,
    }
}

/// The training rows, encoded.
pub struct Training<'a> {
    pub rows: &'a Rows<'a>,
    pub partition: &'a super::partition::Partition,
    pub encoder: &'a Encoder,
}

impl Training<'_> {
    fn of_batch(&self, rows: &Labelled, start: usize) -> Option<Labelled> {
        let (train, test) = self.partition.sides(start, rows.rows());
        (!train.is_empty()).then(|| if test.is_empty() { rows.clone() } else { rows.select(&train) })
    }

    /// All of them in memory.
    pub fn load(&self) -> Result<Samples<'static>> {
        Ok(self.rows.load(|start, rows| self.of_batch(rows, start))?.encode(self.encoder)?)
    }
}

impl Batches for Training<'_> {
    fn for_each(&self, visit: &mut (dyn FnMut(&Samples) + Send)) -> fitlab_core::Result<()> {
        let encode = |rows: &Labelled, start| {
            Ok(self.of_batch(rows, start).map(|rows| rows.encode(self.encoder)).transpose()?)
        };
        let scanned = self.rows.scan(encode, |samples| {
            samples.iter().for_each(&mut *visit);
            Ok(())
        });
        scanned.map_err(|error| fitlab_core::Error::Source(error.into()))
    }
}
