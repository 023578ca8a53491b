//! codegraph's entries in a Claude Code settings file: finding, adding and removing them, and no
//! others.

use anyhow::Result;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject};

use super::cst::{list_at, object, object_at, remove, text, text_at};
use super::registration::{
    HOOKS, Hook, NEVER_FAILING, PLUGIN_NAME, TIMEOUT_SECONDS, command_rules, tool_rules,
};

/// One of our hooks, as a settings file has it.
pub struct InstalledHook {
    pub event: String,
    command: String,
    program: &'static str,
    matcher: Option<String>,
    node: CstObject,
}

impl InstalledHook {
    /// The program, as the command names it.
    pub fn path(&self) -> &str {
        self.command.trim_end_matches(NEVER_FAILING)
    }

    pub fn can_fail(&self) -> bool {
        !self.command.ends_with(NEVER_FAILING)
    }

    /// Whether it is what this version installs, wherever its program lies.
    pub fn is(&self, hook: &Hook) -> bool {
        self.event == hook.event
            && self.program == hook.program
            && self.matcher.as_deref() == hook.matcher
    }
}

pub fn entries(root: &CstObject) -> Vec<InstalledHook> {
    let objects = |list: Option<CstArray>| {
        list.into_iter().flat_map(|list| list.elements()).filter_map(|element| element.as_object())
    };
    let mut entries = Vec::new();
    for event in root.object_value("hooks").iter().flat_map(CstObject::properties) {
        for group in objects(event.array_value()) {
            entries.extend(objects(group.array_value("hooks")).filter_map(|node| {
                let command = text_at(&node, "command")?;
                let program = own_program(&command, node.get("args").is_some())?;
                Some(InstalledHook {
                    event: event.decoded_name()?,
                    command,
                    program,
                    matcher: text_at(&group, "matcher"),
                    node,
                })
            }));
        }
    }
    entries
}

/// A user's script that merely mentions or wraps one of our programs is not ours.
fn own_program(command: &str, is_exec_form: bool) -> Option<&'static str> {
    let command = command.trim_end_matches(NEVER_FAILING);
    let unquoted = ['"', '\''].into_iter().find_map(|quote| {
        command.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote))
    });
    let path = unquoted
        .or(Some(command).filter(|_| is_exec_form || !command.contains(char::is_whitespace)))?;
    let name = path.rsplit(['/', '\\']).next()?.trim_end_matches(".exe");
    HOOKS.iter().map(|hook| hook.program).find(|program| *program == name)
}

/// Leaves exactly one entry for each hook. One that is already right stays, with any changes that
/// the user made to it.
pub fn register_hooks<'a>(
    root: &CstObject,
    hooks: impl IntoIterator<Item = &'a Hook>,
    command_of: impl Fn(&str) -> Result<String>,
) -> Result<()> {
    let events = object_at(root, "hooks")?;
    let mut outdated = entries(root);
    for hook in hooks {
        let command = command_of(hook.program)?;
        let groups = list_at(&events, hook.event)?;
        match outdated.iter().position(|entry| entry.is(hook) && entry.command == command) {
            Some(current) => drop(outdated.remove(current)),
            None => drop(groups.append(group(hook, command))),
        }
    }
    for entry in outdated {
        remove_entry(entry);
    }
    Ok(())
}

/// With `args` the client starts the program without a shell, which is faster and needs no quoting.
fn group(hook: &Hook, command: String) -> CstInputValue {
    let needs_shell = command.ends_with(NEVER_FAILING);
    let mut fields = vec![("type", "command".into()), ("command", command.into())];
    fields.extend((!needs_shell).then(|| ("args", CstInputValue::Array(Vec::new()))));
    fields.push(("timeout", TIMEOUT_SECONDS.into()));
    let entry = object(fields);
    let matcher = hook.matcher.map(|matcher| ("matcher", matcher.into()));
    object(matcher.into_iter().chain([("hooks", CstInputValue::Array(vec![entry]))]).collect())
}

pub fn missing_allow_rules(root: &CstObject, rules: Vec<String>) -> Vec<String> {
    let present: Vec<String> = allowed(root).iter().filter_map(text).collect();
    rules.into_iter().filter(|rule| !present.contains(rule)).collect()
}

pub fn allow(root: &CstObject, rules: Vec<String>) -> Result<()> {
    let list = list_at(&object_at(root, "permissions")?, "allow")?;
    if list.elements().is_empty() {
        list.ensure_multiline();
    }
    for rule in missing_allow_rules(root, rules) {
        list.append(rule.into());
    }
    Ok(())
}

