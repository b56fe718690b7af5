//! Counts what a file held, batch by batch, and reviews it for what a user must hear about.

use std::collections::{BTreeMap, HashMap};

use fitlab_core::preprocessing::{Frame, MAX_LEVELS, Seen, Survey};
use unicode_normalization::UnicodeNormalization;

use crate::number::{is_number, means_missing};
use crate::{Error, Place, Problem, Result, Selection, Table};

const PLACES_SHOWN: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// The complete rows.
    pub rows: usize,
    /// The rows left out for a missing value.
    pub dropped_rows: usize,
    /// The cells that the features of the complete rows take up in memory.
    pub cells: usize,
    /// What the features of the complete rows hold.
    pub survey: Option<Survey>,
    pub(crate) target: Option<Seen>,
    /// For each column with missing cells, their count and the first few places.
    missing: BTreeMap<String, (usize, Vec<Place>)>,
}

impl Tally {
    pub(crate) fn of_missing(table: &Table, frame: &Frame, complete: usize) -> Self {
        let mut tally = Self { rows: complete, dropped_rows: frame.rows() - complete, ..Self::default() };
        for column in frame.columns().iter().filter(|_| complete < frame.rows()) {
            let rows = column.missing_rows();
            if !rows.is_empty() {
                let places = rows.iter().take(PLACES_SHOWN).map(|&row| table.place(row)).collect();
                tally.missing.insert(column.name.clone(), (rows.len(), places));
            }
        }
        tally
    }

    /// Adds the next batch. Refuses too many levels at once, before they fill the memory.
    pub fn add(&mut self, next: Self) -> Result<()> {
        self.rows += next.rows;
        self.cells += next.cells;
        self.dropped_rows += next.dropped_rows;
        for (name, (count, places)) in next.missing {
            let (total, first_places) = self.missing.entry(name).or_default();
            *total += count;
            first_places.extend(places);
            first_places.truncate(PLACES_SHOWN);
        }
        match (&mut self.survey, next.survey) {
            (Some(survey), Some(more)) => survey.merge(more),
            (survey, more) => *survey = survey.take().or(more),
        }
        self.target = self.target.take().into_iter().chain(next.target).reduce(|mut seen, more| {
            seen.merge(more);
            seen
        });
        match self.levels().find(|(_, counts)| counts.len() > MAX_LEVELS) {
            Some((name, _)) => Err(fitlab_core::Error::TooManyLevels { column: name.into(), limit: MAX_LEVELS }.into()),
            None => Ok(()),
        }
    }

    fn levels(&self) -> impl Iterator<Item = (&str, &BTreeMap<String, usize>)> {
        self.survey.iter().flat_map(|survey| &survey.columns).filter_map(|(name, seen)| match seen {
            Seen::Levels(counts) => Some((name.as_str(), counts)),
            Seen::Range(..) => None,
        })
    }

    /// Fails on what only the whole file shows to be wrong, and otherwise returns notes on how it was read.
    pub fn review(&self, selection: &Selection) -> Result<Vec<String>> {
        if self.rows == 0 {
            let worst = self.missing.iter().max_by_key(|(_, (count, _))| count);
            return Err(worst
                .map_or(Problem::Empty, |(name, _)| Problem::NoCompleteRows { column: name.clone() })
                .into());
        }
        self.target.iter().try_for_each(|seen| seen.check_size(selection.target()))?;
        let left_out = |(name, kind): &(String, crate::Kind)| {
            format!("Left out column `{name}`, which holds {}.", kind.describe())
        };
        let mut notes: Vec<String> = selection.left_out.iter().map(left_out).collect();
        for (name, (count, places)) in &self.missing {
            let more = (*count > places.len()).then(|| "…".to_owned());
            let places = places.iter().map(Place::to_string).chain(more).collect::<Vec<_>>().join(", ");
            let (cells, rows) = if *count == 1 { ("cell", "that row is") } else { ("cells", "those rows are") };
            notes.push(format!("Column `{name}` has {count} missing {cells} ({places}); {rows} left out."));
        }
        for (name, counts) in self.levels() {
            if !selection.declared.iter().any(|declared| declared == name) {
                check_levels(counts).map_err(|problem| Error::from(problem).in_column(name))?;
            }
            for (level, count) in counts.iter().filter(|(level, _)| means_missing(level)) {
                notes.push(format!(
                    "In column `{name}`, `{level}` is read as an ordinary level ({count} of {} rows); if it marks a missing value, pass `--missing {name}={level}`.",
                    self.rows
                ));
            }
        }
        Ok(notes)
    }
}

/// Words that are probably not meant as separate levels.
fn check_levels(counts: &BTreeMap<String, usize>) -> Result<(), Problem> {
    let (numbers, words): (Vec<_>, Vec<_>) = counts.iter().partition(|(level, _)| is_number(level));
    let rows = |levels: &[(&String, &usize)]| levels.iter().map(|(_, count)| **count).sum::<usize>();
    if let Some((word, _)) = words.first().filter(|_| rows(&numbers) > rows(&words)) {
        return Err(Problem::MostlyNumbers { found: (*word).clone() });
    }
    let mut by_look = HashMap::new();
    for level in counts.keys() {
        if let Some(first) = by_look
            .insert(level.nfkc().collect::<String>().to_lowercase().trim_end_matches(['.', ',', ';']).to_owned(), level)
        {
            return Err(Problem::LookAlike { first: first.clone(), second: level.clone() });
        }
    }
    Ok(())
}
