use fitlab_core::preprocessing::train_test_split;
use serde_json::{Value, json};
use testkit::assignments::*;
use testkit::{Random, Sandbox, assert_agrees, naive};

const BINARY: &str = env!("CARGO_BIN_EXE_housing-sgd");

fn sandbox() -> Option<Sandbox> {
    Sandbox::with_data(BINARY, &["housing"])
}

#[test]
fn behaves_like_every_assignment() {
    behaves_like_an_assignment(BINARY, "9");
}

#[test]
fn gives_the_reference_answers() {
    let Some(sandbox) = sandbox() else { return };
    gives_reference_answers(&sandbox, include_str!("reference/answers.json"));
}

#[test]
fn the_worked_update_is_eta_times_the_negative_gradient() {
    let answers = Sandbox::new(BINARY).json("3 5 6 7 --init normal")["answers"].clone();
    let list = |id: &str, key: &str| serde_json::from_value::<Vec<f64>>(answers[id][key].clone()).unwrap();
    let stepped: Vec<f64> =
        list("3", "weights").iter().zip(list("5", "gradient")).map(|(w, g)| w - 0.005 * g).collect();
    assert_agrees(&answers["7"]["weights"], &json!(stepped), 1e-12);
}

#[test]
fn the_findings_follow_the_run() {
    let Some(sandbox) = sandbox() else { return };
    let chapters = ["## Aim", "## Method and derivation", "## Experiments", "## Conclusion"];
    assert_says(
        &report(&sandbox, ""),
        &[&chapters[..], &["first comes within 5%", "the start is forgotten", "the training loss falls by"]].concat(),
        &["no solution"],
    );
    assert_says(
        &report(&sandbox, "--epochs 2 --eta 1e-4"),
        &["never comes within 5%", "too short to have forgotten"],
        &["first comes within"],
    );
    assert_says(
        &report(&sandbox, "--eta 1"),
        &["diverged at epoch 1", "is above the stability limit", "does not fall"],
        &["first comes within"],
    );
}

/// The answer of a student with this habit, under a learning rate of 0.002 for 30 epochs.
fn student(sandbox: &Sandbox, seed: u32, habit: &str) -> Value {
    let (table, split) = (
        naive::numbers(&sandbox.dataset("housing/housing_scale"), 0),
        train_test_split(506, 0.25, Some(seed)).unwrap(),
    );
    let x: naive::Rows =
        table.iter().map(|row| [&[1.0][usize::from(habit == "no_bias")..], &row[1..]].concat()).collect();
    let (y, mut random): (Vec<f64>, _) = (table.iter().map(|row| row[0]).collect(), Random(9));
    let mut order = split.train.repeat(30);
    if habit == "shuffles" {
        order.chunks_mut(379).for_each(|epoch| epoch.sort_by_cached_key(|_| random.below(1 << 30)));
    }
    let w = match habit {
        "full_batch" => {
            naive::descend(
                &naive::pick(&x, &split.train),
                &naive::pick(&y, &split.train),
                0.002 / 379.0,
                30,
                &|_, _| false,
            )
            .0
        }
        "double_gradient" | "unhalved_loss" => naive::sgd(&x, &y, 0.004, &order),
        _ => naive::sgd(&x, &y, 0.002, &order),
    };
    let mut losses = [&split.train, &split.test].map(|rows| {
        let factor = match habit {
            "mse_reported" | "unhalved_loss" => 1.0,
            "summed_loss" => rows.len() as f64 / 2.0,
            _ => 0.5,
        };
        factor * naive::mse(&naive::pick(&x, rows), &naive::pick(&y, rows), &w)
    });
    losses.rotate_left((habit == "train_validation_swapped").into());
    json!({"settings": {"seed": seed, "eta": 0.002, "epochs": 30, "no_shuffle": habit != "shuffles"}, "answers": {"9": {"loss_train": losses[0], "loss_val": losses[1]}}})
}

#[test]
fn answers_are_recomputed_under_the_stated_settings() {
    let Some(sandbox) = sandbox() else { return };
    assert_eq!(verdicts(&sandbox, &rounded(&student(&sandbox, 7, ""), 3), ""), "9 correct");
    for habit in [
        "no_bias",
        "double_gradient",
        "mse_reported",
        "unhalved_loss",
        "summed_loss",
        "full_batch",
        "train_validation_swapped",
    ] {
        let status = if habit.ends_with("_loss") { "correct" } else { "wrong" };
        assert_eq!(verdicts(&sandbox, &rounded(&student(&sandbox, 7, habit), 6), ""), format!("9 {status} {habit}"));
    }
    assert_eq!(verdicts(&sandbox, &student(&sandbox, 7, ""), "--seed 42"), "9 wrong");
    for (key, value, words) in [
        ("epochs", json!(1_000_000_000), "from 1 to 5000"),
        ("eta", json!(-1), "positive"),
        ("init", json!("ones"), "ones"),
    ] {
        let mut submission = student(&sandbox, 7, "");
        submission["settings"][key] = value;
        verdicts(&sandbox, &submission, "--out o");
        assert_says(&sandbox.read("o/feedback/student.md"), &["was not used", words], &[]);
    }
}

#[test]
fn an_unrecorded_split_or_shuffle_is_plausible_and_earns_nothing() {
    let Some(sandbox) = sandbox() else { return };
    assert_eq!(verdicts(&sandbox, &student(&sandbox, 7, "shuffles"), ""), "9 plausible");
    let mut submission = student(&sandbox, 98_765, "");
    submission["settings"].as_object_mut().unwrap().remove("seed");
    assert_eq!(verdicts(&sandbox, &submission, "--out o"), "9 plausible");
    assert_eq!(sandbox.read("o/grades.csv"), "name,9,score,max_score,review,error\nstudent,,,1,9,\n");
    assert_says(&sandbox.read("o/feedback/student.md"), &["random draws", "the seed"], &[]);
    submission["answers"]["9"]["loss_train"] = json!(4.321);
    assert_eq!(verdicts(&sandbox, &submission, ""), "9 wrong");
}

#[test]
fn the_textbook_gives_the_same_answers() {
    let Some(sandbox) = sandbox() else { return };
    the_textbook_agrees(&sandbox, "--epochs 20", &[]);
}

#[test]
fn a_made_up_class_gets_its_verdicts() {
    let Some(sandbox) = sandbox() else { return };
    grades_the_made_up_class(&sandbox, "housing-sgd");
}

#[test]
fn a_notebooks_weights_explain_its_losses_where_our_own_shuffle_gives_one_by_chance() {
    let Some(sandbox) = sandbox() else { return };
    let log = "seed = 2401\nvalidation_fraction = 0.3\neta = 0.002\nloss_train: 10.62\nloss_val: 12.48\n\
        weights: [9.6466, -6.088, 1.4724, 0.057814, 1.3045, -4.1831, 9.7106, 0.39086, -7.3748, 2.8836, -2.6787, \
        -4.7663, 1.3274, -9.9503]\n";
    sandbox.write("ada.log", log);
    assert_eq!(verdicts_on(&sandbox, "ada.log"), "9 correct");
}
