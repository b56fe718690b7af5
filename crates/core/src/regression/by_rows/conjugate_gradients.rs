//! The ridge weights for many λ from one run of conjugate gradients, for designs that are mostly zeros.
//!
//! The systems (ZᵀZ + λI)w = Zᵀy differ only by multiples of I, so at each step their residuals are multiples ζ
//! of one another, and one product with Z and Zᵀ serves them all (Jegerlehner, "Krylov space solvers for
//! shifted linear systems", 1996).

use super::centred::Centred;
use crate::Vector;

/// A solution is accepted when its predictions are provably this near the optimum's, relative to ‖y‖.
const TOLERANCE: f64 = 1e-9;

/// The state of the system with one λ.
struct System {
    lambda: f64,
    w: Vector,
    direction: Vector,
    /// Its residual over that of the smallest λ.
    zeta: f64,
    /// The factor by which ζ last changed.
    rho: f64,
}

/// The weights for each of `lambdas`. `None` for those that need over `max_steps`.
pub(crate) fn solve(z: &Centred, y: &Vector, lambdas: &[f64], max_steps: usize) -> Vec<Option<Vector>> {
    let b = z.transposed_times(y);
    let times = |lambda: f64, v: &Vector| z.transposed_times(&z.times(v)) + lambda * v;
    // For a residual r, the error ‖Z(w − w*)‖² is at most ‖r‖²/λ.
    // With λ = 0 nothing bounds it, so the residual must all but vanish: a flatter direction would still show in it.
    let floor = if lambdas.contains(&0.0) { 1e-8 * b.dot(&b) / y.dot(y) } else { 0.0 };
    let allowed = |lambda: f64| TOLERANCE.powi(2) * y.dot(y) * lambda.max(floor);
    let start = |&lambda: &f64| System { lambda, w: Vector::zeros(b.len()), direction: b.clone(), zeta: 1.0, rho: 1.0 };
    let mut systems: Vec<System> = lambdas.iter().map(start).collect();

    let smallest = lambdas.iter().copied().fold(f64::INFINITY, f64::min);
    let mut r = b.clone();
    let mut direction = b.clone();
    let mut squares = b.dot(&b);
    let mut last_beta_over_alpha = 0.0;
    for _ in 0..max_steps {
        // Well within the tolerance, since the true residual drifts away from this one.
        let is_open = |system: &&mut System| system.zeta.powi(2) * squares > 0.01 * allowed(system.lambda);
        let open: Vec<&mut System> = systems.iter_mut().filter(is_open).collect();
        if open.is_empty() {
            break;
        }
        let moved = times(smallest, &direction);
        let alpha = squares / direction.dot(&moved);
        r.scaled_add(-alpha, &moved);
        let beta = r.dot(&r) / squares;
        for System { lambda, w, direction, zeta, rho } in open {
            *rho = 1.0 / (1.0 + alpha * (*lambda - smallest + last_beta_over_alpha * (1.0 - *rho)));
            *zeta *= *rho;
            w.scaled_add(alpha * *rho, direction);
            direction.zip_mut_with(&r, |d, r| *d = *zeta * r + beta * *rho * *rho * *d);
        }
        (direction, squares, last_beta_over_alpha) = (direction * beta + &r, beta * squares, beta / alpha);
    }
    let checked = |System { lambda, w, .. }| {
        let r = &b - times(lambda, &w);
        (r.dot(&r) <= allowed(lambda)).then_some(w)
    };
    systems.into_iter().map(checked).collect()
}

#[cfg(test)]
mod tests {
    use testkit::{Random, naive};

    use super::*;
    use crate::regression::by_rows::centred::CentredRows;
    use crate::{Matrix, Samples};

    #[test]
    fn every_lambda_is_solved_and_none_is_passed_off_as_solved() {
        let mut random = Random(1);
        let x = Matrix::from_shape_fn((60, 25), |(_, j)| (j + 1) as f64 * random.signed());
        let y: Vec<f64> = (0..60).map(|_| random.signed()).collect();
        let design = naive::with_ones(&x.outer_iter().map(|row| row.to_vec()).collect());
        let samples = Samples::new(x, Vector::from(y.clone())).unwrap();
        let rows = CentredRows::new(&samples, true, false);
        let lambdas = [3.0, 1e-3, 1e12];
        for (w, lambda) in solve(&rows.z, &rows.y, &lambdas, 200).into_iter().zip(lambdas) {
            let expected = naive::ridge(&design, &y, |j| if j == 0 { 0.0 } else { lambda });
            let found = rows.weights(&w.unwrap());
            assert!(found.iter().zip(expected).all(|(found, expected)| (found.0 - expected).abs() < 1e-10));
        }
        let solved: Vec<bool> = solve(&rows.z, &rows.y, &lambdas, 4).iter().map(Option::is_some).collect();
        assert_eq!(solved, [false, false, true]);
    }
}
