//! Finds the table in a text file: its separator, its width, its header, and the title above it.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::header;
use super::margins::Margins;
use super::records::{Records, Row};
use crate::chunks::check_quotes;
use crate::column::{clean, tidy};
use crate::kind::is_quantity;
use crate::number::{is_number, is_price, means_missing};
use crate::{Options, Problem, Result, Separator};

/// The most columns in a file. Fewer may go into a model.
const MAX_COLUMNS: usize = 20_000;
const SAMPLE_ROWS: usize = 100;

pub(super) struct Layout {
    /// `None` for a column with no name.
    pub names: Vec<Option<String>>,
    pub has_header: bool,
    pub has_title: bool,
    /// The line of the header, or else of the first row.
    pub first_line: usize,
    /// Where the first row of data starts.
    pub data_offset: usize,
    pub data_line: usize,
    pub units_lines: Vec<usize>,
    pub margins: Margins,
}

pub(super) fn infer(sample: &[u8], is_whole_file: bool, newline: u8, options: &Options) -> Result<(Separator, Layout)> {
    let skipped =
        options.skip.checked_sub(1).map_or(Some(0), |last| Some(memchr::memchr_iter(newline, sample).nth(last)? + 1));
    let skipped = skipped.ok_or(Problem::Empty)?;
    let text = &sample[skipped..];
    let occurs =
        |separator: &Separator| *separator == Separator::Comma || memchr::memchr(separator.byte(), text).is_some();
    let candidates =
        options.separator.map_or_else(|| Separator::ALL.into_iter().filter(occurs).collect(), |given| vec![given]);
    let mut grids: Vec<Grid> =
        candidates.into_iter().map(|separator| Grid::new(text, is_whole_file, separator, newline, options)).collect();
    // Spaces also occur beside and between the cells of any other separator, so they must not win on a title alone.
    if grids.iter().any(|grid| grid.separator != Separator::Spaces && grid.is_convincing()) {
        grids.retain(|grid| grid.separator != Separator::Spaces);
    }
    let best = grids.into_iter().min_by_key(|grid| Reverse(grid.score())).ok_or(Problem::Empty)?;
    if best.rows.is_empty() && !is_whole_file {
        return Err(Problem::RowTooLong { mebibytes: sample.len() >> 20 }.on_line(options.skip + 1));
    }
    let layout = best.layout(text, options);
    if layout.is_err() {
        check_quotes(text, newline, best.separator.byte(), options.skip + 1, is_whole_file)?;
    }
    let layout = layout?;
    Ok((best.separator, Layout { data_offset: skipped + layout.data_offset, ..layout }))
}

/// The first rows as one separator splits them.
struct Grid {
    separator: Separator,
    rows: Vec<Row>,
    width: usize,
}

impl Grid {
    fn new(text: &[u8], is_whole_file: bool, separator: Separator, newline: u8, options: &Options) -> Self {
        let text = Records::prepare(text.to_vec(), separator);
        let mut records = Records::new(&text, separator, newline, options.skip + 1);
        let mut rows: Vec<Row> = std::iter::from_fn(|| records.next().cloned()).take(SAMPLE_ROWS).collect();
        if !is_whole_file {
            rows.pop(); // It may be cut off where the sample ends.
        }
        let frequency = |len: usize| rows.iter().filter(|row| row.len() == len).count();
        let mut width = rows.iter().map(Row::len).max_by_key(|&len| (frequency(len), len)).unwrap_or(1);
        while width > 1 && rows.iter().all(|row| row.is_blank(width - 1)) {
            width -= 1;
        }
        Self { separator, rows, width }
    }

    fn table_rows(&self) -> impl DoubleEndedIterator<Item = &Row> {
        self.rows.iter().filter(|row| row.fits(self.width))
    }

