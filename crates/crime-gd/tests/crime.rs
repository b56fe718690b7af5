//! The binary, and through it the parts of reporting and grading that all sheets share.

use serde_json::{Value, json};
use testkit::assignments::*;
use testkit::{Random, Run, Sandbox, assert_agrees, case, fuzz_rounds, naive};

const BINARY: &str = env!("CARGO_BIN_EXE_crime-gd");
const ALL_CORRECT: &str = "1.a correct, 1.b correct, 1.c correct, 1.d correct";

fn sandbox() -> Option<Sandbox> {
    Sandbox::with_data(BINARY, &["crime"])
}

#[test]
fn behaves_like_every_assignment() {
    behaves_like_an_assignment(BINARY, "1.b");
    for rate in ["-1", "NaN", "0", "inf"] {
        Sandbox::new(BINARY).refuses(&format!("--eta {rate}"), &["--eta", "positive"]);
    }
}

#[test]
fn gives_the_reference_answers() {
    let Some(sandbox) = sandbox() else { return };
    gives_reference_answers(&sandbox, include_str!("reference/answers.json"));
}

#[test]
fn the_findings_follow_the_run() {
    let Some(sandbox) = sandbox() else { return };
    assert_says(&report(&sandbox, "1"), &["converged after 2086", "ends the run early", "long tail"], &["diverged"]);
    assert_says(
        &report(&sandbox, "1 --max-iter 10"),
        &["limit of 10 iterations", "not yet levelled off"],
        &["converged after", "long tail"],
    );
    assert_says(
        &report(&sandbox, "1 --eta 5e-5 --epsilon 1e-10 --max-iter 900000"),
        &["has reached the minimum"],
        &["ends the run early"],
    );
    assert_says(
        &report(&sandbox, "--eta 0.001"),
        &["diverged", "5.21×10⁻⁵", "no solution"],
        &["converged after", "falls at every step"],
    );
    assert_eq!(sandbox.json("1.a --eta 1e300")["answers"]["1.a"]["stop"], "diverged");
    assert_says(&report(&sandbox, "demo --iteration 2085"), &["not below ε", "`minimize_gd`"], &[]);
    assert_says(&report(&sandbox, "demo --iteration 2086"), &["so the run stops"], &["not below"]);
    sandbox.refuses("demo --iteration 2087", &["exits at iteration 2086"]);
}

#[test]
fn a_users_file_author_and_notes_reach_the_report_as_text() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("own.csv", "Prices\n\ny;<b>x;w\n1,5;1;a\n2,5;2;b\n3,0;3;a\n4,5;4;b\n5,5;5;a\n6,0;6;b\n");
    sandbox.write("notes.toml", "1.b = 'My #panic() *note*'");
    let run = sandbox.succeeds("--data own.csv --test-data own.csv --eta 0.01 --epsilon 1e-12 --author <Ada> --notes notes.toml --out o --json");
    assert_agrees(&run.json()["answers"]["1.c"]["weights"], &run.json()["answers"]["1.e"]["weights"], 1e-8);
    assert_says(
        &sandbox.read("o/report.md"),
        &[r"Note by \<Ada\>", r"My \#panic() \*note\*", r"\<b\>x", "--data=own.csv", "--eta=0.01"],
        &["Stand-in"],
    );
    sandbox.write("notes.toml", "'9.z' = 'text'");
    sandbox.refuses("--notes notes.toml", &["9.z"]);
}

#[test]
fn figures_need_no_system_font() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.succeeds("--out with");
    assert!(
        sandbox
            .command("--out without")
            .env("FONTCONFIG_FILE", case("plot-no-fonts/fonts.conf"))
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(sandbox.files("with") == sandbox.files("without"));
}

