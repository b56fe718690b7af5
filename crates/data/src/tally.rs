//! Counts what a file held, batch by batch, and reviews it for what a user must hear about.

use std::collections::BTreeMap;

use fitlab_core::preprocessing::{Column, MAX_LEVELS, Seen, Survey};

use crate::missing_codes::MissingCodes;
use crate::number::means_missing;
use crate::sums::Sums;
use crate::{Error, Labelled, Place, Places, Problem, Result, Selection, Table, levels};

/// How many there are of something, and where the first few stand.
#[derive(Clone, Debug, Default)]
pub struct Occurrences {
    pub count: usize,
    first: Vec<Place>,
}

impl Occurrences {
    const SHOWN: usize = 5;

    pub fn extend(&mut self, places: impl IntoIterator<Item = Place>) {
        for place in places {
            self.count += 1;
            self.first.extend((self.first.len() < Self::SHOWN).then_some(place));
        }
    }

    pub fn add(&mut self, more: Self) {
        self.count += more.count - more.first.len();
        self.extend(more.first);
    }
}

impl std::fmt::Display for Occurrences {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let more = (self.count > self.first.len()).then(|| "…".to_owned());
        f.write_str(&self.first.iter().map(Place::to_string).chain(more).collect::<Vec<_>>().join(", "))
    }
}

/// The lines that are no data, by what they are.
#[derive(Clone, Debug, Default)]
pub struct PassedOver(BTreeMap<&'static str, Occurrences>);

impl PassedOver {
    pub fn of(table: &Table) -> Self {
        let mut lines = Self::default();
        table.passed_over.iter().for_each(|&(line, what)| lines.push(Place::Line(line), what));
        lines
    }

    fn push(&mut self, place: Place, what: &'static str) {
        self.0.entry(what).or_default().extend([place]);
    }

    pub fn add(&mut self, next: Self) {
        next.0.into_iter().for_each(|(what, more)| self.0.entry(what).or_default().add(more));
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(what, places)| format!("Passed over {what}: {places}."))
    }
}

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
    target: Option<Seen>,
    missing: BTreeMap<String, Occurrences>,
    codes: MissingCodes,
    passed_over: PassedOver,
    pub(crate) sums: Sums,
}

impl Tally {
    /// The complete rows of `table`, and the count of what they hold and what was dropped.
    pub fn count(selection: &Selection, mut table: Table) -> ((Labelled, Places), Self) {
        selection.drop_summary_rows(&mut table);
        let mut tally = Self { passed_over: PassedOver::of(&table), ..Self::default() };
        if selection.looks_for_sums {
            tally.sums = Sums::of(&table);
        }
        for column in table.frame.columns() {
            let rows = column.missing_rows();
            if !rows.is_empty() {
                let places = rows.into_iter().map(|row| table.places.of(row));
                tally.missing.entry(column.name.clone()).or_default().extend(places);
            }
        }
        let all = table.frame.rows();
        let (rows, places) = selection.complete_rows(table);
        let target = Column::numbers(selection.target(), rows.y.to_vec());
        let features =
            || rows.features.columns().iter().filter(|column| selection.labels.as_ref() != Some(&column.name));
        let survey = Survey { columns: features().map(|column| (column.name.clone(), Seen::of(column))).collect() };
        let seen = Seen::of(&target);
        let surveyed = survey.columns.iter().map(|(_, seen)| seen).chain([&seen]);
        tally.codes = MissingCodes::of(features().chain([&target]).zip(surveyed), &places);
        tally.rows = rows.rows();
        tally.dropped_rows = all - rows.rows();
        tally.cells = rows.features.stored_cells();
        tally.survey = Some(survey);
        tally.target = Some(seen);
        ((rows, places), tally)
    }

