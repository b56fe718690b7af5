//! Model formulas, with the meaning that R gives them.

mod expand;
mod expression;
mod parse;

use std::str::FromStr;

pub(crate) use expand::{Expanded, expand};
pub(crate) use expression::{Expression, Function, Node, Operator};

/// Such as `log(price) ~ size * wood`.
#[derive(Clone, Debug)]
pub struct Formula {
    text: String,
    pub(crate) target: Expression,
    pub(crate) terms: Expression,
}

/// What is wrong with a formula, and at which of its bytes.
#[derive(Debug)]
pub(crate) struct Fault(pub usize, pub String);

impl FromStr for Formula {
    type Err = crate::Error;

    fn from_str(text: &str) -> crate::Result<Self> {
        let (target, terms) = parse::formula(text).map_err(|fault| fault.within(text))?;
        Ok(Self { text: text.into(), target, terms })
    }
}

impl Formula {
    pub(crate) fn error(&self, fault: Fault) -> crate::Error {
        fault.within(&self.text)
    }
}

impl Fault {
    fn within(self, text: &str) -> crate::Error {
        const SHOWN: usize = 36;
        let (before, after) = text.split_at(self.0);
        let character = before.chars().count();
        let blanked = |c: char| if c.is_whitespace() { ' ' } else { c };
        let near = before.chars().skip(character.saturating_sub(SHOWN)).chain(after.chars().take(SHOWN));
        let pointer = " ".repeat(character.min(SHOWN));
        let excerpt = format!("  {}\n  {pointer}^", near.map(blanked).collect::<String>());
        crate::Error::Formula { character: character + 1, reason: self.1, excerpt }
    }
}
