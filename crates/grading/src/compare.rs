//! Sets a given answer beside a computed one, value by value.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::answer::Role;
use crate::given::{Given, NEAR, Written};
use crate::{Key, Node, curve};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Agreement {
    Agrees,
    Differs,
    /// It would agree, if it had three significant digits.
    TooFewDigits,
    Missing,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// Keys and list positions from the exercise's answer down to this value, joined by `/`.
    pub key: String,
    pub expected: Value,
    pub given: Option<String>,
    pub result: Agreement,
    /// Whether the sheet asks for it.
    #[serde(skip)]
    pub is_asked: bool,
}

/// How one part of a submission agrees with one computed answer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Match {
    pub differs: bool,
    pub is_coarse: bool,
    pub is_incomplete: bool,
    pub is_answered: bool,
    /// Whether something differs by more than a guess would.
    pub is_far: bool,
    /// Whether points are given that may be those of a curve like the computed one.
    pub has_near_curve: bool,
    /// Each number that agrees, and by how many more digits than a guess would.
    pub evidence: Vec<(f64, f64)>,
    pub has_fractions: bool,
    /// Only if they were asked for.
    pub entries: Option<Vec<Entry>>,
    /// Where in printed output it was found.
    pub places: Vec<String>,
    /// The positions of the printed numbers that it was found in.
    pub printed: Vec<usize>,
}

impl Match {
    pub fn fits(&self) -> bool {
        self.is_answered && !self.differs && !self.is_coarse
    }

    /// What it is worth that a count agrees. A round one is a limit or a share, which many recipes have in common.
    pub fn digits_of_count(count: usize) -> f64 {
        if count.is_multiple_of(100) { 0.0 } else { (2.0 * NEAR * count as f64).log10().max(0.0) }
    }

    fn absorb(&mut self, other: Self) {
        self.differs |= other.differs;
        self.is_coarse |= other.is_coarse;
        self.is_incomplete |= other.is_incomplete;
        self.is_answered |= other.is_answered;
        self.is_far |= other.is_far;
        self.has_near_curve |= other.has_near_curve;
        self.has_fractions |= other.has_fractions;
        self.evidence.extend(other.evidence);
        self.entries.iter_mut().zip(other.entries).for_each(|(entries, more)| entries.extend(more));
    }
}

/// How to compare.
#[derive(Clone, Copy, Default)]
pub(crate) struct Terms {
    /// A share of each number to allow beyond its rounding.
    pub slack: f64,
    /// Whether the computed weights are the given ones, so that their agreement shows nothing.
    pub is_claimed: bool,
    pub wants_entries: bool,
}

pub(crate) fn compare(path: &str, expected: &Node, given: Option<&Given>, terms: Terms) -> Match {
    const WHOLE: Key = Key::new("", "").ask();
    let mut comparer = Comparer::new(terms, path.into());
    comparer.value(&WHOLE, expected, given, 0.0);
    comparer.found
}

struct Comparer {
    terms: Terms,
    path: String,
    found: Match,
}

impl Comparer {
    fn new(terms: Terms, path: String) -> Self {
        Self { terms, path, found: Match { entries: terms.wants_entries.then(Vec::new), ..Match::default() } }
    }

    fn inside(&mut self, name: impl std::fmt::Display, compare: impl FnOnce(&mut Self)) {
        let length = self.path.len();
        if self.terms.wants_entries {
            self.path += &format!("{}{name}", if length > 0 { "/" } else { "" });
        }
        compare(self);
        self.path.truncate(length);
    }

    /// The comparison by itself, so that it can be kept or dropped.
    fn trial(&self, key: &Key, expected: &Node, given: Option<&Given>, scale: f64) -> Match {
        let mut apart = Self::new(self.terms, self.path.clone());
        apart.value(key, expected, given, scale);
        apart.found
    }

