//! Reads TOML, JSON and Python's literals as students paste them.
//!
//! A strict parser gives up the whole file at the first `np.float64(0.5)`, and forgets how many digits a number had.
//! Here a value that cannot be read is kept as its text, and costs only itself.

use winnow::ascii::{space0, till_line_ending};
use winnow::combinator::{alt, delimited, opt, preceded, repeat, separated, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, take_till, take_until, take_while};

use super::Given;

type Parsed<T> = Result<T, EmptyError>;

/// Of brackets, and of the keys in a path. No answer needs half as many.
const DEEPEST: usize = 12;

/// The content of an answer file. `None` for a dictionary that is cut off.
pub(crate) fn document(text: &str) -> Option<Given> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(['“', '”', '„'], "\"").replace(['‘', '’'], "'");
    let text = text.replace('\u{a0}', " ");
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let mut fenced = false;
    let inside = text.lines().filter(|line| {
        fenced ^= is_fence(line);
        fenced && !is_fence(line)
    });
    let inside = inside.collect::<Vec<_>>().join("\n");
    let input = &mut if inside.trim().is_empty() { text.as_str() } else { &inside };
    gap(input).ok()?;
    if input.starts_with('{') { value(input, 0).ok() } else { Some(lines(input)) }
}

/// The value at the start of `text`.
pub(crate) fn value_at(mut text: &str) -> Option<Given> {
    value(&mut text, 0).ok()
}

/// TOML's lines: `[table]`, `[[table in a list]]` and `key = value`. Any other line is passed over.
fn lines(input: &mut &str) -> Given {
    let mut root = Given::Table(Vec::new());
    let mut table = Vec::new();
    while gap(input).is_ok() && !input.is_empty() {
        if let Ok(Some(path)) = opt(delimited("[[", keys, "]]")).parse_next(input) {
            match place(&mut root, &path) {
                Given::List(items) => items.push(Given::Table(Vec::new())),
                other => *other = Given::List(vec![Given::Table(Vec::new())]),
            }
            table = path;
        } else if let Ok(Some(path)) = opt(delimited('[', keys, ']')).parse_next(input) {
            table = path;
        } else if let Ok(Some(path)) = opt(terminated(keys, (one_of(['=', ':']), space0))).parse_next(input) {
            *place(&mut root, &[&table[..], &path].concat()) = rest_of_line(input);
        }
        let _: Parsed<_> = till_line_ending(input);
    }
    root
}

/// The entry at `path`, which is made if need be. In a list of tables, the last is meant.
fn place<'a>(root: &'a mut Given, path: &[String]) -> &'a mut Given {
    const MOST_KEYS: usize = 2000;
    path.iter().fold(root, |mut given, key| {
        if matches!(given, Given::List(items) if !items.is_empty()) {
            let Given::List(items) = given else { unreachable!("just matched") };
            given = items.last_mut().expect("just matched");
        }
        if !matches!(given, Given::Table(_)) {
            *given = Given::Table(Vec::new());
        }
        let Given::Table(entries) = given else { unreachable!("just made") };
        let known = entries.iter().rev().take(MOST_KEYS).position(|(name, _)| name == key);
        entries.extend(known.is_none().then(|| (key.clone(), Given::Table(Vec::new()))));
        &mut entries.iter_mut().nth_back(known.unwrap_or(0)).expect("just found or made").1
    })
}

fn rest_of_line(input: &mut &str) -> Given {
    let ends_line = (space0, opt(','), space0, winnow::combinator::peek(alt(("\n", "#", winnow::combinator::eof))));
    if let Ok(Some(whole)) = opt(terminated(|input: &mut &str| value(input, 0), ends_line)).parse_next(input) {
        return whole;
    }
    let text = input.split(['\n', '#']).next().unwrap_or_default().trim();
    let with_point = (!text.contains(' ')).then(|| Given::of_text(&text.replace(',', ".")));
    let as_list = || value_at(&format!("[{text}]")).filter(|list| !text.is_empty() && list.numbers().is_some());
    with_point.filter(|given| given.written().is_some()).or_else(as_list).unwrap_or_else(|| Given::Text(text.into()))
}

fn keys(input: &mut &str) -> Parsed<Vec<String>> {
    let bare = take_while(1.., |c: char| c.is_alphanumeric() || "_-".contains(c)).map(String::from);
    separated(1..=DEEPEST, delimited(space0, alt((quoted, bare)), space0), '.').parse_next(input)
}

/// Blanks and comments.
fn gap(input: &mut &str) -> Parsed<()> {
    repeat(0.., alt((take_while(1.., char::is_whitespace), preceded(alt(("#", "//")), till_line_ending))))
        .parse_next(input)
}

fn between_items(input: &mut &str) -> Parsed<()> {
    (gap, opt(one_of([',', ';'])), gap).void().parse_next(input)
}

fn value(input: &mut &str, depth: usize) -> Parsed<Given> {
    let inner = move |input: &mut &str| if depth < DEEPEST { value(input, depth + 1) } else { Err(EmptyError) };
    let items = move |input: &mut &str| -> Parsed<Vec<Given>> {
        preceded(gap, repeat(0.., terminated(inner, between_items))).parse_next(input)
    };
    let key = || alt((quoted, word.map(String::from)));
    let entry = || (terminated(key(), (gap, one_of([':', '=']), gap)), terminated(inner, between_items));
    match input.chars().next() {
        Some('[') => delimited('[', items, ']').map(Given::List).parse_next(input),
        Some('(') => delimited('(', items, ')').map(Given::List).parse_next(input),
        Some('{') => delimited(('{', gap), repeat(0.., entry()), '}').map(Given::Table).parse_next(input),
        Some('"' | '\'') => {
            let text = quoted(input)?;
            let mut rest = text.trim();
            let is_quoted_value = rest.contains(['[', '(', '{']);
            let unquoted = is_quoted_value.then(|| inner(&mut rest).ok()).flatten().filter(|_| rest.is_empty());
            Ok(unquoted.unwrap_or_else(|| Given::of_text(&text)))
        }
        _ => {
            let name = word(input)?;
            if opt('(').parse_next(input)?.is_none() {
                return Ok(Given::of_text(name));
            }
            // A call such as `array([1, 2], dtype=float32)` or R's `c(1, 2)` stands for its arguments that have no
            // name.
            let argument = preceded(winnow::combinator::not((word, '=')), terminated(inner, between_items));
            let mut arguments: Vec<Given> = preceded(gap, repeat(0.., argument)).parse_next(input)?;
            terminated(repeat::<_, _, (), _, _>(0.., entry()), ')').parse_next(input)?;
            Ok(if arguments.len() == 1 { arguments.remove(0) } else { Given::List(arguments) })
        }
    }
}

fn word<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    take_till(1.., |c: char| c.is_whitespace() || "[](){},;:=#\"'".contains(c)).parse_next(input)
}

fn quoted(input: &mut &str) -> Parsed<String> {
    let escape = preceded('\\', alt((preceded('u', winnow::token::take(4usize)).verify_map(code_point), any)));
    let basic = delimited('"', repeat(0.., alt((escape, none_of(['"', '\\', '\n'])))), '"');
    let long = |fence: &'static str| delimited(fence, take_until(0.., fence), fence).map(String::from);
    let literal = delimited('\'', take_till(0.., ['\'', '\n']), '\'').map(String::from);
    alt((long("\"\"\""), long("'''"), basic, literal)).parse_next(input)
}

fn code_point(hex: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(hex, 16).ok()?)
}
