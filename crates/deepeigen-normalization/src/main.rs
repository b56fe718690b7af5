fn main() -> std::process::ExitCode {
    deepeigen_normalization::main()
}
