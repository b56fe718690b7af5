//! The least-squares loss as an [`Objective`]: once from the rows, once from their summary.

use ndarray::s;

use super::Spectrum;
use crate::error::non_negative;
use crate::kernels::cholesky::Cholesky;
use crate::kernels::symmetric::Symmetric;
use crate::kernels::vector::{inner, slice, slice_mut};
use crate::kernels::{for_each_row, from_rows};
use crate::optimizers::{Downhill, Objective, Point};
use crate::{Error, Matrix, Result, Samples, Summary, Vector};

/// f(w) = c·(SSE + λ‖w‖²), where SSE = Σ(ŷ − y)² and the penalty leaves out the bias w₀.
///
/// The factor c does not move the minimum, but it scales the gradient and so every step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Loss {
    factor: f64,
    per_row: bool,
    lambda: f64,
    bias: bool,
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

    /// Sets f and ∇f = 2c·(Xᵀ(ŷ − y) + λw), given SSE, and Xᵀ(ŷ − y) in the place of the gradient.
    fn complete(&self, rows: usize, sse: f64, point: &mut Point) {
        let c = self.scale(rows);
        let w = slice(&point.x);
        let gradient = slice_mut(&mut point.gradient);
        if self.lambda > 0.0 {
            gradient.iter_mut().zip(w).skip(self.first_penalized).for_each(|(slope, w)| *slope += self.lambda * w);
        }
        gradient.iter_mut().for_each(|slope| *slope *= 2.0 * c);
        if !self.bias {
            gradient[0] = 0.0;
        }
        point.value = c * (sse + self.penalty(w));
    }

    /// Along d = −∇f the loss is a parabola: f(x) − f(x + αd) = α·dᵀd − ½α²·dᵀHd, with dᵀHd = 2c·(‖Xd‖² + λ‖d‖²).
    /// `moved` is ‖Xd‖².
    fn parabola(&self, rows: usize, d: &[f64], moved: f64) -> Downhill<'static> {
        Downhill::Parabola { slope: inner(d, d), curvature: 2.0 * self.scale(rows) * (moved + self.penalty(d)) }
    }

    fn penalty(&self, weights: &[f64]) -> f64 {
        let w = &weights[self.first_penalized..];
        if self.lambda == 0.0 { 0.0 } else { self.lambda * inner(w, w) }
    }
}

/// On a quadratic, f(x) − f(y) = ½(∇f(x) + ∇f(y))ᵀ(x − y), which keeps its digits when the two losses nearly agree.
fn quadratic_decrease(from: &Point, to: &Point) -> f64 {
    let slopes = slice(&from.gradient).iter().zip(slice(&to.gradient));
    let ends = slice(&from.x).iter().zip(slice(&to.x));
    0.5 * slopes.zip(ends).map(|((a, b), (x, y))| (a + b) * (x - y)).sum::<f64>()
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
        let mut point = Point { x: w.as_standard_layout().into_owned(), value: 0.0, gradient };
        self.loss.complete(self.y.len(), errors.dot(&errors), &mut point);
        point
    }

    fn decrease(&self, from: &Point, to: &Point) -> f64 {
        quadratic_decrease(from, to)
    }

    fn downhill<'a>(&'a self, here: &'a Point) -> Downhill<'a> {
        self.loss.parabola(self.y.len(), slice(&here.gradient), self.x.dot(&here.gradient).pow2().sum())
    }
}

/// The same loss from a [`Summary`], at O(p²) a step however many rows there are.
///
/// With C and μ extended by the constant column (whose row of C is zero, and whose mean is 1), and
/// m = wᵀμₓ − μᵧ the mean error: Xᵀ(ŷ − y) = Cₓₓw − Cₓᵧ + n·m·μₓ.
#[derive(Clone, Debug)]
pub struct SummaryLoss {
    rows: usize,
    mass: f64,
    xx: Symmetric,
    xy: Vec<f64>,
    yy: f64,
    mean_x: Vec<f64>,
    mean_y: f64,
    loss: Loss,
}

