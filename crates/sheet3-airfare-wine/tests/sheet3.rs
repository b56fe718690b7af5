use fitlab_core::preprocessing::train_test_split;
use serde_json::{Value, json};
use testkit::assignments::*;
use testkit::{Sandbox, assert_agrees, naive};

const BINARY: &str = env!("CARGO_BIN_EXE_sheet3-airfare-wine");
const ALPHAS: [f64; 3] = [1e-6, 1e-5, 3e-5];

fn sandbox() -> Option<Sandbox> {
    Sandbox::with_data(BINARY, &["airfare", "wine"])
}

#[test]
fn behaves_like_every_assignment() {
    behaves_like_an_assignment(BINARY, "2.b");
    Sandbox::new(BINARY).refuses("--alphas 1e-5,-1", &["--alphas", "positive"]);
}

#[test]
fn gives_the_reference_answers() {
    let Some(sandbox) = sandbox() else { return };
    gives_reference_answers(&sandbox, include_str!("reference/answers.json"));
}

#[test]
fn a_users_file_replaces_all_three_sets() {
    let sandbox = Sandbox::new(BINARY);
    let row = |i: usize| {
        format!("{};{};{}\n", if i == 3 { "NA".into() } else { i.to_string() }, ["a", "b", "c"][i % 3], 2 * i + i % 3)
    };
    sandbox.write("mine.csv", "x;w;y\n".to_owned() + &(0..31).map(row).collect::<String>());
    let answers = &sandbox.json("--data mine.csv")["answers"];
    assert_agrees(
        &answers["1"],
        &json!({"mine": {"train_rows": 24, "test_rows": 6, "features": 4, "dropped_rows": 1}}),
        0.0,
    );
    assert!(answers["2.c"]["mine"]["least_squares_test_rmse"].as_f64().unwrap() < 1e-12);
}

#[test]
fn the_findings_follow_the_run() {
    let Some(sandbox) = sandbox() else { return };
    assert_says(
        &report(&sandbox, ""),
        &[
            "361 of 1000",
            "rank deficient",
            "turns upward",
            "overfitting",
            "stopping test after 161",
            "as regularization",
        ],
        &["no solution"],
    );
    assert_says(
        &report(&sandbox, "2.a 2.c --imax 10"),
        &["still falling"],
        &["turns upward", "meets the stopping test after"],
    );
    assert_says(
        &report(&sandbox, "2 --alphas 1e-5,1"),
        &["α = 1 is above the stability limit", "the run diverged"],
        &[],
    );
    assert_says(&report(&sandbox, "1 --no-standardize"), &["left raw"], &["is standardized"]);
}

/// The answers to 1 and 2.a of a student with this habit, after 100 iterations.
fn student(sandbox: &Sandbox, seed: u32, habit: &str) -> Value {
    let mut answers = json!({});
    for (name, file, header, numeric) in [
        ("airfare", "airfare/airq402.dat", 0, 6),
        ("wine-red", "wine/winequality-red.csv", 1, 11),
        ("wine-white", "wine/winequality-white.csv", 1, 11),
    ] {
        let table = naive::cells(&sandbox.dataset(file), header);
        let split = train_test_split(table.len(), 0.2, Some(seed)).unwrap();
        let (train, test) = (naive::pick(&table, &split.train), naive::pick(&table, &split.test));
        let encode = |rows| {
            naive::one_hot(
                rows,
                if habit == "encoded_before_split" { &table } else { &train },
                (habit == "dropped_level").into(),
            )
        };
        let seen = encode(if habit == "scaled_before_split" { &table } else { &train });
        let [x, test_x] = [&train, &test]
            .map(|rows| naive::standardize(&encode(rows), &seen, numeric, f64::from(habit == "sample_std")));
        answers["1"][name] = json!({"train_rows": train.len(), "test_rows": test.len(), "features": x[0].len()});
        let [x, test_x] = [x, test_x].map(|x| if habit == "no_bias" { x } else { naive::with_ones(&x) });
        let scale = match habit {
            "mean_loss" => 1.0 / train.len() as f64,
            "half_loss" => 0.5,
            _ => 1.0,
        };
        let run = |alpha: f64| {
            let (w, _) = naive::descend(&x, &naive::last_column(&train), 2.0 * scale * alpha, 100, &|_, change| {
                (scale * change).abs() < 1e-6
            });
            json!({"test_rmse": naive::mse(&test_x, &naive::last_column(&test), &w).powf(if habit == "mse_for_rmse" { 1.0 } else { 0.5 })})
        };
        answers["2.a"][name] = json!(ALPHAS.map(run));
    }
    json!({"settings": {"seed": seed, "alphas": ALPHAS, "imax": 100}, "answers": answers})
}

