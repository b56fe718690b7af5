//! The grammar, which is R's: from the loosest to the tightest, comparisons, `+ -`, `* /`, `:`, a sign, and `^`.

use winnow::ascii::{float, multispace0};
use winnow::combinator::{alt, cut_err, delimited, eof, fail, opt, peek, preceded, repeat, separated_pair, terminated};
use winnow::error::{ContextError, ErrMode};
use winnow::prelude::*;
use winnow::stream::{LocatingSlice, Location, Stream};
use winnow::token::{none_of, one_of, take_while};

use super::{Expression, Fault, Function, Node, Operator};

const MOST_BYTES: usize = 100_000;
const MOST_DEPTH: usize = 32;

type Text<'a> = LocatingSlice<&'a str>;
/// The context is what to tell the user.
type Failure = ErrMode<ContextError<&'static str>>;
type Parsed<T> = Result<T, Failure>;

pub fn formula(text: &str) -> Result<(Expression, Expression), Fault> {
    let tilde = '~'.context("expected `~`, between the target and the terms");
    whole(text, separated_pair(|text: &mut Text| chain(text, 0, 0), tilde, |text: &mut Text| chain(text, 0, 0)))
}

pub fn expression(text: &str) -> Result<Expression, Fault> {
    whole(text, |text: &mut Text| chain(text, 0, 0))
}

pub fn is_plain_name(name: &str) -> bool {
    let after_dot = name.strip_prefix('.').unwrap_or(name);
    after_dot.starts_with(|c: char| c.is_alphabetic() || c == '_') && name.chars().all(is_in_name) && name != "pi"
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.')
}

fn whole<'a, T>(text: &'a str, parser: impl Parser<Text<'a>, T, Failure>) -> Result<T, Fault> {
    if text.len() > MOST_BYTES {
        return Err(Fault(0, format!("it is longer than {MOST_BYTES} bytes; `.` stands for all other columns")));
    }
    let end = eof.context("expected an operator such as `+`; a name with spaces or signs goes between `backticks`");
    terminated(parser, end).parse(Text::new(text)).map_err(|error| {
        Fault(error.offset(), error.inner().context().next().copied().unwrap_or("this cannot stand here").into())
    })
}

fn precedence(operator: Operator) -> usize {
    match operator {
        Operator::Compare(_) => 0,
        Operator::Plus | Operator::Minus => 1,
        Operator::Times | Operator::Over => 2,
        Operator::Colon => 3,
        Operator::Power => 4,
    }
}

fn operator(text: &mut Text) -> Parsed<Operator> {
    let Some((symbol, operator)) = Operator::SYMBOLS.into_iter().find(|(symbol, _)| text.starts_with(symbol)) else {
        return fail(text);
    };
    text.next_slice(symbol.len());
    Ok(operator)
}

/// Operands that are joined by the operators of this `level` of precedence.
fn chain(text: &mut Text, level: usize, depth: usize) -> Parsed<Expression> {
    let is_power = level == precedence(Operator::Power);
    multispace0(text)?;
    let at = text.current_token_start();
    if depth > MOST_DEPTH {
        return cut_err(fail).context("parentheses, signs and powers may nest 32 deep, and no deeper").parse_next(text);
    } else if is_power && let Some(sign) = opt(one_of(['-', '+'])).parse_next(text)? {
        let inner = chain(text, level, depth + 1)?;
        return Ok(if sign == '-' { Expression { at, node: Node::Negated(inner.into()) } } else { inner });
    }
    let first = if is_power { Expression { at, node: atom(text, depth)? } } else { chain(text, level + 1, depth)? };
    multispace0(text)?;
    // An exponent takes all further powers, so that a^b^c is a^(b^c).
    let next = |text: &mut Text| if is_power { chain(text, level, depth + 1) } else { chain(text, level + 1, depth) };
    let link = (operator.verify(|&found| precedence(found) == level), cut_err(next));
    let rest: Vec<_> = repeat(0.., link).parse_next(text)?;
    Ok(if rest.is_empty() { first } else { Expression { at, node: Node::Chain(first.into(), rest) } })
}

fn atom(text: &mut Text, depth: usize) -> Parsed<Node> {
    let name = || take_while(0.., is_in_name);
    let function = name().verify_map(|name: &str| {
        Function::NAMES.into_iter().find(|(known, _)| *known == name.trim_start_matches("np.")).map(|(_, found)| found)
    });
    let known = "the functions are I, factor (or C), log, log2, log10, log1p, exp, sqrt, abs, sin, cos, year, month \
                 and weekday; write a polynomial as `x + I(x^2)`";
    let closing = ')'.context("expected `)`; a function takes one argument, and `--reference` chooses a first level");
    let argument = delimited((multispace0, '('), |text: &mut Text| chain(text, 0, depth + 1), closing);
    let call = preceded(peek((name(), multispace0, '(')), cut_err((function.context(known), argument)));
    let number = preceded(peek((opt('.'), one_of('0'..='9'))), float.verify(|value: &f64| value.is_finite()));
    let characters = repeat(0.., alt(("``".value('`'), none_of('`'))));
    let quoted = delimited('`', characters, cut_err('`').context("a backtick is never closed"));
    alt((
        call.map(|(function, argument)| Node::Call(function, argument.into())),
        number.map(Node::Number),
        quoted.map(Node::Column),
        name().verify_map(|name: &str| match name {
            "" => None,
            "." => Some(Node::Others),
            "pi" => Some(Node::Number(std::f64::consts::PI)),
            name => Some(Node::Column(name.into())),
        }),
    ))
    .context("expected a column's name, a number or `(`")
    .parse_next(text)
}
