//! LIBSVM text: `label index:value …` on each line, where an absent index means 0.

use fitlab_core::preprocessing::{Column, MAX_TERMS, Values};

use crate::chunks::{Boundary, Chunk, Chunks, chunk_bytes, process};
use crate::column::{ColumnBuilder, missing_numbers, number};
use crate::error::excerpt;
use crate::number::is_number;
use crate::plain_number::read_plain;
use crate::reader::{Columns, Heading};
use crate::{Decimal, Input, Kind, Place, Problem, Result, Table, Wanted};

/// Where the label stands among the columns, whose other positions are the file's own indices.
pub(crate) const LABEL: usize = MAX_TERMS + 1;

/// A column is kept sparse if at most one row in this many has a value. Above that, dense products are quicker.
const ROWS_PER_ENTRY: usize = 8;

type Entries = Vec<(usize, f64)>;

pub(crate) struct Libsvm {
    newline: u8,
    skip: usize,
}

impl Libsvm {
    /// Whether most of the first lines are a number followed by pairs.
    pub fn recognizes(sample: &[u8], newline: u8) -> bool {
        let is_pair = |token: &[u8]| token.iter().filter(|&&byte| byte == b':').count() == 1;
        let lines = sample.split(|&byte| byte == newline).map(|line| tokens(line).take(3).collect::<Vec<_>>());
        let lines: Vec<Vec<&[u8]>> = lines.filter(|tokens| tokens.len() > 1).take(20).collect();
        let matches = |tokens: &&Vec<&[u8]>| {
            str::from_utf8(tokens[0]).is_ok_and(is_number) && is_pair(tokens[1]) && is_pair(tokens[tokens.len() - 1])
        };
        let has_header = lines.first().is_some_and(|first| {
            !matches(&first) && sample.split(|&b| b == newline).take(20).all(|line| tokens(line).count() <= 2)
        });
        !lines.is_empty() && !has_header && 2 * lines.iter().filter(matches).count() >= lines.len()
    }

    /// Reads the whole file once, since only its highest index tells how many columns it has.
    pub fn infer(input: &Input, newline: u8, skip: usize) -> Result<(Self, Columns)> {
        let format = Self { newline, skip };
        let indices = |_, chunk: Chunk| {
            let mut first = 1;
            let mut last = 0;
            format.for_each_row(&chunk, |_, _, pairs| {
                pairs.iter().for_each(|&(index, _)| (first, last) = (index.min(first), index.max(last)));
                Ok(())
            })?;
            Ok((first, last))
        };
        let mut first = 1;
        let mut last = 0;
        process(format.chunks(input, &[])?, indices, |(from, to): (usize, usize)| {
            (first, last) = (first.min(from), last.max(to));
            Ok(())
        })?;
        let features = (first..=last).map(|index| Heading::new(format!("x{index}"), Kind::Numbers, index));
        Ok((format, features.chain([Heading::new("y".into(), Kind::Numbers, LABEL)]).collect()))
    }

    /// The position of a feature such as `x7`, which is all zeros in a file that never mentions it.
    pub fn position_of(name: &str) -> Option<usize> {
        name.strip_prefix('x')?.parse().ok().filter(|&index| index <= MAX_TERMS)
    }

    /// Chunks short enough that the columns whose zeros must be written out stay small.
    pub fn chunks(
        &self,
        input: &Input,
        wanted: &[Wanted],
    ) -> Result<impl Iterator<Item = Result<Chunk>> + Send + use<>> {
        let dense = wanted.iter().filter(|wanted| !may_be_sparse(wanted)).count();
        let max_lines = ((1 << 20) / dense.max(1)).max(dense / 2);
        let max_bytes = chunk_bytes(0, wanted.len() - dense);
        Ok(Chunks::new(input.text()?, Boundary { newline: self.newline, separator: None, max_lines, max_bytes }, 1))
    }

