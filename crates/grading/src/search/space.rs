//! The hypotheses that could explain one item, the likeliest first.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use recipe::{Edits, Field, Lab};

use super::{Case, Hypothesis};

/// How unlikely each ingredient is. Hypotheses are tried in the order of their sums.
const FREE: usize = 2;
const MISTAKE: usize = 3;
const CLAIM: usize = 1;
const OTHER_SETTINGS: usize = 2;
const FAVOURITE_SEED: usize = 4;
const ANY_SEED: usize = 7;
pub(super) const MOST_MISTAKES: usize = 2;
const HIGHEST_COST: usize = 10 * FREE + MOST_MISTAKES * MISTAKE;

/// Enough to see whether a departure changes a run.
const PROBING_STEPS: usize = 2;

pub(crate) const FAVOURITE_SEEDS: [u32; 12] = [42, 0, 1, 2, 3, 4, 5, 7, 10, 100, 123, 1234];
const LARGE_SEEDS: [u32; 9] = [1000, 1111, 1337, 4321, 9999, 12345, 54321, 123_456, 666_666];

/// Is shown each hypothesis with its cost, until it breaks.
pub(super) type Visitor<'a> = dyn FnMut(Hypothesis, usize) -> ControlFlow<()> + 'a;

/// A departure that changes an item.
#[derive(Clone, Copy)]
struct Choice {
    departure: usize,
    field: Field,
    is_mistake: bool,
}

#[derive(Clone)]
pub(super) struct Space {
    /// Sorted by field.
    choices: Vec<Choice>,
    /// What hypotheses start from: each with its cost, and the most that departures may add to that.
    bases: Vec<(Hypothesis, usize, usize)>,
}

impl Space {
    pub fn of(case: &Case, item: usize) -> Self {
        let reference = Hypothesis::default();
        let probe = |hypothesis: Hypothesis| {
            let most_steps = Some(PROBING_STEPS);
            let edits =
                Edits { most_steps, first_lambda_only: true, skips_own_draws: false, ..case.edits(hypothesis)? };
            let lab = Lab::new(case.bench, &edits);
            let answer = case.answer(0, item, &lab).ok()?;
            let checked =
                answer.fields().iter().filter(|(key, _)| key.role != crate::answer::Role::Shown && key.is_in_json);
            Some((lab.trace(), checked.flat_map(|(_, node)| node.numbers()).map(f64::to_bits).collect::<Vec<u64>>()))
        };
        let (trace, numbers) = probe(reference).unwrap_or_default();
        let changes = |&departure: &usize| {
            // The reading of a run that diverged at once, or of its start, can be the same under any departure.
            let field = case.departures[departure].field;
            let is_read =
                (trace.has_diverged && field >= Field::Counting) || (trace.has_steps && field == Field::Moment);
            let may_matter = trace.stages != 0 || field >= Field::Counting;
            let found = || probe(Hypothesis { departures: 1 << departure, ..reference });
            is_read || (may_matter && found().is_some_and(|(it, its)| it.stages != trace.stages || its != numbers))
        };
        let choice = |departure: usize| Choice {
            departure,
            field: case.departures[departure].field,
            is_mistake: case.is_mistake(departure),
        };
        let mut choices: Vec<Choice> =
            (0..case.departures.len()).filter(|_| trace.has_recipes).filter(changes).map(choice).collect();
        choices.sort_by_key(|choice| choice.field);

        let mut bases = vec![(reference, 0, HIGHEST_COST)];
        bases.extend(
            (1..case.variants.len())
                .map(|variant| (Hypothesis { variant, ..reference }, OTHER_SETTINGS, 2 * FREE + MISTAKE)),
        );
        if trace.uses_split_seed && case.chooser.class.free_settings().any(|free| free.key == "seed") {
            let seeded = |seed: u32| Hypothesis { seed: Some(seed), ..reference };
            let others = (0..1000).chain(2000..2040).chain(LARGE_SEEDS).filter(|seed| !FAVOURITE_SEEDS.contains(seed));
            bases.extend(FAVOURITE_SEEDS.map(|seed| (seeded(seed), FAVOURITE_SEED, FREE + MISTAKE)));
            bases.extend(others.map(|seed| (seeded(seed), ANY_SEED, 0)));
        }
        let claims = (0..case.claims.len()).filter(|_| trace.uses_own_draws);
        let claimed = claims.flat_map(|claim| {
            bases.iter().map(move |&(base, cost, room)| (Hypothesis { claim: Some(claim), ..base }, cost + CLAIM, room))
        });
        bases.extend(claimed.collect::<Vec<_>>());
        Self { choices, bases }
    }

