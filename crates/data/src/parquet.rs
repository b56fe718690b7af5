//! Parquet, read by polars a row group at a time, or several small ones.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Once, OnceLock};

use polars::io::parquet::metadata::FileMetadataRef;
use polars::prelude::{ArrowDataType, DataFrame, DataType, ParquetReader, PolarsResult, SerReader, StringChunked};

use crate::chunks::chunk_bytes;
use crate::column::ColumnBuilder;
use crate::number::NumberStyle;
use crate::{Error, Input, Kind, Options, Place, Problem, Result, Table, Wanted};

const SAMPLE_ROWS: usize = 10_000;

pub(crate) struct Parquet {
    metadata: FileMetadataRef,
    style: NumberStyle,
    /// The first cells of each column as text, once they have been read.
    samples: Vec<OnceLock<StringChunked>>,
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

/// `None` for text, which has to be looked at.
fn kind_of(data_type: &ArrowDataType) -> Option<Kind> {
    use ArrowDataType as T;
    match data_type {
        T::Utf8 | T::LargeUtf8 | T::Utf8View | T::Dictionary(..) => None,
        T::Int8 | T::Int16 | T::Int32 | T::Int64 | T::UInt8 | T::UInt16 | T::UInt32 | T::UInt64 => Some(Kind::Numbers),
        T::Float32 | T::Float64 | T::Decimal(..) => Some(Kind::Numbers),
        T::Boolean => Some(Kind::Words),
        T::Date32 | T::Date64 | T::Timestamp(..) | T::Time32(_) | T::Time64(_) | T::Duration(_) => Some(Kind::Dates),
        T::Null => Some(Kind::Nothing),
        _ => Some(Kind::Nested),
    }
}

impl Parquet {
    pub const MAGIC: &[u8] = b"PAR1";

    pub fn infer(input: &Input, options: &Options) -> Result<(Self, Vec<(String, Kind)>)> {
        let mut reader = ParquetReader::new(input.bytes()?);
        let (schema, metadata) = guarded(|| Ok((reader.schema()?, reader.get_metadata()?.clone())))?;
        let style = options.decimal.map(|decimal| NumberStyle { decimal, groups: true }).unwrap_or_default();
        let format = Self { metadata, style, samples: vec![OnceLock::new(); schema.len()] };
        let mut columns = Vec::new();
        for (position, field) in schema.iter_values().enumerate() {
            // pandas stores a row index that is not 0, 1, 2, … under this name.
            let known = if field.name.starts_with("__index_level_") { Some(Kind::Ids) } else { kind_of(&field.dtype) };
            let kind = match known {
                Some(kind) => kind,
                None => {
                    let text = format.sample(input, position)?;
                    Kind::of(text.iter().flatten().map(str::trim), text.len() < SAMPLE_ROWS)
                }
            };
            columns.push((field.name.to_string(), kind));
        }
        Ok((format, columns))
    }

    pub fn rows(&self) -> usize {
        self.metadata.num_rows
    }

    fn read(&self, input: &Input, positions: Vec<usize>, offset: usize, rows: usize) -> Result<DataFrame> {
        let mut reader = ParquetReader::new(input.bytes()?);
        reader.set_metadata(self.metadata.clone());
        let frame = guarded(|| reader.with_projection(Some(positions)).with_slice(Some((offset, rows))).finish())?;
        let expected = rows.min(self.rows().saturating_sub(offset));
        if frame.height() != expected || frame.columns().iter().any(|column| column.len() != expected) {
            return Err(
                Problem::Parquet("it is damaged: a column has not as many rows as the file claims".into()).into()
            );
        }
        Ok(frame)
    }

    fn sample(&self, input: &Input, position: usize) -> Result<&StringChunked> {
        if let Some(text) = self.samples[position].get() {
            return Ok(text);
        }
        let sample = self.read(input, vec![position], 0, SAMPLE_ROWS)?;
        let text = guarded(|| Ok(sample.columns()[0].cast(&DataType::String)?.str()?.clone()))?;
        Ok(self.samples[position].get_or_init(|| text))
    }

    /// As many rows as a chunk of text would hold, at 4 bytes a cell.
    fn batch_rows(&self, input: &Input, wanted: &[Wanted]) -> Result<usize> {
        let levels = |column: &Wanted| Ok(self.sample(input, column.position)?.iter().collect::<HashSet<_>>().len());
        let levels = wanted.iter().filter(|column| column.as_words).map(levels).sum::<Result<usize>>()?;
        Ok((chunk_bytes(wanted.len(), levels) / (4 * wanted.len().max(1))).max(1024))
    }

    pub fn slices<'a>(
        &'a self,
        input: &'a Input,
        wanted: &'a [Wanted],
    ) -> Result<impl Iterator<Item = Result<Slice>> + Send + 'a> {
        let (batch, mut stretches) = (self.batch_rows(input, wanted)?, Vec::<(usize, usize)>::new());
        for more in self.metadata.row_groups.iter().map(|group| group.num_rows()) {
            match stretches.last_mut() {
                Some((_, rows)) if *rows + more <= batch => *rows += more,
                last => {
                    let start = last.map_or(0, |(start, rows)| *start + *rows);
                    stretches.push((start, more));
                }
            }
        }
        Ok(stretches.into_iter().flat_map(move |(start, rows)| {
            match self.read(input, wanted.iter().map(|wanted| wanted.position).collect(), start, rows) {
                Ok(frame) => (0..frame.height())
                    .step_by(batch)
                    .map(|at| Ok((start + at, frame.slice(at as i64, batch))))
                    .collect(),
                Err(error) => vec![Err(error)],
            }
        }))
    }

    pub fn parse(&self, (offset, frame): Slice, wanted: &[Wanted]) -> Result<Table> {
        let mut columns = Vec::new();
        for wanted in wanted {
            let mut column = ColumnBuilder::new(wanted, self.style, frame.height());
            let stored = guarded(|| frame.column(&wanted.name))?;
            let at = |row: usize| {
                move |problem: Problem| Error::from(problem).at(Place::Row(offset + row + 1)).in_column(&wanted.name)
            };
            let is_code = wanted.as_words && stored.dtype().is_integer();
            if (stored.dtype().is_primitive_numeric() || stored.dtype().is_decimal()) && !is_code {
                let numbers = guarded(|| Ok(stored.cast(&DataType::Float64)?.f64()?.clone()))?;
                numbers
                    .iter()
                    .enumerate()
                    .try_for_each(|(row, value)| column.push_number(value.unwrap_or(f64::NAN)).map_err(at(row)))?;
            } else {
                let text = guarded(|| Ok(stored.cast(&DataType::String)?.str()?.clone()))?;
                text.iter()
                    .enumerate()
                    .try_for_each(|(row, cell)| column.push(cell.unwrap_or("").as_bytes()).map_err(at(row)))?;
            }
            columns.push(column);
        }
        Ok(Table::new(columns, (offset + 1..=offset + frame.height()).collect(), Place::Row))
    }
}
