//! Finds faults in a set-up, and names the fix for each.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::json_file::JsonFile;
use super::proxy::{self, Health};
use super::registration::{HOOKS, OWN_TOOLS, PRE_TOOL_USE, Scope, command_rules};
use super::sandbox;
use super::server::{Registry, ServerStatus};
use super::{Chosen, agents, eval, settings, skills};
use crate::base::paths::resolve;
use crate::base::{programs, state};
use crate::clients::{AGENTS, claude_code, hooks};
use crate::index;
use crate::snapshot::{Snapshot, Unreadable};
use crate::workspace::{Mode, Workspace};

const REINSTALL: &str = "install all the binaries again (`cargo install --locked --path .`), then \
                         run `codegraph install`";
const VERSION_DEADLINE: Duration = Duration::from_secs(5);

#[derive(Default, Serialize)]
pub struct Examination {
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Finding {
    pub level: Level,
    pub subject: &'static str,
    pub detail: String,
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Ok,
    Warning,
    Fault,
}

/// `workspace` is an error outside any project. Nothing of the user's is changed.
pub fn examine(workspace: &Result<Workspace>) -> Examination {
    let installed = AGENTS.iter().filter(|agent| agents::is_installed(agent, workspace));
    let mut clients: Vec<Chosen> = installed.map(|&agent| Chosen::Other(agent)).collect();
    // Whoever uses only other clients is not told to set up Claude Code.
    if clients.is_empty() || is_in_claude(workspace) {
        clients.insert(0, Chosen::Claude);
    }
    examine_for(&clients, workspace)
}

pub fn examine_for(clients: &[Chosen], workspace: &Result<Workspace>) -> Examination {
    let mut examination = Examination::default();
    let mut commands = BTreeMap::<String, Vec<Chosen>>::new();
    for &client in clients {
        let registered = match client {
            Chosen::Claude => examination.settings(workspace),
            Chosen::Other(agent) => agents::examine(agent, workspace, &mut examination),
        };
        for command in registered {
            commands.entry(command).or_default().push(client);
        }
    }
    examination.programs(&commands);
    examination.path(clients);
    if clients.contains(&Chosen::Claude) {
        examination.policy();
    }
    examination.last_panic();
    if let Ok(workspace) = workspace {
        examination.config(workspace);
        examination.snapshot(workspace);
    }
    examination
}

/// A file that cannot be read may hold the hooks too.
fn is_in_claude(workspace: &Result<Workspace>) -> bool {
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

impl Examination {
    pub fn is_sound(&self) -> bool {
        self.findings.iter().all(|finding| finding.level != Level::Fault)
    }

    pub(super) fn ok(&mut self, subject: &'static str, detail: String) {
        self.findings.push(Finding { level: Level::Ok, subject, detail, fix: None });
    }

    pub(super) fn warn(&mut self, subject: &'static str, detail: String, fix: impl Into<String>) {
        self.findings.push(Finding {
            level: Level::Warning,
            subject,
            detail,
            fix: Some(fix.into()),
        });
    }

    pub(super) fn fault(&mut self, subject: &'static str, detail: String, fix: impl Into<String>) {
        self.findings.push(Finding { level: Level::Fault, subject, detail, fix: Some(fix.into()) });
    }

    /// An organisation can keep every hook from running, whatever the user's settings say.
    fn policy(&mut self) {
        for claude_code::policy::Settings { place, text } in claude_code::policy::managed_settings()
        {
            let policy: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
            for key in ["allowManagedHooksOnly", "disableAllHooks"]
                .into_iter()
                .filter(|&key| policy[key] == true)
            {
                let detail =
                    format!("{} sets {key}, so codegraph's hooks do not run", place.display());
                self.fault(
                    "policy",
                    detail,
                    "ask your administrator; the commands and the MCP server still work",
                );
            }
        }
    }

    fn last_panic(&mut self) {
        let path = hooks::panic_file();
        if let Some(message) = state::read_text(&path) {
            let detail = format!("a hook failed, and let its call through: {message}");
            self.warn("hooks", detail, format!("please report it, then delete {}", path.display()));
        }
    }

    /// Gives the commands that are registered, in any scope.
    fn settings(&mut self, workspace: &Result<Workspace>) -> BTreeSet<String> {
        let mut commands = BTreeSet::new();
        let mut scopes = Vec::new();
        let mut plugin = None;
        for scope in Scope::ALL {
            let Ok(path) = scope.settings_path(workspace) else { continue };
            match JsonFile::open(&path) {
                Ok(file) => {
                    let registered = self.settings_file(&file, scope);
                    scopes.extend((!registered.is_empty()).then_some(scope));
                    self.proxy(&file, scope, !registered.is_empty());
                    commands.extend(registered);
                    plugin = settings::plugin_switch(&file.root()).or(plugin);
                }
                Err(error) => self.fault(
                    "settings",
                    format!("{error:#}"),
                    "repair the file, then run this again",
                ),
            }
        }
        self.sandbox(workspace);
        for &scope in &scopes {
            self.server(scope, workspace);
            self.skills(scope, workspace);
        }
        if let Some((plugin, true)) = plugin {
            self.plugin(&plugin, scopes.first().copied());
            if scopes.is_empty() {
                return HOOKS.iter().map(|hook| hook.program.into()).collect();
            }
        }
        match scopes[..] {
            [] => self.fault(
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
                self.warn(
                    "settings",
                    detail,
                    format!("keep one: `codegraph uninstall{}`", first.flag()),
                );
            }
            _ => {}
        }
        commands
    }

    fn settings_file(&mut self, file: &JsonFile, scope: Scope) -> Vec<String> {
        let root = file.root();
        let path = file.path.display();
        let install = format!("run `codegraph install{}`", scope.flag());
        if let Some(group) = settings::malformed_group(&root) {
            let detail = format!(
                "PreToolUse group {group} is malformed, so Claude Code ignores all of {path}"
            );
            self.fault(
                "settings",
                detail,
                "give it a text `matcher` and a `hooks` list whose entries have a `command`",
            );
        }
        if settings::disables_hooks(&root) {
            self.fault(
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
            self.warn("settings", detail, install.clone());
        }
        if scope == Scope::Project && entries.iter().any(|entry| entry.can_fail()) {
            let detail = format!("the hooks in {path} fail for a teammate without codegraph");
            self.warn("settings", detail, install.clone());
        }
        match (
            entries.is_empty(),
            lacking.is_empty(),
            settings::missing_allow_rules(&root, command_rules()).len(),
        ) {
            (true, _, _) => {}
            (_, false, _) => self.fault(
                "settings",
                format!("{path} lacks the hooks for {}", lacking.join(", ")),
                install,
            ),
            (_, _, 0) => self.ok("settings", format!("{path} holds the hooks and the allow rules")),
            (_, _, missing) => {
                self.warn("settings", format!("{path} lacks {missing} of the allow rules"), install)
            }
        }
        entries.iter().map(|entry| entry.path().into()).collect()
    }

    /// The client joins the lists of all scopes.
    fn sandbox(&mut self, workspace: &Result<Workspace>) {
        let open = |scope: Scope| JsonFile::open(&scope.settings_path(workspace).ok()?).ok();
        let files: Vec<JsonFile> = Scope::ALL.into_iter().filter_map(open).collect();
        if files.iter().any(|file| sandbox::is_enabled(&file.root()))
            && !files.iter().any(|file| sandbox::missing(&file.root()).is_empty())
        {
            let [indexes, data] = sandbox::folders().map(|it| it.display().to_string());
            self.warn(
                "sandbox",
                "commands in Claude Code's sandbox cannot save an index or a note".into(),
                format!("add {indexes} and {data} to `sandbox.filesystem.allowWrite`"),
            );
        }
    }

    fn plugin(&mut self, name: &str, installed_too: Option<Scope>) {
        match installed_too {
            None => {
                self.ok("plugin", format!("{name} brings the hooks, the MCP server and the skills"))
            }
            Some(scope) => self.warn(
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

    fn server(&mut self, scope: Scope, workspace: &Result<Workspace>) {
        let install = format!("run `codegraph install{}`", scope.flag());
        let registry = match Registry::open(scope, workspace) {
            Ok(registry) => registry,
            Err(error) => {
                return self.fault(
                    "mcp",
                    format!("{error:#}"),
                    "repair the file, then run this again",
                );
            }
        };
        let path = registry.file.path.display();
        match registry.status() {
            ServerStatus::Absent => {
                self.warn("mcp", format!("{path} lacks the MCP server"), install)
            }
            ServerStatus::Foreign => self.warn("mcp", registry.conflict(), Registry::remedy(scope)),
            ServerStatus::Ours(command)
                if located(&command).is_some_and(|program| program.is_file()) =>
            {
                self.ok("mcp", format!("{path} starts `{command} mcp`"));
            }
            ServerStatus::Ours(command) => {
                self.fault("mcp", format!("{path} starts {command}, which is missing"), install)
            }
        }
    }

    fn proxy(&mut self, file: &JsonFile, scope: Scope, has_hooks: bool) {
        let Some(port) = proxy::registered_port(&file.root()) else { return };
        let flag = scope.flag();
        match proxy::health(port) {
            Health::NotRunning if has_hooks && !settings::disables_hooks(&file.root()) => {
                self.ok("proxy", format!("not running; the next session starts it on port {port}"));
            }
            Health::NotRunning => self.fault(
                "proxy",
                format!(
                    "{} sends requests to port {port}, and no hook starts the proxy",
                    file.path.display()
                ),
                format!("run `codegraph install{flag}`, or `codegraph uninstall{flag}`"),
            ),
            Health::Stranger => self.fault(
                "proxy",
                format!("another program has port {port}, and gets Claude Code's requests"),
                format!(
                    "set CODEGRAPH_PROXY_PORT to a free port and run `codegraph install \
                     --proxy{flag}`"
                ),
            ),
            Health::Running { build, pid, .. } if build != crate::index::build_name() => self.warn(
                "proxy",
                format!("version {build} is still running on port {port}"),
                format!("end process {pid}; the next session starts this version"),
            ),
            Health::Running { pid, requests, upstream, .. } => {
                self.ok(
                    "proxy",
                    format!(
                        "process {pid} on port {port} has forwarded {requests} requests to \
                         {upstream}"
                    ),
                );
            }
        }
    }

    fn skills(&mut self, scope: Scope, workspace: &Result<Workspace>) {
        let plan = scope.folder(workspace).map(|folder| skills::place(&folder));
        match plan.map_or(0, |plan| plan.changes.iter().filter(|change| change.is_needed()).count())
        {
            0 => self.ok("skills", "in place".into()),
            behind => self.warn(
                "skills",
                format!("{behind} missing or from another version"),
                format!("run `codegraph install{}`", scope.flag()),
            ),
        }
    }

    /// Each command comes with the clients that run it.
    fn programs(&mut self, commands: &BTreeMap<String, Vec<Chosen>>) {
        let mut folders = BTreeMap::<PathBuf, BTreeSet<Chosen>>::new();
        let mut are_sound = !commands.is_empty();
        for (command, clients) in commands {
            match working_program(command.trim_matches(['"', '\''])) {
                Ok(path) => {
                    let folder = path.parent().unwrap_or(&path).to_owned();
                    folders.entry(folder).or_default().extend(clients);
                }
                Err(detail) => {
                    let is_shared =
                        !Path::new(command).is_absolute() && programs::on_path(command).is_none();
                    self.fault(
                        "binaries",
                        detail,
                        if is_shared { "add codegraph's folder to PATH" } else { REINSTALL },
                    );
                    are_sound = false;
                }
            }
        }
        for (folder, clients) in folders.iter().filter(|_| are_sound) {
            self.ok(
                "binaries",
                format!("version {} in {}", env!("CARGO_PKG_VERSION"), folder.display()),
            );
            match eval::round_trip(folder, clients) {
                Ok(()) => self
                    .ok("hooks", "each one answered a trial call in a scratch repository".into()),
                Err(error) => self.fault("hooks", format!("{error:#}"), REINSTALL),
            }
        }
    }

    fn path(&mut self, clients: &[Chosen]) {
        let Some(folder) = programs::own_folder() else { return };
        let without: Vec<&str> =
            clients.iter().filter(|client| !client.sets_path()).map(|it| it.title()).collect();
        let effect = |otherwise: &str| match without[..] {
            [] => otherwise.to_owned(),
            _ => format!("the agents of {} do not get this one", without.join(", ")),
        };
        match programs::on_path(programs::MAIN) {
            Some(found) if programs::is_own(&found) => {
                self.ok("PATH", format!("`codegraph` is {}", found.display()))
            }
            Some(other) => self.warn(
                "PATH",
                format!(
                    "`codegraph` is another program, {}; {}",
                    other.display(),
                    effect("agents get this one all the same")
                ),
                format!("remove it, or put {} before it on PATH", folder.display()),
            ),
            None => self.warn(
                "PATH",
                format!(
                    "`codegraph` is not on your PATH; {}",
                    effect("agents get it all the same")
                ),
                format!("add {} to PATH", folder.display()),
            ),
        }
    }

    fn config(&mut self, workspace: &Workspace) {
        for problem in &workspace.config.problems {
            self.warn("config", problem.clone(), "correct it; until then it is ignored");
        }
        match workspace.config.mode {
            Mode::Off => self.warn(
                "config",
                "the mode is off".into(),
                "`codegraph config` shows where that is set",
            ),
            mode => self.ok("config", format!("the mode is {}", mode.name())),
        }
    }

    fn snapshot(&mut self, workspace: &Workspace) {
        let root = workspace.root.display();
        let rebuild = "run `codegraph index`";
        let counted = Snapshot::of(workspace).and_then(|snapshot| {
            if snapshot.is_intact() {
                Ok(snapshot.graph()?.file_count())
            } else {
                Err(Unreadable::Damaged)
            }
        });
        match counted {
            Ok(files) => self.ok("index", format!("{files} files of {root}, checksum intact")),
            Err(Unreadable::Missing) if workspace.is_git() && workspace.config.auto_index => {
                self.ok("index", format!("none yet for {root}; the next session builds it"));
            }
            Err(cause @ Unreadable::Damaged) => {
                self.fault("index", format!("{root}: {cause}"), rebuild)
            }
            Err(cause) => self.warn("index", format!("{root}: {cause}"), rebuild),
        }
        if let Some(failure) = index::last_failure(workspace) {
            self.warn("index", format!("the last refresh failed: {failure}"), rebuild);
        }
    }
}

pub(super) fn located(command: &str) -> Option<PathBuf> {
    if Path::new(command).is_absolute() { Some(command.into()) } else { programs::on_path(command) }
}

/// The file that a registered command runs, if it is there and of this very build.
fn working_program(command: &str) -> Result<PathBuf, String> {
    let path = located(command).ok_or_else(|| format!("{command} is not on PATH"))?;
    if !path.is_file() {
        return Err(format!("{command} is missing"));
    }
    match programs::first_line(Command::new(&path).arg("--version"), "", VERSION_DEADLINE) {
        Some(version) if version == crate::index::build_name() => Ok(resolve(&path)),
        Some(version) => Err(format!(
            "{command} is version {version}, and this is {}",
            crate::index::build_name()
        )),
        None => Err(format!("{command} does not run, or does not tell its version")),
    }
}

impl fmt::Display for Examination {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Finding { level, subject, detail, fix } in &self.findings {
            let level = match level {
                Level::Ok => "ok",
                Level::Warning => "warning",
                Level::Fault => "FAULT",
            };
            writeln!(out, "{level:8}{subject:10}{detail}")?;
            if let Some(fix) = fix {
                writeln!(out, "{:8}{:10}{fix}", "", "  fix:")?;
            }
        }
        Ok(())
    }
}
