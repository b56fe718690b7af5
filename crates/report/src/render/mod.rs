//! Renders a document to the bytes of its files. Writing them is up to the caller.

mod markdown;
mod pdf;
mod terminal;
mod typst_source;

use rayon::prelude::*;
use resvg::{tiny_skia, usvg};

pub use markdown::markdown;
pub use terminal::{Detail, terminal};

use crate::fonts::Fonts;
use crate::{Document, figure};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot draw the figure `{name}`: {reason}")]
    Figure { name: String, reason: String },
    #[error("cannot typeset the report: {0}")]
    Typesetting(String),
    #[error("no font has the characters {0:?}, which would show as boxes")]
    Glyphs(String),
    #[error("{0}: this is not a font file that can be read")]
    Font(String),
    #[error("cannot fill the report's template: {0}")]
    Template(String),
}

/// A path inside the output folder, and what goes there.
pub type File = (String, Vec<u8>);

/// `report.md`, each figure as SVG, PNG and CSV under `figures/`, and if asked `report.pdf`.
/// `fonts` are tried before the system's, for characters that the embedded ones lack.
pub fn files(document: &Document, with_pdf: bool, fonts: &[std::path::PathBuf]) -> Result<Vec<File>, Error> {
    let figures: Vec<_> = document.figures().collect();
    let svgs: Vec<String> = figures.par_iter().map(|figure| figure::svg(figure, document.stamp.as_deref())).collect();
    let markdown = markdown(document);
    let fonts = Fonts::covering(svgs.iter().chain(with_pdf.then_some(&markdown)), fonts)?;
    let figure_fonts = fonts.for_figures();
    let of_figure = |(figure, svg): (&&crate::Figure, &String)| {
        let png = png(svg, &figure_fonts).map_err(|reason| Error::Figure { name: figure.name.clone(), reason })?;
        let forms = [("svg", Some(svg.clone().into_bytes())), ("png", Some(png)), ("csv", figure::csv(figure))];
        Ok(forms
            .into_iter()
            .filter_map(|(form, bytes)| Some((format!("figures/{}.{form}", figure.name), bytes?)))
            .collect())
    };
    let (pdf, pictures) = rayon::join(
        || with_pdf.then(|| pdf::typeset(typst_source::source(document), &svgs, fonts.for_pdf())).transpose(),
        || figures.par_iter().zip(&svgs).map(of_figure).collect::<Result<Vec<Vec<File>>, Error>>(),
    );
    let mut files: Vec<File> = pictures?.into_iter().flatten().collect();
    files.extend(pdf?.map(|pdf| ("report.pdf".into(), pdf)));
    files.push(("report.md".into(), markdown.into_bytes()));
    Ok(files)
}

fn png(svg: &str, font: &dyn usvg::FontResolver) -> Result<Vec<u8>, String> {
    const ZOOM: f32 = 1.5;
    let resolvers = usvg::Resolvers { font, ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map_err(|error| error.to_string())?;
    let width = tree.size().width() * ZOOM;
    let height = tree.size().height() * ZOOM;
    let mut pixels = tiny_skia::Pixmap::new(width as u32, height as u32).ok_or("it has no area")?;
    resvg::render(&tree, tiny_skia::Transform::from_scale(ZOOM, ZOOM), &mut pixels.as_mut());
    pixels.encode_png().map_err(|error| error.to_string())
}

/// A CSV cell that a spreadsheet shows as text and never runs as a formula.
pub fn spreadsheet_text(text: &str) -> String {
    let text = crate::document::printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}
