//! The first pass counts and surveys the rows. For most fits it also summarizes them, and so is the only one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use data::{Reader, Table, Tally};
use fitlab_core::Summary;
use fitlab_core::preprocessing::{Basis, Encoder, Levels, Seen, Survey};

use super::partition::{FoldSummaries, Partition};
use super::rows::{Batch, Rows};
use crate::plan::Plan;
use crate::{Result, Spec};

/// The most cells in the folds' summaries for which a guess is worth the risk.
const CHEAP_TO_GUESS: usize = 1 << 22;

/// The rows, their folds, and if it could be made at once, each fold's summary with every level encoded.
pub fn first_pass<'a>(
    reader: &'a Reader,
    mut plan: Plan,
    spec: &Spec,
) -> Result<(Rows<'a>, Partition, Option<Vec<Summary>>)> {
    // Folds depend on the number of complete rows. Mostly that is the number of lines, which is quick to count.
    let likely =
        (spec.divides_rows() && plan.terms.need_no_survey()).then(|| reader.likely_places(&plan.selection.wanted));
    let likely = likely.transpose()?.unwrap_or_default();
    let guess = Partition::new(likely.len(), spec).ok().filter(|_| plan.terms.need_no_survey());
    let first_place = spec.divides_rows().then_some(likely.start);

    let mut selection = plan.selection.clone();
    let (pass, tally) = selection.first_pass(reader, |selection| {
        FirstPass::run(reader, &Plan { selection: selection.clone(), ..plan.clone() }, guess.as_ref(), first_place)
    })?;
    plan.selection = selection;
    tally.survey.iter().try_for_each(|survey| plan.terms.check_references(survey))?;

    let guess = guess.filter(|_| first_place.is_none() || likely.len() == tally.rows);
    let folds = pass.summaries.filter(|_| guess.is_some()).map(|(_, folds)| folds.into_inner());
    let partition = guess.map_or_else(|| Partition::new(tally.rows, spec), Ok)?;
    Ok((Rows { reader, plan, tally, starts: pass.starts, only_batch: pass.only_batch }, partition, folds))
}

#[derive(Default)]
struct FirstPass {
    starts: Vec<usize>,
    only_batch: Option<Arc<Batch>>,
    /// Those of all batches so far, under the levels met so far.
    summaries: Option<(Encoder, FoldSummaries)>,
}

impl FirstPass {
    /// The `guess` holds if the complete rows follow one another from `first_place` on.
    fn run(
        reader: &Reader,
        plan: &Plan,
        guess: Option<&Partition>,
        first_place: Option<usize>,
    ) -> data::Result<(Self, Tally)> {
        let every_level = |survey: &Survey| plan.terms.encoder(survey, Levels::All, Basis::Powers);
        let summarizes = AtomicBool::new(guess.is_some());
        // No batch knows the levels of the others, so each is summarized under its own, and widened afterwards.
        let summarize = |batch: &Batch, survey: &Survey, is_most_of_file: bool| {
            let partition = guess.filter(|_| summarizes.load(Relaxed))?;
            let encoder = every_level(survey).ok()?;
            let are_few = is_most_of_file && batch.rows.rows() <= encoder.features();
            let is_dear = partition.folds > 1 && partition.folds * encoder.features().pow(2) > CHEAP_TO_GUESS;
            (!are_few && !is_dear)
                .then(|| partition.summarize(batch, &encoder).ok())
                .flatten()
                .map(|folds| (encoder, folds))
        };
        let of_batch = |table: Table| {
            let is_first = table.index == 0;
            let is_most_of_file = table.share >= 0.9;
            let all_places = Batch::places_in(&table);
            let (complete, mut counted) = Tally::count(&plan.selection, table);
            let mut batch = Batch::new(plan, complete, all_places)?;
            let guessed = first_place.zip(batch.places.numbers.first()).map(|(first, here)| here - first);
            batch.start = guessed.unwrap_or(0);
            if !plan.variables.are_plain() {
                let variables =
                    batch.rows.features.columns().iter().filter(|it| plan.selection.labels.as_ref() != Some(&it.name));
                counted.survey =
                    Some(Survey { columns: variables.map(|it| (it.name.clone(), Seen::of(it))).collect() });
            }
            let summaries = counted.survey.as_ref().and_then(|survey| summarize(&batch, survey, is_most_of_file));
            Ok((is_first.then(|| Arc::new(Batch { start: 0, ..batch })), counted, guessed, summaries))
        };
        let mut tally = Tally::default();
        let mut pass = Self::default();
        reader.scan(&plan.selection.wanted, of_batch, |(first_batch, counted, guessed, summaries)| {
            let holds = counted.rows == 0 || (summaries.is_some() && guessed.is_none_or(|start| start == tally.rows));
            summarizes.fetch_and(holds, Relaxed);
            pass.starts.push(tally.rows);
            pass.only_batch = first_batch;
            tally.add(counted)?;
            if !summarizes.load(Relaxed) {
                pass.summaries = None;
            } else if let Some((next, survey)) = summaries.zip(tally.survey.as_ref()) {
                let wider = every_level(survey)?;
                let widened =
                    |(encoder, folds): (Encoder, FoldSummaries)| folds.map(|fold| encoder.widen(fold, &wider));
                let folds = pass.summaries.take().map(widened).unwrap_or_default().merged(widened(next));
                pass.summaries = Some((wider, folds));
            }
            Ok(())
        })?;
        Ok((pass, tally))
    }
}
