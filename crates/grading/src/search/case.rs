//! One submission, and the means to set any hypothesis beside any of its parts.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use recipe::{Bench, Claim, Departure, Edits, Field, Lab, Trace};

use super::leads::Leads;
use crate::compare::{Match, Terms, compare};
use crate::given::{Given, NEAR};
use crate::printed::{self, Demands, Printout};
use crate::submission::{Chooser, Variant};
use crate::{Node, Rules, Step};

/// Rounding alone moves no result by more than this share.
const JUST_OFF: f64 = 1e-3;

/// A way in which a student may have worked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Hypothesis {
    /// Which of the case's sets of settings.
    pub variant: usize,
    /// A bit for each of the case's departures.
    pub departures: u128,
    /// A seed that was not stated.
    pub seed: Option<u32>,
    /// Which of the case's lists of weights stands for a run that cannot be replayed.
    pub claim: Option<usize>,
    /// Whether a line search may end as far off as rounding alone can take it.
    pub allows_for_rounding: bool,
}

impl Hypothesis {
    pub fn members(self) -> impl Iterator<Item = usize> {
        let mut rest = self.departures;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some(lowest)
        })
    }

    pub fn without(self, departure: usize) -> Self {
        Self { departures: self.departures & !(1 << departure), ..self }
    }
}

/// A part of an exercise, as this student has it.
pub(crate) struct Item {
    pub question: usize,
    pub path: Vec<Step>,
    pub source: Source,
    /// Whether it is worth a search of its own, where no answer is stated.
    pub is_sought: bool,
    /// Whether its answer has a value for each λ.
    pub is_by_lambda: bool,
}

/// Where to look for an answer.
pub(crate) enum Source {
    Stated(Option<Given>),
    Printed,
}

/// What belongs to other items, and so cannot explain this one.
#[derive(Default)]
pub(crate) struct Taken {
    pub printed: HashSet<usize>,
    pub stages: HashSet<u64>,
}

type Trials = HashMap<(Hypothesis, usize), Option<Rc<Trial>>>;

/// A hypothesis set beside one item.
pub(crate) struct Trial {
    pub found: Match,
    pub trace: Trace,
    /// How far the best of its runs trained, if they fit.
    pub gain: Option<f64>,
    /// `None` if a run diverged.
    pub leads: Option<Leads>,
}

pub(crate) struct Case<'a> {
    pub chooser: &'a Chooser<'a>,
    pub bench: &'a Bench,
    pub rules: &'a Rules,
    pub departures: &'a [&'static Departure],
    /// The first has the settings as stated.
    pub variants: Vec<Variant>,
    pub items: Vec<Item>,
    pub claims: Vec<Vec<(f64, f64)>>,
    pub printout: &'a Printout,
    pub trials: RefCell<Trials>,
    pub taken: RefCell<HashMap<usize, Taken>>,
}

