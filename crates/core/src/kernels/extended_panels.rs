//! ZᵀZ in extended precision: the O(np²) part of an extended fit.
//!
//! A running sum of aᵢbᵢ that starts at 3‖a‖‖b‖ stays within a factor 2 of itself. So each step's change is found
//! exactly by one subtraction, and one fused multiply-add gives what that change lost of the product.

use ndarray::Array2;
use pulp::{Arch, Simd, WithSimd};

use super::extended::{Extended, Pair, two_sum};
use super::panels::{Line, PANEL, Panels};

/// The rounding error of the low parts grows with the length of a sum, so sums are put away this often.
const RUN: usize = 48;

/// A matrix Z = high + low.
#[derive(Default)]
pub(crate) struct ExtendedPanels {
    pub high: Panels,
    pub low: Panels,
}

impl ExtendedPanels {
    pub fn get(&self, i: usize, j: usize) -> Extended {
        qd::Quad(self.high.get(i, j), self.low.get(i, j))
    }

    /// Subtracts `origin` from each row, exactly, and then adds ZᵀZ to `sums`.
    pub fn shift_and_add_cross_products(&mut self, origin: &[Line], sums: &mut ExtendedSums) {
        Arch::new().dispatch(CrossProducts(self, origin, sums));
    }

    /// Returns the length of each column, and whether any low part is not zero.
    #[inline(always)]
    fn shift<S: Simd>(&mut self, simd: S, origin: &[Line]) -> (Vec<Line>, bool) {
        let zero = simd.splat_f64s(0.0);
        let mut norms = vec![Line::default(); origin.len()];
        let mut lows = zero;
        for (((high, low), origin), norm) in
            self.high.panels_mut().zip(self.low.panels_mut()).zip(origin).zip(&mut norms)
        {
            for (v, &origin) in origin.vectors::<S>().iter().enumerate() {
                let mut squares = zero;
                for (high, low) in high.iter_mut().zip(low.iter_mut()) {
                    let high = &mut high.vectors_mut::<S>()[v];
                    let low = &mut low.vectors_mut::<S>()[v];
                    let (shifted, error) = two_sum(simd, *high, simd.neg_f64s(origin));
                    (*high, *low) = two_sum(simd, shifted, simd.add_f64s(error, *low));
                    squares = simd.mul_add_e_f64s(*high, *high, squares);
                    lows = simd.or_f64s(lows, simd.abs_f64s(*low));
                }
                norm.vectors_mut::<S>()[v] = squares;
            }
            norm.0 = norm.0.map(f64::sqrt);
        }
        (norms, simd.reduce_sum_f64s(lows) != 0.0)
    }
}

/// The upper triangle of a sum of products: for each row, its high and low parts in whole lines.
pub(crate) struct ExtendedSums {
    width: usize,
    lines: Vec<[Line; 2]>,
}

impl ExtendedSums {
    pub fn zeros(width: usize) -> Self {
        Self { width, lines: vec![Default::default(); PANEL * width.div_ceil(PANEL).pow(2)] }
    }

    /// The lines of one panel of columns lie together, as they are worked on.
    fn index(&self, i: usize, j: usize) -> usize {
        j / PANEL * self.width.next_multiple_of(PANEL) + i
    }

    pub fn to_matrix(&self) -> Array2<Extended> {
        Array2::from_shape_fn((self.width, self.width), |(i, j)| {
            let [high, low] = &self.lines[self.index(i, j)];
            qd::Quad(high.0[j % PANEL], low.0[j % PANEL])
        })
    }
}

struct CrossProducts<'a>(&'a mut ExtendedPanels, &'a [Line], &'a mut ExtendedSums);

impl WithSimd for CrossProducts<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(z, origin, sums) = self;
        let (norms, has_lows) = z.shift(simd, origin);
        for left in (0..sums.width).step_by(S::F64_LANES) {
            // A tile's sums, two registers each, must leave room for the operands.
            let height = if S::REGISTER_COUNT >= 32 { 8 } else { 4 };
            for top in (0..sums.width.min(left + S::F64_LANES)).step_by(height) {
                match (height, has_lows) {
                    (8, true) => tile::<S, 8, true>(simd, z, &norms, (top, left), sums),
                    (8, false) => tile::<S, 8, false>(simd, z, &norms, (top, left), sums),
                    (_, true) => tile::<S, 4, true>(simd, z, &norms, (top, left), sums),
                    (_, false) => tile::<S, 4, false>(simd, z, &norms, (top, left), sums),
                }
            }
        }
    }
}

/// Adds to the sums of `HEIGHT` rows from `top` and one vector of columns from `left`.
#[inline(always)]
fn tile<S: Simd, const HEIGHT: usize, const HAS_LOWS: bool>(
    simd: S,
    z: &ExtendedPanels,
    norms: &[Line],
    (top, left): (usize, usize),
    sums: &mut ExtendedSums,
) {
    let part = top % PANEL / HEIGHT;
    let v = left % PANEL / S::F64_LANES;
    let zero = simd.splat_f64s(0.0);
    let mut starts = [zero; HEIGHT];
    for (start, norm) in starts.iter_mut().zip(norms[top / PANEL].part::<HEIGHT>(part)) {
        *start = simd.mul_f64s(simd.splat_f64s(3.0 * norm), norms[left / PANEL].vectors::<S>()[v]);
    }
    let runs = |j: usize| z.high.panel_of(j).chunks(RUN).zip(z.low.panel_of(j).chunks(RUN));
    for ((a, a_low), (b, b_low)) in runs(top).zip(runs(left)) {
        let mut highs = starts;
        let mut lows = [zero; HEIGHT];
        for ((a, a_low), (b, b_low)) in a.iter().zip(a_low).zip(b.iter().zip(b_low)) {
            let b = b.vectors::<S>()[v];
            let b_low = b_low.vectors::<S>()[v];
            for r in 0..HEIGHT {
                let a = simd.splat_f64s(a.part::<HEIGHT>(part)[r]);
                let a_low = simd.splat_f64s(a_low.part::<HEIGHT>(part)[r]);
                let next = simd.mul_add_f64s(a, b, highs[r]);
                let mut lost = simd.mul_add_f64s(a, b, simd.sub_f64s(highs[r], next));
                if HAS_LOWS {
                    lost = simd.mul_add_f64s(a, b_low, simd.mul_add_f64s(a_low, b, lost));
                }
                (highs[r], lows[r]) = (next, simd.add_f64s(lows[r], lost));
            }
        }
        let first = sums.index(top, left);
        for (r, [high, low]) in sums.lines[first..][..HEIGHT].iter_mut().enumerate() {
            let high = &mut high.vectors_mut::<S>()[v];
            let low = &mut low.vectors_mut::<S>()[v];
            (*high, *low) = add(simd, (*high, *low), (simd.sub_f64s(highs[r], starts[r]), lows[r]));
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, a: Pair<S>, b: Pair<S>) -> Pair<S> {
    let (sum, error) = two_sum(simd, a.0, b.0);
    two_sum(simd, sum, simd.add_f64s(error, simd.add_f64s(a.1, b.1)))
}
