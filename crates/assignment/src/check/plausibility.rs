//! Places an answer among those that other seeds give.

use std::collections::BTreeMap;

use serde_json::Value;

use super::compare::{Entry, compare};
use super::given::{Given, Written};
use crate::Ask;

pub(super) const DRAWS: u32 = 1000;

/// One exercise's answer under each of many seeds.
pub(super) struct Spread(pub Vec<Value>);

impl Spread {
    /// The percentile of the most extreme required number, if all of them lie within the central 99%.
    pub fn percentile(&self, asks: &[Ask], given: Option<&Given>) -> Option<f64> {
        let mut drawn: BTreeMap<Vec<String>, (Option<Written>, Vec<f64>)> = BTreeMap::new();
        let mut percentiles = Vec::new();
        for answer in &self.0 {
            for Entry { path, expected, given, .. } in
                compare(asks, answer, given).into_iter().filter(|entry| entry.is_required)
            {
                if let (Some(value), Some(text)) = (expected.as_f64(), given) {
                    drawn.entry(path).or_insert_with(|| (Written::parse(&text), Vec::new())).1.push(value);
                }
            }
        }
        // A number that most seeds do not have, such as a side of a ninth rectangle, has no usual range.
        for (written, values) in drawn.values().filter(|(_, values)| 2 * values.len() > self.0.len()) {
            let written = written.filter(|written| written.value.is_finite())?;
            let equal = values.iter().filter(|&&value| written.agrees_with(value)).count() as f64;
            let below =
                values.iter().filter(|&&value| value < written.value && !written.agrees_with(value)).count() as f64;
            percentiles.push(100.0 * (below + equal / 2.0) / values.len() as f64);
        }
        let most_extreme = percentiles.into_iter().max_by(|a, b| (a - 50.0).abs().total_cmp(&(b - 50.0).abs()));
        most_extreme.filter(|percentile| (0.5..=99.5).contains(percentile))
    }
}
