//! Files as people save them, and models as R fits them. Each folder's `checks.json` has calls and their results.

use serde_json::{Value, json};
use testkit::assignments::assert_says;
use testkit::{Sandbox, assert_agrees, case};

/// The columns of simple CSV text, by name.
fn columns(text: &str) -> Value {
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let cell = |text: &str| match text.trim_matches('"') {
        "" => Value::Null,
        text => serde_json::from_str(text).unwrap_or(json!(text)),
    };
    let column = |j: usize| rows[1..].iter().map(|row| cell(row[j])).collect::<Value>();
    rows[0].iter().enumerate().map(|(j, name)| (name.to_string(), column(j))).collect()
}

/// With all numbers as floats, so that each is held to the tolerance.
fn floats(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(floats).collect(),
        Value::Object(entries) => entries.iter().map(|(key, item)| (key.clone(), floats(item))).collect(),
        _ => value.as_f64().map_or(value.clone(), Value::from),
    }
}

fn words(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect()
}

/// Returns how many checks there were. Beside a result, `refuses` allows an error with those words too.
fn hold_all_in(folder: &str) -> usize {
    let mut held = 0;
    for entry in case(folder).read_dir().unwrap() {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_fitlab"));
        sandbox.copy_from(&entry.unwrap().path());
        for check in serde_json::from_str::<Vec<Value>>(&sandbox.read("checks.json")).unwrap() {
            println!("{}", check["about"]);
            let run = sandbox.run_words(&words(&check["args"]));
            let tolerance = check["rtol"].as_f64().unwrap_or(1e-8);
            if run.code != Some(0) {
                assert!(check["refuses"].is_array(), "{}", run.stderr);
                assert_says(&run.stderr, &words(&check["refuses"]), &[]);
            } else if let Some(expected) = check.get("json") {
                assert_agrees(&run.json(), &floats(expected), tolerance);
            } else if let Some(expected) = check.get("csv") {
                let text = check["file"].as_str().map_or(run.stdout, |file| sandbox.read(file));
                assert_agrees(&columns(&text), &floats(expected), tolerance);
            } else {
                assert!(check["refuses"].is_null(), "it was not refused");
            }
            held += 1;
        }
    }
    held
}

#[test]
fn every_kind_of_file_gives_the_fit_of_its_table() {
    assert_eq!(hold_all_in("files"), 30);
}

#[test]
fn formulas_weights_errors_and_diagnostics_are_rs() {
    assert_eq!(hold_all_in("models"), 21);
}
