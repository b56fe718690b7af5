//! A document as Typst source. Text goes in only as string literals, which Typst never reads as markup.

use crate::document::{printable, spans};
use crate::formula::{Notation, translate};
use crate::numbers::with_minus_signs;
use crate::{Block, Document, Span, Table};

/// A longer table may go on over the page, and so cannot stay with its figure.
const LONGEST_WHOLE_TABLE: usize = 16;

/// The `i`-th figure is the file `i.svg`.
pub(super) fn source(document: &Document) -> String {
    let optional = |text: &Option<String>| text.as_deref().map_or("none".into(), literal);
    let mut parts = vec![
        include_str!("style.typ").to_owned(),
        format!(
            "#show: report.with({}, {}, {}, {})",
            literal(&document.title),
            literal(&document.subtitle),
            optional(&document.author),
            optional(&document.stamp)
        ),
    ];
    let mut figures = 0;
    for section in &document.sections {
        let level = 1 + usize::from(section.is_nested);
        parts.push(format!("#heading(level: {level}, {})", literal(&section.title)));
        let mut blocks = section.blocks.iter().peekable();
        while let Some(block) = blocks.next() {
            let mut shown = |block: &Block| {
                figures += usize::from(matches!(block, Block::Figure(_)));
                self::block(block, level, figures.saturating_sub(1))
            };
            let text = shown(block);
            parts.push(match (block, blocks.peek()) {
                (Block::Text(_), Some(Block::Formula(_) | Block::Source(_))) => {
                    format!("#block(sticky: true, par[{text}])")
                }
                (Block::Table(table), Some(Block::Figure(_))) if table.rows.len() <= LONGEST_WHOLE_TABLE => {
                    let figure = blocks.next().map(shown).unwrap_or_default();
                    format!("#exhibit({figures})[{text}{figure}]")
                }
                (Block::Figure(_), _) => format!("#exhibit({figures})[{text}]"),
                _ => text,
            });
        }
    }
    parts.join("\n\n")
}

fn block(block: &Block, level: usize, figure_number: usize) -> String {
    match block {
        Block::Heading(text) => format!("#heading(level: {}, {})", level + 1, literal(text)),
        Block::Task(text) => format!("#task[{}]", prose(text)),
        Block::Text(text) | Block::Alert(text) => prose(text),
        Block::Formula(latex) => format!("$ {} $", translate(latex, Notation::Typst)),
        Block::Code(text) | Block::Source(text) => format!("#raw(block: true, {})", lines(text)),
        Block::Quote { label, spans } => {
            format!("#comment({})[{}]", literal(label), spans.iter().map(span).collect::<String>())
        }
        Block::Table(table) => grid(table),
        Block::Figure(figure) => {
            format!("#figure(image(\"{figure_number}.svg\", width: 88%), caption: [{}])", prose(&figure.caption))
        }
    }
}

fn span(span: &Span) -> String {
    match span {
        Span::Text { text, is_strong, is_emphasized } => {
            let weight = if *is_strong { "bold" } else { "regular" };
            let style = if *is_emphasized { "italic" } else { "normal" };
            format!("#text(weight: \"{weight}\", style: \"{style}\", {});", literal(text))
        }
        Span::Code(code) => format!("#raw({});", literal(code)),
        Span::Formula { latex, stands_alone } => {
            format!("#math.equation(block: {stands_alone}, $ {} $.body);", translate(latex, Notation::Typst))
        }
        Span::LineBreak => "#linebreak();".into(),
    }
}

fn literal(text: &str) -> String {
    format!("\"{}\"", printable(text).replace('\\', "\\\\").replace('"', "\\\""))
}

fn lines(text: &str) -> String {
    format!("({}).join(\"\\n\", default: \"\")", text.lines().map(|line| literal(line) + ",").collect::<String>())
}

fn prose(text: &str) -> String {
    let span = |(text, is_code): (&str, bool)| {
        // A line should not break inside "η = 0.1".
        let typeset = || with_minus_signs(text).replace(" = ", "\u{a0}=\u{a0}").replace('\'', "’");
        if is_code { format!("#raw({})", literal(text)) } else { format!("#{}", literal(&typeset())) }
    };
    spans(text).map(span).collect()
}

fn grid(table: &Table) -> String {
    let array = |cells: &Vec<String>| {
        format!("({}),", cells.iter().map(|cell| literal(&with_minus_signs(cell)) + ",").collect::<String>())
    };
    let align: String =
        table.numeric_columns().into_iter().map(|numeric| if numeric { "right," } else { "left," }).collect();
    let rows: String = table.rows.iter().map(array).collect();
    format!("#grid-of([{}], ({align}), {} ({rows}))", prose(&table.caption), array(&table.header))
}
