//! What `doctor` finds in one client's files.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{Site, conflict, hook_table, plugin};
use crate::base::state;
use crate::clients::agent::{Agent, HookTable, Registration};
use crate::clients::hooks::Program;
use crate::setup::change::read;
use crate::setup::doctor::{Examination, located};
use crate::setup::registration::Scope;
use crate::setup::server::ServerStatus;
use crate::setup::settings;
use crate::workspace::Workspace;

/// The text is searched and not parsed, so that a file which has since been broken counts too.
pub fn is_installed(agent: &'static Agent, workspace: &Result<Workspace>) -> bool {
    sites(agent, workspace).any(|site| {
        let text = site.path_of(&agent.hooks_file).ok().and_then(|path| state::read_text(&path));
        text.is_some_and(|text| match agent.registration {
            Registration::Table(_) => Program::ALL.iter().any(|it| text.contains(it.name())),
            Registration::Plugin(_) => plugin::folder_in(text.as_bytes()).is_some(),
        })
    })
}

/// Gives the programs that are registered, in any scope.
pub fn examine(
    agent: &'static Agent,
    workspace: &Result<Workspace>,
    findings: &mut Examination,
) -> BTreeSet<String> {
    let mut programs = BTreeSet::new();
    let mut installed = Vec::new();
    let mut is_readable = true;
    for site in sites(agent, workspace) {
        let registered = match &agent.registration {
            Registration::Table(table) => of_table(&site, table, findings),
            Registration::Plugin(source) => of_plugin(&site, source, findings),
        };
        match registered {
            Ok(registered) if registered.is_empty() => {}
            Ok(registered) => {
                programs.extend(registered);
                installed.push(site);
            }
            Err(error) => {
                is_readable = false;
                findings.fault(
                    agent.name,
                    format!("{error:#}"),
                    "repair the file, then run this again",
                );
            }
        }
    }
    match &installed[..] {
        [] if is_readable => findings.fault(
            agent.name,
            format!("no file of {} holds codegraph's hooks", agent.title),
            format!("run `codegraph install {}`", agent.arguments()),
        ),
        [first, _] => findings.warn(
            agent.name,
            "the user and the project settings each run the hooks".into(),
            format!("keep one: {}", first.command("uninstall")),
        ),
        _ => {}
    }
    programs
}

/// Outside a project there is only the user's.
fn sites<'a>(
    agent: &'static Agent,
    workspace: &'a Result<Workspace>,
) -> impl Iterator<Item = Site<'a>> {
    let sites = [Scope::User, Scope::Project].map(|scope| Site { agent, scope, workspace });
    sites.into_iter().filter(|site| site.path_of(&site.agent.hooks_file).is_ok())
}

fn of_table(site: &Site<'_>, table: &HookTable, findings: &mut Examination) -> Result<Vec<String>> {
    let (file, servers) = site.open(table)?;
    let entries = hook_table::entries(&file.root(), table);
    if entries.is_empty() {
        return Ok(Vec::new());
    }
    let subject = site.agent.name;
    let install = format!("run {}", site.command("install"));
    let path = file.path.display();
    let lacking = table.hooks.iter().filter(|hook| !entries.iter().any(|entry| entry.is(hook)));
    match lacking.map(|hook| hook.event).collect::<Vec<_>>().join(", ").as_str() {
        "" => findings.ok(subject, format!("{path} holds the hooks")),
        events => findings.fault(subject, format!("{path} lacks the hooks for {events}"), &install),
    }
    if settings::disables_hooks(&file.root()) {
        findings.fault(subject, format!("{path} turns its hooks off"), "remove `disableAllHooks`");
    }
    let path = servers.path.display();
    match servers.status() {
        ServerStatus::Absent => {
            findings.warn(subject, format!("{path} lacks the MCP server"), install)
        }
        ServerStatus::Foreign => findings.warn(subject, conflict(&servers), site.remedy()),
        ServerStatus::Ours(command) if located(&command).is_some_and(|it| it.is_file()) => {
            findings.ok(subject, format!("{path} starts `{command} mcp`"));
        }
        ServerStatus::Ours(command) => {
            findings.fault(subject, format!("{path} starts {command}, which is missing"), install);
        }
    }
    Ok(entries.into_iter().map(|entry| entry.path).collect())
}

fn of_plugin(site: &Site<'_>, source: &str, findings: &mut Examination) -> Result<Vec<String>> {
    let path = site.path_of(&site.agent.hooks_file)?;
    let Some(folder) = read(&path)?.as_deref().and_then(plugin::folder_in) else {
        return Ok(Vec::new());
    };
    let (subject, path) = (site.agent.name, path.display());
    if plugin::place(site, source, &folder)?.is_needed() {
        let detail = format!("{path} was edited, or comes from another version");
        findings.warn(subject, detail, format!("run {}", site.command("install")));
    } else {
        findings.ok(subject, format!("{path} brings the hooks and the MCP server"));
    }
    Program::ALL.iter().map(|program| site.scope.command(&folder, program.name())).collect()
}