    pub fn parse(&self, chunk: &Chunk, wanted: &[Wanted]) -> Result<Table> {
        let (lines, entries) = self.entries(chunk, wanted)?;
        let column = |(wanted, mut entries): (&Wanted, Entries)| {
            let rows = lines.len();
            if may_be_sparse(wanted) && ROWS_PER_ENTRY * entries.len() <= rows {
                let markers = missing_numbers(wanted);
                entries.iter_mut().filter(|entry| markers.contains(&entry.1)).for_each(|entry| entry.1 = f64::NAN);
                return Ok(Column { name: wanted.name.clone(), values: Values::Sparse { rows, entries } });
            }
            let mut column = ColumnBuilder::new(wanted, rows);
            let mut entries = entries.into_iter().peekable();
            for (row, &line) in lines.iter().enumerate() {
                let value = entries.next_if(|entry| entry.0 == row).map_or(0.0, |entry| entry.1);
                column.push_number(value).map_err(|problem| problem.on_line(line).in_column(&wanted.name))?;
            }
            Ok(column.finish())
        };
        let columns = wanted.iter().zip(entries).map(column).collect::<Result<_>>()?;
        Ok(Table::new(columns, lines, Place::Line))
    }

    /// Each row's line, and for each wanted column the rows that mention it, with their values.
    fn entries(&self, chunk: &Chunk, wanted: &[Wanted]) -> Result<(Vec<usize>, Vec<Entries>)> {
        let mut lines = Vec::new();
        let mut entries = vec![Vec::new(); wanted.len()];
        // Two names that differ in letter case can ask for the same index.
        let mut asked_by = vec![Vec::new(); LABEL + 1];
        wanted.iter().enumerate().for_each(|(j, wanted)| asked_by[wanted.position].push(j));
        self.for_each_row(chunk, |line, label, pairs| {
            for &(index, cell) in pairs.iter().chain(&[(LABEL, label)]) {
                for &j in &asked_by[index] {
                    let value =
                        value(cell, &wanted[j]).map_err(|problem| problem.on_line(line).in_column(&wanted[j].name))?;
                    entries[j].push((lines.len(), value));
                }
            }
            lines.push(line);
            Ok(())
        })?;
        Ok((lines, entries))
    }

    /// Shows `visit` each row's line, label and pairs, which may come in any order but not twice.
    fn for_each_row<'a>(
        &self,
        chunk: &'a Chunk,
        mut visit: impl FnMut(usize, &'a [u8], &[(usize, &'a [u8])]) -> Result<()>,
    ) -> Result<()> {
        let mut pairs = Vec::new();
        let mut last_seen_on = vec![0; MAX_TERMS + 1];
        let lines = (chunk.first_line..).zip(chunk.text.split(|&byte| byte == self.newline));
        for (line, text) in lines.filter(|&(line, _)| line > self.skip) {
            let mut tokens = tokens(text);
            let Some(label) = tokens.next() else { continue };
            pairs.clear();
            for token in tokens.filter(|token| !token.starts_with(b"qid:")) {
                let (index, value) = pair(token).map_err(|problem| problem.on_line(line))?;
                if std::mem::replace(&mut last_seen_on[index], line) == line {
                    return Err(Problem::DuplicateIndex { index }.on_line(line));
                }
                pairs.push((index, value));
            }
            visit(line, label, &pairs)?;
        }
        Ok(())
    }
}

/// Not if a 0 stands for something else: a level, or a missing value.
fn may_be_sparse(wanted: &Wanted) -> bool {
    wanted.allows_sparse && !wanted.as_words() && !missing_numbers(wanted).contains(&0.0)
}

/// The words of a line, up to any comment.
fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line[..memchr::memchr(b'#', line).unwrap_or(line.len())]
        .split(u8::is_ascii_whitespace)
        .filter(|token| !token.is_empty())
}

fn pair(token: &[u8]) -> Result<(usize, &[u8]), Problem> {
    let (index, rest) = token.split_at(token.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let ([_, ..], [b':', value @ ..], 2..) = (index, rest, rest.len()) else {
        return Err(Problem::NotAPair { found: excerpt(token) });
    };
    let parsed = index
        .iter()
        .try_fold(0, |sum, digit| Some(10 * sum + usize::from(digit - b'0')).filter(|&sum| sum <= MAX_TERMS));
    parsed.map(|index| (index, value)).ok_or_else(|| Problem::IndexTooLarge { found: excerpt(index), limit: MAX_TERMS })
}

fn value(cell: &[u8], wanted: &Wanted) -> Result<f64, Problem> {
    read_plain(cell, Decimal::Point).map_or_else(|| number(&String::from_utf8_lossy(cell), wanted), Ok)
}
