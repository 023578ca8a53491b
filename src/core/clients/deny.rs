//! What the readers of every client's deny rules share.

use std::path::{Path, PathBuf};

use crate::base::paths::resolve;
use crate::workspace::{Pattern, Workspace, git};

/// The folders that a client may have been started in.
pub fn project_folders(workspace: &Workspace) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for start in [&workspace.root, &workspace.working_directory] {
        if !folders.contains(start) {
            let within_root = Some(workspace.root.as_path()).filter(|root| start.starts_with(root));
            let top = git::worktree_top(start).or(within_root).unwrap_or(start);
            folders.extend(
                start.ancestors().take_while(|folder| folder.starts_with(top)).map(Path::to_owned),
            );
            // A submodule or a nested clone is part of the project around it. A nested worktree is
            // a project itself.
            let nested = std::iter::successors(Some(top), |inner| {
                git::worktree_top(inner.parent()?).filter(|_| !git::is_linked_worktree(inner))
            });
            folders.extend(nested.map(Path::to_owned));
        }
    }
    let launched_in = super::launch_folder();
    let other =
        launched_in.filter(|folder| !folders.contains(folder)).map(|folder| resolve(&folder));
    folders.extend(other);
    folders.sort_unstable();
    folders.dedup();
    folders
}

/// The strings of every list with one of these names. This is no JSON parser, so that a slip
/// elsewhere in the file, which makes the client drop all of it, uncovers nothing here.
pub fn strings_in(mut text: &str, lists: &[&str]) -> Vec<String> {
    let (mut rules, mut last_string, mut in_list) = (Vec::new(), "", false);
    while let Some(at) = text.find(['"', '[', ']', '/']) {
        text = &text[at..];
        let length = match text.as_bytes() {
            [b'"', ..] => {
                last_string = string_literal(text);
                if in_list {
                    let bare = || last_string.trim_matches('"').to_owned();
                    rules.push(serde_json::from_str(last_string).unwrap_or_else(|_| bare()));
                }
                last_string.len()
            }
            [b'/', b'/', ..] => text.find('\n').unwrap_or(text.len()),
            [b'/', b'*', ..] => text.find("*/").unwrap_or(1),
            [b'/', ..] => 1,
            bracket => {
                in_list =
                    bracket.starts_with(b"[") && lists.contains(&last_string.trim_matches('"'));
                1
            }
        };
        text = &text[length..];
    }
    rules
}

/// The text without comments and trailing commas, which some clients allow.
pub fn strict_json(mut text: &str) -> String {
    let mut json = String::new();
    while let Some(first) = text.chars().next() {
        let (length, is_kept) = match text.as_bytes() {
            [b'"', ..] => (string_literal(text).len(), true),
            [b'/', b'/', ..] => (text.find('\n').unwrap_or(text.len()), false),
            [b'/', b'*', ..] => (text.find("*/").map_or(text.len(), |end| end + 2), false),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        if matches!(first, ']' | '}') && json.ends_with(',') {
            json.pop();
        }
        json += if is_kept { &text[..length] } else { "" };
        text = &text[length..];
    }
    json
}

/// With its quotes. One that is never closed ends with its line.
fn string_literal(text: &str) -> &str {
    let mut is_escaped = false;
    for (at, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'\n' || byte == b'"' && !is_escaped {
            return &text[..=at];
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    text
}

/// A root has no symlink in its path and the walk follows none, but a rule may name one.
pub fn through_links(base: &Path, glob: &str) -> Vec<Pattern> {
    let fixed = glob
        .find(['*', '?', '[', '\\'])
        .map_or(glob.len(), |wild| glob[..wild].rfind('/').unwrap_or(0));
    let (folders, rest) = glob.split_at(fixed);
    let real = resolve(&base.join(folders.trim_start_matches('/')));
    vec![Pattern::new(base, glob), Pattern::new(&real, rest)]
}
