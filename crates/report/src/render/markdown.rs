//! GitHub-flavoured Markdown.

use crate::document::{printable, spans};
use crate::{Block, Document, Span, Table};

pub fn markdown(document: &Document) -> String {
    let mut parts = vec![format!("# {}", markdown_text(&document.title))];
    let lines =
        [Some(&document.subtitle), document.author.as_ref()].into_iter().flatten().filter(|line| !line.is_empty());
    parts.extend(lines.map(|line| markdown_text(line)));
    parts.extend(document.stamp.iter().map(|stamp| format!("> [!WARNING]\n> {}", markdown_text(stamp))));
    let mut figures = 0;
    let mut tables = 0;
    for section in &document.sections {
        let level = if section.is_nested { "###" } else { "##" };
        parts.push(format!("{level} {}", markdown_text(&section.title)));
        parts.extend(section.blocks.iter().map(|block| match block {
            Block::Heading(text) => format!("{level}# {}", markdown_text(text)),
            Block::Task(text) => format!("> **Task.** {}", prose(text)),
            Block::Text(text) | Block::Alert(text) => prose(text),
            Block::Formula(latex) => format!("```math\n{latex}\n```"),
            Block::Code(text) => {
                text.lines().map(|line| format!("    {}", printable(line))).collect::<Vec<_>>().join("\n")
            }
            Block::Source(code) => format!("```rust\n{code}\n```"),
            Block::Quote { label, spans } => {
                format!("> **{}**  \n> {}", markdown_text(label), spans.iter().map(span).collect::<String>())
            }
            Block::Table(table) => {
                tables += 1;
                format!("**Table {tables}.** {}\n\n{}", prose(&table.caption), grid(table))
            }
            Block::Figure(figure) => {
                figures += 1;
                format!(
                    "![Figure {figures}](figures/{}.svg)\n\n**Figure {figures}.** {}",
                    figure.name,
                    prose(&figure.caption)
                )
            }
        }));
    }
    parts.join("\n\n") + "\n"
}

/// Text with a backslash before whatever Markdown would read as markup.
fn markdown_text(text: &str) -> String {
    let text = printable(text);
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let before = text[..at].trim_start();
        let after = &text[at + c.len_utf8()..];
        let ends_list_number = !before.is_empty()
            && before.bytes().all(|byte| byte.is_ascii_digit())
            && (after.is_empty() || after.starts_with(' '));
        let is_markup = match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '$' | '~' | '&' | '#' => true,
            '-' | '+' | '=' => before.is_empty() && !after.trim_start_matches(c).starts_with(char::is_alphanumeric),
            '.' | ')' => ends_list_number,
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\').into_iter().chain([c]));
    }
    escaped
}

fn span(span: &Span) -> String {
    match span {
        Span::Text { text, is_strong, is_emphasized } => {
            let stars = "*".repeat(2 * usize::from(*is_strong) + usize::from(*is_emphasized));
            let inner = markdown_text(text);
            if text.trim().is_empty() {
                inner
            } else {
                inner.replacen(inner.trim(), &format!("{stars}{}{stars}", inner.trim()), 1)
            }
        }
        Span::Code(code) => crate::code(&printable(code)),
        Span::Formula { latex, .. } => format!("${}$", crate::code(printable(latex).trim())),
        Span::LineBreak => "  \n> ".into(),
    }
}

fn prose(text: &str) -> String {
    spans(text)
        .map(|(text, is_code)| if is_code { format!("`{}`", printable(text)) } else { markdown_text(text) })
        .collect()
}

fn grid(table: &Table) -> String {
    let line = |cells: &Vec<String>| {
        format!("| {} |", cells.iter().map(|cell| markdown_text(cell)).collect::<Vec<_>>().join(" | "))
    };
    let rule: String =
        table.numeric_columns().into_iter().map(|numeric| if numeric { "|--:" } else { "|:--" }).collect();
    [line(&table.header), rule + "|"].into_iter().chain(table.rows.iter().map(line)).collect::<Vec<_>>().join("\n")
}
