//! What a document is made of.

use crate::{Figure, Span};

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub title: String,
    pub subtitle: String,
    pub author: Option<String>,
    /// A caveat to show on every page and figure.
    pub stamp: Option<String>,
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub title: String,
    /// Whether it is a part of the last section that is not.
    pub is_nested: bool,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub enum Block {
    Heading(String),
    /// What was asked.
    Task(String),
    Text(String),
    /// Prose that even the briefest output must show.
    Alert(String),
    /// In the part of LaTeX that `formula.rs` knows.
    Formula(String),
    Code(String),
    /// Rust.
    Source(String),
    /// Someone's own words, under a label.
    Quote {
        label: String,
        spans: Vec<Span>,
    },
    Table(Table),
    Figure(Figure),
}

#[derive(Clone, Debug)]
pub struct Table {
    pub caption: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new<S: ToString>(caption: impl Into<String>, header: impl IntoIterator<Item = S>) -> Self {
        Self {
            caption: caption.into(),
            header: header.into_iter().map(|cell| cell.to_string()).collect(),
            rows: Vec::new(),
        }
    }

    /// A short row is filled up with blanks.
    #[must_use]
    pub fn row<S: ToString>(mut self, cells: impl IntoIterator<Item = S>) -> Self {
        let mut row: Vec<String> = cells.into_iter().map(|cell| cell.to_string()).collect();
        row.resize(self.header.len(), String::new());
        self.rows.push(row);
        self
    }

    #[must_use]
    pub fn rows<S: ToString, R: IntoIterator<Item = S>>(self, rows: impl IntoIterator<Item = R>) -> Self {
        rows.into_iter().fold(self, Self::row)
    }

    /// For each column, whether it holds numbers and so is aligned to the right.
    pub(crate) fn numeric_columns(&self) -> Vec<bool> {
        let is_number = |cell: &str| cell.chars().all(|c| !c.is_alphabetic());
        let is_numeric = |j: usize| 2 * self.rows.iter().filter(|row| is_number(&row[j])).count() > self.rows.len();
        (0..self.header.len()).map(is_numeric).collect()
    }
}

impl Section {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    #[must_use]
    pub fn with(mut self, blocks: impl IntoIterator<Item = Block>) -> Self {
        self.blocks.extend(blocks);
        self
    }

    #[must_use]
    pub fn heading(self, text: impl Into<String>) -> Self {
        self.with([Block::Heading(text.into())])
    }

    /// An empty text adds nothing.
    #[must_use]
    pub fn text(self, text: impl Into<String>) -> Self {
        self.with(Some(text.into()).filter(|text| !text.is_empty()).map(Block::Text))
    }

    #[must_use]
    pub fn alerts(self, texts: impl IntoIterator<Item = String>) -> Self {
        self.with(texts.into_iter().map(Block::Alert))
    }

    #[must_use]
    pub fn formula(self, latex: &str) -> Self {
        self.with([Block::Formula(latex.into())])
    }

    #[must_use]
    pub fn table(self, table: Table) -> Self {
        self.with([Block::Table(table)])
    }

    #[must_use]
    pub fn figure(self, figure: Figure) -> Self {
        self.with([Block::Figure(figure)])
    }
}

impl Document {
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.sections.iter().flat_map(|section| &section.blocks).filter_map(|block| match block {
            Block::Figure(figure) => Some(figure),
            _ => None,
        })
    }
}

/// A name, such as a column's, set as code inside prose.
pub fn code(name: &str) -> String {
    format!("`{}`", name.replace('`', "ˋ"))
}

/// "a", "a and b", "a, b and c".
pub fn listed<S: ToString>(items: impl IntoIterator<Item = S>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// The same, cut short if it is long.
pub fn some_of<S: ToString>(items: impl IntoIterator<Item = S, IntoIter: ExactSizeIterator>) -> String {
    const SHOWN: usize = 12;
    let items = items.into_iter();
    let more = (items.len() > SHOWN).then(|| format!("{} more", items.len() - SHOWN));
    listed(items.take(SHOWN).map(|item| item.to_string()).chain(more))
}

/// The parts of some prose, each with whether it is code.
pub(crate) fn spans(prose: &str) -> impl Iterator<Item = (&str, bool)> {
    prose.split('`').zip([false, true].into_iter().cycle()).filter(|(text, _)| !text.is_empty())
}

/// Text on one line, without the control characters that XML forbids and terminals obey.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
