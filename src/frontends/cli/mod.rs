//! The command line. It translates, and holds no logic of its own.

mod export;
mod grep;
mod knowledge;
mod proxy;
mod queries;
mod reports;
mod setup;
mod upkeep;

use std::env;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::iter::successors;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use indicatif::{ProgressBar, ProgressStyle};

use crate::base::state;
use crate::commands::ask::{FALLBACK, Reply, Request};
use crate::graph::Context;
use crate::memory::usage::{Invocation, Kind};
use crate::render::Answer;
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

/// Each group is an enum in a file of its own, with a `run(self, &Global)`.
#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Query(queries::Command),
    /// Search the text of the files, with hits grouped by enclosing symbol
    Grep(grep::Grep),
    #[command(flatten)]
    Knowledge(knowledge::Command),
    #[command(flatten)]
    Report(reports::Command),
    #[command(flatten)]
    Upkeep(upkeep::Command),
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
}

#[derive(Args, Clone, Copy, Default)]
struct BudgetArg {
    /// The most tokens to print, or 0 for no limit [default: 4000, and no limit for JSON]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<usize>,
}

/// The exit code for nothing found or a failed check.
const NEGATIVE: u8 = 1;
const ERROR: u8 = 2;
/// A refresh that is over by now shows no bar.
const PATIENCE: Duration = Duration::from_millis(150);

/// Runs `codegraph` with the arguments of this process.
pub fn main() -> ExitCode {
    let Cli { mut global, command } = match parse() {
        Ok(cli) => cli,
        Err(usage) => return report_usage(&usage),
    };
    global.root = global.root.or_else(|| state::variable("CODEGRAPH_ROOT").map(PathBuf::from));
    let outcome = match command {
        Command::Query(command) => command.run(&global),
        Command::Grep(command) => command.run(&global),
        Command::Report(command) => command.run(&global),
        Command::Knowledge(command) => command.run(&global),
        Command::Upkeep(command) => command.run(&global),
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

    /// Refreshes the index, and prints the answer to a question about it.
    fn ask<A: Answer>(
        &self,
        budget: BudgetArg,
        question: impl FnOnce(&Context<'_>) -> Result<A>,
    ) -> Result<ExitCode> {
        deliver(
            &self.with_progress(|request| {
                Request { budget: budget.budget, ..request }.ask(question)
            })?,
        )
    }

    /// Prints an answer that is not about the code.
    fn tell(&self, answer: &impl Answer) -> Result<ExitCode> {
        self.tell_within(BudgetArg::default(), answer)
    }

    fn tell_within(
        &self,
        BudgetArg { budget }: BudgetArg,
        answer: &impl Answer,
    ) -> Result<ExitCode> {
        deliver(&Request { budget, ..self.request() }.tell(answer)?)
    }

    fn request(&self) -> Request<'static> {
        let (root, caller, invocation) =
            (self.root.clone(), crate::clients::caller(), self.invocation.clone());
        Request {
            root,
            working_directory: ".".into(),
            caller,
            json: self.json,
            budget: None,
            progress: None,
            invocation,
        }
    }

    /// On a terminal, a long refresh shows a bar, which is gone when `work` is done.
    fn with_progress<T>(&self, work: impl FnOnce(Request<'_>) -> T) -> T {
        with_bar("Indexing {bar:32} {pos}/{len} files", |show| {
            work(Request { progress: Some(show), ..self.request() })
        })
    }
}

/// Lends `work` a function to tell how much is done, and of how much. Only a terminal shows it.
fn with_bar<T>(template: &str, work: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T) -> T {
    let (began, bar, is_seen) = (Instant::now(), OnceLock::new(), io::stderr().is_terminal());
    let style =
        || ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let outcome = work(&|done, total| {
        if is_seen && began.elapsed() > PATIENCE {
            let bar = bar.get_or_init(|| ProgressBar::no_length().with_style(style()));
            bar.set_length(total as u64);
            bar.set_position(bar.position().max(done as u64));
        }
    });
    bar.get().inspect(|bar| bar.finish_and_clear());
    outcome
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

fn warn(message: impl Display) {
    let _ = writeln!(io::stderr(), "codegraph: {message}");
}
