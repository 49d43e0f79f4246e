//! The `loci` command. It is internal, and only its flags, its output and its exit status are kept compatible.

mod arguments;
mod commands;
mod failure;
mod inputs;
mod machine;
mod outputs;
mod step_times;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use arguments::Loci;
use failure::Failure;
use terminal::print;

/// Does what the process's arguments say. The status is 0 if it is done, 1 if the world, snapshot or run is at fault,
/// 2 for wrong usage, and 128 plus the signal's number if it was asked to stop.
pub fn main() -> ExitCode {
    let printed = commands::run(Loci::parse().command);
    let Err(failure) = printed.and_then(|text| print(&text)) else { return ExitCode::SUCCESS };
    let (label, status) = match failure {
        Failure::Stopped(_, signal) => ("stopped", signal.exit_status()),
        Failure::Usage(_) => ("error", 2),
        _ => ("error", 1),
    };
    // With standard error gone too, the status is all that is left to say it.
    let _ = writeln!(std::io::stderr(), "{label}: {failure}");
    ExitCode::from(status)
}
