//! Parquet, read by polars a row group at a time, or several small ones: one file, or a folder of parts.

use std::collections::HashSet;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Once, OnceLock};

use polars::io::parquet::metadata::FileMetadataRef;
use polars::prelude::{ArrowDataType, Column, DataFrame, DataType, ParquetReader, PolarsResult, SerReader};

use crate::chunks::chunk_bytes;
use crate::column::ColumnBuilder;
use crate::number::NumberStyle;
use crate::reader::{Columns, Heading};
use crate::{Error, Input, Kind, Options, Place, Problem, Result, Table, Wanted};

const SAMPLE_ROWS: usize = 10_000;

pub(crate) struct Parquet {
    parts: Vec<Part>,
    names: Vec<String>,
    /// The first cells of each column as text, once they have been read.
    samples: Vec<OnceLock<Vec<String>>>,
}

struct Part {
    source: Source,
    metadata: FileMetadataRef,
    fields: Vec<(String, ArrowDataType)>,
    /// The columns that are stored in the names of folders, as `year=2024` is.
    constants: Vec<(String, String)>,
}

enum Source {
    File(File),
    /// Opened when it is read, since there may be more parts than a process can hold open.
    Path(PathBuf),
}

/// Some consecutive rows, and how many come before them.
pub(crate) type Slice = (usize, DataFrame);

/// Runs polars, which answers some damaged files with a panic.
fn guarded<T>(read: impl FnOnce() -> PolarsResult<T>) -> Result<T> {
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        // Such a panic becomes the error below, so its own message would only alarm.
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            if !panic.location().is_some_and(|location| location.file().contains("polars")) {
                report(panic);
            }
        }));
    });
    match catch_unwind(AssertUnwindSafe(read)) {
        Ok(result) => result.map_err(|error| Problem::Parquet(error.to_string()).into()),
        Err(_) => Err(Problem::Parquet("it is damaged, or uses a type that is not supported".into()).into()),
    }
}

/// `None` for text and whole numbers, which have to be looked at.
fn kind_of(data_type: &ArrowDataType) -> Option<Kind> {
    use ArrowDataType as T;
    Some(match data_type {
        T::Utf8 | T::LargeUtf8 | T::Utf8View | T::Dictionary(..) => return None,
        T::Int8 | T::Int16 | T::Int32 | T::Int64 | T::UInt8 | T::UInt16 | T::UInt32 | T::UInt64 => return None,
        T::Float16 | T::Float32 | T::Float64 | T::Decimal(..) => Kind::Numbers,
        T::Boolean => Kind::Truths,
        T::Date32 | T::Date64 | T::Timestamp(..) | T::Time32(_) | T::Time64(_) | T::Duration(_) => Kind::Dates,
        T::Null => Kind::Nothing,
        _ => Kind::Nested,
    })
}

impl Source {
    fn reader(&self) -> Result<ParquetReader<File>> {
        Ok(ParquetReader::new(match self {
            Self::File(file) => file.try_clone()?,
            Self::Path(path) => File::open(path)?,
        }))
    }
}

impl Part {
    fn open(source: Source, constants: Vec<(String, String)>) -> Result<Self> {
        let mut reader = source.reader()?;
        let (schema, metadata) = guarded(|| Ok((reader.schema()?, reader.get_metadata()?.clone())))?;
        let fields = schema.iter_values().map(|field| (field.name.to_string(), field.dtype.clone())).collect();
        Ok(Self { source, metadata, fields, constants })
    }

