//! Someone's own words inside a document.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    Text { text: String, is_strong: bool, is_emphasized: bool },
    Code(String),
    Formula { latex: String, stands_alone: bool },
    LineBreak,
}

impl Span {
    fn plain(text: &str) -> Self {
        Self::Text { text: text.into(), is_strong: false, is_emphasized: false }
    }

    /// Text in which nothing is markup.
    pub fn literal(text: &str) -> Vec<Self> {
        text.trim().lines().flat_map(|line| [Self::LineBreak, Self::plain(line.trim())]).skip(1).collect()
    }

    /// Markdown with LaTeX between dollar signs. HTML stays text, and so does the address of a link.
    pub fn markdown(text: &str) -> Vec<Self> {
        let mut spans = Vec::new();
        let mut numbers: Vec<Option<u64>> = Vec::new();
        let mut addresses = Vec::new();
        let [mut is_strong, mut is_emphasized, mut is_code] = [false; 3];
        for event in Parser::new_ext(text, Options::ENABLE_MATH) {
            match event {
                Event::Text(code) if is_code => {
                    spans.extend(code.lines().flat_map(|line| [Self::Code(line.into()), Self::LineBreak]));
                }
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    spans.push(Self::Text { text: text.to_string(), is_strong, is_emphasized });
                }
                Event::Code(code) => spans.push(Self::Code(code.to_string())),
                Event::InlineMath(latex) => spans.push(Self::Formula { latex: latex.to_string(), stands_alone: false }),
                Event::DisplayMath(latex) => spans.push(Self::Formula { latex: latex.to_string(), stands_alone: true }),
                Event::SoftBreak => spans.push(Self::plain(" ")),
                Event::HardBreak | Event::End(TagEnd::Item) => spans.push(Self::LineBreak),
                Event::End(TagEnd::Paragraph) if numbers.is_empty() => spans.extend([Self::LineBreak, Self::LineBreak]),
                Event::End(TagEnd::Heading(_)) => spans.push(Self::LineBreak),
                Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => is_strong = !is_strong,
                Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => is_emphasized = !is_emphasized,
                Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => is_code = !is_code,
                Event::Start(Tag::List(first)) => numbers.push(first),
                Event::End(TagEnd::List(_)) => _ = numbers.pop(),
                Event::Start(Tag::Item) => spans.push(Self::plain(&match numbers.last_mut() {
                    Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
                    _ => "• ".into(),
                })),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => addresses.push(dest_url),
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    spans.extend(addresses.pop().map(|address| Self::plain(&format!(" ({address})"))));
                }
                _ => {}
            }
        }
        while spans.pop_if(|last| *last == Self::LineBreak).is_some() {}
        spans
    }
}