    fn note(&mut self, expected: &Node, given: Option<&Given>, result: Agreement) {
        self.found.is_answered |= given.is_some();
        self.found.differs |= result == Agreement::Differs;
        self.found.is_coarse |= result == Agreement::TooFewDigits;
        self.found.is_incomplete |= result == Agreement::Missing;
        if let Some(entries) = &mut self.found.entries {
            let expected = match expected {
                Node::List(items) if items.len() > 100 => format!("a list of {}", items.len()).into(),
                _ => serde_json::json!(expected),
            };
            entries.push(Entry {
                key: self.path.clone(),
                expected,
                given: given.map(Given::shown),
                result,
                is_asked: true,
            });
        }
    }

    /// `scale` is the size of the value's neighbours, beside which it may be a rounded zero.
    fn value(&mut self, key: &Key, expected: &Node, given: Option<&Given>, scale: f64) {
        let agrees = match (expected, given) {
            (Node::Fields(fields), None | Some(Given::Table(_))) => return self.fields(fields, given),
            (Node::OneOf(choices), _) => {
                let mut trials = choices.iter().map(|choice| self.trial(key, choice, given, scale));
                let first = trials.next().unwrap_or_default();
                let best = if first.fits() { first } else { trials.find(Match::fits).unwrap_or(first) };
                return self.found.absorb(best);
            }
            (_, None) => return self.note(expected, None, Agreement::Missing),
            (Node::List(items), Some(given)) => return self.list(key, expected, items, given),
            (Node::Curve(curve), Some(given)) if matches!(given.scalar(), Given::List(_) | Given::Table(_)) => {
                self.curve(&curve.values(), given.scalar())
            }
            (Node::Number(number), Some(given)) => return self.number(*number, given, scale),
            (Node::Curve(curve), Some(given)) => return self.number(curve.last(), given, scale),
            (Node::Count(count), Some(given)) => self.count(*count, given),
            (Node::Nothing, Some(given)) => is_nothing(given),
            (Node::Word(word), Some(given)) => {
                given.shown().eq_ignore_ascii_case(word) || (word == "unbounded" && is_endless(given))
            }
            (Node::Flag(flag), Some(given)) => given.to_json() == *flag,
            (Node::Fields(_), Some(_)) => false,
        };
        self.note(expected, given, if agrees { Agreement::Agrees } else { Agreement::Differs });
    }

    fn fields(&mut self, fields: &[(&Key, Node)], given: Option<&Given>) {
        let value_of = |key: &Key| given?.get(key.name);
        let mut eithers = fields.iter().filter(|(key, _)| key.role == Role::Either);
        let lacking = eithers.clone().next().filter(|_| eithers.all(|(key, _)| value_of(key).is_none()));
        for (key, expected) in fields.iter().filter(|(key, _)| key.role != Role::Shown) {
            let is_required = key.role == Role::Asked || lacking.is_some_and(|(first, _)| first.name == key.name);
            if is_required || value_of(key).is_some() {
                let before = self.found.evidence.len();
                let listed = self.found.entries.as_ref().map_or(0, Vec::len);
                self.inside(key.name, |this| this.value(key, expected, value_of(key), 0.0));
                for entry in self.found.entries.iter_mut().flatten().skip(listed) {
                    entry.is_asked &= key.is_required();
                }
                if key.is_claim && self.terms.is_claimed {
                    self.found.evidence.truncate(before);
                }
            }
        }
    }

