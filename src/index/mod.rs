//! A refresh: sweep, parse what changed, link, verify, publish.

pub mod assignments;
mod build;
pub mod cache;
mod fact_cache;
pub mod huge_pages;
mod inputs;
mod lock;
mod parse;
mod relink;
mod survey;
#[cfg(test)]
mod tests;
pub mod watch;
mod writer;

use std::fs;
use std::time::Duration;

use anyhow::{Result, anyhow};
use build::{Built, Failure};
use lock::{Lock, Waiting};
use survey::Survey;

use crate::base::{state, threads};
use crate::clients;
use crate::lang::STACK_BYTES;
use crate::snapshot::Snapshot;
use crate::workspace::{Host, Workspace};

/// What every workspace of this program is opened with.
pub const HOST: Host = clients::host(env!("EXTRACTOR_VERSION"));
pub const EXTRACTOR_VERSION: u32 = HOST.extractor_version;

const FAILURE: &str = "failure";
/// How often a build starts over because files changed under it.
const ATTEMPTS: usize = 3;
/// A larger base is verified only when it is copied, or on request.
const MOST_BYTES_ALWAYS_VERIFIED: usize = 4 << 20;

#[derive(Default, Clone, Copy)]
pub struct Options<'a> {
    /// Ignore the old snapshot and every cached fact.
    pub force: bool,
    /// Verify the checksum even when no file has changed.
    pub verify: bool,
    /// Told how many files are read, and of how many.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

pub struct Refreshed {
    pub snapshot: Snapshot,
    /// Why the snapshot may be stale, or was not saved.
    pub caveat: Option<String>,
    /// How many files were parsed, and how many were linked.
    pub parsed: usize,
    pub linked: usize,
    /// The lines of `.gitattributes` that were passed over, each with the reason.
    pub unknown_attributes: Vec<String>,
}

impl Refreshed {
    fn of(snapshot: Snapshot, survey: &Survey<'_>) -> Self {
        let unknown_attributes = survey.assignments.unknown_attributes();
        Self { snapshot, caveat: None, parsed: 0, linked: 0, unknown_attributes }
    }
}

/// A snapshot of the files as they are now. Where it cannot be saved, it is built in memory.
pub fn refresh(workspace: &Workspace, options: Options<'_>) -> Result<Refreshed> {
    refresh_waiting(workspace, options, Waiting::ForAnswer)
}

/// The same for a hook, which waits only so long. While another process is writing, it builds
/// nothing of its own.
pub fn refresh_for_hook(
    workspace: &Workspace,
    options: Options<'_>,
    patience: Duration,
) -> Result<Refreshed> {
    refresh_waiting(workspace, options, Waiting::ForHook(patience))
}

fn refresh_waiting(
    workspace: &Workspace,
    options: Options<'_>,
    waiting: Waiting,
) -> Result<Refreshed> {
    let mut survey = Survey::of(workspace)?;
    if let Some(current) = current(workspace, &survey, options) {
        return Ok(current);
    }
    let lock = match (Lock::acquire(&workspace.cache_dir(), waiting), waiting) {
        (Err(error), Waiting::ForHook(_)) => return Err(error),
        (lock, _) => lock,
    };
    if lock.as_ref().is_ok_and(Lock::was_contended) {
        survey = Survey::of(workspace)?;
        if let Some(current) = current(workspace, &survey, options) {
            return Ok(current);
        }
    }
    let refreshed = rebuild(workspace, survey, &lock, options);
    if lock.is_ok() {
        record(workspace, &refreshed);
    }
    refreshed
}

/// What went wrong with the last refresh that had work to do, if anything did.
pub fn last_failure(workspace: &Workspace) -> Option<String> {
    state::read_text(&workspace.cache_dir().join(FAILURE))
}

fn current(workspace: &Workspace, survey: &Survey<'_>, options: Options<'_>) -> Option<Refreshed> {
    let snapshot = Snapshot::of(workspace).ok().filter(|_| !options.force)?;
    let is_current = survey.matches(snapshot.graph().ok()?, &workspace.root)
        && (!options.verify || snapshot.is_intact());
    is_current.then(|| Refreshed::of(snapshot, survey))
}

fn rebuild<'w>(
    workspace: &'w Workspace,
    mut survey: Survey<'w>,
    lock: &Result<Lock>,
    options: Options<'_>,
) -> Result<Refreshed> {
    let is_sound = |old: &Snapshot| match options.verify || old.size() <= MOST_BYTES_ALWAYS_VERIFIED
    {
        true => old.is_intact(),
        false => old.is_overlay_intact(),
    };
    let old = Snapshot::of(workspace).ok().filter(|old| !options.force && is_sound(old));
    let mut reused = old.as_ref();
    let mut fault = String::from("files kept changing while they were indexed");
    for _ in 0..ATTEMPTS {
        let build = || build::build(workspace, &survey, reused, lock.is_ok(), options);
        match threads::with_pool(STACK_BYTES, |pool| pool.install(build))? {
            Ok(Built { checked, draft, parsed, linked }) => {
                let saved = match lock {
                    Ok(_) => checked
                        .publish(&workspace.snapshot_path(), draft)
                        .map_err(|error| error.to_string()),
                    Err(error) => Err(format!("{error:#}")),
                };
                let caveat = saved.as_ref().err();
                let caveat = caveat.map(|cause| {
                    format!("the answer is fresh, but the index was not saved: {cause}")
                });
                let snapshot = saved.or_else(|_| checked.in_memory())?;
                return Ok(Refreshed {
                    caveat,
                    parsed,
                    linked,
                    ..Refreshed::of(snapshot, &survey)
                });
            }
            Err(Failure::FilesChanged) => survey = Survey::of(workspace)?,
            // A fault in what was copied is cured by copying nothing.
            Err(Failure::DamagedBase | Failure::LanguageChanged) => reused = None,
            // Tests must see such a fault, where users are better served by the cure.
            Err(Failure::Unsound(_)) if reused.is_some() && !cfg!(test) => reused = None,
            Err(Failure::Unsound(check)) => {
                fault = format!("the new index failed its check ({check})");
                break;
            }
        }
    }
    let hides_the_same = |old: &Snapshot| {
        old.graph().is_ok_and(|old| old.deny_fingerprint() == survey.deny_fingerprint)
            && old.is_intact()
    };
    match old.filter(hides_the_same) {
        Some(snapshot) => Ok(Refreshed {
            caveat: Some(format!("the answer may be stale: {fault}")),
            ..Refreshed::of(snapshot, &survey)
        }),
        None => Err(anyhow!("{fault}; try again, or list the file in .codegraphignore")),
    }
}

fn record(workspace: &Workspace, outcome: &Result<Refreshed>) {
    let path = workspace.cache_dir().join(FAILURE);
    // On a full disk this fails too, and the caller still hears of the fault.
    let _ = match outcome {
        Ok(Refreshed { caveat: None, .. }) => fs::remove_file(path),
        Ok(Refreshed { caveat: Some(caveat), .. }) => {
            state::replace_private(&path, caveat.as_bytes())
        }
        Err(error) => state::replace_private(&path, format!("{error:#}").as_bytes()),
    };
}

/// Tells the binaries of this build from those of another.
pub fn build_name() -> String {
    crate::base::programs::build(EXTRACTOR_VERSION)
}
