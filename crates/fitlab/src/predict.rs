//! `fitlab predict`: one row of CSV for each row of the input.

use std::fmt::Write as _;
use std::io::{Seek, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use assignment::cli::{self, ReadFlags, parse};
use clap::{Args, ValueEnum};
use data::{Error, Input, Place, Problem, Reader, Table};
use fitlab_core::preprocessing::Encoding;
use report::count;

use crate::model::Model;

#[derive(Args)]
pub struct Flags {
    /// A file written by `fitlab fit --model`
    model: PathBuf,
    /// The rows to predict, or - for standard input. Columns are matched by name
    #[arg(default_value = "-")]
    data: PathBuf,
    /// Write to this file, and not to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Add the columns `lower` and `upper`: a prediction interval for a new observation
    #[arg(long, alias = "intervals")]
    interval: bool,
    /// The coverage of that interval
    #[arg(long, default_value_t = 0.95, value_parser = parse::fraction, requires = "interval")]
    confidence: f64,
    /// What to do with a row that lacks a value
    #[arg(long, value_enum, default_value_t = OnMissing::Error)]
    on_missing: OnMissing,
    /// What to do with a level that the training rows did not have
    #[arg(long, value_enum, default_value_t = OnUnseen::Error)]
    on_unseen: OnUnseen,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum OnMissing {
    Error,
    Blank,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum OnUnseen {
    Error,
    Blank,
    Reference,
}

/// What the user must be told about the rows.
#[derive(Default)]
struct Counts {
    rows: usize,
    blank: usize,
    as_reference: usize,
    /// The first and the last line.
    lines: Option<(usize, usize)>,
}

pub fn run(flags: &Flags) -> Result<()> {
    let model = Model::load(&flags.model)?;
    let critical_value = |model: &Model| {
        let reason =
            "this model has no prediction intervals: they need a fit with no penalty, and more rows than terms";
        anyhow::Ok(model.uncertainty.as_ref().context(reason)?.critical_value(flags.confidence)?)
    };
    let scorer = Scorer { critical_value: flags.interval.then(|| critical_value(&model)).transpose()?, model, flags };
    let mut reader = Reader::open(Input::open(&flags.data)?, &flags.read.options())?;
    reader.expect(&scorer.model.columns.columns().iter().map(Encoding::name).collect::<Vec<_>>())?;
    flags.out.iter().try_for_each(|path| data::output::check_output(path))?;

    // Nothing is written until every row has been scored, so that a failure leaves no partial answer.
    let mut spool = tempfile::spooled_tempfile(4 << 20);
    let counts = scorer.write_all(&reader, &mut spool)?;
    spool.rewind()?;
    match &flags.out {
        Some(path) => data::output::write_atomically(path, spool)?,
        None => {
            _ = std::io::copy(&mut spool, &mut std::io::stdout().lock()).context("cannot write to standard output")?
        }
    }
    let passed_over = counts.lines.map_or(0, |(first, last)| last + 1 - first - counts.rows);
    let warnings = [
        (counts.blank, "row", "left blank for a missing value or an unseen level"),
        (counts.as_reference, "cell", "with an unseen level treated as the reference level"),
        (
            passed_over,
            "line",
            "between the rows passed over as blank, comment or continuation, with no row in the output",
        ),
    ];
    for (how_many, noun, what) in warnings.into_iter().filter(|warning| warning.0 > 0) {
        cli::warn("warning", &format!("{} {what}", count(how_many, noun)));
    }
    Ok(())
}

struct Scorer<'a> {
    model: Model,
    flags: &'a Flags,
    critical_value: Option<f64>,
}

impl Scorer<'_> {
    fn write_all(&self, reader: &Reader, out: &mut (dyn Write + Send)) -> Result<Counts> {
        let want = |column: &Encoding| {
            let mut wanted = reader.want(
                column.name(),
                if matches!(column, Encoding::Categorical { .. }) {
                    data::ReadAs::Words
                } else {
                    data::ReadAs::Numbers
                },
            )?;
            wanted.allows_sparse = column.width() == 1;
            wanted.missing.extend(self.model.missing.get(column.name()).into_iter().flatten().cloned());
            Ok(wanted)
        };
        let wanted = self.model.columns.columns().iter().map(want).collect::<data::Result<Vec<_>>>()?;
        writeln!(out, "prediction{}", if self.flags.interval { ",lower,upper" } else { "" })?;
        let (mut total, bar) = (Counts::default(), cli::FileProgress::new("Predicting"));
        reader.scan(
            &wanted,
            |table| self.score(&bar.passing(table)),
            |(text, counts)| {
                total.rows += counts.rows;
                total.blank += counts.blank;
                total.as_reference += counts.as_reference;
                total.lines = total
                    .lines
                    .or(counts.lines)
                    .map(|(first, last)| (first, counts.lines.map_or(last, |lines| lines.1)));
                Ok(out.write_all(text.as_bytes())?)
            },
        )?;
        Ok(total)
    }

    fn score(&self, table: &Table) -> data::Result<(String, Counts)> {
        let (Model { columns, predictor, uncertainty, .. }, frame) = (&self.model, table.frame.clone());
        let refused = |problem: Problem, row: usize, column: &str| {
            Error::from(problem).at(table.places.of(row)).in_column(column)
        };
        let (mut is_blank, unseen) = (vec![false; frame.rows()], columns.unseen(&frame));
        let missing =
            frame.columns().iter().flat_map(|column| column.missing_rows().into_iter().map(|row| (row, &column.name)));
        match (self.flags.on_missing, missing.clone().min()) {
            (OnMissing::Error, Some((row, column))) => return Err(refused(Problem::MissingValue, row, column)),
            _ => missing.for_each(|(row, _)| is_blank[row] = true),
        }
        match (self.flags.on_unseen, unseen.first()) {
            (OnUnseen::Error, Some(&(row, column, level))) => {
                return Err(refused(Problem::UnseenLevel { found: level.into() }, row, column));
            }
            (OnUnseen::Blank, _) => unseen.iter().for_each(|&(row, ..)| is_blank[row] = true),
            _ => {}
        }

        let x = columns.encode(&frame)?;
        let margins = uncertainty
            .as_ref()
            .zip(self.critical_value)
            .map(|(uncertainty, t)| t * uncertainty.prediction_errors(predictor, &x));
        let mut text = String::new();
        for (row, y) in predictor.predict(&x).into_iter().enumerate() {
            let written = match (is_blank[row], &margins) {
                (true, None) => writeln!(text, "\"\""),
                (true, Some(_)) => writeln!(text, ",,"),
                _ if !y.is_finite() => return Err(Error::from(fitlab_core::Error::OutOfRange).at(table.places.of(row))),
                (false, None) => writeln!(text, "{y:?}"),
                (false, Some(margins)) => writeln!(text, "{y:?},{:?},{:?}", y - margins[row], y + margins[row]),
            };
            written.expect("writing to a string cannot fail");
        }
        let line = |row: usize| {
            let (Place::Line(number) | Place::Row(number)) = table.places.of(row);
            number
        };
        let counts = Counts {
            rows: frame.rows(),
            blank: is_blank.iter().filter(|&&blank| blank).count(),
            as_reference: if self.flags.on_unseen == OnUnseen::Reference { unseen.len() } else { 0 },
            lines: frame.rows().checked_sub(1).map(|last| (line(0), line(last))),
        };
        Ok((text, counts))
    }
}
