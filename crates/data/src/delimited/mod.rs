//! Delimited text. It is split into cells here and not by polars, whose reader pads short rows and names no line in its
//! errors.

mod breaks;
mod header;
mod layout;
mod margins;
mod plain;
mod records;

use std::collections::{HashSet, VecDeque};
use std::io::Read;

use crate::chunks::{Boundary, Chunk, Chunks, FOOTER_BYTES, check_quotes, chunk_bytes};
use crate::column::ColumnBuilder;
use crate::number::NumberStyle;
use crate::reader::{Columns, Heading};
use crate::{Decimal, Input, Kind, Options, Place, Problem, Result, Separator, Table, Wanted};
use layout::Layout;
use margins::LONGEST_FOOTER;
use plain::PlainLines;
use records::{Records, Row};

const ROWS_FOR_KINDS: usize = 10_000;

pub(crate) struct Delimited {
    separator: Separator,
    newline: u8,
    layout: Layout,
    has_decimal_commas: bool,
    /// The rows to pass over at the end, if the user gave their number.
    footer: Option<usize>,
    first_rows: Vec<Row>,
}

impl Delimited {
    /// Works out the layout and the columns from the start of a file.
    pub fn infer(sample: &[u8], is_whole_file: bool, newline: u8, options: &Options) -> Result<(Self, Columns)> {
        let (separator, layout) = layout::infer(sample, is_whole_file, newline, options)?;
        let footer = options.skip_footer;
        let mut format = Self { separator, newline, layout, has_decimal_commas: false, footer, first_rows: Vec::new() };

        let body = Records::prepare(sample[format.layout.data_offset..].to_vec(), separator);
        check_quotes(&body, newline, separator.byte(), format.layout.data_line, is_whole_file)?;
        let end = if is_whole_file { format.find_footer(&body, format.layout.data_line).0 } else { body.len() };
        let mut records = Records::new(&body[..end], separator, newline, format.layout.data_line);
        let mut rows: Vec<Row> = std::iter::from_fn(|| records.next().cloned()).take(ROWS_FOR_KINDS).collect();
        let is_whole = is_whole_file && rows.len() < ROWS_FOR_KINDS;
        let margins = &format.layout.margins;
        rows.retain(|row| row.fits(margins.width) && margins.inside(row).is_none());

        let columns = format.columns(&rows, is_whole, options);
        format.has_decimal_commas = columns.iter().any(|column| column.style.decimal == Decimal::Comma);
        format.first_rows = rows;
        Ok((format, columns))
    }

    fn columns(&self, rows: &[Row], is_whole: bool, options: &Options) -> Columns {
        let is_marked = |cell: &str| options.missing.iter().any(|marker| marker.text == cell);
        let cells = |j: usize| Kind::enough_of(rows.iter().map(|row| row.text(j)).filter(|cell| !is_marked(cell)));
        let heading = |(j, name): (usize, &Option<String>)| {
            let shown = name.clone().unwrap_or_else(|| format!("column_{}", j + 1));
            let is_unnamed_index = j == 0 && self.layout.has_header && name.is_none();
            let judged_as = if is_unnamed_index { "" } else { name.as_deref().unwrap_or("column") };
            Heading::new(shown, Kind::of(judged_as, &cells(j), is_whole), j)
        };
        let mut columns: Columns = self.layout.names.iter().enumerate().map(heading).collect();
        let numeric: Vec<usize> = (0..columns.len()).filter(|&j| columns[j].kind == Kind::Numbers).collect();
        let numbers = rows.iter().flat_map(|row| numeric.iter().map(|&j| row.text(j)));
        let of_file = NumberStyle::of_file(numbers, options.decimal, self.separator == Separator::Comma);
        for column in &mut columns {
            column.style = of_file.for_column(column.kind, &cells(column.position));
        }
        columns
    }

    /// Such as "comma-separated text with a header, starting on line 3".
    pub fn describe(&self) -> String {
        let decimal = if self.has_decimal_commas { "decimal commas and " } else { "" };
        format!("{}-separated text with {decimal}{}", self.separator.name(), self.describe_start())
    }

