//! Operations on single vectors, for use inside a function that `pulp` has dispatched.

use pulp::Simd;

/// aᵀb.
#[inline(always)]
pub(crate) fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let (a, a_tail) = S::as_simd_f64s(a);
    let (b, b_tail) = S::as_simd_f64s(b);
    let (a, a_rest) = a.as_chunks::<4>();
    let (b, b_rest) = b.as_chunks::<4>();
    // Four running sums, so that one addition need not wait for the last.
    let mut sums = [simd.splat_f64s(0.0); 4];
    for (a, b) in a.iter().zip(b) {
        for k in 0..4 {
            sums[k] = simd.mul_add_e_f64s(a[k], b[k], sums[k]);
        }
    }
    let mut sum = simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]));
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sum = simd.mul_add_e_f64s(a, b, sum);
    }
    let mut tail = 0.0;
    for (a, b) in a_tail.iter().zip(b_tail) {
        tail += a * b;
    }
    simd.reduce_sum_f64s(sum) + tail
}

/// w ← keep·w + step·x.
#[inline(always)]
pub(crate) fn scale_and_add<S: Simd>(simd: S, keep: f64, w: &mut [f64], step: f64, x: &[f64]) {
    let (w, w_tail) = S::as_mut_simd_f64s(w);
    let (x, x_tail) = S::as_simd_f64s(x);
    let keeps = simd.splat_f64s(keep);
    let steps = simd.splat_f64s(step);
    for (w, &x) in w.iter_mut().zip(x) {
        *w = simd.mul_add_e_f64s(steps, x, simd.mul_f64s(keeps, *w));
    }
    for (w, x) in w_tail.iter_mut().zip(x_tail) {
        *w = keep * *w + step * x;
    }
}

/// Asks the CPU to start loading `values`, because it cannot foresee which row a shuffle picks next.
#[inline(always)]
pub(crate) fn prefetch(values: &[f64]) {
    const PER_CACHE_LINE: usize = 8;
    values.chunks(PER_CACHE_LINE).for_each(|line| prefetch_one(&line[0]));
    values.last().into_iter().for_each(prefetch_one);
}

#[inline(always)]
fn prefetch_one(value: &f64) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: a prefetch changes no memory, and every x86-64 CPU has SSE.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// The entries of an owned vector, which lie side by side unless it was sliced in place.
#[inline]
pub(crate) fn slice(vector: &crate::Vector) -> &[f64] {
    vector.as_slice().expect("a contiguous vector")
}

/// As [`slice`].
#[inline]
pub(crate) fn slice_mut(vector: &mut crate::Vector) -> &mut [f64] {
    vector.as_slice_mut().expect("a contiguous vector")
}

/// aᵀb outside a dispatched function, for vectors so short that a call would cost as much.
#[inline(always)]
pub(crate) fn inner(a: &[f64], b: &[f64]) -> f64 {
    let (a, a_tail) = a.as_chunks::<4>();
    let (b, b_tail) = b.as_chunks::<4>();
    let sums = a.iter().zip(b).fold([0.0; 4], |sums, (a, b)| std::array::from_fn(|k| sums[k] + a[k] * b[k]));
    a_tail.iter().zip(b_tail).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| sum + a * b)
}
