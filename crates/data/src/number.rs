//! Numbers as people write them: decimal commas, thousands separators, and marks for "missing".

use crate::Decimal;

/// What counts as missing among numbers, in any letter case. Among words only a blank and `?` do.
const MISSING: [&str; 12] = ["", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "-", "."];

pub(crate) fn means_missing(cell: &str) -> bool {
    MISSING.iter().any(|marker| marker.eq_ignore_ascii_case(cell))
}

/// How a file writes its numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct NumberStyle {
    pub decimal: Decimal,
    /// Whether the other mark is known to separate thousands, so that `1,234` can be read.
    pub groups: bool,
}

/// What a cell would be under each decimal mark.
#[derive(Clone, Copy)]
pub(crate) struct Readings {
    pub point: Option<Reading>,
    pub comma: Option<Reading>,
}

#[derive(Clone, Copy)]
pub(crate) struct Reading {
    pub value: f64,
    pub grouped: bool,
}

impl Readings {
    pub fn of(cell: &str) -> Self {
        Self { point: read(cell, '.', ','), comma: read(cell, ',', '.') }
    }

    pub fn any(&self) -> bool {
        self.point.is_some() || self.comma.is_some()
    }

    /// Like `1,234`, which is a different number under each mark.
    pub fn is_ambiguous(&self) -> bool {
        self.point.zip(self.comma).is_some_and(|(point, comma)| point.value != comma.value)
    }

    pub fn under(&self, decimal: Decimal) -> Option<Reading> {
        if decimal == Decimal::Point { self.point } else { self.comma }
    }
}

/// A number in the commonest spelling, at full speed. `None` sends the cell the careful way.
#[inline]
pub(crate) fn read_plain(cell: &[u8], decimal: Decimal) -> Option<f64> {
    // The sign is taken off with no branch: in a column of mixed signs, a branch would be mispredicted every other time.
    let is_negative = *cell.first()? == b'-';
    let cell = &cell[usize::from(is_negative)..];
    if !cell.first()?.is_ascii_digit() {
        return None;
    }
    let value: f64 = if decimal == Decimal::Point {
        fast_float2::parse(cell).ok()?
    } else {
        let mut buffer = [0; 32];
        let swapped = buffer.get_mut(..cell.len())?;
        swapped.iter_mut().zip(cell).for_each(|(to, &from)| {
            *to = if from == b',' {
                b'.'
            } else if from == b'.' {
                b','
            } else {
                from
            }
        });
        fast_float2::parse(swapped).ok()?
    };
    value.is_finite().then_some(f64::from_bits(value.to_bits() | u64::from(is_negative) << 63))
}

/// Whether the cell is a number under either decimal mark.
pub(crate) fn is_number(cell: &str) -> bool {
    read_plain(cell.as_bytes(), Decimal::Point).is_some() || Readings::of(cell).any()
}

fn read(cell: &str, mark: char, other_mark: char) -> Option<Reading> {
    let negative = cell.starts_with(['-', '−']);
    let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let (whole, fraction) = unsigned.split_once(mark).map_or((unsigned, None), |(whole, rest)| (whole, Some(rest)));
    let groups: Vec<&str> = whole.split([other_mark, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let grouped = groups.len() > 1;
    let leads_well = (1..=3).contains(&groups[0].len()) && digits(groups[0]) && !whole.starts_with('0');
    if grouped && !(leads_well && groups[1..].iter().all(|group| group.len() == 3 && digits(group))) {
        return None;
    }
    let plain = groups.concat() + &fraction.map(|rest| format!(".{rest}")).unwrap_or_default();
    let size: f64 = fast_float2::parse(plain).ok()?;
    Some(Reading { value: if negative { -size } else { size }, grouped })
}

impl NumberStyle {
    /// The style that `cells` show. Only cells with a single reading, such as `0,5` or `1,234.5`, count as evidence.
    ///
    /// With no evidence the mark is the point, and a cell such as `1,234` is then refused.
    pub fn infer<'a>(cells: impl Iterator<Item = &'a str>, separated_by_commas: bool) -> Self {
        let (mut votes, mut grouped) = ([0usize; 2], [false; 2]);
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            let (mark, reading) = match Readings::of(cell) {
                Readings { point: Some(reading), comma: None } => (Decimal::Point, reading),
                Readings { point: None, comma: Some(reading) } => (Decimal::Comma, reading),
                _ => continue,
            };
            votes[mark as usize] += 1;
            grouped[mark as usize] |= reading.grouped;
            if votes[mark as usize] > 1000 {
                break;
            }
        }
        let [points, commas] = votes;
        let decimal = if commas > points { Decimal::Comma } else { Decimal::Point };
        Self { decimal, groups: grouped[decimal as usize] || (separated_by_commas && points > 0 && commas == 0) }
    }
}
