//! `fitlab sheet`: from an instructor's CSV file to a graded class of variants.

use std::path::Path;

use serde_json::{Value, json};
use testkit::assignments::{assert_says, rounded, the_textbook_agrees};
use testkit::{Random, Sandbox, assert_agrees, naive};

const BINARY: &str = env!("CARGO_BIN_EXE_fitlab");
const LAB: &str = r#"title = "Lab"
[recipe]
data = "rows.csv"
split = { kind = "unshuffled", test_fraction = 0.25 }
scaling = "standard"
loss = "half_mse"
method = { kind = "gd", step = 0.1 }
stop = { max_iterations = 15 }
free = ["encoding"]

[[exercise]]
id = "1"
text = "Train the model."
asks = ["train_rmse", "test_rmse"]
points = 2

[[exercise]]
id = "2"
text = "Solve the ridge problem."
with = { loss = "sse", lambda = 10, method = { kind = "exact" } }
asks = ["weights"]
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new(BINARY);
    let mut random = Random(1);
    let row = |_| {
        let [a, b, noise] = [(); 3].map(|()| (100.0 * random.signed()).round());
        format!("{a},{b},{},{}\n", random.pick(&["ash", "elm", "oak"]), 90.0 + 2.0 * a - b + noise)
    };
    sandbox.write("rows.csv", format!("a,b,wood,y\n{}", (0..100).map(row).collect::<String>()));
    sandbox.write("lab.toml", LAB);
    sandbox.copy_from(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples"));
    sandbox
}

/// A student's answers to [`LAB`] on the CSV text `data`.
fn student(data: &str, step: f64, dropped_levels: usize) -> Value {
    let table = naive::cells(data, 1);
    let (train, test) = table.split_at(table.len() * 3 / 4);
    let raw = |rows| naive::one_hot(rows, train, dropped_levels);
    let [x, test_x] = [train, test].map(|rows| naive::with_ones(&naive::standardize(&raw(rows), &raw(train), 2, 0.0)));
    let y = naive::last_column(train);
    let w = naive::descend(&x, &y, step / y.len() as f64, 15, &|_, _| false).0;
    let errors = [naive::mse(&x, &y, &w), naive::mse(&test_x, &naive::last_column(test), &w)].map(f64::sqrt);
    json!({"answers": {
        "1": {"train_rmse": errors[0], "test_rmse": errors[1]},
        "2": {"weights": naive::ridge(&x, &y, |j| 10.0 * f64::from(j > 0))},
    }})
}

#[test]
fn a_sheet_file_gives_a_students_numbers_and_names_their_mistakes() {
    let sandbox = sandbox();
    let data = sandbox.read("rows.csv");
    assert_agrees(&sandbox.json("sheet lab.toml"), &student(&data, 0.1, 1), 1e-9);
    let check = |answers: Value| {
        sandbox.write("ada.json", rounded(&answers, 5).to_string());
        let verdicts = &sandbox.run("sheet lab.toml --check ada.json --json").json()["submissions"][0]["verdicts"];
        ["1", "2"].map(|id| format!("{} {}", verdicts[id]["status"], verdicts[id]["causes"]).replace('"', ""))
    };
    assert_eq!(check(student(&data, 0.1, 0)), ["correct [full_one_hot]"; 2]);
    assert_eq!(check(student(&data, 0.2, 1)), ["wrong [unhalved_loss]", "correct []"]);
}

#[test]
fn the_examples_and_a_new_sheet_run_offline_and_audit_sound() {
    let sandbox = sandbox();
    sandbox.succeeds("sheet --new new.toml --data flats.csv");
    sandbox.refuses("sheet --new new.toml --data flats.csv", &["is there already"]);
    for name in ["descent", "overfitting", "new"] {
        sandbox.succeeds(&format!("sheet {name}.toml --offline --out {name}"));
        assert!(sandbox.files(name)["report.pdf"].starts_with(b"%PDF"));
        the_textbook_agrees(&sandbox, &format!("sheet {name}.toml 1"), &[]);
        let findings = sandbox.json(&format!("sheet {name}.toml --audit"))["findings"].to_string();
        assert_says(&findings, &[], &["diverges", "hardly_moves", "unstable"]);
    }
}

#[test]
fn the_audit_finds_bad_steps_and_mistakes_that_do_not_show() {
    let sandbox = sandbox();
    let audit = |flags: &str| sandbox.json(&format!("sheet lab.toml 1 --audit {flags}"))["findings"].to_string();
    assert_says(&audit("--step 5"), &["diverges"], &[]);
    assert_says(&audit("--step 1e-5"), &["hardly_moves"], &[]);
    assert_says(&audit(""), &[], &["diverges", "hardly_moves", "unhalved_loss"]);
    // At the minimum, neither the start nor the step shows any more.
    assert_says(&audit("--max-iterations 9000"), &["ones_start", "unhalved_loss"], &[]);
}

