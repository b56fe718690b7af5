//! Finds the rows that sum up or average other rows, by their numbers.

use crate::{Place, Table};

/// How many rows at the end of a file are looked at without a label.
const LAST_ROWS: usize = 3;
/// The digits that must agree, over all columns, for chance to be no explanation.
const DIGITS_NEEDED: f64 = 3.0;
const DIGITS_NEEDED_WITH_LABEL: f64 = 1.0;
/// An ordinary row lies near the mean far more often than near the sum.
const WORTH_OF_A_MEAN: f64 = 0.6;

/// The cells of one column that are not missing, over some rows.
#[derive(Clone, Copy, Debug, Default)]
struct Total {
    sum: f64,
    count: f64,
}

impl Total {
    fn of(values: &[f64]) -> Self {
        // Eight running sums, so that no addition waits for the one before it.
        let mut sums = [0.0; 8];
        let mut counts = [0.0; 8];
        let (eights, rest) = values.as_chunks::<8>();
        let mut add = |some: &[f64]| {
            for ((sum, count), &value) in sums.iter_mut().zip(&mut counts).zip(some) {
                *sum += if value.is_nan() { 0.0 } else { value };
                *count += if value.is_nan() { 0.0 } else { 1.0 };
            }
        };
        eights.iter().for_each(|eight| add(eight));
        add(rest);
        Self { sum: sums.iter().sum(), count: counts.iter().sum() }
    }

    fn plus(self, other: Self, sign: f64) -> Self {
        Self { sum: self.sum + sign * other.sum, count: self.count + sign * other.count }
    }
}

/// A row that may be a summary.
#[derive(Clone, Debug)]
struct Candidate {
    place: Place,
    has_label: bool,
    is_first: bool,
    values: Vec<f64>,
    /// For each column, over all rows before this one.
    above: Vec<Total>,
}

/// Running totals of the numeric columns, batch by batch.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sums {
    totals: Vec<Total>,
    candidates: Vec<Candidate>,
}

impl Sums {
    pub fn of(table: &Table) -> Self {
        let columns: Vec<&[f64]> = table.frame.columns().iter().filter_map(|column| column.as_numbers()).collect();
        let rows = table.frame.rows();
        let first = (table.index == 0 && rows > 0).then_some(0);
        let mut candidates: Vec<usize> = first.into_iter().chain(rows.saturating_sub(LAST_ROWS)..rows).collect();
        candidates.extend(&table.labelled);
        candidates.sort_unstable();
        candidates.dedup();

        let mut sums = Self { totals: vec![Total::default(); columns.len()], candidates: Vec::new() };
        let mut summed = 0;
        for row in candidates.into_iter().chain([rows]) {
            let more: Vec<Total> = columns.iter().map(|column| Total::of(&column[summed..row])).collect();
            sums.totals = combined(&sums.totals, &more, 1.0);
            summed = row;
            sums.candidates.extend((row < rows).then(|| Candidate {
                place: table.places.of(row),
                has_label: table.labelled.binary_search(&row).is_ok(),
                is_first: first == Some(row),
                values: columns.iter().map(|column| column[row]).collect(),
                above: sums.totals.clone(),
            }));
        }
        sums
    }

    pub fn add(&mut self, next: Self) {
        self.totals.resize(next.totals.len(), Total::default());
        for candidate in next.candidates {
            self.candidates.push(Candidate { above: combined(&candidate.above, &self.totals, 1.0), ..candidate });
        }
        self.totals = combined(&self.totals, &next.totals, 1.0);
        let last = self.candidates.split_off(self.candidates.len().saturating_sub(LAST_ROWS));
        self.candidates.retain(|candidate| candidate.has_label || candidate.is_first);
        self.candidates.extend(last);
    }

    /// The rows that sum up all rows above, those since the last such row, or, on top, all below.
    pub fn summary_rows(&self) -> Vec<Place> {
        let mut found = Vec::new();
        let mut of_summaries = vec![Total::default(); self.totals.len()];
        let mut before_group = of_summaries.clone();
        for candidate in &self.candidates {
            let own: Vec<Total> = candidate.values.iter().map(|&value| Total::of(&[value])).collect();
            let scopes = [
                combined(&candidate.above, &of_summaries, -1.0),
                combined(&candidate.above, &before_group, -1.0),
                combined(if candidate.is_first { &self.totals } else { &own }, &own, -1.0),
            ];
            if scopes.iter().any(|scope| candidate.summarizes(scope)) {
                found.push(candidate.place);
                of_summaries = combined(&of_summaries, &own, 1.0);
                before_group = combined(&candidate.above, &own, 1.0);
            }
        }
        found
    }
}

fn combined(totals: &[Total], others: &[Total], sign: f64) -> Vec<Total> {
    totals.iter().zip(others).map(|(total, &other)| total.plus(other, sign)).collect()
}

impl Candidate {
    fn summarizes(&self, scope: &[Total]) -> bool {
        let filled = self.values.iter().zip(scope).filter(|(value, _)| !value.is_nan());
        let digits: Option<Vec<f64>> = filled.map(|(&value, total)| self.agreeing_digits(value, total)).collect();
        let (columns, needed) = if self.has_label { (1, DIGITS_NEEDED_WITH_LABEL) } else { (2, DIGITS_NEEDED) };
        digits.is_some_and(|digits| {
            digits.iter().filter(|&&digits| digits > 0.0).count() >= columns && digits.iter().sum::<f64>() >= needed
        })
    }

    /// `None` if `value` is neither the sum nor the mean, as far as its decimals go.
    fn agreeing_digits(&self, value: f64, total: &Total) -> Option<f64> {
        let decimals = value.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let unit = 10f64.powi(-(decimals as i32)).max(1e-9 * value.abs());
        let digits = (value.abs() / unit).log10().max(0.0);
        let is = |expected: f64, slack: f64| (value - expected).abs() <= slack * unit;
        let mean = total.sum / total.count;
        if total.count < if self.has_label { 1.0 } else { 3.0 } {
            None
        } else if is(total.sum, 0.5) {
            Some(digits)
        } else if is(mean, 1e-12) && decimals <= 1 && !self.has_label {
            // So is every cell of a constant column, and the centre point of a designed experiment.
            Some(0.0)
        } else {
            is(mean, 0.5).then_some(WORTH_OF_A_MEAN * digits.min(decimals as f64 + 1.0))
        }
    }
}
