//! A Cholesky factor in extended precision.

use rayon::prelude::*;

use super::cholesky::Cholesky;
use super::extended::{Extended, ExtendedVector};
use super::{blocks, from_rows};

/// L is larger than the cache, so each of its rows is used for this many vectors before the next is read.
const AT_ONCE: usize = 16;

/// The factor L of A = LLᵀ, which grows by one column of A at a time.
#[derive(Default)]
pub(crate) struct Triangle {
    /// Each row of L, up to but without the diagonal.
    rows: Vec<ExtendedVector>,
    diagonal: Vec<Extended>,
    inverse_diagonal: Vec<Extended>,
    /// The column of A that each row stands for.
    pub columns: Vec<usize>,
}

impl Triangle {
    /// Factors the symmetric matrix `a` over `columns`.
    ///
    /// For each column j, `pivot` gets L so far, j, and z = L⁻¹aⱼ. It returns the square of the next diagonal
    /// entry, which is aⱼⱼ − zᵀz, or `None` to leave the column out.
    pub fn new(
        columns: &[usize],
        a: impl Fn(usize, usize) -> Extended + Sync,
        mut pivot: impl FnMut(&Self, usize, &ExtendedVector) -> Option<Extended>,
    ) -> Self {
        let mut l = Self::default();
        for panel in blocks(0..columns.len(), 8 * AT_ONCE).map(|panel| &columns[panel]) {
            // Most of each z depends only on the earlier panels, so that part is shared out.
            let mut zs = vec![ExtendedVector::default(); panel.len()];
            if !l.rows.is_empty() {
                let groups = zs.par_chunks_mut(AT_ONCE).zip(panel.par_chunks(AT_ONCE));
                groups.for_each(|(zs, js)| l.extend_forward(zs, |k, i| a(js[k], i)));
            }
            for (&j, mut z) in panel.iter().zip(zs) {
                l.extend_forward(std::slice::from_mut(&mut z), |_, i| a(j, i));
                if let Some(diagonal) = pivot(&l, j, &z).map(Extended::sqrt) {
                    l.rows.push(z);
                    l.diagonal.push(diagonal);
                    l.inverse_diagonal.push(diagonal.recip());
                    l.columns.push(j);
                }
            }
        }
        l
    }

    /// Completes each zₖ = L⁻¹bₖ, where `b` takes k and a column of A. All have the same length so far.
    fn extend_forward(&self, zs: &mut [ExtendedVector], b: impl Fn(usize, usize) -> Extended) {
        let rest = zs[0].len()..self.rows.len();
        zs.iter_mut().for_each(|z| z.reserve(rest.len()));
        for i in rest {
            for (k, z) in zs.iter_mut().enumerate() {
                z.push((b(k, self.columns[i]) - self.rows[i].dot(z)) * self.inverse_diagonal[i]);
            }
        }
    }

    /// L⁻¹b, where `b` takes a column of A.
    pub fn forward(&self, b: impl Fn(usize) -> Extended) -> ExtendedVector {
        let mut z = ExtendedVector::default();
        self.extend_forward(std::slice::from_mut(&mut z), |_, j| b(j));
        z
    }

    /// L⁻ᵀz, with as many rows of L as z has.
    pub fn backward(&self, mut z: ExtendedVector) -> ExtendedVector {
        self.backward_each(std::slice::from_mut(&mut z));
        z
    }

    /// [`Triangle::backward`] for each of `zs`, in place.
    pub fn backward_each(&self, zs: &mut [ExtendedVector]) {
        zs.par_chunks_mut(AT_ONCE).for_each(|zs| {
            for (i, row) in self.rows.iter().enumerate().rev() {
                for z in zs.iter_mut().filter(|z| i < z.len()) {
                    let x = z.get(i) * self.inverse_diagonal[i];
                    z.add_multiple(-x, row);
                    z.set(i, x);
                }
            }
        });
    }

    /// L in f64.
    pub fn rounded(&self) -> Cholesky {
        Cholesky::from_lower(from_rows((self.rows.len(), self.rows.len()), |i, row| {
            row[..i].copy_from_slice(&self.rows[i].high);
            row[i] = self.diagonal[i].0;
        }))
    }
}
