//! Installing into every client but Claude Code, from the description that its folder gives.

mod examination;
mod hook_table;
mod plugin;
mod servers;
mod toml_servers;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

pub use self::examination::{examine, is_installed};
use self::servers::Servers;
use super::change::FileChange;
use super::install::{Edit, Plan, Request};
use super::json_file::{JsonFile, Syntax};
use super::registration::{SERVER_NAME, Scope};
use super::server::ServerStatus;
use crate::base::programs;
use crate::clients::agent::{Agent, HookTable, Location, Registration};
use crate::workspace::Workspace;

const UP_TO_DATE: &str = "already up to date";
const ABSENT: &str = "nothing of codegraph's to remove";

/// One client's files in one scope.
struct Site<'a> {
    agent: &'static Agent,
    scope: Scope,
    workspace: &'a Result<Workspace>,
}

/// `folder` holds the binaries.
pub(super) fn install(agent: &'static Agent, request: &Request, folder: &Path) -> Result<Plan> {
    let site = Site { agent, scope: request.scope, workspace: &request.workspace };
    let mut advice = Vec::new();
    let edits = match &agent.registration {
        Registration::Plugin(source) => {
            let change = plugin::place(&site, source, folder)?;
            vec![edit(change, "the plugin, with the hooks and the MCP server", Some(UP_TO_DATE))]
        }
        Registration::Table(table) => {
            let (file, mut servers) = site.open(table)?;
            hook_table::register(&file.root(), &site, table, folder)
                .with_context(|| format!("cannot extend {}", file.path.display()))?;
            if servers.status() == ServerStatus::Foreign {
                advice.push(format!("{}; {}.", conflict(&servers), site.remedy()));
            } else {
                servers.register(table, &site.scope.command(folder, programs::MAIN)?)?;
            }
            if site.scope == Scope::User && programs::on_path(programs::MAIN).is_none() {
                advice.push(format!(
                    "Add {} to PATH, or the agent of {} will not find `codegraph` in its shell.",
                    folder.display(),
                    agent.title
                ));
            }
            edits_of(&file, &servers, "", UP_TO_DATE)?
        }
    };
    advice.push(agent.next_step.into());
    Ok(Plan { edits, advice, ..Plan::default() })
}

pub(super) fn uninstall(agent: &'static Agent, request: &Request) -> Result<Plan> {
    let site = Site { agent, scope: request.scope, workspace: &request.workspace };
    let edits = match &agent.registration {
        Registration::Plugin(_) => {
            vec![edit(plugin::remove(&site)?, "removed the plugin", Some(ABSENT))]
        }
        Registration::Table(table) => {
            let (file, mut servers) = site.open(table)?;
            hook_table::remove_all(&file.root(), table);
            servers.unregister()?;
            edits_of(&file, &servers, "removed ", ABSENT)?
        }
    };
    Ok(Plan { edits, ..Plan::default() })
}

fn edit(change: FileChange, summary: &str, if_unchanged: Option<&'static str>) -> Edit {
    Edit { change, if_changed: summary.into(), if_unchanged }
}

fn edits_of(
    hooks: &JsonFile,
    servers: &Servers,
    verb: &str,
    if_unchanged: &'static str,
) -> Result<Vec<Edit>> {
    let of_hooks = |what| Ok(edit(change_of(hooks)?, &format!("{verb}{what}"), Some(if_unchanged)));
    match servers.change()? {
        Some(change) => {
            Ok(vec![of_hooks("the hooks")?, edit(change, &format!("{verb}the MCP server"), None)])
        }
        None => of_hooks("the hooks and the MCP server").map(|it| vec![it]),
    }
}

/// A file that is left with no settings goes, since some clients reject one without its list.
fn change_of(file: &JsonFile) -> Result<FileChange> {
    let change = file.change()?;
    let text = change.after.as_deref().unwrap_or_default();
    let rest = serde_json::from_slice::<serde_json::Map<_, _>>(text);
    let is_emptied = rest.is_ok_and(|rest| rest.keys().all(|key| key == hook_table::VERSION));
    Ok(if is_emptied && change.is_needed() && !change.path.is_symlink() {
        FileChange { after: None, ..change }
    } else {
        change
    })
}

fn conflict(servers: &Servers) -> String {
    let path = servers.path.display();
    format!("{path} has another MCP server named {SERVER_NAME}, so ours is not registered")
}

impl Site<'_> {
    fn path_of(&self, location: &Location) -> Result<PathBuf> {
        ensure!(
            self.scope != Scope::Local,
            "the local scope is only for Claude Code; give {} `--scope user` or `--scope project`",
            self.agent.title
        );
        let place = self.scope.place(self.workspace)?;
        self.agent.path_of(location, place).context("there is no home folder; set HOME")
    }

    fn open(&self, table: &HookTable) -> Result<(JsonFile, Servers)> {
        let syntax = Syntax { client: self.agent.title, has_comments: table.has_comments };
        let hooks = JsonFile::open_as(&self.path_of(&self.agent.hooks_file)?, syntax)?;
        let servers = Servers::open(self.path_of(&table.servers_file)?, syntax, &hooks)?;
        Ok((hooks, servers))
    }

    /// A command line for this client and scope.
    fn command(&self, subcommand: &str) -> String {
        format!("`codegraph {subcommand} {}{}`", self.agent.arguments(), self.scope.flag())
    }

    fn remedy(&self) -> String {
        format!("to replace it, remove that entry and run {}", self.command("install"))
    }
}
