//! Delimited text. The `csv` crate splits it into cells, since it can tell on which line each row starts.

mod layout;
mod records;

use std::io::Read;

use crate::chunks::{Boundary, Chunk, Chunks, chunk_bytes};
use crate::column::ColumnBuilder;
use crate::number::NumberStyle;
use crate::{Decimal, Input, Kind, Options, Place, Problem, Result, Separator, Table, Wanted};
use layout::Layout;
use records::{Records, Row};

pub(crate) struct Delimited {
    separator: Separator,
    newline: u8,
    layout: Layout,
    style: NumberStyle,
}

impl Delimited {
    /// Works out the layout and the columns from the start of a file.
    pub fn infer(
        sample: &[u8],
        is_whole_file: bool,
        newline: u8,
        options: &Options,
    ) -> Result<(Self, Vec<(String, Kind)>)> {
        const ROWS_FOR_KINDS: usize = 10_000;
        let (separator, layout) = layout::infer(sample, is_whole_file, newline, options)?;
        let body = Records::prepare(sample[layout.data_offset..].to_vec(), separator);
        let mut records = Records::new(&body, separator, newline, layout.data_line);
        let mut rows: Vec<Row> = std::iter::from_fn(|| records.next().cloned()).take(ROWS_FOR_KINDS).collect();
        let is_whole = is_whole_file && rows.len() < ROWS_FOR_KINDS;
        rows.retain(|row| row.fits(layout.names.len()));

        let kind = |(j, name): (usize, &Option<String>)| {
            let cells = || rows.iter().filter_map(|row| row.text(j));
            let counts_rows = cells()
                .map(str::parse::<u64>)
                .collect::<Result<Vec<_>, _>>()
                .is_ok_and(|ids| ids.iter().collect::<std::collections::HashSet<_>>().len() == ids.len());
            let is_index =
                j == 0 && layout.has_header && name.as_deref().is_none_or(|name| name == "Unnamed: 0") && counts_rows;
            let kind = if is_index { Kind::Ids } else { Kind::of(cells(), is_whole) };
            (name.clone().unwrap_or_else(|| format!("column_{}", j + 1)), kind)
        };
        let columns: Vec<(String, Kind)> = layout.names.iter().enumerate().map(kind).collect();
        let numeric: Vec<usize> = (0..columns.len()).filter(|&j| columns[j].1 == Kind::Numbers).collect();
        let numbers = rows.iter().flat_map(|row| numeric.iter().filter_map(|&j| row.text(j)));
        let style = match options.decimal {
            Some(decimal) => NumberStyle { decimal, groups: true },
            None => NumberStyle::infer(numbers, separator == Separator::Comma),
        };
        Ok((Self { separator, newline, layout, style }, columns))
    }

    /// Such as "comma-separated text with a header on line 3".
    pub fn describe(&self) -> String {
        let Layout { has_header, first_line, has_title, .. } = self.layout;
        let decimal = if self.style.decimal == Decimal::Comma { "decimal commas and " } else { "" };
        let header = if has_header { "a header" } else { "no header" };
        let start = if has_title { format!(", starting on line {first_line}") } else { String::new() };
        format!("{}-separated text with {decimal}{header}{start}", self.separator.name())
    }

    pub fn has_header(&self) -> bool {
        self.layout.has_header
    }

    pub fn chunks(&self, input: &Input, columns: usize) -> Result<impl Iterator<Item = Result<Chunk>> + Send + use<>> {
        let mut text = input.text()?;
        std::io::copy(&mut text.by_ref().take(self.layout.data_offset as u64), &mut std::io::sink())?;
        let boundary = Boundary {
            newline: self.newline,
            separator: Some(self.separator.byte()),
            max_lines: usize::MAX,
            max_bytes: chunk_bytes(columns),
        };
        Ok(Chunks::new(text, boundary, self.layout.data_line))
    }

    pub fn parse(&self, chunk: Chunk, wanted: &[Wanted]) -> Result<Table> {
        let (text, width) = (Records::prepare(chunk.text, self.separator), self.layout.names.len());
        let capacity = (memchr::memchr_iter(self.newline, &text).count() + 1).min(text.len() / width + 1);
        let mut columns: Vec<_> =
            wanted.iter().map(|wanted| ColumnBuilder::new(wanted, self.style, capacity)).collect();
        let (mut lines, mut totals) = (Vec::with_capacity(capacity), None);
        let mut records = Records::new(&text, self.separator, self.newline, chunk.first_line);
        while let Some(row) = records.next() {
            if !row.fits(width) {
                return Err(Problem::FieldCount { expected: width, found: row.len() }.on_line(row.line));
            }
            totals = row.totals_label().map(|found| Problem::TotalsRow { found }.on_line(row.line));
            for column in &mut columns {
                let wanted = column.wanted;
                column
                    .push(row.cell(wanted.position))
                    .map_err(|problem| problem.on_line(row.line).in_column(&wanted.name))?;
            }
            lines.push(row.line);
        }
        match totals {
            Some(error) if chunk.is_last && !self.is_a_level(&text, &lines) => Err(error),
            _ => Ok(Table::new(columns, lines, Place::Line)),
        }
    }

    /// Whether a label such as "total" starts more rows than the last, and so is an ordinary value.
    fn is_a_level(&self, text: &[u8], lines: &[usize]) -> bool {
        let mut records = Records::new(text, self.separator, self.newline, 1);
        std::iter::from_fn(|| Some(records.next()?.totals_label().is_some())).take(lines.len() - 1).any(|found| found)
    }
}
