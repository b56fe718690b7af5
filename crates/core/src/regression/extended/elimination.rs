//! The normal equations in extended precision, and which of their columns are constant or collinear.

use super::minimum_norm::Dependency;
use crate::Summary;
use crate::kernels::extended::{Extended, ExtendedVector};
use crate::kernels::irregular;
use crate::kernels::triangle::Triangle;
use crate::regression::LeastSquares;
use crate::summary::{is_rounding_noise, product};

pub(crate) struct Equations<'a> {
    pub problem: &'a LeastSquares,
    pub summary: Summary<Extended>,
}

/// The columns sorted into three kinds, and the factor of the independent ones.
pub(crate) struct Elimination {
    pub triangle: Triangle,
    pub constant: Vec<usize>,
    pub dependencies: Vec<Dependency>,
}

impl Equations<'_> {
    fn n(&self) -> Extended {
        self.summary.mass
    }

    pub fn a(&self, i: usize, j: usize) -> Extended {
        product(&self.summary, self.problem.intercept, i, j)
    }

    pub fn penalty(&self, j: usize) -> Extended {
        let lambda = Extended::from(self.problem.lambda);
        if self.problem.standardize { lambda * self.a(j, j) / self.n() } else { lambda }
    }

    /// How far column j can be from its true values, in norm, for having been written with 15 digits.
    fn rounding(&self, j: usize) -> f64 {
        let Summary { mean, cross, mass, .. } = &self.summary;
        16.0 * f64::EPSILON * (cross[[j, j]].0.max(0.0) + mass.0 * mean[j].0.powi(2)).sqrt()
    }

    /// Cholesky, column by column. A pivot is the squared distance of its column from the span of the
    /// earlier ones; where rounding explains that distance, the column is a combination of them.
    pub fn eliminate(&self) -> Elimination {
        let Summary { rows, mean, .. } = &self.summary;
        let max_rank = if self.problem.lambda > 0.0 { usize::MAX } else { rows - usize::from(self.problem.intercept) };
        let (norms, roundings): (Vec<f64>, Vec<f64>) =
            (0..mean.len()).map(|j| (self.a(j, j).0.sqrt(), self.rounding(j))).unzip();
        let (constant, varying): (Vec<usize>, Vec<usize>) =
            (0..mean.len() - 1).partition(|&j| is_rounding_noise(self.a(j, j).0, mean[j].0, self.n().0));
        // That of column j less the combination `a` of the independent ones.
        let rounding = |l: &Triangle, j: usize, a: &ExtendedVector| {
            roundings[j] + l.columns.iter().zip(&a.high).map(|(&k, a)| a.abs() * roundings[k]).sum::<f64>()
        };

        let mut dependent = Vec::new();
        let mut combinations = Vec::new();
        let mut probe = Vec::new();
        let pivot = |l: &Triangle, j: usize, z: &ExtendedVector| {
            let pivot = self.a(j, j) + self.penalty(j) - z.dot(z);
            let distance = pivot.0.max(0.0).sqrt();
            // `probe` is L⁻¹ times one made-up set of rounding errors, which gives their effect on this column in
            // O(p). The worst case takes O(p²), and is worked out only if 10⁷ times that effect could matter.
            let effect = roundings[j] * irregular(j) - probe.iter().zip(&z.high).map(|(t, z)| t * z).sum::<f64>();
            let may_be_explained = distance <= (1e-3 * norms[j]).min(1e7 * (roundings[j] + effect.abs()));
            let is_explained = || distance <= roundings[j] || distance <= rounding(l, j, &l.backward(z.clone()));
            if l.columns.len() == max_rank || (may_be_explained && is_explained()) {
                dependent.push(j);
                combinations.push(z.clone());
                return None;
            }
            probe.push(effect / distance);
            Some(pivot)
        };
        let triangle = Triangle::new(&varying, |i, j| self.a(i, j), pivot);

        triangle.backward_each(&mut combinations);
        let dependency = |(j, a): (usize, ExtendedVector)| {
            let negligible = (4.0 * rounding(&triangle, j, &a)).clamp(1e-11 * norms[j], 1e-3 * norms[j]);
            let terms = triangle.columns.iter().copied().zip(a.iter());
            Dependency { column: j, terms: terms.filter(|(k, a)| a.0.abs() * norms[*k] > negligible).collect() }
        };
        let dependencies = dependent.into_iter().zip(combinations).map(dependency).collect();
        Elimination { triangle, constant, dependencies }
    }
}
