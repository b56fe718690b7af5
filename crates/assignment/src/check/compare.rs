//! Sets a given answer beside a computed one, value by value.

use serde_json::Value;

use super::given::{Given, Written};
use crate::Ask;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Agreement {
    Agrees,
    Differs,
    /// It would agree, if it had three significant digits.
    TooCoarse,
    Absent,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// Keys and list positions from the exercise's answer down to this value.
    pub path: Vec<String>,
    pub expected: Value,
    pub given: Option<String>,
    pub agreement: Agreement,
    pub is_required: bool,
}

impl Entry {
    pub fn is_wrong(&self) -> bool {
        matches!(self.agreement, Agreement::Differs | Agreement::TooCoarse)
    }
}

/// Each place in `answer` that the path of `ask` stands for.
pub(super) fn places<'a>(ask: &Ask, answer: &'a Value) -> Vec<(Vec<String>, &'a Value)> {
    let descend = |found: Vec<(Vec<String>, &'a Value)>, pattern: &str| {
        let below = |(path, value): (Vec<String>, &'a Value)| {
            let matching = children(value).into_iter().filter(|(key, _)| pattern == "*" || pattern == key);
            matching.map(|(key, child)| (extended(&path, key), child)).collect::<Vec<_>>()
        };
        found.into_iter().flat_map(below).collect()
    };
    ask.path.split('/').fold(vec![(Vec::new(), answer)], descend)
}

fn children(value: &Value) -> Vec<(String, &Value)> {
    match value {
        Value::Object(entries) => entries.iter().map(|(key, child)| (key.clone(), child)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(i, child)| (i.to_string(), child)).collect(),
        _ => Vec::new(),
    }
}

fn extended(path: &[String], key: String) -> Vec<String> {
    path.iter().cloned().chain([key]).collect()
}

/// An entry for each value that `asks` require, and for each optional one that is given.
pub(super) fn compare(asks: &[Ask], answer: &Value, given: Option<&Given>) -> Vec<Entry> {
    let mut entries = Vec::new();
    for ask in asks {
        for (path, expected) in places(ask, answer) {
            let given = path.iter().fold(given, |given, key| given?.get(key));
            entries.extend(compare_value(ask, path, expected, given, 1.0));
        }
    }
    entries.retain(|entry| entry.is_required || entry.agreement != Agreement::Absent);
    entries
}

/// `scale` is the size of the value's neighbours, beside which it may be a rounded zero.
fn compare_value(ask: &Ask, path: Vec<String>, expected: &Value, given: Option<&Given>, scale: f64) -> Vec<Entry> {
    let agreement = match (expected, given) {
        (_, None) => Agreement::Absent,
        (Value::Object(entries), Some(given @ Given::Table(_))) => {
            let entry = |(key, value): (&String, &Value)| {
                compare_value(ask, extended(&path, key.clone()), value, given.get(key), scale)
            };
            return entries.iter().flat_map(entry).collect();
        }
        (Value::Array(items), Some(Given::List(given)))
            if given.len() == items.len() || (ask.allows_more && given.len() > items.len()) =>
        {
            if !items.is_empty() {
                return compare_lists(ask, &path, items, given);
            }
            Agreement::Agrees
        }
        (_, Some(Given::Text(text))) => compare_text(expected, text, scale),
        _ => Agreement::Differs,
    };
    vec![Entry {
        path,
        expected: expected.clone(),
        given: given.map(Given::shown),
        agreement,
        is_required: ask.hint.is_some(),
    }]
}

fn compare_lists(ask: &Ask, path: &[String], items: &[Value], given: &[Given]) -> Vec<Entry> {
    let scale = items.iter().filter_map(Value::as_f64).fold(0.0, |max, value| value.abs().max(max));
    let inner = Ask { any_order: false, allows_more: false, ..*ask };
    let pair =
        |i: usize, given: &Given| compare_value(&inner, extended(path, i.to_string()), &items[i], Some(given), scale);
    let mut order: Vec<&Given> = given.iter().collect();
    for i in (0..items.len()).filter(|_| ask.any_order) {
        let partner = (i..order.len()).find(|&k| !pair(i, order[k]).iter().any(Entry::is_wrong));
        order.swap(i, partner.unwrap_or(i));
    }
    (0..items.len()).flat_map(|i| pair(i, order[i])).collect()
}

fn compare_text(expected: &Value, text: &str, scale: f64) -> Agreement {
    let (text, written) = (text.trim(), Written::parse(text));
    let agrees = match (expected, expected.as_f64().zip(written)) {
        // TOML has no null, so an unbounded side is written as an infinity.
        (Value::Null, _) => {
            ["null", "none"].iter().any(|word| text.eq_ignore_ascii_case(word))
                || written.is_some_and(|w| w.value.is_infinite())
        }
        (Value::String(word), _) => text.eq_ignore_ascii_case(word),
        (_, Some((count, written))) if !expected.is_f64() => written.value == count,
        (_, Some((value, written))) if value.abs() <= 1e-13 * scale || value == 0.0 => {
            written.value.abs() <= 1e-9 * scale.max(1.0)
        }
        (_, Some((value, written))) if !written.agrees_with(value) && written.is_rounded(value) => {
            return Agreement::TooCoarse;
        }
        (_, Some((value, written))) => written.agrees_with(value),
        _ => false,
    };
    if agrees { Agreement::Agrees } else { Agreement::Differs }
}
