//! Seeded properties of summaries, losses, optimizers and the exact solver.

use std::assert_matches;

use fitlab_core::optimizers::*;
use fitlab_core::preprocessing::*;
use fitlab_core::regression::*;
use fitlab_core::{Error, Matrix, Samples, Summary, Vector};
use ndarray::{ShapeBuilder, s};
use testkit::{Random, assert_close, naive};

fn random_rows(random: &mut Random, n: usize, p: usize) -> (Matrix, Vector) {
    let by_columns = random.below(2) == 0;
    let x = Matrix::from_shape_simple_fn((n, p).set_f(by_columns), || random.signed() + 0.3);
    let w = Vector::from_shape_simple_fn(p, || 1.0 + random.uniform());
    let y = x.dot(&w) + Vector::from_shape_simple_fn(n, || 2.0 + random.signed());
    (x, y)
}

/// Problems of many widths, so that every tail of the vector kernels is reached.
fn problems() -> impl Iterator<Item = (Random, Samples<'static>)> {
    (1..=34).map(|p| {
        let mut random = Random(p as u64);
        let n = 3 * p + 5 + random.below(600);
        let (x, y) = random_rows(&mut random, n, p);
        (random, Samples::new(x, y).unwrap())
    })
}

fn some_weights(random: &mut Random, samples: &Samples) -> Vector {
    Vector::from_shape_simple_fn(samples.x().features() + 1, || random.signed())
}

fn some_loss(random: &mut Random) -> Loss {
    random.pick(&[Loss::SSE, Loss::HALF_SSE, Loss::MSE, Loss::HALF_MSE]).ridge(random.pick(&[0.0, 0.7])).unwrap()
}

#[track_caller]
fn assert_near(found: &Vector, expected: &Vector, tolerance: f64) {
    let size = |v: &Vector| v.dot(v).sqrt();
    assert!(size(&(found - expected)) <= tolerance * size(expected), "found {found}, expected {expected}");
}

fn as_rows(samples: &Samples) -> (naive::Rows, Vec<f64>) {
    (naive::with_ones(&samples.x().to_matrix().outer_iter().map(|row| row.to_vec()).collect()), samples.y().to_vec())
}

#[test]
fn gradients_and_decreases_match_finite_differences() {
    for (mut random, samples) in problems() {
        let (loss, w, d) =
            (some_loss(&mut random), some_weights(&mut random, &samples), some_weights(&mut random, &samples));
        let objectives: [&dyn Objective; 2] =
            [&RowLoss::new(&samples, loss), &SummaryLoss::new(&Summary::of(&samples).unwrap(), loss)];
        for f in objectives {
            let along = |d: &Vector, h: f64| f.at(&w + &(h * d)).value;
            let unit = |j: usize| Vector::from_shape_fn(w.len(), |i| f64::from(i == j));
            let differences =
                Vector::from_shape_fn(w.len(), |j| (along(&unit(j), 0.01) - along(&unit(j), -0.01)) / 0.02);
            assert_near(&f.at(w.clone()).gradient, &differences, 1e-9);
            let here = f.at(w.clone());
            assert_close(f.decrease(&here, &f.at(&w + &d)), here.value - along(&d, 1.0), 1e-9);
            assert_close(f.downhill(&here).decrease(0.01), here.value - along(&here.gradient, -0.01), 1e-9);
        }
    }
}

#[test]
fn summary_and_row_wise_descent_take_the_same_steps() {
    for (mut random, samples) in problems() {
        let (loss, summary) = (some_loss(&mut random), Summary::of(&samples).unwrap());
        let fixed = Fixed::new(loss.spectrum(&summary).unwrap().best_step()).unwrap();
        for rule in 0..3 {
            let iterates = |f: &dyn Objective| {
                let rules: [&mut dyn StepRule; 3] =
                    [&mut { fixed }, &mut Armijo::new(0.5).unwrap(), &mut BoldDriver::default()];
                let mut all = Vec::new();
                minimize(f, Vector::zeros(summary.features() + 1), rules[rule], &Stopping::after(12), &mut |step| {
                    all.extend(step.to.x.to_vec())
                });
                Vector::from(all)
            };
            assert_near(&iterates(&SummaryLoss::new(&summary, loss)), &iterates(&RowLoss::new(&samples, loss)), 1e-10);
        }
    }
}

