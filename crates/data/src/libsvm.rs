//! LIBSVM text: `label index:value …` on each line, where an absent index means 0.

use fitlab_core::preprocessing::MAX_TERMS;

use crate::chunks::{Boundary, CHUNK_BYTES, Chunk, Chunks, process};
use crate::column::{ColumnBuilder, number};
use crate::error::excerpt;
use crate::number::{NumberStyle, is_number, read_plain};
use crate::reader::Columns;
use crate::{Decimal, Input, Kind, Place, Problem, Result, Table, Wanted};

/// Where the label stands among the columns, whose other positions are the file's own indices.
pub(crate) const LABEL: usize = MAX_TERMS + 1;

pub(crate) struct Libsvm {
    newline: u8,
    skip: usize,
}

impl Libsvm {
    /// Whether most of the first lines are a number followed by pairs.
    pub fn recognizes(sample: &[u8], newline: u8) -> bool {
        let is_pair = |token: &[u8]| token.iter().filter(|&&byte| byte == b':').count() == 1;
        let lines = sample.split(|&byte| byte == newline).map(|line| tokens(line).take(3).collect::<Vec<_>>());
        let lines: Vec<Vec<&[u8]>> = lines.take(1000).filter(|tokens| tokens.len() > 1).take(20).collect();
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
            let (mut first, mut last) = (1, 0);
            format.for_each_row(&chunk, |_, _, pairs| {
                pairs.iter().for_each(|&(index, _)| (first, last) = (index.min(first), index.max(last)));
                Ok(())
            })?;
            Ok((first, last))
        };
        let (mut first, mut last) = (1, 0);
        process(format.chunks(input, 1)?, indices, |(from, to): (usize, usize)| {
            (first, last) = (first.min(from), last.max(to));
            Ok(())
        })?;
        let features = (first..=last).map(|index| (format!("x{index}"), Kind::Numbers, index));
        Ok((format, features.chain([("y".into(), Kind::Numbers, LABEL)]).collect()))
    }

    /// The position of a feature such as `x7`, which is all zeros in a file that never mentions it.
    pub fn position_of(name: &str) -> Option<usize> {
        name.strip_prefix('x')?.parse().ok().filter(|&index| index <= MAX_TERMS)
    }

    /// Chunks short enough that their zeros, once written out in `columns` columns, stay small.
    pub fn chunks(&self, input: &Input, columns: usize) -> Result<impl Iterator<Item = Result<Chunk>> + Send + use<>> {
        let max_lines = ((1 << 20) / columns.max(1)).max(columns / 2);
        Ok(Chunks::new(
            input.text()?,
            Boundary { newline: self.newline, separator: None, max_lines, max_bytes: CHUNK_BYTES },
            1,
        ))
    }

    pub fn parse(&self, chunk: &Chunk, wanted: &[Wanted]) -> Result<Table> {
        let capacity = memchr::memchr_iter(self.newline, &chunk.text).count() + 1;
        let style = NumberStyle::default();
        let mut columns: Vec<_> = wanted.iter().map(|wanted| ColumnBuilder::new(wanted, style, capacity)).collect();
        let (mut lines, mut cells) = (Vec::new(), vec![None; LABEL + 1]);
        self.for_each_row(chunk, |line, label, pairs| {
            cells[LABEL] = Some(label);
            pairs.iter().for_each(|&(index, value)| cells[index] = Some(value));
            for column in &mut columns {
                let wanted = column.wanted;
                let value = cells[wanted.position].map_or(Ok(0.0), |cell| value(cell, wanted));
                value
                    .and_then(|value| column.push_number(value))
                    .map_err(|problem| problem.on_line(line).in_column(&wanted.name))?;
            }
            pairs.iter().for_each(|&(index, _)| cells[index] = None);
            lines.push(line);
            Ok(())
        })?;
        Ok(Table::new(columns, lines, Place::Line))
    }

    /// Shows `visit` each row's line, label and pairs, which may come in any order but not twice.
    fn for_each_row<'a>(
        &self,
        chunk: &'a Chunk,
        mut visit: impl FnMut(usize, &'a [u8], &[(usize, &'a [u8])]) -> Result<()>,
    ) -> Result<()> {
        let (mut pairs, mut last_seen_on) = (Vec::new(), vec![0; MAX_TERMS + 1]);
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
    if let Some(value) = read_plain(cell, Decimal::Point) {
        return Ok(value);
    }
    let text = String::from_utf8_lossy(cell);
    if wanted.missing.iter().any(|marker| *marker == text) {
        Ok(f64::NAN)
    } else {
        number(&text, NumberStyle::default())
    }
}
