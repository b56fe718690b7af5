//! Exercise 2: the runs of gradient descent.

use anyhow::Result;
use assignment::Job;
use fitlab_core::optimizers::{
    Armijo, BoldDriver, Fixed, Objective, Outcome, StepRule, Stopping, minimize, round_step,
};
use fitlab_core::regression::{LeastSquares, Loss, Spectrum, SummaryLoss};
use fitlab_core::{Summary, Vector};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::prepare::{Prepared, Set};
use crate::prose;
use crate::sheet::{Settings, Variant};

pub struct Run {
    pub label: String,
    /// The step length, if it is fixed.
    pub alpha: Option<f64>,
    pub outcome: Outcome,
    pub train_loss: f64,
    pub test_rmse: f64,
    /// For i = 1, 2, …: the step length, |f(βᵢ₋₁) − f(βᵢ)|, and in a report the test RMSE.
    pub steps: Vec<f64>,
    pub changes: Vec<f64>,
    pub test_curve: Vec<f64>,
}

/// The minimum-norm least-squares fit, bias included: where descent from zero ends.
pub struct Optimum {
    pub train_loss: f64,
    pub test_rmse: f64,
}

/// All that the wanted exercises need of one data set.
pub struct Study<'a> {
    pub data: Prepared<'a>,
    pub spectrum: Option<Spectrum>,
    pub fixed: Vec<Run>,
    /// Armijo's rule, then the bold driver.
    pub adaptive: Vec<Run>,
    pub optimum: Option<Optimum>,
}

pub fn solve(settings: &Settings, sets: &[Set], job: &mut Job<Variant>) -> Result<()> {
    let wanted: Vec<&Set> = sets.iter().filter(|set| job.wants_part(&set.name)).collect();
    let studies: Vec<Study> = wanted.into_par_iter().map(|set| study(set, settings, job)).collect::<Result<_>>()?;
    let by_set = |answer: fn(&Study) -> Value| {
        Value::Object(studies.iter().map(|study| (study.data.set.name.clone(), answer(study))).collect())
    };

    let counts = by_set(|Study { data, .. }| {
        json!({
            "train_rows": data.train.rows(), "test_rows": data.test.rows(), "features": data.encoder.features(),
            "dropped_rows": data.set.table.dropped_rows, "unseen_test_cells": data.unseen_cells,
        })
    });
    job.answer("1", counts, |s| prose::preprocessing(s, &studies, settings));
    let fixed = by_set(|study| study.fixed.iter().map(|run| answer(run, study)).collect());
    job.answer("2.a", fixed, |s| prose::fixed_steps(s, &studies, settings));
    let adaptive = by_set(|study| {
        ["armijo", "bold_driver"].into_iter().zip(study.adaptive.iter().map(|run| answer(run, study))).collect()
    });
    job.answer("2.b", adaptive, |s| prose::step_rules(s, &studies, settings));
    let compared = by_set(|study| {
        let runs =
            study.runs().map(|run| json!({"run": run.label, "test_rmse": run.test_rmse, "stop": run.outcome.stop}));
        json!({"least_squares_test_rmse": study.optimum.as_ref().map(|optimum| optimum.test_rmse), "runs": runs.collect::<Value>()})
    });
    job.answer("2.c", compared, |s| prose::comparison(s, &studies));
    Ok(())
}

fn answer(run: &Run, study: &Study) -> Value {
    let mut answer = json!({"iterations": run.outcome.steps, "stop": run.outcome.stop, "train_loss": run.train_loss, "test_rmse": run.test_rmse});
    if let Some(alpha) = run.alpha {
        answer["alpha"] = json!(alpha);
        answer["stability_limit"] = json!(study.spectrum.map(|spectrum| spectrum.stability_limit()));
    } else {
        answer["first_steps"] = run.steps.iter().take(5).copied().collect();
    }
    answer
}

impl Study<'_> {
    pub fn runs(&self) -> impl Iterator<Item = &Run> + Clone {
        self.fixed.iter().chain(&self.adaptive)
    }
}

