//! Grades hand-ins under what the grader has decided for everyone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;
use recipe::{Bench, Departure, Edits, Engine, Lab, Table};

use crate::answer::Role;
use crate::given::Given;
use crate::hand_in::{self, HandIn};
use crate::results::{ByHand, Verdict};
use crate::search::{Case, Item, Source};
use crate::submission::{self, Chooser, Variant};
use crate::verdict::{self, group_of};
use crate::{Assignment, Free, Graded, Inspection, Key, Question, Results, Rubric, Settings, Status, Step};

pub struct Class<'a> {
    pub assignment: &'a dyn Assignment,
    pub tables: Arc<[Table]>,
    pub settings: Settings,
    /// The settings given on the command line, which no submission can change.
    pub fixed: Vec<String>,
    /// The exercises to check.
    pub ids: Vec<String>,
}

impl Class<'_> {
    pub(crate) fn free_settings(&self) -> impl Iterator<Item = &Free> {
        let is_fixed =
            |key: &str| self.fixed.iter().any(|fixed| fixed == key || (fixed == "seed" && key == "train_rows"));
        self.assignment.rules().settings.iter().filter(move |free| !is_fixed(free.key))
    }

    pub(crate) fn questions(&self) -> Result<Vec<Question>> {
        self.assignment.questions(&self.settings, &self.tables, &|path| Ok(data::Input::open(path)?))
    }
}

/// An exercise under the grader's settings.
pub(crate) struct Outline {
    /// Its place among all questions.
    pub question: usize,
    pub id: String,
    pub title: String,
    pub points: Option<f64>,
    /// The keys of its parts.
    pub keys: Vec<&'static Key>,
    /// Whether some of them must be given.
    pub is_scored: bool,
    pub groups: Vec<Group>,
}

pub(crate) struct Group {
    pub key: Option<Step>,
    pub parts: usize,
    /// How far the best of its runs trains.
    pub gain: Option<f64>,
}

impl Outline {
    fn new(question: usize, asked: &Question, bench: &Bench) -> Result<Self> {
        let mut keys = Vec::new();
        let mut groups = Vec::new();
        for parts in asked.parts.chunk_by(|a, b| group_of(&a.path) == group_of(&b.path)) {
            let edits = Edits::default();
            let lab = Lab::new(bench, &edits);
            for part in parts.iter().filter(|part| part.is_checked) {
                keys = (part.answer)(&lab)?.fields().iter().map(|(key, _)| *key).collect();
            }
            groups.push(Group { key: group_of(&parts[0].path).cloned(), parts: parts.len(), gain: lab.gain() });
        }
        let is_scored = keys.iter().any(|key| key.is_required());
        Ok(Self {
            question,
            id: asked.id.clone(),
            title: asked.title.clone(),
            points: asked.points,
            keys,
            is_scored,
            groups,
        })
    }

    fn is_checked(&self) -> bool {
        self.keys.iter().any(|key| key.role != Role::Shown)
    }
}

pub struct Grader<'a> {
    class: &'a Class<'a>,
    rubric: Rubric,
    bench: Bench,
    departures: Vec<&'static Departure>,
    outlines: Vec<Outline>,
}

impl<'a> Grader<'a> {
    /// Fails on a fault in the grader's own settings, which is no student's.
    pub fn new(class: &'a Class<'a>, rubric: Rubric) -> Result<Self> {
        let bench = Bench::new(class.tables.clone(), Engine::Checking);
        let questions = class.questions()?;
        let wanted = questions.iter().enumerate().filter(|(_, question)| class.ids.contains(&question.id));
        let outlines = wanted.map(|(i, question)| Outline::new(i, question, &bench)).collect::<Result<Vec<_>>>()?;
        let rules = class.assignment.rules();
        let is_checkable = |outline: &Outline| outline.is_checked() || rules.handed_in_as_files == Some(&outline.id);
        ensure!(
            outlines.iter().any(is_checkable),
            "these exercises have no numbers to check; they are left to the grader"
        );
        Ok(Self { class, rubric, bench, departures: rules.departures(), outlines })
    }

