//! `fitlab predict`: one row of CSV for each row of the input.

use std::io::{Seek, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use cli::parse;
use data::ReadAs;
use model::{Column, OnMissing, Policy, Predicted, Remarks};
use report::{code, count, spreadsheet_text};

use crate::rows::{NewRows, warn};

#[derive(Args)]
#[command(group = ArgGroup::new("bounds").multiple(true))]
pub struct Flags {
    /// Write to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Copy these columns of the input, such as an id, in front of the prediction
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    keep: Vec<String>,
    /// Add the columns `lower` and `upper`: a prediction interval for a new observation
    #[arg(long, alias = "intervals", group = "bounds")]
    interval: bool,
    /// Add the columns `mean_lower` and `mean_upper`: a confidence interval for the mean of such rows
    #[arg(long, group = "bounds")]
    mean_interval: bool,
    /// The coverage of those intervals
    #[arg(long, default_value_t = 0.95, value_parser = parse::fraction, requires = "bounds")]
    confidence: f64,
    #[command(flatten)]
    rows: NewRows,
}

/// The output for some rows, and what the user must be told about them.
#[derive(Default)]
struct Lines {
    /// The rows of empty cells before the first row, the text from there on, and those after the last row.
    empty_before: usize,
    text: String,
    empty_after: usize,
    blank: usize,
    remarks: Remarks,
}

pub fn run(flags: &Flags) -> Result<()> {
    let (model, reader) = flags.rows.open()?;
    flags.out.iter().try_for_each(|path| data::output::check_output(path))?;
    let wanted = [flags.interval, flags.mean_interval];
    let policy =
        Policy { interval: wanted.contains(&true).then_some(flags.confidence), ..flags.rows.policy(OnMissing::Error) };
    let kept = flags.keep.iter().map(|name| reader.want(name, ReadAs::Text)).collect::<Result<Vec<_>, _>>()?;
    let bounds = ["lower,upper", "mean_lower,mean_upper"]
        .into_iter()
        .zip(wanted)
        .filter(|pair| pair.1)
        .map(|pair| pair.0.into());
    let header: Vec<String> =
        flags.keep.iter().map(|name| cell(name)).chain(["prediction".into()]).chain(bounds).collect();
    // A line with nothing on it would be no row.
    let blank = match kept.len() + 2 * (usize::from(flags.interval) + usize::from(flags.mean_interval)) {
        0 => "\"\"\n".into(),
        commas => ",".repeat(commas) + "\n",
    };

    // Nothing is written until every row has been scored, so that a failure leaves no partial answer.
    let mut spool = tempfile::spooled_tempfile(4 << 20);
    writeln!(spool, "{}", header.join(","))?;
    let mut total = Lines::default();
    let consume = |next: Lines| {
        total.empty_after += next.empty_before;
        if !next.text.is_empty() {
            spool.write_all(blank.repeat(total.empty_after).as_bytes())?;
            spool.write_all(next.text.as_bytes())?;
            total.blank += next.blank + std::mem::replace(&mut total.empty_after, next.empty_after);
        }
        total.remarks.add(next.remarks);
        Ok(())
    };
    model.predict_file(&reader, &policy, &kept, |predicted| Ok(Lines::of(predicted, wanted, &blank)), consume)?;
    // Spreadsheets leave rows of empty cells under a table, and no prediction is misplaced without them.
    if policy.on_missing == OnMissing::Blank {
        spool.write_all(blank.repeat(total.empty_after).as_bytes())?;
        total.blank += total.empty_after;
    }
    spool.rewind()?;
    match &flags.out {
        Some(path) => data::output::write_atomically(path, spool)?,
        None => cli::print_all(spool)?,
    }
    if total.blank > 0 {
        cli::warn(
            "warning",
            &format!("{} left blank for a missing value or an unseen level", count(total.blank, "row")),
        );
    }
    if let Some(weights) = model.weights.as_ref().filter(|_| flags.interval) {
        cli::warn("note", &format!("`lower` and `upper` are for an observation whose {} is 1", code(weights)));
    }
    warn(&model, &total.remarks);
    Ok(())
}

/// A user's text as a cell of CSV, which no spreadsheet runs.
fn cell(text: &str) -> String {
    let text = if text.replace(',', ".").trim().parse::<f64>().is_ok() { text.into() } else { spreadsheet_text(text) };
    if text.contains([',', '"', '\n', '\r']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

impl Lines {
    /// `wanted` says which of the two intervals to write.
    fn of(Predicted { table, more, values, margins, remarks }: Predicted, wanted: [bool; 2], blank: &str) -> Self {
        let mut lines = Self { remarks, ..Self::default() };
        let first = table.places.numbers.first().unwrap_or(&usize::MAX);
        lines.empty_before = table.empty_lines.partition_point(|line| line < first);
        let mut empty = table.empty_lines[lines.empty_before..].iter().peekable();
        let mut kept: Vec<_> = more.iter().map(Column::as_words).collect();
        let mut digits = ryu::Buffer::new();
        for (row, (&y, line)) in values.iter().zip(&table.places.numbers).enumerate() {
            let gaps = std::iter::from_fn(|| empty.next_if(|&empty| empty < line)).count();
            lines.text.extend(std::iter::repeat_n(blank, gaps));
            lines.blank += gaps + usize::from(y.is_nan());
            kept.iter_mut().for_each(|cells| lines.text += &(cell(cells.next().flatten().unwrap_or("")) + ","));
            if y.is_nan() {
                lines.text += &blank[kept.len()..];
                continue;
            }
            lines.text += digits.format(y);
            for (margins, _) in margins.iter().flatten().zip(wanted).filter(|pair| pair.1) {
                for bound in [y - margins[row], y + margins[row]] {
                    lines.text.extend([",", digits.format(bound)]);
                }
            }
            lines.text.push('\n');
        }
        lines.empty_after = empty.count();
        lines
    }
}
