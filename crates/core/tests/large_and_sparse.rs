//! Designs with sparse columns, and with enough columns to be factored in strips.

use fitlab_core::preprocessing::*;
use fitlab_core::regression::*;
use fitlab_core::{Matrix, Samples, Summary, Vector};
use ndarray::{Axis, concatenate, s};
use testkit::{Random, assert_close, naive};

/// Small integers, of which most are 0 except in every 50th column.
fn mostly_zeros(random: &mut Random, n: usize, p: usize) -> Matrix {
    Matrix::from_shape_fn(
        (n, p),
        |(_, j)| if j % 50 == 3 || random.below(12) == 0 { random.below(9) as f64 - 3.0 } else { 0.0 },
    )
}

/// Every column is given as sparse, whether it is or not.
fn frame(x: &Matrix) -> Frame {
    let column = |j: usize| {
        let entries = x.column(j).iter().copied().enumerate().filter(|entry| entry.1 != 0.0).collect();
        Column { name: format!("x{j}"), values: Values::Sparse { rows: x.nrows(), entries } }
    };
    Frame::new(x.nrows(), (0..x.ncols()).map(column).collect())
}

fn encoded(x: &Matrix, y: &Vector) -> (Encoder, Samples<'static>) {
    let encoder = Encoder::new(&Survey::of(&frame(x)), Levels::All).unwrap();
    let samples = Samples::new(encoder.encode(&frame(x)).unwrap(), y.clone()).unwrap();
    (encoder, samples)
}

fn rows_of(x: &Matrix) -> naive::Rows {
    naive::with_ones(&x.outer_iter().map(|row| row.to_vec()).collect())
}

/// Each row twice, with opposite errors about `w`, which therefore fits best.
fn with_known_fit(half: &Matrix, w: &Vector, random: &mut Random) -> (Matrix, Vector) {
    let errors = Vector::from_shape_simple_fn(half.nrows(), || random.below(20) as f64);
    let x = concatenate![Axis(0), *half, *half];
    let y = x.dot(&w.slice(s![1..])) + w[0] + concatenate![Axis(0), errors, -&errors];
    (x, y)
}

#[track_caller]
fn assert_each_close(found: &Vector, expected: &Vector, tolerance: f64) {
    let size = expected.iter().fold(0.0, |size, value| value.abs().max(size));
    for (j, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance * size, "entry {j}: found {found}, expected {expected}");
    }
}

#[test]
fn sparse_columns_are_fitted_and_predicted_as_if_written_out() {
    for (n, p) in [(200, 6), (900, 60), (9000, 70), (70, 160)] {
        let mut random = Random(n as u64);
        let (x, y) = (mostly_zeros(&mut random, n, p) * 0.1, Vector::from_shape_simple_fn(n, || random.signed()));
        let ((_, samples), rows, variances) = (encoded(&x, &y), rows_of(&x), x.var_axis(Axis(0), 0.0));
        assert_eq!((samples.x().to_matrix(), samples.x().numbers().ncols()), (x.clone(), (p + 46) / 50));
        let ridge = LeastSquares::ridge(0.5).unwrap();
        let cases: [(LeastSquares, &dyn Fn(usize) -> f64); 2] = [
            (ridge.standardized(true), &|j| if j == 0 { 0.0 } else { 0.5 * variances[j - 1] + 1e-300 }),
            (ridge.with_intercept(false), &|j| if j == 0 { 1e300 } else { 0.5 }),
        ];
        for (problem, penalty) in cases {
            let (fit, expected) = (problem.fit(&samples).unwrap(), naive::ridge(&rows, &y.to_vec(), penalty));
            let predicted = Vector::from(naive::predict(&rows, &expected));
            assert_each_close(&fit.weights(), &expected.into(), 1e-10);
            assert_each_close(&Predictor::of(&fit).predict(samples.x()), &predicted, 1e-10);
            assert_each_close(&samples.x().predict(&fit.weights()), &predicted, 1e-10);
        }
    }
}

#[test]
fn selecting_and_joining_rows_keeps_sparse_columns_whole() {
    let mut random = Random(1);
    let (x, y) = (mostly_zeros(&mut random, 300, 9), Vector::zeros(300));
    let ((encoder, samples), rows) = (encoded(&x, &y), (0..400).map(|_| random.below(300)).collect::<Vec<_>>());
    let expected = x.select(Axis(0), &rows);
    let parts = [frame(&x).select(&rows[..150]), frame(&x).select(&rows[150..])];
    assert_eq!(encoder.encode(&Frame::concatenate(&[&parts[0], &parts[1]])).unwrap().to_matrix(), expected);
    assert_eq!(samples.select(&rows).unwrap().x().to_matrix(), expected);
    assert_each_close(&Summary::of_rows(&samples, &rows).unwrap().variances(), &expected.var_axis(Axis(0), 0.0), 1e-14);
}

