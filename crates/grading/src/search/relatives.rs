//! What explains some items of a hand-in is the best guess for the others.

use super::space::{self, Space};
use super::{BUDGET, Hypothesis, Search};

impl Search<'_> {
    /// The latest hypotheses, but for those that give only a part of what another gives.
    pub(super) fn likeliest(&self) -> Vec<Hypothesis> {
        let given = |known: Hypothesis| self.order.iter().filter(move |&&item| self.case.fits(known, item));
        let is_outdone = |known: Hypothesis| {
            self.known.iter().any(|&other| {
                given(known).all(|&item| self.case.fits(other, item)) && given(other).count() > given(known).count()
            })
        };
        self.known.iter().rev().copied().filter(|&known| !is_outdone(known)).take(3).collect()
    }

    /// A close relative of `known` that gives the item, and all that `known` gives. So it needs no evidence of its own.
    pub(super) fn as_good_as(&self, known: Hypothesis, item: usize) -> Option<Hypothesis> {
        let case = self.case;
        let loses_nothing =
            |it: Hypothesis| self.order.iter().all(|&other| !case.fits(known, other) || case.fits(it, other));
        let simpler = known.members().map(|departure| known.without(departure));
        let joined = self.known.iter().filter_map(|&other| space::joined(case, known, other));
        let mut relatives =
            [Hypothesis { allows_for_rounding: true, ..known }].into_iter().chain(simpler).chain(joined);
        relatives.find(|&it| case.fits(it, item) && loses_nothing(it))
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
