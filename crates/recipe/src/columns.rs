//! The stage before training: the columns that a split keeps, and their scales.

use std::sync::{Arc, OnceLock};

use data::Labelled;
use fitlab_core::optimizers::EpochMap;
use fitlab_core::preprocessing::{Encoder, Frame, Standardizer};
use fitlab_core::regression::{Loss, Spectrum};
use fitlab_core::{Design, Matrix, Samples, Summary, Vector};
use ndarray::{ArrayView2, Axis};

use crate::memo::Memo;
use crate::rows::Sides;
use crate::{HeldOutScaling, Recipe, Result, ScaledOn, Scaling};

/// An encoder, and where its columns stand among those of every level.
pub(crate) type Columns = (Encoder, Vec<usize>);

/// The rows as training sees them.
pub struct Prepared {
    pub(crate) sides: Arc<Sides>,
    columns: Arc<Columns>,
    pub scaler: Standardizer,
    /// Of the scaled training rows.
    pub summary: Summary,
    scaling: Scaling,
    /// How many columns are scaled. One-hot columns come after the others.
    scaled: usize,
    train: OnceLock<Samples<'static>>,
    /// For each way of scaling held-out rows.
    test: [OnceLock<Option<Samples<'static>>>; 3],
    test_summary: [OnceLock<Option<Summary>>; 3],
    spectrum: OnceLock<Spectrum>,
    pub(crate) epoch_maps: Memo<EpochMap>,
}

const IN_RANGE: &str = "the rows were encoded and summarized before";

impl Prepared {
    /// `all_folds` are the sides before a fold was held out.
    pub(crate) fn new(sides: Arc<Sides>, all_folds: &Sides, columns: Arc<Columns>, recipe: &Recipe) -> Self {
        let encoded = &sides.encoded;
        let positions = &columns.1;
        let scaled = if recipe.scales_one_hot { positions.len() } else { encoded.numeric };

        let all: Vec<usize>;
        let (summary, rows) = match recipe.scaled_on {
            ScaledOn::TrainingRows => (&sides.train_summary, &sides.train),
            ScaledOn::AllFolds => (&all_folds.train_summary, &all_folds.train),
            ScaledOn::AllRows => {
                all = (0..encoded.rows.rows()).collect();
                (&encoded.summary, &all)
            }
        };
        let scaler = fit_scaler(recipe.scaling, scaled, &summary.select(positions), encoded.numbers(), rows);
        Self {
            summary: scaler.transform_summary(&sides.train_summary.select(positions)),
            scaling: recipe.scaling,
            sides,
            scaler,
            columns,
            scaled,
            train: OnceLock::new(),
            test: Default::default(),
            test_summary: Default::default(),
            spectrum: OnceLock::new(),
            epoch_maps: Memo::default(),
        }
    }

    pub fn encoder(&self) -> &Encoder {
        &self.columns.0
    }

    fn positions(&self) -> &[usize] {
        &self.columns.1
    }

    pub fn train_rows(&self) -> &[usize] {
        &self.sides.train
    }

    pub fn test_rows(&self) -> &[usize] {
        &self.sides.test
    }

    /// The listed rows before they are encoded.
    pub fn raw(&self, rows: &[usize]) -> Labelled {
        self.sides.encoded.rows.select(rows)
    }

    pub fn train(&self) -> &Samples<'static> {
        self.train.get_or_init(|| self.scaled_rows(&self.sides.train, &self.scaler).expect(IN_RANGE))
    }

