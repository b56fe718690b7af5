//! Finds the departures under which the sheet gives a student's numbers.
//!
//! Each part is explained by itself, the cheapest first, and what explains one is tried first on the next. With
//! thousands of hypotheses, one may match a few digits by chance. So a hypothesis counts only if the digits that it
//! matches, in all parts together, outweigh the number of hypotheses that came as near as a guess would.

mod case;
mod space;
mod spread;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::ControlFlow;
use std::rc::Rc;

pub(crate) use case::{Case, Hypothesis, Item, Source, Trial};
use recipe::Field;
pub(crate) use space::FAVOURITE_SEEDS;
use space::Space;
pub(crate) use spread::{DRAWS, percentile};

/// The multiplications to spend on the first part that nothing explains: about a second's worth. Each further
/// one gets a quarter of that before it. Counted and not timed, so that verdicts are the same on every machine.
const BUDGET: usize = 10_000_000_000;
const COST_OF_A_TRIAL: usize = 100_000;
/// By how many digits a match must be less likely than chance would make it.
const MARGIN: f64 = 1.0;
const MARGIN_FOR_POINTS: f64 = 2.0;
const MOST_TIES: usize = 8;

/// What explains one item.
#[derive(Default)]
pub(crate) struct Explanation {
    /// Several if the numbers cannot tell them apart. Each has only the departures that this item shows.
    pub hypotheses: Vec<Hypothesis>,
    /// Whether free choices give its numbers, but with too few digits to rule out chance.
    pub is_weakly_matched: bool,
}

struct Search<'a> {
    case: &'a Case<'a>,
    /// The items that were answered, the most telling for their cost first.
    order: Vec<usize>,
    known: Vec<Hypothesis>,
    weakly_matched: HashSet<usize>,
    /// Whether a hypothesis must give every value that is asked for.
    wants_whole: bool,
}

/// An explanation for each item of `case`.
pub(crate) fn explain(case: &Case) -> Vec<Explanation> {
    let reference = Hypothesis::default();
    let mut order: Vec<usize> = (0..case.items.len()).filter(|&item| case.is_attempted(item)).collect();
    order.sort_by_cached_key(|&item| {
        case.trial(reference, item).map(|trial| (trial.trace.runs == 0, trial.trace.has_diverged, trial.trace.work))
    });
    let mut search =
        Search { case, order: order.clone(), known: Vec::new(), weakly_matched: HashSet::new(), wants_whole: false };
    search.known.extend(
        order
            .iter()
            .any(|&item| case.fits(reference, item) && search.is_credible(reference, item, 0))
            .then_some(reference),
    );

    search.look_for_all();
    search.complete();
    search.settle();
    search.replay_claims();
    (0..case.items.len())
        .map(|item| if order.contains(&item) { search.best_for(item) } else { Explanation::default() })
        .collect()
}

