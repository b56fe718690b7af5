//! Standardization: z = (x − μ) / σ, with μ and σ from the training rows.

use ndarray::{Axis, s};

use crate::{Design, Matrix, Result, Samples, Summary, Vector};

/// Each column's mean and standard deviation, which divides by n. A constant column becomes exactly 0.
///
/// ```
/// use fitlab_core::{Samples, Summary, preprocessing::Standardizer};
/// use ndarray::array;
///
/// let train = Samples::new(array![[1.0, 7.3], [5.0, 7.3]], array![0.0, 1.0])?;
/// let scaler = Standardizer::fit(&Summary::of(&train)?);
/// assert_eq!(scaler.transform(train.x()).to_matrix(), array![[-1.0, 0.0], [1.0, 0.0]]);
/// # Ok::<(), fitlab_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Standardizer {
    /// μ.
    pub mean: Vector,
    /// σ, which is 0 for a constant column.
    pub std: Vector,
}

impl Standardizer {
    /// For every column of `summary`.
    pub fn fit(summary: &Summary) -> Self {
        let variances = summary.variances();
        let std =
            Vector::from_shape_fn(variances.len(), |j| if summary.is_constant(j) { 0.0 } else { variances[j].sqrt() });
        Self { mean: summary.means(), std }
    }

    /// Divides by √(Σx²/n) and subtracts nothing, since a model with no intercept could not undo a shift.
    pub fn fit_without_centring(summary: &Summary) -> Self {
        Self { std: (summary.variances() + summary.means().pow2()).sqrt(), mean: Vector::zeros(summary.features()) }
    }

    /// Changes nothing.
    pub fn identity(features: usize) -> Self {
        Self { mean: Vector::zeros(features), std: Vector::ones(features) }
    }

    /// Leaves the columns from `first` on as they are.
    #[must_use]
    pub fn only_before(mut self, first: usize) -> Self {
        self.mean.slice_mut(s![first..]).fill(0.0);
        self.std.slice_mut(s![first..]).fill(1.0);
        self
    }

    /// With σ dividing by n − 1, as pandas has it.
    #[must_use]
    pub fn with_sample_std(self, rows: usize) -> Self {
        Self { std: self.std * (rows as f64 / (rows as f64 - 1.0).max(1.0)).sqrt(), ..self }
    }

    /// 1/σ, or 0 for a constant column.
    pub fn factors(&self) -> Vector {
        self.std.mapv(|std| if std > 0.0 { 1.0 / std } else { 0.0 })
    }

    /// The standardized rows.
    pub fn transform(&self, x: &Design) -> Design<'static> {
        let [dense, sparse] = x.split(|j| j);
        let factors = self.factors();
        if sparse.iter().any(|&j| (self.mean[j], self.std[j]) != (0.0, 1.0)) {
            return Design::from((x.to_matrix() - &self.mean) * factors);
        }
        let z: Matrix = (&x.numbers - &self.mean.select(Axis(0), &dense)) * factors.select(Axis(0), &dense);
        Design { numbers: z.into(), remainders: None, sparse: x.sparse.clone(), positions: x.positions.clone() }
    }

    /// The standardized rows with the same targets.
    pub fn transform_samples(&self, samples: &Samples) -> Result<Samples<'static>> {
        Samples::new(self.transform(samples.x()), samples.y().to_owned())
    }

    /// The summary that the standardized rows would have.
    pub fn transform_summary(&self, summary: &Summary) -> Summary {
        summary.transformed(&self.mean, &self.factors())
    }

    /// Weights for the raw columns that predict as `standardized` does: wⱼ = vⱼ/σⱼ and w₀ = v₀ − Σwⱼμⱼ.
    pub fn raw_weights(&self, standardized: &Vector) -> Vector {
        let w = &standardized.slice(s![1..]) * self.factors();
        [standardized[0] - w.dot(&self.mean)].into_iter().chain(w).collect()
    }

    /// The inverse of [`Standardizer::raw_weights`].
    pub fn standardized_weights(&self, raw: &Vector) -> Vector {
        let w = raw.slice(s![1..]);
        [raw[0] + w.dot(&self.mean)].into_iter().chain(&w * &self.std).collect()
    }
}
