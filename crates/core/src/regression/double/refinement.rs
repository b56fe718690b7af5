//! The middle route: one Newton step from the f64 solution, with residuals in extended precision.

use std::ops::Range;

use ndarray::s;

use super::normal_equations::Solution;
use crate::kernels::extended::{Extended, ExtendedVector};
use crate::kernels::{add, blocks, reduce};
use crate::regression::Fit;
use crate::{Batches, Result, Samples, Vector};

/// With r = y − ŷ and g = (X − μ)ᵀr − λDw, the correction is δ = (A + λD)⁻¹g.
pub(crate) fn refine(solution: Solution, batches: &dyn Batches) -> Result<Fit> {
    let summary = solution.summary();
    let p = summary.features();
    // Without an intercept nothing is centred: it is as if every mean were zero.
    let mean = |j: usize| if solution.has_intercept() { summary.mean[j] } else { Extended::ZERO };
    let mut weights = vec![Extended::ZERO; p + 1];
    solution.columns().iter().zip(&solution.w).for_each(|(&j, &w)| weights[j + 1] = w.into());
    weights[0] = (0..p).fold(mean(p), |intercept, j| intercept - weights[j + 1] * mean(j));

    let mut sums = vec![Extended::ZERO; p + 2];
    batches.for_each(&mut |samples| {
        let piece = |range: Range<usize>| residual_sums(samples, range, &weights);
        sums = add(std::mem::take(&mut sums), reduce((0..samples.rows(), p + 2), 4096, &piece, &add));
    })?;
    let sum = sums[p];
    let squares = sums[p + 1];
    let shift = if solution.has_intercept() { sum / Extended::from(summary.rows() as f64) } else { Extended::ZERO };

    let pulls: Vec<Extended> = solution.columns().iter().map(|&j| sums[j] - mean(j) * sum).collect();
    let penalties = solution.penalty.iter().zip(&solution.w).map(|(&d, &w)| Extended::from(d) * Extended::from(w));
    let g: Vector = pulls.iter().zip(penalties).map(|(&pull, penalty)| (pull - penalty).0).collect();
    let delta = solution.cholesky.solve(&g);

    weights[0] += shift;
    for (&j, &delta) in solution.columns().iter().zip(&delta) {
        weights[j + 1] += Extended::from(delta);
        weights[0] -= Extended::from(delta) * mean(j);
    }
    // ‖r − Xδ‖² = ‖r‖² − 2δᵀXᵀr + δᵀAδ, where Aδ = g − λDδ.
    let pulls: Vector = pulls.iter().map(|pull| pull.0).collect();
    let sse = (squares - shift * sum).0 + delta.dot(&(g - &solution.penalty * &delta - 2.0 * pulls));
    Ok(solution.into_fit_with(weights, sse))
}

/// Xᵀr, then Σr, then Σr².
fn residual_sums(samples: &Samples, range: Range<usize>, weights: &[Extended]) -> Vec<Extended> {
    const BLOCK_ROWS: usize = 256;
    let x = &samples.x;
    let p = weights.len() - 1;
    let [dense_weights, sparse_weights] = x.split(|j| weights[j + 1]);
    let [dense_positions, sparse_positions] = x.split(|j| j);
    let mut sums = vec![Extended::ZERO; p + 2];
    let mut columns = vec![ExtendedVector::default(); x.numbers.ncols()];
    let r = &mut ExtendedVector::default();
    let ones = &ExtendedVector::repeat(1.0, BLOCK_ROWS);
    for block in blocks(range, BLOCK_ROWS) {
        for (column, values) in columns.iter_mut().zip(x.numbers.slice(s![block.clone(), ..]).columns()) {
            column.assign(values);
        }
        r.assign(samples.y.slice(s![block.clone()]));
        r.add_multiple(-weights[0], ones);
        columns.iter().zip(&dense_weights).for_each(|(column, &w)| r.add_multiple(-w, column));
        if !sparse_weights.is_empty() {
            let entries = |row: usize| x.sparse.row(row).iter().map(|&(k, value)| (k, Extended::from(value)));
            let predicted = |row| entries(row).fold(Extended::ZERO, |sum, (k, value)| sum + sparse_weights[k] * value);
            r.add_multiple(-Extended::ONE, &block.clone().map(predicted).collect::<ExtendedVector>());
            for (i, row) in block.enumerate() {
                entries(row).for_each(|(k, value)| sums[sparse_positions[k]] += value * r.get(i));
            }
        }
        dense_positions.iter().zip(&columns).for_each(|(&j, column)| sums[j] += column.dot(r));
        sums[p] += ones.dot(r);
        sums[p + 1] += r.dot(r);
    }
    sums
}
