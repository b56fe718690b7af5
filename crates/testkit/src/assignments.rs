//! What holds for all five assignments.

use serde_json::{Value, json};

use crate::{Run, Sandbox, assert_agrees};

#[track_caller]
pub fn assert_says(text: &str, present: &[&str], absent: &[&str]) {
    present.iter().for_each(|words| assert!(text.contains(words), "{words:?} is not in:\n{text}"));
    absent.iter().for_each(|words| assert!(!text.contains(words), "{words:?} is in:\n{text}"));
}

/// Each case of a reference file: its arguments, its tolerance and its answers.
pub fn gives_reference_answers(sandbox: &Sandbox, reference: &str) {
    let cases = serde_json::from_str::<Value>(reference).unwrap()["cases"].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    for case in cases {
        let arguments: Vec<&str> = case["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
        let results = sandbox.json(&arguments.join(" ").replace("{here}", "."));
        assert_agrees(&results["answers"], &case["answers"], case["rtol"].as_f64().unwrap());
    }
}

/// The Markdown report of a run, without its backslashes.
pub fn report(sandbox: &Sandbox, arguments: &str) -> String {
    let _ = std::fs::remove_dir_all(sandbox.path("said"));
    sandbox.succeeds(&format!("{arguments} --out said"));
    sandbox
        .read(if sandbox.path("said/report.md").exists() { "said/report.md" } else { "said/selection/report.md" })
        .replace('\\', "")
}

/// With no data and no network: runs on stand-ins and says so, repeats exactly, and survives bad calls.
pub fn behaves_like_an_assignment(binary: &str, some_id: &str) {
    let sandbox = Sandbox::new(binary);
    let name = std::path::Path::new(binary).file_stem().unwrap().to_str().unwrap();
    let run = sandbox.succeeds("");
    assert_says(&(run.stdout + &run.stderr), &["Stand-in data", "make datasets", "output/stand-in"], &[]);
    let folder = format!("output/stand-in/{name}");
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let files = sandbox.files(&folder);
    assert!(files["report.pdf"].starts_with(b"%PDF"));
    let figures: Vec<&String> = files.keys().filter(|file| file.ends_with(".svg")).collect();
    assert!(!figures.is_empty());
    for figure in figures {
        assert_says(&text(&files[figure]), &["Stand-in data"], &["NaN"]);
        assert!(files[&figure.replace(".svg", ".png")].starts_with(b"\x89PNG"));
    }

    let again: Run = sandbox.command("--offline --json").env("RAYON_NUM_THREADS", "3").output().unwrap().into();
    assert_agrees(&again.json(), &json!({"assignment": name, "data": "stand-in"}), 0.0);
    assert_agrees(&again.json(), &serde_json::from_slice(&files["results.json"]).unwrap(), 1e-8);
    let listed: Vec<Value> =
        sandbox.json("--list").as_array().unwrap().iter().map(|exercise| exercise["id"].clone()).collect();
    assert_eq!(again.json()["answers"].as_object().unwrap().keys().map(|id| json!(id)).collect::<Vec<_>>(), listed);

    assert_eq!(sandbox.json(some_id)["answers"], json!({some_id: again.json()["answers"][some_id]}));
    sandbox.write("empty.csv", "");
    sandbox.write("cut.csv", "a,b,c\n1,2,3\n4,5,6\n7,8,9\n1,2");
    sandbox.refuses("7.z", &["no exercise", some_id]);
    sandbox.refuses("--data absent.csv", &["absent.csv"]);
    sandbox.refuses("--data empty.csv", &["empty.csv", "no rows"]);
    sandbox.refuses("--data cut.csv", &["cut.csv", "line 5", "expected 3 fields"]);
    sandbox.refuses("--out empty.csv/below", &["cannot write"]);
    sandbox.refuses("--check empty.csv", &["stand-in"]);
    sandbox.write("blocked/report.md", "earlier");
    sandbox.write("blocked/results.json/in the way", "");
    sandbox.refuses("--out blocked", &["cannot write", "report.md", "--force"]);
    sandbox.refuses("--out blocked --force", &["cannot write", "results.json"]);
    assert_eq!((sandbox.read("blocked/report.md").as_str(), sandbox.files("blocked").len()), ("earlier", 2));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let closed = Run::from(sandbox.command("--list").stdout(writer).output().unwrap());
    assert_eq!((closed.code, closed.stderr.as_str()), (Some(0), ""));

    let mut after = sandbox.files(&folder);
    after.retain(|file, _| !file.starts_with("selection/"));
    assert!(after == files, "a second run, a selection or a bad call changed the first run's files");
    assert_says(&sandbox.succeeds("--completions bash").stdout, &["--offline"], &[]);
}

/// Floats with that many significant digits, as a student would copy them.
pub fn rounded(value: &Value, digits: usize) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| rounded(item, digits)).collect(),
        Value::Object(entries) => entries.iter().map(|(key, item)| (key.clone(), rounded(item, digits))).collect(),
        _ if value.is_f64() => json!(format!("{:.*e}", digits - 1, value.as_f64().unwrap()).parse::<f64>().unwrap()),
        _ => value.clone(),
    }
}

