//! A real class: notebooks and pasted numbers, from the course system's download to its import.

use grading::archive::pack;
use serde_json::{Value, json};
use testkit::Sandbox;
use testkit::assignments::{assert_says, verdicts_on};

const RIGHT: &str = "[answers]\n1.a.exit_iteration = 2086\n1.b = { train_mse = 0.01661, test_mse = 0.02127 }";
const ROOTS: &str = "[answers]\n1.a.exit_iteration = 2086\n1.b = { train_mse = 0.1289, test_mse = 0.1458 }";

fn sandbox() -> Option<Sandbox> {
    Sandbox::with_data(env!("CARGO_BIN_EXE_crime-gd"), &["crime"])
}

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    pack(files.iter().map(|&(path, text)| (path.into(), text.into()))).unwrap()
}

fn notebook(printed: &str) -> String {
    let outputs = json!([{"output_type": "stream", "name": "stdout", "text": [printed]}]);
    json!({"nbformat": 4, "cells": [{"cell_type": "code", "source": ["train()"], "outputs": outputs}]}).to_string()
}

#[test]
fn a_canvas_download_becomes_its_gradebook_import() {
    let Some(sandbox) = sandbox() else { return };
    let files = [
        ("lovelaceada_101_9001_answers.toml", ROOTS),
        ("lovelaceada_LATE_101_9107_answers-1.toml", RIGHT),
        ("mabo_102_9002_answers.toml", ROOTS),
        ("ngcy_103_9003_report.pdf", "%PDF"),
    ];
    sandbox.write("submissions.zip", "a download that was cut off");
    sandbox.run("--check submissions.zip --out o");
    sandbox.write("submissions.zip", zip(&files));
    let export = |grades: [&str; 4]| {
        let students =
            ["\"Lovelace, Ada\",101,s1,ada", "\"Ma, Bo\",102,s2,bo", "\"Ng, Cy\",103,s3,cy", "\"Oz, Di\",104,s4,di"];
        let rows: String =
            students.iter().zip(grades).map(|(who, grade)| format!("{who},A,7.00,{grade},70\n")).collect();
        format!(
            "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (55),Lab 1 (56),Current Score\n    \
             Points Possible,,,,,10.00,20.00,(read only)\n{rows}"
        )
    };
    sandbox.write("export.csv", export([""; 4]));
    let check = "--check submissions.zip 1.a 1.b --roster export.csv --out o";
    sandbox.refuses(check, &["--column", "Quiz (55)", "Lab 1 (56)"]);
    let run = |flags: &str| sandbox.command(&format!("{check} {flags}")).arg("--column=Lab 1").output().unwrap();
    run("");
    assert_eq!(sandbox.read("o/gradebook.csv"), export(["20.00", "10.00", "", ""]));
    assert_says(&sandbox.read("o/grades.csv"), &["mabo_102"], &["submissions"]);
    sandbox.write("export.csv", format!("Exported on Monday\n{}", export([""; 4]).replace(",101,", ",101.0,")));
    sandbox.write("rubric.toml", "[causes]\nrmse_for_mse = 0.5");
    run("--rubric rubric.toml");
    assert_eq!(sandbox.read("o/gradebook.csv"), export(["20.00", "15.00", "", ""]).replace(",101,", ",101.0,"));
}

#[test]
fn a_moodle_download_becomes_its_worksheet_and_feedback_files() {
    let Some(sandbox) = sandbox() else { return };
    let printed = notebook("Exited at iteration 2086\nTrain MSE: [[0.0166115]]\nTest MSE: [[0.0212652]]\n");
    let files = [
        ("Ada Lovelace_31_assignsubmission_file_/lab.ipynb", &*printed),
        ("Bö Ma_32_assignsubmission_file\\work\\answers.toml", ROOTS),
    ];
    sandbox.write("download.zip", zip(&files));
    let worksheet = |[ada, bo]: [&str; 2]| {
        format!(
            "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed\n\
             Participant 31,Ada Lovelace,ada@example.org,Submitted,{ada},50.00,Yes\n\
             Participant 32,Bö Ma,bo@example.org,Submitted,{bo},50.00,Yes\n"
        )
    };
    sandbox.write("worksheet.csv", format!("\u{feff}{}", worksheet([""; 2])));
    sandbox.run("--check download.zip 1.a 1.b --roster worksheet.csv --out o");
    assert_eq!(sandbox.read("o/gradebook.csv"), worksheet(["50.00", "25.00"]));
    let feedback = String::from_utf8_lossy(&sandbox.files("o")["feedback.zip"]).into_owned();
    assert_says(&feedback, &["Bö Ma_32_assignsubmission_file_/feedback.md"], &[]);
}

