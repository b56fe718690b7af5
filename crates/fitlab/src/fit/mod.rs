//! `fitlab fit`: fits a model, and says what was done.

mod figures;
mod flags;
mod json;
mod words;

use std::io::{Seek, Write};

use anyhow::{Context, Result, ensure};
use data::output::{Folder, check_output, resolved, write_atomically};
use data::{Input, Reader};
use model::{Findings, Model, Spec};
use report::{Detail, Document, Section};

pub use flags::Flags;

/// A fit, and what was asked of it.
struct Account<'a> {
    spec: &'a Spec,
    confidence: f64,
    model: &'a Model,
    found: &'a Findings,
}

pub fn run(flags: &Flags) -> Result<()> {
    let spec = flags.spec()?;
    let reader = cli::with_progress(Reader::open(Input::open(&flags.data)?, &spec.read)?);
    flags.model.iter().chain(&flags.residuals).try_for_each(|path| check_output(path))?;
    let outputs = flags.model.as_deref().zip(flags.residuals.as_deref());
    ensure!(outputs.is_none_or(|(a, b)| resolved(a) != resolved(b)), "--model and --residuals name the same file");
    let mut residuals = flags.residuals.as_ref().map(|path| (path, tempfile::spooled_tempfile(4 << 20)));
    let spool = residuals.as_mut().map(|(_, spool)| spool as &mut (dyn Write + Send));
    let model = Model::fit_reader(&reader, &spec, spool).map_err(|error| flags.with_hint(error))?;
    let found = model.findings.as_ref().context("a fit has findings")?;
    let account = Account { spec: &spec, confidence: flags.confidence, model: &model, found };
    let json = account.json()?;
    let notes = account.notes();

    let mut written = String::new();
    if let Some(folder) = &flags.report {
        let notes = (!notes.is_empty()).then(|| Section::new("Notes").alerts(notes.clone()));
        let document = Document {
            title: format!("Linear regression of {}", model.target),
            subtitle: found.file.clone(),
            sections: account.sections(&json, account.figures()?)?.into_iter().chain(notes).collect(),
            ..Document::default()
        };
        let results = ("results.json".into(), format!("{json:#}\n").into_bytes());
        cli::write_report(Folder::new(folder, flags.force), &document, true, vec![results], &flags.fonts)?;
        written += &format!("Wrote the report in {}\n", folder.display());
    }
    if let Some(path) = &flags.model {
        model.save(path)?;
        written += &format!("Wrote the model to {}\n", path.display());
    }
    if let Some((path, mut spool)) = residuals {
        spool.rewind()?;
        write_atomically(path, spool)?;
        written += &format!("Wrote the residuals to {}\n", path.display());
    }
    if flags.json {
        cli::print_json(&json)?;
    } else {
        cli::print(&(report::terminal(&account.sections(&json, Vec::new())?, Detail::Answers) + &written))?;
    }
    notes.iter().for_each(|note| cli::warn("warning", note));
    Ok(())
}
