//! The design matrix X, and X together with its targets y.

use ndarray::{ArrayView1, ArrayView2, Axis, CowArray, Ix1, Ix2, s};

use crate::{Error, Matrix, Result, Vector};

/// A `CowArray` with its element type spelt out, which lets its lifetime shrink as a reference's does.
pub(crate) type MaybeOwned<'a, D> = ndarray::ArrayBase<ndarray::CowRepr<'a, f64>, D, f64>;

/// A block of one-hot columns, stored as the position of each row's 1.
#[derive(Clone, Debug)]
pub(crate) struct OneHot {
    pub width: usize,
    /// [`OneHot::NONE`] marks a row of zeros.
    pub hot: Vec<u32>,
}

impl OneHot {
    pub const NONE: u32 = u32::MAX;
}

/// The design matrix X, without a column of ones: numeric columns, then one-hot columns.
///
/// One-hot columns are never written out, so a row costs the same with 10 levels as with 1,000.
/// Make one from an owned or borrowed array, or with [`Encoder`](crate::preprocessing::Encoder).
#[derive(Clone, Debug)]
pub struct Design<'a> {
    pub(crate) numbers: MaybeOwned<'a, Ix2>,
    /// What rounding to f64 took from `numbers`, where those are computed powers.
    pub(crate) remainders: Option<Matrix>,
    pub(crate) one_hots: Vec<OneHot>,
}

impl From<Matrix> for Design<'_> {
    fn from(x: Matrix) -> Self {
        Self { numbers: x.into(), remainders: None, one_hots: Vec::new() }
    }
}

impl<'a> From<ArrayView2<'a, f64>> for Design<'a> {
    fn from(x: ArrayView2<'a, f64>) -> Self {
        Self { numbers: x.into(), remainders: None, one_hots: Vec::new() }
    }
}

impl Design<'_> {
    /// n, the number of samples.
    pub fn rows(&self) -> usize {
        self.numbers.nrows()
    }

    /// p, the number of columns. The bias is not one of them.
    pub fn features(&self) -> usize {
        self.numbers.ncols() + self.levels()
    }

    /// The numeric columns, which come first.
    pub fn numbers(&self) -> ArrayView2<'_, f64> {
        self.numbers.view()
    }

    /// The number of one-hot columns.
    pub(crate) fn levels(&self) -> usize {
        self.one_hots.iter().map(|block| block.width).sum()
    }

    /// The one-hot columns, counted from the first of them, in which `row` has a 1.
    pub(crate) fn hot_levels(&self, row: usize) -> impl Iterator<Item = usize> + Clone {
        let mut end = 0;
        self.one_hots.iter().filter_map(move |block| {
            let start = end;
            end += block.width;
            (block.hot[row] != OneHot::NONE).then(|| start + block.hot[row] as usize)
        })
    }

    /// ŷ = w₀ + Xw. Panics unless there are p + 1 weights.
    pub fn predict(&self, weights: &Vector) -> Vector {
        assert_eq!(weights.len(), self.features() + 1, "one weight per column, after the bias");
        let first_level = 1 + self.numbers.ncols();
        let mut predicted = self.numbers.dot(&weights.slice(s![1..first_level]));
        for (row, value) in predicted.iter_mut().enumerate() {
            *value += weights[0] + self.hot_levels(row).map(|level| weights[first_level + level]).sum::<f64>();
        }
        predicted
    }

    /// X with its one-hot columns written out, row by row.
    pub fn to_matrix(&self) -> Matrix {
        let numeric = self.numbers.ncols();
        let mut x = Matrix::zeros((self.rows(), self.features()));
        x.slice_mut(s![.., ..numeric]).assign(&self.numbers);
        for row in 0..self.rows() {
            self.hot_levels(row).for_each(|level| x[[row, numeric + level]] = 1.0);
        }
        x
    }

    /// The listed rows, in that order.
    pub fn select(&self, rows: &[usize]) -> Design<'static> {
        let pick =
            |block: &OneHot| OneHot { width: block.width, hot: rows.iter().map(|&row| block.hot[row]).collect() };
        let gather = |x: ArrayView2<f64>| Matrix::from_shape_fn((rows.len(), x.ncols()), |(i, j)| x[[rows[i], j]]);
        Design {
            numbers: gather(self.numbers.view()).into(),
            remainders: self.remainders.as_ref().map(|x| gather(x.view())),
            one_hots: self.one_hots.iter().map(pick).collect(),
        }
    }
}

/// Rows (xᵢ, yᵢ): a design and as many targets, at least one.
#[derive(Clone, Debug)]
pub struct Samples<'a> {
    pub(crate) x: Design<'a>,
    pub(crate) y: MaybeOwned<'a, Ix1>,
}

impl<'a> Samples<'a> {
    /// Pairs each row of `x` with its target. Borrowed arrays are not copied.
    pub fn new(x: impl Into<Design<'a>>, y: impl Into<CowArray<'a, f64, Ix1>>) -> Result<Self> {
        let (x, y) = (x.into(), y.into());
        match (x.rows(), y.len()) {
            (rows, targets) if rows != targets => Err(Error::Shape { rows, targets }),
            (0, _) => Err(Error::NoRows),
            _ => Ok(Self { x, y }),
        }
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

    /// The listed rows, in that order.
    pub fn select(&self, rows: &[usize]) -> Result<Samples<'static>> {
        Samples::new(self.x.select(rows), self.y.select(Axis(0), rows))
    }

    /// The same rows with a leading column of ones, for fits that treat the bias as any other weight.
    pub fn with_ones_column(&self) -> Samples<'static> {
        let mut numbers = Matrix::ones((self.rows(), self.x.numbers.ncols() + 1));
        numbers.slice_mut(s![.., 1..]).assign(&self.x.numbers);
        let x = Design { numbers: numbers.into(), remainders: None, one_hots: self.x.one_hots.clone() };
        Samples { x, y: self.y.to_owned().into() }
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