    pub fn describe_start(&self) -> String {
        let Layout { has_header, first_line, has_title, .. } = self.layout;
        let header = if has_header { "a header" } else { "no header" };
        if has_title { format!("{header}, starting on line {first_line}") } else { header.into() }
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
        let levels = wanted.iter().filter(|column| column.has_levels()).map(levels).sum();
        let boundary = Boundary {
            newline: self.newline,
            separator: Some(self.separator.byte()),
            max_lines: usize::MAX,
            max_bytes: chunk_bytes(wanted.len(), levels),
        };
        Ok(Chunks::new(text, boundary, self.layout.data_line))
    }

    /// Where the table ends in the last `text` of the file, and each line under it with what it is.
    fn find_footer(&self, text: &[u8], first_line: usize) -> (usize, Vec<(usize, &'static str)>) {
        let mut last = VecDeque::new();
        let mut records = Records::new(text, self.separator, self.newline, first_line);
        let longest = self.footer.unwrap_or(LONGEST_FOOTER);
        while let Some(row) = records.next() {
            if row.offset + FOOTER_BYTES >= text.len() || self.footer.is_some() {
                last.push_back(row.clone());
                last.drain(..last.len().saturating_sub(longest));
            }
        }
        let last = last.make_contiguous();
        let found = match self.footer {
            Some(_) => vec!["the footer"; last.len()],
            None => self.layout.margins.footer(last, text),
        };
        let footer = &last[last.len() - found.len()..];
        (footer.first().map_or(text.len(), |row| row.offset), footer.iter().map(|row| row.line).zip(found).collect())
    }

    pub fn parse(&self, chunk: Chunk, wanted: &[Wanted]) -> Result<Table> {
        let text = Records::prepare(chunk.text, self.separator);
        let (end, footer) =
            if chunk.is_last { self.find_footer(&text, chunk.first_line) } else { (text.len(), Vec::new()) };
        let margins = &self.layout.margins;
        let capacity = (chunk.lines + 1).min(text.len() / margins.width + 1);
        let mut columns: Vec<_> = wanted.iter().map(|wanted| ColumnBuilder::new(wanted, capacity)).collect();
        let mut lines = Vec::with_capacity(capacity);
        let mut labelled = Vec::new();
        let mut passed_over = Vec::new();
        if chunk.first_line == self.layout.data_line {
            passed_over.extend(self.layout.units_lines.iter().map(|&line| (line, "units under the header")));
        }

        let mut records = Records::new(&text[..end], self.separator, self.newline, chunk.first_line);
        // A header of numbers would pass for a row.
        let has_numbers_above = margins.above.iter().any(|row| row.filled().all(crate::number::is_number));
        let plain = PlainLines::new(&columns, margins.width, self.separator.byte())
            .filter(|_| self.newline == b'\n' && !has_numbers_above);
        loop {
            if let Some(plain) = &plain {
                plain.read(&text[..end], records.at, &mut columns, margins, |next| lines.push(records.pass_line(next)));
                columns.iter_mut().for_each(|column| column.truncate(lines.len()));
            }
            let Some(row) = records.next() else { break };
            if let Some(what) = margins.inside(row) {
                passed_over.push((row.line, what));
            } else if let Err(error) = push_row(row, margins.width, &mut columns) {
                if !margins.is_total_among_numbers(row) {
                    return Err(error);
                }
                columns.iter_mut().for_each(|column| column.truncate(lines.len()));
                passed_over.push((row.line, "a total"));
            } else {
                labelled.extend(margins.may_be_total(row).then_some(lines.len()));
                lines.push(row.line);
            }
        }
        passed_over.extend(footer);
        let is_a_row = |&(_, cells): &(usize, usize)| cells > 1 || margins.width == 1;
        let empty_lines = records.empty.into_iter().filter(is_a_row).map(|(line, _)| line).collect();
        let table = Table::new(columns.into_iter().map(ColumnBuilder::finish).collect(), lines, Place::Line);
        Ok(Table { empty_lines, passed_over, labelled, ..table })
    }
}

fn push_row(row: &Row, width: usize, columns: &mut [ColumnBuilder]) -> Result<()> {
    if !row.fits(width) {
        return Err(Problem::FieldCount { expected: width, found: row.len() }.on_line(row.line));
    }
    for column in columns {
        let wanted = column.wanted;
        column.push(row.cell(wanted.position)).map_err(|problem| problem.on_line(row.line).in_column(&wanted.name))?;
    }
    Ok(())
}