#[test]
fn merged_summaries_equal_the_whole() {
    for (mut random, samples) in problems() {
        let folds = k_fold(samples.rows(), 2 + random.below(6), Some(1)).unwrap();
        let merged = Summary::of_folds(&samples, &folds).unwrap().into_iter().reduce(|a, b| a.merged(&b)).unwrap();
        let (whole, w, (x, y)) =
            (Summary::of(&samples).unwrap(), some_weights(&mut random, &samples), as_rows(&samples));
        assert_eq!(merged.rows(), samples.rows());
        assert_near(&merged.means(), &whole.means(), 1e-14);
        assert_near(&merged.variances(), &samples.x().numbers().var_axis(ndarray::Axis(0), 0.0), 1e-13);
        assert_close(merged.sse(&w), naive::mse(&x, &y, &w.to_vec()) * y.len() as f64, 1e-12);
    }
}

#[test]
fn every_step_rule_reaches_the_closed_form_and_then_stops() {
    for (mut random, samples) in problems() {
        let (lambda, summary, (x, y)) = (random.pick(&[0.0, 3.0]), Summary::of(&samples).unwrap(), as_rows(&samples));
        let exact = Vector::from(naive::ridge(&x, &y, |j| if j == 0 { 0.0 } else { lambda }));
        assert_near(&LeastSquares::ridge(lambda).unwrap().fit(&samples).unwrap().weights(), &exact, 1e-11);
        let loss = Loss::SSE.ridge(lambda).unwrap();
        let run = |rule: &mut dyn StepRule, until: Stopping| {
            minimize(&SummaryLoss::new(&summary, loss), 0.0 * &exact, rule, &until, &mut |_| {})
        };
        let fixed = run(
            &mut Fixed::new(loss.spectrum(&summary).unwrap().best_step()).unwrap(),
            Stopping::max_weight_change(1e-13, 100_000).unwrap(),
        );
        let [armijo, bold] = [
            run(&mut Armijo::new(0.5).unwrap(), Stopping::after(100_000)),
            run(&mut BoldDriver::default(), Stopping::after(100_000)),
        ];
        for outcome in [fixed, armijo, bold] {
            assert_matches!(outcome.stop, Stop::Converged | Stop::NoDescentStep);
            assert_near(&outcome.end.x, &exact, 1e-9);
        }
    }
}

#[test]
fn a_fixed_step_diverges_just_above_the_stability_limit() {
    for (_, samples) in problems().take(8) {
        let summary = Summary::of(&samples).unwrap();
        let (f, limit) =
            (SummaryLoss::new(&summary, Loss::SSE), Loss::SSE.spectrum(&summary).unwrap().stability_limit());
        let stop = |alpha| {
            minimize(
                &f,
                Vector::zeros(summary.features() + 1),
                &mut Fixed::new(alpha).unwrap(),
                &Stopping::after(500),
                &mut |_| {},
            )
            .stop
        };
        assert_eq!(
            (stop(0.99 * limit), stop(1.01 * limit), stop(1e300)),
            (Stop::MaxIterations, Stop::Diverged, Stop::Diverged)
        );
    }
}

#[test]
fn sgd_makes_the_textbook_updates_in_a_new_order_each_epoch() {
    for (_, samples) in problems() {
        let (mut sgd, (x, y)) = (Sgd::new(&samples, 0.01, Order::Shuffled { seed: 5 }).unwrap(), as_rows(&samples));
        let (mut w, mut visited) = (Vector::zeros(x[0].len()), Vec::new());
        for _ in 0..2 {
            visited.push(sgd.order().to_vec());
            w = sgd.epoch(&w);
        }
        assert_near(&w, &naive::sgd(&x, &y, 0.01, &visited.concat()).into(), 1e-12);
        assert_ne!(visited[0], visited[1]);
        visited[1].sort_unstable();
        assert!(visited[1].iter().copied().eq(0..y.len()));
    }
}

