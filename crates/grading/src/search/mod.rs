//! Finds the departures under which the sheet gives a student's numbers.
//!
//! Each part is explained by itself, the cheapest first, and what explains one is tried first on the next. With
//! thousands of hypotheses, one may match a few digits by chance. So a hypothesis counts only if the digits that it
//! matches, in all parts together, outweigh the number of hypotheses that came as near as a guess would.

mod case;
mod leads;
mod misses;
mod relatives;
mod settle;
mod space;
mod spread;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::ControlFlow;

pub(crate) use case::{Case, Hypothesis, Item, Source, Trial};
use misses::{Misses, Weight};
use recipe::Field;
pub(crate) use space::FAVOURITE_SEEDS;
use space::{Space, Visitor};
pub(crate) use spread::{DRAWS, percentile};

/// The multiplications that one hand-in may spend on searches that find nothing: about half a second's worth.
/// Counted and not timed, so that verdicts are the same on every machine.
const BUDGET: usize = 10_000_000_000;
/// Where even the cheapest part is dear, the budget is so many of its runs.
const FEWEST_TRIALS: usize = 600;
/// By how many digits a match must be less likely than chance would make it.
const MARGIN: f64 = 1.0;
const MORE_FOR_POINTS: f64 = 0.5;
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
    /// What is left of [`BUDGET`].
    budget: usize,
}

