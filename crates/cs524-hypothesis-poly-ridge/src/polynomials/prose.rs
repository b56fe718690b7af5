//! The text, tables and figures of problem 2.

use std::f64::consts::TAU;

use assignment::explain::lowest;
use fitlab_core::Vector;
use report::{Colour, Figure, Plot, Scale, Section, Series, Table, code, digits, listed, number};

use super::{Experiment, FRESH_POINTS, Polynomial, Sample, wave};
use crate::sheet::Settings;

#[derive(Clone, Copy, PartialEq)]
enum Quality {
    Underfits,
    Fits,
    Overfits,
}

impl Quality {
    /// No model can beat the noise on fresh points, so the noise is the yardstick.
    fn of(polynomial: &Polynomial, noise_std: f64) -> Self {
        let noise = noise_std.max(0.01);
        match () {
            () if polynomial.fresh_rmse > 2.0 * polynomial.train_rmse.max(noise) => Self::Overfits,
            () if polynomial.train_rmse > 1.5 * noise => Self::Underfits,
            () => Self::Fits,
        }
    }

    fn name(self) -> &'static str {
        ["underfits", "fits", "overfits"][self as usize]
    }
}

fn plot(sample: &Sample, polynomial: Option<&Polynomial>) -> Plot {
    let (low, high) = report::extent(sample.x.iter().copied());
    let grid = Vector::linspace(low, high, 300);
    let truth = Series::line("f(x)", Colour::Grey, grid.iter().map(|&x| (x, wave(x))));
    let fitted = polynomial.map(|polynomial| {
        let curve = polynomial.at(&grid);
        let is_wild = curve.iter().any(|value| value.abs() > 3.0 * sample.y.fold(1.0, |max, y| y.abs().max(max)));
        Series::line("polynomial", Colour::Red, grid.iter().copied().zip(curve)).may_leave_frame(is_wild)
    });
    let points = Series::input("samples", Colour::Blue, sample.x.iter().copied().zip(sample.y.iter().copied()));
    Plot::new("x", "y")
        .titled(polynomial.map(|p| format!("M = {}", p.degree)).unwrap_or_default())
        .with([truth, points])
        .with(fitted)
}

pub fn samples(section: Section, sample: &Sample, settings: &Settings) -> Section {
    let origin = match &settings.samples {
        Some(path) => format!(
            "The {} samples come from {}, and are taken to follow this formula",
            sample.x.len(),
            code(&path.to_string_lossy())
        ),
        None => format!("The {} values of x are evenly spaced from 0 to 2π", sample.x.len()),
    };
    section
        .formula(r"y = f(x) + ε, \quad f(x) = \cos(2πx) + \frac{x}{2π}, \quad ε ∼ N(0,\,σ^2)")
        .text(format!(
            "{origin}, with σ = {}. The cosine has period 1, so that range holds a little over six periods, with {} samples to each.",
            digits(settings.noise_std, 3),
            digits(sample.x.len() as f64 / TAU, 2)
        ))
        .figure(Figure::new("samples", "The samples and the function behind them.", [plot(sample, None)]))
}

/// The table of errors and the figure of curves.
fn results(section: Section, experiment: &Experiment, name: &str, noise_std: f64) -> Section {
    let n = experiment.sample.x.len();
    let row = |p: &Polynomial| {
        [p.degree.to_string(), number(p.train_rmse), number(p.fresh_rmse), Quality::of(p, noise_std).name().into()]
    };
    let panels = experiment.listed.iter().take(12).map(|polynomial| plot(&experiment.sample, Some(polynomial)));
    section
        .table(
            Table::new(
                format!("The errors with {n} samples."),
                ["Degree M", "RMSE on the samples", "RMSE on fresh points", "Verdict"],
            )
            .rows(experiment.listed.iter().map(row)),
        )
        .figure(Figure::new(name, format!("The least-squares polynomials through {n} samples."), panels))
}

/// "degree 3", "degrees 1 to 18 and 25", or nothing.
fn degrees_that(quality: Quality, polynomials: &[Polynomial], noise_std: f64) -> Option<String> {
    let degrees: Vec<usize> =
        polynomials.iter().filter(|p| Quality::of(p, noise_std) == quality).map(|p| p.degree).collect();
    let spell = |run: &[usize]| {
        if run.len() > 3 {
            vec![format!("{} to {}", run[0], run[run.len() - 1])]
        } else {
            run.iter().map(usize::to_string).collect()
        }
    };
    let plural = if degrees.len() > 1 { "s" } else { "" };
    (!degrees.is_empty())
        .then(|| format!("degree{plural} {}", listed(degrees.chunk_by(|a, b| a + 1 == *b).flat_map(spell))))
}

fn verdicts(polynomials: &[Polynomial], noise_std: f64) -> String {
    let parts = [Quality::Underfits, Quality::Fits, Quality::Overfits]
        .map(|q| Some(format!("{} at {}", q.name(), degrees_that(q, polynomials, noise_std)?)));
    format!("the polynomial {}", parts.into_iter().flatten().collect::<Vec<_>>().join("; it "))
}

