//! The commands that set codegraph up and check that it works.

use std::fmt::Display;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Args, CommandFactory, Subcommand};
use serde::Serialize;

use super::{Cli, Global, NEGATIVE, print};
use crate::commands::arguments::one_of;
use crate::frontends::mcp;
use crate::setup::install::{self, Request};
use crate::setup::{Chosen, Scope, doctor, eval};
use crate::steer;

#[derive(Subcommand)]
pub enum Command {
    /// Add the hooks and the MCP server to an agent's client, and to Claude Code also the skills
    /// and allow rules
    Install {
        #[command(flatten)]
        target: Target,
        /// Also send Claude Code's requests through `codegraph proxy`, which then starts by itself
        #[arg(long)]
        proxy: bool,
    },
    /// Remove what `install` added, and nothing else
    Uninstall(Target),
    /// Check the settings, the binaries, the hooks and the index, and name the fix for each fault
    Doctor(Clients),
    /// Check the hooks' decisions against a verdict table, in every mode
    Eval {
        /// Your own table, to be played in the repository around the current folder or at --root
        #[arg(long, value_name = "FILE")]
        table: Option<PathBuf>,
        /// Play your table in the built-in fixtures
        #[arg(long, requires = "table")]
        fixtures: bool,
        #[command(flatten)]
        clients: Clients,
    },
    /// Serve the queries to an MCP client on standard input and output
    Mcp,
    /// Print the script that completes codegraph's commands in a shell
    Completions { shell: clap_complete::Shell },
    #[command(name = steer::WORKER_COMMAND, hide = true)]
    HookJob,
}

#[derive(Args)]
pub struct Clients {
    /// The agents' clients, apart by commas. Without it, Claude Code; for `doctor`, each that is
    /// set up
    #[arg(long = "client", value_name = "CLIENT", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Chosen::names()))]
    names: Vec<String>,
}

#[derive(Args)]
pub struct Target {
    #[command(flatten)]
    clients: Clients,
    /// Yours for every project, the project's shared settings, or yours for this project
    #[arg(long, default_value = "user", value_parser = one_of(&Scope::ALL, Scope::name))]
    scope: Scope,
    /// Print the diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Command {
    pub fn run(self, global: &Global) -> Result<ExitCode> {
        let request = |Target { scope, dry_run, .. }| Request {
            scope,
            dry_run,
            workspace: global.workspace(),
        };
        match self {
            Self::Install { target, proxy } => {
                let port = proxy.then(super::proxy::chosen_port).transpose()?;
                let clients = Chosen::present(&target.clients.names)?;
                tell(global, &install::install(&clients, &request(target), port)?, true)
            }
            Self::Uninstall(target) => {
                let clients = Chosen::named(&target.clients.names);
                tell(global, &install::uninstall(&clients, &request(target))?, true)
            }
            Self::Doctor(Clients { names }) => {
                let examination = if names.is_empty() {
                    doctor::examine(&global.workspace())
                } else {
                    doctor::examine_for(&Chosen::present(&names)?, &global.workspace())
                };
                tell(global, &examination, examination.is_sound())
            }
            Self::Eval { table, fixtures, clients } => {
                let is_own_root = table.is_some() && !fixtures;
                let root = is_own_root
                    .then(|| global.workspace())
                    .transpose()?
                    .map(|workspace| workspace.root);
                let clients = Chosen::named(&clients.names);
                let evaluation = eval::evaluate(&clients, table.as_deref(), root.as_deref())?;
                tell(global, &evaluation, evaluation.mismatches.is_empty())
            }
            Self::Mcp => mcp::serve(global.root.clone()).map(|()| ExitCode::SUCCESS),
            Self::Completions { shell } => {
                // The generator panics on a closed pipe, so it writes to memory.
                let mut script = Vec::new();
                clap_complete::generate(
                    shell,
                    &mut Cli::command(),
                    crate::base::programs::MAIN,
                    &mut script,
                );
                print(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
            }
            Self::HookJob => crate::commands::worker::serve().map(|()| ExitCode::SUCCESS),
        }
    }
}

fn tell(global: &Global, report: &(impl Display + Serialize), is_good: bool) -> Result<ExitCode> {
    print(&if global.json { serde_json::to_string(report)? } else { report.to_string() })?;
    Ok(if is_good { ExitCode::SUCCESS } else { ExitCode::from(NEGATIVE) })
}
