//! `review.csv`: what needs a person, and the marks that the person gave.

use std::collections::HashMap;

use anyhow::{Context, Result};
use data::output::Folder;
use report::{listed, spreadsheet_text};
use serde::Serialize;

use super::{Graded, Status, Verdict};
use crate::spreadsheet::{Spreadsheet, number};

pub(super) const FILE: &str = "review.csv";
const HEADER: [&str; 7] = ["student", "exercise", "why", "where", "out_of", "points", "comment"];
const STUDENT: usize = 0;
const EXERCISE: usize = 1;
const OUT_OF: usize = 4;
const POINTS: usize = 5;
const COMMENT: usize = 6;

#[derive(Clone, Serialize)]
pub(crate) struct Mark {
    pub points: Option<f64>,
    pub out_of: f64,
    comment: String,
}

impl Mark {
    pub fn remark(&self) -> Option<String> {
        (!self.comment.is_empty()).then(|| format!("The grader: {}", self.comment))
    }
}

/// The rows in which the grader has typed something, with our columns first and then any of theirs.
#[derive(Default)]
pub(super) struct Review(Spreadsheet);

/// What finds a row again after a spreadsheet has dropped the zeros of `007` or the `'` before a name.
fn key(student: &str, exercise: &str) -> (String, String) {
    let name = student.trim().trim_start_matches('\'');
    let name = if name.bytes().all(|byte| byte.is_ascii_digit()) { name.trim_start_matches('0') } else { name };
    (name.into(), exercise.trim_start_matches('\'').split_whitespace().next().unwrap_or_default().into())
}

impl Review {
    pub fn load(folder: &mut Folder) -> Result<Self> {
        let path = folder.path().join(FILE);
        let Ok(bytes) = std::fs::read(&path) else { return Ok(Self::default()) };
        let text = data::Input::spool(&path.display().to_string(), &bytes[..])?.read_to_string(64 << 20);
        let mut sheet = Spreadsheet::parse(&path, &text.with_context(|| format!("save {FILE} as CSV in UTF-8"))?)?;
        let Some(ours) = HEADER.iter().map(|name| sheet.column(&[name])).collect::<Option<Vec<usize>>>() else {
            anyhow::ensure!(
                !folder.once_wrote(FILE),
                "{}: line 1: it must keep the columns {}",
                sheet.name,
                listed(HEADER)
            );
            return Ok(Self::default());
        };
        for (_, cells) in &mut sheet.rows {
            let order = ours.iter().copied().chain((0..cells.len()).filter(|column| !ours.contains(column)));
            *cells = order.map(|column| cells[column].clone()).collect();
        }
        sheet.rows.retain(|(_, cells)| cells[POINTS..].iter().any(|cell| !cell.trim().is_empty()));
        folder.adopt(FILE);
        Ok(Self(sheet))
    }

    fn typed(&self) -> &[(u64, Vec<String>)] {
        self.0.rows.get(1..).unwrap_or_default()
    }

    pub fn apply(&self, students: &mut [Graded]) -> Result<()> {
        let rows: HashMap<_, _> =
            self.typed().iter().map(|row| (key(&row.1[STUDENT], &row.1[EXERCISE]), row)).collect();
        for Graded { name, verdicts, by_hand, .. } in students {
            let mark =
                |id: &str, out_of: Option<f64>| rows.get(&key(name, id)).map(|row| self.mark(row, out_of)).transpose();
            for exercise in by_hand.iter_mut() {
                exercise.mark = mark(&exercise.id, exercise.points)?;
            }
            for verdict in
                verdicts.iter_mut().filter(|verdict| by_hand.iter().all(|exercise| exercise.id != verdict.id))
            {
                verdict.mark = mark(&verdict.id, Some(verdict.max_score))?;
            }
        }
        Ok(())
    }

