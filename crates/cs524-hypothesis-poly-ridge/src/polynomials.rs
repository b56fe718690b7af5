//! Problem 2: least-squares polynomials through noisy samples of a wave.

use std::f64::consts::TAU;

use anyhow::Result;
use assignment::{Exercise, Page, Plan, page, read_columns};
use fitlab_core::Vector;
use fitlab_core::preprocessing::MAX_DEGREE;
use fitlab_core::regression::PolynomialFit;
use grading::{Answer, Open};
use ndarray_rand::RandomExt;
use ndarray_rand::rand::{SeedableRng, rngs::StdRng};
use ndarray_rand::rand_distr::{StandardNormal, StandardUniform};
use recipe::{Lab, Measure};
use report::{Colour, Plot, Scale, Series};

use crate::Settings;

const FRESH_POINTS: usize = 1000;

/// f(x) = cos(2πx) + x / 2π.
fn wave(x: f64) -> f64 {
    (TAU * x).cos() + x / TAU
}

/// x and y.
type Sample = [Vector; 2];

struct Problem {
    settings: Settings,
    /// From `--samples`, with notes on how the file was read.
    own: Option<([Vec<f64>; 2], Vec<String>)>,
}

pub fn exercises(settings: &Settings, open: Open) -> Result<Vec<Exercise>> {
    let own = settings.samples.as_deref().map(|path| read_columns(open(path)?, ["x", "y"])).transpose()?;
    let mut plan = Plan::new(Problem { settings: settings.clone(), own });
    plan.add("2.1").worth(10.0).answer(noise).explain(samples_figure);
    plan.add("2.2")
        .worth(10.0)
        .answer(|p, lab| p.fits(lab, &p.sample(lab), &p.settings.degrees))
        .explain(degrees_figure);
    plan.add("2.3").worth(10.0).answer(more_samples).explain(more_figures);
    plan.finish()
}

impl Problem {
    /// A stream for each sample, so that none depends on which others are drawn.
    fn stream(&self, lab: &Lab, number: usize) -> StdRng {
        StdRng::seed_from_u64((number as u64) << 32 | u64::from(lab.draw_seed(self.settings.seed)))
    }

    fn noisy(&self, x: Vector, rng: &mut StdRng) -> Sample {
        let y = x.mapv(wave) + self.settings.noise_std * Vector::random_using(x.len(), StandardNormal, rng);
        [x, y]
    }

    fn evenly_spaced(&self, lab: &Lab, count: usize) -> Sample {
        self.noisy(Vector::linspace(0.0, TAU, count), &mut self.stream(lab, count))
    }

    fn sample(&self, lab: &Lab) -> Sample {
        self.own
            .as_ref()
            .map_or_else(|| self.evenly_spaced(lab, self.settings.sample_count), |own| own.0.clone().map(Vector::from))
    }

    fn fits(&self, lab: &Lab, [x, y]: &Sample, degrees: &[usize]) -> Result<Fits> {
        let fits = degrees.iter().map(|&degree| PolynomialFit::new(x, y, degree)).collect::<Result<Vec<_>, _>>()?;
        let rmse =
            |[x, y]: [&Vector; 2]| fits.iter().map(|fit| lab.measure(Measure::Rmse, &fit.errors(x, y))).collect();
        let fresh_rmse = lab.shown(|| {
            let rng = &mut self.stream(lab, 1);
            anyhow::Ok(rmse(self.noisy(TAU * Vector::random_using(FRESH_POINTS, StandardUniform, rng), rng).each_ref()))
        })?;
        let weights = fits.iter().map(PolynomialFit::weights).collect();
        Ok(Fits { samples: x.len(), degrees: degrees.to_vec(), train_rmse: rmse([x, y]), fresh_rmse, weights })
    }
}

#[derive(Answer)]
struct Noise {
    samples: usize,
    noise_std: f64,
}

fn noise(problem: &Problem, lab: &Lab) -> Result<Noise> {
    Ok(Noise { samples: problem.sample(lab)[0].len(), noise_std: problem.settings.noise_std })
}

