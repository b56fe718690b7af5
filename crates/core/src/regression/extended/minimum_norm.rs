//! Among the weights that fit collinear columns equally well, the shortest.

use std::collections::BTreeSet;

use crate::kernels::extended::{Extended, ExtendedVector};
use crate::kernels::triangle::Triangle;

/// Column `column` equals Σ aₖ·(column k) over `terms`, up to a constant.
pub(crate) struct Dependency {
    pub column: usize,
    pub terms: Vec<(usize, Extended)>,
}

impl Dependency {
    /// Whether that constant is more than rounding, for columns with these means.
    pub fn has_constant(&self, mean: &[Extended]) -> bool {
        let parts = self.terms.iter().map(|&(k, a)| -a.0 * mean[k].0).chain([mean[self.column].0]);
        parts.clone().sum::<f64>().abs() > 1e-9 * parts.map(f64::abs).sum::<f64>()
    }
}

/// Replaces `w`, which is zero on dependent columns, with the shortest weights that predict the same.
/// Returns the sets of columns that depend on one another.
pub(crate) fn shorten(w: &mut [Extended], dependencies: &[Dependency]) -> Vec<Vec<usize>> {
    let mut sets = Vec::new();
    for (base, members) in linked_sets(dependencies) {
        let base: Vec<usize> = base.into_iter().collect();
        shorten_set(w, &base, &members);
        let mut set: Vec<usize> = base.into_iter().chain(members.iter().map(|member| member.column)).collect();
        set.sort_unstable();
        sets.push(set);
    }
    sets.sort();
    sets
}

/// Groups dependencies that share an independent column, each group with its independent columns.
fn linked_sets(dependencies: &[Dependency]) -> Vec<(BTreeSet<usize>, Vec<&Dependency>)> {
    let mut sets: Vec<(BTreeSet<usize>, Vec<&Dependency>)> = Vec::new();
    for dependency in dependencies {
        let columns = || dependency.terms.iter().map(|&(k, _)| k);
        let linked: Vec<_> = sets.extract_if(.., |(base, _)| columns().any(|k| base.contains(&k))).collect();
        let joined = linked.into_iter().reduce(|(mut base, mut members), (more_base, more_members)| {
            base.extend(more_base);
            members.extend(more_members);
            (base, members)
        });
        let (mut base, mut members) = joined.unwrap_or_default();
        base.extend(columns());
        members.push(dependency);
        sets.push((base, members));
    }
    sets
}

/// With the dependent columns equal to (independent columns)·A, weights (v − At, t) predict as (v, 0) does.
/// The shortest has t = (I + AᵀA)⁻¹Aᵀv = Aᵀ(I + AAᵀ)⁻¹v, of which the smaller system is solved.
fn shorten_set(w: &mut [Extended], base: &[usize], members: &[&Dependency]) {
    let dense = |member: &&Dependency| {
        let mut terms = member.terms.iter().peekable();
        base.iter().map(|&k| terms.next_if(|term| term.0 == k).map_or(Extended::ZERO, |term| term.1)).collect()
    };
    let columns: Vec<ExtendedVector> = members.iter().map(dense).collect();
    let transposed_times = |v: &ExtendedVector| columns.iter().map(|column| column.dot(v)).collect::<ExtendedVector>();
    let mut v: ExtendedVector = base.iter().map(|&k| w[k]).collect();
    let t = if members.len() <= base.len() {
        solve_identity_plus_gram(&columns, &transposed_times(&v))
    } else {
        let rows: Vec<ExtendedVector> = (0..base.len()).map(|i| columns.iter().map(|a| a.get(i)).collect()).collect();
        transposed_times(&solve_identity_plus_gram(&rows, &v))
    };
    let length = |w: &[f64]| w.iter().copied().fold(0.0, f64::hypot);
    let before = length(&v.high);
    columns.iter().zip(t.iter()).for_each(|(column, t)| v.add_multiple(-t, column));
    // Units far enough apart defeat even 31 digits. The weights then stay as they were, which fit as well.
    if length(&v.high).hypot(length(&t.high)) <= before * (1.0 + 1e-9) {
        members.iter().zip(t.iter()).for_each(|(member, t)| w[member.column] = t);
        base.iter().zip(v.iter()).for_each(|(&k, v)| w[k] = v);
    }
}

/// (I + G)⁻¹b, where G holds the dot products of `vectors`.
fn solve_identity_plus_gram(vectors: &[ExtendedVector], b: &ExtendedVector) -> ExtendedVector {
    let pivot = |_: &Triangle, j: usize, z: &ExtendedVector| {
        let squares = vectors[j].dot(&vectors[j]);
        // Columns in wildly different units can round this difference below zero.
        let rest = squares - z.dot(z);
        let floor = squares * Extended::from(1e-30);
        Some(Extended::ONE + if rest > floor { rest } else { floor })
    };
    let triangle = Triangle::new(&(0..vectors.len()).collect::<Vec<_>>(), |j, i| vectors[i].dot(&vectors[j]), pivot);
    triangle.backward(triangle.forward(|i| b.get(i)))
}