    /// Where neither the sheet nor the rubric says what an exercise is `out_of`, the row does.
    fn mark(&self, (line, cells): &(u64, Vec<String>), out_of: Option<f64>) -> Result<Mark> {
        let out_of = out_of.or(number(&cells[OUT_OF])).unwrap_or(1.0);
        let typed = Some(cells[POINTS].trim()).filter(|typed| !typed.is_empty());
        let points = typed.map(|typed| {
            let points = number(typed).filter(|points| (0.0..=out_of).contains(points));
            points.with_context(|| {
                format!(
                    "{}: line {line}, column `points`: expected a number from 0 to {out_of}, but found {typed:?}",
                    self.0.name
                )
            })
        });
        Ok(Mark { points: points.transpose()?, out_of, comment: cells[COMMENT].trim().into() })
    }

    /// The file with a row for all that needs a person, the undecided first. Nothing that was typed is dropped.
    pub fn updated(&self, students: &[Graded]) -> Result<Vec<u8>> {
        let mut wanted: Vec<[String; 5]> = Vec::new();
        let mut add = |student: &Graded, exercise: [&str; 2], why: &str, places: &[String], out_of: f64| {
            let places = listed(if places.is_empty() { &student.files } else { places }.iter().take(6));
            wanted.push([&student.name, &exercise.join(" "), why, &places, &out_of.to_string()].map(spreadsheet_text));
        };
        for student in students {
            for verdict in student.verdicts.iter().filter(|verdict| verdict.needs_review || verdict.mark.is_some()) {
                add(student, [&verdict.id, &verdict.title], &why(student, verdict), &verdict.places, verdict.max_score);
            }
        }
        for student in students {
            for exercise in &student.by_hand {
                let out_of = exercise.points.or(exercise.mark.as_ref().map(|mark| mark.out_of)).unwrap_or(1.0);
                add(student, [&exercise.id, &exercise.title], "a plot or an explanation", &[], out_of);
            }
        }
        let mut typed: Vec<Option<&Vec<String>>> = self.typed().iter().map(|row| Some(&row.1)).collect();
        let at: HashMap<_, _> =
            self.typed().iter().enumerate().map(|(i, row)| (key(&row.1[STUDENT], &row.1[EXERCISE]), i)).collect();
        let header = if self.0.rows.is_empty() { HEADER.map(String::from).into() } else { self.0.header().to_vec() };
        let mut rows = vec![header.clone()];
        for ours in wanted {
            let theirs = at.get(&key(&ours[STUDENT], &ours[EXERCISE])).and_then(|&i| typed[i].take());
            rows.push(
                [&ours[..], &theirs.map_or(vec![String::new(); header.len() - POINTS], |row| row[POINTS..].to_vec())]
                    .concat(),
            );
        }
        let left_over = |row: &Vec<String>| {
            [&row[..2], &["not counted: no such student or exercise, or a second mark".into()], &row[3..]].concat()
        };
        rows.extend(typed.into_iter().flatten().map(left_over));
        let separator = if self.0.rows.is_empty() { b',' } else { self.0.separator };
        let sheet = Spreadsheet { rows: (1..).zip(rows).collect(), separator, ..Spreadsheet::default() };
        // With the mark in front, Excel reads it as UTF-8 and saves it so.
        Ok(["\u{feff}".into(), sheet.to_bytes()?].concat())
    }
}

fn why(student: &Graded, verdict: &Verdict) -> String {
    let so_far = if verdict.score > 0.0 { format!("; the rest earns {}", verdict.score) } else { String::new() };
    match (&student.error, verdict.status) {
        _ if !verdict.needs_review => {
            format!("your mark replaces the check's: {}, {}", verdict.status.name(), verdict.score)
        }
        (Some(error), _) => format!("unreadable: {error}"),
        (_, Status::Missing) => format!("not found in the printed output{so_far}"),
        _ => format!("{}: {}{so_far}", verdict.status.name(), verdict.feedback.join(" ")),
    }
}
