//! The one file of a plugin, put together from the client's part and the bridge to the binaries.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::Site;
use crate::base::state;
use crate::clients::plugin::BRIDGE;
use crate::setup::change::{FileChange, read};
use crate::setup::registration::Scope;

const OPENING: &str = "// Written by `codegraph install`, which replaces this file. Checksum: ";
const FOLDER_LINE: &str = "const FOLDER: string = ";
const BRIDGE_IMPORT: &str = "/bridge.ts\";";

pub fn place(site: &Site<'_>, source: &str, folder: &Path) -> Result<FileChange> {
    let change = opened(site)?;
    ensure!(
        change.before.as_deref().is_none_or(is_ours),
        "{} is not codegraph's plugin; move it away",
        change.path.display()
    );
    // A shared file holds no path of one machine.
    let folder = if site.scope == Scope::Project { Some("") } else { folder.to_str() };
    let folder = folder.context("the folder of the binaries is not Unicode; move them")?;
    Ok(FileChange { after: Some(assembled(source, folder).into()), ..change })
}

pub fn remove(site: &Site<'_>) -> Result<FileChange> {
    let change = opened(site)?;
    let after = change.before.clone().filter(|bytes| !is_ours(bytes));
    Ok(FileChange { after, ..change })
}

/// The folder that an installed plugin takes the binaries from. It is empty for PATH.
pub fn folder_in(bytes: &[u8]) -> Option<PathBuf> {
    let text = str::from_utf8(bytes).ok().filter(|_| is_ours(bytes))?;
    let literal = text.lines().find_map(|line| line.strip_prefix(FOLDER_LINE))?;
    serde_json::from_str(literal.trim_end_matches(';')).ok()
}

/// A file that the user has edited is backed up before it is replaced or removed.
fn opened(site: &Site<'_>) -> Result<FileChange> {
    let path = site.path_of(&site.agent.hooks_file)?;
    let before = read(&path)?;
    let is_unedited = before
        .as_deref()
        .and_then(|bytes| str::from_utf8(bytes).ok())
        .is_some_and(|text| text.split_once('\n').is_some_and(|(_, body)| text == signed(body)));
    Ok(FileChange { path, after: before.clone(), before, is_ours: is_unedited })
}

fn is_ours(bytes: &[u8]) -> bool {
    bytes.starts_with(OPENING.as_bytes())
}

/// The bridge takes the place of its import, and exports nothing: OpenCode 1 would run each export
/// as a plugin.
fn assembled(source: &str, folder: &str) -> String {
    let named = format!("{FOLDER_LINE}{};", serde_json::Value::from(folder));
    let mut lines = Vec::new();
    for line in source.lines() {
        if !line.ends_with(BRIDGE_IMPORT) {
            lines.push(line);
            continue;
        }
        for line in BRIDGE.lines() {
            let own = line.trim_start_matches("export ");
            lines.push(if line.starts_with(FOLDER_LINE) { &named } else { own });
        }
    }
    signed(&(lines.join("\n") + "\n"))
}

fn signed(body: &str) -> String {
    format!("{OPENING}{:016x}\n{body}", state::stable_hash(body.as_bytes()))
}
