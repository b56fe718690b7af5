//! What to do about a problem in a file, in the words of our flags. No hint may lead to a wrong fit.

use data::Problem;

/// An error with what to do about it.
#[derive(Debug)]
pub struct Hinted(pub String, pub String);

impl std::fmt::Display for Hinted {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Hinted {}

pub(super) fn data_error(error: &anyhow::Error) -> Option<&data::Error> {
    error.chain().find_map(|cause| match cause.downcast_ref() {
        Some(fitlab_core::Error::Source(source)) => source.downcast_ref::<data::Error>(),
        _ => cause.downcast_ref(),
    })
}

/// `has_roles` is whether the command has the flags that choose columns.
pub(super) fn hint(error: &anyhow::Error, has_roles: bool) -> Option<String> {
    if let Some(Hinted(_, hint)) = error.downcast_ref() {
        return Some(hint.clone());
    } else if let Some(report::Error::Glyphs(_)) = error.downcast_ref() {
        return Some("install a font that has them, such as Noto Sans CJK, or name its file with `--font FILE`".into());
    }
    let found = data_error(error)?;
    let column = found.column.as_deref().unwrap_or("NAME");
    let flag = |name: &str, value: &str| format!("`--{name} {}`", super::shell_quoted(value));
    let as_missing = |text: &str| flag("missing", &format!("{column}={text}"));
    let as_levels = flag("categorical", column);
    Some(match &*found.problem {
        Problem::NotANumber { found } | Problem::MostlyNumbers { found } => {
            let remedy = if found.contains(|c: char| c.is_ascii_digit()) {
                "write the cell as a plain number, in the unit of the others".into()
            } else {
                format!("correct the cell, or pass {} if it marks a missing value", as_missing(found))
            };
            let other = format!("; if the column holds categories and no amounts, pass {as_levels}");
            remedy + if has_roles { &other } else { "" }
        }
        Problem::NotFinite { found } => {
            format!("correct the cell, or pass {} to leave out such rows", as_missing(found))
        }
        Problem::MissingCode { code, .. } => format!(
            "pass {} if it is one, or {} if it is a real value",
            as_missing(&code.to_string()),
            flag("numeric", column)
        ),
        Problem::MostlyMissing { .. } => format!(
            "leave it out with {}; or fill its gaps with `--impute`; or name the columns with `--features`, to \
             fit only the rows that have them all",
            flag("exclude", column)
        ),
        Problem::LookAlike { .. } => format!("spell them alike; only if they mean different things, pass {as_levels}"),
        Problem::OutOfDomain(_) => {
            "correct the cell; or use a function that is defined there, such as log1p, which is log(1 + x)".into()
        }
        Problem::NoCompleteRows { column } => format!("leave that column out with {}", flag("exclude", column)),
        Problem::Unusable { role: "a feature", holds } if *holds != "the target" => {
            format!("convert it to numbers, or pass {as_levels} to give each of its values a weight of its own")
        }
        other => plain_hint(other)?.into(),
    })
}

fn plain_hint(problem: &Problem) -> Option<&'static str> {
    Some(match problem {
        Problem::NotUtf8 { .. } => "name its encoding, such as `--encoding windows-1252` for Excel's plain CSV",
        Problem::AmbiguousNumber { .. } => "say which mark is the decimal one: `--decimal point` or `--decimal comma`",
        Problem::OtherDecimalMark { .. } | Problem::OtherSign { .. } => "write the cell as the others are written",
        Problem::AmbiguousDate { .. } => "say which: `--date-order dmy` or `--date-order mdy`",
        Problem::AmbiguousHeader { .. } => "pass `--header yes` or `--header no`",
        Problem::FieldCount { .. } => {
            "is the row cut off, or a separator inside a cell not quoted? `--separator NAME` names the separator, \
             `--skip LINES` passes over a title, and `--skip-footer ROWS` over what stands under the table"
        }
        Problem::Unusable { role: "the target", .. } => "name a numeric column with `--target NAME`",
        Problem::MissingValue => "fill it in, or pass `--on-missing blank` to leave that prediction empty",
        Problem::UnseenLevel { .. } => {
            "correct it if it is misspelt; for a level that is really new, `--on-unseen blank` leaves the \
             prediction empty"
        }
        Problem::NotOurs | Problem::ChangedSince => "choose another folder, or pass `--force` to replace the file",
        Problem::Checksum { .. } => {
            "delete a damaged copy to download it again; use `--data FILE` for a file of your own"
        }
        _ => return None,
    })
}
