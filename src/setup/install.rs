//! `install` and `uninstall`. Every file is edited in memory first, so a fault in one leaves all of them untouched.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::json_file::JsonFile;
use super::registration::{HOOKS, PRE_TOOL_USE, Scope, allow_rules};
use super::settings;
use crate::steer::programs;
use crate::workspace::Workspace;

pub struct Request {
    pub scope: Scope,
    pub dry_run: bool,
    /// An error outside any project.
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
    /// For a dry run only.
    pub diff: Option<String>,
}

/// A file edited in memory, with what to say of it either way.
struct Edit {
    file: JsonFile,
    if_changed: String,
    if_unchanged: &'static str,
}

pub fn install(request: &Request) -> Result<Report> {
    let (scope, folder) = (request.scope, programs::own_folder().context("cannot tell where codegraph is installed")?);
    if let Some(missing) = HOOKS.iter().map(|hook| programs::in_folder(&folder, hook.program)).find(|it| !it.is_file())
    {
        bail!(
            "{} is missing; keep all of codegraph's binaries in one folder, as `cargo install` does",
            missing.display()
        );
    }
    let file = open_settings(request)?;
    let root = file.root();
    settings::register_hooks(&root, |program| scope.command(&folder, program))
        .and_then(|()| settings::allow_queries(&root))
        .with_context(|| format!("left {} untouched", file.path.display()))?;
    let events: Vec<&str> = HOOKS.iter().map(|hook| hook.event).collect();
    let if_changed =
        format!("hooks for {}, and allow rules for {} read-only commands", events.join(", "), allow_rules().len());
    let mut advice = path_advice(scope, &folder);
    if settings::malformed_group(&root).is_some() || settings::disables_hooks(&root) {
        advice.push("Another entry of that file keeps all hooks from running; `codegraph doctor` names it.".into());
    }
    advice.extend(installed_elsewhere(request).map(|other| {
        format!("It is in the {} settings too; `codegraph uninstall{}` removes that copy.", other.name(), other.flag())
    }));
    advice.push("Start a new Claude Code session in a git repository. `codegraph doctor` checks the set-up.".into());
    apply(vec![Edit { file, if_changed, if_unchanged: "already up to date" }], request, advice)
}

pub fn uninstall(request: &Request) -> Result<Report> {
    let file = open_settings(request)?;
    settings::remove_all(&file.root());
    let mut advice: Vec<String> = installed_elsewhere(request)
        .map(|other| format!("It is still in the {} settings: `codegraph uninstall{}`.", other.name(), other.flag()))
        .collect();
    advice.push("Indexes and notes are kept. `cargo uninstall codegraph` removes the binaries.".into());
    let if_changed = "removed codegraph's hooks and allow rules".into();
    apply(vec![Edit { file, if_changed, if_unchanged: "nothing of codegraph's to remove" }], request, advice)
}

fn open_settings(request: &Request) -> Result<JsonFile> {
    JsonFile::open(&request.scope.settings_path(&request.workspace)?).context("nothing was changed")
}

fn apply(edits: Vec<Edit>, request: &Request, advice: Vec<String>) -> Result<Report> {
    let mut files = Vec::new();
    for Edit { file, if_changed, if_unchanged } in edits {
        let changed = file.is_edited();
        files.push(FileReport {
            backup: if changed && !request.dry_run { file.save()? } else { None },
            diff: (changed && request.dry_run).then(|| file.diff()),
            summary: if changed { if_changed } else { if_unchanged.into() },
            path: file.path,
            changed,
        });
    }
    Ok(Report { dry_run: request.dry_run, files, advice })
}

fn path_advice(scope: Scope, folder: &Path) -> Vec<String> {
    let mut advice = Vec::new();
    if scope == Scope::Project {
        advice.push("Project settings name the hooks without a path, so each teammate needs them on PATH.".into());
        if programs::on_path(PRE_TOOL_USE).is_none() {
            advice.push(format!("They are not on yours: add {} to PATH.", folder.display()));
        }
    }
    advice
}

fn installed_elsewhere(request: &Request) -> impl Iterator<Item = Scope> {
    Scope::ALL.into_iter().filter(|&scope| {
        let file = || JsonFile::open(&scope.settings_path(&request.workspace)?);
        scope != request.scope && file().is_ok_and(|file| !settings::entries(&file.root()).is_empty())
    })
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for file in &self.files {
            match &file.diff {
                Some(diff) => out.write_str(diff)?,
                None if file.changed => writeln!(out, "Updated {}: {}.", file.path.display(), file.summary)?,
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
