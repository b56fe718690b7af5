use std::io::{Cursor, Write};
use std::process::Command;

use serde_json::{Value, json};
use testkit::assignments::*;
use testkit::{Run, Sandbox, assert_agrees, naive};

const BINARY: &str = env!("CARGO_BIN_EXE_deepeigen-normalization");

fn sandbox() -> Option<Sandbox> {
    Sandbox::with_data(BINARY, &["deepeigen"])
}

#[test]
fn behaves_like_every_assignment() {
    behaves_like_an_assignment(BINARY, "1.3");
    Sandbox::new(BINARY).refuses("--username ../up", &["--username"]);
}

#[test]
fn gives_the_reference_answers() {
    let Some(sandbox) = sandbox() else { return };
    gives_reference_answers(&sandbox, include_str!("reference/answers.json"));
}

#[test]
fn the_findings_follow_the_run() {
    let Some(sandbox) = sandbox() else { return };
    assert_says(
        &report(&sandbox, "1.2"),
        &["has not reached", "no stable rate reaches", "overflows at epoch"],
        &["no solution"],
    );
    assert_says(&report(&sandbox, "1.3"), &["has reached the optimum"], &["has not reached"]);
    assert_says(&report(&sandbox, "1.3 --epochs 10"), &["has not reached"], &["has reached the optimum"]);
    assert_says(&report(&sandbox, "1.2 --raw-rate 1e-3"), &["diverged at epoch 1", "6.76×10⁻⁸"], &["has not reached"]);
    sandbox
        .write("narrow.txt", (0..40).map(|i| format!("{},{}\n", f64::from(i) / 20.0 - 1.0, i % 7)).collect::<String>());
    assert_says(&report(&sandbox, "1.2 --data narrow.txt"), &["can reach the optimum"], &["no stable rate"]);
}

#[test]
fn the_zips_scripts_print_our_weights() {
    let python =
        Command::new("python3").arg("--version").output().map(drop).map_err(|error| format!("python3: {error}"));
    let Some(sandbox) = sandbox().filter(|_| testkit::available(python)) else { return };
    let answers = sandbox.json("--username ada --out o")["answers"].clone();
    zip::ZipArchive::new(std::fs::File::open(sandbox.path("o/Assgn_1_ada.zip")).unwrap())
        .unwrap()
        .extract(sandbox.path("unpacked"))
        .unwrap();
    assert_eq!(sandbox.files("unpacked/Assgn_1_ada").len(), 4);
    sandbox.write("data_regress.txt", sandbox.dataset("deepeigen/data_regress.txt"));
    for (part, id, rate, arguments) in [(1, "1.2", "0.00000005", &[][..]), (2, "1.3", "0.002", &["./data_regress.txt"])]
    {
        assert_eq!(sandbox.read(&format!("unpacked/Assgn_1_ada/learningRate_{part}_ada.txt")), rate);
        let script = format!("unpacked/Assgn_1_ada/code_{part}_ada.py");
        let run: Run =
            Command::new("python3").arg(script).args(arguments).current_dir(sandbox.path("")).output().unwrap().into();
        assert_agrees(&run.json(), &answers[id]["weights"], 1e-9);
    }
    assert_eq!(verdicts_on(&sandbox, "o/Assgn_1_ada.zip"), "2 plausible");
}

/// The answers of a student with this habit, after 50 epochs at rates of their own.
fn student(sandbox: &Sandbox, habit: &str) -> Value {
    let table = naive::numbers(&sandbox.dataset("deepeigen/data_regress.txt"), 0);
    let powers = |xs: Vec<f64>| xs.into_iter().map(|x| vec![x, x * x, x * x * x]).collect::<naive::Rows>();
    let (raw, new, y) = (
        powers(table.iter().map(|row| row[0]).collect()),
        powers(vec![1.0, 2.0, 4.0]),
        table.iter().map(|row| row[1]).collect::<Vec<_>>(),
    );
    let normalized = |x: &naive::Rows, seen: &naive::Rows| {
        naive::with_ones(&naive::standardize(x, seen, 3, f64::from(habit == "sample_std")))
    };
    let scale = match habit {
        "mean_loss" => 1.0 / 201.0,
        "unhalved_loss" => 2.0,
        _ => 1.0,
    };
    let fit = |x: &naive::Rows, rate: f64| naive::descend(x, &y, rate, 50, &|_, _| false).0;
    let w = fit(&normalized(&raw, &raw), 0.001);
    let seen = if habit == "raw_new_points" {
        naive::with_ones(&new)
    } else {
        normalized(&new, if habit == "own_mean" { &new } else { &raw })
    };
    json!({
        "settings": {"epochs": 50, "raw_rate": 1e-8 / scale, "predict": [1, 2, 4]},
        "answers": {"1.2": {"weights": fit(&naive::with_ones(&raw), 1e-8)}, "1.3": {"learning_rate": 0.001 / scale, "weights": w, "predictions": naive::predict(&seen, &w)}},
    })
}

