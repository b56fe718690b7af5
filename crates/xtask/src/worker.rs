//! Our side of the library workloads: the public API with its defaults, timed from the arrays to the answer.

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::{Args, ValueEnum};
use fitlab_core::optimizers::{Fixed, Order, Sgd, Stopping, minimize};
use fitlab_core::preprocessing::k_fold;
use fitlab_core::regression::{LeastSquares, Loss, SummaryLoss, cross_validate, log_spaced};
use fitlab_core::{Matrix, Samples, Summary, Vector};
use ndarray::ShapeBuilder;

#[derive(Args)]
pub struct Workload {
    kind: Kind,
    /// X, as raw little-endian f64
    x: PathBuf,
    y: PathBuf,
    #[arg(long)]
    column_major: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Descent,
    Ols,
    RidgeCv,
    Sgd,
}

impl Workload {
    pub fn serve(&self) -> Result<()> {
        let x = read(&self.x)?;
        let y = Vector::from(read(&self.y)?);
        let x = Matrix::from_shape_vec((y.len(), x.len() / y.len()).set_f(self.column_major), x)?;
        for request in std::io::stdin().lines() {
            request?;
            let start = Instant::now();
            let answer = self.kind.run(&Samples::new(x.view(), y.view())?)?;
            let ms = 1000.0 * start.elapsed().as_secs_f64();
            cli::print(&format!("{}\n", serde_json::json!({"ms": ms, "answer": answer.to_vec()})))?;
        }
        Ok(())
    }
}

fn read(path: &Path) -> Result<Vec<f64>> {
    Ok(std::fs::read(path)?.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect())
}

impl Kind {
    fn run(self, samples: &Samples) -> Result<Vector> {
        let zeros = Vector::zeros(samples.x().features() + 1);
        Ok(match self {
            Self::Descent => {
                let f = SummaryLoss::new(&Summary::of(samples)?, Loss::HALF_SSE);
                let mut trace = Vec::new();
                let until = Stopping::max_weight_change(1e-5, 10_000)?;
                let run = minimize(&f, zeros, &mut Fixed::new(1e-5)?, &until, &mut |step| trace.push(step.to.value));
                run.end.x.into_iter().chain(trace).collect()
            }
            Self::Ols => LeastSquares::ordinary().fit(samples)?.weights(),
            Self::RidgeCv => {
                let folds = Summary::of_folds(samples, &k_fold(samples.rows(), 10, Some(42))?)?;
                let lambdas = log_spaced(-2.0, 4.0, 25);
                let errors = cross_validate(&folds, &lambdas, &|train| LeastSquares::ordinary().path(train, &lambdas))?;
                let all = folds[1..].iter().fold(folds[0].clone(), Summary::merged);
                LeastSquares::ridge(lambdas[errors.best()])?.fit_summary(&all, samples)?.weights()
            }
            Self::Sgd => {
                let mut sgd = Sgd::new(samples, 1e-4, Order::Shuffled { seed: 42 })?;
                let weights = (0..5).fold(zeros, |weights, _| sgd.epoch(&weights));
                // A value that is not finite would have reached the weights, so this checks the input too.
                anyhow::ensure!(weights.iter().all(|weight| weight.is_finite()), "the input is not finite");
                weights
            }
        })
    }
}
