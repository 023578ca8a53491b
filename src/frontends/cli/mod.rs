//! The command line. It translates, and holds no logic of its own.

mod proxy;
mod setup;
mod terminal;

use std::env;
use std::fmt::Display;
use std::io::{self, Write};
use std::iter::successors;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::terminal::Terminal;
use crate::base::state;
use crate::commands::ask::{FALLBACK, Reply, Request};
use crate::commands::table;
use crate::memory::usage::{Invocation, Kind};
use crate::workspace::Workspace;
use crate::workspace::trust::Caller;

/// A map of your repository for coding agents
#[derive(Parser)]
#[command(
    name = "codegraph",
    version,
    after_help = "Exit codes: 0 for an answer, 1 for nothing found, 2 for an error."
)]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

/// The commands of the table, and then those that start or set up a front end.
#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Table(table::Command),
    #[command(flatten)]
    Proxy(proxy::Command),
    #[command(flatten)]
    Setup(setup::Command),
}

#[derive(Args)]
struct Global {
    /// Work on this folder, not on the git worktree around the current one [env: CODEGRAPH_ROOT]
    #[arg(long, global = true, value_name = "PATH", help_heading = "Global options")]
    root: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    #[arg(skip)]
    invocation: Invocation,
    #[arg(skip)]
    terminal: Terminal,
}

/// The exit code for nothing found or a failed check.
const NEGATIVE: u8 = 1;
const ERROR: u8 = 2;

/// Runs `codegraph` with the arguments of this process.
pub fn main() -> ExitCode {
    let Cli { mut global, command } = match parse() {
        Ok(cli) => cli,
        Err(usage) => return report_usage(&usage),
    };
    global.root = global.root.or_else(|| state::variable("CODEGRAPH_ROOT").map(PathBuf::from));
    if !matches!(command, Command::Proxy(_)) {
        crate::base::threads::start_global_pool();
    }
    let outcome = match command {
        Command::Table(command) => {
            let reply = command.run(global.request());
            global.terminal.clear();
            reply.and_then(|reply| deliver(&reply))
        }
        Command::Proxy(command) => command.run(),
        Command::Setup(command) => command.run(&global),
    };
    outcome.unwrap_or_else(|error| {
        // The reader has what it wanted, as `head` does.
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        if global.json {
            let _ = print(&serde_json::json!({ "error": format!("{error:#}") }).to_string());
        }
        warn(global.request().explain(&error));
        ExitCode::from(ERROR)
    })
}

fn parse() -> Result<Cli, clap::Error> {
    let matches = Cli::command().try_get_matches()?;
    let mut cli = Cli::from_arg_matches(&matches)?;
    let names: Vec<&str> =
        successors(matches.subcommand(), |(_, inner)| inner.subcommand()).map(|it| it.0).collect();
    let words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    cli.global.invocation = Invocation {
        kind: if crate::clients::caller() == Caller::Agent { Kind::Shell } else { Kind::Person },
        name: names.join(" "),
        arguments: words.filter(|word| !names.contains(&word.as_str())).collect(),
    };
    Ok(cli)
}

/// Clap reports `--help` and `--version` as errors too.
fn report_usage(usage: &clap::Error) -> ExitCode {
    let _ = usage.print();
    if !usage.use_stderr() {
        return ExitCode::SUCCESS;
    }
    if crate::clients::caller() == Caller::Agent {
        let _ = writeln!(io::stderr(), "{FALLBACK}");
    }
    ExitCode::from(ERROR)
}

impl Global {
    /// The workspace that the command is about.
    fn workspace(&self) -> Result<Workspace> {
        self.request().workspace()
    }

    fn request(&self) -> Request<'_> {
        Request {
            root: self.root.clone(),
            working_directory: ".".into(),
            caller: crate::clients::caller(),
            json: self.json,
            budget: None,
            observer: &self.terminal,
            invocation: self.invocation.clone(),
        }
    }
}

fn deliver(reply: &Reply) -> Result<ExitCode> {
    reply.warnings.iter().for_each(warn);
    print(&reply.text)?;
    Ok(if reply.is_negative { ExitCode::from(NEGATIVE) } else { ExitCode::SUCCESS })
}

/// Prints text as whole lines.
fn print(text: &str) -> Result<()> {
    let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    Ok(write!(io::stdout().lock(), "{text}{end}")?)
}

/// A message may quote a repository's config, which must not steer the terminal.
fn warn(message: impl Display) {
    let message = message.to_string().replace(|c: char| c.is_control() && c != '\n', " ");
    let _ = writeln!(io::stderr(), "codegraph: {message}");
}