/// The answers of a student with these habits.
fn student(sandbox: &Sandbox, eta: f64, habits: &[&str]) -> Value {
    let has = |habit: &str| habits.contains(&habit);
    let [(x, y), (test_x, test_y)] = ["train", "test"].map(|side| {
        let table = naive::numbers(&sandbox.dataset(&format!("crime/crime-{side}.csv")), 1);
        let features = |row: &Vec<f64>| {
            let mut x =
                [&[1.0][usize::from(has("no_bias"))..], &row[usize::from(!has("target_in_features"))..]].concat();
            x.rotate_left(has("bias_last").into());
            x
        };
        (table.iter().map(features).collect::<naive::Rows>(), table.iter().map(|row| row[0]).collect::<Vec<_>>())
    });
    let rate = eta
        * if has("mean_gradient") {
            1.0 / y.len() as f64
        } else if has("double_gradient") {
            2.0
        } else {
            1.0
        };
    let is_done = |change: &[f64], _| {
        if has("l2_stop") { naive::dot(change, change).sqrt() < 1e-5 } else { change.iter().all(|c| c.abs() < 1e-5) }
    };
    let (w, steps) = naive::descend(&x, &y, rate, 10_000, &is_done);
    let mut errors = [naive::mse(&x, &y, &w), naive::mse(&test_x, &test_y, &w)]
        .map(|mse| if has("rmse_for_mse") { mse.sqrt() } else { mse });
    errors.rotate_left(has("train_test_swapped").into());
    json!({"answers": {
        "1.a": {"exit_iteration": steps - usize::from(has("counts_from_zero"))}, "1.b": {"train_mse": errors[0], "test_mse": errors[1]},
        "1.c": {"weights": w[..10]}, "1.d": {"predictions": naive::predict(&test_x, &w)[..10]},
    }})
}

#[test]
fn each_habit_is_named_in_full_and_in_rounded_answers() {
    let Some(sandbox) = sandbox() else { return };
    let everywhere = |cause: &str| ["a", "b", "c", "d"].map(|part| format!("1.{part} wrong {cause}")).join(", ");
    let mut expected: Vec<(Vec<&str>, String)> = ["no_bias", "mean_gradient", "double_gradient", "target_in_features"]
        .map(|cause| (vec![cause], everywhere(cause)))
        .into();
    expected.extend([
        (vec![], ALL_CORRECT.into()),
        (vec!["rmse_for_mse"], "1.a correct, 1.b wrong rmse_for_mse, 1.c correct, 1.d correct".into()),
        (
            vec!["counts_from_zero", "bias_last"],
            "1.a correct counts_from_zero, 1.b correct, 1.c correct bias_last, 1.d correct".into(),
        ),
        (
            vec!["counts_from_zero", "train_test_swapped"],
            "1.a correct counts_from_zero, 1.b wrong train_test_swapped, 1.c correct, 1.d correct".into(),
        ),
        (vec!["l2_stop", "bias_last", "counts_from_zero"], everywhere("l2_stop or stop_on_loss")),
    ]);
    for (habits, verdict) in expected {
        let answers = student(&sandbox, 1e-5, &habits);
        assert_eq!(verdicts(&sandbox, &answers, ""), verdict);
        assert_eq!(verdicts(&sandbox, &rounded(&answers, 4), ""), verdict);
    }
    assert_eq!(verdicts(&sandbox, &student(&sandbox, 2e-5, &[]), "--eta 2e-5"), ALL_CORRECT);
    assert_eq!(
        verdicts(&sandbox, &student(&sandbox, 2e-5, &["mean_gradient"]), "--eta 2e-5"),
        everywhere("mean_gradient")
    );
}

#[test]
fn tolerance_follows_the_digits_written() {
    let Some(sandbox) = sandbox() else { return };
    let cases = [
        ("0.0166", "correct"),
        ("1.661e-2", "correct"),
        ("'0.0166115'", "correct"),
        ("0.01660", "wrong"),
        ("0.017", "wrong"),
        ("0.0167", "wrong"),
        ("nan", "wrong"),
        ("''", "missing"),
    ];
    for (written, status) in cases {
        sandbox.write("s.toml", format!("[answers.1.b]\ntrain_mse = {written}\ntest_mse = 0.0213"));
        assert_eq!(verdicts_on(&sandbox, "s.toml 1.b"), format!("1.b {status}"), "{written}");
    }
    assert_eq!(verdicts(&sandbox, &json!({"answers": {"1.a": {"exit_iteration": 2090}}}), "1.a"), "1.a wrong");
}