pub fn degrees(section: Section, experiment: &Experiment, noise_std: f64) -> Section {
    let fits = &experiment.listed;
    let highest = fits.iter().map(|p| p.degree).max().unwrap_or(0);
    let row = |k: usize| {
        [format!("w{k}")]
            .into_iter()
            .chain(fits.iter().map(move |p| p.weights.get(k).map(|&w| digits(w, 5)).unwrap_or_default()))
    };
    let header = ["Weight".to_owned()].into_iter().chain(fits.iter().map(|p| format!("M = {}", p.degree)));
    let best = &fits[lowest(&fits.iter().map(|p| p.fresh_rmse).collect::<Vec<_>>())];
    let finding = if fits.iter().all(|p| Quality::of(p, noise_std) == Quality::Underfits) {
        "Every listed degree underfits. A polynomial of degree M turns at most M − 1 times, while f turns about twelve times, and following it closely takes more degrees still.".into()
    } else {
        format!("Here {}.", verdicts(fits, noise_std))
    };
    let section = section
        .formula(r"p(x) = \sum_{k=0}^M w_k\,x^k, \quad w^*\,\text{ minimizes }\,\sum_i (p(x_i) − y_i)^2")
        .text(format!(
            "Powers of x are nearly collinear, so we fit and predict in the Chebyshev basis, and convert to the weights of the powers only for the table. \
             The {FRESH_POINTS} fresh points are new draws from the formula of 2.1, uniform in x. We say that a polynomial overfits if its RMSE on those is over twice \
             both σ and its RMSE on the samples, and otherwise that it underfits if the latter is above 1.5σ."
        ));
    results(section, experiment, "polynomials", noise_std)
        .text(format!(
            "{finding} The error on the samples can only fall as M grows, since each class contains the ones before. The error on fresh points need not: \
             it is lowest at M = {}, at {}, against a noise level of {}.",
            best.degree, digits(best.fresh_rmse, 3), digits(noise_std, 3)
        ))
        .table(Table::new("The optimal weights.", header).rows((0..=highest).map(row)))
}

pub fn more_samples(section: Section, experiments: &[Experiment], noise_std: f64) -> Section {
    let size = |experiment: &Experiment| experiment.sample.x.len();
    let section = experiments[1..]
        .iter()
        .fold(section, |section, e| results(section, e, &format!("polynomials-{}", size(e)), noise_std));
    let panel = |experiment: &Experiment| {
        let curve = |label: &str, colour, error: fn(&Polynomial) -> f64| {
            // An interpolating polynomial has no error, and zero has no place on a log axis.
            Series::line(
                label,
                colour,
                experiment.sweep.iter().map(|p| (p.degree as f64, error(p))).filter(|point| point.1 > 0.0),
            )
            .dotted()
        };
        Plot::new("degree M", "RMSE")
            .titled(format!("{} samples", size(experiment)))
            .scales(Scale::Linear, Scale::Log)
            .with([
                curve("on the samples", Colour::Blue, |p| p.train_rmse),
                curve("on fresh points", Colour::Orange, |p| p.fresh_rmse),
            ])
            .with((noise_std > 0.0).then(|| Series::level("noise σ", Colour::Black, noise_std)))
    };
    let always_underfit =
        experiments.iter().flat_map(|e| &e.listed).all(|p| Quality::of(p, noise_std) == Quality::Underfits);
    let opening = if always_underfit {
        "Every listed degree underfits at every number of samples. More data cannot cure that: it lowers the variance of a fit, but not the bias of a class that is too small."
    } else {
        "More data lowers the variance of a fit, but not the bias of a class that is too small."
    };
    let finding = |experiment: &Experiment| {
        let best = experiment.sweep.get(lowest(&experiment.sweep.iter().map(|p| p.fresh_rmse).collect::<Vec<_>>()))?;
        Some(format!(
            "With {} samples {}. The lowest error on fresh points is {}, at degree {}.",
            size(experiment),
            verdicts(&experiment.sweep, noise_std),
            digits(best.fresh_rmse, 3),
            best.degree
        ))
    };
    let overfit = experiments.iter().any(|e| degrees_that(Quality::Overfits, &e.sweep, noise_std).is_some());
    let moral = if overfit {
        " A polynomial overfits when its weights are many for the number of samples: it then bends towards the samples, and swings freely between them."
    } else {
        ""
    };
    section
        .text(format!("{opening} To see where the class becomes large enough, we go on to degree 30, or to one less than the number of samples."))
        .figure(Figure::new("error-by-degree", "The error against the degree. Where a polynomial passes through every sample, its error of zero is not drawn.", experiments.iter().map(panel)))
        .text(experiments.iter().filter_map(finding).collect::<Vec<_>>().join(" ") + moral)
}
