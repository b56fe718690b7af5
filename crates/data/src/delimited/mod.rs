//! Delimited text. It is split into cells here and not by polars, whose reader pads short rows and names no line in its errors.

mod layout;
mod records;

use std::collections::HashSet;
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
    first_rows: Vec<Row>,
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
                .is_ok_and(|ids| ids.iter().collect::<HashSet<_>>().len() == ids.len());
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
        Ok((Self { separator, newline, layout, style, first_rows: rows }, columns))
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

    pub fn chunks(
        &self,
        input: &Input,
        wanted: &[Wanted],
    ) -> Result<impl Iterator<Item = Result<Chunk>> + Send + use<>> {
        let mut text = input.text()?;
        std::io::copy(&mut text.by_ref().take(self.layout.data_offset as u64), &mut std::io::sink())?;
        let levels =
            |column: &Wanted| self.first_rows.iter().map(|row| row.cell(column.position)).collect::<HashSet<_>>().len();
        let levels = wanted.iter().filter(|column| column.as_words).map(levels).sum();
        let boundary = Boundary {
            newline: self.newline,
            separator: Some(self.separator.byte()),
            max_lines: usize::MAX,
            max_bytes: chunk_bytes(wanted.len(), levels),
        };
        Ok(Chunks::new(text, boundary, self.layout.data_line))
    }

    pub fn parse(&self, chunk: Chunk, wanted: &[Wanted]) -> Result<Table> {
        let (text, width) = (Records::prepare(chunk.text, self.separator), self.layout.names.len());
        let capacity = (memchr::memchr_iter(self.newline, &text).count() + 1).min(text.len() / width + 1);
        let mut columns: Vec<_> =
            wanted.iter().map(|wanted| ColumnBuilder::new(wanted, self.style, capacity)).collect();
        let (mut lines, mut last_offset) = (Vec::with_capacity(capacity), text.len());
        let mut records = Records::new(&text, self.separator, self.newline, chunk.first_line);
        while let Some(row) = records.next() {
            if !row.fits(width) {
                return Err(Problem::FieldCount { expected: width, found: row.len() }.on_line(row.line));
            }
            last_offset = row.offset;
            for column in &mut columns {
                let wanted = column.wanted;
                column
                    .push(row.cell(wanted.position))
                    .map_err(|problem| problem.on_line(row.line).in_column(&wanted.name))?;
            }
            lines.push(row.line);
        }
        match lines.last().filter(|_| chunk.is_last).zip(self.totals_label(text.split_at(last_offset))) {
            Some((&line, found)) => Err(Problem::TotalsRow { found }.on_line(line)),
            None => Ok(Table::new(columns, lines, Place::Line)),
        }
    }

    /// A label such as "Total" that starts the last row and no earlier one.
    fn totals_label(&self, (earlier, last): (&[u8], &[u8])) -> Option<String> {
        let records = |text| Records::new(text, self.separator, self.newline, 1);
        let (label, mut earlier) = (records(last).next()?.totals_label()?, records(earlier));
        std::iter::from_fn(|| Some(earlier.next()?.totals_label())).all(|label| label.is_none()).then_some(label)
    }
}
