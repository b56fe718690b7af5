//! Printed numbers that may be the points of a curve.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use super::numbers::{Line, Printed, Side};
use crate::curve::Point;

const FEWEST_COUNTED: usize = 4;
const FEWEST_UNCOUNTED: usize = 8;
/// More points say no more, and each is compared under every hypothesis.
const POINTS_KEPT: usize = 12;
const MOST_SERIES: usize = 120;

pub(super) struct Series {
    pub points: Vec<Point>,
    pub side: Option<Side>,
    /// Whether it has no negative value, as no loss or error has, beyond rounding.
    pub is_positive: bool,
    /// The position of its last number among all.
    pub last: usize,
    length: usize,
}

impl Series {
    /// `members` are the positions of its values, each with that of its counter if it has one.
    fn new(members: &[(Option<usize>, usize)], numbers: &[Printed]) -> Self {
        let point = |&(counter, value): &(Option<usize>, usize)| {
            (counter.map(|counter| numbers[counter].written.value as usize), numbers[value].written)
        };
        let stride = members.len().div_ceil(POINTS_KEPT);
        let kept = members.iter().enumerate().filter(|(i, _)| i % stride == 0 || *i < 3 || i + 1 == members.len());
        let side = numbers[members[0].1].label.side;
        let last = members[members.len() - 1].1;
        let (lowest, highest) = report::extent(members.iter().map(|member| numbers[member.1].written.value));
        let points = kept.map(|(_, member)| point(member)).collect();
        Self { points, side, is_positive: lowest >= -1e-9 * highest.abs(), last, length: members.len() }
    }
}

/// The columns of lines that look alike, and long lists. Marks the numbers that a run printed on its way.
pub(super) fn find(lines: &[Line], lists: &[Range<usize>], numbers: &mut [Printed]) -> Vec<Series> {
    let mut alike: BTreeMap<&str, Vec<Range<usize>>> = BTreeMap::new();
    lines.iter().for_each(|line| alike.entry(&line.shape).or_default().push(line.numbers.clone()));
    let mut found = Vec::new();
    for rows in alike.values().filter(|rows| rows.len() >= FEWEST_COUNTED) {
        let counter = counter(rows, numbers);
        let count = |row: &Range<usize>| counter.map(|column| numbers[row.start + column].written.value);
        // Where the counter starts again, another run begins.
        let runs: Vec<_> = rows.chunk_by(|row, next| counter.is_none() || count(next) > count(row)).collect();
        let fewest = if counter.is_some() { FEWEST_COUNTED } else { FEWEST_UNCOUNTED };
        for run in runs.into_iter().filter(|run| run.len() >= fewest) {
            for column in (0..run[0].len()).filter(|&column| Some(column) != counter) {
                let member = |row: &Range<usize>| (counter.map(|counter| row.start + counter), row.start + column);
                found.push(Series::new(&Vec::from_iter(run.iter().map(member)), numbers));
            }
            let passing = run[..run.len() - 1].iter().filter(|_| counter.is_some());
            passing.flat_map(Range::clone).for_each(|number| numbers[number].is_passing = true);
        }
    }
    let long = lists.iter().filter(|list| list.len() >= FEWEST_UNCOUNTED && !numbers[list.start].is_passing);
    found.extend(long.map(|list| Series::new(&Vec::from_iter(list.clone().map(|value| (None, value))), numbers)));
    found.retain(|series| series.points.iter().any(|point| point.1.value != series.points[0].1.value));
    found
}

/// The first column of whole numbers that mostly rise.
fn counter(rows: &[Range<usize>], numbers: &[Printed]) -> Option<usize> {
    (0..rows[0].len()).find(|column| {
        let values: Vec<f64> = rows.iter().map(|row| numbers[row.start + column].written.value).collect();
        let rises = values.windows(2).filter(|pair| pair[1] > pair[0]).count();
        values.iter().all(|value| value.fract() == 0.0) && 4 * rises >= 3 * (values.len() - 1)
    })
}

pub(super) fn longest(mut series: Vec<Series>) -> Vec<Series> {
    series.sort_by_key(|series| Reverse(series.length));
    series.truncate(MOST_SERIES);
    series
}
