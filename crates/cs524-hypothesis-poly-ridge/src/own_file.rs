//! Reads a user's own points or samples.

use std::path::Path;

use anyhow::Result;
use data::{Dataset, Input, Options, Reader, Roles, Selection};

/// The complete rows of the numeric columns `names` in a file, column by column, and notes on what was left out.
pub fn read_columns<const N: usize>(path: &Path, names: [&str; N]) -> Result<([Vec<f64>; N], Vec<String>)> {
    let mut reader = Reader::open(Input::open(path)?, &Options::default())?;
    reader.name_columns(&names);
    let roles = Roles {
        target: Some(names[N - 1].into()),
        features: names[..N - 1].iter().map(|&name| name.into()).collect(),
        numeric: names.map(Into::into).into(),
        ..Roles::default()
    };
    let Dataset { mut rows, notes, .. } = Selection::choose(&reader, &roles)?.load(&reader)?;
    let mut columns = [const { Vec::new() }; N];
    for (values, name) in columns.iter_mut().zip(&names[..N - 1]) {
        let numbers = rows.features.remove(reader.find(name)?.0).and_then(|column| Some(column.as_numbers()?.to_vec()));
        *values = numbers.ok_or_else(|| {
            reader.error(data::Problem::Unusable { holds: "words", role: "a coordinate" }).in_column(name)
        })?;
    }
    columns[N - 1] = rows.y.to_vec();
    Ok((columns, notes))
}
