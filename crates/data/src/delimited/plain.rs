//! The quick way through a line that is all that most lines are: plain numbers, and words.
//!
//! It reads each number where it stands, with no split into cells first. At anything else it gives the line up, and
//! the careful way reads it.

use super::margins::Margins;
use crate::Decimal;
use crate::column::ColumnBuilder;
use crate::number::read_plain_start;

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

    /// Adds the line at `at` to `columns`, and returns where the next starts. If not, some of its cells may be added.
    #[inline]
    pub fn read(&self, text: &[u8], mut at: usize, columns: &mut [ColumnBuilder], margins: &Margins) -> Option<usize> {
        let mut has_number = false;
        if text.get(at) == Some(&b'#') {
            return None;
        }
        for (j, &cell_use) in self.uses.iter().enumerate() {
            if j > 0 {
                at = (*text.get(at)? == self.separator).then_some(at + 1)?;
            }
            if let Use::Number(column) = cell_use
                && let Some((value, length)) = read_plain_start(&text[at..], self.decimal)
            {
                columns[column].numbers.push(value);
                has_number = true;
                at += length;
                continue;
            }
            let (cell, length) = self.cell(&text[at..])?;
            if margins.draws_attention(j, cell) {
                return None;
            } else if let Use::Number(column) | Use::Other(column) = cell_use {
                columns[column].push(cell).ok()?;
            }
            at += length;
        }
        at += usize::from(text.get(at) == Some(&b'\r'));
        (has_number && *text.get(at)? == b'\n').then_some(at + 1)
    }

    /// The cell at the start of `text`, and its length with its quotes. `None` if these enclose a quote or a line break.
    #[inline]
    fn cell<'a>(&self, text: &'a [u8]) -> Option<(&'a [u8], usize)> {
        if let [b'"', inside @ ..] = text {
            let length = inside.iter().position(|byte| matches!(byte, b'"' | b'\n' | b'\r'))?;
            let is_closed = inside[length] == b'"' && inside.get(length + 1) != Some(&b'"');
            return is_closed.then(|| (&inside[..length], length + 2));
        }
        let length = text.iter().position(|&byte| byte == self.separator || matches!(byte, b'\n' | b'\r'))?;
        Some((&text[..length], length))
    }
}
