use std::path::Path;

use fitlab_core::preprocessing::{k_fold, train_test_split};
use serde_json::{Value, json};
use testkit::assignments::*;
use testkit::{Sandbox, assert_agrees, naive};

const BINARY: &str = env!("CARGO_BIN_EXE_cs524-hypothesis-poly-ridge");
const LAMBDAS: [f64; 4] = [0.1, 10.0, 100.0, 1000.0];

fn sandbox() -> Option<Sandbox> {
    let sandbox = Sandbox::with_data(BINARY, &["insurance"])?;
    sandbox.copy_from(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference"));
    Some(sandbox)
}

#[test]
fn behaves_like_every_assignment() {
    behaves_like_an_assignment(BINARY, "3.5");
    Sandbox::new(BINARY).refuses("3 --folds 2000", &["2000 folds of 1070 rows"]);
}

#[test]
fn gives_the_reference_answers() {
    let Some(sandbox) = sandbox() else { return };
    gives_reference_answers(&sandbox, include_str!("reference/answers.json"));
}

#[test]
fn the_findings_on_hypotheses_follow_the_points() {
    let sandbox = Sandbox::new(BINARY);
    let on = |points: &str| {
        sandbox.write("p.csv", format!("x1,x2,y\n{}", points.replace(' ', "\n")));
        (report(&sandbox, "1 --points p.csv"), sandbox.json("1 --points p.csv")["answers"].clone())
    };
    assert_says(&report(&sandbox, "1"), &["is not unique", "rectangles unbounded"], &["No rectangle"]);
    let (text, answers) = on("0,0,1 2,0,1 0,2,1 2,2,1 1,1,0");
    assert_says(&text, &["No rectangle is consistent", "No circle is consistent"], &["Both classes"]);
    assert_agrees(
        &answers,
        &json!({"1.2": {"most_specific": null, "most_general": []}, "1.3": {"most_specific": null, "most_general": null}}),
        0.0,
    );
    let (text, answers) = on("0,0,1 1,1,1 5,0.5,0");
    assert_says(&text, &["unique too", "A line separates"], &["is not unique"]);
    assert_agrees(
        &answers,
        &json!({"1.2": {"most_general": [[null, 5.0, null, null]]}, "1.3": {"most_general": "unbounded"}}),
        0.0,
    );
    assert_says(&on("-2,0,1 2,0,1 0,1.5,0 0,-6,0").0, &["but it holds a negative"], &[]);
    sandbox.write("p.csv", "x1,x2,y\n0,0,1\n1,,0\n");
    assert_says(&sandbox.succeeds("1.3 --points p.csv --json").stderr, &["`x2` has 1 missing cell (line 3)"], &[]);
    sandbox.write("p.csv", "x1,x2,y\n0,0,1\n1,1,2\n");
    sandbox.refuses("1 --points p.csv", &["row 2", "0 or 1"]);
}

#[test]
fn the_findings_on_regression_follow_the_run() {
    let Some(sandbox) = sandbox() else { return };
    assert_says(&report(&sandbox, "2"), &["underfits at M = 1 to 10.", "overfits at M = 15", ", fits at M = 21"], &[]);
    assert_says(
        &report(&sandbox, "2.2 --sample-count 300 --degrees 3,25"),
        &["underfits at M = 3, fits at M = 25"],
        &["overfits at"],
    );
    assert_says(
        &report(&sandbox, "3.5"),
        &["does not coincide", "lower edge of the grid", "optimistic"],
        &["It coincides"],
    );
    assert_says(&report(&sandbox, "3.5 --lambdas 100,1000"), &["It coincides"], &["does not coincide"]);
}

#[test]
fn the_variance_is_near_what_theory_predicts_and_descent_near_the_closed_form() {
    let Some(sandbox) = sandbox() else { return };
    let answers = &sandbox.json("3.3 3.5")["answers"];
    // Without a penalty, a prediction's variance averages σ²(p + 1)/n.
    testkit::assert_close(answers["3.5"]["variance"][0].as_f64().unwrap(), 37_277_681.7 * 9.0 / 1070.0, 0.2);
    assert!(answers["3.3"]["fits"].as_array().unwrap().iter().all(|fit| fit["distance"].as_f64().unwrap() < 1e-9));
}

/// The answers to 3.4 and 3.5 of a student with this habit.
fn student(sandbox: &Sandbox, seed: u32, habit: &str) -> Value {
    let table = naive::cells(&sandbox.dataset("insurance/insurance.csv"), 1);
    let (x, y) = (naive::one_hot(&table, &table, (habit != "full_one_hot").into()), naive::last_column(&table));
    let error = |train: &[usize], test: &[usize], lambda: f64| {
        let seen = if habit == "scaled_before_split" { x.clone() } else { naive::pick(&x, train) };
        let design = |rows| {
            naive::with_ones(&naive::standardize(
                &naive::pick(&x, rows),
                &seen,
                x[0].len(),
                f64::from(habit == "sample_std"),
            ))
        };
        let factors = [("lambda_times_n", train.len() as f64), ("lambda_doubled", 2.0), ("lambda_halved", 0.5)];
        let lambda = lambda * factors.iter().find(|factor| factor.0 == habit).map_or(1.0, |factor| factor.1);
        let w = naive::ridge(&design(train), &naive::pick(&y, train), |j| {
            if j > 0 || habit == "penalized_bias" { lambda } else { 0.0 }
        });
        naive::mse(&design(test), &naive::pick(&y, test), &w).powf(if habit == "rmse_for_mse" { 0.5 } else { 1.0 })
    };
    let split = train_test_split(y.len(), 0.2, Some(seed)).unwrap();
    let folds: Vec<Vec<usize>> =
        k_fold(split.train.len(), 5, Some(seed)).unwrap().iter().map(|fold| naive::pick(&split.train, fold)).collect();
    let held_out =
        |k: usize, lambda| error(&[folds[..k].concat(), folds[k + 1..].concat()].concat(), &folds[k], lambda);
    let (mean, test) = (
        LAMBDAS.map(|lambda| (0..5).map(|k| held_out(k, lambda)).sum::<f64>() / 5.0),
        LAMBDAS.map(|lambda| error(&split.train, &split.test, lambda)),
    );
    let best = |errors: [f64; 4]| LAMBDAS[(0..4).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap()];
    json!({
        "settings": {"seed": seed, "folds": 5, "lambdas": LAMBDAS},
        "answers": {"3.4": {"mean_mse": mean, "best_lambda": best(mean)}, "3.5": {"test_mse": test, "best_lambda": best(test)}},
    })
}

#[test]
fn each_habit_in_ridge_regression_is_named() {
    let Some(sandbox) = sandbox() else { return };
    let check = |habit: &str, digits: usize| verdicts(&sandbox, &rounded(&student(&sandbox, 11, habit), digits), "3");
    assert_eq!([check("", 17), check("", 3)], ["3.4 correct, 3.5 correct"; 2]);
    for habit in ["rmse_for_mse", "lambda_times_n", "lambda_doubled", "lambda_halved", "penalized_bias"] {
        assert_eq!(check(habit, 4), format!("3.4 wrong {habit}, 3.5 wrong {habit}"));
    }
    for habit in ["sample_std", "full_one_hot", "scaled_before_split"] {
        assert_eq!(check(habit, 7), format!("3.4 correct {habit}, 3.5 correct {habit}"));
    }
}

#[test]
fn a_students_own_points_are_read_from_beside_the_submission_only() {
    let Some(sandbox) = sandbox() else { return };
    sandbox.write("class/mine.csv", sandbox.read("points-blocked.csv"));
    let check = |points: &str, circle: &str| {
        let rectangles = "most_specific = [-2, 2, 0, 0.3]\nmost_general = [[-5.5, inf, -6, 0.5], [-inf, 5, -1, 1.5], [-inf, inf, -1, 0.5], [-5.5, 5, -6, 1.5]]";
        let circles = format!("most_specific = {circle}\nmost_general = {{ center = [1.25, -2.25], radius = 3.95 }}");
        sandbox.write(
            "class/s.toml",
            format!("settings.points = '{points}'\n[answers.'1.2']\n{rectangles}\n[answers.'1.3']\n{circles}"),
        );
        verdicts_on(&sandbox, "class/s.toml 1")
    };
    assert_eq!(check("mine.csv", "{ center = [0, -0.583], radius = 2.083 }"), "1.2 correct, 1.3 correct");
    assert_eq!(check("mine.csv", "{ center = [0, 0], radius = 2 }"), "1.2 correct, 1.3 wrong enclosing_circle");
    let outside = sandbox.path("points-blocked.csv");
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, sandbox.path("class/link.csv")).unwrap();
    for path in ["../points-blocked.csv", outside.to_str().unwrap(), "link.csv"] {
        assert_says(&check(path, "{ center = [0, -0.583], radius = 2.083 }"), &["1.2 wrong"], &["correct"]);
        assert_says(&sandbox.run("--check class/s.toml 1").stdout, &["inside the submission's folder"], &[]);
    }
}

