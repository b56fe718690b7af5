//! A formula is written once, in the LaTeX that GitHub shows, and translated for Typst and the terminal.
//!
//! Symbols are written as themselves (λ, ∇, ‖). The commands are `\frac`, `\sqrt`, `\hat`, `\text`,
//! `\sum`, `\top`, `\quad`, `\,` and names such as `\max`, with `^`, `_` and braces.

use std::iter::Peekable;
use std::str::Chars;

use crate::numbers::{subscript, superscript};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Notation {
    Typst,
    Plain,
}

pub(crate) fn translate(latex: &str, notation: Notation) -> String {
    Translator { rest: latex.chars().peekable(), typst: notation == Notation::Typst }.group()
}

struct Translator<'a> {
    rest: Peekable<Chars<'a>>,
    typst: bool,
}

impl Translator<'_> {
    /// Everything up to the closing brace or the end.
    fn group(&mut self) -> String {
        let mut out = String::new();
        while let Some(c) = self.rest.next().filter(|&c| c != '}') {
            let atom = self.atom(c);
            // Typst reads adjacent letters as one name, and a bracket after a name as a call.
            let in_number =
                out.ends_with(|c: char| c.is_ascii_digit()) && atom.starts_with(|c: char| c.is_ascii_digit());
            let joins = out.ends_with(char::is_alphanumeric) && atom.starts_with(char::is_alphanumeric) && !in_number;
            out += if self.typst && joins { " " } else { "" };
            out += &atom;
        }
        out
    }

    fn argument(&mut self) -> String {
        self.rest.next().map(|c| self.atom(c)).unwrap_or_default()
    }

    fn atom(&mut self, c: char) -> String {
        match c {
            '{' => self.group(),
            '\\' => self.command(),
            '^' | '_' if self.typst => format!("{c}({})", self.argument()),
            '^' | '_' => {
                let script = self.argument();
                let small = if c == '^' { superscript(&script) } else { subscript(&script) };
                small.unwrap_or_else(|| format!("{c}{}", bracketed(script)))
            }
            ',' | ';' | '/' if self.typst => format!("\\{c}"),
            _ => c.into(),
        }
    }

    fn command(&mut self) -> String {
        let name: String = std::iter::from_fn(|| self.rest.next_if(char::is_ascii_alphabetic)).collect();
        match (name.as_str(), self.typst) {
            ("", typst) => self.rest.next().map(|_| if typst { " thin " } else { " " }).unwrap_or_default().into(),
            ("text", typst) => {
                let text: String = self.rest.by_ref().skip(1).take_while(|&c| c != '}').collect();
                if typst { format!("\"{text}\"") } else { text }
            }
            ("frac", true) => format!("frac({}, {})", self.argument(), self.argument()),
            ("frac", false) => format!("({}/{})", bracketed(self.argument()), bracketed(self.argument())),
            ("sqrt" | "hat", true) => format!("{name}({})", self.argument()),
            ("sqrt", false) => format!("√({})", self.argument()),
            ("hat", false) => self.argument().replace('y', "ŷ"),
            ("sum", false) => "Σ".into(),
            ("top", false) => "T".into(),
            ("quad", false) => "   ".into(),
            ("cos" | "ln", true) => name + " ",
            _ => name,
        }
    }
}

fn bracketed(text: String) -> String {
    if text.chars().count() > 1 && !text.chars().all(|c| c.is_ascii_digit()) { format!("({text})") } else { text }
}
