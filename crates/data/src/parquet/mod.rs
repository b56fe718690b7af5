//! Parquet, read by polars a row group at a time, or several small ones: one file, or a folder of parts.

mod cells;

use std::collections::HashSet;
use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, Once, OnceLock, PoisonError};

use polars::io::parquet::metadata::FileMetadataRef;
use polars::prelude::{ArrowDataType, ArrowField, ParquetReader, PolarsResult, SerReader};
use polars_arrow::array::{Array, Utf8ViewArray};
use polars_parquet::read::{BasicDecompressor, Filter, PageReader, column_iter_to_arrays};
use rayon::prelude::*;

use crate::chunks::chunk_bytes;
use crate::column::ColumnBuilder;
use crate::number::NumberStyle;
use crate::reader::{Columns, Heading};
use crate::{Error, Input, Kind, Options, Place, Problem, ReadAs, Result, Table, Wanted};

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

/// The cells of one column in some consecutive rows.
type Cells = Vec<Box<dyn Array>>;

/// Some consecutive rows.
pub(crate) struct Slice {
    before: usize,
    pub rows: usize,
    /// For each wanted column.
    columns: Vec<Cells>,
}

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
    fn file(&self) -> std::io::Result<File> {
        match self {
            Self::File(file) => file.try_clone(),
            Self::Path(path) => File::open(path),
        }
    }
}

impl Part {
    fn open(source: Source, constants: Vec<(String, String)>) -> Result<Self> {
        let mut reader = ParquetReader::new(source.file()?);
        let (schema, metadata) = guarded(|| Ok((reader.schema()?, reader.get_metadata()?.clone())))?;
        let fields = schema.iter_values().map(|field| (field.name.to_string(), field.dtype.clone())).collect();
        Ok(Self { source, metadata, fields, constants })
    }

