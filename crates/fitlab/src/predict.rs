//! `fitlab predict`: one row of CSV for each row of the input.

use std::fmt::Write as _;
use std::io::{Seek, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::TypedValueParser;
use cli::{ReadFlags, parse};
use data::PassedOver;
use model::{Model, OnMissing, OnUnseen, Policy, Predicted};
use report::count;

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
    #[arg(long, default_value = "error", value_parser = on_missing())]
    on_missing: OnMissing,
    /// What to do with a level that the training rows did not have
    #[arg(long, default_value = "error", value_parser = on_unseen())]
    on_unseen: OnUnseen,
    #[command(flatten)]
    read: ReadFlags,
}

fn on_missing() -> impl TypedValueParser<Value = OnMissing> {
    parse::one_of(&[("error", OnMissing::Error), ("blank", OnMissing::Blank)])
}

fn on_unseen() -> impl TypedValueParser<Value = OnUnseen> {
    parse::one_of(&[("error", OnUnseen::Error), ("blank", OnUnseen::Blank), ("reference", OnUnseen::Reference)])
}

/// The output for some rows, and what the user must be told about them.
#[derive(Default)]
struct Lines {
    /// The rows of empty cells before the first row, the text from there on, and those after the last row.
    empty_before: usize,
    text: String,
    empty_after: usize,
    blank: usize,
    as_reference: usize,
    passed_over: PassedOver,
}

pub fn run(flags: &Flags) -> Result<()> {
    let model = Model::load(&flags.model)?;
    let reader = cli::with_progress(model.open(&flags.data, &flags.read.options())?);
    flags.out.iter().try_for_each(|path| data::output::check_output(path))?;
    let interval = flags.interval.then_some(flags.confidence);
    let policy = Policy { on_missing: flags.on_missing, on_unseen: flags.on_unseen, interval };
    let (header, blank) = if flags.interval { ("prediction,lower,upper", ",,\n") } else { ("prediction", "\"\"\n") };

    // Nothing is written until every row has been scored, so that a failure leaves no partial answer.
    let mut spool = tempfile::spooled_tempfile(4 << 20);
    writeln!(spool, "{header}")?;
    let mut total = Lines::default();
    let consume = |next: Lines| {
        total.empty_after += next.empty_before;
        if !next.text.is_empty() {
            spool.write_all(blank.repeat(total.empty_after).as_bytes())?;
            spool.write_all(next.text.as_bytes())?;
            total.blank += next.blank + std::mem::replace(&mut total.empty_after, next.empty_after);
        }
        total.as_reference += next.as_reference;
        total.passed_over.add(next.passed_over);
        Ok(())
    };
    model.predict_file(&reader, &policy, &[], |predicted| Lines::of(&predicted, blank), consume)?;
    // Spreadsheets leave rows of empty cells under a table, and no prediction is misplaced without them.
    if flags.on_missing == OnMissing::Blank {
        spool.write_all(blank.repeat(total.empty_after).as_bytes())?;
        total.blank += total.empty_after;
    }
    spool.rewind()?;
    match &flags.out {
        Some(path) => data::output::write_atomically(path, spool)?,
        None => cli::print_all(spool)?,
    }
    total.warnings().for_each(|warning| cli::warn("warning", &warning));
    Ok(())
}

impl Lines {
    fn of(predicted: &Predicted, blank: &str) -> Self {
        let Predicted { table, values, margins, as_reference } = predicted;
        let mut lines = Self { as_reference: *as_reference, passed_over: PassedOver::of(table), ..Self::default() };
        let first = table.places.numbers.first().unwrap_or(&usize::MAX);
        lines.empty_before = table.empty_lines.partition_point(|line| line < first);
        let mut empty = table.empty_lines[lines.empty_before..].iter().peekable();
        for (row, (&y, line)) in values.iter().zip(&table.places.numbers).enumerate() {
            let gaps = std::iter::from_fn(|| empty.next_if(|&empty| empty < line)).count() + usize::from(y.is_nan());
            lines.text.extend(std::iter::repeat_n(blank, gaps));
            lines.blank += gaps;
            let written = match margins {
                _ if y.is_nan() => Ok(()),
                None => writeln!(lines.text, "{y:?}"),
                Some(margins) => writeln!(lines.text, "{y:?},{:?},{:?}", y - margins[row], y + margins[row]),
            };
            written.expect("writing to a string cannot fail");
        }
        lines.empty_after = empty.count();
        lines
    }

    fn warnings(&self) -> impl Iterator<Item = String> {
        let counted = [
            (self.blank, "row", "left blank for a missing value or an unseen level"),
            (self.as_reference, "cell", "with an unseen level treated as the reference level"),
        ];
        let counted = counted.into_iter().filter(|warning| warning.0 > 0);
        self.passed_over
            .notes()
            .chain(counted.map(|(how_many, noun, what)| format!("{} {what}", count(how_many, noun))))
    }
}