    /// `None` if no row is held out.
    pub fn test(&self, how: HeldOutScaling) -> Option<&Samples<'static>> {
        self.test[how as usize]
            .get_or_init(|| self.scaled_rows(&self.sides.test, &self.test_scaler(how)?).ok())
            .as_ref()
    }

    pub(crate) fn test_summary(&self, how: HeldOutScaling) -> Option<&Summary> {
        let scaled =
            || Some(self.test_scaler(how)?.transform_summary(&self.sides.test_summary()?.select(self.positions())));
        self.test_summary[how as usize].get_or_init(scaled).as_ref()
    }

    /// Rows from elsewhere, encoded and scaled as held-out rows are.
    pub(crate) fn design(&self, frame: &Frame, how: HeldOutScaling) -> Result<Design<'static>> {
        let x = self.encoder().encode(frame)?;
        Ok(match how {
            HeldOutScaling::AsTraining => self.scaler.transform(&x),
            HeldOutScaling::None => x,
            HeldOutScaling::Own => {
                let summary = Summary::of(&Samples::new(x.clone(), Vector::zeros(x.rows()))?)?;
                fit_scaler(self.scaling, self.scaled, &summary, x.numbers(), &Vec::from_iter(0..x.rows())).transform(&x)
            }
        })
    }

    /// That of c·SSE, with a bias.
    pub fn spectrum(&self, loss: crate::Loss) -> Result<Spectrum> {
        let of_sse = self.spectrum.get().copied().map_or_else(|| Loss::SSE.spectrum(&self.summary), Ok)?;
        self.spectrum.get_or_init(|| of_sse);
        let c = loss.scale(self.summary.rows());
        Ok(Spectrum { largest: c * of_sse.largest, smallest: c * of_sse.smallest, ..of_sse })
    }

    fn test_scaler(&self, how: HeldOutScaling) -> Option<Standardizer> {
        Some(match how {
            HeldOutScaling::AsTraining => self.scaler.clone(),
            HeldOutScaling::None => Standardizer::identity(self.positions().len()),
            HeldOutScaling::Own => {
                let summary = self.sides.test_summary()?.select(self.positions());
                fit_scaler(self.scaling, self.scaled, &summary, self.sides.encoded.numbers(), &self.sides.test)
            }
        })
    }

    pub(crate) fn scaled_rows(&self, rows: &[usize], scaler: &Standardizer) -> Result<Samples<'static>> {
        let all = &self.sides.encoded.samples;
        let width = all.x().features();
        let Some(values) = all.x().numbers().to_slice().filter(|values| values.len() == width * all.rows()) else {
            return Ok(scaler.transform_samples(&self.raw(rows).encode(self.encoder())?)?);
        };
        // Where all columns are written out, one pass picks and scales them.
        let columns = Vec::from_iter(self.positions().iter().zip(&scaler.mean).zip(scaler.factors()));
        let mut x = Vec::with_capacity(rows.len() * columns.len());
        for row in rows.iter().map(|&row| &values[row * width..][..width]) {
            x.extend(columns.iter().map(|&((&j, mean), factor)| (row[j] - mean) * factor));
        }
        let x = Matrix::from_shape_vec((rows.len(), columns.len()), x).expect("one value per row and column");
        Ok(Samples::new(x, all.y().select(Axis(0), rows))?)
    }
}

/// For the first `scaled` columns of `summary`, which is that of these `rows`. `x` has the numeric columns.
fn fit_scaler(scaling: Scaling, scaled: usize, summary: &Summary, x: ArrayView2<f64>, rows: &[usize]) -> Standardizer {
    let mut scaler = Standardizer::identity(summary.features());
    match scaling {
        Scaling::Unscaled => {}
        Scaling::Standard => scaler = Standardizer::fit(summary),
        Scaling::SampleStd => scaler = Standardizer::fit(summary).with_sample_std(summary.rows()),
        Scaling::MinMax => {
            for (j, column) in x.columns().into_iter().enumerate() {
                let values = || rows.iter().map(|&row| column[row]);
                scaler.mean[j] = values().fold(f64::INFINITY, f64::min);
                scaler.std[j] = values().fold(f64::NEG_INFINITY, f64::max) - scaler.mean[j];
            }
        }
    }
    scaler.only_before(scaled)
}
