//! Finds the variants that explain a submission. All its exercises count, since variants can agree on any one.

use std::cmp::Reverse;

use super::compare::{Agreement, Entry};
use super::given::Given;
use super::solver::{Hypothesis, Solver};
use crate::{Exercise, Sheet};

/// One submission's answers, and the means to recompute them.
pub(super) struct Case<'a, S: Sheet> {
    pub solver: &'a Solver<S>,
    pub sheet: &'a S,
    pub answers: Vec<(&'static Exercise, &'a Given)>,
}

impl<S: Sheet> Case<'_, S> {
    /// The entries of answer `i` under `hypothesis`, if something was given and none of it differs.
    fn fit(&self, hypothesis: &[usize], i: usize) -> Option<Vec<Entry>> {
        let (exercise, given) = self.answers[i];
        let mut entries = Vec::new();
        for part in self.solver.compare(self.sheet, exercise, hypothesis, Some(given)) {
            entries.extend(part.ok().filter(|entries| !entries.iter().any(Entry::is_wrong))?);
        }
        entries.iter().any(|entry| entry.agreement == Agreement::Agrees).then_some(entries)
    }

    fn fits(&self, hypothesis: &[usize], i: usize) -> bool {
        self.fit(hypothesis, i).is_some()
    }

    /// For each answer that the reference does not give, the best explanations: none, one, or several that tie.
    pub fn explain(&self) -> Vec<Vec<Hypothesis>> {
        let all = 0..self.answers.len();
        let (right, open): (Vec<usize>, Vec<usize>) = all.clone().partition(|&i| self.fits(&[], i));
        // Each candidate with the answers that it gives. Simple ones come first, and end the search if they give all.
        let mut candidates: Vec<(Hypothesis, Vec<usize>)> = Vec::new();
        for same_size in hypotheses::<S>().chunk_by(|a, b| a.len() == b.len()).filter(|_| !open.is_empty()) {
            let useful = same_size.iter().filter(|hypothesis| open.iter().any(|&i| self.fits(hypothesis, i)));
            candidates.extend(
                useful.map(|hypothesis| {
                    (hypothesis.clone(), all.clone().filter(|&i| self.fits(hypothesis, i)).collect())
                }),
            );
            if candidates.iter().any(|(_, fitted)| fitted.len() == self.answers.len()) {
                break;
            }
        }
        let best_for = |i: usize| {
            // A lone count can match by chance, so it names no cause that the other answers contradict.
            let is_credible = |hypothesis: &[usize], fitted: &[usize]| {
                fitted.len() >= right.len()
                    || self
                        .fit(hypothesis, i)
                        .is_some_and(|entries| entries.iter().any(|entry| entry.expected.is_f64()))
            };
            let fitting =
                candidates.iter().filter(|(hypothesis, fitted)| fitted.contains(&i) && is_credible(hypothesis, fitted));
            let rank = |(hypothesis, fitted): &(Hypothesis, Vec<usize>)| (fitted.len(), Reverse(hypothesis.len()));
            let best = fitting.clone().map(rank).max();
            let mut tied: Vec<Hypothesis> =
                fitting.filter(|c| Some(rank(c)) == best).map(|(hypothesis, _)| self.trimmed(hypothesis, i)).collect();
            tied.sort();
            tied.dedup();
            tied
        };
        all.clone().map(|i| if open.contains(&i) { best_for(i) } else { Vec::new() }).collect()
    }

    /// `hypothesis` without the variants that answer `i` does not show, mistakes going first.
    fn trimmed(&self, hypothesis: &[usize], i: usize) -> Hypothesis {
        let without_if_idle = |kept: Hypothesis, cause: &usize| {
            let fewer: Hypothesis = kept.iter().copied().filter(|other| other != cause).collect();
            if self.fits(&fewer, i) { fewer } else { kept }
        };
        let (harmless, mistakes): (Vec<usize>, Vec<usize>) =
            hypothesis.iter().partition(|&&cause| S::CAUSES[cause].is_harmless);
        mistakes.iter().chain(&harmless).fold(hypothesis.to_vec(), without_if_idle)
    }
}

/// At most one mistake together with any of the harmless variants, the shortest first.
fn hypotheses<S: Sheet>() -> Vec<Hypothesis> {
    let mut all: Vec<Hypothesis> = vec![Vec::new()];
    for (i, cause) in S::CAUSES.iter().enumerate() {
        let admits = |hypothesis: &&Hypothesis| {
            cause.is_harmless || hypothesis.iter().all(|&other| S::CAUSES[other].is_harmless)
        };
        all.extend(all.iter().filter(admits).map(|hypothesis| [hypothesis, &[i][..]].concat()).collect::<Vec<_>>());
    }
    all.sort_by_key(Vec::len);
    all.split_off(1)
}
