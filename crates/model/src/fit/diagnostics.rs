//! What the residuals say of the model's assumptions, gathered batch by batch.

use fitlab_core::regression::breusch_pagan;
use fitlab_core::{Summary, Vector};

use crate::{Diagnostics, Residual};

const INFLUENTIAL_ROWS: usize = 5;

#[derive(Default)]
pub struct Evidence {
    /// The first and the last residual.
    ends: Option<[f64; 2]>,
    /// Σ(eᵢ − eᵢ₋₁)² and Σeᵢ².
    steps: f64,
    squares: f64,
    /// Of the columns, with the squared residuals as the target.
    spread: Option<Summary>,
    influential: Vec<Residual>,
}

impl Evidence {
    /// Needs at least one residual `e`.
    pub fn of(e: &Vector, spread: Option<Summary>, rows: &[Residual]) -> Self {
        let steps = e.windows(2).into_iter().map(|pair| (pair[1] - pair[0]).powi(2)).sum();
        let mut evidence =
            Self { ends: Some([e[0], e[e.len() - 1]]), steps, squares: e.dot(e), spread, influential: Vec::new() };
        rows.iter().for_each(|&row| evidence.consider(row));
        evidence
    }

    fn consider(&mut self, row: Residual) {
        let distance = |row: &Residual| row.influence.map_or(f64::NAN, |influence| influence.cooks_distance);
        let place = self.influential.partition_point(|known| distance(known) >= distance(&row));
        if place < INFLUENTIAL_ROWS && distance(&row).is_finite() {
            self.influential.insert(place, row);
            self.influential.truncate(INFLUENTIAL_ROWS);
        }
    }

    pub fn add(&mut self, next: Self) {
        let Some([first, last]) = next.ends else { return };
        let [start, before] = self.ends.unwrap_or([first; 2]);
        self.ends = Some([start, last]);
        self.steps += (first - before).powi(2) + next.steps;
        self.squares += next.squares;
        self.spread = self.spread.take().into_iter().chain(next.spread).reduce(|total, part| total.merged(&part));
        next.influential.into_iter().for_each(|row| self.consider(row));
    }

    pub fn conclude(self, vif: Option<Vec<f64>>) -> Diagnostics {
        let test = self.spread.as_ref().and_then(breusch_pagan);
        Diagnostics {
            breusch_pagan: test.map(|[statistic, _]| statistic),
            breusch_pagan_p: test.map(|[_, p]| p),
            durbin_watson: Some(self.steps / self.squares).filter(|ratio| ratio.is_finite()),
            vif,
            influential: self.influential,
        }
    }
}