    /// In the order of their names, without markers such as `_SUCCESS`.
    fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with(['.', '_']);
        let mut parts = Vec::new();
        for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_shown) {
            let path = entry.map_err(std::io::Error::from)?.into_path();
            if path.is_file() {
                crate::protect(&path);
                let folders = path.strip_prefix(folder).ok().and_then(Path::parent).into_iter().flatten();
                let constants = folders.filter_map(|name| partition(name.to_str()?)).collect();
                let part = Self::open(Source::Path(path.clone()), constants);
                parts.push(part.map_err(|error| error.in_file(path.display()))?);
            }
        }
        Ok(parts)
    }

    fn names(&self) -> Vec<String> {
        let stored = self.fields.iter().map(|(name, _)| name);
        let constants = self.constants.iter().map(|(name, _)| name).filter(|name| self.position(name).is_none());
        constants.chain(stored).cloned().collect()
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|(known, _)| known == name)
    }

    /// The columns in which pandas stored its index.
    fn index_columns(&self) -> Vec<String> {
        let entry = self.metadata.key_value_metadata().iter().flatten().find(|entry| entry.key == "pandas");
        let described = entry.and_then(|entry| serde_json::from_str::<serde_json::Value>(entry.value.as_ref()?).ok());
        let listed = described.as_ref().and_then(|pandas| pandas["index_columns"].as_array());
        listed.into_iter().flatten().filter_map(|name| Some(name.as_str()?.to_owned())).collect()
    }

    fn read(&self, names: &[&str], offset: usize, rows: usize) -> Result<DataFrame> {
        let mut reader = self.source.reader()?;
        reader.set_metadata(self.metadata.clone());
        let mut positions: Vec<usize> = names.iter().filter_map(|name| self.position(name)).collect();
        positions.sort_unstable();
        positions.dedup();
        let rows = rows.min(self.metadata.num_rows.saturating_sub(offset));
        let frame = guarded(|| reader.with_projection(Some(positions)).with_slice(Some((offset, rows))).finish())?;
        let constants =
            self.constants.iter().filter(|(name, _)| names.contains(&&**name) && self.position(name).is_none());
        let constants = constants.map(|(name, value)| Column::new(name.into(), vec![value.as_str(); rows]));
        let columns = frame.into_columns().into_iter().chain(constants).collect();
        let damaged = "it is damaged: a column has not as many rows as the file claims";
        DataFrame::new(rows, columns).map_err(|_| Problem::Parquet(damaged.into()).into())
    }

    /// The first row and the length of each run of row groups, none longer than `batch` unless a group is.
    fn stretches(&self, batch: usize) -> Vec<(usize, usize)> {
        let mut stretches: Vec<(usize, usize)> = Vec::new();
        for more in self.metadata.row_groups.iter().map(|group| group.num_rows()) {
            match stretches.last_mut() {
                Some((_, rows)) if *rows + more <= batch => *rows += more,
                last => {
                    let start = last.map_or(0, |(start, rows)| *start + *rows);
                    stretches.push((start, more));
                }
            }
        }
        stretches
    }
}

/// The column and the value in a folder's name, as Hive writes them.
fn partition(folder: &str) -> Option<(String, String)> {
    let (name, value) = folder.split_once('=')?;
    let value = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
    Some((name.into(), value.replace("__HIVE_DEFAULT_PARTITION__", "")))
}

impl Parquet {
    pub const MAGIC: &[u8] = b"PAR1";

    pub fn infer(input: &Input, options: &Options) -> Result<(Self, Columns)> {
        let parts = match input.folder() {
            Some(folder) => Part::all_in(folder)?,
            None => vec![Part::open(Source::File(input.bytes()?), Vec::new())?],
        };
        let names = parts.first().ok_or(Problem::Empty)?.names();
        let as_set = |names: Vec<String>| names.into_iter().collect::<HashSet<_>>();
        if parts.iter().any(|part| as_set(part.names()) != as_set(names.clone())) {
            return Err(Problem::Parquet("its parts do not all have the same columns".into()).into());
        }
        let format = Self { samples: vec![OnceLock::new(); names.len()], parts, names };
        let index = format.parts[0].index_columns();
        let columns = (0..format.names.len()).map(|j| format.heading(j, &index, options)).collect::<Result<_>>()?;
        Ok((format, columns))
    }

