//! A printed number is the result of one run. Where two items claim it, one must give way.

use std::cmp::Reverse;
use std::rc::Rc;

use super::case::Taken;
use super::{Hypothesis, Search, Trial};

/// An item, the mistakes of its best explanation, and its trial under that.
#[derive(Clone)]
struct Holder {
    item: usize,
    mistakes: usize,
    trial: Rc<Trial>,
}

impl Search<'_> {
    /// The better explained item keeps the number, unless only that one can do without it.
    pub(super) fn settle(&mut self) {
        let case = self.case;
        let mut printed: Vec<usize> = self.order.iter().copied().filter(|&item| !case.is_stated(item)).collect();
        printed.sort_by_cached_key(|&item| {
            let rank = |Holder { mistakes, trial, .. }| {
                let digits = trial.found.evidence.iter().map(|found| found.1).sum::<f64>() as usize;
                (mistakes, Reverse((trial.found.printed.len(), digits)))
            };
            (!case.items[item].is_sought, self.holder(item).map(rank))
        });
        let mut settled: Vec<Holder> = Vec::new();
        for item in printed {
            let Some(newcomer) = self.holder(item) else { continue };
            let taken = self.taken_from(item, &settled);
            if taken.overlaps(&newcomer.trial) {
                case.keep_from(item, taken);
                let is_needed = !self.is_explained(item) && case.items[item].is_sought;
                if is_needed && !self.make_room(&newcomer, &mut settled) {
                    self.look(item, true);
                }
            }
            settled.extend(self.holder(item));
        }
    }

    /// Moves the one item in the way of `newcomer` to other numbers, if those explain it as well.
    /// Two runs that end alike to the last digit but one can each match the other's number.
    fn make_room(&self, newcomer: &Holder, settled: &mut [Holder]) -> bool {
        let is_in_the_way = |i: &usize| self.taken_from(newcomer.item, &settled[*i..=*i]).overlaps(&newcomer.trial);
        let [i] = Vec::from_iter((0..settled.len()).filter(is_in_the_way))[..] else { return false };
        let rival = &settled[i];
        let taken = self.taken_from(rival.item, &[&*settled, std::slice::from_ref(newcomer)].concat());
        let before = self.case.keep_from(rival.item, taken);
        let is_as_good = |moved: &Holder| moved.mistakes <= rival.mistakes && !moved.trial.found.is_incomplete;
        let Some(moved) = self.holder(rival.item).filter(is_as_good) else {
            self.case.keep_from(rival.item, before);
            return false;
        };
        settled[i] = moved;
        self.case.keep_from(newcomer.item, self.taken_from(newcomer.item, settled));
        true
    }

    fn holder(&self, item: usize) -> Option<Holder> {
        let hypothesis = *self.best_for(item).hypotheses.first()?;
        Some(Holder { item, mistakes: self.case.mistakes(hypothesis), trial: self.case.trial(hypothesis, item)? })
    }

    /// What those `holders` have whose run is another than that of `item`.
    fn taken_from(&self, item: usize, holders: &[Holder]) -> Taken {
        let run_of = |item: usize| self.case.trial(Hypothesis::default(), item).map(|trial| trial.trace.stages);
        let others = || holders.iter().filter(|other| run_of(other.item) != run_of(item)).map(|other| &other.trial);
        Taken {
            printed: others().flat_map(|other| other.found.printed.clone()).collect(),
            stages: others().map(|other| other.trace.stages).collect(),
        }
    }
}

impl Taken {
    fn overlaps(&self, trial: &Trial) -> bool {
        self.stages.contains(&trial.trace.stages) || trial.found.printed.iter().any(|it| self.printed.contains(it))
    }
}