fn study<'a>(set: &'a Set, settings: &Settings, job: &Job<Variant>) -> Result<Study<'a>> {
    let data = Prepared::new(set, settings, job)?;
    let (wants_fixed, wants_adaptive) = (job.wants(&["2.a", "2.c"]), job.wants(&["2.b", "2.c"]));
    let needs_spectrum =
        (wants_fixed && settings.alphas.is_empty()) || (job.is_report() && (wants_fixed || wants_adaptive));
    let spectrum = needs_spectrum.then(|| Loss::SSE.spectrum(&data.summary)).transpose()?;
    let (mut fixed, mut adaptive) = (Vec::new(), Vec::new());
    if wants_fixed || wants_adaptive {
        let learner = Learner::new(&data, settings, job)?;
        let round_steps =
            spectrum.map(|spectrum| [2, 1, 0].map(|decades| round_step(spectrum.stability_limit(), decades)).to_vec());
        for alpha in round_steps
            .filter(|_| settings.alphas.is_empty())
            .unwrap_or(settings.alphas.clone())
            .into_iter()
            .filter(|_| wants_fixed)
        {
            let run = learner.learn_linreg_gd(format!("α = {}", report::number(alpha)), &mut Fixed::new(alpha)?);
            fixed.push(Run { alpha: Some(alpha), ..run });
        }
        if wants_adaptive {
            adaptive.push(learner.learn_linreg_gd("Armijo".into(), &mut Armijo::new(settings.delta)?));
            adaptive.push(learner.learn_linreg_gd("bold driver".into(), &mut BoldDriver::default()));
        }
    }
    let optimum = job.wants(&["2.c"]).then(|| optimum(&data)).transpose()?;
    Ok(Study { data, spectrum, fixed, adaptive, optimum })
}

fn optimum(data: &Prepared) -> Result<Optimum> {
    let fit = LeastSquares::ordinary().with_intercept(false).fit(&data.train.with_ones_column())?;
    Ok(Optimum { train_loss: fit.sse, test_rmse: data.test.with_ones_column().rmse(&fit.weights()) })
}

struct Learner<'a> {
    data: &'a Prepared<'a>,
    loss: Loss,
    f: Box<dyn Objective>,
    until: Stopping,
    /// The test MSE from a summary, so that its curve needs no pass over the test rows.
    test_mse: Option<SummaryLoss>,
    reports_mse: bool,
}

impl<'a> Learner<'a> {
    fn new(data: &'a Prepared, settings: &Settings, job: &Job<Variant>) -> Result<Self> {
        let loss = match () {
            () if job.has(Variant::MeanLoss) => Loss::MSE,
            () if job.has(Variant::HalfLoss) => Loss::HALF_SSE,
            () => Loss::SSE,
        };
        Ok(Self {
            data,
            loss,
            f: loss.with_bias(!job.has(Variant::NoBias)).over(&data.train, &data.summary),
            until: Stopping::loss_change(settings.epsilon, settings.imax)?,
            test_mse: job
                .is_report()
                .then(|| Summary::of(&data.test))
                .transpose()?
                .map(|test| SummaryLoss::new(&test, Loss::MSE)),
            reports_mse: job.has(Variant::MseForRmse),
        })
    }

    /// The sheet's learn-linregGD: minimizes f(β) = Σ(y − Xβ)² from β = 0, recording every iteration.
    fn learn_linreg_gd(&self, label: String, rule: &mut dyn StepRule) -> Run {
        let Prepared { train, test, .. } = self.data;
        let (mut steps, mut changes, mut test_curve) = (Vec::new(), Vec::new(), Vec::new());
        let outcome = minimize(&*self.f, Vector::zeros(train.x().features() + 1), rule, &self.until, &mut |step| {
            steps.push(step.alpha);
            if let Some(test_mse) = &self.test_mse {
                changes.push(step.decrease().abs());
                test_curve.push(test_mse.value(&step.to.x).sqrt());
            }
        });
        let beta = &outcome.end.x;
        let train_loss = train.mse(beta) * train.rows() as f64 * self.loss.scale(train.rows());
        let test_rmse = if self.reports_mse { test.mse(beta) } else { test.rmse(beta) };
        Run { label, alpha: None, outcome, train_loss, test_rmse, steps, changes, test_curve }
    }
}