#[test]
fn the_textbook_gives_the_same_answers() {
    let Some(sandbox) = sandbox() else { return };
    the_textbook_agrees(&sandbox, "3 --lambdas 1,100 --bootstraps 3 --folds 3", &["distance"]);
}

#[test]
fn a_list_of_rectangles_is_judged_without_a_search_that_explodes() {
    let Some(sandbox) = sandbox() else { return };
    for (m, given) in [(999, 1), (30, 961)] {
        let corners =
            (0..m).flat_map(|i| [(1, 1), (1, -1), (-1, 1), (-1, -1)].map(|s| (s.0 * (1 + i), s.1 * (m + 1 - i))));
        sandbox.write(
            "bo/points.csv",
            "x1,x2,y\n0,0,1\n".to_owned() + &corners.map(|(a, b)| format!("{a},{b},0\n")).collect::<String>(),
        );
        let rectangles = json!({"most_specific": [0, 0, 0, 0], "most_general": vec![[-0.5, 0.5, -0.5, 0.5]; given]});
        sandbox.write("bo/a.json", json!({"answers": {"1.2": rectangles}}).to_string());
        sandbox.run("--check bo --gradescope g.json 1.2");
        assert_says(&sandbox.read("g.json"), &["failed"], &["passed"]);
    }
}

#[test]
fn a_made_up_class_gets_its_verdicts() {
    let Some(sandbox) = sandbox() else { return };
    grades_the_made_up_class(&sandbox, "cs524-hypothesis-poly-ridge");
}

/// The hand-ins are from `bench/peers/student.py`, with two and three free choices beside their mistakes.
#[test]
fn mistakes_are_named_among_many_free_choices() {
    let Some(sandbox) = sandbox() else { return };
    sandbox.copy_from(&testkit::case("close-calls"));
    for (file, cause) in
        [("lambda-doubled.ipynb", "lambda_doubled"), ("five-departures.json", "lambda_times_n and penalized_bias")]
    {
        assert_eq!(verdicts_on(&sandbox, &format!("{file} 3")), format!("3.4 wrong {cause}, 3.5 wrong {cause}"));
    }
}