    pub fn without_those_of(&self, other: &Self) -> Self {
        let is_own = |choice: &&Choice| other.choices.iter().all(|theirs| theirs.departure != choice.departure);
        Self { choices: self.choices.iter().filter(is_own).copied().collect(), bases: Vec::new() }
    }

    pub fn only(mut self, is_kept: impl Fn(Field) -> bool) -> Self {
        self.choices.retain(|choice| is_kept(choice.field));
        self
    }

    pub fn for_each(&self, visit: &mut Visitor) -> ControlFlow<()> {
        for cost in 0..=HIGHEST_COST {
            for &(base, own, _) in self.bases.iter().filter(|&&(_, own, room)| (own..=own + room).contains(&cost)) {
                extend(&self.choices, base, cost - own, MOST_MISTAKES, &mut |hypothesis| visit(hypothesis, cost))?;
            }
        }
        ControlFlow::Continue(())
    }

    /// `known` with one departure fewer, or with a few more. It explains other items, to which those may make no
    /// difference.
    pub fn around(&self, case: &Case, known: Hypothesis, visit: &mut Visitor) -> ControlFlow<()> {
        let known = Hypothesis { allows_for_rounding: false, ..known };
        for cost in 0..=2 * FREE + MISTAKE {
            let fewer = known.members().map(|departure| known.without(departure)).filter(|_| cost <= MISTAKE);
            for base in [known].into_iter().chain(fewer) {
                self.adding(case, base, cost, visit)?;
            }
        }
        ControlFlow::Continue(())
    }

    pub fn with_one_free_choice(&self, case: &Case, known: Hypothesis, visit: &mut Visitor) -> ControlFlow<()> {
        self.adding(case, Hypothesis { allows_for_rounding: false, ..known }, FREE, visit)
    }

    /// `base` with further departures, for just that `cost`.
    fn adding(&self, case: &Case, base: Hypothesis, cost: usize, visit: &mut Visitor) -> ControlFlow<()> {
        let is_open = |choice: &&Choice| base.members().all(|member| case.departures[member].field != choice.field);
        let open: Vec<Choice> = self.choices.iter().filter(is_open).copied().collect();
        let mistakes = MOST_MISTAKES.saturating_sub(case.mistakes(base));
        extend(&open, base, cost, mistakes, &mut |hypothesis| visit(hypothesis, cost))
    }
}

pub(super) fn cost(case: &Case, hypothesis: Hypothesis) -> usize {
    let of_departures: usize =
        hypothesis.members().map(|departure| if case.is_mistake(departure) { MISTAKE } else { FREE }).sum();
    of_departures + CLAIM * usize::from(hypothesis.claim.is_some())
}

/// `one` with the departures of `other` too, if a student can have them all.
pub(super) fn joined(case: &Case, one: Hypothesis, other: Hypothesis) -> Option<Hypothesis> {
    let both = Hypothesis { departures: one.departures | other.departures, ..one };
    let fields: BTreeSet<Field> = both.members().map(|departure| case.departures[departure].field).collect();
    (fields.len() == both.members().count() && case.mistakes(both) <= MOST_MISTAKES).then_some(both)
}

/// Every way to add departures of different fields to `base`, for just that `cost`.
fn extend(
    choices: &[Choice],
    base: Hypothesis,
    cost: usize,
    mistakes: usize,
    visit: &mut dyn FnMut(Hypothesis) -> ControlFlow<()>,
) -> ControlFlow<()> {
    if cost == 0 {
        return visit(base);
    }
    for (i, choice) in choices.iter().enumerate() {
        // The lowest of a run takes its whole curve to find, so it is tried as the only mistake.
        let used = if choice.field == Field::Moment { MOST_MISTAKES } else { usize::from(choice.is_mistake) };
        let own = if choice.is_mistake { MISTAKE } else { FREE };
        if own <= cost && used <= mistakes {
            let later = &choices[i..][choices[i..].partition_point(|other| other.field == choice.field)..];
            extend(
                later,
                Hypothesis { departures: base.departures | 1 << choice.departure, ..base },
                cost - own,
                mistakes - used,
                visit,
            )?;
        }
    }
    ControlFlow::Continue(())
}
