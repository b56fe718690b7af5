//! Formulas, the lasso and imputation, beyond the R values of `checks.rs`. The numbers here are scikit-learn's.

use std::assert_matches;

use serde_json::{Value, json};
use testkit::assignments::assert_says;
use testkit::{Random, Sandbox, assert_agrees, case, fuzz_rounds, naive};

const NUMBERS: &str = "--formula sales~price+staff+rent+days+floor";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_fitlab"));
    sandbox.copy_from(&case("models/panel"));
    sandbox
}

fn each(fit: &Value, key: &str) -> Value {
    fit["coefficients"].as_array().unwrap().iter().map(|coefficient| coefficient[key].clone()).collect()
}

#[test]
fn the_folds_of_a_lasso_and_an_elastic_net_learn_their_own_scales() {
    let sandbox = sandbox();
    for (flags, expected) in [
        ("--l1-ratio 1 --lambda 600", json!([[1193.27610707], [3968.27209563], [1892.46187187]])),
        ("--l1-ratio 0.5 --lambda 40", json!([[1063.97561508], [4058.46608175], [2012.13110148]])),
    ] {
        let fit = sandbox.json(&format!("fit data.csv {NUMBERS} --folds 3 {flags}"));
        assert_agrees(&fit["cross_validation"]["fold_mse"], &expected, 1e-8);
    }
}

#[test]
fn a_chosen_lambda_gives_the_fit_of_that_lambda() {
    let sandbox = sandbox();
    let fit = |lambda: &str| sandbox.json(&format!("fit data.csv {NUMBERS} --l1-ratio 1 --lambda {lambda}"));
    let [best, simplest] = ["auto", "auto-1se"].map(fit);
    assert!(simplest["lambda"].as_f64() > best["lambda"].as_f64());
    assert!(each(&simplest, "estimate").as_array().unwrap().contains(&json!(0.0)));
    assert_agrees(&each(&simplest, "estimate"), &each(&fit(&simplest["lambda"].to_string()), "estimate"), 1e-8);
}

#[test]
fn gaps_are_filled_from_each_folds_own_rows_and_the_model_keeps_the_means() {
    let sandbox = sandbox();
    let mut rows = naive::cells(&sandbox.read("data.csv"), 0);
    rows[1..].iter_mut().step_by(7).for_each(|row| row[4].clear());
    sandbox.write("gaps.csv", rows.iter().map(|row| row.join(",") + "\n").collect::<String>());
    let fit = sandbox.json(&format!("fit gaps.csv {NUMBERS} --impute --folds 3 --model m.json"));
    let folds = json!([[1264.77287817], [4128.30165606], [2774.66375803]]);
    assert_agrees(&fit, &json!({"dropped_rows": 0, "cross_validation": {"fold_mse": folds}}), 1e-9);
    let predicted = naive::numbers(&sandbox.succeeds("predict m.json gaps.csv").stdout, 1);
    assert_agrees(&json!(predicted[..2]), &json!([[189.18430856441745], [112.57423655450424]]), 1e-10);
}

#[test]
fn a_whole_weight_counts_as_that_many_rows() {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_fitlab"));
    let mut random = Random(3);
    let mut weighted = String::from("x,wood,count,y\n");
    let mut repeated = weighted.clone();
    for _ in 0..60 {
        let count = 1 + random.below(4);
        let row = format!("{},{},{count},{}\n", random.signed(), random.pick(&["ash", "elm", "oak"]), random.signed());
        weighted += &row;
        repeated += &row.repeat(count);
    }
    sandbox.write("weighted.csv", weighted);
    sandbox.write("repeated.csv", repeated);
    for flags in ["--formula y~x*wood", "--formula y~x+I(x^2)", "--formula y~x+wood --lambda 2 --no-standardize"] {
        let estimates = |data: &str| each(&sandbox.json(&format!("fit {data} {flags}")), "estimate");
        assert_agrees(&estimates("weighted.csv --weights count"), &estimates("repeated.csv"), 1e-9);
    }
}

