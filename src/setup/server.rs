//! codegraph's entry among Claude Code's MCP servers.

use anyhow::Result;
use jsonc_parser::cst::{CstInputValue, CstObject};

use super::change::FileChange;
use super::cst::{object, object_at, remove, text, text_at};
use super::json_file::JsonFile;
use super::registration::{SERVER_NAME, Scope, project_root};
use crate::base::programs;
use crate::workspace::{Workspace, git};

const SUBCOMMAND: &str = "mcp";

/// One scope's list of servers.
pub struct Registry {
    pub file: JsonFile,
    scope: Scope,
    /// The keys that lead from the top of the file down to the list.
    keys: Vec<String>,
}

/// What is registered under our name.
#[derive(PartialEq)]
pub enum ServerStatus {
    Absent,
    /// The entry is ours, and runs this command.
    Ours(String),
    /// Other tools are called codegraph too.
    Foreign,
}

impl Registry {
    pub fn open(scope: Scope, workspace: &Result<Workspace>) -> Result<Self> {
        let mut keys = Vec::new();
        if scope == Scope::Local {
            // The client files a worktree under its main checkout.
            let root = project_root(workspace)?;
            let project = git::main_worktree(root).as_deref().unwrap_or(root).display().to_string();
            keys.extend([
                "projects".into(),
                if cfg!(windows) { project.replace('\\', "/") } else { project },
            ]);
        }
        keys.push("mcpServers".into());
        Ok(Self { file: JsonFile::open(&scope.servers_path(workspace)?)?, scope, keys })
    }

    pub fn status(&self) -> ServerStatus {
        let Some(present) = self.servers().and_then(|servers| servers.get(SERVER_NAME)) else {
            return ServerStatus::Absent;
        };
        present
            .object_value()
            .and_then(|entry| own_command(&entry))
            .map_or(ServerStatus::Foreign, ServerStatus::Ours)
    }

    /// An entry that is there keeps whatever the user added to it.
    pub fn register(&self, command: String) -> Result<()> {
        let servers =
            self.keys.iter().try_fold(self.file.root(), |parent, key| object_at(&parent, key))?;
        match servers.object_value(SERVER_NAME).and_then(|entry| entry.get("command")) {
            Some(_) if self.status() == ServerStatus::Ours(command.clone()) => {}
            Some(outdated) => outdated.set_value(command.into()),
            None => drop(servers.append(SERVER_NAME, entry(command))),
        }
        Ok(())
    }

    pub fn unregister(&self) {
        let ours = self.servers().filter(|_| matches!(self.status(), ServerStatus::Ours(_)));
        if let Some(entry) = ours.and_then(|servers| servers.get(SERVER_NAME)) {
            remove(entry.into());
        }
    }

    /// A project's file that held nothing else goes too: the client rejects one without a list.
    pub fn change(&self) -> Result<FileChange> {
        let change = self.file.change()?;
        let is_emptied = self.scope == Scope::Project
            && change.is_needed()
            && self.file.root().properties().is_empty();
        Ok(if is_emptied && !change.path.is_symlink() {
            FileChange { after: None, ..change }
        } else {
            change
        })
    }

    pub fn conflict(&self) -> String {
        format!(
            "{} has another MCP server named {SERVER_NAME}, so ours is not registered",
            self.file.path.display()
        )
    }

    pub fn remedy(scope: Scope) -> String {
        let name = scope.name();
        let flag = scope.flag();
        format!(
            "to replace it, run `claude mcp remove {SERVER_NAME} --scope {name}` and `codegraph \
             install{flag}`"
        )
    }

    fn servers(&self) -> Option<CstObject> {
        self.keys.iter().try_fold(self.file.root(), |parent, key| parent.object_value(key))
    }
}

pub fn entry(command: String) -> CstInputValue {
    let arguments = CstInputValue::Array(vec![SUBCOMMAND.into()]);
    object(vec![("type", "stdio".into()), ("command", command.into()), ("args", arguments)])
}

pub fn own_command(entry: &CstObject) -> Option<String> {
    let command = text_at(entry, "command")?;
    let first_argument = text(entry.array_value("args")?.elements().first()?)?;
    is_own(&command, &first_argument).then_some(command)
}

pub fn is_own(command: &str, first_argument: &str) -> bool {
    let program = command.rsplit(['/', '\\']).next().unwrap_or(command);
    program.trim_end_matches(".exe") == programs::MAIN && first_argument == SUBCOMMAND
}
