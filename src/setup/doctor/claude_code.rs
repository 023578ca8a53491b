//! What `doctor` finds in Claude Code's settings.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Examination, located};
use crate::clients::claude_code::policy;
use crate::setup::json_file::JsonFile;
use crate::setup::proxy::{self, Health};
use crate::setup::registration::{HOOKS, OWN_TOOLS, PRE_TOOL_USE, Scope, command_rules};
use crate::setup::server::{Registry, ServerStatus};
use crate::setup::{sandbox, settings, skills};
use crate::workspace::Workspace;

/// A file that cannot be read may hold the hooks too.
pub fn is_installed(workspace: &Result<Workspace>) -> bool {
    let mut paths = Scope::ALL.into_iter().filter_map(|scope| scope.settings_path(workspace).ok());
    paths.any(|path| {
        JsonFile::open(&path).ok().is_none_or(|file| {
            let root = file.root();
            !settings::entries(&root).is_empty()
                || settings::plugin_switch(&root).is_some_and(|(_, is_on)| is_on)
                || proxy::registered_port(&root).is_some()
        })
    })
}

/// Gives the commands that are registered, in any scope.
pub fn examine(workspace: &Result<Workspace>, findings: &mut Examination) -> BTreeSet<String> {
    let mut commands = BTreeSet::new();
    let mut scopes = Vec::new();
    let mut switch = None;
    for scope in Scope::ALL {
        let Ok(path) = scope.settings_path(workspace) else { continue };
        match JsonFile::open(&path) {
            Ok(file) => {
                let registered = settings_file(findings, &file, scope);
                scopes.extend((!registered.is_empty()).then_some(scope));
                proxy(findings, &file, scope, !registered.is_empty());
                commands.extend(registered);
                switch = settings::plugin_switch(&file.root()).or(switch);
            }
            Err(error) => findings.fault(
                "settings",
                format!("{error:#}"),
                "repair the file, then run this again",
            ),
        }
    }
    sandbox(findings, workspace);
    for &scope in &scopes {
        server(findings, scope, workspace);
        skills(findings, scope, workspace);
    }
    if let Some((name, true)) = switch {
        plugin(findings, &name, scopes.first().copied());
        if scopes.is_empty() {
            return HOOKS.iter().map(|hook| hook.program.into()).collect();
        }
    }
    match scopes[..] {
        [] => findings.fault(
            "settings",
            "no settings file holds codegraph's hooks".into(),
            "run `codegraph install`",
        ),
        [first, second, ..]
            if commands.iter().filter(|command| command.contains(PRE_TOOL_USE)).count() > 1 =>
        {
            let detail = format!(
                "the {} and the {} settings each run the hooks",
                first.name(),
                second.name()
            );
            findings.warn(
                "settings",
                detail,
                format!("keep one: `codegraph uninstall{}`", first.flag()),
            );
        }
        _ => {}
    }
    commands
}

fn settings_file(findings: &mut Examination, file: &JsonFile, scope: Scope) -> Vec<String> {
    let root = file.root();
    let path = file.path.display();
    let install = format!("run `codegraph install{}`", scope.flag());
    if let Some(group) = settings::malformed_group(&root) {
        let detail =
            format!("PreToolUse group {group} is malformed, so Claude Code ignores all of {path}");
        findings.fault(
            "settings",
            detail,
            "give it a text `matcher` and a `hooks` list whose entries have a `command`",
        );
    }
    if settings::disables_hooks(&root) {
        findings.fault(
            "settings",
            format!("{path} turns all hooks off"),
            "remove `disableAllHooks` from it",
        );
    }
    let entries = settings::entries(&root);
    let lacking = HOOKS.iter().filter(|hook| !entries.iter().any(|entry| entry.is(hook)));
    let (optional, lacking): (Vec<_>, Vec<_>) =
        lacking.partition(|hook| hook.matcher == Some(OWN_TOOLS));
    let lacking: Vec<&str> = lacking.iter().map(|hook| hook.event).collect();
    if lacking.is_empty() && !optional.is_empty() {
        let detail = format!("{path} lacks the hook that warns MCP calls from a worktree");
        findings.warn("settings", detail, install.clone());
    }
    if scope == Scope::Project && entries.iter().any(|entry| entry.can_fail()) {
        let detail = format!("the hooks in {path} fail for a teammate without codegraph");
        findings.warn("settings", detail, install.clone());
    }
    match (
        entries.is_empty(),
        lacking.is_empty(),
        settings::missing_allow_rules(&root, command_rules()).len(),
    ) {
        (true, _, _) => {}
        (_, false, _) => findings.fault(
            "settings",
            format!("{path} lacks the hooks for {}", lacking.join(", ")),
            install,
        ),
        (_, _, 0) => findings.ok("settings", format!("{path} holds the hooks and the allow rules")),
        (_, _, missing) => {
            findings.warn("settings", format!("{path} lacks {missing} of the allow rules"), install)
        }
    }
    entries.iter().map(|entry| entry.path().into()).collect()
}

