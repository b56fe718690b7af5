//! Runs Typst in memory. It sees the source, the figures and the embedded fonts, and no clock or disk.

use typst::diag::{FileError, FileResult, SourceDiagnostic};
use typst::foundations::{Bytes, Datetime, Duration};
use typst::syntax::{FileId, Source};
use typst::text::{Font, FontBook};
use typst::utils::LazyHash;
use typst::{Library, LibraryExt, World};
use typst_layout::PagedDocument;

use super::Error;
use crate::fonts::FOR_PDF;

pub(super) fn typeset(source: String, figures: &[String]) -> Result<Vec<u8>, Error> {
    let world = Sealed {
        library: LazyHash::new(Library::default()),
        book: LazyHash::new(FontBook::from_fonts(FOR_PDF.iter())),
        source: Source::detached(source),
        figures: figures.iter().map(|svg| Bytes::from_string(svg.clone())).collect(),
    };
    let failed = |errors: &[SourceDiagnostic]| {
        Error::Typesetting(errors.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("; "))
    };
    let pages = typst::compile::<PagedDocument>(&world).output.map_err(|errors| failed(&errors))?;
    typst_pdf::pdf(&pages, &typst_pdf::PdfOptions::default()).map_err(|errors| failed(&errors))
}

struct Sealed {
    library: LazyHash<Library>,
    book: LazyHash<FontBook>,
    source: Source,
    figures: Vec<Bytes>,
}

impl World for Sealed {
    fn library(&self) -> &LazyHash<Library> {
        &self.library
    }

    fn book(&self) -> &LazyHash<FontBook> {
        &self.book
    }

    fn main(&self) -> FileId {
        self.source.id()
    }

    fn source(&self, id: FileId) -> FileResult<Source> {
        if id == self.source.id() { Ok(self.source.clone()) } else { Err(FileError::AccessDenied) }
    }

    fn file(&self, id: FileId) -> FileResult<Bytes> {
        let number = id.vpath().file_stem().and_then(|stem| stem.parse::<usize>().ok());
        number.and_then(|number| self.figures.get(number)).cloned().ok_or(FileError::AccessDenied)
    }

    fn font(&self, index: usize) -> Option<Font> {
        FOR_PDF.get(index).cloned()
    }

    fn today(&self, _: Option<Duration>) -> Option<Datetime> {
        None
    }
}
