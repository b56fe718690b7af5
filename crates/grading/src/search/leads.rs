//! One number for each value of a computed answer, and how far those lie from the student's.

use super::Source;
use crate::answer::Role;
use crate::given::{Given, NEAR, Written};
use crate::printed::Printout;
use crate::{Key, Node};

#[derive(Clone)]
pub(crate) struct Leads {
    values: Vec<f64>,
    /// The [`distance`] by which they must at least move before the answer can fit.
    pub miss: f64,
}

impl Leads {
    /// `None` if a lead is not finite, or there is nothing to set them beside.
    pub fn of(answer: &Node, source: &Source, printout: &Printout, is_claimed: bool) -> Option<Self> {
        let is_by_lambda = answer.fields().iter().any(|(key, _)| key.is_by_lambda);
        let is_led = |(key, node): &&(&Key, Node)| match node {
            _ if key.role == Role::Shown || key.allows_fewer || key.is_by_lambda != is_by_lambda => false,
            _ if key.is_claim && is_claimed => false,
            // Such a curve costs as much again as its run.
            Node::Curve(_) => key.is_required(),
            Node::Count(_) => false,
            _ => true,
        };
        let mut values = Vec::new();
        let mut misses = Vec::new();
        for (key, node) in answer.fields().iter().filter(is_led) {
            let given = match source {
                Source::Printed => None,
                Source::Stated(given) => match given.as_ref()?.get(key.name) {
                    None => continue,
                    given => given.map(Given::all_numbers),
                },
            };
            // The largest, since it has the most digits, and is the same in any order.
            let numbers = node.numbers().into_iter();
            let lead = numbers.max_by(|a, b| a.abs().total_cmp(&b.abs())).filter(|lead| lead.is_finite())?;
            let given = given.unwrap_or_else(|| printout.around(lead, NEAR));
            misses.push(given.iter().map(|&written| miss(written, lead)).fold(FARTHEST, f64::min));
            values.push(lead);
        }
        // Every stated value must agree, but one printed value makes a find.
        let miss = misses.into_iter().reduce(if matches!(source, Source::Printed) { f64::min } else { f64::max })?;
        Some(Self { values, miss })
    }

    /// The largest [`distance`] between a lead of each.
    pub fn distance_to(&self, other: &Self) -> f64 {
        let distances = self.values.iter().zip(&other.values).map(|(&a, &b)| distance(a, b));
        distances.fold(if self.values.len() == other.values.len() { 0.0 } else { FARTHEST }, f64::max)
    }
}

/// No [`distance`] is larger.
pub(super) const FARTHEST: f64 = 2.0;

/// |a − b| / max(|a|, |b|).
fn distance(a: f64, b: f64) -> f64 {
    if a == b { 0.0 } else { (a - b).abs() / a.abs().max(b.abs()) }
}

/// The distance from `value` to the nearest number that rounds to `written`.
fn miss(written: Written, value: f64) -> f64 {
    let reach = written.reach(value);
    if written.value.is_nan() {
        FARTHEST
    } else {
        distance(value, value.max(written.value - reach).min(written.value + reach))
    }
}
