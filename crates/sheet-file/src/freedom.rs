//! What a sheet's `free` leaves to the student.

use grading::{Free, Rules};
use recipe::{Departure, Field};

use crate::file::Text;

const RATE: &[&str] = &["eta", "lr", "rate", "alpha", "step"];

/// Each word, the fields whose departures it frees, and the settings that a student may then state.
const WORDS: [(&str, &[Field], &[Free]); 10] = [
    ("split", &[Field::Split], &[Free::SEED, Free::TRAIN_ROWS]),
    ("seed", &[], &[Free::SEED]),
    ("folds", &[Field::Folds], &[]),
    ("encoding", &[Field::Encoding], &[]),
    ("scaling", &[Field::Scaling], &[]),
    ("start", &[Field::Start], &[Free::START]),
    ("loss", &[Field::LossMean, Field::LossHalf], &[]),
    ("step", &[], &[Free::new("step").spelt(RATE)]),
    ("lambda", &[], &[Free::new("lambda").spelt(&["lam", "lmb", "alpha"])]),
    (
        "stop",
        &[Field::Stopping],
        &[
            Free::new("max_iterations").within(1.0, 1e5).spelt(&["iter", "epoch"]),
            Free::new("epsilon").spelt(&["eps", "tol"]),
        ],
    ),
];

/// `test_fraction` bounds the rows that a student may train on.
pub fn rules(free: &[toml::Spanned<String>], test_fraction: f64, text: &Text) -> anyhow::Result<Rules> {
    // No hand-out says whether levels are listed before or after the split.
    let mut rules =
        Rules { free: vec!["encoded_before_split"], named: vec!["zeros_start", "per_sample"], ..Rules::default() };
    for word in free {
        let known = WORDS.iter().find(|known| known.0 == word.get_ref());
        let is_meant = |it: &&Departure| {
            it.name == word.get_ref()
                || known.is_some_and(|known| known.1.contains(&it.field) && it.stands_for.is_none_or(str::is_empty))
        };
        let departures: Vec<&Departure> = Departure::all().iter().filter(is_meant).collect();
        if known.is_none() && departures.is_empty() {
            let words = WORDS.map(|known| format!("`{}`", known.0)).join(", ");
            return Err(text.error(
                word.span().start,
                &format!("unknown value `{}`, expected one of {words}, or the name of a departure", word.get_ref()),
            ));
        }
        rules.free.extend(departures.iter().map(|departure| departure.name));
        for setting in known.map_or(&[][..], |known| known.2) {
            let share = 1.0 - test_fraction;
            let setting =
                if setting.key() == "train_rows" { setting.within(share - 0.06, share + 0.06) } else { *setting };
            rules.settings.extend(rules.settings.iter().all(|other| other.key() != setting.key()).then_some(setting));
        }
    }
    Ok(rules)
}
