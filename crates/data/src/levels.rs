//! Levels that are spelt differently and mean the same.

use std::collections::{BTreeMap, HashMap, HashSet};

use fitlab_core::preprocessing::Column;
use unicode_normalization::UnicodeNormalization;

use crate::Problem;
use crate::number::{is_number, truth};

/// What is left of a word without its letter case, letter form and final punctuation.
fn look(level: &str) -> String {
    level.nfkc().collect::<String>().to_lowercase().trim_end_matches(['.', ',', ';']).to_owned()
}

/// Its look, or its value: other programs write `True` as `true` or `1`, and `02139` as `2139`.
fn meaning(level: &str) -> String {
    truth(level).or_else(|| level.parse().ok()).map_or_else(|| look(level), |value: f64| value.to_string())
}

/// Spells the words of `column` as the `known` levels that they mean. Fails with a row whose word could mean two.
pub(crate) fn respell(column: &Column, known: &[String]) -> Result<Column, (usize, Problem)> {
    let exact: HashSet<&str> = known.iter().map(String::as_str).collect();
    if column.as_words().flatten().all(|word| exact.contains(word)) {
        return Ok(column.clone());
    }
    let mut by_meaning: HashMap<String, Vec<&str>> = HashMap::new();
    known.iter().for_each(|level| by_meaning.entry(meaning(level)).or_default().push(level));
    let mut cells = Vec::new();
    for (row, word) in column.as_words().enumerate() {
        let meant = word.filter(|word| !exact.contains(word)).and_then(|word| by_meaning.get(&meaning(word)));
        cells.push(match meant.map(Vec::as_slice) {
            Some(&[first, second, ..]) => {
                return Err((row, Problem::EitherLevel { first: first.into(), second: second.into() }));
            }
            Some(&[level]) => Some(level),
            _ => word,
        });
    }
    Ok(Column::words(&column.name, cells))
}

/// Refuses words that are probably not meant as separate levels.
pub(crate) fn check(counts: &BTreeMap<String, usize>) -> Result<(), Problem> {
    let numbers: usize = counts.iter().filter(|(level, _)| is_number(level)).map(|(_, count)| count).sum();
    let word = counts.keys().find(|level| !level.contains(|c: char| c.is_ascii_digit()));
    let has_levels_with_digits = counts.keys().any(|level| !is_number(level) && level.contains(char::is_numeric));
    let are_codes = counts.keys().any(|level| level.len() > 1 && level.starts_with('0') && !level.contains('.'));
    if let Some(word) = word.filter(|_| 2 * numbers > counts.values().sum() && !has_levels_with_digits && !are_codes) {
        return Err(Problem::MostlyNumbers { found: word.clone() });
    }
    let mut by_look = HashMap::new();
    for level in counts.keys() {
        if let Some(first) = by_look.insert(look(level), level) {
            return Err(Problem::LookAlike { first: first.clone(), second: level.clone() });
        }
    }
    Ok(())
}