    fn heading(&self, position: usize, index: &[String], options: &Options) -> Result<Heading> {
        let name = &self.names[position];
        let first = &self.parts[0];
        let data_type = first.position(name).map(|j| &first.fields[j].1);
        let known = data_type.and_then(kind_of);
        let sample = if known.is_some() { &[][..] } else { self.sample(position)? };
        let cells: Vec<&str> = sample.iter().map(|cell| cell.trim()).collect();
        let is_whole = self.rows() <= cells.len();
        let kind = known.unwrap_or_else(|| match data_type {
            Some(stored) if !stored.is_numeric() => Kind::of_stored_text(name, &cells, is_whole),
            _ => Kind::of(name, &cells, is_whole),
        });
        let kind = if index.contains(name) && kind == Kind::Numbers { Kind::Index } else { kind };
        let style = NumberStyle::of_file(cells.iter().copied(), options.decimal, false).for_column(kind, &cells);
        Ok(Heading { name: name.clone(), kind, position, style })
    }

    pub fn rows(&self) -> usize {
        self.parts.iter().map(|part| part.metadata.num_rows).sum()
    }

    fn sample(&self, position: usize) -> Result<&[String]> {
        if let Some(cells) = self.samples[position].get() {
            return Ok(cells);
        }
        let mut cells = Vec::new();
        for part in &self.parts {
            if cells.len() < SAMPLE_ROWS {
                let sample = part.read(&[&self.names[position]], 0, SAMPLE_ROWS - cells.len())?;
                let text = guarded(|| Ok(sample.columns()[0].cast(&DataType::String)?.str()?.clone()))?;
                cells.extend(text.iter().map(|cell| cell.unwrap_or_default().to_owned()));
            }
        }
        Ok(self.samples[position].get_or_init(|| cells))
    }

    /// As many rows as a chunk of text would hold, at 4 bytes a cell.
    fn batch_rows(&self, wanted: &[Wanted]) -> Result<usize> {
        let levels = |column: &Wanted| Ok(self.sample(column.position)?.iter().collect::<HashSet<_>>().len());
        let levels = wanted.iter().filter(|column| column.as_words()).map(levels).sum::<Result<usize>>()?;
        Ok((chunk_bytes(wanted.len(), levels) / (4 * wanted.len().max(1))).max(1024))
    }

    pub fn slices<'a>(&'a self, wanted: &'a [Wanted]) -> Result<impl Iterator<Item = Result<Slice>> + Send + 'a> {
        let batch = self.batch_rows(wanted)?;
        let names: Vec<&str> = wanted.iter().map(|wanted| self.names[wanted.position].as_str()).collect();
        let stretches =
            self.parts.iter().flat_map(move |part| part.stretches(batch).into_iter().map(move |s| (part, s)));
        let mut before = 0;
        Ok(stretches.flat_map(move |(part, (start, rows))| {
            let first = before;
            before += rows;
            match part.read(&names, start, rows) {
                Ok(frame) => {
                    (0..rows).step_by(batch).map(|at| Ok((first + at, frame.slice(at as i64, batch)))).collect()
                }
                Err(error) => vec![Err(error)],
            }
        }))
    }

    pub fn parse(&self, (offset, frame): Slice, wanted: &[Wanted]) -> Result<Table> {
        let mut columns = Vec::new();
        for wanted in wanted {
            let mut column = ColumnBuilder::new(wanted, frame.height());
            let stored = guarded(|| frame.column(&self.names[wanted.position]))?;
            let at = |row: usize| {
                move |problem: Problem| Error::from(problem).at(Place::Row(offset + row + 1)).in_column(&wanted.name)
            };
            let is_code = wanted.as_words() && stored.dtype().is_integer();
            if (stored.dtype().is_primitive_numeric() || stored.dtype().is_decimal()) && !is_code {
                let numbers = guarded(|| Ok(stored.cast(&DataType::Float64)?.f64()?.clone()))?;
                for (row, value) in numbers.iter().enumerate() {
                    column.push_number(value.unwrap_or(f64::NAN)).map_err(at(row))?;
                }
            } else {
                let text = guarded(|| Ok(stored.cast(&DataType::String)?.str()?.clone()))?;
                for (row, cell) in text.iter().enumerate() {
                    column.push(cell.unwrap_or("").as_bytes()).map_err(at(row))?;
                }
            }
            columns.push(column.finish());
        }
        Ok(Table::new(columns, (offset + 1..=offset + frame.height()).collect(), Place::Row))
    }
}
