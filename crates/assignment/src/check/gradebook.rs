//! The results for programs: `grades.csv`, JSON, and Gradescope's format.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use report::{Detail, spreadsheet_text};
use serde_json::{Map, Value, json};

use super::feedback;
use super::grading::{Graded, Status, Verdict};

/// Every exercise that some submission has a verdict on.
pub(super) fn exercise_ids(results: &[Graded]) -> Vec<&'static str> {
    let mut ids: Vec<&str> =
        results.iter().flat_map(|graded| &graded.verdicts).map(|verdict| verdict.exercise.id).collect();
    ids.sort_unstable();
    ids.dedup();
    ids
}

pub(super) fn write(folder: &Path, title: &str, results: &[Graded]) -> Result<()> {
    let (ids, mut table, mut taken) = (exercise_ids(results), csv::Writer::from_writer(Vec::new()), HashSet::new());
    table.write_record(["name"].iter().chain(&ids).chain(&["score", "max_score", "review", "error"]))?;
    for graded in results {
        let points = |id: &&str| {
            graded.verdicts.iter().find(|v| v.exercise.id == *id).map(|v| v.score().to_string()).unwrap_or_default()
        };
        let review: Vec<&str> =
            graded.verdicts.iter().filter(|v| v.status == Status::Plausible).map(|v| v.exercise.id).collect();
        let error = spreadsheet_text(graded.error.as_deref().unwrap_or_default());
        let totals = [graded.score().to_string(), graded.max_score().to_string(), review.join(" "), error];
        table.write_record([spreadsheet_text(&graded.name)].into_iter().chain(ids.iter().map(points)).chain(totals))?;

        let stem: String = graded
            .name
            .chars()
            .take(50)
            .map(|c| if c.is_alphanumeric() || "-_.".contains(c) { c } else { '_' })
            .collect();
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|i| format!("{stem}-{i}")));
        let free = names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
        data::output::write_atomically(
            &folder.join(format!("feedback/{free}.md")),
            feedback::page(title, graded).as_bytes(),
        )?;
    }
    Ok(data::output::write_atomically(&folder.join("grades.csv"), &table.into_inner()?[..])?)
}

pub(super) fn json(results: &[Graded]) -> Value {
    let verdict = |verdict: &Verdict| {
        let values =
            verdict.entries.iter().map(|e| json!({"key": e.path.join("/"), "expected": e.expected, "given": e.given}));
        let fields = json!({
            "status": verdict.status.name(), "cause": verdict.cause(), "causes": verdict.causes, "percentile": verdict.percentile,
            "score": verdict.score(), "max_score": verdict.max_score, "feedback": verdict.feedback, "values": values.collect::<Value>(),
        });
        (verdict.exercise.id.to_owned(), fields)
    };
    let submission = |graded: &Graded| {
        let mut fields = json!({"name": graded.name, "score": graded.score(), "max_score": graded.max_score()});
        match &graded.error {
            Some(error) => fields["error"] = json!(error),
            None => fields["verdicts"] = graded.verdicts.iter().map(verdict).collect::<Map<_, _>>().into(),
        }
        fields["remarks"] = json!(graded.remarks);
        fields["left_to_grader"] = graded.left_to_grader.iter().map(|(exercise, _)| exercise.id).collect();
        fields
    };
    json!({"submissions": results.iter().map(submission).collect::<Value>()})
}

/// `output_format` is plain text, so that nothing a student wrote is shown as HTML.
pub(super) fn gradescope(graded: &Graded) -> Value {
    let unreadable = graded.error.as_ref().map(|error| format!("The submission could not be checked: {error}"));
    let test = |verdict: &Verdict| {
        json!({
            "name": format!("{} {}", verdict.exercise.id, verdict.exercise.title),
            "number": verdict.exercise.id,
            "score": verdict.score(),
            "max_score": verdict.max_score,
            "status": if verdict.status == Status::Correct { "passed" } else { "failed" },
            "output": unreadable.clone().unwrap_or_else(|| report::terminal(&[feedback::section(verdict)], Detail::Answers)),
            "output_format": "text",
        })
    };
    let output: Vec<String> =
        unreadable.iter().chain(&graded.remarks).cloned().chain([feedback::left_to_grader(graded)]).collect();
    json!({"score": graded.score(), "output": output.join("\n"), "output_format": "text", "tests": graded.verdicts.iter().map(test).collect::<Value>()})
}
