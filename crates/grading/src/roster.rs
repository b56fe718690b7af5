//! The students of a course, from its system's own export or from a plain list, and that file with their grades.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use report::{code, count, listed};

use crate::hand_in::{Account, System};
use crate::spreadsheet::{Spreadsheet, number};
use crate::{Graded, Results};

/// The columns by which a plain list knows a student, the surest first.
const IDS: [&str; 12] = [
    "id",
    "student id",
    "student_id",
    "sis user id",
    "sis login id",
    "username",
    "login",
    "id number",
    "email",
    "email address",
    "name",
    "student",
];
const NAMES: [&str; 3] = ["full name", "name", "student"];

pub struct Roster {
    sheet: Spreadsheet,
    system: Option<System>,
    pub students: Vec<Student>,
}

pub struct Student {
    /// In the course system, or else on the list.
    pub id: String,
    pub name: String,
    row: usize,
    /// All that a hand-in of theirs may be called.
    aliases: Vec<String>,
}

/// Only its letters and digits, since file names lose the rest.
fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Roster {
    pub fn read(path: &Path) -> Result<Self> {
        let mut sheet = Spreadsheet::read(path)?;
        sheet.start_at(&[&IDS[..], &["identifier"]].concat());
        let is_canvas = sheet.column(&["section"]).is_some() && sheet.column(&["student", "lastname"]) == Some(0);
        // Moodle's header is in the course's language, and so is the "Participant" before each id.
        let first_cells =
            || sheet.rows.iter().skip(1).map(|(_, cells)| cells[0].trim_end_matches(|c: char| c.is_ascii_digit()));
        let has_participants = first_cells().all(|word| !word.is_empty() && Some(word) == first_cells().next());
        let is_moodle = has_participants && (sheet.column(&["identifier"]) == Some(0) || sheet.header().len() > 6);
        let system = is_canvas.then_some(System::Canvas).or(is_moodle.then_some(System::Moodle));
        if system.is_none() && sheet.column(&IDS).is_none() {
            ensure!(
                sheet.header().len() == 1,
                "{}: line 1: expected a column of ids, named `id`, `username` or `email`",
                sheet.name
            );
            sheet.rows.insert(0, (0, vec!["id".into()]));
        }
        let id = if is_moodle { 0 } else { sheet.column(&IDS).unwrap_or(0) };
        let name = sheet.column(&NAMES).unwrap_or(if is_moodle { 1 } else { id });
        let known_by: Vec<usize> = IDS.iter().filter_map(|known| sheet.column(&[known])).chain([name]).collect();

        let mut students: Vec<Student> = Vec::new();
        for (row, (line, cells)) in sheet.rows.iter().enumerate().skip(1) {
            let id = cells[id].trim().trim_start_matches(|c: char| is_moodle && !c.is_ascii_digit());
            // pandas writes 101 as 101.0 once its column has a gap.
            let id = id.strip_suffix(".0").unwrap_or(id).to_owned();
            // Canvas has rows for its points and for whether grades are posted.
            if id.is_empty() && is_canvas {
                continue;
            }
            ensure!(!plain(&id).is_empty(), "{}: line {line}: this student has no id", sheet.name);
            ensure!(
                students.iter().all(|other| plain(&other.id) != plain(&id)),
                "{}: line {line}: the id {id:?} is there twice",
                sheet.name
            );
            let spellings = known_by
                .iter()
                .flat_map(|&column| [&*cells[column], cells[column].split('@').next().unwrap_or_default()]);
            let aliases = spellings.chain([&*id]).map(plain).filter(|alias| !alias.is_empty()).collect();
            students.push(Student { id, name: cells[name].trim().into(), row, aliases });
        }
        ensure!(!students.is_empty(), "{}: there is no student in it", sheet.name);
        Ok(Self { sheet, system, students })
    }

    /// Whose hand-in this is, unless that is in doubt.
    pub(crate) fn find(&self, name: &str, account: Option<&Account>) -> Option<&Student> {
        if let Some(account) = account.filter(|account| Some(account.system) == self.system) {
            return self.students.iter().find(|student| student.id == account.id);
        }
        let only = |name: &str| {
            let name = plain(name);
            let by_id = self.students.iter().find(|student| plain(&student.id) == name);
            let mut called = self.students.iter().filter(|student| student.aliases.contains(&name));
            by_id.or(called.next().filter(|_| called.next().is_none()))
        };
        account.and_then(|account| only(&account.name).or_else(|| only(&account.id))).or_else(|| only(name))
    }

    /// Where grades go: in the column `named`, or else in the only one that can be meant.
    pub fn gradebook(&self, named: Option<&str>) -> Result<Gradebook<'_>> {
        let header = self.sheet.header();
        let is_assignment = |cell: &str| {
            cell.trim().rsplit_once(" (").and_then(|(_, id)| id.strip_suffix(')')?.parse::<u64>().ok()).is_some()
        };
        let is_open = |&column: &usize| match self.system {
            Some(System::Canvas) => is_assignment(&header[column]),
            // The maximum follows the grade.
            Some(System::Moodle) => {
                column + 1 < header.len()
                    && self.students.iter().all(|student| number(&self.sheet.rows[student.row].1[column + 1]).is_some())
            }
            None => named.is_some(),
        };
        let open: Vec<usize> = (0..header.len()).filter(is_open).collect();
        let title = |column: usize| header[column].rsplit_once(" (").map_or(&*header[column], |(title, _)| title);
        let meant: Vec<usize> = match named
            .or((self.system == Some(System::Moodle) && self.sheet.column(&["grade"]).is_some()).then_some("grade"))
        {
            Some(name) => open
                .iter()
                .copied()
                .filter(|&column| {
                    [&*header[column], title(column)].iter().any(|it| it.trim().eq_ignore_ascii_case(name.trim()))
                })
                .collect(),
            None => open.clone(),
        };
        let column = match meant[..] {
            [column] => column,
            [] if self.system.is_none() => header.len(),
            _ if open.is_empty() => bail!("{}: it has no column for grades in points", self.sheet.name),
            _ => bail!(
                "{}: say with --column which is to be filled: {}",
                self.sheet.name,
                listed(open.iter().map(|&column| code(&header[column])))
            ),
        };
        Ok(Gradebook { roster: self, column, title: named.unwrap_or("score").into() })
    }
}

