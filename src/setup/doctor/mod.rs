//! Finds faults in a set-up, and names the fix for each.

mod binaries;
mod claude_code;
mod project;

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use serde::Serialize;

pub(super) use self::binaries::located;
use super::{Chosen, agents};
use crate::clients::AGENTS;
use crate::workspace::Workspace;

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
    if clients.is_empty() || claude_code::is_installed(workspace) {
        clients.insert(0, Chosen::Claude);
    }
    examine_for(&clients, workspace)
}

pub fn examine_for(clients: &[Chosen], workspace: &Result<Workspace>) -> Examination {
    let mut examination = Examination::default();
    let mut commands = BTreeMap::<String, Vec<Chosen>>::new();
    for &client in clients {
        let registered = match client {
            Chosen::Claude => claude_code::examine(workspace, &mut examination),
            Chosen::Other(agent) => agents::examine(agent, workspace, &mut examination),
        };
        for command in registered {
            commands.entry(command).or_default().push(client);
        }
    }
    binaries::registered(&mut examination, &commands);
    binaries::path(&mut examination, clients);
    if clients.contains(&Chosen::Claude) {
        claude_code::policy(&mut examination);
    }
    binaries::last_panic(&mut examination);
    if let Ok(workspace) = workspace {
        project::config(&mut examination, workspace);
        project::snapshot(&mut examination, workspace);
    }
    examination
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