#[test]
fn each_habit_is_named() {
    let Some(sandbox) = sandbox() else { return };
    let check =
        |habit: &str, digits: usize| verdicts(&sandbox, &rounded(&student(&sandbox, 3, habit), digits), "1 2.a");
    assert_eq!([check("", 17), check("", 3)], ["1 correct, 2.a correct"; 2]);
    for habit in ["mean_loss", "half_loss", "scaled_before_split", "mse_for_rmse"] {
        assert_eq!(check(habit, 6), format!("1 correct, 2.a wrong {habit}"));
    }
    for habit in ["sample_std", "no_bias"] {
        assert_eq!(check(habit, 7), format!("1 correct, 2.a correct {habit}"));
    }
    assert_eq!(check("dropped_level", 6), "1 correct dropped_level, 2.a correct dropped_level");
    assert_eq!(check("encoded_before_split", 6), "1 correct encoded_before_split, 2.a correct");
}

#[test]
fn our_own_answers_earn_the_sheets_points_and_the_template_none() {
    let Some(sandbox) = sandbox() else { return };
    sandbox.write("ours.json", sandbox.json("1 2.a 2.b --seed 5").to_string());
    assert_agrees(
        &sandbox.json("--check ours.json")["submissions"][0],
        &json!({"name": "ours", "score": 20.0, "max_score": 20.0}),
        0.0,
    );
    sandbox.write("blank.toml", sandbox.succeeds("--template").stdout);
    assert_eq!(verdicts_on(&sandbox, "blank.toml"), "1 missing, 2.a missing, 2.b missing");
}

#[test]
fn the_textbook_gives_the_same_answers() {
    let Some(sandbox) = sandbox() else { return };
    the_textbook_agrees(&sandbox, "2.a 2.b --imax 60", &[]);
}

#[test]
fn a_made_up_class_gets_its_verdicts() {
    let Some(sandbox) = sandbox() else { return };
    grades_the_made_up_class(&sandbox, "sheet3-airfare-wine");
}

#[test]
fn a_log_of_fixed_steps_on_red_wine_earns_that_part_and_none_of_the_line_searches() {
    let Some(sandbox) = sandbox() else { return };
    let table = naive::cells(&sandbox.dataset("wine/winequality-red.csv"), 1);
    let (train, test) = table.split_at(1279);
    let raw = |rows| naive::one_hot(rows, train, 0);
    let [x, test_x] = [train, test].map(|rows| naive::with_ones(&naive::standardize(&raw(rows), &raw(train), 11, 0.0)));
    let mut log = String::from("alphas = [1e-5, 5e-5, 1e-4]\nimax = 500\n");
    for (alpha, steps) in [1e-5, 5e-5, 1e-4].into_iter().flat_map(|alpha| (1..=10).map(move |i| (alpha, 50 * i))) {
        let w = naive::descend(&x, &naive::last_column(train), 2.0 * alpha, steps, &|_, _| false).0;
        log += &format!("it {steps}: test RMSE {:.5}\n", naive::mse(&test_x, &naive::last_column(test), &w).sqrt());
    }
    sandbox.write("red.log", log);
    let verdicts = sandbox.run("--check red.log --json").json()["submissions"][0]["verdicts"].take();
    let expected = json!({"2.a": {"score": 8.0 / 3.0}, "2.b": {"status": "missing", "score": 0.0}});
    testkit::assert_agrees(&verdicts, &expected, 1e-6);
}

/// The hand-ins are from `bench/peers/student.py`.
#[test]
fn chance_matches_neither_cost_a_point_nor_gain_one() {
    let Some(sandbox) = sandbox() else { return };
    sandbox.copy_from(&testkit::case("close-calls"));
    for valid in ["like-a-mistake.json", "chance-matches.ipynb", "runs-end-alike.ipynb"] {
        assert_says(&verdicts_on(&sandbox, valid), &["1 correct", "2.a correct", "2.b correct"], &[]);
    }
    // Half of its second step is its first, so the log holds right numbers for the wrong runs.
    assert_says(&verdicts_on(&sandbox, "half-loss.txt"), &["2.a wrong half_loss"], &[]);
}

#[test]
fn a_line_search_may_end_as_far_off_as_rounding_takes_it() {
    let Some(sandbox) = sandbox() else { return };
    sandbox.copy_from(&testkit::case("close-calls"));
    let mut submission: Value = serde_json::from_str(&sandbox.read("steered-by-rounding.json")).unwrap();
    // The first three are from one NumPy program, under three of OpenBLAS's kernels.
    for (rmse, verdict) in [(20.447648, "correct"), (20.447661, "correct"), (20.447675, "correct"), (20.4712, "wrong")]
    {
        submission["answers"]["2.b"]["airfare"]["armijo"]["test_rmse"] = json!(rmse);
        assert_says(&verdicts(&sandbox, &submission, ""), &[&format!("2.b {verdict}")], &[]);
    }
}
