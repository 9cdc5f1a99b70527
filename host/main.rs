fn main() -> std::process::ExitCode {
    subwatch::cli::main()
}
