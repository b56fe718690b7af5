//! Small made-up inputs on which other libraries have been reported to fail.

use fitlab_core::optimizers::*;
use fitlab_core::preprocessing::*;
use fitlab_core::regression::*;
use fitlab_core::{Samples, Summary, Vector};
use ndarray::array;
use testkit::{assert_close, case, naive};

fn frame(x: Vec<f64>) -> Frame {
    Frame::new(x.len(), vec![Column::numbers("x", x)])
}

fn polynomial(file: &str, degree: usize) -> (Encoder, Samples<'static>) {
    let (x, y): (Vec<f64>, Vec<f64>) =
        naive::numbers(&std::fs::read_to_string(case(file)).unwrap(), 1).iter().map(|row| (row[0], row[1])).unzip();
    let encoder = Encoder::with_powers(&Survey::of(&frame(x.clone())), Levels::All, degree, Basis::Chebyshev).unwrap();
    let samples = Samples::new(encoder.encode(&frame(x)).unwrap(), Vector::from(y)).unwrap();
    (encoder, samples)
}

fn descend(samples: &Samples, loss: Loss, rule: &mut dyn StepRule, until: &Stopping) -> Outcome {
    minimize(&SummaryLoss::new(&Summary::of(samples).unwrap(), loss), Vector::zeros(2), rule, until, &mut |_| {})
}

#[test]
fn line_searches_end_when_no_decrease_is_possible() {
    let samples = polynomial("armijo-stall/train.csv", 1).1;
    for (tolerance, stop) in [(0.0, Stop::NoDescentStep), (1e-12, Stop::Converged)] {
        let rules: [&mut dyn StepRule; 2] = [&mut Armijo::new(0.5).unwrap(), &mut BoldDriver::default()];
        for rule in rules {
            let run = descend(&samples, Loss::SSE, rule, &Stopping::loss_change(tolerance, 100_000).unwrap());
            assert_eq!(run.stop, stop);
            assert_close(samples.mse(&run.end.x), 1.73621818181818, 1e-6);
        }
    }
}

#[test]
fn a_zero_gradient_stops_at_once() {
    let samples = polynomial("armijo-stall/zero_target.csv", 1).1;
    let run = descend(&samples, Loss::SSE, &mut Armijo::new(0.5).unwrap(), &Stopping::after(10));
    assert_eq!((run.stop, run.steps, run.end.x), (Stop::Converged, 0, array![0.0, 0.0]));
    assert_eq!(LeastSquares::ordinary().fit(&samples).unwrap().r_squared(), None);
}

#[test]
fn unscaled_descent_diverges_or_crawls_and_standardized_descent_arrives() {
    let samples = polynomial("gd-diverges-unscaled/train.csv", 1).1;
    let (summary, until) = (Summary::of(&samples).unwrap(), Stopping::max_weight_change(1e-12, 1000).unwrap());
    let spectrum = Loss::MSE.spectrum(&summary).unwrap();
    assert_close(spectrum.stability_limit(), 2.60811564246942e-7, 1e-12);
    assert_close(spectrum.condition_number(), 2.83824e7, 1e-5);

    let diverged = descend(&samples, Loss::MSE, &mut Fixed::new(0.01).unwrap(), &until);
    assert_eq!((diverged.stop, diverged.steps), (Stop::Diverged, 0));
    assert_eq!(descend(&samples, Loss::MSE, &mut Fixed::new(1e-7).unwrap(), &until).stop, Stop::MaxIterations);

    let scaler = Standardizer::fit(&summary);
    let run = descend(&scaler.transform_samples(&samples).unwrap(), Loss::MSE, &mut Fixed::new(0.1).unwrap(), &until);
    let weights = scaler.raw_weights(&run.end.x);
    assert_close(weights[0], 41.5578068175185, 1e-10);
    assert_close(weights[1], 0.119451521475238, 1e-10);
}

#[test]
fn polynomials_do_not_depend_on_the_units_of_x() {
    let wave = [
        (1, 0.525332134419428, 0.51930839922811),
        (2, 0.521274464866066, 0.447905796552028),
        (3, 0.517342623192563, 0.442930030385724),
        (5, 0.496603115495422, 0.568147425419481),
        (7, 0.45644832337987, 0.424422387530119),
        (10, 0.39358672933794, 0.596182607514193),
    ];
    let years = [
        (1, 38.740284518797, 48.8676481203008),
        (2, 35.6810272380952, 50.8211191729323),
        (3, 0.0586905682224627, 51.7772597698559),
        (5, 0.0565146739030499, 51.7685160459219),
    ];
    for (file, at, expected) in
        [("poly-conditioning/wave.csv", 3.0762, &wave[..]), ("poly-conditioning/years.csv", 2010.1, &years)]
    {
        let fit = |degree: usize| {
            let (encoder, samples) = polynomial(file, degree);
            let fit = LeastSquares::ordinary().fit(&samples).unwrap();
            (fit.mse(), Predictor::of(&fit).predict(&encoder.encode(&frame(vec![at])).unwrap())[0])
        };
        for &(degree, mse, prediction) in expected {
            assert_close(fit(degree).0, mse, 1e-11);
            assert_close(fit(degree).1, prediction, 1e-11);
        }
        assert!(
            (1..30).all(|degree| fit(degree + 1).0 <= fit(degree).0),
            "the training error never rises with the degree"
        );
    }
}
