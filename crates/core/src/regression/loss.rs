//! The least-squares loss as an [`Objective`]: once from the rows, once from their summary.

use ndarray::s;

use super::Spectrum;
use crate::error::non_negative;
use crate::kernels::symmetric::Symmetric;
use crate::optimizers::{Objective, Point};
use crate::{Matrix, Result, Samples, Summary, Vector};

/// f(w) = c·(SSE + λ‖w‖²), where SSE = Σ(ŷ − y)² and the penalty leaves out the bias w₀.
///
/// The factor c does not move the minimum, but it scales the gradient and so every step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loss {
    factor: f64,
    per_row: bool,
    pub(crate) lambda: f64,
    pub(crate) bias: bool,
    first_penalized: usize,
}

impl Loss {
    /// c = 1.
    pub const SSE: Self = Self { factor: 1.0, per_row: false, lambda: 0.0, bias: true, first_penalized: 1 };
    /// c = 1/2.
    pub const HALF_SSE: Self = Self { factor: 0.5, ..Self::SSE };
    /// c = 1/n.
    pub const MSE: Self = Self { per_row: true, ..Self::SSE };
    /// c = 1/2n.
    pub const HALF_MSE: Self = Self { per_row: true, ..Self::HALF_SSE };

    /// Adds the ridge penalty. Needs λ ≥ 0.
    pub fn ridge(self, lambda: f64) -> Result<Self> {
        Ok(Self { lambda: non_negative("λ", lambda)?, ..self })
    }

    /// Without a bias, ∂f/∂w₀ counts as zero, so that w₀ stays at its starting value.
    #[must_use]
    pub fn with_bias(self, bias: bool) -> Self {
        Self { bias, ..self }
    }

    /// Shrinks w₀ too: a common mistake, here so that it can be recognized.
    #[must_use]
    pub fn with_penalized_bias(self, penalized: bool) -> Self {
        Self { first_penalized: usize::from(!penalized), ..self }
    }

    /// This loss over `samples`, in whichever form makes a step cheaper. `summary` is theirs.
    pub fn over(self, samples: &Samples, summary: &Summary) -> Box<dyn Objective> {
        if summary.features() > 4 * summary.rows() {
            Box::new(RowLoss::new(samples, self))
        } else {
            Box::new(SummaryLoss::new(summary, self))
        }
    }

    /// c, for n rows.
    pub fn scale(&self, rows: usize) -> f64 {
        if self.per_row { self.factor / rows as f64 } else { self.factor }
    }

    /// f and ∇f = 2c·(Xᵀ(ŷ − y) + λw), given SSE and Xᵀ(ŷ − y).
    fn point(&self, rows: usize, x: Vector, sse: f64, mut gradient: Vector) -> Point {
        let c = self.scale(rows);
        if self.lambda > 0.0 {
            let penalized = s![self.first_penalized..];
            gradient.slice_mut(penalized).scaled_add(self.lambda, &x.slice(penalized));
        }
        if !self.bias {
            gradient[0] = 0.0;
        }
        Point { value: c * (sse + self.penalty(&x)), gradient: gradient * (2.0 * c), x }
    }

    /// dᵀHd = 2c·(‖Xd‖² + λ‖d‖²), given ‖Xd‖².
    fn curvature(&self, rows: usize, d: &Vector, moved: f64) -> f64 {
        2.0 * self.scale(rows) * (moved + self.penalty(d))
    }

    fn penalty(&self, weights: &Vector) -> f64 {
        if self.lambda == 0.0 {
            return 0.0;
        }
        let w = weights.slice(s![self.first_penalized..]);
        self.lambda * w.dot(&w)
    }
}

/// The loss as the textbook writes it, at O(np) a step. Cheaper than [`SummaryLoss`] when p is well above n.
#[derive(Clone, Debug)]
pub struct RowLoss {
    /// With a leading column of ones.
    x: Matrix,
    y: Vector,
    loss: Loss,
}

