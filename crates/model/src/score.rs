//! How well a model predicts rows whose target is known.

use data::{Problem, ReadAs, Reader};
use serde::Serialize;

use crate::variables::{Source, by_name, evaluate, located};
use crate::{Model, Policy, Predicted, Remarks, Result};

/// In the scale of the model's target: for `log(price)`, in that of the logarithm.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub rows: usize,
    /// The rows with no target or no prediction.
    pub dropped_rows: usize,
    pub rmse: f64,
    pub mae: f64,
    /// 1 − SSE / Σ(y − ȳ)², with the mean of these rows.
    pub r_squared: Option<f64>,
    #[serde(skip)]
    pub remarks: Remarks,
}

impl Model {
    /// Scores the rows of a file that have a target and a prediction.
    pub fn score(&self, reader: &Reader, policy: &Policy) -> Result<Score> {
        let plain =
            (crate::formula::Expression::column(&self.target), vec![Source::new(&self.target, ReadAs::Numbers)]);
        let (target, sources) = self.variables.target.as_ref().unwrap_or(&plain);
        let more = sources.iter().map(|source| self.want(reader, source)).collect::<data::Result<Vec<_>>>()?;
        let pairs = |predicted: Predicted| {
            let y = evaluate(target, &by_name(&predicted.more), predicted.values.len());
            let y = y.map_err(|refusal| located(refusal, |row| predicted.table.places.of(row)))?;
            Ok((y.into_iter().zip(predicted.values).collect::<Vec<_>>(), predicted.remarks))
        };
        let [mut n, mut mean, mut squares, mut sse, mut absolute] = [0.0; 5];
        let mut all = 0;
        let mut remarks = Remarks::default();
        self.predict_file(reader, policy, &more, pairs, |(pairs, more)| {
            all += pairs.len();
            remarks.add(more);
            for (y, predicted) in pairs.into_iter().filter(|(y, predicted)| !(y - predicted).is_nan()) {
                // Welford's update of the mean and of Σ(y − ȳ)².
                n += 1.0;
                squares += (y - mean).powi(2) * (n - 1.0) / n;
                mean += (y - mean) / n;
                sse += (y - predicted).powi(2);
                absolute += (y - predicted).abs();
            }
            Ok(())
        })?;
        if n == 0.0 {
            return Err(reader.error(Problem::NoCompleteRows { column: self.target.clone() }).into());
        }
        let rows = n as usize;
        let r_squared = (squares > 0.0).then(|| 1.0 - sse / squares);
        Ok(Score { rows, dropped_rows: all - rows, rmse: (sse / n).sqrt(), mae: absolute / n, r_squared, remarks })
    }
}