#[test]
fn hand_marks_survive_a_spreadsheet_and_every_rerun_and_reach_the_totals() {
    let Some(sandbox) = sandbox() else { return };
    sandbox.write("class/ada.toml", RIGHT);
    sandbox.write("class/bo.ipynb", notebook("done\n"));
    let check = || {
        sandbox.run("--check class 1.b 1.f --out o");
        sandbox.read("o/grades.csv").lines().skip(1).map(String::from).collect::<Vec<_>>()
    };
    assert_eq!(check(), ["ada,1,1,1,,", "bo,,,1,1.b,"]);
    assert_says(&sandbox.read("o/review.csv"), &["bo,1.b", "not found", "bo.ipynb", "ada,1.f"], &["ada,1.b"]);
    let header = "student;exercise;why;where;out_of;points;comment\r\n";
    sandbox.write("o/review.csv", format!("{header}bo;1.b;;;1;0,5;In a plot\r\nada;1.f;;;3;2;No labels\r\n"));
    for _ in 0..2 {
        assert_eq!(check(), ["ada,1,2,3,4,,", "bo,0.5,,0.5,1,,"]);
        assert_says(&sandbox.read("o/feedback/ada.md"), &["No labels"], &[]);
    }
    sandbox.write("o/review.csv", format!("{header}bo;1.b;;;1;1;See cells 1, 2, 3, 4, 5, 6, 7, 8\r\n"));
    assert_eq!(check()[1], "bo,1,1,1,,");
    sandbox.write("o/review.csv", format!("{header}bo;1.b;;;1;7;\r\n"));
    sandbox.refuses("--check class 1.b --out o", &["review.csv", "line 2", "from 0 to 1"]);
}

#[test]
fn numbers_are_read_as_pasted_and_a_bad_one_costs_only_itself() {
    let Some(sandbox) = sandbox() else { return };
    let text = "```toml\r[answers.“1.a”]\rexit_iteration = about 2k?\r[answers.\"1.b\"]\r\
        train_mse = np.float64(0.0166115)\rtest_mse = .02127\r[answers.\"1.c\"]\r\
        weights = array([[ 0.2363] [−0.01037] [0.01414] [2.011e-03] [-0.02832]\r [-0.005985] [0.01951] [-0.009729] \
        [0.01938] [0.008202]])\r```";
    sandbox.write("ada.toml", text);
    assert_eq!(verdicts_on(&sandbox, "ada.toml 1.a 1.b 1.c"), "1.a wrong, 1.b correct, 1.c correct");
}

#[test]
fn a_log_names_its_line_and_its_mistake_and_chance_earns_nothing() {
    let Some(sandbox) = sandbox() else { return };
    sandbox.write("ada.log", "start\ntrain error 0.128886\ntest error 0.145826\n");
    let verdict: Value = sandbox.run("--check ada.log 1.b --json").json()["submissions"][0]["verdicts"]["1.b"].take();
    assert_eq!((&verdict["cause"], &verdict["places"][0]), (&json!("rmse_for_mse"), &json!("ada.log, line 2")));
    testkit::assert_agrees(&verdict["values"][0], &json!({"expected": 0.0166115, "result": "differs"}), 1e-5);
    sandbox.write("bo.log", (100..300).map(|i| format!("0.0{i}\n")).collect::<String>());
    assert_eq!(verdicts_on(&sandbox, "bo.log 1.b"), "1.b missing");
}

#[test]
fn the_python_cell_prints_answers_that_are_read_back() {
    let Some(sandbox) = sandbox() else { return };
    let cell = sandbox.succeeds("--template python 1.b").stdout;
    let cell = cell
        .replace("\"train_mse\": None", "\"train_mse\": 0.01661")
        .replace("\"test_mse\": None", "\"test_mse\": 0.02127");
    let output = std::process::Command::new("python3").args(["-c", &cell]).output();
    if testkit::available(output.as_ref().map(drop).map_err(|error| format!("python3: {error}"))) {
        sandbox.write("ada.ipynb", notebook(&String::from_utf8(output.unwrap().stdout).unwrap()));
        assert_eq!(verdicts_on(&sandbox, "ada.ipynb 1.b"), "1.b correct");
    }
}

#[test]
fn the_overview_lists_causes_and_numbers_that_should_differ() {
    let Some(sandbox) = sandbox() else { return };
    let invented = RIGHT.replace("0.01661", "0.03141").replace("0.02127", "0.05926");
    for (name, text) in [("ada", RIGHT), ("bo", RIGHT), ("cy", ROOTS), ("di", &invented), ("ed", &invented)] {
        sandbox.write(&format!("class/{name}.toml"), text);
    }
    sandbox.write("class/flo.json", sandbox.json("1").to_string());
    sandbox.run("--check class --out o");
    let overview = sandbox.read("o/overview.md").replace('\\', "");
    assert_says(
        &overview,
        &["rmse_for_mse", "di and ed | the same numbers", "flo | the results.json"],
        &["ada and bo"],
    );
    assert!(sandbox.files("o/figures").contains_key("causes.svg"));
}
