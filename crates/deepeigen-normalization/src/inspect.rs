//! Checks a student's zip: its names, its layout, and its rates by replaying them. The scripts are never run.

use anyhow::Result;
use cli::parse;
use grading::{File, Inspection};
use recipe::{Lab, Loss, Method, Recipe, Step};
use report::{code, digits, listed};

use crate::hand_in::{Names, username};

/// `descents` are the sheet's own, on raw and on normalized features.
pub fn inspect(descents: [Recipe; 2], lab: &Lab, files: &[File]) -> Result<Option<Inspection>> {
    let is_asked_for =
        |file: &&File| ["code_", "learningrate_"].iter().any(|start| file.name().to_lowercase().starts_with(start));
    let is_in_zip = |file: &&File| file.path.contains(Names::PREFIX);
    let Some(one) = files.iter().find(is_asked_for).or_else(|| files.iter().find(is_in_zip)) else { return Ok(None) };
    // Gradescope unpacks a zip before we see it, and its name is then unknown.
    let zip = one.path.to_lowercase().rfind(".zip/").map(|at| &one.path[..at + ".zip".len()]);
    let within = zip.map(|zip| format!("{zip}/")).unwrap_or_default();
    let inside: Vec<(&str, &File)> =
        files.iter().filter_map(|file| Some((file.path.strip_prefix(&within)?, file))).collect();

    let zip_name = zip.and_then(|zip| zip.rsplit('/').next());
    let user_in = |name: &str| username(name.strip_prefix(Names::PREFIX)?).ok();
    let from_zip = zip_name.and_then(|name| user_in(name.strip_suffix(".zip")?));
    let from_folder = || inside.iter().find_map(|(path, _)| user_in(path.split_once('/')?.0));
    let from_file = || username(one.name().rsplit_once('.')?.0.splitn(3, '_').nth(2)?).ok();
    let names = Names::of(&from_zip.or_else(from_folder).or_else(from_file).unwrap_or_else(|| "username".into()));
    let mut found = Inspection::default();
    if zip_name.is_some_and(|name| name != names.zip) {
        found.faults.push(("zip_name", format!("Name the zip {}, with no spaces.", code(&names.zip))));
    }
    let chosen = check_layout(&names, &inside, zip.is_some(), &mut found);
    for (file, recipe) in chosen[2..].iter().zip(descents).filter_map(|(file, recipe)| Some(((*file)?, recipe))) {
        check_rate(file, &recipe, lab, &mut found)?;
    }
    found.remarks.push("The scripts are never run, so a person will read them.".into());
    Ok(Some(found))
}

/// The file for each of the sheet's paths. A misplaced one is a fault, and its content is still checked.
fn check_layout<'a>(
    names: &Names,
    inside: &[(&str, &'a File)],
    is_zipped: bool,
    found: &mut Inspection,
) -> Vec<Option<&'a File>> {
    let find = |wanted: &str| {
        let kind = wanted
            .rsplit('/')
            .next()?
            .split_inclusive('_')
            .take(2)
            .collect::<String>()
            .trim_end_matches('_')
            .to_lowercase();
        let alike = || inside.iter().find(|(_, file)| file.name().to_lowercase().starts_with(&kind));
        inside.iter().find(|(path, _)| *path == wanted).or_else(alike)
    };
    let paths = names.paths();
    for wanted in &paths {
        match find(wanted) {
            None => found.faults.push(("missing_file", format!("Add {}.", code(wanted)))),
            Some((path, file)) if path != wanted && (is_zipped || !wanted.ends_with(&format!("/{}", file.name()))) => {
                found.faults.push(("layout", format!("Move {} to {}.", code(path), code(wanted))));
            }
            Some((path, file)) if file.text().trim().is_empty() => {
                found.faults.push(("missing_file", format!("{} is empty.", code(path))))
            }
            Some(_) => {}
        }
    }
    let is_extra =
        |path: &&str| is_zipped && paths.iter().all(|wanted| find(wanted).is_none_or(|chosen| chosen.0 != *path));
    for path in inside.iter().map(|(path, _)| *path).filter(is_extra) {
        if path.starts_with(&format!("{}/", names.folder)) {
            found.remarks.push(format!("{} was not asked for.", code(path)));
        } else {
            found.faults.push((
                "layout",
                format!("Remove {}: the zip should hold only the folder {}.", code(path), code(&names.folder)),
            ));
        }
    }
    paths.iter().map(|wanted| find(wanted).map(|chosen| chosen.1)).collect()
}

fn check_rate(file: &File, sheets: &Recipe, lab: &Lab, found: &mut Inspection) -> Result<()> {
    let name = code(file.name());
    let text = file.text();
    let rate = parse::positive(&text).ok();
    if rate.is_none() || text.trim() != text {
        found.faults.push((
            "rate_format",
            format!("{name} must hold one positive number and nothing else: no text, space or newline."),
        ));
    }
    let Some(rate) = rate else { return Ok(()) };
    // The sheet fixes neither the scale of the loss nor the size of a batch.
    let step = Step::Fixed(rate);
    let scales = [("SSE/2", Loss::HALF_SSE), ("SSE", Loss::SSE), ("MSE/2", Loss::HALF_MSE), ("MSE", Loss::MSE)];
    let per_sample = ("per-sample updates", Loss::HALF_SSE, Method::Sgd { step, shuffle: None });
    let needed = lab.run(sheets)?.gain().unwrap_or(0.0) / 2.0;
    let mut working = Vec::new();
    for (way, loss, method) in
        scales.map(|(way, loss)| (way, loss, Method::Descent(step))).into_iter().chain([per_sample])
    {
        let gain = lab.run(&Recipe { loss, method, ..sheets.clone() })?.gain();
        working.extend(gain.filter(|&gain| gain >= needed).map(|_| way));
    }
    let rate = digits(rate, 4);
    if working.is_empty() {
        found.faults.push((
            "unstable_rate",
            format!("The rate {rate} in {name} diverges, or hardly lowers the loss, under any scale of the loss."),
        ));
    } else {
        found
            .remarks
            .push(format!("The rate {rate} in {name} is stable and lowers the loss with {}.", listed(working)));
    }
    Ok(())
}
