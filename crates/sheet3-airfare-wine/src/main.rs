fn main() -> std::process::ExitCode {
    sheet3_airfare_wine::main()
}
