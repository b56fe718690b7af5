//! A few collinear columns among many, as the rare features of sparse data are.
//!
//! f64 finds which columns may be combinations of which others. Only those go through the elimination in
//! extended precision, which would cost O(p³) for all of them.

use super::elimination::Equations;
use super::minimum_norm::{Dependency, shorten};
use super::{Fit, LeastSquares};
use crate::kernels::extended::Extended;
use crate::summary::extended_summary;
use crate::{Batches, Result, Samples};

/// With fewer columns, extended precision for all of them costs less than the extra pass over the rows.
const MANY_COLUMNS: usize = 256;

/// The columns that the f64 factorization left out, as too near the span of the earlier ones.
#[derive(Default)]
pub(super) struct Suspects {
    pub columns: Vec<usize>,
    /// Those, and the columns that they seem to be combinations of, in order.
    pub involved: Vec<usize>,
}

/// The suspects as proven combinations. Columns are counted among `involved`.
#[derive(Default)]
pub(super) struct Confirmed {
    involved: Vec<usize>,
    dependencies: Vec<Dependency>,
    mean: Vec<Extended>,
}

impl Suspects {
    /// `None` unless every suspect is collinear, and finding that out is cheaper than the extended route.
    pub fn confirm(&self, problem: &LeastSquares, features: usize, rows: &dyn Batches) -> Result<Option<Confirmed>> {
        if self.columns.is_empty() {
            return Ok(Some(Confirmed::default()));
        }
        if problem.lambda > 0.0 || features < MANY_COLUMNS || 2 * self.involved.len() > features {
            return Ok(None);
        }
        let equations = Equations { problem, summary: extended_summary(&Columns(rows, &self.involved))? };
        let dependencies = equations.eliminate().dependencies;
        let agrees = dependencies.iter().map(|dependency| &self.involved[dependency.column]).eq(&self.columns);
        Ok(agrees.then(|| Confirmed { involved: self.involved.clone(), dependencies, mean: equations.summary.mean }))
    }
}

impl Confirmed {
    /// From the fit without the dependent columns, the shortest weights that predict the same.
    pub fn complete(&self, mut fit: Fit) -> Fit {
        let Self { involved, dependencies, mean } = self;
        let mut w: Vec<Extended> = involved.iter().map(|&j| fit.weights[j + 1]).collect();
        let sets = shorten(&mut w, dependencies);
        for ((&j, w), &mean) in involved.iter().zip(w).zip(mean) {
            let change = w - std::mem::replace(&mut fit.weights[j + 1], w);
            if fit.problem.intercept {
                fit.weights[0] -= change * mean;
            }
        }
        fit.constant.retain(|j| involved.binary_search(j).is_err());
        fit.collinear = sets.iter().map(|set| set.iter().map(|&k| involved[k]).collect()).collect();
        fit
    }
}

/// The listed columns of some rows.
struct Columns<'a>(&'a dyn Batches, &'a [usize]);

impl Batches for Columns<'_> {
    fn for_each(&self, visit: &mut (dyn FnMut(&Samples) + Send)) -> Result<()> {
        let &Self(rows, columns) = self;
        rows.for_each(&mut |samples| visit(&Samples { x: samples.x.select_columns(columns), y: samples.y().into() }))
    }
}
