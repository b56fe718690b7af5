fn main() -> std::process::ExitCode {
    crime_gd::main()
}