/// Integer columns and weights, and every row twice with opposite errors, so that the exact solution is known.
fn known_solution(n: usize, p: usize, shared: f64, offset: f64, noise: f64) -> (Samples<'static>, Vector) {
    let mut random = Random(n as u64);
    let base = Vector::from_shape_simple_fn(n, || (shared * random.signed()).round());
    let half = Matrix::from_shape_fn((n, p), |(i, _)| offset + base[i] + (10.0 * random.signed()).round());
    let w = Vector::from_shape_fn(p + 1, |j| (j % 7) as f64 - 3.5);
    let errors = Vector::from_shape_simple_fn(n, || (noise * random.signed()).round());
    let x = Matrix::from_shape_fn((2 * n, p), |(i, j)| half[[i % n, j]]);
    let y = x.dot(&w.slice(s![1..]))
        + w[0]
        + Vector::from_shape_fn(2 * n, |i| if i < n { errors[i] } else { -errors[i - n] });
    (Samples::new(x, y).unwrap(), w)
}

#[test]
fn every_route_of_the_exact_solver_keeps_13_digits() {
    for (n, p) in [(30, 4), (2000, 20), (30_000, 12)] {
        for (shared, offset, noise) in
            [(0.0, 0.0, 50.0), (3e3, 0.0, 50.0), (1e8, 0.0, 50.0), (0.0, 1e9, 50.0), (0.0, 0.0, 0.0), (1e5, 1e6, 1.0)]
        {
            let (samples, exact) = known_solution(n, p, shared, offset, noise);
            let fit = LeastSquares::ordinary().fit(&samples).unwrap();
            fit.weights().iter().zip(&exact).for_each(|(&found, &exact)| assert_close(found, exact, 1e-13));
            assert!(
                (fit.mse() - samples.mse(&exact)).abs() <= 1e-11 * fit.mse() + 1e-18,
                "{n} {shared} {offset} {noise}: {}",
                fit.mse()
            );
        }
    }
}

#[test]
fn a_tiny_weight_among_large_ones_keeps_its_digits() {
    for (n, p) in [(300, 8), (2000, 20)] {
        let ((samples, exact), tiny) = (known_solution(n, p, 0.0, 0.0, 50.0), 2f64.powi(-30));
        let y = &samples.y() + &samples.x().numbers().column(0) * (tiny - exact[1]);
        let fit = LeastSquares::ordinary().fit(&Samples::new(samples.x().clone(), y).unwrap()).unwrap();
        assert_close(fit.weights()[1], tiny, 1e-13);
    }
}

#[test]
fn a_difference_of_large_columns_is_collinear_despite_their_rounding() {
    for seed in 0..50 {
        let mut random = Random(seed);
        let (mut x, y) = random_rows(&mut random, 400, 6);
        let start = &x.column(1) * 1e3 + 1.7e9;
        let end = &start + &x.column(5);
        x.column_mut(1).assign(&start);
        x.column_mut(3).assign(&end);
        assert_eq!(LeastSquares::ordinary().fit(&Samples::new(x, y).unwrap()).unwrap().collinear, [[1, 3, 5]]);
    }
}

#[test]
fn penalties_and_a_missing_intercept_agree_with_elimination_at_every_size() {
    for (n, p) in [(40, 3), (3000, 25), (40_000, 14), (60, 200)] {
        let (x, y) = random_rows(&mut Random(1), n, p);
        let variances = x.var_axis(ndarray::Axis(0), 0.0);
        let samples = Samples::new(x, y).unwrap();
        let (rows, y) = as_rows(&samples);
        let fit = LeastSquares::ridge(5.0).unwrap().standardized(true).fit(&samples).unwrap();
        assert_near(
            &fit.weights(),
            &naive::ridge(&rows, &y, |j| if j == 0 { 0.0 } else { 5.0 * variances[j - 1] }).into(),
            1e-10,
        );
        assert_close(fit.mse(), samples.mse(&fit.weights()), 1e-10);
        let fit = LeastSquares::ridge(5.0).unwrap().with_intercept(false).fit(&samples).unwrap();
        assert_near(&fit.weights(), &naive::ridge(&rows, &y, |j| if j == 0 { 1e300 } else { 5.0 }).into(), 1e-10);
    }
}