#[test]
fn each_habit_is_named() {
    let Some(sandbox) = sandbox() else { return };
    for (habit, expected) in [
        ("", "1.2 correct, 1.3 correct"),
        ("mean_loss", "1.2 correct mean_loss, 1.3 correct mean_loss"),
        ("unhalved_loss", "1.2 correct unhalved_loss, 1.3 correct unhalved_loss"),
        ("sample_std", "1.2 correct, 1.3 correct sample_std"),
        ("own_mean", "1.2 correct, 1.3 wrong own_mean"),
        ("raw_new_points", "1.2 correct, 1.3 wrong raw_new_points"),
    ] {
        assert_eq!(verdicts(&sandbox, &student(&sandbox, habit), ""), expected);
        let mut copied = student(&sandbox, habit);
        copied["answers"]["1.2"] = rounded(&copied["answers"]["1.2"], 4);
        assert_eq!(verdicts(&sandbox, &copied, ""), expected);
    }
}

#[test]
fn a_zip_is_judged_by_its_names_layout_and_rates() {
    let Some(sandbox) = sandbox() else { return };
    let judge = |name: &str, folder: &str, rates: [&str; 2], more: usize| {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let files = [
            ("code_1_bo.py", "open('ran', 'w')"),
            ("code_2_bo.py", "pass"),
            ("learningRate_1_bo.txt", rates[0]),
            ("learningRate_2_bo.txt", rates[1]),
        ];
        for (file, content) in files
            .map(|(file, content)| (file.to_owned(), content))
            .into_iter()
            .chain((0..more).map(|i| (i.to_string(), "")))
        {
            zip.start_file(format!("{folder}{file}"), zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(content.as_bytes()).unwrap();
        }
        sandbox.write(name, zip.finish().unwrap().into_inner());
        verdicts_on(&sandbox, &format!("{name} --out o"))
    };
    assert_eq!(judge("Assgn_1_bo.zip", "Assgn_1_bo/", ["1e-5", "0.004"], 1), "2 plausible");
    assert_says(
        &sandbox.read("o/feedback/Assgn_1_bo.md"),
        &["lowers the loss with MSE/2.", "with SSE/2, MSE/2, MSE and per-sample updates"],
        &[],
    );
    assert_eq!(judge("Assgn_1_bo.zip", "Assgn_1_bo/", ["0.1", "0.004"], 0), "2 wrong unstable_rate");
    assert_eq!(judge("Assgn_1_bo.zip", "Assgn_1_bo/", ["1e-8\n", "rate = 0.1"], 0), "2 wrong rate_format");
    assert_eq!(judge("Assgn_1_bo.zip", "../", ["1e-8", "0.001"], 0), "2 wrong layout");
    assert_eq!(judge("homework.zip", "Assgn_1_bo/", ["1e-8", "0.001"], 0), "2 wrong zip_name");
    assert_says(&judge("Assgn_1_bo.zip", "Assgn_1_bo/", ["1e-8", "0.001"], 2000), &["error", "2000 files"], &[]);
    assert_says(&judge("Assgn_1_bo.zip", "Assgn_1_bo/", [&"0".repeat(70 << 20), "1"], 0), &["error", "MiB"], &[]);
    assert!(!sandbox.path("ran").exists() && !sandbox.path("Assgn_1_bo").exists());
}

#[test]
fn the_textbook_gives_the_same_answers() {
    let Some(sandbox) = sandbox() else { return };
    the_textbook_agrees(&sandbox, "1", &[]);
}

#[test]
fn doing_nothing_earns_nothing() {
    let Some(sandbox) = sandbox() else { return };
    for (rate, cause) in [("1e-30", "untrained"), ("1", "diverged")] {
        let ours = sandbox.json(&format!("1.2 1.3 --raw-rate {rate} --normalized-rate {rate}"));
        assert_eq!(verdicts(&sandbox, &ours, ""), format!("1.2 wrong {cause}, 1.3 wrong {cause}"));
    }
}

#[test]
fn a_made_up_class_gets_its_verdicts() {
    let Some(sandbox) = sandbox() else { return };
    grades_the_made_up_class(&sandbox, "deepeigen-normalization");
}
