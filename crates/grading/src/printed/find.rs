//! Looks in printed output for the values of a computed answer.
//!
//! A find is worth the digits by which it agrees, less those that the other numbers of its size would give by chance.

use std::cell::Cell;
use std::cmp::Ordering;
use std::collections::HashSet;

use recipe::Curve;

use super::Printout;
use super::numbers::{Label, Side};
use super::series::Series;
use crate::answer::Role;
use crate::compare::{Agreement, Entry, Match, Terms};
use crate::given::{NEAR, Written};
use crate::{Key, Node, curve};

/// The most numbers in a row of a table whose column is a list.
const WIDEST: usize = 12;
/// Three significant digits round a number by at most this share.
const COARSEST: f64 = 0.005;

pub(crate) struct Demands<'a> {
    pub terms: Terms,
    /// Whether a number must be labelled with its side, as it must to show that the sides were mixed up.
    pub needs_labels: bool,
    /// The numbers that are another run's.
    pub taken: Option<&'a HashSet<usize>>,
}

/// Printed numbers that are a value, each with the digits that it is worth.
type Hit = Vec<(usize, f64)>;

struct Finder<'a> {
    printout: &'a Printout,
    demands: &'a Demands<'a>,
    wanted: Label,
    has_near_curve: Cell<bool>,
}

pub(crate) fn find(printout: &Printout, path: &str, answer: &Node, demands: &Demands) -> Match {
    let is_sought = |key: &Key| key.role != Role::Shown && !(key.is_claim && demands.terms.is_claimed);
    let mut fields: Vec<_> = answer.fields().iter().filter(|(key, _)| is_sought(key)).collect();
    fields.sort_by_key(|(key, _)| !key.is_required());
    let is_optional = fields.iter().all(|(key, _)| !key.is_required());
    let mut found = Match { is_far: true, entries: demands.terms.wants_entries.then(Vec::new), ..Match::default() };
    let mut either = None;
    for (key, node) in fields {
        // A curve costs as much again as its run.
        if matches!(node, Node::Curve(_)) && !(key.is_required() || is_optional || found.is_answered) {
            continue;
        }
        let finder = Finder { printout, demands, wanted: Label::of(key.name), has_near_curve: Cell::new(false) };
        found.is_far &= !key.is_required() || node.numbers().first().is_none_or(|&x| printout.near(x, NEAR).is_empty());
        let hit = finder.locate(key, node);
        found.has_near_curve |= finder.has_near_curve.get();
        found.is_incomplete |= key.role == Role::Asked && hit.is_none();
        if key.role == Role::Either {
            either = either.max(Some(hit.is_some()));
        }
        let Some(hit) = hit else { continue };
        let values = || hit.iter().map(|&(number, digits)| (printout.numbers[number].written.value, digits));
        let has_fractions = values().any(|(value, _)| value.fract() != 0.0);
        found.has_fractions |= has_fractions && !finder.wanted.is_chosen;
        found.is_answered |= !finder.wanted.is_chosen && (key.is_required() || is_optional || has_fractions);
        found.evidence.extend(values().filter(|_| !finder.wanted.is_chosen));
        found.printed.extend(hit.iter().map(|hit| hit.0).filter(|_| has_fractions && !finder.wanted.is_chosen));
        if let Some(entries) = &mut found.entries {
            let given = if hit.len() > 1 {
                format!("{}, …", values().next().unwrap_or_default().0)
            } else {
                values().map(|value| value.0.to_string()).collect()
            };
            let key = [path, key.name].join("/").trim_start_matches('/').into();
            entries.push(Entry {
                key,
                expected: serde_json::json!(node),
                given: Some(given),
                result: Agreement::Agrees,
                is_asked: true,
            });
            found.places.push(printout.place(hit[0].0));
        }
    }
    found.is_incomplete |= either == Some(false);
    found
}

