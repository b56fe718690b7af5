//! What explains some items of a hand-in is the best guess for the others.

use super::space::{self, Space};
use super::{BUDGET, Hypothesis, Search};

impl Search<'_> {
    /// The latest hypotheses, but for those that give only a part of what another gives.
    pub(super) fn likeliest(&self) -> Vec<Hypothesis> {
        let is_outdone =
            |known| self.known.iter().any(|&other| self.covers(other, known) && !self.covers(known, other));
        self.known.iter().rev().copied().filter(|&known| !is_outdone(known)).take(3).collect()
    }

    /// A close relative of `known` that gives the item, and all that `known` gives. So it needs no evidence of its own.
    pub(super) fn as_good_as(&self, known: Hypothesis, item: usize) -> Option<Hypothesis> {
        let case = self.case;
        // Only here: among the many hypotheses of a scan, some would match by this allowance alone.
        let lenient = Hypothesis { allows_for_rounding: true, ..known };
        let simpler = known.members().map(|departure| known.without(departure));
        let joined = self.known.iter().filter_map(|&other| space::joined(case, known, other));
        [lenient].into_iter().chain(simpler).chain(joined).find(|&it| case.fits(it, item) && self.covers(it, known))
    }

    /// Whether `one` gives every item that `other` gives.
    fn covers(&self, one: Hypothesis, other: Hypothesis) -> bool {
        self.order.iter().all(|&item| !self.case.fits(other, item) || self.case.fits(one, item))
    }

    /// One more free choice is likelier than a mistake, even if the other items could have shown it and did not.
    pub(super) fn give_benefit_of_doubt(&mut self, item: usize, likeliest: &[Hypothesis], space: &Space) {
        let case = self.case;
        for &known in likeliest {
            if !self.known.iter().any(|&it| case.mistakes(it) <= case.mistakes(known) && case.fits(it, item)) {
                self.scan(item, BUDGET / 16, true, |visit| space.with_one_free_choice(case, known, visit));
            }
        }
    }
}