#[test]
fn a_run_at_the_limit_or_a_contradicted_count_names_no_cause() {
    let Some(sandbox) = sandbox() else { return };
    let at_the_limit = json!({"answers": {"1.a": {"exit_iteration": 2200}}});
    assert_eq!(verdicts(&sandbox, &at_the_limit, "1.a --max-iter 2200"), "1.a wrong");
    let mut answers = student(&sandbox, 1e-5, &[]);
    answers["answers"]["1.a"] = student(&sandbox, 1e-5, &["l2_stop"])["answers"]["1.a"].clone();
    assert_eq!(verdicts(&sandbox, &answers, ""), "1.a wrong, 1.b correct, 1.c correct, 1.d correct");
}

#[test]
fn a_submission_cannot_change_what_the_sheet_fixes() {
    let Some(sandbox) = sandbox() else { return };
    let mut answers = student(&sandbox, 3e-5, &[]);
    answers["settings"] = json!({"eta": 3e-5, "max_iter": 1_000_000_000, "data": "elsewhere.csv"});
    assert_eq!(verdicts(&sandbox, &answers, "1.a --out o"), "1.a wrong");
    assert_says(
        &sandbox.read("o/feedback/student.md"),
        &["`eta` is fixed", "cannot set `data`", "No known choice"],
        &[],
    );
}

#[test]
fn a_class_goes_from_template_to_gradebook() {
    let Some(sandbox) = sandbox() else { return };
    let template = sandbox.succeeds("--template").stdout;
    assert_says(&template, &["exit_iteration", "predictions"], &["2086"]);
    sandbox.write("class/=partial.toml", template.replace("exit_iteration = \"\"", "exit_iteration = 2086"));
    sandbox.write("class/ours.json", sandbox.json("1").to_string());
    sandbox.write("class/broken.toml", "{'answers': [1");
    sandbox.write("class/huge.json", " ".repeat(5 << 20));
    sandbox.write("class/rubric.toml", "'1.a' = 2.5\n'1.f' = 4");
    let run = sandbox.run("--check class --rubric class/rubric.toml --out o");
    assert_eq!(run.code, Some(1));
    assert_says(&run.stdout, &["broken could not be checked: broken.toml: a bracket", "1.f (4 points)"], &[]);
    let grades: Vec<String> = sandbox
        .read("o/grades.csv")
        .lines()
        .map(|line| line.split(',').take(8).collect::<Vec<_>>().join(","))
        .collect();
    assert_eq!(
        grades,
        [
            "name,1.a,1.b,1.c,1.d,1.e,score,max_score",
            "'=partial,2.5,0,0,0,,2.5,5.5",
            "broken,,,,,,,5.5",
            "huge,,,,,,,5.5",
            "ours,2.5,1,1,1,0,5.5,5.5"
        ]
    );
    assert_eq!(sandbox.files("o/feedback").len(), 4);

    let gradescope = |file: &str| {
        (
            sandbox.run(&format!("--check class/{file} --gradescope g.json")).code,
            serde_json::from_str::<Value>(&sandbox.read("g.json")).unwrap(),
        )
    };
    for (file, code, score, status) in
        [("ours.json", 0, 1.0, "passed"), ("broken.toml", 1, 0.0, "failed"), ("absent.toml", 1, 0.0, "failed")]
    {
        let (found, results) = gradescope(file);
        assert_eq!((found, results["score"].as_f64()), (Some(code), Some(4.0 * score)));
        assert_agrees(
            &results["tests"][0],
            &json!({"number": "1.a", "score": score, "max_score": 1.0, "status": status}),
            0.0,
        );
    }
    sandbox.refuses("--check class/ours.json class/huge.json --gradescope g.json", &["one submission"]);
    sandbox.refuses("--check nowhere", &["nowhere"]);
}

