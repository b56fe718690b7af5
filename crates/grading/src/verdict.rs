//! From explanations to a status and points for each part, and for each exercise.

use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;

use recipe::{Departure, Lab, Trace};

use crate::class::Outline;
use crate::compare::{Agreement, Entry};
use crate::results::{Origin, Status, Verdict};
use crate::search::{self, Case, DRAWS, Explanation, Hypothesis, Trial};
use crate::{Node, Rubric, Step};

/// A run must lower the loss by this share of what the sheet's own run does.
const TRAINS: f64 = 0.5;
/// The multiplications to spend on other random draws for one submission.
const BUDGET_FOR_DRAWS: usize = 5_000_000_000;

pub(crate) const UNTRAINED: &str = "untrained";
pub(crate) const DIVERGED: &str = "diverged";

/// The verdict on one item.
pub(crate) struct Finding {
    status: Status,
    /// Each with its feedback, and whether it is a mistake.
    causes: Vec<(&'static str, String, bool)>,
    is_tie: bool,
    percentile: Option<f64>,
    remarks: Vec<String>,
    entries: Vec<Entry>,
    places: Vec<String>,
    /// Under the hypothesis that explains it.
    trial: Option<Rc<Trial>>,
    is_printed: bool,
    origin: Origin,
}

/// A finding for each item of `case`.
pub(crate) fn findings(case: &Case) -> Vec<Finding> {
    let explanations = search::explain(case);
    let mut findings: Vec<Finding> =
        explanations.iter().enumerate().map(|(item, found)| Finding::new(case, item, found)).collect();
    place_among_draws(case, &mut findings);
    findings
}

impl Finding {
    fn new(case: &Case, item: usize, explanation: &Explanation) -> Self {
        let first = explanation.hypotheses.first().copied();
        let is_right = first.is_some_and(|hypothesis| case.mistakes(hypothesis) == 0);
        // A wrong answer is set beside what the student's own free choices should have given.
        let without_mistakes =
            |it: Hypothesis| it.members().filter(|&member| case.is_mistake(member)).fold(it, Hypothesis::without);
        let shown = if case.is_stated(item) { first.map(without_mistakes) } else { first };
        let detail = case
            .attempt(shown.unwrap_or_default(), item, true)
            .or_else(|| case.attempt(Hypothesis::default(), item, true));
        let mut remarks = Vec::new();
        let status = match detail.as_ref().map(|trial| &trial.found) {
            None if case.is_stated(item) => {
                remarks.push("The answer cannot be recomputed under these settings.".into());
                Status::Plausible
            }
            None => Status::Missing,
            Some(found) if is_right && !found.is_incomplete => Status::Correct,
            Some(_) if first.is_some() && !is_right => Status::Wrong,
            Some(found) if is_right || !found.is_answered || !case.is_stated(item) => Status::Missing,
            Some(_) if explanation.is_weakly_matched => {
                remarks.push(
                    "Free choices give these numbers, but so few digits could match by chance. Give more digits."
                        .into(),
                );
                Status::Plausible
            }
            Some(found) => {
                let is_only_coarse = !found.differs;
                remarks.push(
                    if is_only_coarse {
                        "Write each number with at least three significant digits."
                    } else {
                        UNEXPLAINED
                    }
                    .into(),
                );
                Status::Wrong
            }
        };
        if let Some(seed) = first.and_then(|hypothesis| hypothesis.seed) {
            remarks.push(format!("The seed {seed}, which is not stated, gives these numbers."));
        }
        let members: BTreeSet<usize> =
            explanation.hypotheses.iter().flat_map(|hypothesis| hypothesis.members()).collect();
        let cause = |member: usize| {
            (
                case.departures[member].name,
                feedback(case.departures[member], case.is_mistake(member)),
                case.is_mistake(member),
            )
        };
        let mut found =
            detail.map(|trial| trial.found).filter(|_| first.is_some() || case.is_stated(item)).unwrap_or_default();
        if let Some(mistaken) = first.filter(|_| !is_right && !case.is_stated(item)) {
            set_beside(case, without_mistakes(mistaken), item, found.entries.as_deref_mut().unwrap_or_default());
        }
        Self {
            status,
            is_tie: first.is_some_and(|first| {
                members.iter().filter(|&&member| case.is_mistake(member)).count() > case.mistakes(first)
            }),
            causes: members.into_iter().map(cause).collect(),
            percentile: None,
            is_printed: !case.is_stated(item),
            origin: origin(case, first, item),
            remarks,
            entries: found.entries.unwrap_or_default(),
            places: found.places,
            trial: first.and_then(|hypothesis| case.trial(hypothesis, item)),
        }
    }

    fn trace(&self) -> Option<Trace> {
        self.trial.as_ref().map(|trial| trial.trace)
    }

