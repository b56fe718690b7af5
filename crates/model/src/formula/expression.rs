//! Arithmetic on columns: its syntax, its spelling and its value.

use std::borrow::Cow;
use std::fmt;

use data::calendar;
use serde::{Deserialize, Serialize};

/// A model file holds it as text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Expression {
    /// Its first byte in the formula.
    pub at: usize,
    pub node: Node,
}

#[derive(Clone, Debug)]
pub enum Node {
    Number(f64),
    Column(String),
    /// `.`, the other columns.
    Others,
    Negated(Box<Expression>),
    Call(Function, Box<Expression>),
    /// Operands of one precedence, from left to right. As a list, a long sum needs no deep recursion.
    Chain(Box<Expression>, Vec<(Operator, Expression)>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Over,
    Colon,
    Power,
    /// True where the left side is so ordered against the right: less, equal, greater.
    Compare([bool; 3]),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    /// Plain parentheses.
    Group,
    AsIs,
    Factor,
    Month,
    Weekday,
    Year,
    Log,
    Log2,
    Log10,
    Log1p,
    Exp,
    Sqrt,
    Abs,
    Sin,
    Cos,
}

impl Operator {
    /// No symbol stands after one that it starts with. The first for each operator is how it is written.
    pub const SYMBOLS: [(&str, Self); 13] = [
        ("^", Self::Power),
        ("**", Self::Power),
        ("+", Self::Plus),
        ("-", Self::Minus),
        ("*", Self::Times),
        ("/", Self::Over),
        (":", Self::Colon),
        ("<=", Self::Compare([true, true, false])),
        (">=", Self::Compare([false, true, true])),
        ("==", Self::Compare([false, true, false])),
        ("!=", Self::Compare([true, false, true])),
        ("<", Self::Compare([true, false, false])),
        (">", Self::Compare([false, false, true])),
    ];

    fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Plus => a + b,
            Self::Minus => a - b,
            Self::Times | Self::Colon => a * b,
            Self::Over => a / b,
            Self::Power if b == 2.0 => a * a,
            Self::Power => a.powf(b),
            Self::Compare(holds) => {
                a.partial_cmp(&b).map_or(f64::NAN, |order| holds[(order as i8 + 1) as usize].into())
            }
        }
    }
}

impl Function {
    pub const NAMES: [(&str, Self); 17] = [
        ("", Self::Group),
        ("I", Self::AsIs),
        ("factor", Self::Factor),
        ("as.factor", Self::Factor),
        ("C", Self::Factor),
        ("month", Self::Month),
        ("weekday", Self::Weekday),
        ("year", Self::Year),
        ("log", Self::Log),
        ("log2", Self::Log2),
        ("log10", Self::Log10),
        ("log1p", Self::Log1p),
        ("exp", Self::Exp),
        ("sqrt", Self::Sqrt),
        ("abs", Self::Abs),
        ("sin", Self::Sin),
        ("cos", Self::Cos),
    ];

    fn apply(self, x: f64) -> f64 {
        match self {
            Self::Group | Self::AsIs | Self::Factor => x,
            Self::Month => calendar(x).map_or(f64::NAN, |date| u8::from(date.month()).into()),
            Self::Weekday => calendar(x).map_or(f64::NAN, |date| date.weekday().number_from_monday().into()),
            Self::Year => calendar(x).map_or(f64::NAN, |date| date.year().into()),
            Self::Log => x.ln(),
            Self::Log2 => x.log2(),
            Self::Log10 => x.log10(),
            Self::Log1p => x.ln_1p(),
            Self::Exp => x.exp(),
            Self::Sqrt => x.sqrt(),
            Self::Abs => x.abs(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
        }
    }
}

impl Expression {
    pub fn column(name: &str) -> Self {
        Self { at: 0, node: Node::Column(name.into()) }
    }

    pub fn as_column(&self) -> Option<&str> {
        if let Node::Column(name) = &self.node { Some(name) } else { None }
    }

    /// What stands in the parentheses, if this is a call of `function`.
    pub fn argument_of(&self, function: Function) -> Option<&Self> {
        match &self.node {
            Node::Call(called, argument) if *called == function => Some(argument),
            _ => None,
        }
    }

