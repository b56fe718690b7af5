//! A document as Typst source. Text goes in only as string literals, which Typst never reads as markup.

use crate::document::{printable, spans};
use crate::formula::{Notation, translate};
use crate::numbers::with_minus_signs;
use crate::{Block, Document, Table};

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
        let leads_to_formula = |i: usize| matches!(section.blocks.get(i + 1), Some(Block::Formula(_)));
        parts.extend(section.blocks.iter().enumerate().map(|(i, block)| match block {
            Block::Heading(text) => format!("#heading(level: {}, {})", level + 1, literal(text)),
            Block::Task(text) => format!("#task[{}]", prose(text)),
            Block::Text(text) if leads_to_formula(i) => format!("#block(sticky: true, par[{}])", prose(text)),
            Block::Text(text) | Block::Alert(text) => prose(text),
            Block::Formula(latex) => format!("$ {} $", translate(latex, Notation::Typst)),
            Block::Code(text) => format!("#raw(block: true, {})", lines(text)),
            Block::Quote { label, text } => format!("#comment({}, {})", literal(label), lines(text.trim())),
            Block::Table(table) => grid(table),
            Block::Figure(figure) => {
                figures += 1;
                format!("#figure(image(\"{}.svg\", width: 100%), caption: [{}])", figures - 1, prose(&figure.caption))
            }
        }));
    }
    parts.join("\n\n")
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