    /// In the order of their names, without markers such as `_SUCCESS`.
    fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with(['.', '_']);
        let mut parts = Vec::new();
        for entry in walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter().filter_entry(is_shown) {
            let entry = entry.map_err(std::io::Error::from)?;
            let path = entry.path();
            if path.is_file() {
                crate::protect(path);
                let folders = entry.relative_path().parent().into_iter().flatten();
                let constants = folders.filter_map(|name| partition(name.to_str()?)).collect();
                let part = Self::open(Source::Path(path.into()), constants);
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

    fn row_counts(&self) -> impl Iterator<Item = usize> {
        self.metadata.row_groups.iter().map(|group| group.num_rows())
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

    /// The first `rows` of a row group. Its columns are decoded on all threads, straight to Arrow's arrays.
    fn read(&self, group: usize, names: &[&str], rows: usize) -> Result<Vec<Cells>> {
        let damaged = || Problem::Parquet("it is damaged: a column has not as many rows as the file claims".into());
        let file = Mutex::new(self.source.file()?);
        let decode = |name: &&str| -> Result<Cells> {
            let Some(position) = self.position(name) else {
                let value = self.constants.iter().find(|(known, _)| known == name).map(|(_, value)| value);
                return Ok(vec![Utf8ViewArray::from_slice(vec![value; rows]).boxed()]);
            };
            let chunks = self.metadata.row_groups[group].columns_under_root_iter(name);
            let chunk = chunks.and_then(|mut chunks| chunks.next()).ok_or_else(damaged)?;
            let range = guarded(|| Ok(chunk.byte_range()))?;
            let mut bytes = Vec::new();
            {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                bytes.reserve_exact(range.end.min(file.metadata()?.len()).saturating_sub(range.start) as usize);
                file.seek(SeekFrom::Start(range.start))?;
                (&mut *file).take(bytes.capacity() as u64).read_to_end(&mut bytes)?;
            }
            let stored = match &self.fields[position].1 {
                ArrowDataType::Dictionary(_, values, _) if values.is_numeric() => (**values).clone(),
                ArrowDataType::Dictionary(..) | ArrowDataType::Utf8 | ArrowDataType::LargeUtf8 => {
                    ArrowDataType::Utf8View
                }
                other => other.clone(),
            };
            let pages = BasicDecompressor::new(
                PageReader::new(Cursor::new(bytes.into()), chunk, Vec::new(), usize::MAX),
                Vec::new(),
            );
            let types = vec![&chunk.descriptor().descriptor.primitive_type];
            let field = ArrowField::new((*name).into(), stored, true);
            let (cells, _) =
                guarded(|| column_iter_to_arrays(vec![pages], types, field, Some(Filter::new_limited(rows))))?;
            if cells.iter().map(|array| array.len()).sum::<usize>() == rows { Ok(cells) } else { Err(damaged().into()) }
        };
        names.par_iter().map(decode).collect()
    }
}

/// The cells in `rows`, which share their memory with the others.
fn sliced(cells: &Cells, rows: Range<usize>) -> Cells {
    let mut start = 0;
    let part = |array: &dyn Array| {
        let own = rows.start.max(start)..rows.end.min(start + array.len());
        start += array.len();
        (!own.is_empty()).then(|| array.sliced(own.start + array.len() - start, own.len()))
    };
    cells.iter().map(Box::as_ref).filter_map(part).collect()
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
        for (part, group, rows) in self.groups() {
            let rows = rows.min(SAMPLE_ROWS - cells.len());
            for array in (rows > 0)
                .then(|| part.read(group, &[&self.names[position]], rows))
                .transpose()?
                .iter()
                .flatten()
                .flatten()
            {
                let keep = |cell: &str| {
                    cells.push(cell.to_owned());
                    Ok::<(), Problem>(())
                };
                cells::as_text(&**array, keep).transpose()?;
            }
        }
        Ok(self.samples[position].get_or_init(|| cells))
    }

    /// As many rows as a chunk of text would hold, at 8 bytes a cell.
    fn batch_rows(&self, wanted: &[Wanted]) -> Result<usize> {
        let levels = |column: &Wanted| Ok(self.sample(column.position)?.iter().collect::<HashSet<_>>().len());
        let levels = wanted.iter().filter(|column| column.has_levels()).map(levels).sum::<Result<usize>>()?;
        Ok((chunk_bytes(wanted.len(), levels) / (8 * wanted.len().max(1))).max(1024))
    }

    /// Each row group that has rows: its part, its number there, and how many.
    fn groups(&self) -> impl Iterator<Item = (&Part, usize, usize)> + Send {
        let of_part = |part| Part::row_counts(part).enumerate().map(move |(group, rows)| (part, group, rows));
        self.parts.iter().flat_map(of_part).filter(|group| group.2 > 0)
    }

    /// Long row groups are cut, and short ones joined.
    pub fn slices<'a>(&'a self, wanted: &'a [Wanted]) -> Result<impl Iterator<Item = Result<Slice>> + Send + 'a> {
        let batch = self.batch_rows(wanted)?;
        let names: Vec<&str> = wanted.iter().map(|wanted| self.names[wanted.position].as_str()).collect();
        let mut groups = self.groups().peekable();
        let mut before = 0;
        let stretch = move || -> Option<Result<Vec<Slice>>> {
            let mut columns = vec![Cells::new(); names.len()];
            let mut rows = 0;
            while let Some((part, group, more)) = groups.next_if(|group| rows == 0 || rows + group.2 <= batch) {
                match part.read(group, &names, more) {
                    Ok(read) => columns.iter_mut().zip(read).for_each(|(column, cells)| column.extend(cells)),
                    Err(error) => return Some(Err(error)),
                }
                rows += more;
            }
            let slice = |at: usize| {
                let range = at..rows.min(at + batch);
                Slice {
                    before: before + at,
                    rows: range.len(),
                    columns: columns.iter().map(|cells| sliced(cells, range.clone())).collect(),
                }
            };
            let slices = (0..rows).step_by(batch).map(slice).collect();
            before += rows;
            (rows > 0).then_some(Ok(slices))
        };
        let each = |slices: Result<Vec<Slice>>| {
            slices.map_or_else(|error| vec![Err(error)], |slices| slices.into_iter().map(Ok).collect())
        };
        Ok(std::iter::from_fn(stretch).flat_map(each))
    }

    pub fn parse(slice: Slice, wanted: &[Wanted]) -> Result<Table> {
        let mut columns = Vec::new();
        for (wanted, arrays) in wanted.iter().zip(&slice.columns) {
            let mut column = ColumnBuilder::new(wanted, if wanted.as_words() { slice.rows } else { 0 });
            for array in arrays {
                let is_stored_so =
                    !wanted.as_words() && cells::is_date(array.dtype()) == (wanted.read_as == ReadAs::Days);
                let pushed = match is_stored_so.then(|| cells::numbers(&**array)).flatten() {
                    Some(numbers) => Some(column.push_numbers(numbers)),
                    None => cells::as_text(&**array, |cell| column.push(cell.as_bytes())),
                };
                let pushed =
                    pushed.unwrap_or(Err(Problem::Unusable { holds: Kind::Nested.describe(), role: "a column" }));
                let row = Place::Row(slice.before + column.rows() + 1);
                pushed.map_err(|problem| Error::from(problem).at(row).in_column(&wanted.name))?;
            }
            columns.push(column.finish());
        }
        Ok(Table::new(columns, (slice.before + 1..=slice.before + slice.rows).collect(), Place::Row))
    }
}