impl Case<'_> {
    pub fn is_mistake(&self, departure: usize) -> bool {
        !self.rules.is_free(self.departures[departure])
    }

    pub fn mistakes(&self, hypothesis: Hypothesis) -> usize {
        hypothesis.members().filter(|&departure| self.is_mistake(departure)).count()
    }

    pub fn edits(&self, hypothesis: Hypothesis) -> Option<Edits> {
        Some(Edits {
            departures: hypothesis.members().map(|departure| self.departures[departure]).collect(),
            stated: self.variants[hypothesis.variant].built(self.chooser)?.stated.clone(),
            split_seed: hypothesis.seed,
            claim: hypothesis.claim.map(|claim| Claim { weights: self.claims[claim].clone(), is_verified: false }),
            skips_own_draws: hypothesis.claim.is_none() && (hypothesis.departures != 0 || hypothesis.seed.is_some()),
            ..Edits::default()
        })
    }

    /// The answer that the sheet gives for an item in `lab`.
    pub fn answer(&self, variant: usize, item: usize, lab: &Lab) -> anyhow::Result<Node> {
        let Item { question, path, .. } = &self.items[item];
        let questions = self.variants[variant].built(self.chooser).map(|built| &built.questions);
        let part = questions.and_then(|questions| questions[*question].parts.iter().find(|part| part.path == *path));
        part.map_or(Ok(Node::Nothing), |part| (part.answer)(lab))
    }

    /// `None` if the hypothesis gives no answer at all. The result is remembered.
    pub fn trial(&self, hypothesis: Hypothesis, item: usize) -> Option<Rc<Trial>> {
        if let Some(known) = self.trials.borrow().get(&(hypothesis, item)) {
            return known.clone();
        }
        let trial = self.attempt(hypothesis, item, false).map(Rc::new);
        self.trials.borrow_mut().insert((hypothesis, item), trial.clone());
        trial
    }

    /// From now on, what is `taken` cannot explain the item.
    pub fn keep_from(&self, item: usize, taken: Taken) -> Taken {
        self.trials.borrow_mut().retain(|key, _| key.1 != item);
        self.taken.borrow_mut().insert(item, taken).unwrap_or_default()
    }

    pub fn fits(&self, hypothesis: Hypothesis, item: usize) -> bool {
        self.trial(hypothesis, item).is_some_and(|trial| trial.found.fits())
    }

    /// Whether it leaves out no value that is asked for.
    pub fn is_whole(&self, hypothesis: Hypothesis, item: usize) -> bool {
        self.trial(hypothesis, item).is_some_and(|trial| !trial.found.is_incomplete)
    }

    /// A diverging run may have been stopped, as ours is, or left to run on.
    pub fn attempt(&self, hypothesis: Hypothesis, item: usize, wants_entries: bool) -> Option<Trial> {
        let mut edits = self.edits(hypothesis)?;
        let may_glance = self.items[item].is_by_lambda && !wants_entries;
        let glance = may_glance.then(|| self.glance(&edits, hypothesis.variant, item)).flatten();
        if let Some((leads, stages)) =
            glance.clone().filter(|it| it.0.miss > 0.0 && hypothesis != Hypothesis::default())
        {
            let found = Match { differs: true, is_far: leads.miss > NEAR, ..Match::default() };
            // It counts as dear as a whole trial, so that a search goes no further than it would without this.
            let trace = Trace { stages, ..self.trial(Hypothesis::default(), item)?.trace };
            return Some(Trial { found, trace, gain: None, leads: Some(leads) });
        }
        let mut trial = self.under(&edits, hypothesis.variant, item, wants_entries)?;
        if may_glance {
            trial.leads = glance.map(|(leads, _)| leads);
        }
        if trial.trace.has_diverged && !trial.found.fits() {
            edits.runs_on = true;
            let ran_on = self.under(&edits, hypothesis.variant, item, wants_entries).filter(|trial| trial.found.fits());
            trial = ran_on.unwrap_or(trial);
        }
        let is_just_off = !trial.found.fits() && trial.leads.as_ref().is_some_and(|leads| leads.miss < JUST_OFF);
        if hypothesis.allows_for_rounding && is_just_off && trial.trace.has_line_search {
            edits.allows_for_rounding = true;
            trial = self.under(&edits, hypothesis.variant, item, wants_entries)?;
        }
        if let Some(claim) = edits.claim.as_mut().filter(|_| trial.found.fits() && trial.trace.uses_own_draws) {
            claim.is_verified = true;
            self.answer(hypothesis.variant, item, &Lab::new(self.bench, &edits)).ok()?;
        }
        Some(trial)
    }

    /// The leads and the stages of the first λ alone, which rule most hypotheses out.
    fn glance(&self, edits: &Edits, variant: usize, item: usize) -> Option<(Leads, u64)> {
        let edits = Edits { first_lambda_only: true, ..edits.clone() };
        let lab = Lab::new(self.bench, &edits);
        let answer = self.answer(variant, item, &lab).ok()?;
        Some((Leads::of(&answer, &self.items[item].source, self.printout, false)?, lab.trace().stages))
    }

    pub fn under(&self, edits: &Edits, variant: usize, item: usize, wants_entries: bool) -> Option<Trial> {
        let lab = Lab::new(self.bench, edits);
        let answer = self.answer(variant, item, &lab).ok()?;
        let trace =
            Some(lab.trace()).filter(|trace| !(edits.skips_own_draws && trace.uses_own_draws && trace.runs > 0))?;
        let terms =
            Terms { slack: trace.slack, is_claimed: edits.claim.is_some() && trace.uses_own_draws, wants_entries };
        let Item { path, source, .. } = &self.items[item];
        let key =
            if wants_entries { path.iter().map(Step::to_string).collect::<Vec<_>>().join("/") } else { String::new() };
        let taken = self.taken.borrow();
        let taken = taken.get(&item);
        let found = match source {
            Source::Stated(given) => compare(&key, &answer, given.as_ref(), terms),
            Source::Printed if taken.is_some_and(|taken| taken.stages.contains(&trace.stages)) => Match::default(),
            Source::Printed => {
                let needs_labels = edits.departures.iter().any(|departure| departure.field == Field::Sides);
                let demands = Demands { terms, needs_labels, taken: taken.map(|taken| &taken.printed) };
                printed::find(self.printout, &key, &answer, &demands)
            }
        };
        let mut leads = Leads::of(&answer, source, self.printout, terms.is_claimed).filter(|_| !trace.has_diverged);
        leads.iter_mut().for_each(|leads| leads.miss -= trace.slack);
        Some(Trial { gain: found.fits().then(|| lab.gain()).flatten(), found, trace, leads })
    }

    /// The items that a hypothesis gives, and by how many digits they agree beyond a guess. Each number counts once.
    /// It stops looking at `enough` digits.
    pub fn support(&self, hypothesis: Hypothesis, items: impl Iterator<Item = usize>, enough: f64) -> (usize, f64) {
        let mut digits: HashMap<u64, f64> = HashMap::new();
        let mut fitted = 0;
        for trial in items.filter_map(|item| self.trial(hypothesis, item)).filter(|trial| trial.found.fits()) {
            fitted += 1;
            digits.extend(trial.found.evidence.iter().map(|&(value, digits)| (value.to_bits(), digits)));
            if digits.values().sum::<f64>() >= enough {
                break;
            }
        }
        // In whole hundredths, so that the order of the sum cannot break a tie.
        (fitted, digits.values().map(|digits| (100.0 * digits).round()).sum::<f64>() / 100.0)
    }
}

