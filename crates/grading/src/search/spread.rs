//! Places an answer among those that other random draws give.

use std::collections::BTreeMap;

use recipe::{Edits, Field};

use super::{Case, Hypothesis};
use crate::given::Written;

pub(crate) const DRAWS: u32 = 200;

/// The percentile of the item's most extreme number, if all lie within the central 99%.
///
/// Every other draw also makes one of the sheet's free choices, as the student may have.
pub(crate) fn percentile(case: &Case, item: usize, draws: u32, redraws_split: bool) -> Option<f64> {
    let base = case.edits(Hypothesis::default())?;
    let free: Vec<_> = case.departures.iter().filter(|it| case.rules.is_free(it) && it.field != Field::Split).collect();
    let mut drawn: BTreeMap<String, (Option<Written>, Vec<f64>)> = BTreeMap::new();
    for seed in 0..draws {
        let departures =
            free.get(seed as usize / 2 % free.len()).filter(|_| seed % 2 == 1).map(|&&free| free).into_iter().collect();
        let edits = Edits {
            departures,
            skips_own_draws: false,
            split_seed: redraws_split.then_some(seed),
            draw_seed: Some(seed),
            ..base.clone()
        };
        for entry in case.under(&edits, 0, item, true).and_then(|trial| trial.found.entries).unwrap_or_default() {
            if let (Some(value), Some(text)) = (entry.expected.as_f64().filter(|_| entry.is_asked), entry.given) {
                drawn.entry(entry.key).or_insert_with(|| (Written::parse(&text), Vec::new())).1.push(value);
            }
        }
    }
    let mut percentiles = Vec::new();
    // A number that most seeds do not have, such as a side of a ninth rectangle, has no usual range.
    for (written, values) in drawn.values().filter(|(_, values)| 2 * values.len() > draws as usize) {
        let written = written.filter(|written| written.value.is_finite())?;
        let share = |&value: &f64| if written.agrees_with(value) { 0.5 } else { f64::from(value < written.value) };
        percentiles.push(100.0 * values.iter().map(share).sum::<f64>() / values.len() as f64);
    }
    let most_extreme = percentiles.into_iter().max_by(|a, b| (a - 50.0).abs().total_cmp(&(b - 50.0).abs()));
    most_extreme.filter(|percentile| (0.5..=99.5).contains(percentile))
}
