//! The model file: everything needed to predict, as versioned JSON.
//!
//! Users keep these files. A change to this struct, or to the types in it, needs a new version and a migration.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fitlab_core::preprocessing::Encoder;
use fitlab_core::regression::{Predictor, Uncertainty};
use serde::{Deserialize, Serialize};

const FORMAT: &str = "fitlab-model";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Header {
    format: String,
    version: u32,
}

impl Default for Header {
    fn default() -> Self {
        Self { format: FORMAT.into(), version: VERSION }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Model {
    #[serde(flatten)]
    pub header: Header,
    pub target: String,
    pub objective: String,
    pub training_rows: usize,
    /// Each term and its estimate, for people. Predictions use `predictor`, which loses no digits.
    pub coefficients: Vec<(String, f64)>,
    /// By column, the texts that the user said mark a missing value.
    pub missing: BTreeMap<String, Vec<String>>,
    pub columns: Encoder,
    pub predictor: Predictor,
    pub uncertainty: Option<Uncertainty>,
}

impl Model {
    pub fn save(&self, path: &Path) -> Result<()> {
        Ok(data::output::write_atomically(path, (serde_json::to_string_pretty(self)? + "\n").as_bytes())?)
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&data::Input::open(path)?.read_to_string(1 << 30)?).with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self> {
        let header: Header =
            serde_json::from_str(text).context("this is not a model file of `fitlab fit --model`, or it is cut off")?;
        ensure!(header.format == FORMAT, "this is not a model file of `fitlab fit --model`");
        ensure!(
            header.version == VERSION,
            "the model has format version {}, and this fitlab reads version {VERSION}; upgrade fitlab",
            header.version
        );
        let mut model: Self = serde_json::from_str(text).context("the model file is damaged")?;
        model.columns = model.columns.checked()?;
        let features = model.columns.features();
        let is_whole = model.predictor.fits(features)
            && model.uncertainty.as_ref().is_none_or(|uncertainty| uncertainty.fits(features));
        let names: std::collections::HashSet<&str> =
            model.columns.columns().iter().map(|column| column.name()).collect();
        ensure!(
            is_whole && names.len() == model.columns.columns().len(),
            "the model file is damaged: its weights do not match its columns"
        );
        Ok(model)
    }
}
