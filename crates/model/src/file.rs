//! The model file: versioned JSON.

use std::collections::HashSet;
use std::path::Path;

use data::ReadAs;
use fitlab_core::preprocessing::Encoding;
use serde::Deserialize;

use crate::variables::Source;
use crate::{Error, Model, Result};

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

impl Model {
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a model has only strings as keys") + "\n"
    }

    /// Writes the file whole or not at all.
    pub fn save(&self, path: &Path) -> Result<()> {
        Ok(data::output::write_atomically(path, self.to_json().as_bytes())?)
    }

    pub fn load(path: &Path) -> Result<Self> {
        let text = data::Input::open(path)?.read_to_string(1 << 30)?;
        Self::parse(&text).map_err(|reason| Error::ModelFile { file: path.display().to_string(), reason })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let header = serde_json::from_str::<Header>(text).ok().filter(|header| header.format == Self::FORMAT);
        let version = header.ok_or("this is not a model file of `fitlab fit --model`, or it is cut off")?.version;
        if !(1..=Self::VERSION).contains(&version) {
            let newest = Self::VERSION;
            return Err(format!(
                "the model has format version {version}, and this fitlab reads up to {newest}; upgrade fitlab"
            ));
        }
        let mut model: Self =
            serde_json::from_str(text).map_err(|error| format!("the model file is damaged: {error}"))?;
        model.columns = model.columns.checked().map_err(|error| error.to_string())?;
        if version == 1 {
            model.upgrade_from_1();
        }
        if model.is_whole() {
            Ok(model)
        } else {
            Err("the model file is damaged: its weights do not match its columns".into())
        }
    }

    /// Version 1 had no formulas, so each of its encoded columns is one of the file. It knew no ranges.
    fn upgrade_from_1(&mut self) {
        let read_as = |column: &Encoding| {
            if matches!(column, Encoding::Numeric { .. }) { ReadAs::Numbers } else { ReadAs::Words }
        };
        self.variables.sources =
            self.columns.columns().iter().map(|column| Source::new(column.name(), read_as(column))).collect();
        self.version = Self::VERSION;
    }

    fn is_whole(&self) -> bool {
        let features = self.columns.features();
        let names: HashSet<&str> = self.columns.columns().iter().map(|column| column.name()).collect();
        self.predictor.fits(features)
            && self.uncertainty.as_ref().is_none_or(|uncertainty| uncertainty.fits(features))
            && names.len() == self.columns.columns().len()
    }
}
