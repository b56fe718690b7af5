//! Grades all hand-ins, each against the problem that its student was given.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use crate::given::Written;
use crate::grader::Grader;
use crate::hand_in::{self, HandIn};
use crate::{Class, Graded, Results, Roster, Rubric, Status, each_in_turn};

pub(crate) const OTHER_VARIANT: &str = "other_variant";

pub struct Course<'a> {
    pub class: &'a Class<'a>,
    pub rubric: &'a Rubric,
    /// Where each student has a problem of their own: who they are, and the class of one that each id stands for.
    pub variants: Option<(&'a Roster, &'a Variants<'a>)>,
}

pub type Variants<'a> = dyn Fn(&str) -> Result<Class<'a>> + Sync + 'a;

impl Course<'_> {
    /// Every student under `paths`, except what is `ours`. `done` hears how many there are, once for each.
    pub fn grade_all(
        &self,
        paths: &[PathBuf],
        ours: &[PathBuf],
        earlier: &Results,
        done: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Graded>> {
        // One student of an earlier run keeps the name and the files that the class gave it.
        // What could not be read then may be a whole class now, as when a download was cut off.
        let is_known =
            |path: &PathBuf| earlier.student_at(path).is_some_and(|it| it.error.is_none() || !path.is_file());
        let (known, new): (Vec<PathBuf>, Vec<PathBuf>) = paths.iter().cloned().partition(is_known);
        let mut hand_ins = if new.is_empty() { Vec::new() } else { hand_in::find(&new, ours)? };
        for student in known.iter().filter_map(|path| earlier.student_at(path)) {
            let is_new = hand_ins.iter().all(|hand_in| hand_in.name != student.name);
            hand_ins.extend(is_new.then(|| HandIn::again(student.name.clone(), &student.paths)));
        }
        let mut graded = self.grade(&hand_ins, done)?;
        let named: Vec<PathBuf> = graded.iter().flat_map(|student| student.neighbours.clone()).collect();
        graded.retain(|student| student.error.is_none() || !student.paths.iter().all(|path| named.contains(path)));
        Ok(graded)
    }

    /// The one student whose file or folder this is, even if it is not there.
    pub fn grade_one(&self, path: &Path) -> Result<Vec<Graded>> {
        self.grade(&[HandIn::at(hand_in::stem(path), path)], &|_| {})
    }

    fn grade(&self, hand_ins: &[HandIn], done: &(dyn Fn(usize) + Sync)) -> Result<Vec<Graded>> {
        let common = Grader::new(self.class, self.rubric)?;
        let grade = |hand_in: &HandIn| {
            let graded = match self.variants {
                None => common.grade(hand_in),
                Some((roster, class_of)) => match roster.find(&hand_in.name, hand_in.account.as_ref()) {
                    Some(student) => {
                        let graded = Grader::new(&class_of(&student.id)?, self.rubric)?.grade(hand_in);
                        Graded { variant: Some(student.id.clone()), ..graded }
                    }
                    None => common
                        .unread(hand_in, "its name is no student's on the roster, so its variant is unknown".into()),
                },
            };
            done(hand_ins.len());
            Ok(graded)
        };
        let mut graded = each_in_turn(hand_ins, grade).into_iter().collect::<Result<Vec<_>>>()?;
        if let Some((roster, class_of)) = self.variants.filter(|_| graded.iter().any(is_unexplained)) {
            self.trace_copies(roster, class_of, &mut graded)?;
        }
        Ok(graded)
    }

    /// Says whose variant gives the numbers that a student's own does not.
    fn trace_copies(&self, roster: &Roster, class_of: &Variants, graded: &mut [Graded]) -> Result<()> {
        let of_variant = |id: &String| {
            let outlines = Grader::new(&class_of(id)?, self.rubric)?
                .outlines
                .into_iter()
                .map(|outline| (outline.id, outline.numbers))
                .collect::<Vec<_>>();
            // What its owner handed in has their free choices too.
            let own = graded
                .iter()
                .filter(|student| student.variant.as_ref() == Some(id))
                .flat_map(|student| &student.verdicts);
            let own = own
                .filter(|verdict| verdict.is_explained())
                .map(|verdict| (verdict.id.clone(), verdict.given_numbers()));
            Ok((id.clone(), outlines.into_iter().chain(own).collect::<Vec<_>>()))
        };
        let variants = each_in_turn(&roster.students, |student| of_variant(&student.id))
            .into_iter()
            .collect::<Result<Vec<_>>>()?;
        graded.par_iter_mut().filter(|student| is_unexplained(student)).for_each(|student| {
            student.numbers.sort_by(|a, b| a.value.total_cmp(&b.value));
            let open =
                |id: &String| student.verdicts.iter().any(|verdict| verdict.id == *id && !verdict.is_explained());
            let matched = |exercises: &'_ [(String, Vec<f64>)]| -> Vec<(String, f64)> {
                let digits = exercises
                    .iter()
                    .filter(|(id, _)| open(id))
                    .map(|(id, numbers)| (id.clone(), agreement(&student.numbers, numbers)));
                digits.filter(|(_, digits)| *digits > 0.0).collect()
            };
            let others = variants.iter().filter(|(id, _)| student.variant.as_ref() != Some(id));
            let total = |matched: &[(String, f64)]| matched.iter().map(|exercise| exercise.1).sum::<f64>();
            let best = others
                .map(|(id, exercises)| (id, matched(exercises)))
                .max_by(|a, b| total(&a.1).total_cmp(&total(&b.1)));
            let needed = 2.0 + ((variants.len() * student.numbers.len().div_ceil(20)) as f64).log10();
            let Some((owner, matched)) = best.filter(|best| total(&best.1) >= needed) else { return };
            student.copied_variant = Some(owner.clone());
            for verdict in
                student.verdicts.iter_mut().filter(|verdict| matched.iter().any(|exercise| exercise.0 == verdict.id))
            {
                verdict.status = Status::Wrong;
                verdict.cause = Some(OTHER_VARIANT.into());
                verdict.causes = vec![OTHER_VARIANT.into()];
                verdict.feedback = vec![
                    "These are the numbers of another student's variant. Use the data that you were given.".into(),
                ];
            }
        });
        Ok(())
    }
}

fn is_unexplained(student: &Graded) -> bool {
    student.error.is_none() && student.verdicts.iter().any(|verdict| verdict.max_score > 0.0 && !verdict.is_explained())
}

/// The digits by which the sorted `given` numbers agree with `expected` beyond a guess, if most of those are there.
fn agreement(given: &[Written], expected: &[f64]) -> f64 {
    let digits = |&value: &f64| {
        let at = given.partition_point(|written| written.value < value);
        let written =
            given[at.saturating_sub(1)..given.len().min(at + 1)].iter().find(|written| written.agrees_with(value))?;
        Some(if value.fract() == 0.0 { 0.0 } else { written.worth(value, 0.0) })
    };
    let found: Vec<f64> = expected.iter().filter_map(digits).collect();
    if 2 * found.len() > expected.len() { found.iter().sum() } else { 0.0 }
}
