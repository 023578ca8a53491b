//! `install` and `uninstall`. Every file is edited in memory first, so a fault in one leaves all of
//! them untouched.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::change::FileChange;
use super::json_file::JsonFile;
use super::registration::{HOOKS, OWN_TOOLS, PRE_TOOL_USE, Scope, command_rules, tool_rules};
use super::server::{Registry, ServerStatus};
use super::{Chosen, agents, lasting, proxy, sandbox, settings, skills};
use crate::base::{programs, state};
use crate::clients::claude_code::proxy::MANAGED_SETTINGS_OFF;
use crate::workspace::Workspace;

const PROXY_COSTS: &str = "The proxy removes at most 2 to 3% of a history. Claude Code turns \
                           Remote Control off behind it, and a conversation resumed without it \
                           may lose its earlier thinking.";
const AFTER_THE_PROXY: &str = "A running proxy goes on serving open sessions, and exits after a \
                               day idle. A conversation that went through it may lose its earlier \
                               thinking when it is resumed without.";
const KEPT: &str = "Indexes and notes are kept. `cargo uninstall codegraph` removes the binaries.";

pub struct Request {
    pub scope: Scope,
    pub dry_run: bool,
    /// It is an error outside any project.
    pub workspace: Result<Workspace>,
}

#[derive(Serialize)]
pub struct Report {
    pub dry_run: bool,
    pub files: Vec<FileReport>,
    pub advice: Vec<String>,
}

#[derive(Serialize)]
pub struct FileReport {
    pub path: PathBuf,
    pub changed: bool,
    /// What was done to the file, or why nothing was.
    pub summary: String,
    pub backup: Option<PathBuf>,
    /// Only a dry run has one.
    pub diff: Option<String>,
}

/// A file edited in memory, with what to say of it either way.
pub(super) struct Edit {
    pub change: FileChange,
    pub if_changed: String,
    /// `None` when that is not worth a line.
    pub if_unchanged: Option<&'static str>,
}

/// What is to be done for one client.
#[derive(Default)]
pub(super) struct Plan {
    pub edits: Vec<Edit>,
    pub advice: Vec<String>,
    /// The folder from which the binaries go to a lasting one.
    pub binaries: Option<PathBuf>,
    /// Folders that the settings name, and that must exist.
    pub folders: Vec<PathBuf>,
}

/// With a port, the proxy is made permanent. Without one, its entry stays as it is.
pub fn install(clients: &[Chosen], request: &Request, proxy_port: Option<u16>) -> Result<Report> {
    if proxy_port.is_some() && !clients.contains(&Chosen::Claude) {
        bail!("the proxy serves only Claude Code; leave out --proxy, or add `--client claude`");
    }
    let own = complete_folder()?;
    let folder = lasting::folder_for(&own);
    let advice = path_advice(request.scope, &folder);
    let mut plans = vec![Plan { advice, binaries: Some(own), ..Plan::default() }];
    for client in clients {
        plans.push(match client {
            Chosen::Claude => add_to_claude(request, &folder, proxy_port)?,
            Chosen::Other(agent) => {
                agents::install(agent, request, &folder).context("nothing was changed")?
            }
        });
    }
    apply(plans, request)
}

pub fn uninstall(clients: &[Chosen], request: &Request) -> Result<Report> {
    let plan = |client: &Chosen| match client {
        Chosen::Claude => remove_from_claude(request),
        Chosen::Other(agent) => agents::uninstall(agent, request).context("nothing was changed"),
    };
    let mut report = apply(clients.iter().map(plan).collect::<Result<_>>()?, request)?;
    report.advice.push(KEPT.into());
    Ok(report)
}

