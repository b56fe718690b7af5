//! What `predict` and `score` share: a model, a file of new rows, and what to say about them.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::TypedValueParser;
use cli::{ReadFlags, parse};
use data::Reader;
use model::{Model, OnMissing, OnUnseen, Policy, Remarks};
use report::{code, count};

#[derive(Args)]
pub struct NewRows {
    /// A file written by `fitlab fit --model`
    model: PathBuf,
    /// The rows, or - for standard input. Columns are matched by name
    #[arg(default_value = "-")]
    data: PathBuf,
    /// What to do with a row that lacks a value [default: error for predict, blank for score]
    #[arg(long, value_parser = on_missing())]
    on_missing: Option<OnMissing>,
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

impl NewRows {
    pub fn open(&self) -> Result<(Model, Reader)> {
        let model = Model::load(&self.model)?;
        let reader = cli::with_progress(model.open(&self.data, &self.read.options())?);
        Ok((model, reader))
    }

    pub fn policy(&self, usual: OnMissing) -> Policy {
        Policy { on_missing: self.on_missing.unwrap_or(usual), on_unseen: self.on_unseen, interval: None }
    }
}

pub fn warn(model: &Model, Remarks { as_reference, outside, passed_over }: &Remarks) {
    let unseen = format!("{} with an unseen level treated as the reference level", count(*as_reference, "cell"));
    let beyond = format!(
        "{} outside the range of the training rows, where the model is a guess: {outside}",
        count(outside.count, "row")
    );
    let counted = [(*as_reference, unseen), (outside.count, beyond)].into_iter().filter(|warning| warning.0 > 0);
    passed_over.notes().chain(counted.map(|(_, text)| text)).for_each(|text| cli::warn("warning", &text));
    if model.has_computed_target() {
        cli::warn("note", &format!("these numbers are in the scale of {}, not transformed back", code(&model.target)));
    }
}
