//! codegraph's entries in a client's table of hooks: finding, adding and removing them, and no
//! others.

use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstObject};
use serde_json::{Map, Value, json};

use super::Site;
use crate::clients::CLIENT_FLAG;
use crate::clients::agent::{Hook, HookTable};
use crate::clients::hooks::Program;
use crate::render::page::quoted;
use crate::setup::cst::{input, list_at, object_at, remove, text_at};
use crate::setup::registration::NEVER_FAILING;
use crate::setup::settings::remove_from_group;
use crate::setup::template::fill;

pub const VERSION: &str = "version";

/// One of our hooks, as the client's file has it.
pub struct InstalledHook {
    event: String,
    matcher: Option<String>,
    /// The program, as the command names it.
    pub path: String,
    node: CstObject,
}

impl InstalledHook {
    /// Whether it is what this version installs, wherever its program lies.
    pub fn is(&self, hook: &Hook) -> bool {
        self.event == hook.event
            && self.matcher.as_deref() == hook.matcher
            && program_at(&self.path) == Some(hook.program)
    }
}

pub fn entries(root: &CstObject, table: &HookTable) -> Vec<InstalledHook> {
    let objects = |list: Option<CstArray>| -> Vec<CstObject> {
        list.iter().flat_map(CstArray::elements).filter_map(|it| it.as_object()).collect()
    };
    let mut entries = Vec::new();
    for event in root.object_value("hooks").iter().flat_map(CstObject::properties) {
        for item in objects(event.array_value()) {
            let matcher = text_at(&item, "matcher");
            let nodes =
                if table.is_grouped { objects(item.array_value("hooks")) } else { vec![item] };
            entries.extend(nodes.into_iter().filter_map(|node| {
                let line = text_at(&node, "command").or_else(|| text_at(&node, "bash"))?;
                let (event, path) = (event.decoded_name()?, own_program(&line)?);
                Some(InstalledHook { event, matcher: matcher.clone(), path, node })
            }));
        }
    }
    entries
}

/// Leaves exactly one entry for each hook. One that is already right stays, with any changes that
/// the user made to it.
pub fn register(root: &CstObject, site: &Site<'_>, table: &HookTable, folder: &Path) -> Result<()> {
    if let (Some(version), None) = (table.version, root.get(VERSION)) {
        root.append(VERSION, version.into());
    }
    let events = object_at(root, "hooks")?;
    let mut outdated = entries(root, table);
    for hook in table.hooks {
        let path = site.scope.command(folder, hook.program.name())?;
        let list = list_at(&events, hook.event)?;
        match outdated.iter().position(|entry| entry.is(hook) && entry.path == path) {
            Some(current) => drop(outdated.remove(current)),
            None => drop(list.append(input(&item(table, hook, &path, &site.agent.arguments())?))),
        }
    }
    outdated.into_iter().for_each(|entry| remove_entry(entry, table));
    Ok(())
}

pub fn remove_all(root: &CstObject, table: &HookTable) {
    entries(root, table).into_iter().for_each(|entry| remove_entry(entry, table));
}

fn remove_entry(entry: InstalledHook, table: &HookTable) {
    if table.is_grouped { remove_from_group(entry.node) } else { remove(entry.node.into()) }
}

/// Copilot CLI denies a call whose hook fails, and Gemini CLI does for most exit codes. So not even
/// a program that was deleted may show as a failure.
fn item(table: &HookTable, hook: &Hook, path: &str, arguments: &str) -> Result<Value> {
    let [posix, powershell] = [quoted(path).into_owned(), for_powershell(path)]
        .map(|it| format!("{it} {arguments}{NEVER_FAILING}"));
    let native = if cfg!(windows) { powershell.clone() } else { posix.clone() };
    let lines = [("posix", posix), ("powershell", powershell), ("native", native)];
    let lines = Map::from_iter(lines.map(|(name, line)| (name.into(), line.into())));
    let entry = fill(&serde_json::from_str(table.entry)?, &lines).context("an empty entry")?;
    let mut item = if table.is_grouped { json!({"hooks": [entry]}) } else { entry };
    if let (Some(matcher), Some(fields)) = (hook.matcher, item.as_object_mut()) {
        fields.shift_insert(0, "matcher".into(), matcher.into());
    }
    Ok(item)
}

/// A bare name stays bare, so that a project's file works in both shells.
fn for_powershell(path: &str) -> String {
    if path.contains('/') { format!("& '{}'", path.replace('\'', "''")) } else { path.into() }
}

/// The path in a command line that runs one of our programs and nothing else. A user's script that
/// merely mentions or wraps one is not ours.
fn own_program(line: &str) -> Option<String> {
    let (word, client) = line.trim_end_matches(NEVER_FAILING).rsplit_once(CLIENT_FLAG)?;
    let word = word.trim_end();
    let inside = |opening: &str| word.strip_prefix(opening)?.strip_suffix('\'');
    let path = match (inside("& '"), inside("'")) {
        (Some(inner), _) => inner.replace("''", "'"),
        (_, Some(inner)) => inner.replace(r"'\''", "'"),
        _ => word.into(),
    };
    let is_one_word = quoted(&path) == word || for_powershell(&path) == word && word != path;
    let is_last = client.trim().chars().all(char::is_alphanumeric);
    (is_one_word && is_last && program_at(&path).is_some()).then_some(path)
}

fn program_at(path: &str) -> Option<Program> {
    let name = path.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
    Program::ALL.into_iter().find(|program| program.name() == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_read_back_from_either_shell() {
        for name in ["", "/bin/", "/it's my bin/", "C:/Program Files/"] {
            let path = format!("{name}codegraph-user-prompt");
            for word in [quoted(&path).into_owned(), for_powershell(&path)] {
                assert_eq!(own_program(&format!("{word} --client pi; exit 0")), Some(path.clone()));
            }
        }
    }

    #[test]
    fn a_wrapper_is_not_ours() {
        for line in [
            "time /b/codegraph-user-prompt --client pi",
            "'a' '/b/codegraph-user-prompt' --client pi",
            "/b/codegraph-user-prompt --client pi | tee log",
            "my-codegraph-user-prompt --client pi",
        ] {
            assert_eq!(own_program(line), None, "{line}");
        }
    }
}
