//! The text of a file from before an edit, for the clients that do not report it afterwards.
//!
//! A copy lies beside the ledgers for as long as the call runs. One whose call failed goes when
//! they are pruned.

use std::fs;
use std::path::PathBuf;

use super::access::{require_trusted, with_graph};
use super::event::Event;
use super::ledger;
use super::rule::{Rule, require};
use crate::base::state;
use crate::workspace::Workspace;

/// Copies the indexed files among those that a call is about to change.
pub fn keep(event: &Event, paths: &[String]) -> Result<(), Rule> {
    let workspace = event.workspace()?;
    let paths = paths.iter().filter_map(|path| workspace.relative(&event.cwd.join(path)));
    with_graph(&workspace, |graph| {
        let indexed: Vec<String> = paths.filter(|path| graph.file_at(path).is_some()).collect();
        require(!indexed.is_empty(), Rule::NotIndexed)?;
        require_trusted(&workspace)?;
        // A rule may be newer than the snapshot.
        let rules = workspace.deny_rules();
        for path in indexed.into_iter().filter(|path| !rules.denies(path)) {
            let text = state::read_text(&workspace.root.join(&path)).unwrap_or_default();
            state::replace_private(&copy_of(event, &workspace, &path), text.as_bytes())
                .map_err(|_| Rule::NoState)?;
        }
        Ok(())
    })
}

/// Gives the copy, and removes it. `path` starts at the root.
pub fn take(event: &Event, workspace: &Workspace, path: &str) -> Option<String> {
    let copy = copy_of(event, workspace, path);
    let text = fs::read_to_string(&copy).ok()?;
    let _ = fs::remove_file(copy);
    Some(text)
}

/// Not every client has an id that is the same before a call and after it.
fn copy_of(event: &Event, workspace: &Workspace, path: &str) -> PathBuf {
    let session = event.session_id.as_deref().unwrap_or_default();
    let key = format!("{session}\0{}", workspace.root.join(path).display());
    ledger::folder(workspace).join(format!("{:016x}.original", state::stable_hash(key.as_bytes())))
}
