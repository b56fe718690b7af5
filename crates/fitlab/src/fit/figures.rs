//! The plots of `--report`.

use fitlab_core::Vector;
use fitlab_core::preprocessing::{Column, Frame, Seen};
use report::{Colour, Figure, Plot, Scale, Section, Series};

use super::Account;
use model::Plotted;

impl Account<'_> {
    pub(super) fn figures(&self) -> Vec<Section> {
        let target = self.model.target.as_str();
        let plotted = &self.found.plotted;
        let rows =
            |point: fn(&Plotted) -> (f64, f64)| Series::input("training rows", Colour::Blue, plotted.iter().map(point));
        let shown = if plotted.len() < self.found.fit.rows {
            format!("{} evenly spaced training rows", plotted.len())
        } else {
            "the training rows".into()
        };
        let predicted = format!("predicted {target}");
        let (low, high) = report::extent(plotted.iter().map(|row| row.predicted));
        let diagonal = Series::line("a perfect prediction", Colour::Black, [(low, low), (high, high)]).dashed();
        let fit = [Plot::new(&predicted, target).with([rows(|row| (row.predicted, row.y)), diagonal])]
            .into_iter()
            .chain(self.curve());
        let residuals = Plot::new(&predicted, "residual, y − ŷ")
            .with([rows(|row| (row.predicted, row.y - row.predicted)), Series::level("", Colour::Black, 0.0)]);
        let mut sections = vec![
            Section::new("Predictions and residuals")
                .figure(Figure::new("fit", format!("The target against the fit, for {shown}."), fit))
                .figure(Figure::new("residuals", format!("The residuals of {shown}."), [residuals]))
                .text("If the model suits the data, the residuals form an even band around zero. A bend suggests a missing term, and a funnel makes the standard errors unreliable."),
        ];
        if let Some(descent) = &self.found.descent {
            let plot = Plot::new(descent.unit, "distance from the optimum")
                .scales(Scale::Auto, Scale::Log)
                .with([Series::line("", Colour::Blue, descent.curve.clone())]);
            let caption = "The distance of the predictions from the exact optimum's, relative to the target's spread.";
            sections.push(Section::new("Convergence").figure(Figure::new("convergence", caption, [plot])));
        }
        if let Some(validation) = self.found.validation.as_ref().filter(|validation| validation.lambdas.len() > 1) {
            let plot = cli::validation_plot(validation, "held-out MSE");
            sections.push(Section::new("The choice of λ").figure(Figure::new(
                "lambda",
                "The cross-validated error against λ.",
                [plot],
            )));
        }
        sections
    }

    /// The fitted curve over the rows, if there is just one feature and it is numeric.
    fn curve(&self) -> Option<Plot> {
        let [(name, Seen::Range(low, high))] = &self.found.survey.columns[..] else {
            return None;
        };
        let grid = Vector::linspace(*low, *high, 300).to_vec();
        let predicted = self.model.predict(&Frame::new(grid.len(), vec![Column::numbers(name, grid.clone())])).ok()?;
        let rows = Series::input(
            "training rows",
            Colour::Blue,
            self.found.plotted.iter().filter_map(|row| Some((row.x?, row.y))),
        );
        Some(
            Plot::new(name, self.model.target.as_str())
                .with([rows, Series::line("the fit", Colour::Red, grid.into_iter().zip(predicted))]),
        )
    }
}