impl RowLoss {
    /// `loss` over `samples`.
    pub fn new(samples: &Samples, loss: Loss) -> Self {
        Self { x: samples.with_ones_column().x.to_matrix(), y: samples.y.to_owned(), loss }
    }
}

impl Objective for RowLoss {
    fn at(&self, w: Vector) -> Point {
        let errors = self.x.dot(&w) - &self.y;
        let mut gradient = Vector::zeros(w.len());
        self.x.rows().into_iter().zip(&errors).for_each(|(x, &error)| gradient.scaled_add(error, &x));
        self.loss.point(self.y.len(), w, errors.dot(&errors), gradient)
    }

    fn curvature(&self, d: &Vector) -> f64 {
        let moved = self.x.dot(d);
        self.loss.curvature(self.y.len(), d, moved.dot(&moved))
    }
}

/// The same loss from a [`Summary`], at O(p²) a step however many rows there are.
///
/// With C and μ extended by the constant column (whose row of C is zero, and whose mean is 1), and
/// m = wᵀμₓ − μᵧ the mean error: Xᵀ(ŷ − y) = Cₓₓw − Cₓᵧ + n·m·μₓ.
#[derive(Clone, Debug)]
pub struct SummaryLoss {
    rows: usize,
    xx: Symmetric,
    xy: Vector,
    yy: f64,
    mean_x: Vector,
    mean_y: f64,
    loss: Loss,
}

impl SummaryLoss {
    /// `loss` over the rows of `summary`.
    pub fn new(summary: &Summary, loss: Loss) -> Self {
        Self {
            rows: summary.rows(),
            xx: Symmetric::new(with_constant_column(summary).view()),
            xy: [0.0].iter().chain(summary.xy()).copied().collect(),
            yy: summary.total_squares(true),
            mean_x: [1.0].into_iter().chain(summary.means()).collect(),
            mean_y: summary.target_mean(),
            loss,
        }
    }

    /// f(w).
    pub fn value(&self, weights: &Vector) -> f64 {
        self.at(weights.clone()).value
    }

    fn xx_times(&self, v: &Vector) -> Vector {
        self.xx.times(v.as_standard_layout().as_slice().expect("standard layout is contiguous"))
    }
}

impl Objective for SummaryLoss {
    fn at(&self, w: Vector) -> Point {
        let n = self.rows as f64;
        let mean_error = w.dot(&self.mean_x) - self.mean_y;
        let mut gradient = self.xx_times(&w) - &self.xy;
        let about_means = w.dot(&gradient) - w.dot(&self.xy) + self.yy;
        gradient.scaled_add(n * mean_error, &self.mean_x);
        // Rounding can take a perfect fit below zero; `abs`, unlike `max`, lets NaN through.
        self.loss.point(self.rows, w, about_means.abs() + n * mean_error * mean_error, gradient)
    }

    fn curvature(&self, d: &Vector) -> f64 {
        let moved = d.dot(&self.xx_times(d)) + self.rows as f64 * d.dot(&self.mean_x).powi(2);
        self.loss.curvature(self.rows, d, moved)
    }
}

/// Cₓₓ with a first row and column of zeros, for the constant column.
fn with_constant_column(summary: &Summary) -> Matrix {
    let mut xx = Matrix::zeros(summary.cross.dim());
    xx.slice_mut(s![1.., 1..]).assign(&summary.xx());
    xx
}

impl Loss {
    /// The eigenvalues of the Hessian H = 2c·(XᵀX + λI), which decide how descent behaves.
    pub fn spectrum(&self, summary: &Summary) -> Result<Spectrum> {
        let mean: Vector = [1.0].into_iter().chain(summary.means()).collect();
        let (n, mut hessian) = (summary.rows() as f64, with_constant_column(summary));
        for (i, mut row) in hessian.rows_mut().into_iter().enumerate() {
            row.scaled_add(n * mean[i], &mean);
            row[i] += if i >= self.first_penalized { self.lambda } else { 0.0 };
        }
        let first = usize::from(!self.bias);
        Spectrum::of(&(&hessian.slice(s![first.., first..]) * (2.0 * self.scale(summary.rows()))))
    }
}
