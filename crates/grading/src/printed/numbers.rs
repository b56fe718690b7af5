//! The numbers in printed text, and what the words before each say of it.

use std::ops::Range;

use winnow::ascii::{Caseless, digit0, digit1};
use winnow::combinator::{alt, opt, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_while};

use crate::given::Written;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Training,
    HeldOut,
}

/// What words say of a number, be they a label in a log or the key of an answer.
#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    pub side: Option<Side>,
    /// Whether it was picked from several, as the best λ is.
    pub is_chosen: bool,
}

impl Label {
    pub fn of(text: &str) -> Self {
        let text = text.to_lowercase();
        let words = || text.split(|c: char| !c.is_alphabetic());
        let has = |starts: &[&str]| words().any(|word| starts.iter().any(|start| word.starts_with(start)));
        let side = match (has(&["train"]), has(&["test", "valid"]) || words().any(|word| word == "val")) {
            (true, false) => Some(Side::Training),
            (false, true) => Some(Side::HeldOut),
            _ => None,
        };
        Self { side, is_chosen: has(&["best", "opt", "min", "lowest", "cho", "select"]) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Printed {
    pub written: Written,
    pub output: usize,
    pub line: usize,
    pub label: Label,
    pub continues_list: bool,
    /// Whether its line is one of a run's progress, and not the last.
    pub is_passing: bool,
}

/// A line with numbers. Lines that one statement printed have the same `shape`, which is the text between those.
pub(super) struct Line {
    pub shape: String,
    pub numbers: Range<usize>,
}

/// Adds the numbers of `text` to `numbers`.
pub(super) fn read(text: &str, output: usize, numbers: &mut Vec<Printed>) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut heading = "";
    let mut is_in_list = false;
    for (line, text) in text.lines().enumerate() {
        let first = numbers.len();
        let mut shape = String::new();
        let mut rest = without_index(text);
        while let Some((before, written, after)) = next_number(rest) {
            let gap = before.replace("np.float64", "").replace("np.float32", "").replace("array", "");
            let has_words = gap.contains(char::is_alphabetic);
            let label = if has_words { Label::of(&gap) } else { Label::of(heading) };
            let continues_list = is_in_list && only_separates(&gap);
            numbers.push(Printed { written, output, line, label, continues_list, is_passing: false });
            shape.extend(gap.chars().filter(|c| !c.is_whitespace()).chain(['#']));
            heading = "";
            is_in_list = true;
            rest = after;
        }
        // A row of a matrix ends with one bracket and starts with another, which ends no list of a single column.
        let ends_list = rest.contains(']') && (numbers.len() > first + 1 || rest.contains("]]"));
        is_in_list &= only_separates(rest) && !ends_list;
        if numbers.len() > first {
            lines.push(Line { shape, numbers: first..numbers.len() });
        } else if !text.trim().is_empty() {
            heading = text;
        }
    }
    lines
}

fn only_separates(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || ",[]()".contains(c))
}

/// R starts each line of a vector with the index of its first entry.
fn without_index(line: &str) -> &str {
    let parts = line.trim_start().strip_prefix('[').and_then(|rest| rest.split_once("] "));
    let is_index = |index: &str| index.trim_end_matches(',').parse::<usize>().is_ok();
    let is_numeric = |rest: &str| !rest.contains(|c: char| c.is_alphabetic() && c != 'e');
    parts.filter(|(index, rest)| is_index(index) && is_numeric(rest)).map_or(line, |(_, rest)| rest)
}

/// The text before the first number that is no part of a word, the number, and the text after it.
fn next_number(text: &str) -> Option<(&str, Written, &str)> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let starts = text.match_indices(|c: char| c.is_ascii_digit() || "-.niNI".contains(c));
    starts.map(|(at, _)| text.split_at(at)).find_map(|(before, mut rest)| {
        if before.ends_with(|c: char| is_in_word(c) || c == '.') {
            return None;
        }
        let digits = number(&mut rest, before.ends_with([' ', '$'])).ok().filter(|_| !rest.starts_with(is_in_word))?;
        Some((before, Written::parse(&digits.replace(',', ""))?, rest))
    })
}

/// Commas separate thousands only where `may_be_grouped`, since a line of CSV has them too.
fn number<'a>(input: &mut &'a str, may_be_grouped: bool) -> Result<&'a str, EmptyError> {
    let thousands = repeat::<_, _, (), _, _>(1.., (',', take_while(3, '0'..='9')));
    let grouped = (take_while(1..=3, '0'..='9'), thousands, '.', digit1).verify(|_| may_be_grouped).void();
    let plain = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1));
    let word = alt((Caseless("nan"), Caseless("inf"))).void();
    (opt('-'), alt((grouped, (plain, exponent).void(), word))).take().parse_next(input)
}