    /// x and k, if this is `I(x^k)`.
    pub fn as_power(&self) -> Option<(&Self, f64)> {
        match &self.argument_of(Function::AsIs)?.node {
            Node::Chain(base, rest) => match rest[..] {
                [(Operator::Power, Self { node: Node::Number(k), .. })] => Some((base, k)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether its values are levels, each with a weight of its own. As in R, those of a comparison are.
    pub fn gives_levels(&self) -> bool {
        let compares =
            |inner: &Self| matches!(&inner.node, Node::Chain(_, rest) if matches!(rest[0].0, Operator::Compare(_)));
        matches!(self.node, Node::Call(Function::Factor | Function::Month | Function::Weekday, _))
            || self.argument_of(Function::AsIs).is_some_and(compares)
    }

    /// Itself and all that it holds, in the order of the text.
    pub fn parts(&self) -> Vec<&Self> {
        let inner: Vec<&Self> = match &self.node {
            Node::Negated(inner) | Node::Call(_, inner) => vec![inner],
            Node::Chain(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect(),
            _ => Vec::new(),
        };
        [self].into_iter().chain(inner.into_iter().flat_map(Self::parts)).collect()
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.parts().into_iter().filter_map(Self::as_column)
    }

    /// Lets `respell` change each column's name.
    pub fn rename<E>(&mut self, respell: &impl Fn(usize, &str) -> Result<String, E>) -> Result<(), E> {
        match &mut self.node {
            Node::Column(name) => *name = respell(self.at, name)?,
            Node::Negated(inner) | Node::Call(_, inner) => inner.rename(respell)?,
            Node::Chain(first, rest) => {
                first.rename(respell)?;
                rest.iter_mut().try_for_each(|(_, next)| next.rename(respell))?;
            }
            Node::Number(_) | Node::Others => {}
        }
        Ok(())
    }

    /// Its value in each of so many `rows`. `None` if `column` lacks one that it needs.
    pub fn values<'a>(&self, rows: usize, column: &impl Fn(&str) -> Option<Cow<'a, [f64]>>) -> Option<Cow<'a, [f64]>> {
        let of = |inner: &Self| inner.values(rows, column);
        Some(match &self.node {
            Node::Number(value) => vec![*value; rows].into(),
            Node::Column(name) => column(name)?,
            Node::Others => return None,
            Node::Negated(inner) => of(inner)?.iter().map(|x| -x).collect(),
            Node::Call(function, inner) => of(inner)?.iter().map(|&x| function.apply(x)).collect(),
            Node::Chain(first, rest) => {
                let mut values = of(first)?.into_owned();
                for (operator, next) in rest {
                    values.iter_mut().zip(&*of(next)?).for_each(|(a, &b)| *a = operator.apply(*a, b));
                }
                values.into()
            }
        })
    }
}

fn spelling<T: PartialEq>(table: &[(&'static str, T)], wanted: &T) -> &'static str {
    table.iter().find(|(_, known)| known == wanted).map_or("", |(name, _)| name)
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.node {
            Node::Number(value) => write!(f, "{value}"),
            Node::Column(name) if super::parse::is_plain_name(name) => f.write_str(name),
            Node::Column(name) => write!(f, "`{}`", name.replace('`', "``")),
            Node::Others => f.write_str("."),
            Node::Negated(inner) => write!(f, "-{inner}"),
            Node::Call(function, inner) => write!(f, "{}({inner})", spelling(&Function::NAMES, function)),
            Node::Chain(first, rest) => {
                write!(f, "{first}")?;
                rest.iter().try_for_each(|(operator, next)| {
                    let gap =
                        if matches!(operator, Operator::Power | Operator::Over | Operator::Colon) { "" } else { " " };
                    write!(f, "{gap}{}{gap}{next}", spelling(&Operator::SYMBOLS, operator))
                })
            }
        }
    }
}

impl From<Expression> for String {
    fn from(expression: Expression) -> Self {
        expression.to_string()
    }
}

impl TryFrom<String> for Expression {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        super::parse::expression(&text).map_err(|fault| fault.1)
    }
}