fn add_to_claude(request: &Request, folder: &Path, proxy_port: Option<u16>) -> Result<Plan> {
    let scope = request.scope;
    let (file, registry) = open(request)?;
    let root = file.root();
    let mut advice = Vec::new();

    let is_name_free = registry.status() != ServerStatus::Foreign;
    if is_name_free {
        registry
            .register(scope.command(folder, programs::MAIN)?)
            .with_context(|| untouched(&registry.file))?;
    } else {
        advice.push(format!("{}; {}.", registry.conflict(), Registry::remedy(scope)));
    }
    let rules = [command_rules(), if is_name_free { tool_rules() } else { Vec::new() }].concat();
    let mut events: Vec<&str> = HOOKS.iter().map(|hook| hook.event).collect();
    events.dedup();
    let mut added =
        format!("hooks for {}, and {} allow rules for its queries", events.join(", "), rules.len());
    let hooks = HOOKS.iter().filter(|hook| is_name_free || hook.matcher != Some(OWN_TOOLS));
    settings::register_hooks(&root, hooks, |program| scope.hook_command(folder, program))
        .and_then(|()| settings::allow(&root, rules))
        .with_context(|| untouched(&file))?;
    let mut folders = Vec::new();
    // A shared file holds no path of one machine, and Windows has no sandbox.
    if scope != Scope::Project && !cfg!(windows) {
        sandbox::allow(&root).with_context(|| untouched(&file))?;
        added += "; leave for sandboxed commands to write its indexes and notes";
        folders.extend(sandbox::folders());
    }
    if let Some(port) = proxy_port {
        match proxy::register(&root, scope, port).with_context(|| untouched(&file))? {
            Some(reason) => advice.push(format!("The proxy was not set up: {reason}.")),
            None => {
                added += &format!("; the proxy on port {port}");
                advice.push(format!("Note that {MANAGED_SETTINGS_OFF}."));
                advice.push(PROXY_COSTS.into());
            }
        }
    }

    let mut edits = vec![
        Edit {
            change: file.change()?,
            if_changed: added,
            if_unchanged: Some("already up to date"),
        },
        Edit {
            change: registry.change()?,
            if_changed: "the MCP server".into(),
            if_unchanged: None,
        },
    ];
    add_skills(skills::place(&scope.folder(&request.workspace)?), &mut edits, &mut advice);

    if settings::malformed_group(&root).is_some() || settings::disables_hooks(&root) {
        advice.push(
            "Another entry of the settings keeps all hooks from running; `codegraph doctor` names \
             it."
            .into(),
        );
    }
    if let Some((plugin, true)) = settings::plugin_switch(&root) {
        advice.push(format!(
            "The plugin runs the same hooks; `claude plugin uninstall {plugin}` removes that copy."
        ));
    }
    advice.extend(installed_elsewhere(request).map(|other| {
        format!(
            "It is in the {} settings too; `codegraph uninstall{}` removes that copy.",
            other.name(),
            other.flag()
        )
    }));
    advice.push(
        "Start a new Claude Code session in a git repository. `codegraph doctor` checks the \
         set-up."
            .into(),
    );
    Ok(Plan { edits, advice, folders, binaries: None })
}

fn remove_from_claude(request: &Request) -> Result<Plan> {
    let (file, registry) = open(request)?;
    let mut advice =
        Vec::from_iter(proxy::registered_port(&file.root()).map(|_| AFTER_THE_PROXY.into()));
    settings::remove_all(&file.root());
    sandbox::disallow(&file.root());
    proxy::unregister(&file.root());
    registry.unregister();
    let removed = "removed codegraph's entries".into();
    let absent = Some("nothing of codegraph's to remove");
    let mut edits = vec![
        Edit { change: file.change()?, if_changed: removed, if_unchanged: absent },
        Edit {
            change: registry.change()?,
            if_changed: "removed the MCP server".into(),
            if_unchanged: None,
        },
    ];
    let folder = request.scope.folder(&request.workspace)?;
    // The project's scope and the local one share their skills.
    if !installed_elsewhere(request)
        .any(|other| other.folder(&request.workspace).is_ok_and(|it| it == folder))
    {
        add_skills(skills::remove(&folder), &mut edits, &mut advice);
    }
    advice.extend(installed_elsewhere(request).map(|other| {
        format!(
            "It is still in the {} settings: `codegraph uninstall{}`.",
            other.name(),
            other.flag()
        )
    }));
    Ok(Plan { edits, advice, ..Plan::default() })
}

/// The folder of this program, if the hooks are there too.
fn complete_folder() -> Result<PathBuf> {
    let folder = programs::own_folder().context("cannot tell where codegraph is installed")?;
    match HOOKS
        .iter()
        .map(|hook| programs::in_folder(&folder, hook.program))
        .find(|it| !it.is_file())
    {
        Some(missing) => bail!(
            "{} is missing; keep all of codegraph's binaries in one folder, as `cargo install` \
             does",
            missing.display()
        ),
        None => Ok(folder),
    }
}

