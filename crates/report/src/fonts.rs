//! The embedded fonts. No system font is ever read, so output is the same on every machine.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use resvg::usvg::fontdb;
use typst::foundations::Bytes;
use typst::text::Font;

pub(crate) const FIGURE_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

pub(crate) static FOR_FIGURES: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_font_source(fontdb::Source::Binary(Arc::new(dejavu::sans::regular())));
    Arc::new(fonts)
});

pub(crate) static FOR_PDF: LazyLock<Vec<Font>> = LazyLock::new(|| {
    typst_assets::fonts().chain([dejavu::sans::regular()]).filter_map(|data| Font::new(Bytes::new(data), 0)).collect()
});

/// The characters of `text` that the figures' font, which is also the PDF's last resort, cannot draw.
pub(crate) fn missing_glyphs(text: &str) -> BTreeSet<char> {
    static SANS: LazyLock<Option<Font>> = LazyLock::new(|| Font::new(Bytes::new(dejavu::sans::regular()), 0));
    let is_missing = |&c: &char| SANS.as_ref().is_some_and(|font| !font.info().coverage.contains(c.into()));
    text.chars().filter(|c| !c.is_ascii()).filter(is_missing).collect()
}