pub fn remove_all(root: &CstObject) {
    for entry in entries(root) {
        remove_entry(entry);
    }
    let ours = [command_rules(), tool_rules()].concat();
    allowed(root)
        .into_iter()
        .filter(|rule| text(rule).is_some_and(|rule| ours.contains(&rule)))
        .for_each(remove);
}

fn remove_entry(entry: InstalledHook) {
    remove_from_group(entry.node);
}

/// A group that holds nothing else goes too.
pub fn remove_from_group(entry: CstObject) {
    let group = entry.ancestors().find_map(|container| container.as_object());
    let is_alone = |group: &CstObject| {
        group.array_value("hooks").is_some_and(|hooks| hooks.elements().len() == 1)
    };
    remove(group.filter(is_alone).unwrap_or(entry).into());
}

/// The first `PreToolUse` group that makes Claude Code drop the whole file, counted from 1.
pub fn malformed_group(root: &CstObject) -> Option<usize> {
    let groups = root.object_value("hooks")?.array_value("PreToolUse")?.to_serde_value()?;
    let is_sound_hook = |hook: &serde_json::Value| {
        hook["type"].is_string()
            && (hook["type"] != "command" || hook["command"].is_string())
            && hook.get("timeout").is_none_or(|timeout| timeout.is_number())
    };
    let is_sound = |group: &serde_json::Value| {
        group.get("matcher").is_none_or(|matcher| matcher.is_string())
            && group["hooks"].as_array().is_some_and(|hooks| hooks.iter().all(is_sound_hook))
    };
    groups.as_array()?.iter().position(|group| !is_sound(group)).map(|at| at + 1)
}

pub fn disables_hooks(root: &CstObject) -> bool {
    let value = root.get("disableAllHooks").and_then(|property| property.value()?.as_boolean_lit());
    value.is_some_and(|value| value.value())
}

/// What this file says of our plugin, from whichever marketplace: its full name, and whether it is
/// on.
pub fn plugin_switch(root: &CstObject) -> Option<(String, bool)> {
    root.object_value("enabledPlugins")?.properties().into_iter().find_map(|plugin| {
        let name =
            plugin.decoded_name().filter(|name| name.split('@').next() == Some(PLUGIN_NAME))?;
        Some((name, plugin.value()?.as_boolean_lit()?.value()))
    })
}

fn allowed(root: &CstObject) -> Vec<CstNode> {
    let list =
        root.object_value("permissions").and_then(|permissions| permissions.array_value("allow"));
    list.map(|list| list.elements()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use jsonc_parser::cst::CstRootNode;

    use super::*;

    fn edited(json: &str, edit: impl Fn(&CstObject) -> Result<()>) -> Result<String> {
        let tree = CstRootNode::parse(json, &Default::default()).unwrap();
        edit(&tree.object_value().unwrap())?;
        Ok(tree.to_string())
    }

    fn installed(json: &str, folder: &str) -> Result<String> {
        edited(json, |root| {
            register_hooks(root, HOOKS, |program| Ok(format!("{folder}/{program}")))
                .and(allow(root, command_rules()))
        })
    }

    #[test]
    fn only_our_programs_themselves_are_ours() {
        let ours = [
            "codegraph-user-prompt",
            "'/my bin/codegraph-user-prompt'",
            r"C:\b\codegraph-user-prompt.exe",
        ];
        assert!(ours.iter().all(|command| own_program(command, false).is_some()));
        let theirs = [
            "time /b/codegraph-user-prompt",
            "'a' '/b/codegraph-user-prompt'",
            "my-codegraph-user-prompt",
        ];
        assert!(theirs.iter().all(|command| own_program(command, false).is_none()));
    }

    #[test]
    fn an_install_from_another_folder_replaces_the_first() {
        let moved = installed(&installed("{}", "/old").unwrap(), "/new").unwrap();
        assert_eq!(moved, installed("{}", "/new").unwrap());
    }

    #[test]
    fn a_changed_timeout_survives_the_next_install() {
        let tuned = installed("{}", "/bin").unwrap().replace("\"timeout\": 10", "\"timeout\": 3");
        assert_eq!(installed(&tuned, "/bin").unwrap(), tuned);
    }

    #[test]
    fn a_shape_that_cannot_be_extended_is_named() {
        let fault = |json| installed(json, "/bin").unwrap_err().to_string();
        assert!(fault(r#"{"hooks": []}"#).contains("\"hooks\" is not an object"));
        assert!(fault(r#"{"permissions": {"allow": "all"}}"#).contains("\"allow\" is not a list"));
        assert!(fault(r#"{"hooks": {}, "hooks": {}}"#).contains("written 2 times"));
    }
}