    /// The share of numbers among the filled cells of the last rows, in thousandths.
    fn numeric_share(&self) -> usize {
        let cells: Vec<&str> = self.table_rows().rev().take(10).flat_map(Row::filled).collect();
        1000 * cells.iter().filter(|cell| is_number(cell) || is_price(cell)).count() / cells.len().max(1)
    }

    /// Whether a cell such as `5 oak 91` shows that spaces separate, and that this separator is a decimal comma.
    fn joins_numbers(&self) -> bool {
        let joins = |cell: &str| {
            !is_number(cell)
                && [cell.split_whitespace().next(), cell.split_whitespace().last()].into_iter().flatten().all(is_number)
        };
        self.table_rows().rev().take(10).all(|row| row.filled().any(joins))
    }

    fn is_convincing(&self) -> bool {
        self.width > 1
            && 2 * self.table_rows().count() > self.rows.len()
            && self.numeric_share() > 0
            && !self.joins_numbers()
    }

    /// Splitting at all comes first, then how few rows disagree, then how many cells are numbers.
    /// A single column beats splits that only its words or decimal commas allow.
    fn score(&self) -> (bool, Reverse<usize>, usize) {
        let misfits = self.rows.len() - self.table_rows().count();
        let is_headed = self.rows.first().is_some_and(|row| row.fits(self.width));
        let splits = self.width > 1 && (is_headed || self.numeric_share() > 0);
        (splits, Reverse(misfits), if self.joins_numbers() { 0 } else { self.numeric_share() })
    }

    fn layout(&self, text: &[u8], options: &Options) -> Result<Layout> {
        if self.width > MAX_COLUMNS {
            return Err(Problem::TooManyColumns { found: self.width, limit: MAX_COLUMNS }.into());
        }
        let missing: Vec<String> = options.missing.iter().map(|marker| marker.text.clone()).collect();
        let mut margins = Margins { width: self.width, numeric: self.numeric(&missing), above: Vec::new(), missing };
        let (start, names) = self.find_start(text, &margins, options)?;
        let has_header = names.is_some();
        self.check_title(start, has_header)?;
        let below = start + usize::from(has_header);
        let units = self.rows[below..].iter().take_while(|row| has_header && margins.is_units(row)).count();
        margins.above = self.rows[..below + units].to_vec();
        // Right after the last line above, since a row of empty cells is a row too.
        let (data_offset, data_line) = match margins.above.last() {
            Some(last) if has_header => (last.end, last.next_line),
            _ => (self.rows[start].offset, self.rows[start].line),
        };
        self.rows.get(below + units).ok_or(Problem::Empty)?;
        Ok(Layout {
            names: distinct(names.unwrap_or_else(|| vec![String::new(); self.width]), self.rows[start].line)?,
            has_header,
            has_title: start > 0,
            first_line: self.rows[start].line,
            data_offset,
            data_line,
            units_lines: self.rows[below..below + units].iter().map(|row| row.line).collect(),
            margins,
        })
    }

    /// The columns that hold mostly numbers in the lower rows, where no title reaches.
    fn numeric(&self, missing: &[String]) -> Vec<usize> {
        let lower: Vec<&Row> = self.table_rows().rev().take(self.table_rows().count().div_ceil(2).min(40)).collect();
        let is_value = |cell: &&str| !means_missing(cell) && !missing.iter().any(|marker| marker == cell);
        let is_numeric = |&j: &usize| {
            let cells: Vec<&str> = lower.iter().map(|row| row.text(j)).filter(is_value).collect();
            !cells.is_empty() && 2 * cells.iter().filter(|cell| is_quantity(cell)).count() >= cells.len()
        };
        (0..self.width).filter(is_numeric).collect()
    }

