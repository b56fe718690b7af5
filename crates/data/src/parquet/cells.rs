//! The values of an Arrow array, as numbers or as text.

use polars_arrow::array::{Array, BooleanArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, TimeUnit};
use polars_arrow::types::NativeType;

use crate::date;

/// NaN where there is none. `None` for an array of something else than numbers or dates, which count as days.
pub(super) fn numbers(array: &dyn Array) -> Option<Vec<f64>> {
    fn of<T: NativeType>(array: &dyn Array, convert: impl Fn(T) -> f64) -> Option<Vec<f64>> {
        let array = array.as_any().downcast_ref::<PrimitiveArray<T>>()?;
        Some(match array.null_count() {
            0 => array.values().iter().map(|&value| convert(value)).collect(),
            _ => array.iter().map(|value| value.map_or(f64::NAN, |&value| convert(value))).collect(),
        })
    }
    let per_day = |unit: &TimeUnit| 86_400.0 * [1.0, 1e3, 1e6, 1e9][*unit as usize];
    match array.dtype() {
        ArrowDataType::Float64 => of(array, |value: f64| value),
        ArrowDataType::Float32 => of::<f32>(array, f64::from),
        ArrowDataType::Float16 => of(array, |value: polars_utils::float16::pf16| f64::from(f32::from(value))),
        ArrowDataType::Decimal(_, scale) => of(array, |value: i128| value as f64 / 10f64.powi(*scale as i32)),
        ArrowDataType::Date32 => of::<i32>(array, f64::from),
        ArrowDataType::Date64 => of(array, |value: i64| value as f64 / per_day(&TimeUnit::Millisecond)),
        ArrowDataType::Timestamp(unit, _) => of(array, |value: i64| value as f64 / per_day(unit)),
        ArrowDataType::Int64 => of(array, |value: i64| value as f64),
        _ => Some(whole(array)?.into_iter().map(|value| value.map_or(f64::NAN, |value| value as f64)).collect()),
    }
}

fn whole(array: &dyn Array) -> Option<Vec<Option<i128>>> {
    fn of<T: NativeType + Into<i128>>(array: &dyn Array) -> Option<Vec<Option<i128>>> {
        Some(array.as_any().downcast_ref::<PrimitiveArray<T>>()?.iter().map(|value| Some((*value?).into())).collect())
    }
    let kinds = [of::<i8>, of::<i16>, of::<i32>, of::<i64>, of::<u8>, of::<u16>, of::<u32>, of::<u64>];
    kinds.iter().find_map(|of| of(array))
}

pub(super) fn is_date(stored: &ArrowDataType) -> bool {
    matches!(stored, ArrowDataType::Date32 | ArrowDataType::Date64 | ArrowDataType::Timestamp(..))
}

/// Shows each value to `visit` as a CSV file would have it, until that fails. `None` for a type with no plain reading.
pub(super) fn as_text<E>(array: &dyn Array, mut visit: impl FnMut(&str) -> Result<(), E>) -> Option<Result<(), E>> {
    if let Some(words) = array.as_any().downcast_ref::<Utf8ViewArray>() {
        return Some(words.iter().try_for_each(|word| visit(word.unwrap_or_default())));
    } else if let Some(truths) = array.as_any().downcast_ref::<BooleanArray>() {
        return Some(
            truths.iter().try_for_each(|truth| visit(truth.map_or("", |truth| if truth { "true" } else { "false" }))),
        );
    } else if let Some(whole) = whole(array).filter(|_| !is_date(array.dtype())) {
        return Some(
            whole.iter().try_for_each(|value| visit(&value.map(|value| value.to_string()).unwrap_or_default())),
        );
    }
    let values = if *array.dtype() == ArrowDataType::Null { vec![f64::NAN; array.len()] } else { numbers(array)? };
    let written = |value: f64| if is_date(array.dtype()) { date::written(value) } else { value.to_string() };
    Some(values.into_iter().try_for_each(|value| visit(&if value.is_nan() { String::new() } else { written(value) })))
}
