//! Checks a student's zip in memory: its names, its layout, and its rates by replaying them. The scripts are never run.

use std::path::Path;

use anyhow::Result;
use assignment::cli::parse;
use assignment::{Inspection, archive};
use fitlab_core::Vector;
use fitlab_core::optimizers::{Order, Outcome, Sgd, Stop, Stopping, minimize_stochastic};
use fitlab_core::regression::{Loss, SummaryLoss};
use report::{code, digits, listed};

use crate::hand_in::Names;
use crate::sheet::username;
use crate::solve::{Data, Problem};

pub fn inspect(path: &Path, data: &Data, epochs: usize) -> Result<Inspection> {
    let files = archive::heads(path)?;
    let mut found = Inspection::default();
    let zip_name = path.file_name().unwrap_or_default().to_string_lossy();
    let user_in = |name: &str| username(name.strip_prefix(Names::PREFIX)?).ok();
    let from_folder = || files.keys().find_map(|file| user_in(file.split_once('/')?.0));
    let names = Names::of(
        &zip_name.strip_suffix(".zip").and_then(user_in).or_else(from_folder).unwrap_or_else(|| "username".into()),
    );
    if zip_name != names.zip {
        found.faults.push(("zip_name", format!("Name the zip {}, with no spaces.", code(&names.zip))));
    }

    // A misplaced file is one fault, and its content is still checked.
    let find = |wanted: &str| {
        let kind = wanted
            .rsplit('/')
            .next()
            .and_then(|name| name.match_indices('_').nth(1).map(|(at, _)| name[..at].to_lowercase()))?;
        let is_alike =
            |file: &&String| file.rsplit(['/', '\\']).next().is_some_and(|name| name.to_lowercase().starts_with(&kind));
        files.get_key_value(wanted).map(|entry| entry.0).or_else(|| files.keys().find(is_alike))
    };
    let paths = names.paths();
    for wanted in &paths {
        match find(wanted) {
            None => found.faults.push(("missing_file", format!("Add {}.", code(wanted)))),
            Some(file) if file != wanted => {
                found.faults.push(("layout", format!("Move {} to {}.", code(file), code(wanted))))
            }
            Some(file) if files[file].trim().is_empty() => {
                found.faults.push(("missing_file", format!("{} is empty.", code(file))))
            }
            Some(_) => {}
        }
    }
    for file in files.keys().filter(|file| !paths.iter().any(|wanted| find(wanted) == Some(file))) {
        if file.starts_with(&format!("{}/", names.folder)) && !file.contains("..") {
            found.remarks.push(format!("{} was not asked for.", code(file)));
        } else {
            found.faults.push((
                "layout",
                format!("Remove {}: the zip should hold only the folder {}.", code(file), code(&names.folder)),
            ));
        }
    }
    for (wanted, problem) in paths[2..].iter().zip([Problem::raw(data)?, Problem::normalized(data, false)?]) {
        if let Some(file) = find(wanted) {
            check_rate(&code(file), &files[file], &problem, epochs, &mut found)?;
        }
    }
    Ok(found)
}

fn check_rate(file: &str, text: &str, problem: &Problem, epochs: usize, found: &mut Inspection) -> Result<()> {
    let bare = text.trim_start_matches('\u{feff}').trim();
    let rate = parse::positive(bare).ok();
    if rate.is_none() || bare != text {
        found.faults.push((
            "rate_format",
            format!("{file} must hold one positive number and nothing else: no text, space or newline."),
        ));
    }
    let Some(rate) = rate else { return Ok(()) };
    match listed(working_scales(problem, rate, epochs)?) {
        scales if scales.is_empty() => {
            let limit = digits(problem.spectrum.stability_limit(), 3);
            let advice = format!("On SSE/2, descent is stable below {limit}; choose a rate a little under that.");
            found.faults.push(("unstable_rate", format!("The rate {} in {file} is not stable, or does not lower the loss, under any scale of the loss. {advice}", digits(rate, 4))));
        }
        scales => found
            .remarks
            .push(format!("The rate {} in {file} is stable and lowers the loss with {scales}.", digits(rate, 4))),
    }
    Ok(())
}

/// The ways of descending under which `rate` works. The sheet fixes none of them.
fn working_scales(problem: &Problem, rate: f64, epochs: usize) -> Result<Vec<&'static str>> {
    let (until, start) = (Stopping::after(epochs), problem.rows.mse(&Vector::zeros(4)));
    let works = |run: &Outcome| run.stop != Stop::Diverged && problem.rows.mse(&run.end.x) < start;
    let mut scales = Vec::new();
    for (name, loss) in [("SSE/2", Loss::HALF_SSE), ("SSE", Loss::SSE), ("MSE/2", Loss::HALF_MSE), ("MSE", Loss::MSE)] {
        if rate < loss.spectrum(&problem.summary)?.stability_limit() && works(&problem.descend(loss, rate, &until)?.run)
        {
            scales.push(name);
        }
    }
    let (f, mut sgd) =
        (SummaryLoss::new(&problem.summary, Loss::HALF_SSE), Sgd::new(&problem.rows, rate, Order::Given)?);
    scales.extend(
        works(&minimize_stochastic(&f, Vector::zeros(4), &mut sgd, &until, &mut |_| {}))
            .then_some("per-sample updates"),
    );
    Ok(scales)
}
