//! The `loci` command, whose code is in `tools/cli`.

fn main() -> std::process::ExitCode {
    loci_cli::main()
}
