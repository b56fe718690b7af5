//! Vectors in extended precision: each value is the unevaluated sum of two f64, good for 31 digits.
//!
//! The dot product is Ogita, Rump and Oishi's Dot2 ("Accurate sum and dot product", 2005).

use ndarray::ArrayView1;
use pulp::{Arch, Simd, WithSimd};

/// A number with a 106-bit significand: `.0` is the nearest f64 and `.1` the remainder.
pub(crate) type Extended = qd::Quad;

/// A vector of [`Extended`], with the two parts apart so that they load into vector registers.
#[derive(Clone, Debug, Default)]
pub(crate) struct ExtendedVector {
    pub high: Vec<f64>,
    pub low: Vec<f64>,
}

impl ExtendedVector {
    pub fn len(&self) -> usize {
        self.high.len()
    }

    pub fn get(&self, i: usize) -> Extended {
        qd::Quad(self.high[i], self.low[i])
    }

    /// Becomes `values`, in the memory that it has.
    pub fn assign(&mut self, values: ArrayView1<f64>) {
        self.high.resize(values.len(), 0.0);
        values.assign_to(&mut self.high[..]);
        self.low.clear();
        self.low.resize(values.len(), 0.0);
    }

    pub fn set(&mut self, i: usize, value: Extended) {
        (self.high[i], self.low[i]) = (value.0, value.1);
    }

    pub fn iter(&self) -> impl Iterator<Item = Extended> + Clone {
        (0..self.len()).map(|i| self.get(i))
    }

    pub fn reserve(&mut self, more: usize) {
        self.high.reserve_exact(more);
        self.low.reserve_exact(more);
    }

    pub fn push(&mut self, value: Extended) {
        self.high.push(value.0);
        self.low.push(value.1);
    }

    /// Σ selfᵢ·otherᵢ, over the entries that both have.
    pub fn dot(&self, other: &Self) -> Extended {
        Arch::new().dispatch(Dot(self, other))
    }

    /// selfᵢ ← selfᵢ + factor·otherᵢ, over the entries that both have.
    pub fn add_multiple(&mut self, factor: Extended, other: &Self) {
        Arch::new().dispatch(AddMultiple(self, factor, other));
    }

    /// selfᵢ·otherᵢ for each i. Both are equally long.
    pub fn times(&self, other: &Self) -> Self {
        let mut product = self.clone();
        // A plain loop, which the compiler vectorizes once it may use this CPU's fused multiply-add.
        Arch::new().dispatch(
            #[inline(always)]
            || {
                let entries = product.high.iter_mut().zip(&mut product.low).zip(other.high.iter().zip(&other.low));
                for ((high, low), other) in entries {
                    let (sum, error) = mul_add(pulp::Scalar, (*high, *low), (*other.0, *other.1), (0.0, 0.0));
                    (*high, *low) = two_sum(pulp::Scalar, sum, error);
                }
            },
        );
        product
    }

    /// `len` times `value`.
    pub fn repeat(value: f64, len: usize) -> Self {
        Self { high: vec![value; len], low: vec![0.0; len] }
    }
}

impl FromIterator<Extended> for ExtendedVector {
    fn from_iter<I: IntoIterator<Item = Extended>>(values: I) -> Self {
        let (high, low) = values.into_iter().map(|value| (value.0, value.1)).unzip();
        Self { high, low }
    }
}

pub(super) type Pair<S> = (<S as Simd>::f64s, <S as Simd>::f64s);

/// a + b as its rounded value and the exact error.
#[inline(always)]
pub(super) fn two_sum<S: Simd>(simd: S, a: S::f64s, b: S::f64s) -> Pair<S> {
    let sum = simd.add_f64s(a, b);
    let b_part = simd.sub_f64s(sum, a);
    let a_part = simd.sub_f64s(sum, b_part);
    (sum, simd.add_f64s(simd.sub_f64s(a, a_part), simd.sub_f64s(b, b_part)))
}

/// a·b + c, with every rounding error collected in the low part.
#[inline(always)]
fn mul_add<S: Simd>(simd: S, a: Pair<S>, b: Pair<S>, c: Pair<S>) -> Pair<S> {
    let product = simd.mul_f64s(a.0, b.0);
    let product_error = simd.mul_add_f64s(a.0, b.0, simd.neg_f64s(product));
    let product_low = simd.mul_add_f64s(a.0, b.1, simd.mul_add_f64s(a.1, b.0, product_error));
    let (sum, sum_error) = two_sum(simd, c.0, product);
    (sum, simd.add_f64s(c.1, simd.add_f64s(sum_error, product_low)))
}

/// The first `len` entries as whole vector registers, leaving out the few that do not fill one.
#[inline(always)]
fn registers<S: Simd>(v: &ExtendedVector, len: usize) -> impl Iterator<Item = (&S::f64s, &S::f64s)> {
    S::as_simd_f64s(&v.high[..len]).0.iter().zip(S::as_simd_f64s(&v.low[..len]).0)
}

struct Dot<'a>(&'a ExtendedVector, &'a ExtendedVector);

impl WithSimd for Dot<'_> {
    type Output = Extended;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Extended {
        let Self(a, b) = self;
        let len = a.len().min(b.len());
        let mut lanes = (simd.splat_f64s(0.0), simd.splat_f64s(0.0));
        for (a, b) in registers::<S>(a, len).zip(registers::<S>(b, len)) {
            lanes = mul_add(simd, (*a.0, *a.1), (*b.0, *b.1), lanes);
        }
        let mut sum = (0.0, simd.reduce_sum_f64s(lanes.1));
        for &lane in pulp::bytemuck::cast_slice::<S::f64s, f64>(&[lanes.0]) {
            let (high, error) = two_sum(pulp::Scalar, sum.0, lane);
            sum = (high, sum.1 + error);
        }
        for i in len - len % S::F64_LANES..len {
            sum = mul_add(pulp::Scalar, (a.high[i], a.low[i]), (b.high[i], b.low[i]), sum);
        }
        let (high, low) = two_sum(pulp::Scalar, sum.0, sum.1);
        qd::Quad(high, low)
    }
}

struct AddMultiple<'a>(&'a mut ExtendedVector, Extended, &'a ExtendedVector);

impl WithSimd for AddMultiple<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self(y, factor, x) = self;
        let len = y.len().min(x.len());
        let factors = (simd.splat_f64s(factor.0), simd.splat_f64s(factor.1));
        let highs = S::as_mut_simd_f64s(&mut y.high[..len]).0;
        let lows = S::as_mut_simd_f64s(&mut y.low[..len]).0;
        for ((high, low), x) in highs.iter_mut().zip(lows).zip(registers::<S>(x, len)) {
            let sum = mul_add(simd, factors, (*x.0, *x.1), (*high, *low));
            (*high, *low) = two_sum(simd, sum.0, sum.1);
        }
        for i in len - len % S::F64_LANES..len {
            let sum = mul_add(pulp::Scalar, (factor.0, factor.1), (x.high[i], x.low[i]), (y.high[i], y.low[i]));
            (y.high[i], y.low[i]) = two_sum(pulp::Scalar, sum.0, sum.1);
        }
    }
}
