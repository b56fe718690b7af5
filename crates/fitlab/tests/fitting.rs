//! Accuracy, streaming, formats and model files, through the binary.

use std::assert_matches;
use std::path::Path;

use serde_json::{Value, json};
use testkit::assignments::assert_says;
use testkit::{Random, Run, Sandbox, assert_agrees, assert_close, fuzz_rounds, naive};

const BINARY: &str = env!("CARGO_BIN_EXE_fitlab");

/// With `timber.csv` and what statsmodels and scikit-learn make of it, the same rows as Parquet, and a stored model.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new(BINARY);
    sandbox.copy_from(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference"));
    sandbox
}

fn estimates(fit: &Value) -> Value {
    fit["coefficients"].as_array().unwrap().iter().map(|coefficient| coefficient["estimate"].clone()).collect()
}

#[test]
fn nists_certified_values_are_met_to_13_digits() {
    let Some(sandbox) = Sandbox::with_data(BINARY, &["nist"]) else { return };
    for name in [
        "Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", "Wampler1", "Wampler2", "Wampler3", "Wampler4",
        "Wampler5",
    ] {
        let text = sandbox.dataset(&format!("nist/{name}.dat"));
        let certified: Vec<Vec<String>> =
            naive::cells(&text, 30).into_iter().filter(|cells| cells.len() == 3 && cells[0].starts_with('B')).collect();
        let degree: u32 = if name == "Longley" { 1 } else { certified.last().unwrap()[0][1..].parse().unwrap() };
        let flags = format!(
            "--skip 60 --target column_1 --degree {degree} {}",
            if name.starts_with("NoInt") { "--no-intercept" } else { "" }
        );
        sandbox.write("problem.dat", text);
        let fit = sandbox.json(&format!("fit problem.dat {flags}"));
        let powers: String = (2..=degree).map(|power| format!("+I(column_2^{power})")).collect();
        let formula = format!("column_1~.{powers}{}", if name.starts_with("NoInt") { "-1" } else { "" });
        let by_formula = sandbox.json(&format!("fit problem.dat --skip 60 --formula {formula}"));
        assert_agrees(&estimates(&by_formula), &estimates(&fit), 1e-14);
        assert_eq!(fit["coefficients"].as_array().unwrap().len(), certified.len());
        for (found, cells) in fit["coefficients"].as_array().unwrap().iter().zip(certified) {
            let ([estimate, error], found_error) =
                ([1, 2].map(|j| cells[j].parse::<f64>().unwrap()), found["std_error"].as_f64().unwrap());
            assert_close(found["estimate"].as_f64().unwrap(), estimate, 1e-13);
            assert!(
                (found_error - error).abs() <= 1e-12 * error + 1e-14 * f64::from(error == 0.0),
                "{name} {}: {found_error}",
                cells[0]
            );
        }
    }
}

#[test]
fn fits_tests_and_intervals_agree_with_statsmodels_and_scikit_learn() {
    let sandbox = sandbox();
    for (flags, expected) in serde_json::from_str::<Value>(&sandbox.read("timber.json")).unwrap().as_object().unwrap() {
        let mut fit = sandbox.json(&format!("fit timber.csv --model m.json {flags}"));
        if expected.get("predictions").is_some() {
            fit["predictions"] = json!(naive::numbers(
                &sandbox.succeeds("predict m.json new.csv --interval --confidence 0.9").stdout,
                1
            ));
        }
        assert_agrees(&fit, expected, 1e-8);
    }
}

#[test]
fn every_solver_finds_the_same_fit() {
    let sandbox = sandbox();
    for model in ["", "--lambda 3", "--no-intercept", "--degree 2", "--test-fraction 0.3 --lambda auto"] {
        let exact = sandbox.json(&format!("fit timber.csv {model}"));
        for step in ["", "--step armijo", "--step bold-driver"] {
            assert_agrees(
                &estimates(&sandbox.json(&format!("fit timber.csv {model} --solver gd {step}"))),
                &estimates(&exact),
                1e-6,
            );
        }
        assert_agrees(
            &sandbox.json(&format!("fit timber.csv {model} --solver sgd"))["train_mse"],
            &exact["train_mse"],
            1e-2,
        );
    }
    sandbox.refuses("fit timber.csv --solver sgd --step 5", &["diverged"]);
    sandbox.refuses("fit timber.csv --solver sgd --max-iter 1", &["not converged"]);
    sandbox.refuses("fit timber.csv --step 0.1", &["--solver"]);
}

#[test]
fn sgd_reaches_the_optimum_of_noisy_and_ill_conditioned_rows_by_default() {
    let (sandbox, mut random) = (Sandbox::new(BINARY), Random(5));
    let mut row = |_| {
        let x = random.signed();
        let [a, b] = [x + 0.03 * random.signed(), x + 0.03 * random.signed()];
        format!("{x},{a},{b},{}\n", 9.0 * (a - b) + random.signed())
    };
    sandbox.write("noisy.csv", (0..300).map(&mut row).collect::<String>());
    for model in ["", "--lambda 2 --no-shuffle", "--no-intercept"] {
        let fit = |solver: &str| estimates(&sandbox.json(&format!("fit noisy.csv {model} {solver}")));
        assert_agrees(&fit("--solver sgd --tolerance 1e-9"), &fit(""), 1e-5);
    }
}