impl SummaryLoss {
    /// `loss` over the rows of `summary`.
    pub fn new(summary: &Summary, loss: Loss) -> Self {
        Self {
            rows: summary.rows(),
            mass: summary.mass(),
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

    /// ‖Xd‖²: how far a change d of the weights moves the predictions.
    pub fn moved(&self, d: &Vector) -> f64 {
        let d = slice(d);
        let mut product = d.to_vec();
        self.xx.times(d, &mut product);
        inner(d, &product) + self.mass * inner(d, &self.mean_x).powi(2)
    }
}

impl Objective for SummaryLoss {
    fn at(&self, w: Vector) -> Point {
        let mut point = Point { gradient: Vector::zeros(w.len()), value: 0.0, x: w.as_standard_layout().into_owned() };
        self.evaluate(&mut point);
        point
    }

    fn evaluate(&self, point: &mut Point) {
        let w = slice(&point.x);
        let gradient = slice_mut(&mut point.gradient);
        let n = self.mass;
        let mean_error = inner(w, &self.mean_x) - self.mean_y;
        self.xx.times(w, gradient);
        gradient.iter_mut().zip(&self.xy).for_each(|(slope, xy)| *slope -= xy);
        let about_means = inner(w, gradient) - inner(w, &self.xy) + self.yy;
        gradient.iter_mut().zip(&self.mean_x).for_each(|(slope, mean)| *slope += n * mean_error * mean);
        // Rounding can take a perfect fit below zero; `abs`, unlike `max`, lets NaN through.
        self.loss.complete(self.rows, about_means.abs() + n * mean_error * mean_error, point);
    }

    fn decrease(&self, from: &Point, to: &Point) -> f64 {
        quadratic_decrease(from, to)
    }

    fn downhill<'a>(&'a self, here: &'a Point) -> Downhill<'a> {
        self.loss.parabola(self.rows, slice(&here.gradient), self.moved(&here.gradient))
    }
}

/// Cₓₓ with a first row and column of zeros, for the constant column.
fn with_constant_column(summary: &Summary) -> Matrix {
    let size = summary.features() + 1;
    let cross = summary.cross.as_slice().expect("a row-major matrix");
    from_rows((size, size), |i, row| {
        if i > 0 {
            row[1..].copy_from_slice(&cross[(i - 1) * size..][..size - 1]);
        }
    })
}

impl Loss {
    /// H = 2c·(XᵀX + λI), the bias included.
    pub fn hessian(&self, summary: &Summary) -> Matrix {
        let mean: Vec<f64> = [1.0].into_iter().chain(summary.means()).collect();
        let twice_c = 2.0 * self.scale(summary.rows());
        let mut hessian = with_constant_column(summary);
        for_each_row(&mut hessian, |i, row| {
            row.iter_mut().zip(&mean).for_each(|(entry, of_j)| *entry += summary.mass() * mean[i] * of_j);
            row[i] += if i >= self.first_penalized { self.lambda } else { 0.0 };
            row.iter_mut().for_each(|entry| *entry *= twice_c);
        });
        hessian
    }

    /// The same over the weights that move, and the first of those.
    fn moving(&self, summary: &Summary) -> (Matrix, usize) {
        let first = usize::from(!self.bias);
        let hessian = self.hessian(summary);
        (if self.bias { hessian } else { hessian.slice(s![1.., 1..]).to_owned() }, first)
    }

    /// The eigenvalues of the Hessian, which decide how descent behaves.
    pub fn spectrum(&self, summary: &Summary) -> Result<Spectrum> {
        Spectrum::of(&self.moving(summary).0)
    }

    /// w = −H⁻¹∇f(0), in plain f64. Fails unless the minimum is unique, as it is under a penalty.
    pub fn minimum(&self, summary: &Summary) -> Result<Vector> {
        let (hessian, first) = self.moving(summary);
        // −∇f(0) = 2c·Xᵀy.
        let sum = summary.mass() * summary.target_mean();
        let of_columns = summary.xy().into_iter().zip(summary.means()).map(|(xy, mean)| xy + sum * mean);
        let downhill = [sum].into_iter().chain(of_columns).skip(first).map(|xy| 2.0 * self.scale(summary.rows()) * xy);
        let solved = Cholesky::new(hessian).ok_or(Error::OutOfRange)?.solve(&downhill.collect());
        Ok(std::iter::repeat_n(0.0, first).chain(solved).collect())
    }
}