#[derive(Answer)]
struct Fits {
    samples: usize,
    degrees: Vec<usize>,
    /// on the samples, for each degree in order
    #[answer(either)]
    train_rmse: Vec<f64>,
    fresh_rmse: Option<Vec<f64>>,
    #[answer(either)]
    weights: Vec<Vec<f64>>,
}

#[derive(Answer)]
struct MoreSamples {
    experiments: Vec<Fits>,
}

fn more_samples(problem: &Problem, lab: &Lab) -> Result<MoreSamples> {
    let Settings { more_samples, degrees, .. } = &problem.settings;
    let fits = more_samples.iter().map(|&count| problem.fits(lab, &problem.evenly_spaced(lab, count), degrees));
    Ok(MoreSamples { experiments: fits.collect::<Result<_>>()? })
}

fn plot([x, y]: &Sample, degree: Option<usize>) -> Result<Plot> {
    let (low, high) = report::extent(x.iter().copied());
    let grid = Vector::linspace(low, high, 300);
    let truth = Series::line("f(x)", Colour::Grey, grid.iter().map(|&x| (x, wave(x))));
    let plot =
        Plot::new("x", "y").with([truth, Series::input("samples", Colour::Blue, x.iter().copied().zip(y.clone()))]);
    let Some(degree) = degree else { return Ok(plot) };
    let curve = PolynomialFit::new(x, y, degree)?.at(&grid);
    let is_wild = curve.iter().any(|value| value.abs() > 3.0 * y.fold(1.0, |max, y| y.abs().max(max)));
    Ok(plot.titled(format!("M = {degree}")).with([Series::line(
        "polynomial",
        Colour::Red,
        grid.into_iter().zip(curve),
    )
    .may_leave_frame(is_wild)]))
}

fn panels(problem: &Problem, sample: &Sample) -> Result<Vec<Plot>> {
    problem.settings.degrees.iter().take(12).map(|&degree| plot(sample, Some(degree))).collect()
}

fn samples_figure(problem: &Problem, lab: &Lab) -> Result<Page> {
    Ok(Page::default().figure("samples", [plot(&problem.sample(lab), None)?]))
}

fn degrees_figure(problem: &Problem, lab: &Lab) -> Result<Page> {
    let page = page! { fresh => FRESH_POINTS }.noting(problem.own.as_ref().map_or(&[], |own| &own.1));
    Ok(page.figure("polynomials", panels(problem, &problem.sample(lab))?))
}

/// The listed degrees on each larger sample, and every degree up to min(30, n − 1) on all.
fn more_figures(problem: &Problem, lab: &Lab) -> Result<Page> {
    let Settings { more_samples, noise_std, .. } = &problem.settings;
    let mut page = Page::default();
    let mut sweeps = Vec::new();
    let mut errors = Vec::new();
    for sample in
        [problem.sample(lab)].into_iter().chain(more_samples.iter().map(|&count| problem.evenly_spaced(lab, count)))
    {
        let count = sample[0].len();
        let sweep = problem.fits(lab, &sample, &Vec::from_iter(1..=MAX_DEGREE.min(count - 1)))?;
        // An interpolating polynomial has no error, and zero has no place on a log axis.
        let curve = |label: &str, colour, rmse: &[f64]| {
            Series::line(label, colour, (1..).map(f64::from).zip(rmse.to_vec()).filter(|point| point.1 > 0.0)).dotted()
        };
        let fresh = curve("on fresh points", Colour::Orange, sweep.fresh_rmse.as_deref().unwrap_or_default());
        let plot = Plot::new("degree M", "RMSE").titled(format!("{count} samples")).scales(Scale::Linear, Scale::Log);
        let noise = (*noise_std > 0.0).then(|| Series::level("noise σ", Colour::Black, *noise_std));
        errors.push(plot.with([curve("on the samples", Colour::Blue, &sweep.train_rmse), fresh]).with(noise));
        if !sweeps.is_empty() {
            page = page.figure(format!("polynomials-{count}"), panels(problem, &sample)?);
        }
        sweeps.push(sweep.into_node());
    }
    Ok(page.with("sweeps", &sweeps).figure("error-by-degree", errors))
}
