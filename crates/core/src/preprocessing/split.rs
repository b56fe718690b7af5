//! Splits and folds that hold the same rows as scikit-learn's, for the same seed.

use rand_mt::Mt;

use crate::error::fraction;
use crate::{Error, Result};

/// The rows of each side of a split.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    /// The rows to fit on.
    pub train: Vec<usize>,
    /// The rows held out.
    pub test: Vec<usize>,
}

/// NumPy's `RandomState(seed).permutation(n)`: a Fisher–Yates shuffle from the top down on MT19937.
/// With no seed, the rows stay in order.
pub fn permutation(n: usize, seed: Option<u32>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..n).collect();
    let Some(mut rng) = seed.map(Mt::new) else {
        return order;
    };
    let mut i = n.saturating_sub(1);
    while i > 0 {
        // A draw up to i: keep as many bits as i has, and draw again if that is still too large.
        // Without a branch, which no CPU could foresee.
        let j = rng.next_u32() as usize & (usize::MAX >> i.leading_zeros());
        order.swap(i, j.min(i));
        i -= usize::from(j <= i);
    }
    order
}

/// NumPy's `RandomState(seed).rand(n)`: 53 random bits from each two draws.
pub fn uniform(n: usize, seed: u32) -> Vec<f64> {
    let mut rng = Mt::new(seed);
    let mut bits = |count: u32| f64::from(rng.next_u32() >> (32 - count));
    (0..n).map(|_| (bits(27) * 2f64.powi(26) + bits(26)) / 2f64.powi(53)).collect()
}

/// As `train_test_split(test_size=test_fraction, random_state=seed)`, in the same order; the test size
/// rounds up. With no seed, as `shuffle=False`: the last rows are held out.
///
/// ```
/// let split = fitlab_core::preprocessing::train_test_split(10, 0.25, Some(42))?;
/// assert_eq!((split.train, split.test), (vec![0, 7, 2, 9, 4, 3, 6], vec![8, 1, 5]));
/// # Ok::<(), fitlab_core::Error>(())
/// ```
pub fn train_test_split(rows: usize, test_fraction: f64, seed: Option<u32>) -> Result<Split> {
    let held_out = (fraction("the held-out fraction", test_fraction)? * rows as f64).ceil() as usize;
    if held_out >= rows {
        return Err(Error::EmptySplit { rows, fraction: test_fraction });
    }
    let mut first = permutation(rows, seed);
    Ok(match seed {
        Some(_) => Split { train: first.split_off(held_out), test: first },
        None => Split { test: first.split_off(rows - held_out), train: first },
    })
}

/// The held-out rows of `KFold(folds, shuffle=True, random_state=seed)`, or with no seed of `KFold(folds)`.
pub fn k_fold(rows: usize, folds: usize, seed: Option<u32>) -> Result<Vec<Vec<usize>>> {
    if folds < 2 || folds > rows {
        return Err(Error::Folds { folds, rows });
    }
    let size = |fold: usize| rows / folds + usize::from(fold < rows % folds);
    let labels = (0..folds).flat_map(|fold| std::iter::repeat_n(fold, size(fold)));
    let mut fold_of = vec![0; rows];
    permutation(rows, seed).into_iter().zip(labels).for_each(|(row, fold)| fold_of[row] = fold);
    let mut members: Vec<Vec<usize>> = (0..folds).map(|fold| Vec::with_capacity(size(fold))).collect();
    fold_of.into_iter().enumerate().for_each(|(row, fold)| members[fold].push(row));
    Ok(members)
}