    /// The row on which the table starts, and its names if it is a header: one that has text above numbers.
    fn find_start(&self, text: &[u8], margins: &Margins, options: &Options) -> Result<(usize, Option<Vec<String>>)> {
        let fitting: Vec<usize> = (0..self.rows.len()).filter(|&i| self.rows[i].fits(self.width)).collect();
        let first_fitting = *fitting.first().ok_or(Problem::Empty)?;
        let first_data = fitting.iter().position(|&i| margins.is_data(&self.rows[i]));
        let rows_from = |i: usize| self.rows[i..].iter().filter(|row| row.fits(self.width)).collect::<Vec<_>>();
        let names_in = |i: usize| {
            let name = |j: usize| clean(self.rows[i].cell(j)).map(|name| name.to_owned());
            (0..self.width).map(name).collect::<Result<Vec<_>, _>>().map_err(|found| found.on_line(self.rows[i].line))
        };
        if options.header == Some(false) {
            return Ok((first_fitting, None));
        }
        if let Some(above) = first_data.and_then(|k| fitting[k].checked_sub(1)) {
            let row = &self.rows[above];
            if let Some(names) = header::in_comment(&String::from_utf8_lossy(&text[row.offset..row.end]), self.width) {
                return Ok((above, Some(names)));
            } else if above + 1 == first_fitting && header::lacks_row_names(row, &rows_from(above + 1), self.width) {
                let mut names = names_in(above)?;
                names.rotate_right(1);
                return Ok((above, Some(names)));
            }
        }

        // The fullest row above the data; of equals, the first of the last paragraph.
        let has_number = |i: usize| margins.values(&self.rows[i]).any(is_number);
        let has_text = |i: usize| !margins.values(&self.rows[i]).all(is_number);
        let paragraph = |i: usize| self.rows[i].line - i.min(self.rows[i].line);
        let above = fitting[..first_data.unwrap_or(1)].iter().copied().filter(|&i| first_data.is_none() || has_text(i));
        let found = above.min_by_key(|&i| Reverse((!has_number(i), self.rows[i].filled().count(), paragraph(i))));
        let start = found.unwrap_or(first_fitting);
        let first = &self.rows[start];
        let below = rows_from(start + 1);
        let is_header = options.header.or(found.map(|_| true)).or_else(|| header::of_figures(first, &below, margins));
        let unclear = || Problem::AmbiguousHeader { found: first.filled().take(3).collect::<Vec<_>>().join(", ") };
        let is_header = is_header.ok_or_else(|| unclear().on_line(first.line))?;
        Ok((start, is_header.then(|| names_in(start)).transpose()?))
    }

    /// Refuses to pass over a row that may be data, or a header of the wrong width, as if it were a title.
    fn check_title(&self, start: usize, has_header: bool) -> Result<()> {
        for (i, row) in self.rows[..start].iter().enumerate().filter(|(_, row)| !row.cell(0).starts_with(b"#")) {
            let filled = row.filled().count();
            let is_data =
                2 * row.filled().filter(|cell| is_number(cell)).count() > filled && (filled > 1 || !has_header);
            let is_adjacent = i + 1 == start && row.line + 1 == self.rows[start].line;
            let may_be_header =
                !has_header && is_adjacent && (filled > 1 || self.width == 2) && 2 * filled >= self.width;
            if is_data || may_be_header {
                return Err(Problem::FieldCount { expected: self.width, found: row.len() }.on_line(row.line));
            }
        }
        Ok(())
    }
}

/// `None` for a column with no name.
fn distinct(names: Vec<String>, line: usize) -> Result<Vec<Option<String>>> {
    let mut seen = HashSet::new();
    let name = |(j, name): (usize, String)| {
        let name = tidy(name.strip_prefix("# ").filter(|_| j == 0).unwrap_or(&name)).into_owned();
        let shown = if name.is_empty() { format!("column_{}", j + 1) } else { name.clone() };
        if !seen.insert(shown.clone()) {
            return Err(Problem::DuplicateName.on_line(line).in_column(&shown));
        }
        Ok(Some(name).filter(|name| !name.is_empty()))
    };
    names.into_iter().enumerate().map(name).collect()
}
