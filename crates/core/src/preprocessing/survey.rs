//! What an encoder must know of the rows before it can encode any: ranges and levels.

use std::collections::BTreeMap;

use super::{Column, Frame, Values};
use crate::{Error, Result};

/// What one column holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    /// The smallest and the largest number.
    Range(f64, f64),
    /// Each word, and the number of its rows.
    Levels(BTreeMap<String, usize>),
}

impl Seen {
    /// Surveys the cells of `column` that are not missing.
    pub fn of(column: &Column) -> Self {
        match &column.values {
            Values::Numbers(values) => Self::range(values),
            Values::Sparse { rows, entries } => {
                let values = entries.iter().map(|&(_, value)| value).chain((entries.len() < *rows).then_some(0.0));
                Self::range(&Vec::from_iter(values))
            }
            Values::Words { levels, codes } => {
                let mut counts = vec![0; levels.len()];
                codes.iter().flatten().for_each(|&code| counts[code as usize] += 1);
                Self::Levels(levels.iter().cloned().zip(counts).filter(|&(_, count)| count > 0).collect())
            }
        }
    }

    fn range(values: &[f64]) -> Self {
        // Eight at a time, so that no comparison waits for the one before it.
        let mut lows = [f64::INFINITY; 8];
        let mut highs = [f64::NEG_INFINITY; 8];
        let (eights, rest) = values.as_chunks::<8>();
        let mut see = |some: &[f64]| {
            for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(some) {
                *low = if value < *low { value } else { *low };
                *high = if value > *high { value } else { *high };
            }
        };
        eights.iter().for_each(|eight| see(eight));
        see(rest);
        Self::Range(lows.into_iter().fold(f64::INFINITY, f64::min), highs.into_iter().fold(f64::NEG_INFINITY, f64::max))
    }

    /// Adds what more rows of the same column hold.
    pub fn merge(&mut self, more: Self) {
        match (self, more) {
            (Self::Range(low, high), Self::Range(from, to)) => (*low, *high) = (low.min(from), high.max(to)),
            (Self::Levels(counts), Self::Levels(more)) => {
                more.into_iter().for_each(|(level, count)| *counts.entry(level).or_default() += count)
            }
            _ => panic!("surveys of the same column"),
        }
    }

    /// Refuses numbers whose squares would overflow or vanish.
    pub fn check_size(&self, name: &str) -> Result<()> {
        let size = if let Self::Range(low, high) = *self { high.max(-low).max(0.0) } else { 0.0 };
        if size == 0.0 || (1e-140..=1e140).contains(&size) {
            Ok(())
        } else {
            Err(Error::ColumnOutOfRange { column: name.into(), size })
        }
    }
}

/// What each column holds. Like a summary, it can be built batch by batch.
#[derive(Clone, Debug, PartialEq)]
pub struct Survey {
    /// Each column's name and content.
    pub columns: Vec<(String, Seen)>,
}

impl Survey {
    /// Surveys the cells of `frame` that are not missing.
    pub fn of(frame: &Frame) -> Self {
        Self { columns: frame.columns().iter().map(|column| (column.name.clone(), Seen::of(column))).collect() }
    }

    /// Adds the survey of more rows of the same columns.
    pub fn merge(&mut self, other: Self) {
        for ((_, seen), (_, more)) in self.columns.iter_mut().zip(other.columns) {
            seen.merge(more);
        }
    }
}
