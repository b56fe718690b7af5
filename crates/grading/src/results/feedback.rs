//! The results in words: a page for each student, and a summary for the grader.

use report::{Block, Detail, Document, Section, Table, digits, listed};
use serde_json::Value;

use super::review::Mark;
use super::{Graded, Results, Status, Verdict};
use crate::compare::{Agreement, Entry};

const ENTRIES_SHOWN: usize = 40;

pub(super) fn points(score: f64, most: f64) -> String {
    format!("{} / {}", digits(score, 4), digits(most, 4))
}

fn expected(entry: &Entry) -> String {
    match &entry.expected {
        Value::Number(number) if number.is_f64() => digits(number.as_f64().unwrap_or(f64::NAN), 8),
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::Object(entries) => listed(entries.keys()),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

impl Verdict {
    fn summary(&self) -> String {
        self.status.name().to_owned() + &self.cause.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default()
    }

    /// Its feedback, and the values with those that are off first. What was expected is shown only with `reveal`.
    pub(super) fn section(&self, reveal: bool) -> Section {
        let mut entries: Vec<&Entry> = self.values.iter().collect();
        entries.sort_by_key(|entry| entry.result == Agreement::Agrees);
        let row = |entry: &Entry| {
            let result = ["agrees", "differs", "too few digits", "missing"][entry.result as usize];
            [entry.key.clone(), entry.given.clone().unwrap_or_default(), result.into(), expected(entry)]
        };
        let caption = if entries.len() > ENTRIES_SHOWN {
            format!("{ENTRIES_SHOWN} of {} values.", entries.len())
        } else {
            "The values.".into()
        };
        let header = &["Value", "Given", "Result", "Expected"][..3 + usize::from(reveal)];
        let table = Table::new(caption, header).rows(entries.into_iter().take(ENTRIES_SHOWN).map(row));
        let is_blank = self.status == Status::Missing && self.values.iter().all(|entry| entry.given.is_none());
        let places = (!self.places.is_empty()).then(|| format!("Found in {}.", listed(&self.places)));
        Section::new(format!(
            "{} {}: {}, {}",
            self.id,
            self.title,
            self.summary(),
            if self.is_undecided() { "to be reviewed".into() } else { points(self.points(), self.max_score) }
        ))
        .alerts(self.feedback.iter().cloned().chain(places).chain(self.mark.as_ref().and_then(Mark::remark)))
        .alerts((is_blank && self.feedback.is_empty()).then(|| "No answer was given.".to_owned()))
        .with((!is_blank && !table.rows.is_empty()).then_some(Block::Table(table)))
    }
}

impl Graded {
    pub(super) fn left_to_grader(&self) -> String {
        let named =
            self.by_hand.iter().filter(|exercise| exercise.marked().is_none()).map(|exercise| match exercise.points {
                Some(points) => format!("{} ({points} points)", exercise.id),
                None => exercise.id.clone(),
            });
        let exercises =
            Some(listed(named)).filter(|names| !names.is_empty()).map(|names| format!(", including {names}"));
        format!("Left to the grader: all explanations and plots{}.", exercises.unwrap_or_default())
    }

    pub(super) fn unreadable(&self) -> Option<String> {
        self.error.as_ref().map(|error| format!("The submission could not be checked: {error}"))
    }

    /// Each exercise, and last the total.
    fn sections(&self, reveal: bool) -> Vec<Section> {
        let remarks = self.unreadable().into_iter().chain(self.remarks.iter().cloned()).chain([self.left_to_grader()]);
        let so_far = if self.is_undecided() { " so far" } else { "" };
        let total = Section::new(format!("Score{so_far}: {}", points(self.score(), self.max_score()))).alerts(remarks);
        let by_hand = self.by_hand.iter().filter_map(|exercise| {
            let marked =
                exercise.marked().map(|(score, out_of)| format!(": {}", points(score, out_of))).unwrap_or_default();
            Some(
                Section::new(format!("{} {}{marked}", exercise.id, exercise.title))
                    .alerts(exercise.mark.as_ref()?.remark()),
            )
        });
        let verdicts = self.verdicts.iter().filter(|verdict| self.error.is_none() || verdict.mark.is_some());
        verdicts.map(|verdict| verdict.section(reveal)).chain(by_hand).chain([total]).collect()
    }

    pub(super) fn page(&self, title: &str, reveal: bool) -> String {
        let mut sections = self.sections(reveal);
        sections.rotate_right(1);
        report::markdown(&Document {
            title: format!("Feedback for {}", self.name),
            subtitle: title.into(),
            sections,
            ..Document::default()
        })
    }
}

impl Results {
    /// For the terminal: one student in full, or a row for each of many.
    pub fn summary(&self, students: &[Graded], reveal: bool) -> String {
        if let [only] = students {
            return report::terminal(&only.sections(reveal), Detail::Answers);
        }
        let ids = self.graded_ids(students);
        let row = |student: &Graded| {
            let cell = |id: &&String| match student.error {
                Some(_) => "unreadable".into(),
                None => {
                    student.verdicts.iter().find(|verdict| verdict.id == **id).map(Verdict::summary).unwrap_or_default()
                }
            };
            [
                student.name.clone(),
                points(student.score(), student.max_score()) + if student.is_undecided() { " ?" } else { "" },
            ]
            .into_iter()
            .chain(ids.iter().map(cell))
            .collect::<Vec<_>>()
        };
        let header = ["Submission", "Score"].into_iter().chain(ids.iter().map(|id| id.as_str()));
        let table = Table::new(
            format!("{} submissions. A score with ? waits for a mark in review.csv.", students.len()),
            header,
        )
        .rows(students.iter().map(row));
        let unread = students
            .iter()
            .filter_map(|student| Some(format!("{} could not be checked: {}", student.name, student.error.as_ref()?)));
        let copied = students.iter().filter_map(|student| {
            Some(format!("{} has the numbers of the variant of {}.", student.name, student.copied_variant.as_ref()?))
        });
        let notes = unread.chain(copied).chain(students.first().map(Graded::left_to_grader));
        report::terminal(&[Section::new("Results").table(table).alerts(notes)], Detail::Answers)
    }
}