#[test]
fn collinear_and_wide_designs_get_the_weights_that_a_vanishing_penalty_tends_to() {
    for (n, p) in [(50, 6), (5000, 30), (5, 12), (60, 200)] {
        let (mut x, y) = random_rows(&mut Random(2), n, p);
        let combination = 2.0 * &x.column(0) - x.column(2) + 7.0;
        x.column_mut(4).assign(&combination);
        let samples = Samples::new(x, y).unwrap();
        let ((rows, y), fit) = (as_rows(&samples), LeastSquares::ordinary().fit(&samples).unwrap());
        assert_near(
            &fit.weights(),
            &naive::ridge(&rows, &y, |j| if j == 0 { 0.0 } else { 1e-8 * n as f64 }).into(),
            1e-4,
        );
        assert_eq!((fit.rank, fit.collinear), (n.min(p), vec![if n > p { vec![0, 2, 4] } else { (0..p).collect() }]));
    }
}

#[test]
fn wide_rows_are_met_exactly_however_far_apart_the_units_are() {
    for seed in 0..40 {
        let mut random = Random(seed);
        let units = Vector::from_shape_simple_fn(130, || 10f64.powi(random.below(200) as i32 - 100));
        let (x, y) = random_rows(&mut random, 40, 130);
        let samples = Samples::new(x.mapv(|x| if x > 1.1 { x } else { 0.0 }) * units, y).unwrap();
        let weights = LeastSquares::ordinary().fit(&samples).unwrap().weights();
        assert!(samples.rmse(&weights) < 1e-6, "seed {seed}: {}", samples.rmse(&weights));
    }
}

#[test]
fn a_change_of_units_only_rescales_the_weights() {
    for (mut random, samples) in problems() {
        let units = Vector::from_shape_simple_fn(samples.x().features(), || 2f64.powi(random.below(600) as i32 - 300));
        let scaled = Samples::new(samples.x().to_matrix() * &units, samples.y().to_owned()).unwrap();
        let [before, after] = [&samples, &scaled].map(|rows| LeastSquares::ordinary().fit(rows).unwrap().weights());
        assert_near(&(&after.slice(s![1..]) * &units), &before.slice(s![1..]).to_owned(), 1e-14);
    }
}

#[test]
fn one_hot_blocks_fit_as_their_written_out_columns_do() {
    for n in [40, 20_000] {
        let mut random = Random(3);
        let mut words = |name, levels: &[&'static str]| {
            Column::words(name, (0..n).map(|_| Some(random.pick(levels))).collect::<Vec<_>>())
        };
        let columns = vec![
            words("a", &["p", "q", "r", "s", "t"]),
            Column::numbers("x", (0..n).map(|i| (i as f64).sin()).collect()),
            words("b", &["u", "v", "w", "z"]),
        ];
        let frame = Frame::new(n, columns);
        let x = Encoder::new(&Survey::of(&frame), Levels::DropFirst).unwrap().encode(&frame).unwrap();
        let samples = Samples::new(x, Vector::from_shape_simple_fn(n, || random.signed())).unwrap();
        let (rows, y) = as_rows(&samples);
        assert_near(
            &LeastSquares::ordinary().fit(&samples).unwrap().weights(),
            &naive::ridge(&rows, &y, |_| 0.0).into(),
            1e-10,
        );
    }
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let (samples, _) = known_solution(20_000, 9, 30.0, 0.1, 9.0);
    let on = |threads: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut sgd = Sgd::new(&samples, 1e-6, Order::Shuffled { seed: 1 }).unwrap();
            let after_sgd = (0..2).fold(Vector::zeros(10), |w, _| sgd.epoch(&w));
            (
                Summary::of(&samples).unwrap().variances(),
                LeastSquares::ordinary().fit(&samples).unwrap().weights(),
                after_sgd,
            )
        })
    };
    assert_eq!(on(1), on(5));
}

