//! Finds the table in a text file: its separator, its width, its header, and the title above it.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::records::{Records, Row};
use crate::column::{clean, tidy};
use crate::kind::is_quantity;
use crate::number::{is_number, means_missing};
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
    let layout = best.layout(options)?;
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
        let cells: Vec<&str> = self.table_rows().rev().take(10).flat_map(|row| self.filled(row)).collect();
        1000 * cells.iter().filter(|cell| is_number(cell)).count() / cells.len().max(1)
    }

    fn filled<'a>(&self, row: &'a Row) -> impl Iterator<Item = &'a str> + use<'a> {
        (0..row.len()).map(|j| row.text(j).unwrap_or("\u{fffd}")).filter(|cell| !cell.is_empty())
    }

    /// Whether a cell such as `5 oak 91` shows that spaces separate, and that this separator is a decimal comma.
    fn joins_numbers(&self) -> bool {
        let joins = |cell: &str| {
            !is_number(cell)
                && [cell.split_whitespace().next(), cell.split_whitespace().last()].into_iter().flatten().all(is_number)
        };
        self.table_rows().rev().take(10).all(|row| self.filled(row).any(joins))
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

    fn layout(&self, options: &Options) -> Result<Layout> {
        if self.width > MAX_COLUMNS {
            return Err(Problem::TooManyColumns { found: self.width, limit: MAX_COLUMNS }.into());
        }
        let (start, has_header) = self.find_start(options)?;
        let first = &self.rows[start];
        self.check_title(start, has_header)?;
        let data = self.rows.get(start + usize::from(has_header)).ok_or(Problem::Empty)?;
        let names = if has_header { self.names(first)? } else { vec![None; self.width] };
        Ok(Layout {
            names,
            has_header,
            has_title: start > 0,
            first_line: first.line,
            data_offset: data.offset,
            data_line: data.line,
        })
    }

    /// The row on which the table starts, and whether it is a header: one that has text above numbers.
    fn find_start(&self, options: &Options) -> Result<(usize, bool)> {
        let is_value = |cell: &str| !means_missing(cell) && !options.missing.iter().any(|marker| marker.text == cell);
        let value = |row: &'_ Row, j: usize| {
            row.text(j).map_or(Some("\u{fffd}".to_owned()), |cell| is_value(cell).then(|| cell.to_owned()))
        };
        let lower_rows: Vec<&Row> =
            self.table_rows().rev().take(self.table_rows().count().div_ceil(2).min(20)).collect();
        let is_numeric = |&j: &usize| {
            let cells: Vec<String> = lower_rows.iter().filter_map(|row| value(row, j)).collect();
            !cells.is_empty() && 2 * cells.iter().filter(|cell| is_number(cell)).count() >= cells.len()
        };
        let numeric: Vec<usize> = (0..self.width).filter(is_numeric).collect();
        let numbers_and_texts = |row: &Row| -> (Vec<String>, Vec<String>) {
            numeric.iter().filter_map(|&j| value(row, j)).partition(|cell| is_number(cell))
        };

        let fitting: Vec<usize> = (0..self.rows.len()).filter(|&i| self.rows[i].fits(self.width)).collect();
        let is_data = |&i: &usize| matches!(numbers_and_texts(&self.rows[i]), (numbers, texts) if !numbers.is_empty() && texts.is_empty());
        let first_data = fitting.iter().position(is_data);
        // The fullest row above the data; of equals, the first of the last paragraph.
        let paragraph = |i: usize| self.rows[i].line - i.min(self.rows[i].line);
        let is_label_row = |&i: &usize| first_data.is_none() || !numbers_and_texts(&self.rows[i]).1.is_empty();
        let above = fitting[..first_data.unwrap_or(fitting.len().min(1))].iter().copied().filter(is_label_row);
        let rank = |&i: &usize| {
            (numbers_and_texts(&self.rows[i]).0.is_empty(), self.filled(&self.rows[i]).count(), paragraph(i))
        };
        let header = above.min_by_key(|i| Reverse(rank(i)));
        let start = header.or(fitting.first().copied()).ok_or(Problem::Empty)?;
        if let Some(has_header) = options.header {
            return Ok((if has_header { start } else { fitting[0] }, has_header));
        }
        let (numbers, texts) = numbers_and_texts(&self.rows[start]);
        let is_typo = !numbers.is_empty() && texts.len() == 1 && is_quantity(&texts[0]);
        if header.is_some() && is_typo {
            return Err(Problem::AmbiguousHeader { found: texts[0].clone() }.on_line(self.rows[start].line));
        }
        Ok((start, header.is_some() || self.is_numbered_header(start, &numeric)))
    }

    /// Whether the `numeric` cells of a row count up, as years above columns that hold none, or as
    /// the `0,1,2,…` of pandas above columns of fractions.
    fn is_numbered_header(&self, start: usize, numeric: &[usize]) -> bool {
        let whole = |row: &Row, j: usize| row.text(j)?.parse::<u32>().ok();
        let is_year = |row: &Row, j: usize| whole(row, j).is_some_and(|year| (1800..2200).contains(&year));
        let (first, below) = (&self.rows[start], &self.rows[start + 1..]);
        let counts_up = numeric
            .windows(2)
            .all(|pair| whole(first, pair[0]).is_some_and(|n| n.checked_add(1) == whole(first, pair[1])));
        let heads_with_year =
            |&j: &usize| is_year(first, j) && 2 * below.iter().filter(|row| is_year(row, j)).count() < below.len();
        let has_fraction = |&j: &usize| below.iter().any(|row| row.cell(j).contains(&b'.'));
        let is_pandas = numeric.len() > 2 && whole(first, numeric[0]) == Some(0) && numeric.iter().all(has_fraction);
        counts_up && (is_pandas || (numeric.len() > 1 && numeric.iter().all(heads_with_year)))
    }

    /// Refuses to pass over a row that may be data, or a header of the wrong width, as if it were a title.
    fn check_title(&self, start: usize, has_header: bool) -> Result<()> {
        for (i, row) in self.rows[..start].iter().enumerate().filter(|(_, row)| !row.cell(0).starts_with(b"#")) {
            let (filled, numbers) = (self.filled(row).count(), self.filled(row).filter(|cell| is_number(cell)).count());
            let is_data = 2 * numbers > filled && (filled > 1 || !has_header);
            let is_adjacent = i + 1 == start && row.line + 1 == self.rows[start].line;
            let may_be_header =
                !has_header && is_adjacent && (filled > 1 || self.width == 2) && 2 * filled >= self.width;
            if is_data || may_be_header {
                return Err(Problem::FieldCount { expected: self.width, found: row.len() }.on_line(row.line));
            }
        }
        Ok(())
    }

    fn names(&self, header: &Row) -> Result<Vec<Option<String>>> {
        let mut seen = HashSet::new();
        let name = |j: usize| {
            let text = clean(header.cell(j)).map_err(|problem| problem.on_line(header.line))?;
            let name = Some(tidy(text.strip_prefix("# ").filter(|_| j == 0).unwrap_or(text)).into_owned())
                .filter(|name| !name.is_empty());
            let shown = name.clone().unwrap_or_else(|| format!("column_{}", j + 1));
            if seen.insert(shown.clone()) {
                Ok(name)
            } else {
                Err(Problem::DuplicateName.on_line(header.line).in_column(&shown))
            }
        };
        (0..self.width).map(name).collect()
    }
}
