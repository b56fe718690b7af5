//! `fitlab score`: how well a saved model predicts rows whose target is known.

use anyhow::Result;
use clap::Args;
use model::OnMissing;
use report::{Detail, Section, Table, code, count, number};

use crate::rows::{NewRows, warn};

#[derive(Args)]
pub struct Flags {
    /// Print JSON, and nothing else, on standard output
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rows: NewRows,
}

pub fn run(flags: &Flags) -> Result<()> {
    let (model, reader) = flags.rows.open()?;
    let score = model.score(&reader, &flags.rows.policy(OnMissing::Blank))?;
    if flags.json {
        cli::print_json(&score)?;
    } else {
        let caption = format!("The errors in {}, on {}.", code(&model.target), code(reader.name()));
        let r_squared = score.r_squared.map_or("undefined".into(), number);
        let table = Table::new(caption, ["Rows", "RMSE", "MAE", "R²"]).row([
            score.rows.to_string(),
            number(score.rmse),
            number(score.mae),
            r_squared,
        ]);
        cli::print(&report::terminal(&[Section::new("Score").table(table)], Detail::Answers))?;
    }
    if score.dropped_rows > 0 {
        cli::warn(
            "warning",
            &format!("{} left out for a missing value or an unseen level", count(score.dropped_rows, "row")),
        );
    }
    warn(&model, &score.remarks);
    Ok(())
}
