//! The figures, and what the text needs to know.

use anyhow::Result;
use assignment::{Page, facts, page, plots};
use recipe::{Lab, Quantity, Run};
use report::{Colour, Plot, Series, extent};

use crate::{FirstEpoch, Settings};

const LOSS: &str = "loss, SSE / 2n";
const SIDES: [(&str, Colour, Quantity); 2] =
    [("loss_train", Colour::Blue, Quantity::TrainError), ("loss_val", Colour::Orange, Quantity::TestError)];
/// After so many epochs, the curves from different starts lie on one another.
const EPOCHS_OF_STARTS: usize = 10;

pub fn ranges(_: &Settings, lab: &Lab) -> Result<Page> {
    let rows = &lab.tables()[0].rows;
    let numbers = rows.features.columns().iter().filter_map(|column| column.as_numbers()).flatten();
    Ok(page! { features => extent(numbers.copied()), targets => extent(rows.y.iter().copied()) })
}

pub fn first_sample(settings: &Settings, lab: &Lab) -> Result<Page> {
    let epoch = FirstEpoch::of(settings, lab)?;
    let row = epoch.order[0];
    let x = epoch.x.row(row);
    Ok(page! {
        run => facts(&epoch.run), row, x => x.to_vec(), y => epoch.y[row], squared_length => x.dot(&x),
        before => epoch.start.to_vec(), predicted => epoch.start.dot(&x), gradient => epoch.gradient().to_vec(),
    })
}

pub fn first_epoch(settings: &Settings, lab: &Lab) -> Result<Page> {
    let losses = FirstEpoch::of(settings, lab)?.losses(usize::MAX);
    let rises = losses.windows(2).filter(|pair| pair[1][0] > pair[0][0]).count();
    let curve = |side: usize| {
        Series::steps(SIDES[side].0, SIDES[side].1, 0, &Vec::from_iter(losses.iter().map(|both| both[side])))
    };
    Ok(page! { start => losses[0], rises }
        .figure("first-epoch", [plots::against("update", LOSS).with([0, 1].map(curve))]))
}

pub fn epochs(settings: &Settings, lab: &Lab) -> Result<Page> {
    let run = lab.run(&settings.recipe())?;
    let exact = lab.run(&settings.recipe().exact())?;
    let panel = |from: usize| {
        plots::against("epoch", LOSS)
            .with(SIDES.map(|(label, colour, side)| plots::curve(label, colour, &run, side, from)))
            .with([Series::level("least-squares optimum of loss_train", Colour::Black, exact.train_error())])
    };
    let page = page! { run => facts(&run), exact => facts(&exact) };
    Ok(page.figure("epochs", [0, run.outcome().steps.div_ceil(10)].map(panel)))
}

pub fn tuning(settings: &Settings, lab: &Lab) -> Result<Page> {
    let trials = settings.trials(lab)?;
    let run = lab.run(&settings.recipe())?;
    let exact = facts(&lab.run(&settings.recipe().exact())?);
    let [rates, starts, methods] =
        trials.each_ref().map(|runs| Vec::from_iter(runs.iter().map(|(label, run)| (label, facts(run)))));
    let early = Settings { epochs: settings.epochs.min(EPOCHS_OF_STARTS), ..settings.clone() }.trials(lab)?;
    Ok(page! { rates, starts, methods, exact, run => facts(&run), limit => run.first_epoch()?.1 }
        .figure("learning-rates", both_sides(&trials[0], 0))
        .figure("initializations", both_sides(&early[1], 1))
        .figure("batch-size", both_sides(&trials[2], 0)))
}

fn both_sides(runs: &[(String, Run)], from: usize) -> [Plot; 2] {
    SIDES.map(|(name, _, side)| {
        let curve = |(i, (label, run)): (usize, &(String, Run))| plots::rival(label, Colour::nth(i), run, side, from);
        plots::against("epoch", name).with(runs.iter().enumerate().filter_map(curve))
    })
}
