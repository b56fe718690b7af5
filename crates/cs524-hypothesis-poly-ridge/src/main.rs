fn main() -> std::process::ExitCode {
    cs524_hypothesis_poly_ridge::main()
}
