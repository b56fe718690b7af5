//! Small made-up files on which common tools give silently wrong answers.

use serde_json::{Value, json};
use testkit::assignments::assert_says;
use testkit::{Sandbox, assert_agrees, assert_close, case};

fn sandbox(name: &str) -> Sandbox {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_fitlab"));
    sandbox.copy_from(&case(name));
    sandbox
}

fn column(fit: &Value, key: &str) -> Value {
    fit["coefficients"].as_array().unwrap().iter().map(|coefficient| coefficient[key].clone()).collect()
}

#[track_caller]
fn assert_fit(fit: &Value, estimates: &[f64], mse: f64) {
    assert_agrees(&json!([column(fit, "estimate"), fit["train_mse"]]), &json!([estimates, mse]), 1e-10);
}

fn predictions(sandbox: &Sandbox, flags: &str) -> Value {
    json!(testkit::naive::numbers(&sandbox.succeeds(&format!("predict m.json predict.csv {flags}")).stdout, 1).concat())
}

#[test]
fn armijo_stall() {
    let sandbox = sandbox("armijo-stall");
    for flags in [
        "armijo --tolerance 0",
        "armijo --tolerance 1e-12",
        "bold-driver --tolerance 0",
        "bold-driver --tolerance 1e-12 --no-standardize",
    ] {
        let fit = sandbox.json(&format!("fit train.csv --solver gd --step {flags}"));
        assert!(["converged", "no_descent_step"].contains(&fit["stop"].as_str().unwrap()));
        assert_close(fit["train_mse"].as_f64().unwrap(), 1.73621818181818, 1e-6);
    }
    let fit = sandbox.json("fit zero_target.csv --solver gd --step armijo");
    assert_agrees(
        &json!([column(&fit, "estimate"), fit["iterations"], fit["r_squared"]]),
        &json!([[0.0, 0.0], 0, null]),
        0.0,
    );
}

#[test]
fn collinear_onehot() {
    let sandbox = sandbox("collinear-onehot");
    let run = sandbox.succeeds("fit train.csv --model m.json --json");
    assert_says(&run.stderr, &["rank 4 of 6", "`celsius` and `kelvin`; `site_a`, `site_b` and `site_c`"], &[]);
    let slopes = [0.402612831669653, 0.402612831669653, -0.556516167562495, 3.17015357051446, -2.61363740295197];
    assert_agrees(&json!(column(&run.json(), "estimate").as_array().unwrap()[1..]), &json!(slopes), 1e-10);
    assert_eq!(column(&run.json(), "std_error"), json!([null, null, null, null, null, null]));
    assert_agrees(
        &json!([run.json()["train_mse"], predictions(&sandbox, "")]),
        &json!([0.0389437891533714, [22.951463185735]]),
        1e-10,
    );
}

#[test]
fn constant_and_tiny_columns() {
    let sandbox = sandbox("constant-and-tiny-columns");
    for flags in ["", "--no-standardize", "--solver gd --tolerance 1e-13"] {
        let run = sandbox.succeeds(&format!("fit train.csv --model m.json --json {flags}"));
        assert_says(&run.stderr, &["Constant", "`tariff`"], &["charge"]);
        assert_fit(&run.json(), &[4.14932175798782, 0.501568672516841, 0.0, 2.96031549140045e16], 0.173596371205475);
        assert_agrees(&predictions(&sandbox, ""), &json!([41.0690173494317, 41.0690173494317]), 1e-10);
    }
}

#[test]
fn gd_diverges_unscaled() {
    let sandbox = sandbox("gd-diverges-unscaled");
    let raw = "fit train.csv --model m.json --solver gd --no-standardize";
    // The objective is SSE, so limits and steps are those for the MSE divided by the 20 rows.
    sandbox.refuses(&format!("{raw} --step 0.01"), &["diverged", "1.3041e-8", "standardize"]);
    sandbox.refuses(&format!("{raw} --step 5e-9 --max-iter 1000"), &["not converged", "2.838e7"]);
    assert!(!sandbox.path("m.json").exists());
    assert_fit(
        &sandbox.json("fit train.csv --solver gd --tolerance 1e-13"),
        &[41.5578068175185, 0.119451521475238],
        9.43368121484566,
    );
}

#[test]
fn libsvm_qid_comments() {
    let sandbox = sandbox("libsvm-qid-comments");
    let fit = sandbox.json("fit train.svm --model m.json");
    assert_eq!(fit["rows"], 5);
    assert_fit(&fit, &[5.0, 2.0, -1.0], 0.0);
    sandbox.write("predict.csv", "0 1:4\n");
    assert_agrees(&predictions(&sandbox, ""), &json!([13.0]), 1e-14);
    assert_eq!(sandbox.json("fit unsorted.svm")["rows"], 2);
    sandbox.refuses("fit duplicate.svm", &["line 2", "index 1"]);
}

