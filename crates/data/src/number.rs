//! Numbers as people write them: decimal commas, thousands separators, and marks for "missing".

use crate::error::excerpt;
use crate::plain_number::read_plain;
use crate::{DateOrder, Decimal, Kind, Problem};

/// What counts as missing among numbers, in any letter case. Among words only a blank and `?` do.
const MISSING: [&str; 12] = ["", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "-", "."];

const CURRENCIES: [char; 9] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪'];

pub(crate) fn means_missing(cell: &str) -> bool {
    MISSING.iter().any(|marker| marker.eq_ignore_ascii_case(cell)) || is_spreadsheet_error(cell)
}

/// Such as Excel's `#DIV/0!`, `#NAME?` and `#N/A`, in any language, or LibreOffice's `Err:502`.
pub(crate) fn is_spreadsheet_error(cell: &str) -> bool {
    let is_upper = cell.len() > 2 && !cell.contains(|c: char| c.is_lowercase() || c == ' ');
    let is_excels = cell.starts_with('#') && is_upper && cell.ends_with(['!', '?']);
    is_excels || ["#N/A", "#NV", "#N/D", "#N/B"].contains(&cell) || cell.starts_with("Err:5")
}

/// 1 for true or yes, and 0 for false or no, in any letter case.
pub(crate) fn truth(cell: &str) -> Option<f64> {
    let among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(cell));
    if among(["true", "yes", "wahr"]) { Some(1.0) } else { among(["false", "no", "falsch"]).then_some(0.0) }
}

/// The number in a cell such as `-$1,200`, `($5)`, `15.8%` or `41.2 kg`, and the sign or unit beside it.
pub(crate) fn without_sign(cell: &str) -> Option<(String, &str)> {
    let bracketed = cell.strip_circumfix('(', ')');
    let cell = bracketed.unwrap_or(cell);
    let start = cell.find(|c: char| c.is_ascii_digit() || c == '.')?;
    let end = cell.rfind(|c: char| c.is_ascii_digit())? + 1;
    let before = &cell[..start];
    let digits = cell.get(start..end)?;
    let after = cell[end..].trim();
    let in_front = before.trim_matches(|c: char| c.is_whitespace() || "-−+()".contains(c));
    let is_currency = in_front.ends_with(CURRENCIES) || ["USD", "EUR", "GBP", "CHF"].contains(&in_front);
    let is_of_unit = |c: char| c.is_alphabetic() || CURRENCIES.contains(&c) || "%°/²³".contains(c);
    let is_unit = (1..=4).contains(&after.chars().count()) && after.chars().all(is_of_unit);
    let sign = match (in_front, after) {
        ("", _) if is_unit => after,
        (_, "" | ")") if is_currency => in_front,
        _ => return None,
    };
    let minus = if bracketed.is_some() || before.contains(['-', '−', '(']) { "-" } else { "" };
    is_number(digits).then(|| (format!("{minus}{digits}"), sign))
}

/// A number with a currency or percent sign.
pub(crate) fn is_price(cell: &str) -> bool {
    without_sign(cell).is_some_and(|(_, sign)| sign == "%" || sign.ends_with(CURRENCIES))
}

/// How a column writes its numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct NumberStyle {
    pub decimal: Decimal,
    /// Whether the other mark is known to separate thousands, so that `1,234` can be read.
    pub groups: bool,
    /// The currency sign, percent sign or unit that every cell has. `12%` is 12.
    pub sign: Option<String>,
    /// Whether true and false stand for 1 and 0.
    pub truths: bool,
    /// That of its dates, if they show it.
    pub date_order: Option<DateOrder>,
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
    pub fn of_file<'a>(
        cells: impl Iterator<Item = &'a str>,
        given: Option<Decimal>,
        separated_by_commas: bool,
    ) -> Self {
        if let Some(decimal) = given {
            return Self { decimal, groups: true, ..Self::default() };
        }
        let mut votes = [0usize; 2];
        let mut grouped = [false; 2];
        for cell in cells.filter(|cell| cell.contains(['.', ','])) {
            let (mark, reading) = match Readings::of(without_sign(cell).as_ref().map_or(cell, |(number, _)| number)) {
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
        let groups = grouped[decimal as usize] || (separated_by_commas && points > 0 && commas == 0);
        Self { decimal, groups, ..Self::default() }
    }

    /// The file's style, with what is particular to the column that holds `cells`.
    pub fn for_column(&self, kind: Kind, cells: &[&str]) -> Self {
        let mut signs = cells.iter().filter(|cell| !means_missing(cell)).map(|cell| Some(without_sign(cell)?.1));
        let sign = signs.next().flatten().filter(|&first| signs.all(|sign| sign == Some(first)));
        // No one writes dollars or pounds with a decimal comma.
        let groups = self.groups || (self.decimal == Decimal::Point && matches!(sign, Some("$" | "£")));
        Self {
            decimal: self.decimal,
            groups,
            sign: sign.map(Into::into),
            truths: kind == Kind::Truths,
            date_order: (kind == Kind::Dates).then(|| DateOrder::of(cells)).flatten(),
        }
    }

    /// A finite number, or NaN for a missing one.
    pub fn read(&self, text: &str) -> Result<f64, Problem> {
        let found = || excerpt(text.as_bytes());
        if means_missing(text) {
            return Ok(f64::NAN);
        } else if let Some(value) = truth(text).filter(|_| self.truths) {
            return Ok(value);
        }
        let bare = match (&self.sign, without_sign(text)) {
            (Some(sign), Some((bare, own))) if sign == own => bare,
            (Some(sign), _) => return Err(Problem::OtherSign { found: found(), sign: sign.clone() }),
            (None, _) => text.into(),
        };
        let readings = Readings::of(&bare);
        match readings.under(self.decimal) {
            Some(reading) if reading.grouped && readings.is_ambiguous() && !self.groups => {
                Err(Problem::AmbiguousNumber { found: found() })
            }
            Some(reading) if reading.value.is_finite() => Ok(reading.value),
            _ if bare.parse::<f64>().is_ok_and(f64::is_infinite) => Err(Problem::NotFinite { found: found() }),
            _ if readings.any() => Err(Problem::OtherDecimalMark { found: found() }),
            _ => Err(Problem::NotANumber { found: found() }),
        }
    }
}