#[test]
fn parquet_and_standard_input_give_the_same_fit_as_the_file() {
    let sandbox = sandbox();
    let expected = sandbox.json("fit timber.csv");
    for file in ["timber.csv", "timber.parquet"] {
        let run: Run = sandbox
            .command("fit - --json")
            .stdin(std::fs::File::open(sandbox.path(file)).unwrap())
            .output()
            .unwrap()
            .into();
        assert_agrees(&run.json()["coefficients"], &expected["coefficients"], 1e-12);
    }
    assert_eq!(sandbox.json("fit timber.parquet")["left_out_columns"], json!(["id", "felled", "rings"]));
    let whole = std::fs::read(sandbox.path("timber.parquet")).unwrap();
    sandbox.write("cut.parquet", &whole[..whole.len() / 2]);
    sandbox.refuses("fit cut.parquet", &["cut.parquet", "Parquet"]);
    let mut random = Random(3);
    for _ in 0..fuzz_rounds(200) {
        let mut damaged = whole.clone();
        damaged[random.below(whole.len())] = random.below(256) as u8;
        sandbox.write("damaged.parquet", damaged);
        assert_matches!(sandbox.run("fit damaged.parquet").code, Some(0 | 2));
    }
}

#[test]
fn a_file_of_many_batches_gives_the_exact_weights() {
    // Rows come in pairs with opposite errors, and new levels keep appearing, the reference level last.
    let (sandbox, mut random, mut text) = (Sandbox::new(BINARY), Random(1), String::from("x,note,level,z,y\n"));
    for i in 0..150_000 {
        let (x, z, error, level) =
            (1_000_000 + random.below(1000), random.below(50), random.below(9), 4 - random.below(1 + i / 30_000));
        for y in [7 + 2 * x + 10 * level + 3 * z + error, 7 + 2 * x + 10 * level + 3 * z - error] {
            text += &format!("{x},unused padding to fill several batches,L{level},{z},{y}\n");
        }
    }
    sandbox.write("long.csv", text + "NA,-,L1,1,1\n");
    let fit = |flags: &str, threads: &str| {
        Run::from(
            sandbox
                .command(&format!("fit long.csv --exclude note --json {flags}"))
                .env("RAYON_NUM_THREADS", threads)
                .output()
                .unwrap(),
        )
    };
    for flags in ["", "--folds 3"] {
        assert_agrees(&estimates(&fit(flags, "2").json()), &json!([7.0, 2.0, 10.0, 20.0, 30.0, 40.0, 3.0]), 1e-13);
    }
    let (one, five) = (fit("--test-fraction 0.5", "1"), fit("--test-fraction 0.5", "5"));
    assert_eq!(one.stdout, five.stdout);
    assert_agrees(
        &one.json(),
        &json!({"rows": 300_000, "dropped_rows": 1, "train_rows": 150_000, "test_mse": 204.0 / 9.0}),
        0.02,
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let sandbox = sandbox();
    sandbox.write("levels.csv", (0..20_000).map(|i| format!("w{}x,{i}\n", i % 5000)).collect::<String>());
    sandbox.refuses("fit levels.csv", &["more than 4000 different values"]);
    sandbox.write("wide.svm", "1 200:1\n2 1:1\n");
    sandbox.refuses("fit wide.svm --degree 30", &["6000 terms", "5000"]);
    sandbox.refuses("fit timber.csv --degree 31", &["--degree"]);
    sandbox.write("huge.csv", "x,y\n1e200,1\n2e200,2\n3e200,4\n");
    sandbox.refuses("fit huge.csv", &["`x`", "rescale"]);
    sandbox.write("tiny.csv", "x,y\n1,-1e-200\n2,0\n3,1e-200\n");
    sandbox.refuses("fit tiny.csv", &["`y`", "rescale"]);
}

#[test]
fn predictions_match_columns_by_name_and_a_failure_loses_nothing() {
    let sandbox = sandbox();
    sandbox.succeeds("fit timber.csv --model m.json");
    sandbox.succeeds("predict m.json new.csv --out p.csv");
    sandbox.write("reordered.csv", "extra;Width;wood;length\nx;3,5;oak;12\ny;1;ash;30\n");
    assert_eq!(sandbox.succeeds("predict m.json reordered.csv").stdout, sandbox.read("p.csv"));
    let before = sandbox.files("");
    sandbox.refuses("fit timber.csv --model timber.csv", &["overwritten"]);
    sandbox.refuses("predict m.json timber.json --out p.csv", &[]);
    sandbox.refuses("predict timber.csv new.csv", &["not a model file"]);
    assert!(sandbox.files("") == before);
    sandbox.write("lacking.csv", "length,wood\n1,oak\n");
    sandbox.refuses("predict m.json lacking.csv", &["no column \"width\""]);
    sandbox.write("typo.csv", "length,wood,width\n1,oak,2\n2,oak,3\n3,oak,wide\n");
    assert_says(
        &sandbox.run("predict m.json typo.csv").stderr,
        &["line 4", "--missing width=wide"],
        &["--categorical"],
    );
}

#[test]
fn a_stored_version_1_model_predicts_as_statsmodels_does() {
    let sandbox = sandbox();
    let expected = &serde_json::from_str::<Value>(&sandbox.read("timber.json")).unwrap()["--degree 2"]["predictions"];
    assert_agrees(
        &json!(naive::numbers(
            &sandbox.succeeds("predict model-v1.json new.csv --interval --confidence 0.9").stdout,
            1
        )),
        expected,
        1e-9,
    );
    let (model, mut random) = (sandbox.read("model-v1.json"), Random(2));
    sandbox.write("future.json", model.replace("\"version\": 1", "\"version\": 99"));
    sandbox.refuses("predict future.json new.csv", &["version 99", "upgrade"]);
    for _ in 0..fuzz_rounds(60) {
        sandbox.write("damaged.json", random.mutate(model.as_bytes()));
        assert_matches!(sandbox.run("predict damaged.json new.csv --interval").code, Some(0 | 2));
    }
}

#[test]
fn a_report_has_the_plots_of_its_run_and_no_stale_ones() {
    let sandbox = sandbox();
    let figures = || sandbox.files("r/figures").into_keys().filter(|name| name.ends_with(".svg")).collect::<Vec<_>>();
    sandbox.succeeds("fit timber.csv --lambda auto --solver gd --report r");
    let own = ["convergence.svg", "lambda.svg", "path.svg"].map(String::from);
    assert!(own.iter().all(|name| figures().contains(name)));
    sandbox.write("r/figures/mine.svg", "");
    sandbox.succeeds("fit timber.csv --report r");
    assert_eq!(
        figures(),
        ["coefficients", "fit", "leverage", "mine", "qq", "residuals", "scale-location"]
            .map(|name| format!("{name}.svg"))
    );
    assert_says(&sandbox.succeeds("completions zsh").stdout, &["--lambda", "predict"], &[]);
}

#[test]
fn cross_validation_with_more_columns_than_rows_matches_elimination() {
    let (sandbox, mut random) = (Sandbox::new(BINARY), Random(4));
    let table: naive::Rows = (0..30).map(|_| (0..61).map(|j| f64::from(j + 1) * random.signed()).collect()).collect();
    sandbox.write(
        "wide.csv",
        table.iter().map(|row| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n").collect::<String>(),
    );
    let validation = &sandbox.json("fit wide.csv --lambda auto --folds 3 --no-shuffle")["cross_validation"];
    let (x, y): (naive::Rows, Vec<f64>) = table.iter().map(|row| (row[..60].to_vec(), row[60])).unzip();
    let design = |rows: &[Vec<f64>]| naive::with_ones(&naive::standardize(&rows.to_vec(), &x[10..].to_vec(), 60, 0.0));
    let error = |lambda: &Value| {
        let w = naive::ridge(&design(&x[10..]), &y[10..], |j| if j == 0 { 0.0 } else { lambda.as_f64().unwrap() });
        naive::mse(&design(&x[..10]), &y[..10], &w)
    };
    let penalized = |list: &Value| list.as_array().unwrap()[1..].to_vec();
    let expected = penalized(&validation["lambdas"]).iter().map(error).collect();
    assert_agrees(&penalized(&validation["fold_mse"][0]).into(), &expected, 1e-7);
}

#[test]
fn the_chosen_lambda_is_never_worse_than_no_penalty() {
    let sandbox = Sandbox::new(BINARY);
    let row = |year: i32| format!("{year},{}\n", (year - 2005).pow(2) + year % 3);
    sandbox.write("years.csv", "year,y\n".to_owned() + &(1990..=2020).map(row).collect::<String>());
    let lowest = |flags: &str| {
        let errors = sandbox.json(&format!("fit years.csv {flags}"))["cross_validation"]["mean_mse"].clone();
        errors.as_array().unwrap().iter().map(|error| error.as_f64().unwrap()).fold(f64::MAX, f64::min)
    };
    assert_close(lowest("--degree 2 --lambda auto"), 0.74, 0.01);
    for degree in [2, 4, 9] {
        assert!(
            lowest(&format!("--degree {degree} --lambda auto")) <= lowest(&format!("--degree {degree} --folds 10"))
        );
    }
}

#[test]
fn a_fold_with_fewer_rows_than_terms_scores_the_fit_on_those_rows() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("four.csv", "1,2,4,3\n2,1,7,5\n4,5,1,2\n3,9,2,8\n");
    let errors = &sandbox.json("fit four.csv --folds 2 --no-shuffle")["cross_validation"];
    assert_agrees(&errors["fold_mse"], &json!([[20.55555556], [24.70247934]]), 1e-8);
}