#[test]
fn an_offset_among_sparse_columns_costs_no_digits() {
    let mut random = Random(2);
    let (mut half, w) = (mostly_zeros(&mut random, 4000, 40), Vector::from_shape_fn(41, |j| (j % 7) as f64 - 3.5));
    half.column_mut(3).mapv_inplace(|value| value + 1e9);
    let (x, y) = with_known_fit(&half, &w, &mut random);
    assert_each_close(&LeastSquares::ordinary().fit(&encoded(&x, &y).1).unwrap().weights(), &w, 1e-13);
}

/// 600 columns, of which 5 and 300 are twins and 590 is 2·(column 7) − (column 3) + 8. Column 9 is constant.
/// The weights are orthogonal to (1, −1) and to (−1, 2, −1) on those columns, and so the shortest.
fn a_few_collinear() -> (Matrix, Vector, Vector) {
    let mut random = Random(3);
    let (mut half, mut w) = (mostly_zeros(&mut random, 900, 600), Vector::from_shape_fn(601, |j| (j % 7) as f64 - 3.5));
    let (twin, combination) = (half.column(5).to_owned(), 2.0 * &half.column(7) - half.column(3) + 8.0);
    half.column_mut(300).assign(&twin);
    half.column_mut(590).assign(&combination);
    half.column_mut(9).fill(0.0);
    (w[1 + 300], w[1 + 590], w[1 + 9]) = (w[1 + 5], 2.0 * w[1 + 7] - w[1 + 3], 0.0);
    let (x, y) = with_known_fit(&half, &w, &mut random);
    (x, y, w)
}

#[test]
fn a_few_collinear_columns_among_many_get_the_shortest_weights() {
    let (x, y, w) = a_few_collinear();
    let (encoder, sparse) = encoded(&x, &y);
    // A standard error is σ over the length of what the other columns leave of its column.
    let others: Vec<usize> = (0..600).filter(|j| ![9, 300, 590, 400].contains(j)).collect();
    let (rows, column) = (rows_of(&x.select(Axis(1), &others)), x.column(400).to_vec());
    let left = (1800.0 * naive::mse(&rows, &column, &naive::ridge(&rows, &column, |_| 0.0))).sqrt();
    let sigma = (1800.0 * sparse.mse(&w) / (1800.0 - 598.0)).sqrt();
    for samples in [sparse, Samples::new(x, y).unwrap()] {
        let fit = LeastSquares::ordinary().fit(&samples).unwrap();
        assert_each_close(&fit.weights(), &w, 1e-13);
        assert_eq!(
            (fit.rank, &fit.constant[..], &fit.collinear[..]),
            (598, &[9][..], &[vec![3, 7, 590], vec![5, 300]][..])
        );
        let coefficients = fit.coefficients(&encoder, Uncertainty::of(&fit).as_ref());
        assert_close(coefficients[1 + 400].std_error.unwrap(), sigma / left, 1e-11);
        assert_eq!([3, 5, 9, 300].map(|j| coefficients[1 + j].std_error), [None; 4]);
    }
}

#[test]
fn a_column_that_is_only_nearly_a_twin_keeps_its_own_weight() {
    let mut random = Random(4);
    let (mut half, w) = (mostly_zeros(&mut random, 500, 300), Vector::from_shape_fn(301, |j| (j % 7) as f64 - 3.5));
    let near = &half.column(5) + &half.column(200) / 2f64.powi(24);
    half.column_mut(200).assign(&near);
    let (x, y) = with_known_fit(&half, &w, &mut random);
    let fit = LeastSquares::ordinary().fit(&encoded(&x, &y).1).unwrap();
    assert_each_close(&fit.weights(), &w, 1e-13);
    assert_eq!((fit.rank, fit.collinear.len()), (301, 0));
}

#[test]
fn large_fits_do_not_depend_on_the_number_of_threads() {
    let (x, y, _) = a_few_collinear();
    let (encoder, samples) = encoded(&x, &y);
    let wide = Samples::new(x.slice(s![..550, ..]), y.slice(s![..550])).unwrap();
    let on = |threads: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let fit = LeastSquares::ordinary().fit(&samples).unwrap();
            let coefficients = fit.coefficients(&encoder, Uncertainty::of(&fit).as_ref());
            let errors: Vec<_> = coefficients.iter().map(|coefficient| coefficient.std_error).collect();
            (fit.weights(), errors, LeastSquares::ordinary().fit(&wide).unwrap().weights())
        })
    };
    assert_eq!(on(1), on(5));
}

#[test]
fn the_path_from_sparse_rows_is_the_path_from_their_summary() {
    let (x, y, _) = a_few_collinear();
    let (samples, lambdas) = (encoded(&x, &y).1, log_spaced(-3.0, 6.0, 40));
    for problem in [LeastSquares::ordinary().standardized(true), LeastSquares::ordinary().with_intercept(false)] {
        let expected = problem.path(&Summary::of(&samples).unwrap(), &lambdas).unwrap();
        for (found, expected) in problem.path_of_rows(&samples, &lambdas).unwrap().iter().zip(&expected) {
            assert_close(samples.mse(found), samples.mse(expected), 1e-8);
        }
    }
}
