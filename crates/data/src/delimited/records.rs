//! The rows of some text, each with its line number, and without the blank ones.

use csv::ByteRecord;
use memchr::memchr_iter;

use crate::Separator;
use crate::column::clean;

#[derive(Clone, Default)]
pub(super) struct Row {
    cells: ByteRecord,
    /// The line on which it starts.
    pub line: usize,
    /// Where it starts in the text.
    pub offset: usize,
}

impl Row {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn cell(&self, j: usize) -> &[u8] {
        self.cells.get(j).unwrap_or_default()
    }

    /// The cleaned cell, if it is valid text.
    pub fn text(&self, j: usize) -> Option<&str> {
        clean(self.cell(j)).ok()
    }

    pub fn is_blank(&self, j: usize) -> bool {
        self.cell(j).trim_ascii().is_empty()
    }

    /// Whether it has `width` cells, and after those at most blank ones.
    #[inline]
    pub fn fits(&self, width: usize) -> bool {
        self.len() >= width && (width..self.len()).all(|j| self.is_blank(j))
    }

    /// The first cell, if that marks a spreadsheet's row of totals.
    #[inline]
    pub fn totals_label(&self) -> Option<String> {
        const LABELS: [&str; 6] = ["total", "totals", "grand total", "sum", "summe", "gesamt"];
        let first = self.cell(0).trim_ascii();
        let label = first.strip_suffix(b":").unwrap_or(first);
        LABELS.iter().any(|known| label.eq_ignore_ascii_case(known.as_bytes())).then(|| crate::error::excerpt(first))
    }
}

pub(super) struct Records<'a> {
    text: &'a [u8],
    reader: csv::Reader<&'a [u8]>,
    separator: Separator,
    newline: u8,
    row: Row,
    spare: ByteRecord,
}

impl<'a> Records<'a> {
    /// The text as [`Records::new`] needs it: where runs of blanks separate, a tab is a space.
    pub fn prepare(mut text: Vec<u8>, separator: Separator) -> Vec<u8> {
        if separator == Separator::Spaces {
            text.iter_mut().for_each(|byte| *byte = if *byte == b'\t' { b' ' } else { *byte });
        }
        text
    }

    pub fn new(text: &'a [u8], separator: Separator, newline: u8, first_line: usize) -> Self {
        let reader =
            csv::ReaderBuilder::new().delimiter(separator.byte()).has_headers(false).flexible(true).from_reader(text);
        Self {
            text,
            reader,
            separator,
            newline,
            row: Row { line: first_line, ..Row::default() },
            spare: ByteRecord::new(),
        }
    }

    /// Lends the next row, whose buffers are reused.
    pub fn next(&mut self) -> Option<&Row> {
        loop {
            // The reader stands before any empty lines that it is about to skip.
            let from = self.reader.position().byte() as usize;
            let start = from + self.text[from..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
            // Reading bytes from memory with any number of fields cannot fail.
            self.reader.read_byte_record(&mut self.row.cells).ok().filter(|&found| found)?;
            self.row.line += memchr_iter(self.newline, &self.text[self.row.offset..start]).count();
            self.row.offset = start;
            if self.separator == Separator::Spaces {
                self.spare.clear();
                self.spare.extend(self.row.cells.iter().filter(|cell| !cell.is_empty()));
                std::mem::swap(&mut self.spare, &mut self.row.cells);
            }
            // A table of one column writes a missing value as "", to tell it from a blank line.
            if !(0..self.row.len()).all(|j| self.row.is_blank(j)) || (self.row.len() == 1 && self.text[start] == b'"') {
                return Some(&self.row);
            }
        }
    }
}