#[test]
fn splits_and_folds_are_scikit_learns() {
    assert_eq!(
        train_test_split(11, 0.3, Some(7)).unwrap(),
        Split { train: vec![1, 10, 7, 3, 6, 9, 4], test: vec![8, 5, 0, 2] }
    );
    assert_eq!(k_fold(11, 3, Some(4_000_000_000)).unwrap(), [vec![0, 6, 7, 9], vec![1, 3, 4, 8], vec![2, 5, 10]]);
    assert_eq!(k_fold(5, 2, None).unwrap(), [vec![0, 1, 2], vec![3, 4]]);
}

#[test]
fn bad_settings_and_values_are_errors() {
    for bad in [-1.0, 0.0, f64::NAN, f64::INFINITY] {
        assert!(Fixed::new(bad).is_err() && Armijo::new(bad).is_err() && train_test_split(9, bad, None).is_err());
    }
    assert_matches!(k_fold(3, 4, None), Err(Error::Folds { folds: 4, rows: 3 }));
    for (bad, (n, p)) in [(f64::NAN, (9, 2)), (f64::INFINITY, (60, 200)), (1e200, (5000, 30))] {
        let (mut x, y) = random_rows(&mut Random(4), n, p);
        x[[3, 1]] = bad;
        assert_matches!(LeastSquares::ordinary().fit(&Samples::new(x, y).unwrap()), Err(Error::OutOfRange));
    }
}

struct Rosenbrock;

impl Objective for Rosenbrock {
    fn at(&self, w: Vector) -> Point {
        let (x, y) = (w[0], w[1]);
        let gradient = vec![-2.0 * (1.0 - x) - 400.0 * x * (y - x * x), 200.0 * (y - x * x)].into();
        Point { value: (1.0 - x).powi(2) + 100.0 * (y - x * x).powi(2), gradient, x: w }
    }
}

#[test]
fn armijos_rule_is_the_textbooks_on_an_objective_that_is_not_quadratic() {
    let mut here = Rosenbrock.at(vec![-1.2, 1.0].into());
    let mut rule = Armijo::new(0.1).unwrap();
    let outcome = minimize(&Rosenbrock, here.x.clone(), &mut rule, &Stopping::after(12_000), &mut |step| {
        let f = |w: &Vector| Rosenbrock.at(w.clone()).value;
        if here.value > 1e-12 {
            assert_eq!(Some(step.alpha), fitlab_core::textbook::steplength_armijo(&f, &here.x, &-&here.gradient, 0.1));
        }
        here = step.to.clone();
    });
    assert_near(&outcome.end.x, &vec![1.0, 1.0].into(), 1e-4);
}

#[test]
fn an_epoch_as_a_map_is_the_textbooks_epoch_at_every_size() {
    let mut random = Random(7);
    for p in 1..=25 {
        let (x, y) = random_rows(&mut random, 30, p);
        let (rows, y) = as_rows(&Samples::new(x, y).unwrap());
        let eta = 0.5 / rows.iter().map(|row| naive::dot(row, row)).fold(0.0, f64::max);
        let map = EpochMap::new(p + 1, &y, &mut |i, row, gains| {
            row.copy_from_slice(&rows[i]);
            gains.iter_mut().zip(&rows[i]).for_each(|(gain, x)| *gain = eta * x);
        });
        let mut weights = Vector::zeros(p + 1);
        for _ in 0..3 {
            map.apply(&weights.clone(), &mut weights);
        }
        let order: Vec<usize> = (0..30).cycle().take(90).collect();
        assert_near(&weights, &naive::sgd(&rows, &y, eta, &order).into(), 1e-10);
    }
}
