//! Stochastic gradient descent with one update per sample.

use ndarray::{Ix1, Ix2};
use ndarray_rand::rand::rngs::SmallRng;
use ndarray_rand::rand::{SeedableRng, seq::SliceRandom};
use pulp::{Arch, Simd, WithSimd};

use super::descent::iterate;
use super::{BoldDriver, Objective, Outcome, Point, Step, Stopping};
use crate::design::MaybeOwned;
use crate::error::{non_negative, positive};
use crate::kernels::vector::{dot, prefetch, scale_and_add};
use crate::{Result, Samples, Vector};

/// The order in which an epoch visits the rows.
#[derive(Clone, Copy, Debug)]
pub enum Order {
    /// As they stand.
    Given,
    /// Shuffled anew for each epoch.
    Shuffled {
        /// The same seed gives the same shuffles.
        seed: u64,
    },
}

/// Epochs of the update w ← w − ηG, with G = (wᵀx − y)·x, the gradient of one sample's loss ½(wᵀx − y)².
///
/// ```
/// use fitlab_core::optimizers::{Order, Sgd};
/// use fitlab_core::{Samples, Vector};
/// use ndarray::array;
///
/// let samples = Samples::new(array![[-1.0], [0.0], [1.0]], array![-1.0, 1.0, 3.0])?;
/// let mut sgd = Sgd::new(&samples, 0.1, Order::Shuffled { seed: 1 })?;
/// let weights = (0..200).fold(Vector::zeros(2), |weights, _| sgd.epoch(&weights));
/// assert!(samples.mse(&weights) < 1e-20);
/// # Ok::<(), fitlab_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sgd<'a> {
    x: MaybeOwned<'a, Ix2>,
    y: MaybeOwned<'a, Ix1>,
    eta: f64,
    /// The largest η, for a schedule that adapts.
    adapt_below: Option<f64>,
    reduces_variance: bool,
    lambda: f64,
    has_bias: bool,
    order: Vec<usize>,
    shuffler: Option<SmallRng>,
}

impl<'a> Sgd<'a> {
    /// Needs η > 0. Rows that do not lie side by side in memory are copied so that they do.
    pub fn new(samples: &'a Samples, eta: f64, order: Order) -> Result<Self> {
        let x = samples.x.written_out();
        let y = samples.y.as_standard_layout();
        let mut shuffler = match order {
            Order::Given => None,
            Order::Shuffled { seed } => Some(SmallRng::seed_from_u64(seed)),
        };
        let mut order: Vec<usize> = (0..samples.rows()).collect();
        shuffler.iter_mut().for_each(|rng| order.shuffle(rng));
        Ok(Self {
            x,
            y,
            eta: positive("the learning rate", eta)?,
            adapt_below: None,
            reduces_variance: false,
            lambda: 0.0,
            has_bias: true,
            order,
            shuffler,
        })
    }

    /// Descends on SSE + λ‖w‖²: each update bears 1/n of the penalty.
    pub fn ridge(self, lambda: f64) -> Result<Self> {
        Ok(Self { lambda: non_negative("λ", lambda)?, ..self })
    }

    /// Without a bias, w₀ stays as it starts.
    #[must_use]
    pub fn with_bias(self, has_bias: bool) -> Self {
        Self { has_bias, ..self }
    }

    /// In [`minimize_stochastic`], applies the bold driver to whole epochs: one that raises the loss is
    /// redone with η halved, and otherwise η grows, up to its first value.
    #[must_use]
    pub fn adaptive(self) -> Self {
        Self { adapt_below: Some(self.eta), ..self }
    }

    /// In [`minimize_stochastic`], updates with G(w) − G(w̃) + Ḡ(w̃), where w̃ is the start of the epoch and Ḡ the
    /// mean over all samples (SVRG: Johnson and Zhang, 2013). Its noise vanishes at the optimum, so η need not.
    /// The objective must then be SSE + λ‖w‖², with no other factor.
    #[must_use]
    pub fn variance_reduced(self) -> Self {
        Self { reduces_variance: true, ..self }
    }

    /// 2 / maxᵢ‖xᵢ‖²: below it, no single update can make its own sample's error larger.
    pub fn stability_limit(&self) -> f64 {
        let longest = self.x.rows().into_iter().map(|x| x.dot(&x)).fold(0.0, f64::max);
        2.0 / (longest + f64::from(self.has_bias) + self.lambda / self.y.len() as f64)
    }

    /// The rows in the order of the coming epoch.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// Goes on to the order of the next epoch, for a caller that makes the updates itself.
    pub fn reshuffle(&mut self) {
        self.shuffler.iter_mut().for_each(|rng| self.order.shuffle(rng));
    }

