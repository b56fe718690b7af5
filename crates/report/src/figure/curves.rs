//! A figure's computed curves as CSV, for plotting them elsewhere.

use super::Figure;
use crate::spreadsheet_text;

/// A column of y for each curve, each after the column of x that it shares with its neighbours.
/// `None` if the figure shows only input rows.
pub(crate) fn csv(figure: &Figure) -> Option<Vec<u8>> {
    let mut columns = Vec::<(String, Vec<String>)>::new();
    let mut x_column = None::<usize>;
    for plot in &figure.panels {
        for series in plot.series.iter().filter(|series| !series.is_input) {
            let (xs, ys): (Vec<String>, Vec<String>) = series.points.iter().map(|&(x, y)| (cell(x), cell(y))).unzip();
            match x_column.map(|j| &mut columns[j]) {
                Some((name, shared)) if *name == plot.x_label && shared.iter().zip(&xs).all(|(a, b)| a == b) => {
                    shared.extend(xs.into_iter().skip(shared.len()));
                }
                _ => {
                    x_column = Some(columns.len());
                    columns.push((plot.x_label.clone(), xs));
                }
            }
            let parts = [&plot.title, &plot.y_label, &series.label].into_iter().filter(|part| !part.is_empty());
            columns.push((parts.cloned().collect::<Vec<_>>().join(": "), ys));
        }
    }
    let height = columns.iter().map(|(_, cells)| cells.len()).max()?;
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(columns.iter().map(|(name, _)| spreadsheet_text(name))).ok()?;
    for row in 0..height {
        writer.write_record(columns.iter().map(|(_, cells)| cells.get(row).map_or("", String::as_str))).ok()?;
    }
    writer.into_inner().ok()
}

/// Six digits, which is more than any plot resolves, and fewer than differ between CPUs. Blank for NaN.
fn cell(value: f64) -> String {
    // The count of a step stays exact. A larger number is whole only by chance.
    if value.fract() == 0.0 && value.abs() < 1e7 {
        return value.to_string();
    }
    match format!("{value:.5e}").parse().unwrap_or(value) {
        rounded if f64::is_nan(rounded) => String::new(),
        rounded if rounded == 0.0 || (1e-4..1e15).contains(&rounded.abs()) => rounded.to_string(),
        rounded => format!("{rounded:e}"),
    }
}
