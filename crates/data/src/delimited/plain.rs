//! The quick way through a line that is all that most lines are: plain numbers, and words.
//!
//! It reads each number where it stands, with no copy of its cell. At anything else it gives the line up, and
//! the careful way reads it.

use super::breaks::Breaks;
use super::margins::Margins;
use crate::Decimal;
use crate::column::ColumnBuilder;
use crate::plain_number::read_plain_start;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Nothing,
    /// Each with the place of its column among those that are built.
    Number(usize),
    Other(usize),
}

pub(super) struct PlainLines {
    /// For each cell of a line.
    uses: Vec<Use>,
    separator: u8,
    decimal: Decimal,
}

impl PlainLines {
    /// `None` unless some number is read, which is what tells a row from a header or a note.
    pub fn new(columns: &[ColumnBuilder], width: usize, separator: u8) -> Option<Self> {
        let mut uses = vec![Use::Nothing; width];
        for (j, column) in columns.iter().enumerate() {
            let place = uses.get_mut(column.wanted.position).filter(|place| **place == Use::Nothing)?;
            *place = if column.takes_plain_numbers { Use::Number(j) } else { Use::Other(j) };
        }
        let decimal = columns.iter().find(|column| column.takes_plain_numbers)?.wanted.style.decimal;
        (separator != b' ' && separator != decimal.mark()).then_some(Self { uses, separator, decimal })
    }

    /// Adds lines from `at` on to `columns`, and tells `passed` where each one's next starts, until one is not plain.
    /// Some cells of that one may be added too.
    pub fn read(
        &self,
        text: &[u8],
        mut at: usize,
        columns: &mut [ColumnBuilder],
        margins: &Margins,
        mut passed: impl FnMut(usize),
    ) {
        let mut breaks = Breaks::from(text, at, self.separator);
        while let Some(next) = self.line(text, at, &mut breaks, columns, margins) {
            passed(next);
            at = next;
        }
    }

    #[inline(always)]
    fn line(
        &self,
        text: &[u8],
        mut at: usize,
        breaks: &mut Breaks,
        columns: &mut [ColumnBuilder],
        margins: &Margins,
    ) -> Option<usize> {
        let mut has_number = false;
        let mut ending = self.separator;
        if *text.get(at)? == b'#' {
            return None;
        }
        for (j, &cell_use) in self.uses.iter().enumerate() {
            let mut end = breaks.next().filter(|_| ending == self.separator)?;
            if let Use::Number(column) = cell_use
                && let Some(value) = read_plain_start(&text[at..], end - at, self.decimal)
            {
                columns[column].numbers.push(value);
                has_number = true;
            } else {
                let mut cell = &text[at..end];
                if text[at] == b'"' {
                    cell = in_quotes(&text[at + 1..])?;
                    while end < at + cell.len() + 2 {
                        end = breaks.next()?;
                    }
                    (end == at + cell.len() + 2).then_some(())?;
                }
                if margins.draws_attention(j, cell) {
                    return None;
                } else if let Use::Number(column) | Use::Other(column) = cell_use {
                    columns[column].push(cell).ok()?;
                }
            }
            ending = text[end];
            at = end + 1;
        }
        if ending == b'\r' && breaks.next()? == at {
            ending = text[at];
            at += 1;
        }
        (has_number && ending == b'\n').then_some(at)
    }
}

/// What stands before the closing quote. `None` if a line break does.
fn in_quotes(text: &[u8]) -> Option<&[u8]> {
    let length = text.iter().position(|byte| matches!(byte, b'"' | b'\n' | b'\r'))?;
    (text[length] == b'"').then(|| &text[..length])
}
