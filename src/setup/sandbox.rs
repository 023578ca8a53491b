//! The folders that commands in Claude Code's sandbox must write to, for an index or a note.

use std::path::PathBuf;

use anyhow::Result;
use jsonc_parser::cst::{CstNode, CstObject};

use super::cst::{list_at, object_at, remove, text};
use crate::base::state;

/// The config is not among them, since it says which roots an agent may ask about.
pub fn folders() -> [PathBuf; 2] {
    [state::cache_home().join(state::INDEXES), state::data_home().join(state::REPOSITORIES)]
}

/// It does not turn the sandbox on.
pub fn allow(root: &CstObject) -> Result<()> {
    let list = list_at(&object_at(&object_at(root, "sandbox")?, "filesystem")?, "allowWrite")?;
    for folder in missing(root) {
        list.append(folder.into());
    }
    Ok(())
}

pub fn disallow(root: &CstObject) {
    let is_ours = |entry: &CstNode| text(entry).is_some_and(|it| names().any(|name| name == it));
    writable(root).into_iter().filter(is_ours).for_each(remove);
}

pub fn missing(root: &CstObject) -> Vec<String> {
    let present: Vec<String> = writable(root).iter().filter_map(text).collect();
    names().filter(|name| !present.contains(name)).collect()
}

pub fn is_enabled(root: &CstObject) -> bool {
    let switch = || root.object_value("sandbox")?.get("enabled")?.value()?.as_boolean_lit();
    switch().is_some_and(|switch| switch.value())
}

fn names() -> impl Iterator<Item = String> {
    folders().into_iter().filter_map(|folder| folder.into_os_string().into_string().ok())
}

fn writable(root: &CstObject) -> Vec<CstNode> {
    let list =
        || root.object_value("sandbox")?.object_value("filesystem")?.array_value("allowWrite");
    list().map(|list| list.elements()).unwrap_or_default()
}
