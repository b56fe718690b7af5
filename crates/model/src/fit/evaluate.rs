//! A last pass that sets predictions beside the rows, where the fit itself does not tell enough.

use data::{Labelled, Result};
use fitlab_core::preprocessing::Column;
use fitlab_core::regression::Predictor;

use super::rows::Training;
use crate::Plotted;

const PLOTTED_ROWS: usize = 2000;

#[derive(Default)]
pub struct Evaluation {
    pub train_sse: f64,
    pub test_sse: f64,
    /// Cells of the held-out rows whose level no training row has. They count as the reference level.
    pub unseen_cells: usize,
    /// Evenly spaced training rows.
    pub plotted: Vec<Plotted>,
}

pub fn evaluate(training: &Training, predictor: &Predictor) -> Result<Evaluation> {
    let stride = training.rows.tally.rows.div_ceil(PLOTTED_ROWS);
    let of_batch = |rows: &Labelled, start: usize| {
        let predicted = predictor.predict(&training.encoder.encode(&rows.features)?);
        let (train, test) = training.partition.sides(start, rows.rows());
        let sse = |side: &[usize]| side.iter().map(|&row| (predicted[row] - rows.y[row]).powi(2)).sum();
        let first = rows.features.columns().first().and_then(Column::to_numbers);
        let plotted = train.iter().filter(|&row| (start + row).is_multiple_of(stride));
        Ok(Evaluation {
            train_sse: sse(&train),
            test_sse: sse(&test),
            unseen_cells: training.encoder.unseen(&rows.features).len(),
            plotted: plotted
                .map(|&row| Plotted { x: first.as_ref().map(|x| x[row]), y: rows.y[row], predicted: predicted[row] })
                .collect(),
        })
    };
    let mut total = Evaluation::default();
    training.rows.scan(of_batch, |part: Evaluation| {
        total.train_sse += part.train_sse;
        total.test_sse += part.test_sse;
        total.unseen_cells += part.unseen_cells;
        total.plotted.extend(part.plotted);
        Ok(())
    })?;
    Ok(total)
}
