//! What to do about a problem in a file, in the words of our flags.

use data::Problem;

/// `has_roles` is whether the command has the flags that choose columns.
pub(super) fn hint(error: &anyhow::Error, has_roles: bool) -> Option<&'static str> {
    let found = error.chain().find_map(|cause| match cause.downcast_ref() {
        Some(fitlab_core::Error::Source(source)) => source.downcast_ref::<data::Error>(),
        _ => cause.downcast_ref(),
    })?;
    Some(match *found.problem {
        Problem::NotANumber { .. } if !has_roles => {
            "correct the cell; or pass `--missing TEXT` if it marks a missing value, `--decimal point|comma` for the \
             other mark, or `--skip LINES` to pass over a title"
        }
        Problem::NotANumber { .. } | Problem::MostlyNumbers { .. } => {
            "correct the cell; or pass `--missing TEXT` if it marks a missing value, `--categorical NAME` if the column \
             holds categories, `--decimal point|comma` for the other mark, or `--skip LINES` to pass over a title"
        }
        Problem::NotFinite { .. } => "correct the cell, or pass `--missing TEXT` to leave out such rows",
        Problem::AmbiguousNumber { .. } => "say which mark is the decimal one: `--decimal point` or `--decimal comma`",
        Problem::AmbiguousHeader { .. } => "pass `--header yes` or `--header no`",
        Problem::FieldCount { .. } => {
            "is the row cut off, or a separator inside a cell not quoted? `--separator NAME` names the separator, and \
             `--skip LINES` passes over a title"
        }
        Problem::LookAlike { .. } => "spell them alike, or pass `--categorical NAME` to keep them apart",
        Problem::NoCompleteRows { .. } => "leave that column out with `--exclude NAME`",
        Problem::Unusable { role: "the target", .. } => "name a numeric column with `--target NAME`",
        Problem::Unusable { holds, .. } if holds != "the target" => {
            "convert it to numbers, or pass `--categorical NAME` to one-hot encode it"
        }
        Problem::MissingValue => "fill it in, or pass `--on-missing blank` to leave that prediction empty",
        Problem::UnseenLevel { .. } => {
            "correct it; or pass `--on-unseen blank` to leave that prediction empty, or `--on-unseen reference` to treat it as the reference level"
        }
        Problem::Checksum { .. } => {
            "delete a damaged copy to download it again; use `--data FILE` for a file of your own"
        }
        _ => return None,
    })
}