/// What differs between answers that are stated and answers that are only printed.
impl Case<'_> {
    pub fn is_stated(&self, item: usize) -> bool {
        matches!(self.items[item].source, Source::Stated(_))
    }

    pub fn is_attempted(&self, item: usize) -> bool {
        !self.is_stated(item) || self.trial(Hypothesis::default(), item).is_some_and(|trial| trial.found.is_answered)
    }

    /// A stated answer that matches the reference needs no further evidence.
    pub fn is_plainly_right(&self, item: usize) -> bool {
        self.is_stated(item) && self.fits(Hypothesis::default(), item)
    }

    /// Beyond what a stated answer needs: a log offers many numbers, and the student has pointed at none.
    pub fn digits_needed(&self, item: usize) -> f64 {
        if self.is_stated(item) { 0.0 } else { 0.5 }
    }

    /// Whether `other` explains the item as well as `one`, which fits it.
    pub fn gives_the_same(&self, one: Hypothesis, other: Hypothesis, item: usize) -> bool {
        let evidence = |hypothesis| {
            self.trial(hypothesis, item).map(|trial| {
                trial
                    .found
                    .printed
                    .iter()
                    .map(|&number| number as u64)
                    .chain(trial.found.evidence.iter().map(|found| found.0.to_bits()))
                    .collect::<HashSet<u64>>()
            })
        };
        self.fits(other, item)
            && (self.is_stated(item)
                || evidence(one).zip(evidence(other)).is_some_and(|(one, other)| one.is_subset(&other)))
    }
}