fn open(Request { scope, workspace, .. }: &Request) -> Result<(JsonFile, Registry)> {
    let settings = JsonFile::open(&scope.settings_path(workspace)?);
    settings
        .and_then(|file| Ok((file, Registry::open(*scope, workspace)?)))
        .context("nothing was changed")
}

fn untouched(file: &JsonFile) -> String {
    format!("left {} untouched", file.path.display())
}

fn add_skills(plan: skills::Plan, edits: &mut Vec<Edit>, advice: &mut Vec<String>) {
    advice.extend(
        plan.left
            .iter()
            .map(|path| format!("{} is yours or edited, so it stays as it is.", path.display())),
    );
    edits.extend(plan.changes.into_iter().map(|change| {
        let if_changed =
            if change.after.is_some() { "a skill" } else { "removed the skill" }.into();
        Edit { change, if_changed, if_unchanged: None }
    }));
}

fn apply(plans: Vec<Plan>, request: &Request) -> Result<Report> {
    if !request.dry_run {
        prepare(&plans)?;
    }
    let (mut edits, mut advice) = (Vec::new(), Vec::new());
    for plan in plans {
        edits.extend(plan.edits);
        advice.extend(plan.advice);
    }
    let mut files = Vec::new();
    for Edit { change, if_changed, if_unchanged } in edits {
        let changed = change.is_needed();
        let Some(summary) =
            (if changed { Some(if_changed) } else { if_unchanged.map(String::from) })
        else {
            continue;
        };
        files.push(FileReport {
            backup: if changed && !request.dry_run { change.make()? } else { None },
            diff: (changed && request.dry_run).then(|| change.diff()),
            summary,
            path: change.path,
            changed,
        });
    }
    Ok(Report { dry_run: request.dry_run, files, advice })
}

/// Makes what the settings will name, once nothing stands in the way of writing them.
fn prepare(plans: &[Plan]) -> Result<()> {
    let changes = plans.iter().flat_map(|plan| &plan.edits).map(|edit| &edit.change);
    for change in changes.filter(|change| change.is_needed()) {
        change.ensure_writable().context("nothing was changed")?;
    }
    for plan in plans {
        plan.binaries.as_deref().map_or(Ok(()), lasting::settle)?;
        // The sandbox can only open a folder that exists. If this fails, the first note says why.
        for folder in &plan.folders {
            let _ = state::create_private_dir(folder);
        }
    }
    Ok(())
}

fn path_advice(scope: Scope, folder: &Path) -> Vec<String> {
    let mut advice = Vec::new();
    if cfg!(windows) && programs::on_path(programs::MAIN).is_none() {
        advice.push(format!(
            "No hook can set PowerShell's PATH. Add {} to yours, or agents there will not find \
             `codegraph`.",
            folder.display()
        ));
    }
    if scope == Scope::Project {
        advice.push(
            "Project settings name the hooks without a path. They run for each teammate who has \
             them on PATH, and do nothing for the others."
                .into(),
        );
        if programs::on_path(PRE_TOOL_USE).is_none() {
            advice.push(format!("They are not on yours: add {} to PATH.", folder.display()));
        }
    }
    advice
}

fn installed_elsewhere(request: &Request) -> impl Iterator<Item = Scope> {
    Scope::ALL.into_iter().filter(|&scope| {
        let file = || JsonFile::open(&scope.settings_path(&request.workspace)?);
        scope != request.scope
            && file().is_ok_and(|file| !settings::entries(&file.root()).is_empty())
    })
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for file in &self.files {
            match &file.diff {
                Some(diff) => out.write_str(diff)?,
                None if file.changed => {
                    writeln!(out, "Updated {}: {}.", file.path.display(), file.summary)?
                }
                None => writeln!(out, "{}: {}.", file.path.display(), file.summary)?,
            }
            if let Some(backup) = &file.backup {
                writeln!(out, "The old file is saved as {}.", backup.display())?;
            }
        }
        if self.dry_run {
            return writeln!(out, "This was a dry run: nothing was written.");
        }
        self.advice.iter().try_for_each(|line| writeln!(out, "{line}"))
    }
}