impl Finder<'_> {
    fn locate(&self, key: &Key, node: &Node) -> Option<Hit> {
        match node {
            Node::Count(count) => self.count(*count),
            Node::Number(number) => self.number(*number),
            Node::Curve(curve) => self.end_or_curve(curve),
            Node::OneOf(choices) => choices.iter().find_map(|choice| self.locate(key, choice)),
            Node::List(items) if matches!(items.first()?, Node::Number(_) | Node::Count(_)) => {
                self.list(&node.numbers())
            }
            Node::List(items) if key.allows_fewer => items.iter().find_map(|item| self.locate(key, item)),
            Node::List(items) => {
                items.iter().map(|item| self.locate(key, item)).collect::<Option<Vec<_>>>().map(|hits| hits.concat())
            }
            Node::Fields(fields) => {
                let hits = fields.iter().filter(|(key, _)| key.is_required()).map(|(key, node)| self.locate(key, node));
                hits.collect::<Option<Vec<_>>>().map(|hits| hits.concat())
            }
            Node::Nothing | Node::Flag(_) | Node::Word(_) => None,
        }
        .filter(|hit| !hit.is_empty())
    }

    fn may_be(&self, number: usize, side: Option<Side>) -> bool {
        let is_on_side =
            self.wanted.side.is_none() || side == self.wanted.side || (side.is_none() && !self.demands.needs_labels);
        is_on_side && self.demands.taken.is_none_or(|taken| !taken.contains(&number))
    }

    /// The results that `agree` with `value`: the one that says most, and the digits that the crowd around it costs.
    fn result(&self, value: f64, agrees: impl Fn(Written) -> bool) -> Option<(usize, f64)> {
        let numbers = &self.printout.numbers;
        let is_result = |&i: &usize| !numbers[i].is_passing && (numbers[i].label.is_chosen || !self.wanted.is_chosen);
        let candidates =
            self.printout.near(value, COARSEST + self.demands.terms.slack).iter().copied().filter(is_result);
        let agreeing =
            candidates.filter(|&i| agrees(self.printout.written(i)) && self.may_be(i, numbers[i].label.side));
        let looseness = |i: usize| (self.printout.written(i).half_unit, (self.printout.written(i).value - value).abs());
        let finest = agreeing.min_by(|&a, &b| looseness(a).partial_cmp(&looseness(b)).unwrap_or(Ordering::Equal))?;
        let others =
            self.printout.near(value, NEAR).iter().filter(|&i| is_result(i) && !agrees(self.printout.written(*i)));
        Some((finest, (1.0 + others.count() as f64).log10()))
    }

    fn count(&self, count: usize) -> Option<Hit> {
        let (number, crowd) = self.result(count as f64, |written| written.value == count as f64)?;
        Some(vec![(number, (Match::digits_of_count(count) - crowd).max(0.0))])
    }

    fn number(&self, value: f64) -> Option<Hit> {
        let (number, crowd) = self.result(value, |written| self.digits(written, value, 0.0).is_some())?;
        Some(vec![(number, (self.digits(self.printout.written(number), value, 0.0)? - crowd).max(0.0))])
    }

    /// What `written` is worth if it is `value`, in a list whose largest entry is `scale`.
    fn digits(&self, written: Written, value: f64, scale: f64) -> Option<f64> {
        if !value.is_finite() {
            return (written.value.is_nan() || written.value.abs() > 1e100).then_some(0.0);
        }
        let tolerance = written.tolerance(value) + self.demands.terms.slack * value.abs();
        if (written.value - value).abs() <= tolerance {
            return Some(written.worth(value, self.demands.terms.slack));
        }
        let is_small = (written.is_rounded(value) && written.half_unit <= 5e-4 * scale)
            || written.value.abs().max(value.abs()) <= 1e-9 * scale;
        is_small.then_some(0.0)
    }

    /// In order: one after the other, or down a column.
    fn list(&self, values: &[f64]) -> Option<Hit> {
        let finite = (0..values.len()).filter(|&i| values[i].is_finite());
        let largest = finite.max_by(|&a, &b| values[a].abs().total_cmp(&values[b].abs()))?;
        let scale = values[largest].abs();
        let starting = |first: usize, stride: usize| -> Option<Hit> {
            let entry = |(i, &value): (usize, &f64)| {
                let written = self.printout.numbers.get(first + i * stride)?.written;
                Some((first + i * stride, self.digits(written, value, scale)?))
            };
            values.iter().enumerate().map(entry).collect()
        };
        let anchors = self.printout.near(values[largest], COARSEST).iter();
        let anchors =
            anchors.filter(|&&anchor| self.digits(self.printout.written(anchor), values[largest], scale).is_some());
        let layouts = anchors.flat_map(|&anchor| {
            (1..=WIDEST).filter_map(move |stride| Some((anchor.checked_sub(largest * stride)?, stride)))
        });
        let mut allowed = layouts.filter(|&(first, _)| self.may_be(first, self.printout.numbers[first].label.side));
        let mut hit = allowed.find_map(|(first, stride)| starting(first, stride))?;
        let crowd = (self.printout.near(values[largest], NEAR).len() as f64).log10();
        hit[largest].1 -= crowd;
        // An entry close to the one before it was half known already.
        for (entry, pair) in hit[1..].iter_mut().zip(values.windows(2)) {
            let known = (NEAR * pair[1].abs() / (pair[1] - pair[0]).abs()).log10().max(0.0);
            entry.1 -= known.min(entry.1.max(0.0));
        }
        Some(hit)
    }

    /// Runs that converge end alike, so where the end was printed with the steps before it, those say whose it is.
    fn end_or_curve(&self, curve: &Curve) -> Option<Hit> {
        const COST_OF_OTHER_STEPS: f64 = 2.0;
        let Some(end) = self.number(curve.last()) else { return self.curve(curve) };
        let (number, digits) = end[0];
        let ends_a_run = self.printout.series.iter().any(|it| it.last == number && it.points[0].0.is_some());
        if !ends_a_run || self.demands.terms.is_claimed {
            return Some(end);
        }
        Some(match self.curve(curve) {
            Some(on_it) => vec![(on_it[0].0, on_it[0].1.max(digits))],
            None if curve.start(1).is_empty() => end,
            None => vec![(number, (digits - COST_OF_OTHER_STEPS).max(0.0))],
        })
    }

    fn curve(&self, curve: &Curve) -> Option<Hit> {
        let end = curve.last();
        // Only a series that ends near the curve's end is worth the cost of the curve.
        let ends_near = |last: usize| (0.5..=2.0).contains(&(self.printout.written(last).value / end));
        let all = self.printout.series.iter().filter(|series| series.is_positive);
        let near = all.filter(|series| ends_near(series.last) && self.may_be(series.last, series.side));
        // And only one that starts on it: at the step that it names, or else at one of the first.
        let starts_on_it = |series: &&Series| {
            let (step, first) = series.points[0];
            let start = curve.start(step.unwrap_or(1).saturating_add(1));
            let is_near = start.iter().any(|value| (first.value - value).abs() <= NEAR * value.abs());
            self.has_near_curve.update(|before| before | is_near);
            start.iter().any(|&value| first.is_rounded(value) || !first.value.is_finite())
        };
        let mut near = near.filter(starts_on_it).peekable();
        near.peek()?;
        let values = curve.values();
        let on_it = near.filter_map(|series| {
            Some((series.last, curve::evidence(&values, &series.points, self.demands.terms.slack)?))
        });
        let digits = on_it.map(|(last, evidence)| (last, evidence.iter().map(|point| point.1).sum::<f64>()));
        digits.max_by(|a, b| a.1.total_cmp(&b.1)).map(|hit| vec![hit])
    }
}
