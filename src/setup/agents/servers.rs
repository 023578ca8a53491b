//! codegraph's entry among a client's MCP servers.

use std::path::PathBuf;

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstObject, CstObjectProp};
use serde_json::{Map, Value};

use super::change_of;
use super::toml_servers::TomlServers;
use crate::clients::agent::HookTable;
use crate::setup::change::FileChange;
use crate::setup::cst::{input, object_at, remove};
use crate::setup::json_file::{JsonFile, Syntax};
use crate::setup::registration::SERVER_NAME;
use crate::setup::server::{ServerStatus, own_command};
use crate::setup::template::fill;

const LIST: &str = "mcpServers";

pub struct Servers {
    pub path: PathBuf,
    format: Format,
}

enum Format {
    /// Without a `file`, the list is in that of the hooks, and is written with them.
    Json {
        root: CstObject,
        file: Option<JsonFile>,
    },
    Toml(TomlServers),
}

impl Servers {
    pub fn open(path: PathBuf, syntax: Syntax, hooks: &JsonFile) -> Result<Self> {
        let format = if path == hooks.path {
            Format::Json { root: hooks.root(), file: None }
        } else if path.extension().is_some_and(|extension| extension == "toml") {
            Format::Toml(TomlServers::open(&path)?)
        } else {
            let file = JsonFile::open_as(&path, syntax)?;
            Format::Json { root: file.root(), file: Some(file) }
        };
        Ok(Self { path, format })
    }

    pub fn status(&self) -> ServerStatus {
        match &self.format {
            Format::Json { root, .. } => entry_in(root).map_or(ServerStatus::Absent, |entry| {
                let command = entry.object_value().and_then(|entry| own_command(&entry));
                command.map_or(ServerStatus::Foreign, ServerStatus::Ours)
            }),
            Format::Toml(file) => file.status(),
        }
    }

    /// An entry that is there keeps whatever the user added to it.
    pub fn register(&mut self, table: &HookTable, command: &str) -> Result<()> {
        if self.status() == ServerStatus::Ours(command.into()) {
            return Ok(());
        }
        let values = Map::from_iter([("program".into(), command.into())]);
        let entry =
            fill(&serde_json::from_str(table.server)?, &values).context("an empty entry")?;
        let registered = match &mut self.format {
            Format::Json { root, .. } => register_in(root, &entry),
            Format::Toml(file) => file.register(&entry),
        };
        registered.with_context(|| format!("cannot extend {}", self.path.display()))
    }

    pub fn unregister(&mut self) -> Result<()> {
        if !matches!(self.status(), ServerStatus::Ours(_)) {
            return Ok(());
        }
        match &mut self.format {
            Format::Json { root, .. } => {
                entry_in(root).into_iter().for_each(|it| remove(it.into()))
            }
            Format::Toml(file) => {
                file.unregister()
                    .with_context(|| format!("cannot edit {}", self.path.display()))?;
            }
        }
        Ok(())
    }

    /// `None` when the file is that of the hooks.
    pub fn change(&self) -> Result<Option<FileChange>> {
        match &self.format {
            Format::Json { file, .. } => file.as_ref().map(change_of).transpose(),
            Format::Toml(file) => Ok(Some(file.change(&self.path))),
        }
    }
}

fn entry_in(root: &CstObject) -> Option<CstObjectProp> {
    root.object_value(LIST)?.get(SERVER_NAME)
}

fn register_in(root: &CstObject, entry: &Value) -> Result<()> {
    let servers = object_at(root, LIST)?;
    match servers.object_value(SERVER_NAME).and_then(|present| present.get("command")) {
        Some(outdated) => outdated.set_value(input(&entry["command"])),
        None => drop(servers.append(SERVER_NAME, input(entry))),
    }
    Ok(())
}
