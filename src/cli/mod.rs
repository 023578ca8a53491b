//! The command line. It translates, and holds no logic of its own.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

/// A map of your repository for coding agents
#[derive(Parser)]
#[command(name = "codegraph", version)]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

/// The flags of every command.
#[derive(Args)]
#[command(next_help_heading = "Global options")]
struct Global {
    /// Work on this folder, not on the git worktree around the current one
    #[arg(long, global = true, env = "CODEGRAPH_ROOT", value_name = "PATH")]
    root: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

/// Each group is an enum in a file of its own, flattened here, with a `run(self, &Global) -> Result<ExitCode>`.
#[derive(Subcommand)]
enum Command {
    /// Print the root
    Root,
}

/// The exit code for nothing found or a failed check.
const NEGATIVE: u8 = 1;
const ERROR: u8 = 2;

/// Runs `codegraph` with the arguments of this process.
pub fn main() -> ExitCode {
    let Cli { global, command } = Cli::parse();
    let outcome = match command {
        Command::Root => {
            global.workspace().and_then(|it| print(&it.root.display().to_string())).map(|()| ExitCode::SUCCESS)
        }
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("codegraph: {error:#}");
        ExitCode::from(ERROR)
    })
}

impl Global {
    /// The workspace that the command is about.
    fn workspace(&self) -> Result<crate::workspace::Workspace> {
        crate::workspace::Workspace::around(self.root.as_deref().unwrap_or(".".as_ref()))
    }
}

/// Prints text as whole lines.
fn print(text: &str) -> Result<()> {
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    Ok(write!(io::stdout().lock(), "{text}{end}")?)
}
