//! Small sets of collinear columns among many, such as rare features of sparse data, or towns within a region.
//!
//! f64 finds which columns may be combinations of which others. Each such set goes through the elimination in
//! extended precision by itself, which would cost O(p³) for all columns together.

use std::collections::BTreeSet;

use rayon::prelude::*;

use crate::kernels::extended::Extended;
use crate::regression::extended::elimination::Equations;
use crate::regression::extended::minimum_norm::{Dependency, shorten};
use crate::regression::{Fit, LeastSquares};
use crate::summary::{extended_summary, select};
use crate::{Batches, Result, Samples};

/// With fewer columns, extended precision for all of them costs less than the extra pass over the rows.
const MANY_COLUMNS: usize = 256;

/// For each column that the f64 factorization left out: those that it seems to be a combination of, then itself.
#[derive(Default)]
pub(crate) struct Suspects(pub Vec<Vec<usize>>);

/// The suspects as proven combinations. Columns are counted among `involved`.
#[derive(Default)]
pub(crate) struct Confirmed {
    involved: Vec<usize>,
    dependencies: Vec<Dependency>,
    mean: Vec<Extended>,
}

impl Suspects {
    /// `None` unless every suspect is collinear, and finding that out is cheaper than the extended route.
    pub fn confirm(&self, problem: &LeastSquares, features: usize, rows: &dyn Batches) -> Result<Option<Confirmed>> {
        if self.0.is_empty() {
            return Ok(Some(Confirmed::default()));
        }
        let work: usize = self.0.iter().map(|set| set.len().pow(3)).sum();
        if problem.lambda > 0.0 || features < MANY_COLUMNS || 8 * work > features.pow(3) {
            return Ok(None);
        }
        let involved = Vec::from_iter(self.0.iter().flatten().copied().collect::<BTreeSet<_>>());
        let summary = extended_summary(&SomeColumns(rows, &involved))?;
        let prove = |set: &Vec<usize>| {
            let set: Vec<usize> = set.iter().map(|&j| involved.partition_point(|&k| k < j)).collect();
            let found = Equations { problem, summary: select(&summary, &set) }.eliminate().dependencies;
            let Dependency { column, terms } =
                found.into_iter().next().filter(|first| first.column + 1 == set.len())?;
            Some(Dependency { column: set[column], terms: terms.into_iter().map(|(k, a)| (set[k], a)).collect() })
        };
        let dependencies: Option<Vec<Dependency>> = self.0.par_iter().map(prove).collect();
        Ok(dependencies.map(|dependencies| Confirmed { involved, dependencies, mean: summary.mean }))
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
        fit.is_intercept_collinear = dependencies.iter().any(|dependency| dependency.has_constant(mean));
        fit
    }
}

/// The listed columns of some rows.
struct SomeColumns<'a>(&'a dyn Batches, &'a [usize]);

impl Batches for SomeColumns<'_> {
    fn for_each(&self, visit: &mut (dyn FnMut(&Samples) + Send)) -> Result<()> {
        let &Self(rows, columns) = self;
        rows.for_each(&mut |samples| {
            visit(&Samples {
                x: samples.x.select_columns(columns),
                y: samples.y().into(),
                weights: samples.weights.clone(),
            })
        })
    }
}