#[test]
fn more_columns_than_rows() {
    let sandbox = sandbox("more-columns-than-rows");
    let run = sandbox.succeeds("fit train.csv --json");
    assert_says(&run.stderr, &["not unique"], &[]);
    assert_fit(
        &run.json(),
        &[
            29.328579352227,
            -0.612350798345704,
            0.115522632255569,
            0.680255475973417,
            -0.851228766696223,
            0.740977036711356,
            0.952738371112256,
        ],
        0.0,
    );
    assert!(column(&run.json(), "std_error").as_array().unwrap().iter().all(Value::is_null));
    let ridge = [
        29.2684764787557,
        -0.607983058968796,
        0.11777486236272,
        0.666248916303249,
        -0.827132176716572,
        0.736858974427874,
        0.939484954645423,
    ];
    assert_fit(&sandbox.json("fit train.csv --lambda 1 --no-standardize --model m.json"), &ridge, 0.0117847480245122);
    assert_agrees(&predictions(&sandbox, ""), &json!([30.2937289508096]), 1e-10);
}

#[test]
fn na_is_a_category() {
    let sandbox = sandbox("na-is-a-category");
    let run = sandbox.succeeds("fit train.csv --json");
    assert_says(&run.stderr, &["`spend` has 1 missing cell (line 14)", "4 of 12 rows", "--missing market=NA"], &[]);
    assert_eq!(column(&run.json(), "term"), json!(["intercept", "market=NA", "market=SA", "spend"]));
    assert_fit(
        &run.json(),
        &[9.9319094247246, 15.2108690330477, -4.90739290085679, 1.99330477356181],
        0.0292948796409629,
    );
    assert_agrees(
        &sandbox.json("fit train.csv --missing market=NA --model m.json"),
        &json!({"rows": 8, "dropped_rows": 5}),
        0.0,
    );
    sandbox.refuses("predict m.json train.csv", &["line 3", "`market`", "missing"]);
}

#[test]
fn poly_conditioning() {
    let sandbox = sandbox("poly-conditioning");
    for (file, degree, at, mse, prediction) in [
        ("wave", 10, 3.0762, 0.39358672933794, 0.596182607514193),
        ("years", 5, 2010.1, 0.0565146739030499, 51.7685160459219),
    ] {
        sandbox.write("predict.csv", format!("x\n{at}\n"));
        let fit = sandbox.json(&format!("fit {file}.csv --degree {degree} --model m.json"));
        assert_agrees(&json!([fit["train_mse"], predictions(&sandbox, "")]), &json!([mse, [prediction]]), 1e-11);
    }
}

#[test]
fn ridge_intercept_and_lambda() {
    let sandbox = sandbox("ridge-intercept-and-lambda");
    sandbox.write("shifted.csv", sandbox.read("train.csv").replace(",5", ",15"));
    for (file, intercept) in [("train", 501.361714285714), ("shifted", 1501.361714285714)] {
        let fit = sandbox.json(&format!("fit {file}.csv --lambda 5 --no-standardize"));
        assert_agrees(&column(&fit, "estimate"), &json!([intercept, 2.82514285714286]), 1e-12);
        assert_says(fit["objective"].as_str().unwrap(), &["SSE + λ‖w‖²", "intercept unpenalized"], &[]);
    }
}

#[test]
fn stray_token_in_numbers() {
    let sandbox = sandbox("stray-token-in-numbers");
    let run = sandbox.succeeds("fit train.csv --json");
    assert_says(&run.stderr, &["2 missing cells (line 7, line 15)"], &[]);
    assert_fit(&run.json(), &[1.85208428464663, 0.704013895915602], 0.0842228433731612);
    sandbox.refuses("fit typo.csv", &["line 10", "`mass`", "41.2kg"]);
}

#[test]
fn unseen_category() {
    let sandbox = sandbox("unseen-category");
    let fit = sandbox.json("fit train.csv --model m.json --folds 3 --no-shuffle");
    assert_agrees(
        &column(&fit, "estimate"),
        &json!([4.76406332453826, 1.50810026385224, 1.98658311345646, 6.26968337730871, -3.22696569920844]),
        1e-10,
    );
    assert_agrees(
        &fit["cross_validation"]["fold_mse"],
        &json!([[0.119502693761815], [0.116152281103052], [2.6849736932162]]),
        1e-9,
    );
    sandbox.refuses("predict m.json predict.csv", &["line 3", "`finish`", "yew"]);
    assert_agrees(&predictions(&sandbox, "--on-unseen reference"), &json!([26.1147493403694, 19.8450659630607]), 1e-10);
    let blank = sandbox.succeeds("predict m.json predict.csv --on-unseen blank");
    assert!(blank.stdout.ends_with("\n\"\"\n") && blank.stderr.contains("1 row left blank"));
}
