//! The results in words: a page for each student, and an overview for the grader.

use report::{Block, Detail, Document, Section, Table, digits, listed};
use serde_json::Value;

use super::compare::{Agreement, Entry};
use super::grading::{Graded, Status, Verdict};

const ENTRIES_SHOWN: usize = 40;

fn points(score: f64, most: f64) -> String {
    format!("{} / {}", digits(score, 6), digits(most, 6))
}

fn status(verdict: &Verdict) -> String {
    verdict.status.name().to_owned() + &verdict.cause().map(|cause| format!(" ({cause})")).unwrap_or_default()
}

fn expected(entry: &Entry) -> String {
    match &entry.expected {
        Value::Number(number) if number.is_f64() => digits(number.as_f64().unwrap_or(f64::NAN), 8),
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::Object(entries) => listed(entries.keys()),
        other => crate::settings::plain(other),
    }
}

/// One exercise: its feedback, and the values with those that are off first.
pub(super) fn section(verdict: &Verdict) -> Section {
    let mut entries: Vec<&Entry> = verdict.entries.iter().collect();
    entries.sort_by_key(|entry| entry.agreement == Agreement::Agrees);
    let row = |entry: &Entry| {
        let result = ["agrees", "differs", "too few digits", "missing"][entry.agreement as usize];
        [entry.path.join("/"), expected(entry), entry.given.clone().unwrap_or_default(), result.into()]
    };
    let caption = if entries.len() > ENTRIES_SHOWN {
        format!("{ENTRIES_SHOWN} of {} values.", entries.len())
    } else {
        "The values.".into()
    };
    let table = Table::new(caption, ["Value", "Expected", "Given", "Result"])
        .rows(entries.into_iter().take(ENTRIES_SHOWN).map(row));
    let (exercise, score) = (verdict.exercise, points(verdict.score(), verdict.max_score));
    Section::new(format!("{} {}: {}, {score}", exercise.id, exercise.title, status(verdict)))
        .alerts(verdict.feedback.iter().cloned())
        .alerts(
            table
                .rows
                .is_empty()
                .then(|| "No answer was given.".to_owned())
                .filter(|_| verdict.status == Status::Missing),
        )
        .with(Some(table).filter(|table| !table.rows.is_empty()).map(Block::Table))
}

pub(super) fn left_to_grader(graded: &Graded) -> String {
    let named = graded.left_to_grader.iter().map(|(exercise, points)| match points {
        Some(points) => format!("{} ({points} points)", exercise.id),
        None => exercise.id.into(),
    });
    let exercises = Some(listed(named)).filter(|names| !names.is_empty()).map(|names| format!(", including {names}"));
    format!("Left to the grader: all explanations and plots{}.", exercises.unwrap_or_default())
}

fn sections(graded: &Graded) -> Vec<Section> {
    let unreadable = graded.error.iter().map(|error| format!("The submission could not be checked: {error}"));
    let summary = Section::new(format!("Score: {}", points(graded.score(), graded.max_score())));
    let summary = summary.alerts(unreadable.chain(graded.remarks.iter().cloned()).chain([left_to_grader(graded)]));
    graded.verdicts.iter().filter(|_| graded.error.is_none()).map(section).chain([summary]).collect()
}

pub(super) fn page(title: &str, graded: &Graded) -> String {
    let mut sections = sections(graded);
    sections.rotate_right(1);
    report::markdown(&Document {
        title: format!("Feedback for {}", graded.name),
        subtitle: title.into(),
        sections,
        ..Document::default()
    })
}

/// One submission in full, or a row for each of many.
pub(super) fn overview(results: &[Graded]) -> String {
    if let [only] = results {
        return report::terminal(&sections(only), Detail::Answers);
    }
    let ids = super::gradebook::exercise_ids(results);
    let row = |graded: &Graded| {
        let cell = |id: &&str| match graded.error {
            Some(_) => "unreadable".into(),
            None => graded.verdicts.iter().find(|verdict| verdict.exercise.id == *id).map(status).unwrap_or_default(),
        };
        [graded.name.clone(), points(graded.score(), graded.max_score())]
            .into_iter()
            .chain(ids.iter().map(cell))
            .collect::<Vec<_>>()
    };
    let header = ["Submission", "Score"].into_iter().chain(ids.iter().copied());
    let table = Table::new(format!("{} submissions.", results.len()), header).rows(results.iter().map(row));
    let mut notes = Vec::new();
    for graded in results {
        notes.extend(graded.error.iter().map(|error| format!("{} could not be checked: {error}", graded.name)));
        let plausible =
            graded.verdicts.iter().filter_map(|v| Some(format!("{} (percentile {:.1})", v.exercise.id, v.percentile?)));
        let plausible = Some(listed(plausible)).filter(|list| !list.is_empty());
        notes.extend(plausible.map(|list| format!("To review, asking for the seed: {}, {list}.", graded.name)));
    }
    notes.extend(results.first().map(left_to_grader));
    report::terminal(&[Section::new("Results").table(table).alerts(notes)], Detail::Answers)
}
