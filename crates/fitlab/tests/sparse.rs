//! A LIBSVM file, whose zeros are never written out, gives what the same rows give as CSV.

use serde_json::{Value, json};
use testkit::{Random, Sandbox, assert_agrees, naive};

const BINARY: &str = env!("CARGO_BIN_EXE_fitlab");

/// `rows.svm` and `rows.csv`. Column 2 is dense with a large offset, and column 4 is dense only in the last rows.
fn sandbox(rows: usize, columns: usize, padding: usize) -> Sandbox {
    let (sandbox, mut random) = (Sandbox::new(BINARY), Random(rows as u64));
    let (mut svm, mut csv) = (String::new(), (1..=columns).map(|j| format!("x{j},")).collect::<String>() + "y\n");
    for i in 0..rows {
        let mut cell = |j: usize| match j {
            2 => 1_000_000 + random.below(100),
            _ if random.below(12) == 0 || j == 1 + i % columns || (j == 4 && 4 * i > 3 * rows) => 1 + random.below(9),
            _ => 0,
        };
        let x: Vec<usize> = (1..=columns).map(&mut cell).collect();
        let y = x.iter().enumerate().map(|(j, x)| j % 3 * x).sum::<usize>() + random.below(10);
        let pairs: String = (1..).zip(&x).filter(|pair| *pair.1 != 0).map(|(j, x)| format!(" {j}:{x}")).collect();
        svm += &format!("{y}{pairs} #{}\n", " ".repeat(padding));
        csv += &format!("{}{y}\n", x.iter().map(|x| format!("{x},")).collect::<String>());
    }
    sandbox.write("rows.svm", svm);
    sandbox.write("rows.csv", csv);
    sandbox
}

#[track_caller]
fn assert_same_fit(sandbox: &Sandbox, flags: &str) {
    let found = |file: &str| -> Value {
        let fit = sandbox.json(&format!("fit {file} {flags}"));
        let terms =
            fit["coefficients"].as_array().unwrap().iter().map(|c| json!([c["term"], c["estimate"], c["std_error"]]));
        json!([terms.collect::<Value>(), fit["rows"], fit["rank"], fit["lambda"], fit["train_mse"], fit["test_mse"]])
    };
    assert_agrees(&found("rows.svm"), &found("rows.csv"), 1e-8);
}

#[test]
fn every_flag_gives_the_fit_of_the_written_out_file() {
    let sandbox = sandbox(1500, 40, 0);
    for flags in [
        "",
        "--no-intercept",
        "--degree 2",
        "--lambda auto --test-fraction 0.2",
        "--categorical x5 --exclude x1",
        "--target x7",
        "--missing x3=7",
        "--missing x3=0 --features x1,x2,x3",
        "--solver gd",
    ] {
        assert_same_fit(&sandbox, flags);
    }
}

#[test]
fn many_batches_and_more_columns_than_rows_do_too() {
    for flags in ["", "--folds 3 --lambda 2"] {
        assert_same_fit(&sandbox(3000, 30, 4000), flags);
        assert_same_fit(&sandbox(90, 200, 100_000), flags);
    }
}

#[test]
fn a_model_of_either_file_predicts_the_other() {
    let sandbox = sandbox(1500, 40, 0);
    let predicted = |fitted: &str, file: &str| {
        sandbox.succeeds(&format!("fit {fitted} --model m.json"));
        json!(naive::numbers(&sandbox.succeeds(&format!("predict m.json {file} --interval")).stdout, 1))
    };
    assert_agrees(&predicted("rows.csv", "rows.svm"), &predicted("rows.svm", "rows.csv"), 1e-12);
    sandbox.write("gap.svm", "0 1:1\n".repeat(20) + "0 3:NA\n");
    sandbox.refuses("predict m.json gap.svm", &["line 21", "`x3`", "missing"]);
}
