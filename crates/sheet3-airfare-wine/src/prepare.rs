//! Exercise 1: from a file to training and test rows of numbers.

use anyhow::Result;
use assignment::{Job, Sources, Target};
use data::{Dataset, Labelled};
use fitlab_core::preprocessing::{Encoder, Levels, Standardizer, train_test_split};
use fitlab_core::{Samples, Summary};

use crate::sheet::{Settings, Variant};

/// The airfare file has no header.
const AIRFARE_COLUMNS: [&str; 11] = [
    "city1",
    "city2",
    "average_fare",
    "distance",
    "weekly_passengers",
    "leading_airline",
    "leading_share",
    "leading_fare",
    "low_price_airline",
    "low_price_share",
    "price",
];

pub struct Set {
    pub name: String,
    /// Of the target.
    pub unit: String,
    pub table: Dataset,
}

impl Set {
    pub fn load_all(sources: &mut Sources) -> Result<Vec<Self>> {
        let own = sources.own_file().map(|path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        let course = [
            ("airfare", "price", "US dollars"),
            ("wine-red", "quality", "quality points"),
            ("wine-white", "quality", "quality points"),
        ];
        let mut readers =
            sources.readers(&["airfare/airq402.dat", "wine/winequality-red.csv", "wine/winequality-white.csv"])?;
        readers[0].name_columns(&AIRFARE_COLUMNS);
        let load = |(reader, (name, target, unit)): (&data::Reader, (&str, &'static str, &str))| {
            // No column has an empty name, so the target of a user's own file is its last column.
            let table = sources.load(reader, Target::NamedOrLast(if own.is_some() { "" } else { target }))?;
            Ok(match &own {
                Some(stem) => {
                    Self { name: stem.clone(), unit: format!("units of {}", table.selection.target()), table }
                }
                None => Self { name: name.into(), unit: unit.into(), table },
            })
        };
        readers.iter().zip(course).map(load).collect()
    }
}

pub struct Prepared<'a> {
    pub set: &'a Set,
    pub encoder: Encoder,
    pub train: Samples<'static>,
    pub test: Samples<'static>,
    /// Of the training rows.
    pub summary: Summary,
    /// The cells of the test rows whose level no training row has.
    pub unseen_cells: usize,
}

impl<'a> Prepared<'a> {
    /// Splits, then learns the levels, means and deviations from the training rows alone.
    pub fn new(set: &'a Set, settings: &Settings, job: &Job<Variant>) -> Result<Self> {
        let all: &Labelled = &set.table.rows;
        let split = train_test_split(all.rows(), settings.test_fraction, Some(settings.seed))?;
        let (train_rows, test_rows) = (all.select(&split.train), all.select(&split.test));

        let levels = if job.has(Variant::DroppedLevel) { Levels::DropFirst } else { Levels::All };
        let encoder =
            Encoder::new(&if job.has(Variant::EncodedBeforeSplit) { all } else { &train_rows }.survey(), levels)?;
        let (mut train, mut test) = (train_rows.encode(&encoder)?, test_rows.encode(&encoder)?);

        if !settings.no_standardize {
            let leaked = job.has(Variant::ScaledBeforeSplit).then(|| all.encode(&encoder)).transpose()?;
            let seen = Summary::of(leaked.as_ref().unwrap_or(&train))?;
            let scaler = Standardizer::fit(&seen);
            let scaler = if job.has(Variant::SampleStd) { scaler.with_sample_std(seen.rows()) } else { scaler };
            let scaler = scaler.only_before(train.x().numbers().ncols());
            (train, test) = (scaler.transform_samples(&train)?, scaler.transform_samples(&test)?);
        }
        Ok(Self {
            set,
            unseen_cells: encoder.unseen(&test_rows.features).len(),
            summary: Summary::of(&train)?,
            encoder,
            train,
            test,
        })
    }
}
