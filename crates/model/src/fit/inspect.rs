//! The one pass that sets predictions beside the rows, for all that the summary cannot tell.

use std::fmt::Write as _;
use std::io::Write;

use data::{Labelled, Result};
use fitlab_core::preprocessing::{Column, Survey};
use fitlab_core::regression::{Covariance, Fit, Meat, Predictor, Scores, Uncertainty};
use fitlab_core::{Design, Samples, Summary, Vector};

use super::diagnostics::Evidence;
use super::rows::{Batch, Training};
use crate::Residual;

const PLOTTED_ROWS: usize = 2000;

/// What is to be learnt from the rows.
pub struct Inspector<'a> {
    pub training: Training<'a>,
    pub fit: &'a Fit,
    pub predictor: &'a Predictor,
    /// The plain one.
    pub uncertainty: Option<&'a Uncertainty>,
    pub covariance: Option<Covariance>,
    pub diagnoses: bool,
}

/// A weighted sum of squared errors, and the sum of the weights.
#[derive(Clone, Copy, Default)]
pub struct Errors {
    pub sse: f64,
    pub mass: f64,
}

#[derive(Default)]
pub struct Inspection {
    pub train: Errors,
    pub test: Errors,
    /// Cells of the held-out rows whose level no training row has. They count as the reference level.
    pub unseen_cells: usize,
    /// Of the training rows, if some are held out.
    pub survey: Option<Survey>,
    /// Evenly spaced training rows.
    pub plotted: Vec<Residual>,
    pub evidence: Evidence,
    pub meat: Option<Meat>,
}

/// What one batch adds.
#[derive(Default)]
struct Part {
    found: Inspection,
    scores: Vec<Scores>,
    csv: String,
}

/// Some rows beside their predictions.
struct Side {
    x: Design<'static>,
    fitted: Vector,
    residuals: Vector,
    weights: Vector,
}

