//! Cuts text into chunks of whole rows, and works on several of them at once.

use std::io::Read;

use fitlab_core::preprocessing::MAX_TERMS;
use memchr::{memchr_iter, memrchr};
use rayon::prelude::*;

use crate::{Problem, Result};

pub(crate) const CHUNK_BYTES: usize = 4 << 20;
/// The last chunk holds at least this much, so that what stands under a table is in it.
pub(crate) const FOOTER_BYTES: usize = 64 << 10;

/// Each batch costs a fit O(terms²) whatever its length, so a table with many terms comes in longer batches.
/// A byte of text takes more memory in a sparse term than in a dense one, so those count half.
pub(crate) fn chunk_bytes(dense: usize, sparse: usize) -> usize {
    (8 * (dense + sparse.min(MAX_TERMS) / 2).pow(2)).clamp(CHUNK_BYTES, 32 * CHUNK_BYTES)
}

pub(crate) struct Chunk {
    pub text: Vec<u8>,
    pub first_line: usize,
    /// Its line breaks.
    pub lines: usize,
    pub is_last: bool,
}

/// Where a chunk may end.
#[derive(Clone, Copy)]
pub(crate) struct Boundary {
    pub newline: u8,
    /// With a separator, cells may be quoted, and a line break inside quotes ends no row.
    pub separator: Option<u8>,
    pub max_lines: usize,
    pub max_bytes: usize,
}

/// The byte that ends lines: CR only in files that have no LF, as older Mac programs write them.
pub(crate) fn newline_of(sample: &[u8]) -> u8 {
    if sample.contains(&b'\n') { b'\n' } else { b'\r' }
}

pub(crate) struct Chunks<R> {
    source: R,
    boundary: Boundary,
    rest: Vec<u8>,
    line: usize,
}

impl<R: Read> Chunks<R> {
    /// `source` starts on line `line`.
    pub fn new(source: R, boundary: Boundary, line: usize) -> Self {
        Self { source, boundary, rest: Vec::new(), line }
    }

    fn read_chunk(&mut self) -> Result<Option<Chunk>> {
        let Boundary { newline, separator, max_lines, max_bytes } = self.boundary;
        let mut text = std::mem::take(&mut self.rest);
        let wanted = max_bytes - text.len();
        text.reserve_exact(wanted);
        let at_end = self.source.by_ref().take(wanted as u64).read_to_end(&mut text)? < wanted;
        if text.is_empty() {
            return Ok(None);
        }
        let open = if at_end { &text[..] } else { &text[..text.len() - FOOTER_BYTES] };
        let last_row_end = match separator {
            Some(separator) => check_quotes(open, newline, separator, self.line, at_end)?,
            None => memrchr(newline, open),
        };
        let full = (max_lines < text.len()).then(|| memchr_iter(newline, &text).nth(max_lines - 1)).flatten();
        let end = match full.or(last_row_end.filter(|_| !at_end)) {
            Some(newline) => newline + 1,
            None if at_end => text.len(),
            None => return Err(Problem::RowTooLong { mebibytes: max_bytes >> 20 }.on_line(self.line)),
        };
        let first_line = self.line;
        let lines = memchr_iter(newline, &text[..end]).count();
        self.line += lines;
        self.rest = text.split_off(end);
        Ok(Some(Chunk { text, first_line, lines, is_last: at_end && self.rest.is_empty() }))
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read_chunk().transpose()
    }
}

/// Refuses a quote that is never closed, and otherwise returns the last line break outside quotes.
///
/// As in the `csv-core` crate, a quote opens only at the start of a cell, and inside quotes `""` is a quote.
/// One that seems to close lines later, in the middle of a cell, has swallowed the rows between.
pub(crate) fn check_quotes(
    text: &[u8],
    newline: u8,
    separator: u8,
    first_line: usize,
    is_whole: bool,
) -> Result<Option<usize>> {
    let unclosed =
        |quote: usize| Problem::UnclosedQuote.on_line(first_line + memchr_iter(newline, &text[..quote]).count());
    let divides = |byte: u8| [separator, b'\n', b'\r'].contains(&byte) || (separator == b' ' && byte == b'\t');
    let last_between = |from: usize, to: usize| memrchr(newline, &text[from..to]).map(|offset| from + offset);
    let mut last = None;
    let mut open = None;
    let mut outside_from = 0;
    let mut quotes = memchr_iter(b'"', text).peekable();
    while let Some(quote) = quotes.next() {
        match open {
            None if quote == 0 || divides(text[quote - 1]) => {
                last = last_between(outside_from, quote).or(last);
                open = Some(quote);
            }
            Some(opening) if quotes.next_if_eq(&(quote + 1)).is_none() => {
                let ends_cell = text.get(quote + 1).is_none_or(|&next| divides(next) || next == b' ');
                if !ends_cell && last_between(opening, quote).is_some() {
                    return Err(unclosed(opening));
                }
                open = None;
                outside_from = quote + 1;
            }
            _ => {}
        }
    }
    match open {
        Some(opening) if is_whole || text.len() - opening > CHUNK_BYTES / 2 => Err(unclosed(opening)),
        Some(_) => Ok(last),
        None => Ok(last_between(outside_from, text.len()).or(last)),
    }
}

/// Maps `items` on all threads, a few at a time while the next few are read, and consumes the results in order.
pub(crate) fn process<I: Send, T: Send>(
    items: impl Iterator<Item = Result<I>> + Send,
    map: impl Fn(usize, I) -> Result<T> + Sync,
    mut consume: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let mut items = items.enumerate();
    let map = |(index, item): (usize, Result<I>)| map(index, item?);
    // Most files are one item, which is not worth starting threads for.
    let mut wave: Vec<_> = items.by_ref().take(2).collect();
    if wave.len() < 2 {
        return wave.into_iter().try_for_each(|item| consume(map(item)?));
    }
    // Capped, so that memory does not grow with the number of cores.
    let at_once = (2 * rayon::current_num_threads()).min(8);
    while !wave.is_empty() {
        let work =
            || wave.into_par_iter().map(map).collect::<Vec<_>>().into_iter().try_for_each(|result| consume(result?));
        let (done, next) = rayon::join(work, || items.by_ref().take(at_once).collect());
        done?;
        wave = next;
    }
    Ok(())
}
