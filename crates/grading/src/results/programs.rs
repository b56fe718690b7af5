//! The results for programs: `grades.csv`, JSON, and Gradescope's format.

use anyhow::Result;
use report::{Detail, spreadsheet_text};
use serde_json::{Map, Value, json};

use super::{Graded, Results, Status, Verdict};

impl Results {
    pub(super) fn grades(&self) -> Result<Vec<u8>> {
        let ids = self.graded_ids(&self.students);
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(
            ["name"]
                .into_iter()
                .chain(ids.iter().map(|id| id.as_str()))
                .chain(["score", "max_score", "review", "error"])
                .map(spreadsheet_text),
        )?;
        for student in &self.students {
            // What is undecided is blank, so that no one takes it for a zero.
            let points = |id: &&String| {
                let by_hand = student.by_hand.iter().find(|it| it.id == **id).and_then(|it| Some(it.marked()?.0));
                let verdict = student.verdicts.iter().find(|it| it.id == **id && !it.is_undecided());
                by_hand.or(verdict.map(Verdict::points)).map(|points| points.to_string()).unwrap_or_default()
            };
            let review: Vec<&str> = student.verdicts.iter().filter(|it| it.is_undecided()).map(|it| &*it.id).collect();
            let score = if review.is_empty() { student.score().to_string() } else { String::new() };
            let error = spreadsheet_text(student.error.as_deref().unwrap_or_default());
            let totals = [score, student.max_score().to_string(), spreadsheet_text(&review.join(" ")), error];
            table.write_record(
                [spreadsheet_text(&student.name)].into_iter().chain(ids.iter().map(points)).chain(totals),
            )?;
        }
        Ok(table.into_inner()?)
    }
}

impl Graded {
    /// For the grader's own programs, with the expected values.
    pub fn json(students: &[Self]) -> Value {
        let submission = |student: &Self| {
            let mut fields = json!({"name": student.name, "score": student.score(), "max_score": student.max_score()});
            match &student.error {
                Some(error) => fields["error"] = json!(error),
                None => {
                    fields["verdicts"] =
                        student.verdicts.iter().map(|it| (it.id.clone(), json!(it))).collect::<Map<_, _>>().into()
                }
            }
            fields["undecided"] = json!(student.is_undecided());
            fields["copied_variant"] = json!(student.copied_variant);
            fields["remarks"] = json!(student.remarks);
            fields["left_to_grader"] = student.by_hand.iter().map(|exercise| exercise.id.as_str()).collect();
            fields
        };
        json!({"submissions": students.iter().map(submission).collect::<Value>()})
    }

    /// Gradescope's `results.json`, which the student sees. It is plain text, so that nothing in it is taken for HTML.
    pub fn gradescope(&self, reveal: bool) -> Value {
        let test = |verdict: &Verdict| {
            let output =
                self.unreadable().unwrap_or_else(|| report::terminal(&[verdict.section(reveal)], Detail::Answers));
            let name = format!("{} {}", verdict.id, verdict.title);
            let mut test = json!({"name": name, "number": verdict.id, "output": output, "output_format": "text"});
            if !verdict.is_undecided() || verdict.status == Status::Wrong || self.error.is_some() {
                test["score"] = json!(verdict.points());
                test["max_score"] = json!(verdict.max_score);
                test["status"] = json!(if verdict.status == Status::Correct { "passed" } else { "failed" });
            }
            test
        };
        let output: Vec<String> =
            self.unreadable().into_iter().chain(self.remarks.iter().cloned()).chain([self.left_to_grader()]).collect();
        let tests: Value = self.verdicts.iter().map(test).collect();
        json!({"score": self.score(), "output": output.join("\n"), "output_format": "text", "tests": tests})
    }
}