#[test]
fn an_error_in_the_file_names_its_line_and_what_is_allowed() {
    let sandbox = sandbox();
    for (right, wrong, words) in [
        ("scaling =", "scale =", ["line 5", "`scaling`"]),
        ("\"half_mse\"", "\"mae\"", ["line 6", "`half_sse`"]),
        ("step = 0.1", "step = -1", ["line 7", "positive"]),
        ("\"encoding\"", "\"all\"", ["line 9", "`split`"]),
        ("[\"weights\"]", "[\"cv_mse\"]", ["line 17", "`cross_validation`"]),
    ] {
        sandbox.write("bad.toml", LAB.replace(right, wrong));
        sandbox.refuses("sheet bad.toml", &words);
    }
}

#[test]
fn the_crime_sheet_as_a_file_gives_the_binarys_answers() {
    let Some(sandbox) = Sandbox::with_data(BINARY, &["crime"]) else { return };
    sandbox.write("crime.toml", include_str!("reference/crime.toml"));
    for name in ["crime-train.csv", "crime-test.csv"] {
        sandbox.write(name, sandbox.dataset(&format!("crime/{name}")));
    }
    let reference: Value = serde_json::from_str(include_str!("../../crime-gd/tests/reference/answers.json")).unwrap();
    let answers = sandbox.json("sheet crime.toml")["answers"].take();
    for (id, key) in [("1.a", "exit_iteration"), ("1.b", "test_mse"), ("1.c", "weights"), ("1.d", "predictions")] {
        assert_agrees(&answers[id][key], &reference["cases"][0]["answers"][id][key], 1e-7);
    }
}

#[test]
fn each_student_is_graded_on_their_own_variant_and_a_copy_is_traced() {
    let sandbox = sandbox();
    sandbox.write("roster.csv", "id,name\nada,Ada L\nbo,Bo M\ncy,Cy N\n");
    let flags = "--roster roster.csv --key-file key";
    sandbox.succeeds(&format!("sheet lab.toml --variants {flags} --out v"));
    let key = sandbox.read("key");
    let files = sandbox.files("v");
    sandbox.succeeds(&format!("sheet lab.toml --variants {flags} --out v"));
    assert!(sandbox.read("key") == key && sandbox.files("v") == files);

    let answers = |id: &str| student(&sandbox.read(&format!("v/students/{id}/rows.csv")), 0.1, 1);
    let secrets = [key.trim(), &answers("ada")["answers"]["1"]["test_rmse"].to_string()[..5]];
    for name in ["handout.md", "answers.toml", "answers_cell.py"] {
        assert_says(&sandbox.read(&format!("v/students/ada/{name}")), &[], &secrets);
    }
    for (id, whose) in [("ada", "ada"), ("bo", "bo"), ("cy", "ada")] {
        sandbox.write(&format!("class/{id}.json"), rounded(&answers(whose), 4).to_string());
    }
    let graded = sandbox.run(&format!("sheet lab.toml --check class {flags} --json")).json();
    let expected = json!([{"score": 3.0}, {"score": 3.0}, {"score": 0.0, "copied_variant": "ada"}]);
    assert_agrees(&graded["submissions"], &expected, 0.0);
    sandbox.refuses("sheet lab.toml --check class --roster roster.csv --key-file lost", &["no such key"]);
}

#[test]
fn a_whole_class_of_variants_is_issued() {
    let sandbox = sandbox();
    sandbox.write("roster.csv", (0..100).map(|i| format!("s{i}\n")).collect::<String>());
    sandbox.succeeds("sheet lab.toml 2 --variants --roster roster.csv --key-file key --out v");
    let data = sandbox.files("v").into_iter().filter(|(name, _)| name.ends_with("rows.csv")).map(|(_, rows)| rows);
    assert_eq!(data.collect::<std::collections::HashSet<_>>().len(), 100);
}

/// The values come from a separate Python program. Hand-outs are out by now, so they may never change.
#[test]
fn the_same_key_gives_the_same_variants_in_every_release() {
    let sandbox = sandbox();
    sandbox.write("rows.csv", format!("x,y\n{}", (0..12).map(|i| format!("{i}.5,{}\n", i * i)).collect::<String>()));
    sandbox.write(
        "lab.toml",
        format!("{LAB}[variants]\nrows = 0.5\nseed = [1, 9999]\nstep = [0.1, 0.2]")
            .replace("kind = \"unshuffled\", ", ""),
    );
    sandbox.write("roster.csv", "ada\nbo\n");
    sandbox.write("key", "a key that is long enough\n");
    sandbox.succeeds("sheet lab.toml --variants --roster roster.csv --key-file key --out v");
    for (id, rows, constants, code) in [
        ("ada", [3, 4, 5, 6, 8, 9], ["7430", "0.198"], "v7c6b10"),
        ("bo", [0, 1, 6, 7, 8, 10], ["3850", "0.195"], "v9a3cee"),
    ] {
        let file = |name: &str| sandbox.read(&format!("v/students/{id}/{name}"));
        assert_eq!(Vec::from_iter(naive::numbers(&file("rows.csv"), 1).iter().map(|row| row[0] as usize)), rows);
        assert_says(&file("handout.md"), &constants, &[]);
        assert_says(&file("answers.toml"), &[code], &[]);
    }
}
