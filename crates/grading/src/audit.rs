//! What an instructor should know of a sheet before it goes out.

use anyhow::Result;
use rayon::prelude::*;
use recipe::{Bench, Departure, Edits, Engine, Lab, Trace};
use report::{digits, percent};
use serde::Serialize;

use crate::given::Written;
use crate::{Class, Part, Question};

/// A run that closes less of the way to the minimum than this hardly moves.
const TRAINS: f64 = 0.5;

#[derive(Serialize)]
pub struct Finding {
    pub exercise: String,
    pub kind: &'static str,
    /// The departures that it is about.
    pub causes: Vec<&'static str>,
    pub text: String,
}

/// The asked numbers of all parts, what computed them, and how far each run got.
struct Answers {
    numbers: Vec<f64>,
    trace: Trace,
    progress: Vec<Option<f64>>,
}

fn answers(parts: &[Part], bench: &Bench, edits: &Edits) -> Result<Answers> {
    let lab = Lab::new(bench, edits);
    let numbers = parts.iter().map(|part| Ok((part.answer)(&lab)?.numbers())).collect::<Result<Vec<_>>>()?.concat();
    Ok(Answers { numbers, trace: lab.trace(), progress: lab.progress() })
}

/// Whether `others`, written with so many significant digits, would pass for `numbers`.
fn passes(others: &[f64], numbers: &[f64], significant: usize) -> bool {
    let scale = numbers.iter().fold(0.0, |most, number| number.abs().max(most));
    let agrees = |(&other, &number): (&f64, &f64)| match other {
        _ if other.fract() == 0.0 && number.fract() == 0.0 => other == number,
        _ if other.abs().max(number.abs()) <= 1e-12 * scale => true,
        _ => {
            Written::parse(&format!("{other:.*e}", significant - 1)).is_some_and(|written| written.agrees_with(number))
        }
    };
    others.len() == numbers.len() && others.iter().zip(numbers).all(agrees)
}

/// For answers that students write with so many `significant` digits.
pub fn audit(class: &Class, significant: usize) -> Result<Vec<Finding>> {
    let bench = Bench::new(class.tables.clone(), Engine::Checking);
    // Rounding errors act like a change in the last digits of the data, which a spreadsheet or float32 also makes.
    let rounded = Bench::new(class.tables.iter().map(recipe::Table::in_single_precision).collect(), Engine::Checking);
    let mut findings = Vec::new();
    for question in class.questions()?.iter().filter(|question| class.ids.contains(&question.id)) {
        let parts: Vec<Part> = question.parts.iter().filter(|part| part.is_checked).cloned().collect();
        let right = answers(&parts, &bench, &Edits::default())?;
        if right.numbers.is_empty() {
            continue;
        }
        let mut found = |kind: &'static str, causes: Vec<&'static str>, text: String| {
            findings.push(Finding { exercise: question.id.clone(), kind, causes, text })
        };
        for (kind, text) in runs(question, &right) {
            found(kind, Vec::new(), text);
        }
        if !passes(&answers(&parts, &rounded, &Edits::default())?.numbers, &right.numbers, significant) {
            found(
                "unstable",
                Vec::new(),
                "The answer changes if the data are rounded to single precision, so \
             right programs may disagree. Ask for an error, or scale the columns."
                    .into(),
            );
        }
        let hidden = hidden_mistakes(class, &parts, &bench, &right, significant);
        for (name, needed) in hidden {
            let remedy =
                needed.map_or("No number of digits shows it.".into(), |needed| format!("It shows with {needed}."));
            found(
                "hidden_mistake",
                vec![name],
                format!("The mistake `{name}` gives the right answer to {significant} digits. {remedy}"),
            );
        }
    }
    Ok(findings)
}

fn runs(question: &Question, right: &Answers) -> Vec<(&'static str, String)> {
    let which = |i: usize| {
        if right.progress.len() > 1 { format!("Run {} of {}", i + 1, right.progress.len()) } else { "The run".into() }
    };
    let judged = right.progress.iter().enumerate().filter_map(|(i, progress)| match *progress {
        None => Some(("diverges", format!("{} diverges. Take a smaller step.", which(i)))),
        Some(share) if share < TRAINS => {
            let share = if share < 1e-4 { digits(100.0 * share, 2) + "%" } else { percent(share) };
            Some((
                "hardly_moves",
                format!("{} goes only {share} of the way to the minimum. Take a larger step, or more steps.", which(i)),
            ))
        }
        Some(_) => None,
    });
    judged.take(question.parts.len()).collect()
}

/// The mistakes that change the computation and not the answer, each with the digits that would show it.
fn hidden_mistakes(
    class: &Class,
    parts: &[Part],
    bench: &Bench,
    right: &Answers,
    significant: usize,
) -> Vec<(&'static str, Option<usize>)> {
    const MOST_DIGITS: usize = 6;
    let rules = class.assignment.rules();
    let hidden = |departure: &'static Departure| {
        let wrong = answers(parts, bench, &Edits { departures: vec![departure], ..Edits::default() }).ok()?;
        let applies = wrong.trace.stages != right.trace.stages || wrong.numbers != right.numbers;
        let needed = (significant..=MOST_DIGITS).find(|&digits| !passes(&wrong.numbers, &right.numbers, digits));
        (applies && !right.trace.has_diverged && passes(&wrong.numbers, &right.numbers, significant))
            .then_some((departure.name, needed))
    };
    let mut found: Vec<_> =
        rules.departures().into_par_iter().filter(|it| !rules.is_free(it)).filter_map(hidden).collect();
    found.dedup_by_key(|mistake| mistake.0);
    found
}
