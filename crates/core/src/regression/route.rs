//! The choice of how much precision to spend on a least-squares problem.

use super::by_rows::centred::CentredRows;
use super::by_rows::dual::Dual;
use super::double::normal_equations::{NormalEquations, Solution};
use super::double::refinement::refine;
use super::double::suspects::Confirmed;
use super::elastic_net::ElasticNet;
use super::problem::REFINABLE;
use super::{Fit, LeastSquares, extended};
use crate::summary::extended_summary;
use crate::{Batches, Result, Samples, Summary};

/// Up to this much n·p², the extended route takes under 10 µs, as the others do.
const TINY: usize = 20_000;
/// f64 has 16 digits, so rounding errors may grow by this much and leave 13.
const KEEPS_13_DIGITS: f64 = 1e3;
/// Up to this many values, the correction takes under a millisecond, and is made even for the sake of a small weight.
const CHEAP_TO_REFINE: usize = 500_000;

/// The ways to the minimum. Each keeps about 13 digits where it is chosen.
enum Route<'a> {
    /// More columns than rows: an n × n system, which has been solved in finding out that it can be.
    Dual(Fit),
    /// Cholesky on the f64 summary.
    Double(Solution<'a>, Confirmed),
    /// The same, corrected once with residuals in extended precision: one more pass, O(np).
    Refined(Solution<'a>, Confirmed),
    /// The summary and its factorization in extended precision: one more pass, O(np²).
    Extended,
    /// With an L1 penalty there is no closed form: coordinate descent on the f64 summary.
    CoordinateDescent(&'a Summary),
}

/// What there is to solve from, besides the rows.
#[derive(Clone, Copy)]
enum Given<'a> {
    Summary(&'a Summary),
    /// Rows in memory, and a place for their summary, should that be needed.
    Samples(&'a Samples<'a>, &'a std::cell::OnceCell<Summary>),
}

impl LeastSquares {
    /// Fits rows that are in memory.
    pub fn fit(&self, samples: &Samples) -> Result<Fit> {
        self.solve(Given::Samples(samples, &std::cell::OnceCell::new()), samples)
    }

    /// Fits the rows behind `summary`, going through them once more only where digits depend on it.
    pub fn fit_summary(&self, summary: &Summary, rows: &dyn Batches) -> Result<Fit> {
        self.solve(Given::Summary(summary), rows)
    }

    fn solve(&self, given: Given, rows: &dyn Batches) -> Result<Fit> {
        Ok(match self.route(given, rows)? {
            Route::Dual(fit) => fit,
            Route::Double(solution, collinear) => collinear.complete(solution.into_fit()),
            Route::Refined(solution, collinear) => collinear.complete(refine(solution, rows)?),
            Route::CoordinateDescent(summary) => ElasticNet::new(self, summary).fit()?,
            Route::Extended => extended::solve(self, extended_summary(rows)?),
        })
    }

    /// The cheapest route that keeps the digits.
    fn route<'a>(&self, given: Given<'a>, rows: &dyn Batches) -> Result<Route<'a>> {
        let (n, p, has_powers) = match given {
            Given::Summary(summary) => (summary.rows(), summary.features(), summary.has_remainders),
            Given::Samples(samples, _) => (samples.rows(), samples.x.features(), samples.x.remainders.is_some()),
        };
        // y and the constant cost as much as any column.
        let has_l1 = self.lambda > 0.0 && self.l1_ratio > 0.0;
        if !has_l1 && (has_powers || n * (p + 2).pow(2) <= TINY) {
            return Ok(Route::Extended);
        }
        let summary = match given {
            Given::Summary(summary) => summary,
            Given::Samples(samples, place) => {
                let centred = || CentredRows::new(samples, self.intercept, self.standardize && self.lambda > 0.0);
                if let Some(fit) = (n <= p && !has_l1 && samples.weights.is_none())
                    .then(|| Dual::new(self, centred()).solve(self.lambda))
                    .flatten()
                {
                    return Ok(Route::Dual(fit));
                }
                let summary = Summary::of(samples)?;
                place.get_or_init(|| summary)
            }
        };
        if has_l1 {
            return Ok(Route::CoordinateDescent(summary));
        }
        let solution = NormalEquations::new(self, summary).solve(self.lambda);
        let amplification = solution.amplification();
        let collinear = if amplification <= REFINABLE { solution.suspects.confirm(self, p, rows)? } else { None };
        let Some(collinear) = collinear else {
            return Ok(Route::Extended);
        };
        let disparity = if summary.values <= CHEAP_TO_REFINE { 3.0 * solution.disparity() } else { 1.0 };
        Ok(if amplification * disparity <= KEEPS_13_DIGITS && !solution.cancels() {
            Route::Double(solution, collinear)
        } else if summary.log_weights.is_some() {
            Route::Extended
        } else {
            Route::Refined(solution, collinear)
        })
    }
}
