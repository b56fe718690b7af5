fn main() -> std::process::ExitCode {
    fitlab::main()
}