/// Each verdict on `submission`, as "id status" or "id status cause", joined by commas.
pub fn verdicts(sandbox: &Sandbox, submission: &Value, flags: &str) -> String {
    sandbox.write("class/student.json", submission.to_string());
    verdicts_on(sandbox, &format!("class/student.json {flags}"))
}

pub fn verdicts_on(sandbox: &Sandbox, arguments: &str) -> String {
    let run = sandbox.run(&format!("--json --check {arguments}"));
    let result = &run.json()["submissions"][0];
    let Some(verdicts) = result["verdicts"].as_object() else {
        assert_eq!(run.code, Some(1));
        return format!("error: {}", result["error"].as_str().unwrap());
    };
    assert_eq!(run.code, Some(verdicts.values().any(|verdict| verdict["status"] != "correct").into()));
    let line = |(id, verdict): (&String, &Value)| {
        format!("{id} {} {}", verdict["status"].as_str().unwrap(), verdict["cause"].as_str().unwrap_or(""))
    };
    verdicts.iter().map(|entry| line(entry).trim().to_owned()).collect::<Vec<_>>().join(", ")
}

/// `--textbook` gives the answers of the fast path, apart from the `unstable` keys, which rounding decides.
pub fn the_textbook_agrees(sandbox: &Sandbox, arguments: &str, unstable: &[&str]) {
    fn without(value: &mut Value, keys: &[&str]) {
        value.as_object_mut().into_iter().for_each(|entries| entries.retain(|key, _| !keys.contains(&key.as_str())));
        match value {
            Value::Object(entries) => entries.values_mut().for_each(|inner| without(inner, keys)),
            Value::Array(items) => items.iter_mut().for_each(|inner| without(inner, keys)),
            _ => {}
        }
    }
    let mut fast = sandbox.json(arguments)["answers"].take();
    without(&mut fast, unstable);
    assert_agrees(&sandbox.json(&format!("{arguments} --textbook"))["answers"], &fast, 1e-7);
}

/// The made-up class of `cases/class`, from independent NumPy solutions, gets its model-labelled verdicts.
pub fn grades_the_made_up_class(sandbox: &Sandbox, sheet: &str) {
    sandbox.copy_from(&crate::case(&format!("class/{sheet}")));
    let truths: Value = serde_json::from_str(include_str!("../cases/class/truth.json")).unwrap();
    let graded = sandbox.run("--check . --json --out grades").json();
    for (name, truth) in truths[sheet].as_object().unwrap() {
        let student = graded["submissions"].as_array().unwrap().iter().find(|it| it["name"] == **name).unwrap();
        let verdicts = &student["verdicts"];
        let listed = |key: &str| truth[key].as_array().unwrap().iter().map(|word| word.as_str().unwrap());
        for id in listed("correct") {
            assert_eq!(verdicts[id]["status"], "correct", "{name} {id}");
        }
        for verdict in listed("not_correct").filter_map(|id| verdicts.get(id)) {
            let [score, most] = ["score", "max_score"].map(|key| verdict[key].as_f64().unwrap());
            let is_fair = score == 0.0 || (truth["kind"] != "empty" && score < most);
            assert!(verdict["status"] != "correct" && is_fair, "{name}: {verdict}");
        }
        let all = verdicts.as_object().unwrap().values();
        let named: Vec<&Value> = all.flat_map(|verdict| verdict["causes"].as_array().unwrap()).collect();
        listed("causes").for_each(|cause| assert!(named.contains(&&json!(cause)), "{name}: {cause}"));
    }
}