#[test]
fn folds_of_a_file_of_many_batches_do_not_depend_on_its_incomplete_rows() {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_fitlab"));
    let mut random = Random(4);
    let rows: Vec<String> = (0..200_000).map(|_| format!("{},{}\n", random.signed(), random.signed())).collect();
    sandbox.write("whole.csv", format!("x,y\n{}", rows.concat()));
    sandbox.write("gap.csv", format!("x,y\n{}0.5,\n{}", rows[..150_000].concat(), rows[150_000..].concat()));
    let errors = |data: &str| sandbox.json(&format!("fit {data} --folds 4"))["cross_validation"].take();
    assert_agrees(&errors("gap.csv"), &errors("whole.csv"), 1e-12);
}

#[test]
fn a_date_is_a_trend_in_days_with_months_and_weekdays() {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_fitlab"));
    // 1 March 2021 was a Monday. y rises by 2 a day, and is 5 higher on Sundays.
    let y = |day: u32| 2 * day + 5 * u32::from(day.is_multiple_of(7));
    let file = |date: fn(u32) -> String| (1..=28).map(|day| format!("{},{}\n", date(day), y(day))).collect::<String>();
    let spellings: [fn(u32) -> String; 3] =
        [|day| format!("2021-03-{day:02}"), |day| format!("{day}.3.2021"), |day| format!("3/{day}/2021")];
    for date in spellings {
        sandbox.write("days.csv", format!("day,y\n{}", file(date)));
        let estimates = each(&sandbox.json("fit days.csv --formula y~day+weekday(day)"), "estimate");
        assert_agrees(&json!(estimates.as_array().unwrap()[1..]), &json!([2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 5.0]), 1e-10);
    }
}

#[test]
fn a_bad_formula_or_value_names_its_place() {
    let sandbox = sandbox();
    sandbox.refuses("fit data.csv --formula sales~prize", &["prize", "price"]);
    sandbox.refuses("fit data.csv --formula sales~price+*staff", &["sales~price+*staff", "^"]);
    sandbox.refuses(&format!("fit data.csv --formula sales~{}price{}", "(".repeat(99), ")".repeat(99)), &["32"]);
    sandbox.write("zero.csv", "x,y\n1,2\n0,3\n2,5\n");
    sandbox.refuses("fit zero.csv --formula y~log(x)", &["zero.csv", "line 3", "log(x)"]);
    let mut random = Random(5);
    for _ in 0..fuzz_rounds(40) {
        let formula = random.mutate(b"log(sales) ~ (price + `staff`)^2 + I(rent / 2):factor(floor) - 1");
        let run = sandbox.run_words(&["fit", "data.csv", "--formula", &String::from_utf8_lossy(&formula)]);
        assert_matches!(run.code, Some(0 | 2));
    }
}

#[test]
fn what_the_data_does_not_determine_is_not_shown_as_an_estimate() {
    let sandbox = sandbox();
    let fit = "fit data.csv --formula sales~price+staff+I(2*staff)";
    assert_eq!(each(&sandbox.json(fit), "determined"), json!([true, true, false, false]));
    assert_says(&sandbox.succeeds(fit).stdout, &["not determined"], &[]);
    let intercept = |formula: &str| {
        each(&sandbox.json(&format!("fit data.csv --formula sales~price+staff{formula}")), "std_error")[0].take()
    };
    assert_agrees(&intercept("+I(2*staff)"), &intercept(""), 1e-10);
    assert_eq!(intercept("+I(2*staff+1)"), Value::Null);
}

#[test]
fn predictions_say_their_scale_and_count_the_rows_out_of_range() {
    let sandbox = sandbox();
    sandbox.succeeds("fit data.csv --formula log(sales)~price --model m.json");
    sandbox.write("far.csv", "key,price\n=1+1,5\nb,500\n");
    let run = sandbox.succeeds("predict m.json far.csv --keep key");
    assert_says(&run.stderr, &["log(sales)", "1 row", "range"], &[]);
    assert_says(&run.stdout, &["key,prediction\n'=1+1,"], &[]);
}

#[test]
fn a_stored_version_2_model_predicts_as_r_does() {
    let sandbox = sandbox();
    sandbox.write("m.json", include_str!("reference/model-v2.json"));
    let predicted = naive::numbers(&sandbox.succeeds("predict m.json new.csv --interval").stdout, 1);
    assert_agrees(&json!(predicted[0][..2]), &json!([105.67898644229, 21.1215330015912]), 1e-10);
}
