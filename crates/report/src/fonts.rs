//! The fonts. The embedded ones make output the same on every machine; others are read only for what those lack.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use resvg::usvg::FontdbResolver;
use resvg::usvg::fontdb::{Database, Source, Stretch, Style, Weight};
use typst::foundations::Bytes;
use typst::text::Font;

use crate::Error;

pub(crate) const FIGURE_FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

macro_rules! unpacked {
    ($($name:literal),*) => { [$(include_bytes!(concat!(env!("OUT_DIR"), "/", $name))),*] };
}

static TYPST_FONTS: [&[u8]; 5] = unpacked!(
    "LibertinusSerif-Regular",
    "LibertinusSerif-Italic",
    "LibertinusSerif-Bold",
    "LibertinusSerif-BoldItalic",
    "NewCMMath-Book"
);

/// The figures' font, which is also the PDF's last resort, and any that a document needs besides.
pub(crate) struct Fonts(Vec<Font>);

impl Fonts {
    /// Fonts for every character of `texts`, from the files `given` or else from the system.
    pub fn covering<'a>(texts: impl Iterator<Item = &'a String>, given: &[PathBuf]) -> Result<Self, Error> {
        let mut fonts = Self(Font::new(Bytes::new(dejavu::sans::regular()), 0).into_iter().collect());
        let is_drawn = |c: &char| !c.is_ascii() && !c.is_whitespace() && !matches!(c, '\u{fe00}'..='\u{fe0f}');
        let mut missing: BTreeSet<char> = texts.flat_map(|text| text.chars()).filter(is_drawn).collect();
        missing.retain(|&c| !covers(&fonts.0[0], c));

        let mut others = Database::new();
        for path in given {
            let before = others.len();
            if others.load_font_file(path).is_err() || others.len() == before {
                return Err(Error::Font(path.display().to_string()));
            }
        }
        fonts.add_from(&others, &mut missing);
        if !missing.is_empty() {
            others.load_system_fonts();
            fonts.add_from(&others, &mut missing);
        }
        if missing.is_empty() { Ok(fonts) } else { Err(Error::Glyphs(missing.into_iter().take(20).collect())) }
    }

    /// Takes the plainest faces that have some of the `missing` characters.
    fn add_from(&mut self, fonts: &Database, missing: &mut BTreeSet<char>) {
        let mut faces: Vec<_> = fonts.faces().collect();
        // The Chinese forms of characters that several languages share.
        faces.sort_by_key(|face| {
            let is_plain = (face.style, face.weight, face.stretch) == (Style::Normal, Weight::NORMAL, Stretch::Normal);
            (!is_plain, face.monospaced, !face.post_script_name.contains("sc-"), face.post_script_name.clone())
        });
        for face in faces {
            let load = |data: &[u8], index: u32| {
                let info = typst::text::FontInfo::new(data, index)?;
                let helps = missing.iter().any(|&c| info.coverage.contains(c.into()));
                helps.then(|| Font::new(Bytes::new(data.to_vec()), index))?
            };
            if let Some(font) = (!missing.is_empty()).then(|| fonts.with_face_data(face.id, load)?).flatten() {
                missing.retain(|&c| !covers(&font, c));
                self.0.push(font);
            }
        }
    }

    pub fn for_figures(&self) -> FontdbResolver {
        let mut fonts = Database::new();
        for font in &self.0 {
            for id in fonts.load_font_source(Source::Binary(Arc::new(font.data().clone()))) {
                if fonts.face(id).is_some_and(|face| face.index != font.index()) {
                    fonts.remove_face(id);
                }
            }
        }
        FontdbResolver::new(|| fonts)
    }

    pub fn for_pdf(&self) -> Vec<Font> {
        let files = TYPST_FONTS.into_iter().chain([dejavu::sans_mono::regular(), dejavu::sans_mono::bold()]);
        files.filter_map(|data| Font::new(Bytes::new(data), 0)).chain(self.0.iter().cloned()).collect()
    }
}

fn covers(font: &Font, c: char) -> bool {
    font.info().coverage.contains(c.into())
}
