//! The rows of some text, each with its line number, and without the blank ones.

use csv_core::ReadRecordResult;
use memchr::{memchr_iter, memchr3};

use crate::Separator;
use crate::column::clean;

#[derive(Clone, Default)]
pub(super) struct Row {
    /// The cells one after another, `gap` bytes apart.
    bytes: Vec<u8>,
    gap: usize,
    /// Where each cell ends. Only the first `len` count.
    ends: Vec<usize>,
    len: usize,
    /// The line on which it starts.
    pub line: usize,
    /// Where it starts in the text.
    pub offset: usize,
    /// Where the line after it starts, and its number.
    pub end: usize,
    pub next_line: usize,
}

impl Row {
    pub fn len(&self) -> usize {
        self.len
    }

    /// Empty beyond the last cell.
    #[inline]
    pub fn cell(&self, j: usize) -> &[u8] {
        match j {
            _ if j >= self.len => &[],
            0 => &self.bytes[..self.ends[0]],
            _ => &self.bytes[self.ends[j - 1] + self.gap..self.ends[j]],
        }
    }

    /// The cleaned cell. One that is not valid text is a word like any other here, and is refused when it is read.
    pub fn text(&self, j: usize) -> &str {
        clean(self.cell(j)).unwrap_or("\u{fffd}")
    }

    pub fn filled(&self) -> impl Iterator<Item = &str> {
        (0..self.len).map(|j| self.text(j)).filter(|cell| !cell.is_empty())
    }

    pub fn is_blank(&self, j: usize) -> bool {
        self.cell(j).trim_ascii().is_empty()
    }

    /// Whether it has `width` cells, and after those at most blank ones.
    #[inline]
    pub fn fits(&self, width: usize) -> bool {
        self.len >= width && (width..self.len).all(|j| self.is_blank(j))
    }

    /// A line with no quotes needs no state machine, and splitting it with no branches is three times as fast.
    fn split(&mut self, line: &[u8], separator: u8) {
        self.bytes.clear();
        self.bytes.extend_from_slice(line);
        self.ends.resize(self.ends.len().max(line.len() + 1), 0);
        let mut cells = 0;
        for (at, &byte) in line.iter().enumerate() {
            self.ends[cells] = at;
            cells += usize::from(byte == separator);
        }
        self.ends[cells] = line.len();
        (self.len, self.gap) = (cells + 1, 1);
    }

    /// Reads the record at the start of `text`, and returns how many bytes it took.
    fn unquote(&mut self, reader: &mut csv_core::Reader, text: &[u8]) -> usize {
        let mut read = 0;
        let mut written = 0;
        let mut cells = 0;
        loop {
            let (result, more_read, more_written, more_cells) =
                reader.read_record(&text[read..], &mut self.bytes[written..], &mut self.ends[cells..]);
            (read, written, cells) = (read + more_read, written + more_written, cells + more_cells);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.bytes.resize(2 * written + 64, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * cells + 8, 0),
                ReadRecordResult::Record | ReadRecordResult::End => break,
            }
        }
        (self.len, self.gap) = (cells, 0);
        read
    }

    /// Makes a run of separators count as one.
    fn drop_empty_cells(&mut self) {
        let mut start = 0;
        let mut written = 0;
        let mut kept = 0;
        for j in 0..self.len {
            let cell = start..self.ends[j];
            start = cell.end + self.gap;
            if !cell.is_empty() {
                self.bytes.copy_within(cell.clone(), written);
                written += cell.len();
                self.ends[kept] = written;
                kept += 1;
            }
        }
        (self.len, self.gap) = (kept, 0);
    }
}

pub(super) struct Records<'a> {
    text: &'a [u8],
    /// Where the unread text starts, and on which line.
    pub at: usize,
    line: usize,
    separator: Separator,
    newline: u8,
    reader: csv_core::Reader,
    row: Row,
    /// The lines passed over as empty, each with its number of cells.
    pub empty: Vec<(usize, usize)>,
}

impl<'a> Records<'a> {
    /// The text as [`Records::new`] needs it: where runs of blanks separate, a tab is a space.
    pub fn prepare(mut text: Vec<u8>, separator: Separator) -> Vec<u8> {
        if separator == Separator::Spaces {
            text.iter_mut().for_each(|byte| *byte = if *byte == b'\t' { b' ' } else { *byte });
        }
        text
    }

    pub fn new(text: &'a [u8], separator: Separator, newline: u8, line: usize) -> Self {
        let reader = csv_core::ReaderBuilder::new().delimiter(separator.byte()).build();
        Self { text, at: 0, line, separator, newline, reader, row: Row::default(), empty: Vec::new() }
    }

    /// Goes on to the `next` line, and returns the number of the one that was read some other way.
    pub fn pass_line(&mut self, next: usize) -> usize {
        self.at = next;
        self.line += 1;
        self.line - 1
    }

    /// Lends the next row, whose buffers are reused.
    pub fn next(&mut self) -> Option<&Row> {
        loop {
            let rest = &self.text[self.at..];
            if matches!(rest.first()?, b'\r' | b'\n') {
                if rest[0] == self.newline {
                    self.empty.push((self.line, 0));
                    self.line += 1;
                }
                self.at += 1;
                continue;
            }
            (self.row.offset, self.row.line) = (self.at, self.line);
            let end = memchr3(b'\n', b'\r', b'"', rest).unwrap_or(rest.len());
            if rest.get(end) == Some(&b'"') {
                let taken = self.row.unquote(&mut self.reader, rest);
                self.at += taken;
                self.line += memchr_iter(self.newline, &rest[..taken]).count();
            } else {
                self.row.split(&rest[..end], self.separator.byte());
                self.at += end;
            }
            if self.text[self.at - 1] != self.newline {
                let line_break = self.text[self.at..].iter().take_while(|byte| matches!(byte, b'\r' | b'\n'));
                if let Some(last) = line_break.into_iter().position(|&byte| byte == self.newline) {
                    self.at += last + 1;
                    self.line += 1;
                }
            }
            self.row.end = self.at;
            self.row.next_line = self.line;
            if self.separator == Separator::Spaces {
                self.row.drop_empty_cells();
            }
            // A table of one column writes a missing value as "", to tell it from a blank line.
            if !(0..self.row.len).all(|j| self.row.is_blank(j)) || (self.row.len == 1 && rest[0] == b'"') {
                return Some(&self.row);
            }
            self.empty.push((self.row.line, self.row.len));
        }
    }
}
