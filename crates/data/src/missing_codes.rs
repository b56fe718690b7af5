//! Finds numbers such as −999 that stand for "missing": all nines, and far outside the rest of their column.

use std::collections::BTreeMap;

use fitlab_core::preprocessing::{Column, Seen};

use crate::{Error, Place, Places, Problem, Result};

/// With fewer rows, the others say too little about what is usual.
const FEWEST_ROWS: usize = 8;
/// How many times their own range a code must lie away from the other values.
const FAR: f64 = 3.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct MissingCodes(BTreeMap<String, Extremes>);

#[derive(Clone, Debug)]
struct Extremes {
    /// The range without the codes.
    rest: Seen,
    /// Each different code, where it first stands.
    codes: Vec<(f64, Place)>,
}

/// Such as 99, −9999 or −99.9.
fn is_code(value: f64) -> bool {
    let nines = value.abs().to_string().replace('.', "");
    value.abs() >= 99.0 && value.abs() < 1e10 && nines.bytes().all(|digit| digit == b'9')
}

impl MissingCodes {
    pub fn of<'a>(columns: impl Iterator<Item = (&'a Column, &'a Seen)>, places: &Places) -> Self {
        let extremes = |(column, seen): (&Column, &Seen)| {
            let mut rest = seen.clone();
            let mut codes: Vec<(f64, Place)> = Vec::new();
            let values = column.as_numbers()?;
            while let Seen::Range(low, high) = rest
                && let Some(code) = [low, high].into_iter().find(|&end| is_code(end))
            {
                codes.push((code, places.of(values.iter().position(|&value| value == code)?)));
                let others = values.iter().filter(|&&value| codes.iter().all(|&(code, _)| code != value));
                rest = Seen::of(&Column::numbers("", others.copied().collect()));
            }
            Some((column.name.clone(), Extremes { rest, codes }))
        };
        Self(columns.filter_map(extremes).collect())
    }

    pub fn add(&mut self, next: Self) {
        for (name, Extremes { rest, mut codes }) in next.0 {
            let total = self.0.entry(name).or_insert_with(|| Extremes { rest: rest.clone(), codes: Vec::new() });
            total.rest.merge(rest);
            codes.retain(|new| total.codes.iter().all(|known| known.0 != new.0));
            total.codes.extend(codes);
        }
    }

    /// Only the user knows whether it is a code, and either guess would give a wrong fit in the other case.
    pub fn check(&self, rows: usize, declared: &[String]) -> Result<()> {
        for (name, extremes) in self.0.iter().filter(|(name, _)| rows >= FEWEST_ROWS && !declared.contains(name)) {
            let Seen::Range(low, high) = extremes.rest else { continue };
            let is_far = |code: f64| (low - code).max(code - high) > FAR * (high - low) || (code < 0.0 && low >= 0.0);
            if let Some(&(code, place)) = extremes.codes.iter().find(|&&(code, _)| low < high && is_far(code)) {
                return Err(Error::from(Problem::MissingCode { code, low, high }).at(place).in_column(name));
            }
        }
        Ok(())
    }
}