    /// Adds the next batch. Refuses too many levels at once, before they fill the memory.
    pub fn add(&mut self, next: Self) -> Result<()> {
        self.rows += next.rows;
        self.cells += next.cells;
        self.dropped_rows += next.dropped_rows;
        next.missing.into_iter().for_each(|(name, more)| self.missing.entry(name).or_default().add(more));
        self.codes.add(next.codes);
        self.passed_over.add(next.passed_over);
        self.sums.add(next.sums);
        merge(&mut self.survey, next.survey, Survey::merge);
        merge(&mut self.target, next.target, Seen::merge);
        match self.levels().find(|(_, counts)| counts.len() > MAX_LEVELS) {
            Some((name, _)) => Err(fitlab_core::Error::TooManyLevels { column: name.into(), limit: MAX_LEVELS }.into()),
            None => Ok(()),
        }
    }

    pub fn has_missing(&self, name: &str) -> bool {
        self.missing.contains_key(name)
    }

    fn levels(&self) -> impl Iterator<Item = (&str, &BTreeMap<String, usize>)> {
        self.survey.iter().flat_map(|survey| &survey.columns).filter_map(|(name, seen)| match seen {
            Seen::Levels(counts) => Some((name.as_str(), counts)),
            Seen::Range(..) => None,
        })
    }

    /// Fails on what only the whole file shows to be wrong.
    pub(crate) fn review(&self, selection: &Selection) -> Result<()> {
        self.check_missing(selection)?;
        self.target.iter().try_for_each(|seen| seen.check_size(selection.target()))?;
        self.codes.check(self.rows, &selection.declared)?;
        for (name, counts) in self.levels().filter(|(name, _)| !selection.declared.iter().any(|known| known == name)) {
            levels::check(counts).map_err(|problem| Error::from(problem).in_column(name))?;
        }
        Ok(())
    }

    /// Features that the user never asked for must not cost most of the rows.
    fn check_missing(&self, selection: &Selection) -> Result<()> {
        let worst = |with_target: bool| {
            let columns = self.missing.iter().filter(move |(name, _)| with_target || *name != selection.target());
            columns.max_by_key(|(_, cells)| cells.count)
        };
        if self.rows == 0 {
            let problem = worst(true).map(|(name, _)| Problem::NoCompleteRows { column: name.clone() });
            return Err(problem.unwrap_or(Problem::Empty).into());
        }
        let lost = self.dropped_rows - self.missing.get(selection.target()).map_or(0, |cells| cells.count);
        match worst(false).filter(|_| lost > self.rows && !selection.features_are_named) {
            Some((name, cells)) => {
                let problem = Problem::MostlyMissing { missing: cells.count, kept: self.rows, lost };
                Err(Error::from(problem).in_column(name))
            }
            None => Ok(()),
        }
    }

    /// How the file was read.
    pub fn notes(&self, selection: &Selection) -> Vec<String> {
        let mut passed_over = self.passed_over.clone();
        for &place in &selection.summary_rows {
            passed_over.push(place, "the sum or the mean of other rows");
        }
        let mut notes: Vec<String> = passed_over.notes().chain(selection.notes.iter().cloned()).collect();
        for (name, cells) in &self.missing {
            let (noun, rows) = if cells.count == 1 { ("cell", "that row is") } else { ("cells", "those rows are") };
            let fate = if selection.keeps_gaps.contains(name) {
                "each is filled in".into()
            } else {
                format!("{rows} left out")
            };
            notes.push(format!("Column `{name}` has {} missing {noun} ({cells}); {fate}.", cells.count));
        }
        for (name, counts) in self.levels() {
            for (level, count) in counts.iter().filter(|(level, _)| means_missing(level)) {
                notes.push(format!(
                    "In column `{name}`, `{level}` is read as an ordinary level ({count} of {} rows); \
                     if it marks a missing value, pass `--missing {name}={level}`.",
                    self.rows
                ));
            }
        }
        notes
    }
}

fn merge<T>(total: &mut Option<T>, next: Option<T>, merge: fn(&mut T, T)) {
    match (total, next) {
        (Some(total), Some(more)) => merge(total, more),
        (total, more) => *total = total.take().or(more),
    }
}
