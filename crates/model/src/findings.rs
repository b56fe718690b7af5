//! What a fit found out, for people to read.

use fitlab_core::Vector;
use fitlab_core::optimizers::Outcome;
use fitlab_core::preprocessing::Survey;
use fitlab_core::regression::{Coefficient, CrossValidation, Fit};

pub struct Findings {
    /// The file's name, and how it was read.
    pub file: String,
    pub format: String,
    pub notes: Vec<String>,
    pub left_out_columns: Vec<String>,
    /// The complete rows, of which some may be held out.
    pub rows: usize,
    pub dropped_rows: usize,
    pub survey: Survey,
    pub lambda: f64,
    pub fit: Fit,
    pub coefficients: Vec<Coefficient>,
    pub validation: Option<CrossValidation>,
    pub descent: Option<Descent>,
    pub test_mse: Option<f64>,
    /// Cells of the held-out rows whose level no training row has. They count as the reference level.
    pub unseen_cells: usize,
    /// Evenly spaced training rows, if they were asked for.
    pub plotted: Vec<Plotted>,
}

pub struct Descent {
    pub run: Outcome,
    /// "iteration" or "epoch".
    pub unit: &'static str,
    /// In the units of the encoder's columns.
    pub weights: Vector,
    /// Step numbers and distances from the optimum, thinned evenly on a log scale.
    pub curve: Vec<(f64, f64)>,
}

pub struct Plotted {
    /// The first feature, if it is numeric.
    pub x: Option<f64>,
    pub y: f64,
    pub predicted: f64,
}
