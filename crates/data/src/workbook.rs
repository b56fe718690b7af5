//! An Excel workbook. One sheet is written out as CSV, row for row, and then read by the same rules as any text.

use std::fmt::Display;
use std::fs::File;
use std::io::BufReader;

use calamine::{Cell, DataRef, Reader, SheetType, SheetVisible, Xlsx};

use crate::{Error, Input, Problem, Result};

pub(crate) const MAGIC: &[u8] = b"PK\x03\x04";

type Workbook = Xlsx<BufReader<File>>;

/// The sheet of that name, or else the first visible one that holds a table, and words that say which it was.
pub(crate) fn sheet_as_csv(input: &Input, wanted: Option<&str>) -> Result<(Input, String)> {
    let mut book = Workbook::new(BufReader::new(input.bytes()?)).map_err(|_| Problem::Binary)?;
    let names = book.sheet_names();
    let name = match wanted {
        Some(wanted) => {
            let found = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
            found.cloned().ok_or_else(|| Problem::NoSuchSheet { name: wanted.into(), known: format!("{names:?}") })?
        }
        None => first_table(&mut book)?,
    };
    let mut width = 0;
    for_each_cell(&mut book, &name, |cell| {
        width = width.max(cell.get_position().1 as usize + 1);
        Ok(())
    })?;
    let csv = Input::filled(input.name(), |file| write_csv(&mut book, &name, width, file))?;
    let others = if names.len() > 1 { format!(" of {} sheets", names.len()) } else { String::new() };
    Ok((csv, format!("the sheet {name:?} of a workbook{others}")))
}

/// A cover sheet may have a number or two, but no rows of them.
fn first_table(book: &mut Workbook) -> Result<String> {
    const FEWEST_ROWS: usize = 3;
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let visible: Vec<String> =
        sheets.filter(|sheet| sheet.visible == SheetVisible::Visible).map(|sheet| sheet.name.clone()).collect();
    for name in visible.iter().filter(|_| visible.len() > 1) {
        let mut rows = std::collections::HashSet::new();
        for_each_cell(book, name, |cell| {
            if matches!(cell.get_value(), DataRef::Int(_) | DataRef::Float(_)) && rows.len() < FEWEST_ROWS {
                rows.insert(cell.get_position().0);
            }
            Ok(())
        })?;
        if rows.len() == FEWEST_ROWS {
            return Ok(name.clone());
        }
    }
    Ok(visible.into_iter().next().ok_or(Problem::Empty)?)
}

fn write_csv(book: &mut Workbook, name: &str, width: usize, file: &mut File) -> Result<()> {
    const LAST_ROW: u32 = 1 << 20;
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(file);
    let mut cells = vec![String::new(); width];
    let mut row = 0;
    for_each_cell(book, name, |cell| {
        let (i, j) = cell.get_position();
        while row < i.min(LAST_ROW) {
            writer.write_record(&cells).map_err(damaged)?;
            cells.iter_mut().for_each(String::clear);
            row += 1;
        }
        cells[j as usize] = text_of(cell.get_value());
        Ok(())
    })?;
    writer.write_record(&cells).map_err(damaged)?;
    Ok(writer.flush()?)
}

/// Streams the cells that hold something, since a stray one far away would make the whole range huge.
fn for_each_cell(book: &mut Workbook, name: &str, mut visit: impl FnMut(&Cell<DataRef>) -> Result<()>) -> Result<()> {
    const COLUMNS: u32 = 1 << 14;
    let mut cells = book.worksheet_cells_reader(name).map_err(damaged)?;
    while let Some(cell) = cells.next_cell().map_err(damaged)? {
        if *cell.get_value() != DataRef::Empty && cell.get_position().1 < COLUMNS {
            visit(&cell)?;
        }
    }
    Ok(())
}

/// On one line, so that a line's number is that of its row.
fn text_of(value: &DataRef) -> String {
    match value {
        DataRef::Int(whole) => whole.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.into(),
        DataRef::SharedString(text) => text.replace(['\r', '\n'], " "),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.replace(['\r', '\n'], " ")
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}").replace(" 00:00:00", "")
        }
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn damaged(error: impl Display) -> Error {
    Problem::Workbook(error.to_string()).into()
}
