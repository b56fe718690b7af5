//! Headers as programs write them, which a look for text above numbers would miss.

use std::collections::HashSet;

use super::margins::Margins;
use super::records::Row;
use crate::kind::is_quantity;
use crate::number::is_number;

/// The names in a comment right above the rows, as `numpy.savetxt` writes them, with any separator.
pub(super) fn in_comment(line: &str, width: usize) -> Option<Vec<String>> {
    let names = line.trim_start_matches('\u{feff}').strip_prefix(['#', '%'])?;
    let split = |separator: char| {
        let names: Vec<String> =
            names.split(separator).map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect();
        let are_names = names.iter().all(|name| !is_number(name) && !name.ends_with(':'));
        (names.len() == width && are_names).then_some(names)
    };
    [',', ';', '\t', ' '].into_iter().find_map(split)
}

/// Whether `header` is one name short because the rows start with their own names, as R's `write.table` has it.
pub(super) fn lacks_row_names(header: &Row, rows: &[&Row], width: usize) -> bool {
    let names: HashSet<&str> = rows.iter().map(|row| row.text(0)).collect();
    let is_name = |name: &&str| !is_number(name) || name.bytes().all(|byte| byte.is_ascii_digit());
    let is_all_text = header.filled().count() == header.len() && !header.filled().any(is_number);
    header.len() + 1 == width && width > 2 && is_all_text && names.len() == rows.len() && names.iter().all(is_name)
}

/// Whether a first row that starts with digits in every numeric column is a header. `None` if that is unclear.
pub(super) fn of_figures(first: &Row, below: &[&Row], margins: &Margins) -> Option<bool> {
    let is_plain = |j: usize| 2 * below.iter().filter(|row| is_number(row.text(j))).count() > below.len();
    let is_odd = |&&j: &&usize| is_plain(j) && !is_number(first.text(j)) && is_quantity(first.text(j));
    match margins.numeric.iter().filter(is_odd).count() {
        // A typo such as `1.5kg`, or a name such as `5k`.
        1 if margins.values(first).any(is_number) => None,
        0 if !is_years(first, below, &margins.numeric) => is_positions(first, below, margins.width),
        _ => Some(true),
    }
}

/// Whether the `numeric` cells of `first` are consecutive years, above columns that hold none.
fn is_years(first: &Row, below: &[&Row], numeric: &[usize]) -> bool {
    let year = |row: &Row, j: usize| row.text(j).parse::<u32>().ok().filter(|year| (1800..2200).contains(year));
    let counts_up = |pair: &[usize]| year(first, pair[0]).is_some_and(|from| year(first, pair[1]) == Some(from + 1));
    let holds_none = |&j: &usize| 2 * below.iter().filter(|row| year(row, j).is_some()).count() < below.len();
    numeric.len() > 1 && numeric.windows(2).all(counts_up) && numeric.iter().all(holds_none)
}

/// Whether `first` is the `0,1,2,…` that pandas gives to columns with no names. `None` if it may as well be data.
fn is_positions(first: &Row, below: &[&Row], width: usize) -> Option<bool> {
    const TOO_LONG_FOR_CHANCE: usize = 5;
    let columns = usize::from(first.is_blank(0))..width;
    if columns.len() < 2 || below.is_empty() || !columns.clone().zip(0..).all(|(j, k)| first.text(j) == k.to_string()) {
        return Some(false);
    }
    let all = |j: usize, test: fn(&str) -> bool| below.iter().all(|row| test(row.text(j)));
    // A writer that gives every number a point would have given these one.
    let has_points = columns.clone().any(|j| all(j, |cell| cell.contains('.')));
    let pads_with_zero = below.iter().any(|row| row.filled().any(|cell| cell.ends_with(".0")));
    let stands_apart = |(j, position): (usize, u32)| {
        let values = || below.iter().filter_map(|row| row.text(j).parse::<f64>().ok());
        let low = values().fold(f64::INFINITY, f64::min);
        low - f64::from(position) > values().fold(low, f64::max) - low
    };
    let is_sure = columns.len() >= TOO_LONG_FOR_CHANCE
        || columns.start == 1
        || columns.clone().any(|j| all(j, |cell| !is_number(cell)))
        || (has_points && (pads_with_zero || columns.len() > 2));
    let is_doubtful = has_points || (below.len() > 5 && (columns.len() > 2 || columns.zip(0..).any(stands_apart)));
    (is_sure || !is_doubtful).then_some(is_sure)
}