#[test]
fn no_damaged_submission_stops_the_batch() {
    let Some(sandbox) = sandbox() else { return };
    let toml = "[settings]\neta = 1e-5\n[answers.'1.a']\nexit_iteration = 2_086\n[answers.'1.c']\nweights = [0.236, -1.04e-2, inf]\n";
    let (seeds, mut random) = ([student(&sandbox, 1e-5, &[]).to_string(), toml.into()], Random(0));
    for _ in 0..fuzz_rounds(1) {
        (0..300).for_each(|i| sandbox.write(&format!("class/{i}.toml"), random.mutate(seeds[i % 2].as_bytes())));
        let run: Run = sandbox.run("--check class --json");
        assert_eq!((run.code, run.json()["submissions"].as_array().unwrap().len()), (Some(1), 300));
    }
}

#[test]
fn the_textbook_gives_the_same_answers() {
    let Some(sandbox) = sandbox() else { return };
    the_textbook_agrees(&sandbox, "1 demo", &[]);
}

#[test]
fn a_student_sees_no_expected_value_unless_the_grader_reveals_it() {
    let Some(sandbox) = sandbox() else { return };
    sandbox.write(
        "bo/a.toml",
        "[answers]\n1.a.exit_iteration = 1\n1.b = { train_mse = 1, test_mse = 1 }\n1.c.weights = [1]",
    );
    sandbox.write("bo/Cargo.toml", "[package]\nname = 'lab'");
    sandbox.write("bo/other.json", "[1, 2]");
    let seen = |flags: &str| {
        let printed = sandbox.run(&format!("--check bo --gradescope g.json --out o {flags}")).stdout;
        [printed, sandbox.read("g.json"), sandbox.read("o/feedback/bo.md")]
    };
    seen("").iter().for_each(|text| assert_says(text, &["wrong"], &["2086", "0.0166", "0.0212", "0.236"]));
    seen("--reveal").iter().for_each(|text| assert_says(text, &["2086", "0.0166"], &[]));
    sandbox.refuses("--check bo/a.toml --gradescope bo/a.toml", &["a.toml"]);
}

#[test]
fn every_entry_of_a_class_gets_a_row_and_keeps_it() {
    let Some(sandbox) = sandbox() else { return };
    let right = "[answers]\n1.a.exit_iteration = 2086";
    for path in ["class/bob/hw1.toml", "class/cy.toml.txt", "class/di/a/b/answers.toml", "outside.toml"] {
        sandbox.write(path, right);
    }
    sandbox.write("class/ed.pdf", "%PDF");
    sandbox.write("class/flo.toml", format!("[answers.{}]\nx = {}", ["a"; 70].join("."), "{ a.a.a = ".repeat(70)));
    #[cfg(unix)]
    std::os::unix::fs::symlink(sandbox.path("outside.toml"), sandbox.path("class/gus.toml")).unwrap();
    let scores = || {
        Vec::from_iter(
            sandbox
                .read("o/grades.csv")
                .lines()
                .skip(1)
                .map(|row| row.split(',').take(2).collect::<Vec<_>>().join(" ")),
        )
    };
    sandbox.run("--check class --out o 1.a");
    assert_eq!(scores()[..5], ["bob 1", "cy 1", "di 1", "ed ", "flo "]);
    assert_says(&sandbox.read("o/grades.csv"), &["only ed.pdf"], &["gus,1"]);
    sandbox.write("class/bob/hw1.toml", right.replace("2086", "7"));
    sandbox.run("--check class/bob/hw1.toml --out o 1.a");
    assert_eq!(scores()[..3], ["bob 0", "cy 1", "di 1"]);
}

#[test]
fn notes_can_be_markdown_and_a_character_that_no_font_has_is_an_error() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("notes.md", "# My notes\n\n## 1.e\nThe step is $\\frac{\\beta}{2}$, **not** more.\n");
    sandbox.succeeds("--notes notes.md --out o");
    assert_says(&sandbox.read("o/report.md"), &[r"\frac{\beta}{2}", "**not**"], &[]);
    sandbox.refuses("--author \u{10fffd} --out p", &["boxes", "--font"]);
}

#[test]
fn a_made_up_class_gets_its_verdicts() {
    let Some(sandbox) = sandbox() else { return };
    grades_the_made_up_class(&sandbox, "crime-gd");
}
