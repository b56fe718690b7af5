//! Covariances that hold under unequal or correlated errors.
//!
//! In the coordinates u of [`Uncertainty`], the sandwich's bread is the identity. What remains is the meat, a sum of
//! outer products of the scores sᵢ = vᵢeᵢuᵢ, with the row's weight v and its residual e.

use std::collections::{HashMap, VecDeque};

use ndarray::Axis;

use super::Uncertainty;
use super::influence::one_minus;
use crate::kernels::dense::add_kernel;
use crate::preprocessing::{Column, Values};
use crate::regression::Predictor;
use crate::{Design, Error, Matrix, Result, Vector};

/// Which errors the tests allow for.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Covariance {
    /// Unequal variances: n/(n − k)·Σssᵀ.
    Hc1,
    /// The same, safer with few rows: Σssᵀ/(1 − h)², where h is the row's leverage.
    Hc3,
    /// Also correlation between rows up to so many apart, with Bartlett's weights and no prewhitening.
    NeweyWest(usize),
    /// Any correlation within each of G clusters: G/(G − 1)·(n − 1)/(n − k)·Σ(Σs)(Σs)ᵀ.
    Clustered,
}

/// What one batch of rows adds to the meat.
pub struct Scores(Part);

enum Part {
    Products(Matrix),
    Rows(Matrix),
    /// For each label, the sums of ve·(1, x − centre).
    Clusters(Vec<String>, Matrix),
}

impl Scores {
    /// `pulls` are each row's ve. Clustered errors need the `labels`, and the others the rows' `whitened` form.
    pub fn of_rows(kind: Covariance, mut whitened: Matrix, pulls: &Vector, leverages: &Vector) -> Self {
        // A row that the fit must pass through has no residual to learn from.
        let inflated = || pulls * leverages.mapv(|h| one_minus(h).map_or(0.0, f64::recip));
        whitened *= &if kind == Covariance::Hc3 { inflated() } else { pulls.clone() }.insert_axis(Axis(1));
        Self(if matches!(kind, Covariance::NeweyWest(_)) {
            Part::Rows(whitened)
        } else {
            Part::Products(products(whitened))
        })
    }

    /// A cluster's scores are summed first and whitened after, which spares each row the product with W.
    pub fn of_clusters(x: &Design, predictor: &Predictor, pulls: &Vector, labels: &Column) -> Self {
        let Values::Words { levels, codes } = &labels.values else { panic!("labels are words") };
        let width = x.features() + 1;
        let mut sums = Matrix::zeros((levels.len(), width));
        let [dense, sparse] = x.split(|j| j + 1);
        let all = sums.as_slice_mut().expect("a row-major matrix");
        for (i, (code, &pull)) in codes.iter().zip(pulls).enumerate() {
            let sum = &mut all[code.unwrap_or(0) as usize * width..][..width];
            sum[0] += pull;
            dense
                .iter()
                .zip(x.numbers.row(i))
                .for_each(|(&j, value)| sum[j] += pull * (value - predictor.centre[j - 1]));
            x.sparse.row(i).iter().for_each(|&(k, value)| sum[sparse[k]] += pull * value);
        }
        for mut sum in sums.rows_mut() {
            sparse.iter().for_each(|&j| sum[j] -= sum[0] * predictor.centre[j - 1]);
        }
        let mut is_used = vec![false; levels.len()];
        codes.iter().flatten().for_each(|&code| is_used[code as usize] = true);
        let used: Vec<usize> = (0..levels.len()).filter(|&level| is_used[level]).collect();
        let sums = if used.len() < levels.len() { sums.select(Axis(0), &used) } else { sums };
        Self(Part::Clusters(used.iter().map(|&level| levels[level].clone()).collect(), sums))
    }
}

/// The upper triangle of SᵀS.
fn products(scores: Matrix) -> Matrix {
    let mut sums = Matrix::zeros((scores.ncols(), scores.ncols()));
    add_kernel(&mut sums, &scores.reversed_axes());
    sums
}

/// The meat, as the batches come in order.
pub struct Meat {
    kind: Covariance,
    sums: Matrix,
    /// The last scores, and their sum.
    window: (VecDeque<Vector>, Vector),
    clusters: HashMap<String, usize, foldhash::fast::FixedState>,
    cluster_sums: Vec<Vector>,
}

impl Meat {
    /// With no rows yet.
    pub fn new(kind: Covariance, uncertainty: &Uncertainty) -> Self {
        let size = uncertainty.size();
        Self {
            kind,
            sums: Matrix::zeros((size, size)),
            window: (VecDeque::new(), Vector::zeros(size)),
            clusters: HashMap::default(),
            cluster_sums: Vec::new(),
        }
    }

    /// Adds the next batch.
    pub fn add(&mut self, Scores(part): Scores) {
        match (part, self.kind) {
            (Part::Products(products), _) => self.sums += &products,
            // Two rows l apart share L + 1 − l windows of L + 1 rows, which is Bartlett's weight.
            (Part::Rows(mut scores), Covariance::NeweyWest(lags)) => {
                let (last, sum) = &mut self.window;
                for mut score in scores.rows_mut() {
                    let mut oldest = if last.len() > lags { last.pop_front() } else { None }
                        .unwrap_or_else(|| Vector::zeros(sum.len()));
                    ndarray::azip!((sum in &mut *sum, oldest in &mut oldest, score in &mut score) {
                        *sum += *score - *oldest;
                        (*oldest, *score) = (*score, *sum);
                    });
                    last.push_back(oldest);
                }
                self.sums.scaled_add(1.0 / (lags + 1) as f64, &products(scores));
            }
            (Part::Rows(_), _) => unreachable!("only Newey and West need the rows"),
            (Part::Clusters(labels, sums), _) => {
                for (label, sum) in labels.into_iter().zip(sums.rows()) {
                    let next = self.clusters.len();
                    match self.cluster_sums.get_mut(*self.clusters.entry(label).or_insert(next)) {
                        Some(total) => *total += &sum,
                        None => self.cluster_sums.push(sum.to_owned()),
                    }
                }
            }
        }
    }

    /// Gives `uncertainty`, which is that of a fit on so many `rows`, this covariance.
    pub fn finish(mut self, rows: usize, uncertainty: &mut Uncertainty) -> Result<()> {
        let n = rows as f64;
        let spare = uncertainty.degrees_of_freedom as f64;
        let factor = match self.kind {
            Covariance::Hc1 => n / spare,
            Covariance::Hc3 => 1.0,
            Covariance::NeweyWest(lags) => {
                self.add(Scores(Part::Rows(Matrix::zeros((lags, uncertainty.size())))));
                1.0
            }
            Covariance::Clustered => {
                let count = self.cluster_sums.len();
                if count < 2 {
                    return Err(Error::OneCluster);
                }
                for some in self.cluster_sums.chunks(4096) {
                    self.sums += &products(uncertainty.whitened_sums(some));
                }
                uncertainty.degrees_of_freedom = count - 1;
                count as f64 / (count - 1) as f64 * (n - 1.0) / spare
            }
        };
        let row = |i: usize| (0..self.sums.nrows()).map(|j| factor * self.sums[[i.min(j), i.max(j)]]).collect();
        uncertainty.robust = Some((self.kind, (0..self.sums.nrows()).map(row).collect()));
        Ok(())
    }
}
