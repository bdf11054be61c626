fn main() -> std::process::ExitCode {
    snapjudge::cli::main()
}
