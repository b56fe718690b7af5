//! Runs Typst in memory. It sees the source, the figures and the fonts, and no clock or disk.

use typst::diag::{FileError, FileResult, SourceDiagnostic};
use typst::foundations::{Bytes, Content, Datetime, Duration, NativeElement};
use typst::introspection::MetadataElem;
use typst::layout::{Abs, Frame, FrameItem, Point};
use typst::syntax::{FileId, Source};
use typst::text::{Font, FontBook};
use typst::utils::LazyHash;
use typst::{Library, LibraryExt, World};
use typst_layout::PagedDocument;

use super::Error;

pub(super) fn typeset(source: String, figures: &[String], fonts: Vec<Font>) -> Result<Vec<u8>, Error> {
    let mut world = Sealed {
        library: LazyHash::new(Library::default()),
        book: LazyHash::new(FontBook::from_fonts(&fonts)),
        fonts,
        source: Source::detached(""),
        figures: figures.iter().map(|svg| Bytes::from_string(svg.clone())).collect(),
    };
    let failed = |errors: &[SourceDiagnostic]| {
        Error::Typesetting(errors.iter().map(|error| error.message.as_str()).collect::<Vec<_>>().join("; "))
    };
    // Floating one exhibit moves all that follows, so they are settled one at a time.
    let mut floating: Vec<usize> = Vec::new();
    loop {
        let numbers: String = floating.iter().map(|number| format!("{number},")).collect();
        world.source.replace(&format!("#let floating = ({numbers})\n{source}"));
        let pages = typst::compile::<PagedDocument>(&world).output.map_err(|errors| failed(&errors))?;
        match after_gaps(&pages).find(|number| floating.last().is_none_or(|last| number > last)) {
            Some(number) => floating.push(number),
            None => return typst_pdf::pdf(&pages, &Default::default()).map_err(|errors| failed(&errors)),
        }
    }
}

/// The numbers of the exhibits that open a page, and leave much of the page before it empty.
fn after_gaps(pages: &PagedDocument) -> impl Iterator<Item = usize> {
    let introspector = pages.introspector();
    let margin = Abs::cm(2.3);
    let is_after_gap = move |mark: &Content| {
        let position = introspector.position(mark.location()?)?;
        let before = &pages.pages()[position.page.get().checked_sub(2)?].frame;
        let gap = before.height() - margin - lowest_mark(before, before.height() - margin);
        Some(position.point.y < margin + Abs::cm(2.5) && gap > Abs::cm(5.0))
    };
    let marks = introspector.elements().query(&MetadataElem::ELEM.select());
    (1..).zip(marks).filter(move |(_, mark)| is_after_gap(mark) == Some(true)).map(|(number, _)| number)
}

/// How far down something is drawn in `frame`, above `limit`.
fn lowest_mark(frame: &Frame, limit: Abs) -> Abs {
    let bottom = |(at, item): &(Point, FrameItem)| match item {
        _ if at.y > limit => Abs::zero(),
        FrameItem::Group(group) => at.y + lowest_mark(&group.frame, limit - at.y),
        FrameItem::Tag(_) => Abs::zero(),
        _ => at.y,
    };
    frame.items().map(bottom).max().unwrap_or_default()
}

struct Sealed {
    library: LazyHash<Library>,
    book: LazyHash<FontBook>,
    fonts: Vec<Font>,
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
        self.fonts.get(index).cloned()
    }

    fn today(&self, _: Option<Duration>) -> Option<Datetime> {
        None
    }
}
