//! Grades one hand-in.

use anyhow::{Result, bail, ensure};
use recipe::{Bench, Departure, Edits, Engine, Lab};

use crate::answer::Role;
use crate::class::Outline;
use crate::given::{Given, Written};
use crate::hand_in::HandIn;
use crate::printed::Printout;
use crate::results::{ByHand, Verdict};
use crate::search::{Case, Item, Source};
use crate::submission::{self, Chooser};
use crate::{Class, Graded, Inspection, Key, Rubric, Status, verdict};

pub(crate) struct Grader<'a> {
    class: &'a Class<'a>,
    rubric: &'a Rubric,
    bench: Bench,
    departures: Vec<&'static Departure>,
    pub outlines: Vec<Outline>,
}

impl<'a> Grader<'a> {
    /// Fails on a fault in the grader's own settings, which is no student's.
    pub fn new(class: &'a Class<'a>, rubric: &'a Rubric) -> Result<Self> {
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

    pub fn grade(&self, hand_in: &HandIn) -> Graded {
        let mut graded = Graded::of(hand_in);
        match self.judge(hand_in, &mut graded) {
            Ok(()) => self.with_the_rest_by_hand(graded),
            Err(error) => Graded { files: graded.files, ..self.unread(hand_in, format!("{error:#}")) },
        }
    }

    pub fn unread(&self, hand_in: &HandIn, reason: String) -> Graded {
        let missing = |outline: &Outline| Verdict {
            needs_review: true,
            ..Verdict::new(outline, Status::Missing, self.rubric.points(outline).unwrap_or(1.0))
        };
        let verdicts = self.outlines.iter().filter(|outline| outline.is_scored).map(missing).collect();
        self.with_the_rest_by_hand(Graded { verdicts, error: Some(reason), ..Graded::of(hand_in) })
    }

    fn with_the_rest_by_hand(&self, mut graded: Graded) -> Graded {
        let is_left = |outline: &&Outline| {
            !graded.verdicts.iter().any(|it| it.id == outline.id && (outline.is_scored || it.max_score > 0.0))
        };
        let by_hand = |outline: &Outline| ByHand {
            id: outline.id.clone(),
            title: outline.title.clone(),
            points: self.rubric.points(outline),
            mark: None,
        };
        graded.by_hand = self.outlines.iter().filter(is_left).map(by_hand).collect();
        graded
    }

    fn judge(&self, hand_in: &HandIn, graded: &mut Graded) -> Result<()> {
        let mut loaded = hand_in.load()?;
        let files = &loaded.files;
        graded.files = files.iter().map(|file| file.path.clone()).collect();
        let chooser =
            Chooser { class: self.class, tables: &self.class.tables, hand_in, files, neighbours: Default::default() };
        let inspected = self.inspect(files)?;
        let printout = Printout::of(files, &mut loaded.problems);
        let candidates = printout.answers.iter().chain(files);
        let answers = submission::answer_file(candidates, self.class.assignment.name(), &mut graded.remarks);
        // The text files of an exercise that is handed in as files are no log.
        let has_log = printout.has_output() && (inspected.is_none() || printout.results().count() > 3);
        graded.numbers = printout.results().collect();
        match answers {
            Ok(Some((_, given))) => self.judge_answers(&chooser, &given, &printout, has_log, graded),
            _ if has_log => {
                graded.remarks.extend(answers.err().map(|error| format!("Not read as answers: {error:#}.")));
                self.judge_answers(&chooser, &Given::Table(Vec::new()), &printout, true, graded);
            }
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

    fn keys(&self) -> impl Iterator<Item = (&str, &'static Key)> {
        self.outlines.iter().flat_map(|outline| outline.keys.iter().map(move |key| (&*outline.id, *key)))
    }

    /// An exercise that `given` leaves blank is looked for in `printout`, if that `has_log`.
    fn judge_answers(&self, chooser: &Chooser, given: &Given, printout: &Printout, has_log: bool, graded: &mut Graded) {
        let in_answers: Vec<_> = self.keys().filter_map(|(id, key)| Some((key.setting?, id, key.name))).collect();
        let stated = chooser.stated(given, &in_answers, &mut graded.remarks);
        let answer = |id: &str| given.get("answers")?.get(id).filter(|answer| submission::filled(answer) > 0);
        let is_printed = |outline: &Outline| has_log && answer(&outline.id).is_none();

        // Stating a setting never lowers a score: the answers are also tried without each one.
        let mut variants = if given.entries().is_empty() { Vec::new() } else { stated.and_without_each() };
        if self.outlines.iter().any(|outline| outline.is_scored && is_printed(outline)) || variants.is_empty() {
            variants.extend(chooser.guessed(&stated, printout));
        }

        let mut items: Vec<Item> = Vec::new();
        for outline in self.outlines.iter().filter(|outline| outline.is_checked()) {
            // A guessed list of steps may be longer than the first guess.
            let shaping = &variants[..if is_printed(outline) { variants.len() } else { 1 }];
            for (rank, built) in shaping.iter().filter_map(|variant| variant.built(chooser)).enumerate() {
                for path in built.questions[outline.question].parts.iter().map(|part| part.path.clone()) {
                    let stated = answer(&outline.id).and_then(|answer| answer.at(&path)).cloned();
                    let source = if is_printed(outline) { Source::Printed } else { Source::Stated(stated) };
                    let is_sought = !is_printed(outline) || (outline.is_scored && rank < 3);
                    let is_new = !items.iter().any(|item| item.question == outline.question && item.path == path);
                    let is_by_lambda = outline.keys.iter().any(|key| key.is_by_lambda);
                    items.extend(is_new.then_some(Item {
                        question: outline.question,
                        path,
                        source,
                        is_sought,
                        is_by_lambda,
                    }));
                }
            }
        }

        let claim_keys = self.keys().filter(|(_, key)| key.is_claim);
        let mut claims: Vec<Vec<Written>> =
            claim_keys.filter_map(|(id, key)| answer(id)?.get(key.name)?.numbers()).collect();
        let sizes = self.outlines.iter().filter(|outline| is_printed(outline)).filter_map(|outline| outline.claim_size);
        claims.extend(sizes.flat_map(|size| printout.lists_of(size)));
        let with_slack = |weights: &Vec<Written>| weights.iter().map(|it| (it.value, it.tolerance(it.value))).collect();

        graded.is_our_output = self.is_our_output(given);
        graded.numbers.extend(given.get("answers").map(Given::all_numbers).unwrap_or_default());
        graded.verdicts = self.verdicts(&Case {
            chooser,
            bench: &self.bench,
            rules: self.class.assignment.rules(),
            departures: &self.departures,
            variants,
            items,
            claims: claims.iter().map(with_slack).collect(),
            printout,
            trials: Default::default(),
            taken: Default::default(),
        });
        if given.get("variant").is_some_and(|code| Some(code.shown()) != self.class.variant) {
            graded.remarks.push(
                "This was written for another variant than it was checked against: another \
             student's, or one of another key or roster."
                    .into(),
            );
            graded.verdicts.iter_mut().for_each(|verdict| {
                verdict.needs_review |= verdict.max_score > 0.0 && verdict.status != Status::Correct
            });
        }
    }

    /// Whether it has keys that no template asks for, and only our own `results.json` holds.
    fn is_our_output(&self, given: &Given) -> bool {
        let shown = self.keys().filter(|(_, key)| key.role == Role::Shown && key.setting.is_none());
        let is_there = |(id, key): &(&str, &Key)| {
            given.get("answers").and_then(|all| submission::gathered(all.get(id)?, key.name)).is_some()
        };
        shown.filter(is_there).count() + usize::from(given.get("data").is_some()) > 2
    }

    fn verdicts(&self, case: &Case) -> Vec<Verdict> {
        let mut findings: Vec<_> = verdict::findings(case).into_iter().enumerate().collect();
        let of_exercise = |outline: &Outline| {
            let own = findings.extract_if(.., |(item, _)| case.items[*item].question == outline.question).collect();
            let verdict = verdict::verdict(case, outline, own, self.rubric);
            (outline.is_scored || !verdict.values.is_empty()).then_some(verdict)
        };
        self.outlines.iter().filter(|outline| outline.is_checked()).filter_map(of_exercise).collect()
    }
}
