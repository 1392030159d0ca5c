//! The `retroperft` command.

fn main() -> std::process::ExitCode {
    retroperft::cli::run()
}
