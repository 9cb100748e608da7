fn main() -> std::process::ExitCode {
    yourturn::cli::main()
}
