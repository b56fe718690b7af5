//! Interactions with columns of words: one sparse column for each combination of levels.

use std::collections::HashMap;

use super::Encoding;
use crate::preprocessing::{Column, Values};

/// For each row, the combination that it has, if that has a column, and the product of its numbers.
/// The first factor's levels change fastest, as in R. `None` if a column is absent or of the wrong kind.
pub(super) fn entries(
    factors: &[Encoding],
    columns: &HashMap<&str, &Column>,
    rows: usize,
) -> Option<Vec<(Option<usize>, f64)>> {
    let mut entries = vec![(Some(0), 1.0); rows];
    let mut stride = 1;
    for factor in factors {
        let column = columns.get(factor.name())?;
        if let (Encoding::Categorical { levels: encoded, .. }, Values::Words { levels, codes }) =
            (factor, &column.values)
        {
            let places = places(encoded, levels);
            for ((combination, _), code) in entries.iter_mut().zip(codes) {
                *combination = combination
                    .zip(code.and_then(|code| places[code as usize]))
                    .map(|(sum, place)| sum + stride * place);
            }
        } else {
            entries.iter_mut().zip(column.to_numbers()?.iter()).for_each(|((_, product), value)| *product *= value);
        }
        stride *= factor.width();
    }
    Some(entries)
}

/// For each of `levels`, its place among the `encoded` ones.
pub(super) fn places(encoded: &[String], levels: &[String]) -> Vec<Option<usize>> {
    let place_of: HashMap<&String, usize> = encoded.iter().zip(0..).collect();
    levels.iter().map(|level| place_of.get(level).copied()).collect()
}

/// The name of the `k`-th combination.
pub(super) fn term(factors: &[Encoding], mut k: usize) -> String {
    let part = |factor: &Encoding| {
        let own = k % factor.width();
        k /= factor.width();
        factor.term(own)
    };
    factors.iter().map(part).collect::<Vec<_>>().join(":")
}