    fn list(&mut self, key: &Key, whole: &Node, expected: &[Node], given: &Given) {
        let is_nested = matches!(expected.first(), Some(Node::List(_)));
        let items = match given {
            Given::List(rows) if is_nested && rows.iter().all(|row| matches!(row, Given::List(_))) => rows,
            _ if is_nested => std::slice::from_ref(given),
            Given::Text(_) if is_nothing(given) => &[],
            _ => given.vector(),
        };
        let is_long_enough = items.len() >= expected.len() || (key.allows_fewer && !items.is_empty());
        if !is_long_enough || (items.len() > expected.len() && !key.allows_more) || expected.is_empty() {
            self.found.is_far = true;
            let is_empty = expected.is_empty() && items.is_empty();
            return self.note(whole, Some(given), if is_empty { Agreement::Agrees } else { Agreement::Differs });
        }
        let size = |node: &Node| if let Node::Number(number) = node { number.abs() } else { 0.0 };
        let scale = expected.iter().map(size).filter(|size| size.is_finite()).fold(0.0, f64::max);
        let inner = Key::new("", "").ask();
        let mut order: Vec<&Node> = expected.iter().collect();
        for (i, item) in items.iter().enumerate().take(expected.len()) {
            // One entry with no partner decides the matter, which spares a long wrong list its search.
            if key.in_any_order && !self.found.differs {
                let quick = Self::new(Terms { wants_entries: false, ..self.terms }, String::new());
                let partner = (i..order.len()).find(|&k| quick.trial(&inner, order[k], Some(item), scale).fits());
                order.swap(i, partner.unwrap_or(i));
            }
            self.inside(i, |this| this.value(&inner, order[i], Some(item), scale));
            if self.found.differs && self.found.is_far && !self.terms.wants_entries {
                return;
            }
        }
    }

    fn count(&mut self, count: usize, given: &Given) -> bool {
        let value = given.written().map_or(f64::NAN, |written| written.value);
        self.found.is_far |= (value / count as f64 - 1.0).abs() > NEAR;
        self.found.evidence.extend((value == count as f64).then(|| (value, Match::digits_of_count(count))));
        value == count as f64
    }

    fn number(&mut self, expected: f64, given: &Given, scale: f64) {
        let written = given.written().unwrap_or(Written { value: f64::NAN, half_unit: 0.0 });
        let tolerance = written.tolerance(expected) + self.terms.slack * expected.abs();
        let distance = (written.value - expected).abs();
        let result = if !expected.is_finite() {
            let has_overflowed =
                expected.is_nan() && given.written().is_some_and(|it| it.value.is_nan() || it.value.abs() > 1e100);
            if has_overflowed || is_nothing(given) { Agreement::Agrees } else { Agreement::Differs }
        } else if expected.abs() <= 1e-13 * scale {
            if written.value.abs() <= 1e-9 * scale.max(1.0) { Agreement::Agrees } else { Agreement::Differs }
        } else if distance <= tolerance {
            self.found.has_fractions = true;
            self.found.evidence.push((written.value, written.worth(expected, self.terms.slack)));
            Agreement::Agrees
        } else if !written.is_rounded(expected) {
            self.found.is_far |= distance.is_nan() || distance > NEAR * expected.abs();
            Agreement::Differs
        } else if written.half_unit <= 5e-4 * scale {
            // A list printed to fixed decimals shows fewer digits of its small entries.
            Agreement::Agrees
        } else {
            Agreement::TooFewDigits
        };
        self.note(&Node::Number(expected), Some(given), result);
    }

    /// Whether the given points lie on `curve`, in order, and go beyond its start. They are a list of values,
    /// a list of pairs of an iteration and a value, or a table of the same.
    fn curve(&mut self, curve: &[f64], given: &Given) -> bool {
        let pair = |item: &Given| match item.numbers()?[..] {
            [value] => Some((None, value)),
            [i, value] => Some((Some(i.value as usize), value)),
            _ => None,
        };
        let entry = |(i, value): &(String, Given)| Some((Some(i.parse().ok()?), value.written()?));
        let points: Option<Vec<curve::Point>> = match given {
            Given::Table(entries) => entries.iter().map(entry).collect(),
            _ => given.vector().iter().map(pair).collect(),
        };
        let evidence = points.and_then(|points| curve::evidence(curve, &points, self.terms.slack));
        self.found.has_fractions = true;
        self.found.has_near_curve = true;
        evidence.map(|evidence| self.found.evidence.extend(evidence)).is_some()
    }
}

/// TOML has no null, so an unbounded side is written as an infinity.
fn is_nothing(given: &Given) -> bool {
    matches!(given, Given::Text(text) if ["null", "none"].contains(&text.to_lowercase().as_str())) || is_endless(given)
}

fn is_endless(given: &Given) -> bool {
    given.written().is_some_and(|written| written.value.is_infinite())
}
