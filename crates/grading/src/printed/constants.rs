//! Guesses a student's settings from the constants in their source and output. A guess counts only if it reproduces
//! their numbers.

use fitlab_core::Vector;

use super::Printout;
use crate::Free;
use crate::given::{Given, value_at};

const MOST_GUESSES: usize = 6;
const MOST_LINES: usize = 2000;
const LONGEST_VALUE: usize = 3000;

/// A name in lower case, and the numbers that it is given.
pub(crate) struct Constant(String, Vec<f64>);

impl Printout {
    pub fn constants(&self) -> Vec<Constant> {
        let mut text: String =
            self.source.lines().flat_map(|line| [line.split('#').next().unwrap_or(line), "\n"]).collect();
        let lines: Vec<Vec<&str>> = self.outputs.iter().map(|output| output.text.lines().collect()).collect();
        for numbers in self
            .numbers
            .chunk_by(|a, b| (a.output, a.line) == (b.output, b.line))
            .filter(|line| !line[0].is_passing)
            .take(MOST_LINES)
        {
            text.extend([lines[numbers[0].output][numbers[0].line], "\n"]);
        }
        let text = text.to_lowercase().replace(" ** ", "**").replace("10.0**", "10**").replace("10**-", "1e-");
        let mut constants: Vec<Constant> = text.lines().flat_map(unpacked).collect();
        let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
        let mut rest = text.as_str();
        while let Some(start) = rest.find(char::is_alphabetic) {
            let (name, after) =
                rest[start..].split_at(rest[start..].find(|c| !is_in_name(c)).unwrap_or(rest.len() - start));
            constants.extend(assigned(after).into_iter().map(|values| Constant(name.into(), values)));
            rest = after;
        }
        // A run that prints its progress shows how long it is, counting from 0 or from 1.
        let lengths = self.series.iter().filter_map(|series| series.points.last()?.0);
        constants.extend(
            lengths.flat_map(|last| [last, last + 1]).map(|last| Constant("epoch_iter".into(), vec![last as f64])),
        );
        constants
    }

    /// The values that `free` may have had, the likeliest first.
    pub fn guesses(&self, constants: &[Constant], free: &Free) -> Vec<Given> {
        let has_word = |name: &str, start: &str| name.split('_').any(|word| word.starts_with(start));
        let is_spelt = |name: &str| {
            free.spellings.iter().any(|part| has_word(name, part) || (part.len() > 3 && name.contains(part)))
        };
        let mut named: Vec<&Constant> = constants.iter().filter(|constant| is_spelt(&constant.0)).collect();
        // `lr_raw` is likelier the `raw_rate` than `lr_norm` is.
        let first_word = free.key.split_once('_').map_or("", |(word, _)| &word[..word.len().min(3)]);
        named.sort_by_key(|constant| !has_word(&constant.0, first_word));

        let mut numbers: Vec<f64> =
            named.iter().filter(|it| free.values.1 == 1 || it.1.len() == 1).flat_map(|it| it.1.clone()).collect();
        if free.key.ends_with("fraction") {
            // The larger share is the one that trains.
            numbers.iter_mut().for_each(|share| *share = share.min(((1.0 - *share) * 1e9).round() / 1e9));
        } else if free.spellings.contains(&"rate") {
            // A rate is often passed with no name.
            numbers.extend(self.small_literals());
        }
        let numbers = distinct(numbers.into_iter().filter(|number| (free.range.0..=free.range.1).contains(number)));
        let lists = named.iter().map(|constant| &constant.1[..]).filter(|list| free.values.1 > 1 && list.len() > 1);
        let given =
            |values: &[f64]| Given::List(values.iter().map(|value| Given::of_text(&format!("{value:?}"))).collect());
        distinct(lists.chain(numbers.chunks(free.values.1))).into_iter().map(given).collect()
    }

    fn small_literals(&self) -> impl Iterator<Item = f64> {
        let words = self.source.split(|c: char| !(c.is_alphanumeric() || "._-".contains(c)));
        words.filter_map(|word| word.parse().ok()).filter(|&value: &f64| value > 0.0 && value <= 0.1).take(MOST_GUESSES)
    }
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.take(1000).fold(Vec::new(), |mut kept, item| {
        kept.extend((!kept.contains(&item)).then_some(item));
        kept
    })
}

/// `eta, epochs = 0.01, 50`.
fn unpacked(line: &str) -> Vec<Constant> {
    let Some((names, values)) = line.split_once('=').filter(|(names, _)| names.contains(',') && !names.contains('('))
    else {
        return Vec::new();
    };
    let values = value_at(&format!("[{values}]")).and_then(|values| values.numbers()).unwrap_or_default();
    names.split(',').zip(values).map(|(name, written)| Constant(name.trim().into(), vec![written.value])).collect()
}

/// What the text after a name gives it: `= 3`, `': [1, 2]`, `(3)`, `in range(100)`, or each value of a dictionary.
fn assigned(text: &str) -> Vec<Vec<f64>> {
    let text = text[..text.floor_char_boundary(LONGEST_VALUE)].trim_start_matches(['\'', '"', ' ']);
    let value = ["=", ":", "<-", "in "].iter().find_map(|sign| text.strip_prefix(sign));
    let Some(value) = value.or(text.starts_with('(').then_some(text)).map(|value| value.trim_start_matches(' ')) else {
        return Vec::new();
    };
    let numbers = |given: &Given| Some(given.numbers()?.iter().map(|written| written.value).collect());
    match (sequence(value.lines().next().unwrap_or_default()), value_at(value)) {
        (Some(steps), _) if text.starts_with("in range") => vec![vec![steps.len() as f64]],
        (Some(values), _) => vec![values],
        (_, Some(Given::Table(entries))) => entries.iter().filter_map(|entry| numbers(&entry.1)).collect(),
        (_, value) => value.iter().filter_map(numbers).collect(),
    }
}

/// The values of a call of `logspace`, `linspace` or `range`, or ten to the power of them.
fn sequence(line: &str) -> Option<Vec<f64>> {
    const LONGEST: f64 = 1e5;
    let (function, arguments) = line.split_once('(')?;
    let arguments = value_at(&format!("({}", arguments.replace("num=", "")))?.numbers()?;
    let arguments: Vec<f64> = arguments.iter().map(|written| written.value).collect();
    let spaced = |from: f64, to: f64, count: f64| {
        (count <= LONGEST).then(|| Vector::linspace(from, to, count as usize).to_vec())
    };
    let stepped = |from: f64, to: f64, step: f64| {
        let count = ((to - from) / step).ceil();
        spaced(from, from + (count - 1.0) * step, count)
    };
    let values = match (function.ends_with("space"), &arguments[..]) {
        (true, &[from, to]) => spaced(from, to, 50.0),
        (true, &[from, to, count]) => spaced(from, to, count),
        _ if !function.ends_with("range") => None,
        (_, &[to]) => stepped(0.0, to, 1.0),
        (_, &[from, to]) => stepped(from, to, 1.0),
        (_, &[from, to, step]) => stepped(from, to, step),
        _ => None,
    }?;
    let is_exponent = function.ends_with("logspace") || function.contains("10**");
    Some(if is_exponent { values.iter().map(|&power| 10f64.powf(power)).collect() } else { values })
}
