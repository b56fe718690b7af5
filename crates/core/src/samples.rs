//! A design together with its targets, in memory or batch by batch.

use ndarray::{ArrayView1, Axis, CowArray, Ix1, s};

use crate::design::MaybeOwned;
use crate::{Design, Error, Matrix, Result, Vector};

/// Rows (xᵢ, yᵢ): a design and as many targets, at least one.
#[derive(Clone, Debug)]
pub struct Samples<'a> {
    pub(crate) x: Design<'a>,
    pub(crate) y: MaybeOwned<'a, Ix1>,
    pub(crate) weights: Option<Vector>,
}

impl<'a> Samples<'a> {
    /// Pairs each row of `x` with its target. Borrowed arrays are not copied.
    pub fn new(x: impl Into<Design<'a>>, y: impl Into<CowArray<'a, f64, Ix1>>) -> Result<Self> {
        let x = x.into();
        let y = y.into();
        match (x.rows(), y.len()) {
            (rows, targets) if rows != targets => Err(Error::Shape { rows, targets }),
            (0, _) => Err(Error::NoRows),
            _ => Ok(Self { x, y, weights: None }),
        }
    }

    /// With a positive weight for each row, which a [`Summary`](crate::Summary) and so every exact fit heeds.
    #[must_use]
    pub fn weighted(self, weights: Option<Vector>) -> Self {
        assert!(weights.iter().all(|weights| weights.len() == self.rows()), "one weight for each row");
        Self { weights, ..self }
    }

    /// The design matrix.
    pub fn x(&self) -> &Design<'a> {
        &self.x
    }

    /// The targets.
    pub fn y(&self) -> ArrayView1<'_, f64> {
        self.y.view()
    }

    /// n, the number of samples.
    pub fn rows(&self) -> usize {
        self.y.len()
    }

    /// The numbers that the rows are stored as, which is what a pass over them costs.
    pub(crate) fn values(&self) -> usize {
        self.x.numbers.len() + self.x.sparse.entries() + self.y.len()
    }

    /// The listed rows, in that order.
    pub fn select(&self, rows: &[usize]) -> Result<Samples<'static>> {
        let weights = self.weights.as_ref().map(|weights| weights.select(Axis(0), rows));
        Ok(Samples::new(self.x.select(rows), self.y.select(Axis(0), rows))?.weighted(weights))
    }

    /// The same rows with a leading column of ones, for fits that treat the bias as any other weight.
    pub fn with_ones_column(&self) -> Samples<'static> {
        let mut numbers = Matrix::ones((self.rows(), self.x.numbers.ncols() + 1));
        numbers.slice_mut(s![.., 1..]).assign(&self.x.numbers);
        let positions = [0].into_iter().chain(self.x.positions.iter().map(|j| j + 1)).collect();
        let x = Design { numbers: numbers.into(), remainders: None, sparse: self.x.sparse.clone(), positions };
        Samples { x, y: self.y.to_owned().into(), weights: self.weights.clone() }
    }

    /// ŷ − y.
    pub fn errors(&self, weights: &Vector) -> Vector {
        self.x.predict(weights) - &self.y
    }

    /// MSE = Σ(ŷ − y)² / n, from the rows.
    pub fn mse(&self, weights: &Vector) -> f64 {
        let errors = self.errors(weights);
        errors.dot(&errors) / self.rows() as f64
    }

    /// RMSE = √MSE.
    pub fn rmse(&self, weights: &Vector) -> f64 {
        self.mse(weights).sqrt()
    }
}

/// Rows that can be gone through again, batch by batch, such as a file larger than memory.
pub trait Batches {
    /// Shows every row to `visit` once, in the same batches and order on each call.
    fn for_each(&self, visit: &mut (dyn FnMut(&Samples) + Send)) -> Result<()>;
}

impl Batches for Samples<'_> {
    fn for_each(&self, visit: &mut (dyn FnMut(&Samples) + Send)) -> Result<()> {
        visit(self);
        Ok(())
    }
}