pub struct Gradebook<'a> {
    roster: &'a Roster,
    column: usize,
    /// Of the column, if it is new.
    title: String,
}

impl Gradebook<'_> {
    /// The roster with the grades in it, and what the grader must know before importing that.
    pub fn filled(&self, results: &Results) -> Result<(Vec<u8>, Vec<String>)> {
        let Roster { sheet, students, .. } = self.roster;
        let mut sheet = sheet.clone();
        sheet.rows.iter_mut().for_each(|(_, cells)| cells.resize(cells.len().max(self.column + 1), String::new()));
        if sheet.rows[0].1[self.column].is_empty() {
            sheet.rows[0].1[self.column] = self.title.clone();
        }
        let owners: Vec<Option<usize>> =
            results.students.iter().map(|it| Some(self.roster.find(&it.name, it.account.as_ref())?.row)).collect();
        let mut blank = Vec::new();
        let mut absent = Vec::new();
        for student in students {
            let own: Vec<&Graded> = results
                .students
                .iter()
                .zip(&owners)
                .filter(|(_, row)| **row == Some(student.row))
                .map(|(graded, _)| graded)
                .collect();
            let grade = match own[..] {
                [] => {
                    absent.push(&*student.name);
                    continue;
                }
                [graded] if !graded.is_undecided() && graded.max_score() > 0.0 => self.grade(student, graded)?,
                _ => String::new(),
            };
            blank.extend(grade.is_empty().then_some(&*student.name));
            let cell = &mut sheet.rows[student.row].1[self.column];
            // Canvas's mark for a student who is excused.
            if !cell.eq_ignore_ascii_case("EX") {
                *cell = grade;
            }
        }
        let strangers = results
            .students
            .iter()
            .zip(&owners)
            .filter(|(_, row)| row.is_none())
            .map(|(graded, _)| &*graded.name)
            .collect();
        let is_unmarked =
            |graded: &&Graded| graded.by_hand.iter().any(|it| it.points.is_some() && it.marked().is_none());
        let unmarked = results.students.iter().filter(is_unmarked).map(|graded| &*graded.name).collect();
        let groups = [
            (unmarked, "graded without the exercises that have no mark in review.csv yet"),
            (blank, "left blank, as undecided or handed in under two names"),
            (absent, "with no hand-in, left as they were"),
            (strangers, "not on the roster"),
        ];
        let note = |(names, what): (Vec<&str>, &str)| {
            let shown = names
                .iter()
                .copied()
                .take(10)
                .chain((names.len() > 10).then_some("others"))
                .collect::<Vec<_>>()
                .join("; ");
            (!names.is_empty()).then(|| format!("{} {what}: {shown}", count(names.len(), "student")))
        };
        Ok((sheet.to_bytes()?, groups.into_iter().filter_map(note).collect()))
    }

    /// Scaled to the system's maximum, and with its decimal mark.
    fn grade(&self, student: &Student, graded: &Graded) -> Result<String> {
        let Roster { sheet, system, .. } = self.roster;
        let maximum = match system {
            Some(System::Canvas) => sheet
                .rows
                .iter()
                .find(|(_, cells)| cells[0].contains("Points Possible"))
                .map(|(_, cells)| &cells[self.column]),
            Some(System::Moodle) => Some(&sheet.rows[student.row].1[self.column + 1]),
            None => return Ok(graded.score().to_string()),
        };
        let most = maximum.and_then(|cell| number(cell)).filter(|&most| most > 0.0);
        let most = most.with_context(|| {
            format!("{}: the column {} has no maximum of points", sheet.name, code(&sheet.header()[self.column]))
        })?;
        let grade = format!("{:.2}", most * graded.score() / graded.max_score());
        Ok(if maximum.is_some_and(|cell| cell.contains(',')) { grade.replace('.', ",") } else { grade })
    }
}