    /// The weights after one update for each of `rows`.
    pub fn update(&self, weights: &Vector, rows: &[usize]) -> Vector {
        self.run(weights, rows, None)
    }

    fn run(&self, start: &Vector, rows: &[usize], mean_gradient: Option<&[f64]>) -> Vector {
        let mut w = start.to_vec();
        Arch::new().dispatch(Updates { sgd: self, rows, weights: &mut w, mean_gradient });
        w.into()
    }

    /// The weights after one update for every row.
    pub fn epoch(&mut self, weights: &Vector) -> Vector {
        self.run_epoch(weights, None)
    }

    /// The next point of [`minimize_stochastic`].
    fn epoch_from(&mut self, here: &Point) -> Vector {
        if !self.reduces_variance {
            return self.epoch(&here.x);
        }
        let mean_gradient = &here.gradient / (2.0 * self.y.len() as f64);
        self.run_epoch(&Vector::zeros(here.x.len()), Some(&mean_gradient.to_vec())) + &here.x
    }

    fn run_epoch(&mut self, start: &Vector, mean_gradient: Option<&[f64]>) -> Vector {
        const WORTH_A_THREAD: usize = 1 << 14;
        let Some(mut rng) = self.shuffler.take() else {
            return self.run(start, &self.order, mean_gradient);
        };
        let update = || self.run(start, &self.order, mean_gradient);
        let mut shuffle = || {
            let mut next = self.order.clone();
            next.shuffle(&mut rng);
            next
        };
        let (weights, next) =
            if self.order.len() < WORTH_A_THREAD { (update(), shuffle()) } else { rayon::join(update, shuffle) };
        (self.order, self.shuffler) = (next, Some(rng));
        weights
    }
}

struct Updates<'a> {
    sgd: &'a Sgd<'a>,
    rows: &'a [usize],
    weights: &'a mut [f64],
    /// Ḡ(w̃). With it, `weights` is d = w − w̃, and y drops out of G(w) − G(w̃) = (dᵀx)·x.
    mean_gradient: Option<&'a [f64]>,
}

impl WithSimd for Updates<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { sgd, rows, weights, mean_gradient } = self;
        let (Some(x), Some(y), [bias, w @ ..]) = (sgd.x.as_slice(), sgd.y.as_slice(), weights) else {
            panic!("the weights start with the bias");
        };
        let p = sgd.x.ncols();
        assert_eq!(w.len(), p, "one weight per column, after the bias");
        let keep = 1.0 - sgd.eta * sgd.lambda / y.len() as f64;
        let has_bias = f64::from(sgd.has_bias);
        let rows_ahead = (512 / p.max(1)).clamp(2, 24);
        for (k, &i) in rows.iter().enumerate() {
            // A long row in two halves, since the CPU drops the requests of too long a burst.
            let coming = rows.get(k + rows_ahead).copied().unwrap_or(i);
            let (first_half, second_half) = x[coming * p..][..p].split_at(p.min((p / 2).max(128)));
            prefetch(first_half);
            prefetch(&y[coming..=coming]);
            let x_i = &x[i * p..][..p];
            let target = if mean_gradient.is_some() { 0.0 } else { y[i] };
            let step = -sgd.eta * (dot(simd, w, x_i) + (*bias - target));
            prefetch(second_half);
            scale_and_add(simd, keep, w, step, x_i);
            *bias += step * has_bias;
            if let Some([of_bias, of_w @ ..]) = mean_gradient {
                scale_and_add(simd, 1.0, w, -sgd.eta, of_w);
                *bias -= sgd.eta * of_bias;
            }
        }
    }
}

/// Runs epochs of `sgd` until there is a reason to stop. Each epoch is one [`Step`], judged on the loss `f`.
pub fn minimize_stochastic(
    f: &dyn Objective,
    x0: Vector,
    sgd: &mut Sgd,
    until: &Stopping,
    observe: &mut dyn FnMut(&Step),
) -> Outcome {
    let mut epoch = |here: &Point, x: &mut Vector| loop {
        let alpha = sgd.eta;
        *x = sgd.epoch_from(here);
        let Some(largest) = sgd.adapt_below else {
            return Some(alpha);
        };
        if f.decrease(here, &f.at(x.clone())) > 0.0 {
            sgd.eta = largest.min(alpha * BoldDriver::GROWTH);
            return Some(alpha);
        }
        sgd.eta /= 2.0;
        if sgd.eta < f64::EPSILON * largest {
            return None;
        }
    };
    iterate(f, x0, &mut epoch, until, observe)
}
