//! What an encoder must know of the rows before it can encode any: ranges and levels.

use std::collections::BTreeMap;

use super::{Column, Frame, Values};

/// What one column holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    /// The smallest and the largest number.
    Range(f64, f64),
    /// Each word, and the number of its rows.
    Levels(BTreeMap<String, usize>),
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
        Self { columns: frame.columns().iter().map(|column| (column.name.clone(), survey(column))).collect() }
    }

    /// Adds the survey of more rows of the same columns.
    pub fn merge(&mut self, other: Self) {
        for ((_, seen), (_, more)) in self.columns.iter_mut().zip(other.columns) {
            match (seen, more) {
                (Seen::Range(low, high), Seen::Range(from, to)) => (*low, *high) = (low.min(from), high.max(to)),
                (Seen::Levels(counts), Seen::Levels(more)) => {
                    more.into_iter().for_each(|(level, count)| *counts.entry(level).or_default() += count);
                }
                _ => panic!("surveys of the same columns"),
            }
        }
    }
}

fn survey(column: &Column) -> Seen {
    match &column.values {
        Values::Numbers(values) => {
            let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
            for &value in values {
                (low, high) = (if value < low { value } else { low }, if value > high { value } else { high });
            }
            Seen::Range(low, high)
        }
        Values::Words { levels, codes } => {
            let mut counts = vec![0; levels.len()];
            codes.iter().flatten().for_each(|&code| counts[code as usize] += 1);
            Seen::Levels(levels.iter().cloned().zip(counts).filter(|&(_, count)| count > 0).collect())
        }
    }
}
