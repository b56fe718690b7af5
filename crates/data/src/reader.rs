//! One way in for every format.

use std::io::Read;
use std::ops::Range;

use flate2::read::MultiGzDecoder;

use crate::chunks::{CHUNK_BYTES, Chunk, newline_of, process};
use crate::delimited::Delimited;
use crate::libsvm::Libsvm;
use crate::number::NumberStyle;
use crate::parquet::{Parquet, Slice};
use crate::{
    DateOrder, Decimal, Error, Input, Kind, MissingMarker, Options, Problem, Result, Separator, Table, levels, workbook,
};

enum Format {
    Delimited(Box<Delimited>),
    Libsvm(Libsvm),
    Parquet(Parquet),
}

/// A file whose format and columns are known, from its content and not its name.
pub struct Reader {
    input: Input,
    format: Format,
    columns: Columns,
    options: Options,
    /// Which sheet of a workbook this is, in words.
    sheet: Option<String>,
    progress: Box<dyn Fn(f64) + Send + Sync>,
}

/// A column of the file.
pub(crate) struct Heading {
    pub name: String,
    pub kind: Kind,
    /// In the format's own terms.
    pub position: usize,
    pub style: NumberStyle,
}

pub(crate) type Columns = Vec<Heading>;

impl Heading {
    pub fn new(name: String, kind: Kind, position: usize) -> Self {
        Self { name, kind, position, style: NumberStyle::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReadAs {
    Numbers,
    Words,
    /// Dates, as the number of days since 1970-01-01.
    Days,
    /// Words, just as they are written.
    Text,
}

/// A column to read, and how.
#[derive(Clone, Debug)]
pub struct Wanted {
    /// Its name in the tables.
    pub name: String,
    pub read_as: ReadAs,
    /// Whether numbers that are mostly 0 may come as a sparse column.
    pub allows_sparse: bool,
    /// The texts that mark a missing value, besides the usual ones.
    pub missing: Vec<String>,
    /// The levels of a model. Words that mean one of them are spelt as it is.
    pub known_levels: Vec<String>,
    pub date_order: Option<DateOrder>,
    /// Whether it is read along for another purpose than to be fitted.
    pub(crate) is_aside: bool,
    pub(crate) position: usize,
    pub(crate) style: NumberStyle,
}

impl Wanted {
    pub fn as_words(&self) -> bool {
        matches!(self.read_as, ReadAs::Words | ReadAs::Text)
    }

    /// Whether each of its values becomes a term, so that many of them call for longer batches.
    pub(crate) fn has_levels(&self) -> bool {
        self.as_words() && !self.is_aside
    }

    pub(crate) fn is_marked(&self, cell: &str) -> bool {
        self.missing.iter().any(|marker| marker == cell)
    }
}

impl Reader {
    pub fn open(input: Input, options: &Options) -> Result<Self> {
        let name = input.name().to_owned();
        Self::unpack(input, options.clone()).map_err(|error| error.in_file(name))
    }

    /// Takes a table out of gzip or a workbook, and finds its format.
    fn unpack(mut input: Input, mut options: Options) -> Result<Self> {
        const GZIP: &[u8] = b"\x1f\x8b";
        if starts_with(&input, GZIP)? {
            input = Input::spool(input.name(), MultiGzDecoder::new(input.bytes()?))?;
        }
        let mut sheet = None;
        if starts_with(&input, workbook::MAGIC)? {
            let (csv, which) = workbook::sheet_as_csv(&input, options.sheet.as_deref())?;
            (input, sheet) = (csv, Some(which));
            options.separator = Some(Separator::Comma);
            options.decimal = Some(Decimal::Point);
        } else if options.sheet.is_some() {
            return Err(Problem::NotAWorkbook.into());
        } else {
            input = input.encoded_as(options.encoding);
        }
        let (format, columns) = infer(&input, &options)?;
        Ok(Self { input, format, columns, options, sheet, progress: Box::new(|_| {}) })
    }

    /// Takes a file of lone numbers for LIBSVM rows whose features are all 0, if those are the `names` looked for.
    pub fn expect(&mut self, names: &[&str]) -> Result<()> {
        let are_indices = names.len() > 1 && names.iter().all(|name| Libsvm::position_of(name).is_some());
        if self.lacks_header() && self.columns.len() == 1 && are_indices {
            let (format, columns) = Libsvm::infer(&self.input, b'\n', self.options.skip)?;
            (self.format, self.columns) = (Format::Libsvm(format), columns);
        }
        Ok(())
    }

    /// Whether a last row may be a sum of the others: not in LIBSVM, nor where the user says where the table ends.
    pub(crate) fn may_hold_sums(&self) -> bool {
        self.options.skip_footer.is_none() && !matches!(self.format, Format::Libsvm(_))
    }

    /// Tells `progress` what share of the file each pass has reached.
    #[must_use]
    pub fn with_progress(self, progress: impl Fn(f64) + Send + Sync + 'static) -> Self {
        Self { progress: Box::new(progress), ..self }
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        self.input.name()
    }

    /// The format in words.
    pub fn describe(&self) -> String {
        match &self.format {
            Format::Delimited(format) => match &self.sheet {
                Some(sheet) => format!("{sheet}, with {}", format.describe_start()),
                None => format.describe(),
            },
            Format::Libsvm(_) => "LIBSVM text".into(),
            Format::Parquet(_) => "Parquet".into(),
        }
    }

    pub fn columns(&self) -> impl DoubleEndedIterator<Item = (&str, Kind)> {
        self.columns.iter().map(|column| (column.name.as_str(), column.kind))
    }

    pub(crate) fn lacks_header(&self) -> bool {
        matches!(&self.format, Format::Delimited(format) if !format.has_header())
    }

    /// Names the columns of a file that has no header, if it has just that many.
    pub fn name_columns(&mut self, names: &[&str]) {
        if self.lacks_header() && names.len() == self.columns.len() {
            self.columns.iter_mut().zip(names).for_each(|(column, name)| column.name = (*name).into());
        }
    }

    /// The column of that name, or else the only one that differs from it in letter case alone.
    pub fn find(&self, name: &str) -> Result<(&str, Kind)> {
        self.lookup(name).map(|column| (column.name.as_str(), column.kind))
    }

    fn lookup(&self, name: &str) -> Result<&Heading> {
        const SHOWN: usize = 30;
        let exact = self.columns.iter().find(|column| column.name == name);
        let found = exact.or_else(|| {
            let mut alike =
                self.columns.iter().filter(|column| column.name.to_lowercase() == name.trim().to_lowercase());
            alike.next().filter(|_| alike.next().is_none())
        });
        found.ok_or_else(|| {
            let more = (self.columns.len() > SHOWN).then(|| format!("and {} more", self.columns.len() - SHOWN));
            let known = self
                .columns()
                .take(SHOWN)
                .map(|(name, _)| format!("{name:?}"))
                .chain(more)
                .collect::<Vec<_>>()
                .join(", ");
            self.error(Problem::NoSuchColumn { name: name.into(), known })
        })
    }

    /// A request for the column `name`, which keeps that spelling in the tables.
    pub fn want(&self, name: &str, read_as: ReadAs) -> Result<Wanted> {
        let implied = Libsvm::position_of(name).filter(|_| matches!(self.format, Format::Libsvm(_)));
        let position = implied.map_or_else(|| self.lookup(name).map(|column| column.position), Ok)?;
        let mut missing = Vec::new();
        for MissingMarker { column, text } in &self.options.missing {
            let marked = column.as_ref().map(|column| self.lookup(column)).transpose()?;
            missing.extend(marked.is_none_or(|column| column.position == position).then(|| text.clone()));
        }
        let style = if implied.is_some() { NumberStyle::default() } else { self.lookup(name)?.style.clone() };
        let known_levels = Vec::new();
        Ok(Wanted {
            is_aside: read_as == ReadAs::Text,
            name: name.into(),
            read_as,
            allows_sparse: false,
            missing,
            known_levels,
            date_order: self.options.date_order.or(style.date_order),
            position,
            style,
        })
    }

    /// `problem`, in this file.
    pub fn error(&self, problem: impl Into<Error>) -> Error {
        problem.into().in_file(self.name())
    }

    /// Reads the file in batches of bounded size. `map` runs on all threads; `consume` gets its results in order.
    pub fn scan<T: Send>(
        &self,
        wanted: &[Wanted],
        map: impl Fn(Table) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let mut done = 0.0;
        let map = |index, piece: Piece| Ok((piece.0, map(self.parse(index, piece, wanted)?)?));
        let consume = |(share, mapped)| {
            done += share;
            (self.progress)(done);
            consume(mapped)
        };
        let scanned = self.pieces(wanted).and_then(|pieces| process(pieces, map, consume));
        (self.progress)(1.0);
        scanned.map_err(|error| self.error(error))
    }

    /// The places of the rows, if each line is one. That takes no parsing.
    pub fn likely_places(&self, wanted: &[Wanted]) -> Result<Range<usize>> {
        if let Format::Parquet(format) = &self.format {
            return Ok(1..format.rows() + 1);
        }
        let mut lines: Option<Range<usize>> = None;
        for piece in self.pieces(wanted).map_err(|error| self.error(error))? {
            // What is wrong with the file is for the real pass to say, which meets its faults in order.
            let Ok((_, Content::Text(chunk))) = piece else { break };
            let after_last = &chunk.text[chunk.text.trim_ascii_end().len()..];
            let breaks_after = after_last.iter().filter(|&&byte| byte == newline_of(after_last)).count();
            let end = (chunk.first_line + chunk.lines + 1).saturating_sub(breaks_after);
            lines = Some(lines.map_or(chunk.first_line, |lines| lines.start)..end);
        }
        Ok(lines.unwrap_or_default())
    }

    fn pieces<'a>(&'a self, wanted: &'a [Wanted]) -> Result<Box<dyn Iterator<Item = Result<Piece>> + Send + 'a>> {
        let size = self.input.bytes().and_then(|file| file.metadata()).map_or(1.0, |file| file.len() as f64);
        let of_text =
            move |chunk: Result<Chunk>| chunk.map(|chunk| (chunk.text.len() as f64 / size, Content::Text(chunk)));
        Ok(match &self.format {
            Format::Delimited(format) => Box::new(format.chunks(&self.input, wanted)?.map(of_text)),
            Format::Libsvm(format) => Box::new(format.chunks(&self.input, wanted)?.map(of_text)),
            Format::Parquet(format) => {
                let piece = |slice: Slice| (slice.rows as f64 / format.rows() as f64, Content::Rows(slice));
                Box::new(format.slices(wanted)?.map(move |slice| slice.map(piece)))
            }
        })
    }

    fn parse(&self, index: usize, (share, content): Piece, wanted: &[Wanted]) -> Result<Table> {
        let mut table = match (&self.format, content) {
            (Format::Delimited(format), Content::Text(chunk)) => format.parse(chunk, wanted),
            (Format::Libsvm(format), Content::Text(chunk)) => format.parse(&chunk, wanted),
            (_, Content::Rows(slice)) => Parquet::parse(slice, wanted),
            _ => unreachable!("each format parses its own pieces"),
        }?;
        for (j, wanted) in wanted.iter().enumerate().filter(|(_, wanted)| !wanted.known_levels.is_empty()) {
            let located = |(row, problem)| Error::from(problem).at(table.places.of(row)).in_column(&wanted.name);
            let column = levels::respell(&table.frame.columns()[j], &wanted.known_levels).map_err(located)?;
            table.frame.replace(j, column);
        }
        table.index = index;
        table.share = share;
        Ok(table)
    }
}

/// Part of a file, and its share of the whole.
type Piece = (f64, Content);

enum Content {
    Text(Chunk),
    Rows(Slice),
}

fn starts_with(input: &Input, magic: &[u8]) -> Result<bool> {
    let mut start = Vec::new();
    if input.folder().is_none() {
        input.bytes()?.take(magic.len() as u64).read_to_end(&mut start)?;
    }
    Ok(start == magic)
}

fn infer(input: &Input, options: &Options) -> Result<(Format, Columns)> {
    let parquet = || Parquet::infer(input, options).map(|(format, columns)| (Format::Parquet(format), columns));
    if input.folder().is_some() {
        return parquet();
    }
    let mut sample = Vec::new();
    let is_whole_file = input.text()?.take(CHUNK_BYTES as u64).read_to_end(&mut sample)? < CHUNK_BYTES;
    let newline = newline_of(&sample);
    if sample[..sample.len().min(4096)].contains(&0) {
        if sample.starts_with(Parquet::MAGIC) { parquet() } else { Err(Problem::Binary.into()) }
    } else if options.separator.is_none() && Libsvm::recognizes(&sample, newline) {
        Libsvm::infer(input, newline, options.skip).map(|(format, columns)| (Format::Libsvm(format), columns))
    } else {
        let (format, columns) = Delimited::infer(&sample, is_whole_file, newline, options)?;
        Ok((Format::Delimited(Box::new(format)), columns))
    }
}
