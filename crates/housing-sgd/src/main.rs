fn main() -> std::process::ExitCode {
    housing_sgd::main()
}
