//! Dates as days since 1970-01-01, which is how R counts them. A time of day is a fraction.

use std::str::FromStr;

use time::{Date, Month};

use crate::Problem;
use crate::error::excerpt;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const JULIAN_DAY_OF_1970: i32 = 2_440_588;

/// What `03/04/2024` means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl FromStr for DateOrder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "dmy" => Ok(Self::DayFirst),
            "mdy" => Ok(Self::MonthFirst),
            _ => Err("expected dmy or mdy"),
        }
    }
}

impl DateOrder {
    /// The order that the first of `cells` shows that can be read in only one.
    pub(crate) fn of(cells: &[&str]) -> Option<Self> {
        cells.iter().find_map(|cell| match [Self::DayFirst, Self::MonthFirst].map(|order| days(cell, order)) {
            [Some(_), None] => Some(Self::DayFirst),
            [None, Some(_)] => Some(Self::MonthFirst),
            _ => None,
        })
    }
}

/// With no `order`, a date that depends on it is refused.
pub(crate) fn read(cell: &str, order: Option<DateOrder>) -> Result<f64, Problem> {
    let found = || excerpt(cell.as_bytes());
    let first = days(cell, order.unwrap_or(DateOrder::DayFirst));
    if order.is_none() && first != days(cell, DateOrder::MonthFirst) {
        return Err(Problem::AmbiguousDate { found: found() });
    }
    first.ok_or_else(|| Problem::NotADate { found: found() })
}

pub(crate) fn month_named(word: &str) -> Option<u32> {
    let word = (word.len() >= 3).then(|| word.to_lowercase())?;
    (1..).zip(MONTHS).find(|(_, month)| month.starts_with(&word)).map(|(number, _)| number)
}

/// A month or a quarter stands for its first day. The time is that on the clock, whatever its zone.
fn days(cell: &str, order: DateOrder) -> Option<f64> {
    let clock =
        cell.find(':').map_or(cell.len(), |colon| cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let (date, time) = cell.split_at(clock);
    let runs = |text| str::split(text, |c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    let numbers: Vec<(u32, usize)> =
        runs(date).map(|run| Some((run.parse().ok()?, run.len()))).collect::<Option<_>>()?;
    let named = date.split(|c: char| !c.is_alphabetic()).find_map(month_named);
    // As R and POSIX read a year of two digits.
    let full = |year: u32, digits: usize| {
        year + if digits > 2 {
            0
        } else if year < 69 {
            2000
        } else {
            1900
        }
    };
    let (year, month, day) = match (&numbers[..], named) {
        (&[(year, 4)], Some(month)) => (year, month, 1),
        (&[(year, 4), (day, _)], Some(month)) => (year, month, day),
        (&[(day, _), (year, digits)], Some(month)) => (full(year, digits), month, day),
        (&[(year, 4), (quarter @ 1..=4, 1)], None) if date.contains('Q') => (year, 3 * quarter - 2, 1),
        (&[(year, 4), (month, _)] | &[(month, _), (year, 4)], None) => (year, month, 1),
        (&[(year, 4), (month, _), (day, _)], None) => (year, month, day),
        (&[(packed, 8), ..], None) => (packed / 10_000, packed / 100 % 100, packed % 100),
        (&[(day, _), (month, _), (year, digits)], None) if order == DateOrder::DayFirst || date.contains('.') => {
            (full(year, digits), month, day)
        }
        (&[(month, _), (day, _), (year, digits)], None) => (full(year, digits), month, day),
        _ => return None,
    };
    let date = Date::from_calendar_date(
        year.try_into().ok()?,
        Month::try_from(u8::try_from(month).ok()?).ok()?,
        day.try_into().ok()?,
    )
    .ok()?;
    let mut parts = runs(time.split(['+', '-', '.']).next()?).map(|run| run.parse().unwrap_or(0.0));
    let [hour, minute, second]: [f64; 3] = std::array::from_fn(|_| parts.next().unwrap_or(0.0));
    let hour = match time.to_lowercase() {
        time if time.ends_with("pm") => hour % 12.0 + 12.0,
        time if time.ends_with("am") => hour % 12.0,
        _ => hour,
    };
    Some(f64::from(date.to_julian_day() - JULIAN_DAY_OF_1970) + (hour + (minute + second / 60.0) / 60.0) / 24.0)
}

/// The date that so many `days` fall on.
pub fn calendar(days: f64) -> Option<Date> {
    Date::from_julian_day(JULIAN_DAY_OF_1970.checked_add(days.is_finite().then(|| days.floor() as i32)?)?).ok()
}

/// As ISO 8601 writes it, with the time unless that is midnight.
pub(crate) fn written(days: f64) -> String {
    let seconds = ((days - days.floor()) * 86_400.0).round() as u32;
    let time = (seconds > 0).then(|| format!(" {:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));
    calendar(days).map_or(String::new(), |date| date.to_string() + &time.unwrap_or_default())
}
