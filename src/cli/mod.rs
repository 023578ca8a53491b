//! The command line. It translates, and holds no logic of its own.

use std::process::ExitCode;

/// Runs `codegraph` with the arguments of this process.
pub fn main() -> ExitCode {
    ExitCode::SUCCESS
}
