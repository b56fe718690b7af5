//! One way in for every format.

use std::io::Read;

use crate::chunks::{CHUNK_BYTES, Chunk, newline_of, process};
use crate::delimited::Delimited;
use crate::libsvm::Libsvm;
use crate::parquet::{Parquet, Slice};
use crate::{Error, Input, Kind, MissingMarker, Options, Problem, Result, Table};

enum Format {
    Delimited(Delimited),
    Libsvm(Libsvm),
    Parquet(Parquet),
}

/// A file whose format and columns are known, from its content and not its name.
pub struct Reader {
    input: Input,
    format: Format,
    columns: Columns,
    missing: Vec<MissingMarker>,
}

/// A column to read, and how.
#[derive(Clone, Debug)]
pub struct Wanted {
    /// Its name in the tables.
    pub name: String,
    pub as_words: bool,
    /// Whether numbers that are mostly 0 may come as a sparse column.
    pub allows_sparse: bool,
    /// The texts that mark a missing value, besides the usual ones.
    pub missing: Vec<String>,
    pub(crate) position: usize,
}

impl Reader {
    pub fn open(input: Input, options: &Options) -> Result<Self> {
        let (format, columns) = infer(&input, options).map_err(|error| error.in_file(input.name()))?;
        Ok(Self { input, format, columns, missing: options.missing.clone() })
    }

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        self.input.name()
    }

    /// The format in words.
    pub fn describe(&self) -> String {
        match &self.format {
            Format::Delimited(format) => format.describe(),
            Format::Libsvm(_) => "LIBSVM text".into(),
            Format::Parquet(_) => "Parquet".into(),
        }
    }

    pub fn columns(&self) -> impl DoubleEndedIterator<Item = (&str, Kind)> {
        self.columns.iter().map(|(name, kind, _)| (name.as_str(), *kind))
    }

    /// Names the columns of a file that has no header, if it has just that many.
    pub fn name_columns(&mut self, names: &[&str]) {
        if matches!(&self.format, Format::Delimited(format) if !format.has_header())
            && names.len() == self.columns.len()
        {
            self.columns.iter_mut().zip(names).for_each(|(column, name)| column.0 = (*name).into());
        }
    }

    /// The column of that name, or else the only one that differs from it in letter case alone.
    pub fn find(&self, name: &str) -> Result<(&str, Kind)> {
        self.lookup(name).map(|(name, kind, _)| (name.as_str(), *kind))
    }

    fn lookup(&self, name: &str) -> Result<&(String, Kind, usize)> {
        const SHOWN: usize = 30;
        let exact = self.columns.iter().find(|column| column.0 == name);
        let found = exact.or_else(|| {
            let mut alike = self.columns.iter().filter(|column| column.0.to_lowercase() == name.trim().to_lowercase());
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
    pub fn want(&self, name: &str, as_words: bool) -> Result<Wanted> {
        let implied = Libsvm::position_of(name).filter(|_| matches!(self.format, Format::Libsvm(_)));
        let position = implied.map_or_else(|| self.lookup(name).map(|column| column.2), Ok)?;
        let mut missing = Vec::new();
        for MissingMarker { column, text } in &self.missing {
            if column.as_ref().map_or(Ok(position), |column| self.lookup(column).map(|column| column.2))? == position {
                missing.push(text.clone());
            }
        }
        Ok(Wanted { name: name.into(), as_words, allows_sparse: false, missing, position })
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
        let scanned = self
            .pieces(wanted)
            .and_then(|pieces| process(pieces, |index, piece| map(self.parse(index, piece, wanted)?), &mut consume));
        scanned.map_err(|error| self.error(error))
    }

    fn pieces<'a>(&'a self, wanted: &'a [Wanted]) -> Result<Box<dyn Iterator<Item = Result<Piece>> + Send + 'a>> {
        let size = self.input.bytes()?.metadata()?.len() as f64;
        let of_text =
            move |chunk: Result<Chunk>| chunk.map(|chunk| (chunk.text.len() as f64 / size, Content::Text(chunk)));
        Ok(match &self.format {
            Format::Delimited(format) => Box::new(format.chunks(&self.input, wanted)?.map(of_text)),
            Format::Libsvm(format) => Box::new(format.chunks(&self.input, wanted)?.map(of_text)),
            Format::Parquet(format) => {
                let piece = |slice: Slice| (slice.1.height() as f64 / format.rows() as f64, Content::Rows(slice));
                Box::new(format.slices(&self.input, wanted)?.map(move |slice| slice.map(piece)))
            }
        })
    }

    fn parse(&self, index: usize, (share, content): Piece, wanted: &[Wanted]) -> Result<Table> {
        let mut table = match (&self.format, content) {
            (Format::Delimited(format), Content::Text(chunk)) => format.parse(chunk, wanted),
            (Format::Libsvm(format), Content::Text(chunk)) => format.parse(&chunk, wanted),
            (Format::Parquet(format), Content::Rows(slice)) => format.parse(slice, wanted),
            _ => unreachable!("each format parses its own pieces"),
        }?;
        (table.index, table.share) = (index, share);
        Ok(table)
    }
}

/// Part of a file, and its share of the whole.
type Piece = (f64, Content);

enum Content {
    Text(Chunk),
    Rows(Slice),
}

/// Each column's name, kind and position in the format's own terms.
pub(crate) type Columns = Vec<(String, Kind, usize)>;

fn infer(input: &Input, options: &Options) -> Result<(Format, Columns)> {
    let in_order =
        |columns: Vec<(String, Kind)>| columns.into_iter().zip(0..).map(|((name, kind), j)| (name, kind, j)).collect();
    let mut sample = Vec::new();
    let is_whole_file = input.text()?.take(CHUNK_BYTES as u64).read_to_end(&mut sample)? < CHUNK_BYTES;
    let (newline, is_binary) = (newline_of(&sample), sample[..sample.len().min(4096)].contains(&0));
    if sample.starts_with(Parquet::MAGIC) && is_binary {
        Parquet::infer(input, options).map(|(format, columns)| (Format::Parquet(format), in_order(columns)))
    } else if is_binary {
        Err(Problem::Binary.into())
    } else if options.separator.is_none() && Libsvm::recognizes(&sample, newline) {
        Libsvm::infer(input, newline, options.skip).map(|(format, columns)| (Format::Libsvm(format), columns))
    } else {
        Delimited::infer(&sample, is_whole_file, newline, options)
            .map(|(format, columns)| (Format::Delimited(format), in_order(columns)))
    }
}
