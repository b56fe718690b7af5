//! ZᵀZ for a block of rows: the whole cost of a summary.
//!
//! A general matrix product would copy Z twice more and waste work along the diagonal. Here Z is
//! written once, in the order in which it is read, and only the upper triangle is computed.

use pulp::{Arch, Simd, WithSimd};

use crate::Matrix;

/// A multiple of every CPU's vector width.
pub(crate) const PANEL: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(crate) struct Line(pub [f64; PANEL]);

impl Line {
    /// `values` in lines, filled up with zeros to `width` columns.
    pub fn all_of(values: &[f64], width: usize) -> Vec<Self> {
        let line = |first: usize| Self(std::array::from_fn(|k| values.get(first + k).copied().unwrap_or(0.0)));
        (0..width).step_by(PANEL).map(line).collect()
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::f64s] {
        S::as_simd_f64s(&self.0).0
    }

    #[inline(always)]
    pub fn vectors_mut<S: Simd>(&mut self) -> &mut [S::f64s] {
        S::as_mut_simd_f64s(&mut self.0).0
    }

    /// self ← self + factor·other.
    #[inline(always)]
    pub fn add_multiple<S: Simd>(&mut self, simd: S, factor: f64, other: &Self) {
        for (sum, &value) in self.vectors_mut::<S>().iter_mut().zip(other.vectors::<S>()) {
            *sum = simd.mul_add_e_f64s(simd.splat_f64s(factor), value, *sum);
        }
    }

    /// The `k`-th `N` values.
    #[inline(always)]
    pub fn part<const N: usize>(&self, k: usize) -> &[f64; N] {
        &self.0.as_chunks().0[k]
    }
}

/// A matrix Z cut into panels of eight columns, each stored row by row.
#[derive(Default)]
pub(crate) struct Panels {
    lines: Vec<Line>,
    rows: usize,
}

impl Panels {
    /// Makes room. What the entries hold until they are set has no effect on the others' products.
    pub fn resize(&mut self, rows: usize, columns: usize) {
        self.rows = rows;
        self.lines.resize(rows * columns.div_ceil(PANEL), Line::default());
    }

    #[inline]
    pub fn get(&self, i: usize, j: usize) -> f64 {
        self.lines[j / PANEL * self.rows + i].0[j % PANEL]
    }

    /// Makes room, with all entries 0.
    pub fn clear(&mut self, rows: usize, columns: usize) {
        self.lines.clear();
        self.resize(rows, columns);
    }

    /// Sets the first `columns` of row `i` to x − origin. Whole lines are quicker, so `x` may go on past them.
    #[inline]
    pub fn set_row(&mut self, i: usize, columns: usize, x: &[f64], origin: &[Line]) {
        let (whole, rest) = x[..x.len().min(columns.next_multiple_of(PANEL))].as_chunks::<PANEL>();
        for (panel, (x, origin)) in whole.iter().zip(origin).enumerate() {
            self.lines[panel * self.rows + i].0 = std::array::from_fn(|k| x[k] - origin.0[k]);
        }
        for (k, x) in rest.iter().enumerate() {
            self.lines[whole.len() * self.rows + i].0[k] = x - origin[whole.len()].0[k];
        }
    }

    #[inline]
    pub fn set_column(&mut self, j: usize, values: impl Iterator<Item = f64>) {
        self.lines[j / PANEL * self.rows..][..self.rows]
            .iter_mut()
            .zip(values)
            .for_each(|(line, value)| line.0[j % PANEL] = value);
    }

    /// Adds ZᵀZ to the upper triangle of `sums`, and something to parts of the lower.
    pub fn add_cross_products(&self, sums: &mut Matrix) {
        Arch::new().dispatch(CrossProducts(self, sums));
    }

    pub(super) fn panels_mut(&mut self) -> impl Iterator<Item = &mut [Line]> {
        self.lines.chunks_exact_mut(self.rows)
    }

    pub(super) fn panel_of(&self, j: usize) -> &[Line] {
        &self.lines[j / PANEL * self.rows..][..self.rows]
    }
}

struct CrossProducts<'a>(&'a Panels, &'a mut Matrix);

impl WithSimd for CrossProducts<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // A tile's sums must fit in the registers, beside three vectors and one broadcast.
        if S::REGISTER_COUNT >= 32 { self.in_tiles::<S, 8>(simd) } else { self.in_tiles::<S, 4>(simd) }
    }
}

impl CrossProducts<'_> {
    #[inline(always)]
    fn in_tiles<S: Simd, const HEIGHT: usize>(mut self, simd: S) {
        let width = self.1.ncols();
        let lanes = S::F64_LANES;
        for band in (0..width).step_by(3 * lanes) {
            let end = width.min(band + 3 * lanes);
            for top in (0..end).step_by(HEIGHT) {
                let left = band.max(top - top % lanes);
                match (end - left).div_ceil(lanes) {
                    1 => self.tile::<S, HEIGHT, 1>(simd, top, left),
                    2 => self.tile::<S, HEIGHT, 2>(simd, top, left),
                    _ => self.tile::<S, HEIGHT, 3>(simd, top, left),
                }
            }
        }
    }

    /// The sums of `HEIGHT` rows from `top` and `VECTORS` vectors of columns from `left`.
    #[inline(always)]
    fn tile<S: Simd, const HEIGHT: usize, const VECTORS: usize>(&mut self, simd: S, top: usize, left: usize) {
        let Self(z, sums) = self;
        let a = z.panel_of(top);
        let zero = simd.splat_f64s(0.0);
        let starts: [usize; VECTORS] = std::array::from_fn(|v| left + v * S::F64_LANES);
        let b = starts.map(|j| &z.panel_of(j)[..a.len()]);
        let mut tile = [[zero; VECTORS]; HEIGHT];
        for (i, a) in a.iter().enumerate() {
            let a = a.part::<HEIGHT>(top % PANEL / HEIGHT);
            let mut row = [zero; VECTORS];
            for v in 0..VECTORS {
                row[v] = b[v][i].vectors::<S>()[starts[v] % PANEL / S::F64_LANES];
            }
            for r in 0..HEIGHT {
                for v in 0..VECTORS {
                    tile[r][v] = simd.mul_add_e_f64s(simd.splat_f64s(a[r]), row[v], tile[r][v]);
                }
            }
        }
        let width = sums.ncols();
        for (sums, part) in
            sums.as_slice_mut().expect("a row-major matrix")[top * width..].chunks_exact_mut(width).zip(tile)
        {
            sums[left..]
                .iter_mut()
                .zip(pulp::bytemuck::cast_slice::<S::f64s, f64>(&part))
                .for_each(|(sum, part)| *sum += part);
        }
    }
}