impl Search<'_> {
    fn look_for_all(&mut self) {
        let mut budget = BUDGET;
        let mut failed = Vec::new();
        for item in self.order.clone().into_iter().filter(|&item| self.case.items[item].is_sought) {
            if !self.is_explained(item) && !self.look(item, budget, true) {
                budget /= 4;
                failed.push((item, self.known.len()));
            }
        }
        for (item, known_then) in failed {
            if self.known.len() > known_then && !self.is_explained(item) {
                self.look(item, BUDGET, false);
            }
        }
    }

    /// Where only a part of an answer was found in printed output, a further mistake may explain the rest.
    fn complete(&mut self) {
        let case = self.case;
        self.wants_whole = true;
        for item in self.order.clone().into_iter().filter(|&item| !case.is_stated(item) && case.items[item].is_sought) {
            let is_whole =
                |&known: &Hypothesis| case.trial(known, item).is_some_and(|trial| !trial.found.is_incomplete);
            let fitting: Vec<Hypothesis> = self.known.iter().copied().filter(|&known| case.fits(known, item)).collect();
            if let Some(&known) = fitting.first().filter(|_| !fitting.iter().any(is_whole)) {
                let space = Space::of(case, item);
                self.scan(item, BUDGET / 16, |visit| space.around(case, known, visit));
            }
        }
        self.wants_whole = false;
    }

    /// A printed number is the result of one run. Where two items claim it, the better explained keeps it.
    fn settle(&mut self) {
        let case = self.case;
        let best = |search: &Self, item: usize| {
            let hypothesis = *search.best_for(item).hypotheses.first()?;
            Some((case.mistakes(hypothesis), case.trial(hypothesis, item)?))
        };
        let mut printed: Vec<usize> = self.order.iter().copied().filter(|&item| !case.is_stated(item)).collect();
        printed.sort_by_cached_key(|&item| {
            best(self, item).map(|(mistakes, trial)| (mistakes, Reverse(trial.found.printed.len())))
        });
        let run_of = |item: usize| case.trial(Hypothesis::default(), item).map(|trial| trial.trace.stages);
        let mut settled: Vec<(usize, Rc<Trial>)> = Vec::new();
        for item in printed {
            let Some((_, trial)) = best(self, item) else { continue };
            let others = || settled.iter().filter(|(other, _)| run_of(*other) != run_of(item)).map(|(_, trial)| trial);
            let printed: HashSet<usize> = others().flat_map(|other| other.found.printed.clone()).collect();
            let stages: HashSet<u64> = others().map(|other| other.trace.stages).collect();
            if stages.contains(&trial.trace.stages) || trial.found.printed.iter().any(|number| printed.contains(number))
            {
                case.taken.borrow_mut().insert(item, case::Taken { printed, stages });
                case.trials.borrow_mut().retain(|key, _| key.1 != item);
                if !self.is_explained(item) && case.items[item].is_sought {
                    self.look(item, BUDGET / 16, true);
                }
            }
            settled.extend(best(self, item).map(|(_, trial)| (item, trial)));
        }
    }

    fn is_explained(&self, item: usize) -> bool {
        self.case.is_plainly_right(item) || self.known.iter().any(|&known| self.case.fits(known, item))
    }

    /// Looks around the known hypotheses, and then, if it `goes_far`, everywhere.
    fn look(&mut self, item: usize, budget: usize, goes_far: bool) -> bool {
        let space = Space::of(self.case, item);
        let likeliest: Vec<Hypothesis> =
            self.known.iter().rev().take(3).copied().filter(|&known| known != Hypothesis::default()).collect();
        // Each is followed up, so that causes which were tied stay so.
        let followed: Vec<bool> = likeliest
            .into_iter()
            .map(|known| {
                self.scan(item, budget.clamp(BUDGET / 64, BUDGET / 16), |visit| space.around(self.case, known, visit))
            })
            .collect();
        followed.contains(&true) || (goes_far && self.scan(item, budget, |visit| space.for_each(visit)))
    }

    /// Tries what `hypotheses` shows until one is credible, and then the others that are as likely.
    fn scan(
        &mut self,
        item: usize,
        mut budget: usize,
        hypotheses: impl FnOnce(&mut dyn FnMut(Hypothesis, usize) -> ControlFlow<()>) -> ControlFlow<()>,
    ) -> bool {
        let case = self.case;
        let mut stages = HashSet::new();
        let mut near = 0;
        let mut found: Vec<Hypothesis> = Vec::new();
        let mut lowest_cost = usize::MAX;
        let mut is_weakly_matched = false;
        let wants_whole = self.wants_whole;
        let _ = hypotheses(&mut |hypothesis, cost| {
            if cost > lowest_cost || budget == 0 || found.len() == MOST_TIES {
                return ControlFlow::Break(());
            }
            let Some(trial) = case.attempt(hypothesis, item, false) else { return ControlFlow::Continue(()) };
            let is_new = stages.insert(trial.trace.stages) && hypothesis.claim.is_none();
            budget = budget.saturating_sub(COST_OF_A_TRIAL + if is_new { trial.trace.work } else { 0 });
            if !trial.found.fits() || (wants_whole && trial.found.is_incomplete) {
                near += usize::from(is_new && !trial.found.is_far);
            } else if self.is_credible(hypothesis, item, near) {
                found.push(hypothesis);
                lowest_cost = cost;
                if case.mistakes(hypothesis) == 0 {
                    return ControlFlow::Break(());
                }
            } else {
                is_weakly_matched |= case.mistakes(hypothesis) == 0 && trial.found.has_fractions;
                budget = budget.saturating_sub(BUDGET / 200);
            }
            ControlFlow::Continue(())
        });
        self.weakly_matched.extend((is_weakly_matched && case.is_stated(item)).then_some(item));
        self.known.extend(&found);
        !found.is_empty()
    }

    fn is_credible(&self, hypothesis: Hypothesis, item: usize, near: usize) -> bool {
        let case = self.case;
        let has_only_counts =
            case.trial(hypothesis, item).is_some_and(|trial| !trial.found.has_fractions && !trial.trace.has_diverged);
        if has_only_counts && case.mistakes(hypothesis) == 0 && hypothesis.seed.is_none() && case.is_stated(item) {
            return true;
        }
        let margin = if case.mistakes(hypothesis) == 0 && near > 0 { MARGIN_FOR_POINTS } else { MARGIN };
        let chances = (1 + near * self.order.len()) as f64;
        let needed = case.digits_needed(item) + margin + chances.log10();
        let this_first: Vec<usize> =
            [item].into_iter().chain(self.order.iter().copied().filter(|&other| other != item)).collect();
        // A lone count can match by chance, so it names no cause that the other answers contradict.
        let is_contradicted = || {
            let fitted = |hypothesis| case.support(hypothesis, &self.order, f64::INFINITY).0;
            self.known.iter().any(|&known| fitted(known) > fitted(hypothesis))
        };
        case.support(hypothesis, &this_first, needed).1 >= needed && !(has_only_counts && is_contradicted())
    }

    /// Weights that only stand for a run show how its losses were read, but not how it was trained.
    /// A replay that gives these very weights shows both.
    fn replay_claims(&mut self) {
        let case = self.case;
        let claimed = self.known.iter().find(|known| known.claim.is_some());
        let item = claimed.and_then(|&claimed| {
            self.order.iter().find(|&&item| {
                case.trial(claimed, item).is_some_and(|trial| trial.found.fits() && trial.trace.uses_own_draws)
            })
        });
        let (Some(&claimed), Some(&item)) = (claimed, item) else { return };
        let in_order =
            case.departures.iter().position(|departure| departure.field == Field::Order).map_or(0, |bit| 1 << bit);
        let replay = Hypothesis { claim: None, departures: claimed.departures | in_order, ..claimed };
        let space = Space::of(case, item).only(|field| (Field::Start..=Field::Update).contains(&field));
        self.scan(item, BUDGET / 64, |visit| space.around(case, replay, visit));
    }

    fn best_for(&self, item: usize) -> Explanation {
        let case = self.case;
        if case.is_plainly_right(item) {
            return Explanation { hypotheses: vec![Hypothesis::default()], is_weakly_matched: false };
        }
        let fitting: Vec<Hypothesis> = self.known.iter().copied().filter(|&known| case.fits(known, item)).collect();
        let rank = |hypothesis: Hypothesis| {
            let (fitted, digits) =
                if fitting.len() > 1 { case.support(hypothesis, &self.order, f64::INFINITY) } else { (0, 0.0) };
            (fitted, digits.round() as usize, Reverse(space::cost(case, hypothesis)))
        };
        let best = fitting.iter().map(|&hypothesis| rank(hypothesis)).max();
        let mut hypotheses: Vec<Hypothesis> =
            fitting.iter().filter(|&&it| Some(rank(it)) == best).map(|&it| self.trimmed(it, item)).collect();
        if let Some(&free) = hypotheses.iter().find(|&&hypothesis| case.mistakes(hypothesis) == 0) {
            hypotheses = vec![free];
        }
        Explanation { is_weakly_matched: hypotheses.is_empty() && self.weakly_matched.contains(&item), hypotheses }
    }

    /// `hypothesis` without the departures that the item does not show, mistakes going first.
    fn trimmed(&self, hypothesis: Hypothesis, item: usize) -> Hypothesis {
        let mut members: Vec<usize> = hypothesis.members().collect();
        members.sort_by_key(|&departure| !self.case.is_mistake(departure));
        let is_idle =
            |kept: Hypothesis, departure: usize| self.case.gives_the_same(kept, kept.without(departure), item);
        members
            .into_iter()
            .fold(hypothesis, |kept, departure| if is_idle(kept, departure) { kept.without(departure) } else { kept })
    }
}
