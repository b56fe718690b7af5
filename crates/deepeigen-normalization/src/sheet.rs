//! The sheet: its settings, its exercises, and the ways in which students depart from it.

use std::path::Path;

use anyhow::Result;
use assignment::cli::parse;
use assignment::{About, Ask, Cause, Exercise, Free, Inspection, Job, Sheet, Sources};
use clap::Args;
use serde::Serialize;

use crate::solve::{self, Data};

#[derive(Args, Clone, Serialize)]
pub struct Settings {
    /// The steps of full-batch descent
    #[arg(long, default_value_t = 1000, value_parser = parse::steps())]
    pub epochs: usize,
    /// The learning rate on raw features [default: the round step]
    #[arg(long, value_parser = parse::positive)]
    pub raw_rate: Option<f64>,
    /// The learning rate on normalized features [default: the round step]
    #[arg(long, value_parser = parse::positive)]
    pub normalized_rate: Option<f64>,
    /// The new points x to predict at
    #[arg(long, value_name = "X", default_value = "-7.5,0,2.5,12", value_delimiter = ',', allow_hyphen_values = true, value_parser = parse::finite)]
    pub predict: Vec<f64>,
    /// The name in the zip and its files
    #[arg(long, default_value = "student", value_parser = username)]
    pub username: String,
    /// Accepted as by the other assignments; nothing here is random
    #[arg(long, default_value_t = 42)]
    pub seed: u32,
}

pub fn username(text: &str) -> Result<String, &'static str> {
    let is_valid = (1..=64).contains(&text.len()) && text.chars().all(|c| c.is_alphanumeric() || "._-@+".contains(c));
    if is_valid { Ok(text.into()) } else { Err("expected up to 64 letters, digits or . _ - @ +, with no spaces") }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    MeanLoss,
    UnhalvedLoss,
    SampleStd,
    BiasLast,
    NoBias,
    OwnMean,
    RawNewPoints,
}

impl Sheet for Settings {
    type Data = Data;
    type Variant = Variant;

    const ABOUT: About = About {
        name: "deepeigen-normalization",
        title: "Fitting a cubic, with and without normalization",
        subtitle: "Data normalization in gradient descent",
        readings: "The sheet fixes no scale for the loss; we use half the sum of squared errors. An epoch is one step of full-batch \
                   descent from zero weights, and there is no other stopping test. A standard deviation divides by n. Unless given, a \
                   learning rate is the round step: the largest of 1, 2 or 5 times a power of ten that is at most 0.9 times the stability limit.",
    };

    const EXERCISES: &[Exercise] = &[
        Exercise::new("1.1", "Features", "Build a feature representation for a cubic with a bias.").asking(&[Ask::if_given("optimal_weights"), Ask::if_given("optimal_mse")]),
        Exercise::new("1.2", "Descent on raw features", "Fit the cubic by gradient descent without normalization, and find a learning rate that works.")
            .asking(&[Ask::required("weights", "of 1, x, x² and x³, after the last epoch"), Ask::if_given("mse")]),
        Exercise::new("1.3", "Descent on normalized features", "Fit it again with every column but the first normalized, and predict new points with the same mean and standard deviation.")
            .asking(&[
                Ask::required("weights", "of the normalized columns, after the last epoch"),
                Ask::if_given("mse"),
                Ask::if_given("mean"),
                Ask::if_given("std"),
                Ask::if_given("predictions"),
            ]),
        Exercise::new("2", "The hand-in", "Hand in a zip with a Python script and a learning rate for each of the two fits."),
    ];

    const CAUSES: &[Cause<Variant>] = &[
        Cause::harmless(
            Variant::MeanLoss,
            "mean_loss",
            "You average the loss over the rows where we sum it, which is fine: it only rescales the learning rate.",
        ),
        Cause::harmless(
            Variant::UnhalvedLoss,
            "unhalved_loss",
            "Your loss has no factor ½, which is fine: it only doubles the step.",
        ),
        Cause::harmless(
            Variant::SampleStd,
            "sample_std",
            "Your standard deviation divides by n − 1 and ours by n, which is fine.",
        ),
        Cause::harmless(
            Variant::BiasLast,
            "bias_last",
            "Your bias is the last weight and ours the first, which is fine.",
        ),
        Cause::mistake(
            Variant::NoBias,
            "no_bias",
            "The bias is missing or stuck at zero. Keep the column of ones, and do not normalize it.",
        ),
        Cause::mistake(
            Variant::OwnMean,
            "own_mean",
            "The new points were normalized with their own mean and standard deviation. Use those of the training rows.",
        ),
        Cause::mistake(
            Variant::RawNewPoints,
            "raw_new_points",
            "The new points were not normalized. Subtract the training mean and divide by the training standard deviation first.",
        ),
    ];

    const FREE: &[Free] = &[
        Free::new("raw_rate").also_at("1.2", "learning_rate"),
        Free::new("normalized_rate").also_at("1.3", "learning_rate"),
        Free::new("epochs").within(1.0, 1000.0),
        Free::new("predict"),
    ];

    const ZIP_EXERCISE: Option<&str> = Some("2");

    fn load(&self, sources: &mut Sources, _: &[&str]) -> Result<Data> {
        Data::load(sources)
    }

    fn solve(&self, data: &Data, job: &mut Job<Variant>) -> Result<()> {
        solve::solve(self, data, job)
    }

    fn inspect_zip(&self, data: &Data, path: &Path) -> Result<Inspection> {
        crate::inspect::inspect(path, data, self.epochs)
    }
}