impl Inspector<'_> {
    /// Writes a line of CSV for each row of the file to `residuals`, if given.
    pub fn run(&self, mut residuals: Option<&mut (dyn Write + Send)>) -> Result<Inspection> {
        let meat = self.covariance.zip(self.uncertainty).map(|(kind, uncertainty)| Meat::new(kind, uncertainty));
        let mut total = Inspection { meat, ..Inspection::default() };
        let writes = residuals.is_some();
        let add = |Part { found, scores, csv }: Part| {
            total.add(found);
            if let Some(meat) = &mut total.meat {
                scores.into_iter().for_each(|it| meat.add(it));
            }
            Ok(residuals.iter_mut().try_for_each(|out| out.write_all(csv.as_bytes()))?)
        };
        self.training.rows.scan(|batch| self.of_batch(batch, writes), add)?;
        Ok(total)
    }

    fn of_batch(&self, batch: &Batch, writes: bool) -> Result<Part> {
        let (train, test) = self.training.partition.sides(batch);
        let selected = (!test.is_empty()).then(|| batch.rows.select(&train));
        let rows = selected.as_ref().unwrap_or(&batch.rows);
        let mut part = Part::default();
        let mut listed = Vec::new();
        if !train.is_empty() {
            let side = self.side(rows)?;
            part.found.train = side.errors();
            part.found.survey = (self.fit.rows < self.training.rows.tally.rows).then(|| rows.survey());
            let leverages = self.score(&side, rows, self.diagnoses || writes, &mut part.scores);
            if self.diagnoses || writes {
                listed = self.listed(&side, leverages.as_ref(), train.iter().map(|&row| batch.places.numbers[row]));
            }
            if self.diagnoses {
                let stride = self.training.rows.tally.rows.div_ceil(PLOTTED_ROWS);
                let x = rows.features.columns().first().and_then(Column::to_numbers);
                let plotted = (0..train.len()).filter(|&i| (batch.start + train[i]).is_multiple_of(stride));
                part.found.plotted = plotted.map(|i| Residual { x: x.as_ref().map(|x| x[i]), ..listed[i] }).collect();
                let scaled = &side.residuals * side.weights.sqrt() / self.fit.mse().sqrt().max(f64::MIN_POSITIVE);
                let squares = Samples::new(side.x, scaled.pow2()).and_then(|squares| Summary::of(&squares));
                part.found.evidence = Evidence::of(&scaled, squares.ok(), &listed);
            }
        }
        if !test.is_empty() {
            let held_out = batch.rows.select(&test);
            let side = self.side(&held_out)?;
            part.found.test = side.errors();
            part.found.unseen_cells = self.training.encoder.unseen(&held_out.features).len();
            listed.extend(self.listed(&side, None, test.iter().map(|&row| batch.places.numbers[row])));
        }
        if writes {
            part.csv = csv(listed, &batch.all_places);
        }
        Ok(part)
    }

    fn side(&self, rows: &Labelled) -> Result<Side> {
        let x = self.training.encoder.encode(&rows.features)?;
        let fitted = self.predictor.predict(&x);
        let weights = rows.weights.clone().unwrap_or_else(|| Vector::ones(rows.rows()));
        Ok(Side { x, residuals: &rows.y - &fitted, fitted, weights })
    }

    /// Adds the rows' `scores`, and returns their leverages if those are `wanted` or come with them.
    fn score(&self, side: &Side, rows: &Labelled, wanted: bool, scores: &mut Vec<Scores>) -> Option<Vector> {
        let uncertainty = self.uncertainty?;
        let pulls = &side.residuals * &side.weights;
        let labels = self.training.rows.plan.selection.labels.as_ref();
        let labels = rows.features.columns().iter().find(|column| Some(&column.name) == labels);
        scores.extend(labels.map(|labels| Scores::of_clusters(&side.x, self.predictor, &pulls, labels)));
        let by_row = self.covariance.filter(|_| labels.is_none());
        (wanted || by_row.is_some()).then(|| {
            let mut leverages = Vec::with_capacity(pulls.len());
            uncertainty.whiten(self.predictor, &side.x, |block, u| {
                let own: Vector = block.clone().zip(u.rows()).map(|(i, u)| side.weights[i] * u.dot(&u)).collect();
                scores.extend(by_row.map(|kind| Scores::of_rows(kind, u, &block.map(|i| pulls[i]).collect(), &own)));
                leverages.extend(own);
            });
            leverages.into()
        })
    }

    fn listed(&self, side: &Side, leverages: Option<&Vector>, lines: impl Iterator<Item = usize>) -> Vec<Residual> {
        let row = |(i, line): (usize, usize)| {
            let weighted = side.residuals[i] * side.weights[i].sqrt();
            let influence = self.uncertainty.zip(leverages).map(|(it, h)| it.influence(weighted, h[i], self.fit.rank));
            Residual { line, x: None, fitted: side.fitted[i], residual: side.residuals[i], influence }
        };
        lines.enumerate().map(row).collect()
    }
}

impl Side {
    fn errors(&self) -> Errors {
        Errors { sse: self.residuals.pow2().dot(&self.weights), mass: self.weights.sum() }
    }
}

impl Inspection {
    fn add(&mut self, next: Self) {
        for (total, part) in [(&mut self.train, next.train), (&mut self.test, next.test)] {
            total.sse += part.sse;
            total.mass += part.mass;
        }
        self.unseen_cells += next.unseen_cells;
        self.survey = self.survey.take().into_iter().chain(next.survey).reduce(|mut survey, more| {
            survey.merge(more);
            survey
        });
        self.plotted.extend(next.plotted);
        self.evidence.add(next.evidence);
    }
}

/// A line for each of `lines`, with blanks for what it does not have.
fn csv(mut listed: Vec<Residual>, lines: &[usize]) -> String {
    listed.sort_by_key(|row| row.line);
    let mut listed = listed.into_iter().peekable();
    let mut csv = String::new();
    let mut digits = ryu::Buffer::new();
    for &line in lines {
        let row = listed.next_if(|row| row.line == line);
        let influence = row.and_then(|row| row.influence).map(|it| [it.leverage, it.studentized, it.cooks_distance]);
        write!(csv, "{line}").expect("writing to a string cannot fail");
        for value in row
            .map_or([f64::NAN; 2], |row| [row.fitted, row.residual])
            .into_iter()
            .chain(influence.unwrap_or([f64::NAN; 3]))
        {
            csv.push(',');
            csv.push_str(if value.is_finite() { digits.format_finite(value) } else { "" });
        }
        csv.push('\n');
    }
    csv
}
