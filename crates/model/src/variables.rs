//! From a file's columns to what the terms are made of: gaps filled, and a formula's expressions computed.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use data::{DateOrder, Place, Problem, ReadAs};
use fitlab_core::preprocessing::{Column, Frame, MISSING_LEVEL, Values};
use serde::{Deserialize, Serialize};

use crate::formula::Expression;

/// A row, a column, and what is wrong there.
pub type Refusal = (usize, Option<String>, Problem);

/// The error for a refusal, whose row stands at the `place` of that number.
pub fn located((row, column, problem): Refusal, place: impl Fn(usize) -> Place) -> data::Error {
    data::Error { column, ..problem.into() }.at(place(row))
}

/// By column, what stands in for a missing number.
pub type Means = BTreeMap<String, f64>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variables {
    /// The columns that a prediction needs.
    pub sources: Vec<Source>,
    /// The variables that are not a column as it stands, with their names.
    pub computed: Vec<(String, Expression)>,
    /// Unless the target is a column as it stands, how it is computed, and from which.
    pub target: Option<(Expression, Vec<Source>)>,
    /// Present if gaps are filled in.
    pub means: Option<Means>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub name: String,
    pub read_as: ReadAs,
    /// As the training file wrote its dates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// The least and the greatest of the training rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
}

impl Source {
    pub fn new(name: &str, read_as: ReadAs) -> Self {
        Self { name: name.into(), read_as, date_order: None, range: None }
    }
}

impl Variables {
    /// Whether the columns go into the design as they are.
    pub fn are_plain(&self) -> bool {
        self.computed.is_empty() && self.means.is_none()
    }

    /// `frame` with its gaps filled, and the computed variables after its columns.
    pub fn derive(&self, frame: Frame) -> Result<Frame, Refusal> {
        let rows = frame.rows();
        let mut columns = frame.into_columns();
        // A missing level is one of its own, so levels are computed before any number is filled in.
        self.compute(&mut columns, rows, true)?;
        if let Some(means) = &self.means {
            let computed = self.computed.iter().map(|(name, _)| name);
            let own: Vec<&String> = self.sources.iter().map(|source| &source.name).chain(computed).collect();
            let filled = columns.iter_mut().filter(|column| own.contains(&&column.name));
            filled.for_each(|column| fill(&mut column.values, means.get(&column.name)));
        }
        self.compute(&mut columns, rows, false)?;
        Ok(Frame::new(rows, columns))
    }

    fn compute(&self, columns: &mut Vec<Column>, rows: usize, as_levels: bool) -> Result<(), Refusal> {
        let by_name = by_name(columns);
        let column = |(name, expression): &(String, Expression)| {
            let values = evaluate(expression, &by_name, rows)?;
            Ok(if as_levels { levels(name, &values) } else { Column::numbers(name, values) })
        };
        let wanted = self.computed.iter().filter(|(_, expression)| expression.gives_levels() == as_levels);
        let computed = wanted.map(column).collect::<Result<Vec<_>, Refusal>>()?;
        columns.extend(computed);
        Ok(())
    }

    /// Whether each row has a value outside the training range.
    pub fn lie_outside(&self, frame: &Frame) -> Vec<bool> {
        let by_name = by_name(frame.columns());
        let mut outside = vec![false; frame.rows()];
        for Source { name, range, .. } in &self.sources {
            let Some(([low, high], column)) = range.zip(by_name.get(&**name)) else { continue };
            let is_outside = |value: f64| (value < low) | (value > high);
            match &column.values {
                Values::Sparse { entries, .. } if !is_outside(0.0) => {
                    entries.iter().for_each(|&(row, value)| outside[row] |= is_outside(value));
                }
                _ => {
                    let values = column.to_numbers().unwrap_or_default();
                    outside.iter_mut().zip(&*values).for_each(|(outside, &value)| *outside |= is_outside(value));
                }
            }
        }
        outside
    }
}

pub fn by_name(columns: &[Column]) -> HashMap<&str, &Column> {
    columns.iter().map(|column| (&*column.name, column)).collect()
}

/// NaN where a value that it needs is missing. Any other value that is not finite is refused.
pub fn evaluate(expression: &Expression, columns: &HashMap<&str, &Column>, rows: usize) -> Result<Vec<f64>, Refusal> {
    let numbers = |name: &str| columns.get(name)?.to_numbers();
    let absent = || {
        let column = expression.columns().find(|name| numbers(name).is_none()).unwrap_or_default().into();
        (0, None, fitlab_core::Error::ColumnMismatch { column }.into())
    };
    let values = expression.values(rows, &numbers).ok_or_else(absent)?.into_owned();
    let inputs: Vec<(&str, Cow<[f64]>)> =
        expression.columns().filter_map(|name| Some((name, numbers(name)?))).collect();
    let is_undefined = |&row: &usize| !values[row].is_finite() && inputs.iter().all(|(_, cells)| !cells[row].is_nan());
    let Some(row) = (0..rows).find(is_undefined) else { return Ok(values) };
    let cells: Vec<String> = inputs.iter().map(|(name, cells)| format!(" where {name} is {}", cells[row])).collect();
    let reason = format!("{expression} is not a finite number{}", cells.join(" and"));
    Err((row, inputs.first().map(|(name, _)| (*name).into()), Problem::OutOfDomain(reason)))
}

/// Each different number as a level.
fn levels(name: &str, values: &[f64]) -> Column {
    let mut seen = indexmap::IndexSet::with_hasher(foldhash::fast::FixedState::default());
    let mut code = |value: f64| seen.insert_full((value + 0.0).to_bits()).0 as u32;
    let codes = values.iter().map(|&value| (!value.is_nan()).then(|| code(value))).collect();
    let levels = seen.into_iter().map(|bits| f64::from_bits(bits).to_string()).collect();
    Column { name: name.into(), values: Values::Words { levels, codes } }
}

fn fill(values: &mut Values, mean: Option<&f64>) {
    let fill = |value: &mut f64| *value = if value.is_nan() { *mean.unwrap_or(value) } else { *value };
    match values {
        Values::Numbers(values) => values.iter_mut().for_each(fill),
        Values::Sparse { entries, .. } => entries.iter_mut().for_each(|(_, value)| fill(value)),
        Values::Words { levels, codes } if codes.contains(&None) => {
            let place = levels.iter().position(|level| level == MISSING_LEVEL).unwrap_or(levels.len());
            levels.extend((place == levels.len()).then(|| MISSING_LEVEL.into()));
            codes.iter_mut().for_each(|code| _ = code.get_or_insert(place as u32));
        }
        Values::Words { .. } => {}
    }
}