    /// The share of its points that it earns.
    fn credit(&self, rubric: &Rubric) -> f64 {
        let mut prices = self.causes.iter().filter(|cause| cause.2).map(|cause| rubric.share_kept(cause.0)).peekable();
        match self.status {
            Status::Correct => 1.0,
            Status::Wrong
                if prices.peek().is_some() && self.trial.as_ref().is_some_and(|trial| !trial.found.is_incomplete) =>
            {
                if self.is_tie {
                    prices.fold(1.0, f64::min)
                } else {
                    prices.product()
                }
            }
            _ => 0.0,
        }
    }
}

/// Printed numbers were found by agreeing with a mistake. The student must see that they differ from the `right` ones.
fn set_beside(case: &Case, right: Hypothesis, item: usize, entries: &mut [Entry]) {
    let answer =
        case.edits(right).and_then(|edits| case.answer(right.variant, item, &Lab::new(case.bench, &edits)).ok());
    for entry in entries {
        let name = entry.key.rsplit('/').next();
        let field = answer.iter().flat_map(Node::fields).find(|(key, _)| Some(key.name) == name);
        let expected = serde_json::json!(field.map(|(_, node)| node));
        if expected != entry.expected {
            entry.result = Agreement::Differs;
            entry.expected = expected;
        }
    }
}

/// Who else could have come to the same numbers honestly.
fn origin(case: &Case, hypothesis: Option<Hypothesis>, item: usize) -> Origin {
    let Some(hypothesis) = hypothesis else { return Origin::Personal };
    let stated = &case.variants[0];
    let is_contradicted =
        case.is_stated(item) && (hypothesis.variant > 0 || (hypothesis.seed.is_some() && stated.states("seed")));
    let trace = case.trial(hypothesis, item).map(|trial| trial.trace).unwrap_or_default();
    let has_own_file = !trace.has_recipes && stated.choices.iter().any(|choice| choice.0.is_file);
    let chose_draws = stated.states("train_rows") || stated.states("start") || stated.has_rare_seed();
    if (hypothesis.claim.is_some() && trace.uses_own_draws) || is_contradicted || has_own_file {
        Origin::Personal
    } else if chose_draws && trace.runs > 0 {
        Origin::Unusual
    } else {
        Origin::Common
    }
}

const NOT_FOUND: &str = "Not all of this answer was found in the printed output, so a person will look at it.";
const UNRECORDED: &str = "This answer depends on random draws that the submission does not record, and other draws \
    give numbers like it. A person will look at it. To have it checked at once, state the settings of the template: \
    the seed or the training rows, your points, or the final weights of a shuffled run.";
const UNEXPLAINED: &str = "No known choice or mistake gives these numbers.";

fn feedback(departure: &Departure, is_mistake: bool) -> String {
    format!("{} {}", departure.habit, if is_mistake { departure.advice } else { "The sheet allows that." })
}

/// An unexplained answer may be right for rows or draws that the submission does not record.
fn place_among_draws(case: &Case, findings: &mut [Finding]) {
    let pins_split = |finding: &Finding| {
        finding.trial.as_ref().is_some_and(|trial| trial.trace.uses_split_seed && trial.found.has_fractions)
    };
    let seed_is_known =
        case.variants[0].states("seed") || !case.chooser.class.free_settings().any(|free| free.key == "seed");
    let is_split_known = findings.iter().any(pins_split) || (seed_is_known && !case.rules.leaves_split_open());
    let unexplained =
        (0..findings.len()).filter(|&item| findings[item].remarks.iter().any(|remark| remark == UNEXPLAINED));
    let mut open: Vec<(usize, Trace)> =
        unexplained.filter_map(|item| Some((item, case.trial(Hypothesis::default(), item)?.trace))).collect();
    open.sort_by_key(|(_, trace)| (trace.runs == 0 && trace.uses_split_seed, trace.work));

    let mut budget = BUDGET_FOR_DRAWS;
    let mut on_the_split = None;
    for (item, trace) in open {
        let redraws_split = trace.uses_split_seed && !is_split_known;
        let has_unknown_draws = trace.uses_own_draws && case.claims.is_empty();
        if !redraws_split && !has_unknown_draws {
            continue;
        }
        // Parts that share an unknown split share its verdict, since each would cost as much again.
        let percentile = on_the_split.filter(|_| redraws_split).unwrap_or_else(|| {
            let draws = (budget / trace.work.max(1)).clamp(DRAWS as usize / 2, DRAWS as usize);
            budget = budget.saturating_sub(draws * trace.work);
            search::percentile(case, item, draws as u32, redraws_split)
        });
        on_the_split = on_the_split.or(redraws_split.then_some(percentile));
        if percentile.is_some() {
            findings[item].status = Status::Plausible;
            findings[item].percentile = percentile;
            findings[item].remarks = vec![UNRECORDED.into()];
        }
    }
}

/// Parts that start with the same key share the points of one group, and one of their runs must train.
pub(crate) fn group_of(path: &[Step]) -> Option<&Step> {
    path.first()
}

pub(crate) fn verdict(case: &Case, outline: &Outline, findings: Vec<(usize, Finding)>, rubric: &Rubric) -> Verdict {
    let mut findings = findings;
    let mut credit = 0.0;
    for group in &outline.groups {
        let mut members: Vec<&mut Finding> = findings
            .iter_mut()
            .filter(|(item, _)| group_of(&case.items[*item].path) == group.key.as_ref())
            .map(|(_, finding)| finding)
            .collect();
        require_training(&mut members, group.gain.filter(|_| outline.is_scored));
        // The same run given twice counts once.
        let mut runs = HashSet::new();
        members.retain(|finding| finding.trace().is_none_or(|trace| runs.insert(trace.stages)));
        let answered = members.iter().filter(|finding| finding.status != Status::Missing).count();
        credit += members.iter().map(|finding| finding.credit(rubric)).sum::<f64>() / answered.max(group.parts) as f64;
    }
    let credit = credit / outline.groups.len() as f64;
    let findings: Vec<Finding> = findings.into_iter().map(|(_, finding)| finding).collect();
    let has = |status: Status| findings.iter().any(|finding| finding.status == status);
    let status = [Status::Wrong, Status::Plausible].into_iter().find(|&status| has(status));
    let status = status.unwrap_or(if credit > 1.0 - 1e-9 { Status::Correct } else { Status::Missing });

    let mut causes: Vec<&(&str, String, bool)> = findings.iter().flat_map(|finding| &finding.causes).collect();
    causes.sort_by_key(|cause| !cause.2);
    let headline = causes.iter().filter(|cause| cause.2 || status == Status::Correct).map(|cause| cause.0.to_owned());
    let is_tie = findings.iter().any(|finding| finding.is_tie);
    let tie = is_tie
        .then(|| "The numbers do not tell these mistakes apart: any of them gives what you submitted.".to_owned());
    let is_unfound = |finding: &Finding| finding.is_printed && finding.status == Status::Missing;
    let is_unfound = status != Status::Correct && findings.iter().any(is_unfound);
    let remarks =
        findings.iter().flat_map(|finding| finding.remarks.iter().cloned()).chain(is_unfound.then(|| NOT_FOUND.into()));
    let answered = findings.iter().filter(|finding| finding.status != Status::Missing);
    let max_score = if outline.is_scored { rubric.points(outline).unwrap_or(1.0) } else { 0.0 };
    Verdict {
        cause: Some(distinct(headline).join(if is_tie { " or " } else { " and " })).filter(|cause| !cause.is_empty()),
        causes: distinct(causes.iter().map(|cause| cause.0.to_owned())),
        percentile: findings.iter().find_map(|finding| finding.percentile),
        score: if status == Status::Correct { max_score } else { (credit * max_score * 1e6).round() / 1e6 },
        needs_review: outline.is_scored && (has(Status::Plausible) || is_unfound),
        origin: answered.map(|finding| finding.origin).max().unwrap_or_default(),
        feedback: distinct(tie.into_iter().chain(causes.iter().map(|cause| cause.1.clone())).chain(remarks)),
        places: distinct(findings.iter().flat_map(|finding| finding.places.iter().cloned())),
        values: findings.into_iter().flat_map(|finding| finding.entries).collect(),
        ..Verdict::new(outline, status, max_score)
    }
}

/// A free setting never makes an exercise trivial.
fn require_training(members: &mut [&mut Finding], sheets_gain: Option<f64>) {
    let Some(sheets_gain) = sheets_gain.filter(|&gain| gain > 0.0) else { return };
    let trains = |finding: &&mut Finding| {
        finding.trial.as_ref().is_some_and(|trial| trial.gain.is_some_and(|gain| gain >= TRAINS * sheets_gain))
    };
    if members.iter().any(trains) {
        return;
    }
    for finding in members.iter_mut().filter(|finding| finding.status == Status::Correct) {
        let has_diverged = finding.trial.as_ref().is_some_and(|trial| trial.gain.is_none());
        let (name, feedback) = match has_diverged {
            true => (
                DIVERGED,
                "These are the numbers of a run that diverges, which is no trained model. Take a smaller step.",
            ),
            false => (UNTRAINED, "Under these settings the run hardly lowers the loss, so this is no trained model."),
        };
        finding.status = Status::Wrong;
        finding.causes.push((name, feedback.into(), true));
    }
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}
