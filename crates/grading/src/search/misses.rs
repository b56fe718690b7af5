//! Rules hypotheses out by those with one departure fewer.
//!
//! Many departures hardly move an answer, as dividing by n − 1 does. If a hypothesis misses by 3%, to add one that
//! never moved the answer by more than 0.01% cannot make it fit, and the run is spared.

use foldhash::HashMap;

use super::leads::{FARTHEST, Leads};
use super::{Hypothesis, Trial};

/// A departure may have this many times the largest effect that it had in other company.
const SAFETY: f64 = 20.0;
/// So that it has been seen beside each of the others.
const FEWEST_SIGHTINGS: usize = 2;

/// What a hypothesis counts for in a search, whether it was run or not.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    /// Whether no hypothesis before it had the same runs.
    is_new: bool,
    is_far: bool,
    runs: usize,
    work: usize,
}

impl Weight {
    pub fn of(trial: &Trial, is_new: bool) -> Self {
        Self { is_new, is_far: trial.found.is_far, runs: trial.trace.runs, work: trial.trace.work }
    }

    /// In multiplications.
    pub fn cost(self) -> usize {
        const OF_A_TRIAL: usize = 30_000;
        OF_A_TRIAL * (1 + self.runs) + if self.is_new { self.work } else { 0 }
    }

    /// Whether it was one more chance to match by luck.
    pub fn is_near(self) -> bool {
        self.is_new && !self.is_far
    }
}

struct Seen {
    weight: Weight,
    /// `None` if it was not run.
    leads: Option<Leads>,
    miss: f64,
    /// For each of its departures: how far the leads move without it, as measured or else as seen in less company.
    effects: Vec<(usize, f64)>,
}

#[derive(Default)]
pub(super) struct Misses(HashMap<Hypothesis, Seen>);

impl Misses {
    /// The weight that `hypothesis` would have had, if it cannot fit.
    pub fn rule_out(&mut self, hypothesis: Hypothesis) -> Option<Weight> {
        let parents = self.parents(hypothesis);
        let effects = self.expected_effects(hypothesis, &parents);
        let left = |&(without, parent): &(usize, &Seen)| {
            let (_, effect) = effects.iter().find(|(departure, _)| *departure == without)?;
            Some((parent.miss - SAFETY * effect, parent.weight))
        };
        let (miss, weight) =
            parents.iter().filter_map(left).max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(miss, _)| *miss > 0.0)?;
        let weight = Weight { is_new: parents.iter().all(|(_, parent)| parent.weight.is_new), ..weight };
        self.0.insert(hypothesis, Seen { weight, leads: None, miss, effects });
        Some(weight)
    }

    pub fn note(&mut self, hypothesis: Hypothesis, trial: &Trial, weight: Weight) {
        let parents = self.parents(hypothesis);
        let mut effects = self.expected_effects(hypothesis, &parents);
        for (departure, effect) in &mut effects {
            let parent = parents.iter().find(|(without, _)| without == departure);
            match (&trial.leads, parent.and_then(|(_, parent)| parent.leads.as_ref())) {
                (None, _) => *effect = FARTHEST,
                (Some(leads), Some(without)) => *effect = leads.distance_to(without),
                _ => {}
            }
        }
        // Any points of a curve can fit, wherever it ends.
        let miss = trial.leads.as_ref().filter(|_| !trial.found.has_near_curve).map_or(0.0, |leads| leads.miss);
        self.0.insert(hypothesis, Seen { weight, leads: trial.leads.clone(), miss, effects });
    }

    /// Those that lack just one of its departures, each with that one.
    fn parents(&self, hypothesis: Hypothesis) -> Vec<(usize, &Seen)> {
        hypothesis.members().filter_map(|it| Some((it, self.0.get(&hypothesis.without(it))?))).collect()
    }

    /// For each departure, its largest effect in the `parents`, and in the same company under the settings as stated.
    fn expected_effects(&self, hypothesis: Hypothesis, parents: &[(usize, &Seen)]) -> Vec<(usize, f64)> {
        let twin = self.0.get(&Hypothesis { variant: 0, seed: None, ..hypothesis });
        let seen = || parents.iter().map(|(_, parent)| *parent).chain(twin).flat_map(|seen| &seen.effects);
        let expected = |departure: usize| {
            let sightings = seen().filter(|(it, _)| *it == departure).map(|(_, effect)| *effect);
            let (count, largest) = sightings.fold((0, 0.0), |(count, largest), it| (count + 1, it.max(largest)));
            (departure, if count < FEWEST_SIGHTINGS { FARTHEST } else { largest })
        };
        hypothesis.members().map(expected).collect()
    }
}