    /// Every student under `paths`, except what is `ours`. `done` hears how many of how many are graded.
    pub fn grade_all(
        &self,
        paths: &[PathBuf],
        ours: &[PathBuf],
        earlier: &Results,
        done: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Graded>> {
        let mut hand_ins = Vec::new();
        let mut classes = Vec::new();
        for path in paths {
            // One student of an earlier run keeps the name and the files that the class gave it.
            match earlier.student_at(path) {
                Some(student) => hand_ins.push(HandIn {
                    paths: student.paths.clone(),
                    ..HandIn::at(student.name.clone(), &student.paths[0])
                }),
                None => classes.push(path.clone()),
            }
        }
        if !classes.is_empty() {
            hand_ins.extend(hand_in::find(&classes, ours)?);
        }
        let grade = |hand_in: &HandIn| {
            let graded = self.grade(hand_in);
            done(hand_ins.len());
            graded
        };
        let mut graded: Vec<Graded> = hand_ins.par_iter().with_max_len(1).map(grade).collect();
        let named: Vec<PathBuf> = graded.iter().flat_map(|student| student.neighbours.clone()).collect();
        graded.retain(|student| student.error.is_none() || !student.paths.iter().all(|path| named.contains(path)));
        Ok(graded)
    }

    /// The one student whose file or folder this is, even if it is not there.
    pub fn grade_one(&self, path: &Path) -> Graded {
        self.grade(&HandIn::at(hand_in::stem(path), path))
    }

    fn grade(&self, hand_in: &HandIn) -> Graded {
        let paths = hand_in.paths.iter().map(|path| data::output::resolved(path)).collect();
        let mut graded = Graded { name: hand_in.name.clone(), paths, ..Graded::default() };
        if let Err(error) = self.judge(hand_in, &mut graded) {
            let missing = |outline: &Outline| Verdict {
                needs_review: true,
                ..Verdict::new(outline, Status::Missing, self.rubric.points(outline).unwrap_or(1.0))
            };
            graded.verdicts = self.outlines.iter().filter(|outline| outline.is_scored).map(missing).collect();
            graded.error = Some(format!("{error:#}"));
        }
        let is_left = |outline: &&Outline| {
            !graded.verdicts.iter().any(|it| it.id == outline.id && (outline.is_scored || it.max_score > 0.0))
        };
        let by_hand = |outline: &Outline| ByHand {
            id: outline.id.clone(),
            title: outline.title.clone(),
            points: self.rubric.points(outline),
        };
        graded.by_hand = self.outlines.iter().filter(is_left).map(by_hand).collect();
        graded
    }

    fn judge(&self, hand_in: &HandIn, graded: &mut Graded) -> Result<()> {
        let loaded = hand_in.load()?;
        let files = &loaded.files;
        graded.files = files.iter().map(|file| file.path.clone()).collect();
        let chooser =
            Chooser { class: self.class, tables: &self.class.tables, hand_in, files, neighbours: Default::default() };
        let inspected = self.inspect(files)?;
        let answers = submission::answer_file(files, self.class.assignment.name());
        match answers {
            Ok(Some((_, given))) => self.judge_answers(&chooser, &given, graded),
            _ if inspected.is_some() => {}
            Err(error) => return Err(error),
            Ok(None) if !loaded.problems.is_empty() => bail!("{}", loaded.problems.join("; ")),
            Ok(None) if files.is_empty() => bail!("there is no file in it"),
            Ok(None) => bail!(
                "there is no answer file, notebook or log in it, only {}",
                report::listed(graded.files.iter().take(5))
            ),
        }
        graded.verdicts.extend(inspected);
        graded.remarks.extend(loaded.problems.iter().take(5).map(|problem| format!("Not read: {problem}.")));
        graded.neighbours = chooser.neighbours.into_inner().unwrap_or_default();
        Ok(())
    }

    fn inspect(&self, files: &[crate::File]) -> Result<Option<Verdict>> {
        let assignment = self.class.assignment;
        let Some(outline) =
            self.outlines.iter().find(|outline| assignment.rules().handed_in_as_files == Some(&outline.id))
        else {
            return Ok(None);
        };
        let inspection = assignment.inspect(&self.class.settings, &Lab::new(&self.bench, &Edits::default()), files)?;
        Ok(inspection.map(|Inspection { faults, remarks }| {
            let status = if faults.is_empty() { Status::Plausible } else { Status::Wrong };
            let mut causes: Vec<String> = faults.iter().map(|fault| fault.0.into()).collect();
            causes.dedup();
            Verdict {
                cause: Some(causes.join(" and ")).filter(|cause| !cause.is_empty()),
                causes,
                needs_review: true,
                feedback: faults.into_iter().map(|fault| fault.1).chain(remarks).collect(),
                ..Verdict::new(outline, status, self.rubric.points(outline).unwrap_or(1.0))
            }
        }))
    }

    fn judge_answers(&self, chooser: &Chooser, given: &Given, graded: &mut Graded) {
        let keys = || self.outlines.iter().flat_map(|outline| outline.keys.iter().map(move |key| (&*outline.id, *key)));
        let in_answers: Vec<_> = keys().filter_map(|(id, key)| Some((key.setting?, id, key.name))).collect();
        let stated = chooser.stated(given, &in_answers, &mut graded.remarks);
        let answer = |id: &str| given.get("answers")?.get(id);

        let mut items = Vec::new();
        for outline in self.outlines.iter().filter(|outline| outline.is_checked()) {
            let parts = stated.built(chooser).map_or(&[][..], |built| &built.questions[outline.question].parts);
            let source =
                |path: &[Step]| Source::Stated(answer(&outline.id).and_then(|answer| answer.at(path)).cloned());
            items.extend(parts.iter().map(|part| Item {
                question: outline.question,
                path: part.path.clone(),
                source: source(&part.path),
            }));
        }
        let claimed =
            keys().filter(|(_, key)| key.is_claim).filter_map(|(id, key)| answer(id)?.get(key.name)?.numbers());
        let claims =
            claimed.map(|weights| weights.iter().map(|it| (it.value, it.tolerance(it.value))).collect()).collect();

        // Stating a setting never lowers a score: the answers are also tried without each one.
        let without = |i: usize| Variant::new([&stated.choices[..i], &stated.choices[i + 1..]].concat());
        let mut variants: Vec<Variant> =
            (0..stated.choices.len()).filter(|&i| !stated.choices[i].0.is_file).map(without).collect();
        variants.extend(
            (stated.choices.len() > 1)
                .then(|| Variant::new(stated.choices.iter().filter(|it| it.0.is_file).cloned().collect())),
        );
        variants.insert(0, stated);
        graded.verdicts = self.verdicts(&self.case(chooser, variants, items, claims));
    }

    fn case(
        &'a self,
        chooser: &'a Chooser,
        variants: Vec<Variant>,
        items: Vec<Item>,
        claims: Vec<Vec<(f64, f64)>>,
    ) -> Case<'a> {
        let rules = self.class.assignment.rules();
        Case {
            chooser,
            bench: &self.bench,
            rules,
            departures: &self.departures,
            variants,
            items,
            claims,
            trials: Default::default(),
        }
    }

    fn verdicts(&self, case: &Case) -> Vec<Verdict> {
        let mut findings: Vec<_> = verdict::findings(case).into_iter().enumerate().collect();
        let of_exercise = |outline: &Outline| {
            let own = findings.extract_if(.., |(item, _)| case.items[*item].question == outline.question).collect();
            let verdict = verdict::verdict(case, outline, own, &self.rubric);
            (outline.is_scored || !verdict.values.is_empty()).then_some(verdict)
        };
        self.outlines.iter().filter(|outline| outline.is_checked()).filter_map(of_exercise).collect()
    }
}