/// The client joins the lists of all scopes.
fn sandbox(findings: &mut Examination, workspace: &Result<Workspace>) {
    let open = |scope: Scope| JsonFile::open(&scope.settings_path(workspace).ok()?).ok();
    let files: Vec<JsonFile> = Scope::ALL.into_iter().filter_map(open).collect();
    if files.iter().any(|file| sandbox::is_enabled(&file.root()))
        && !files.iter().any(|file| sandbox::missing(&file.root()).is_empty())
    {
        let [indexes, data] = sandbox::folders().map(|it| it.display().to_string());
        findings.warn(
            "sandbox",
            "commands in Claude Code's sandbox cannot save an index or a note".into(),
            format!("add {indexes} and {data} to `sandbox.filesystem.allowWrite`"),
        );
    }
}

fn plugin(findings: &mut Examination, name: &str, installed_too: Option<Scope>) {
    match installed_too {
        None => {
            findings.ok("plugin", format!("{name} brings the hooks, the MCP server and the skills"))
        }
        Some(scope) => findings.warn(
            "plugin",
            format!(
                "both the plugin {name} and the {} settings run the hooks, so each runs twice",
                scope.name()
            ),
            format!(
                "keep one: `claude plugin uninstall {name}` or `codegraph uninstall{}`",
                scope.flag()
            ),
        ),
    }
}

fn server(findings: &mut Examination, scope: Scope, workspace: &Result<Workspace>) {
    let install = format!("run `codegraph install{}`", scope.flag());
    let registry = match Registry::open(scope, workspace) {
        Ok(registry) => registry,
        Err(error) => {
            return findings.fault(
                "mcp",
                format!("{error:#}"),
                "repair the file, then run this again",
            );
        }
    };
    let path = registry.file.path.display();
    match registry.status() {
        ServerStatus::Absent => {
            findings.warn("mcp", format!("{path} lacks the MCP server"), install)
        }
        ServerStatus::Foreign => findings.warn("mcp", registry.conflict(), Registry::remedy(scope)),
        ServerStatus::Ours(command)
            if located(&command).is_some_and(|program| program.is_file()) =>
        {
            findings.ok("mcp", format!("{path} starts `{command} mcp`"));
        }
        ServerStatus::Ours(command) => {
            findings.fault("mcp", format!("{path} starts {command}, which is missing"), install)
        }
    }
}

fn proxy(findings: &mut Examination, file: &JsonFile, scope: Scope, has_hooks: bool) {
    let Some(port) = proxy::registered_port(&file.root()) else { return };
    let flag = scope.flag();
    match proxy::health(port) {
        Health::NotRunning if has_hooks && !settings::disables_hooks(&file.root()) => {
            findings.ok("proxy", format!("not running; the next session starts it on port {port}"));
        }
        Health::NotRunning => findings.fault(
            "proxy",
            format!(
                "{} sends requests to port {port}, and no hook starts the proxy",
                file.path.display()
            ),
            format!("run `codegraph install{flag}`, or `codegraph uninstall{flag}`"),
        ),
        Health::Stranger => findings.fault(
            "proxy",
            format!("another program has port {port}, and gets Claude Code's requests"),
            format!(
                "set CODEGRAPH_PROXY_PORT to a free port and run `codegraph install \
                 --proxy{flag}`"
            ),
        ),
        Health::Running { build, pid, .. } if build != crate::index::build_name() => findings.warn(
            "proxy",
            format!("version {build} is still running on port {port}"),
            format!("end process {pid}; the next session starts this version"),
        ),
        Health::Running { pid, requests, upstream, .. } => {
            findings.ok(
                "proxy",
                format!(
                    "process {pid} on port {port} has forwarded {requests} requests to \
                     {upstream}"
                ),
            );
        }
    }
}

fn skills(findings: &mut Examination, scope: Scope, workspace: &Result<Workspace>) {
    let plan = scope.folder(workspace).map(|folder| skills::place(&folder));
    match plan.map_or(0, |plan| plan.changes.iter().filter(|change| change.is_needed()).count()) {
        0 => findings.ok("skills", "in place".into()),
        behind => findings.warn(
            "skills",
            format!("{behind} missing or from another version"),
            format!("run `codegraph install{}`", scope.flag()),
        ),
    }
}

/// An organisation can keep every hook from running, whatever the user's settings say.
pub fn policy(findings: &mut Examination) {
    for policy::Settings { place, text } in policy::managed_settings() {
        let policy: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
        for key in ["allowManagedHooksOnly", "disableAllHooks"]
            .into_iter()
            .filter(|&key| policy[key] == true)
        {
            let detail = format!("{} sets {key}, so codegraph's hooks do not run", place.display());
            findings.fault(
                "policy",
                detail,
                "ask your administrator; the commands and the MCP server still work",
            );
        }
    }
}
