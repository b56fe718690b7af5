#![cfg(unix)]

use testkit::Sandbox;

#[test]
fn acts_as_the_command_that_it_is_called_as() {
    let folder = Sandbox::new("");
    let makefile = include_str!("../../../Makefile");
    let assignments = makefile.lines().next().unwrap().split_whitespace().skip(2);
    for name in assignments.chain(["fitlab"]) {
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_bundle"), folder.path(name)).unwrap();
        let version = Sandbox::new(folder.path(name).to_str().unwrap()).succeeds("--version").stdout;
        assert_eq!(version, format!("{name} {}\n", env!("CARGO_PKG_VERSION")));
    }
}