/// An explanation for each item of `case`.
pub(crate) fn explain(case: &Case) -> Vec<Explanation> {
    let reference = Hypothesis::default();
    let mut order: Vec<usize> = (0..case.items.len()).filter(|&item| case.is_attempted(item)).collect();
    order.sort_by_cached_key(|&item| {
        case.trial(reference, item).map(|trial| (trial.trace.runs == 0, trial.trace.has_diverged, trial.trace.work))
    });
    let cheapest = order.first().and_then(|&item| case.trial(reference, item)).map_or(0, |trial| trial.trace.work);
    let budget = BUDGET.max(FEWEST_TRIALS * cheapest);
    let mut search = Search {
        case,
        order: order.clone(),
        known: Vec::new(),
        weakly_matched: HashSet::new(),
        wants_whole: false,
        budget,
    };
    search.known.extend(
        order
            .iter()
            .any(|&item| case.fits(reference, item) && search.is_credible(reference, item, 0, false))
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
        let mut failed = Vec::new();
        for item in self.order.clone().into_iter().filter(|&item| self.case.items[item].is_sought) {
            if !self.is_explained(item) && !self.look(item, true) {
                failed.push((item, self.known.len()));
            }
        }
        for (item, known_then) in failed {
            if self.known.len() > known_then && !self.is_explained(item) {
                self.look(item, false);
            }
        }
    }

    /// Where only a part of an answer was found in printed output, a further mistake may explain the rest.
    fn complete(&mut self) {
        let case = self.case;
        self.wants_whole = true;
        for item in self.order.clone().into_iter().filter(|&item| !case.is_stated(item) && case.items[item].is_sought) {
            let fitting: Vec<Hypothesis> = self.known.iter().copied().filter(|&known| case.fits(known, item)).collect();
            let is_open = !fitting.iter().any(|&known| case.is_whole(known, item));
            if let Some(&known) = fitting.iter().rev().filter(|_| is_open).max_by_key(|&&known| self.support(known).0) {
                // Our own shuffles can give one number by chance, where the student's weights give all.
                let claims = (0..case.claims.len()).map(|claim| Hypothesis { claim: Some(claim), ..known });
                let bases = Vec::from_iter([known].into_iter().chain(claims.filter(|_| known.claim.is_none())));
                // Another way of reading the same run costs nothing to try, so that comes first.
                let space = Space::of(case, item);
                let readings = space.clone().only(|field| field >= Field::Counting);
                let mut around = bases.iter().map(|&base| (&readings, base)).chain([(&space, known)]);
                around.any(|(space, base)| self.scan(item, BUDGET / 16, true, |visit| space.around(case, base, visit)));
            }
        }
        self.wants_whole = false;
    }

    /// How many of all items it gives, and by how many digits.
    fn support(&self, hypothesis: Hypothesis) -> (usize, f64) {
        self.case.support(hypothesis, self.order.iter().copied(), f64::INFINITY)
    }

    /// Whether it is explained by more than a count.
    fn pins_a_run(&self, item: usize) -> bool {
        let pins = |&known: &Hypothesis| {
            self.case.trial(known, item).is_some_and(|trial| trial.found.fits() && trial.found.has_fractions)
        };
        self.known.iter().any(pins)
    }

    fn is_explained(&self, item: usize) -> bool {
        self.case.is_plainly_right(item) || self.known.iter().any(|&known| self.case.fits(known, item))
    }

    /// Looks around the known hypotheses, and then, if it `goes_far`, everywhere.
    fn look(&mut self, item: usize, goes_far: bool) -> bool {
        let case = self.case;
        let explained = self.order.iter().copied().find(|&other| self.pins_a_run(other));
        let likeliest = explained.map(|_| self.likeliest()).unwrap_or_default();
        if let Some(fitting) = likeliest.iter().find_map(|&known| self.as_good_as(known, item)) {
            self.known.push(fitting);
            return true;
        }
        let goes_far = goes_far && self.budget >= BUDGET / 32;
        if likeliest.is_empty() && !goes_far {
            return false;
        }
        let all = Space::of(case, item);
        let near = (self.budget / 8).max(BUDGET / 400);
        // First come the departures that the explained items could not have shown, such as an encoding where they
        // have no words. Each known hypothesis is followed up, so that causes which were tied stay so.
        let unseen = explained.map(|other| all.without_those_of(&Space::of(case, other)));
        for (space, near) in unseen.iter().map(|unseen| (unseen, 4 * near)).chain([(&all, near)]) {
            let follow = |&known: &Hypothesis| self.scan(item, near, true, |visit| space.around(case, known, visit));
            if likeliest.iter().map(follow).fold(false, |any, found| any | found) {
                self.give_benefit_of_doubt(item, &likeliest, &all);
                return true;
            }
        }
        goes_far && self.scan(item, self.budget / 4 * 3, false, |visit| all.for_each(visit))
    }

    /// Tries what `hypotheses` shows until one is credible, and then the others that are as likely. They are
    /// anchored if they lie around one that explains other items.
    fn scan(
        &mut self,
        item: usize,
        allowed: usize,
        is_anchored: bool,
        hypotheses: impl FnOnce(&mut Visitor) -> ControlFlow<()>,
    ) -> bool {
        let case = self.case;
        let mut budget = allowed;
        let mut stages = HashSet::new();
        let mut misses = Misses::default();
        let mut near = 0;
        let mut found: Vec<Hypothesis> = Vec::new();
        let mut lowest_cost = usize::MAX;
        let mut is_weakly_matched = false;
        let wants_whole = self.wants_whole;
        let _ = hypotheses(&mut |hypothesis, cost| {
            if cost > lowest_cost || budget == 0 || found.len() == MOST_TIES {
                return ControlFlow::Break(());
            }
            // A right answer must never lose a point, so free choices are always run.
            let ruled_out = (case.mistakes(hypothesis) > 0).then(|| misses.rule_out(hypothesis)).flatten();
            if let Some(weight) = ruled_out {
                budget = budget.saturating_sub(weight.cost());
                near += usize::from(weight.is_near());
                return ControlFlow::Continue(());
            }
            let Some(trial) = case.attempt(hypothesis, item, false) else { return ControlFlow::Continue(()) };
            let is_new = stages.insert(trial.trace.stages) && hypothesis.claim.is_none();
            let weight = Weight::of(&trial, is_new);
            misses.note(hypothesis, &trial, weight);
            budget = budget.saturating_sub(weight.cost());
            if !trial.found.fits() || (wants_whole && trial.found.is_incomplete) {
                near += usize::from(weight.is_near());
            } else if self.is_credible(hypothesis, item, near, is_anchored) {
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
        self.budget = self.budget.saturating_sub(if found.is_empty() { allowed - budget } else { 0 });
        self.known.extend(&found);
        !found.is_empty()
    }

    fn is_credible(&self, hypothesis: Hypothesis, item: usize, near: usize, is_anchored: bool) -> bool {
        let case = self.case;
        let has_only_counts =
            case.trial(hypothesis, item).is_some_and(|trial| !trial.found.has_fractions && !trial.trace.has_diverged);
        if has_only_counts && case.mistakes(hypothesis) == 0 && hypothesis.seed.is_none() && case.is_stated(item) {
            return true;
        }
        let earns_points = case.mistakes(hypothesis) == 0 && near > 0;
        let margin = MARGIN + if earns_points { MORE_FOR_POINTS } else { 0.0 };
        // Any of the items could have been the one that matches by chance.
        let chances = (1 + near * if is_anchored { 1 } else { 3 * self.order.len() }) as f64;
        let needed = case.digits_needed(item) + margin + chances.log10();
        // What is explained already says nothing for a newcomer.
        let is_open = |&other: &usize| {
            other != item
                && (hypothesis == Hypothesis::default()
                    || !(case.fits(Hypothesis::default(), other) || self.is_explained(other)))
        };
        let this_first = [item].into_iter().chain(self.order.iter().copied().filter(is_open));
        // A lone count can match by chance, so it names no cause that the other answers contradict.
        let is_contradicted = || self.known.iter().any(|&known| self.support(known).0 > self.support(hypothesis).0);
        case.support(hypothesis, this_first, needed).1 >= needed && !(has_only_counts && is_contradicted())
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
        self.wants_whole = case.is_whole(claimed, item);
        // The weights may have passed under other settings than the likeliest, just because of such a mistake.
        let mut replays = vec![Hypothesis { variant: 0, ..replay }, replay];
        replays.dedup();
        replays
            .into_iter()
            .any(|replay| self.scan(item, BUDGET / 128, true, |visit| space.around(case, replay, visit)));
    }

    fn best_for(&self, item: usize) -> Explanation {
        let case = self.case;
        if case.is_plainly_right(item) {
            return Explanation { hypotheses: vec![Hypothesis::default()], is_weakly_matched: false };
        }
        let mut fitting: Vec<Hypothesis> = self.known.iter().copied().filter(|&known| case.fits(known, item)).collect();
        // A stated answer that free choices give is right, whatever else gives it too.
        if case.is_stated(item) && fitting.iter().any(|&known| case.mistakes(known) == 0) {
            fitting.retain(|&known| case.mistakes(known) == 0);
        }
        let rank = |hypothesis: Hypothesis| {
            let (fitted, digits) = if fitting.len() > 1 { self.support(hypothesis) } else { (0, 0.0) };
            (fitted, case.is_whole(hypothesis, item), digits.round() as usize, Reverse(space::cost(case, hypothesis)))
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
