//! A formula is written once, in the LaTeX that GitHub shows, and translated for Typst and the terminal.
//!
//! Known are scripts, braces, fractions, roots, accents, letter styles, `\text`, and the usual symbols and names.
//! Any other command is shown by its name. Nothing in a formula can become Typst code.

use std::iter::Peekable;
use std::str::Chars;

use crate::numbers::{subscript, superscript};

/// Each command, then the symbol that it stands for.
const SYMBOLS: &str = "alpha α beta β gamma γ delta δ epsilon ϵ varepsilon ε zeta ζ eta η theta θ iota ι kappa κ \
    lambda λ mu μ nu ν xi ξ pi π rho ρ sigma σ tau τ phi ϕ varphi φ chi χ psi ψ omega ω Gamma Γ Delta Δ Theta Θ \
    Lambda Λ Pi Π Sigma Σ Phi Φ Psi Ψ Omega Ω nabla ∇ partial ∂ infty ∞ ell ℓ cdot ⋅ times × pm ± le ≤ leq ≤ ge ≥ \
    geq ≥ ne ≠ neq ≠ approx ≈ sim ∼ propto ∝ equiv ≡ ll ≪ gg ≫ in ∈ to → rightarrow → leftarrow ← gets ← \
    Rightarrow ⇒ implies ⟹ dots … ldots … cdots ⋯ prod ∏ int ∫ | ‖ Vert ‖ lVert ‖ rVert ‖ vert | lvert | rvert | \
    mid ∣ langle ⟨ rangle ⟩ forall ∀ prime ′ star ⋆ ast ∗ circ ∘ odot ⊙ intercal ⊺";
const NAMES: [&str; 13] = ["max", "min", "arg", "lim", "log", "ln", "exp", "sin", "cos", "tan", "det", "sup", "inf"];
/// Deeper than this, braces are read as if they were not there.
const DEEPEST: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Notation {
    Typst,
    Plain,
}

pub(crate) fn translate(latex: &str, notation: Notation) -> String {
    let latex = crate::document::printable(latex);
    let mut translator = Translator { rest: latex.chars().peekable(), typst: notation == Notation::Typst, depth: 0 };
    // A brace that closes nothing ends a group too.
    let groups = std::iter::from_fn(|| translator.rest.peek().is_some().then(|| translator.group()));
    groups.collect::<Vec<_>>().join(" ")
}

struct Translator<'a> {
    rest: Peekable<Chars<'a>>,
    typst: bool,
    depth: usize,
}

impl Translator<'_> {
    /// Everything up to the closing brace or the end.
    fn group(&mut self) -> String {
        let mut out = String::new();
        let mut open_brackets = Vec::new();
        while let Some(c) = self.rest.next().filter(|&c| c != '}') {
            let atom = self.atom(c);
            // Typst reads adjacent letters as one name, and a bracket after a name as a call.
            let in_number = out.ends_with(|c: char| c.is_ascii_digit()) && (c.is_ascii_digit() || c == '.');
            let joins = out.ends_with(char::is_alphanumeric) && atom.starts_with(char::is_alphanumeric) && !in_number;
            // Typst reads `x.p` as the field p of x.
            let joins = joins || (out.ends_with('.') && atom.starts_with(char::is_alphabetic));
            out += if self.typst && joins { " " } else { "" };
            match c {
                '(' | '[' if self.typst => open_brackets.push(out.len()),
                ')' | ']' if self.typst && open_brackets.pop().is_none() => out.push('\\'),
                _ => {}
            }
            if self.typst && atom.trim_start().starts_with(['^', '_']) && out.trim().is_empty() {
                out += "\"\"";
            }
            out += &atom;
        }
        open_brackets.into_iter().rev().for_each(|at| out.insert(at, '\\'));
        out
    }

    fn argument(&mut self) -> String {
        let first = self.rest.find(|c| !c.is_whitespace());
        let argument =
            first.map(|c| if "()[]".contains(c) { self.literal(c) } else { self.atom(c) }).unwrap_or_default();
        // A script needs something to attach to.
        let lacks_base = argument.trim().is_empty() || argument.starts_with(['^', '_']);
        if self.typst && lacks_base { format!("\"\"{argument}") } else { argument }
    }

    fn atom(&mut self, c: char) -> String {
        self.depth += 1;
        let atom = match c {
            _ if self.depth > DEEPEST => String::new(),
            '{' => self.group(),
            '\\' => self.command(),
            '^' | '_' if self.typst => format!("{c}({})", self.argument()),
            '^' | '_' => {
                let script = self.argument();
                let small = if c == '^' { superscript(&script) } else { subscript(&script) };
                small.unwrap_or_else(|| format!("{c}{}", bracketed(script)))
            }
            '(' | ')' | '[' | ']' | '+' | '-' | '=' | '<' | '>' | '|' | '*' | '.' | '\'' => c.into(),
            _ => self.literal(c),
        };
        self.depth -= 1;
        atom
    }

    fn literal(&self, c: char) -> String {
        if self.typst && c.is_ascii_punctuation() { format!("\\{c}") } else { c.into() }
    }

    fn upright(&self, text: &str) -> String {
        if self.typst { format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")) } else { text.into() }
    }

    fn command(&mut self) -> String {
        let mut name: String = std::iter::from_fn(|| self.rest.next_if(char::is_ascii_alphabetic)).collect();
        name.extend(name.is_empty().then(|| self.rest.next()).flatten());
        let mut words = SYMBOLS.split(' ');
        if let Some((_, symbol)) = std::iter::from_fn(|| words.next().zip(words.next())).find(|known| known.0 == name) {
            return symbol.into();
        }
        let call = match name.as_str() {
            "sqrt" | "hat" | "tilde" | "overline" => name.as_str(),
            "widehat" => "hat",
            "bar" => "macron",
            "vec" => "arrow",
            "mathbf" | "boldsymbol" | "bm" => "bold",
            "mathbb" => "bb",
            "mathcal" => "cal",
            _ => "",
        };
        match (name.as_str(), self.typst) {
            (_, true) if !call.is_empty() => format!("{call}({})", self.argument()),
            ("sqrt", false) => format!("√({})", self.argument()),
            ("hat", false) => self.argument().replace('y', "ŷ"),
            (_, false) if !call.is_empty() => self.argument(),
            ("text" | "mathrm" | "operatorname", _) => {
                let text: String = self.rest.by_ref().skip(1).take_while(|&c| c != '}').collect();
                self.upright(&text)
            }
            ("frac" | "dfrac" | "tfrac", true) => format!("frac({}, {})", self.argument(), self.argument()),
            ("frac" | "dfrac" | "tfrac", false) => {
                format!("({}/{})", bracketed(self.argument()), bracketed(self.argument()))
            }
            ("left" | "right" | "big" | "Big" | "displaystyle" | "limits" | "!" | "", _) => String::new(),
            ("," | ";" | " " | "\\", true) => " thin ".into(),
            ("," | ";" | " " | "\\", false) => " ".into(),
            ("sum" | "top" | "quad", true) => name,
            ("sum", false) => "Σ".into(),
            ("top", false) => "T".into(),
            ("quad", false) => "   ".into(),
            ("max" | "min", _) => name,
            (known, _) if NAMES.contains(&known) => name + " ",
            ("{" | "}" | "%" | "$" | "#" | "&" | "_", _) => self.upright(&name),
            _ => self.upright(&format!("\\{name}")),
        }
    }
}

fn bracketed(text: String) -> String {
    if text.chars().count() > 1 && !text.chars().all(|c| c.is_ascii_digit()) { format!("({text})") } else { text }
}
