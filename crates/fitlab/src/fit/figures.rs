//! The plots of `--report`, by the names under which `account.md.j2` places them.

use anyhow::Result;
use fitlab_core::Vector;
use fitlab_core::preprocessing::{Column, Frame};
use fitlab_core::regression::normal_quantile;
use model::Residual;
use report::{Colour, Plot, Scale, Series, extent};

use super::Account;

const MOST_COEFFICIENTS: usize = 40;
const MOST_PATHS: usize = 60;
const NAMED_PATHS: usize = 6;

fn dots(points: impl IntoIterator<Item = (f64, f64)>) -> Series {
    Series::line("training rows", Colour::Blue, points).dots()
}

fn diagonal(label: &str, values: impl IntoIterator<Item = f64>) -> Series {
    let (low, high) = extent(values);
    Series::line(label, Colour::Black, [(low, low), (high, high)]).dashed()
}

impl Account<'_> {
    pub(super) fn figures(&self) -> Result<Vec<(String, Vec<Plot>)>> {
        let target = self.model.target.as_str();
        let predicted = format!("predicted {target}");
        let rows = |point: fn(&Residual) -> (f64, f64)| dots(self.found.plotted.iter().map(point));
        let perfect = diagonal("a perfect prediction", self.found.plotted.iter().map(|row| row.fitted));
        let fit = Plot::new(&predicted, target).with([rows(|row| (row.fitted, row.fitted + row.residual)), perfect]);
        let residuals = Plot::new(&predicted, "residual, y − ŷ")
            .with([rows(|row| (row.fitted, row.residual)), Series::level("", Colour::Black, 0.0)]);
        let convergence =
            self.found.descent.as_ref().map(|descent| {
                Plot::new(descent.unit, "distance from the optimum")
                    .scales(Scale::Auto, Scale::Log)
                    .with([Series::line("", Colour::Blue, descent.curve.clone())])
            });
        let validation = self.found.validation.as_ref().filter(|validation| validation.lambdas.len() > 1);
        let chosen = (self.spec.lambda == model::Lambda::AutoOneStandardError).then(|| self.chosen()).flatten();
        let lambda = validation.map(|validation| cli::validation_plot(validation, "held-out MSE").with(chosen));
        let [qq, scale_location, leverage] =
            self.checks_of_residuals(&predicted).map_or([None, None, None], |it| it.map(Some));
        let single = [
            ("residuals", Some(residuals)),
            ("qq", qq),
            ("scale-location", scale_location),
            ("leverage", leverage),
            ("coefficients", self.coefficient_plot()?),
            ("convergence", convergence),
            ("lambda", lambda),
            ("path", self.path()),
        ];
        let single = single.into_iter().filter_map(|(name, plot)| Some((name.into(), vec![plot?])));
        Ok(single.chain([("fit".into(), [fit].into_iter().chain(self.curve()).collect())]).collect())
    }

    /// The fitted curve over the rows, if there is just one column to predict from and it is numeric.
    fn curve(&self) -> Option<Plot> {
        let [(name, Some([low, high]))] = self.model.inputs().collect::<Vec<_>>()[..] else { return None };
        let grid = Vector::linspace(low, high, 300).to_vec();
        let predicted = self.model.predict(&Frame::new(grid.len(), vec![Column::numbers(name, grid.clone())])).ok()?;
        let rows = dots(self.found.plotted.iter().filter_map(|row| Some((row.x?, row.fitted + row.residual))));
        let fit = Series::line("the fit", Colour::Red, grid.into_iter().zip(predicted));
        Some(Plot::new(name, self.model.target.as_str()).with([rows, fit]))
    }

    /// The Q-Q, scale-location and leverage plots. The last also shows the most influential rows of the whole file.
    fn checks_of_residuals(&self, predicted: &str) -> Option<[Plot; 3]> {
        const RESIDUAL: &str = "studentized residual";
        let judged = |row: &Residual| row.influence.filter(|it| it.studentized.is_finite()).map(|it| (row.fitted, it));
        let rows: Vec<_> = self.found.plotted.iter().filter_map(judged).collect();
        let mut sorted: Vec<f64> = rows.iter().map(|(_, row)| row.studentized).collect();
        sorted.sort_by(f64::total_cmp);
        let quantiles = (0..sorted.len()).map(|i| normal_quantile((i as f64 + 0.5) / sorted.len() as f64));
        let points = dots(quantiles.clone().zip(sorted.iter().copied()));
        let qq = Plot::new("quantile of the normal distribution", RESIDUAL)
            .with([points, diagonal("normal errors", quantiles)]);
        let sizes = dots(rows.iter().map(|(fitted, row)| (*fitted, row.studentized.abs().sqrt())));
        let mark = |(i, row): (usize, &Residual)| {
            let point = row.influence.map(|it| (it.leverage, it.studentized));
            Series::line(format!("line {}", row.line), Colour::nth(i + 1), point).triangles()
        };
        let leverage = Plot::new("leverage", RESIDUAL)
            .with([
                dots(rows.iter().map(|(_, row)| (row.leverage, row.studentized))),
                Series::level("", Colour::Black, 0.0),
            ])
            .with(self.found.diagnostics.as_ref()?.influential.iter().take(3).enumerate().map(mark));
        (!rows.is_empty()).then(|| [qq, Plot::new(predicted, format!("√|{RESIDUAL}|")).with([sizes]), leverage])
    }

    fn coefficient_plot(&self) -> Result<Option<Plot>> {
        let slopes = self.tested()?.into_iter().skip(usize::from(self.found.has_intercept));
        let mut shown: Vec<_> = slopes.filter_map(|(it, test)| Some((it.term.clone(), it.std_error?, test?))).collect();
        shown.sort_by(|a, b| b.2.t.abs().total_cmp(&a.2.t.abs()));
        shown.truncate(MOST_COEFFICIENTS);
        let rows = || shown.iter().zip((0..).map(|i: i32| f64::from(-i)));
        let intervals = rows()
            .map(|((_, error, test), y)| Series::line("", Colour::Blue, test.interval.map(|end| (end / error, y))));
        let estimates = Series::line("", Colour::Blue, rows().map(|((.., test), y)| (test.t, y))).dots();
        let plot = Plot {
            rows: shown.iter().map(|(term, ..)| term.clone()).collect(),
            ..Plot::new("estimate, in standard errors", "")
        };
        Ok((!shown.is_empty()).then(|| plot.with(intervals).with([estimates, Series::mark("", Colour::Black, 0.0)])))
    }

    fn chosen(&self) -> Option<Series> {
        (self.found.lambda > 0.0).then(|| Series::mark("chosen", Colour::Black, self.found.lambda))
    }

    fn path(&self) -> Option<Plot> {
        let path = self.found.path.as_ref()?;
        let names = self.model.columns.names();
        let size = |j: usize| path.iter().map(|(_, weights)| weights[j].abs()).sum::<f64>();
        let mut largest: Vec<usize> = (0..names.len()).collect();
        largest.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        let line = |(rank, &j): (usize, &usize)| {
            let (label, colour) =
                if rank < NAMED_PATHS { (&*names[j], Colour::nth(rank)) } else { ("others", Colour::Grey) };
            Series::line(label, colour, path.iter().map(|(lambda, weights)| (*lambda, weights[j])))
        };
        let lines = largest.iter().enumerate().take(MOST_PATHS).rev().map(line);
        Some(Plot::new("λ", "standardized weight").scales(Scale::Log, Scale::Linear).with(lines).with(self.chosen()))
    }
}
