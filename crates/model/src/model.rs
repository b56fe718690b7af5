//! The fitted model.

use std::collections::BTreeMap;

use fitlab_core::preprocessing::Encoder;
use fitlab_core::regression::{Predictor, Uncertainty};
use serde::{Deserialize, Serialize};

use crate::Findings;
use crate::variables::Variables;

/// Everything needed to predict, and no rows.
///
/// Users keep these as files. A change to this struct, or to the types in it, needs a new version and a migration.
#[derive(Serialize, Deserialize)]
pub struct Model {
    pub(crate) format: String,
    pub(crate) version: u32,
    pub target: String,
    /// What was minimized, in words.
    pub objective: String,
    pub training_rows: usize,
    /// The column that weighted the rows.
    #[serde(default)]
    pub weights: Option<String>,
    /// Each term and its estimate, the intercept first. Predictions use `predictor`, which loses no digits.
    pub coefficients: Vec<(String, f64)>,
    /// By column, the texts that the user said mark a missing value.
    pub(crate) missing: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub(crate) variables: Variables,
    pub columns: Encoder,
    pub(crate) predictor: Predictor,
    pub uncertainty: Option<Uncertainty>,
    /// What the fit found besides the weights. A model from a file has none.
    #[serde(skip)]
    pub findings: Option<Box<Findings>>,
}

impl Model {
    pub(crate) const FORMAT: &str = "fitlab-model";
    pub(crate) const VERSION: u32 = 2;

    /// The columns that a prediction needs, each with its range in training, if it has one.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, Option<[f64; 2]>)> {
        self.variables.sources.iter().map(|source| (&*source.name, source.range))
    }

    /// Whether predictions are of something computed, such as `log(price)`, and not of a column.
    pub fn has_computed_target(&self) -> bool {
        self.variables.target.is_some()
    }

    /// 0 in a model that has none.
    pub fn intercept(&self) -> f64 {
        if self.coefficients.len() > self.columns.features() { self.coefficients[0].1 } else { 0.0 }
    }

    /// The estimate of a term such as `size`, `size^2` or `wood=oak`, in the file's units.
    pub fn coefficient(&self, term: &str) -> Option<f64> {
        self.coefficients.iter().find(|(name, _)| name == term).map(|&(_, estimate)| estimate)
    }
}
