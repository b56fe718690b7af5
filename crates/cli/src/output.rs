//! Writes a report into its folder, and draws the plot that `fitlab` and the sheets share.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use data::output::Folder;
use fitlab_core::regression::CrossValidation;
use report::{Colour, Document, File, Plot, Scale, Series};

#[derive(Args, Clone, Debug, Default)]
pub struct FontFlags {
    /// A font for characters that the built-in ones lack; may be repeated [default: the system's fonts]
    #[arg(long, value_name = "FILE")]
    font: Vec<PathBuf>,
}

impl FontFlags {
    pub fn paths(&self) -> &[PathBuf] {
        self.font.iter().for_each(|path| data::protect(path));
        &self.font
    }
}

/// Writes `document` and `more` files, and removes our figures of an earlier report that this one lacks.
pub fn write_report(
    folder: Folder,
    document: &Document,
    with_pdf: bool,
    more: Vec<File>,
    fonts: &FontFlags,
) -> Result<()> {
    Ok(folder.write(&[report::files(document, with_pdf, fonts.paths())?, more].concat(), &["figures/"])?)
}

/// `values` against `lambdas`, in the order of λ. A log axis has no place for λ = 0.
pub fn over_lambdas(lambdas: &[f64], label: &str, colour: Colour, values: impl IntoIterator<Item = f64>) -> Series {
    let mut points: Vec<(f64, f64)> = lambdas.iter().copied().zip(values).filter(|point| point.0 > 0.0).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    Series::line(label, colour, points)
}

/// Each fold's error and their mean against λ, with the lowest mean marked.
pub fn validation_plot(validation: &CrossValidation, y_label: &str) -> Plot {
    const FOLDS_SHOWN: usize = 50;
    let lambdas = &validation.lambdas;
    let folds = validation.fold_mse.outer_iter().take(FOLDS_SHOWN);
    let mean = validation.mean_mse();
    let best = match lambdas[validation.best()] {
        0.0 => Series::level("lowest mean, at λ = 0", Colour::Red, mean[validation.best()]),
        lambda => Series::mark("lowest mean", Colour::Red, lambda),
    };
    Plot::new("λ", y_label)
        .scales(Scale::Log, Scale::Auto)
        .with(folds.map(|fold| over_lambdas(lambdas, "each fold", Colour::Grey, fold.to_vec())))
        .with([over_lambdas(lambdas, "mean", Colour::Blue, mean), best])
}
