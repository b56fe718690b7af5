//! Nothing that we did not write is ever lost.

use std::fs::File;

use testkit::assignments::assert_says;
use testkit::{Run, Sandbox};

const ROWS: &str = "x,wood,y\n1,oak,2\n2,elm,5\n3,oak,6\n4,elm,9\n5,oak,11\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_fitlab"));
    sandbox.write("s.csv", ROWS);
    sandbox.succeeds("fit s.csv --model m.json");
    sandbox
}

#[test]
fn a_report_touches_only_its_own_unchanged_files() {
    let sandbox = sandbox();
    sandbox.write("r/report.md", "![Figure 1](figures/mine.svg)\n");
    sandbox.write("r/figures/mine.svg", "mine");
    let before = sandbox.files("");
    sandbox.refuses("fit s.csv --report r", &["report.md", "--force"]);
    assert!(sandbox.files("") == before);

    sandbox.succeeds("fit s.csv --report r --force --lambda auto");
    sandbox.write("r/figures/lambda.svg", "retouched");
    sandbox.succeeds("fit s.csv --report r");
    assert_eq!([sandbox.read("r/figures/mine.svg"), sandbox.read("r/figures/lambda.svg")], ["mine", "retouched"]);
    assert!(!sandbox.path("r/figures/lambda.png").exists());
    sandbox.write("r/report.md", "edited");
    sandbox.refuses("fit s.csv --report r", &["report.md", "changed"]);
}

#[test]
fn an_input_is_never_an_output_under_any_name() {
    let sandbox = sandbox();
    sandbox.write("b/figures/fit.csv", ROWS);
    std::fs::hard_link(sandbox.path("s.csv"), sandbox.path("twin.csv")).unwrap();
    let before = sandbox.files("");
    for arguments in [
        "fit b/figures/fit.csv --report b --force",
        "fit s.csv --model new/../s.csv",
        "fit s.csv --model twin.csv",
        "predict m.json s.csv --out ./m.json",
    ] {
        sandbox.refuses(arguments, &["is an input"]);
    }
    let piped = sandbox.command("fit - --model s.csv").stdin(File::open(sandbox.path("s.csv")).unwrap()).output();
    assert_says(&Run::from(piped.unwrap()).stderr, &["is an input"], &[]);
    assert!(sandbox.files("") == before);
}

#[test]
fn a_log_is_appended_to_and_a_read_only_file_stays() {
    let sandbox = sandbox();
    sandbox.write("log", "earlier\n");
    let log = File::options().append(true).open(sandbox.path("log")).unwrap();
    assert!(sandbox.command("predict m.json s.csv --out /dev/stdout").stdout(log).status().unwrap().success());
    assert!(sandbox.read("log").starts_with("earlier\nprediction\n"));

    let mut permissions = sandbox.path("log").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(sandbox.path("log"), permissions).unwrap();
    sandbox.refuses("predict m.json s.csv --out log", &["read-only"]);
}

#[test]
fn a_killed_run_leaves_no_spool_behind() {
    let sandbox = sandbox();
    std::fs::create_dir(sandbox.path("tmp")).unwrap();
    let mut command = sandbox.command("fit -");
    let mut child = command.env("TMPDIR", sandbox.path("tmp")).stdin(std::process::Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the spool is open by the time this returns.
    std::io::Write::write_all(child.stdin.as_mut().unwrap(), &[b'1'; 1 << 20]).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(sandbox.files("tmp").is_empty());
}

#[test]
fn each_row_has_its_own_line_of_predictions() {
    let sandbox = sandbox();
    sandbox.write("clean.csv", "x,wood\n1,oak\n2,elm\n");
    sandbox.write("gaps.csv", "x,wood\n,\n1,OAK\n,\n2,Elm\n,\n");
    let clean = sandbox.succeeds("predict m.json clean.csv").stdout;
    let [header, first, second] = clean.lines().collect::<Vec<_>>()[..] else { panic!("{clean}") };
    let aligned = format!("{header}\n\"\"\n{first}\n\"\"\n{second}\n");
    assert_eq!(sandbox.succeeds("predict m.json gaps.csv --on-unseen reference").stdout, aligned);
    assert_eq!(sandbox.succeeds("predict m.json gaps.csv --on-missing blank").stdout, aligned + "\"\"\n");

    sandbox.write("train.svm", "5\n7 1:1\n4 2:1\n9 1:2\n");
    sandbox.write("zeros.svm", "1\n0\n");
    sandbox.succeeds("fit train.svm --model svm.json");
    assert_eq!(sandbox.succeeds("predict svm.json zeros.svm").stdout, "prediction\n5.0\n5.0\n");
}
